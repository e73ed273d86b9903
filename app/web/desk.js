// The work in hand. Every action of the user's comes here: it becomes a step that can be undone,
// and the service is then asked for whatever the new state lacks.

import { bitextOf, directionOf, edited, rechosen, swapped, textOf } from "./bitext.js";
import { History } from "./history.js";
import { Latest } from "./latest.js";
import { isLoaded, isReversible, loadModels, servable } from "./models.js";
import { loadWork, saveWork } from "./saved.js";
import { needsTranslation, nextStep } from "./steps.js";

const MODES = ["translate", "check", "files"];
const AUTOMATIC = { source: "", target: "", model: "", formality: "" };

// These are set by judgement.
/** The pause in typing after which the service is asked. */
const TYPING_PAUSE_MS = 200;
/** The pause after which a new step of undo begins, and after which the work is saved. */
const STEP_PAUSE_MS = 1_000;
/** The first and the longest wait before a failed request is tried again. It doubles each time. */
const RETRY_MS = { first: 2_000, most: 30_000 };

export class Desk {
  mode;
  /** Why the last request failed, until one succeeds or is no longer needed. */
  problem = null;
  /** Whether nothing has been asked of the service since that failure. */
  #hasFailed = false;
  #histories = {};
  #latest = new Latest();
  #onChange;
  #lastKeystroke = null;
  #swapWhenTranslated = false;
  #retryMs = RETRY_MS.first;
  #saveTimer;

  /** `onChange` is called whenever there is something new to show. */
  constructor(onChange) {
    const saved = loadWork();
    this.mode = saved?.mode ?? "translate";
    for (const mode of MODES) {
      this.#histories[mode] = new History(saved?.histories[mode] ?? [bitextOf(mode, AUTOMATIC)]);
    }
    this.#onChange = onChange;
  }

  get history() {
    return this.#histories[this.mode];
  }

  get bitext() {
    return this.history.present;
  }

  /** Whether a request is waiting or under way. */
  get busy() {
    return !this.#hasFailed && this.#needsService;
  }

  get #needsService() {
    return !isLoaded() || Boolean(nextStep(this.bitext));
  }

  choiceIn(mode) {
    return this.#histories[mode].present.choice;
  }

  /** Each mode has texts of its own. A first check starts from the text that was translated. */
  switchTo(mode) {
    const source = textOf(this.bitext, "source");
    this.mode = mode;
    const isUnused = !this.history.canUndo && !this.history.canRedo;
    if (mode === "check" && isUnused && source) {
      this.history.push(bitextOf(mode, this.bitext.choice, { source, target: "" }));
    }
    this.#changed();
  }

  /** Take the next step. */
  do(bitext) {
    this.history.push(bitext);
    this.#changed();
  }

  /** Apply an edit that was typed or pasted. Keystrokes in a row are one step. */
  type(side, edit) {
    const last = this.#lastKeystroke;
    const isKeystroke = edit.text.length + edit.end - edit.start === 1;
    const kind = `${side} ${edit.text ? "insert" : "delete"}`;
    const follows = isKeystroke && last?.kind === kind && Date.now() - last.time < STEP_PAUSE_MS &&
      [edit.start, edit.end].includes(last.caret);
    const next = edited(this.bitext, side, edit);
    if (follows) this.history.present = next;
    else this.history.push(next);
    this.#changed(TYPING_PAUSE_MS);
    const caret = edit.start + edit.text.length;
    if (isKeystroke) this.#lastKeystroke = { kind, caret, time: Date.now() };
  }

  /** Swap the sides. If the translation is still on its way, that is done when it has come. */
  swap() {
    if (needsTranslation(this.bitext) && !this.bitext.unswapped) {
      this.#swapWhenTranslated = !this.#swapWhenTranslated;
    } else {
      this.do(swapped(this.bitext));
    }
  }

  undo() {
    this.history.undo();
    this.#changed();
  }

  redo() {
    this.history.redo();
    this.#changed();
  }

  /** Ask the service for whatever is lacking, in place of any request that is under way. */
  refresh(delay = 0) {
    this.#hasFailed = false;
    if (!this.#needsService) this.problem = null;
    this.#retryMs = RETRY_MS.first;
    this.#start(delay);
    this.#onChange();
  }

  /** Save the work for a reload, and return whether that succeeded. */
  save() {
    const states = Object.fromEntries(MODES.map((mode) => [mode, this.#histories[mode].states]));
    return saveWork(this.mode, states);
  }

  #changed(delay = 0) {
    this.#lastKeystroke = null;
    this.#swapWhenTranslated = false;
    clearTimeout(this.#saveTimer);
    this.#saveTimer = setTimeout(() => this.save(), STEP_PAUSE_MS);
    this.refresh(delay);
  }

  #start(delay) {
    this.#latest.start((signal) => this.#catchUp(signal), (problem) => this.#fail(problem), delay);
  }

  async #catchUp(signal) {
    if (!isLoaded()) {
      await loadModels(signal);
      this.#settle(this.bitext);
    }
    const choice = servable(this.bitext.choice);
    if (choice !== this.bitext.choice) this.#settle(rechosen(this.bitext, choice));
    for (let step; (step = nextStep(this.bitext));) {
      const next = await step(this.bitext, signal);
      signal.throwIfAborted();
      this.#settle(next);
    }
    if (this.#swapWhenTranslated && isReversible(directionOf(this.bitext))) this.swap();
  }

  /** What the service adds is no step of its own. */
  #settle(bitext) {
    this.history.present = bitext;
    this.problem = null;
    this.#hasFailed = false;
    this.#onChange();
  }

  #fail(problem) {
    this.problem = problem;
    this.#hasFailed = true;
    this.#swapWhenTranslated = false;
    if (problem.transient) {
      this.#start(this.#retryMs);
      this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.most);
    }
    this.#onChange();
  }
}
