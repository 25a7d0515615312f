/** Scalar types, shared by the spec language and machine IR. A pointer is an integer of its width. */

/** An integer type is its width in bits; a float type also has `FLOAT` set. Zero is no type. */
export type Type = number & { readonly brand: "Type" };

const FLOAT = 0x4000;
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
export const F128 = (FLOAT | 128) as Type;

export function integerType(bits: number): Type {
  return bits as Type;
}

export function floatType(bits: number): Type {
  return (FLOAT | bits) as Type;
}

export function isFloat(type: Type): boolean {
  return (type & FLOAT) !== 0;
}

export function bitsOf(type: Type): number {
  return type & (FLOAT - 1);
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

export function typeName(type: Type): string {
  return `${isFloat(type) ? "f" : "i"}${bitsOf(type)}`;
}

export function parseType(name: string): Type | undefined {
  if (/^f(32|64|128)$/.test(name)) return floatType(Number(name.slice(1)));
  const bits = /^i[1-9]\d*$/.test(name) ? Number(name.slice(1)) : Infinity;
  return bits <= MAX_INTEGER_BITS ? integerType(bits) : undefined;
}
