"use strict";
const $ = (id) => document.getElementById(id);
const functionTable = /** @type {HTMLTableElement} */ ($("functions"));
const resetButton = /** @type {HTMLButtonElement} */ ($("reset"));
const metricMenu = document.querySelector("select");
const searchBox = document.querySelector("input");
const data = JSON.parse($("data").textContent);
// A difference has two metrics, the base and the new, and one tree.
const base = data.isDiff ? data.metrics[0] : null;
const view = { metric: null, tree: null, selected: -1, matches: null };

function amount(cost) {
  const { dimension, factor } = view.metric;
  const suffixes = { time: ["ns", "µs", "ms", "s"], size: ["B", "kB", "MB", "GB", "TB"], count: ["", "k", "M", "G", "T"] }[dimension];
  let value = cost * factor;
  if (value === 0 || (dimension === "count" && Math.abs(value) < 1e5)) return value.toLocaleString("en");
  let step = 0;
  for (; Math.abs(value) >= 999.5 && step + 1 < suffixes.length; step++) value /= 1000;
  return `${step === 0 || Math.abs(value) >= 99.95 ? value.toFixed(0) : value.toPrecision(3)} ${suffixes[step]}`;
}

const sign = (cost) => (base && cost > 0 ? "+" : "");
const shareOf = (cost) => cost / Math.abs((base ?? view.metric).total || 1);
const percent = (share) => `${sign(share)}${(100 * share).toFixed(1)}%`;
const baseName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** A cost in words; in a difference, with what it was before. */
function describe(cost, before) {
  if (!base) return `${amount(cost)} (${percent(shareOf(cost))})`;
  const change = before === 0 ? "new" : cost === 0 ? "vanished" : percent((cost - before) / Math.abs(before));
  return `${amount(before)} → ${amount(cost)} (${change})`;
}
