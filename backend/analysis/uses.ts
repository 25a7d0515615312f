/** How often each value is used. */
import { filled } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import { isValue, NO_INST, valueOf } from "../mir/operand.ts";

/** Reuses `column`, and returns the counts by value. */
export function countUses(fn: MachineFunction, column: Int32Array<ArrayBuffer>): Int32Array<ArrayBuffer> {
  const uses = filled(column, fn.valueCount, 0);
  for (let b = 0; b < fn.layout.length; b++) {
    for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
      for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++) {
        const operand = fn.operand(inst, i);
        if (isValue(operand)) uses[valueOf(operand)]++;
      }
    }
  }
  return uses;
}
