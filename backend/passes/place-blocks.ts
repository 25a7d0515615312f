/**
 * Orders blocks so that few jumps run. Blocks are chained along their heaviest edges (Pettis and Hansen), and
 * chains that rarely run go last.
 */
import type { Edge } from "../analysis/graph.ts";
import { filled, WeightOrder, withRoom } from "../columns.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_BLOCK, type Block } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";

export const placeBlocks: Pass = {
  name: "place-blocks",
  description: "order the blocks so that likely paths fall through",
  level: "s",
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  after: ["allocate"],
  before: ["settle-jumps"],
  create(context) {
    const placer = new Placer(context);
    return () => placer.run();
  },
};

/** What a taken branch costs beside an extra jump. */
const TAKEN_COST = 0.3;
const COLD_FREQUENCY = 0.02;

class Placer {
  private readonly fn: MachineFunction;
  private readonly edges = new WeightOrder();
  private followers = new Int32Array(0);
  /** For the first and the last block of a chain, the one at its other end. */
  private otherEnds = new Int32Array(0);
  private isFollower = new Uint8Array(0);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn } = this;
    if (fn.layout.length === 1) return;
    this.chain();
    fn.layout.clear();
    this.appendChains(false);
    this.appendChains(true);
  }

  private chain(): void {
    const { fn, edges } = this;
    const graph = this.context.flow.graph();
    const followers = (this.followers = filled(this.followers, fn.blockCount, NO_BLOCK));
    const isFollower = (this.isFollower = filled(this.isFollower, fn.blockCount, 0));
    const otherEnds = (this.otherEnds = withRoom(this.otherEnds, fn.blockCount));
    edges.clear();
    for (let i = 0; i < graph.order.length; i++) {
      const block = graph.order.at(i);
      otherEnds[block] = block;
      if (fn.opcode(fn.last(block)) !== Op.Jump) continue;
      for (let edge = graph.endOut(block) - 1; edge >= graph.firstOut(block); edge--)
        edges.add(edge, this.gain(edge));
    }
    edges.sort();
    for (let i = 0; i < edges.length; i++) {
      const from = graph.source(edges.at(i));
      const to = graph.target(edges.at(i));
      if (followers[from] !== NO_BLOCK || isFollower[to] !== 0 || otherEnds[from] === to) continue;
      followers[from] = to;
      isFollower[to] = 1;
      const head = otherEnds[from];
      const tail = otherEnds[to];
      otherEnds[head] = tail;
      otherEnds[tail] = head;
    }
  }

  /** What falling through an edge saves. Of two ways out with neither falling through, the rarer gets the jump. */
  private gain(edge: Edge): number {
    const { flow } = this.context;
    const frequencies = flow.frequencies();
    const graph = flow.graph();
    const frequency = frequencies.ofEdge(edge);
    const total = frequencies.ofBlock(graph.source(edge));
    const jumps =
      graph.successorCount(graph.source(edge)) === 1 ? frequency : Math.min(frequency, total - frequency);
    return jumps + TAKEN_COST * frequency + Number.MIN_VALUE;
  }

  private appendChains(cold: boolean): void {
    const { fn, followers } = this;
    const { flow } = this.context;
    const { order } = flow.graph();
    for (let i = 0; i < order.length; i++) {
      const head = order.at(i);
      if (this.isFollower[head] !== 0 || flow.frequencies().ofBlock(head) < COLD_FREQUENCY !== cold) continue;
      for (let block = head; block !== NO_BLOCK; block = followers[block] as Block) fn.layout.push(block);
    }
  }
}
