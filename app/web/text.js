// Small operations on strings. Offsets are in UTF-16 units throughout the page.
//
//   edit  { start, end, text }   `text` takes the place of the range from `start` to `end`

/** A line break, with the indentation or the quotation marks of the next line. */
const LINE_BREAK = /\n[\s>]*/g;

export const applyEdit = (whole, { start, end, text }) =>
  whole.slice(0, start) + text + whole.slice(end);

/** Return how many items two strings or lists share at their starts, and then at their ends. */
export function commonEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let head = 0;
  let tail = 0;
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

/**
 * Return the smallest edit that turns `before` into `after`. Where several would do, as when a
 * letter is doubled, it is the one that ends at `caret`.
 */
export function editBetween(before, after, caret = after.length) {
  const rest = after.slice(caret);
  const kept = before.endsWith(rest) ? rest.length : 0;
  const [old, now] = [before, after].map((text) => text.slice(0, text.length - kept));
  const [head, tail] = commonEnds(old, now);
  return { start: head, end: old.length - tail, text: now.slice(head, now.length - tail) };
}

/** Return a sentence on one line, with single spaces. */
export const unwrapped = (text) => text.replace(LINE_BREAK, " ").replace(/[ \t]+/g, " ").trim();

/** Return a sentence on one line, with every word still at its offset. */
export const unwrappedInPlace = (text) =>
  text.replace(LINE_BREAK, (lineBreak) => " ".repeat(lineBreak.length));

/** Return `text` with the line breaks of `pattern`, each at about the same share of its length. */
export function wrappedLike(pattern, text) {
  const breaks = [...pattern.matchAll(LINE_BREAK)];
  return text.replace(/ (?=(\S*))/g, (space, nextWord, at) => {
    const share = (at + nextWord.length / 2) / text.length;
    return share >= breaks[0]?.index / pattern.length ? breaks.shift()[0] : space;
  });
}

/** Return "1 sentence" or "1,200 sentences". */
export const counted = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** Isolate a text, so that a right-to-left word does not take its neighbours along. */
export const isolated = (text) => `\u2068${text}\u2069`;
