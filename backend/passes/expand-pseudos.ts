/**
 * Replaces each pseudo-instruction of several steps with those steps, so that the passes after it see what will
 * run. Each label starts a block. One whose steps carry relocations is left to the streamer.
 */
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import { NO_INST, type Block, type Inst } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Trait } from "../target/compiler.ts";
import type { StepInfo } from "../target/idioms.ts";
import { Splitter } from "../mir/splitter.ts";

export const expandPseudos: Pass = {
  name: "expand-pseudos",
  description: "put the steps of pseudo-instructions in their place, with a block for each label",
  level: "0",
  after: ["settle-jumps"],
  create(context) {
    const { fn } = context;
    const queries = new Queries(context);
    const splitter = new Splitter(fn);
    return () => {
      const { expansions } = context.subtarget.target.idioms;
      // Backwards, so that what is split off a block has been seen to.
      for (let i = fn.layout.length - 1; i >= 0 && expansions.size > 0; i--) {
        for (let inst = fn.last(fn.layout.at(i)); inst !== NO_INST;) {
          const previous = fn.previous(inst);
          const steps = queries.traits(inst) & Trait.Compound ? expansions.get(fn.opcode(inst)) : undefined;
          if (steps !== undefined) expand(context, queries, splitter, inst, steps);
          inst = previous;
        }
      }
      splitter.finish();
    };
  },
};

function expand(
  { fn }: Context,
  queries: Queries,
  splitter: Splitter,
  inst: Inst,
  steps: readonly StepInfo[],
): void {
  const labels: Block[] = [];
  for (const { operands } of steps)
    for (const operand of operands) if ("label" in operand) labels[operand.label] ??= fn.newBlock();
  const variables = queries.operandsOf(inst);
  fn.currentOrigin = fn.origin(inst);
  queries.moveBefore(inst);
  const made = steps.map((step) => queries.addStep(step, variables, labels));

  const block = fn.parent(inst);
  const rest = fn.next(inst);
  const flags = fn.flags(inst);
  fn.remove(inst);
  if (labels[0] !== undefined) splitter.split(block, rest, labels[0]);
  for (let i = steps.length - 1; i >= 0; i--) {
    const isInSlot = i > 0 && (queries.traits(made[i - 1]) & Trait.Delayed) !== 0;
    const kept = i === steps.length - 1 ? flags : flags & Flag.Jumping;
    fn.setFlags(
      made[i],
      kept |
        (isInSlot ? Flag.InSlot : Flag.None) |
        (queries.traits(made[i]) & Trait.Branches ? 0 : Flag.Volatile),
    );
    for (const label of steps[i].labels ?? []) {
      if (labels[label] !== undefined)
        splitter.split(block, fn.parent(made[i]) === block ? made[i] : NO_INST, labels[label]);
    }
  }
}
