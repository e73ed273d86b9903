// The card under the texts: one sentence's links or attention, or the request behind them.

import { call } from "./api.js";
import { isCopy, textOf } from "./bitext.js";
import { copyOnClick } from "./clipboard.js";
import { asCurl } from "./curl.js";
import { byId, holdScroll, html, onClick, rove, setEnabled, setText } from "./dom.js";
import { heatMap } from "./heatmap.js";
import { storedKey } from "./key.js";
import { Latest } from "./latest.js";
import { Links } from "./links.js";
import { aligning, translating } from "./requests.js";
import { bySide, isCorrected, isProse } from "./sentence.js";
import { unwrapped } from "./text.js";

const NO_ATTENTION = "The model used no attention here.";
const INVITATIONS = {
  translate: "Translate something to see which word became which.",
  check: "Paste a text and its translation to see what is missing or added.",
};

export class Inspector {
  #tabs = [...document.querySelectorAll("[role=tab]")];
  #links = new Links(byId("links"));
  #attention = new Latest();
  #open = "links";
  #bitext = null;
  #index = 0;
  /** The analysis that the open panel was drawn from. */
  #drawn = null;

  /** `onTurn` is told the index of the sentence that the user pages to. */
  constructor(onTurn) {
    rove(this.#tabs[0].parentElement, [this.#tabs]);
    for (const tab of this.#tabs) {
      const open = () => this.#openPanel(tab.getAttribute("aria-controls"));
      tab.addEventListener("focus", open);
      tab.addEventListener("click", open);
    }
    const turn = (step) => onTurn(this.#pages[this.#pages.indexOf(this.#index) + step]);
    onClick(byId("previous"), () => turn(-1));
    onClick(byId("next"), () => turn(1));
    copyOnClick(byId("copy-curl"), () => byId("curl").textContent);
  }

  show(bitext, index) {
    this.#bitext = bitext;
    this.#index = index;
    this.#render();
  }

  /** The indices of the sentences that can be paged to. */
  get #pages() {
    return this.#bitext.sentences.flatMap((sentence, index) =>
      isProse(sentence) || index === this.#index ? [index] : []
    );
  }

  #openPanel(name) {
    if (name === this.#open) return;
    this.#open = name;
    this.#drawn = null;
    this.#render();
  }

  #render() {
    const { mode, sentences, reading } = this.#bitext;
    const sentence = sentences[this.#index];
    const analysis = sentence.analysis ?? null;
    holdScroll();
    for (const tab of this.#tabs) {
      const name = tab.getAttribute("aria-controls");
      tab.setAttribute("aria-selected", String(name === this.#open));
      byId(name).hidden = !analysis || name !== this.#open;
    }
    byId("nothing").hidden = Boolean(analysis);
    setText(byId("nothing"), INVITATIONS[mode] ?? "");
    this.#showPager(Boolean(analysis));

    if (analysis && this.#open === "request") this.#showRequest();
    if (analysis === this.#drawn) return;
    this.#drawn = analysis;
    this.#attention.abort();
    if (analysis && this.#open === "links") this.#links.show(analysis.words, reading ?? {});
    if (analysis && this.#open === "attention") this.#showAttention(sentence);
  }

  #showPager(hasSentence) {
    const pages = this.#pages;
    const place = pages.indexOf(this.#index);
    byId("pager").hidden = !hasSentence || pages.length < 2 || this.#open === "request";
    setText(byId("position"), `Sentence ${place + 1} of ${pages.length}`);
    setEnabled(byId("previous"), place > 0);
    setEnabled(byId("next"), place < pages.length - 1);
  }

  /** Show the one request that gives the whole of what is shown. */
  #showRequest() {
    const { mode, sentences, reading, choice } = this.#bitext;
    const texts = bySide((side) => textOf(this.#bitext, side));
    const languages = reading && !isCopy(this.#bitext) ? reading : { ...choice, formality: "" };
    const request = mode === "check" || sentences.some(isCorrected)
      ? aligning(texts, languages)
      : translating(texts.source, languages, { alignment: true });
    setText(byId("curl"), asCurl(request, { keyed: Boolean(storedKey()) }));
  }

  /**
   * Ask for the attention of the translation that is shown, by forced decoding. Translating the
   * sentence again, without its neighbours, could give another one.
   */
  #showAttention(sentence) {
    const panel = byId("attention");
    const note = (message) => html("p", { class: "nothing" }, message);
    const fill = (...children) => {
      panel.replaceChildren(...children);
      panel.ariaBusy = false;
    };
    if (sentence.analysis.origin === "copy") return fill(note(NO_ATTENTION));
    const texts = bySide((side) => unwrapped(sentence[side].text));
    const request = aligning(texts, this.#bitext.reading ?? this.#bitext.choice, {
      attention: true,
    });
    panel.ariaBusy = true;
    this.#attention.start(
      async (signal) => {
        const [result] = (await call(request, signal)).translations;
        const maps = result.attention.filter(({ weights }) => weights.flat().some(Boolean));
        fill(...(maps.length ? maps.map(heatMap) : [note(NO_ATTENTION)]));
      },
      (problem) => fill(note(problem.message)),
    );
  }
}
