/** Algebra on meanings, so that rules follow from what an instruction computes and not from how that is written. */
import { isFoldable } from "../../backend/target/fold.ts";
import { isIntegerComparison, Op, oppositeSwapped } from "../../backend/target/operations.ts";
import { bitsOf, I1, isVector, laneCount, laneOf } from "../../backend/target/types.ts";
import { evaluateNode } from "../language/evaluate.ts";
import {
  apply,
  childrenOf,
  constant,
  showExpression,
  transform,
  type Apply,
  type Expression,
} from "../language/tree.ts";
import { splat } from "../language/vectors.ts";

/** `substitute` may replace a leaf. The result is equal to the input. */
export function simplify(
  root: Expression,
  substitute: (leaf: Expression) => Expression = (leaf) => leaf,
): Expression {
  return transform(root, (node) => (childrenOf(node).length === 0 ? substitute(node) : simplifyNode(node)));
}

export function same(a: Expression, b: Expression): boolean {
  return a === b || (a.type === b.type && showExpression(a) === showExpression(b));
}

export function isApply<T extends Op>(
  node: Expression,
  ...ops: readonly T[]
): node is Apply & { readonly op: T } {
  return node.kind === "apply" && ops.includes(node.op as T);
}

export function isValue(node: Expression, value: bigint): boolean {
  if (node.kind === "apply" && node.op === Op.Splat) return isValue(node.inputs[0], value);
  return node.kind === "constant" && node.value === BigInt.asUintN(bitsOf(node.type), value);
}

export function negated(condition: Expression): Expression {
  return simplifyNode(apply(Op.Xor, I1, [condition, constant(I1, 1n, condition.span)], condition.span));
}

function simplifyNode(node: Expression): Expression {
  const children = childrenOf(node);
  if (children.every((child) => child.kind === "constant")) {
    const value = evaluateNode(
      node,
      children.map((child) => child.value),
    );
    if (value !== undefined) return constant(node.type, value, node.span);
  }
  if (node.kind === "slice" && node.value.kind === "slice")
    return { ...node, value: node.value.value, low: node.low + node.value.low };
  if (node.kind === "slice" && isApply(node.value, Op.Concat)) {
    const [high, low] = node.value.inputs;
    const [value, from] = node.low >= low.type ? [high, node.low - low.type] : [low, node.low];
    if (from + node.type <= value.type)
      return node.type === value.type ? value : simplifyNode({ ...node, value, low: from });
  }
  return (node.kind === "apply" && simplifyApply(node)) || node;
}

/** Arithmetic on numbers that stand in every lane. */
function foldedSplat(node: Apply): Expression | undefined {
  const lanes = node.inputs.flatMap((input) =>
    isApply(input, Op.Splat) && input.inputs[0].kind === "constant" ? input.inputs : [],
  );
  if (lanes.length !== 2 || !isFoldable(node.op) || isIntegerComparison(node.op)) return undefined;
  return splat(node.type, simplify({ ...node, type: laneOf(node.type), inputs: lanes }));
}

function simplifyApply(node: Apply): Expression | undefined {
  const folded = isVector(node.type) ? foldedSplat(node) : undefined;
  if (folded !== undefined) return folded;
  const { op, type, span } = node;
  const [a, b, c] = node.inputs;
  const without = (identity: bigint): Expression | undefined =>
    isValue(b, identity) ? a : isValue(a, identity) ? b : undefined;
  switch (op) {
    case Op.Add:
      return without(0n);
    case Op.Or:
      return same(a, b) ? a : without(0n);
    case Op.And:
      return same(a, b) || isValue(a, 0n) ? a : isValue(b, 0n) ? b : without(-1n);
    case Op.Mul:
      return without(1n);
    case Op.Xor:
      if (type === I1 && isValue(b, 1n)) return opposite(a);
      return same(a, b) && !isVector(type) ? constant(type, 0n, span) : without(0n);
    case Op.Sub:
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
    case Op.Rotl:
    case Op.Rotr:
      return isValue(b, 0n) ? a : undefined;
    case Op.Select:
      if (a.kind === "constant" && (a.type === I1 || a.value === 0n)) return a.value === 0n ? c : b;
      // Otherwise it has a bit for each lane.
      if (isVector(type))
        return a.kind === "constant" && BigInt.asIntN(laneCount(type), a.value) === -1n ? b : undefined;
      return isValue(b, 1n) && isValue(c, 0n)
        ? type === I1
          ? a
          : apply(Op.ZExt, type, [a], span)
        : undefined;
    case Op.ZExt:
      return isApply(a, Op.ZExt) ? { ...node, inputs: a.inputs } : undefined;
    case Op.Concat:
      return isValue(a, 0n) ? apply(Op.ZExt, type, [b], span) : undefined;
    case Op.CopySign:
      if (same(a, b)) return a;
      if (isApply(b, Op.FNeg) && same(a, b.inputs[0])) return b;
      return isValue(b, 0n) ? apply(Op.FAbs, type, [a], span) : undefined;
    default:
      return undefined;
  }
}

function opposite(condition: Expression): Expression | undefined {
  if (condition.kind !== "apply") return undefined;
  const { op, inputs, span } = condition;
  if (op === Op.Xor && isValue(inputs[1], 1n)) return inputs[0];
  if (!isIntegerComparison(op)) return undefined;
  return apply(oppositeSwapped(op), I1, op === Op.Eq || op === Op.Ne ? inputs : inputs.toReversed(), span);
}
