// Reading a result of /translate or /align into sentences, in time linear in its length.

import { bySide, indexAt, opposite, partOf, SIDES } from "./sentence.js";

/** These warnings are about a sentence as a whole, so they single out none of its words. */
const ABOUT_SENTENCES = ["unknown_language", "cut"];

/** Return the sentences of a result. Their parts join up to exactly the two texts. */
export function sentencesOf(source, result) {
  const texts = { source, target: result.text };
  const pairs = pairsOf(result.alignment, texts);
  if (!pairs.length) return [bySide((side) => partOf(texts[side]))];
  const parts = bySide((side) => cut(texts[side], pairs.map((pair) => pair[side])));
  return analyse(result, pairs).map((analysis, index) => ({
    ...bySide((side) => parts[side][index]),
    analysis,
  }));
}

/** Return the analysis of a result that is to count as one sentence. */
export function analysisOf(source, result) {
  const { text, confidence, origin } = result;
  const pair = { source: [0, source.length], target: [0, text.length], confidence, origin };
  return analyse(result, [pair])[0];
}

/** Return the spans of each pair of sentences. Words that are in no pair make their own. */
function pairsOf(alignment, texts) {
  const pairs = [];
  const words = bySide((side) => alignment[`${side}_words`].toSorted((a, b) => a.start - b.start));
  const taken = { source: 0, target: 0 };
  const takeBefore = (side, offset) => {
    const first = taken[side];
    while (words[side][taken[side]]?.start < offset) taken[side]++;
    return words[side].slice(first, taken[side]);
  };
  const addUnpaired = (side, offset) => {
    for (const span of sentenceSpans(takeBefore(side, offset))) {
      pairs.push({ [side]: span, [opposite(side)]: null, confidence: 1, origin: "copy" });
    }
  };
  for (const pair of inOrder(alignment.sentences)) {
    for (const side of SIDES) {
      addUnpaired(side, pair[side][0]);
      takeBefore(side, pair[side][1]);
    }
    pairs.push(pair);
  }
  for (const side of SIDES) addUnpaired(side, Infinity);
  for (const side of SIDES) {
    // A missing sentence belongs just before the next one.
    let next = texts[side].length;
    for (const pair of pairs.toReversed()) {
      pair[side] ??= [next, next];
      next = pair[side][0];
    }
  }
  return pairs;
}

/** Yield the spans of a run of words, cut after each final mark that a space follows. */
function* sentenceSpans(words) {
  let start = words[0]?.start;
  for (const [index, { text, end }] of words.entries()) {
    const next = words[index + 1];
    if (next && !(/^\p{Sentence_Terminal}+$/u.test(text) && end < next.start)) continue;
    yield [start, end];
    start = next?.start;
  }
}

/** Return the service's pairs, joining any that overlap, as the branches of an ICU message do. */
function inOrder(sentences) {
  const pairs = [];
  for (const { source_span, target_span, confidence, origin } of sentences) {
    const pair = { source: source_span, target: target_span, confidence, origin };
    while (pairs.length && SIDES.some((side) => pair[side][0] < pairs.at(-1)[side][1])) {
      const last = pairs.pop();
      pair.confidence = Math.min(pair.confidence, last.confidence);
      for (const side of SIDES) {
        const offsets = [...pair[side], ...last[side]];
        pair[side] = [Math.min(...offsets), Math.max(...offsets)];
      }
    }
    pairs.push(pair);
  }
  return pairs;
}

/** Cut a text into a part for each span. A line's prefix, such as `> `, goes with that line. */
function cut(text, spans) {
  let from = 0;
  return spans.map(([start, end], index) => {
    const next = spans[index + 1];
    const gap = text.slice(end, next?.[0]);
    const after = next && gap.includes("\n") ? gap.slice(0, gap.lastIndexOf("\n") + 1) : gap;
    const part = { before: text.slice(from, start), text: text.slice(start, end), after };
    from = end + after.length;
    return part;
  });
}

/** Share out a result's words, links and warnings among its pairs. */
function analyse({ alignment, warnings }, pairs) {
  const starts = bySide((side) => pairs.map((pair) => pair[side][0]));
  const analyses = pairs.map(({ confidence, origin }) => (
    { confidence, origin, warnings: [], words: { source: [], target: [] } }
  ));
  const words = bySide((side) =>
    alignment[`${side}_words`].map(({ text, start, end }) => {
      const at = indexAt(starts[side], start);
      const [analysis, origin] = [analyses[at], starts[side][at]];
      const place = {
        index: analysis.words[side].length,
        start: start - origin,
        end: end - origin,
      };
      const word = { analysis, side, text, ...place, links: [] };
      analysis.words[side].push(word);
      return word;
    })
  );
  for (const { source_index, target_index, weight } of alignment.links) {
    const link = { source: words.source[source_index], target: words.target[target_index], weight };
    for (const side of SIDES) link[side].links.push(link);
  }

  for (const { kind, source_span, target_span } of warnings) {
    const spans = { source: source_span, target: target_span };
    const side = target_span && !source_span ? "target" : "source";
    const [start, end] = spans[side] ?? [0, Infinity];
    const last = indexAt(starts[side], Math.max(start, end - 1));
    for (let index = indexAt(starts[side], start); index <= last; index++) {
      const own = bySide((side) => spans[side] && within(pairs[index][side], spans[side]));
      analyses[index].warnings.push(ABOUT_SENTENCES.includes(kind) ? { kind } : { kind, ...own });
    }
  }
  return analyses;
}

/** Return the part of `span` that lies in a sentence, counted from that sentence's start. */
const within = ([start, end], span) =>
  span.map((offset) => Math.min(Math.max(offset, start), end) - start);
