// The dialog in which a glossary is written. Every keystroke is saved, so it has no Cancel.

import { byId, setText } from "./dom.js";
import { glossaryText, parseGlossary, saveGlossary } from "./glossary.js";
import { languageName, serving } from "./models.js";
import { counted } from "./text.js";

const dialog = byId("glossary");
const menu = byId("glossary-direction");
const field = byId("terms");

let directions = [];

/** Open the dialog on the first direction that fits the given one, whose sides may be open. */
export function openGlossary(direction) {
  directions = serving({}).filter((model) => model.default);
  const label = ({ source, target }) => `${languageName(source)} to ${languageName(target)}`;
  menu.replaceChildren(...directions.map((each) => new Option(label(each))));
  const fitting = serving(direction).find((model) => model.default);
  menu.selectedIndex = Math.max(0, directions.indexOf(fitting));
  load();
  dialog.showModal();
}

export const onGlossaryClosed = (listener) => dialog.addEventListener("close", listener);

function load() {
  field.value = glossaryText(directions[menu.selectedIndex]);
  describe(true);
}

function describe(isSaved) {
  const { terms, faults } = parseGlossary(field.value);
  const kept = isSaved ? "kept in this browser" : "but this browser will not keep them";
  setText(byId("terms-status"), faults[0] ?? `${counted(terms.size, "term")}, ${kept}.`);
  field.ariaInvalid = faults.length > 0;
}

menu.addEventListener("change", load);
field.addEventListener(
  "input",
  () => describe(saveGlossary(directions[menu.selectedIndex], field.value)),
);
byId("close-glossary").addEventListener("click", () => dialog.close());
