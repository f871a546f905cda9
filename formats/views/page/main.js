// Starts the page. Each part listens to the state by itself, in the order of these imports.

import "layout";
import "search";
import "flame";
import "tree_list";
import "header";
import "table";
import "timeline";
import "details";
import "call_graph";
import "source";
import "changes";
import "history";
import "estimates";
import "passes";
import "export";
import "keys";

import { askFacts, isLive, start } from "engine";
import { startState } from "state";

document.body.classList.toggle("offline", !isLive);
if (start) {
  const { input, base, passes, metric, columns } = start;
  startState({ input, base: base ?? -1, passes, metric, columns, tab: base === null ? "flame" : "changes" });
} else if (isLive) {
  startState({});
} else {
  const { metric, inverted } = await askFacts();
  startState({ metric, inverted });
}
