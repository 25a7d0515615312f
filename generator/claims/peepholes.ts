/** The claims that both sides of a peephole leave every register and all memory alike. */
import { integerType } from "../../backend/target/types.ts";
import { implicitWritesOf } from "../compiler/properties.ts";
import { showSteps } from "../compiler/rules.ts";
import type { Argument, Model, Operand, Peephole, Register, Step } from "../model/model.ts";
import { isWritten } from "../model/operands.ts";
import { Formulas, type Check, type Claim } from "./claim.ts";
import { unknownFor } from "./expansions.ts";
import { StepRunner, type Bound, type Cell } from "./steps.ts";

export function peepholeClaims(model: Model): Claim[] {
  return model.peepholes.map((peephole) => {
    const { span, match, into } = peephole;
    const formulas = new Formulas(span);
    const checks = sharingsOf(peephole).flatMap((sharing) => checksOf(peephole, sharing, model, formulas));
    return {
      origin: "written",
      span,
      text: `${showSteps(match)} -> ${showSteps(into)}`,
      usesFloats: false,
      unknowns: [...formulas.unknowns.values()],
      given: formulas.given,
      checks,
      unfinished: undefined,
    };
  });
}

/** Every way for the variables to share registers: for each, the first variable that has the same one. */
function sharingsOf({ variables, apart }: Peephole): Operand[][] {
  const mayShare = (a: Operand, b: Operand): boolean =>
    !apart.includes(a) &&
    !apart.includes(b) &&
    a.kind === "register" &&
    b.kind === "register" &&
    a.class.registers.some((each) => b.class.registers.includes(each));
  return variables.reduce<Operand[][]>(
    (all, variable) =>
      all.flatMap((sharing) =>
        [variable, ...new Set(sharing.filter((other) => mayShare(variable, other)))].map((first) => [
          ...sharing,
          first,
        ]),
      ),
    [[]],
  );
}

function checksOf(
  peephole: Peephole,
  sharing: readonly Operand[],
  model: Model,
  formulas: Formulas,
): Check[] {
  const { variables, match, into } = peephole;
  const [found, expected] = [into, match].map((steps) => run(peephole, steps, sharing, model, formulas));
  const results = [...new Set(sharing)]
    .filter(({ kind }) => kind === "register")
    .map(({ name }): Check => ({
      what: name,
      found: (found.named(name) as Cell).read(),
      expected: [(expected.named(name) as Cell).read()],
    }));
  const named = [...new Set([...match, ...into].flatMap((step) => namedWritesOf(step, model)))].map(
    (register): Check => ({
      what: register.name,
      found: found.runner.read(found.runner.register(register), integerType(register.bits)),
      expected: [expected.runner.read(expected.runner.register(register), integerType(register.bits))],
    }),
  );
  const shared = variables.flatMap((each, index) =>
    sharing[index] === each ? [] : `${each.name} is ${sharing[index].name}`,
  );
  const suffix = shared.length === 0 ? "" : `, if ${shared.join(" and ")},`;
  return [
    ...found.runner.checks,
    ...results,
    ...named,
    ...found.runner.outcome.checksAgainst(expected.runner.outcome),
  ]
    .filter((check) => !check.expected.includes(check.found))
    .map((check) => ({ ...check, what: check.what + suffix }));
}

function namedWritesOf({ instruction, arguments: all }: Step, model: Model): Register[] {
  const passed = all.flatMap((each, index) =>
    each.kind === "register" && isWritten(instruction.operands[index]) ? each.register : [],
  );
  return [...implicitWritesOf(instruction, model), ...passed];
}

function run(
  { variables, guard }: Peephole,
  steps: readonly Step[],
  sharing: readonly Operand[],
  model: Model,
  formulas: Formulas,
): { runner: StepRunner; named: (name: string) => Bound } {
  // Neither side jumps, so both are taken to end where they start.
  const runner = new StepRunner(model, formulas, 0);
  const bounds = new Map([...new Set(sharing)].map((each) => [each, unknownFor(each, runner, formulas)]));
  const named = (name: string): Bound =>
    bounds.get(sharing[variables.findIndex((each) => each.name === name)]) as Bound;
  if (guard) formulas.assume(formulas.slice(runner.numberOf(guard, false, named), 0, 1));
  runner.run(steps, (argument: Argument, operand) => {
    if (argument.kind === "register") return runner.register(argument.register);
    if (argument.kind !== "constant") return named("name" in argument ? argument.name : "");
    const signed = operand?.kind !== "immediate" || operand.immediate.signed;
    return { kind: "number", value: runner.numberOf(argument.value, signed, named) };
  });
  return { runner, named };
}
