// Talking to the service. URLs are relative, so that the page works under any prefix.

import { askForKey, storedKey } from "./key.js";

/** A refusal or a failure, with a message for the user. */
export class Problem extends Error {}

/** GET `path`, or POST `body` to it. Waits for the user to give a key, if the service wants one. */
export async function call({ path, body }, signal) {
  for (;;) {
    const key = storedKey();
    const headers = {
      ...(body && { "Content-Type": "application/json" }),
      ...(key && { Authorization: `Bearer ${key}` }),
    };
    const method = body ? "POST" : "GET";
    const response = await fetch(path, { method, headers, body: JSON.stringify(body), signal })
      .catch(() => null);
    const reply = await response?.json().catch(() => null);
    signal?.throwIfAborted();
    if (!response) throw new Problem("The service cannot be reached.");
    if (response.ok && reply) return reply;
    if (response.status !== 401) throw new Problem(explain(response, reply));
    await askForKey({ refused: Boolean(key) });
  }
}

function explain(response, problem) {
  // A proxy in between answers with a page of its own.
  if (!problem?.detail) return `No reply came from the service (HTTP ${response.status}).`;
  return `The service says: ${problem.detail}.`;
}

/** Runs one task at a time: starting another aborts the last, whether it waits or is under way. */
export class Latest {
  #controller = new AbortController();
  #timer;

  /** `task` takes an abort signal. `onProblem` hears of its failure, unless it was aborted. */
  start(task, onProblem, delay = 0) {
    this.abort();
    const { signal } = (this.#controller = new AbortController());
    this.#timer = setTimeout(async () => {
      try {
        await task(signal);
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Problem)) throw error;
        onProblem(error);
      }
    }, delay);
  }

  abort() {
    clearTimeout(this.#timer);
    this.#controller.abort();
  }
}
