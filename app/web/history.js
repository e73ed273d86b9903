// Undo and redo. The page keeps its own, since the browser's knows nothing of Clear or Swap.

/** Set by judgement. States share their untouched sentences, so each costs little. */
const MAX_STEPS = 1_000;

export class History {
  #past;
  #future = [];

  /** `states` are oldest first, and the last is the present. */
  constructor(states) {
    this.#past = states.slice(0, -1);
    this.present = states.at(-1);
  }

  get states() {
    return [...this.#past, this.present];
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  get canRedo() {
    return this.#future.length > 0;
  }

  /** Make `state` the present one, as a step that can be undone. */
  push(state) {
    this.#past = this.states.slice(-MAX_STEPS);
    this.#future = [];
    this.present = state;
  }

  undo() {
    if (!this.canUndo) return;
    this.#future.push(this.present);
    this.present = this.#past.pop();
  }

  redo() {
    if (!this.canRedo) return;
    this.#past.push(this.present);
    this.present = this.#future.pop();
  }
}
