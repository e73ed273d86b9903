// How much of a text must be translated again when one sentence of it has been edited.

import { joined, SIDES } from "./sentence.js";

const BLANK_LINE = /\n[^\S\n]*(?:>[^\S\n]*)*\n/;
/** About a dozen lines, which is enough for the service to tell wrapped prose from a list. */
const CONTEXT_LENGTH = 1_000;

/**
 * Return the range [first, end) of sentences to send for the one at `index`. That is the sentence
 * alone, unless its paragraph has several lines. The service joins wrapped lines and wraps their
 * translation again, so then it needs whole lines, and those around them. An ICU message, which
 * has braces, must also stay whole.
 */
export function windowAround(sentences, index) {
  const reach = (step, mayStop) => {
    let [at, length] = [index, 0];
    while (sentences[at + step]) {
      const earlier = sentences[Math.min(at, at + step)];
      if (BLANK_LINE.test(earlier.source.after) || mayStop(earlier, length)) break;
      at += step;
      length += sentences[at].source.text.length;
    }
    return at;
  };
  const range = (mayStop) => [reach(-1, mayStop), reach(1, mayStop) + 1];

  const paragraph = sentences.slice(...range(() => false));
  const isPlain = SIDES.every((side) => !/[\n{]/.test(joined(paragraph, side).trim()));
  if (isPlain) return [index, index + 1];
  const endsLine = (sentence) => SIDES.every((side) => sentence[side].after.includes("\n"));
  return range((sentence, length) => length >= CONTEXT_LENGTH && endsLine(sentence));
}
