/**
 * Moves, spills and constants are put between any two instructions, even between one that sets flags and one that
 * reads them. A rule for them that overwrites such a register applies only where that is not in use.
 */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import { isComparingBranch, Op } from "../../backend/target/operations.ts";
import { isFloat, isVector, NO_TYPE } from "../../backend/target/types.ts";
import type { Model, Register, Step } from "../model/model.ts";
import { restsInMemory } from "./classes.ts";
import { follows, maskOf } from "./conditions.ts";
import { implicitReadsOf, implicitWritesOf } from "./properties.ts";
import { isGeneral } from "./rank.ts";
import { type Rule, showOperation } from "./rules.ts";

/** The steps that something may be put before. Nothing comes before a branch, unless it has a register to load. */
function exposedSteps(rules: readonly Rule[]): Step[] {
  const isSheltered = ({ instruction }: Step, { shape }: Rule): boolean =>
    isComparingBranch(shape.op) && instruction.operands.every(({ kind }) => kind === "immediate");
  return rules.flatMap((rule) => rule.steps.slice(1).filter((step) => !isSheltered(step, rule)));
}

/** The registers that each late rule overwrites while they may be in use. */
export function harmsOf(model: Model, rules: readonly Rule[]): Map<Rule, Register[]> {
  const exposed = new Set(exposedSteps(rules).map(({ instruction }) => instruction));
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

/** Each harmful rule needs one to fall back on, and may not overwrite what the allocator hands out. These do not. */
function unsafeRules(model: Model, rules: readonly Rule[]): [Rule, Register][] {
  const harms = harmsOf(model, rules);
  const allocated = new Set(
    model.classes.flatMap(({ registers }) => registers.flatMap(({ units }) => units)),
  );
  return [...harms].flatMap(([rule, registers]): [Rule, Register][] => {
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
    return harmed === undefined ? [] : [[rule, harmed]];
  });
}

/** A CPU whose every move or add changes the flags can still branch on them. It does without the other `pairs`. */
export function withoutExposing(
  model: Model,
  others: readonly Rule[],
  pairs: readonly Rule[],
): readonly Rule[] {
  const branches = pairs.filter(({ shape }) => isComparingBranch(shape.op));
  const isSafe = branches.length === pairs.length || unsafeRules(model, [...others, ...pairs]).length === 0;
  return isSafe ? pairs : branches;
}

export function checkLateRules(model: Model, rules: readonly Rule[], diagnostics: Diagnostics): void {
  const reported = new Set<Register>();
  for (const [{ steps, shape, span }, harmed] of unsafeRules(model, rules)) {
    if (reported.has(harmed)) continue;
    reported.add(harmed);
    const writer = steps.find(({ instruction }) => implicitWritesOf(instruction, model).includes(harmed));
    const reader = exposedSteps(rules).find(({ instruction }) =>
      implicitReadsOf(instruction, model).some(({ units }) =>
        units.some((unit) => harmed.units.includes(unit)),
      ),
    );
    diagnostics.error(
      span,
      `'${writer?.instruction.name}' writes ${harmed.name}, but the compiler needs it for ${showOperation(shape.op, shape.type, NO_TYPE)} where ${harmed.name} may be in use`,
      {
        notes: reader && [
          { span: reader.span, text: `'${reader.instruction.name}' reads ${harmed.name} here` },
        ],
        fix: `make one pseudo-instruction of each pair that passes a value in ${harmed.name}`,
      },
    );
  }
}
