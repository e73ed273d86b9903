// The API key: asked for when the service wants one, and kept until the tab is closed.

import { byId } from "./dom.js";

const NAME = `luong key for ${document.baseURI}`;
const form = byId("key-form");
const field = byId("key");

let key = withStorage((storage) => storage.getItem(NAME));

export const storedKey = () => key;

/** Resolves when the user has given one. */
export function askForKey({ refused }) {
  byId("key-reason").textContent = refused
    ? "The service did not accept that one."
    : "This service needs one.";
  if (form.hidden) {
    form.hidden = false;
    field.focus();
  }
  return new Promise((resolve) => form.addEventListener("submit", resolve, { once: true }));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  key = field.value.trim();
  withStorage((storage) => storage.setItem(NAME, key));
  form.reset();
  form.hidden = true;
  byId("source").focus();
});

/** A browser that blocks cookies throws at the mere mention of storage. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
