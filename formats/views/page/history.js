// What `profkit trend` shows of a database.

import { elementFor } from "changes";
import { $, button, el, fill } from "dom";
import { ask } from "engine";
import { functions } from "functions";
import { Pane } from "pane";
import { onChange, state, update } from "state";

const pane = new Pane($("history-tab"), "the history");

/** @param {Answers["history"]} answer */
function draw({ chart, summary, events }) {
  const canFollow = state.selected >= 0 && state.selected !== state.followed;
  const sections = events.flatMap(({ base, input, blocks }) => [
    ...blocks.map((block) => elementFor(block, $("history").clientWidth)),
    button("Compare before and after", () => update({ base, input, tab: "changes", by: "function" })),
  ]);
  fill($("history"), [
    el("p", { class: "strong" }, summary),
    canFollow && button("Follow the selected function", () => update({ followed: state.selected })),
    state.followed >= 0 && button("Show the total", () => update({ followed: -1 })),
    el("img", { src: `data:image/svg+xml,${encodeURIComponent(chart)}`, alt: summary }),
    ...sections,
  ]);
}

onChange(() => {
  if (state.tab !== "history") return pane.rest();
  const narrowed = functions[state.followed] ? { function: state.followed } : {};
  pane.load([state.passes, state.metric, state.followed, state.selected], () => ask("history", narrowed), draw);
});
