/**
 * A jump to a bare return becomes that return. A conditional branch to one becomes a conditional return, if the
 * target has those and the other way can then fall through.
 */
import { Analysis } from "../analysis/flow.ts";
import { conditionalBranch } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import { blockOf, blockOperand, NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Op } from "../target/operations.ts";
import { predicatedStep } from "./predicate.ts";

export const returnEarly: Pass = {
  name: "return-early",
  description: "return in place of branching to a return",
  level: "s",
  needs: Analysis.Graph,
  after: ["frame"],
  before: ["expand"],
  create(context) {
    const { fn, flow } = context;
    const queries = new Queries(context);
    const canTest = context.subtarget.target.idioms.predicated.some(({ action }) => action === Op.Return);
    return () => {
      for (let b = 0; b < fn.layout.length; b++) replaceJump(context, queries, fn.layout.at(b));
      if (!canTest || fn.layout.length === 1) return;
      flow.invalidate();
      const { order } = flow.graph();
      for (let b = 0; b < order.length; b++) replaceBranch(context, queries, order.at(b));
    };
  },
};

/** A returning block of at most this many instructions replaces a jump to it. */
const MAX_DUPLICATED = 2;

function replaceJump({ fn, subtarget }: Context, queries: Queries, block: Block): void {
  const jump = fn.last(block);
  if (fn.opcode(jump) !== Op.Jump || conditionalBranch(fn, block) !== NO_INST) return;
  const target = blockOf(fn.operand(jump, 0));
  let inst = fn.first(target);
  const limit = subtarget.optimiseForSize ? 1 : MAX_DUPLICATED;
  for (let length = 1; length < limit && inst !== fn.last(target); length++) inst = fn.next(inst);
  // Inline assembly may define a label, so it must stay single.
  if (fn.opcode(inst) !== Op.Return || subtarget.isAssembly(fn.opcode(fn.first(target)))) return;
  fn.remove(jump);
  queries.moveToEnd(block);
  for (inst = fn.first(target); inst !== NO_INST; inst = fn.next(inst)) queries.repeat(inst);
}

function replaceBranch(context: Context, queries: Queries, block: Block): void {
  const { fn, flow } = context;
  const ending = queries.analyseBranch(block);
  if (ending === undefined || ending.branch === NO_INST) return;
  const { branch, taken, next } = ending;
  const returns = (side: Block): Inst => (fn.opcode(fn.first(side)) === Op.Return ? fn.first(side) : NO_INST);
  const [exit, other] = returns(taken) === NO_INST ? [next, taken] : [taken, next];
  if (returns(exit) === NO_INST || flow.graph().predecessorCount(other) !== 1) return;
  const step = predicatedStep(context, branch, exit === taken, returns(exit));
  if (step === undefined) return;
  fn.setFlags(queries.replace(branch, step, queries.operandsOf(branch)), Flag.Crossing | Flag.Tail);
  fn.setOperand(fn.last(block), 0, blockOperand(other));
}
