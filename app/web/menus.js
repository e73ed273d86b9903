// The bar of languages and settings. Its menus keep nothing, and show what the state says.

import { directionOf } from "./bitext.js";
import { byId, setEnabled, setText } from "./dom.js";
import { glossaryFor } from "./glossary.js";
import * as models from "./models.js";
import { SIDES } from "./sentence.js";

const AUTOMATIC = {
  source: { label: "Detect language", note: "detected" },
  target: { label: "Automatic", note: "auto" },
};
const FORMALITIES = { formal: "Formal", informal: "Informal" };

/** Call `onChoice` with each new choice. `current` returns the present state. */
export function watchMenus(current, onChoice) {
  const changes = {
    "source-language": ({ choice }, value) => models.withSource(choice, value),
    "target-language": ({ choice }, value) => models.withTarget(choice, value),
    "model": (bitext, model) => ({ ...bitext.choice, ...directionOf(bitext), model }),
    "formality": ({ choice }, formality) => ({ ...choice, formality }),
  };
  for (const [id, change] of Object.entries(changes)) {
    byId(id).addEventListener("change", ({ target }) => onChoice(change(current(), target.value)));
  }
}

/** `waiting` says that the direction may be unknown only because a translation is on its way. */
export function showMenus(bitext, { waiting }) {
  showLanguages(bitext);
  showSettings(bitext);
  const maySwap = models.isReversible(directionOf(bitext)) || (waiting && !bitext.reading);
  setEnabled(byId("swap"), maySwap);
}

function showLanguages({ choice, reading }) {
  for (const side of SIDES) {
    const options = models.languagesOf(side).map((code) => [models.languageName(code), code]);
    if (!models.isLoaded() || models.mayBeAutomatic(side)) {
      const { label, note } = AUTOMATIC[side];
      const found = !choice[side] && reading?.[side];
      const name = found && models.languageName(found);
      options.unshift([found === "und" ? name : found ? `${name} (${note})` : label, ""]);
    }
    offer(`${side}-language`, options, models.isLoaded() ? choice[side] : "");
    byId(`${side}-language`).disabled = !models.isLoaded();
  }
}

function showSettings(bitext) {
  const { mode, choice, reading } = bitext;
  const direction = directionOf(bitext);
  const serving = direction.source && direction.target ? models.serving(direction) : [];
  const model = serving.length > 0 && models.modelFor({ ...direction, model: choice.model });
  offer("model", serving.map(({ name }) => [name, name]), model?.name);
  byId("model").hidden = serving.length < 2;

  const chosen = !choice.formality && FORMALITIES[reading?.formality];
  const forms = Object.entries(FORMALITIES).map(([value, label]) => [label, value]);
  offer("formality", [[`${chosen || "Formality"} (auto)`, ""], ...forms], choice.formality);
  const candidates = mode === "files" ? models.serving(choice) : [model];
  byId("formality").hidden = mode === "check" || !candidates.some((each) => each?.formality);

  const terms = Object.keys(glossaryFor(direction) ?? {}).length;
  byId("open-glossary").hidden = !models.isLoaded() || mode === "check";
  setText(byId("open-glossary"), terms ? `Glossary (${terms.toLocaleString("en")})` : "Glossary");
}

/** Change a menu only if it differs, since that closes it under the user's hand. */
function offer(id, options, value) {
  const select = byId(id);
  const present = [...select.options].map((option) => [option.text, option.value]);
  if (String(present) !== String(options)) {
    select.replaceChildren(...options.map((option) => new Option(...option)));
  }
  if (select.value !== value) select.value = value;
}
