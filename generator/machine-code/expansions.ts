/** Code that sends the steps of an expansion to an `ExpansionSink`. */
import { booleanCode, signedCode, unsignedCode, type LeafCode } from "../emit/expression.ts";
import { Identifiers } from "../emit/identifiers.ts";
import type { Expression } from "../language/tree.ts";
import { fixedValue } from "../model/arguments.ts";
import type { Alias } from "../model/machine-code.ts";
import type { Argument, Operand, Step } from "../model/model.ts";
import type { Catalogue } from "./catalogue.ts";

/** The body of a function of `from` and `out`. `alias` is given if the steps are its own. */
export function expanderBody(
  steps: readonly Step[],
  operands: readonly Operand[],
  catalogue: Catalogue,
  alias?: Alias,
): string[] {
  const identifiers = new Identifiers("camel", ["from", "out", "foldInteger"]);
  const passed = [...(alias?.again ?? []), ...steps.flatMap((step) => step.arguments)];
  const labels = new Set(passed.flatMap((argument) => (argument.kind === "label" ? [argument.name] : [])));
  const positionOf = (name: string): number => operands.findIndex((operand) => operand.name === name);
  const leaf: LeafCode = (node) => `out.numberAt(from, ${positionOf("name" in node ? node.name : "")})`;

  const argumentCode = (argument: Argument, operand: Operand): string => {
    if (argument.kind === "register") return `.value(${catalogue.register(argument.register)})`;
    if (argument.kind === "variable") return `.copy(from, ${positionOf(argument.name)})`;
    if (argument.kind === "symbol")
      return `.copy(from, ${positionOf(argument.name)}, ${catalogue.operator(argument.operator)})`;
    if (argument.kind === "label")
      return `.address(${identifiers.of(argument.name)}, ${catalogue.operator(argument.operator)})`;
    if (argument.kind !== "constant" || operand.kind !== "immediate")
      throw new Error(`an expansion passes a ${argument.kind}`);
    const fixed = fixedValue(argument.value, operand.immediate);
    if (fixed !== undefined && Number.isSafeInteger(Number(fixed))) return `.value(${fixed})`;
    return `.exact(${(operand.immediate.signed ? signedCode : unsignedCode)(argument.value, leaf)})`;
  };
  const call = (opcode: string, all: readonly Argument[], wanted: readonly Operand[]): string =>
    `out.begin(${opcode})${all.map((argument, position) => argumentCode(argument, wanted[position])).join("")}`;
  const define = (names: readonly string[]): string[] =>
    names.filter((name) => labels.has(name)).map((name) => `out.label(${identifiers.of(name)});`);
  return [
    ...[...labels].map((name) => `const ${identifiers.of(name)} = out.newLabel();`),
    ...(alias?.again ? [`${call(catalogue.opcode(alias), alias.again, operands)}.endAsAny();`] : []),
    ...steps.flatMap(({ instruction, arguments: all, labels: before }) => [
      ...define(before),
      `${call(catalogue.opcode(instruction), all, instruction.operands)}.end();`,
    ]),
    ...define(["end"]),
  ];
}

/** The body of a function of `from`. */
export function guardBody(guard: Expression, operands: readonly Operand[]): string[] {
  const leaf: LeafCode = (node) =>
    `exactValue(from, ${operands.findIndex(({ name }) => "name" in node && name === node.name)})`;
  return [`return ${booleanCode(guard, leaf)};`];
}
