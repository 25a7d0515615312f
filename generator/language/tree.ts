/** The typed tree of the spec language, in which meanings, patterns and rewrites are all written. */
import { hash } from "node:crypto";
import type { Span } from "../../backend/diagnostics.ts";
import { isComparison, isConversion, Op, operationName } from "../../backend/target/operations.ts";
import { bitsOf, I1, typeName, type Type } from "../../backend/target/types.ts";
import { memoised } from "../memo.ts";

interface Node {
  readonly type: Type;
  readonly span: Span;
}

/** `value` is the unsigned bit pattern. `parameter` is its name, if it was written as one. */
export interface Constant extends Node {
  readonly kind: "constant";
  readonly value: bigint;
  readonly parameter?: string;
}

/**
 * An operand of the instruction, or a variable of the pattern. It reads the low bits of a register, or an
 * immediate wrapped to `type`. A pc-relative operand reads as the address that it refers to.
 */
export interface Variable extends Node {
  readonly kind: "variable";
  readonly name: string;
}

/** A register named outright. */
export interface NamedRegister extends Node {
  readonly kind: "register";
  readonly name: string;
}

/** The address of this instruction, or of the one after it. */
export interface Counter extends Node {
  readonly kind: "pc" | "next";
}

export interface Load extends Node {
  readonly kind: "load";
  readonly address: Expression;
}

/** The bits of `value` from `low` up, as many as `type` has. */
export interface Slice extends Node {
  readonly kind: "slice";
  readonly value: Expression;
  readonly low: number;
}

/**
 * A generic operation from `Op.Add` to `Op.Concat`, never `Op.Trunc`. Integer operations are total, as
 * `foldInteger` defines them, and a shift's amount has the type of what it shifts. Conversions from float to
 * integer saturate, and give zero for a NaN.
 */
export interface Apply extends Node {
  readonly kind: "apply";
  readonly op: Op;
  readonly inputs: readonly Expression[];
  /** A `Rounding`. Without it, conversions to integer round toward zero and all else to nearest. */
  readonly rounding?: Expression;
}

export enum Rounding {
  NearestEven,
  TowardZero,
  Down,
  Up,
  NearestAway,
}

/** A `let` or a function's argument makes one node the child of several. */
export type Expression = Constant | Variable | NamedRegister | Counter | Load | Slice | Apply;

export const EVENTS = ["syscall", "breakpoint", "trap", "fence"] as const;
export type Event = (typeof EVENTS)[number];

export type Action =
  | { readonly kind: "write"; readonly target: Variable | NamedRegister; readonly value: Expression }
  | { readonly kind: "store"; readonly address: Expression; readonly value: Expression }
  | { readonly kind: "jump"; readonly target: Expression }
  | { readonly kind: "event"; readonly event: Event };

/** All expressions of an instruction read the state from before it; then its effects happen in order. */
export type Effect = Action & { readonly guard: Expression | undefined; readonly span: Span };

export function constant(type: Type, value: bigint, span: Span): Constant {
  return { kind: "constant", type, value: BigInt.asUintN(bitsOf(type), value), span };
}

export function apply(op: Op, type: Type, inputs: readonly Expression[], span: Span): Apply {
  return { kind: "apply", op, type, inputs, span };
}

/** A constant's value as machine IR holds it: signed, except that `true` is 1. */
export function signedValue({ type, value }: Constant): bigint {
  return type === I1 ? value : BigInt.asIntN(bitsOf(type), value);
}

export function childrenOf(node: Expression): readonly Expression[] {
  switch (node.kind) {
    case "load":
      return [node.address];
    case "slice":
      return [node.value];
    case "apply":
      return node.rounding === undefined ? node.inputs : [...node.inputs, node.rounding];
    default:
      return [];
  }
}

/** The expressions that an effect reads. */
export function expressionsOf(effect: Effect): Expression[] {
  const guard = effect.guard === undefined ? [] : [effect.guard];
  switch (effect.kind) {
    case "write":
      return [...guard, effect.value];
    case "store":
      return [...guard, effect.address, effect.value];
    case "jump":
      return [...guard, effect.target];
    case "event":
      return guard;
  }
}

/** The effect with each expression that it reads passed through `change`. */
export function mapExpressions(effect: Effect, change: (root: Expression) => Expression): Effect {
  const guard = effect.guard && change(effect.guard);
  switch (effect.kind) {
    case "write":
      return { ...effect, guard, value: change(effect.value) };
    case "store":
      return { ...effect, guard, address: change(effect.address), value: change(effect.value) };
    case "jump":
      return { ...effect, guard, target: change(effect.target) };
    case "event":
      return { ...effect, guard };
  }
}

/** Every distinct node under `roots`, children before parents. */
export function nodesOf(...roots: readonly Expression[]): Expression[] {
  const seen = new Set<Expression>();
  const visit = (node: Expression): void => {
    if (seen.has(node)) return;
    childrenOf(node).forEach(visit);
    seen.add(node);
  };
  roots.forEach(visit);
  return [...seen];
}

/** Rebuilds a tree from the leaves up, passing each rebuilt node through `change`. Sharing is kept. */
export function transform(root: Expression, change: (node: Expression) => Expression): Expression {
  const changed = new Map<Expression, Expression>();
  const visit = (node: Expression): Expression => {
    let result = changed.get(node);
    if (result === undefined) changed.set(node, (result = change(withChildren(node, visit))));
    return result;
  };
  return visit(root);
}

/** The node itself, if none of its children changes. */
function withChildren(node: Expression, change: (child: Expression) => Expression): Expression {
  const before = childrenOf(node);
  const after = before.map(change);
  if (after.every((child, index) => child === before[index])) return node;
  if (node.kind === "load") return { ...node, address: after[0] };
  if (node.kind === "slice") return { ...node, value: after[0] };
  const { inputs } = node as Apply;
  return { ...(node as Apply), inputs: after.slice(0, inputs.length), rounding: after.at(inputs.length) };
}

/** The type that machine IR gives the instruction for a node: a comparison has that of its inputs. */
export function operationType(node: Apply): Type {
  return isComparison(node.op) ? node.inputs[0].type : node.type;
}

const MAX_SHOWN = 8192;
const digests = new WeakMap<Expression, string>();

/**
 * A tree in prefix form with every type spelt out. Equal trees, and only those, print alike. A digest stands for
 * a very long part, as the text can double with each `let`.
 */
export function showExpression(node: Expression): string {
  const text = digests.get(node) ?? spell(node);
  if (text.length <= MAX_SHOWN) return text;
  const digest = `<${hash("sha256", text).slice(0, 32)}>`;
  digests.set(node, digest);
  return digest;
}

function spell(node: Expression): string {
  switch (node.kind) {
    case "constant":
      return String(signedValue(node));
    case "variable":
    case "register":
      return node.name;
    case "pc":
    case "next":
      return node.kind;
    case "load":
      return `load.${typeName(node.type)}(${showExpression(node.address)})`;
    case "slice":
      return `${showExpression(node.value)}[${node.low + bitsOf(node.type) - 1}:${node.low}]`;
    case "apply": {
      const source = isConversion(node.op) ? `.${typeName(node.inputs[0].type)}` : "";
      const inputs = childrenOf(node).map(showExpression).join(", ");
      return `${operationName(node.op)}.${typeName(operationType(node))}${source}(${inputs})`;
    }
  }
}

export function showEffect(effect: Effect): string {
  const action = showAction(effect);
  return effect.guard === undefined ? action : `if ${showExpression(effect.guard)} { ${action} }`;
}

function showAction(action: Action): string {
  switch (action.kind) {
    case "write":
      return `${action.target.name} = ${showExpression(action.value)}`;
    case "store":
      return `store.${typeName(action.value.type)}(${showExpression(action.value)}, ${showExpression(action.address)})`;
    case "jump":
      return `pc = ${showExpression(action.target)}`;
    case "event":
      return `${action.event}()`;
  }
}

/** All the nodes of a meaning, children first. */
export const nodesOfEffects = memoised((effects: readonly Effect[]): readonly Expression[] =>
  nodesOf(...effects.flatMap(expressionsOf)),
);
