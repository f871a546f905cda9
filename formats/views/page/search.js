// The search: which functions match, what their stacks cost, and going from one to the next.

import { addPass } from "actions";
import { askCosts } from "costs";
import { $, button, control, el, fill } from "dom";
import { ask, isLive, results, subject } from "engine";
import { countOf, describe } from "figures";
import { functions } from "functions";
import { Pane } from "pane";
import { costOfMatches, matcherFor, unpackIndex } from "stack_index";
import { amend, onChange, refresh, selecting, state, update } from "state";

/** @typedef {{matches: Set<number>, inOrder: number[], pattern?: string, cost?: string}} Found */
/** Null without a search. */
export let found = /** @type {Found} */ (null);

/** The cost takes a pass, so it waits for a pause in typing. */
const TYPING_PAUSE = 150;
const matching = new Pane($("found"), "the matches");
const measuring = new Pane(el("span"), "their cost");
const box = control("search");
let index = /** @type {Promise<StackIndex>} */ (null);
let stepWhenFound = 0;

/** @param {string} text */
const offlineMatcher = (text) =>
  matcherFor(
    text,
    functions.map((own) => own.recorded),
  );

/** @param {string} text @returns {Promise<Found>} */
async function find(text) {
  // The server searches the functions that the page has heard of.
  const costs = await askCosts();
  const answer = isLive ? await ask("search", { text }) : null;
  const isMatch = isLive ? null : offlineMatcher(text);
  const numbers = answer?.matches ?? [...functions.keys()].filter((number) => isMatch(functions[number].recorded));
  const inOrder = numbers
    .filter(costs.of)
    .sort((a, b) => Math.abs(costs.of(b).inclusive) - Math.abs(costs.of(a).inclusive));
  return { matches: new Set(inOrder), inOrder, pattern: answer?.pattern };
}

/** What --focus would keep. @param {Found} wanted */
async function measure(wanted) {
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE));
  if (wanted !== found) return "";
  const all = await ask("summary");
  if (isLive) {
    const kept = await ask("summary", { passes: [...state.passes, ["focus", wanted.pattern]] });
    return describe(kept.total, kept.base, all.scale, kept.isTotalEstimated);
  }
  const stacks = await (index ??= unpackIndex(results.stackIndex));
  /** @param {string} metric */
  const cost = (metric) => costOfMatches(stacks, offlineMatcher(state.search), metric);
  const isDiff = all.base !== undefined;
  return describe(
    cost(isDiff ? "new" : all.scale.name),
    isDiff ? cost("base") : undefined,
    all.scale,
    stacks.isEstimated,
  );
}

/** @param {number} by */
function step(by) {
  stepWhenFound = matching.isReady ? 0 : by;
  if (!matching.isReady) return;
  const all = found.inOrder;
  const at = all.indexOf(state.selected);
  if (all.length > 0) update({ ...selecting(all.at(at < 0 ? Math.min(by, 0) : (at + by) % all.length)), zoom: [] });
}

function show() {
  const count = found.inOrder.length;
  const at = found.inOrder.indexOf(state.selected);
  const text = count === 0 ? "No function matches" : `${at < 0 ? "" : `${at + 1} of `}${countOf(count, "function")}`;
  const key = JSON.stringify([text, found.cost, found.pattern]);
  if ($("found").dataset.shown === key) return;
  $("found").dataset.shown = key;
  const offersPasses = isLive && count > 0;
  /** @param {string} option */
  const apply = (option) => () => {
    addPass(option, [found.pattern]);
    amend({ search: "" });
  };
  fill($("found"), [
    offersPasses && button("Hide all", apply("hide-function")),
    offersPasses && button("Focus", apply("focus")),
    el(
      "span",
      { title: "Enter goes to the next, and Shift+Enter back" },
      text,
      found.cost && ` on stacks of ${found.cost}`,
    ),
  ]);
}

/** @param {Found} answer */
function accept(answer) {
  found = answer;
  measuring.rest();
  if (answer.inOrder.length > 0) {
    measuring.load(
      [],
      () => measure(answer),
      (cost) => {
        answer.cost = cost;
        if (answer === found) show();
      },
    );
  }
  refresh();
  if (stepWhenFound) step(stepWhenFound);
}

/** @param {string} text */
function clear(text) {
  found = null;
  stepWhenFound = 0;
  measuring.rest();
  $("found").dataset.shown = "";
  $("found").textContent = text;
}

box.addEventListener("input", () => (state.search && box.value ? amend : update)({ search: box.value }));
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && state.search) step(event.shiftKey ? -1 : 1);
  if (event.key === "Escape") box.blur();
});

// This runs before those that show the matches, since they import it.
onChange(() => {
  if (box.value !== state.search) box.value = state.search;
  if (!state.search) {
    matching.rest();
    return clear("");
  }
  const fail = (/** @type {string} */ cause) => {
    clear(cause);
    refresh();
  };
  matching.load([subject(), state.search], () => find(state.search), accept, fail);
  if (matching.isReady) show();
});
