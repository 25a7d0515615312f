/** Carries out an integer operation at a wider type, extending each input only as far as the result needs. */
import { isConstant, NO_OPERAND, ONE, small, type Operand } from "../mir/operand.ts";
import { Extension } from "../target/legalization.ts";
import { isIntegerComparison, keepsLowBits, Op } from "../target/operations.ts";
import type { Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { isExtended } from "./known-bits.ts";

export function widen(to: Builder, op: Op, type: Type, wide: Type, a: Operand, b: Operand): Operand {
  const result = atWiderType(to, op, type, wide, a, b);
  return isIntegerComparison(op) ? result : to.truncate(type, wide, result);
}

/** The extension of the first input under which `op` gives the same low bits. */
export function extensionFor(to: Builder, op: Op, type: Type, a: Operand, b: Operand): Extension {
  if (keepsLowBits(op)) return Extension.Any;
  switch (op) {
    case Op.Shl:
    case Op.Ctz:
    case Op.Bswap:
    case Op.BitReverse:
      return Extension.Any;
    case Op.SDiv:
    case Op.SRem:
    case Op.AShr:
    case Op.MulHS:
    case Op.SMin:
    case Op.SMax:
    case Op.Abs:
    case Op.Slt:
    case Op.Sle:
      return Extension.Sign;
    case Op.Eq:
    case Op.Ne:
    case Op.Ult:
    case Op.Ule:
    case Op.UMin:
    case Op.UMax:
      return eitherExtension(to, type, a, b);
    default:
      return Extension.Zero;
  }
}

/** Both extensions keep equality and unsigned order, so take one that the inputs have already. */
export function eitherExtension(to: Builder, type: Type, a: Operand, b: Operand): Extension {
  const cheaper = to.cheaperExtension(type);
  if (type > to.word) return cheaper;
  const other = cheaper === Extension.Sign ? Extension.Zero : Extension.Sign;
  return bothExtended(to, other, type, a, b) && !bothExtended(to, cheaper, type, a, b) ? other : cheaper;
}

function bothExtended(to: Builder, extension: Extension, type: Type, a: Operand, b: Operand): boolean {
  return (
    (isConstant(a) || isExtended(to.context, a, extension, type)) &&
    (isConstant(b) || isExtended(to.context, b, extension, type))
  );
}

function atWiderType(to: Builder, op: Op, type: Type, wide: Type, a: Operand, b: Operand): Operand {
  const extension = extensionFor(to, op, type, a, b);
  const wideA = to.extend(extension, wide, type, a);
  const gained = small(wide - type);
  switch (op) {
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return to.binary(op, wide, wideA, to.extend(Extension.Zero, wide, type, b));
    case Op.Rotl:
    case Op.Rotr: {
      const width = to.integer(wide, type);
      const amount = to.binary(Op.URem, wide, to.extend(Extension.Zero, wide, type, b), width);
      const rest = to.binary(Op.Sub, wide, width, amount);
      const up = to.binary(Op.Shl, wide, wideA, op === Op.Rotl ? amount : rest);
      return to.binary(Op.Or, wide, up, to.binary(Op.LShr, wide, wideA, op === Op.Rotl ? rest : amount));
    }
    case Op.MulHU:
    case Op.MulHS:
      return to.binary(op, wide, to.binary(Op.Shl, wide, wideA, gained), to.extend(extension, wide, type, b));
    case Op.Clz:
      return to.binary(Op.Sub, wide, to.unary(op, wide, wideA), gained);
    case Op.Ctz:
      return to.unary(op, wide, to.binary(Op.Or, wide, wideA, to.binary(Op.Shl, wide, ONE, small(type))));
    case Op.Bswap:
    case Op.BitReverse:
      return to.binary(Op.LShr, wide, to.unary(op, wide, wideA), gained);
    default:
      return to.binary(op, wide, wideA, b === NO_OPERAND ? b : to.extend(extension, wide, type, b));
  }
}
