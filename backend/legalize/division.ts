/** Division without a divide instruction: by a constant (Granlund and Montgomery), or bit by bit. */
import { NO_OPERAND, ONE, small, ZERO, type Operand } from "../mir/operand.ts";
import { bitLength } from "../target/fold.ts";
import { Extension, isOddWidth } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { I1, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { isPowerOfTwo } from "./simplify.ts";

/** A multiplication that costs more than this is no gain over dividing. */
const CHEAP_MULTIPLY = 6;

/** `NO_OPERAND` where dividing is no worse. */
export function divideByConstant(to: Builder, op: Op, type: Type, a: Operand, constant: bigint): Operand {
  const signed = op === Op.SDiv || op === Op.SRem;
  const divisor = signed ? constant : BigInt.asUintN(type, constant);
  if (divisor === 0n) return ZERO;
  if (op === Op.URem && isPowerOfTwo(divisor))
    return to.binary(Op.And, type, a, to.constant(type, divisor - 1n));
  const size = divisor < 0n ? -divisor : divisor;
  if (!isPowerOfTwo(size)) {
    const worthwhile = to.context.optimise && !to.subtarget.optimiseForSize && !isOddWidth(type);
    if (!worthwhile || to.action(Op.MulHU, type).cost > CHEAP_MULTIPLY) return NO_OPERAND;
  }
  const quotient = signed ? signedQuotient(to, type, a, size) : unsignedQuotient(to, type, a, size);
  if (op === Op.URem || op === Op.SRem) {
    return to.binary(Op.Sub, type, a, to.binary(Op.Mul, type, quotient, to.constant(type, size)));
  }
  return divisor < 0n ? to.binary(Op.Sub, type, ZERO, quotient) : quotient;
}

/** The least `shift` at which `ceil(2^(width + shift) / divisor)` divides all numbers of `bits` bits exactly. */
function reciprocal(divisor: bigint, width: number, bits: number): { factor: bigint; shift: number } {
  for (let shift = 0; ; shift++) {
    const scale = 1n << BigInt(width + shift);
    const factor = scale / divisor + 1n;
    if ((factor * divisor - scale) << BigInt(bits) <= scale) return { factor, shift };
  }
}

function unsignedQuotient(to: Builder, type: Type, a: Operand, divisor: bigint): Operand {
  const shiftRight = (value: Operand, amount: number): Operand =>
    to.binary(Op.LShr, type, value, small(amount));
  if (isPowerOfTwo(divisor)) return shiftRight(a, bitLength(divisor) - 1);
  const { word } = to;
  if (2 * type <= word) {
    // The word has room for a factor that needs no shift.
    const { factor } = reciprocal(divisor, word, type);
    const wide = to.extend(Extension.Zero, word, type, a);
    const narrow = reciprocal(divisor, type, type);
    if (bitLength(narrow.factor) + type > word)
      return to.binary(Op.MulHU, word, wide, to.constant(word, factor));
    const product = to.binary(Op.Mul, word, wide, to.constant(word, narrow.factor));
    return to.binary(Op.LShr, word, product, small(type + narrow.shift));
  }
  const { factor, shift } = reciprocal(divisor, type, type);
  const high = to.binary(Op.MulHU, type, a, to.constant(type, factor));
  if (bitLength(factor) <= type) return shiftRight(high, shift);
  // The factor's top bit did not fit, so add `a` once more without overflowing.
  const halfway = shiftRight(to.binary(Op.Sub, type, a, high), 1);
  return shiftRight(to.binary(Op.Add, type, halfway, high), shift - 1);
}

function signedQuotient(to: Builder, type: Type, a: Operand, divisor: bigint): Operand {
  if (divisor === 1n) return a;
  if (isPowerOfTwo(divisor)) {
    const shift = bitLength(divisor) - 1;
    const sign = shift === 1 ? a : to.binary(Op.AShr, type, a, small(type - 1));
    const bias = to.binary(Op.LShr, type, sign, small(type - shift));
    return to.binary(Op.AShr, type, to.binary(Op.Add, type, a, bias), small(shift));
  }
  const { factor, shift } = reciprocal(divisor, type, type - 1);
  const { word } = to;
  let floor: Operand;
  if (2 * type <= word) {
    const product = to.binary(
      Op.Mul,
      word,
      to.extend(Extension.Sign, word, type, a),
      to.constant(word, factor),
    );
    floor = to.binary(Op.AShr, word, product, small(type + shift));
  } else {
    const high = to.binary(Op.MulHS, type, a, to.constant(type, factor));
    floor = to.binary(
      Op.AShr,
      type,
      bitLength(factor) < type ? high : to.binary(Op.Add, type, high, a),
      small(shift),
    );
  }
  return to.binary(Op.Add, type, floor, to.binary(Op.LShr, type, a, small(type - 1)));
}

/** Unsigned long division, for widths that no runtime covers. The quotient shifts in as the dividend shifts out. */
export function divideInLoop(to: Builder, op: Op, type: Type, a: Operand, divisor: Operand): Operand {
  const { word, control } = to;
  const loop = control.openLoop([type, type, word], [a, ZERO, to.integer(word, type)]);
  const [bits, remainder, steps] = loop.values;
  const top = small(type - 1);
  const carried = to.binary(Op.Slt, type, remainder, ZERO);
  const grown = to.binary(
    Op.Or,
    type,
    to.binary(Op.Shl, type, remainder, ONE),
    to.binary(Op.LShr, type, bits, top),
  );
  const fits = to.binary(Op.Or, I1, carried, to.binary(Op.Ule, type, divisor, grown));
  const digit = to.extend(Extension.Zero, type, I1, fits);
  const taken = to.binary(Op.And, type, divisor, to.extend(Extension.Sign, type, I1, fits));
  const quotient = to.binary(Op.Or, type, to.binary(Op.Shl, type, bits, ONE), digit);
  const rest = to.binary(Op.Sub, type, grown, taken);
  const left = to.binary(Op.Sub, word, steps, ONE);
  control.closeLoop(loop, [quotient, rest, left], to.deferComparison(Op.Ne, word, left, ZERO));
  return op === Op.UDiv ? quotient : rest;
}
