// One sentence as two rows of words, joined by their links.

import { html, rove, svg } from "./dom.js";
import { opposite, partners, SIDES } from "./sentence.js";
import { light, onLight, relight } from "./spotlight.js";
import { isolated } from "./text.js";

const HINT = "Point at a word, here or above, to see its partners. A heavier line is a surer link.";
/** Of a side. That is twice the service's longest sentence, and is still drawn at once. */
const MAX_WORDS = 300;
const TOO_LONG = `A sentence of over ${MAX_WORDS} words is not drawn.`;

export class Links {
  /** The element of each word and link. */
  #elements = new Map();
  #drawing;
  #caption;
  #words = null;

  constructor(panel) {
    this.#drawing = panel.querySelector(".drawing");
    this.#caption = panel.querySelector(".caption");
    onLight((word) => this.#light(word));
    // Not from inside the observer, since a new layout may resize what it observes.
    new ResizeObserver(() => requestAnimationFrame(() => this.#layOut())).observe(this.#drawing);
  }

  /** `words` are those of one sentence, by side. */
  show(words, languages) {
    this.#elements.clear();
    if (SIDES.some((side) => words[side].length > MAX_WORDS)) {
      this.#words = { source: [], target: [] };
      return this.#drawing.replaceChildren(html("p", { class: "nothing" }, TOO_LONG));
    }
    this.#words = words;
    const row = (side, own) =>
      html("div", { class: "row", lang: languages[side] }, ...own.map((word) => this.#word(word)));
    const blocks = withMarksAttached(blocksOf(words)).map((block) =>
      html("div", { class: "block" }, ...SIDES.map((side) => row(side, block[side])))
    );
    const curves = words.source.flatMap((word) => word.links).map((link) => {
      this.#elements.set(link, svg("path", { "--weight": link.weight }));
      return this.#elements.get(link);
    });
    const sheet = html(
      "div",
      { class: "blocks", role: "toolbar", "aria-label": "Words and their partners" },
      svg("svg", { "aria-hidden": true }, ...curves),
      ...blocks,
    );
    const rows = SIDES.map((side) => words[side].map((word) => this.#elements.get(word)));
    rove(sheet, rows, () => sheet.classList.contains("upright"));
    this.#drawing.replaceChildren(sheet);
    this.#layOut();
    relight();
  }

  #light(word) {
    const lit = new Set(word ? [word, ...word.links, ...partners(word)] : []);
    for (const [thing, element] of this.#elements) {
      element.classList.toggle("lit", lit.has(thing));
      element.classList.toggle("chosen", thing === word);
    }
    this.#drawing.classList.toggle("dimmed", this.#elements.has(word));
    const weights = word?.links.map(
      (link) => `${isolated(link[opposite(word.side)].text)} ${link.weight.toFixed(2)}`,
    );
    this.#caption.textContent = word
      ? `${isolated(word.text)} ↔ ${weights.join(", ") || "no counterpart"}`
      : HINT;
  }

  #word(word) {
    const others = partners(word).map(({ text }) => text).join(" ");
    const element = html(
      "button",
      {
        class: `word ${word.side}${others ? "" : " unlinked"}${isWarned(word) ? " warned" : ""}`,
        dir: "auto",
        "aria-label": `${word.text}: ${others || "no counterpart"}`,
      },
      word.text,
    );
    element.addEventListener("pointermove", () => light("pointer", word));
    element.addEventListener("pointerleave", () => light("pointer", null));
    element.addEventListener("click", () => element.focus()); // Safari does not by itself.
    element.addEventListener("focus", () => light("focus", word));
    element.addEventListener("blur", () => light("focus", null));
    this.#elements.set(word, element);
    return element;
  }

  /** Blocks wrap like words. If one is too wide even so, the rows stand upright as columns. */
  #layOut() {
    const sheet = this.#drawing.querySelector(".blocks");
    if (!sheet?.clientWidth) return;
    sheet.classList.remove("upright");
    const upright = [...sheet.querySelectorAll(".block")].some(
      (block) => block.offsetWidth > sheet.clientWidth,
    );
    sheet.classList.toggle("upright", upright);

    const origin = sheet.getBoundingClientRect();
    const end = (word) => {
      const box = this.#elements.get(word).getBoundingClientRect();
      const edge = word.side === "source" ? 1 : 0;
      const [across, down] = upright ? [edge, 0.5] : [0.5, edge];
      return [box.x - origin.x + across * box.width, box.y - origin.y + down * box.height];
    };
    const links = this.#words.source.flatMap((word) => word.links);
    const paths = links.map((link) => {
      const [[x1, y1], [x2, y2]] = [end(link.source), end(link.target)];
      const [dx, dy] = upright ? [(x2 - x1) / 3, 0] : [0, (y2 - y1) / 3];
      return `M${x1} ${y1}C${x1 + dx} ${y1 + dy} ${x2 - dx} ${y2 - dy} ${x2} ${y2}`;
    });
    links.forEach((link, n) => this.#elements.get(link).setAttribute("d", paths[n]));
  }
}

const isWarned = ({ analysis, side, start, end }) =>
  analysis.warnings.map((warning) => warning[side]).some((span) =>
    span && span[0] < end && start < span[1]
  );

/** Yield the shortest runs of both sides, in order, that no link leaves. */
function* blocksOf(words) {
  const next = { source: 0, target: 0 };
  const waiting = () => SIDES.flatMap((side) => words[side][next[side]] ?? []);
  while (waiting().length) {
    const block = { source: [], target: [] };
    const unlinked = waiting().filter((word) => !word.links.length);
    const needed = unlinked.length ? unlinked : waiting();
    for (const { side, index } of needed) {
      while (next[side] <= index) {
        const word = words[side][next[side]++];
        block[side].push(word);
        needed.push(...partners(word));
      }
    }
    yield block;
  }
}

/** Join a block of punctuation to the one before, so that no full stop has a line to itself. */
function withMarksAttached(blocks) {
  const kept = [];
  for (const block of blocks) {
    const isMark = SIDES.every((side) => block[side].every(({ text }) => /^[.,;:!?]$/.test(text)));
    if (!isMark || !kept.length) kept.push(block);
    else for (const side of SIDES) kept.at(-1)[side].push(...block[side]);
  }
  return kept;
}
