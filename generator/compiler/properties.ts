/** The properties of an instruction that follow from its meaning. */
import { Trait } from "../../backend/target/compiler.ts";
import { Op } from "../../backend/target/operations.ts";
import { bytesOf } from "../../backend/target/types.ts";
import { expressionsOf, nodesOf, showExpression, type Expression } from "../language/tree.ts";
import type { Instruction, Model, Register } from "../model/model.ts";
import { follows, maskOf } from "./conditions.ts";
import { Logic } from "./logic.ts";
import { isApply, negated, same, simplify } from "./simplify.ts";

export interface Properties {
  readonly traits: number;
  readonly reads: readonly Register[];
  readonly writes: readonly Register[];
  /** The positions of a register operand and an immediate of which only the sum matters. */
  readonly sum: { readonly base: number; readonly offset: number } | undefined;
  /** If every access to memory starts at that sum, the size of the largest; or 0. */
  readonly accessBytes: number;
  readonly inverse: Instruction | undefined;
}

export function propertiesOf(instruction: Instruction, model: Model): Properties {
  const { effects } = instruction;
  const nodes = nodesIn(instruction);
  const has = (kind: string): boolean => effects?.some((effect) => effect.kind === kind) ?? false;
  const sum = sumOf(instruction, nodes);
  const [only] = effects?.length === 1 ? effects : [];
  const traits =
    (nodes.some(({ kind }) => kind === "load") ? Trait.Loads : 0) |
    (has("store") ? Trait.Stores : 0) |
    (has("jump") ? Trait.Branches : 0) |
    (effects === undefined || has("event") || instruction.atomic !== undefined ? Trait.SideEffects : 0) |
    (sum &&
    only?.kind === "write" &&
    !only.guard &&
    isApply(only.value, Op.Add) &&
    only.value.inputs.every(({ kind }) => kind === "variable")
      ? Trait.AddsOffset
      : 0);
  return {
    traits,
    reads: implicitReadsOf(instruction, model),
    writes: implicitWritesOf(instruction, model),
    sum,
    accessBytes: sum ? accessBytesOf(instruction, nodes, sum.base) : 0,
    inverse: inverseOf(instruction, model),
  };
}

function nodesIn({ effects = [] }: Instruction): Expression[] {
  return nodesOf(...effects.flatMap(expressionsOf));
}

function registersNamed(names: readonly string[], model: Model): Register[] {
  return names.length === 0
    ? []
    : model.registers.filter(({ name, constant }) => constant === undefined && names.includes(name));
}

export function implicitReadsOf(instruction: Instruction, model: Model): Register[] {
  return registersNamed(
    nodesIn(instruction).flatMap((node) => (node.kind === "register" ? node.name : [])),
    model,
  );
}

export function implicitWritesOf({ effects = [], clobbers }: Instruction, model: Model): Register[] {
  const written = effects.flatMap((effect) =>
    effect.kind === "write" && effect.target.kind === "register" ? effect.target.name : [],
  );
  return registersNamed([...written, ...clobbers.map(({ name }) => name)], model);
}

function sumOf({ operands }: Instruction, nodes: readonly Expression[]): Properties["sum"] {
  const positionOf = (node: Expression): number =>
    node.kind === "variable" ? operands.findIndex(({ name }) => name === node.name) : -1;
  for (const node of nodes) {
    const positions = isApply(node, Op.Add) ? node.inputs.map(positionOf) : [];
    const base = positions.find((at) => operands[at]?.kind === "register" && operands[at].access === "in");
    const offset = positions.find(
      (at) =>
        operands[at]?.kind === "immediate" &&
        !operands[at].immediate.relative &&
        !operands[at].immediate.nonzero,
    );
    if (base === undefined || offset === undefined) continue;
    const mentions = nodes.filter((other) => positions.includes(positionOf(other)));
    if (mentions.length === 2) return { base, offset };
  }
  return undefined;
}

function accessBytesOf(
  { operands, effects = [] }: Instruction,
  nodes: readonly Expression[],
  base: number,
): number {
  const accesses = [
    ...nodes.flatMap((node) => (node.kind === "load" ? { address: node.address, type: node.type } : [])),
    ...effects.flatMap((effect) =>
      effect.kind === "store" ? { address: effect.address, type: effect.value.type } : [],
    ),
  ];
  const isSum = (address: Expression): boolean =>
    isApply(address, Op.Add) &&
    address.inputs.some((input) => input.kind === "variable" && input.name === operands[base].name);
  return accesses.every(({ address }) => isSum(address))
    ? Math.max(0, ...accesses.map(({ type }) => bytesOf(type)))
    : 0;
}

function inverseOf(branch: Instruction, model: Model): Instruction | undefined {
  const guardOf = ({ effects }: Instruction): Expression | undefined =>
    effects?.length === 1 && effects[0].kind === "jump" ? effects[0].guard : undefined;
  const layoutOf = ({ operands, effects = [], clobbers }: Instruction): string =>
    [
      ...operands.map(
        (operand) =>
          `${operand.name} ${operand.kind === "register" ? `${operand.class.name} ${operand.access}` : operand.immediate.name}`,
      ),
      ...effects.map((effect) => (effect.kind === "jump" ? showExpression(effect.target) : "")),
      ...clobbers.map(({ name }) => name),
    ].join();
  const guard = guardOf(branch);
  if (guard === undefined) return undefined;
  const wanted = negated(simplify(guard));
  const logic = new Logic();
  // Comparisons of operands are told apart by their form; only conditions on flags need more.
  const formula = branch.operands.length === 1 ? logic.formulaOf(wanted) : undefined;
  return model.instructions.find((other) => {
    const test = guardOf(other);
    if (test === undefined || !follows(maskOf(other.condition), maskOf(branch.condition))) return false;
    if (layoutOf(other) !== layoutOf(branch)) return false;
    return formula === undefined ? same(simplify(test), wanted) : logic.formulaOf(test) === formula;
  });
}
