/** Modes: settings of state registers, such as a vector length, which the compiler makes before they are needed. */
import { fail } from "../../backend/diagnostics.ts";
import { evaluate } from "../language/evaluate.ts";
import { type Expression, nodesOfEffects } from "../language/tree.ts";
import { identifierOf } from "../read/scalars.ts";
import type { Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import type { Instruction, Mode, Register, Step } from "./model.ts";
import { readExpansion } from "./steps.ts";
import type { Table } from "./table.ts";

export function modeTable(context: Context): Table<Text, Mode> {
  return context.table("modes", "mode", (text, { name }): Mode => {
    const steps = readExpansion(text, [], context);
    const state = new Map(steps.flatMap((step) => settingsOf(step, context)));
    if (state.size === 0) fail(text.span, "a mode must set a register");
    return { name: identifierOf(name), span: name.span, id: -1, steps, state };
  });
}

/** What a step leaves in the registers that its meaning names, and in their parts. */
function settingsOf({ instruction, arguments: all, span }: Step, context: Context): [Register, bigint][] {
  const refuse = (): never =>
    fail(span, "entering a mode must only write constants, to registers that meanings name");
  const argumentOf = (name: string): Step["arguments"][number] =>
    all[instruction.operands.findIndex((each) => each.name === name)];
  const valueOf = (root: Expression): bigint =>
    evaluate(root, (node) => {
      const argument = node.kind === "variable" ? argumentOf(node.name) : refuse();
      if (argument.kind === "constant") return valueOf(argument.value);
      return (argument.kind === "register" ? argument.register.constant : undefined) ?? refuse();
    });
  return (instruction.effects ?? refuse()).flatMap((effect) => {
    if (effect.guard && valueOf(effect.guard) === 0n) return [];
    if (effect.kind !== "write") return refuse();
    if (effect.target.kind === "variable") {
      // Only a constant register has a value here, and may be written.
      valueOf(effect.target);
      return [];
    }
    const [register, value] = [
      context.registers.byName.get(effect.target.name) as Register,
      valueOf(effect.value),
    ];
    const parts = register.parts.map(({ index, register: part }): [Register, bigint] => [
      part,
      BigInt.asUintN(index.bits, value >> BigInt(index.offset)),
    ]);
    return [[register, value], ...parts];
  });
}

/** Whether an expression is a register that modes set. */
export function isModeState(node: Expression, modes: readonly Mode[]): boolean {
  return (
    node.kind === "register" &&
    modes.some(({ state }) => [...state.keys()].some(({ name }) => name === node.name))
  );
}

/** Whether what an instruction does depends on the mode. */
export function needsMode({ effects = [] }: Instruction, modes: readonly Mode[]): boolean {
  return modes.length > 0 && nodesOfEffects(effects).some((node) => isModeState(node, modes));
}
