/** Float intrinsics that need no library. */
import { isSmall, type Operand, payloadOf, small, ZERO } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { asInteger, bitsOf, F80, I1, type Type } from "../../target/types.ts";
import type { Emitter } from "../emitter.ts";
import { fractionBits, PACKED_F80, powerOfTwoBits } from "../floats.ts";
import { vectorWise, refuse, type Intrinsic, type Intrinsics } from "./intrinsic.ts";

const unary = (op: Op): Intrinsic => vectorWise("FF", ({ emit }, type, a) => emit.unary(op, type, a));
const binary = (op: Op): Intrinsic =>
  vectorWise("FFF", ({ emit }, type, a, b) => emit.binary(op, type, a, b));
const ternary = (op: Op): Intrinsic =>
  vectorWise("FFFF", ({ emit }, type, a, b, c) => emit.ternary(op, type, a, b, c));
const ordered = (op: Op, keepsNan: boolean): Intrinsic =>
  vectorWise("FFF", ({ emit }, type, a, b) => extremum(emit, op, keepsNan, type, a, b));

export const FLOAT_INTRINSICS: Intrinsics = {
  fabs: unary(Op.FAbs),
  sqrt: unary(Op.FSqrt),
  copysign: binary(Op.CopySign),
  minnum: binary(Op.FMin),
  maxnum: binary(Op.FMax),
  minimum: ordered(Op.FMin, true),
  maximum: ordered(Op.FMax, true),
  minimumnum: ordered(Op.FMin, false),
  maximumnum: ordered(Op.FMax, false),
  fma: ternary(Op.Fma),
  fmuladd: ternary(Op.FMulAdd),
  canonicalize: vectorWise("FF", ({ emit }, type, a) =>
    emit.binary(Op.FMul, type, a, emit.wide(type, powerOfTwoBits(type, 0))),
  ),
  "arithmetic.fence": vectorWise("FF", (_call, _type, a) => a),
  "fptosi.sat": vectorWise("if", ({ emit, result }, type, a) => saturate(emit, true, result.scalar, type, a)),
  "fptoui.sat": vectorWise("if", ({ emit, result }, type, a) =>
    saturate(emit, false, result.scalar, type, a),
  ),
  "is.fpclass": vectorWise("bfi", (call, type, a, mask) =>
    isSmall(mask)
      ? isInClasses(call.emit, type, a, payloadOf(mask))
      : refuse(call, "the classes must be a constant"),
  ),
};

/** `FMin` or `FMax` with -0 below +0, and a NaN for a NaN if `keepsNan`. */
export function extremum(
  emit: Emitter,
  op: Op,
  keepsNan: boolean,
  type: Type,
  a: Operand,
  b: Operand,
): Operand {
  const merged = emit.binary(
    op === Op.FMin ? Op.Or : Op.And,
    asInteger(type),
    emit.toBits(type, a),
    emit.toBits(type, b),
  );
  const chosen = emit.select(
    type,
    emit.binary(Op.FEq, type, a, b),
    emit.fromBits(type, merged),
    emit.binary(op, type, a, b),
  );
  if (!keepsNan) return chosen;
  return emit.select(type, emit.binary(Op.FUnordered, type, a, b), emit.binary(Op.FAdd, type, a, b), chosen);
}

function saturate(emit: Emitter, signed: boolean, to: Type, from: Type, a: Operand): Operand {
  const valueBits = bitsOf(to) - (signed ? 1 : 0);
  const bound = powerOfTwoBits(from, valueBits);
  const largest = (1n << BigInt(valueBits)) - 1n;
  const converted = emit.convert(signed ? Op.FToSigned : Op.FToUnsigned, to, from, a);
  const capped = emit.select(
    to,
    emit.binary(Op.FLe, from, emit.wide(from, bound), a),
    emit.wide(to, largest),
    converted,
  );
  if (!signed) return emit.select(to, emit.binary(Op.FLt, from, ZERO, a), capped, ZERO);
  const negativeBound = emit.wide(from, bound | (1n << BigInt(bitsOf(from) - 1)));
  const clamped = emit.select(
    to,
    emit.binary(Op.FLe, from, a, negativeBound),
    emit.wide(to, ~largest),
    capped,
  );
  return emit.select(to, emit.binary(Op.FEq, from, a, a), clamped, ZERO);
}

function withoutLeadingOne(emit: Emitter, bits: Operand): Operand {
  const type = asInteger(F80);
  const upper = emit.binary(Op.Shl, type, emit.binary(Op.LShr, type, bits, small(64)), small(63));
  return emit.binary(Op.Or, type, upper, emit.binary(Op.And, type, bits, emit.wide(type, (1n << 63n) - 1n)));
}

/** Each class is a range of bit patterns, so each run of wanted classes is one unsigned comparison. */
function isInClasses(emit: Emitter, type: Type, a: Operand, mask: number): Operand {
  const integer = asInteger(type);
  const sign = 1n << BigInt(bitsOf(type === F80 ? PACKED_F80 : type) - 1);
  const normal = 1n << BigInt(fractionBits(type));
  const infinity = sign - normal;
  // Zero, subnormal, normal, infinite, signalling and quiet: where each starts, and its bit in the mask.
  const starts = [0n, 1n, normal, infinity, infinity + 1n, infinity + normal / 2n];
  const positive = [6, 7, 8, 9, 0, 1].map((bit) => (mask >> bit) & 1);
  const negative = [5, 4, 3, 2, 0, 1].map((bit) => (mask >> bit) & 1);
  const symmetric = positive.every((wanted, index) => wanted === negative[index]);
  const wanted = symmetric ? positive : [...positive, ...negative];
  const bounds = symmetric
    ? [...starts, sign]
    : [...starts, ...starts.map((start) => start + sign), 2n * sign];
  const raw = type === F80 ? withoutLeadingOne(emit, emit.toBits(type, a)) : emit.toBits(type, a);
  const bits = symmetric ? emit.binary(Op.And, integer, raw, emit.wide(integer, sign - 1n)) : raw;

  let found = ZERO;
  for (let first = wanted.indexOf(1); first >= 0;) {
    const after = [...wanted, 0].indexOf(0, first);
    const distance =
      first === 0 ? bits : emit.binary(Op.Sub, integer, bits, emit.wide(integer, bounds[first]));
    const inRun = emit.binary(Op.Ult, integer, distance, emit.wide(integer, bounds[after] - bounds[first]));
    found = found === ZERO ? inRun : emit.binary(Op.Or, I1, found, inRun);
    first = wanted.indexOf(1, after);
  }
  return found;
}
