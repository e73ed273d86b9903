// Which word is lit, with its links and partners, in every view that shows them.

import { partners } from "./bitext.js";

/** Each has `elements`, a Map from the words and links that it shows, and `lit(word)`. */
const views = [];
const chosen = { pointer: null, focus: null };
let lit = [];

export const addView = (view) => views.push(view);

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
  for (const element of lit) element.classList.remove("lit", "chosen");
  const word = chosen.pointer ?? chosen.focus;
  const things = word ? [word, ...word.links, ...partners(word)] : [];
  lit = views.flatMap(({ elements }) => things.flatMap((thing) => elements.get(thing) ?? []));
  for (const element of lit) element.classList.add("lit");
  for (const view of views) {
    view.elements.get(word)?.classList.add("chosen");
    view.lit(word);
  }
}
