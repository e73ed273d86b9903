// Other translations to pick from. Each differs from the best in one sentence, and shows only there.

import { commonEnds, revise } from "./bitext.js";
import { byId, html } from "./dom.js";

/** With the space before it. */
const WORD = /\s*(?:[^\s.,;:!?]+|\S)/gu;
const CONTEXT = 4;

/** `best` is the model's own bitext. */
export function showAlternatives(best, alternatives, onPick) {
  const items = alternatives.map(({ text, score }) => {
    const { index, target } = revise(best, text);
    const { start, end } = best.sentences[index].target;
    const button = html(
      "button",
      { dir: "auto", title: `Score ${score.toFixed(2)}` },
      ...withChangeMarked(best.target.slice(start, end), target),
    );
    button.addEventListener("click", () => onPick(text));
    return html("li", {}, button);
  });
  byId("alternatives").querySelector("ul").replaceChildren(...items);
  byId("alternatives").hidden = !items.length;
}

/** The words that are new, or else those that went, with a few on either side. */
function withChangeMarked(before, after) {
  const [old, words] = [before, after].map((text) => text.match(WORD) ?? []);
  const [head, tail] = commonEnds(old, words);
  const changed = (list) => list.slice(head, list.length - tail).join("");
  const [from, to] = [Math.max(0, head - CONTEXT), words.length - tail + CONTEXT];
  const change = changed(words) || changed(old);
  return [
    from > 0 ? "…" : "",
    ...words.slice(from, head),
    change.startsWith(" ") ? " " : "",
    html(changed(words) ? "strong" : "del", {}, change.trimStart()),
    ...words.slice(words.length - tail, to),
    to < words.length ? " …" : "",
  ];
}
