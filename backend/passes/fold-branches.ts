/**
 * Tidies control flow once registers are allocated. Branches are threaded past blocks that only jump. Blocks
 * that end in the same instructions and the same successors come to share them: always if one is all of the
 * other, and otherwise where the jump that this may add rarely runs.
 */
import { conditionalBranch, firstTerminator } from "../analysis/graph.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Cursor } from "../mir/cursor.ts";
import { Flag } from "../mir/flags.ts";
import { NO_LABEL, type MachineFunction } from "../mir/function.ts";
import { blockOf, blockOperand, isBlock, NO_BLOCK, NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";

export const foldBranches: Pass = {
  name: "fold-branches",
  description: "thread jumps, and merge the equal tails of blocks",
  level: "s",
  needs: Analysis.Frequencies,
  after: ["frame"],
  before: ["expand"],
  create(context) {
    const folder = new Folder(context);
    return () => folder.run();
  },
};

/** Sharing fewer instructions than this, beyond the last, does not pay for a jump. */
const MIN_SHARED = 2;
const RARE = 0.3;
const MAX_CANDIDATES = 6;

class Folder {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  /** Blocks, by a hash of how they end. */
  private readonly endings = new Map<number, Block[]>();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
  }

  run(): void {
    const { fn } = this;
    const { flow, subtarget } = this.context;
    if (fn.layout.length === 1) return;
    const { order } = flow.graph();
    const frequencies = flow.frequencies();
    this.endings.clear();
    // Successors come first, so that blocks whose successors have merged are seen to be alike.
    for (let i = order.length - 1; i >= 0; i--) {
      const block = order.at(i);
      this.removeIdleCopies(block);
      this.thread(block);
      if (i > 0) this.merge(block, subtarget.optimiseForSize || frequencies.ofBlock(block) < RARE);
    }
    for (let i = 0; i < fn.layout.length; i++) this.thread(fn.layout.at(i));
    flow.invalidate();
  }

  private removeIdleCopies(block: Block): void {
    const { fn } = this;
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      if (fn.opcode(inst) === Op.Copy && fn.operand(inst, 0) === fn.operand(inst, 1)) fn.remove(inst);
    }
  }

  private thread(block: Block): void {
    const { fn } = this;
    for (let inst = firstTerminator(fn, block); inst !== NO_INST; inst = fn.next(inst)) {
      for (let i = 0; i < fn.operandCount(inst); i++) {
        if (isBlock(fn.operand(inst, i)))
          fn.setOperand(inst, i, blockOperand(this.destination(blockOf(fn.operand(inst, i)))));
      }
    }
  }

  /** Where control goes on from a block that does nothing but jump. The bound ends an empty loop. */
  private destination(block: Block): Block {
    const { fn } = this;
    for (
      let steps = 0;
      steps < 8 && fn.opcode(fn.first(block)) === Op.Jump && fn.label(block) === NO_LABEL;
      steps++
    ) {
      block = blockOf(fn.operand(fn.first(block), 0));
    }
    return block;
  }

  private merge(block: Block, mayAddJump: boolean): void {
    const { fn } = this;
    const body = fn.previous(firstTerminator(fn, block));
    if (fn.opcode(fn.last(block)) === Op.JumpIndirect || fn.opcode(fn.first(block)) === Op.Jump) return;
    let hash = 0;
    for (let inst = body === NO_INST ? fn.first(block) : body; inst !== NO_INST; inst = fn.next(inst)) {
      hash = Math.imul(hash ^ fn.opcode(inst), 0x9e3779b1);
      for (let i = 0; i < fn.operandCount(inst); i++)
        hash = Math.imul(hash ^ fn.operand(inst, i), 0x9e3779b1);
    }
    const candidates = this.endings.get(hash >> 2);
    if (candidates === undefined) {
      this.endings.set(hash >> 2, [block]);
      return;
    }
    let best = NO_BLOCK;
    let longest = 0;
    for (const candidate of candidates) {
      const length = this.sharedLength(block, candidate);
      if (length <= longest) continue;
      best = candidate;
      longest = length;
    }
    const isWhole =
      longest > 0 &&
      this.tailOf(block, longest) === fn.first(block) &&
      this.tailOf(best, longest) === fn.first(best);
    const beyondBranches = longest - (conditionalBranch(fn, block) === NO_INST ? 1 : 2);
    const endsInCall = body !== NO_INST && fn.opcode(body) === Op.Call;
    if (isWhole || (mayAddJump && beyondBranches >= (endsInCall ? 1 : MIN_SHARED))) {
      const shared = this.splitOff(best, longest);
      this.replaceTail(block, longest, shared);
      if (shared !== best) candidates[candidates.indexOf(best)] = shared;
      // What is left of both now ends alike, and may be shared by a third.
      if (shared !== best) this.merge(best, false);
      if (!isWhole) this.merge(block, false);
    } else if (candidates.push(block) > MAX_CANDIDATES) candidates.shift();
  }

  private sharedLength(a: Block, b: Block): number {
    const { fn } = this;
    let length = 0;
    for (
      let x = fn.last(a), y = fn.last(b);
      x !== NO_INST && y !== NO_INST && this.isSame(x, y);
      x = fn.previous(x), y = fn.previous(y)
    )
      length++;
    // A conditional branch cannot be parted from its jump, or from what sets its flags.
    if (length > 0 && (fn.flags(this.tailOf(a, length)) & Flag.Glued) !== 0) return 0;
    return length === 1 && (conditionalBranch(fn, a) !== NO_INST || conditionalBranch(fn, b) !== NO_INST)
      ? 0
      : length;
  }

  private isSame(a: Inst, b: Inst): boolean {
    const { fn } = this;
    if (
      fn.opcode(a) !== fn.opcode(b) ||
      fn.type(a) !== fn.type(b) ||
      fn.operandCount(a) !== fn.operandCount(b)
    )
      return false;
    for (let i = 0; i < fn.operandCount(a); i++) if (fn.operand(a, i) !== fn.operand(b, i)) return false;
    return true;
  }

  /** The first of a block's last `length` instructions. */
  private tailOf(block: Block, length: number): Inst {
    let inst = this.fn.last(block);
    while (--length > 0) inst = this.fn.previous(inst);
    return inst;
  }

  /** A block that holds just the last `length` instructions of `block`. */
  private splitOff(block: Block, length: number): Block {
    const { fn } = this;
    const first = this.tailOf(block, length);
    if (first === fn.first(block)) return block;
    const tail = fn.newBlock();
    fn.layout.push(tail);
    this.cursor.moveToEnd(tail);
    for (let inst = first; inst !== NO_INST; inst = fn.next(inst)) this.cursor.repeat(inst);
    this.replaceTail(block, length, tail);
    return tail;
  }

  private replaceTail(block: Block, length: number, target: Block): void {
    const { fn, cursor } = this;
    const cold = fn.opcode(fn.last(block)) === Op.Jump ? fn.flags(fn.last(block)) & Flag.Cold : Flag.None;
    for (let inst = this.tailOf(block, length); inst !== NO_INST; inst = fn.next(inst)) fn.remove(inst);
    cursor.moveToEnd(block);
    fn.setFlags(cursor.jump(target), cold);
  }
}
