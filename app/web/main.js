// Where the page starts. A control acts on the desk (desk.js), which keeps the state (bitext.js)
// and asks the service for what that lacks (steps.js). The view (view.js) then shows it.

import { bitextOf, directionOf, rechosen, restored, textOf } from "./bitext.js";
import { copyOnClick } from "./clipboard.js";
import { Desk } from "./desk.js";
import { byId, onClick } from "./dom.js";
import { download } from "./download.js";
import { addFile, watchForFiles } from "./files.js";
import { onGlossaryClosed, openGlossary } from "./glossary-dialog.js";
import { watchMenus } from "./menus.js";
import { asTmx } from "./tmx.js";
import { View } from "./view.js";

const desk = new Desk(() => view.render());
const view = new View(desk);

const actions = {
  "swap": () => desk.swap(),
  "undo": () => desk.undo(),
  "redo": () => desk.redo(),
  "retry": () => desk.refresh(),
  "next-doubt": () => view.goToDoubt(),
  "open-glossary": () => openGlossary(directionOf(desk.bitext)),
  "save-tmx": () => download(asTmx(desk.bitext)),
  "clear": () => {
    byId("source").focus();
    desk.do(bitextOf(desk.mode, desk.bitext.choice));
  },
  "restore": () => {
    byId("target").focus();
    desk.do(restored(desk.bitext));
  },
};
for (const [id, act] of Object.entries(actions)) onClick(byId(id), act);
copyOnClick(byId("copy"), () => textOf(desk.bitext, "target"));
byId("modes").addEventListener("change", ({ target }) => desk.switchTo(target.value));
watchMenus(() => desk.bitext, (choice) => desk.do(rechosen(desk.bitext, choice)));
onGlossaryClosed(() => desk.refresh());
addEventListener("storage", () => desk.refresh()); // Another tab has changed a glossary.

watchForFiles((files) => {
  desk.switchTo("files");
  for (const file of files) addFile(file, () => desk.choiceIn("files"));
});

/** Other fields, such as the glossary, keep the browser's own undo. */
const isOurs = ({ target }) => !target.closest("textarea, #key, dialog");

document.addEventListener("keydown", (event) => {
  if (!isOurs(event) || event.isComposing || event.altKey) return;
  const { key, shiftKey, ctrlKey, metaKey } = event;
  const command = (ctrlKey || metaKey) && key.toLowerCase();
  if (key === "F8") view.goToDoubt({ backwards: shiftKey, enter: true });
  else if (command === "z" && !shiftKey) desk.undo();
  else if (command === "z" || (command === "y" && ctrlKey)) desk.redo();
  else return;
  event.preventDefault();
});

// Undo from the browser's menu, by shaking a phone, or on a keyboard with no Z.
document.addEventListener("beforeinput", (event) => {
  if (!isOurs(event) || !event.inputType.startsWith("history")) return;
  event.preventDefault();
  if (event.inputType === "historyUndo") desk.undo();
  else desk.redo();
});

// A phone may close a hidden tab without warning. If the work cannot be saved, ask before leaving.
document.addEventListener("visibilitychange", () => document.hidden && desk.save());
addEventListener("beforeunload", (event) => {
  if (!desk.save() && textOf(desk.bitext, "source")) event.preventDefault();
});

desk.refresh();
byId("source").focus();
