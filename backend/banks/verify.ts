/**
 * The machine verifier's checks of classes and banks, for code from `constrain` up to `frame`. That a value which is
 * wider than the ABI preserves does not cross a call is seen by the allocation checker, which follows values.
 */
import type { Context } from "../context.ts";
import { NO_CLASS } from "../mir/function.ts";
import {
  type Inst,
  isRegister,
  isSlot,
  isValue,
  NO_INST,
  NO_REGISTER,
  type Register,
  registerOf,
  valueOf,
} from "../mir/operand.ts";
import type { Pass } from "../pass.ts";
import type { Subtarget } from "../subtarget.ts";
import { passes } from "../target/features.ts";
import { FIRST_TARGET_OPCODE, Op, operationName } from "../target/operations.ts";
import { bytesOf, type Type, typeName } from "../target/types.ts";
import { spillTypeOf } from "./spill.ts";

export const checkBanks: Pass = {
  name: "check-banks",
  description:
    "check that every value is in a class that holds its type, as --verify-each does around allocation",
  level: "0",
  dispensable: true,
  after: ["constrain"],
  before: ["frame"],
  create: (context) => () => verifyBanks(context),
};

/** Throws at the first fault. */
export function verifyBanks(context: Context): void {
  const { fn, subtarget } = context;
  for (let b = 0; b < fn.layout.length; b++) {
    for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
      const opcode = fn.opcode(inst);
      for (let i = 0; i < fn.operandCount(inst); i++) {
        const fault = faultIn(context, inst, i);
        if (fault === undefined) continue;
        const name = opcode < FIRST_TARGET_OPCODE ? operationName(opcode) : subtarget.info(opcode).name;
        throw new Error(`operand ${i} of ${name} in block ${fn.parent(inst)} ${fault}`);
      }
    }
  }
}

function faultIn({ fn, subtarget }: Context, inst: Inst, index: number): string | undefined {
  const { classes, registers } = subtarget.target;
  const [opcode, operand] = [fn.opcode(inst), fn.operand(inst, index)];
  const wanted = opcode < FIRST_TARGET_OPCODE ? undefined : subtarget.info(opcode).operands.at(index);
  const outside = (register: Register): boolean =>
    wanted !== undefined &&
    wanted.registerClass >= 0 &&
    wanted.fixed === NO_REGISTER &&
    !subtarget.contains(wanted.registerClass, register);
  if (isValue(operand)) {
    const [own, type] = [fn.classOf(valueOf(operand)), fn.storedType(valueOf(operand))];
    if (own === NO_CLASS) return "has no class";
    const members = subtarget.files.order[own];
    if (members.some(outside)) return `is in ${classes[own].name}, which its instruction does not take`;
    const misfits =
      index < fn.resultCount(inst) && !members.every((register) => holds(subtarget, register, type));
    return misfits ? `is in ${classes[own].name}, which does not hold ${typeName(type)}` : undefined;
  }
  if (opcode === Op.Store && index === 1 && isSlot(operand)) {
    const room = fn.slots[fn.literals.slotOf(operand)].size - fn.literals.offsetOf(operand);
    return bytesOf(fn.type(inst)) > room ? `has no room for ${typeName(fn.type(inst))}` : undefined;
  }
  if (!isRegister(operand)) return undefined;
  const register = registerOf(operand);
  if (outside(register)) return `is ${registers[register].names[0]}, which its instruction does not take`;
  if (opcode === Op.Bitcast && spillTypeOf(subtarget) !== Math.max(fn.type(inst), fn.sourceType(inst)))
    return "is spilled into another bank, which the spec does not ask for";
  const moves = opcode === Op.Copy || (index === 0 && [Op.Load, Op.Store, Op.Constant].includes(opcode));
  const isInClass = subtarget.files.maskOfRegister[register] !== 0;
  const type = subtarget.storedType(fn.type(inst));
  return moves && isInClass && !holds(subtarget, register, type)
    ? `is ${registers[register].names[0]}, which does not hold ${typeName(type)}`
    : undefined;
}

function holds(subtarget: Subtarget, register: Register, wanted: Type): boolean {
  return subtarget.target.classes.some(
    ({ types }, id) =>
      subtarget.contains(id, register) &&
      types.some(
        ({ type, when }) =>
          [type, subtarget.storedType(type)].includes(wanted) && passes(when, subtarget.has),
      ),
  );
}
