// The card under the texts: one sentence's links or attention, or the request behind them.

import { call, Latest } from "./api.js";
import { SIDES, textOf } from "./bitext.js";
import { copyOnClick } from "./clipboard.js";
import { asCurl } from "./curl.js";
import { byId, html, rove } from "./dom.js";
import { heatMap } from "./heatmap.js";
import { storedKey } from "./key.js";
import { Links } from "./links.js";

const NO_ATTENTION = "The model used no attention here.";

export class Inspector {
  #tabs = [...document.querySelectorAll("[role=tab]")];
  #links = new Links(byId("links"));
  #attention = new Latest();
  #open = "links";
  #index = 0;
  #shown = null;

  constructor() {
    rove(this.#tabs[0].parentElement, [this.#tabs]);
    for (const tab of this.#tabs) {
      const open = () => this.#openPanel(tab.getAttribute("aria-controls"));
      tab.addEventListener("focus", open);
      tab.addEventListener("click", open);
    }
    byId("previous").addEventListener("click", () => this.turnTo(this.#index - 1));
    byId("next").addEventListener("click", () => this.turnTo(this.#index + 1));
    copyOnClick(byId("copy-curl"), () => byId("curl").textContent);
    this.#render();
  }

  /** `shown` is null, or has a `bitext`, the `request` that gave it and the model's `result`. */
  show(shown, index = 0) {
    this.#shown = shown;
    this.#index = index;
    this.#render();
  }

  turnTo(index) {
    if (index !== this.#index && this.#shown?.bitext.sentences[index]) this.show(this.#shown, index);
  }

  #openPanel(name) {
    if (name === this.#open) return;
    this.#open = name;
    this.#render();
  }

  #render() {
    const sentences = this.#shown?.bitext.sentences ?? [];
    const sentence = sentences[this.#index];
    for (const tab of this.#tabs) {
      const name = tab.getAttribute("aria-controls");
      tab.setAttribute("aria-selected", name === this.#open);
      byId(name).hidden = !sentence || name !== this.#open;
    }
    byId("nothing").hidden = Boolean(sentence);
    byId("pager").hidden = sentences.length < 2 || this.#open === "request";
    byId("position").textContent = `Sentence ${this.#index + 1} of ${sentences.length}`;
    // Not `disabled`, which would drop the keyboard's focus at either end.
    byId("previous").setAttribute("aria-disabled", this.#index === 0);
    byId("next").setAttribute("aria-disabled", this.#index === sentences.length - 1);

    this.#attention.abort();
    if (!sentence) return;
    if (this.#open === "links") this.#links.show(sentence, this.#shown.result);
    else if (this.#open === "attention") this.#showAttention(sentence);
    else byId("curl").textContent = asCurl(this.#shown.request, { keyed: Boolean(storedKey()) });
  }

  /** Asked for only now, and for this sentence alone: a whole text's would be over the limit. */
  #showAttention(sentence) {
    const { bitext, result: { source, target, model } } = this.#shown;
    const [text, target_text] = SIDES.map((side) => textOf(bitext, sentence, side));
    const fields = { source, target, model, attention: true };
    const request = sentence.revised
      ? { path: "align", body: { source_text: text, target_text, ...fields } }
      : { path: "translate", body: { text, ...fields } };
    const panel = byId("attention");
    const note = (message) => html("p", { class: "nothing" }, message);
    const fill = (...children) => {
      panel.replaceChildren(...children);
      panel.ariaBusy = false;
    };
    if (source === target) return fill(note(NO_ATTENTION));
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
