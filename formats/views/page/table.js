// The table of functions, or of objects, files, lines, threads or labels.

import { handleActionKey, keepOnly, openActions } from "actions";
import { $, control, el, setChoices } from "dom";
import { ask, askFacts, askMetricList, subject } from "engine";
import { COUNT, amount, countOf, figure, share } from "figures";
import { baseName, fitted, functions } from "functions";
import { Pane } from "pane";
import { FIGURE_WIDTH, Rows, SHARE_WIDTH, nameCell, objectColumn } from "rows";
import { found } from "search";
import { amend, onChange, selecting, state, update } from "state";

/** Its cells take a row of the table, whatever the order. @typedef {import("rows").Column & {value?: (row: number) => any}} Column */

const pane = new Pane($("table-pane"), "the table");
let table = /** @type {Table} */ (null);
let order = /** @type {number[]} */ ([]);
let orderedBy = /** @type {unknown[]} */ ([]);

/** @param {number} row */
const placeOf = (row) => (table.line ? `${table.file[row]}:${table.line[row]}` : "");

/** @param {number} row @returns {import("actions").Target} */
const targetOf = (row) =>
  table.function
    ? { function: table.function[row] }
    : { by: state.by, name: table.name[row], pattern: table.pattern?.[row] };

/** @param {number} row */
const choosing = (row) =>
  table.function
    ? { ...selecting(table.function[row]), place: placeOf(row) }
    : { ...selecting(-1), row: table.name[row] };

/** @param {number} row */
const isChosen = (row) =>
  table.function
    ? table.function[row] === state.selected && (!table.line || placeOf(row) === state.place)
    : table.name[row] === state.row;

const rows = new Rows($("functions"), {
  pick: (index) => update(choosing(order[index])),
  move: (index) => amend(choosing(order[index])),
  open(index) {
    if (table.function) update({ tab: table.line ? "source" : "graph" });
    else if (table.pattern?.[order[index]]) keepOnly(state.by, table.pattern[order[index]]);
  },
  menu(index, event) {
    update(choosing(order[index]));
    openActions(targetOf(order[index]), event);
  },
  key: (index, event) => handleActionKey(event, targetOf(order[index])),
});

/** @param {string} title @param {(row: number) => number} value @param {Scale} scale
 * @param {(row: number) => import("figures").Look} look @returns {Column} */
const figures = (title, value, scale, look, rank = 0) => ({
  title,
  rank,
  value,
  width: Math.max(FIGURE_WIDTH, 8 * title.length + 28),
  cell: (row) => figure(value(row), scale, look(row)),
});

/** @returns {Column[]} */
function costColumns() {
  const [{ scale, self, inclusive, estimated }, ...more] = table.columns;
  const hasInclusive = !table.pattern;
  return [
    figures(
      "Self",
      (row) => self[row],
      scale,
      (row) => ({ isEstimated: estimated[row] & 1 }),
    ),
    { title: "%", width: SHARE_WIDTH, cell: (/** @type {number} */ row) => share(self[row], scale) },
    hasInclusive &&
      figures(
        "Inclusive",
        (row) => inclusive[row],
        scale,
        (row) => ({ isEstimated: estimated[row] & 2 }),
      ),
    hasInclusive && {
      title: "%",
      width: SHARE_WIDTH,
      rank: 3,
      cell: (/** @type {number} */ row) => share(inclusive[row], scale),
    },
    ...more.map((own) =>
      figures(
        own.title,
        (row) => own.self[row],
        own.scale,
        (row) => ({ isEstimated: own.estimated[row] & 1, isRatio: own.isRatio }),
      ),
    ),
    table.calls &&
      figures(
        "Calls",
        (row) => table.calls[row],
        COUNT,
        () => ({ isEstimated: table.areCallsEstimated }),
        1,
      ),
  ];
}

/** @returns {Column[]} */
function changeColumns() {
  const [{ scale, self, inclusive, estimated }] = table.columns;
  const { baseSelf, baseInclusive, margin, isReal, why } = table;
  /** @param {number} flag */
  const look = (flag) => (/** @type {number} */ row) => ({
    isChange: true,
    isReal: isReal[row] & flag,
    isEstimated: estimated[row] & flag,
  });
  /** @param {number} row */
  const noise = (row) =>
    el("span", { class: "figure faint" }, margin[row] !== null && `±${amount(margin[row], scale)}`);
  return [
    figures("Δ self", (row) => self[row] - baseSelf[row], scale, look(1)),
    margin.some((own) => own !== null) && { title: "Noise", width: FIGURE_WIDTH, cell: noise },
    {
      title: "%",
      width: SHARE_WIDTH,
      rank: 1,
      cell: (/** @type {number} */ row) => share(self[row] - baseSelf[row], scale, true),
    },
    figures("Δ inclusive", (row) => inclusive[row] - baseInclusive[row], scale, look(2)),
    figures(
      "Base",
      (row) => baseSelf[row],
      scale,
      (row) => ({ isEstimated: estimated[row] & 1 }),
      4,
    ),
    figures(
      "New",
      (row) => self[row],
      scale,
      (row) => ({ isEstimated: estimated[row] & 1 }),
      3,
    ),
    {
      title: "Why",
      width: 130,
      isText: true,
      value: (/** @type {number} */ row) => why[row],
      cell: (/** @type {number} */ row) => el("span", { title: why[row] }, why[row]),
    },
  ];
}

/** A path loses its start. @param {string} path @param {number} room */
function pathCell(path, room) {
  const parts = path.split("/");
  const spellings = parts.map((_, first) => (first > 0 ? "…/" : "") + parts.slice(first).join("/"));
  return el("span", { class: "name", title: path }, fitted(spellings, room));
}

/** @returns {Column[]} */
function nameColumns() {
  const numbers = table.function;
  if (!numbers)
    return [{ title: "Name", value: (row) => table.name[row], cell: (row, room) => pathCell(table.name[row], room) }];
  /** @type {Column} */
  const name = {
    title: "Function",
    value: (row) => functions[numbers[row]].name,
    cell: (row, room) => nameCell(numbers[row], room),
  };
  if (!table.line)
    return [
      name,
      { ...objectColumn((row) => numbers[row], 2), value: (row) => baseName(functions[numbers[row]].object) },
    ];
  /** @param {number} row */
  const cell = (row) => el("span", { title: placeOf(row) }, table.line[row] > 0 && baseName(placeOf(row)));
  return [{ title: "Line", width: 190, isText: true, value: placeOf, cell }, name];
}

/** @param {Column | undefined} sorted */
function putInOrder(sorted) {
  const matches = table.function && found?.matches;
  const key = [table, matches, sorted?.title, state.ascending];
  if (key.every((part, at) => part === orderedBy[at])) return false;
  orderedBy = key;
  order = [...table.columns[0].self.keys()].filter((row) => !matches || matches.has(table.function[row]));
  if (!sorted) return true;
  const values = table.columns[0].self.map((_, row) => sorted.value(row) ?? -Infinity);
  const sign = state.ascending ? 1 : -1;
  order.sort((a, b) => (values[a] === values[b] ? 0 : values[a] > values[b] ? sign : -sign));
  return true;
}

function draw() {
  const columns = [...(table.baseSelf ? changeColumns() : costColumns()), ...nameColumns()].filter(Boolean);
  const sorted = columns.find((column) => column.value && column.title === state.sort);
  const isNewOrder = putInOrder(sorted);
  if (isNewOrder) rows.element.scrollTop = 0;
  const shown = columns.map((column) => {
    const ascending = column === sorted ? !state.ascending : column.isText === true || !column.width;
    return /** @type {Column} */ ({
      ...column,
      sort: column === sorted ? (state.ascending ? "ascending" : "descending") : undefined,
      click: column.value && (() => update({ sort: column.title, ascending })),
      cell: (index, room) => column.cell(order[index], room),
    });
  });
  const chosen = order.findIndex(isChosen);
  rows.show(shown, order.length, chosen, !isNewOrder && chosen !== rows.chosen);
  const all = countOf(table.rowCount, "row");
  $("count").textContent = order.length === table.rowCount ? all : `${amount(order.length, COUNT)} of ${all}`;
}

control("by").addEventListener("change", () => update({ by: control("by").value, row: "" }));
control("columns").addEventListener("change", () => update({ columns: control("columns").value.trim() }));
const choices = new Pane($("by"), "the groupings");

let shownColumns = /** @type {string} */ (null);
onChange(() => {
  if (shownColumns !== state.columns) control("columns").value = shownColumns = state.columns;
  choices.load([state.input, state.base, state.by], askFacts, (facts) => {
    setChoices(
      "by",
      facts.groupings.map((by) => [by, by]),
      state.by,
    );
    control("columns").hidden = facts.metrics.length < 2 || state.base >= 0;
    control("columns").title =
      `Metrics, their sums and ratios, such as ${facts.metrics.slice(0, 2).reverse().join("/")}`;
  });
  const work = async () => ask("table", { by: state.by, metric: await askMetricList() });
  pane.load([subject(), state.by, state.columns], work, (answer) => {
    table = answer;
    draw();
  });
  if (pane.isReady) draw();
});
