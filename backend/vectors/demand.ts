/** How a function, as the reader leaves it, uses each of its vectors. */
import type { MachineFunction } from "../mir/function.ts";
import { isValue, NO_INST, type Inst, type Operand } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { isVector, laneCount } from "../target/types.ts";
import type { Demand } from "./operations.ts";

/** By each vector, each scalar that is a lane of one, and each phi for a lane. */
export function demandsIn(fn: MachineFunction): Map<Operand, Demand> {
  const demands = new Map<Operand, Demand>();
  /** The instructions that pass on a lane of a vector: phis and arguments. */
  const grouped = new Set<Inst>();
  const insts: Inst[] = [];
  for (let i = 0; i < fn.layout.length; i++)
    for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) insts.push(inst);
  for (const [position, inst] of insts.entries()) {
    const result = fn.operand(inst, 0);
    if (isVector(fn.type(inst))) {
      const own = (fn.opcode(inst) === Op.Lane && demands.get(fn.operand(inst, 1))) || {
        singly: 0,
        whole: false,
      };
      if (fn.resultCount(inst) === 1) demands.set(result, own);
    } else if (isVector(fn.sourceType(inst))) {
      const shared = { singly: 0, whole: false };
      for (const member of insts.slice(position, position + laneCount(fn.sourceType(inst)))) {
        grouped.add(member);
        if (fn.resultCount(member) === 1) demands.set(fn.operand(member, 0), shared);
      }
    }
  }
  const counted = new Set<Operand>();
  for (const inst of insts) {
    if (fn.opcode(inst) === Op.Lane) continue;
    const isWhole = isVector(fn.type(inst)) || grouped.has(inst);
    for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      const demand = isValue(operand) ? demands.get(operand) : undefined;
      if (demand === undefined || (!isWhole && counted.has(operand))) continue;
      if (isWhole) demand.whole = true;
      else counted.add(operand);
      demand.singly += Number(!isWhole);
    }
  }
  return demands;
}
