/** Shifts on a CPU that has no shift by a register: by a constant where it has that, and otherwise a bit at a time. */
import { isConstant, ONE, ZERO, type Operand } from "../mir/operand.ts";
import { BY_CONSTANT, BY_ONE, Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { I16, I8, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";

export function shiftInSteps(to: Builder, op: Op, type: Type, value: Operand, amount: Operand): Operand {
  const { subtarget, control } = to;
  const step = (bits: Operand): Operand =>
    subtarget.hasRule(op, type, BY_ONE)
      ? to.emit(op, type, NO_TYPE, bits, ONE)
      : to.binary(Op.Add, type, bits, bits);
  if (!isConstant(amount)) {
    const loop = control.openLoop([type, type], [value, amount]);
    const [bits, left] = loop.values;
    // An oversized amount may give anything, but must not take for ever.
    const fewer = to.binary(Op.And, type, to.binary(Op.Sub, type, left, ONE), to.integer(type, type - 1));
    control.closeLoop(loop, [step(bits), fewer], to.deferComparison(Op.Ne, type, left, ZERO));
    return bits;
  }
  if (subtarget.hasRule(op, type, BY_CONSTANT)) return to.emit(op, type, NO_TYPE, value, amount);
  let left = to.literals.numberOf(amount);
  if (type === I16 && left >= 8 && subtarget.hasRule(Op.Bswap, type)) {
    const swap = (bits: Operand): Operand => to.unary(Op.Bswap, type, bits);
    const extension = op === Op.AShr ? Extension.Sign : Extension.Zero;
    value =
      op === Op.Shl
        ? swap(to.extend(extension, type, I8, value))
        : to.extend(extension, type, I8, swap(value));
    left -= 8;
  }
  for (; left > 0; left--) value = step(value);
  return value;
}
