// Running one task at a time: starting another aborts the last, whether it waits or is under way.

import { Problem } from "./api.js";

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
