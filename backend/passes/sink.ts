/**
 * Moves pure operations down. One with a single use goes into the rarer block that needs it, such as an arm of
 * a selection. A loop counter's step goes as late as it can, so that the old value is dead by then and both
 * can share a register. A parameter on the stack is loaded where it is first needed.
 */
import { firstTerminator } from "../analysis/graph.ts";
import { filled } from "../columns.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  blockOf,
  isRegister,
  isSmall,
  isValue,
  payloadOf,
  NO_BLOCK,
  NO_INST,
  valueOf,
  type Block,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import { Op } from "../target/operations.ts";

export const sink: Pass = {
  name: "sink",
  description: "move operations into the rarer blocks that need them, and counters' steps to the end",
  level: "s",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["legalize"],
  before: ["select"],
  create(context) {
    const sinker = new Sinker(context);
    return () => sinker.run();
  },
};

const SEVERAL = -2 as Block;

class Sinker {
  private readonly fn: MachineFunction;
  /** By value: the one block that uses it, where a phi's use counts as one in its predecessor. */
  private usedIn = new Int32Array(0);
  /** By value: an instruction at or before its first use in the block last visited. */
  private limits = new Int32Array(0);

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn } = this;
    if (fn.layout.length === 1 && fn.slots.length === 0) return;
    this.usedIn = filled(this.usedIn, fn.valueCount, NO_BLOCK);
    this.limits = filled(this.limits, fn.valueCount, NO_INST);
    for (let b = 0; b < fn.layout.length; b++) {
      for (let phi = fn.first(fn.layout.at(b)); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
        for (let i = 1; i < fn.operandCount(phi); i += 2)
          this.noteUse(fn.operand(phi, i), blockOf(fn.operand(phi, i + 1)));
      }
    }
    for (let b = fn.layout.length - 1; b >= 0; b--) this.visit(fn.layout.at(b));
  }

  private visit(block: Block): void {
    const { fn } = this;
    // Past a call, the inputs would need preserved registers.
    let beforeCall = false;
    for (let inst = fn.last(block); inst !== NO_INST && fn.opcode(inst) !== Op.Phi;) {
      const previous = fn.previous(inst);
      beforeCall ||= fn.opcode(inst) === Op.Call;
      const isParameter = fn.opcode(inst) === Op.Load && (fn.flags(inst) & Flag.Exact) !== 0;
      const isPure =
        (fn.opcode(inst) < Op.Concat || isParameter) &&
        !isRegister(fn.operand(inst, 1)) &&
        !this.context.subtarget.restsInMemory(fn.type(inst));
      if (isPure && this.usedIn[valueOf(fn.operand(inst, 0))] === NO_BLOCK) fn.remove(inst);
      else {
        const next = fn.next(inst);
        if (isPure && (!beforeCall || isParameter)) this.move(inst, block);
        for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++) {
          const operand = fn.operand(inst, i);
          if (!isValue(operand)) continue;
          this.noteUse(operand, fn.parent(inst));
          if (fn.parent(inst) === block) this.limits[valueOf(operand)] = fn.next(inst) === next ? inst : next;
        }
      }
      inst = previous;
    }
  }

  private noteUse(operand: Operand, block: Block): void {
    if (!isValue(operand)) return;
    const known = this.usedIn[valueOf(operand)];
    this.usedIn[valueOf(operand)] = known === NO_BLOCK || known === block ? block : SEVERAL;
  }

  private move(inst: Inst, block: Block): void {
    const { fn } = this;
    const { flow } = this.context;
    const value = valueOf(fn.operand(inst, 0));
    const target = this.usedIn[value] as Block;
    let before: Inst;
    if (target === block && fn.opcode(inst) === Op.Load && this.limits[value] !== NO_INST) {
      before = this.startOfRun(this.limits[value] as Inst);
    } else if (target >= 0 && target !== block && this.maySink(inst, target, block)) {
      for (before = fn.first(target); fn.opcode(before) === Op.Phi;) before = fn.next(before);
    } else if (flow.loops().loopOf(block) !== NO_BLOCK && this.stepsCounter(inst)) {
      this.testNewCount(inst, block);
      const limit = this.limits[value] as Inst;
      const isBranch = limit === NO_INST || fn.parent(limit) !== block || fn.next(limit) === NO_INST;
      before = isBranch ? firstTerminator(fn, block) : limit;
    } else return;
    fn.remove(inst);
    fn.insert(fn.parent(before), before, inst);
  }

  /** Nothing may come between the copies into fixed registers and what reads those, nor between a branch and its jump. */
  private startOfRun(user: Inst): Inst {
    const { fn } = this;
    if (fn.next(user) === NO_INST) user = firstTerminator(fn, fn.parent(user));
    while (fn.opcode(fn.previous(user)) === Op.Copy && isRegister(fn.operand(fn.previous(user), 0)))
      user = fn.previous(user);
    return user;
  }

  /** Further than the next block, only what does not keep more values alive than it ends. */
  private maySink(inst: Inst, target: Block, block: Block): boolean {
    const { fn } = this;
    const { flow } = this.context;
    if (flow.loops().loopOf(target) !== flow.loops().loopOf(block)) return false;
    if (fn.opcode(inst) === Op.Load || fn.opcode(inst) === Op.Lane) return true;
    const graph = flow.graph();
    const isOnlyWayIn = graph.predecessorCount(target) === 1 && graph.predecessor(target, 0) === block;
    return isOnlyWayIn && graph.successorCount(block) > 1;
  }

  /** Has a branch on whether the old count equals a constant ask that of the new one. */
  private testNewCount(step: Inst, block: Block): void {
    const { fn } = this;
    const branch = firstTerminator(fn, block);
    const [op, type] = [fn.opcode(branch), fn.type(branch)];
    if ((op !== Op.BranchEq && op !== Op.BranchNe) || type !== fn.type(step)) return;
    const [limit, by] = [fn.operand(branch, 1), fn.operand(step, 2)];
    if (fn.operand(branch, 0) !== fn.operand(step, 1) || !isSmall(limit) || !isSmall(by)) return;
    fn.setOperand(branch, 0, fn.operand(step, 0));
    fn.setOperand(branch, 1, fn.literals.integer(type, payloadOf(limit) + payloadOf(by)));
  }

  private stepsCounter(inst: Inst): boolean {
    const { fn } = this;
    const phi = fn.opcode(inst) === Op.Add ? fn.definition(fn.operand(inst, 1)) : NO_INST;
    if (phi === NO_INST || fn.opcode(phi) !== Op.Phi || fn.operandCount(phi) !== 5) return false;
    return fn.operand(phi, 1) === fn.operand(inst, 0) || fn.operand(phi, 3) === fn.operand(inst, 0);
  }
}
