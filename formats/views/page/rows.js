// A list of any length, of which only the rows in sight exist.

import { colourOf } from "colours";
import { button, el, fill } from "dom";
import { baseName, fitted, functions } from "functions";

/** The one without a width gets what is left. Those with a `rank` give way to it, the highest first.
 * @typedef {{title: string, width?: number, rank?: number, isText?: boolean, sort?: "ascending" | "descending" | "none",
 *            click?: () => void, cell: (row: number, room: number) => HTMLElement}} Column */
/** @typedef {{pick?: (row: number, event: MouseEvent) => void, move?: (row: number) => void, open?: (row: number) => void,
 *             menu?: (row: number, event: MouseEvent) => void, key?: (row: number, event: KeyboardEvent) => void}} Handlers */

const ROW_HEIGHT = 21;
const CELL_PADDING = 12;
export const FIGURE_WIDTH = 82;
export const SHARE_WIDTH = 62;

/** @param {Column[]} columns @param {number} width */
export function layOut(columns, width) {
  const WANTED_ROOM = 300;
  const LEAST_ROOM = 120;
  const shown = [...columns];
  const room = () => width - shown.reduce((sum, column) => sum + (column.width ?? 0), 0);
  for (const column of columns.filter((own) => own.rank).sort((a, b) => b.rank - a.rank)) {
    if (room() < WANTED_ROOM) shown.splice(shown.indexOf(column), 1);
  }
  const template = shown
    .map((own) => (own.width ? `minmax(0, ${own.width}px)` : `minmax(${LEAST_ROOM}px, 1fr)`))
    .join(" ");
  return { shown, template, room: Math.max(room(), LEAST_ROOM) - CELL_PADDING };
}

/** @param {Column[]} columns */
export const headRow = (columns) =>
  el(
    "div",
    { class: "row head", role: "row" },
    columns.map(({ title, width, isText, sort, click }) =>
      el(
        "span",
        { role: "columnheader", class: width && !isText ? "figure" : "", "aria-sort": sort, title },
        click ? button(title, click, { class: "plain" }) : title,
      ),
    ),
  );

/** @param {number} number @param {number} room @param {Node[]} before */
export function nameCell(number, room, ...before) {
  const SWATCH_WIDTH = 14;
  const { name, spellings, file } = functions[number];
  const swatch = el("i", { class: "swatch", style: `background: ${colourOf(number)}` });
  return el(
    "span",
    { class: "name", title: file ? `${name}\n${file}` : name },
    before,
    swatch,
    fitted(spellings, room - SWATCH_WIDTH),
  );
}

/** @param {(row: number) => number} functionAt @param {number} rank @returns {Column} */
export const objectColumn = (functionAt, rank) => ({
  title: "Object",
  width: 136,
  rank,
  isText: true,
  cell(row) {
    const path = functions[functionAt(row)]?.object ?? "";
    return el("span", { class: "faint", title: path }, baseName(path));
  },
});

export class Rows {
  count = 0;
  chosen = -1;
  #columns = /** @type {Column[]} */ ([]);
  #head = el("div", { style: "display: contents" });
  #body = el("div", { role: "rowgroup" });

  /** @param {HTMLElement} element @param {Handlers} handlers */
  constructor(element, handlers, hasHead = true) {
    Object.assign(element, { tabIndex: 0, className: "rows" });
    element.setAttribute("role", "grid");
    this.element = element;
    this.handlers = handlers;
    this.hasHead = hasHead;
    element.append(this.#head, this.#body);
    element.addEventListener("scroll", () => this.#drawRows());
    element.addEventListener("keydown", (event) => event.target === element && this.#press(event));
    new ResizeObserver(() => this.#draw()).observe(element);
    this.#body.addEventListener("click", (event) => {
      const row = this.#rowAt(event);
      if (row < 0) return;
      if (event.detail === 2 && handlers.open) handlers.open(row);
      else handlers.pick?.(row, event);
    });
    this.#body.addEventListener("contextmenu", (event) => {
      if (!handlers.menu || this.#rowAt(event) < 0) return;
      event.preventDefault();
      handlers.menu(this.#rowAt(event), event);
    });
  }

  /** @param {Column[]} columns @param {number} count @param {number} chosen */
  show(columns, count, chosen, revealsChosen = chosen !== this.chosen) {
    this.#columns = columns;
    this.count = count;
    this.chosen = chosen;
    this.element.setAttribute("aria-rowcount", String(count));
    this.#body.style.height = `${count * ROW_HEIGHT}px`;
    this.#draw();
    if (revealsChosen && chosen >= 0) this.#reveal(chosen);
  }

  /** @param {MouseEvent} event */
  #rowAt(event) {
    const row = Math.floor((event.clientY - this.#body.getBoundingClientRect().top) / ROW_HEIGHT);
    return row < this.count ? row : -1;
  }

  /** @param {number} row */
  #reveal(row) {
    const bottom = (row + (this.hasHead ? 2 : 1)) * ROW_HEIGHT;
    this.element.scrollTop = Math.min(
      Math.max(this.element.scrollTop, bottom - this.element.clientHeight),
      row * ROW_HEIGHT,
    );
    this.#drawRows();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const page = Math.floor(this.element.clientHeight / ROW_HEIGHT) - 1;
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -this.count, End: this.count }[
      event.key
    ];
    if (step !== undefined && this.count > 0) {
      event.preventDefault();
      this.handlers.move(Math.max(0, Math.min(this.chosen + step, this.count - 1)));
    } else if (this.chosen >= 0) {
      this.handlers.key?.(this.chosen, event);
      if (event.key === "Enter") this.handlers.open?.(this.chosen);
    }
  }

  #draw() {
    const { shown, template } = layOut(this.#columns, this.element.clientWidth);
    const buttons = () => [...this.#head.querySelectorAll("button")];
    const focused = buttons().findIndex((own) => own === document.activeElement);
    this.element.style.setProperty("--columns", template);
    if (this.hasHead) fill(this.#head, [headRow(shown)]);
    buttons()[focused]?.focus({ preventScroll: true });
    this.#drawRows();
  }

  #drawRows() {
    const SPARE_ROWS = 4;
    const { shown, room } = layOut(this.#columns, this.element.clientWidth);
    const first = Math.min(Math.max(Math.floor(this.element.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0), this.count);
    const end = Math.min(first + Math.ceil(this.element.clientHeight / ROW_HEIGHT) + 2 * SPARE_ROWS, this.count);
    const rows = [];
    for (let row = first; row < end; row++) {
      const cells = shown.map((column) => column.cell(row, room));
      for (const cell of cells) cell.setAttribute("role", "gridcell");
      const id = `${this.element.id}-${row}`;
      rows.push(
        el(
          "div",
          { id, class: "row", role: "row", "aria-rowindex": row + 1, "aria-selected": row === this.chosen },
          cells,
        ),
      );
    }
    this.element.setAttribute("aria-activedescendant", this.chosen < 0 ? "" : `${this.element.id}-${this.chosen}`);
    this.#body.style.paddingTop = `${first * ROW_HEIGHT}px`;
    fill(this.#body, rows);
  }
}
