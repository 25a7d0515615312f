/** Evaluates integer expressions. Values are unsigned bit patterns. */
import { foldInteger, isFoldable } from "../../backend/target/fold.ts";
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, isVector } from "../../backend/target/types.ts";
import { childrenOf, nodesOf, type Expression } from "./tree.ts";

/** Gives a value to the nodes that `evaluateNode` cannot: variables, state, loads and float operations. */
export type Environment = (node: Expression, inputs: readonly bigint[]) => bigint;

export function evaluate(root: Expression, environment: Environment): bigint {
  const values = new Map<Expression, bigint>();
  let value = 0n;
  for (const node of nodesOf(root)) {
    const inputs = childrenOf(node).map((child) => values.get(child) ?? 0n);
    value = evaluateNode(node, inputs) ?? BigInt.asUintN(bitsOf(node.type), environment(node, inputs));
    values.set(node, value);
  }
  return value;
}

/** The value of a node given those of its children, if it is pure integer arithmetic. */
export function evaluateNode(node: Expression, [a, b = 0n, c]: readonly bigint[]): bigint | undefined {
  const bits = bitsOf(node.type);
  if (node.kind === "constant") return node.value;
  if (node.kind === "slice") return BigInt.asUintN(bits, a >> BigInt(node.low));
  if (node.kind !== "apply" || isVector(node.type) || isVector(node.inputs[0].type)) return undefined;
  const inputBits = bitsOf(node.inputs[0].type);
  switch (node.op) {
    case Op.Select:
      return a === 0n ? c : b;
    case Op.SExt:
      return BigInt.asUintN(bits, BigInt.asIntN(inputBits, a));
    case Op.ZExt:
    case Op.Bitcast:
      return a;
    case Op.Concat:
      return (a << BigInt(bits - inputBits)) | b;
    default:
      return isFoldable(node.op) ? foldInteger(node.op, inputBits, a, b) : undefined;
  }
}
