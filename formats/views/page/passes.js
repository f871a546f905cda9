// The row of passes, and the ways to add one that need no selection.

import { addPass, keepOnly } from "actions";
import { $, button, el, fill } from "dom";
import { ask, askFacts, isLive, start, subject } from "engine";
import { amount, describe, percent } from "figures";
import { below, openDialog, openMenu } from "menu";
import { Pane, attempt, whenIdle } from "pane";
import { onChange, state, update } from "state";

const list = new Pane($("passes"), "the passes");
const presetPane = new Pane($("presets"), "the presets");
let effects = /** @type {Pane[]} */ ([]);
let presets = /** @type {Answers["presets"]["presets"]} */ ([]);
/** The button to give the focus to, once the row is drawn again. */
let focusNext = "";

/** @param {number} from @param {number | null} to Null removes it. @param {string} focus */
function movePass(from, to, focus) {
  const passes = [...state.passes];
  const [pass] = passes.splice(from, 1);
  if (to !== null) passes.splice(to, 0, pass);
  focusNext = focus;
  update({ passes });
}

/** @param {Answers["effect"]} effect */
function effectText({ scale, moved, dropped, isEstimated }) {
  if (moved === 0 && dropped === 0) return "moved no cost";
  return `${dropped === 0 ? "moved" : "dropped"} ${describe(dropped || moved, undefined, scale, isEstimated)}`;
}

/** @param {Pass} pass @param {number} place */
function chipFor([option, value], place) {
  const text = `--${option} ${value}`.trim();
  const effect = new Pane(
    el("span", { class: "effect faint", title: state.base >= 0 ? "In the first run of the new side" : null }, "…"),
    "its effect",
  );
  effects.push(effect);
  /** @param {string} sign @param {string} name @param {number | null} to */
  const mover = (sign, name, to) =>
    button(sign, () => movePass(place, to, `${name}-${to ?? place}`), {
      id: `${name}-${place}`,
      class: "plain",
      title: name,
      "aria-label": `${name}: ${text}`,
    });
  return el(
    "li",
    { class: "chip" },
    el("code", { title: text }, text),
    effect.element,
    place > 0 && mover("◂", "earlier", place - 1),
    place + 1 < state.passes.length && mover("▸", "later", place + 1),
    mover("✕", "remove", null),
  );
}

/** One after the other, since each needs the result of the one before. @param {Pane[]} panes */
function loadEffects(panes, place = 0) {
  if (panes !== effects || place === panes.length) return;
  /** @param {string} text */
  const show = (text) => {
    panes[place].element.textContent = text;
    loadEffects(panes, place + 1);
  };
  panes[place].load(
    [],
    () => ask("effect", { passes: state.passes.slice(0, place + 1) }),
    (effect) => show(effectText(effect)),
    () => show("failed"),
  );
}

/** @param {Facts} facts */
function drawPasses(facts) {
  for (const effect of effects) effect.rest();
  const panes = /** @type {Pane[]} */ ([]);
  effects = panes;
  const applied = facts.applied.map((text) =>
    el("li", { class: "chip applied" }, el("code", { title: `In the file already: ${text}` }, text)),
  );
  fill($("passes"), [...applied, ...(isLive ? state.passes.map(chipFor) : [])]);
  $("passbar").hidden = !isLive && applied.length === 0;
  $("labels").hidden = !facts.groupings.some((by) => by.startsWith("label:"));
  if (focusNext) ($(focusNext) ?? $("add")).focus();
  focusNext = "";
  whenIdle(() => loadEffects(panes));
}

/** @param {string} name */
const placeOfPreset = (name) => state.passes.findIndex(([option, value]) => option === "preset" && value === name);

function drawPresets() {
  /** @param {string} name */
  const toggle = (name) => () =>
    placeOfPreset(name) < 0 ? addPass("preset", [name]) : movePass(placeOfPreset(name), null, "");
  fill($("presets"), [
    presets.length > 0 && el("span", { class: "faint" }, "Hide:"),
    ...presets.map(({ name, help }) => button(name, toggle(name), { title: help, "data-preset": name })),
  ]);
  markPresets();
}

function markPresets() {
  for (const own of $("presets").querySelectorAll("button"))
    own.setAttribute("aria-pressed", String(placeOfPreset(own.dataset.preset) >= 0));
}

export function openPassDialog() {
  const choice = /** @type {HTMLSelectElement} */ (
    el(
      "select",
      { "aria-label": "Pass" },
      start.options.map(({ name }) => el("option", { value: name }, `--${name}`)),
    )
  );
  const value = /** @type {HTMLInputElement} */ (el("input", { "aria-label": "Its value", autofocus: "" }));
  const help = el("p", { class: "faint" });
  function explain() {
    const option = start.options[choice.selectedIndex];
    Object.assign(value, { placeholder: option.value, hidden: !option.value, required: option.value !== "" });
    help.textContent = option.help;
  }
  choice.addEventListener("change", explain);
  explain();
  const run = () => addPass(choice.value, [value.hidden ? "" : value.value]);
  openDialog("Add a pass", [el("div", { style: "justify-content: start" }, choice, value), help], { text: "Add", run });
}

/** @param {string} by */
async function openLabelValues(by) {
  const MOST_VALUES = 30;
  const table = await ask("table", { by });
  const [{ self, scale }] = table.columns;
  const rows = [...self.keys()].filter((row) => table.pattern[row]);
  const items = rows.slice(0, MOST_VALUES).map((row) => ({
    text: table.name[row],
    hint: `${amount(self[row], scale)}, ${percent(self[row], scale.whole)}`,
    run: () => keepOnly(by, table.pattern[row]),
  }));
  const rest =
    rows.length > MOST_VALUES ? [{ text: `List all ${rows.length} in the table`, run: () => update({ by }) }] : [];
  openMenu([`Keep only this ${by}`, ...items, ...rest], below($("labels")));
}

$("add").addEventListener("click", openPassDialog);
$("labels").addEventListener("click", () =>
  attempt(async () => {
    const keys = (await askFacts()).groupings.filter((by) => by.startsWith("label:"));
    openMenu(
      keys.map((by) => ({ text: by.slice("label:".length), hint: "▸", run: () => attempt(() => openLabelValues(by)) })),
      below($("labels")),
    );
  }),
);

let presetInput = -1;
onChange(() => {
  // Without the facts, the passes must still be there to remove.
  list.load([subject()], askFacts, drawPasses, () => drawPasses(/** @type {Facts} */ ({ applied: [], groupings: [] })));
  markPresets();
  if (!isLive || presetInput === state.input) return;
  presetInput = state.input;
  whenIdle(() =>
    presetPane.load(
      [state.input],
      () => ask("presets", { passes: [], metric: "", base: -1 }),
      (answer) => {
        presets = answer.presets;
        drawPresets();
      },
    ),
  );
});
