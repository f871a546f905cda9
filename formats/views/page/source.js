// A function's source with the cost of each line, and its instructions beside it.

import { askCosts, shownFunction } from "costs";
import { $, el, fill } from "dom";
import { ask, askMetricList, isLive, subject } from "engine";
import { COUNT, amount, figure, mark, percent } from "figures";
import { fitted, functions } from "functions";
import { Pane } from "pane";
import { amend, onChange, state } from "state";

const NAME_ROOM = 260;
const sourcePane = new Pane($("source-pane"), "the source");
const instructionsPane = new Pane($("instructions-pane"), "the instructions");

/** @param {Place} place */
const keyOf = (place) => `${place.file}:${place.number}`;

/** @param {CostColumn[]} columns @param {string[]} more */
function headFor(columns, ...more) {
  const titles = [`Self ${columns[0].title}`, ...columns.slice(1).map((own) => own.title), "Inclusive", "%"];
  return el(
    "tr",
    {},
    titles.map((title) => el("th", { class: "figure" }, title)),
    more.map((title) => el("th", {}, title)),
  );
}

/** A row whose warmth follows its cost. @param {CostColumn[]} columns @param {number} row @param {Place} place
 * @param {number} dearest @param {HTMLElement[]} cells */
function costRow(columns, row, place, dearest, cells) {
  const WARMEST = 0.45;
  const [{ inclusive, estimated, scale }] = columns;
  const warmth = WARMEST * Math.sqrt(Math.abs(inclusive[row]) / (dearest || 1));
  return el(
    "tr",
    {
      "data-place": keyOf(place),
      style: `--warmth: ${warmth}`,
      class: Math.abs(inclusive[row]) === dearest ? "dearest" : "",
    },
    columns.map((own) =>
      figure(own.self[row] || null, own.scale, {
        isEstimated: own.estimated[row] & 1,
        isRatio: own.isRatio,
        tag: "td",
      }),
    ),
    figure(inclusive[row] || null, scale, { isEstimated: estimated[row] & 2, tag: "td" }),
    el("td", { class: "figure faint" }, inclusive[row] !== 0 && percent(inclusive[row], scale.whole)),
    cells,
  );
}

/** @param {CostColumn[]} columns */
const dearestOf = (columns) => columns[0].inclusive.reduce((most, cost) => Math.max(most, Math.abs(cost)), 0);
/** @param {(string | false)[]} parts */
const remark = (parts) => parts.some(Boolean) && el("span", { class: "remark" }, parts.filter(Boolean).join(", "));

/** @param {Source} source */
function problemWith({ lines }) {
  if (lines.every((line) => line.number === 0))
    return "The profile has no lines here. Compile with -g, and give perf script -F +srcline.";
  if (lines.some((line) => line.text !== undefined)) return "";
  if (!isLive) return "The source file was not found when this report was written.";
  return "The source file is not below the working folder, or is missing. --source-dir and --source-map tell profkit view where it is.";
}

/** @param {LineChange | undefined} change @param {Scale} scale */
function changeCells(change, scale) {
  return [change?.self, change?.inclusive].map((cost) =>
    el(
      "td",
      { class: `figure ${cost > 0 ? "grew" : "shrank"}` },
      Boolean(cost) && `${mark(change.isEstimated)}${cost > 0 ? "+" : ""}${amount(cost, scale)}`,
    ),
  );
}

/** The lines that only the base has. @param {Source} source */
function goneRows({ changes = [], columns }) {
  return changes
    .filter((change) => change.isGone)
    .map((change) =>
      el(
        "tr",
        {},
        el("td", { colspan: columns.length + 2 }),
        changeCells(change, columns[0].scale),
        el("td", { class: "faint", colspan: 2 }, `gone: ${keyOf(change)} of the base`),
      ),
    );
}

/** @param {Source} source @param {number} number */
function drawSource(source, number) {
  const { lines, columns, changes } = source;
  const changeAt = new Map(changes?.filter((change) => !change.isGone).map((change) => [keyOf(change), change]));
  const titles = changes ? ["Self change", "Inclusive change", "Line"] : ["Line"];
  const dearest = dearestOf(columns);
  const rows = lines.flatMap((line, row) => {
    const hidden = (line.hidden ?? []).map((own) => fitted(functions[own].spellings, NAME_ROOM));
    const text = el(
      "td",
      {},
      line.number === 0 ? "(no line)" : line.text,
      remark([hidden.length > 0 && `with ${hidden.join(", ")}`]),
    );
    const element = costRow(columns, row, line, dearest, [
      ...(changes ? changeCells(changeAt.get(keyOf(line)), columns[0].scale) : []),
      el("td", { class: "figure faint" }, line.number > 0 && `${line.number}`),
      text,
    ]);
    const previous = lines[row - 1];
    if (previous?.file === line.file) element.classList.toggle("gap", previous.number + 1 < line.number);
    const heading = el("td", { colspan: columns.length + titles.length + 3 }, line.file || "???");
    return previous?.file === line.file ? [element] : [el("tr", { class: "file" }, heading), element];
  });
  const name = fitted(functions[number].spellings, 2 * NAME_ROOM) + (state.base >= 0 ? ", on the new side" : "");
  const problem = problemWith(source);
  fill($("source"), [
    problem && el("p", { class: "warning" }, problem),
    el("table", {}, headFor(columns, ...titles, name), rows, goneRows(source)),
  ]);
}

/** @param {Instructions} answer */
function drawInstructions({ instructions, columns, warnings }) {
  const dearest = dearestOf(columns);
  const rows = instructions.map((own, row) => {
    const jump =
      own.executed !== undefined &&
      `taken ${mark(own.isJumpEstimated)}${amount(own.taken, COUNT)} of ${amount(own.executed, COUNT)}`;
    const cells = [
      el("td", { class: "figure faint" }, own.number > 0 && `${own.number}`),
      el("td", { class: "faint" }, own.address),
      el("td", {}, own.text, remark([jump, own.inlined])),
    ];
    const element = costRow(columns, row, own, dearest, cells);
    element.classList.toggle("gap", own.followsGap);
    return element;
  });
  const head = headFor(columns, "Line", "Address", "Instruction");
  fill($("instructions"), [
    ...warnings.map((text) => el("p", { class: "warning" }, text)),
    el("table", {}, head, rows),
  ]);
}

/** @param {HTMLElement} box @returns {HTMLElement[]} */
const rowsIn = (box) => [.../** @type {NodeListOf<HTMLElement>} */ (box.querySelectorAll("tr[data-place]"))];

/** Marks the rows of the chosen line, and brings one into sight. A new listing starts at its dearest row.
 * @param {HTMLElement} box @param {boolean} isNew */
function showPlace(box, isNew) {
  if (!isNew && box.dataset.chosen === state.place) return;
  box.dataset.chosen = state.place;
  const rows = rowsIn(box);
  for (const row of rows) row.setAttribute("aria-selected", String(row.dataset.place === state.place));
  const chosen = rows.filter((row) => row.dataset.place === state.place);
  const isInSight = (/** @type {HTMLElement} */ row) =>
    row.offsetTop > box.scrollTop && row.offsetTop < box.scrollTop + box.clientHeight - 2 * row.offsetHeight;
  const wanted = chosen[0] ?? (isNew ? rows.find((row) => row.classList.contains("dearest")) : null);
  if (wanted && (isNew || !chosen.some(isInSight))) box.scrollTop = wanted.offsetTop - box.clientHeight / 2;
}

for (const box of [$("source"), $("instructions")]) {
  box.addEventListener("click", (event) => {
    const row = /** @type {HTMLElement} */ (event.target).closest("tr");
    if (row?.dataset.place) amend({ place: row.dataset.place });
  });
}
$("source").addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const places = rowsIn($("source")).map((row) => row.dataset.place);
  if (!step) return;
  event.preventDefault();
  amend({ place: places[places.indexOf(state.place) + step] ?? state.place });
});

/** @template {"source" | "instructions"} Kind @param {Pane} pane @param {Kind} kind @param {boolean} isShown
 * @param {(answer: Answers[Kind], number: number) => void} draw */
function keepUp(pane, kind, isShown, draw) {
  if (!isShown) return pane.rest();
  async function work() {
    const number = shownFunction(await askCosts(), true);
    return { number, answer: await ask(kind, { function: number, metric: await askMetricList() }) };
  }
  pane.load([subject(), state.selected, state.columns], work, ({ answer, number }) => {
    draw(answer, number);
    showPlace($(kind), true);
  });
  if (pane.isReady) showPlace($(kind), false);
}

onChange(() => {
  instructionsPane.element.hidden = !state.asm;
  keepUp(sourcePane, "source", state.tab === "source", drawSource);
  keepUp(instructionsPane, "instructions", state.tab === "source" && state.asm, drawInstructions);
});
