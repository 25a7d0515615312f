/**
 * Local simplification of integer operations. The input is optimised already, so this mainly serves what
 * legalization itself produces, and turns multiplying and dividing by constants into cheaper operations.
 */
import {
  ALL_ONES,
  isConstant,
  isSlot,
  isSmall,
  isSymbol,
  NO_INST,
  NO_OPERAND,
  ONE,
  payloadOf,
  small,
  ZERO,
} from "../mir/operand.ts";
import type { Operand } from "../mir/operand.ts";
import { bitLength, foldInteger } from "../target/fold.ts";
import { isIntegerComparison, Op, oppositeSwapped } from "../target/operations.ts";
import { halfOf, I1, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { divideByConstant } from "./division.ts";

/** A simpler equal of the operation, or `NO_OPERAND`. `b` is `NO_OPERAND` for a unary one. */
export function simplify(to: Builder, op: Op, type: Type, a: Operand, b: Operand): Operand {
  if (isConstant(a) && (b === NO_OPERAND || isConstant(b))) return fold(to, op, type, a, b);
  if (isConstant(b)) return withConstant(to, op, type, a, b);
  if (a === b && (op === Op.Xor || op === Op.Sub)) return ZERO;
  return a === ZERO && op >= Op.Shl && op <= Op.Rotr ? ZERO : NO_OPERAND;
}

function fold(to: Builder, op: Op, type: Type, a: Operand, b: Operand): Operand {
  if (isSmall(a) && isSmall(b) && (op === Op.Add || op === Op.Sub)) {
    return to.integer(type, op === Op.Add ? payloadOf(a) + payloadOf(b) : payloadOf(a) - payloadOf(b));
  }
  const { literals } = to;
  const value = foldInteger(op, type, literals.bigintOf(a), b === NO_OPERAND ? 0n : literals.bigintOf(b));
  return to.constant(isIntegerComparison(op) ? I1 : type, value);
}

function withConstant(to: Builder, op: Op, type: Type, a: Operand, b: Operand): Operand {
  if (op >= Op.Sub && op <= Op.SRem && isSmall(b) && to.action(op, type).keeps.includes(payloadOf(b)))
    return NO_OPERAND;
  const ones = type === I1 ? ONE : ALL_ONES;
  switch (op) {
    case Op.Add:
      if (b === ZERO) return a;
      return (isSymbol(a) || isSlot(a)) && isSmall(b) && type === to.word
        ? to.literals.displaced(a, payloadOf(b))
        : NO_OPERAND;
    case Op.Sub:
      return to.binary(Op.Add, type, a, fold(to, Op.Sub, type, ZERO, b));
    case Op.And:
      return b === ZERO ? ZERO : b === ones ? a : NO_OPERAND;
    case Op.Or:
      return b === ZERO ? a : b === ones ? ones : NO_OPERAND;
    case Op.Xor:
      return b === ZERO ? a : type === I1 ? negate(to, a) : NO_OPERAND;
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return shiftByConstant(to, op, type, a, b);
    case Op.Mul:
      return multiplyByConstant(to, type, a, b);
    case Op.MulHU:
    case Op.MulHS:
      return b === ZERO ? ZERO : NO_OPERAND;
    case Op.UDiv:
    case Op.SDiv:
    case Op.URem:
    case Op.SRem:
      return type === I1 ? NO_OPERAND : divideByConstant(to, op, type, a, to.literals.bigintOf(b));
    case Op.Ult:
      return b === ZERO ? ZERO : NO_OPERAND;
    case Op.Slt:
      return b === ZERO && type > to.word && type === to.container(type)
        ? to.binary(op, halfOf(type), to.high(type, a), ZERO)
        : NO_OPERAND;
    default:
      return NO_OPERAND;
  }
}

/** `!a`, remembered as the opposite comparison if `a` is one. */
function negate(to: Builder, a: Operand): Operand {
  const { fn } = to;
  const comparison = to.comparison(a);
  if (comparison === NO_INST) return NO_OPERAND;
  const result = to.carryOut(Op.Xor, I1, NO_TYPE, a, ONE, NO_OPERAND);
  const opposite = oppositeSwapped(fn.opcode(comparison));
  to.recordComparison(
    result,
    opposite,
    fn.type(comparison),
    fn.operand(comparison, 1),
    fn.operand(comparison, 0),
  );
  return result;
}

function shiftByConstant(to: Builder, op: Op, type: Type, a: Operand, b: Operand): Operand {
  const { fn } = to;
  const amount = to.literals.numberOf(b);
  if (amount === 0) return a;
  if (amount < 0 || amount >= type) return op === Op.AShr ? to.binary(op, type, a, small(type - 1)) : ZERO;
  const inner = fn.definition(a);
  if (inner === NO_INST || fn.opcode(inner) !== op || fn.type(inner) !== type) return NO_OPERAND;
  if (!isSmall(fn.operand(inner, 2))) return NO_OPERAND;
  return to.binary(
    op,
    type,
    fn.operand(inner, 1),
    small(Math.min(type, amount + payloadOf(fn.operand(inner, 2)))),
  );
}

function multiplyByConstant(to: Builder, type: Type, a: Operand, b: Operand): Operand {
  if (b === ZERO || b === ONE) return b === ZERO ? ZERO : a;
  const factor = to.literals.bigintOf(b);
  const shifted = (power: bigint): Operand => to.binary(Op.Shl, type, a, small(bitLength(power) - 1));
  if (isPowerOfTwo(factor)) return shifted(factor);
  if (isPowerOfTwo(-factor)) return to.binary(Op.Sub, type, ZERO, shifted(-factor));
  // Two quick instructions are no more than loading the factor and multiplying.
  if (type > to.word) return NO_OPERAND;
  if (isPowerOfTwo(factor - 1n)) return to.binary(Op.Add, type, shifted(factor - 1n), a);
  if (isPowerOfTwo(factor + 1n)) return to.binary(Op.Sub, type, shifted(factor + 1n), a);
  const lowest = factor & -factor;
  if (to.action(Op.Mul, type).cost > 4 && isPowerOfTwo(factor - lowest)) {
    return to.binary(Op.Add, type, shifted(factor - lowest), shifted(lowest));
  }
  return NO_OPERAND;
}

export function isPowerOfTwo(value: bigint): boolean {
  return value > 0n && (value & (value - 1n)) === 0n;
}
