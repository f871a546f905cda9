// The keys that work anywhere on the page, and their list.

import { actionsFor, handleActionKey } from "actions";
import { $, control, el } from "dom";
import { isLive } from "engine";
import { functions } from "functions";
import { presentTabs } from "layout";
import { openDialog } from "menu";
import { openPassDialog } from "passes";
import { state, update } from "state";

function showKeys() {
  const keys = [
    ["/", "Search. Enter goes to the next match"],
    [`1 to ${presentTabs().length}`, "Choose a tab"],
    ["Arrows", "Move in the flame graph, a tree or a table"],
    ["Enter", "Zoom in"],
    ["Escape", "Zoom out"],
    ["Alt+Left", "Undo, as the browser's Back"],
    ["m", "The menu for the selection"],
    ...(isLive ? [["a", "Add any pass, such as --time 1.5..2"]] : []),
    ...actionsFor({ function: 0 }).map(({ key, text, help }) => [key, help ? `${text}: ${help}` : text]),
  ];
  openDialog("Keys", [
    el(
      "table",
      {},
      keys.map(([key, text]) => el("tr", {}, el("th", {}, key), el("td", {}, text))),
    ),
  ]);
}

/** @param {string} key @returns {(() => void) | undefined} */
function commandFor(key) {
  const tab = presentTabs()[Number(key) - 1];
  if (tab) return () => update({ tab: tab.name });
  if (key === "/") return () => control("search").focus();
  if (key === "?") return showKeys;
  if (key === "Escape") return () => update({ zoom: [] });
  return key === "a" && isLive ? openPassDialog : undefined;
}

$("help").addEventListener("click", showKeys);
addEventListener("keydown", (event) => {
  const isTyping = /** @type {Element} */ (event.target).closest(
    "dialog, select, textarea, input:not([type=checkbox])",
  );
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  const command = commandFor(event.key);
  if (command) {
    event.preventDefault();
    command();
  } else if (functions[state.selected]) {
    handleActionKey(event, { function: state.selected });
  }
});
