// One side's text, with its words lit and its doubts marked by the browser's own highlights.

import { layoutOf, sentenceAt, spanOf } from "./bitext.js";
import { byId } from "./dom.js";
import { isDoubtful, isFromMemory, partners } from "./sentence.js";
import { light, onLight } from "./spotlight.js";
import { TextBox } from "./textbox.js";

/** The names in the style sheet's `::highlight()`. A later one is painted over an earlier. */
const HIGHLIGHTS = ["current", "memory", "doubtful", "warned", "lit", "chosen"];
for (const name of HIGHLIGHTS) CSS.highlights.set(name, new Highlight());

export class Pane {
  #side;
  #bitext = null;
  /** By the name of a highlight, the ranges that this pane has in it. */
  #ranges = new Map();
  #seenSelection;

  /** `onCaret` is told each offset that the user moves the caret to. */
  constructor(side, { onEdit, onCaret }) {
    this.#side = side;
    this.box = new TextBox(byId(side), onEdit);
    onLight((word) => this.#light(word));

    const { element } = this.box;
    element.addEventListener("pointermove", ({ x, y }) => light("pointer", this.#wordUnder(x, y)));
    element.addEventListener("pointerleave", () => light("pointer", null));
    element.addEventListener("blur", () => light("focus", null));
    const followCaret = () => {
      const selection = this.box.hasFocus && this.box.selection;
      if (!selection) return;
      const [start, end] = selection;
      onCaret(start);
      light("focus", (start === end && this.#wordsAt(start).at(-1)) || null);
    };
    // This also follows an edit, whose caret points at no word.
    document.addEventListener("selectionchange", () => {
      const selection = String(this.box.selection);
      if (selection !== this.#seenSelection) followCaret();
      this.#seenSelection = selection;
    });
    element.addEventListener("click", followCaret);
  }

  show(bitext) {
    if (bitext.sentences === this.#bitext?.sentences) return;
    this.#bitext = bitext;
    this.box.show(layoutOf(bitext, this.#side).text);
    this.box.element.lang = bitext.reading?.[this.#side] ?? "";
    this.#seenSelection = String(this.box.selection);

    const mark = (name, test, spansOf) =>
      this.#mark(
        name,
        bitext.sentences.flatMap((each, index) => (test(each) ? spansOf(index) : [])),
      );
    mark("memory", isFromMemory, (index) => [this.#span(index)]);
    mark("warned", isDoubtful, (index) => this.#warnedSpans(index));
    // Two lines under one word would be hard to tell apart.
    mark("doubtful", isDoubtful, (index) => without(this.#span(index), this.#warnedSpans(index)));
  }

  /** Shade the sentence that the rest of the page speaks of. `index` may be null. */
  markCurrent(index) {
    this.#mark("current", index === null ? [] : [this.#span(index)]);
  }

  reveal(index) {
    this.box.reveal(this.#span(index)[0]);
  }

  /** Put the caret at the first word that a warning names, or else at the sentence's start. */
  enter(index) {
    this.box.element.focus({ preventScroll: true });
    this.box.moveCaret((this.#warnedSpans(index)[0] ?? this.#span(index))[0]);
    this.#seenSelection = String(this.box.selection);
  }

  #span(index) {
    return spanOf(this.#bitext, this.#side, index);
  }

  /** Return a range of a sentence as a range of the whole text. */
  #within(index, span) {
    return span.map((offset) => this.#span(index)[0] + offset);
  }

  #warnedSpans(index) {
    const warnings = this.#bitext.sentences[index].analysis?.warnings ?? [];
    const spans = warnings.map((warning) => warning[this.#side]).filter(Boolean);
    return spans.map((span) => this.#within(index, span)).sort(([a], [b]) => a - b);
  }

  /** Return the words that an offset is in or beside: at most two. */
  #wordsAt(offset) {
    const index = sentenceAt(this.#bitext, this.#side, offset);
    const local = offset - this.#span(index)[0];
    const words = this.#bitext.sentences[index].analysis?.words[this.#side] ?? [];
    return words.filter(({ start, end }) => start <= local && local <= end);
  }

  #wordUnder(x, y) {
    const offset = this.box.offsetAt(x, y);
    if (offset === null) return null;
    const index = sentenceAt(this.#bitext, this.#side, offset);
    const isUnder = ({ start, end }) =>
      this.box.boxes(...this.#within(index, [start, end]))
        .some((box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom);
    return this.#wordsAt(offset).find(isUnder) ?? null;
  }

  #light(word) {
    const sentences = (word && this.#bitext?.sentences) ?? [];
    const index = sentences.findIndex(({ analysis }) => analysis === word.analysis);
    const isOwn = word?.side === this.#side;
    const words = index < 0 ? [] : isOwn ? [word] : partners(word);
    const spans = words.map(({ start, end }) => this.#within(index, [start, end]));
    this.#mark("chosen", isOwn ? spans : []);
    this.#mark("lit", isOwn ? [] : spans);
    if (!isOwn && spans.length) this.box.reveal(spans[0][0]);
  }

  #mark(name, spans) {
    const highlight = CSS.highlights.get(name);
    for (const range of this.#ranges.get(name) ?? []) highlight.delete(range);
    const ranges = spans.map((span) => this.box.range(...span));
    for (const range of ranges) highlight.add(range);
    this.#ranges.set(name, ranges);
  }
}

/** Return what is left of a span when some others, in order, are taken out of it. */
function without(span, holes) {
  let start = span[0];
  const left = [];
  for (const [from, to] of [...holes, [span[1], span[1]]]) {
    if (start < from) left.push([start, from]);
    start = Math.max(start, to);
  }
  return left;
}
