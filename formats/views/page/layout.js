// The tabs and their switches, the splitter, and the theme.

import { $, button, control, fill } from "dom";
import { isLive, results, start } from "engine";
import { amend, onChange, refresh, state, update } from "state";

/** @param {string} kind */
const isHeld = (kind) => results.answers.some((answer) => answer.question.ask === kind);

const TABS = [
  { name: "flame", title: "Flame graph", isThere: () => true },
  { name: "tree", title: "Call tree", isThere: () => true },
  { name: "graph", title: "Call graph", isThere: () => true },
  { name: "source", title: "Source", isThere: () => isLive || isHeld("source") },
  { name: "estimates", title: "Estimates", isThere: () => true },
  { name: "changes", title: "Changes", isThere: () => (isLive ? state.base >= 0 : isHeld("changes")) },
  { name: "history", title: "History", isThere: () => Boolean(start?.hasHistory) },
];

export const presentTabs = () => TABS.filter((tab) => tab.isThere());

fill(
  $("tabs"),
  TABS.map(({ name, title }) =>
    button(title, () => update({ tab: name }), { id: `to-${name}`, role: "tab", "aria-controls": `${name}-tab` }),
  ),
);
$("inverted").addEventListener("change", () =>
  update({ inverted: control("inverted").checked, zoom: [], node: 0, toggled: [] }),
);
$("asm").addEventListener("change", () => update({ asm: control("asm").checked }));
$("reset").addEventListener("click", () => update({ zoom: [] }));

/** @param {number} split */
const setSplit = (split) => amend({ split: Math.round(Math.max(0, Math.min(split, 99))) });
$("splitter").addEventListener("pointerdown", (event) => $("splitter").setPointerCapture(event.pointerId));
$("splitter").addEventListener("pointermove", (event) => {
  const { top, height } = $("main").getBoundingClientRect();
  if ($("splitter").hasPointerCapture(event.pointerId)) setSplit((100 * (event.clientY - top)) / height);
});
$("splitter").addEventListener("keydown", (event) => {
  const step = { ArrowUp: -5, ArrowDown: 5 }[event.key];
  if (step) setSplit(state.split + step);
});

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (state.theme ? state.theme === "dark" : systemIsDark.matches);
systemIsDark.addEventListener("change", refresh);
$("theme").addEventListener("click", () => amend({ theme: isDark() ? "light" : "dark" }));

onChange(() => {
  for (const { name, isThere } of TABS) {
    $(`to-${name}`).hidden = !isThere();
    $(`to-${name}`).setAttribute("aria-selected", String(name === state.tab));
    $(`${name}-tab`).hidden = name !== state.tab;
  }
  const showsTree = state.tab === "flame" || state.tab === "tree";
  $("inverting").hidden = $("reset").hidden = !showsTree;
  $("guessed").hidden ||= !showsTree;
  $("disassembling").hidden = state.tab !== "source";
  control("inverted").checked = state.inverted;
  control("asm").checked = state.asm;
  control("reset").disabled = state.zoom.length === 0;
  $("main").style.setProperty("--split", `${state.split}%`);
  $("splitter").setAttribute("aria-valuenow", String(state.split));
  document.documentElement.classList.toggle("dark", isDark());
});
