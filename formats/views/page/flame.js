// The flame graph, with its base at the top.

import { openActions } from "actions";
import { FRAME_INK, MATCH, NEUTRAL, VEIL, colourOf, colourOfChange } from "colours";
import { $, penFor, themeColour } from "dom";
import { fitted, functions } from "functions";
import { Pane } from "pane";
import { found } from "search";
import { amend, onChange, selecting, state, update } from "state";
import { loadTree } from "tree";

const ROW_HEIGHT = 18;
const FONT_SIZE = 12;
const LEAST_WIDTH = 0.4;
const LEAST_LABELLED_WIDTH = 22;
/** Of the zoomed frame, that stay in sight. */
const CALLERS_SHOWN = 2;

const box = $("flame");
const canvas = /** @type {HTMLCanvasElement} */ ($("canvas"));
const pane = new Pane($("flame-tab"), "the flame graph");
let tree = /** @type {import("tree").Tree} */ (null);
let chosen = -1;

/** In pixels. The callers of the zoomed frame fill the width. @param {number} node */
function spanOf(node) {
  if (node <= tree.top) return { x: 0, width: box.clientWidth };
  const scale = box.clientWidth / (tree.weight[tree.top] || 1);
  return { x: (tree.left[node] - tree.left[tree.top]) * scale, width: tree.weight[node] * scale };
}

/** Those that are wide enough to see. @param {number} lastDepth */
function visibleNodes(lastDepth) {
  const nodes = [0, ...tree.pathTo(tree.top)];
  const leastWeight = (LEAST_WIDTH * tree.weight[tree.top]) / box.clientWidth;
  for (let node = tree.top + 1; node < tree.end[tree.top]; ) {
    const isVisible = tree.weight[node] >= leastWeight && tree.nodes.depth[node] <= lastDepth;
    if (isVisible) nodes.push(node);
    node = isVisible ? node + 1 : tree.end[node];
  }
  return nodes;
}

/** @param {number} node */
function colourFor(node) {
  const { function: numbers, total, base } = tree.nodes;
  if (node === 0) return NEUTRAL;
  if (found?.matches.has(numbers[node])) return MATCH;
  return base ? colourOfChange(total[node], base[node], tree.isRealChange(node)) : colourOf(numbers[node]);
}

/** @param {CanvasRenderingContext2D} pen @param {number} node */
function drawFrame(pen, node) {
  const LABEL_INSET = 3;
  const number = tree.nodes.function[node];
  const { x, width } = spanOf(node);
  const y = tree.nodes.depth[node] * ROW_HEIGHT - box.scrollTop;
  const isFaded = node < tree.top || (found !== null && !found.matches.has(number));
  for (const colour of isFaded ? [colourFor(node), VEIL] : [colourFor(node)]) {
    pen.fillStyle = colour;
    pen.fillRect(x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
  }
  pen.fillStyle = FRAME_INK;
  if (number === state.selected) pen.fillRect(x, y + ROW_HEIGHT - 3, Math.max(width - 1, 1), 2);
  if (width < LEAST_LABELLED_WIDTH) return;
  const label = fitted(node === 0 ? ["all"] : functions[number].spellings, width - 2 * LABEL_INSET, FONT_SIZE);
  pen.fillText(label, x + LABEL_INSET, y + FONT_SIZE + 1);
}

function draw() {
  if (!tree || box.clientWidth === 0) return;
  const [width, height] = [box.clientWidth, box.clientHeight];
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = penFor(canvas, width, height);
  pen.font = `${FONT_SIZE}px system-ui, sans-serif`;
  const { depth } = tree.nodes;
  for (const node of visibleNodes((box.scrollTop + height) / ROW_HEIGHT)) {
    if ((depth[node] + 1) * ROW_HEIGHT > box.scrollTop) drawFrame(pen, node);
  }
  if (chosen < 0) return;
  const span = spanOf(chosen);
  pen.strokeStyle = themeColour("ink");
  pen.lineWidth = 2;
  pen.strokeRect(span.x + 1, depth[chosen] * ROW_HEIGHT - box.scrollTop, Math.max(span.width - 2, 2), ROW_HEIGHT - 1);
}

function fitHeight() {
  if (!tree) return;
  const { depth } = tree.nodes;
  const deepest = visibleNodes(Infinity).reduce((most, node) => Math.max(most, depth[node]), depth[chosen] ?? 0);
  $("extent").style.height = `${Math.max((deepest + 1) * ROW_HEIGHT - box.clientHeight, 0)}px`;
  canvas.style.height = `${box.clientHeight}px`;
}

/** @param {number} node */
function say(node) {
  const help = "Click selects, double-click zooms, and right-click opens the menu.";
  const absent = state.selected >= 0 ? "The selected function has no frame here that is large enough to draw." : help;
  $("status").textContent = node < 0 ? absent : tree.describe(node);
}

function showChoice() {
  const before = chosen;
  chosen = tree.chosen();
  if (chosen !== before && chosen >= 0) {
    fitHeight();
    const y = tree.nodes.depth[chosen] * ROW_HEIGHT;
    // A frame that is partly in sight stays put, or a double-click would miss it.
    if (y + ROW_HEIGHT <= box.scrollTop || y >= box.scrollTop + box.clientHeight)
      box.scrollTop = y - box.clientHeight / 2;
  }
  say(chosen);
  draw();
}

/** @param {import("tree").Tree} answer */
function accept(answer) {
  const hasMoved = !tree || tree.key[tree.top] !== answer.key[answer.top] || tree.isInverted !== answer.isInverted;
  tree = answer;
  chosen = -1;
  fitHeight();
  if (hasMoved) box.scrollTop = (tree.nodes.depth[tree.top] - CALLERS_SHOWN) * ROW_HEIGHT;
  showChoice();
}

/** @param {MouseEvent} event */
function nodeAt(event) {
  if (!pane.isReady) return -1;
  const depth = Math.floor((event.offsetY + box.scrollTop) / ROW_HEIGHT);
  const isHit = (/** @type {number} */ node) => {
    if (tree.nodes.depth[node] !== depth) return false;
    const { x, width } = spanOf(node);
    return event.offsetX >= x && event.offsetX < x + width;
  };
  return visibleNodes(depth).find(isHit) ?? -1;
}

/** @param {number} node */
const choosing = (node) => (node > 0 ? selecting(tree.nodes.function[node], tree.key[node]) : selecting(-1));

/** @param {string} key */
function neighbour(key) {
  const from = Math.max(chosen, 0);
  if (key === "ArrowUp") return tree.parent[from];
  if (key === "ArrowDown")
    return from < tree.top ? tree.pathTo(tree.top)[tree.nodes.depth[from]] : tree.children(from)[0];
  const level = visibleNodes(tree.nodes.depth[from]).filter(
    (node) => tree.nodes.depth[node] === tree.nodes.depth[from],
  );
  return key === "ArrowRight" ? level.find((node) => node > from) : level.filter((node) => node < from).at(-1);
}

box.addEventListener("keydown", (event) => {
  if (!pane.isReady || event.altKey) return;
  if (event.key === "Enter" && chosen >= 0) update(tree.zoomingTo(chosen));
  if (!event.key.startsWith("Arrow")) return;
  event.preventDefault();
  const node = neighbour(event.key);
  if (node !== undefined) amend(choosing(node));
});

// The first click of two may change the page around the graph, so the second goes by what the first has chosen.
let clicked = -1;
canvas.addEventListener("click", (event) => {
  if (event.detail === 1) clicked = nodeAt(event);
  if (clicked < 0 || !pane.isReady || event.detail > 2) return;
  update(event.detail === 2 ? tree.zoomingTo(clicked) : choosing(clicked));
});
canvas.addEventListener("contextmenu", (event) => {
  const node = nodeAt(event);
  if (node <= 0) return;
  event.preventDefault();
  update(choosing(node));
  openActions({ function: tree.nodes.function[node] }, event);
});
canvas.addEventListener("pointermove", (event) => pane.isReady && say(nodeAt(event) < 0 ? chosen : nodeAt(event)));
canvas.addEventListener("pointerleave", () => pane.isReady && say(chosen));
box.addEventListener("scroll", draw);
new ResizeObserver(() => {
  fitHeight();
  draw();
}).observe(box);

onChange(() => {
  if (state.tab !== "flame") return pane.rest();
  loadTree(pane, accept);
  if (pane.isReady) showChoice();
});
