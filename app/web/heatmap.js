// One sentence's raw attention: a row for each target piece, a column for each source piece.

import { html, rove } from "./dom.js";

const HINT = "Each row shows where the model looked as it wrote that piece.";
/** In pixels, between a cell and its tip. */
const TIP_GAP = 6;

export function heatMap({ source_pieces, target_pieces, weights, centers, window: reach }) {
  const [columns, rows] = [source_pieces, target_pieces].map(labels);
  const cells = weights.map((row) =>
    row.map((weight) => html("td", { "--weight": weight, "aria-label": weight.toFixed(2) }))
  );
  centers?.forEach((center, t) => markWindow(cells[t], center, reach));

  const header = (scope, label) => html("th", { scope }, html("bdi", {}, label));
  const columnHeaders = columns.map((label) => header("col", label));
  const rowHeaders = rows.map((label) => header("row", label));
  const table = html(
    "table",
    { role: "grid", "aria-label": "Attention weights", "aria-readonly": true },
    html("thead", {}, html("tr", {}, html("td"), ...columnHeaders)),
    html("tbody", {}, ...cells.map((row, t) => html("tr", {}, rowHeaders[t], ...row))),
  );
  rove(table, cells);

  const tip = html("p", { class: "tip", role: "status", hidden: "" });
  const describe = (cell) => {
    for (const lit of table.querySelectorAll(".lit")) lit.classList.remove("lit");
    tip.hidden = !cell;
    if (!cell) return;
    const [t, s] = [cell.parentElement.sectionRowIndex, cell.cellIndex - 1];
    for (const lit of [cell, rowHeaders[t], columnHeaders[s]]) lit.classList.add("lit");
    tip.replaceChildren(
      html("q", {}, html("bdi", {}, rows[t])),
      " looks at ",
      html("q", {}, html("bdi", {}, columns[s])),
      " with weight ",
      html("strong", {}, weights[t][s].toFixed(4)),
      ...(centers ? ["; ", pt(), ` = ${centers[t].toFixed(2)}`] : []),
    );
    placeBeside(tip, cell);
  };
  // Not `pointerover`, which also fires when the arrow keys scroll a cell under a resting mouse.
  for (const type of ["pointermove", "focusin"]) {
    table.addEventListener(type, ({ target }) => describe(target.closest("tbody td")));
  }
  table.addEventListener("pointerleave", () => describe(table.querySelector("td:focus")));
  table.addEventListener("focusout", () => describe(null));

  const scroller = html("div", { class: "scroller" }, table);
  scroller.addEventListener("scroll", () => describe(table.querySelector("td.lit")));
  const caption = html("p", { class: "caption" }, HINT);
  return html("figure", { class: "heat-map" }, scroller, tip, legend(reach), caption);
}

/** Put the tip over a cell, or under it at the top of the window. It stays within the figure. */
function placeBeside(tip, cell) {
  const [box, figure] = [cell, tip.parentElement].map((each) => each.getBoundingClientRect());
  const left = box.x - figure.x + (box.width - tip.offsetWidth) / 2;
  const above = box.top - TIP_GAP - tip.offsetHeight;
  tip.style.left = `${Math.max(0, Math.min(left, figure.width - tip.offsetWidth))}px`;
  tip.style.top = `${(above < 0 ? box.bottom + TIP_GAP : above) - figure.y}px`;
}

/** The end piece is the last. It has no text, nor may a space or a part of a letter. */
const labels = (pieces) =>
  pieces.map(({ text }, n) => text.trim() || (n === pieces.length - 1 ? "⟨end⟩" : "·"));

const pt = () => html("i", {}, "p", html("sub", {}, "t"));

/** The window is around floor(p_t), as in the model. Position s is the middle of cell s. */
function markWindow(row, center, reach) {
  const middle = Math.min(Math.floor(center), row.length - 1);
  const inside = row.slice(Math.max(0, middle - reach), middle + reach + 1);
  for (const cell of inside) cell.classList.add("window");
  inside[0].classList.add("first");
  inside.at(-1).classList.add("last");
  row[middle].append(html("span", { class: "center", "--offset": center - middle }));
}

function legend(reach) {
  const entry = (...parts) => html("span", {}, ...parts);
  const local = [
    entry(html("span", { class: "window first last" }), `window, D = ${reach}`),
    entry(html("span", { class: "center" }), entry("centre ", pt())),
  ];
  return html(
    "figcaption",
    {},
    entry("weight 0", html("span", { class: "scale" }), "1"),
    ...(reach === undefined ? [] : local),
  );
}
