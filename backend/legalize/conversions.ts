/** Conversions between types. */
import { fractionBits, powerOfTwoBits } from "../ir/floats.ts";
import { alignmentFlag } from "../mir/flags.ts";
import {
  isConstant,
  isSmall,
  NO_OPERAND,
  ONE,
  type Operand,
  payloadOf,
  small,
  ZERO,
} from "../mir/operand.ts";
import { Extension, isOddWidth, Way } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import {
  asInteger,
  bytesOf,
  F64,
  halfOf,
  I1,
  I128,
  I32,
  I64,
  integerType,
  isInteger,
  type Type,
} from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { load, store } from "./memory.ts";

export function convert(to: Builder, op: Op, type: Type, source: Type, a: Operand): Operand {
  switch (op) {
    case Op.SExt:
      return extend(to, Extension.Sign, type, source, a);
    case Op.ZExt:
      return extend(to, Extension.Zero, type, source, a);
    case Op.Trunc:
      return to.truncate(type, source, a);
    case Op.Bitcast:
      return reinterpret(to, type, source, a);
    case Op.FToSigned:
    case Op.FToUnsigned: {
      const wider = widerType(to, op, type, source, type);
      if (wider === type) break;
      return to.truncate(type, wider, convert(to, op, wider, source, a));
    }
    case Op.SignedToF:
    case Op.UnsignedToF: {
      const wider = widerType(to, op, type, source, source);
      if (wider === source) break;
      const extension = op === Op.SignedToF ? Extension.Sign : Extension.Zero;
      return convert(to, op, type, wider, extend(to, extension, wider, source, a));
    }
  }
  const { way } = to.action(op, type, source);
  if (way === Way.Fields) return fromFields(to, a);
  if (way === Way.Stored) return throughStore(to, op, type, source, a);
  if (way === Way.Biased) return fromBiased(to, op, type, a);
  if (way === Way.Signed)
    return op === Op.FToUnsigned ? toUnsigned(to, type, source, a) : fromUnsigned(to, type, source, a);
  return to.carryOut(op, type, source, a, NO_OPERAND, NO_OPERAND);
}

function throughStore(to: Builder, op: Op, type: Type, source: Type, a: Operand): Operand {
  const bytes = bytesOf(type);
  const place = to.literals.slot(to.fn.newSlot(bytes, Math.min(bytes, to.subtarget.abi.stackAlignment)));
  store(to, type, to.emit(op, type, source, a), place, alignmentFlag(bytes));
  return load(to, type, place, alignmentFlag(bytes));
}

function fromBiased(to: Builder, op: Op, float: Type, a: Operand): Operand {
  const sign = op === Op.SignedToF ? 1n << 31n : 0n;
  const bias = powerOfTwoBits(F64, 52);
  const bits = to.concat(
    I64,
    to.constant(I32, bias >> 32n),
    to.binary(Op.Xor, I32, a, to.constant(I32, sign)),
  );
  const exact = to.ternary(
    Op.FSub,
    F64,
    reinterpret(to, F64, I64, bits),
    to.constant(I64, bias | sign),
    NO_OPERAND,
  );
  return float === F64 ? exact : convert(to, Op.FConvert, float, F64, exact);
}

/** An `f80` as a 64-bit integer, signed or not. */
function fromFields(to: Builder, bits: Operand): Operand {
  const [top, significand] = [to.high(I128, bits), to.low(I128, bits)];
  const shift = to.binary(Op.Sub, I64, small(16383 + 63), to.binary(Op.And, I64, top, small(0x7fff)));
  const size = to.control.select(
    I64,
    to.deferComparison(Op.Ult, I64, shift, small(64)),
    to.binary(Op.LShr, I64, significand, shift),
    ZERO,
  );
  const sign = to.binary(Op.AShr, I64, to.binary(Op.Shl, I64, top, small(48)), small(63));
  return to.binary(Op.Sub, I64, to.binary(Op.Xor, I64, size, sign), sign);
}

function toUnsigned(to: Builder, type: Type, float: Type, a: Operand): Operand {
  const { word } = to;
  if (type < word) return convert(to, Op.FToSigned, word, float, a);
  const half = to.constant(asInteger(float), powerOfTwoBits(float, word - 1));
  const isHigh = to.binary(Op.FLe, float, half, a);
  const lowered = to.ternary(Op.FSub, float, a, to.control.select(float, isHigh, half, ZERO), NO_OPERAND);
  const top = to.binary(Op.Shl, word, isHigh, small(word - 1));
  return to.binary(Op.Xor, word, convert(to, Op.FToSigned, word, float, lowered), top);
}

function fromUnsigned(to: Builder, float: Type, source: Type, a: Operand): Operand {
  const { word, control } = to;
  const signed = (value: Operand): Operand => convert(to, Op.SignedToF, float, word, value);
  if (source < word) return signed(extend(to, Extension.Zero, word, source, a));
  const isHigh = (): Operand => to.deferComparison(Op.Slt, word, a, ZERO);
  if (fractionBits(float) + 1 >= word) {
    const whole = control.select(
      float,
      isHigh(),
      to.constant(asInteger(float), powerOfTwoBits(float, word)),
      ZERO,
    );
    return to.ternary(Op.FAdd, float, signed(a), whole, NO_OPERAND);
  }
  // Halving keeps the lowest bit, which is enough to round by.
  const halved = to.binary(Op.Or, word, to.binary(Op.LShr, word, a, ONE), to.binary(Op.And, word, a, ONE));
  const near = signed(control.select(word, isHigh(), halved, a));
  return control.select(float, isHigh(), to.ternary(Op.FAdd, float, near, near, NO_OPERAND), near);
}

/** The type at which the integer side of a float conversion is carried out. */
function widerType(to: Builder, op: Op, type: Type, source: Type, integer: Type): Type {
  if (isOddWidth(integer)) return to.roundUp(integer);
  const action = to.action(op, type, source);
  return action.way === Way.Widen ? action.wider : integer;
}

/**
 * Within a word, an extension always fills the whole word, and is emitted as it is: most turn out to be
 * redundant, and the `combine` pass lowers the rest.
 */
export function extend(to: Builder, extension: Extension, type: Type, source: Type, a: Operand): Operand {
  if (type === source) return a;
  if (isConstant(a)) return extendConstant(to, extension, type, source, a);
  const container = to.container(type);
  if (container === to.word) {
    if (extension === Extension.Any) return a;
    return to.emit(extension === Extension.Sign ? Op.SExt : Op.ZExt, container, source, a);
  }
  const half = halfOf(container);
  if (source > half) {
    const high = extend(
      to,
      extension,
      half,
      integerType(source - half),
      to.truncate(integerType(source - half), half, to.high(container, a)),
    );
    return to.concat(container, high, to.low(container, a));
  }
  const low = extend(to, extension, half, source, a);
  return to.concat(
    container,
    extension === Extension.Sign ? to.binary(Op.AShr, half, low, small(half - 1)) : ZERO,
    low,
  );
}

function extendConstant(to: Builder, extension: Extension, type: Type, source: Type, a: Operand): Operand {
  const canonical = to.literals.wrap(source, a);
  if (source === I1) return extension === Extension.Sign ? small(-payloadOf(canonical)) : canonical;
  if (extension !== Extension.Zero || (isSmall(canonical) && payloadOf(canonical) >= 0)) return canonical;
  return to.constant(type, BigInt.asUintN(source, to.literals.bigintOf(canonical)));
}

function reinterpret(to: Builder, type: Type, source: Type, a: Operand): Operand {
  if (isConstant(a) || !to.subtarget.isHardFloat(isInteger(type) ? source : type)) return a;
  if (to.subtarget.hasRule(Op.Bitcast, type, source)) return to.emit(Op.Bitcast, type, source, a);
  const bytes = bytesOf(type);
  const place = to.literals.slot(to.fn.newSlot(bytes, Math.min(bytes, to.subtarget.abi.stackAlignment)));
  store(to, source, a, place, alignmentFlag(bytes));
  return load(to, type, place, alignmentFlag(bytes));
}
