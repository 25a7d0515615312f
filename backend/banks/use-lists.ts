/** Where each value is used. */
import { filled, IntList } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import { isValue, NO_INST, valueOf, type Inst, type Operand } from "../mir/operand.ts";

const END = -1;

export class UseLists {
  private heads = new Int32Array(0);
  /** For each use: its instruction, its position there, and the use before it. */
  private readonly links = new IntList();

  compute(fn: MachineFunction): void {
    const { links } = this;
    const heads = (this.heads = filled(this.heads, fn.valueCount, END));
    links.clear();
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
        for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++) {
          const operand = fn.operand(inst, i);
          if (!isValue(operand)) continue;
          links.push(inst);
          links.push(i);
          links.push(heads[valueOf(operand)]);
          heads[valueOf(operand)] = links.length - 3;
        }
      }
    }
  }

  has(value: Operand): boolean {
    return this.heads[valueOf(value)] !== END;
  }

  forEach(value: Operand, visit: (inst: Inst, index: number) => unknown): void {
    const { links } = this;
    for (let at = this.heads[valueOf(value)]; at !== END; at = links.at(at + 2))
      visit(links.at(at) as Inst, links.at(at + 1));
  }
}
