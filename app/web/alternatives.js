// Other translations of the current sentence, each shown by how it differs from the present one.

import { call } from "./api.js";
import { byId, holdHeight, html } from "./dom.js";
import { Latest } from "./latest.js";
import { translating } from "./requests.js";
import { keyOf } from "./sentence.js";
import { commonEnds, unwrapped } from "./text.js";

/** As many as the default beam has. */
const N_BEST = 4;
/** With the space before it. */
const WORD = /\s*(?:[^\s.,;:!?]+|\S)/gu;
/** How many words are shown on either side of a change. */
const CONTEXT = 4;

export class Alternatives {
  #section = byId("alternatives");
  #latest = new Latest();
  #onPick;
  /** The request that was last made, as JSON, and the texts that it gave. */
  #asked = null;
  #texts = null;
  #sentence = null;
  #earlier;

  constructor(onPick) {
    this.#onPick = onPick;
  }

  /**
   * Ask for this sentence's alternatives alone, since those of a whole text are three in all.
   * `earlier` is a correction from before its source changed, which is offered first.
   */
  show(sentence, reading, earlier) {
    const request = translating(keyOf(sentence), reading, { n_best: N_BEST });
    const isNew = JSON.stringify(request) !== this.#asked;
    if (!isNew && sentence === this.#sentence) return;
    this.#sentence = sentence;
    this.#earlier = earlier && unwrapped(earlier.target.text);
    if (!isNew) return this.#render();
    this.suspend();
    this.#asked = JSON.stringify(request);
    const task = async (signal) => {
      const [result] = (await call(request, signal)).translations;
      this.#texts = [result, ...result.alternatives ?? []].map(({ text }) => text);
      this.#render();
    };
    this.#latest.start(task, () => this.hide());
  }

  /** Leave the old ones in sight, but out of reach, so that the page does not jump. */
  suspend() {
    this.#latest.abort();
    this.#asked = this.#texts = null;
    this.#section.inert = true;
  }

  hide() {
    this.suspend();
    this.#section.hidden = true;
  }

  #render() {
    if (!this.#texts) return;
    const present = unwrapped(this.#sentence.target.text);
    const originals = this.#sentence.machine?.map(({ target }) => unwrapped(target.text)).join(" ");
    const texts = new Set([this.#earlier, originals, ...this.#texts]);
    const others = [...texts].filter((text) => text && text !== present);
    const items = others.slice(0, N_BEST - 1).map((text) => {
      const button = html("button", { dir: "auto" }, ...withChangeMarked(present, text));
      button.addEventListener("click", () => this.#onPick(text));
      return html("li", {}, button);
    });
    const list = this.#section.querySelector("ul");
    const focused = [...list.children].findIndex((item) => item.contains(document.activeElement));
    holdHeight(this.#section);
    list.replaceChildren(...items);
    this.#section.inert = false;
    this.#section.hidden = !items.length;
    items[focused]?.firstChild.focus();
  }
}

/** Return the words that are new, or else those that went, with a few on either side. */
function withChangeMarked(before, after) {
  const [old, words] = [before, after].map((text) => text.match(WORD) ?? []);
  const [head, tail] = commonEnds(old, words);
  const changed = (list) => list.slice(head, list.length - tail).join("");
  // An ellipsis saves nothing in the place of a single word or mark.
  const from = head > CONTEXT + 1 ? head - CONTEXT : 0;
  const to = tail > CONTEXT + 1 ? words.length - tail + CONTEXT : words.length;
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
