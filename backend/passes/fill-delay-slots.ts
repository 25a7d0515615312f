/**
 * Puts useful work in delay slots. The best is an instruction from before the branch. Failing that, one is taken
 * from where the branch leads, if it does no harm on the other path. `relax` puts no-ops in the slots that are left.
 */
import { Dependence } from "../analysis/dependence.ts";
import { blockOperandIndex } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Cursor } from "../mir/cursor.ts";
import { CERTAIN, Flag } from "../mir/flags.ts";
import { type MachineFunction } from "../mir/function.ts";
import { blockOf, blockOperand, NO_BLOCK, NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Splitter } from "../mir/splitter.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { isInstant } from "../target/timing.ts";
import { FallThrough } from "../analysis/fall-through.ts";

export const fillDelaySlots: Pass = {
  name: "fill-delay-slots",
  description: "move useful instructions into the slots after branches",
  level: "s",
  after: ["expand-pseudos"],
  options: { window: { description: "how many instructions to look at for each slot", default: 12 } },
  create(context, { window }) {
    if (!context.subtarget.target.instructions.some(({ traits }) => traits & Trait.Delayed)) return () => {};
    const filler = new Filler(context, window);
    return () => filler.run();
  },
};

class Filler {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  private readonly dependence: Dependence;
  private readonly splitter: Splitter;
  private readonly paths = new FallThrough();
  /** The blocks that hold one instruction which slots repeat. */
  private readonly heads = new Set<Block>();

  constructor(
    private readonly context: Context,
    private readonly window: number,
  ) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
    this.dependence = new Dependence(context);
    this.splitter = new Splitter(context.fn);
  }

  run(): void {
    this.heads.clear();
    this.paths.compute(this.context);
    const branches = this.emptySlots();
    for (const branch of branches.filter((each) => !this.fromBefore(each))) this.fromAfter(branch);
    this.splitter.finish();
  }

  private emptySlots(): Inst[] {
    const { fn } = this;
    const branches: Inst[] = [];
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
        const isDelayed =
          fn.opcode(inst) >= FIRST_TARGET_OPCODE && this.dependence.info(inst).traits & Trait.Delayed;
        if (isDelayed && !hasSlot(fn, inst)) branches.push(inst);
      }
    }
    return branches;
  }

  private fromBefore(branch: Inst): boolean {
    const { fn, dependence } = this;
    let inst = fn.previous(branch);
    for (let left = this.window; left > 0 && this.mayPass(inst); left--, inst = fn.previous(inst)) {
      let other = fn.next(inst);
      if (!this.fits(inst)) continue;
      while (other !== branch && !dependence.conflict(inst, other)) other = fn.next(other);
      if (other === branch && !dependence.conflict(inst, branch)) return this.move(inst, branch);
    }
    return false;
  }

  private fromAfter(branch: Inst): boolean {
    const { fn } = this;
    const index = blockOperandIndex(fn, branch);
    if (index < 0) return false;
    const target = blockOf(fn.operand(branch, index));
    if (fn.flags(branch) & Flag.Jumping) return this.fromTarget(branch, index, NO_BLOCK);
    // What follows the branch in its block is where it goes on.
    if (fn.next(branch) !== NO_INST) this.split(fn.parent(branch), fn.next(branch));
    const next = this.paths.following[fn.parent(branch)] as Block;
    if (next === NO_BLOCK || next === target) return false;
    const isLikely = (fn.flags(branch) & (CERTAIN - 1)) > CERTAIN / 2;
    return (
      (isLikely && this.fromTarget(branch, index, next)) ||
      this.fromOwn(branch, next, target) ||
      this.fromTarget(branch, index, next)
    );
  }

  /** Takes an instruction of a block that only this branch leads to. `other` is where else it may lead. */
  private fromOwn(branch: Inst, block: Block, other: Block): boolean {
    const { fn, dependence } = this;
    if (this.paths.entrances[block] !== 1 || this.heads.has(block)) return false;
    let inst = fn.first(block);
    for (let left = this.window; left > 0 && this.mayPass(inst); left--, inst = fn.next(inst)) {
      if (!this.isHarmless(inst, branch, other)) continue;
      let earlier = fn.first(block);
      while (earlier !== inst && !dependence.conflict(earlier, inst)) earlier = fn.next(earlier);
      if (earlier === inst) return this.move(inst, branch);
    }
    return false;
  }

  /** Repeats the first instruction of the target, and has the branch go past it. */
  private fromTarget(branch: Inst, index: number, other: Block): boolean {
    const { fn } = this;
    const target = blockOf(fn.operand(branch, index));
    if (this.fromOwn(branch, target, other)) return true;
    const first = fn.first(target);
    if (!this.mayPass(first) || !this.isHarmless(first, branch, other)) return false;
    if (!this.heads.has(target)) this.split(target, fn.next(first));
    this.heads.add(target);
    const rest = this.paths.following[target] as Block;
    this.paths.entrances[rest]++;
    fn.setOperand(branch, index, blockOperand(rest));
    this.cursor.moveAfter(branch);
    fn.setFlags(this.cursor.repeat(first), fn.flags(first) | Flag.InSlot);
    if (--this.paths.entrances[target] === 0) fn.remove(first);
    return true;
  }

  private split(block: Block, first: Inst): void {
    this.paths.split(block, this.splitter.split(block, first));
  }

  private mayPass(inst: Inst): boolean {
    return (
      inst !== NO_INST &&
      this.dependence.isPlain(inst) &&
      !(this.fn.flags(inst) & (Flag.InSlot | Flag.Jumping))
    );
  }

  private fits(inst: Inst): boolean {
    const { itinerary } = this.context.subtarget;
    const timing =
      itinerary?.interlocks === false
        ? itinerary.timings[this.fn.opcode(inst) - FIRST_TARGET_OPCODE]
        : undefined;
    return (
      !(this.dependence.info(inst).traits & Trait.Compound) && (timing === undefined || isInstant(timing))
    );
  }

  /** Whether `inst` may run in the slot although control then goes to `other`. */
  private isHarmless(inst: Inst, branch: Inst, other: Block): boolean {
    const { dependence } = this;
    if (
      !this.fits(inst) ||
      dependence.someWritten(
        branch,
        (register) => dependence.reads(inst, register) || dependence.writes(inst, register),
      )
    )
      return false;
    return other === NO_BLOCK || dependence.isHarmless(inst, other, this.paths.following);
  }

  private move(inst: Inst, branch: Inst): true {
    const { fn } = this;
    fn.remove(inst);
    fn.insert(fn.parent(branch), fn.next(branch), inst);
    fn.setFlags(inst, fn.flags(inst) | Flag.InSlot);
    return true;
  }
}

export function hasSlot(fn: MachineFunction, branch: Inst): boolean {
  return fn.next(branch) !== NO_INST && (fn.flags(fn.next(branch)) & Flag.InSlot) !== 0;
}
