// Making and changing elements, and moving among them by keyboard. Text only ever goes in as text.

/** @returns {any} The caller knows what kind of element it is. */
export const byId = (id) => document.getElementById(id);

export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    // The content security policy allows no style attribute, but it allows this.
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/** Change a text only if it differs, since a screen reader announces every change of a status. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Disable a button without `disabled`, which would drop the keyboard's focus. */
export function setEnabled(button, enabled) {
  button.ariaDisabled = String(!enabled);
}

export function onClick(button, act) {
  button.addEventListener("click", () => button.ariaDisabled !== "true" && act());
}

/** Keep an element from shrinking, so that nothing jumps while its content is exchanged. */
export function holdHeight(element) {
  element.style.minHeight = `${element.offsetHeight}px`;
}

/** Keep the page long enough to stay where it is scrolled to, whatever is taken out of it. */
export function holdScroll() {
  const main = document.querySelector("main");
  main.style.minHeight = scrollY ? `${innerHeight - main.getBoundingClientRect().top}px` : "";
}

export function releaseHeight(element) {
  element.style.minHeight = "";
}

const STEPS = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/**
 * Make rows of elements one stop for Tab, with the arrow keys moving inside it. While `turned()`,
 * the rows are shown as columns.
 */
export function rove(container, rows, turned = () => false) {
  const clamp = (index, list) => list[Math.max(0, Math.min(index, list.length - 1))];
  const all = rows.flat();
  let current = all[0];
  for (const element of all) element.tabIndex = element === current ? 0 : -1;

  container.addEventListener("focusin", ({ target }) => {
    if (!all.includes(target)) return;
    current.tabIndex = -1;
    (current = target).tabIndex = 0;
  });
  container.addEventListener("keydown", (event) => {
    const step = STEPS[event.key];
    if (!step || event.altKey || event.metaKey || event.target !== current) return;
    event.preventDefault();
    const [down, along] = turned() && event.key.startsWith("Arrow") ? step.toReversed() : step;
    const row = rows.findIndex((elements) => elements.includes(current));
    clamp(rows[row].indexOf(current) + along, clamp(row + down, rows))?.focus();
  });
}
