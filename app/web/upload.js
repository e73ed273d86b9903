// Having the service translate one file, by the stream of /translate/file.

import { Problem, refusal, stream, toJson } from "./api.js";
import { fileRules, isLoaded, loadModels } from "./models.js";
import { given, settingsFor } from "./requests.js";

/**
 * Return the service's summary, with the translated `file` and its `doubts`. `onProgress` is told
 * the share that is done.
 */
export async function translateFile(file, choice, onProgress, signal) {
  if (!isLoaded()) await loadModels(signal);
  const { maxBytes } = fileRules();
  if (file.size > maxBytes) {
    throw new Problem(`The service takes files of up to ${Math.floor(maxBytes / 1e6)} MB.`);
  }
  // A folder, or a file that has gone, would look like a failure of the network.
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Problem("This cannot be read. If it is a folder, drop the files in it.");
  });

  const slices = [];
  const doubts = [];
  const attempt = new AbortController();
  const either = AbortSignal.any([signal, attempt.signal]);
  for await (const line of stream("translate/file", formOf(file, choice), either)) {
    // The glossary and the formality depend on the direction, which only now may be known.
    const found = { ...choice, source: line.source, target: line.target };
    if (!choice.source && Object.keys(settingsFor(choice, found)).length) {
      attempt.abort();
      return await translateFile(file, found, onProgress, signal);
    }
    if (line.type === "progress") onProgress(line.total ? line.done / line.total : 0);
    if (line.type === "sentence" && line.doubtful) doubts.push(line);
    if (line.type === "data") {
      slices.push(Uint8Array.from(atob(line.base64), (c) => c.charCodeAt(0)));
    }
    if (line.type === "error") throw refusal(line);
    if (line.type === "done") {
      return { ...line, doubts, file: new File(slices, line.name, { type: line.media_type }) };
    }
  }
  throw new Problem("The connection was lost before the file was done.", { transient: true });
}

function formOf(file, choice) {
  const { formality, glossary } = settingsFor(choice, choice);
  const fields = given({ ...choice, formality, glossary: glossary && toJson(glossary) });
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set("file", file);
  return form;
}
