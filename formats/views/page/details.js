// The selected function: its costs, its callers and callees, and the hidden code behind its self cost.

import { ACTIONS, act, functionListeners, openActions } from "actions";
import { askCosts, callsOf, rowOf } from "costs";
import { $, button, el, fill } from "dom";
import { ask, isLive, subject } from "engine";
import { COUNT, amount, countOf, describe, figure, mark, share } from "figures";
import { functions } from "functions";
import { below } from "menu";
import { Pane, whenIdle } from "pane";
import { FIGURE_WIDTH, SHARE_WIDTH, headRow, layOut, nameCell } from "rows";
import { onChange, state } from "state";

/** @typedef {import("costs").Call} Call */

const FIRST_ROWS = 10;
const box = $("details");
const pane = new Pane($("details-pane"), "the callers and callees");
const hiddenPane = new Pane(el("div", { id: "hidden" }), "the hidden callees");
const boundsPane = new Pane(el("span", { id: "bounds", class: "estimated" }), "the bounds");
let redraw = () => {};

/** @param {HTMLElement} list @param {string} title @param {Call[]} calls @param {Scale} scale @param {unknown} areCallsEstimated */
function fillCalls(list, title, calls, scale, areCallsEstimated, limit = FIRST_ROWS) {
  if (calls.length === 0) return fill(list, []);
  const isChange = calls[0].before !== undefined;
  const cost = (/** @type {number} */ row) => calls[row].cost - (calls[row].before ?? 0);
  /** @type {import("rows").Column[]} */
  const columns = [
    {
      title: isChange ? "Δ cost" : "Cost",
      width: FIGURE_WIDTH,
      cell: (row) => figure(cost(row), scale, { ...calls[row], isChange }),
    },
    { title: "%", width: SHARE_WIDTH, cell: (row) => share(cost(row), scale, isChange) },
    {
      title: "Calls",
      width: FIGURE_WIDTH,
      cell: (row) => figure(calls[row].calls, COUNT, { isEstimated: areCallsEstimated || calls[row].isEstimated }),
    },
    { title, cell: (row, room) => nameCell(calls[row].other, room) },
  ];
  const { shown, template, room } = layOut(
    columns.filter((own) => own.title !== "Calls" || calls[0].calls !== undefined),
    box.clientWidth,
  );
  const rowFor = (/** @type {Call} */ call, /** @type {number} */ row) =>
    el(
      "div",
      { class: "row", tabindex: 0, role: "button", ...functionListeners(call.other) },
      shown.map((own) => own.cell(row, room)),
    );
  const showAll = () => fillCalls(list, title, calls, scale, areCallsEstimated, Infinity);
  list.style.setProperty("--columns", template);
  fill(list, [
    headRow(shown),
    ...calls.slice(0, limit).map(rowFor),
    calls.length > limit && button(`Show all ${calls.length}`, showAll, { style: "margin: 4px 12px" }),
  ]);
  return list;
}

/** @param {import("costs").FunctionCost} cost @param {import("costs").Costs} costs */
function costLines(cost, { scale, table }) {
  const isNoise = cost.baseSelf !== undefined && cost.self !== cost.baseSelf && !(cost.isReal & 1);
  const remarks = [cost.margin > 0 && `±${amount(cost.margin, scale)}`, isNoise && "within the noise", cost.why].filter(
    Boolean,
  );
  const calls = typeof cost.calls === "number" && `, in ${mark(table.areCallsEstimated)}${countOf(cost.calls, "call")}`;
  return el(
    "p",
    { id: "costs" },
    `Self ${[describe(cost.self, cost.baseSelf, scale, cost.estimated & 1), ...remarks].join(", ")}`,
    boundsPane.element,
    el("br"),
    `Inclusive ${describe(cost.inclusive, cost.baseInclusive, scale, cost.estimated & 2)}`,
    calls,
  );
}

/** @param {number} number */
function actionButtons(number) {
  const target = { function: number };
  const common = ACTIONS.filter((action) => "hlf".includes(action.key));
  return el(
    "p",
    { class: "live" },
    common.map((action) => button(action.text, () => act(action, target), { title: `Key: ${action.key}` })),
    button("More ▾", (event) => openActions(target, below(/** @type {Element} */ (event.target))), { title: "Key: m" }),
  );
}

/** These take the engine another run of the passes. @param {number} number @param {import("costs").Costs} costs */
function loadExtras(number, costs) {
  if (state.selected !== number || !pane.isReady) return;
  const { scale } = costs;
  hiddenPane.load(
    [],
    () => ask("hidden", { function: number }),
    (hidden) => {
      const calls = hidden.function.map((other, row) => ({
        other,
        cost: hidden.cost[row],
        isEstimated: hidden.estimated[row],
      }));
      fillCalls(hiddenPane.element, "Hidden in its self cost", calls, scale, false);
    },
  );
  if (!(costs.of(number).estimated & 1)) return;
  boundsPane.load(
    [],
    () => ask("bounds"),
    (bounds) => {
      const row = rowOf(bounds, number);
      if (row !== undefined)
        boundsPane.element.textContent = `, surely ${amount(bounds.low[row], scale)} to ${amount(bounds.high[row], scale)}`;
    },
  );
}

/** @param {number} number @param {import("costs").Costs} costs @param {Arcs} arcs */
function draw(number, costs, arcs) {
  const cost = costs.of(number);
  const info = functions[number];
  const heading = el("h2", { id: "selected", title: info?.name }, info?.name);
  if (!cost) return fill(box, [heading, el("p", { class: "faint" }, "The passes have left nothing of this function.")]);
  /** @param {"caller" | "callee"} wanted @param {string} title */
  const list = (wanted, title) =>
    fillCalls(
      el("div", { id: `${wanted}s` }),
      title,
      callsOf(arcs, costs, number, wanted),
      costs.scale,
      arcs.areCallsEstimated,
    ) || null;
  const place = el("p", { id: "place", class: "faint" }, [info.object, info.file].filter(Boolean).join("  ·  "));
  fill(box, [
    heading,
    place,
    costLines(cost, costs),
    actionButtons(number),
    list("caller", "Callers"),
    hiddenPane.element,
    list("callee", "Callees"),
  ]);
}

/** @param {[import("costs").Costs, Arcs]} answers */
function accept([costs, arcs]) {
  const number = state.selected;
  const hadFocus = box.contains(document.activeElement);
  redraw = () => draw(number, costs, arcs);
  redraw();
  box.scrollTop = 0;
  if (hadFocus) box.focus();
  if (isLive && state.base < 0 && costs.of(number)) whenIdle(() => loadExtras(number, costs));
}

new ResizeObserver(() => redraw()).observe(box);

onChange(() => {
  const isEmpty = state.selected < 0;
  const hint = () => {
    redraw = () => {};
    fill(box, [
      el(
        "p",
        { class: "faint" },
        "Select a frame or a row to see its callers and callees. The key ? lists the other keys.",
      ),
    ]);
  };
  pane.element.classList.toggle("empty", isEmpty);
  const key = [subject(), state.selected];
  const isNew = isEmpty
    ? pane.load(key, async () => {}, hint)
    : pane.load(key, () => Promise.all([askCosts(), ask("arcs")]), accept);
  if (!isNew) return;
  for (const extra of [hiddenPane, boundsPane]) {
    extra.rest();
    fill(extra.element, []);
  }
});
