// All that the page shows follows from this state, which is kept in the address.

const defaults = {
  input: 0,
  /** The input to compare with, or -1. */
  base: -1,
  passes: /** @type {Pass[]} */ ([]),
  metric: "",
  /** More metrics and ratios. */
  columns: "",
  tab: "flame",
  inverted: false,
  /** The functions on the path to the frame that fills the width. */
  zoom: /** @type {number[]} */ ([]),
  /** A function, or -1. */
  selected: -1,
  /** The function whose history is shown, or -1 for the total. */
  followed: -1,
  /** The key of its frame, if one was chosen. */
  node: 0,
  /** The chosen row of a table that is not by function. */
  row: "",
  /** "FILE:LINE" */
  place: "",
  /** The keys of the nodes that were opened or closed in the call tree, and of the processes in the timeline. */
  toggled: /** @type {number[]} */ ([]),
  opened: /** @type {number[]} */ ([]),
  search: "",
  by: "function",
  sort: "",
  ascending: false,
  asm: false,
  fitsKept: false,
  /** The percent of the height that the upper view has. */
  split: 56,
  theme: "",
};
/** @typedef {typeof defaults} State */

export const state = { ...defaults };
const listeners = /** @type {(() => void)[]} */ ([]);
/** Browsers refuse an address that changes with every keystroke. */
const ADDRESS_DELAY = 150;
let unsaved = 0;

function address() {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(state)) {
    const text = JSON.stringify(value);
    if (text !== JSON.stringify(defaults[/** @type {keyof State} */ (key)]))
      fields.set(key, typeof value === "string" ? value : text);
  }
  return `#${fields}`;
}

/** What does not fit keeps its default. @param {string} key @param {string | null} text @param {unknown} otherwise */
function parsed(key, text, otherwise) {
  if (text === null || typeof otherwise === "string") return text ?? otherwise;
  try {
    const value = JSON.parse(text);
    if (!Array.isArray(otherwise)) return typeof value === typeof otherwise ? value : otherwise;
    /** @param {any} item */
    const fits = (item) =>
      key === "passes" ? typeof item[0] === "string" && typeof item[1] === "string" : Number.isInteger(item);
    return value.every(fits) ? value : otherwise;
  } catch {
    return otherwise;
  }
}

function readAddress() {
  clearTimeout(unsaved);
  unsaved = 0;
  const fields = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(defaults))
    Object.assign(state, { [key]: parsed(key, fields.get(key), value) });
  refresh();
}

function save() {
  clearTimeout(unsaved);
  if (unsaved) history.replaceState(null, "", address());
  unsaved = 0;
}

/** @param {Partial<State>} given What an address without a state stands for. */
export function startState(given) {
  Object.assign(defaults, given);
  addEventListener("popstate", readAddress);
  readAddress();
}

/** The listener must do little if what it shows is unchanged. @param {() => void} listener */
export const onChange = (listener) => listeners.push(listener);

export function refresh() {
  for (const listener of listeners) listener();
}

/** A step that Back undoes. @param {Partial<State>} changes */
export function update(changes) {
  save();
  const before = address();
  Object.assign(state, changes);
  if (address() !== before) history.pushState(null, "", address());
  refresh();
}

/** Changes the latest step. @param {Partial<State>} changes */
export function amend(changes) {
  Object.assign(state, changes);
  clearTimeout(unsaved);
  unsaved = setTimeout(save, ADDRESS_DELAY);
  refresh();
}

/** The changes that select a function. @param {number} selected */
export const selecting = (selected, node = 0) => ({ selected, node, row: "", place: "" });

/** @param {number[]} list @param {number} key */
export const withToggled = (list, key) => (list.includes(key) ? list.filter((own) => own !== key) : [...list, key]);
