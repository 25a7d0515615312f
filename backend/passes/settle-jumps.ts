/**
 * Makes the layout final. A jump to the next block goes, turning the branch before it around if need be, and each
 * other becomes the target's shortest. From here on blocks fall through, so there is no graph to analyse.
 */
import { blockOperandIndex, conditionalBranch } from "../analysis/graph.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import { blockOperand, NO_INST, NO_OPERAND, type Inst } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Expander } from "../select/expander.ts";
import { Op } from "../target/operations.ts";

export const settleJumps: Pass = {
  name: "settle-jumps",
  description: "drop the jumps that fall through, and select the rest",
  level: "0",
  after: ["expand"],
  create(context) {
    const { fn } = context;
    const queries = new Queries(context);
    const expander = new Expander(context);
    return () => {
      const { layout } = fn;
      for (let i = 0; i < layout.length; i++) {
        const jump = fn.last(layout.at(i));
        if (fn.opcode(jump) !== Op.Jump) continue;
        const next = i + 1 < layout.length ? blockOperand(layout.at(i + 1)) : NO_OPERAND;
        const branch = conditionalBranch(fn, layout.at(i));
        const index = branch === NO_INST ? -1 : blockOperandIndex(fn, branch);
        if (index >= 0 && fn.operand(branch, index) === next && queries.reverseBranch(branch)) {
          fn.setOperand(branch, index, fn.operand(jump, 0));
          fn.remove(jump);
        } else if (fn.operand(jump, 0) === next) fn.remove(jump);
        else selectJump(expander, jump, 0);
      }
    };
  },
};

/** Each instruction that it becomes is marked `Jumping`. */
export function selectJump(expander: Expander, jump: Inst, distance: number): void {
  const { selection } = expander;
  const { fn } = selection;
  const previous = fn.previous(jump);
  const next = fn.next(jump);
  const block = fn.parent(jump);
  selection.distance = distance;
  expander.expand(jump);
  for (
    let inst = previous === NO_INST ? fn.first(block) : fn.next(previous);
    inst !== next;
    inst = fn.next(inst)
  )
    fn.setFlags(inst, Flag.Jumping);
}
