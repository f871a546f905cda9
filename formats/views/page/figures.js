// Figures for people, in the units that the command line uses.

import { el } from "dom";

const SUFFIXES = {
  time: ["ns", "µs", "ms", "s"],
  size: ["B", "kB", "MB", "GB", "TB", "PB"],
  count: ["", "k", "M", "G", "T", "P"],
};
/** Smaller counts keep all their digits. */
const LEAST_SHORTENED = 1e5;
const digits = new Intl.NumberFormat("en");

/** @type {Scale} */
export const COUNT = { name: "", whole: 0, dimension: "count", factor: 1 };

/** @param {number} cost @param {Scale} scale */
export function amount(cost, { dimension, factor }) {
  const suffixes = SUFFIXES[dimension];
  let value = cost * factor;
  if (value === 0 || (dimension === "count" && Math.abs(value) < LEAST_SHORTENED))
    return digits.format(Math.round(value));
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < suffixes.length; step++) value /= 1000;
  return `${step === 0 || Math.abs(value) >= 99.95 ? value.toFixed(0) : value.toPrecision(3)} ${suffixes[step]}`;
}

/** @param {number} count @param {string} noun */
export const countOf = (count, noun) => `${digits.format(count)} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} part @param {number} whole */
export const percent = (part, whole) => (whole === 0 ? "-" : `${((100 * part) / Math.abs(whole)).toFixed(1)}%`);
/** @param {unknown} isEstimated */
export const mark = (isEstimated) => (isEstimated ? "~" : "");
/** @param {number} change */
export const plus = (change) => (change > 0 ? "+" : "");
/** @param {number} change @param {unknown} isReal */
export const trend = (change, isReal) => (change === 0 ? "" : !isReal ? "noise" : change > 0 ? "grew" : "shrank");

/** A cost with its share, or in a comparison with what it was before.
 * @param {number} cost @param {number | undefined} before @param {Scale} scale @param {unknown} isEstimated */
export function describe(cost, before, scale, isEstimated) {
  const now = mark(isEstimated) + amount(cost, scale);
  if (before === undefined) return `${now} (${percent(cost, scale.whole)})`;
  let change = plus(cost - before) + percent(cost - before, before);
  if (before === 0 || cost === 0) change = before === cost ? "no change" : before === 0 ? "new" : "vanished";
  return `${mark(isEstimated)}${amount(before, scale)} → ${now} (${change})`;
}

/** @typedef {{isEstimated?: unknown, isChange?: boolean, isReal?: unknown, isRatio?: boolean, tag?: string}} Look */

/** Its tooltip has all the digits. @param {number | null} value @param {Scale} scale @param {Look} look */
export function figure(value, scale, { isEstimated, isChange, isReal = true, isRatio, tag = "span" } = {}) {
  if (value === null) return el(tag, { class: "figure" });
  const RATIO_DIGITS = 4;
  const text = isRatio ? String(Number(value.toPrecision(RATIO_DIGITS))) : amount(value, scale);
  const colour = isChange ? trend(value, isReal) : isEstimated ? "estimated" : "";
  const title = `${isRatio ? value : digits.format(value)}${isEstimated ? ", estimated" : ""}`;
  return el(
    tag,
    { class: `figure ${colour}`, title, "data-value": value },
    mark(isEstimated) + (isChange ? plus(value) : "") + text,
  );
}

/** @param {number} part @param {Scale} scale */
export function share(part, { whole }, isChange = false) {
  const style = `--share: ${Math.min(100 * Math.abs(part / (whole || 1)), 100)}%`;
  return el("span", { class: "figure share", style }, (isChange ? plus(part) : "") + percent(part, whole));
}
