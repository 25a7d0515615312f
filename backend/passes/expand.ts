/**
 * Selects the generic instructions that allocation and the frame have left, and turns slots into offsets
 * from a register. Only `Jump`, `Unreachable` and the list of an indirect jump's targets stay generic.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Pass } from "../pass.ts";
import type { MachineFunction } from "../mir/function.ts";
import { type Inst, isRegister, isSlot, NO_INST } from "../mir/operand.ts";
import { Expander } from "../select/expander.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { Flag, FRAMING_BITS } from "../mir/flags.ts";

export const expand: Pass = {
  name: "expand",
  description: "select copies, constants, spills, calls and returns, and resolve stack offsets",
  level: "0",
  keeps: Analysis.Frequencies,
  after: ["frame"],
  create(context) {
    const { fn } = context;
    const expander = new Expander(context);
    return () => {
      for (let i = 0; i < fn.layout.length; i++) {
        for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST;) {
          const next = fn.next(inst);
          const opcode = fn.opcode(inst);
          if (opcode >= Op.Call && opcode <= Op.Return) fn.setFlags(inst, transferFlags(opcode));
          if ((opcode === Op.Load || opcode === Op.Store) && isSlot(fn.operand(inst, 1)))
            fn.setFlags(inst, fn.flags(inst) | Flag.Apart);
          const isFraming = (fn.flags(inst) & Flag.Framing) !== 0;
          const previous = fn.previous(inst);
          if (opcode === Op.JumpIndirect) expander.expand(leaveTargets(fn, inst));
          else if (opcode >= FIRST_TARGET_OPCODE) {
            const { base } = context.subtarget.info(opcode);
            if (base >= 0 && !isRegister(fn.operand(inst, base))) expander.expand(inst);
          } else if (opcode !== Op.Jump && opcode !== Op.Unreachable) expander.expand(inst);
          if (isFraming) keepLastMark(fn, previous, next);
          inst = next;
        }
      }
    };
  },
};

/** Puts the jump itself ahead of `inst`, which goes on listing the targets and emits nothing. */
function leaveTargets(fn: MachineFunction, inst: Inst): Inst {
  const jump = fn.create(Op.JumpIndirect, fn.type(inst), 0, 1);
  fn.setFlags(jump, Flag.Jumping);
  fn.setOperand(jump, 0, fn.operand(inst, 0));
  fn.insert(fn.parent(inst), inst, jump);
  return jump;
}

/** The frame changes with the last of the steps that lie between `previous` and `next`. */
function keepLastMark(fn: MachineFunction, previous: Inst, next: Inst): void {
  const last = fn.previous(next);
  for (let inst = last; inst !== previous; inst = fn.previous(inst))
    if (inst !== last) fn.setFlags(inst, fn.flags(inst) & ~FRAMING_BITS);
}

function transferFlags(op: Op): number {
  if (op === Op.Call) return Flag.Crossing;
  return op === Op.Return ? Flag.Jumping | Flag.Crossing | Flag.Tail : Flag.Jumping;
}
