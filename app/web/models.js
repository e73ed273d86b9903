// What the service has loaded, and which choices of languages that allows.

import { call } from "./api.js";

const names = new Intl.DisplayNames("en", { type: "language" });

/** The reply of /models, once it has come. */
let offered = { models: [] };

export async function loadModels(signal) {
  offered = await call({ path: "models" }, signal);
}

export const isLoaded = () => offered.models.length > 0;

export const fileRules = () => ({ suffixes: offered.suffixes, maxBytes: offered.max_file_bytes });

export const languageName = (code) => (code === "und" ? "Unknown language" : names.of(code));

/** Return the models for a direction. A side that is left open may be any language. */
export const serving = ({ source = "", target = "" }) =>
  offered.models.filter(
    (model) => (!source || model.source === source) && (!target || model.target === target),
  );

/** Return the model that is named for a direction, or else its default. */
export const modelFor = (direction) =>
  serving(direction).find((
    each,
  ) => (direction.model ? each.name === direction.model : each.default));

/** Return the languages that one side of the models has, in the order of their names. */
export const languagesOf = (side, models = offered.models) =>
  [...new Set(models.map((model) => model[side]))]
    .sort((a, b) => languageName(a).localeCompare(languageName(b)));

/** Whether the service can settle a side: the source by detection, the target by the source. */
export function mayBeAutomatic(side) {
  const sources = languagesOf("source");
  const settlesTarget = (source) => languagesOf("target", serving({ source })).length === 1;
  return sources.length > 1 && (side === "source" || sources.every(settlesTarget));
}

/** Return `choice` if the service can serve it, and else the choice for a first visit. */
export function servable(choice) {
  const isComplete = (side) => choice[side] || mayBeAutomatic(side);
  const isServed = choice.model ? modelFor(choice) : serving(choice).length;
  if (isServed && isComplete("source") && isComplete("target")) return choice;
  const source = mayBeAutomatic("source") ? "" : offered.models[0].source;
  return withSource({ ...choice, target: "" }, source);
}

/** Return the choice with another source. If no model serves that pair, the target gives way. */
export function withSource(choice, source) {
  const next = { ...choice, source, model: "" };
  if (!source && mayBeAutomatic("target")) return { ...next, target: "" };
  if (next.target && serving(next).length) return next;
  return { ...next, target: serving({ source })[0].target };
}

/**
 * Return the choice with another target. If no model serves that pair, the source is detected.
 * Naming another language for it would put the text under the wrong name.
 */
export function withTarget(choice, target) {
  const next = { ...choice, target, model: "" };
  return target && serving(next).length ? next : { ...next, source: "" };
}

export const isReversible = ({ source, target }) =>
  Boolean(source && target) && serving({ source: target, target: source }).length > 0;
