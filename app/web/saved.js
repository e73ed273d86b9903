// Keeping the texts, their corrections and the last steps of undo over a reload of the tab.

import { textOf } from "./bitext.js";
import { forTab } from "./storage.js";

/** Change the number when the shape of a state changes, so that old ones are not read. */
const NAME = "work 1";
/** Set by judgement, to stay within the 5 MB that browsers give and to save quickly. */
const MAX_STEPS = 50;
const MAX_CHARACTERS = 300_000;

/** Return `{ mode, histories }` as it was saved, or null. `histories` has each mode's states. */
export const loadWork = () => forTab.read(NAME);

/** Save the work, without its undo if there is no room for that. Return whether it was saved. */
export function saveWork(mode, histories) {
  const save = (pick) => {
    const entries = Object.entries(histories).map((
      [name, states],
    ) => [name, pick(states).map(bare)]);
    return forTab.write(NAME, { mode, histories: Object.fromEntries(entries) });
  };
  return save(newest) || save((states) => states.slice(-1));
}

function newest(states) {
  const kept = [];
  let characters = 0;
  for (const state of states.slice(-MAX_STEPS).reverse()) {
    kept.unshift(state);
    characters += textOf(state, "source").length + textOf(state, "target").length;
    if (characters > MAX_CHARACTERS) break;
  }
  return kept;
}

/** Leave out what the service can give again. It may have other models or memories by then. */
function bare({ mode, choice, reading, sentences, shelf }) {
  const shelves = Object.entries(shelf).map(([name, each]) => [name, each.map(bareSentence)]);
  const kept = { sentences: sentences.map(bareSentence), shelf: Object.fromEntries(shelves) };
  return {
    mode,
    choice,
    reading: reading && { ...reading, settings: {} },
    ...kept,
    stale: true,
    slack: 0,
  };
}

const bareSentence = ({ source, target, unpaired, machine, replaced }) => ({
  source,
  target,
  unpaired,
  machine: machine?.map(bareSentence),
  replaced: replaced?.map(bareSentence),
});
