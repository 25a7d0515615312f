/**
 * Selection rules: a shape of generic operations, and the instructions that stand for it.
 *
 * A rule must refine its shape. Given any register contents, with garbage above the bits that the shape reads,
 * and any constants that pass the guard, its steps must leave the shape's value in the low bits of the result
 * and have the shape's effect on memory and on `pc`. Nothing is asked where an operation in the shape leaves its
 * result open: a shift by the width or more, a division by zero or of the least number by -1, a conversion of a
 * NaN or of a float out of range, and the payload of a NaN. Code addresses are multiples of the code alignment,
 * and control registers hold what the ABIs assume. If `extension` is set, the bits above the result must be
 * filled that way.
 */
import { Diagnostics, type Span } from "../../backend/diagnostics.ts";
import type { Extension } from "../../backend/target/legalization.ts";
import { operationName, type Op } from "../../backend/target/operations.ts";
import { NO_TYPE, typeName, type Type } from "../../backend/target/types.ts";
import { banksIn } from "../banks/words.ts";
import { showExpression, type Expression } from "../language/tree.ts";
import type { Argument, Composite, Condition, Immediate, Model, Step } from "../model/model.ts";
import { deriveRules } from "./derive.ts";
import { flagRules } from "./flags.ts";
import { withoutExposing } from "./late.ts";
import { checkWritten, rankRules, withoutShadowed } from "./rank.ts";
import { writtenRules } from "./written.ts";

/**
 * An instruction of machine IR with its inputs, as `backend/target/operations.ts` lists them. A `Select` tests
 * whether its first input is not zero. `Call` also sets the link register, and `Return` jumps to it; where
 * the ABI has none, they push and pop the address.
 */
export interface Operation {
  readonly kind: "operation";
  readonly op: Op;
  readonly type: Type;
  readonly source: Type;
  readonly inputs: readonly Shape[];
}

/** An operand, of which the low bits of `type` are read. A name that stands twice is the same operand. */
export interface Leaf {
  readonly kind: "register" | "constant" | "symbol" | "block";
  readonly name: string;
  readonly type: Type;
  /** The field that a constant, or the distance to a block or a symbol, must fit. */
  readonly immediate?: Immediate;
  /** For a word that is spread over the parts of an address. Steps name them `name.part`. */
  readonly composite?: Composite;
}

/** `value` is signed, except that `true` is 1. */
export interface Literal {
  readonly kind: "literal";
  readonly value: bigint;
  readonly type: Type;
}

export type Shape = Operation | Leaf | Literal;

export interface Rule {
  readonly origin: "derived" | "written";
  /** The pattern, or the instruction that it was derived from. */
  readonly span: Span;
  readonly inherited: boolean;
  readonly condition: Condition;
  readonly shape: Operation;
  /** A test on the constants. */
  readonly guard: Expression | undefined;
  readonly steps: readonly Step[];
  /** The result, if no step writes it. */
  readonly value: Argument | undefined;
  readonly extension: Extension;
}

/** All the rules of a target, in the order in which they are tried. */
export function rulesOf(model: Model, diagnostics: Diagnostics): Rule[] {
  const plain = [...writtenRules(model, diagnostics), ...deriveRules(model)];
  const rules = rankRules([...plain, ...withoutExposing(model, plain, flagRules(model))]);
  const byBanks = new Map<string, Rule[]>();
  for (const rule of rules) {
    const banks = banksIn(rule, model);
    if (byBanks.get(banks)?.push(rule) === undefined) byBanks.set(banks, [rule]);
  }
  for (const rivals of byBanks.values()) checkWritten(rivals, diagnostics);
  const kept = new Set([...byBanks.values()].flatMap(withoutShadowed));
  const all = rules.filter((rule) => kept.has(rule));
  lastFound.set(model, all);
  return all;
}

const lastFound = new WeakMap<Model, readonly Rule[]>();

/** The same, for those that leave reporting to others. */
export function knownRulesOf(model: Model): readonly Rule[] {
  return lastFound.get(model) ?? rulesOf(model, new Diagnostics());
}

/** A shape and all that is in it, parents first. */
export function partsOf(shape: Shape): Shape[] {
  return shape.kind === "operation" ? [shape, ...shape.inputs.flatMap(partsOf)] : [shape];
}

/** `sext.i64.i8` */
export function showOperation(op: Op, type: Type, source: Type): string {
  return [operationName(op), ...[type, source].filter((each) => each !== NO_TYPE).map(typeName)].join(".");
}

export function showShape(shape: Shape): string {
  if (shape.kind === "literal") return String(shape.value);
  if (shape.kind === "operation") {
    return `${showOperation(shape.op, shape.type, shape.source)}(${shape.inputs.map(showShape).join(", ")})`;
  }
  return shape.kind === "register" ? shape.name : `${shape.name}: ${shape.immediate?.name ?? shape.kind}`;
}

export function showArgument(argument: Argument): string {
  switch (argument.kind) {
    case "variable":
      return argument.name;
    case "result":
      return "result";
    case "temporary":
      return `t${argument.index}`;
    case "tied":
      return `${showArgument(argument.output)}=${showArgument(argument.input)}`;
    case "register":
      return argument.register.printed;
    case "constant":
      return showExpression(argument.value);
    default:
      return argument.operator ? `${argument.operator}(${argument.name})` : argument.name;
  }
}

export function showSteps(steps: readonly Step[]): string {
  const show = ({ instruction, arguments: all, labels, mode }: Step): string =>
    [
      ...(mode ? [mode.name] : labels).map((label) => `${label}:`),
      instruction.name,
      all.map(showArgument).join(", "),
    ]
      .join(" ")
      .trimEnd();
  return steps.map(show).join("; ");
}

export function showCondition({ requires, unless }: Condition): string {
  return [...requires.map(({ name }) => name), ...unless.map(({ name }) => `!${name}`)].join(" ");
}

export function showRule({ shape, guard, steps, value }: Rule): string {
  const output = [showSteps(steps), value && showArgument(value)].filter(Boolean).join("; ");
  return `${showShape(shape)}${guard ? ` if ${showExpression(guard)}` : ""} -> ${output}`;
}
