/** The shapes of machine IR for an expression that gives or takes a vector. */
import { isComparison, isConversion, leavesVector, Op } from "../../backend/target/operations.ts";
import { bitsOf, isInteger, isVector, laneOf, NO_TYPE, type Type } from "../../backend/target/types.ts";
import { isShift } from "../language/builtins.ts";
import type { Apply, Expression } from "../language/tree.ts";
import type { Operation, Shape } from "./rules.ts";
import { hasUsualRounding, isOpenWhen, operation, type Shaper } from "./shapes.ts";
import { isApply, isValue } from "./simplify.ts";

export function involvesVector(node: Expression): boolean {
  return node.kind === "apply" && (isVector(node.type) || isVector(node.inputs[0].type));
}

export function vectorShapes(node: Apply, shaper: Shaper, word: Type): Shape[] {
  const { op, type, inputs } = node;
  const [a, b, c] = inputs;
  const isTooWide = (scalar: Type): boolean => isInteger(scalar) && scalar > word;
  if (!hasUsualRounding(node) || [type, ...inputs.map((input) => input.type)].some(isTooWide)) return [];
  // Machine IR reinterprets vectors with no instruction, so what is reinterpreted may be anything.
  if (op === Op.Bitcast) return isVector(type) && isVector(a.type) ? shaper.whole(a) : [];
  if (op === Op.Select && !isVector(a.type)) return [];
  if (op === Op.Select && isOpenWhen(a, c, true)) return shaper.whole(c);
  if (op === Op.Select && isOpenWhen(a, b, false)) return shaper.whole(b);
  const isMasked =
    isShift(op) && isApply(b, Op.And) && isValue(b.inputs[1], BigInt(bitsOf(laneOf(type)) - 1));
  // Scalars are computed apart from vectors, so a rule gains nothing by looking into them.
  const choices = (isMasked ? [a, b.inputs[0]] : inputs).map((input) =>
    shaper.whole(input).filter(({ kind }) => isVector(input.type) || kind !== "operation"),
  );
  const own = isComparison(op) || leavesVector(op) ? a.type : type;
  return choices
    .reduce<Shape[][]>((all, shapes) => all.flatMap((so) => shapes.map((shape) => [...so, shape])), [[]])
    .map((chosen) => operation(op, own, chosen, isConversion(op) ? a.type : NO_TYPE));
}

/** All zeros and all ones are constants in their own right. */
export function asVectorRoot(shape: Operation): Operation {
  const [input] = shape.inputs;
  const isPlain =
    shape.op === Op.Splat && input.kind === "literal" && (input.value === 0n || input.value === -1n);
  return isPlain ? operation(Op.Constant, shape.type, [{ ...input, type: shape.type }]) : shape;
}
