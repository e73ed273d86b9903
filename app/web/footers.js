// What stands under each text: its length or status, and the buttons that act on it.

import { isBlank, isCopy, textOf } from "./bitext.js";
import { byId, setEnabled, setText } from "./dom.js";
import { isLoaded } from "./models.js";
import { isCorrected } from "./sentence.js";
import { needsTranslation } from "./steps.js";
import { counted } from "./text.js";
import { correctionsOf } from "./tmx.js";

export function showFooters(desk) {
  const { bitext, busy, history } = desk;
  const [source, target] = [textOf(bitext, "source"), textOf(bitext, "target")];
  setText(byId("count"), source ? counted([...source].length, "character") : "");
  byId("undo").hidden = !history.canUndo && !history.canRedo;
  setEnabled(byId("undo"), history.canUndo);
  byId("redo").hidden = !history.canRedo;
  byId("clear").hidden = !source && !target;

  setText(byId("status"), statusOf(desk));
  byId("restore").hidden = !bitext.sentences.some(({ machine }) => machine);
  byId("save-tmx").hidden = !correctionsOf(bitext).length;
  setEnabled(byId("save-tmx"), !busy && !bitext.sentences.some(({ unpaired }) => unpaired));
  byId("copy").hidden = !target;
  setEnabled(byId("copy"), !needsTranslation(bitext));
}

function statusOf({ bitext, mode, busy, problem }) {
  if (problem && !busy) {
    return needsTranslation(bitext) && textOf(bitext, "target") ? "Out of date" : "";
  }
  if (!isLoaded()) return "Connecting…";
  if (mode === "check") return busy ? "Checking…" : "";
  if (busy) return needsTranslation(bitext) ? "Translating…" : "Aligning…";
  if (isBlank(bitext) || bitext.reading.source === "und") return "";
  if (isCopy(bitext)) return "The text is in this language already";
  const corrections = bitext.sentences.filter(isCorrected).length;
  return corrections ? counted(corrections, "correction") : "Edit the translation to correct it";
}
