// An editable box of plain text. Unlike a textarea's, its text is a node of the document, so it can
// be measured and highlighted where it stands. It holds one text node, and a <br> that gives a
// last, empty line its height.

import { html } from "./dom.js";
import { applyEdit, editBetween } from "./text.js";

export class TextBox {
  #node = new Text();
  #end = html("br");
  #text = "";
  #onEdit;

  /** `onEdit` is given each edit that the user makes. */
  constructor(element, onEdit) {
    this.element = element;
    this.#onEdit = onEdit;
    this.#tidy();
    element.addEventListener("beforeinput", (event) => this.#insertLines(event));
    element.addEventListener("input", (event) => this.#readBack(event.isComposing));
    element.addEventListener("compositionend", () => this.#readBack(false));
  }

  get hasFocus() {
    return document.activeElement === this.element;
  }

  /** Show a text. The caret goes to the end of what has changed, as after an undo. */
  show(text) {
    if (text === this.#text) return;
    const edit = editBetween(this.#text, text);
    this.#apply(edit);
    if (this.hasFocus) this.moveCaret(edit.start + edit.text.length);
  }

  set editable(editable) {
    if (this.element.isContentEditable === editable) return;
    this.element.contentEditable = editable ? "plaintext-only" : "false";
    this.element.ariaReadOnly = !editable;
  }

  /** The [start, end] of the selection, or null if it is elsewhere. */
  get selection() {
    const selection = getSelection();
    return selection.rangeCount ? this.#offsetsOf(selection.getRangeAt(0)) : null;
  }

  moveCaret(offset) {
    // Firefox takes a caret that is put after a line break to be on the line before, so step there.
    const startsLine = this.#text[offset - 1] === "\n";
    getSelection().collapse(this.#node, startsLine ? offset - 1 : offset);
    if (startsLine) getSelection().modify("move", "forward", "character");
    this.reveal(offset);
  }

  /** Return the range for a highlight. It is static, since live ranges slow down every edit. */
  range(start, end) {
    const node = this.#node;
    return new StaticRange({
      startContainer: node,
      startOffset: start,
      endContainer: node,
      endOffset: end,
    });
  }

  /** Return the boundary between two characters that is nearest to a point of the window. */
  offsetAt(x, y) {
    const position = document.caretPositionFromPoint(x, y);
    return position?.offsetNode === this.#node ? position.offset : null;
  }

  /** Return the boxes that a range of the text takes up, one for each line. */
  boxes(start, end) {
    const range = new Range();
    range.setStart(this.#node, Math.min(start, this.#node.length));
    range.setEnd(this.#node, Math.min(end, this.#node.length));
    return [...range.getClientRects()];
  }

  /** Scroll an offset into the box's view, without moving the page. */
  reveal(offset) {
    const [box = this.#end.getBoundingClientRect()] = this.boxes(offset, offset + 1);
    const view = this.element.getBoundingClientRect();
    if (box.top < view.top || box.bottom > view.bottom) {
      this.element.scrollTop += box.top - view.top - view.height / 2;
    }
  }

  /** Insert line breaks and pasted text ourselves, since browsers would make elements of them. */
  #insertLines(event) {
    const { inputType, data, dataTransfer } = event;
    const isBreak = inputType === "insertParagraph" || inputType === "insertLineBreak";
    const given = isBreak ? "\n" : data ?? dataTransfer?.getData("text/plain") ?? "";
    if (!event.cancelable || !(/[\r\n]/.test(given) || inputType === "insertFromPaste")) return;
    event.preventDefault();
    const [range] = event.getTargetRanges();
    const [start, end] = range ? this.#offsetsOf(range) : this.selection;
    const text = given.replace(/\r\n?/g, "\n");
    const caret = start + text.length;
    const edit = editBetween(this.#text, applyEdit(this.#text, { start, end, text }), caret);
    this.#apply(edit);
    this.moveCaret(caret);
    this.#report(edit);
  }

  /** Find out what the browser has changed. An input method's composition must not be disturbed. */
  #readBack(isComposing) {
    const text = this.element.textContent;
    const [, caret = text.length] = this.selection ?? [];
    const edit = editBetween(this.#text, text, caret);
    this.#text = text;
    this.element.classList.toggle("empty", !text);
    if (!isComposing && this.#tidy() && this.hasFocus) getSelection().collapse(this.#node, caret);
    this.#report(edit);
  }

  #report(edit) {
    if (edit.text || edit.start < edit.end) this.#onEdit(edit);
  }

  #apply(edit) {
    this.#tidy();
    this.#text = applyEdit(this.#text, edit);
    this.#node.replaceData(edit.start, edit.end - edit.start, edit.text);
    this.element.classList.toggle("empty", !this.#text);
  }

  /** Put the two children back if the browser has split or dropped them. Return whether it had. */
  #tidy() {
    const [first, second, third] = this.element.childNodes;
    if (first === this.#node && second === this.#end && !third) return false;
    this.#node.data = this.#text;
    this.element.replaceChildren(this.#node, this.#end);
    return true;
  }

  #offsetsOf({ startContainer, startOffset, endContainer, endOffset }) {
    if (!this.element.contains(startContainer) || !this.element.contains(endContainer)) return null;
    const before = new Range();
    before.selectNodeContents(this.element);
    return [[startContainer, startOffset], [endContainer, endOffset]].map(([node, offset]) => {
      before.setEnd(node, offset);
      return before.toString().length;
    });
  }
}
