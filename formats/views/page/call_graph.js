// The call graph around a function: its callers to the left, and its callees to the right.

import { functionListeners } from "actions";
import { colourOf, colourOfChange } from "colours";
import { askCosts, callsOf, shownFunction, weightOf } from "costs";
import { $, fill, svg } from "dom";
import { ask, subject } from "engine";
import { amount, countOf, describe, mark, plus } from "figures";
import { fitted, functions } from "functions";
import { Pane } from "pane";
import { onChange, state } from "state";

/** @typedef {import("costs").Costs} Costs */
/** @typedef {{number: number, x: number, y: number}} Box */
/** `from` is the function that is nearer to the centre. @typedef {import("costs").Call & {from: number}} Edge */

const BOX_HEIGHT = 36;
const ROW_HEIGHT = 46;
const GAP = 84;
const MARGIN = 12;
const LEAST_BOX_WIDTH = 150;
const WIDEST_BOX = 420;
const THICKEST_EDGE = 9;

const box = $("graph");
const pane = new Pane($("graph-tab"), "the call graph");
let redraw = () => {};

/** The dearest functions at each distance from the centre, on one side.
 * @param {Arcs} arcs @param {Costs} costs @param {number} centre @param {"caller" | "callee"} side
 * @param {{depth: number, rows: number}} room */
function layersOf(arcs, costs, centre, side, { depth, rows }) {
  const layers = [];
  const seen = new Set([centre]);
  for (let inner = [centre]; layers.length < depth; inner = layers.at(-1).numbers) {
    const edges = inner.flatMap((from) => callsOf(arcs, costs, from, side).map((call) => ({ ...call, from })));
    const fresh = edges.filter((edge) => !seen.has(edge.other)).sort((a, b) => weightOf(b) - weightOf(a));
    const all = [...new Set(fresh.map((edge) => edge.other))];
    // Each stands near the function that leads to it, so that few edges cross.
    const rank = (/** @type {number} */ number) => inner.indexOf(fresh.find((edge) => edge.other === number).from);
    const numbers = all.slice(0, rows).sort((a, b) => rank(a) - rank(b));
    for (const number of numbers) seen.add(number);
    layers.push({
      numbers,
      edges: fresh.filter((edge) => numbers.includes(edge.other)),
      leftOut: all.length - numbers.length,
    });
  }
  return layers;
}

/** @param {Box} place @param {number} width @param {Costs} costs @param {boolean} isCentre */
function drawBox({ number, x, y }, width, costs, isCentre) {
  const INSET = 6;
  const { inclusive, baseInclusive, estimated, isReal } = costs.of(number);
  const colour = baseInclusive === undefined ? colourOf(number) : colourOfChange(inclusive, baseInclusive, isReal & 2);
  const line = (/** @type {string[]} */ spellings, /** @type {number} */ dy) =>
    svg("text", { x: x + INSET, y: y + dy }, fitted(spellings, width - 2 * INSET, 12));
  return svg(
    "g",
    { class: isCentre ? "node centre" : "node", tabindex: 0, role: "button", ...functionListeners(number) },
    svg("title", {}, functions[number].name),
    svg("rect", { x, y, width, height: BOX_HEIGHT, rx: 5, fill: colour }),
    line(functions[number].spellings, 15),
    line([describe(inclusive, baseInclusive, costs.scale, estimated & 2)], 30),
  );
}

/** Its cost stands at the outer end, if `isLabelled`.
 * @param {Edge} edge @param {{x: number, y: number}} inner @param {{x: number, y: number}} outer
 * @param {number} share @param {Scale} scale @param {boolean} isLabelled */
function drawEdge(edge, inner, outer, share, scale, isLabelled) {
  const middle = (inner.x + outer.x) / 2;
  const isLeft = outer.x < inner.x;
  const value = edge.cost - (edge.before ?? 0);
  const label = mark(edge.isEstimated) + (edge.before === undefined ? "" : plus(value)) + amount(value, scale);
  const d = `M${inner.x},${inner.y} C${middle},${inner.y} ${middle},${outer.y} ${outer.x},${outer.y}`;
  const calls = typeof edge.calls === "number" ? `, ${mark(edge.isEstimated)}${countOf(edge.calls, "call")}` : "";
  return [
    svg(
      "path",
      { d, class: edge.isEstimated ? "estimated" : "", "stroke-width": 1 + THICKEST_EDGE * Math.min(share, 1) },
      svg("title", {}, describe(edge.cost, edge.before, scale, edge.isEstimated) + calls),
    ),
    isLabelled &&
      svg(
        "text",
        { class: "cost", x: outer.x + (isLeft ? 4 : -4), y: outer.y - 5, "text-anchor": isLeft ? "start" : "end" },
        label,
      ),
  ];
}

/** @param {Costs} costs @param {Arcs} arcs */
function draw(costs, arcs) {
  const LEAST_ROWS = 4;
  const centre = shownFunction(costs);
  const span = box.clientWidth - 2 * MARGIN + GAP;
  const depth = Math.max(1, Math.min(Math.floor((span / (LEAST_BOX_WIDTH + GAP) - 1) / 2), 2));
  const width = Math.min(span / (2 * depth + 1) - GAP, WIDEST_BOX);
  const rows = Math.max(Math.floor((box.clientHeight - 3 * MARGIN) / ROW_HEIGHT), LEAST_ROWS);
  const height = Math.max(box.clientHeight, rows * ROW_HEIGHT + 3 * MARGIN);
  /** @param {number[]} numbers @param {number} column Counted from the centre. @returns {Box[]} */
  const place = (numbers, column) =>
    numbers.map((number, row) => ({
      number,
      x: (box.clientWidth - width) / 2 + column * (width + GAP),
      y: (height - numbers.length * ROW_HEIGHT) / 2 + row * ROW_HEIGHT,
    }));

  const [middle] = place([centre], 0);
  const whole = Math.max(Math.abs(costs.of(centre).inclusive), Math.abs(costs.of(centre).baseInclusive ?? 0), 1);
  const lines = [];
  const boxes = [drawBox(middle, width, costs, true)];
  for (const [side, sign] of /** @type {const} */ ([
    ["caller", -1],
    ["callee", 1],
  ])) {
    let inner = [middle];
    for (const [distance, layer] of layersOf(arcs, costs, centre, side, { depth, rows }).entries()) {
      const outer = place(layer.numbers, sign * (distance + 1));
      /** @param {Box[]} column @param {number} number @param {boolean} isRight */
      const end = (column, number, isRight) => {
        const { x, y } = column.find((own) => own.number === number);
        return { x: x + (isRight ? width : 0), y: y + BOX_HEIGHT / 2 };
      };
      for (const edge of layer.edges) {
        const isDearest = layer.edges.find((own) => own.other === edge.other) === edge;
        lines.push(
          ...drawEdge(
            edge,
            end(inner, edge.from, sign > 0),
            end(outer, edge.other, sign < 0),
            weightOf(edge) / whole,
            costs.scale,
            isDearest,
          ),
        );
      }
      boxes.push(...outer.map((own) => drawBox(own, width, costs, false)));
      if (layer.leftOut > 0)
        boxes.push(svg("text", { x: outer[0].x, y: outer.at(-1).y + ROW_HEIGHT + 6 }, `and ${layer.leftOut} more`));
      inner = outer;
    }
  }
  const hadFocus = box.contains(document.activeElement);
  fill(box, [svg("svg", { width: box.clientWidth, height }, lines, boxes)]);
  if (hadFocus) boxes[0].focus();
}

new ResizeObserver(() => pane.isReady && redraw()).observe(box);

onChange(() => {
  if (state.tab !== "graph") return pane.rest();
  pane.load(
    [subject(), state.selected],
    () => Promise.all([askCosts(), ask("arcs")]),
    ([costs, arcs]) => {
      redraw = () => draw(costs, arcs);
      redraw();
    },
  );
});
