/**
 * The integer operations of the spec language in WebAssembly, as `foldInteger` defines them. An integer of up
 * to 32 bits is an `i32` and a wider one an `i64`, with zeros above its own bits.
 */
import { Op } from "../../../backend/target/operations.ts";
import { bitsOf, isFloat, type Type } from "../../../backend/target/types.ts";
import { maskOf } from "../registers.ts";
import { constantOf, type Body, type Value } from "../wasm/body.ts";
import { Conversion, isWide, ValueType, Wasm } from "../wasm/opcodes.ts";

const { I32, I64, F32, F64 } = ValueType;

export function containerOf(type: Type): ValueType {
  return bitsOf(type) > 32 ? (isFloat(type) ? F64 : I64) : isFloat(type) ? F32 : I32;
}

export function integerContainer(bits: number): ValueType {
  return bits > 32 ? I64 : I32;
}

/** `bits` bits of a value of any type, from bit `low` up, as an integer. */
export function extract(body: Body, value: Value, low: number, bits: number): Value {
  const type = integerContainer(bits);
  if (value.constant !== undefined)
    return constantOf(type, BigInt.asUintN(bits, value.constant >> BigInt(low)));
  let result = body.cast(value, isWide(value.type) ? I64 : I32);
  if (low > 0) (result = body.op(Wasm.ShrU, result, low)).bits = Math.max(0, value.bits - low);
  result = body.cast(result, type);
  if (result.bits > bits) (result = body.op(Wasm.And, result, maskOf(bits))).bits = bits;
  return result;
}

/** An integer of `bits` bits with its sign copied through all of `type`. */
export function signExtend(body: Body, value: Value, bits: number, type: ValueType): Value {
  if (value.constant !== undefined) return constantOf(type, BigInt.asIntN(bits, value.constant));
  if (value.bits < bits) return body.cast(value, type);
  if (bits === 32 && type === I64) {
    const result = body.convert(Conversion.ExtendSigned, I64, value);
    result.isExtended = true;
    return result;
  }
  const spare = (isWide(type) ? 64 : 32) - bits;
  return spare === 0 ? value : body.op(Wasm.ShrS, body.op(Wasm.Shl, body.cast(value, type), spare), spare);
}

/** Reverses the order of the groups of `group` bits. `bits` is a power of two. */
export function reverse(body: Body, value: Value, bits: number, group: number): Value {
  let result = value;
  for (let size = group; size < bits; size *= 2) {
    const alternate = maskOf(bits) / ((1n << BigInt(size)) + 1n);
    const up = body.op(Wasm.Shl, body.op(Wasm.And, result, alternate), size);
    (result = body.op(Wasm.Or, up, body.op(Wasm.And, body.op(Wasm.ShrU, result, size), alternate))).bits =
      bits;
  }
  return result;
}

export function canLowerInteger(op: Op, bits: number): boolean {
  if (op === Op.Bswap || op === Op.BitReverse) return (bits & (bits - 1)) === 0;
  return (op !== Op.MulHU && op !== Op.MulHS) || bits <= 32 || bits === 64;
}

// prettier-ignore
const DIRECT = new Map([
  [Op.Add, Wasm.Add], [Op.Sub, Wasm.Sub], [Op.Mul, Wasm.Mul], [Op.And, Wasm.And], [Op.Or, Wasm.Or], [Op.Xor, Wasm.Xor],
  [Op.Eq, Wasm.Eq], [Op.Ne, Wasm.Ne], [Op.Ult, Wasm.LtU], [Op.Ule, Wasm.LeU], [Op.Popcount, Wasm.Popcount],
]);

/** `bits` is the width of the inputs. */
export function lowerInteger(body: Body, op: Op, bits: number, a: Value, b: Value): Value {
  const keepsA =
    op === Op.Add || op === Op.Sub || op === Op.Or || op === Op.Xor || (op >= Op.Shl && op <= Op.Rotr);
  if (keepsA && b.constant === 0n) return a;
  if (op === Op.Add && a.constant === 0n) return b;
  // Done in 32 bits, the extensions of the inputs drop out, and a pair of shifts is seen to be a rotation.
  if (op >= Op.And && op <= Op.Xor && (a.isExtended || b.isExtended) && isExtended(a) && isExtended(b)) {
    return signExtend(body, lowerInteger(body, op, 32, body.cast(a, I32), body.cast(b, I32)), 32, I64);
  }
  const direct = DIRECT.get(op);
  const result = direct === undefined ? compose(body, op, bits, a, b) : body.op(direct, a, b);
  if (op >= Op.Eq) result.bits = 1;
  else if (op > Op.Mul && direct !== undefined) result.bits = bits;
  else if (op === Op.LShr) result.bits = Math.max(0, a.bits - Number(b.constant ?? 0n));
  return op >= Op.Eq ? result : extract(body, result, 0, bits);
}

function isExtended(value: Value): boolean {
  return value.isExtended || value.bits < 32;
}

/** The low `bits` bits of the result are right. */
// prettier-ignore
function compose(body: Body, op: Op, bits: number, a: Value, b: Value): Value {
  const { type } = a;
  const full = isWide(type) ? 64 : 32;
  const signed = (value: Value): Value => signExtend(body, value, bits, type);
  switch (op) {
    case Op.Slt: return body.op(Wasm.LtS, signed(a), signed(b));
    case Op.Sle: return body.op(Wasm.LeS, signed(a), signed(b));
    case Op.SMin: return body.select(body.op(Wasm.LtS, signed(a), signed(b)), a, b);
    case Op.SMax: return body.select(body.op(Wasm.GtS, signed(a), signed(b)), a, b);
    case Op.UMin: return body.select(body.op(Wasm.LtU, a, b), a, b);
    case Op.UMax: return body.select(body.op(Wasm.GtU, a, b), a, b);
    case Op.Abs: return body.select(body.op(Wasm.LtS, signed(a), 0), body.op(Wasm.Sub, constantOf(type, 0), a), a);
    case Op.Clz: return body.op(Wasm.Sub, body.op(Wasm.Clz, a), full - bits);
    case Op.Ctz: return body.op(Wasm.Ctz, bits === full ? a : body.op(Wasm.Or, a, maskOf(1, bits)));
    case Op.Bswap: return reverse(body, a, bits, 8);
    case Op.BitReverse: return reverse(body, a, bits, 1);
    case Op.Shl: return shift(body, Wasm.Shl, a, b);
    case Op.LShr: return shift(body, Wasm.ShrU, a, b);
    case Op.AShr: return shift(body, Wasm.ShrS, signed(a), b);
    case Op.Rotl: case Op.Rotr: return rotate(body, op === Op.Rotl, bits, a, b);
    case Op.MulHU: case Op.MulHS: return multiplyHigh(body, op === Op.MulHS, bits, a, b);
    case Op.UDiv: case Op.URem: return divideUnsigned(body, op === Op.URem, a, b);
    default: return divideSigned(body, op === Op.SRem, signed(a), signed(b));
  }
}

/** WebAssembly takes the amount modulo the width; a meaning runs out of bits. */
function shift(body: Body, op: Wasm, value: Value, amount: Value): Value {
  const full = isWide(value.type) ? 64 : 32;
  const shifted = body.op(op, value, amount);
  if ((amount.constant ?? 2 ** amount.bits - 1) < full) return shifted;
  return body.select(
    body.op(Wasm.LtU, amount, full),
    shifted,
    op === Wasm.ShrS ? body.op(op, value, full - 1) : 0,
  );
}

function rotate(body: Body, left: boolean, bits: number, value: Value, amount: Value): Value {
  if (bits === 32 || bits === 64) return body.op(left ? Wasm.Rotl : Wasm.Rotr, value, amount);
  const count = body.op(Wasm.RemU, amount, bits);
  const rest = body.op(Wasm.Sub, constantOf(value.type, bits), count);
  return body.op(
    Wasm.Or,
    body.op(Wasm.Shl, value, left ? count : rest),
    body.op(Wasm.ShrU, value, left ? rest : count),
  );
}

function multiplyHigh(body: Body, signed: boolean, bits: number, a: Value, b: Value): Value {
  if (bits <= 32) {
    const [x, y] = [a, b].map((value) =>
      signed ? signExtend(body, value, bits, I64) : body.cast(value, I64),
    );
    return body.op(Wasm.ShrU, body.op(Wasm.Mul, x, y), bits);
  }
  const low = (value: Value): Value => body.op(Wasm.And, value, maskOf(32));
  const high = (value: Value): Value => body.op(signed ? Wasm.ShrS : Wasm.ShrU, value, 32);
  const carry = body.op(Wasm.ShrU, body.op(Wasm.Mul, low(a), low(b)), 32);
  const first = body.op(Wasm.Add, body.op(Wasm.Mul, high(a), low(b)), carry);
  const second = body.op(Wasm.Add, body.op(Wasm.Mul, low(a), high(b)), low(first));
  return body.op(Wasm.Add, body.op(Wasm.Add, body.op(Wasm.Mul, high(a), high(b)), high(first)), high(second));
}

function divideUnsigned(body: Body, remainder: boolean, a: Value, b: Value): Value {
  const result = body.temporary(a.type);
  body.when(
    body.op(Wasm.Eqz, b),
    () => body.set(result, remainder ? a : -1),
    () => body.set(result, body.op(remainder ? Wasm.RemU : Wasm.DivU, a, b)),
  );
  return result;
}

/** WebAssembly traps on a divisor of 0, and can on -1. */
function divideSigned(body: Body, remainder: boolean, a: Value, b: Value): Value {
  const result = body.temporary(a.type);
  body.when(
    body.op(Wasm.GtU, body.op(Wasm.Add, b, 1), 1),
    () => body.set(result, body.op(remainder ? Wasm.RemS : Wasm.DivS, a, b)),
    () => {
      const byZero = remainder ? a : body.select(body.op(Wasm.LtS, a, 0), constantOf(a.type, 1), -1);
      body.set(result, body.select(body.op(Wasm.Eqz, b), byZero, remainder ? 0 : body.op(Wasm.Mul, a, -1)));
    },
  );
  return result;
}
