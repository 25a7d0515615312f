/** The claims that a pseudo-instruction's expansion, and a branch's far form, do what the instruction means. */
import { Op } from "../../backend/target/operations.ts";
import { integerType, isFloat } from "../../backend/target/types.ts";
import { showSteps } from "../compiler/rules.ts";
import { withoutVectors } from "../language/lanes.ts";
import type { Instruction, Model, Operand, Step } from "../model/model.ts";
import { Formulas, leavesNanOpen, type Check, type Claim } from "./claim.ts";
import { cellHolding, fits, NUMBER, StepRunner, type Bound } from "./steps.ts";

/** An expansion into an instruction without a meaning gives no claim. */
export function expansionClaims(model: Model): Claim[] {
  return model.instructions.flatMap((instruction) =>
    [instruction.expansion, instruction.far].flatMap(
      (steps) => (steps && instruction.effects && claimOf(instruction, steps, model)) ?? [],
    ),
  );
}

function claimOf(instruction: Instruction, steps: readonly Step[], model: Model): Claim | undefined {
  const [{ span }] = steps;
  const formulas = new Formulas(span);
  const bytes = steps.reduce((sum, step) => sum + step.instruction.bytes, 0);
  const [found, expected] = [steps, undefined].map((expansion) =>
    run({ ...instruction, expansion, bytes }, model, formulas),
  );
  if (found.runner.obstacle !== undefined) return undefined;
  const written = withoutVectors(instruction.effects ?? []).flatMap((effect) =>
    effect.kind === "write" ? effect : [],
  );
  const results = written.map(({ target: { kind, name, type }, value }): Check => {
    const register = kind === "register" ? model.registers.find((each) => each.name === name) : undefined;
    const [got, wanted] = [found, expected].map(({ runner, operands }) =>
      runner.read(register ? runner.register(register) : (operands.get(name) as Bound), type),
    );
    return {
      what: name,
      found: got,
      expected: [wanted],
      anyNan: value.kind === "apply" && leavesNanOpen(value.op),
    };
  });
  const checks = [
    ...found.runner.checks,
    ...results,
    ...found.runner.outcome.checksAgainst(expected.runner.outcome),
  ];
  return {
    origin: "written",
    span,
    text: `${instruction.name} -> ${showSteps(steps)}`,
    usesFloats: results.some(({ found: { type } }) => isFloat(type)),
    unknowns: [...formulas.unknowns.values()],
    given: formulas.given,
    checks,
    unfinished: found.runner.unfinished,
  };
}

function run(
  instruction: Instruction,
  model: Model,
  formulas: Formulas,
): { runner: StepRunner; operands: Map<string, Bound> } {
  const runner = new StepRunner(model, formulas, instruction.bytes);
  const operands = new Map(
    instruction.operands.map((operand) => [operand.name, unknownFor(operand, runner, formulas)]),
  );
  const all = instruction.operands.map(({ name }) => ({ kind: "variable", name }) as const);
  runner.run(
    [{ instruction, arguments: all, labels: [], span: instruction.span }],
    (_, operand) => operands.get(operand?.name ?? "") as Bound,
  );
  return { runner, operands };
}

export function unknownFor(operand: Operand, runner: StepRunner, formulas: Formulas): Bound {
  const { name } = operand;
  if (operand.kind === "register")
    return cellHolding(formulas.unknown(name, integerType(operand.class.bits)));
  const { immediate } = operand;
  if (immediate.relative) return { kind: "address", value: runner.codeAddress(name) };
  const field = formulas.unknown(name, integerType(65), (sampler) =>
    sampler.between(immediate.min, immediate.max, immediate.align),
  );
  const value = formulas.resize(field, NUMBER, Op.SExt);
  formulas.assume(fits(formulas, value, immediate));
  return { kind: "number", value };
}
