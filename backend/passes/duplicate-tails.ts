/**
 * Tail duplication, once blocks are placed. An often run jump to a short block that ends in a conditional branch
 * becomes a copy of that block, with the likelier way as the branch, so that the jump mostly does not run.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { blockOf, NO_INST, type Block } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { conditionalBranch } from "../analysis/graph.ts";
import { Op } from "../target/operations.ts";

export const duplicateTails: Pass = {
  name: "duplicate-tails",
  description: "copy short blocks in place of the jumps to them that run often",
  level: "2",
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  after: ["place-blocks"],
  before: ["expand"],
  options: { most: { description: "how many instructions may be copied for one jump", default: 3 } },
  create(context, { most }) {
    const { fn, flow } = context;
    const queries = new Queries(context);
    return () => {
      const chosen: [Block, Block, boolean][] = [];
      for (let b = 0; b < fn.layout.length; b++) {
        const block = fn.layout.at(b);
        if (fn.opcode(fn.last(block)) !== Op.Jump || conditionalBranch(fn, block) !== NO_INST) continue;
        const tail = blockOf(fn.operand(fn.last(block), 0));
        const fallsThrough = b + 1 < fn.layout.length && fn.layout.at(b + 1) === tail;
        if (fallsThrough || !isShort(context, tail, most) || flow.graph().rank(block) < 0) continue;
        if (flow.frequencies().ofBlock(block) >= OFTEN)
          chosen.push([block, tail, flow.frequencies().chance(flow.graph().firstOut(tail)) < 0.5]);
      }
      for (const [block, tail, isUnlikely] of chosen) duplicate(queries, block, tail, isUnlikely);
      if (chosen.length > 0) flow.invalidate();
    };
  },
};

/** How many times a jump must run for each call of the function. */
const OFTEN = 2;

function isShort({ fn, subtarget }: Context, block: Block, most: number): boolean {
  if (conditionalBranch(fn, block) === NO_INST) return false;
  let length = 0;
  for (let inst = fn.first(block); inst !== fn.last(block); inst = fn.next(inst)) {
    // Inline assembly may define a label, so it must stay single.
    if (++length > most || fn.opcode(inst) === Op.Call || subtarget.isAssembly(fn.opcode(inst))) return false;
  }
  return true;
}

function duplicate(queries: Queries, block: Block, tail: Block, isUnlikely: boolean): void {
  const { fn } = queries;
  fn.remove(fn.last(block));
  queries.moveToEnd(block);
  for (let inst = fn.first(tail); inst !== NO_INST; inst = fn.next(inst)) queries.repeat(inst);
  const ending = queries.analyseBranch(block);
  if (ending !== undefined && isUnlikely && queries.reverseBranch(ending.branch))
    queries.insertBranch(block, { branch: ending.branch, taken: ending.next, next: ending.taken });
}
