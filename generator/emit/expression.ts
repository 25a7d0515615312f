/** Compiles pure integer expressions of the spec language to TypeScript over `bigint`. */
import { fail } from "../../backend/diagnostics.ts";
import { isFoldable } from "../../backend/target/fold.ts";
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, I1 } from "../../backend/target/types.ts";
import type { Apply, Expression } from "../language/tree.ts";

/** Code for the `bigint` value of a variable, a register or the program counter. It need not be wrapped. */
export type LeafCode = (leaf: Expression) => string;

/** The value as an unsigned `bigint`. The code may use `Op` and `foldInteger`. */
export function unsignedCode(node: Expression, leaf: LeafCode): string {
  if (node.kind === "constant") return `${node.value > 9n ? `0x${node.value.toString(16)}` : node.value}n`;
  return `BigInt.asUintN(${bitsOf(node.type)}, ${looseCode(node, leaf)})`;
}

export function signedCode(node: Expression, leaf: LeafCode): string {
  if (node.kind === "constant") return looseCode(node, leaf);
  return `BigInt.asIntN(${bitsOf(node.type)}, ${looseCode(node, leaf)})`;
}

// prettier-ignore
const COMPARISONS: ReadonlyMap<Op, string> = new Map([
  [Op.Eq, "==="], [Op.Ne, "!=="], [Op.Ult, "<"], [Op.Ule, "<="], [Op.Slt, "<"], [Op.Sle, "<="],
]);

// prettier-ignore
const WRAPPING: ReadonlyMap<Op, string> = new Map([
  [Op.Add, "+"], [Op.Sub, "-"], [Op.Mul, "*"], [Op.And, "&"], [Op.Or, "|"], [Op.Xor, "^"],
]);

/** The value of an `i1` as a `boolean`. */
export function booleanCode(node: Expression, leaf: LeafCode): string {
  if (node.kind === "constant") return String(node.value !== 0n);
  if (node.kind === "apply") {
    const [a, b] = node.inputs;
    const comparison = COMPARISONS.get(node.op);
    const side = node.op === Op.Ult || node.op === Op.Ule ? unsignedCode : signedCode;
    if (comparison !== undefined) return `${side(a, leaf)} ${comparison} ${side(b, leaf)}`;
    if (node.op === Op.And) return `${booleanCode(a, leaf)} && ${booleanCode(b, leaf)}`;
    if (node.op === Op.Or) return `(${booleanCode(a, leaf)} || ${booleanCode(b, leaf)})`;
  }
  return `${unsignedCode(node, leaf)} !== 0n`;
}

/** Code whose low bits are right, and whose other bits may be anything. */
function looseCode(node: Expression, leaf: LeafCode): string {
  switch (node.kind) {
    case "constant":
      return `${BigInt.asIntN(bitsOf(node.type), node.value)}n`;
    case "slice":
      return node.low === 0
        ? looseCode(node.value, leaf)
        : `(${looseCode(node.value, leaf)} >> ${node.low}n)`;
    case "apply":
      return applyCode(node, leaf);
    case "load":
      return fail(node.span, "memory cannot be read here");
    default:
      return leaf(node);
  }
}

function applyCode(node: Apply, leaf: LeafCode): string {
  const [a, b, c] = node.inputs;
  const loose = (input: Expression): string => looseCode(input, leaf);
  const wrapping = WRAPPING.get(node.op);
  if (wrapping !== undefined) return `(${loose(a)} ${wrapping} ${loose(b)})`;
  if (node.type === I1 && COMPARISONS.has(node.op)) return `BigInt(${booleanCode(node, leaf)})`;
  switch (node.op) {
    case Op.SExt:
      return signedCode(a, leaf);
    case Op.ZExt:
      return unsignedCode(a, leaf);
    case Op.Bitcast:
      return loose(a);
    case Op.Concat:
      return `((${loose(a)} << ${bitsOf(b.type)}n) | ${unsignedCode(b, leaf)})`;
    case Op.Select:
      return `(${booleanCode(a, leaf)} ? ${loose(b)} : ${loose(c)})`;
    default:
      if (!isFoldable(node.op)) fail(node.span, "floats cannot be computed here");
      return `foldInteger(Op.${Op[node.op]}, ${bitsOf(a.type)}, ${loose(a)}, ${b ? loose(b) : "0n"})`;
  }
}
