// One sentence as two rows of words, joined by their links.

import { opposite, partners, SIDES } from "./bitext.js";
import { html, rove, svg } from "./dom.js";
import { addView, light, relight } from "./spotlight.js";

const HINT = "Point at a word, here or above, to see its partners. A heavier line is a surer link.";

export class Links {
  elements = new Map();
  #drawing;
  #caption;
  #sentence = null;

  constructor(panel) {
    this.#drawing = panel.querySelector(".drawing");
    this.#caption = panel.querySelector(".caption");
    addView(this);
    // Not from inside the observer, since a new layout may resize what it observes.
    new ResizeObserver(() => requestAnimationFrame(() => this.#layOut())).observe(this.#drawing);
  }

  show(sentence, languages) {
    this.#sentence = sentence;
    this.elements.clear();
    const row = (side, words) =>
      html("div", { class: "row", lang: languages[side] }, ...words.map((w) => this.#word(w)));
    const blocks = withMarksAttached(blocksOf(sentence)).map((block) =>
      html("div", { class: "block" }, ...SIDES.map((side) => row(side, block[side]))),
    );
    const curves = sentence.source.words.flatMap((word) => word.links).map((link) => {
      this.elements.set(link, svg("path", { "--weight": link.weight }));
      return this.elements.get(link);
    });
    const sheet = html(
      "div",
      { class: "blocks", role: "toolbar", "aria-label": "Words and their partners" },
      svg("svg", { "aria-hidden": true }, ...curves),
      ...blocks,
    );
    const rows = SIDES.map((side) => sentence[side].words.map((word) => this.elements.get(word)));
    rove(sheet, rows, () => sheet.classList.contains("upright"));
    this.#drawing.replaceChildren(sheet);
    this.#layOut();
    relight();
  }

  lit(word) {
    const shown = this.elements.has(word);
    this.#drawing.classList.toggle("dimmed", shown);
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
        class: `word ${word.side}${others ? "" : " unlinked"}`,
        dir: "auto",
        "aria-label": `${word.text}: ${others || "no counterpart"}`,
      },
      word.text,
    );
    element.addEventListener("pointerenter", () => light("pointer", word));
    element.addEventListener("pointerleave", () => light("pointer", null));
    element.addEventListener("click", () => element.focus()); // Safari does not by itself.
    element.addEventListener("focus", () => light("focus", word));
    element.addEventListener("blur", () => light("focus", null));
    this.elements.set(word, element);
    return element;
  }

  /** Blocks wrap like words. If one is too wide even so, the rows stand upright as columns. */
  #layOut() {
    const sheet = this.#drawing.firstElementChild;
    if (!sheet?.clientWidth) return;
    sheet.classList.remove("upright");
    const upright = [...sheet.querySelectorAll(".block")].some(
      (block) => block.offsetWidth > sheet.clientWidth,
    );
    sheet.classList.toggle("upright", upright);

    const origin = sheet.getBoundingClientRect();
    const end = (word) => {
      const box = this.elements.get(word).getBoundingClientRect();
      const edge = word.side === "source" ? 1 : 0;
      const [across, down] = upright ? [edge, 0.5] : [0.5, edge];
      return [box.x - origin.x + across * box.width, box.y - origin.y + down * box.height];
    };
    const links = this.#sentence.source.words.flatMap((word) => word.links);
    const paths = links.map((link) => {
      const [[x1, y1], [x2, y2]] = [end(link.source), end(link.target)];
      const [dx, dy] = upright ? [(x2 - x1) / 3, 0] : [0, (y2 - y1) / 3];
      return `M${x1} ${y1}C${x1 + dx} ${y1 + dy} ${x2 - dx} ${y2 - dy} ${x2} ${y2}`;
    });
    links.forEach((link, n) => this.elements.get(link).setAttribute("d", paths[n]));
  }
}

/** So that a right-to-left word does not take its neighbours along. */
const isolated = (text) => `\u2068${text}\u2069`;

/** The shortest runs of both sides, in order, that no link leaves. */
function* blocksOf(sentence) {
  const next = { source: 0, target: 0 };
  const waiting = () => SIDES.flatMap((side) => sentence[side].words[next[side]] ?? []);
  while (waiting().length) {
    const block = { source: [], target: [] };
    const unlinked = waiting().filter((word) => !word.links.length);
    const needed = unlinked.length ? unlinked : waiting();
    for (const { side, index } of needed) {
      while (next[side] <= index) {
        const word = sentence[side].words[next[side]++];
        block[side].push(word);
        needed.push(...partners(word));
      }
    }
    yield block;
  }
}

/** So that no full stop wraps onto a line of its own. */
function withMarksAttached(blocks) {
  const kept = [];
  for (const block of blocks) {
    const isMark = SIDES.every((side) => block[side].every(({ text }) => /^[.,;:!?]$/.test(text)));
    if (!isMark || !kept.length) kept.push(block);
    else for (const side of SIDES) kept.at(-1)[side].push(...block[side]);
  }
  return kept;
}
