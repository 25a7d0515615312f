/** Peepholes: runs of instructions, and what may take their place once registers are allocated. */
import { fail } from "../../backend/diagnostics.ts";
import { I1 } from "../../backend/target/types.ts";
import { parseExpression, parseStatements } from "../language/parser.ts";
import { nodesOf } from "../language/tree.ts";
import { typeExpression } from "../language/typer.ts";
import { spanOf, type Text } from "../read/values.ts";
import { calleeOf, requireConstant } from "./arguments.ts";
import type { Context } from "./context.ts";
import { allOf } from "./features.ts";
import type { Operand, Peephole, Step } from "./model.ts";
import { callOf, Expansion, inputsOf } from "./steps.ts";
import { buildAll, mapAll } from "./table.ts";

/** A peephole is proved for every way in which its variables can share registers, so they must be few. */
const MAX_REGISTERS = 5;

export function buildPeepholes(context: Context): Peephole[] {
  return buildAll(context.spec.peepholes, context.diagnostics, (keys, entry): Peephole => {
    const variables = variablesOf(keys.match, context);
    if (variables.filter(({ kind }) => kind === "register").length > MAX_REGISTERS)
      fail(keys.match.span, `a peephole may have at most ${MAX_REGISTERS} variables for registers`);
    const matcher = new Expansion(keys.match, variables, context, "peephole");
    const match = matcher.steps();
    const into = new Expansion(keys.into, variables, context, "peephole").steps();
    [...match, ...into].forEach(requireStraight);
    for (const { arguments: all, span } of match) {
      if (
        all.some(
          (each) => each.kind === "constant" && nodesOf(each.value).some(({ kind }) => kind === "variable"),
        )
      )
        fail(span, "a match takes only names and numbers", {
          fix: "name this operand, and test it under 'if'",
        });
    }
    const guard =
      keys.if &&
      requireConstant(typeExpression(parseExpression(keys.if), matcher.scope, I1), (name) =>
        matcher.isConstant(name),
      );
    const condition = allOf(
      context.conditionOf(entry, keys),
      ...into.map(({ instruction }) => instruction.condition),
    );
    const apart = mapAll(
      keys.apart,
      ({ text, span }) =>
        variables.find(({ name, kind }) => name === text && kind === "register") ??
        fail(span, `'${text}' is not a variable for a register in the match`),
    );
    return { span: spanOf(keys), condition, apart, variables, match, guard, into };
  });
}

/** Each name that is no register is a variable, like the first operand that it fills. */
function variablesOf(match: Text, context: Context): Operand[] {
  const scope = context.scopeOf(match);
  const variables = new Map<string, Operand>();
  for (const statement of parseStatements(match)) {
    const instruction = calleeOf(callOf(statement).call, context);
    for (const [position, syntax] of inputsOf(statement, instruction)) {
      const operand = instruction.operands[position];
      if (syntax?.kind !== "name" || scope.find(syntax.name) || variables.has(syntax.name)) continue;
      if (operand.kind === "immediate" && operand.immediate.names.has(syntax.name)) continue;
      variables.set(syntax.name, { ...operand, name: syntax.name, span: syntax.span, partOf: undefined });
    }
  }
  return [...variables.values()];
}

function requireStraight({ instruction: { name, effects, atomic }, labels, span }: Step): void {
  if (
    labels.length > 0 ||
    atomic ||
    !effects ||
    effects.some(({ kind }) => kind === "jump" || kind === "event")
  )
    fail(
      span,
      `a peephole cannot hold '${name}' here: it takes instructions that only compute, load or store`,
    );
}
