// The page's flow: a change to the source is translated, and a change to the translation is aligned.

import { showAlternatives } from "./alternatives.js";
import { call, Latest } from "./api.js";
import { bitextOf, revise, sentenceAt } from "./bitext.js";
import { copyOnClick } from "./clipboard.js";
import { byId } from "./dom.js";
import { Editor } from "./editor.js";
import { showExamples } from "./examples.js";
import { Inspector } from "./inspector.js";
import { Languages } from "./languages.js";
import { lightsOut } from "./spotlight.js";

const TYPING_PAUSE_MS = 200;
const N_BEST = 4;

const latest = new Latest();
const inspector = new Inspector();
const onSentence = (index) => inspector.turnTo(index);
const source = new Editor(byId("source"), { onSentence, onInput: () => translate(TYPING_PAUSE_MS) });
const target = new Editor(byId("target"), { onSentence, onInput: () => align(TYPING_PAUSE_MS) });

let languages = null;
/** The model's own translation, and the last one aligned. Each is { bitext, request, result }. */
let best = null;
let shown = null;

function start() {
  attempt("Connecting…", 0, async (signal) => {
    const { models } = await call({ path: "models" }, signal);
    languages = new Languages(models, {
      onChange: () => translate(),
      onSwap: () => enter((best && target.text) || source.text),
    });
    translate();
  });
}

function enter(text) {
  source.text = text;
  translate();
}

function translate(delay = 0) {
  if (!languages) return;
  const text = source.text;
  const length = [...text].length;
  byId("count").textContent = length > 1 ? `${length.toLocaleString("en")} characters` : "";
  byId("clear").hidden = !text;
  showExamples(text ? [] : languages.sources, (example) => {
    source.field.focus();
    enter(example);
  });
  if (!text.trim()) return showNothing();

  // The old translation stays in sight until the new one comes, but is no longer this text's.
  best = null;
  target.field.readOnly = byId("restore").hidden = true;
  const options = { alignment: true, n_best: N_BEST, offset_unit: "utf16" };
  const request = { path: "translate", body: { text, ...languages.fields, ...options } };
  const task = async (signal) => {
    const [result] = (await call(request, signal)).translations;
    best = { bitext: bitextOf(text, result), request, result };
    languages.result = result;
    source.field.lang = result.source;
    target.field.lang = result.target;
    target.text = result.text;
    showAlternatives(best.bitext, result.alternatives ?? [], pick);
    show(best, sentenceAt(best.bitext, "source", source.field.selectionStart));
  };
  attempt("Translating…", delay, task, showNothing);
}

function pick(text) {
  if (!best) return;
  shown = best;
  target.text = text;
  align();
}

function align(delay = 0) {
  const revision = revise(shown.bitext, target.text);
  if (target.text === best.result.text) return show(best, revision.index);

  const { result } = best;
  const body = {
    source_text: revision.source,
    target_text: revision.target,
    source: result.source,
    target: result.target,
    model: result.model,
    offset_unit: "utf16",
  };
  byId("restore").hidden = false;
  attempt("Aligning…", delay, async (signal) => {
    const request = { path: "align", body };
    const [{ alignment }] = (await call(request, signal)).translations;
    show({ bitext: revision.apply(alignment), request, result }, revision.index);
  });
}

function show(next, index) {
  shown = next;
  source.mark(shown.bitext);
  target.mark(shown.bitext);
  inspector.show(shown, Math.min(index, shown.bitext.sentences.length - 1));
  // No model aligns a language with itself.
  const copied = shown.result.source === shown.result.target;
  target.field.readOnly = copied || !shown.bitext.sentences.length;
  byId("copy").hidden = false;
  byId("restore").hidden = shown === best;
  if (copied) settle("The text is in this language already");
  else settle(shown === best ? "Edit the translation to correct it" : "Changed, and aligned again");
}

function showNothing() {
  best = shown = languages.result = null;
  target.text = "";
  target.field.readOnly = true;
  byId("copy").hidden = byId("restore").hidden = true;
  showAlternatives(null, []);
  inspector.show(null);
  settle("");
}

/** Run `task` in place of whatever was under way. If it fails, say why and offer it again. */
function attempt(status, delay, task, onProblem) {
  lightsOut();
  setStatus(status, { busy: true });
  byId("retry").onclick = null;
  const fail = (problem) => {
    onProblem?.();
    settle("");
    byId("problem").hidden = false;
    byId("problem-detail").textContent = problem.message;
    byId("retry").onclick = () => attempt(status, 0, task, onProblem);
  };
  latest.start(task, fail, delay);
}

function settle(status) {
  latest.abort();
  setStatus(status, { busy: false });
  byId("problem").hidden = true;
}

function setStatus(status, { busy }) {
  byId("status").textContent = status;
  byId("inspector").ariaBusy = busy;
  byId("target-pane").classList.toggle("stale", busy && !best);
}

byId("clear").addEventListener("click", () => {
  source.field.focus();
  enter("");
});
byId("restore").addEventListener("click", () => {
  target.field.focus();
  pick(best.result.text);
});
copyOnClick(byId("copy"), () => target.text);
source.text = source.field.value; // Typed before this ran, or put back by the browser.
start();
