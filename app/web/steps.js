// What a state still needs from the service, and how each reply brings it up to date.

import { call } from "./api.js";
import { isBlank, isCopy, textOf } from "./bitext.js";
import { asCorrections, nameOf, shelved, withCorrections } from "./corrections.js";
import { aligning, isTailored, settingsFor, translating } from "./requests.js";
import { analysisOf, sentencesOf } from "./results.js";
import { bySide, joined, wholeOf } from "./sentence.js";
import { unwrappedInPlace } from "./text.js";
import { windowAround } from "./window.js";

/** Enough for the service's detector, which reads 400 words. */
const DETECTED_LENGTH = 2_500;
/** Set by judgement, well under the service's limit on the texts of a request. */
const ALIGNED_AT_ONCE = 50;
/**
 * The share of a text that may change before its language and form of address are decided anew.
 * Being a share, it keeps the work for a text that is typed linear in its length.
 */
const SLACK = 0.5;

const needsLinks = ({ machine, analysis }) => machine && !analysis;

/** Return the next step, an async function from a state and a signal to a state, or else null. */
export function nextStep(bitext) {
  if (isBlank(bitext)) return null;
  if (bitext.mode === "check") return bitext.stale ? check : null;
  if (needsTranslation(bitext)) return translate;
  if (bitext.sentences.some(({ unpaired }) => unpaired)) return pairSentences;
  return bitext.sentences.some(needsLinks) ? linkCorrections : null;
}

/** Whether the target that is shown is not yet the translation of the source that is shown. */
export const needsTranslation = (bitext) =>
  bitext.mode === "translate" && !isBlank(bitext) &&
  (isOutdated(bitext) || bitext.sentences.some(({ replaced }) => replaced));

const isOutdated = (bitext) => bitext.stale || hasNewSettings(bitext);

function hasNewSettings(bitext) {
  if (isCopy(bitext)) return false;
  const [wanted, used] = [settingsFor(bitext.choice, bitext.reading), bitext.reading.settings];
  return wanted.formality !== used.formality || wanted.glossary !== used.glossary;
}

const ask = async (request, signal) => (await call(request, signal)).translations;

/** Translate what was edited, in the language and the form of address of the rest. */
async function translate(bitext, signal) {
  const { sentences, reading } = bitext;
  const anew = async () => translateWhole(bitext, await languagesFor(bitext, signal), signal);
  if (bitext.stale || isCopy(bitext)) return await anew();
  if (hasNewSettings(bitext)) return await translateWhole(bitext, reading, signal);
  const [first, end] = windowAround(sentences, sentences.findIndex(({ replaced }) => replaced));
  if (end - first === sentences.length) return await anew();
  const text = joined(sentences.slice(first, end), "source");
  const [result] = await ask(translating(text, reading, { alignment: true }), signal);
  return withTranslation(bitext, [first, end], sentencesOf(text, result));
}

/** Return the languages to ask for. A glossary or a formality needs them to be detected first. */
async function languagesFor(bitext, signal) {
  const languages = { ...bitext.choice, formality: "" };
  if (languages.source || !isTailored(bitext.choice)) return languages;
  const sample = textOf(bitext, "source").trimStart().slice(0, DETECTED_LENGTH);
  const [result] = await ask(translating(sample, languages, { beam_size: 1 }), signal);
  return isCopy({ reading: result }) ? languages : { ...readingOf(result), formality: "" };
}

async function translateWhole(bitext, languages, signal) {
  const text = textOf(bitext, "source");
  const settings = settingsFor(bitext.choice, languages);
  const request = translating(text, { ...languages, settings }, { alignment: true });
  const [result] = await ask(request, signal);
  const reading = { ...readingOf(result), settings };
  const next = { ...bitext, reading, stale: false, slack: text.length * SLACK };
  const turned = bitext.reading && nameOf(bitext.reading) !== nameOf(reading);
  if (turned) Object.assign(next, { sentences: [], shelf: shelved(bitext) });
  return withTranslation(next, [0, next.sentences.length], sentencesOf(text, result));
}

const readingOf = ({ source, target, model, formality }) => ({ source, target, model, formality });

function withTranslation(bitext, [first, end], fresh) {
  const name = nameOf(bitext.reading);
  const old = bitext.sentences;
  const { sentences, shelf } = withCorrections(fresh, old.slice(first, end), bitext.shelf[name]);
  return {
    ...bitext,
    sentences: old.slice(0, first).concat(sentences, old.slice(end)),
    shelf: { ...bitext.shelf, [name]: shelf },
    typing: null,
  };
}

/** Split an edited run of sentences again. */
async function pairSentences(bitext, signal) {
  const index = bitext.sentences.findIndex(({ unpaired }) => unpaired);
  const run = bitext.sentences[index];
  const texts = bySide((side) => wholeOf(run[side]));
  const [result] = await ask(aligning(texts, bitext.reading), signal);
  const corrections = asCorrections(sentencesOf(texts.source, result), run.machine);
  return { ...bitext, sentences: bitext.sentences.toSpliced(index, 1, ...corrections) };
}

/** Align corrected sentences, each with its own source. */
async function linkCorrections(bitext, signal) {
  const batch = bitext.sentences.filter(needsLinks).slice(0, ALIGNED_AT_ONCE);
  const texts = bySide((side) => batch.map((sentence) => unwrappedInPlace(sentence[side].text)));
  const results = await ask(aligning(texts, bitext.reading), signal);
  const sentences = bitext.sentences.map((sentence) => {
    const n = batch.indexOf(sentence);
    return n < 0 ? sentence : { ...sentence, analysis: analysisOf(texts.source[n], results[n]) };
  });
  return { ...bitext, sentences };
}

async function check(bitext, signal) {
  const texts = bySide((side) => textOf(bitext, side));
  const [result] = await ask(aligning(texts, bitext.choice), signal);
  const sentences = sentencesOf(texts.source, result);
  return { ...bitext, reading: readingOf(result), sentences, stale: false };
}
