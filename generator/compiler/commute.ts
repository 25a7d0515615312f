/** Finds the instruction that gives the same result as a two-address one when its two inputs change places. */
import { isCommutative, Op } from "../../backend/target/operations.ts";
import { type Expression, nodesOf } from "../language/tree.ts";
import type { Instruction, Model } from "../model/model.ts";
import { follows, maskOf } from "./conditions.ts";
import { Logic } from "./logic.ts";
import { isApply, negated, same, simplify } from "./simplify.ts";

/** Its operands are then a result that is also read, and a register of the same class. */
export function commutedOf(instruction: Instruction, model: Model): Instruction | undefined {
  const value = resultOf(instruction);
  if (value?.kind !== "apply") return undefined;
  const [tied, other] = instruction.operands;
  const isPair = (inputs: readonly Expression[]): boolean =>
    inputs.length === 2 &&
    [tied, other].every(({ name }) =>
      inputs.some((input) => input.kind === "variable" && input.name === name),
    );
  // Which NaN an operation passes on is open.
  if (isCommutative(value.op) || value.op === Op.FAdd || value.op === Op.FMul)
    return isPair(value.inputs) ? instruction : undefined;
  if (
    value.op !== Op.Select ||
    !isPair(value.inputs.slice(1)) ||
    nodesOf(value.inputs[0]).some(({ kind }) => kind === "variable")
  )
    return undefined;
  const logic = new Logic();
  const wanted = logic.formulaOf(negated(value.inputs[0]));
  return model.instructions.find((candidate) => {
    const its = candidate.operands[0]?.name === tied.name && resultOf(candidate);
    return (
      its &&
      isApply(its, Op.Select) &&
      follows(maskOf(candidate.condition), maskOf(instruction.condition)) &&
      [1, 2].every((arm) => same(its.inputs[arm], value.inputs[arm])) &&
      wanted !== undefined &&
      logic.formulaOf(its.inputs[0]) === wanted
    );
  });
}

/** What a two-address instruction writes, if that is all that compiled code takes from it. */
function resultOf({ operands, effects = [] }: Instruction): Expression | undefined {
  const [tied, other] = operands;
  if (operands.length !== 2 || tied.kind !== "register" || other.kind !== "register") return undefined;
  if (tied.access !== "inout" || other.access !== "in" || tied.class !== other.class) return undefined;
  const [main, ...rest] = effects.filter(
    (effect) => effect.kind !== "write" || effect.target.kind === "variable",
  );
  return main?.kind === "write" && !main.guard && rest.length === 0 ? simplify(main.value) : undefined;
}
