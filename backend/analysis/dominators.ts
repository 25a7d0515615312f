/** The dominator tree, by the semi-NCA algorithm of Georgiadis. */
import { filled, IntList, withRoom } from "../columns.ts";
import type { Block } from "../mir/operand.ts";
import type { Graph } from "./graph.ts";

export class Dominators {
  private parents = new Int32Array(0);
  /** Each block's position in a preorder walk of the tree, and the size of its subtree. */
  private entries = new Int32Array(0);
  private sizes = new Int32Array(0);
  private nextEntries = new Int32Array(0);
  private ancestors = new Int32Array(0);
  private leastSemis = new Int32Array(0);
  private readonly path = new IntList();

  constructor(private readonly graph: Graph) {}

  /** The immediate dominator; the entry is its own. */
  parent(block: Block): Block {
    return this.parents[block] as Block;
  }

  dominates(a: Block, b: Block): boolean {
    return this.entries[a] <= this.entries[b] && this.entries[b] < this.entries[a] + this.sizes[a];
  }

  compute(blockCount: number): void {
    const { preorder } = this.graph;
    const count = preorder.length;
    // Until the last step, blocks go by their positions in the depth-first search.
    const positions = (this.entries = withRoom(this.entries, blockCount));
    const dominators = (this.sizes = withRoom(this.sizes, blockCount));
    const semis = (this.nextEntries = withRoom(this.nextEntries, blockCount));
    this.ancestors = withRoom(this.ancestors, count);
    this.leastSemis = withRoom(this.leastSemis, count);
    for (let i = 0; i < count; i++) {
      positions[preorder.at(i)] = this.leastSemis[i] = i;
      dominators[i] = this.ancestors[i] = positions[this.graph.searchParent(preorder.at(i))];
    }
    for (let i = count - 1; i > 0; i--) {
      const block = preorder.at(i);
      let semi = i;
      for (let p = 0; p < this.graph.predecessorCount(block); p++) {
        semi = Math.min(semi, this.leastSemiAbove(positions[this.graph.predecessor(block, p)], i));
      }
      semis[i] = this.leastSemis[i] = semi;
    }
    this.parents = withRoom(this.parents, blockCount);
    this.parents[0] = 0;
    for (let i = 1; i < count; i++) {
      while (dominators[i] > semis[i]) dominators[i] = dominators[dominators[i]];
      this.parents[preorder.at(i)] = preorder.at(dominators[i]);
    }
    this.number(blockCount);
  }

  /** The least semidominator on the search path up from `position` through those past `done`, compressing it. */
  private leastSemiAbove(position: number, done: number): number {
    const { ancestors, leastSemis, path } = this;
    for (let at = position; at > done && ancestors[at] > done; at = ancestors[at]) path.push(at);
    while (path.length > 0) {
      const at = path.pop();
      leastSemis[at] = Math.min(leastSemis[at], leastSemis[ancestors[at]]);
      ancestors[at] = ancestors[ancestors[at]];
    }
    return leastSemis[position];
  }

  private number(blockCount: number): void {
    const { order } = this.graph;
    const sizes = (this.sizes = filled(this.sizes, blockCount, 1));
    const entries = (this.entries = withRoom(this.entries, blockCount));
    const next = (this.nextEntries = withRoom(this.nextEntries, blockCount));
    for (let i = order.length - 1; i > 0; i--) sizes[this.parents[order.at(i)]] += sizes[order.at(i)];
    entries[0] = 0;
    next[0] = 1;
    for (let i = 1; i < order.length; i++) {
      const block = order.at(i);
      entries[block] = next[this.parents[block]];
      next[this.parents[block]] += sizes[block];
      next[block] = entries[block] + 1;
    }
  }
}
