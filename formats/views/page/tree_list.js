// The call tree as rows that open and close.

import { openActions } from "actions";
import { $, el } from "dom";
import { figure, share } from "figures";
import { Pane } from "pane";
import { FIGURE_WIDTH, Rows, SHARE_WIDTH, nameCell, objectColumn } from "rows";
import { found } from "search";
import { amend, onChange, selecting, state, update, withToggled } from "state";
import { loadTree } from "tree";

/** Nodes with this share of the shown cost start open. */
const HOT_SHARE = 0.1;
const INDENT = 14;
const TWISTY_WIDTH = 16;

const pane = new Pane($("tree-tab"), "the call tree");
let tree = /** @type {import("tree").Tree} */ (null);
/** The rows. An only child stands right below its parent, so that long chains take no room. */
let shown = /** @type {{node: number, level: number, isOpen: boolean, isOnly: boolean}[]} */ ([]);

/** @param {number} node */
const hasChildren = (node) => tree.end[node] > node + 1;
/** @param {number} node */
const choosing = (node) => (node > 0 ? selecting(tree.nodes.function[node], tree.key[node]) : selecting(-1));

/** @param {number} node */
function isOpenByChoice(node) {
  const startsOpen = node === tree.top || (!tree.isInverted && tree.weight[node] >= HOT_SHARE * tree.weight[tree.top]);
  return startsOpen !== state.toggled.includes(tree.key[node]);
}

/** @param {number} chosen */
function listRows(chosen) {
  shown = [];
  const levels = /** @type {number[]} */ ([]);
  for (let node = tree.top; node < tree.end[tree.top]; ) {
    const parent = tree.parent[node];
    const isOnly = node !== tree.top && node === parent + 1 && tree.end[node] === tree.end[parent];
    levels[node] = node === tree.top ? 0 : levels[parent] + (isOnly ? 0 : 1);
    const leadsToChosen = node < chosen && chosen < tree.end[node];
    const isOpen = hasChildren(node) && (leadsToChosen || isOpenByChoice(node));
    shown.push({ node, level: levels[node], isOpen, isOnly });
    node = isOpen ? node + 1 : tree.end[node];
  }
}

/** @param {number} row @param {boolean} wantsOpen */
function setOpen(row, wantsOpen) {
  const { node } = shown[row];
  const toggled = isOpenByChoice(node) === wantsOpen ? state.toggled : withToggled(state.toggled, tree.key[node]);
  amend({ ...choosing(node), toggled });
}

/** @param {MouseEvent} event */
const isOnTwisty = (event) => /** @type {Element} */ (event.target).classList.contains("twisty");
let wasOnTwisty = false;

const rows = new Rows($("tree"), {
  pick(row, event) {
    wasOnTwisty = isOnTwisty(event);
    if (wasOnTwisty) setOpen(row, !shown[row].isOpen);
    else update(choosing(shown[row].node));
  },
  move: (row) => amend(choosing(shown[row].node)),
  open: (row) => (wasOnTwisty ? setOpen(row, !shown[row].isOpen) : update(tree.zoomingTo(shown[row].node))),
  menu(row, event) {
    const { node } = shown[row];
    update(choosing(node));
    if (node > 0) openActions({ function: tree.nodes.function[node] }, event);
  },
  key(row, event) {
    const { node, isOpen } = shown[row];
    wasOnTwisty = false;
    if (event.key === "ArrowRight" && hasChildren(node)) isOpen ? amend(choosing(node + 1)) : setOpen(row, true);
    if (event.key === "ArrowLeft" && node !== tree.top)
      isOpen ? setOpen(row, false) : amend(choosing(tree.parent[node]));
  },
});

/** Deep levels are indented less, so that names keep half the room. @param {number} row @param {number} room */
function nodeCell(row, room) {
  const { node, level, isOpen, isOnly } = shown[row];
  const indent = (room / 2) * Math.tanh((level * INDENT) / (room / 2));
  const sign = !hasChildren(node) ? "" : !isOpen ? "▸" : isOnly ? "↓" : "▾";
  const twisty = el("span", { class: "twisty", style: `margin-left: ${indent}px` }, sign);
  const number = tree.nodes.function[node];
  const cell =
    node === 0 ? el("span", { class: "name" }, twisty, "all") : nameCell(number, room - indent - TWISTY_WIDTH, twisty);
  cell.classList.toggle("match", found?.matches.has(number) === true);
  if (hasChildren(node)) cell.setAttribute("aria-expanded", String(isOpen));
  return cell;
}

/** @returns {import("rows").Column[]} */
function columns() {
  const { total, self, base, baseSelf, scale } = tree.nodes;
  const isChange = base !== undefined;
  /** @param {number[]} costs @param {number[] | undefined} before @param {number} row */
  const valueAt = (costs, before, row) => costs[shown[row].node] - (before?.[shown[row].node] ?? 0);
  /** @param {string} title @param {number[]} costs @param {number[] | undefined} before */
  const figures = (title, costs, before) => ({
    title: isChange ? `Δ ${title.toLowerCase()}` : title,
    width: FIGURE_WIDTH + (isChange ? 20 : 0),
    cell(/** @type {number} */ row) {
      const { node } = shown[row];
      const look = { isEstimated: tree.isEstimated(node), isChange, isReal: isChange && tree.isRealChange(node) };
      return figure(
        costs === self && valueAt(costs, before, row) === 0 ? null : valueAt(costs, before, row),
        scale,
        look,
      );
    },
  });
  return [
    figures(tree.isInverted ? "Cost" : "Inclusive", total, base),
    {
      title: "%",
      width: SHARE_WIDTH,
      cell: (/** @type {number} */ row) => share(valueAt(total, base, row), scale, isChange),
    },
    !tree.isInverted && figures("Self", self, baseSelf),
    { title: tree.isInverted ? "Function, then its callers" : "Function", cell: nodeCell },
    objectColumn((row) => tree.nodes.function[shown[row].node], 1),
  ].filter(Boolean);
}

function draw() {
  const chosen = tree.chosen();
  listRows(chosen);
  rows.show(
    columns(),
    shown.length,
    shown.findIndex(({ node }) => node === Math.max(chosen, tree.top)),
  );
}

onChange(() => {
  if (state.tab !== "tree") return pane.rest();
  loadTree(pane, (answer) => {
    tree = answer;
    rows.chosen = -1;
    draw();
  });
  if (pane.isReady) draw();
});
