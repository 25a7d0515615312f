/**
 * Makes every branch reach. One that is too far from its target hops over a jump, and each jump becomes the
 * shortest instruction that covers its distance. Sizes only grow, so this ends. An empty delay slot gets a no-op.
 */
import { blockOperandIndex } from "../analysis/graph.ts";
import { IntList, withRoom } from "../columns.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { blockOf, blockOperand, NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Splitter } from "../mir/splitter.ts";
import { Expander } from "../select/expander.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { hasSlot } from "./fill-delay-slots.ts";
import { selectJump } from "./settle-jumps.ts";

export const relax: Pass = {
  name: "relax",
  description: "lengthen the branches that do not reach, and put no-ops in empty delay slots",
  level: "0",
  after: ["settle-jumps"],
  last: true,
  create(context) {
    const relaxer = new Relaxer(context);
    return () => relaxer.run();
  },
};

class Relaxer {
  private readonly fn: MachineFunction;
  private readonly queries: Queries;
  private readonly expander: Expander;
  private readonly splitter: Splitter;
  private addresses = new Int32Array(0);
  /** Pairs: an instruction with a block operand, and its address. */
  private readonly branches = new IntList();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.queries = new Queries(context);
    this.expander = new Expander(context);
    this.splitter = new Splitter(context.fn);
  }

  run(): void {
    do this.measure();
    while (this.lengthen());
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
        if ((traits & Trait.Delayed) !== 0 && !hasSlot(fn, inst)) {
          this.queries.moveAfter(inst);
          fn.setFlags(this.queries.insertNop(), Flag.InSlot);
        }
        address += bytes;
      }
    }
  }

  /** Returns whether anything changed. */
  private lengthen(): boolean {
    const { fn, branches } = this;
    const addressSpace = 2 ** this.context.subtarget.word;
    let changed = false;
    for (let i = 0; i < branches.length; i += 2) {
      const inst = branches.at(i) as Inst;
      const index = blockOperandIndex(fn, inst);
      const target = blockOf(fn.operand(inst, index));
      const distance = this.addresses[target] - branches.at(i + 1);
      const { operands, bytes } = this.context.subtarget.info(fn.opcode(inst));
      // The part of a pseudo-instruction that branches may be its last.
      const { min, max, align } = operands[index];
      if ((distance - bytes >= min && distance <= max) || max - min + align >= addressSpace) continue;

      changed = true;
      if (fn.flags(inst) & Flag.Jumping)
        this.replaceJump(inst, target, distance < 0 ? distance - bytes : distance);
      else this.hop(inst, index, target);
    }
    this.splitter.finish();
    return changed;
  }

  /** What was in the old jump's slot goes before the new one, unless that has a slot too and is just one step. */
  private replaceJump(old: Inst, target: Block, distance: number): void {
    const { fn, queries } = this;
    const block = fn.parent(old);
    const slot = hasSlot(fn, old) ? fn.next(old) : NO_INST;
    if (slot !== NO_INST) fn.remove(slot);
    while (fn.last(block) !== NO_INST && fn.flags(fn.last(block)) & Flag.Jumping) fn.remove(fn.last(block));
    if (slot !== NO_INST) {
      fn.setFlags(slot, fn.flags(slot) & ~Flag.InSlot);
      fn.append(block, slot);
    }
    this.jump(block, target, distance);
    if (
      slot === NO_INST ||
      fn.next(slot) !== fn.last(block) ||
      !(queries.traits(fn.last(block)) & Trait.Delayed)
    )
      return;
    fn.remove(slot);
    fn.append(block, slot);
    fn.setFlags(slot, fn.flags(slot) | Flag.InSlot);
  }

  /** `branch far` becomes `opposite rest; jump far; rest:`, or else `branch hop; jump rest; hop: jump far; rest:`. */
  private hop(branch: Inst, index: number, target: Block): void {
    const { fn, splitter } = this;
    const block = fn.parent(branch);
    const rest = splitter.split(block, fn.next(hasSlot(fn, branch) ? fn.next(branch) : branch));
    const hop = splitter.split(block, NO_INST);
    const inverted = this.queries.reverseBranch(branch);
    fn.setOperand(branch, index, blockOperand(inverted ? rest : hop));
    if (!inverted) this.jump(block, rest, 0);
    this.jump(hop, target, 0);
  }

  /** A jump is the last thing in its block. */
  private jump(block: Block, target: Block, distance: number): void {
    this.queries.moveToEnd(block);
    selectJump(this.expander, this.queries.jump(target), distance);
  }
}
