/**
 * Describes word-sized values in a loop as linear functions of one of its counters. All arithmetic is modulo
 * the word, so a description is exact whether or not anything overflows.
 */
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { blockOperand, isSlot, isSmall, isSymbol, NO_INST, NO_OPERAND, payloadOf } from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import type { Type } from "../target/types.ts";
import type { Graph } from "./graph.ts";
import type { Loops } from "./loops.ts";

/** A phi that goes up by the same amount on every trip. */
export interface Counter {
  readonly phi: Inst;
  readonly initial: Operand;
  readonly step: Operand;
  /** The addition of `step`. */
  readonly increment: Inst;
}

/** `counter * scale * factor + the sum of terms + constant`. The factor and the terms do not change in the loop. */
export interface Linear {
  readonly counter: Counter | undefined;
  readonly scale: number;
  /** `NO_OPERAND` for one. */
  readonly factor: Operand;
  /** Each operand with its multiplier, in order of operand. */
  readonly terms: readonly (readonly [Operand, number])[];
  readonly constant: number;
}

const NOTHING: Linear = { counter: undefined, scale: 0, factor: NO_OPERAND, terms: [], constant: 0 };
const MAX_DEPTH = 12;
const MAX_TERMS = 4;
/** Those who use the counters try each against the whole loop. */
const MAX_COUNTERS = 32;
/** Keeps every product of two multipliers exact. */
const MAX_MULTIPLIER = 1 << 24;

export class Induction {
  readonly counters: Counter[] = [];
  private readonly known = new Map<Operand, Linear | undefined>();

  /** Undefined unless the loop has one way in, one way back and a counter. */
  static of(
    fn: MachineFunction,
    graph: Graph,
    loops: Loops,
    header: Block,
    word: Type,
  ): Induction | undefined {
    if (graph.predecessorCount(header) !== 2 || fn.opcode(fn.first(header)) !== Op.Phi) return undefined;
    const back = loops.contains(header, graph.predecessor(header, 0)) ? 0 : 1;
    const induction = new Induction(
      fn,
      loops,
      header,
      graph.predecessor(header, 1 - back),
      graph.predecessor(header, back),
      word,
    );
    return induction.counters.length > 0 ? induction : undefined;
  }

  private constructor(
    private readonly fn: MachineFunction,
    private readonly loops: Loops,
    readonly header: Block,
    readonly entry: Block,
    readonly latch: Block,
    private readonly word: Type,
  ) {
    for (let phi = fn.first(header); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      if (this.counters.length === MAX_COUNTERS) break;
      if (fn.type(phi) !== word || fn.operandCount(phi) !== 5) continue;
      const back = fn.operand(phi, 2) === blockOperand(latch) ? 1 : 3;
      const increment = fn.definition(fn.operand(phi, back));
      if (increment === NO_INST || fn.opcode(increment) !== Op.Add) continue;
      const own = fn.operand(increment, 1) === fn.operand(phi, 0) ? 1 : 2;
      const step = fn.operand(increment, 3 - own);
      if (fn.operand(increment, own) !== fn.operand(phi, 0) || !this.isInvariant(step)) continue;
      const counter = { phi, initial: fn.operand(phi, 4 - back), step, increment };
      this.counters.push(counter);
      this.known.set(fn.operand(phi, 0), { ...NOTHING, counter, scale: 1 });
    }
  }

  isInvariant(operand: Operand): boolean {
    const inst = this.fn.definition(operand);
    return inst === NO_INST || !this.loops.contains(this.header, this.fn.parent(inst));
  }

  linear(operand: Operand, depth = 0): Linear | undefined {
    if (!this.known.has(operand))
      this.known.set(operand, depth > MAX_DEPTH ? undefined : this.describe(operand, depth));
    return this.known.get(operand);
  }

  private describe(operand: Operand, depth: number): Linear | undefined {
    const { fn } = this;
    const { literals } = fn;
    if (isSmall(operand)) return { ...NOTHING, constant: payloadOf(operand) };
    if (isSymbol(operand) || isSlot(operand)) {
      const constant = literals.offsetOf(operand);
      return checked({ ...NOTHING, terms: [[literals.displaced(operand, -constant), 1]], constant });
    }
    const inst = fn.definition(operand);
    const isOffset = inst !== NO_INST && fn.opcode(inst) === Op.Add && isSmall(fn.operand(inst, 2));
    const invariant = this.isInvariant(operand);
    const described = invariant && !isOffset ? undefined : this.computed(inst, depth);
    return described ?? (invariant ? { ...NOTHING, terms: [[operand, 1]] } : undefined);
  }

  private computed(inst: Inst, depth: number): Linear | undefined {
    const { fn } = this;
    const op: Op = fn.opcode(inst);
    const adds = op === Op.Add || (op === Op.Or && (fn.flags(inst) & Flag.Exact) !== 0);
    if (fn.type(inst) !== this.word || !(adds || op === Op.Sub || op === Op.Shl || op === Op.Mul))
      return undefined;
    const a = this.linear(fn.operand(inst, 1), depth + 1);
    const b = a && this.linear(fn.operand(inst, 2), depth + 1);
    if (a === undefined || b === undefined) return undefined;
    if (op === Op.Mul) return product(a, b) ?? product(b, a);
    if (op === Op.Shl)
      return isNumber(b) && b.constant >= 0 && b.constant < Math.min(this.word, 24)
        ? times(a, 2 ** b.constant)
        : undefined;
    return sum(a, adds ? b : times(b, -1));
  }
}

function isNumber({ counter, terms }: Linear): boolean {
  return counter === undefined && terms.length === 0;
}

function checked(linear: Linear): Linear | undefined {
  const numbers = [linear.scale, linear.constant, ...linear.terms.map(([, multiplier]) => multiplier)];
  return linear.terms.length <= MAX_TERMS && numbers.every((number) => Math.abs(number) <= MAX_MULTIPLIER)
    ? linear
    : undefined;
}

function times({ counter, scale, factor, terms, constant }: Linear, by: number): Linear | undefined {
  if (by === 0) return NOTHING;
  const scaled = terms.map(([operand, multiplier]) => [operand, multiplier * by] as const);
  return checked({ counter, scale: scale * by, factor, terms: scaled, constant: constant * by });
}

function product(a: Linear, b: Linear): Linear | undefined {
  if (isNumber(b)) return times(a, b.constant);
  if (a.counter === undefined || a.factor !== NO_OPERAND || a.terms.length > 0) return undefined;
  if (b.counter !== undefined || b.terms.length !== 1 || b.constant !== 0) return undefined;
  const [[factor, multiplier]] = b.terms;
  const terms = a.constant === 0 ? [] : [[factor, a.constant * multiplier] as const];
  return checked({ counter: a.counter, scale: a.scale * multiplier, factor, terms, constant: 0 });
}

function sum(a: Linear, b: Linear | undefined): Linear | undefined {
  if (b === undefined || (a.counter && b.counter && (a.counter !== b.counter || a.factor !== b.factor)))
    return undefined;
  const multipliers = new Map(a.terms);
  for (const [operand, multiplier] of b.terms)
    multipliers.set(operand, (multipliers.get(operand) ?? 0) + multiplier);
  const terms = [...multipliers].filter(([, multiplier]) => multiplier !== 0).sort(([x], [y]) => x - y);
  const scale = a.scale + b.scale;
  const { counter, factor } = scale === 0 ? NOTHING : a.counter ? a : b;
  return checked({ counter, scale, factor, terms, constant: a.constant + b.constant });
}
