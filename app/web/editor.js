// One side's text: a plain textarea, over an invisible copy whose words can be lit.

import { partners, sentenceAt, wordAt } from "./bitext.js";
import { html } from "./dom.js";
import { addView, light } from "./spotlight.js";

export class Editor {
  elements = new Map();
  #words = new WeakMap();
  #bitext = null;
  #side;
  #scroller;
  #marks;
  #seen;

  /** `onSentence` is told the index of the sentence that the caret moves to. */
  constructor(field, { onInput, onSentence }) {
    this.field = field;
    this.#side = field.id;
    this.#scroller = field.parentElement;
    this.#marks = field.previousElementSibling;
    addView(this);

    field.addEventListener("input", () => {
      this.#unmark();
      onInput();
    });
    field.addEventListener("pointermove", ({ clientX, clientY }) => {
      const under = document.elementsFromPoint(clientX, clientY);
      light("pointer", under.map((element) => this.#words.get(element)).find(Boolean) ?? null);
    });
    field.addEventListener("pointerleave", () => light("pointer", null));
    field.addEventListener("blur", () => light("focus", null));
    const followCaret = () => {
      if (document.activeElement !== field || !this.#bitext) return;
      onSentence(sentenceAt(this.#bitext, this.#side, field.selectionStart));
      const selecting = field.selectionStart !== field.selectionEnd;
      light("focus", selecting ? null : wordAt(this.#bitext, this.#side, field.selectionStart));
    };
    // Also fired by typing, and by a change to the other side's text. Neither points at a word.
    document.addEventListener("selectionchange", () => {
      if (this.#selection !== this.#seen) followCaret();
      this.#seen = this.#selection;
    });
    field.addEventListener("click", followCaret);
  }

  /** Half an emoji is not JSON that the service takes. Its replacement has the same length. */
  get text() {
    return this.field.value.toWellFormed();
  }

  set text(text) {
    this.field.value = text;
    this.#unmark();
  }

  /** `bitext` has this side's present text. */
  mark(bitext) {
    const text = bitext[this.#side];
    const copy = new DocumentFragment();
    this.#bitext = bitext;
    this.elements.clear();
    let done = 0;
    for (const { [this.#side]: part } of bitext.sentences) {
      for (const word of part.words) {
        const [start, end] = [part.start + word.start, part.start + word.end];
        const element = html("span", {}, text.slice(start, end));
        this.elements.set(word, element);
        this.#words.set(element, word);
        copy.append(text.slice(done, start), element);
        done = end;
      }
    }
    this.#marks.replaceChildren(copy, text.slice(done));
  }

  /** Scroll to a partner that is out of sight, without moving the page. */
  lit(word) {
    const element = word && this.elements.get(partners(word)[0]);
    if (!element) return;
    const box = element.getBoundingClientRect();
    const view = this.#scroller.getBoundingClientRect();
    if (box.top < view.top || box.bottom > view.bottom) {
      this.#scroller.scrollTop += box.top - view.top - view.height / 2;
    }
  }

  get #selection() {
    return `${this.field.selectionStart}-${this.field.selectionEnd}`;
  }

  #unmark() {
    this.#seen = this.#selection;
    this.#bitext = null;
    this.elements.clear();
    this.#marks.textContent = this.field.value;
  }
}
