// A text and its translation, as linked sentences. Nothing here touches the page.
//
//   bitext    { source, target, sentences }            the two texts
//   sentence  { source, target, revised }              each side { start, end, words }
//   word      { side, index, text, start, end, links } offsets count from the sentence's start
//   link      { source, target, weight }               two words
//
// Offsets are in UTF-16 units, as JavaScript's are.

export const SIDES = ["source", "target"];

export const opposite = (side) => (side === "source" ? "target" : "source");

export const partners = (word) => word.links.map((link) => link[opposite(word.side)]);

export function bitextOf(source, { text: target, alignment }) {
  const words = wordsOf(alignment);
  const taken = { source: 0, target: 0 };
  const part = (side, [start, end]) => {
    const own = [];
    while (words[side][taken[side]]?.start < end) {
      const word = words[side][taken[side]++];
      const place = { index: own.length, start: word.start - start, end: word.end - start };
      own.push(Object.assign(word, place));
    }
    return { start, end, words: own };
  };
  const sentences = alignment.sentences.map((spans) => ({
    source: part("source", spans.source_span),
    target: part("target", spans.target_span),
  }));
  return { source, target, sentences };
}

function wordsOf(alignment) {
  const [source, target] = SIDES.map((side) =>
    alignment[`${side}_words`].map((word, index) => ({ ...word, side, index, links: [] })),
  );
  for (const { source_index: i, target_index: j, weight } of alignment.links) {
    const link = { source: source[i], target: target[j], weight };
    source[i].links.push(link);
    target[j].links.push(link);
  }
  return { source, target };
}

export const textOf = (bitext, sentence, side) =>
  bitext[side].slice(sentence[side].start, sentence[side].end);

/** The index of the last sentence that starts at or before `offset`. */
export const sentenceAt = ({ sentences }, side, offset) =>
  Math.max(0, sentences.findLastIndex((sentence) => sentence[side].start <= offset));

/** The word that a caret at `offset` is in front of, inside or, failing those, behind. */
export function wordAt(bitext, side, offset) {
  const part = bitext.sentences[sentenceAt(bitext, side, offset)]?.[side];
  const word = part?.words.findLast(({ start }) => part.start + start <= offset);
  return word && offset <= part.start + word.end ? word : null;
}

/** How many items two strings or lists share at their starts, and then at their ends. */
export function commonEnds(a, b) {
  const most = Math.min(a.length, b.length);
  let head = 0;
  let tail = 0;
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a.at(-1 - tail) === b.at(-1 - tail)) tail++;
  return [head, tail];
}

/**
 * What it takes to give `bitext` another `target`. Only the sentences that changed need aligning,
 * as one pair, so a text of any length can be corrected. `apply` takes that pair's alignment.
 */
export function revise(bitext, target) {
  const { sentences } = bitext;
  const [head, tail] = commonEnds(bitext.target, target);
  const changedTo = bitext.target.length - tail;
  const growth = target.length - bitext.target.length;

  const first = sentenceAt(bitext, "target", head);
  let last = first;
  while (sentences[last].target.end < changedTo && last + 1 < sentences.length) last++;
  const spans = {
    source: { start: sentences[first].source.start, end: sentences[last].source.end },
    target: {
      start: Math.min(head, sentences[first].target.start),
      end: Math.max(changedTo, sentences[last].target.end) + growth,
    },
  };
  const moved = ({ target: { start, end, words }, ...rest }) => ({
    ...rest,
    target: { start: start + growth, end: end + growth, words },
  });

  return {
    index: first,
    source: bitext.source.slice(spans.source.start, spans.source.end),
    target: target.slice(spans.target.start, spans.target.end),
    apply(alignment) {
      const words = wordsOf(alignment);
      const merged = {
        source: { ...spans.source, words: words.source },
        target: { ...spans.target, words: words.target },
        revised: true,
      };
      const after = sentences.slice(last + 1).map(moved);
      return { ...bitext, target, sentences: [...sentences.slice(0, first), merged, ...after] };
    },
  };
}
