/**
 * Orders blocks so that few jumps run. Branches are first threaded past empty blocks; then blocks are
 * chained along their heaviest edges (Pettis and Hansen), and chains that rarely run go last.
 */
import { conditionalBranch, firstTerminator, type Edge } from "../analysis/graph.ts";
import { filled, WeightOrder, withRoom } from "../columns.ts";
import type { Context, Pass } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import { Flag } from "../mir/flags.ts";
import { NO_LABEL, type MachineFunction } from "../mir/function.ts";
import { blockOf, blockOperand, isBlock, NO_BLOCK, NO_INST, type Block } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";

export const placeBlocks: Pass = {
  name: "place-blocks",
  description: "thread jumps and order the blocks so that likely paths fall through",
  optional: true,
  create(context) {
    const placer = new Placer(context);
    return () => placer.run();
  },
};

/** What a taken branch costs beside an extra jump. */
const TAKEN_COST = 0.3;
const COLD_FREQUENCY = 0.02;
/** A returning block of at most this many instructions replaces a jump to it. */
const MAX_DUPLICATED = 2;

class Placer {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  private readonly edges = new WeightOrder();
  private followers = new Int32Array(0);
  /** For the first and the last block of a chain, the one at its other end. */
  private otherEnds = new Int32Array(0);
  private isFollower = new Uint8Array(0);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
  }

  run(): void {
    const { fn, context } = this;
    if (fn.layout.length === 1) return;
    for (let i = 0; i < fn.layout.length; i++) this.removeIdleCopies(fn.layout.at(i));
    for (let i = 0; i < fn.layout.length; i++) this.thread(fn.layout.at(i));
    context.flow.invalidate();
    this.chain();
    fn.layout.clear();
    this.appendChains(false);
    this.appendChains(true);
  }

  private removeIdleCopies(block: Block): void {
    const { fn } = this;
    for (let inst = fn.first(block); inst !== NO_INST && fn.opcode(inst) === Op.Copy; inst = fn.next(inst)) {
      if (fn.operand(inst, 0) === fn.operand(inst, 1)) fn.remove(inst);
    }
  }

  private thread(block: Block): void {
    const { fn } = this;
    const branch = conditionalBranch(fn, block);
    for (let inst = firstTerminator(fn, block); inst !== NO_INST; inst = fn.next(inst)) {
      for (let i = 0; i < fn.operandCount(inst); i++) {
        if (isBlock(fn.operand(inst, i)))
          fn.setOperand(inst, i, blockOperand(this.destination(blockOf(fn.operand(inst, i)))));
      }
    }
    const jump = fn.last(block);
    if (fn.opcode(jump) !== Op.Jump || branch !== NO_INST) return;
    const target = blockOf(fn.operand(jump, 0));
    if (!this.isShortExit(target)) return;
    fn.remove(jump);
    this.cursor.moveToEnd(block);
    for (let inst = fn.first(target); inst !== NO_INST; inst = fn.next(inst)) this.cursor.repeat(inst);
  }

  /** Where control goes on from a block that does nothing but jump. The bound ends an empty loop. */
  private destination(block: Block): Block {
    const { fn } = this;
    for (let steps = 0; steps < 8; steps++) {
      const jump = fn.first(block);
      if (fn.opcode(jump) !== Op.Jump || fn.label(block) !== NO_LABEL || (fn.flags(jump) & Flag.Cold) !== 0)
        break;
      block = blockOf(fn.operand(jump, 0));
    }
    return block;
  }

  private isShortExit(block: Block): boolean {
    const { fn } = this;
    let inst = fn.first(block);
    const limit = this.context.subtarget.optimiseForSize ? 1 : MAX_DUPLICATED;
    for (let length = 1; length < limit && inst !== fn.last(block); length++) inst = fn.next(inst);
    return fn.opcode(inst) === Op.Return;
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
      const [head, tail] = [otherEnds[from], otherEnds[to]];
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
