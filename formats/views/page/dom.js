// Making elements. Text from a profile only ever becomes a text node or the value of an attribute.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/** @param {string} id */
export const $ = (id) => document.getElementById(id);
/** @param {string} id */
export const control = (id) => /** @type {HTMLInputElement} */ ($(id));

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== null) element.setAttribute(name, String(value));
  }
  fill(element, children);
  return element;
}

/** Replaces its children, and leaves out those that are nothing. @param {Element} element @param {Child[]} children */
export function fill(element, children) {
  const fragment = new DocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  element.replaceChildren(fragment);
}

/** A function among the attributes listens to that event.
 * @param {string} tag @param {Attributes} attributes @param {...(Child | Child[])} children */
export const el = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children.flat());

/** @param {string} tag @param {Attributes} attributes @param {...(Child | Child[])} children */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children.flat());

/** @param {string} text @param {(event: MouseEvent) => unknown} click @param {Attributes} attributes */
export const button = (text, click, attributes = {}) => el("button", { type: "button", click, ...attributes }, text);

/** @param {string} id @param {[value: string, text: string][]} choices @param {string} chosen */
export function setChoices(id, choices, chosen) {
  const key = JSON.stringify(choices);
  if ($(id).dataset.choices !== key)
    fill(
      $(id),
      choices.map(([value, text]) => el("option", { value }, text)),
    );
  $(id).dataset.choices = key;
  control(id).value = chosen;
}

/** Gives a canvas a size in the page's pixels, and returns what draws in those.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height */
export function penFor(canvas, width, height) {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

/** @param {string} name */
export const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
