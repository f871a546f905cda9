// What can be done to a function, file, library or label: each adds a pass.

import { ask, isLive } from "engine";
import { baseName, fitted, functions } from "functions";
import { openMenu } from "menu";
import { attempt } from "pane";
import { selecting, state, update } from "state";

/** A function, or else a row of a table that is by something else.
 * @typedef {{function?: number, by?: string, name?: string, pattern?: string}} Target */

export const ACTIONS = [
  { key: "h", of: "function", option: "hide-function", text: "Hide", help: "charge it to its callers" },
  { key: "H", of: "function", option: "show-only-function", text: "Show only this" },
  { key: "f", of: "function", option: "focus", text: "Focus", help: "keep only its stacks" },
  { key: "i", of: "function", option: "ignore", text: "Ignore", help: "drop its stacks" },
  { key: "p", of: "function", option: "prune", text: "Prune", help: "charge its callees to it" },
  { key: "r", of: "function", option: "root-at", text: "Make it the root" },
  { key: "e", of: "file", option: "hide-file", text: "Hide file" },
  { key: "E", of: "file", option: "show-only-file", text: "Show only this file" },
  { key: "l", of: "object", option: "hide", text: "Hide library" },
  { key: "L", of: "object", option: "show-only", text: "Show only this library" },
  { key: "F", of: "object", option: "focus-object", text: "Focus on library" },
  { key: "I", of: "object", option: "ignore-object", text: "Ignore library" },
  { key: "c", of: "object", option: "collapse", text: "Collapse library", help: "keep it as one function" },
];
/** @typedef {typeof ACTIONS[0]} Action */

/** @param {string} option @param {string[]} values */
export function addPass(option, values) {
  const passes = [...state.passes];
  // Side by side, these would show more and not less.
  while (option.startsWith("show-only") && passes.at(-1)?.[0].startsWith("show-only")) passes.pop();
  for (const value of values) passes.push([option, value]);
  update({ passes });
}

/** In place of the passes of these options, or with no value just without them.
 * @param {string[]} options @param {string} option @param {string} value */
export function replacePass(options, option, value) {
  const place = state.passes.findIndex(([own]) => options.includes(own));
  const passes = state.passes.filter(([own]) => !options.includes(own));
  if (value) passes.splice(place < 0 ? passes.length : place, 0, [option, value]);
  update({ passes });
}

/** @param {string} by As for --by. @param {string} pattern */
export function keepOnly(by, pattern) {
  if (by.startsWith("label:")) addPass("label", [`${by.slice("label:".length)}=${pattern}`]);
  else replacePass(["thread", "process"], by, pattern);
}

/** @param {Action} action @param {Target} target */
export function act(action, target) {
  attempt(async () => {
    const { patterns } = await ask("patterns", { by: action.of, function: target.function, text: target.name });
    addPass(action.option, patterns);
  });
}

/** @param {Target} target */
export const actionsFor = (target) =>
  isLive ? ACTIONS.filter((action) => target.function >= 0 || action.of === target.by) : [];

/** @param {Target} target @param {string} of */
function headingFor(target, of) {
  const ROOM = 400;
  if (target.function === undefined) return baseName(target.name);
  const info = functions[target.function];
  if (of === "function") return fitted(info.spellings, ROOM);
  return baseName(of === "file" ? info.file : info.object) || `Unknown ${of === "file" ? "file" : "library"}`;
}

/** @param {Target} target @param {{x: number, y: number}} at */
export function openActions(target, at) {
  const items = /** @type {import("menu").Item[]} */ ([]);
  actionsFor(target).forEach((action, index, all) => {
    if (action.of !== all[index - 1]?.of) items.push(headingFor(target, action.of));
    items.push({
      text: action.text + (action.help ? `: ${action.help}` : ""),
      hint: action.key,
      run: () => act(action, target),
    });
  });
  if (target.pattern)
    items.push(target.name, { text: "Keep only this", run: () => keepOnly(target.by, target.pattern) });
  if (target.function >= 0) {
    const show = (/** @type {string} */ tab) => () => update({ ...selecting(target.function), tab });
    items.push("Show", { text: "Call graph", run: show("graph") }, { text: "Source", run: show("source") });
  }
  openMenu(items, at);
}

/** The listeners of an element that stands for a function. @param {number} number */
export const functionListeners = (number) => ({
  click: () => update(selecting(number)),
  /** @param {MouseEvent} event */
  contextmenu(event) {
    event.preventDefault();
    openActions({ function: number }, event);
  },
  /** @param {KeyboardEvent} event */
  keydown(event) {
    if (event.key === "Enter") update(selecting(number));
    else handleActionKey(event, { function: number });
  },
});

/** @param {KeyboardEvent} event @param {Target} target */
export function handleActionKey(event, target) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const action = actionsFor(target).find((own) => own.key === event.key);
  if (!action && event.key !== "m" && event.key !== "ContextMenu") return;
  event.preventDefault();
  event.stopPropagation();
  const focus = /** @type {Element} */ (event.target);
  const { x, y } = (focus.querySelector(".row[aria-selected=true]") ?? focus).getBoundingClientRect();
  const OFFSET = 20;
  if (action) act(action, target);
  else openActions(target, { x: x + OFFSET, y: y + OFFSET });
}
