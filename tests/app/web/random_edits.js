// Seeded edits of both texts, run through the page's real state and steps. The service is a
// stand-in that translates into capitals, so that the right result is known.

const SENTENCE = /[^\s.][^.\n]*\.?|\./g;
const INSERTED = ["", "a", " ", ".", "\n", " b. ", "\n\n"];
const DELETED = [0, 0, 1, 2, 9];

const find = (text, pattern) =>
  [...text.matchAll(pattern)].map(({ 0: found, index }) => (
    { text: found.trimEnd(), start: index, end: index + found.trimEnd().length }
  ));

/** Pair the sentences in order, and leave any that are over without a counterpart. */
function resultFor(source, text) {
  const [sources, targets] = [source, text].map((side) => find(side, SENTENCE));
  const sentences = sources.slice(0, targets.length).map(({ start, end }, n) => ({
    source_span: [start, end],
    target_span: [targets[n].start, targets[n].end],
    confidence: 1,
    origin: "model",
  }));
  const [source_words, target_words] = [source, text].map((side) => find(side, /[^\s.]+|\./g));
  const alignment = { source_words, target_words, links: [], sentences };
  return { text, source: "en", target: "de", model: "en-de", warnings: [], alignment };
}

function standIn(_, { body }) {
  const { text, source_text, target_text } = JSON.parse(body);
  const targets = [target_text ?? text.toUpperCase()].flat();
  const translations = [source_text ?? text].flat().map((each, n) => resultFor(each, targets[n]));
  return Promise.resolve(Response.json({ translations }));
}

/** Return a description of the first fault, or null. */
export async function firstFault(runs) {
  const load = (name) => import(new URL(`web/${name}.js`, document.baseURI));
  const { bitextOf, edited, spanOf, textOf } = await load("bitext");
  const { nextStep } = await load("steps");
  const { applyEdit } = await load("text");
  globalThis.fetch = standIn;

  let seed = 1;
  const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
  const pick = (list) => list[random(list.length)];
  const settle = async (bitext) => {
    for (let steps = 0, step; (step = nextStep(bitext)); steps++) {
      if (steps > 30) throw new Error("the steps do not end");
      bitext = await step(bitext, new AbortController().signal);
    }
    return bitext;
  };
  const wordsAreInPlace = (bitext, side) =>
    bitext.sentences.flatMap(({ analysis }, index) =>
      (analysis?.words[side] ?? []).map(({ start, end }) =>
        textOf(bitext, side).slice(spanOf(bitext, side, index)[0]).slice(start, end)
      )
    ).join("") === textOf(bitext, side).replace(/\s/g, "");

  // The last sentence is corrected and then never touched.
  const [open, closed, corrected] = [
    " aa b.  cc d.\n\naa b. e.\nf. ",
    "\n\ng h.\n\nkept.",
    "mine.",
  ];
  for (let run = 0; run < runs; run++) {
    const sides = pick([["source"], ["target"], ["source", "target"]]);
    const texts = { source: open + closed, target: "" };
    let bitext = await settle(bitextOf("translate", { source: "en", target: "de" }, texts));
    const end = textOf(bitext, "target").length;
    bitext = await settle(edited(bitext, "target", { start: end - 5, end, text: corrected }));

    const log = [];
    for (let count = 0; count < 6; count++) {
      const side = pick(sides);
      const before = textOf(bitext, side);
      const room = Math.max(0, before.length - closed.length);
      const start = random(room + 1);
      const edit = { start, end: Math.min(room, start + pick(DELETED)), text: pick(INSERTED) };
      log.push([side, edit]);
      bitext = edited(bitext, side, edit);
      const isSettled = count === 5 || random(2);
      if (isSettled) bitext = await settle(bitext);

      const [source, target] = [textOf(bitext, "source"), textOf(bitext, "target")];
      const faults = {
        "the edit was not kept": (side === "source" || sides.length === 1) &&
          textOf(bitext, side) !== applyEdit(before, edit),
        "the correction was lost": !target.endsWith(corrected),
        "a word is out of place": isSettled &&
          !["source", "target"].every((each) => wordsAreInPlace(bitext, each)),
        "it differs from a whole translation": isSettled && !sides.includes("target") &&
          target !== source.toUpperCase().replace("KEPT.", corrected),
      };
      const fault = Object.keys(faults).find((name) => faults[name]);
      if (fault) return JSON.stringify({ fault, source, target, log });
    }
  }
  return null;
}
