/** What a call in an expansion or a pattern passes for one operand. */
import { fail, nearestMatch, type Span } from "../../backend/diagnostics.ts";
import { bitsOf } from "../../backend/target/types.ts";
import { evaluate, evaluateNode } from "../language/evaluate.ts";
import type { Syntax } from "../language/parser.ts";
import { childrenOf, constant, nodesOf, transform, type Expression } from "../language/tree.ts";
import { typeExpression, type Scope } from "../language/typer.ts";
import { Text } from "../read/values.ts";
import type { Context } from "./context.ts";
import { requireFit } from "./immediates.ts";
import type {
  Argument,
  Immediate,
  ImmediateOperand,
  Instruction,
  Operand,
  RegisterOperand,
} from "./model.ts";

const MAX_NODES = 10_000;

export type Call = Extract<Syntax, { kind: "call" }>;

export function calleeOf({ name, span }: Call, context: Context): Instruction {
  return context.instructions.get(
    new Text(name, { ...span, end: Math.min(span.end, span.start + name.length) }),
  );
}

/** Pairs each of the operands at `positions` with its input. Only those with a default may lack one. */
export function pairInputs(
  call: Call,
  operands: readonly Operand[],
  positions: readonly number[],
): Map<number, Syntax | undefined> {
  const inputs = withPartsSpelt(
    call,
    positions.map((position) => operands[position]),
  );
  const optional = (operand: Operand): boolean =>
    operand.kind === "immediate" && operand.immediate.default !== undefined;
  const needed = positions.findLastIndex((position) => !optional(operands[position])) + 1;
  if (inputs.length < needed || inputs.length > positions.length) {
    const names = positions.map((position) => operands[position].name);
    fail(
      call.span,
      `${call.name}() takes ${names.length === 0 ? "nothing" : names.join(", ")}, but is given ${call.inputs.length}`,
    );
  }
  return new Map(positions.map((position, index) => [position, inputs[index]]));
}

/** A call passes either each part of its composites, or for each a name that stands for all its parts. */
function withPartsSpelt({ inputs }: Call, operands: readonly Operand[]): readonly Syntax[] {
  const wholes = operands.filter(({ partOf }) => !partOf?.index);
  if (inputs.length !== wholes.length) return inputs;
  return inputs.flatMap((input, index) => {
    const { parts = [], name } = wholes[index].partOf?.composite ?? {};
    if (parts.length < 2) return input;
    if (input.kind !== "name")
      fail(input.span, `expected the name of an operand or variable that is ${name}`);
    return parts.map((part) => ({ ...input, name: `${input.name}.${part.name}` }));
  });
}

/** A register named outright, if `syntax` is one. */
export function namedRegister(
  syntax: Syntax,
  operand: RegisterOperand | undefined,
  scope: Scope,
  context: Context,
): Argument | undefined {
  if (syntax.kind !== "name" || scope.find(syntax.name)?.kind !== "register") return undefined;
  const register = context.registers.get(new Text(syntax.name, syntax.span));
  if (operand !== undefined && !operand.class.registers.includes(register)) {
    fail(syntax.span, `'${operand.name}' is in ${operand.class.name}, which does not hold ${syntax.name}`);
  }
  return { kind: "register", register };
}

/** An expression whose only variables are `constants`, with its fixed parts computed. */
export function requireConstant(value: Expression, constants: (name: string) => boolean): Expression {
  // Generated code repeats a shared part at each use.
  const sizes = new Map<Expression, number>();
  for (const node of nodesOf(value)) {
    const size = childrenOf(node).reduce((sum, child) => sum + (sizes.get(child) ?? 0), 1);
    if (size > MAX_NODES)
      fail(value.span, `this has more than ${MAX_NODES} parts once its functions are spelt out`);
    sizes.set(node, size);
    if (node.kind === "constant" || node.kind === "apply" || node.kind === "slice") continue;
    if (node.kind === "variable" && constants(node.name)) continue;
    fail(node.span, `${"name" in node ? `'${node.name}'` : "this"} is not a constant`);
  }
  return transform(value, foldNode);
}

/** Computes what depends on parameters alone, such as `xlen == 32`. */
function foldNode(node: Expression): Expression {
  const inputs = childrenOf(node).map((child) => (child.kind === "constant" ? child.value : undefined));
  const value =
    inputs.length > 0 && inputs.every((input) => input !== undefined)
      ? evaluateNode(node, inputs)
      : undefined;
  return value === undefined ? node : constant(node.type, value, node.span);
}

/** The number that `value` gives an immediate, if it has no variables. */
export function fixedValue(value: Expression, { signed }: Immediate): bigint | undefined {
  if (nodesOf(value).some(({ kind }) => kind === "variable")) return undefined;
  const bits = evaluate(value, ({ span }) => fail(span, "floats cannot be computed here"));
  return signed ? BigInt.asIntN(bitsOf(value.type), bits) : bits;
}

export interface Names {
  readonly scope: Scope;
  /** How a name may fill an immediate other than as a number. */
  addressKind(name: string): "symbol" | "label" | "variable" | undefined;
  isConstant(name: string): boolean;
}

/** `syntax` is undefined where the call leaves the operand to its default. */
export function immediateArgument(
  syntax: Syntax | undefined,
  operand: ImmediateOperand,
  names: Names,
  at: Span,
): Argument {
  const { immediate } = operand;
  const { scope } = names;
  const named =
    syntax?.kind === "name" && scope.find(syntax.name)?.kind !== "variable"
      ? immediate.names.get(syntax.name)
      : undefined;
  if (syntax === undefined || named !== undefined) {
    return {
      kind: "constant",
      value: constant(scope.word, named ?? immediate.default ?? 0n, syntax?.span ?? at),
    };
  }
  const called = syntax.kind === "call" && syntax.name.startsWith("%") ? syntax.name : undefined;
  const operator =
    called &&
    (immediate.operators.find((each) => each.slice(1).replaceAll("@", "_") === called.slice(1)) ?? called);
  const [inner, extra] = syntax.kind === "call" && operator ? syntax.inputs : [syntax];
  const kind = inner?.kind === "name" && !extra ? names.addressKind(inner.name) : undefined;
  if (kind === "variable" && operator === undefined && inner.kind === "name")
    return { kind, name: inner.name };
  if (kind === undefined && operator !== undefined)
    fail(syntax.span, `${operator}() takes one symbol or label`);
  if (kind !== undefined && inner.kind === "name") {
    if (!immediate.operators.includes(operator ?? "")) {
      fail(
        syntax.span,
        `'${operand.name}' is a ${immediate.name}, which has no relocation for ${operator ?? "a bare symbol"}`,
        operator === undefined
          ? { fix: "list one without an operator; for a pseudo-instruction, that of a data word will do" }
          : nearestMatch(operator, immediate.operators),
      );
    }
    return { kind: kind === "label" ? kind : "symbol", name: inner.name, operator };
  }
  const value = requireConstant(typeExpression(syntax, scope), (name) => names.isConstant(name));
  const number = fixedValue(value, immediate);
  if (number !== undefined) requireFit(number, immediate, syntax.span);
  return { kind: "constant", value };
}
