/** The reference meaning of the integer operations, for constant folding and for evaluating specs. */
import { Op } from "./operations.ts";

/** Whether `foldInteger` knows the operation. */
export function isFoldable(op: Op): boolean {
  return op <= Op.Sle;
}

/**
 * Applies `op` to the low `bits` bits of `a` and `b`; the result is unsigned. Where machine IR leaves the
 * result open, this follows SMT-LIB, as the spec language does: shifts run out of bits, an unsigned
 * quotient by zero is all ones, and a remainder by zero is the dividend.
 */
export function foldInteger(op: Op, bits: number, a: bigint, b: bigint): bigint {
  return BigInt.asUintN(bits, compute(op, bits, BigInt.asUintN(bits, a), BigInt.asUintN(bits, b)));
}

// prettier-ignore
function compute(op: Op, bits: number, a: bigint, b: bigint): bigint {
  const width = BigInt(bits);
  const signedA = BigInt.asIntN(bits, a);
  const signedB = BigInt.asIntN(bits, b);
  switch (op) {
    case Op.Add: return a + b;
    case Op.Sub: return a - b;
    case Op.Mul: return a * b;
    case Op.UDiv: return b === 0n ? -1n : a / b;
    case Op.SDiv: return b !== 0n ? signedA / signedB : signedA < 0n ? 1n : -1n;
    case Op.URem: return b === 0n ? a : a % b;
    case Op.SRem: return b === 0n ? a : signedA % signedB;
    case Op.And: return a & b;
    case Op.Or: return a | b;
    case Op.Xor: return a ^ b;
    case Op.Shl: return b < width ? a << b : 0n;
    case Op.LShr: return b < width ? a >> b : 0n;
    case Op.AShr: return signedA >> (b < width ? b : width);
    case Op.Rotl: return (a << (b % width)) | (a >> (width - (b % width)));
    case Op.Rotr: return (a >> (b % width)) | (a << (width - (b % width)));
    case Op.MulHU: return (a * b) >> width;
    case Op.MulHS: return (signedA * signedB) >> width;
    case Op.SMin: return signedA < signedB ? a : b;
    case Op.SMax: return signedA > signedB ? a : b;
    case Op.UMin: return a < b ? a : b;
    case Op.UMax: return a > b ? a : b;
    case Op.Abs: return signedA < 0n ? -signedA : a;
    case Op.Clz: return BigInt(bits - bitLength(a));
    case Op.Ctz: return a === 0n ? width : BigInt(bitLength(a & -a) - 1);
    case Op.Popcount: return BigInt(a.toString(2).replaceAll("0", "").length);
    case Op.Bswap: return reverseGroups(a, bits, 8);
    case Op.BitReverse: return reverseGroups(a, bits, 1);
    case Op.Eq: return BigInt(a === b);
    case Op.Ne: return BigInt(a !== b);
    case Op.Ult: return BigInt(a < b);
    case Op.Ule: return BigInt(a <= b);
    case Op.Slt: return BigInt(signedA < signedB);
    case Op.Sle: return BigInt(signedA <= signedB);
    default: throw new Error(`${Op[op]} is not an integer operation`);
  }
}

/** The bits that a non-negative value needs. */
export function bitLength(value: bigint): number {
  return value === 0n ? 0 : value.toString(2).length;
}

function reverseGroups(value: bigint, bits: number, groupBits: number): bigint {
  let reversed = 0n;
  for (let done = 0; done < bits; done += groupBits) {
    reversed = (reversed << BigInt(groupBits)) | BigInt.asUintN(groupBits, value >> BigInt(done));
  }
  return reversed;
}
