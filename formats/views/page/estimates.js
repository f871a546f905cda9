// Which figures are estimates, what they can be at least and at most, and how to record so that they are exact.

import { functionLink } from "changes";
import { $, button, el, fill } from "dom";
import { Outdated, ask, askFacts, isLive, subject } from "engine";
import { showText } from "export";
import { countOf, figure } from "figures";
import { Pane, causeOf } from "pane";
import { onChange, state } from "state";

const ROWS_SHOWN = 30;
const pane = new Pane($("estimates-tab"), "the bounds");

/** @param {string[]} titles @param {number[]} numbers @param {(row: number) => HTMLElement[]} figuresOf */
function functionTable(titles, numbers, figuresOf) {
  const head = el(
    "tr",
    {},
    titles.map((title) => el("th", { class: "figure" }, title)),
    el("th", {}, "Function"),
  );
  const room = $("estimates").clientWidth / 2;
  const rows = numbers
    .slice(0, ROWS_SHOWN)
    .map((number, row) => el("tr", {}, figuresOf(row), el("td", {}, functionLink(number, room))));
  const more =
    numbers.length > ROWS_SHOWN && el("p", { class: "faint" }, `and ${countOf(numbers.length - ROWS_SHOWN, "other")}`);
  return [el("table", {}, head, rows), more];
}

async function boundsPart() {
  const heading = el("h3", {}, "The least and the most that each self cost can be");
  try {
    const bounds = await ask("bounds");
    const [{ self, scale }] = bounds.columns;
    if (self.length === 0) return [];
    /** @param {number} row */
    const figures = (row) =>
      [bounds.low, self, bounds.high].map((own) => figure(own[row], scale, { isEstimated: own === self, tag: "td" }));
    return [heading, ...functionTable(["Least", "Estimate", "Most"], bounds.function, figures)];
  } catch (error) {
    if (error instanceof Outdated) throw error;
    return [heading, el("p", {}, `There are no bounds: ${causeOf(error)}.`)];
  }
}

async function advicePart() {
  const advice = await ask("advice");
  const cost = (/** @type {number} */ row) => [figure(advice.cost[row], advice.scale, { tag: "td" })];
  const doubts =
    advice.function.length === 0
      ? []
      : [
          el("h3", {}, "The hidden functions in which the graph does not tell which caller led to which callee"),
          ...functionTable(["Cost"], advice.function, cost),
        ];
  const copy = button("Copy", () => showText("The command for an exact recording", advice.command));
  return {
    command: [el("h3", {}, "For exact figures, record again with this command ", copy), el("pre", {}, advice.command)],
    doubts,
  };
}

async function content() {
  const [summary, facts] = await Promise.all([ask("summary"), askFacts()]);
  const sentences = [
    summary.estimated
      ? `Estimated, as the recording does not tell: ${summary.estimated}. Such figures have a ~.`
      : "No self cost is estimated.",
    ...summary.caveats,
    facts.isGraph &&
      "A call graph holds no call paths, so those in the flame graph and the call tree are estimated where it leaves a choice.",
    !isLive &&
      summary.estimated &&
      "profkit view, or profkit top --bounds and profkit fold --explain, give the bounds and the way to an exact recording.",
    isLive && state.base >= 0 && facts.isGraph && "What follows is of the new side.",
  ];
  const text = sentences.map((own) => own && el("p", {}, own));
  if (!isLive || !facts.isGraph) return text;
  const [{ command, doubts }, bounds] = await Promise.all([advicePart(), boundsPart()]);
  return [...text, ...command, ...bounds, ...doubts];
}

onChange(() => {
  if (state.tab !== "estimates") return pane.rest();
  pane.load([subject()], content, (elements) => fill($("estimates"), elements));
});
