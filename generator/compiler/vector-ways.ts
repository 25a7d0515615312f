/** The ways to carry out operations on whole vector registers. Without one, an operation is done a lane at a time. */
import { BY_CONSTANT, Way } from "../../backend/target/legalization.ts";
import { Op } from "../../backend/target/operations.ts";
import {
  asInteger,
  bitsOf,
  I1,
  I64,
  integerType,
  isFloat,
  isVector,
  LANE_TYPES,
  laneCount,
  laneOf,
  NO_TYPE,
  vectorType,
  type Type,
} from "../../backend/target/types.ts";
import { BY_SCALAR } from "../../backend/target/vectors.ts";
import { isShift } from "../language/builtins.ts";
import { childrenOf, nodesOf, operationType, type Expression } from "../language/tree.ts";
import type { Model } from "../model/model.ts";
import { accepts } from "./rank.ts";
import { commonRewrites, type Rewrite } from "./rewrites.ts";
import type { Rule, Shape } from "./rules.ts";
import { task, type Candidate, type Task } from "./ways.ts";

/** The type at which vector registers are copied and spilled: the first of the widest that a class holds. */
export function vectorOf({ classes, bigEndian }: Model): Type | undefined {
  const held = bigEndian
    ? []
    : classes.flatMap(({ types }) => types.map(({ type }) => type).filter(isVector));
  return held.sort((a, b) => bitsOf(b) - bitsOf(a))[0];
}

/** The tasks that a rule does although it takes only some operands: positions, or amounts that all lanes share. */
export function partialTasksOf({ shape: { op, type, inputs }, guard, steps }: Rule): Task[] {
  const last = inputs.at(-1);
  const names = new Set(
    inputs.slice(0, -1).flatMap((input) => (input.kind === "register" ? input.name : [])),
  );
  if (!isVector(type) || guard !== undefined || last === undefined || names.size !== inputs.length - 1)
    return [];
  const takesBelow = (shape: Shape, limit: number): boolean =>
    shape.kind === "literal"
      ? limit === 1 && shape.value === 0n
      : shape.kind === "constant" && accepts(shape, 0n) && accepts(shape, BigInt(limit - 1));
  if (op === Op.Lane || op === Op.SetLane || op === Op.SlideDown || op === Op.SlideUp)
    return takesBelow(last, laneCount(type)) ? [task(op, type)] : [];
  // One instruction needs no vector register to spare, and so can make a constant after allocation.
  if (op === Op.Splat)
    return last.kind === "register" && steps.length === 1 ? [task(op, type, BY_CONSTANT)] : [];
  if (isShift(op) && last.kind === "register") return [task(op, type, BY_CONSTANT)];
  if (op === Op.Permute) return last.kind === "constant" ? [task(op, type, BY_CONSTANT)] : [];
  if (!isShift(op) || last.kind !== "operation" || last.op !== Op.Splat) return [];
  const [amount] = last.inputs;
  if (amount.kind === "register") return [task(op, type, BY_SCALAR), task(op, type, BY_CONSTANT)];
  return takesBelow(amount, bitsOf(laneOf(type))) ? [task(op, type, BY_CONSTANT)] : [];
}

/** A rewrite of scalars that stays within one width holds for each lane. */
export function vectorCandidates(model: Model, rules: readonly Rule[]): [Task, Candidate][] {
  const vector = vectorOf(model);
  if (vector === undefined) return [];
  const full = (lane: Type): Type => vectorType(bitsOf(vector) / bitsOf(lane), lane);
  // A rule for a bitwise operation serves whatever its lanes are.
  const bitwise =
    rules.find(({ shape }) => shape.op === Op.And && isVector(shape.type))?.shape.type ?? vector;
  return LANE_TYPES.filter((lane) => bitsOf(lane) < bitsOf(vector)).flatMap((lane): [Task, Candidate][] => {
    const rewrites = commonRewrites().filter(
      (rewrite) =>
        rewrite.on !== "extension" &&
        (rewrite.op < Op.And || rewrite.op > Op.Xor) &&
        rewrite.appliesTo(lane, I64),
    );
    const widened = isFloat(lane) || lane === I64 ? [] : [Op.Shl, Op.LShr];
    return [
      ...rewrites.flatMap((rewrite) =>
        (isShift(rewrite.op) ? [NO_TYPE, BY_CONSTANT] : [NO_TYPE]).flatMap((amount): [Task, Candidate][] => {
          const candidate = laneWise(rewrite, lane, amount, full, bitwise);
          return candidate ? [[task(rewrite.op, full(lane), amount), candidate]] : [];
        }),
      ),
      ...widened.map((op): [Task, Candidate] => [
        task(op, full(lane), BY_CONSTANT),
        {
          way: Way.Widen,
          wider: full(integerType(2 * lane)),
          cost: 1.5,
          needs: [task(op, full(integerType(2 * lane)), BY_CONSTANT), task(Op.And, bitwise)],
        },
      ]),
    ];
  });
}

function laneWise(
  rewrite: Rewrite,
  lane: Type,
  amount: Type,
  full: (lane: Type) => Type,
  bitwise: Type,
): Candidate | undefined {
  const nodes = nodesOf(rewrite.at(lane, NO_TYPE).into);
  const staysInLane = (node: Expression): boolean =>
    node.kind !== "slice" &&
    [lane, asInteger(lane), I1].includes(node.type) &&
    (node.kind !== "apply" || (node.op !== Op.ZExt && node.op !== Op.SExt));
  if (!nodes.every(staysInLane)) return undefined;
  const varying = new Set<Expression>();
  for (const node of nodes) {
    const isInput = node.kind === "variable" && (node.name !== "b" || amount === NO_TYPE);
    if (isInput || childrenOf(node).some((child) => varying.has(child))) varying.add(node);
  }
  const needs = [...varying].flatMap((node): Task[] => {
    if (node.kind !== "apply" || node.op === Op.Bitcast) return [];
    const type = full(operationType(node) === I1 ? asInteger(lane) : operationType(node));
    if (node.op === Op.Select) return [Op.And, Op.Xor, Op.Or].map((op) => task(op, bitwise));
    if (node.op >= Op.And && node.op <= Op.Xor) return [task(node.op, bitwise)];
    return [task(node.op, type, isShift(node.op) && !varying.has(node.inputs[1]) ? BY_CONSTANT : NO_TYPE)];
  });
  return { way: Way.Rewrite, rewrite, cost: 0.05, needs };
}
