/** How a target carries out each generic operation at each type. The generator ranks the ways; see `Plan`. */
import type { Operand } from "../mir/operand.ts";
import { operationKey } from "./banks.ts";
import type { Op } from "./operations.ts";
import { bitsOf, isFloat, isVector, NO_TYPE, type Type } from "./types.ts";

export enum Way {
  /** The target has no way. Only what a complete spec may leave out ends up here. */
  None,
  /** A selection rule matches it. */
  Rule,
  /** The same operation at a wider type. */
  Widen,
  Rewrite,
  /** A call to the runtime. */
  Call,
  /** A comparison or a selection by branching; a branch on a computed comparison; a loop for the rest. */
  Branch,
  /** A shift by constants, or a bit at a time. */
  Steps,
  /** A branch on the opposite condition. */
  Opposite,
  /** A load that extends in another way, and then any extension that is still due. */
  PlainLoad,
  SignedLoad,
  UnsignedLoad,
  /** Two accesses of half the size. */
  Halves,
  /** A part of the aligned word that holds it. */
  InWord,
  /** An unsigned conversion by a signed one. */
  Signed,
  /** A rule that loads the inputs and stores the result, for a type that rests in memory. */
  InMemory,
  /** A conversion to an integer by shifting the significand of an `f80`, which has all its bits. */
  Fields,
  /** A conversion to an integer that a rule can only store. */
  Stored,
  /** A conversion to `f64` by putting a 32-bit integer in the low bits of a power of two, and taking that away. */
  Biased,
}

/** What the bits above a narrow result hold. */
export enum Extension {
  Any,
  Sign,
  Zero,
}

/** What generated rewrites build with. Every operation is legalized as it is asked for. */
export interface Rewriter {
  constant(type: Type, value: bigint): Operand;
  unary(op: Op, type: Type, a: Operand): Operand;
  binary(op: Op, type: Type, a: Operand, b: Operand): Operand;
  ternary(op: Op, type: Type, a: Operand, b: Operand, c: Operand): Operand;
  convert(op: Op, type: Type, source: Type, a: Operand): Operand;
  /** The halves of a value of `type`. */
  high(type: Type, a: Operand): Operand;
  low(type: Type, a: Operand): Operand;
  concat(type: Type, high: Operand, low: Operand): Operand;
}

export type Rewrite = (to: Rewriter, type: Type, source: Type, a: Operand, b: Operand, c: Operand) => Operand;

export class Action {
  /** `Way.Widen`: the wider type. */
  wider = NO_TYPE;
  /** `Way.Rule`: what every rule leaves above the result. */
  extension = Extension.Any;
  /** `Way.Rule`: constant right operands that have a rule of their own, and so are not simplified away. */
  keeps: readonly number[] = [];
  rewrite: Rewrite | undefined = undefined;
  /** `Way.Call`: the function, and for a comparison the test of its `int` result against zero. */
  routine = "";
  test: Op | undefined = undefined;

  /** `cost` estimates the instructions executed. */
  constructor(
    readonly way: Way,
    readonly cost: number,
  ) {}
}

export function by(way: Way, cost: number): Action {
  return new Action(way, cost);
}

export function byRule(cost: number, extension = Extension.Any, keeps: readonly number[] = []): Action {
  return Object.assign(new Action(Way.Rule, cost), { extension, keeps });
}

export function byWidening(cost: number, wider: Type): Action {
  return Object.assign(new Action(Way.Widen, cost), { wider });
}

export function byRewrite(cost: number, rewrite: Rewrite): Action {
  return Object.assign(new Action(Way.Rewrite, cost), { rewrite });
}

export function byCall(cost: number, routine: string, test?: Op): Action {
  return Object.assign(new Action(Way.Call, cost), { routine, test });
}

export const NO_WAY = new Action(Way.None, Infinity);

/** In a plan, these stand for every power of two above 128 bits, and for every width that is not a power of two. */
export const HUGE = 256 as Type;
export const ODD = 7 as Type;

/** As the source type of a shift, these ask for a rule that takes any constant amount, or at least the amount one. */
export const BY_CONSTANT = 8 as Type;
export const BY_ONE = 1 as Type;

export function isOddWidth(type: Type): boolean {
  const bits = bitsOf(type);
  return bits !== 1 && (bits < 8 || (bits & (bits - 1)) !== 0) && bits !== 0;
}

const ROWS = 13;

function rowOf(type: Type): number {
  if (type <= 1) return type;
  if (isOddWidth(type)) return isFloat(type) ? 12 : 11;
  const log = 31 - Math.clz32(bitsOf(type));
  return isFloat(type) ? log + 3 : Math.min(log - 1, 7);
}

/** A dense table of actions, filled once for each set of features. */
export class Plan {
  private readonly actions: Action[] = [NO_WAY];
  private readonly table = new Uint16Array(128 * ROWS * ROWS);
  private readonly onVectors = new Map<number, Action>();

  set(op: Op, type: Type, source: Type, action: Action): void {
    if (isVector(type)) this.onVectors.set(operationKey(op, type, source), action);
    else this.table[(op * ROWS + rowOf(type)) * ROWS + rowOf(source)] = this.actions.push(action) - 1;
  }

  get(op: Op, type: Type, source: Type): Action {
    if (isVector(type)) return this.onVectors.get(operationKey(op, type, source)) ?? NO_WAY;
    return this.actions[this.table[(op * ROWS + rowOf(type)) * ROWS + rowOf(source)]];
  }
}
