/** The properties of an instruction that follow from its meaning. */
import { Trait } from "../../backend/target/compiler.ts";
import { isCommutative, Op } from "../../backend/target/operations.ts";
import { bytesOf, isFloat, isVector, laneOf } from "../../backend/target/types.ts";
import {
  childrenOf,
  type Effect,
  type Expression,
  expressionsOf,
  nodesOfEffects,
  showEffect,
  showExpression,
} from "../language/tree.ts";
import { memoised } from "../memo.ts";
import type { Instruction, Model, Register, RegisterOperand } from "../model/model.ts";
import { underAssumptions } from "./assumed.ts";
import { follows, maskOf } from "./conditions.ts";
import { Logic } from "./logic.ts";
import { isApply, negated, same, simplify } from "./simplify.ts";
import { isRead } from "../model/operands.ts";

export interface Properties {
  readonly traits: number;
  readonly reads: readonly Register[];
  readonly writes: readonly Register[];
  /** The positions of a register operand and an immediate of which only the sum matters. */
  readonly sum: { readonly base: number; readonly offset: number } | undefined;
  /** If every access to memory starts at that sum, the size of the largest; or 0. */
  readonly accessBytes: number;
  readonly inverse: Instruction | undefined;
  /** The positions of two inputs that can change places, if there are such. The old value of a result counts as one. */
  readonly commutes: readonly number[];
}

export const propertiesOf = memoised(compute);

function compute(instruction: Instruction, model: Model): Properties {
  const effects = instruction.effects && underAssumptions(instruction.effects, model);
  const nodes = nodesOfEffects(effects ?? []);
  const has = (kind: string): boolean => effects?.some((effect) => effect.kind === kind) ?? false;
  const sum = sumOf(instruction, nodes);
  const [only] = effects?.length === 1 ? effects : [];
  const isRelative = instruction.operands.some(
    (operand) => operand.kind === "immediate" && operand.immediate.relative,
  );
  const traits =
    (nodes.some(({ kind }) => kind === "load") ? Trait.Loads : 0) |
    (has("store") ? Trait.Stores : 0) |
    (has("jump") ? Trait.Branches | jumpTraitsOf(instruction, model) : 0) |
    (instruction.delayed ? Trait.Delayed : 0) |
    ((instruction.expansion?.length ?? 0) > 1 ? Trait.Compound : 0) |
    (nodes.some(({ kind }) => kind === "pc" || kind === "next") || isRelative ? Trait.ReadsPc : 0) |
    (nodes.some(mayRaise) ? Trait.RaisesFlags : 0) |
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
    accessBytes: sum ? accessBytesOf({ ...instruction, effects }, nodes, sum.base) : 0,
    inverse: inverseOf(instruction, model),
    commutes: commutingOf(instruction),
  };
}

/** Whether it keeps the address of the next instruction, as a call does. */
export function keepsNext(effect: Effect): boolean {
  return (effect.kind === "write" || effect.kind === "store") && effect.value.kind === "next";
}

function jumpTraitsOf({ effects = [] }: Instruction, { abis }: Model): number {
  if (effects.some(keepsNext)) return Trait.Calls;
  const jumps = effects.filter((effect) => effect.kind === "jump");
  const isLink = (node: Expression): boolean => {
    if (isApply(node, Op.And)) return node.inputs[1].kind === "constant" && isLink(node.inputs[0]);
    const held = node.kind === "load" ? node.address : node;
    return (
      held.kind === "register" &&
      abis.some(
        ({ link, stackPointer }) =>
          held.name === (link ?? stackPointer).name && (node === held) === (link !== undefined),
      )
    );
  };
  return (
    (jumps.some(({ guard }) => !guard) ? Trait.Barrier : 0) |
    (jumps.every(({ target }) => isLink(target)) ? Trait.Returns : 0)
  );
}

function mayRaise(node: Expression): boolean {
  if (node.kind !== "apply" || isApply(node, Op.Select, Op.Bitcast, Op.FNeg, Op.FAbs, Op.CopySign))
    return false;
  return [node, ...node.inputs].some(({ type }) => isFloat(isVector(type) ? laneOf(type) : type));
}

const COMMUTING_FLOATS = [Op.FAdd, Op.FMul, Op.FEq, Op.FUnordered];

/** Which of two NaNs a float operation passes on is left open, as it is in machine IR. */
function commutingOf({ operands, effects }: Instruction): number[] {
  const tied = operands.filter((operand) => operand.kind === "register" && operand.access === "inout");
  const inputs = operands.filter(
    (operand) => operand.kind === "register" && isRead(operand) && !operand.partOf,
  ) as RegisterOperand[];
  const pairs = inputs.flatMap((a, index) =>
    inputs.slice(index + 1).flatMap((b) => (a.class === b.class && a.type === b.type ? [[a, b]] : [])),
  );
  if (effects === undefined || pairs.length === 0) return [];
  const roots = effects.flatMap(expressionsOf);
  const nodes = nodesOfEffects(effects);
  // Equal expressions get equal numbers, whichever way round their operations have their inputs.
  const numbers = new Map<string, number>();
  const numbersUnder = (rename: (name: string) => string): string => {
    const known = new Map<Expression, number>();
    for (const node of nodes) {
      const children = childrenOf(node).map((child) => known.get(child) as number);
      if (
        node.kind === "apply" &&
        (isCommutative(node.op) || COMMUTING_FLOATS.includes(node.op)) &&
        children[0] > children[1]
      )
        children.splice(0, 2, children[1], children[0]);
      const own =
        node.kind === "variable"
          ? rename(node.name)
          : node.kind === "apply"
            ? node.op
            : node.kind === "slice"
              ? node.low
              : children.length === 0 && showExpression(node);
      const key = `${node.kind} ${node.type} ${own} ${children.join()}`;
      known.set(node, numbers.get(key) ?? numbers.set(key, numbers.size).size - 1);
    }
    return roots.map((root) => known.get(root)).join();
  };
  const straight = numbersUnder((name) => name);
  const isKept =
    effects.some((effect) => effect.kind === "write" && effect.guard) ||
    tied.some((each) => each.kind === "register" && each.type < each.class.bits);
  const pair = pairs.find(
    ([a, b]) =>
      !(isKept && tied.includes(a)) &&
      numbersUnder((name) => (name === a.name ? b.name : name === b.name ? a.name : name)) === straight,
  );
  return (pair ?? []).map((each) =>
    tied.includes(each) ? operands.length + tied.indexOf(each) : operands.indexOf(each),
  );
}

function nodesIn({ effects = [] }: Instruction): readonly Expression[] {
  return nodesOfEffects(effects);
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
    effects?.filter(({ guard }) => guard).length === 1
      ? effects.find(({ kind }) => kind === "jump")?.guard
      : undefined;
  const layoutOf = ({ operands, effects = [], clobbers }: Instruction): string =>
    [
      ...operands.map(
        (operand) =>
          `${operand.name} ${operand.kind === "register" ? `${operand.class.name} ${operand.access}` : operand.immediate.name}`,
      ),
      ...effects.map((effect) =>
        effect.kind === "jump" ? showExpression(effect.target) : showEffect(effect),
      ),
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
