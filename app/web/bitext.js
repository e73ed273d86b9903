// The page's state: a text and its translation, by sentence. Each action returns a new state, which
// shares the untouched sentences with the old one. Nothing here touches the page or the service.
//
//   bitext  .mode       "translate"; "check", where the translation is the user's too; or "files"
//           .choice     what the menus say: { source, target, model, formality }. "" is automatic
//           .reading    what the service made of that: the same fields, and the `settings` used
//           .sentences  see sentence.js. Joined, they are exactly the two texts
//           .stale      whether the whole text must go to the service again
//           .slack      how many more characters may change before it must
//           .shelf      by direction, the corrected sentences whose source is gone
//           .typing     the range of the target that the present run of keystrokes has touched
//           .unswapped  the state before a swap, until anything else is done

import { asTranslated, shelved, unlessUnchanged } from "./corrections.js";
import { bySide, indexAt, joined, merged, partOf, SIDES, wholeOf } from "./sentence.js";
import { applyEdit } from "./text.js";

/** A full stop and a space: an edit this near to the next sentence may join the two. */
const BOUNDARY_LENGTH = 2;

const layouts = new WeakMap();

/** Return a state with these texts, which the service has yet to see. */
export function bitextOf(mode, choice, texts = { source: "", target: "" }) {
  const sentences = [bySide((side) => partOf(texts[side]))];
  return { mode, choice, reading: null, sentences, stale: true, slack: 0, shelf: {} };
}

/** Return one side's whole `text`, and where each sentence's share of it `starts`. */
export function layoutOf({ sentences }, side) {
  if (!layouts.has(sentences)) layouts.set(sentences, bySide((each) => layOut(sentences, each)));
  return layouts.get(sentences)[side];
}

function layOut(sentences, side) {
  let text = "";
  const starts = sentences.map((sentence) => {
    const start = text.length;
    text += wholeOf(sentence[side]);
    return start;
  });
  return { text, starts };
}

export const textOf = (bitext, side) => layoutOf(bitext, side).text;

export const sentenceAt = (bitext, side, offset) => indexAt(layoutOf(bitext, side).starts, offset);

/** Return the [start, end] of a sentence in the whole text, without the space around it. */
export function spanOf(bitext, side, index) {
  const { before, text } = bitext.sentences[index][side];
  const start = layoutOf(bitext, side).starts[index] + before.length;
  return [start, start + text.length];
}

/** Whether there is nothing for the service to do. A check needs both texts. */
export const isBlank = (bitext) =>
  (bitext.mode === "check" ? SIDES : ["source"]).some((side) => !textOf(bitext, side).trim());

/** Whether the service returned the text as it is, so that no model can align a correction. */
export const isCopy = ({ reading }) =>
  Boolean(reading) && [reading.target, "und"].includes(reading.source);

/** Return a state with some changes, and without what lasts only until the user's next action. */
const after = (bitext, changes) => ({ ...bitext, typing: null, unswapped: null, ...changes });

/** Return the state after the user has edited one side. */
export function edited(bitext, side, edit) {
  const next = after(bitext, {});
  if (bitext.mode === "check") return editChecked(next, side, edit);
  return side === "source" ? editSource(next, edit) : editTarget(next, edit, bitext.typing);
}

/** Any sentence of a checked text may have a new counterpart now, so all are paired again. */
function editChecked(bitext, side, edit) {
  const range = [edit.start, edit.end].map((offset) => sentenceAt(bitext, side, offset));
  const next = { ...rewrite(bitext, side, edit, range, (parts) => [parts]), stale: true };
  if (!isBlank(next)) return next;
  return bitextOf(next.mode, next.choice, bySide((each) => textOf(next, each)));
}

function editSource(bitext, edit) {
  const range = [edit.start - 1, edit.end + BOUNDARY_LENGTH]
    .map((offset) => sentenceAt(bitext, "source", offset));
  const withOld = (parts, old) => [{ ...parts, replaced: asTranslated(old) }];
  const next = rewrite(bitext, "source", edit, range, withOld);
  if (isBlank(next)) return untranslated(next);
  const slack = bitext.slack - (edit.end - edit.start) - edit.text.length;
  return { ...next, slack, stale: bitext.stale || slack < 0 };
}

/**
 * Keystrokes that follow on one another belong to the same sentences. So a sentence that is typed
 * anew stays with its own source, although for a while nothing parts it from the next.
 */
function editTarget(bitext, edit, typing) {
  const continues = typing && edit.start <= typing.caret && typing.caret <= edit.end;
  const start = continues ? Math.min(typing.start, edit.start) : edit.start;
  // Text that is pasted over the end of a sentence may have new first words for the next one.
  const isPasted = edit.text.length > 1 && edit.start < edit.end;
  const reach = edit.end + (isPasted ? BOUNDARY_LENGTH : 0);
  const end = continues ? Math.max(typing.end, reach) : reach;
  const range = touchedInTarget(bitext, start, end, continues);
  const next = rewrite(bitext, "target", edit, range, (parts, old) => {
    const machine = asTranslated(old).flatMap((sentence) => sentence.machine ?? sentence);
    const unpaired = old.length > 1 || machine.length !== 1 || Boolean(old[0].replaced);
    return unlessUnchanged({ ...parts, machine, unpaired });
  });
  const { starts, text } = layoutOf(bitext, "target");
  const from = starts[range[0]];
  const to = (starts[range[1] + 1] ?? text.length) + edit.text.length - (edit.end - edit.start);
  return { ...next, typing: { start: from, end: to, caret: edit.start + edit.text.length } };
}

/** Return the first and last sentence of a range of the target, with any emptied ones beside it. */
function touchedInTarget(bitext, start, end, continues) {
  const { starts, text } = layoutOf(bitext, "target");
  const isEmptyAt = (index, offset) =>
    starts[index] === offset && (starts[index + 1] ?? text.length) === offset;
  const emptied = starts.indexOf(start);
  if (continues && start === end && isEmptyAt(emptied, start)) return [emptied, emptied];
  let first = indexAt(starts, start);
  let last = indexAt(starts, Math.max(start, end - 1));
  while (isEmptyAt(first - 1, start)) first--;
  while (isEmptyAt(last + 1, end)) last++;
  return [first, last];
}

/** Return the state with another translation of one sentence. */
export function retranslated(bitext, index, text) {
  const { source, target, machine = [bitext.sentences[index]] } = bitext.sentences[index];
  const made = unlessUnchanged({ source, target: { ...target, text }, machine });
  return after(bitext, { sentences: bitext.sentences.toSpliced(index, 1, ...made) });
}

/** Apply an edit to a run of sentences, and put those that `make` makes of it in their place. */
function rewrite(bitext, side, edit, range, make) {
  const [first, last] = range;
  const old = bitext.sentences.slice(first, last + 1);
  const origin = layoutOf(bitext, side).starts[first];
  const local = { ...edit, start: edit.start - origin, end: edit.end - origin };
  const parts = merged(old);
  parts[side] = partOf(applyEdit(joined(old, side), local), parts[side]);
  const sentences = bitext.sentences.toSpliced(first, old.length, ...make(parts, old));
  return { ...bitext, sentences };
}

/** Return the state without its translation. The corrections wait on the shelf. */
function untranslated(bitext) {
  const texts = { source: textOf(bitext, "source"), target: "" };
  return { ...bitextOf(bitext.mode, bitext.choice, texts), shelf: shelved(bitext) };
}

/** Return the state under another choice. A translation in other languages goes at once. */
export function rechosen(bitext, choice) {
  const next = after(bitext, { choice, stale: true });
  const holds = (side) => (choice[side] || bitext.reading?.[side]) === bitext.reading?.[side];
  if (SIDES.every(holds)) return next;
  return bitext.mode === "check" ? { ...next, reading: null } : untranslated(next);
}

/** Return the state with its sides exchanged. A second swap gives back the first state. */
export function swapped(bitext) {
  if (bitext.unswapped) return { ...bitext.unswapped, unswapped: bitext };
  const { source, target } = directionOf(bitext);
  const choice = { ...bitext.choice, source: target, target: source, model: "" };
  const texts = { source: textOf(bitext, "target"), target: textOf(bitext, "source") };
  return { ...bitextOf(bitext.mode, choice, texts), unswapped: bitext };
}

/** Return the two languages, as chosen or else as found. Either may be unknown. */
export const directionOf = ({ choice, reading }) =>
  bySide((side) => choice[side] || reading?.[side]);

/** Return the state with every correction given up. */
export function restored(bitext) {
  const sentences = bitext.sentences.map((sentence) =>
    sentence.machine || sentence.replaced ? merged([sentence]) : sentence
  );
  return after(bitext, { sentences, stale: true, shelf: {} });
}
