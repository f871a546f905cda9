// What `profkit diff` prints, with functions that can be clicked.

import { functionListeners } from "actions";
import { $, el, fill } from "dom";
import { ask, subject } from "engine";
import { fitted, functions } from "functions";
import { Pane } from "pane";
import { onChange, state } from "state";

const pane = new Pane($("changes-tab"), "the comparison");

/** @param {number} number @param {number} room */
export const functionLink = (number, room) =>
  el(
    "button",
    { type: "button", class: "plain", title: functions[number].name, ...functionListeners(number) },
    fitted(functions[number].spellings, room),
  );

/** @param {number} number @param {string} former @param {number} room */
const renamedLink = (number, former, room) =>
  el("span", {}, former && el("span", { class: "faint" }, `${former} -> `), functionLink(number, room));

/** @param {Block} block @param {number} room */
function tableFor({ titles, isFigure, rows }, room) {
  /** @param {string} tag @param {import("dom").Child[]} cells */
  const cellsOf = (tag, cells) =>
    cells.map((cell, column) => el(tag, { class: isFigure[column] ? "figure" : "" }, cell));
  /** @param {Block} row */
  function rowFor(row) {
    const cells =
      row.function === null ? row.cells : [...row.cells.slice(0, -1), renamedLink(row.function, row.former, room)];
    return el("tr", { class: row.colour }, cellsOf("td", cells));
  }
  return el("table", {}, el("tr", {}, cellsOf("th", titles)), rows.map(rowFor));
}

/** @param {Block} block @param {number} width */
export function elementFor(block, width) {
  const INDENT = 80;
  if (block.kind === "table") return tableFor(block, width / 3);
  const text = el(block.kind === "heading" ? "h3" : "p", { class: block.colour }, block.text);
  if (block.kind !== "path") return text;
  const steps = block.functions.map((number, at) =>
    el("li", {}, number === null ? block.cells[at] : renamedLink(number, block.formers[at], width - INDENT)),
  );
  const quotes = block.quotes.map((parts) => el("code", { class: "quote" }, parts.join("  ")));
  return el("div", { class: "cause" }, text, el("ol", {}, steps), quotes);
}

onChange(() => {
  if (state.tab !== "changes") return pane.rest();
  pane.load(
    [subject()],
    () => ask("changes"),
    ({ blocks }) =>
      fill(
        $("changes"),
        blocks.map((block) => elementFor(block, $("changes").clientWidth)),
      ),
  );
});
