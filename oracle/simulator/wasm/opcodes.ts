/** The part of WebAssembly's binary format that the simulator writes. */

// prettier-ignore
export enum ValueType { I32 = 0x7f, I64 = 0x7e, F32 = 0x7d, F64 = 0x7c }

// prettier-ignore
export enum Control {
  Unreachable = 0x00, Block = 0x02, Loop = 0x03, If = 0x04, Else = 0x05, End = 0x0b, Branch = 0x0c, BranchIf = 0x0d,
  Return = 0x0f, Call = 0x10, CallIndirect = 0x11, TailCall = 0x12, TailCallIndirect = 0x13, Select = 0x1b,
  Get = 0x20, Set = 0x21,
}

/** Operations at 32 bits. `opcodeAt` gives the one for 64. */
// prettier-ignore
export enum Wasm {
  Eqz = 0x45, Eq, Ne, LtS, LtU, GtS, GtU, LeS, LeU, GeS, GeU,
  FEq = 0x5b, FNe, FLt, FGt, FLe, FGe,
  Clz = 0x67, Ctz, Popcount, Add, Sub, Mul, DivS, DivU, RemS, RemU, And, Or, Xor, Shl, ShrS, ShrU, Rotl, Rotr,
  FAbs = 0x8b, FNeg, FCeil, FFloor, FTrunc, FNearest, FSqrt, FAdd, FSub, FMul, FDiv, FMin, FMax, FCopySign,
}

export function isWide(type: ValueType): boolean {
  return type === ValueType.I64 || type === ValueType.F64;
}

export function opcodeAt(op: Wasm, type: ValueType): number {
  if (!isWide(type)) return op;
  return op + (op < Wasm.FEq ? 0x0b : op < Wasm.Clz ? 0x06 : op < Wasm.FAbs ? 0x12 : 0x0e);
}

// prettier-ignore
export enum Conversion {
  Wrap = 0xa7, ExtendSigned = 0xac, ExtendUnsigned = 0xad, Demote = 0xb6, Promote = 0xbb,
  /** From a signed i32. One more is unsigned, and two more is from i64. */
  ToF32 = 0xb2, ToF64 = 0xb7,
  BitsOfF32 = 0xbc, BitsOfF64, F32FromBits, F64FromBits,
  /** Saturating, from f64 to a signed i64. One more is unsigned. */
  ToI64 = 0xfc06,
}

/** The instruction that loads or stores `bytes` of a value of `type`. Narrow loads extend with zeros. */
export function accessOpcode(type: ValueType, bytes: number, stores: boolean): number {
  if (bytes === (isWide(type) ? 8 : 4)) return (stores ? 0x36 : 0x28) + ValueType.I32 - type;
  const narrow = bytes >> 1;
  if (stores) return (isWide(type) ? 0x3c : 0x3a) + narrow;
  return (isWide(type) ? 0x31 : 0x2d) + 2 * narrow;
}
