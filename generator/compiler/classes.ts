/** Which register classes hold which types. */
import type { Type } from "../../backend/target/types.ts";
import type { Condition, Model, Register, RegisterClass, RegisterOperand } from "../model/model.ts";
import { ALWAYS } from "./conditions.ts";

/** The largest class that holds a type: where its values live. */
export function homeOf(model: Model, type: Type): RegisterClass | undefined {
  const holders = model.classes.filter(({ types }) => types.some((held) => held.type === type));
  return holders.sort((a, b) => b.registers.length - a.registers.length)[0];
}

/** When the operand's class holds the operand's type. */
export function whenHeld({ class: registerClass, type }: RegisterOperand): Condition {
  return registerClass.types.find((held) => held.type === type)?.condition ?? ALWAYS;
}

/** Whether a value can be copied into and out of the operand's class, which is so if that overlaps its home. */
export function isReachable(model: Model, { class: registerClass, type }: RegisterOperand): boolean {
  return (
    homeOf(model, type)?.registers.some((register) => registerClass.registers.includes(register)) ?? false
  );
}

/** Whether compiled code relies on the contents of a register, so that no rule may overwrite it in passing. */
export function isReliedOn({ abis, registers }: Model, name: string): boolean {
  const written = registers.find((register) => register.name === name)?.units ?? [];
  return abis
    .flatMap((abi) => [abi.stackPointer, abi.framePointer, ...abi.reserved, ...abi.assumes.keys()])
    .some(({ units }) => units.some((unit) => written.includes(unit)));
}

/** The registers of its type's home that an operand cannot be. */
export function excludedFrom(model: Model, { class: registerClass, type }: RegisterOperand): Register[] {
  return (
    homeOf(model, type)?.registers.filter((register) => !registerClass.registers.includes(register)) ?? []
  );
}
