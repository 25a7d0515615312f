/**
 * Builds legal lane-wise operations on whole vector registers, following the target's plan. Types are those of
 * lanes, so that the rewrites for scalars serve as they are; `i1` stands for lanes that are all ones or all zeros.
 * A constant operand holds the bits of the whole register.
 */
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import type { Literals } from "../mir/literals.ts";
import { ALL_ONES, isConstant, NO_INST, NO_OPERAND, ZERO, type Operand } from "../mir/operand.ts";
import { foldInteger, isFoldable } from "../target/fold.ts";
import { BY_CONSTANT, Way, type Action, type Rewriter } from "../target/legalization.ts";
import { isCommutative, isIntegerComparison, Op } from "../target/operations.ts";
import {
  asInteger,
  bitsOf,
  bytesOf,
  I1,
  I8,
  integerType,
  LANE_TYPES,
  laneCount,
  laneOf,
  NO_TYPE,
  vectorType,
  type Type,
} from "../target/types.ts";
import { BY_SCALAR } from "../target/vectors.ts";

export class VectorBuilder extends Cursor implements Rewriter {
  readonly literals: Literals;
  /** The lanes that `i1` stands for. */
  private truth = I8;

  constructor(readonly context: Context) {
    super(context.fn);
    this.literals = context.fn.literals;
  }

  /** The bytes in a register. */
  get bytes(): number {
    return bytesOf(this.context.subtarget.vector);
  }

  /** The vector of `lane` that fills a register. */
  full(lane: Type): Type {
    return vectorType(this.bytes / bytesOf(lane), lane);
  }

  /** Infinite if the target has no way. */
  cost(op: Op, type: Type, source = NO_TYPE): number {
    return this.context.subtarget.plan.get(op, type, source).cost;
  }

  /** `amount` is `BY_CONSTANT` or `BY_SCALAR` if the second input is the same in every lane. */
  laneCost(op: Op, lane: Type, amount = NO_TYPE): number {
    const { cost } = this.action(op, this.typeFor(op, lane), amount);
    return op === Op.Select ? Math.min(cost, 3 * this.laneCost(Op.And, lane)) : cost;
  }

  /** Adds an instruction as it is. */
  emit(op: Op, type: Type, source: Type, a: Operand, b = NO_OPERAND, c = NO_OPERAND): Operand {
    const result = this.fn.newValue();
    this.fn.setSourceType(this.define(op, type, result, a, b, c), source);
    return result;
  }

  constant(lane: Type, value: bigint): Operand {
    if (lane === I1) return value === 0n ? ZERO : ALL_ONES;
    return this.fromLanes(lane, () => value);
  }

  unary(op: Op, lane: Type, a: Operand): Operand {
    return this.ternary(op, lane, a, NO_OPERAND, NO_OPERAND);
  }

  binary(op: Op, lane: Type, a: Operand, b: Operand): Operand {
    if (lane === I1) return this.binary(op, this.truth, a, b);
    if (isFoldable(op) && isConstant(a) && isConstant(b)) {
      const at = (constant: Operand, index: number): bigint =>
        this.literals.bigintOf(constant) >> BigInt(index * lane);
      const sign = isIntegerComparison(op) ? -1n : 1n;
      return this.fromLanes(lane, (index) => sign * foldInteger(op, lane, at(a, index), at(b, index)));
    }
    if (isCommutative(op) && isConstant(a)) return this.ternary(op, lane, b, a, NO_OPERAND);
    if (op === Op.Xor && b === ALL_ONES && this.complementOf(a) !== NO_OPERAND) return this.complementOf(a);
    return this.ternary(op, lane, a, b, NO_OPERAND);
  }

  ternary(op: Op, lane: Type, a: Operand, b: Operand, c: Operand): Operand {
    if (op === Op.Select && this.complementOf(a) !== NO_OPERAND)
      return this.ternary(op, lane, this.complementOf(a), c, b);
    const type = this.typeFor(op, lane);
    const amount = op >= Op.Shl && op <= Op.Rotr ? this.uniformity(b, type) : NO_TYPE;
    // An amount that is out of range may give anything, and so may be brought within it.
    if (amount === BY_CONSTANT) b = this.binary(Op.And, lane, b, this.constant(lane, BigInt(lane - 1)));
    const action = this.action(op, type, amount);
    if (op === Op.Select && (action.way !== Way.Rule || b === ZERO || c === ZERO))
      return this.blend(lane, a, b, c);
    if (action.way === Way.Rule) return this.emit(op, type, NO_TYPE, a, b, c);
    if (action.way === Way.Widen) return this.shiftInWiderLanes(op, lane, a, b);
    if (action.rewrite === undefined)
      throw new Error(`there is no way to ${Op[op]} lanes of ${bitsOf(lane)} bits`);
    this.truth = asInteger(lane);
    return action.rewrite(this, lane, NO_TYPE, a, b, c);
  }

  /** A rewrite that suits vectors only ever reinterprets. */
  convert(_op: Op, _type: Type, _source: Type, a: Operand): Operand {
    return a;
  }

  high(): never {
    throw new Error("a rewrite for vectors cannot take lanes apart");
  }

  low(): never {
    return this.high();
  }

  concat(): never {
    return this.high();
  }

  fromLanes(lane: Type, valueAt: (index: number) => bigint): Operand {
    let bits = 0n;
    for (let index = this.bytes / bytesOf(lane) - 1; index >= 0; index--)
      bits = (bits << BigInt(bitsOf(lane))) | BigInt.asUintN(bitsOf(lane), valueAt(index));
    return this.literals.bigInteger(this.context.subtarget.vector, bits);
  }

  private action(op: Op, type: Type, amount: Type): Action {
    const { plan } = this.context.subtarget;
    const [special, general] = [plan.get(op, type, amount), plan.get(op, type, NO_TYPE)];
    return special.cost <= general.cost ? special : general;
  }

  /** Bitwise operations do the same at any type, and so does a selection in narrower lanes. */
  private typeFor(op: Op, lane: Type): Type {
    const isBitwise = op >= Op.And && op <= Op.Xor;
    if (!isBitwise && op !== Op.Select) return this.full(lane);
    const others = LANE_TYPES.filter((other) => isBitwise || bitsOf(other) <= bitsOf(lane));
    const types = [isBitwise ? asInteger(lane) : lane, asInteger(lane), ...others].map((each) =>
      this.full(each),
    );
    return types.find((type) => this.context.subtarget.hasRule(op, type)) ?? types[0];
  }

  private uniformity(operand: Operand, type: Type): Type {
    if (isConstant(operand))
      return uniformLane(this.literals, operand, type) === NO_OPERAND ? NO_TYPE : BY_CONSTANT;
    const inst = this.fn.definition(operand);
    return this.fn.opcode(inst) === Op.Splat && this.fn.type(inst) === type ? BY_SCALAR : NO_TYPE;
  }

  /** What `a` is the complement of, or `NO_OPERAND`. */
  private complementOf(a: Operand): Operand {
    const { fn } = this;
    const inst = fn.definition(a);
    const negates = inst !== NO_INST && fn.opcode(inst) === Op.Xor && fn.operand(inst, 2) === ALL_ONES;
    return negates ? fn.operand(inst, 1) : NO_OPERAND;
  }

  private blend(lane: Type, mask: Operand, yes: Operand, no: Operand): Operand {
    const taken = (): Operand => this.binary(Op.And, asInteger(lane), yes, mask);
    if (no === ZERO) return taken();
    const left = this.binary(
      Op.And,
      asInteger(lane),
      this.binary(Op.Xor, asInteger(lane), mask, ALL_ONES),
      no,
    );
    return yes === ZERO ? left : this.binary(Op.Or, asInteger(lane), taken(), left);
  }

  /** The bits that cross from one lane into its neighbour are cleared afterwards. */
  private shiftInWiderLanes(op: Op, lane: Type, a: Operand, b: Operand): Operand {
    const wider = integerType(2 * lane);
    const amount = BigInt.asUintN(lane, this.literals.bigintOf(b));
    const shifted = this.binary(op, wider, a, this.constant(wider, amount));
    return this.binary(Op.And, lane, shifted, this.binary(op, lane, ALL_ONES, b));
  }
}

/** The constant that every lane of a vector constant holds, or `NO_OPERAND`. */
export function uniformLane(literals: Literals, constant: Operand, type: Type): Operand {
  const [bits, lane] = [literals.bigintOf(constant), bitsOf(laneOf(type))];
  const rest = (laneCount(type) - 1) * lane;
  const isUniform = BigInt.asUintN(rest, bits ^ (bits >> BigInt(lane))) === 0n;
  return isUniform ? literals.bigInteger(laneOf(type), bits) : NO_OPERAND;
}
