// The user's glossaries, one for each direction, kept in the browser as the text that was typed.

import { forGood } from "./storage.js";

/** A tab, as in rows pasted from a spreadsheet, or else an equals sign, with spaces if any has. */
const SEPARATORS = ["\t", " = ", "="];

/** Glossaries that the browser would not store. They last until the page is left. */
const unsaved = new Map();
const parsed = new Map();

const nameFor = ({ source, target }) => `glossary ${source} ${target}`;

export const glossaryText = (direction) =>
  unsaved.get(nameFor(direction)) ?? forGood.read(nameFor(direction)) ?? "";

/** Return whether the browser stored it. */
export function saveGlossary(direction, text) {
  const name = nameFor(direction);
  if (forGood.write(name, text)) unsaved.delete(name);
  else unsaved.set(name, text);
  return !unsaved.has(name);
}

/**
 * Return a direction's terms as the service takes them, or null if it has none. The same object
 * is returned until they change.
 */
export function glossaryFor(direction) {
  const [name, text] = [nameFor(direction), glossaryText(direction)];
  if (parsed.get(name)?.text !== text) {
    const { terms } = parseGlossary(text);
    parsed.set(name, { text, glossary: terms.size ? Object.fromEntries(terms) : null });
  }
  return parsed.get(name).glossary;
}

/** Return the `terms`, and as `faults` a message for each line that is left out. */
export function parseGlossary(text) {
  const terms = new Map();
  const faults = [];
  text.split("\n").map((line) => line.trim()).forEach((line, index) => {
    if (!line) return;
    const separator = SEPARATORS.find((each) => line.includes(each));
    const cells = line.split(separator).map((cell) => cell.trim()).filter(Boolean);
    const [term, translation] = cells;
    if (cells.length !== 2) {
      faults.push(`Line ${index + 1} is left out: write one term, =, and its translation.`);
    } else if (terms.has(term) && terms.get(term) !== translation) {
      faults.push(`Line ${index + 1} is left out: an earlier line has that term.`);
    } else {
      terms.set(term, translation);
    }
  });
  return { terms, faults };
}
