/**
 * Instruction selection. Assumes legal machine IR laid out in reverse postorder. Works from uses back to
 * definitions, so an operation that a rule has absorbed is found unused, and dropped, when its turn comes.
 *
 * Copies, constants, jumps, calls and returns stay generic until `expand`, so that the passes between can
 * treat them alike on every target. A register operand may still hold a constant or an address.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_INST, type Inst } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, isAtomic, isLoad, Op } from "../target/operations.ts";
import { Selection } from "./matcher.ts";

export const select: Pass = {
  name: "select",
  description: "replace generic operations with the target's instructions, and drop unused ones",
  level: "0",
  needs: Analysis.Graph,
  keeps: Analysis.Frequencies,
  after: ["combine"],
  create(context) {
    const { fn } = context;
    const selection = new Selection(context);
    return () => {
      selection.startAbsorbing();
      for (let i = fn.layout.length - 1; i >= 0; i--) {
        for (let inst = fn.last(fn.layout.at(i)); inst !== NO_INST;) {
          const previous = fn.previous(inst);
          if (isRemovable(fn, inst) && selection.isUnused(fn.operand(inst, 0))) selection.discard(inst);
          else if (!staysGeneric(fn.opcode(inst))) selection.select(inst);
          inst = previous;
        }
      }
    };
  },
};

function isRemovable(fn: MachineFunction, inst: Inst): boolean {
  const op: Op = fn.opcode(inst);
  if (fn.resultCount(inst) !== 1 || isAtomic(op) || op >= FIRST_TARGET_OPCODE) return false;
  return !isLoad(op) || (fn.flags(inst) & Flag.Volatile) === 0;
}

function staysGeneric(op: Op): boolean {
  return op >= Op.Copy || (op >= Op.Jump && op <= Op.Return) || op === Op.Constant;
}
