/**
 * For a CPU without interlocks, puts no-ops wherever an instruction would otherwise come too soon for a result or
 * a unit. Everything is finished before a branch, so that no path brings a hazard with it.
 */
import { BlockTimer } from "../analysis/block-timer.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import { NO_INST } from "../mir/operand.ts";
import { Queries } from "../mir/queries.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";

export const insertNoOps: Pass = {
  name: "insert-no-ops",
  description: "wait with no-ops where a CPU without interlocks would not wait by itself",
  level: "0",
  dispensable: true,
  after: ["expand-pseudos", "peepholes", "fill-delay-slots"],
  create(context) {
    const { fn } = context;
    const queries = new Queries(context);
    return () => {
      const { itinerary } = context.subtarget;
      if (itinerary === undefined || itinerary.interlocks) return;
      const timer = new BlockTimer(context, itinerary);
      const longest = Math.max(...itinerary.timings.map((timing) => timing?.latency ?? 1));
      const waitUntil = (cycle: number): void => {
        for (; timer.next < cycle; timer.idle()) queries.insertNop();
      };
      for (let b = 0; b < fn.layout.length; b++) {
        for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
          if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
          const isOpaque = context.subtarget.isAssembly(fn.opcode(inst));
          const traits = queries.traits(inst);
          queries.moveBefore(inst);
          if (isOpaque || traits & Trait.SideEffects) waitUntil(timer.finished);
          else if (traits & Trait.Branches) waitUntil(timer.finished - 1);
          if (!(fn.flags(inst) & Flag.InSlot)) waitUntil(timer.earliest(inst));
          timer.issue(inst);
          queries.moveAfter(inst);
          if (isOpaque) waitUntil(timer.next + longest - 1);
        }
      }
    };
  },
};
