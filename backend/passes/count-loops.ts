/**
 * Has the CPU's counter register end innermost loops. A loop suits if it goes round until a counter, which moves
 * by a power of two, reaches a limit that it provably meets, and if nothing in it may use the register. The old
 * counter is left for `remove-dead`.
 */
import { Analysis } from "../analysis/flow.ts";
import { conditionalBranch, retarget } from "../analysis/graph.ts";
import { Induction, type Counter } from "../analysis/induction.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Builder } from "../legalize/builder.ts";
import { oppositeChance } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  blockOperand,
  isConstant,
  isSlot,
  isSmall,
  isSymbol,
  NO_INST,
  ONE,
  payloadOf,
} from "../mir/operand.ts";
import type { Block, Operand } from "../mir/operand.ts";
import { TargetCursor } from "../mir/target-cursor.ts";
import { passes } from "../target/features.ts";
import { FIRST_TARGET_OPCODE, isComparingBranch, Op } from "../target/operations.ts";

export const countLoops: Pass = {
  name: "count-loops",
  description: "end loops with the CPU's branch on its counter register",
  level: "2",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["combine"],
  before: ["select"],
  options: { least: { description: "the fewest trips for which it pays, where they are known", default: 4 } },
  create(context, { least }) {
    const counting = new Counting(context, least);
    return () => counting.run();
  },
};

const MAX_DEPTH = 6;
const MAX_TERMS = 3;

/** Operands with their multipliers. A constant is a multiple of `ONE`. */
type Sum = Map<Operand, bigint>;

/** That one word is below another, or unless `strict` equal to it. */
interface Order {
  readonly low: Operand;
  readonly high: Operand;
  readonly strict: boolean;
  readonly signed: boolean;
}

class Counting {
  private readonly fn: MachineFunction;
  private readonly to: Builder;
  private readonly cursor: TargetCursor;

  constructor(
    private readonly context: Context,
    private readonly least: number,
  ) {
    this.fn = context.fn;
    this.to = new Builder(context);
    this.cursor = new TargetCursor(context);
  }

  run(): void {
    const { fn } = this;
    const { flow, subtarget } = this.context;
    const { counter } = subtarget.target.idioms;
    if (counter === undefined || !passes(counter.when, subtarget.has) || flow.loops().headers.length === 0)
      return;
    const loops = flow.loops();
    const headers = Array.from({ length: loops.headers.length }, (_, index) => loops.headers.at(index));
    const unsuited = new Set(headers.map((header) => loops.outer(header)));
    for (let b = 0; b < fn.layout.length; b++)
      if (this.mayUseCounter(fn.layout.at(b))) unsuited.add(loops.loopOf(fn.layout.at(b)));

    this.to.reset();
    const inductions = headers
      .filter((header) => !unsuited.has(header))
      .flatMap((header) => Induction.of(fn, flow.graph(), loops, header, subtarget.word) ?? []);
    const plans = inductions.flatMap((loop) =>
      loop.counters.flatMap((each) => this.plan(loop, each) ?? []).slice(0, 1),
    );
    for (const { loop, trips, spare } of plans) {
      this.open(loop);
      const count = this.count(trips, spare);
      this.cursor.moveBefore(this.to.before);
      this.cursor.start(counter.set, 1).operand(count).end();
      this.close(loop, counter.branch);
    }
    if (plans.length === 0) return;
    flow.invalidate();
    flow.graph().applyOrder(fn);
  }

  private mayUseCounter(block: Block): boolean {
    const { fn } = this;
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      const op = fn.opcode(inst);
      if (op === Op.Call || op === Op.JumpIndirect || op >= FIRST_TARGET_OPCODE) return true;
    }
    return false;
  }

  /** `trips` is right in all but its top `spare` bits. */
  private plan(
    loop: Induction,
    { phi, initial, step, increment }: Counter,
  ): { loop: Induction; trips: Sum; spare: number } | undefined {
    const { fn } = this;
    const branch = conditionalBranch(fn, loop.latch);
    if (branch === NO_INST || fn.type(branch) !== this.to.word || !isSmall(step)) return undefined;
    const goesBack = fn.operand(branch, 2) === blockOperand(loop.header);
    const size = Math.abs(payloadOf(step));
    if (!isComparingBranch(fn.opcode(branch)) || size === 0 || (size & (size - 1)) !== 0) return undefined;
    const a = fn.operand(branch, 0);
    const b = fn.operand(branch, 1);
    const [tested, limit] = loop.isInvariant(a) ? [b, a] : [a, b];
    if (!loop.isInvariant(limit) || (tested !== fn.operand(phi, 0) && tested !== fn.operand(increment, 0)))
      return undefined;

    if (fn.opcode(branch) !== (goesBack ? Op.BranchNe : Op.BranchEq)) {
      // A counter that moves by one, and starts on the near side of its limit, cannot pass that without meeting it.
      const [again, first] = [loop.latch, loop.entry].map((block) => this.orderOnWay(block, loop.header));
      const spans = (order: Order, from: Operand): boolean =>
        payloadOf(step) > 0
          ? order.low === from && order.high === limit
          : order.high === from && order.low === limit;
      if (size !== 1 || !again?.strict || again.signed !== first?.signed) return undefined;
      if (!spans(again, tested) || !spans(first, initial) || !(first.strict || tested === fn.operand(phi, 0)))
        return undefined;
    }

    const stride = BigInt(payloadOf(step));
    // The less it is taken apart, the less there is to compute again.
    for (let depth = 0; depth <= MAX_DEPTH; depth++) {
      const distance: Sum = new Map([[ONE, tested === fn.operand(phi, 0) ? stride : 0n]]);
      this.collect(distance, limit, 1n, depth);
      this.collect(distance, initial, -1n, depth);
      const terms = [...distance].filter(([, multiplier]) => multiplier !== 0n);
      if (terms.length > MAX_TERMS || terms.some(([, multiplier]) => multiplier % stride !== 0n)) continue;
      const trips = new Map(terms.map(([operand, multiplier]) => [operand, multiplier / stride]));
      const known = trips.size === 1 ? trips.get(ONE) : undefined;
      return known !== undefined && known > 0 && known < this.least
        ? undefined
        : { loop, trips, spare: Math.log2(size) };
    }
    return undefined;
  }

  /** What the branch at the end of `block` has found, whenever control goes from there to `target`. */
  private orderOnWay(block: Block, target: Block): Order | undefined {
    const { fn } = this;
    const branch = conditionalBranch(fn, block);
    if (branch === NO_INST || fn.type(branch) !== this.to.word) return undefined;
    const op: Op = fn.opcode(branch);
    if (op < Op.BranchUlt || op > Op.BranchSle || fn.operand(branch, 2) === fn.operand(fn.last(block), 0))
      return undefined;
    const taken = fn.operand(branch, 2) === blockOperand(target);
    return {
      low: fn.operand(branch, taken ? 0 : 1),
      high: fn.operand(branch, taken ? 1 : 0),
      strict: (op === Op.BranchUlt || op === Op.BranchSlt) === taken,
      signed: op >= Op.BranchSlt,
    };
  }

  private collect(sum: Sum, operand: Operand, by: bigint, depth: number): void {
    const { fn } = this;
    const { literals } = fn;
    const add = (term: Operand, multiplier: bigint): void =>
      void sum.set(term, (sum.get(term) ?? 0n) + multiplier);
    if (isConstant(operand)) return add(ONE, by * literals.bigintOf(operand));
    if (isSymbol(operand) || isSlot(operand)) {
      add(ONE, by * BigInt(literals.offsetOf(operand)));
      return add(literals.displaced(operand, -literals.offsetOf(operand)), by);
    }
    const inst = fn.definition(operand);
    const op = depth > 0 && fn.type(inst) === this.to.word ? fn.opcode(inst) : undefined;
    if (op === Op.Add || op === Op.Sub) {
      this.collect(sum, fn.operand(inst, 1), by, depth - 1);
      this.collect(sum, fn.operand(inst, 2), op === Op.Add ? by : -by, depth - 1);
    } else if (
      op === Op.Shl &&
      isSmall(fn.operand(inst, 2)) &&
      payloadOf(fn.operand(inst, 2)) >>> 0 < this.to.word
    ) {
      this.collect(sum, fn.operand(inst, 1), by << BigInt(payloadOf(fn.operand(inst, 2))), 0);
    } else add(operand, by);
  }

  /** Moves to the end of a block that leads only into the loop. */
  private open({ header, entry }: Induction): void {
    const { fn, to } = this;
    if (fn.opcode(fn.last(entry)) === Op.Jump && conditionalBranch(fn, entry) === NO_INST)
      return to.moveBefore(fn.last(entry));
    const block = fn.newBlock();
    retarget(fn, entry, header, block);
    for (let phi = fn.first(header); fn.opcode(phi) === Op.Phi; phi = fn.next(phi))
      fn.setOperand(phi, fn.operand(phi, 2) === blockOperand(entry) ? 2 : 4, blockOperand(block));
    to.moveToEnd(block);
    to.moveBefore(to.jump(header));
  }

  /** A counter that starts at its limit goes all the way round, so the number of trips is never zero. */
  private count(trips: Sum, spare: number): Operand {
    const { to } = this;
    const { word } = to;
    let total = to.constant(word, 0n);
    for (const [operand, multiplier] of [...trips]
      .filter(([term]) => term !== ONE)
      .sort(([, a], [, b]) => Number(b - a))) {
      const term = to.binary(
        Op.Mul,
        word,
        operand,
        to.constant(word, multiplier < 0n ? -multiplier : multiplier),
      );
      total = to.binary(multiplier < 0n ? Op.Sub : Op.Add, word, total, term);
    }
    total = to.binary(
      Op.Add,
      word,
      total,
      to.constant(word, (trips.get(ONE) ?? 0n) - (spare === 0 ? 0n : 1n)),
    );
    if (spare === 0) return total;
    const mask = to.constant(word, (1n << BigInt(word - spare)) - 1n);
    return to.binary(Op.Add, word, to.binary(Op.And, word, total, mask), ONE);
  }

  private close({ header, latch }: Induction, opcode: number): void {
    const { fn, cursor } = this;
    const old = conditionalBranch(fn, latch);
    const jump = fn.last(latch);
    const goesBack = fn.operand(old, 2) === blockOperand(header);
    if (!goesBack) fn.setOperand(jump, 0, fn.operand(old, 2));
    cursor.moveBefore(jump);
    const branch = cursor.start(opcode, 1).operand(blockOperand(header)).end();
    fn.setFlags(branch, goesBack ? fn.flags(old) : oppositeChance(fn.flags(old)));
    fn.remove(old);
  }
}
