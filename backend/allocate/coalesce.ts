/** Merges values that a tie, a phi or a copy joins into bundles, the most often run first, unless they overlap. */
import { IntList, WeightOrder } from "../columns.ts";
import { Flag } from "../mir/flags.ts";
import { NO_CLASS } from "../mir/function.ts";
import {
  blockOf,
  isValue,
  NO_INST,
  valueOf,
  type Block,
  type Inst,
  type Operand,
  type Register,
  type Value,
} from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { isVector } from "../target/types.ts";
import type { Interval } from "./intervals.ts";
import type { Allocation } from "./state.ts";

/** Merging costs the larger interval's length, so it stops here to stay near linear. */
const MAX_RANGES = 2048;

export class Coalescer {
  private readonly pairs = new IntList<Value>();
  private readonly order = new WeightOrder();

  constructor(private readonly state: Allocation) {}

  run(): void {
    const { fn, intervals } = this.state;
    const { pairs, order } = this;
    pairs.clear();
    order.clear();
    for (let i = 0; i < fn.layout.length; i++) {
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) this.visit(inst);
    }
    order.sort();
    for (let i = 0; i < order.length; i++)
      this.merge(pairs.at(order.at(i)), pairs.at(order.at(i) + 1), MAX_RANGES);
    for (let value = 0; value < fn.valueCount; value++) intervals.bundles[value] = this.find(value);
  }

  private visit(inst: Inst): void {
    const { fn, frequencies, context } = this.state;
    const opcode = fn.opcode(inst);
    if (opcode === Op.Copy && fn.flags(inst) & Flag.Apart) {
      const { intervals } = this.state;
      const source = valueOf(fn.operand(inst, 1));
      intervals.suggest(
        valueOf(fn.operand(inst, 0)),
        intervals.hints[source] as Register,
        frequencies.ofBlock(fn.parent(inst)),
      );
    } else if (opcode === Op.Copy)
      this.offer(fn.operand(inst, 0), fn.operand(inst, 1), frequencies.ofBlock(fn.parent(inst)));
    else if (opcode === Op.Phi) {
      for (let i = 1; i < fn.operandCount(inst); i += 2) {
        this.offer(
          fn.operand(inst, 0),
          fn.operand(inst, i),
          this.edgeWeight(blockOf(fn.operand(inst, i + 1)), fn.parent(inst)),
        );
      }
    } else if (opcode >= FIRST_TARGET_OPCODE) {
      const { operands } = context.subtarget.info(opcode);
      if (fn.operandCount(inst) === operands.length) return;
      for (let i = 0; i < fn.resultCount(inst); i++) {
        if (operands[i].tiedTo >= 0 && isValue(fn.operand(inst, i)))
          this.merge(valueOf(fn.operand(inst, i)), valueOf(fn.operand(inst, operands[i].tiedTo)), Infinity);
      }
    }
  }

  /** A move on one of several edges out of a block may also cost a jump. */
  private edgeWeight(from: Block, to: Block): number {
    const { graph, frequencies } = this.state;
    const first = graph.firstOut(from);
    if (graph.successorCount(from) === 1) return frequencies.ofBlock(from);
    if (graph.successorCount(from) > 2) return frequencies.ofBlock(from) / graph.successorCount(from);
    return 2 * frequencies.ofEdge(graph.target(first) === to ? first : first + 1);
  }

  private offer(a: Operand, b: Operand, weight: number): void {
    // After a second return from `setjmp`, a value that seemed dead is read again, so no other may take its slot.
    if (!isValue(a) || !isValue(b) || this.state.fn.callsReturnTwice) return;
    this.order.add(this.pairs.length, weight);
    this.pairs.push(valueOf(a));
    this.pairs.push(valueOf(b));
  }

  private find(value: number): Interval {
    const { bundles } = this.state.intervals;
    while (bundles[value] !== value) value = bundles[value] = bundles[bundles[value]];
    return value;
  }

  private merge(a: Value, b: Value, maxRanges: number): void {
    const { intervals, fn, context } = this.state;
    const first = this.find(a);
    const second = this.find(b);
    const one = fn.storedType(first as Value);
    const other = fn.storedType(second as Value);
    // A float may share the register of a vector whose lowest lane it is.
    if (first === second || (one !== other && !isVector(one) && !isVector(other))) return;
    const large = intervals.rangeCount(first) >= intervals.rangeCount(second) ? first : second;
    const small = large === first ? second : first;
    const common = context.subtarget.narrower(intervals.classes[large], intervals.classes[small]);
    if (common === NO_CLASS || intervals.rangeCount(large) > maxRanges || intervals.overlaps(large, small))
      return;
    intervals.absorb(large, small);
    intervals.bundles[small] = large;
    intervals.classes[large] = common;
    if (one !== other) fn.setClass(large as Value, fn.classOf(large as Value), context.subtarget.vector);
    intervals.weights[large] += intervals.weights[small];
    intervals.suggest(large, intervals.hints[small] as Register, intervals.hintWeights[small]);
    const { nextMembers } = intervals;
    const next = nextMembers[large];
    nextMembers[large] = nextMembers[small];
    nextMembers[small] = next;
  }
}
