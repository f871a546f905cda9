// Where answers come from: the server, or the results that a report holds.

import { $ } from "dom";
import { functions, learnFunctions } from "functions";
import { state } from "state";

/** @typedef {Record<string, unknown>} Fields */
/** @type {{answers: {question: Fields}[], functions: FunctionList, stackIndex: string} | null} */
export const results = JSON.parse($("results")?.textContent ?? "null");
export const isLive = results === null;
if (results) learnFunctions(results.functions);

/** The server gave up on a question, since the page had moved on. */
export class Outdated extends Error {}
const OUTDATED_STATUS = 409;
/** Enough for going back a few steps. */
const MOST_REMEMBERED = 60;

const page = crypto.getRandomValues(new Uint32Array(2)).join("");
const remembered = /** @type {Map<string, Promise<any>>} */ (new Map());
let turn = 0;
let turnSubject = "";

const subjectFields = () => ({ input: state.input, base: state.base, passes: state.passes, metric: state.metric });
/** It changes when all figures do. */
export const subject = () => JSON.stringify(subjectFields());

/** @param {Fields} question */
async function post(question) {
  if (subject() !== turnSubject) turn++;
  turnSubject = subject();
  const body = JSON.stringify({ ...question, page, turn, known: functions.length });
  const response = await fetch(`${location.pathname.replace(/\/$/, "")}/ask`, { method: "POST", body }).catch(() => {
    throw new Error("profkit view does not answer. If it has ended, start it again and open its new address.");
  });
  if (response.status === OUTDATED_STATUS) throw new Outdated();
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {Fields} question */
async function fromServer(question) {
  const answer = await (await post(question)).json();
  learnFunctions(answer.functions);
  delete answer.functions;
  return answer;
}

/** @param {Fields} question */
async function fromResults(question) {
  const found = results.answers.find((own) =>
    Object.entries(own.question).every(([key, value]) => question[key] === value),
  );
  if (found) return found;
  throw new Error(`This report does not hold that ${question.ask}. profkit view can show it.`);
}

/** Asks about the present inputs, passes and metric, unless `fields` name others.
 * @template {keyof Answers} Kind @param {Kind} kind @param {Fields} fields @returns {Promise<Answers[Kind]>} */
export function ask(kind, fields = {}) {
  const question = { ask: kind, ...subjectFields(), ...fields };
  const key = JSON.stringify(question);
  const answer = remembered.get(key) ?? (isLive ? fromServer(question) : fromResults(question));
  remembered.delete(key);
  remembered.set(key, answer);
  if (remembered.size > MOST_REMEMBERED) remembered.delete(remembered.keys().next().value);
  answer.catch(() => remembered.get(key) === answer && remembered.delete(key));
  return answer;
}

/** The profile after the passes, as a file. @param {string} format */
export const download = async (format) =>
  (await post({ ask: "download", ...subjectFields(), text: format, inverted: state.inverted })).blob();

/** @type {Start | null} */
export const start = isLive ? await fromServer({ ask: "start" }).catch(() => /** @type {null} */ (null)) : null;

/** They hold whatever the passes. A comparison has been made with the first ones already. */
export function askFacts() {
  const isFirst = start !== null && state.input === start.input && state.base === (start.base ?? -1);
  return ask("facts", { metric: isFirst ? start.metric : "", passes: isFirst && state.base >= 0 ? start.passes : [] });
}

/** The chosen metric and the further columns, as a list. */
export const askMetricList = async () =>
  state.columns && state.base < 0 ? `${state.metric || (await askFacts()).metric},${state.columns}` : state.metric;
