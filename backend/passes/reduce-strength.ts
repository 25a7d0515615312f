/**
 * Loop strength reduction, on machine IR as it was read. Addresses that are linear in a loop's counter and
 * differ only by a constant get one pointer that is stepped on each trip. A counter that is then left with
 * only its exit test gives that test to a pointer, new or old. Nothing changes unless fewer instructions
 * would run.
 */
import { conditionalBranch, firstTerminator } from "../analysis/graph.ts";
import { Induction, type Counter, type Linear } from "../analysis/induction.ts";
import { countUses } from "../analysis/uses.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Cursor } from "../mir/cursor.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  ALL_ONES,
  blockOperand,
  isSmall,
  isValue,
  NO_BLOCK,
  NO_INST,
  NO_OPERAND,
  NO_REGISTER,
  ONE,
  payloadOf,
  valueOf,
  ZERO,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { isIntegerComparison, Op } from "../target/operations.ts";

export const reduceStrength: Pass = {
  name: "reduce-strength",
  description: "step pointers through loops in place of scaling an index on every trip",
  level: "s",
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  before: ["legalize"],
  create(context) {
    const reducer = new Reducer(context);
    return () => reducer.run();
  },
};

const MAX_POINTERS = 10;
/** A pointer is stepped on every trip, so it must be used on at least this share of them. */
const MIN_USE = 0.3;
/** How far apart the addresses that share a pointer may be. */
const MAX_SPREAD = 2000;

/** The accesses that one pointer would serve. */
interface Group {
  readonly address: Linear;
  readonly accesses: { readonly inst: Inst; readonly offset: number }[];
  frequency: number;
  everyTrip: boolean;
}

/** What decides whether a loop's exit test may be moved. */
interface Body {
  readonly induction: Induction;
  readonly groups: Map<string, Group>;
  /** Whether it can be left other than from its latch. */
  hasOtherExit: boolean;
}

interface ExitTest {
  readonly branch: Inst;
  readonly comparison: Inst;
  readonly counted: Operand;
  readonly bound: Operand;
  /** For a test of order, the operation on the bound and the first count that gives the last; and else undefined. */
  readonly clamp: Op | undefined;
}

class Reducer {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  private uses = new Int32Array(0);
  private counted = 0;
  /** The uses that `release` has taken away, and the instructions that it found dead. */
  private readonly released: Operand[] = [];
  private readonly dead: Inst[] = [];

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
  }

  run(): void {
    const { fn } = this;
    const { flow, subtarget } = this.context;
    const graph = flow.graph();
    if (!graph.hasCycle()) return;
    const loops = flow.loops();
    const bodies = new Map<Block, Body>();
    for (let i = 0; i < loops.headers.length; i++) {
      const induction = Induction.of(fn, graph, loops, loops.headers.at(i), subtarget.word);
      if (induction) bodies.set(induction.header, { induction, groups: new Map(), hasOtherExit: false });
    }
    if (bodies.size === 0) return;
    for (const { induction } of bodies.values()) this.restateFollowers(induction);
    for (let i = 0; i < graph.order.length; i++) this.survey(graph.order.at(i), bodies);
    this.counted = 0;
    for (const body of bodies.values()) {
      for (const counter of body.groups.size > 0 ? body.induction.counters : []) this.reduce(body, counter);
    }
  }

  /** A phi that holds a counter's last value, and starts a step before it, is the counter less that step. */
  private restateFollowers({ header, latch, counters }: Induction): void {
    const { fn, cursor } = this;
    const followers: [Inst, Counter][] = [];
    let inst = fn.first(header);
    for (; fn.opcode(inst) === Op.Phi; inst = fn.next(inst)) {
      const back = fn.operand(inst, 2) === blockOperand(latch) ? 1 : 3;
      const counter = counters.find(({ phi }) => fn.operand(phi, 0) === fn.operand(inst, back));
      const start = counter && isSmall(counter.step) ? fn.definition(counter.initial) : NO_INST;
      if (!counter || start === NO_INST || fn.opcode(start) !== Op.Add || fn.type(inst) !== fn.type(start))
        continue;
      const isAhead =
        fn.operand(start, 1) === fn.operand(inst, 4 - back) && fn.operand(start, 2) === counter.step;
      if (isAhead && fn.operandCount(inst) === 5) followers.push([inst, counter]);
    }
    cursor.moveBefore(inst);
    for (const [phi, counter] of followers) {
      fn.remove(phi);
      cursor.define(
        Op.Add,
        fn.type(phi),
        fn.operand(phi, 0),
        fn.operand(counter.phi, 0),
        this.number(-payloadOf(counter.step)),
      );
    }
  }

  private survey(block: Block, bodies: ReadonlyMap<Block, Body>): void {
    const { fn } = this;
    const { flow } = this.context;
    const graph = flow.graph();
    const loops = flow.loops();
    const header = loops.loopOf(block);
    const body = header === NO_BLOCK ? undefined : bodies.get(header);
    // What happens in an inner loop is not looked at, and it may not end.
    const outer = header === block ? bodies.get(loops.outer(header)) : undefined;
    if (outer) outer.hasOtherExit = true;
    if (body === undefined) return;
    for (let edge = graph.firstOut(block); edge < graph.endOut(block); edge++) {
      body.hasOtherExit ||= block !== body.induction.latch && !loops.contains(header, graph.target(edge));
    }
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      const op: Op = fn.opcode(inst);
      body.hasOtherExit ||= op === Op.Call;
      const address =
        op === Op.Load || op === Op.Store ? body.induction.linear(fn.operand(inst, 1)) : undefined;
      if (address?.counter === undefined) continue;
      const key = [
        address.counter.phi,
        address.scale,
        address.factor,
        Math.round(address.constant / MAX_SPREAD),
        ...address.terms,
      ].join();
      const group = body.groups.get(key) ?? { address, accesses: [], frequency: 0, everyTrip: false };
      body.groups.set(key, group);
      group.accesses.push({ inst, offset: address.constant - group.address.constant });
      group.frequency += flow.frequencies().ofBlock(block);
      group.everyTrip ||= flow.dominators().dominates(block, body.induction.latch);
    }
  }

  private reduce(body: Body, counter: Counter): void {
    const { fn, dead, released } = this;
    const { induction } = body;
    const frequencies = this.context.flow.frequencies();
    const trips = frequencies.ofBlock(induction.latch);
    const mode = this.context.subtarget.target.addressMode;
    const maxScale = mode && mode.noIndex !== NO_REGISTER ? 2 ** mode.maxScale : 0;
    const isFormedForFree = ({ scale, factor, terms }: Linear): boolean =>
      factor === NO_OPERAND &&
      (terms.length === 0
        ? scale === 1
        : terms.length === 1 &&
          [...terms][0][1] === 1 &&
          scale > 0 &&
          maxScale % scale === 0 &&
          maxScale > 0);
    const groups = [...body.groups.values()]
      .filter(
        ({ address, frequency }) =>
          address.counter === counter && !isFormedForFree(address) && frequency >= MIN_USE * trips,
      )
      .slice(0, MAX_POINTERS);
    if (groups.length === 0) return induction.counters.length > 1 ? this.handOver(body, counter) : undefined;

    this.countUses();
    dead.length = released.length = 0;
    for (const { accesses } of groups)
      for (const { inst } of accesses) this.release(fn.operand(inst, 1), induction);
    const test = this.exitTest(induction, counter);
    const heir = test && groups.find((group) => this.mayTakeTest(group, body, counter, test));
    const counterDies = this.isLeftWith(counter, heir ? test.counted : NO_OPERAND);
    const isFree = (inst: Inst): boolean => fn.opcode(inst) === Op.Add && isSmall(fn.operand(inst, 2));
    const saved = dead.reduce(
      (sum, inst) => sum + (isFree(inst) ? 0 : frequencies.ofBlock(fn.parent(inst))),
      counterDies ? trips : 0,
    );
    if (saved < (groups.length + 0.25) * trips) {
      for (const operand of released) this.uses[valueOf(operand)]++;
      return;
    }

    for (const inst of dead) fn.remove(inst);
    for (const group of groups) {
      const next = this.addPointer(group, induction, counter);
      if (counterDies && group === heir && test) this.moveTest(test, group.address, next, induction, counter);
    }
    if (counterDies) this.drop(counter);
  }

  /** Takes away one use of a linear value, and then those of whatever only served to compute it. */
  private release(operand: Operand, induction: Induction): void {
    const { fn } = this;
    if (induction.isInvariant(operand) || valueOf(operand) >= this.counted) return;
    this.released.push(operand);
    if (--this.uses[valueOf(operand)] > 0) return;
    const inst = fn.definition(operand);
    this.dead.push(inst);
    this.release(fn.operand(inst, 1), induction);
    this.release(fn.operand(inst, 2), induction);
  }

  /** Whether only the counter's own step, and one use of `tested`, still need it. */
  private isLeftWith({ phi, increment }: Counter, tested: Operand): boolean {
    return [phi, increment].every((inst) => {
      const value = this.fn.operand(inst, 0);
      return this.uses[valueOf(value)] === (value === tested ? 2 : 1);
    });
  }

  private exitTest(induction: Induction, { phi, increment, step }: Counter): ExitTest | undefined {
    const { fn } = this;
    const branch = conditionalBranch(fn, induction.latch);
    const comparison = branch === NO_INST ? NO_INST : fn.definition(fn.operand(branch, 0));
    if (comparison === NO_INST || !isIntegerComparison(fn.opcode(comparison))) return undefined;
    if (this.uses[valueOf(fn.operand(branch, 0))] !== 1) return undefined;
    const side = induction.isInvariant(fn.operand(comparison, 2)) ? 1 : 2;
    const counted = fn.operand(comparison, side);
    const bound = fn.operand(comparison, 3 - side);
    const isOwn = counted === fn.operand(phi, 0) || counted === fn.operand(increment, 0);
    if (!isOwn || !induction.isInvariant(bound)) return undefined;
    const op: Op = fn.opcode(comparison);
    if (op === Op.Eq || op === Op.Ne) return { branch, comparison, counted, bound, clamp: undefined };
    // A loop that goes on while a count is short of its bound, by steps of one, ends on meeting it or at once.
    const goesOn = fn.operand(branch, 1) === blockOperand(induction.header);
    if (!goesOn || (op !== Op.Slt && op !== Op.Ult) || step !== (side === 1 ? ONE : ALL_ONES))
      return undefined;
    if (this.context.subtarget.optimiseForSize) return undefined;
    const clamp = op === Op.Slt ? (side === 1 ? Op.SMax : Op.SMin) : side === 1 ? Op.UMax : Op.UMin;
    return { branch, comparison, counted, bound, clamp };
  }

  /** A counter that only ends the loop leaves that to a pointer which the loop steps anyway. */
  private handOver(body: Body, counter: Counter): void {
    const { fn } = this;
    const { induction } = body;
    const { optimiseForSize, target } = this.context.subtarget;
    if ((counter.step !== ONE && counter.step !== ALL_ONES) || optimiseForSize || target.idioms.counter)
      return;
    this.countUses();
    const test = this.exitTest(induction, counter);
    if (test === undefined || !this.isLeftWith(counter, test.counted)) return;
    for (const { address: own, everyTrip } of body.groups.values()) {
      const other = own.counter as Counter;
      if (
        other === counter ||
        !isSmall(other.step) ||
        !this.stays(other) ||
        own.scale !== 1 ||
        own.factor !== NO_OPERAND
      )
        continue;
      const scale = payloadOf(other.step) * payloadOf(counter.step);
      const terms = [
        [other.initial, 1],
        [counter.initial, -scale],
      ] as const;
      const address = { counter, scale, factor: NO_OPERAND, terms, constant: 0 };
      if (!this.mayTakeTest({ address, everyTrip }, body, counter, test)) continue;
      const next = fn.operand(other.increment, 0);
      this.uses[valueOf(next)]++;
      this.moveTest(test, address, next, induction, counter);
      return this.drop(counter);
    }
  }

  private countUses(): void {
    if (this.counted === 0) [this.uses, this.counted] = [countUses(this.fn, this.uses), this.fn.valueCount];
  }

  private stays({ phi }: Counter): boolean {
    return this.uses[valueOf(this.fn.operand(phi, 0))] > 0;
  }

  private drop({ phi, increment }: Counter): void {
    this.uses[valueOf(this.fn.operand(phi, 0))] = 0;
    this.fn.remove(phi);
    this.fn.remove(increment);
  }

  /**
   * A pointer meets its bound early only if it first runs through all of memory. That cannot be so if its
   * scale is odd, if the counter's ends are small, or if it is used on every trip up to the bound.
   */
  private mayTakeTest(
    { address, everyTrip }: Pick<Group, "address" | "everyTrip">,
    { hasOtherExit, induction }: Body,
    counter: Counter,
    { bound }: ExitTest,
  ): boolean {
    const { fn } = this;
    const { word } = this.context.subtarget;
    if (address.factor !== NO_OPERAND || !isSmall(counter.step)) return false;
    const isNear = (end: Operand): boolean => {
      if (isSmall(end)) return Math.abs(fn.literals.numberOf(end) * address.scale) < 2 ** (word - 2);
      const inst = fn.definition(end);
      return (
        inst !== NO_INST &&
        (fn.opcode(inst) === Op.ZExt || fn.opcode(inst) === Op.SExt) &&
        fn.sourceType(inst) + 26 <= word
      );
    };
    const stepsByOne = Math.abs(fn.literals.numberOf(counter.step)) === 1;
    const graph = this.context.flow.graph();
    const loops = this.context.flow.loops();
    const first = graph.firstOut(induction.latch);
    const exits =
      !loops.contains(induction.header, graph.target(first)) ||
      !loops.contains(induction.header, graph.target(graph.endOut(induction.latch) - 1));
    return (
      address.scale % 2 !== 0 ||
      (exits && everyTrip && (!hasOtherExit || (stepsByOne && isNear(counter.initial) && isNear(bound))))
    );
  }

  /** Returns the pointer's value for the next trip. */
  private addPointer(
    { address, accesses }: Group,
    { header, entry, latch }: Induction,
    counter: Counter,
  ): Operand {
    const { fn, cursor } = this;
    cursor.moveBefore(firstTerminator(fn, entry));
    const initial = this.evaluate(address, counter.initial);
    const step = this.scaled(address, counter.step);
    const pointer = fn.newValue();
    cursor.moveBefore(firstTerminator(fn, latch));
    const next = this.emit(Op.Add, pointer, step);
    cursor.moveToStart(header);
    const phi = cursor.add(Op.Phi, this.context.subtarget.word, 1, 5);
    fn.setResult(phi, 0, pointer);
    [initial, blockOperand(entry), next, blockOperand(latch)].forEach((operand, index) =>
      fn.setOperand(phi, index + 1, operand),
    );
    for (const { inst, offset } of accesses) {
      cursor.moveBefore(inst);
      fn.setOperand(inst, 1, offset === 0 ? pointer : this.emit(Op.Add, pointer, this.number(offset)));
    }
    return next;
  }

  private moveTest(
    { branch, comparison, counted, bound, clamp }: ExitTest,
    address: Linear,
    next: Operand,
    { entry }: Induction,
    counter: Counter,
  ): void {
    const { fn, cursor } = this;
    cursor.moveBefore(firstTerminator(fn, entry));
    const testsOld = counted === fn.operand(counter.phi, 0);
    if (clamp !== undefined) {
      bound = this.emit(
        clamp,
        bound,
        testsOld ? counter.initial : this.emit(Op.Add, counter.initial, counter.step),
      );
      fn.setOpcode(comparison, Op.Ne);
    }
    const last = testsOld ? this.emit(Op.Add, bound, counter.step) : bound;
    const end = this.evaluate(address, last);
    fn.remove(comparison);
    fn.insert(fn.parent(branch), branch, comparison);
    fn.setOperand(comparison, 1, next);
    fn.setOperand(comparison, 2, end);
  }

  /** The address when the counter is `count`. Legalization folds what is constant. */
  private evaluate(address: Linear, count: Operand): Operand {
    let sum = ZERO;
    for (const [term, multiplier] of address.terms)
      sum = this.emit(Op.Add, sum, this.emit(Op.Mul, term, this.number(multiplier)));
    sum = this.emit(Op.Add, sum, this.number(address.constant));
    return this.emit(Op.Add, sum, this.scaled(address, count));
  }

  private scaled({ scale, factor }: Linear, count: Operand): Operand {
    const times = this.emit(Op.Mul, count, this.number(scale));
    return factor === NO_OPERAND ? times : this.emit(Op.Mul, factor, times);
  }

  private number(value: number): Operand {
    return this.fn.literals.integer(this.context.subtarget.word, value);
  }

  private emit(op: Op, a: Operand, b: Operand): Operand {
    for (const input of [a, b])
      if (isValue(input) && valueOf(input) < this.counted) this.uses[valueOf(input)]++;
    const result = this.fn.newValue();
    this.cursor.define(op, this.context.subtarget.word, result, a, b);
    return result;
  }
}
