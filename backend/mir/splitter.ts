/** Splits blocks that fall through. The new ones join the layout at the end, so a loop over it is not disturbed. */
import type { MachineFunction } from "./function.ts";
import { NO_INST, type Block, type Inst } from "./operand.ts";

export class Splitter {
  /** For each block, those that are to follow it, the nearest last. */
  private readonly added = new Map<Block, Block[]>();

  constructor(private readonly fn: MachineFunction) {}

  /** Moves the instructions from `first` on, if any, to a block that comes right after `block`. */
  split(block: Block, first: Inst, rest = this.fn.newBlock()): Block {
    const { fn } = this;
    for (let inst = first; inst !== NO_INST;) {
      const next = fn.next(inst);
      fn.remove(inst);
      fn.append(rest, inst);
      inst = next;
    }
    this.added.set(block, [...(this.added.get(block) ?? []), rest]);
    return rest;
  }

  finish(): void {
    if (this.added.size === 0) return;
    const { layout } = this.fn;
    const work = Array.from({ length: layout.length }, (_, index) => layout.at(index)).reverse();
    layout.clear();
    for (let block = work.pop(); block !== undefined; block = work.pop()) {
      layout.push(block);
      work.push(...(this.added.get(block) ?? []));
    }
    this.added.clear();
  }
}
