/** Remembers the last instruction seen with each operation and inputs: a hash table with open addressing. */
import { filled } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_INST, type Inst } from "../mir/operand.ts";

const LEAST_BITS = 7;

export class InstructionTable {
  private cells = new Int32Array(0);
  private bits = LEAST_BITS;
  private count = 0;
  /** The cell at which the last search ended. */
  private found = 0;

  constructor(private readonly fn: MachineFunction) {}

  clear(bits = LEAST_BITS): void {
    this.bits = bits;
    this.count = 0;
    this.cells = filled(this.cells, 1 << bits, NO_INST);
  }

  /** The remembered instruction that computes the same as `inst`, or `NO_INST`. */
  find(inst: Inst): Inst {
    const { fn, cells } = this;
    let hash = fn.opcode(inst);
    for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++)
      hash = Math.imul(hash ^ fn.operand(inst, i), 0x9e3779b1);
    let at = hash >>> (32 - this.bits);
    while (cells[at] !== NO_INST && !this.isSame(cells[at] as Inst, inst))
      at = (at + 1) & ((1 << this.bits) - 1);
    this.found = at;
    return cells[at] as Inst;
  }

  /** Puts `inst`, which was the last to be searched for, in the place of any that is the same. */
  remember(inst: Inst): void {
    if (this.cells[this.found] === NO_INST) this.count++;
    this.cells[this.found] = inst;
    if (this.count < 1 << (this.bits - 1)) return;
    const old = this.cells.slice(0, 1 << this.bits);
    this.clear(this.bits + 2);
    for (const each of old) {
      if (each === NO_INST) continue;
      this.find(each as Inst);
      this.remember(each as Inst);
    }
  }

  private isSame(a: Inst, b: Inst): boolean {
    const { fn } = this;
    if (fn.opcode(a) !== fn.opcode(b) || fn.type(a) !== fn.type(b) || fn.sourceType(a) !== fn.sourceType(b))
      return false;
    for (let i = fn.resultCount(a); i < fn.operandCount(a); i++)
      if (fn.operand(a, i) !== fn.operand(b, i)) return false;
    return true;
  }
}
