// A call tree, as the flame graph and the list both use it.

import { askCosts } from "costs";
import { $ } from "dom";
import { ask, subject } from "engine";
import { describe } from "figures";
import { baseName, functions } from "functions";
import { state } from "state";

export class Tree {
  /** @param {TreeAnswer} answer @param {import("costs").Costs | null} costs Those of a comparison. */
  constructor(answer, costs) {
    const count = answer.depth.length;
    this.nodes = answer;
    this.costs = costs;
    this.isInverted = state.inverted;
    this.weight = answer.weight ?? answer.total;
    this.parent = new Int32Array(count);
    /** Just past the nodes below each. */
    this.end = new Int32Array(count).fill(count);
    /** The weight that lies left of each. */
    this.left = new Float64Array(count);
    /** It follows from the path alone, so the address can name a node. */
    this.key = new Uint32Array(count);

    const HASH_FACTOR = 0x9e3779b1;
    const path = [0];
    const used = new Float64Array(count);
    for (let node = 1; node < count; node++) {
      while (path.length > answer.depth[node]) this.end[path.pop()] = node;
      const parent = (this.parent[node] = path.at(-1));
      this.left[node] = this.left[parent] + used[parent];
      used[parent] += this.weight[node];
      this.key[node] = Math.imul(this.key[parent] + answer.function[node] + 1, HASH_FACTOR) ^ (this.key[parent] >>> 15);
      path.push(node);
    }
    /** The node that fills the width. A function that is not on the way is passed over, as the engine does. */
    this.top = 0;
    for (const wanted of state.zoom)
      this.top = this.children(this.top).find((own) => answer.function[own] === wanted) ?? this.top;
  }

  /** @param {number} node */
  children(node) {
    const all = [];
    for (let child = node + 1; child < this.end[node]; child = this.end[child]) all.push(child);
    return all;
  }

  /** The nodes from a root to this one. @param {number} node */
  pathTo(node) {
    const path = [];
    for (; node > 0; node = this.parent[node]) path.push(node);
    return path.reverse();
  }

  /** The change that zooms to it. @param {number} node */
  zoomingTo(node) {
    return { zoom: this.pathTo(node).map((own) => this.nodes.function[own]) };
  }

  /** The chosen node, else the widest of the selected function, else -1. */
  chosen() {
    const isInSight = (/** @type {number} */ node) => node < this.end[this.top] && this.end[node] > this.top;
    const exact = state.node === 0 ? -1 : this.key.indexOf(state.node);
    if (exact > 0 && isInSight(exact)) return exact;
    let widest = -1;
    this.nodes.function.forEach((own, node) => {
      if (own === state.selected && isInSight(node) && (widest < 0 || this.weight[node] > this.weight[widest]))
        widest = node;
    });
    return widest;
  }

  /** @param {number} node */
  isEstimated(node) {
    const { depth, isEstimated, isSelfEstimated, isTotalEstimated } = this.nodes;
    if (node === 0) return isTotalEstimated;
    return this.isInverted && depth[node] === 1 ? isSelfEstimated : isEstimated;
  }

  /** Whether its function changed by more than the noise. From the leaves, that is the leaf's self cost. @param {number} node */
  isRealChange(node) {
    const deciding = this.isInverted ? this.pathTo(node)[0] : node;
    return ((this.costs.of(this.nodes.function[deciding])?.isReal ?? 0) & (this.isInverted ? 1 : 2)) !== 0;
  }

  /** @param {number} node */
  describe(node) {
    const { total, base, scale } = this.nodes;
    const cost = describe(total[node], base?.[node], scale, this.isEstimated(node));
    if (node === 0) return `${cost}  ·  all`;
    const { name, object } = functions[this.nodes.function[node]];
    const isNoise = base && base[node] !== total[node] && !this.isRealChange(node);
    return [cost, isNoise && "within the noise", baseName(object), name].filter(Boolean).join("  ·  ");
  }
}

/** Gives a pane the tree for the present state. @param {import("pane").Pane} pane @param {(tree: Tree) => void} show */
export function loadTree(pane, show) {
  async function work() {
    const answer = await ask("tree", { inverted: state.inverted, zoom: state.zoom });
    return new Tree(answer, answer.base ? await askCosts() : null);
  }
  pane.load([subject(), state.inverted, state.zoom], work, (tree) => {
    $("guessed").hidden = !tree.nodes.isEstimated;
    show(tree);
  });
}
