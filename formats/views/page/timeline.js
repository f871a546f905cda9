// Cost over time, by process and thread. All that was recorded is faint, and what the passes keep is in colour.

import { replacePass } from "actions";
import { $, control, el, fill, penFor, themeColour } from "dom";
import { ask, askFacts, isLive, subject } from "engine";
import { amount, percent } from "figures";
import { Pane } from "pane";
import { Rows } from "rows";
import { amend, onChange, state, update, withToggled } from "state";

/** @typedef {{track: Track, option: string, level: number, threads: Track[]}} Row */

const TITLE_WIDTH = 250;
const TRACK_HEIGHT = 21;
/** A shorter drag, in pixels, is a click. */
const LEAST_DRAG = 4;
const NANOSECONDS = 1e9;
const WHO = ["thread", "process"];

const pane = new Pane($("timeline"), "the timeline");
const presence = new Pane(el("span"), "the facts");
let times = /** @type {Timeline} */ (null);
let shown = /** @type {Row[]} */ ([]);
/** The highest bin of any process or thread. They share a scale. */
let peak = 1;
let drag = /** @type {{from: number, to: number}} */ (null);
let wasDragged = false;

/** @param {Track[]} tracks */
const peakOf = (tracks) =>
  tracks.reduce((most, track) => track.bins.reduce((own, cost) => Math.max(own, Math.abs(cost)), most), 1);
const trackWidth = () => $("tracks").clientWidth - TITLE_WIDTH;
/** @param {number} time */
const xOf = (time) => ((time - times.start) / (times.end - times.start)) * trackWidth();

function listRows() {
  const threadsOf = /** @type {Map<number, Track[]>} */ (new Map(times.processes.map((process) => [process.id, []])));
  const loose = /** @type {Track[]} */ ([]);
  const hasProcesses = times.processes.length > 1 && times.processes.some((process) => process.id !== null);
  for (const thread of times.threads) ((hasProcesses && threadsOf.get(thread.process)) || loose).push(thread);
  /** @param {number} level */
  const threadRow = (level) => (/** @type {Track} */ track) =>
    /** @type {Row} */ ({ track, option: "thread", level, threads: [] });
  shown = [{ track: { ...times.whole[0], title: "All" }, option: "", level: 0, threads: [] }];
  for (const track of hasProcesses ? times.processes : []) {
    const threads = threadsOf.get(track.id).length > 1 ? threadsOf.get(track.id) : [];
    shown.push({ track, option: "process", level: 0, threads });
    if (state.opened.includes(track.id)) shown = shown.concat(threads.map(threadRow(1)));
  }
  if (loose.length > 1 || hasProcesses) shown = shown.concat(loose.map(threadRow(0)));
}

/** @param {Row} row */
const isKeptAlone = ({ track, option }) =>
  state.passes.some(([own, value]) => own === option && value === track.pattern);

/** A second click lets go. @param {number} index */
function keepAlone(index) {
  const row = shown[index];
  replacePass(WHO, row.option, isKeptAlone(row) ? "" : row.track.pattern);
}

/** @param {number} index */
const toggle = (index) => amend({ opened: withToggled(state.opened, shown[index].track.id) });

const rows = new Rows(
  $("tracks"),
  {
    pick(index, event) {
      if (wasDragged) return;
      if (/** @type {Element} */ (event.target).classList.contains("twisty") && shown[index].threads.length > 0)
        toggle(index);
      else keepAlone(index);
    },
    move: (index) => rows.show(COLUMNS, shown.length, index),
    key(index, event) {
      const isOpen = state.opened.includes(shown[index].track.id);
      if (event.key === "Enter") keepAlone(index);
      if (shown[index].threads.length > 0 && event.key === (isOpen ? "ArrowLeft" : "ArrowRight")) toggle(index);
    },
  },
  false,
);

/** @param {number} index */
function titleCell(index) {
  const { track, level, threads } = shown[index];
  const sign = threads.length === 0 ? "" : state.opened.includes(track.id) ? "▾" : "▸";
  const title = `${track.title}: ${amount(track.total, times.scale)}, of which ${amount(track.keptTotal, times.scale)} is kept`;
  return el(
    "span",
    { title, class: track.keptTotal === 0 ? "faint" : "", style: `padding-left: ${6 + 14 * level}px` },
    el("span", { class: "faint", style: "float: right" }, percent(track.total, times.scale.whole)),
    el("span", { class: "twisty" }, sign),
    track.title,
  );
}

/** @param {number} index */
function trackCell(index) {
  const { track } = shown[index];
  const canvas = /** @type {HTMLCanvasElement} */ (el("canvas"));
  const pen = penFor(canvas, trackWidth(), TRACK_HEIGHT);
  const binWidth = trackWidth() / times.binCount;
  const highest = index === 0 ? peakOf([track]) : peak;
  for (const [bins, colour] of /** @type {[number[], string][]} */ ([
    [track.bins, "bar"],
    [track.keptBins, "accent"],
  ])) {
    pen.beginPath();
    bins.forEach((cost, bin) => {
      const height = Math.max((Math.abs(cost) / highest) * (TRACK_HEIGHT - 2), 1);
      if (cost !== 0)
        pen.rect((track.firstBin + bin) * binWidth, TRACK_HEIGHT - 1 - height, Math.max(binWidth, 1), height);
    });
    pen.fillStyle = themeColour(colour);
    pen.fill();
  }
  return canvas;
}

const COLUMNS = [
  { title: "", width: TITLE_WIDTH, cell: titleCell },
  { title: "", cell: trackCell },
];

/** Enough of them to tell times this far apart. @param {number} step In nanoseconds. */
const decimalsFor = (step) => Math.min(Math.max(Math.ceil(-Math.log10(step / NANOSECONDS)), 0), 9);

function drawAxis() {
  const LEAST_TICK_DISTANCE = 90;
  const least = Math.max(
    ((times.end - times.start) * LEAST_TICK_DISTANCE) / Math.max(trackWidth(), LEAST_TICK_DISTANCE),
    1,
  );
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((own) => own >= least);
  const ticks = [];
  for (let time = Math.ceil(times.start / step) * step; time < times.end; time += step)
    ticks.push(el("span", { style: `left: ${xOf(time)}px` }, `${(time / NANOSECONDS).toFixed(decimalsFor(step))} s`));
  fill($("axis"), ticks);
}

function drawRange() {
  const hasRange = state.passes.some(([option]) => option === "time") && times.keptStart !== undefined;
  const ends = drag ? [drag.from, drag.to] : [xOf(times.keptStart), xOf(times.keptEnd)];
  $("range").hidden = !drag && !hasRange;
  $("range").style.left = `${TITLE_WIDTH + Math.min(...ends)}px`;
  $("range").style.width = `${Math.abs(ends[1] - ends[0])}px`;
}

let drawn = /** @type {unknown[]} */ ([]);
function draw() {
  const key = [times, state.opened, state.theme, trackWidth()];
  if (key.every((part, at) => part === drawn[at])) return;
  drawn = key;
  listRows();
  const kept = shown.findIndex(isKeptAlone);
  const hasFocus = document.activeElement === rows.element && rows.chosen < shown.length;
  rows.show(COLUMNS, shown.length, kept < 0 && hasFocus ? rows.chosen : kept);
  drawAxis();
  drawRange();
}

/** @param {PointerEvent} event */
const xAt = (event) =>
  Math.max(0, Math.min(event.clientX - $("tracks").getBoundingClientRect().left - TITLE_WIDTH, trackWidth()));

$("timeline").addEventListener("pointerdown", (event) => {
  const target = /** @type {Element} */ (event.target);
  wasDragged = false;
  if (event.button === 0 && times && target.closest("canvas, #axis")) drag = { from: xAt(event), to: xAt(event) };
});
addEventListener("pointermove", (event) => {
  if (!drag) return;
  drag.to = xAt(event);
  wasDragged ||= Math.abs(drag.to - drag.from) >= LEAST_DRAG;
  if (wasDragged) drawRange();
});
addEventListener("pointerup", () => {
  if (!drag) return;
  const [left, right] = [Math.min(drag.from, drag.to), Math.max(drag.from, drag.to)];
  drag = null;
  if (!wasDragged || left === right) return drawRange();
  const perPixel = (times.end - times.start) / trackWidth();
  const seconds = (/** @type {number} */ x) =>
    ((times.start + x * perPixel) / NANOSECONDS).toFixed(decimalsFor(perPixel));
  replacePass(["time"], "time", `${seconds(left)}..${seconds(right)}`);
});

$("timeline").style.setProperty("--titles", `${TITLE_WIDTH}px`);
$("fit").addEventListener("click", () => update({ fitsKept: !state.fitsKept }));
new ResizeObserver(() => pane.isReady && draw()).observe($("axis"));

function keepUp() {
  if ($("timeline").hidden) return pane.rest();
  control("fit").setAttribute("aria-pressed", String(state.fitsKept));
  pane.load(
    [subject(), state.fitsKept],
    () => ask("timeline", { fitsKept: state.fitsKept }),
    (answer) => {
      times = answer;
      peak = peakOf([...(times.processes.length > 1 ? times.processes : []), ...times.threads]);
      draw();
    },
  );
  if (pane.isReady) draw();
}

onChange(() => {
  if (!isLive) return;
  presence.load([state.input, state.base], askFacts, (facts) => {
    $("timeline").hidden = !facts.hasTimes;
    keepUp();
  });
  if (presence.isReady) keepUp();
});
