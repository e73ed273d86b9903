// Why a sentence is to be distrusted, in plain words.

import { SIDES } from "./sentence.js";
import { isolated, unwrapped } from "./text.js";

/** Set by judgement: a warning about a whole sentence need not repeat all of it. */
const MAX_QUOTED = 48;

const list = new Intl.ListFormat("en-GB");

const REASONS = {
  unknown_language: "No model here reads this language, so it is left as it is",
  untranslated: "Something is left untranslated",
  negation: "A negation is on one side only",
  placed: "Something was put in by force, and may be in the wrong place",
  cut: "The model repeated itself or ran on, and the excess was cut",
  omitted: "Something is missing from the translation",
  added: "The translation has something that the source lacks",
  mismatch: "A number, placeholder or tag differs between the sides",
};

/** Return a reason for each kind of warning that a sentence has, or else for its low confidence. */
export function reasonsFor(sentence) {
  const { warnings, confidence } = sentence.analysis;
  if (!warnings.length) return unsure(confidence);
  return [...Map.groupBy(warnings, ({ kind }) => kind)].map(([kind, group]) => {
    const words = quoted(sentence, group);
    return words ? `${REASONS[kind]}: ${words}.` : `${REASONS[kind]}.`;
  }).join(" ");
}

/** Return the reasons for a sentence of a file, of whose warnings only the kinds are known. */
export const reasonInBrief = (kinds, confidence) =>
  [...new Set(kinds)].map((kind) => `${REASONS[kind]}.`).join(" ") || unsure(confidence);

const unsure = (confidence) =>
  `The chance that the meaning came through is only ${Math.floor(100 * confidence)}%.`;

function quoted(sentence, warnings) {
  const words = SIDES.flatMap((side) =>
    warnings.flatMap((warning) =>
      warning[side] ? [sentence[side].text.slice(...warning[side])] : []
    )
  );
  return list.format(
    new Set(words.filter(Boolean).map((each) => `“${isolated(shortened(each))}”`)),
  );
}

function shortened(text) {
  const letters = [...unwrapped(text)];
  return letters.slice(0, MAX_QUOTED).join("") + (letters.length > MAX_QUOTED ? "…" : "");
}
