/** Turns a spec's written patterns into rules. */
import { fail, type Diagnostics } from "../../backend/diagnostics.ts";
import { Extension } from "../../backend/target/legalization.ts";
import { isComparison, Op } from "../../backend/target/operations.ts";
import { I1, isFloat, isVector } from "../../backend/target/types.ts";
import type { Expression } from "../language/tree.ts";
import { ADDRESSING, type Argument, type Model, type Pattern } from "../model/model.ts";
import { addressPartsOf } from "./addresses.ts";
import { isReachable, placementOf, whenHeld } from "./classes.ts";
import { both, isPossible, maskOf } from "./conditions.ts";
import { intrinsicNames } from "./intrinsics.ts";
import { partsOf, type Operation, type Rule } from "./rules.ts";
import { operation, Shaper } from "./shapes.ts";
import { isApply, simplify } from "./simplify.ts";

export function writtenRules(model: Model, diagnostics: Diagnostics): Rule[] {
  return model.patterns.flatMap((pattern) => diagnostics.attempt(() => rulesFor(pattern, model)) ?? []);
}

function rulesFor(pattern: Pattern, model: Model): Rule[] {
  const { span, inherited, guard, steps, value, variables } = pattern;
  const operands = steps
    .flatMap(({ instruction }) => instruction.operands)
    .filter((operand) => operand.kind === "register");
  const condition = both(
    pattern.condition,
    ...steps.map(({ instruction }) => instruction.condition),
    ...operands.map(whenHeld),
  );
  if (!isPossible(maskOf(condition)))
    fail(span, "this pattern can never fire: it needs a feature both on and off");
  checkClasses(pattern, model);
  for (const [name, variable] of variables) {
    if (variable.kind === "register" && variable.composite && !addressPartsOf(variable.composite))
      fail(
        span,
        `'${name}' cannot be ${variable.composite.name}, which is not a sum of a base, an offset and perhaps an index`,
      );
  }

  const bindsAll = (shape: Operation): boolean =>
    [...variables.keys()].every((name) =>
      partsOf(shape).some((part) => "name" in part && part.name === name),
    );
  const shapes = shapesOf(pattern, model).filter(bindsAll);
  if (shapes.length === 0) {
    fail(pattern.match.span, "this pattern can never fire: the compiler's code never has this form", {
      fix: "match operations at types no wider than a register, on variables and numbers alone",
    });
  }
  return shapes.map((shape) => ({
    origin: "written",
    span,
    inherited,
    condition,
    shape,
    guard,
    steps,
    value,
    extension: extensionOf(pattern, shape, model),
  }));
}

function shapesOf({ match, intrinsic, variables, steps }: Pattern, model: Model): Operation[] {
  const shaper = new Shaper(model, ({ name }) => {
    const variable = variables.get(name) ?? { kind: "register" };
    if (variable.kind === "constant") return { kind: "constant", name, immediate: variable.immediate };
    const field = steps
      .flatMap((step) =>
        step.instruction.operands.filter(
          (_, index) => "name" in step.arguments[index] && step.arguments[index].name === name,
        ),
      )
      .find((operand) => operand.kind === "immediate");
    if (variable.kind === "register") return { ...variable, name };
    return { kind: variable.kind, name, immediate: variable.kind === "block" ? field?.immediate : undefined };
  });
  if (intrinsic && match.kind === "apply") {
    const id = {
      kind: "literal",
      type: model.word,
      value: BigInt(intrinsicNames(model).indexOf(intrinsic.name)),
    } as const;
    return [operation(match.op, model.word, [id, ...match.inputs.flatMap((input) => shaper.whole(input))])];
  }
  if ("guard" in match) return shaper.effect({ ...match, guard: match.guard && simplify(match.guard) });
  const symbols = [...variables].filter(([, variable]) => variable.kind === "symbol");
  if (symbols.length === 0) {
    const value = simplify(match);
    // A comparison is computed as a word of zero or one.
    const isCondition =
      isApply(value, Op.ZExt) &&
      value.type === model.word &&
      value.inputs[0].type === I1 &&
      value.inputs[0].kind === "apply";
    return shaper.exactly(isCondition ? value.inputs[0] : value);
  }
  const [[name, variable]] = symbols;
  if (match.kind !== "variable" || variable.kind !== "symbol")
    fail(match.span, "a symbol can only be matched by itself");
  return [
    operation(Op.AbsoluteAddress + ADDRESSING.indexOf(variable.addressing), model.word, [
      { kind: "symbol", name, type: model.word },
    ]),
  ];
}

function checkClasses({ steps, variables }: Pattern, model: Model): void {
  const isMatched = (argument: Argument): boolean =>
    argument.kind === "tied"
      ? isMatched(argument.input) || isMatched(argument.output)
      : argument.kind === "result" ||
        (argument.kind === "variable" && variables.get(argument.name)?.kind === "register");
  for (const { instruction, arguments: all, span } of steps) {
    const stranded = instruction.operands.find(
      (operand, index) =>
        operand.kind === "register" && isMatched(all[index]) && !isReachable(model, operand),
    );
    if (stranded?.kind !== "register") continue;
    fail(
      span,
      `'${stranded.name}' of '${instruction.name}' is in ${stranded.class.name}, where no matched value can be`,
      {
        fix: "move the value there and back with instructions of the same pattern",
      },
    );
  }
}

/** What the instruction that writes the result is known to leave above it. */
function extensionOf({ steps, match }: Pattern, shape: Operation, model: Model): Extension {
  if (isComparison(shape.op) && !("guard" in match) && match.type === model.word) return Extension.Zero;
  if ("guard" in match || isVector(shape.type) || isFloat(match.type) || match.type >= model.word)
    return Extension.Any;
  for (const { instruction, arguments: all } of steps) {
    const operand =
      instruction.operands[
        all.findIndex((each) => (each.kind === "tied" ? each.output : each).kind === "result")
      ];
    const name = operand?.name;
    const writes = (instruction.effects ?? []).flatMap((effect) =>
      effect.kind === "write" && effect.target.name === name ? effect : [],
    );
    const written: Expression | undefined =
      writes.length === 1 && !writes[0].guard ? writes[0].value : undefined;
    if (
      written?.type === shape.type &&
      !isComparison(shape.op) &&
      operand.kind === "register" &&
      placementOf(model, operand).clears
    )
      return Extension.Zero;
    if (!written || !isApply(written, Op.SExt, Op.ZExt) || written.type !== model.word) continue;
    if (written.inputs[0].type > (isComparison(shape.op) ? 1 : shape.type)) continue;
    return written.op === Op.SExt ? Extension.Sign : Extension.Zero;
  }
  return Extension.Any;
}
