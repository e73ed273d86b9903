// Handing a file that the page holds to the browser's downloads.

import { html } from "./dom.js";

/** Long enough for any browser to have begun to read it. */
const KEPT_MS = 60_000;

export function download(file) {
  const href = URL.createObjectURL(file);
  html("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
}
