/** Conversions between types. */
import { alignmentFlag } from "../mir/flags.ts";
import { isConstant, isSmall, NO_OPERAND, payloadOf, small, ZERO, type Operand } from "../mir/operand.ts";
import { Extension, isOddWidth, Way } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { bytesOf, halfOf, I1, integerType, isFloat, type Type } from "../target/types.ts";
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
  return to.carryOut(op, type, source, a, NO_OPERAND, NO_OPERAND);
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
  if (isConstant(a) || !to.subtarget.isHardFloat(isFloat(type) ? type : source)) return a;
  if (to.subtarget.hasRule(Op.Bitcast, type, source)) return to.emit(Op.Bitcast, type, source, a);
  const bytes = bytesOf(type);
  const place = to.literals.slot(to.fn.newSlot(bytes, Math.min(bytes, to.subtarget.abi.stackAlignment)));
  store(to, source, a, place, alignmentFlag(bytes));
  return load(to, type, place, alignmentFlag(bytes));
}
