/**
 * If-predication, on allocated code. Where a branch only skips a few instructions, and the target can do each of
 * them on the branch's own condition, they are done so and the branch goes.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { isPredictable } from "../mir/flags.ts";
import {
  blockOf,
  blockOperand,
  isRegister,
  isSlot,
  NO_INST,
  registerOf,
  type Block,
  type Inst,
  type Operand,
} from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { passes } from "../target/features.ts";
import type { StepInfo } from "../target/idioms.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

export const predicate: Pass = {
  name: "predicate",
  description: "do the few instructions that a branch skips on its condition, without the branch",
  level: "s",
  needs: Analysis.Graph,
  keeps: Analysis.Frequencies,
  after: ["frame"],
  before: ["expand"],
  options: { most: { description: "how many instructions may be predicated for one branch", default: 2 } },
  create(context, { most }) {
    const { fn, flow } = context;
    if (context.subtarget.target.idioms.predicated.every(({ action }) => action === Op.Return))
      return () => {};
    const queries = new Queries(context);
    return () => {
      let changed = false;
      flow.graph();
      for (let b = 0; b < fn.layout.length; b++) {
        const { branch = NO_INST, taken, next } = queries.analyseBranch(fn.layout.at(b)) ?? {};
        if (
          branch === NO_INST ||
          taken === undefined ||
          next === undefined ||
          isPredictable(fn.flags(branch))
        )
          continue;
        changed =
          absorb(context, queries, branch, taken, next, true, most) ||
          absorb(context, queries, branch, next, taken, false, most) ||
          changed;
      }
      if (changed) flow.invalidate();
    };
  },
};

/** The step that does `inst` if `branch` is `taken`, or if it is not; its variables are the operands of both. */
export function predicatedStep(
  { fn, subtarget }: Context,
  branch: Inst,
  taken: boolean,
  inst: Inst,
): StepInfo | undefined {
  const opcode = fn.opcode(inst);
  const wanted = taken ? fn.opcode(branch) : subtarget.info(fn.opcode(branch)).inverse;
  return subtarget.target.idioms.predicated.find(
    ({ of, action, type, when }) =>
      of === wanted &&
      action === opcode &&
      (opcode !== Op.Copy || type === fn.type(inst)) &&
      passes(when, subtarget.has),
  )?.step;
}

function absorb(
  context: Context,
  queries: Queries,
  branch: Inst,
  side: Block,
  join: Block,
  taken: boolean,
  most: number,
): boolean {
  const { fn, flow } = context;
  const jump = fn.last(side);
  if (
    fn.opcode(jump) !== Op.Jump ||
    blockOf(fn.operand(jump, 0)) !== join ||
    flow.graph().predecessorCount(side) !== 1
  )
    return false;
  const steps: [StepInfo, Operand[], Inst][] = [];
  for (let inst = fn.first(side); inst !== jump; inst = fn.next(inst)) {
    const step = steps.length < most ? predicatedStep(context, branch, taken, inst) : undefined;
    if (step === undefined || (fn.next(inst) !== jump && disturbs(context, queries, inst, branch)))
      return false;
    const variables = [...queries.operandsOf(branch), ...queries.operandsOf(inst)];
    if (variables.some(isSlot) || !queries.suits(step, variables)) return false;
    steps.push([step, variables, inst]);
  }
  queries.moveBefore(branch);
  for (const [step, variables, inst] of steps) fn.setFlags(queries.addStep(step, variables), fn.flags(inst));
  fn.setOperand(fn.next(branch), 0, blockOperand(join));
  fn.remove(branch);
  return true;
}

/** Whether `inst` changes what the branch tests. */
function disturbs({ fn, subtarget }: Context, queries: Queries, inst: Inst, branch: Inst): boolean {
  const implicit =
    fn.opcode(inst) < FIRST_TARGET_OPCODE ? [] : subtarget.info(fn.opcode(inst)).implicitWrites;
  const written = [...queries.operandsOf(inst).slice(0, fn.resultCount(inst)).map(registerOf), ...implicit];
  const tested = [
    ...queries.operandsOf(branch).filter(isRegister).map(registerOf),
    ...subtarget.info(fn.opcode(branch)).implicitReads,
  ];
  return written.some((register) => tested.some((other) => subtarget.overlap(register, other)));
}
