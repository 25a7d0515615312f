/** How the input function uses each of its values, which decides the form in which legalization makes it. */
import type { Graph } from "../analysis/graph.ts";
import { filled, IntList } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import { isConstant, isValue, NO_INST, ONE, valueOf, type Inst, type Operand } from "../mir/operand.ts";
import { Extension } from "../target/legalization.ts";
import { isComparison, Op } from "../target/operations.ts";
import type { Context } from "../context.ts";
import { Flag } from "../mir/flags.ts";
import { I1, NO_TYPE } from "../target/types.ts";

export class Demand {
  private uses = new Int32Array(0);
  /** Uses as the condition of a branch or a selection. */
  private tests = new Int32Array(0);
  /** Positive if more uses want the value sign-extended than zero-extended. */
  private signedness = new Int32Array(0);
  private branchedOn = new Uint8Array(0);

  private readonly bitcasts = new IntList<Inst>();

  private readonly fn: MachineFunction;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  /** Whether a comparison is only ever tested, so that it need not be computed. */
  onlyTested(value: Operand): boolean {
    return this.uses[valueOf(value)] === this.tests[valueOf(value)];
  }

  /** Whether `value` is `&&`, `||` or `!` of conditions, and becomes part of the branch that is its one use. */
  isPartOfBranch(value: Operand): boolean {
    return isValue(value) && this.branchedOn[valueOf(value)] !== 0;
  }

  wantedExtension(value: Operand): Extension {
    const balance = this.signedness[valueOf(value)];
    return balance > 0 ? Extension.Sign : balance < 0 ? Extension.Zero : Extension.Any;
  }

  compute(graph: Graph, optimise: boolean): void {
    const { fn } = this;
    this.uses = filled(this.uses, fn.valueCount, 0);
    this.tests = filled(this.tests, fn.valueCount, 0);
    this.signedness = filled(this.signedness, fn.valueCount, 0);
    this.branchedOn = filled(this.branchedOn, fn.valueCount, 0);
    for (let i = 0; i < graph.order.length; i++) {
      for (let inst = fn.first(graph.order.at(i)); inst !== NO_INST; inst = fn.next(inst)) this.count(inst);
    }
    while (this.bitcasts.length > 0) this.loadAsUsed(this.bitcasts.pop());
    for (let i = 0; optimise && i < graph.order.length; i++) {
      const branch = fn.previous(fn.last(graph.order.at(i)));
      if (branch !== NO_INST && fn.opcode(branch) === Op.BranchIf)
        this.spreadBranch(fn.operand(branch, 0), branch, 0);
    }
  }

  private count(inst: Inst): void {
    const { fn } = this;
    const op: Op = fn.opcode(inst);
    const first = fn.resultCount(inst);
    if (op === Op.Bitcast) this.bitcasts.push(inst);
    const comparesNarrowly =
      (op === Op.Slt || op === Op.Sle) && this.context.subtarget.hasRule(Op.BranchSlt, fn.type(inst));
    const vote = comparesNarrowly ? 0 : signednessVote(op, fn.flags(inst));
    for (let i = first, count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (!isValue(operand)) continue;
      this.uses[valueOf(operand)]++;
      this.signedness[valueOf(operand)] += vote;
      if (i === first && (op === Op.BranchIf || op === Op.Select)) this.tests[valueOf(operand)]++;
    }
  }

  /** What is loaded only to be reinterpreted is loaded at its new type, and so straight into the right bank. */
  private loadAsUsed(bitcast: Inst): void {
    const { fn } = this;
    const load = fn.definition(fn.operand(bitcast, 1));
    if (load === NO_INST || fn.opcode(load) !== Op.Load || this.uses[valueOf(fn.operand(load, 0))] !== 1)
      return;
    if (fn.type(load) !== fn.sourceType(bitcast) || (fn.flags(load) & (Flag.Volatile | Flag.Atomic)) !== 0)
      return;
    fn.setType(load, fn.type(bitcast));
    fn.setOpcode(bitcast, Op.Copy);
    fn.setSourceType(bitcast, NO_TYPE);
  }

  private spreadBranch(condition: Operand, branch: Inst, depth: number): void {
    const { fn } = this;
    const inst = fn.definition(condition);
    if (inst === NO_INST || depth > MAX_DEPTH || this.uses[valueOf(condition)] !== 1) return;
    if (fn.parent(inst) !== fn.parent(branch) || fn.type(inst) !== I1 || !isLogical(fn, inst)) return;
    // Two branches beat one only if they save computing a comparison.
    const isSelect = fn.opcode(inst) === Op.Select;
    let savesWork = false;
    for (let i = 1; i < fn.operandCount(inst); i++) savesWork ||= this.isCondition(fn.operand(inst, i));
    if (!savesWork && !isSelect) return;
    this.branchedOn[valueOf(condition)] = 1;
    for (let i = 1; i < fn.operandCount(inst); i++) {
      const input = fn.operand(inst, i);
      if (!isValue(input)) continue;
      if (!isSelect || i > 1) this.tests[valueOf(input)]++;
      this.spreadBranch(input, branch, depth + 1);
    }
  }

  private isCondition(value: Operand): boolean {
    const inst = this.fn.definition(value);
    return inst !== NO_INST && (isComparison(this.fn.opcode(inst)) || isLogical(this.fn, inst));
  }
}

const MAX_DEPTH = 6;

function isLogical(fn: MachineFunction, inst: Inst): boolean {
  switch (fn.opcode(inst)) {
    case Op.And:
    case Op.Or:
      return true;
    case Op.Xor:
      return fn.operand(inst, 2) === ONE;
    case Op.Select:
      return isConstant(fn.operand(inst, 2)) || isConstant(fn.operand(inst, 3));
    default:
      return false;
  }
}

function signednessVote(op: Op, flags: number): number {
  if (op === Op.SExt || op === Op.Slt || op === Op.Sle) return 1;
  if (op === Op.ZExt) return flags & Flag.NonNegative ? 0 : -1;
  if (op !== Op.Argument) return 0;
  return flags & Flag.SignExtend ? 1 : flags & Flag.ZeroExtend ? -1 : 0;
}
