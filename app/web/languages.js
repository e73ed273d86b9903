// The choice of languages and model, among those that the service has loaded.

import { byId } from "./dom.js";

const names = new Intl.DisplayNames("en", { type: "language" });
const distinct = (codes) =>
  [...new Set(codes)].sort((a, b) => names.of(a).localeCompare(names.of(b)));

export class Languages {
  #selects = {
    source: byId("source-language"),
    target: byId("target-language"),
    model: byId("model"),
  };
  #models;
  /** What the user chose. An empty string leaves it to the service. */
  #choice = { source: "", target: "", model: "" };
  /** The last translation, which says what the service made of that. */
  #result = null;

  constructor(models, { onChange, onSwap }) {
    this.#models = models;
    for (const [name, select] of Object.entries(this.#selects)) {
      select.addEventListener("change", () => {
        const kept = name === "model" ? this.#pair : { ...this.#choice, model: "" };
        this.#choose({ ...kept, [name]: select.value }, name);
        onChange();
      });
    }
    byId("swap").addEventListener("click", () => {
      this.#choose({ source: this.#pair.target, target: this.#pair.source, model: "" });
      onSwap();
    });
    this.#choose(this.#canDetect ? this.#choice : { ...this.#choice, source: models[0].source });
  }

  /** For a request to /translate. */
  get fields() {
    return Object.fromEntries(Object.entries(this.#choice).filter(([, value]) => value));
  }

  /** The languages that a text may be in, under the present choice. */
  get sources() {
    return distinct(this.#serving(this.#choice).map((model) => model.source));
  }

  set result(result) {
    this.#result = result;
    this.#render();
  }

  get #pair() {
    const known = (side) => this.#choice[side] || this.#result?.[side];
    return { source: known("source"), target: known("target") };
  }

  get #canDetect() {
    return distinct(this.#models.map((model) => model.source)).length > 1;
  }

  /** Whether the source settles the target, whatever it turns out to be. */
  get #targetFollows() {
    return this.#models.every(({ source, target }) =>
      this.#serving({ source }).every((model) => model.target === target),
    );
  }

  #serving({ source, target }) {
    return this.#models.filter(
      (model) => (!source || model.source === source) && (!target || model.target === target),
    );
  }

  /** Where no model serves the choice, the side that the user did not touch gives way. */
  #choose(choice, touched = "source") {
    if (touched === "source" && !choice.source && this.#targetFollows) {
      choice.target = "";
    } else if (touched === "target" && !choice.target) {
      choice.source = "";
    } else if (!choice.target || !this.#serving(choice).length) {
      const other = touched === "source" ? "target" : "source";
      choice[other] = this.#serving({ [touched]: choice[touched] })[0][other];
    }
    this.#choice = choice;
    this.result = null;
  }

  #render() {
    const open = {
      source: this.#canDetect && ["Detect language", "detected"],
      target: this.#canDetect && this.#targetFollows && ["Automatic", "auto"],
    };
    for (const side of ["source", "target"]) {
      const codes = distinct(this.#models.map((model) => model[side]));
      const options = codes.map((code) => [names.of(code), code]);
      if (open[side]) {
        const [label, note] = open[side];
        const found = !this.#choice[side] && this.#result?.[side];
        options.unshift([found ? `${names.of(found)} (${note})` : label, ""]);
      }
      offer(this.#selects[side], options, this.#choice[side]);
    }

    const { source, target } = this.#pair;
    const serving = (pair) => (source && target ? this.#serving(pair) : []);
    const models = serving({ source, target });
    const model = this.#choice.model || models.find((each) => each.default)?.name;
    offer(this.#selects.model, models.map(({ name }) => [name, name]), model);
    this.#selects.model.hidden = models.length < 2;
    byId("swap").disabled = !serving({ source: target, target: source }).length;
  }
}

function offer(select, options, value) {
  select.replaceChildren(...options.map((option) => new Option(...option)));
  select.value = value;
}
