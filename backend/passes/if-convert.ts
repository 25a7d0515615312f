/**
 * Early if-conversion. Where both ways of a branch meet again after a few harmless operations, all of those are
 * done and selections choose the results. It needs a target that selects without branching.
 */
import { Analysis } from "../analysis/flow.ts";
import { conditionalBranch } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Builder } from "../legalize/builder.ts";
import { isPredictable } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { blockOf, blockOperand, isRegister, isValue, NO_INST, ZERO } from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Way } from "../target/legalization.ts";
import { comparisonOf, isComparingBranch, Op } from "../target/operations.ts";
import { isInteger } from "../target/types.ts";

export const ifConvert: Pass = {
  name: "if-convert",
  description: "replace short branches with selections",
  level: "2",
  needs: Analysis.Graph,
  keeps: Analysis.Frequencies,
  after: ["legalize"],
  before: ["combine"],
  options: { most: { description: "how many operations and selections may replace one branch", default: 2 } },
  create(context, { most }) {
    const converter = new Converter(context, most);
    return () => converter.run();
  },
};

/** Any dearer, and a comparison may branch itself. */
const MAX_COMPARISON_COST = 3;

class Converter {
  private readonly fn: MachineFunction;
  private readonly to: Builder;

  constructor(
    private readonly context: Context,
    private readonly most: number,
  ) {
    this.fn = context.fn;
    this.to = new Builder(context);
  }

  run(): void {
    const { fn } = this;
    const { flow, subtarget } = this.context;
    if (fn.layout.length < 3 || !subtarget.hasRule(Op.Select, subtarget.word)) return;
    this.to.reset();
    flow.graph();
    let changed = false;
    for (let b = 0; b < fn.layout.length; b++) changed = this.convert(fn.layout.at(b)) || changed;
    if (!changed) return;
    flow.invalidate();
    flow.graph().applyOrder(fn);
  }

  private convert(head: Block): boolean {
    const { fn, to } = this;
    const branch = conditionalBranch(fn, head);
    if (branch === NO_INST || !isComparingBranch(fn.opcode(branch)) || isPredictable(fn.flags(branch)))
      return false;
    const yes = blockOf(fn.operand(branch, 2));
    const no = blockOf(fn.operand(fn.last(head), 0));
    const join = this.beyond(yes);
    const op = comparisonOf(fn.opcode(branch));
    const { way, cost } = to.action(op, fn.type(branch));
    if (join !== this.beyond(no) || join === head || way === Way.Branch || cost > MAX_COMPARISON_COST)
      return false;

    const sources = [yes, no].map((side) => (side === join ? head : side));
    const work = sources.flatMap((source) => (source === head ? [] : this.bodyOf(source)));
    const phis: Inst[] = [];
    let price = work.length;
    for (let phi = fn.first(join); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      const inputs = sources.map((source) => fn.operand(phi, this.positionOf(phi, source)));
      phis.push(phi);
      if (inputs[0] === inputs[1]) continue;
      const literals = inputs.filter((input) => !isValue(input) && input !== ZERO).length;
      price += isInteger(fn.type(phi)) ? 1 + literals : Infinity;
    }
    if (price > this.most) return false;

    for (const inst of work) {
      fn.remove(inst);
      fn.insert(head, branch, inst);
    }
    to.moveBefore(branch);
    fn.currentOrigin = fn.origin(branch);
    const condition = to.deferComparison(op, fn.type(branch), fn.operand(branch, 0), fn.operand(branch, 1));
    for (const phi of phis) this.merge(phi, condition, head, sources);
    fn.remove(branch);
    fn.setOperand(fn.last(head), 0, blockOperand(join));
    return true;
  }

  /** Where control goes on from a block that may be done in any case; any other block is its own answer. */
  private beyond(block: Block): Block {
    const { fn } = this;
    if (this.context.flow.graph().predecessorCount(block) !== 1) return block;
    let inst = fn.first(block);
    for (let left = this.most; left > 0 && this.isHarmless(inst); left--) inst = fn.next(inst);
    return fn.opcode(inst) === Op.Jump && fn.flags(inst) === 0 ? blockOf(fn.operand(inst, 0)) : block;
  }

  private isHarmless(inst: Inst): boolean {
    const { fn } = this;
    const op: Op = fn.opcode(inst);
    const isCheap = op <= Op.Sub || (op >= Op.And && op <= Op.Rotr) || op === Op.SExt || op === Op.ZExt;
    return isCheap && isInteger(fn.type(inst)) && !isRegister(fn.operand(inst, 1));
  }

  private bodyOf(block: Block): Inst[] {
    const body: Inst[] = [];
    for (let inst = this.fn.first(block); inst !== this.fn.last(block); inst = this.fn.next(inst))
      body.push(inst);
    return body;
  }

  private positionOf(phi: Inst, source: Block): number {
    let position = 1;
    while (this.fn.operand(phi, position + 1) !== blockOperand(source)) position += 2;
    return position;
  }

  /** Replaces a phi's two inputs from `sources` with one from `head`. */
  private merge(phi: Inst, condition: Operand, head: Block, sources: readonly Block[]): void {
    const { fn, to } = this;
    const [yes, no] = sources.map((source) => this.positionOf(phi, source));
    fn.setOperand(phi, yes, to.control.select(to.word, condition, fn.operand(phi, yes), fn.operand(phi, no)));
    fn.setOperand(phi, yes + 1, blockOperand(head));
    const last = fn.operandCount(phi) - 2;
    fn.setOperand(phi, no, fn.operand(phi, last));
    fn.setOperand(phi, no + 1, fn.operand(phi, last + 1));
    fn.resizeOperands(phi, last);
  }
}
