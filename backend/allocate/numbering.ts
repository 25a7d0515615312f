/**
 * Positions in the code. Instruction `i` reads at `2i` and writes at `2i + 1`; moves can go at even
 * positions. Each block opens with a place that has no instruction, where its phis take effect. Ranges are
 * half open.
 */
import { IntList, withRoom } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";

export class Numbering {
  private readonly insts = new IntList<Inst>();
  private readonly blocks = new IntList<Block>();
  private starts = new Int32Array(0);
  private ends = new Int32Array(0);

  /** The first position past the function. */
  get limit(): number {
    return this.insts.length * 2;
  }

  instAt(position: number): Inst {
    return this.insts.at(position >> 1);
  }

  blockAt(position: number): Block {
    return this.blocks.at(position >> 1);
  }

  start(block: Block): number {
    return this.starts[block];
  }

  end(block: Block): number {
    return this.ends[block];
  }

  compute(fn: MachineFunction): void {
    this.insts.clear();
    this.blocks.clear();
    this.starts = withRoom(this.starts, fn.blockCount);
    this.ends = withRoom(this.ends, fn.blockCount);
    for (let i = 0; i < fn.layout.length; i++) {
      const block = fn.layout.at(i);
      this.starts[block] = this.limit;
      this.insts.push(NO_INST);
      this.blocks.push(block);
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        if (fn.opcode(inst) === Op.Phi) continue;
        this.insts.push(inst);
        this.blocks.push(block);
      }
      this.ends[block] = this.limit;
    }
  }
}
