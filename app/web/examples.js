// Something to try, for a first visit.

import { byId, html } from "./dom.js";

const EXAMPLES = {
  en: ["I have not seen the old man today.", "Please send 3 copies to anna@example.org."],
  de: ["Wir haben gestern ein neues Auto gekauft."],
};

let shown = "";

export function showExamples(languages, onPick) {
  if (languages.join() === shown) return;
  shown = languages.join();
  const offered = Object.entries(EXAMPLES).filter(([lang]) => languages.includes(lang));
  const buttons = offered.flatMap(([lang, texts]) =>
    texts.map((text) => {
      const button = html("button", { class: "outlined", lang }, text);
      button.addEventListener("click", () => onPick(text));
      return button;
    })
  );
  byId("examples").replaceChildren(...buttons);
}
