// The strip under the texts: what is known of the current sentence, and the way to the next doubt.

import { earlierCorrection } from "./corrections.js";
import { byId, setText } from "./dom.js";
import { reasonsFor } from "./reasons.js";
import { isCorrected, isDoubtful, isFromMemory } from "./sentence.js";
import { counted } from "./text.js";

const EARLIER = "Your correction of its earlier wording is the first alternative.";

/** Return the indices of the doubtful sentences. */
const doubtsOf = ({ sentences }) =>
  sentences.flatMap((sentence, index) => (isDoubtful(sentence) ? [index] : []));

/** Return the doubtful sentence after `index`, or before it, going round at the ends. */
export function nextDoubt(bitext, index, { backwards }) {
  const doubts = doubtsOf(bitext);
  return backwards
    ? doubts.findLast((each) => each < index) ?? doubts.at(-1)
    : doubts.find((each) => each > index) ?? doubts[0];
}

export function showNotes(bitext, index) {
  const doubts = doubtsOf(bitext);
  const note = noteOn(bitext, index, doubts);
  byId("notes").hidden = !note;
  byId("next-doubt").hidden = !doubts.some((each) => each !== index);
  if (!note) return;
  byId("notes").dataset.kind = note.kind;
  setText(byId("note-title"), note.title);
  setText(byId("note-detail"), note.detail ?? "");
}

function noteOn(bitext, index, doubts) {
  const { mode, sentences, stale } = bitext;
  const sentence = sentences[index];
  const offer = earlierCorrection(bitext, sentence) ? EARLIER : "";
  if (isDoubtful(sentence)) {
    const place = doubts.length > 1 ? ` (${doubts.indexOf(index) + 1} of ${doubts.length})` : "";
    const detail = `${reasonsFor(sentence)} ${offer}`.trim();
    return { kind: "doubt", title: `Check this sentence${place}.`, detail };
  }
  if (offer) return { kind: "summary", title: "This sentence is translated anew.", detail: offer };
  if (isFromMemory(sentence) && !isCorrected(sentence)) {
    return {
      kind: "sound",
      title: "From the translation memory.",
      detail: "This sentence is approved.",
    };
  }
  if (doubts.length) {
    return { kind: "summary", title: `${counted(doubts.length, "sentence")} to check.` };
  }
  const approved = sentences.filter(isFromMemory).length;
  if (approved) {
    return {
      kind: "sound",
      title: `${counted(approved, "sentence")} from the translation memory.`,
    };
  }
  if (mode === "check" && !stale) {
    return {
      kind: "sound",
      title: "No fault was found.",
      detail: "Nothing seems missing or added.",
    };
  }
  return null;
}
