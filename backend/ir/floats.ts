/** Float constants, as bit patterns. */
import { bitsOf, F32, F64, F80, floatType, type Type } from "../target/types.ts";
import type { Scanner } from "./scanner.ts";
import type { IrType } from "./types.ts";

const scratch = new DataView(new ArrayBuffer(8));

/** The letter after `0x` for each type that is written as its own bits rather than as a double's. */
const PREFIXES: Readonly<Record<string, string>> = {
  half: "H",
  bfloat: "R",
  x86_fp80: "K",
  fp128: "L",
  ppc_fp128: "M",
};

/** The bits of the float constant at hand. */
export function floatBits(scanner: Scanner, type: IrType): bigint {
  const text = scanner.spelling();
  const [, prefix, digits] = /^0x([HRKLM]?)([\dA-Fa-f]+)$/.exec(text) ?? [];
  const invalid = (): never => scanner.fail(`this is not a constant of type ${type.name}`);
  if (type.scalar !== F32 && type.scalar !== F64) {
    if (prefix !== PREFIXES[type.name] || digits.length * 4 !== bitsOf(type.scalar)) invalid();
    // The halves of a 128-bit constant are written low first.
    return BigInt(`0x${digits.length === 32 ? digits.slice(16) + digits.slice(0, 16) : digits}`);
  }
  if (prefix === "" && digits.length <= 16) scratch.setBigUint64(0, BigInt(text));
  else if (/^-?\d+\.\d*(e[-+]?\d+)?$/i.test(text)) scratch.setFloat64(0, Number(text));
  else invalid();
  const bits = scratch.getBigUint64(0);
  if (type.scalar === F64) return bits;
  const value = scratch.getFloat64(0);
  // Converting a NaN would make it quiet.
  if (Number.isNaN(value)) return ((bits >> 63n) << 31n) | (0xffn << 23n) | BigInt.asUintN(23, bits >> 29n);
  if (Math.fround(value) !== value) invalid();
  scratch.setFloat32(0, value);
  return BigInt(scratch.getUint32(0));
}

/** `f80` less its leading one, and so laid out as the other floats are. */
export const PACKED_F80 = floatType(79);

export function packed(bits: bigint): bigint {
  return ((bits >> 64n) << 63n) | BigInt.asUintN(63, bits);
}

export function unpacked(bits: bigint): bigint {
  const leading = BigInt.asUintN(15, bits >> 63n) === 0n ? 0n : 1n << 63n;
  return ((bits >> 63n) << 64n) | leading | BigInt.asUintN(63, bits);
}

/** The bits of a float's significand below its leading one. Only `f80` stores that too. */
export function fractionBits(type: Type): number {
  return type === F32 ? 23 : type === F64 ? 52 : type === F80 || type === PACKED_F80 ? 63 : 112;
}

/** The bits of two to the power of `exponent`, which is not negative; of infinity if that is too large. */
export function powerOfTwoBits(type: Type, exponent: number): bigint {
  const leading = Number(type === F80);
  const bias = 2 ** (bitsOf(type) - fractionBits(type) - leading - 2) - 1;
  return BigInt(((bias + Math.min(exponent, bias + 1)) << leading) + leading) << BigInt(fractionBits(type));
}
