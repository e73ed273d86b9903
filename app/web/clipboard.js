// Buttons that copy.

import { onClick } from "./dom.js";

/** How long a button says that it has copied. Set by judgement. */
const SHOWN_MS = 1600;

export function copyOnClick(button, getText) {
  const label = button.textContent;
  let timer;
  onClick(button, async () => {
    button.textContent = (await copy(getText())) ? "Copied" : "The browser would not copy";
    clearTimeout(timer);
    timer = setTimeout(() => (button.textContent = label), SHOWN_MS);
  });
}

async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Over plain http there is no navigator.clipboard, and this is the only way.
    const supply = (event) => {
      event.preventDefault();
      event.clipboardData.setData("text/plain", text);
    };
    document.addEventListener("copy", supply);
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return copied;
  }
}
