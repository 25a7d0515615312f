/** Integer intrinsics, composed from generic operations at any width. */
import { isConstant, ZERO, type Operand } from "../../mir/operand.ts";
import { Op } from "../../target/operations.ts";
import { bitsOf, I1, type Type } from "../../target/types.ts";
import type { Emitter } from "../emitter.ts";
import { laneArgument, vectorWise, pushLanes, refuse, type Intrinsic, type Intrinsics } from "./intrinsic.ts";

const unary = (shape: string, op: Op): Intrinsic =>
  vectorWise(shape, ({ emit }, type, a) => emit.unary(op, type, a));
const binary = (op: Op): Intrinsic =>
  vectorWise("III", ({ emit }, type, a, b) => emit.binary(op, type, a, b));

export const INTEGER_INTRINSICS: Intrinsics = {
  abs: unary("IIb", Op.Abs),
  ctlz: unary("IIb", Op.Clz),
  cttz: unary("IIb", Op.Ctz),
  ctpop: unary("II", Op.Popcount),
  bitreverse: unary("II", Op.BitReverse),
  bswap: vectorWise("II", (call, type, a) =>
    bitsOf(type) % 16 === 0
      ? call.emit.unary(Op.Bswap, type, a)
      : refuse(call, "bswap needs an even number of bytes"),
  ),
  smin: binary(Op.SMin),
  smax: binary(Op.SMax),
  umin: binary(Op.UMin),
  umax: binary(Op.UMax),
  fshl: vectorWise("IIII", ({ emit }, type, a, b, amount) => funnelShift(emit, true, type, a, b, amount)),
  fshr: vectorWise("IIII", ({ emit }, type, a, b, amount) => funnelShift(emit, false, type, a, b, amount)),
  scmp: threeWay(Op.Slt),
  ucmp: threeWay(Op.Ult),
  "sadd.with.overflow": withOverflow(Op.Add, true),
  "uadd.with.overflow": withOverflow(Op.Add, false),
  "ssub.with.overflow": withOverflow(Op.Sub, true),
  "usub.with.overflow": withOverflow(Op.Sub, false),
  "smul.with.overflow": withOverflow(Op.Mul, true),
  "umul.with.overflow": withOverflow(Op.Mul, false),
  "uadd.sat": vectorWise("III", ({ emit }, type, a, b) =>
    emit.binary(Op.Add, type, emit.binary(Op.UMin, type, a, emit.withConstant(Op.Xor, type, b, -1)), b),
  ),
  "usub.sat": vectorWise("III", ({ emit }, type, a, b) => saturatingSubtract(emit, type, a, b)),
  "sadd.sat": signedSaturating(Op.Add),
  "ssub.sat": signedSaturating(Op.Sub),
  "sshl.sat": signedSaturating(Op.Shl),
  "ushl.sat": vectorWise("III", ({ emit }, type, a, b) => {
    const shifted = emit.binary(Op.Shl, type, a, b);
    return emit.select(
      type,
      overflows(emit, Op.Shl, false, type, a, b, shifted),
      emit.constant(type, -1),
      shifted,
    );
  }),
};

export function saturatingSubtract(emit: Emitter, type: Type, a: Operand, b: Operand): Operand {
  return emit.binary(Op.Sub, type, emit.binary(Op.UMax, type, a, b), b);
}

function funnelShift(
  emit: Emitter,
  left: boolean,
  type: Type,
  high: Operand,
  low: Operand,
  amount: Operand,
): Operand {
  const bits = bitsOf(type);
  if (bits === 1) return left ? high : low;
  if (high === low) return emit.binary(left ? Op.Rotl : Op.Rotr, type, high, amount);
  if (isConstant(amount)) {
    const count = Number(BigInt.asUintN(bits, emit.fn.literals.bigintOf(amount)) % BigInt(bits));
    if (count === 0) return left ? high : low;
    const up = left ? count : bits - count;
    return emit.binary(
      Op.Or,
      type,
      emit.shift(Op.Shl, type, high, up),
      emit.shift(Op.LShr, type, low, bits - up),
    );
  }
  const isPower = (bits & (bits - 1)) === 0;
  const count = isPower
    ? emit.withConstant(Op.And, type, amount, bits - 1)
    : emit.withConstant(Op.URem, type, amount, bits);
  // The other half moves by one and then by the rest, so that no shift is by the whole width.
  const rest = isPower
    ? emit.withConstant(Op.Xor, type, count, bits - 1)
    : emit.binary(Op.Sub, type, emit.constant(type, bits - 1), count);
  const upper = emit.binary(
    Op.Shl,
    type,
    left ? high : emit.shift(Op.Shl, type, high, 1),
    left ? count : rest,
  );
  const lower = emit.binary(
    Op.LShr,
    type,
    left ? emit.shift(Op.LShr, type, low, 1) : low,
    left ? rest : count,
  );
  return emit.binary(Op.Or, type, upper, lower);
}

function threeWay(less: Op): Intrinsic {
  return vectorWise("iII", ({ emit, result }, type, a, b) => {
    const greater = emit.resize(Op.ZExt, result.scalar, I1, emit.binary(less, type, b, a));
    return emit.binary(
      Op.Sub,
      result.scalar,
      greater,
      emit.resize(Op.ZExt, result.scalar, I1, emit.binary(less, type, a, b)),
    );
  });
}

/** Whether `wrapped`, which is `op` of `a` and `b`, is not the true result. */
function overflows(
  emit: Emitter,
  op: Op,
  signed: boolean,
  type: Type,
  a: Operand,
  b: Operand,
  wrapped: Operand,
): Operand {
  if (op === Op.Shl)
    return emit.binary(Op.Ne, type, emit.binary(signed ? Op.AShr : Op.LShr, type, wrapped, b), a);
  if (op === Op.Mul) {
    const high = emit.binary(signed ? Op.MulHS : Op.MulHU, type, a, b);
    return emit.binary(
      Op.Ne,
      type,
      high,
      signed ? emit.shift(Op.AShr, type, wrapped, bitsOf(type) - 1) : ZERO,
    );
  }
  if (!signed) return op === Op.Add ? emit.binary(Op.Ult, type, wrapped, a) : emit.binary(Op.Ult, type, a, b);
  const shouldFall = op === Op.Add ? emit.binary(Op.Slt, type, b, ZERO) : emit.binary(Op.Slt, type, ZERO, b);
  return emit.binary(Op.Xor, I1, emit.binary(Op.Slt, type, wrapped, a), shouldFall);
}

function withOverflow(op: Op, signed: boolean): Intrinsic {
  return {
    shape: "?II",
    lower(call) {
      const { emit, reader, result } = call;
      const [type] = call.types;
      const [value, flag] = result.fields;
      if (
        result.length !== 2 ||
        value !== type ||
        flag !== reader.types.shapedLike(type, reader.types.boolean)
      )
        return;
      const first = reader.stack.length;
      pushLanes(call, (_, scalar, a, b) => emit.binary(op, scalar, a, b));
      for (let lane = 0; lane < type.length; lane++) {
        const [a, b] = [laneArgument(call, 0, lane), laneArgument(call, 1, lane)];
        reader.stack.push(overflows(emit, op, signed, type.scalar, a, b, reader.stack.at(first + lane)));
      }
    },
  };
}

/** An overflow always goes past the limit on the side of the first input, or for a sum of either. */
function signedSaturating(op: Op): Intrinsic {
  return vectorWise("III", ({ emit }, type, a, b) => {
    const wrapped = emit.binary(op, type, a, b);
    const largest = emit.wide(type, (1n << BigInt(bitsOf(type) - 1)) - 1n);
    const limit = emit.binary(Op.Xor, type, emit.shift(Op.AShr, type, a, bitsOf(type) - 1), largest);
    return emit.select(type, overflows(emit, op, true, type, a, b, wrapped), limit, wrapped);
  });
}
