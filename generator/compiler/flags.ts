/**
 * Derives branches from pairs of instructions: one that sets flags from its operands, and one that branches on
 * them. The flags' meanings are put into the branch's condition, and the pair gives a rule for the comparison
 * that this is equal to, however its carries and overflows were written.
 */
import { Extension } from "../../backend/target/legalization.ts";
import { branchOn, Op } from "../../backend/target/operations.ts";
import { I1, integerType } from "../../backend/target/types.ts";
import { apply, constant, expressionsOf, nodesOf, type Expression } from "../language/tree.ts";
import type { Argument, Instruction, Model, Operand } from "../model/model.ts";
import { isReachable, isReliedOn } from "./classes.ts";
import { both } from "./conditions.ts";
import { Logic, type Formula } from "./logic.ts";
import type { Leaf, Rule, Shape } from "./rules.ts";
import { operation } from "./shapes.ts";
import { simplify } from "./simplify.ts";

const COMPARISONS = [Op.Eq, Op.Ne, Op.Ult, Op.Ule, Op.Slt, Op.Sle];
const TARGET = "target'";

export function flagRules(model: Model): Rule[] {
  const branches = model.instructions.filter((instruction) => flagTestOf(instruction) !== undefined);
  if (branches.length === 0) return [];
  // One that only compares is better than one that also overwrites a register.
  const writesOf = ({ operands }: Instruction): number =>
    operands.reduce(
      (sum, operand) =>
        sum + (isInput(operand) ? (operand.kind === "register" && operand.access === "inout" ? 2 : 0) : 1),
      0,
    );
  const setters = model.instructions
    .filter((instruction) => setsFlags(instruction, model))
    .sort((a, b) => writesOf(a) - writesOf(b));
  return setters.flatMap((setter) => {
    const logic = new Logic();
    const comparisons = comparisonsOf(setter, model, logic);
    return branches.flatMap((branch) => {
      const condition = conditionAfter(setter, flagTestOf(branch) as Expression, model);
      const formula = condition && logic.formulaOf(condition);
      const found = formula === undefined ? undefined : comparisons.get(formula);
      return found ? ruleFor(setter, branch, found, model) : [];
    });
  });
}

function isInput(operand: Operand): boolean {
  return operand.kind === "immediate" || operand.access === "in" || operand.access === "inout";
}

/** The condition of an instruction that does nothing but branch on named registers. */
function flagTestOf({ operands, effects }: Instruction): Expression | undefined {
  const [jump] = effects?.length === 1 ? effects : [];
  if (
    jump?.kind !== "jump" ||
    jump.target.kind !== "variable" ||
    operands.length !== 1 ||
    operands[0].kind !== "immediate"
  )
    return undefined;
  return jump.guard;
}

function setsFlags({ operands, effects = [], atomic }: Instruction, model: Model): boolean {
  const inputs = operands.filter(isInput);
  const nodes = nodesOf(...effects.flatMap(expressionsOf));
  const named = effects.flatMap((effect) =>
    effect.kind === "write" && effect.target.kind === "register" ? effect.target.name : [],
  );
  return (
    atomic === undefined &&
    named.length > 0 &&
    !named.some((name) => isReliedOn(model, name)) &&
    effects.every(({ kind, guard }) => kind === "write" && guard === undefined) &&
    !nodes.some(({ kind }) => kind === "load") &&
    inputs.length <= 2 &&
    inputs.some(({ kind }) => kind === "register") &&
    operands.every((operand) =>
      operand.kind === "immediate"
        ? !operand.immediate.relative
        : operand.type === model.word && isReachable(model, operand),
    )
  );
}

/** `test` in terms of the setter's operands. Undefined if it reads a flag that the setter leaves as it was. */
function conditionAfter(
  { effects = [] }: Instruction,
  test: Expression,
  model: Model,
): Expression | undefined {
  const registerNamed = (name: string): Model["registers"][number] | undefined =>
    model.registers.find((register) => register.name === name);
  const condition = simplify(test, (leaf) => {
    if (leaf.kind !== "register") return leaf;
    const units = registerNamed(leaf.name)?.units ?? [];
    const last = effects.findLast(
      (effect) =>
        effect.kind === "write" &&
        effect.target.kind === "register" &&
        registerNamed(effect.target.name)?.units.some((unit) => units.includes(unit)),
    );
    if (last?.kind !== "write") return leaf;
    if (last.target.name === leaf.name) return last.value;
    const part = registerNamed(last.target.name)?.parts.find(({ register }) => register.name === leaf.name);
    return part
      ? {
          kind: "slice",
          value: last.value,
          low: part.index.offset,
          type: integerType(part.index.bits),
          span: leaf.span,
        }
      : leaf;
  });
  return nodesOf(condition).some(({ kind }) => kind === "register") ? undefined : condition;
}

interface Comparison {
  readonly op: Op;
  readonly inputs: readonly Shape[];
}

/** Every comparison of the setter's inputs with each other, or of its only input with zero. */
function comparisonsOf(
  { operands, span }: Instruction,
  { word }: Model,
  logic: Logic,
): Map<Formula, Comparison> {
  const sides = operands.filter(isInput).map((operand): [Expression, Shape] => {
    const { name } = operand;
    const leaf: Leaf =
      operand.kind === "register"
        ? { kind: "register", name, type: word }
        : { kind: "constant", name, type: word, immediate: operand.immediate };
    return [{ kind: "variable", name, type: word, span }, leaf];
  });
  if (sides.length === 1) sides.push([constant(word, 0n, span), { kind: "literal", value: 0n, type: word }]);
  const comparisons = new Map<Formula, Comparison>();
  for (const order of [sides.toReversed(), sides]) {
    for (const op of COMPARISONS) {
      const formula = logic.formulaOf(
        apply(
          op,
          I1,
          order.map(([expression]) => expression),
          span,
        ),
      );
      if (formula !== undefined) comparisons.set(formula, { op, inputs: order.map(([, shape]) => shape) });
    }
  }
  return comparisons;
}

function ruleFor(
  setter: Instruction,
  branch: Instruction,
  { op, inputs }: Comparison,
  { word }: Model,
): Rule {
  const argumentFor = (operand: Operand, index: number): Argument => {
    const input: Argument = { kind: "variable", name: operand.name };
    const output: Argument = { kind: "temporary", index };
    if (operand.kind === "register" && operand.access === "inout") return { kind: "tied", input, output };
    return isInput(operand) ? input : output;
  };
  const [field] = branch.operands;
  const target: Leaf = {
    kind: "block",
    name: TARGET,
    type: word,
    immediate: field.kind === "immediate" ? field.immediate : undefined,
  };
  return {
    origin: "derived",
    span: branch.span,
    inherited: false,
    condition: both(setter.condition, branch.condition),
    shape: operation(branchOn(op), word, [...inputs, target]),
    guard: undefined,
    steps: [
      { instruction: setter, arguments: setter.operands.map(argumentFor), labels: [], span: setter.span },
      { instruction: branch, arguments: [{ kind: "variable", name: TARGET }], labels: [], span: branch.span },
    ],
    value: undefined,
    extension: Extension.Any,
  };
}
