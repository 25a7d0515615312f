/**
 * The reference meaning of the float operations: IEEE 754 on bit patterns, in every rounding mode, with its
 * exceptions. Each computes its exact result as an integer times a power of two, and rounds once.
 */
import { fractionBits, packed, PACKED_F80, unpacked } from "../../backend/ir/floats.ts";
import { bitLength } from "../../backend/target/fold.ts";
import { Op } from "../../backend/target/operations.ts";
import type { FloatRules } from "../../backend/target/simulation.ts";
import { bitsOf, F80, type Type } from "../../backend/target/types.ts";
import { Rounding, type Apply } from "../language/tree.ts";

/** The first five are in the order of `FLOAT_EXCEPTIONS`. */
export enum Raised {
  Inexact = 1,
  Underflow = 2,
  Overflow = 4,
  DivideByZero = 8,
  Invalid = 16,
  /** The rounding mode was none that exists. */
  NoSuchRounding = 32,
}

/** `significand * 2^exponent`, negated if `negative`. */
interface Exact {
  readonly negative: boolean;
  readonly significand: bigint;
  readonly exponent: number;
}

interface Unpacked extends Exact {
  readonly kind: "finite" | "infinite" | "quiet" | "signalling";
  readonly bits: bigint;
}

export function signBit(type: Type): bigint {
  return 1n << BigInt(bitsOf(type) - 1);
}

export function infinityBits(type: Type): bigint {
  return signBit(type) - (1n << BigInt(fractionBits(type)));
}

export function defaultNan(type: Type, { negativeNan, clearsQuietBit }: FloatRules): bigint {
  const quietBit = 1n << BigInt(fractionBits(type) - 1);
  return (
    infinityBits(type) | (clearsQuietBit ? quietBit - 1n : quietBit) | (negativeNan ? signBit(type) : 0n)
  );
}

export function isNan(type: Type, bits: bigint): boolean {
  return type === F80 ? isNan(PACKED_F80, packed(bits)) : bits % signBit(type) > infinityBits(type);
}

/** The exponent of the last place of a subnormal number. */
function leastExponent(type: Type): number {
  return 2 - 2 ** (bitsOf(type) - fractionBits(type) - 2) - fractionBits(type);
}

function unpack(type: Type, bits: bigint, { clearsQuietBit }: FloatRules): Unpacked {
  const width = BigInt(fractionBits(type));
  const magnitude = bits % signBit(type);
  const field = Number(magnitude >> width);
  const fraction = magnitude % (1n << width);
  const isQuiet = fraction >> (width - 1n) === (clearsQuietBit ? 0n : 1n);
  const special = fraction === 0n ? "infinite" : isQuiet ? "quiet" : "signalling";
  return {
    kind: magnitude < infinityBits(type) ? "finite" : special,
    bits,
    negative: bits !== magnitude,
    significand: field === 0 ? fraction : fraction | (1n << width),
    exponent: leastExponent(type) + Math.max(field - 1, 0),
  };
}

const isZero = ({ significand }: Exact): boolean => significand === 0n;
const isInfinite = ({ kind }: Unpacked): boolean => kind === "infinite";
const isNotNumber = ({ kind }: Unpacked): boolean => kind === "quiet" || kind === "signalling";

export class FloatUnit {
  /** The exceptions since it was last cleared. */
  raised = 0;
  private mode = Rounding.NearestEven;

  constructor(readonly rules: FloatRules) {}

  /** `inputs` are the values of the node's children. */
  apply(node: Apply, inputs: readonly bigint[]): bigint {
    const [{ type: from }] = node.inputs;
    if (node.type !== F80 && from !== F80) return this.compute(node, node.type, from, inputs);
    const values = inputs.map((bits, index) => (node.inputs[index]?.type === F80 ? packed(bits) : bits));
    const [type, source] = [node.type, from].map((each) => (each === F80 ? PACKED_F80 : each));
    const result = this.compute(node, type, source, values);
    return node.type === F80 ? unpacked(result) : result;
  }

  private compute(
    { op, inputs: { length }, rounding }: Apply,
    type: Type,
    from: Type,
    inputs: readonly bigint[],
  ): bigint {
    const toInteger = op === Op.FToSigned || op === Op.FToUnsigned;
    this.mode = rounding ? Number(inputs[length]) : toInteger ? Rounding.TowardZero : Rounding.NearestEven;
    if (this.mode > Rounding.NearestAway) this.raised |= Raised.NoSuchRounding;
    const [x, y] = inputs;
    if (op === Op.SignedToF || op === Op.UnsignedToF) {
      const value = op === Op.SignedToF ? BigInt.asIntN(bitsOf(from), x) : x;
      return this.round(type, {
        negative: value < 0n,
        significand: value < 0n ? -value : value,
        exponent: 0,
      });
    }
    if (op === Op.FNeg) return x ^ signBit(type);
    if (op === Op.FAbs) return x % signBit(type);
    if (op === Op.CopySign) return (x % signBit(type)) | (y & signBit(type));

    const operands = inputs.slice(0, length).map((bits) => unpack(from, bits, this.rules));
    const [a, b, c] = operands;
    if (operands.some(({ kind }) => kind === "signalling")) this.raised |= Raised.Invalid;
    if (toInteger) return this.toInteger(type, op === Op.FToSigned, a);
    if (op <= Op.FUnordered) return BigInt(this.compare(op, from, a, b));
    if (op === Op.FMin || op === Op.FMax) return this.extremum(op, type, a, b);
    const multiplies = op === Op.FMul || op === Op.Fma || op === Op.FMulAdd;
    const undefinedProduct = multiplies && (isInfinite(a) ? isZero(b) : isInfinite(b) && isZero(a));
    if (undefinedProduct) this.raised |= Raised.Invalid;
    const nan = operands.find(isNotNumber);
    // Clearing the quiet bit of a signalling NaN could leave an infinity.
    if (this.rules.clearsQuietBit && operands.some(({ kind }) => kind === "signalling"))
      return this.invalid(type);
    if (nan !== undefined || undefinedProduct) return this.nanFrom(type, from, nan);

    if (op === Op.FAdd || op === Op.FSub)
      return this.add(type, a, { ...b, negative: b.negative !== (op === Op.FSub) });
    if (op === Op.FDiv) return this.divide(type, a, b);
    if (op === Op.FSqrt) return this.squareRoot(type, a);
    const result = multiplies ? productOf(a, b) : a;
    if (c !== undefined) return this.add(type, result, c);
    return isInfinite(result) ? infinity(type, result.negative) : this.round(type, result);
  }

  private nanFrom(type: Type, from: Type, input: Unpacked | undefined): bigint {
    if (input === undefined || !this.rules.propagatesNans) return defaultNan(type, this.rules);
    const payload =
      BigInt.asUintN(fractionBits(from), input.bits) << BigInt(fractionBits(type) - fractionBits(from));
    if (!this.rules.clearsQuietBit)
      return defaultNan(type, { ...this.rules, negativeNan: input.negative }) | payload;
    return payload === 0n ? defaultNan(type, this.rules) : infinity(type, input.negative) | payload;
  }

  private invalid(type: Type): bigint {
    this.raised |= Raised.Invalid;
    return defaultNan(type, this.rules);
  }

  private compare(op: Op, type: Type, a: Unpacked, b: Unpacked): boolean {
    if (isNotNumber(a) || isNotNumber(b)) {
      if (op === Op.FLt || op === Op.FLe) this.raised |= Raised.Invalid;
      return op === Op.FUnordered;
    }
    const [x, y] = [a, b].map(({ bits, negative }) => (negative ? signBit(type) - bits : bits));
    return op === Op.FEq ? x === y : op === Op.FLt ? x < y : op === Op.FLe && x <= y;
  }

  /** A NaN is passed over, and -0 is less than +0. */
  private extremum(op: Op, type: Type, a: Unpacked, b: Unpacked): bigint {
    if (isNotNumber(a)) return isNotNumber(b) ? this.nanFrom(type, type, a) : b.bits;
    if (isNotNumber(b)) return a.bits;
    const less = a.negative === b.negative ? this.compare(Op.FLt, type, a, b) : a.negative;
    return less === (op === Op.FMin) ? a.bits : b.bits;
  }

  private add(type: Type, a: Unpacked, b: Unpacked): bigint {
    if (isInfinite(a) && isInfinite(b) && a.negative !== b.negative) return this.invalid(type);
    if (isInfinite(a) || isInfinite(b)) return infinity(type, (isInfinite(a) ? a : b).negative);
    const exponent = Math.min(a.exponent, b.exponent);
    const aligned = (x: Exact): bigint =>
      (x.negative ? -x.significand : x.significand) << BigInt(x.exponent - exponent);
    const sum = aligned(a) + aligned(b);
    const zeroIsNegative = a.negative === b.negative ? a.negative : this.mode === Rounding.Down;
    return this.round(type, {
      negative: sum === 0n ? zeroIsNegative : sum < 0n,
      significand: sum < 0n ? -sum : sum,
      exponent,
    });
  }

  private divide(type: Type, a: Unpacked, b: Unpacked): bigint {
    const negative = a.negative !== b.negative;
    if (isInfinite(a) ? isInfinite(b) : isZero(a) && isZero(b)) return this.invalid(type);
    if (isInfinite(b)) return negative ? signBit(type) : 0n;
    if (isZero(b) && !isInfinite(a)) this.raised |= Raised.DivideByZero;
    if (isZero(b) || isInfinite(a)) return infinity(type, negative);
    // With this many more bits, one at the end can stand for any remainder.
    const extra = 2 * bitsOf(type);
    const dividend = a.significand << BigInt(extra);
    const significand = (dividend / b.significand) | BigInt(dividend % b.significand !== 0n);
    return this.round(type, { negative, significand, exponent: a.exponent - b.exponent - extra });
  }

  private squareRoot(type: Type, a: Unpacked): bigint {
    if (a.negative && !isZero(a)) return this.invalid(type);
    if (isZero(a) || isInfinite(a)) return a.bits;
    const extra = 2 * bitsOf(type) + (a.exponent & 1);
    const square = a.significand << BigInt(extra);
    let root = 1n << BigInt((bitLength(square) + 1) >> 1);
    for (let better; (better = (root + square / root) >> 1n) < root;) root = better;
    const significand = root | BigInt(root * root !== square);
    return this.round(type, { negative: false, significand, exponent: (a.exponent - extra) / 2 });
  }

  private toInteger(type: Type, signed: boolean, a: Unpacked): bigint {
    const limit = 1n << BigInt(bitsOf(type) - (signed ? 1 : 0));
    const [least, most] = [signed ? -limit : 0n, limit - 1n];
    const { units, exact } = this.roundAt(a, 0);
    const value = a.negative ? -units : units;
    if (a.kind === "finite" && value >= least && value <= most) {
      if (!exact) this.raised |= Raised.Inexact;
      return BigInt.asUintN(bitsOf(type), value);
    }
    this.raised |= Raised.Invalid;
    return isNotNumber(a) ? 0n : BigInt.asUintN(bitsOf(type), a.negative ? least : most);
  }

  /** The magnitude as a whole number of units of `2^place`. */
  private roundAt(
    { negative, significand, exponent }: Exact,
    place: number,
  ): { units: bigint; exact: boolean } {
    const dropped = BigInt(place - exponent);
    const units = significand >> dropped;
    const rest = significand - (units << dropped);
    if (rest === 0n) return { units, exact: true };
    const half = 1n << (dropped - 1n);
    let up = this.mode === (negative ? Rounding.Down : Rounding.Up);
    if (this.mode === Rounding.NearestAway) up = rest >= half;
    if (this.mode === Rounding.NearestEven) up = rest > half || (rest === half && units % 2n === 1n);
    return { units: up ? units + 1n : units, exact: false };
  }

  private round(type: Type, value: Exact): bigint {
    const sign = value.negative ? signBit(type) : 0n;
    if (isZero(value)) return sign;
    const precision = fractionBits(type) + 1;
    const least = leastExponent(type);
    const unbounded = value.exponent + bitLength(value.significand) - precision;
    const place = Math.max(unbounded, least);
    const { units, exact } = this.roundAt(value, place);
    if (!exact) {
      const carries =
        !this.rules.tinyBeforeRounding && bitLength(this.roundAt(value, unbounded).units) > precision;
      this.raised |= Raised.Inexact | (unbounded + (carries ? 1 : 0) < least ? Raised.Underflow : 0);
    }
    // The hidden bit, and any carry out of the significand, add to the exponent field.
    const magnitude = (BigInt(place - least) << BigInt(precision - 1)) + units;
    if (magnitude < infinityBits(type)) return sign | magnitude;
    this.raised |= Raised.Overflow | Raised.Inexact;
    const inward =
      this.mode === Rounding.TowardZero || this.mode === (value.negative ? Rounding.Up : Rounding.Down);
    return sign | (infinityBits(type) - (inward ? 1n : 0n));
  }
}

function infinity(type: Type, negative: boolean): bigint {
  return infinityBits(type) | (negative ? signBit(type) : 0n);
}

function productOf(a: Unpacked, b: Unpacked): Unpacked {
  return {
    kind: isInfinite(a) || isInfinite(b) ? "infinite" : "finite",
    bits: 0n,
    negative: a.negative !== b.negative,
    significand: a.significand * b.significand,
    exponent: a.exponent + b.exponent,
  };
}
