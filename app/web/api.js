// Talking to the service. URLs are relative, so that the page works under any prefix.

import { askForKey, storedKey } from "./key.js";

/** How long the service may be silent: three times the ten seconds of work that it queues. */
const PATIENCE_MS = 30_000;
/** More for each character or byte that is sent. Both are set by judgement, for a slow machine. */
const MS_PER_CHARACTER = 1;
const MS_PER_BYTE = 0.01;

/** A refusal or a failure, with a message for the user. A `transient` one may pass by itself. */
export class Problem extends Error {
  constructor(message, { transient = false } = {}) {
    super(message);
    this.transient = transient;
  }
}

/** GET `path`, or POST `body` to it as JSON, and return the reply. */
export async function call({ path, body = undefined }, signal) {
  const json = body && toJson(body);
  const request = json
    ? { method: "POST", headers: { "Content-Type": "application/json" }, body: json }
    : {};
  const patience = PATIENCE_MS + MS_PER_CHARACTER * (json?.length ?? 0);
  const chunks = await Array.fromAsync(exchange(path, request, patience, signal));
  signal.throwIfAborted();
  return parse(chunks.join(""));
}

/** POST a form with a file, and yield each line of the reply's stream of JSON. */
export async function* stream(path, form, signal) {
  const request = { method: "POST", headers: { Accept: "application/x-ndjson" }, body: form };
  const patience = PATIENCE_MS + MS_PER_BYTE * form.get("file").size;
  let unfinished = "";
  for await (const chunk of exchange(path, request, patience, signal)) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    yield* lines.map(parse);
  }
}

/** Half an emoji is not JSON that the service takes. Its replacement has the same length. */
export const toJson = (body) =>
  JSON.stringify(body, (_, value) => (typeof value === "string" ? value.toWellFormed() : value));

/** Return the Problem for a problem document. A proxy in between answers with no `detail`. */
export function refusal({ status, detail = "" }) {
  const transient = status === 429 || status > 500;
  if (!detail) {
    return new Problem(`No reply came from the service (HTTP ${status}).`, { transient });
  }
  const isAboutFile = /^file: (is|has) /.test(detail);
  const message = isAboutFile ? detail.replace("file:", "The file") : `The service says: ${detail}`;
  return new Problem(`${message}.`, { transient });
}

/** Yield a reply's text as it comes. If the service wants a key, wait for the user to give one. */
async function* exchange(path, request, patience, signal) {
  for (;;) {
    const key = storedKey();
    const headers = { ...request.headers, ...(key && { Authorization: `Bearer ${key}` }) };
    const silence = new AbortController();
    const either = AbortSignal.any([signal, silence.signal]);
    const awaited = async (promise) => {
      const timer = setTimeout(() => silence.abort(), patience);
      try {
        return await promise;
      } catch {
        signal.throwIfAborted();
        const what = silence.signal.aborted ? "did not answer in time" : "cannot be reached";
        throw new Problem(`The service ${what}.`, { transient: true });
      } finally {
        clearTimeout(timer);
      }
    };

    const response = await awaited(fetch(path, { ...request, headers, signal: either }));
    if (response.ok) {
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let read; !(read = await awaited(reader.read())).done;) yield read.value;
      return;
    }
    const problem = await awaited(response.json().catch(() => null));
    signal.throwIfAborted();
    if (response.status !== 401) throw refusal({ ...problem, status: response.status });
    await askForKey({ refused: Boolean(key) });
  }
}

function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    throw new Problem("Something other than the service answered.", { transient: true });
  }
}
