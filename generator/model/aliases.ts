/** Other spellings of instructions: aliases in assembly, and short forms in machine code. */
import { fail } from "../../backend/diagnostics.ts";
import { I1 } from "../../backend/target/types.ts";
import { parseExpression, parseStatements, type Statement } from "../language/parser.ts";
import { typeExpression } from "../language/typer.ts";
import { flagOf, identifierOf } from "../read/scalars.ts";
import { entriesOf, spanOf, Text } from "../read/values.ts";
import { calleeOf, fixedValue, requireConstant } from "./arguments.ts";
import type { Context } from "./context.ts";
import { allOf } from "./features.ts";
import { anyWord, fromStart } from "./immediates.ts";
import { encodingOf, mostBytes, readCondition, syntaxOf, withFormat } from "./instructions.ts";
import type { Alias, ShortForm } from "./machine-code.ts";
import type { Operand, Step } from "./model.ts";
import { mnemonicOf, placeholdersOf, readWithParts, readOperands, readSyntax } from "./operands.ts";
import { callOf, Expansion, inputsOf } from "./steps.ts";
import { abandon, buildAll, mapAll, together } from "./table.ts";

export function buildShortForms(context: Context): ShortForm[] {
  const table = context.table("shortForms", "short form", (own, entry): ShortForm => {
    const { name } = entry;
    const keys = withFormat(own, context);
    const means = keys.means instanceof Text ? [keys.means] : (keys.means ?? []);
    if (means.length === 0 || keys.does || keys.expand)
      fail(name.span, `the short form '${name.text}' needs 'means', and neither 'does' nor 'expand'`);
    const operands = readOperands(keys.operands, true, context);
    const [condition, syntax = abandon(), encoding = abandon(), meanings] = together(
      () => readCondition(keys, entry, context),
      () => syntaxOf(keys, name, operands),
      () => encodingOf(keys, own, name, operands, context),
      () =>
        mapAll(means, (text) => {
          const steps = new Expansion(text, operands, context).steps();
          if (!isReversible(steps, operands)) {
            fail(
              text.span,
              "a short form means one real instruction, given each of its operands as it is, registers and numbers",
            );
          }
          return steps[0];
        }),
    );
    for (const { instruction, span } of meanings) {
      if (instruction.bytes <= mostBytes(encoding, operands, span))
        fail(span, `'${name.text}' is no shorter than '${instruction.name}'`);
    }
    return {
      name: identifierOf(name),
      span: name.span,
      mnemonic: mnemonicOf(syntax),
      condition: allOf(condition, meanings[0].instruction.condition),
      operands: fromStart(operands, encoding.bytes),
      syntax,
      encoding,
      meanings,
    };
  });
  return table.all();
}

export function buildAliases(context: Context): Alias[] {
  return buildAll(context.spec.aliases, context.diagnostics, (keys, entry): Alias => {
    const mnemonic = keys.syntax.text.split(/\s/)[0];
    const statements = parseStatements(keys.means).filter(({ kind }) => kind !== "label");
    const recurs =
      statements.length > 0 &&
      callOf(statements[0]).call.name === mnemonic &&
      !context.instructions.has(mnemonic);
    const declared = new Map(entriesOf(keys.with).map(([name, kind]) => [name.text, kind]));
    const operands = mapAll(placeholdersOf(keys.syntax), (name): Operand | Operand[] => {
      const kind = declared.get(name.text);
      const head = { name: identifierOf(name), span: name.span };
      if (kind?.text === "constant")
        return { ...head, kind: "immediate", immediate: anyWord(context.word, kind.span) };
      if (kind) return readWithParts(name, kind, true, context);
      return { ...inferOperand(name, statements.slice(recurs ? 1 : 0), context), ...head };
    }).flat();
    const syntax = readSyntax(keys.syntax, mnemonic, operands);
    for (const [name] of entriesOf(keys.with)) {
      if (!operands.some((operand) => (operand.partOf ?? operand).name === name.text))
        fail(name.span, `'${name.text}' is not in the syntax`);
    }
    const expansion = new Expansion(keys.means, operands, context);
    const [first, ...rest] = expansion.statements;
    const [condition, guard, again, steps] = together(
      () => context.conditionOf(entry, keys),
      () =>
        keys.if &&
        requireConstant(typeExpression(parseExpression(keys.if), expansion.scope, I1), (name) =>
          expansion.isConstant(name),
        ),
      () => (recurs ? expansion.argumentsOf(first, asCallee(operands)) : undefined),
      () => expansion.steps(recurs ? rest : undefined),
    );
    const printable = !recurs && !guard && isReversible(steps, operands);
    const isSolvable = !recurs && canSolve(steps, operands);
    if (keys.print && flagOf(keys.print) && !printable && !isSolvable) {
      fail(
        keys.print.span,
        `only an alias for one real instruction can be printed, and all its operands but one, of at most ${MAX_TRIED} values, must be passed as they are`,
      );
    }
    return {
      span: spanOf(keys),
      mnemonic,
      condition: allOf(condition, ...steps.map(({ instruction }) => instruction.condition)),
      operands,
      syntax,
      guard,
      again,
      steps,
      printed: keys.print === undefined ? printable : flagOf(keys.print),
    };
  });
}

/** An alias calls itself as it would an instruction that writes its first operand. */
function asCallee(operands: readonly Operand[]): { operands: Operand[]; inputs: number[] } {
  const assigned = operands[0]?.kind === "register";
  return {
    operands: operands.map((operand, index) =>
      operand.kind === "register" ? { ...operand, access: index === 0 ? "out" : "in" } : operand,
    ),
    inputs: [...operands.keys()].slice(assigned ? 1 : 0),
  };
}

/** The first operand that is given `name` as it is. */
function inferOperand(name: Text, statements: readonly Statement[], context: Context): Operand {
  for (const statement of statements) {
    const callee = calleeOf(callOf(statement).call, context);
    for (const [position, syntax] of inputsOf(statement, callee)) {
      if (syntax?.kind !== "name" || syntax.name !== name.text) continue;
      const operand = callee.operands[position];
      const plain = { ...operand, partOf: undefined };
      return plain.kind === "register" ? { ...plain, access: "in", early: false } : plain;
    }
  }
  fail(name.span, `nothing tells what kind of operand '${name.text}' is`, { fix: "say so under 'with'" });
}

/** Whether the operands can be read back from the one instruction that `steps` make. */
function isReversible(steps: readonly Step[], operands: readonly Operand[]): boolean {
  if (steps.length !== 1 || steps[0].instruction.encoding === undefined) return false;
  const [{ instruction, arguments: passed }] = steps;
  const plain = passed.every((argument, position) => {
    const operand = instruction.operands[position];
    if (argument.kind === "constant")
      return operand.kind === "immediate" && fixedValue(argument.value, operand.immediate) !== undefined;
    return argument.kind === "variable" || argument.kind === "register";
  });
  return (
    plain &&
    operands.every(({ name }) =>
      passed.some((argument) => argument.kind === "variable" && argument.name === name),
    )
  );
}

const MAX_TRIED = 64;

/** Whether the operands can be found from the one instruction by trying every value of at most one. */
function canSolve(steps: readonly Step[], operands: readonly Operand[]): boolean {
  if (steps.length !== 1 || steps[0].instruction.encoding === undefined) return false;
  const [{ arguments: passed }] = steps;
  const [hidden, other] = operands.filter(
    ({ name }) => !passed.some((each) => each.kind === "variable" && each.name === name),
  );
  const isSmall = hidden?.kind === "immediate" && hidden.immediate.max - hidden.immediate.min < MAX_TRIED;
  return (
    other === undefined && (hidden === undefined || isSmall) && passed.every((each) => !("operator" in each))
  );
}
