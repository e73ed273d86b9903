// The API key: asked for when the service wants one, and kept until the tab is closed.

import { byId } from "./dom.js";
import { forTab } from "./storage.js";

const form = byId("key-form");
const field = byId("key");

let key = forTab.read("key");

export const storedKey = () => key;

/** Show the form, and resolve when the user has given a key. */
export function askForKey({ refused }) {
  form.classList.toggle("problem", refused);
  field.ariaInvalid = refused;
  byId("key-reason").textContent = refused
    ? "Wrong key: the service refused it. Try another."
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
  forTab.write("key", key);
  form.reset();
  form.hidden = true;
  byId("source").focus();
});
