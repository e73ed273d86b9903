// A sentence with its translation: the unit of the page's state. A sentence is never modified.
//
//   sentence  { source, target }         two parts
//             .analysis                  what the service found. An edit drops it
//             .machine                   if its target was edited: the model's sentences for it
//             .unpaired                  if that edit ran over several sentences
//             .replaced                  if its source was edited: the sentences that stood there
//   part      { before, text, after }    the sentence itself, and its share of the space around it
//   analysis  { words, warnings, confidence, origin }
//   word      { analysis, side, index, text, start, end, links }
//   link      { source, target, weight } two words
//   warning   { kind, source, target }   each side is a [start, end], or is absent
//
// The offsets of words and warnings count from the start of the part's `text`.

import { commonEnds, unwrapped } from "./text.js";

export const SIDES = ["source", "target"];

/** The service's threshold: with less confidence, a sentence is more likely wrong than right. */
const DOUBTFUL_BELOW = 0.5;
/** What numbers an item of a list, as in `b)` or `iv.`. */
const ENUMERATOR = /^\(?(?:\p{L}|[ivx]+|[IVX]+)[.)]$/u;

export const opposite = (side) => (side === "source" ? "target" : "source");

/** Return `{ source, target }`, with the value that `make` gives for each side. */
export const bySide = (make) => ({ source: make("source"), target: make("target") });

export const partners = (word) => word.links.map((link) => link[opposite(word.side)]);

export const wholeOf = ({ before, text, after }) => before + text + after;

export const joined = (sentences, side) => sentences.map((each) => wholeOf(each[side])).join("");

/** Return what identifies a sentence's source, however it is spaced or wrapped. */
export const keyOf = (sentence) => unwrapped(sentence.source.text);

/** Split a text into a part. It keeps what it still has of the space around the part `like`. */
export function partOf(whole, like = { before: "", after: "" }) {
  const [head] = commonEnds(like.before, whole);
  const rest = whole.slice(head);
  let tail = 0;
  while (tail < like.after.length && like.after.at(-1 - tail) === rest.at(-1 - tail)) tail++;
  const middle = rest.slice(0, rest.length - tail).trimEnd();
  const text = middle.trimStart();
  const end = head + middle.length;
  return { before: whole.slice(0, end - text.length), text, after: whole.slice(end) };
}

/** Return the two parts of a run of sentences, taken as one. */
export function merged(sentences) {
  if (sentences.length === 1) return bySide((side) => sentences[0][side]);
  return bySide((side) => {
    const like = { before: sentences[0][side].before, after: sentences.at(-1)[side].after };
    return partOf(joined(sentences, side), like);
  });
}

export const isDoubtful = ({ analysis }) =>
  Boolean(analysis) && (analysis.warnings.length > 0 || analysis.confidence < DOUBTFUL_BELOW);

export const isFromMemory = ({ analysis }) => analysis?.origin === "memory";

/** Whether its words are the user's own, and not merely its spacing. */
export const isCorrected = ({ machine, target }) =>
  Boolean(machine) && unwrapped(wholeOf(target)) !== unwrapped(joined(machine, "target"));

/** Whether it is worth a visit: not a list's marker, a rule or a lone number that is in order. */
export const isProse = (sentence) =>
  isDoubtful(sentence) ||
  SIDES.some((side) => /\p{L}/u.test(sentence[side].text) && !ENUMERATOR.test(sentence[side].text));

/** Return the index of the last of the ascending `starts` that is at or before `offset`. */
export function indexAt(starts, offset) {
  let [low, high] = [0, starts.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (starts[middle] <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}
