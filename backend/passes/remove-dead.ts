/**
 * Removes what nothing needs, from SSA form before or after selection. It marks what effects depend on, so values
 * that only feed each other around a loop go too.
 */
import { filled, IntList } from "../columns.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import { isValue, NO_INST, type Inst } from "../mir/operand.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, isLoad, Op } from "../target/operations.ts";

export const removeDead: Pass = {
  name: "remove-dead",
  description: "remove instructions whose results are never needed",
  level: "s",
  keeps: Analysis.Frequencies,
  after: ["legalize"],
  before: ["allocate"],
  create(context) {
    const { fn } = context;
    const work = new IntList<Inst>();
    let needed = new Uint8Array(0);
    const need = (inst: Inst): void => {
      if (inst === NO_INST || needed[inst] !== 0) return;
      needed[inst] = 1;
      work.push(inst);
    };
    const each = (visit: (inst: Inst) => void): void => {
      for (let b = 0; b < fn.layout.length; b++)
        for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) visit(inst);
    };
    return () => {
      needed = filled(needed, fn.instCount, 0);
      each((inst) => hasEffect(context, inst) && need(inst));
      while (work.length > 0) {
        const inst = work.pop();
        for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++)
          need(fn.definition(fn.operand(inst, i)));
      }
      each((inst) => needed[inst] === 0 && fn.remove(inst));
    };
  },
};

function hasEffect({ fn, subtarget }: Context, inst: Inst): boolean {
  const op: Op = fn.opcode(inst);
  for (let i = 0; i < fn.resultCount(inst); i++) if (!isValue(fn.operand(inst, i))) return true;
  if (fn.resultCount(inst) === 0) return true;
  const isVolatile = (fn.flags(inst) & Flag.Volatile) !== 0;
  if (op < FIRST_TARGET_OPCODE)
    return isLoad(op) ? isVolatile : op >= Op.Concat && op !== Op.Phi && op !== Op.Copy && op !== Op.Constant;
  const { traits, implicitWrites } = subtarget.info(op);
  const effects = Trait.Stores | Trait.SideEffects | Trait.Branches | (isVolatile ? Trait.Loads : 0);
  return (traits & effects) !== 0 || implicitWrites.length > 0;
}
