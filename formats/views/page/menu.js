// The one menu, and the one dialog.

import { $, button, el, fill } from "dom";

/** A text alone is a heading. @typedef {string | {text: string, hint?: string, run: () => unknown}} Item */

const menu = $("menu");
const dialog = /** @type {HTMLDialogElement} */ ($("dialog"));
let opener = /** @type {HTMLElement} */ (null);

function close() {
  if (menu.hidden) return;
  menu.hidden = true;
  opener?.focus({ preventScroll: true });
}

/** @param {Item} item */
function entryFor(item) {
  if (typeof item === "string") return el("p", { role: "presentation" }, item);
  const click = () => {
    close();
    item.run();
  };
  const pointermove = () => entry.focus();
  const entry = el(
    "button",
    { role: "menuitem", click, pointermove },
    el("span", {}, item.text),
    el("span", { class: "faint" }, item.hint),
  );
  return entry;
}

/** @param {Item[]} items @param {{x: number, y: number}} at */
export function openMenu(items, { x, y }) {
  if (items.length === 0) return;
  if (menu.hidden) opener = /** @type {HTMLElement} */ (document.activeElement);
  fill(menu, items.map(entryFor));
  menu.hidden = false;
  menu.style.left = menu.style.top = "0";
  menu.style.left = `${Math.max(0, Math.min(x, innerWidth - menu.offsetWidth - 1))}px`;
  menu.style.top = `${Math.max(0, Math.min(y, innerHeight - menu.offsetHeight))}px`;
  menu.querySelector("button")?.focus();
}

/** @param {Element} element */
export function below(element) {
  const box = element.getBoundingClientRect();
  return { x: box.left, y: box.bottom };
}

menu.addEventListener("keydown", (event) => {
  const entries = [...menu.querySelectorAll("button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const hinted = event.key.length === 1 && entries.find((entry) => entry.lastChild.textContent === event.key);
  event.stopPropagation();
  if (step)
    entries.at((entries.findIndex((entry) => entry === document.activeElement) + step) % entries.length).focus();
  else if (hinted) hinted.click();
  else if (event.key === "Escape" || event.key === "Tab") close();
  else return;
  event.preventDefault();
});
addEventListener("pointerdown", (event) => menu.contains(/** @type {Node} */ (event.target)) || close());
addEventListener("popstate", close);

/** With `submit` it has a button for that.
 * @param {string} title @param {Node[]} content @param {{text: string, run: () => void}} [submit] */
export function openDialog(title, content, submit) {
  const buttons = el(
    "div",
    {},
    button("Close", () => dialog.close()),
    submit && el("button", {}, submit.text),
  );
  fill(dialog, [el("form", { method: "dialog", submit: () => submit?.run() }, el("h2", {}, title), content, buttons)]);
  dialog.showModal();
}
