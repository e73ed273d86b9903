// Keeping the user's corrections when the service's sentences take the place of the page's.

import { joined, keyOf, merged, SIDES, wholeOf } from "./sentence.js";
import { commonEnds } from "./text.js";

/** Return the name of a direction on the shelf. */
export const nameOf = ({ source, target }) => `${source} ${target}`;

/** Return the sentences as they were before their source was last edited. */
export const asTranslated = (sentences) =>
  sentences.flatMap((sentence) => sentence.replaced ?? sentence);

const isEdited = (sentence) => Boolean(sentence.machine);

/** Return a state's shelf with all of its corrections added. */
export function shelved({ reading, sentences, shelf }) {
  if (!reading) return shelf;
  const name = nameOf(reading);
  return { ...shelf, [name]: [...asTranslated(sentences).filter(isEdited), ...shelf[name] ?? []] };
}

/**
 * Give newly translated sentences the corrections that they had among the `old` ones, or have on
 * the `shelf`. Return them, and as the new shelf the corrections that found no sentence.
 */
export function withCorrections(fresh, old, shelf = []) {
  const before = asTranslated(old);
  // Matching by place comes first, since a text may have the same sentence many times.
  const [head, tail] = commonEnds(before.map(keyOf), fresh.map(keyOf));
  const inPlace = (sentence, own) => (isEdited(own) ? carried(own, [sentence]) : sentence);
  const waiting = [...before.slice(head, before.length - tail).filter(isEdited), ...shelf];
  const middle = withMatches(fresh.slice(head, fresh.length - tail), waiting);
  const sentences = [
    ...fresh.slice(0, head).map((sentence, index) => inPlace(sentence, before[index])),
    ...middle.sentences,
    ...fresh.slice(fresh.length - tail).map((sentence, n) =>
      inPlace(sentence, before.at(n - tail))
    ),
  ];
  return { sentences, shelf: middle.unmatched };
}

/** Match corrections by their source, which may be a run of sentences. Each is used once. */
function withMatches(fresh, corrections) {
  const keys = fresh.map(keyOf);
  const waiting = corrections.map((correction) => ({ correction, key: keyOf(correction) }));
  const sentences = [];
  for (let index = 0; index < fresh.length;) {
    const found = waiting.findIndex(({ key }) => runLength(keys, index, key));
    if (found < 0) {
      sentences.push(fresh[index++]);
    } else {
      const [{ correction, key }] = waiting.splice(found, 1);
      const run = fresh.slice(index, index + runLength(keys, index, key));
      sentences.push(carried(correction, run));
      index += run.length;
    }
  }
  return { sentences, unmatched: waiting.map(({ correction }) => correction) };
}

/** Return how many of `keys`, from `first` on, spell `key`, or 0 if they do not. */
function runLength(keys, first, key) {
  let at = 0;
  for (let index = first; index < keys.length && key.startsWith(keys[index], at); index++) {
    at += keys[index].length;
    if (at === key.length) return index - first + 1;
    if (key[at] === " ") at++;
  }
  return 0;
}

/** Put a correction on the model's new sentences. Its spacing changes where the source's has. */
function carried(correction, machine) {
  const { source, target } = merged(machine);
  const space = (name) =>
    (source[name] === correction.source[name] ? correction.target : target)[name];
  return {
    ...correction,
    source,
    target: { before: space("before"), text: correction.target.text, after: space("after") },
    analysis: source.text === correction.source.text ? correction.analysis : null,
    machine,
  };
}

/** Return the shelved correction of a source that was mostly this sentence's, if there is one. */
export function earlierCorrection({ reading, shelf }, sentence) {
  if (!reading || !sentence.analysis || isEdited(sentence)) return undefined;
  const key = keyOf(sentence);
  return shelf[nameOf(reading)]?.find((correction) => {
    const [head, tail] = commonEnds(keyOf(correction), key);
    return correction.target.text &&
      head + tail > Math.max(keyOf(correction).length, key.length) / 2;
  });
}

/** Return a list of the model's own sentences if an edited one is exactly those, and else of it. */
export function unlessUnchanged(sentence) {
  const { machine } = sentence;
  const isSame = SIDES.every((side) => joined(machine, side) === wholeOf(sentence[side]));
  return isSame && machine.length && machine.every(({ analysis }) => analysis)
    ? machine
    : [sentence];
}

/**
 * Return the sentences into which the service has split an edited run, as corrections of those that
 * differ from the model's. A sentence that the user added joins the one before it, so that it has
 * a source to stay with.
 */
export function asCorrections(paired, machine) {
  const attached = [];
  for (const sentence of paired) {
    const joins = attached.length && !(sentence.source.text && attached.at(-1).source.text);
    attached.push(joins ? merged([attached.pop(), sentence]) : sentence);
  }
  const keys = machine.map(keyOf);
  let used = 0;
  return attached.flatMap((sentence) => {
    const key = keyOf(sentence);
    const first = keys.findIndex((_, index) => index >= used && runLength(keys, index, key));
    if (first < 0) return { ...sentence, machine: [] };
    used = first + runLength(keys, first, key);
    return unlessUnchanged({ ...sentence, machine: machine.slice(first, used) });
  });
}
