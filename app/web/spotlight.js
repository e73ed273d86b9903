// Which word is lit, with its links and partners, in every view that shows them.

/** Each is told the word that is lit, or null. */
const views = [];
const chosen = { pointer: null, focus: null };

export const onLight = (view) => views.push(view);

/** `by` is "pointer" or "focus". When the pointer leaves, the light goes back to the focus. */
export function light(by, word) {
  if (chosen[by] === word) return;
  chosen[by] = word;
  if (by === "focus" && word) chosen.pointer = null;
  relight();
}

export function lightsOut() {
  chosen.pointer = chosen.focus = null;
  relight();
}

export function relight() {
  for (const view of views) view(chosen.pointer ?? chosen.focus);
}
