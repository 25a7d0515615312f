/** Natural loops, each named by its header. A cycle with several entries is not a loop here. */
import { filled, IntList } from "../columns.ts";
import { NO_BLOCK, type Block } from "../mir/operand.ts";
import type { Dominators } from "./dominators.ts";
import type { Graph } from "./graph.ts";

export class Loops {
  /** Inner loops come before those around them. */
  readonly headers = new IntList<Block>();
  private innermost = new Int32Array(0);
  private outers = new Int32Array(0);
  private depths = new Int32Array(0);
  /** Union-find from a block to the header of the largest loop found around it so far. */
  private collapsed = new Int32Array(0);
  private readonly work = new IntList<Block>();

  constructor(
    private readonly graph: Graph,
    private readonly dominators: Dominators,
  ) {}

  /** The innermost loop around a block, or `NO_BLOCK`. */
  loopOf(block: Block): Block {
    return this.innermost[block] as Block;
  }

  outer(header: Block): Block {
    return this.outers[header] as Block;
  }

  depth(block: Block): number {
    return this.depths[block];
  }

  contains(header: Block, block: Block): boolean {
    let loop = this.loopOf(block);
    for (let extra = this.depths[block] - this.depths[header]; extra > 0; extra--) loop = this.outer(loop);
    return loop === header;
  }

  compute(blockCount: number): void {
    const { order } = this.graph;
    this.headers.clear();
    this.innermost = filled(this.innermost, blockCount, NO_BLOCK);
    this.outers = filled(this.outers, blockCount, NO_BLOCK);
    this.collapsed = filled(this.collapsed, blockCount, NO_BLOCK);
    this.depths = filled(this.depths, blockCount, 0);
    for (let i = order.length - 1; i > 0; i--) this.collect(order.at(i));
    for (let i = 0; i < order.length; i++) {
      const block = order.at(i);
      const around = this.loopOf(block) === block ? this.outer(block) : this.loopOf(block);
      this.depths[block] =
        (around === NO_BLOCK ? 0 : this.depths[around]) + (this.loopOf(block) === block ? 1 : 0);
    }
  }

  private collect(header: Block): void {
    const { graph, work } = this;
    for (let i = 0; i < graph.predecessorCount(header); i++) {
      if (this.dominators.dominates(header, graph.predecessor(header, i)))
        work.push(graph.predecessor(header, i));
    }
    if (work.length === 0) return;
    this.headers.push(header);
    this.innermost[header] = header;
    while (work.length > 0) {
      const block = this.representative(work.pop());
      if (block === header) continue;
      this.collapsed[block] = header;
      if (this.innermost[block] === block) this.outers[block] = header;
      else this.innermost[block] = header;
      for (let i = 0; i < graph.predecessorCount(block); i++) work.push(graph.predecessor(block, i));
    }
  }

  private representative(block: Block): Block {
    const { collapsed } = this;
    let root = block;
    while (collapsed[root] !== NO_BLOCK) root = collapsed[root] as Block;
    while (block !== root) {
      const next = collapsed[block] as Block;
      collapsed[block] = root;
      block = next;
    }
    return root;
  }
}
