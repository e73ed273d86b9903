// The list of files: each waits its turn, shows its progress, and is then offered for download.

import { Problem } from "./api.js";
import { byId, html, setText } from "./dom.js";
import { download } from "./download.js";
import { fileRules, languageName } from "./models.js";
import { reasonInBrief } from "./reasons.js";
import { counted } from "./text.js";
import { translateFile } from "./upload.js";

/** Set by judgement. More would slow the page, and `luong translate` lists them all. */
const MAX_LISTED = 200;

/** Settles when the last file that was added is done. One at a time leaves room for others. */
let queue = Promise.resolve();

/** Call `onFiles` with the files that are chosen, or dropped anywhere on the page. */
export function watchForFiles(onFiles) {
  const input = byId("file");
  input.addEventListener("change", () => {
    onFiles([...input.files]);
    input.value = "";
  });
  const onDrag = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dragging", event.type === "dragover");
    if (event.type === "drop") onFiles([...event.dataTransfer.files]);
  };
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
}

export function showFileRules() {
  const { suffixes = [] } = fileRules();
  setText(byId("suffixes"), suffixes.join("  "));
}

/** `getChoice` returns what the menus say, which may have changed when the file is tried again. */
export function addFile(file, getChoice) {
  const row = new Row(file, getChoice);
  byId("file-list").append(row.element);
  row.start();
}

class Row {
  #file;
  #getChoice;
  #controller = new AbortController();
  #status = html("p", { role: "status" });
  #action = html("div");

  constructor(file, getChoice) {
    this.#file = file;
    this.#getChoice = getChoice;
    const remove = button("Remove", { "aria-label": `Remove ${file.name}` }, () => {
      this.#controller.abort();
      this.element.remove();
      byId("file").focus();
    });
    const title = html("div", {}, html("h2", { dir: "auto" }, file.name), this.#status);
    this.element = html("li", {}, title, this.#action, remove);
  }

  start() {
    const progress = html("progress", { "aria-label": `Progress of ${this.#file.name}` });
    const choice = this.#getChoice();
    const { signal } = this.#controller;
    this.#show("Waiting…", progress);
    queue = queue.then(async () => {
      try {
        setText(this.#status, "Translating…");
        const onProgress = (share) => (progress.value = share);
        this.#finish(await translateFile(this.#file, choice, onProgress, signal));
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Problem)) return reportError(error);
        const retry = button("Try again", { class: "outlined" }, () => this.start());
        this.#show(error.message, error.transient ? retry : "");
        this.element.classList.add("failed");
      }
    });
  }

  #show(status, action) {
    this.element.classList.remove("failed");
    setText(this.#status, status);
    this.#action.replaceChildren(action);
  }

  #finish(result) {
    this.#show(
      summaryOf(result),
      button("Download", { class: "primary" }, () => download(result.file)),
    );
    if (result.doubts.length) this.element.append(listOfDoubts(result));
  }
}

function button(label, attributes, act) {
  const element = html("button", attributes, label);
  element.addEventListener("click", act);
  return element;
}

function summaryOf({ source, target, sentences, from_memory }) {
  if (source === "und") return "No model here reads its language, so it is left as it is.";
  if (source === target) return `It is in ${languageName(target)} already, so it is left as it is.`;
  const direction = `${languageName(source)} to ${languageName(target)}`;
  const approved = from_memory
    ? `, ${from_memory.toLocaleString("en")} from the translation memory`
    : "";
  return `${direction}: ${counted(sentences, "sentence")}${approved}.`;
}

function listOfDoubts({ doubts, source, target }) {
  const items = doubts.slice(0, MAX_LISTED).map((
    { location, source_text, text, warnings, confidence },
  ) =>
    html(
      "li",
      {},
      html("small", {}, location),
      html("span", { lang: source, dir: "auto" }, source_text),
      html("span", { lang: target, dir: "auto" }, text),
      html("em", {}, reasonInBrief(warnings, confidence)),
    )
  );
  const shown = doubts.length > MAX_LISTED ? `, of which these are the first ${MAX_LISTED}` : "";
  const summary = html("summary", {}, `${counted(doubts.length, "sentence")} to check${shown}`);
  return html("details", {}, summary, html("ol", {}, ...items));
}
