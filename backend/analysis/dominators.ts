/** The dominator tree, by the iterative algorithm of Cooper, Harvey and Kennedy. */
import { filled, withRoom } from "../columns.ts";
import { NO_BLOCK, type Block } from "../mir/operand.ts";
import type { Graph } from "./graph.ts";

export class Dominators {
  private parents = new Int32Array(0);
  /** Each block's position in a preorder walk of the tree, and the size of its subtree. */
  private entries = new Int32Array(0);
  private sizes = new Int32Array(0);
  private nextEntries = new Int32Array(0);

  constructor(private readonly graph: Graph) {}

  /** The immediate dominator; the entry is its own. */
  parent(block: Block): Block {
    return this.parents[block] as Block;
  }

  dominates(a: Block, b: Block): boolean {
    return this.entries[a] <= this.entries[b] && this.entries[b] < this.entries[a] + this.sizes[a];
  }

  /** The deepest block that dominates both. */
  common(a: Block, b: Block): Block {
    const { graph } = this;
    while (a !== b) {
      if (graph.rank(a) > graph.rank(b)) a = this.parent(a);
      else b = this.parent(b);
    }
    return a;
  }

  compute(blockCount: number): void {
    const { graph } = this;
    const parents = (this.parents = filled(this.parents, blockCount, NO_BLOCK));
    parents[0] = 0;
    for (let changed = true; changed;) {
      changed = false;
      for (let i = 1; i < graph.order.length; i++) {
        const block = graph.order.at(i);
        const parent = this.meetOfPredecessors(block);
        changed ||= parents[block] !== parent;
        parents[block] = parent;
      }
    }
    this.number(blockCount);
  }

  private meetOfPredecessors(block: Block): Block {
    let meet = NO_BLOCK;
    // Deep predecessors come last; meeting them first keeps the walks up a long chain short.
    for (let i = this.graph.predecessorCount(block) - 1; i >= 0; i--) {
      const predecessor = this.graph.predecessor(block, i);
      if (this.parents[predecessor] === NO_BLOCK) continue;
      meet = meet === NO_BLOCK ? predecessor : this.common(meet, predecessor);
    }
    return meet;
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
