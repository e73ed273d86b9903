// The bodies of the page's requests, and the user's settings that go into them.

import { glossaryFor } from "./glossary.js";
import { modelFor, serving } from "./models.js";

/** Return the `formality` and the `glossary` that the user wants in a direction, if any. */
export function settingsFor(choice, direction) {
  const model = direction.source && direction.target && modelFor(direction);
  if (!model) return {};
  return given({ formality: model.formality && choice.formality, glossary: glossaryFor(model) });
}

/** Whether the user has settings for any model that a choice may lead to. */
export const isTailored = (choice) =>
  serving(choice).some((model) => Object.keys(settingsFor(choice, model)).length);

/** Return a request for /translate. The second argument is a choice or a reading. */
export function translating(text, { source, target, model, formality, settings }, extra) {
  const fields = given({ source, target, model, formality, ...settings });
  return { path: "translate", body: { text, ...fields, ...extra, offset_unit: "utf16" } };
}

/** Return a request for /align. */
export function aligning(texts, { source, target, model }, extra = {}) {
  const fields = { source_text: texts.source, target_text: texts.target };
  return {
    path: "align",
    body: { ...fields, ...given({ source, target, model }), ...extra, offset_unit: "utf16" },
  };
}

/** Return the fields that have a value. */
export const given = (fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value));
