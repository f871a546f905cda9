// The costs of functions and of the calls between them, for looking up.

import { ask } from "engine";
import { functions } from "functions";
import { state } from "state";

/** @typedef {{self: number, inclusive: number, baseSelf?: number, baseInclusive?: number, calls?: number,
 *             estimated: number, isReal: number, why?: string, margin?: number}} FunctionCost */
/** @typedef {{scale: Scale, table: Table, of: (number: number) => FunctionCost | undefined}} Costs */
/** @typedef {{other: number, cost: number, before?: number, calls?: number, isEstimated: unknown}} Call */

const rowsOf = /** @type {WeakMap<Table, Map<number, number>>} */ (new WeakMap());

/** @param {Table} table @param {number} number */
export function rowOf(table, number) {
  if (!rowsOf.has(table)) rowsOf.set(table, new Map(table.function.map((own, row) => [own, row])));
  return rowsOf.get(table).get(number);
}

/** @returns {Promise<Costs>} */
export async function askCosts() {
  const table = await ask("table", { by: "function" });
  const [{ scale, self, inclusive, estimated }] = table.columns;
  /** @param {number} number */
  function of(number) {
    const row = rowOf(table, number);
    if (row === undefined) return undefined;
    return {
      self: self[row],
      inclusive: inclusive[row],
      estimated: estimated[row],
      calls: table.calls?.[row],
      baseSelf: table.baseSelf?.[row],
      baseInclusive: table.baseInclusive?.[row],
      isReal: table.isReal?.[row] ?? 0,
      why: table.why?.[row],
      margin: table.margin?.[row],
    };
  }
  return { scale, table, of };
}

/** The selected function, and else the first of the table that has a file, or just the first. @param {Costs} costs */
export function shownFunction(costs, wantsFile = false) {
  if (costs.of(state.selected)) return state.selected;
  if (costs.table.function.length === 0) throw new Error("The passes have left no function.");
  return costs.table.function.find((number) => wantsFile && functions[number].file) ?? costs.table.function[0];
}

/** A function's calls, the dearest first.
 * @param {Arcs} arcs @param {Costs} costs @param {number} number @param {"caller" | "callee"} wanted @returns {Call[]} */
export function callsOf(arcs, costs, number, wanted) {
  const base = costs.table.baseSelf ? arcs.metrics[0] : undefined;
  const metric = base ? arcs.metrics[1] : arcs.metrics.find((own) => own.name === costs.scale.name);
  const calls = /** @type {Call[]} */ ([]);
  (wanted === "caller" ? arcs.callee : arcs.caller).forEach((own, row) => {
    if (own !== number) return;
    const isEstimated = metric.estimated[row] || base?.estimated[row];
    calls.push({
      other: arcs[wanted][row],
      cost: metric.cost[row],
      before: base?.cost[row],
      calls: arcs.calls?.[row],
      isEstimated,
    });
  });
  return calls.sort((a, b) => weightOf(b) - weightOf(a));
}

/** @param {Call} call */
export const weightOf = (call) => Math.max(Math.abs(call.cost), Math.abs(call.before ?? 0));
