/** Shifts on a CPU that has no shift by a register: by a constant where it has that, and otherwise a bit at a time. */
import { isConstant, ONE, small, ZERO, type Operand } from "../mir/operand.ts";
import { BY_CONSTANT, BY_ONE, Extension, Way } from "../target/legalization.ts";
import { Op, operationName } from "../target/operations.ts";
import { I16, I32, I64, I8, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";

export function shiftInSteps(to: Builder, op: Op, type: Type, value: Operand, amount: Operand): Operand {
  const { subtarget, control } = to;
  const step = (by: Op, bits: Operand): Operand =>
    subtarget.hasRule(by, type, BY_ONE)
      ? to.emit(by, type, NO_TYPE, bits, ONE)
      : to.binary(Op.Add, type, bits, bits);
  if (!isConstant(amount)) {
    // An oversized amount may give anything, but must not take for ever.
    const loop = control.openLoop([type, type], [value, to.binary(Op.And, type, amount, small(type - 1))]);
    const [bits, left] = loop.values;
    const exit = control.continueIf(to.deferComparison(Op.Ne, type, left, ZERO));
    control.closeLoop(loop, [step(op, bits), to.binary(Op.Sub, type, left, ONE)], ONE, exit);
    return bits;
  }
  if (subtarget.hasRule(op, type, BY_CONSTANT)) return to.emit(op, type, NO_TYPE, value, amount);
  const total = to.literals.numberOf(amount);
  let left = total;
  if (type === I16 && left >= 8 && subtarget.hasRule(Op.Bswap, type)) {
    const swap = (bits: Operand): Operand => to.unary(Op.Bswap, type, bits);
    const extension = op === Op.AShr ? Extension.Sign : Extension.Zero;
    value =
      op === Op.Shl
        ? swap(to.extend(extension, type, I8, value))
        : to.extend(extension, type, I8, swap(value));
    left -= 8;
    if (op === Op.AShr && left === 7) return to.extend(extension, type, I8, swap(value));
  }
  // Once the top bit is clear, the shift that copies it does as well, and seldom costs more.
  const later = op === Op.LShr && subtarget.hasRule(Op.AShr, type, BY_ONE) ? Op.AShr : op;
  for (; left > 0; left--) value = step(left === total ? op : later, value);
  return value;
}

/** Whether a shift of two words would be several loops, so that calling libgcc's function for it is better. */
export function isWideShift(to: Builder, op: Op, type: Type, amount: Operand): boolean {
  if (op < Op.Shl || op > Op.AShr || type !== 2 * to.word || isConstant(amount)) return false;
  return to.subtarget.optimiseForSize && to.action(Op.Shl, to.word).way === Way.Steps;
}

export function shiftByCall(to: Builder, op: Op, type: Type, value: Operand, amount: Operand): Operand {
  const { calls, subtarget } = to;
  const count = to.truncate(subtarget.abi.int, type, amount);
  calls.begin();
  calls.argument(type, value);
  calls.argument(subtarget.abi.int, count);
  const name = op === Op.Shl ? "ashl" : operationName(op);
  return calls.routine(`__${name}${type === I32 ? "si" : type === I64 ? "di" : "ti"}3`, type);
}
