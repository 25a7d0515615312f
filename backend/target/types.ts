/** Types, shared by the spec language and machine IR. A pointer is an integer of its width. */

/**
 * An integer type is its width in bits; a float type also has `FLOAT` set. Zero is no type. A vector has `VECTOR`
 * set, perhaps `FLOAT_LANES`, and the logarithms of its count of lanes and of their width in four bits each.
 */
export type Type = number & { readonly brand: "Type" };

const FLOAT = 0x4000;
const VECTOR = 0x8000;
const FLOAT_LANES = 0x100;
export const MAX_INTEGER_BITS = 4096;

export const NO_TYPE = 0 as Type;
export const I1 = 1 as Type;
export const I8 = 8 as Type;
export const I16 = 16 as Type;
export const I32 = 32 as Type;
export const I64 = 64 as Type;
export const I128 = 128 as Type;
export const F32 = (FLOAT | 32) as Type;
export const F64 = (FLOAT | 64) as Type;
export const F80 = (FLOAT | 80) as Type;
export const F128 = (FLOAT | 128) as Type;

export function integerType(bits: number): Type {
  return bits as Type;
}

export function floatType(bits: number): Type {
  return (FLOAT | bits) as Type;
}

export function isInteger(type: Type): boolean {
  return type < FLOAT;
}

export function isFloat(type: Type): boolean {
  return (type & FLOAT) !== 0;
}

export function bitsOf(type: Type): number {
  return type < VECTOR ? type & (FLOAT - 1) : 1 << (((type >> 4) & 15) + (type & 15));
}

/** The bytes that a load or store of this type touches. */
export function bytesOf(type: Type): number {
  return (bitsOf(type) + 7) >> 3;
}

/** The integer type of the same width. */
export function asInteger(type: Type): Type {
  return bitsOf(type) as Type;
}

export function halfOf(type: Type): Type {
  return (bitsOf(type) >> 1) as Type;
}

/** Both `count` and the width of `lane` are powers of two. Lane 0 has the lowest bits. */
export function vectorType(count: number, lane: Type): Type {
  const kind = isFloat(lane) ? VECTOR | FLOAT_LANES : VECTOR;
  return (kind | ((31 - Math.clz32(count)) << 4) | (31 - Math.clz32(bitsOf(lane)))) as Type;
}

export function isVector(type: Type): boolean {
  return type >= VECTOR;
}

/** A scalar is its own lane. */
export function laneOf(type: Type): Type {
  return type < VECTOR ? type : (((type & FLOAT_LANES ? FLOAT : 0) | (1 << (type & 15))) as Type);
}

export function laneCount(type: Type): number {
  return type < VECTOR ? 1 : 1 << ((type >> 4) & 15);
}

/** The vector of integers with the same lanes, which is what comparing two vectors gives. */
export function withIntegerLanes(type: Type): Type {
  return (type & ~FLOAT_LANES) as Type;
}

/** The types that the lanes of a vector in a register may have. */
export const LANE_TYPES = [I8, I16, I32, I64, F32, F64];

export function typeName(type: Type): string {
  if (isVector(type)) return `v${laneCount(type)}${typeName(laneOf(type))}`;
  return `${isFloat(type) ? "f" : "i"}${bitsOf(type)}`;
}

export function parseType(name: string): Type | undefined {
  const vector = /^v(1|2|4|8|16|32|64|128)(i(?:1|8|16|32|64)|f32|f64)$/.exec(name);
  if (vector !== null) return vectorType(Number(vector[1]), parseType(vector[2]) as Type);
  if (/^f(32|64|80|128)$/.test(name)) return floatType(Number(name.slice(1)));
  const bits = /^i[1-9]\d*$/.test(name) ? Number(name.slice(1)) : Infinity;
  return bits <= MAX_INTEGER_BITS ? integerType(bits) : undefined;
}
