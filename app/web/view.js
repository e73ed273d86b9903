// Showing the desk's state. The only state kept here is which sentence the user is at.

import { Alternatives } from "./alternatives.js";
import { isBlank, isCopy, retranslated, sentenceAt, spanOf, textOf } from "./bitext.js";
import { earlierCorrection } from "./corrections.js";
import { byId, holdHeight, releaseHeight, setText } from "./dom.js";
import { showExamples } from "./examples.js";
import { showFileRules } from "./files.js";
import { showFooters } from "./footers.js";
import { Inspector } from "./inspector.js";
import { showMenus } from "./menus.js";
import { languagesOf, serving } from "./models.js";
import { nextDoubt, showNotes } from "./notes.js";
import { Pane } from "./pane.js";
import { bySide, isProse, SIDES } from "./sentence.js";
import { lightsOut, relight } from "./spotlight.js";
import { needsTranslation } from "./steps.js";
import { wrappedLike } from "./text.js";

const PLACEHOLDERS = {
  translate: { source: "Type or paste text", target: "Translation" },
  check: { source: "Paste the original", target: "Paste its translation" },
};
/** A text of more characters than this, about four lines, is set in smaller type. */
const LONG_TEXT = 200;
/** These grow with the current sentence, and shrink only when the text is another. */
const HELD = ["alternatives", "notes"];

export class View {
  #desk;
  #panes;
  #inspector = new Inspector((index) => this.#turnTo(index));
  #alternatives = new Alternatives((text) => this.#takeAlternative(text));
  /** Where the user is: an offset, since that outlasts the sentences being split anew. */
  #place = { side: "source", offset: 0 };
  #shownSource = "";

  constructor(desk) {
    this.#desk = desk;
    this.#panes = bySide((side) =>
      new Pane(side, {
        onEdit: (edit) => {
          this.#place = { side, offset: edit.start + Math.max(0, edit.text.length - 1) };
          lightsOut();
          desk.type(side, edit);
        },
        onCaret: (offset) => {
          this.#place = { side, offset };
          this.#showSentence();
        },
      })
    );
  }

  render() {
    const { bitext, mode, busy, problem } = this.#desk;
    const source = textOf(bitext, "source");
    if (source !== this.#shownSource && !busy) {
      for (const id of HELD) releaseHeight(byId(id));
      this.#shownSource = source;
    }
    document.body.dataset.mode = mode;
    document.body.classList.toggle("long", source.length > LONG_TEXT);
    byId(`${mode}-mode`).checked = true;
    byId("inspector").ariaBusy = busy;
    byId("problem").hidden = !problem;
    setText(byId("problem-detail"), problem?.message ?? "");
    showMenus(bitext, { waiting: busy && needsTranslation(bitext) });
    showFileRules();
    this.#showPanes();
    showFooters(this.#desk);
    this.#showSentence();
    relight();
  }

  /** Go to the next doubtful sentence. With `enter`, the caret goes into its translation. */
  goToDoubt({ backwards = false, enter = false } = {}) {
    const index = nextDoubt(this.#desk.bitext, this.#index, { backwards });
    if (index === undefined) return;
    if (enter) this.#panes.target.enter(index);
    this.#turnTo(index);
    byId("notes").scrollIntoView({ block: "nearest" });
  }

  /** The current sentence: the one at the user's place, or else the nearest that is prose. */
  get #index() {
    const { bitext } = this.#desk;
    const at = sentenceAt(bitext, this.#place.side, this.#place.offset);
    const after = bitext.sentences.findIndex((sentence, index) => index >= at && isProse(sentence));
    const index = after < 0 ? bitext.sentences.findLastIndex(isProse) : after;
    return index < 0 ? at : index;
  }

  #turnTo(index) {
    const { bitext } = this.#desk;
    const side = bitext.sentences[index].source.text ? "source" : "target";
    this.#place = { side, offset: spanOf(bitext, side, index)[0] };
    for (const each of SIDES) this.#panes[each].reveal(index);
    lightsOut();
    this.#showSentence();
  }

  #takeAlternative(text) {
    const { bitext } = this.#desk;
    const index = this.#index;
    const present = bitext.sentences[index].target.text;
    this.#turnTo(index);
    this.#desk.do(retranslated(bitext, index, wrappedLike(present, text)));
  }

  #showPanes() {
    const { bitext, mode } = this.#desk;
    for (const side of SIDES) {
      this.#panes[side].show(bitext);
      byId(side).ariaPlaceholder = PLACEHOLDERS[mode]?.[side];
    }
    this.#panes.source.box.editable = true;
    this.#panes.target.box.editable = mode === "check" ||
      Boolean(bitext.reading && !isCopy(bitext));
    byId("target-pane").classList.toggle("stale", needsTranslation(bitext));

    const invites = mode === "translate" && !textOf(bitext, "source");
    showExamples(invites ? languagesOf("source", serving(bitext.choice)) : [], (text) => {
      byId("source").focus();
      this.#desk.type("source", { start: 0, end: 0, text });
    });
  }

  /** Show all that is about the current sentence. While that is awaited, the last one stays. */
  #showSentence() {
    const { bitext, busy } = this.#desk;
    const index = this.#index;
    const sentence = bitext.sentences[index];
    const hasOthers = bitext.sentences.some((other) => other !== sentence && isProse(other));
    for (const side of SIDES) {
      this.#panes[side].markCurrent(hasOthers && sentence.analysis ? index : null);
    }
    const isAwaited = busy && !isBlank(bitext) && !sentence.analysis;
    if (!isAwaited) {
      if (!byId("notes").hidden) holdHeight(byId("notes"));
      showNotes(bitext, index);
      this.#inspector.show(bitext, index);
    }

    this.#showAlternatives(sentence);
  }

  #showAlternatives(sentence) {
    const { bitext, mode, busy } = this.#desk;
    if (needsTranslation(bitext)) {
      if (busy) this.#alternatives.suspend();
      else this.#alternatives.hide();
    } else if (mode === "translate" && !isCopy(bitext) && isProse(sentence) && !sentence.unpaired) {
      this.#alternatives.show(sentence, bitext.reading, earlierCorrection(bitext, sentence));
    } else {
      this.#alternatives.hide();
    }
  }
}
