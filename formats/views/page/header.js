// The top of the page: what is shown, its total, and what to know about it.

import { $, button, control, el, fill, setChoices } from "dom";
import { ask, askFacts, start, subject } from "engine";
import { amount, describe, mark, trend } from "figures";
import { Pane } from "pane";
import { onChange, selecting, state, update } from "state";

const factsPane = new Pane($("title"), "the profile");
const summaryPane = new Pane($("summary"), "the total");

/** @param {Facts} facts */
function showFacts(facts) {
  const sides = facts.sides?.map((name, side) => name || (side === 0 ? "base" : "new"));
  $("title").textContent = $("title").title = sides?.length ? `${sides[0]} → ${sides[1]}` : facts.title;
  document.title = `${$("title").textContent} – profkit`;
  setChoices(
    "metric",
    facts.metrics.map((name) => [name, name]),
    state.metric || facts.metric,
  );
  $("metric").hidden = facts.metrics.length < 2;
}

const dismissed = /** @type {Set<string>} */ (new Set());

/** @param {string} text */
function noticeFor(text) {
  const dismiss = () => {
    dismissed.add(text);
    notice.remove();
  };
  const notice = el(
    "p",
    { class: "warning" },
    button("✕", dismiss, { class: "plain", "aria-label": "Dismiss" }),
    ` ${text}`,
  );
  return notice;
}

/** @param {Summary} summary */
function showSummary({ scale, total, base, margin, isReal, isTotalEstimated, estimated, caveats, warnings = [] }) {
  const isDiff = base !== undefined;
  const figures = isDiff
    ? describe(total, base, scale, isTotalEstimated)
    : mark(isTotalEstimated) + amount(total, scale);
  const noise = margin > 0 && `±${amount(margin, scale)}${isReal ? "" : ", within the noise"}`;
  fill($("summary"), [
    el(
      "strong",
      { id: "total", class: isDiff ? trend(total - base, isReal) : "", "data-value": total },
      `${scale.name}: ${figures}`,
    ),
    noise && el("span", { class: "faint" }, noise),
    estimated &&
      button(`~ estimated: ${estimated}`, () => update({ tab: "estimates" }), { id: "estimated", class: "estimate" }),
    ...caveats.map((text) => el("span", { class: "estimate" }, text)),
  ]);
  fill($("notices"), warnings.filter((text) => !dismissed.has(text)).map(noticeFor));
}

/** @param {string} cause */
function showFailure(cause) {
  fill($("summary"), [el("strong", { id: "total" }, "No result")]);
  fill($("notices"), [el("p", { class: "warning" }, cause)]);
}

function showInputs() {
  const choices = (start?.inputs ?? []).map((name, number) => /** @type {[string, string]} */ ([String(number), name]));
  $("inputs").hidden = $("bases").hidden = choices.length < 2;
  setChoices("input", choices, String(state.input));
  setChoices("base", [["-1", "nothing"], ...choices], String(state.base));
}

/** Other inputs may have other metrics and views. */
function chooseInputs() {
  const [input, base] = [Number(control("input").value), Number(control("base").value)];
  const tab = base < 0 && state.tab === "changes" ? "flame" : state.tab;
  update({ ...selecting(state.selected), input, base, tab, metric: "", columns: "", by: "function" });
}

$("input").addEventListener("change", chooseInputs);
$("base").addEventListener("change", chooseInputs);
$("metric").addEventListener("change", () => update({ metric: control("metric").value }));

onChange(() => {
  showInputs();
  $("problem").textContent = "";
  factsPane.load([state.input, state.base, state.metric], askFacts, showFacts);
  summaryPane.load([subject()], () => ask("summary"), showSummary, showFailure);
});
