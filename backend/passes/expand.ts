/**
 * Selects the generic instructions that allocation and the frame have left, and turns slots into offsets
 * from a register. Only `Jump`, `Unreachable` and the list of an indirect jump's targets stay generic.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Pass } from "../pass.ts";
import type { MachineFunction } from "../mir/function.ts";
import { isRegister, NO_INST, type Inst } from "../mir/operand.ts";
import { Expander } from "../select/expander.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";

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
          if (opcode === Op.JumpIndirect) expander.expand(leaveTargets(fn, inst));
          else if (opcode >= FIRST_TARGET_OPCODE) {
            const { base } = context.subtarget.info(opcode);
            if (base >= 0 && !isRegister(fn.operand(inst, base))) expander.expand(inst);
          } else if (opcode !== Op.Jump && opcode !== Op.Unreachable) expander.expand(inst);
          inst = next;
        }
      }
    };
  },
};

/** Puts the jump itself ahead of `inst`, which goes on listing the targets and emits nothing. */
function leaveTargets(fn: MachineFunction, inst: Inst): Inst {
  const jump = fn.create(Op.JumpIndirect, fn.type(inst), 0, 1);
  fn.setOperand(jump, 0, fn.operand(inst, 0));
  fn.insert(fn.parent(inst), inst, jump);
  return jump;
}
