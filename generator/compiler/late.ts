/**
 * Moves, spills and constants are put between any two instructions, even between one that sets flags and one that
 * reads them. A rule for them that overwrites such a register applies only where that is not in use.
 */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import { isComparingBranch, Op } from "../../backend/target/operations.ts";
import { isFloat, isVector, NO_TYPE } from "../../backend/target/types.ts";
import type { Instruction, Model, Register } from "../model/model.ts";
import { restsInMemory } from "./classes.ts";
import { follows, maskOf } from "./conditions.ts";
import { implicitReadsOf, implicitWritesOf } from "./properties.ts";
import { isGeneral } from "./rank.ts";
import { type Rule, showOperation } from "./rules.ts";

/** The registers that each late rule overwrites while they may be in use. */
export function harmsOf(model: Model, rules: readonly Rule[]): Map<Rule, Register[]> {
  // Nothing comes between a branch and the steps before it, unless it has a register operand to load.
  const isSheltered = ({ operands }: Instruction, { shape }: Rule): boolean =>
    isComparingBranch(shape.op) && operands.every(({ kind }) => kind === "immediate");
  const exposed = new Set(
    rules.flatMap((rule) =>
      rule.steps.slice(1).flatMap(({ instruction }) => (isSheltered(instruction, rule) ? [] : instruction)),
    ),
  );
  const assumed = model.abis.flatMap(({ assumes }) => [...assumes.keys()]);
  const live = [...exposed]
    .flatMap((instruction) => implicitReadsOf(instruction, model))
    .filter((register) => !assumed.includes(register));
  const units = new Set(
    [...live, ...model.classes.flatMap(({ registers }) => registers)].flatMap((register) => register.units),
  );
  const harms = rules
    .filter((rule) => isLate(rule, model))
    .map((rule): [Rule, Register[]] => {
      const written = rule.steps.flatMap(({ instruction }) => implicitWritesOf(instruction, model));
      return [
        rule,
        [...new Set(written)].filter((register) => register.units.some((unit) => units.has(unit))),
      ];
    });
  return new Map(harms.filter(([, registers]) => registers.length > 0));
}

function isLate({ shape: { op, type, inputs } }: Rule, model: Model): boolean {
  if (inputs.some(({ kind }) => kind === "operation") || op === Op.Pop) return false;
  if (![Op.Copy, Op.Load, Op.Store, Op.Add].includes(op)) return op >= Op.Constant && op <= Op.GotAddress;
  return type === model.word || isVector(type) || (isFloat(type) && !restsInMemory(model, type));
}

/** Each harmful rule needs one to fall back on, and may not overwrite what the allocator hands out. */
export function checkLateRules(model: Model, rules: readonly Rule[], diagnostics: Diagnostics): void {
  const harms = harmsOf(model, rules);
  const allocated = new Set(
    model.classes.flatMap(({ registers }) => registers.flatMap(({ units }) => units)),
  );
  for (const [rule, registers] of harms) {
    const { op, type } = rule.shape;
    const hasFallback = rules.some(
      (other) =>
        other.shape.op === op &&
        other.shape.type === type &&
        !harms.has(other) &&
        (isGeneral(other) ||
          (op === Op.Constant && other.shape.inputs[0].kind === "constant" && !other.guard)) &&
        follows(maskOf(other.condition), maskOf(rule.condition)),
    );
    const harmed = registers.find(({ units }) => !hasFallback || units.some((unit) => allocated.has(unit)));
    if (harmed === undefined) continue;
    const { name } =
      rule.steps.find(({ instruction }) => implicitWritesOf(instruction, model).includes(harmed))
        ?.instruction ?? {};
    diagnostics.error(
      rule.span,
      `'${name}' writes ${harmed.name}, but the compiler needs it for ${showOperation(op, type, NO_TYPE)} where ${harmed.name} may be in use`,
      { fix: `make one pseudo-instruction of each pair that passes a value in ${harmed.name}` },
    );
  }
}
