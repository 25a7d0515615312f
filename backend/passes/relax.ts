/**
 * Settles branches for the final layout. A jump to the next block goes, turning the branch before it around
 * if need be. A branch that cannot reach its target hops over a jump that can, and each jump becomes the
 * shortest instruction that covers its distance. Sizes only grow, so this ends.
 */
import { blockOperandIndex, conditionalBranch } from "../analysis/graph.ts";
import { IntList, withRoom } from "../columns.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Cursor } from "../mir/cursor.ts";
import type { MachineFunction } from "../mir/function.ts";
import { blockOf, blockOperand, NO_BLOCK, NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Expander } from "../select/expander.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

export const relax: Pass = {
  name: "relax",
  description: "drop jumps that fall through, and lengthen branches that do not reach",
  level: "0",
  after: ["expand"],
  last: true,
  create(context) {
    const relaxer = new Relaxer(context);
    return () => relaxer.run();
  },
};

class Relaxer {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  private readonly expander: Expander;
  private addresses = new Int32Array(0);
  /** Pairs: an instruction with a block operand, and its address. */
  private readonly branches = new IntList();
  /** For each instruction of an unconditional jump, the first instruction of that jump. */
  private readonly jumps = new Map<Inst, Inst>();
  /** Blocks to insert after others. */
  private readonly added = new Map<Block, Block[]>();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
    this.expander = new Expander(context);
  }

  run(): void {
    const { fn } = this;
    const { layout } = fn;
    this.jumps.clear();
    for (let i = 0; i < layout.length; i++)
      this.fallThrough(layout.at(i), i + 1 < layout.length ? layout.at(i + 1) : NO_BLOCK);
    do this.measure();
    while (this.lengthen());
    this.context.flow.invalidate();
  }

  private fallThrough(block: Block, next: Block): void {
    const { fn } = this;
    const jump = fn.last(block);
    if (fn.opcode(jump) !== Op.Jump) return;
    const branch = conditionalBranch(fn, block);
    const index = branch === NO_INST ? -1 : blockOperandIndex(fn, branch);
    if (index >= 0 && fn.operand(branch, index) === blockOperand(next) && this.invert(branch)) {
      fn.setOperand(branch, index, fn.operand(jump, 0));
      fn.remove(jump);
    } else if (fn.operand(jump, 0) === blockOperand(next)) fn.remove(jump);
    else this.selectJump(jump, 0);
  }

  private invert(branch: Inst): boolean {
    const { inverse } = this.context.subtarget.info(this.fn.opcode(branch));
    if (inverse >= 0) this.fn.setOpcode(branch, inverse);
    return inverse >= 0;
  }

  /** A jump is the last thing in its block. */
  private selectJump(jump: Inst, distance: number): void {
    const { fn } = this;
    const previous = fn.previous(jump);
    const block = fn.parent(jump);
    this.expander.selection.distance = distance;
    this.expander.expand(jump);
    const first = previous === NO_INST ? fn.first(block) : fn.next(previous);
    for (let inst = first; inst !== NO_INST; inst = fn.next(inst)) this.jumps.set(inst, first);
  }

  private measure(): void {
    const { fn, branches } = this;
    const { subtarget } = this.context;
    this.addresses = withRoom(this.addresses, fn.blockCount);
    branches.clear();
    let address = 0;
    for (let i = 0; i < fn.layout.length; i++) {
      this.addresses[fn.layout.at(i)] = address;
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) {
        if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
        const { bytes, traits } = subtarget.info(fn.opcode(inst));
        if ((traits & Trait.Branches) !== 0 && blockOperandIndex(fn, inst) >= 0) {
          branches.push(inst);
          branches.push(address);
        }
        address += bytes;
      }
    }
  }

  /** Returns whether anything changed. */
  private lengthen(): boolean {
    const { fn, branches } = this;
    let changed = false;
    for (let i = 0; i < branches.length; i += 2) {
      const inst = branches.at(i) as Inst;
      const index = blockOperandIndex(fn, inst);
      const target = blockOf(fn.operand(inst, index));
      const distance = this.addresses[target] - branches.at(i + 1);
      const { operands, bytes } = this.context.subtarget.info(fn.opcode(inst));
      // The part of a pseudo-instruction that branches may be its last.
      if (distance - bytes >= operands[index].min && distance <= operands[index].max) continue;
      changed = true;
      const first = this.jumps.get(inst);
      if (first === undefined) this.hop(inst, index, target);
      else this.replaceJump(first, target, distance < 0 ? distance - bytes : distance);
    }
    if (this.added.size > 0) this.insertAdded();
    return changed;
  }

  private replaceJump(first: Inst, target: Block, distance: number): void {
    const { fn, cursor } = this;
    for (let inst = first; inst !== NO_INST; inst = fn.next(inst)) fn.remove(inst);
    cursor.moveToEnd(fn.parent(first));
    this.selectJump(cursor.jump(target), distance);
  }

  /** `branch far` becomes `opposite rest; jump far; rest:`, or else `branch hop; jump rest; hop: jump far; rest:`. */
  private hop(branch: Inst, index: number, target: Block): void {
    const { fn, cursor } = this;
    const block = fn.parent(branch);
    const rest = fn.newBlock();
    for (let inst = fn.next(branch); inst !== NO_INST; inst = fn.next(branch)) {
      fn.remove(inst);
      fn.append(rest, inst);
    }
    const inverted = this.invert(branch);
    const hop = fn.newBlock();
    fn.setOperand(branch, index, blockOperand(inverted ? rest : hop));
    cursor.moveToEnd(block);
    if (!inverted) this.selectJump(cursor.jump(rest), 0);
    cursor.moveToEnd(hop);
    this.selectJump(cursor.jump(target), 0);
    this.added.set(block, [hop, rest]);
  }

  private insertAdded(): void {
    const { layout } = this.fn;
    const blocks = Array.from({ length: layout.length }, (_, index) => layout.at(index));
    layout.clear();
    for (const block of blocks)
      for (const each of [block, ...(this.added.get(block) ?? [])]) layout.push(each);
    this.added.clear();
  }
}
