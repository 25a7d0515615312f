/** Written patterns: what they match, and the steps that they emit. */
import { fail, nearestMatch, type Span } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import { I1, NO_TYPE, parseType, type Type } from "../../backend/target/types.ts";
import { typeEffects, typeValue } from "../language/effects.ts";
import { MAX_RULE_NODES, suitsRule } from "../language/limits.ts";
import { parseExpression, parseStatements, type Statement, type Syntax } from "../language/parser.ts";
import { apply, type Effect, EVENTS, type Expression, expressionsOf, nodesOf } from "../language/tree.ts";
import { memoryType, typeExpression, type Binding, type Scope } from "../language/typer.ts";
import type { Spec } from "../read/spec.ts";
import { entriesOf, spanOf, type Text } from "../read/values.ts";
import { requireConstant } from "./arguments.ts";
import type { Context } from "./context.ts";
import { Emitter } from "./emitter.ts";
import { ADDRESSING, type Pattern, type PatternVariable } from "./model.ts";
import { buildAll, mapAll, together } from "./table.ts";

/** A variable with the type that it was given, if any. */
type Declared = readonly [variable: PatternVariable, type: Type | undefined];

export function buildPatterns(context: Context): Pattern[] {
  const { spec, diagnostics } = context;
  return buildAll(spec.patterns, diagnostics, (keys, entry): Pattern => {
    const statements = parseStatements(keys.match);
    const outer = context.scopeOf(keys.match);
    const declared = declareVariables(keys, statements, outer, context);
    const scopeWith = (flexible: Type | undefined): Scope =>
      outer.with(
        [...declared].map(([name, [, type]]): [string, Binding] => [
          name,
          { kind: "variable", access: "in", type: type ?? flexible },
        ]),
      );
    const intrinsic = readIntrinsic(statements, keys.gives, scopeWith(undefined), context);
    const match = intrinsic
      ? apply(
          intrinsic.result ? Op.Intrinsic : Op.Perform,
          context.word,
          intrinsic.parameters,
          keys.match.span,
        )
      : readMatch(statements, scopeWith(undefined), keys.match.span);
    const used = nodesOf(...("guard" in match ? expressionsOf(match) : [match]));
    for (const [name] of entriesOf(keys.with)) {
      if (!used.some((node) => node.kind === "variable" && node.name === name.text))
        fail(name.span, `'${name.text}' is not in the match`);
    }
    const variables = new Map([...declared].map(([name, [variable]]) => [name, variable]));
    const scope = scopeWith(context.word);
    const [condition, guard, { steps, value }] = together(
      () => context.conditionOf(entry, keys),
      () =>
        keys.if &&
        requireConstant(
          typeExpression(parseExpression(keys.if), scope, I1),
          (name) => variables.get(name)?.kind === "constant",
        ),
      () =>
        new Emitter(variables, scope, context).emit(
          keys.emit,
          intrinsic ? intrinsic.result !== NO_TYPE : !("guard" in match),
        ),
    );
    return {
      span: spanOf(keys),
      inherited: entry.layer < spec.folders.length - 1,
      condition,
      variables,
      match,
      intrinsic,
      guard,
      steps,
      value,
    };
  });
}

const MAX_INTRINSIC_INPUTS = 3;

function readIntrinsic(
  [first, other]: readonly Statement[],
  gives: Text | undefined,
  scope: Scope,
  context: Context,
): Pattern["intrinsic"] {
  const call = first?.kind === "expression" && other === undefined ? first.value : undefined;
  if (call?.kind !== "call" || !call.name.startsWith("llvm."))
    return gives && fail(gives.span, "'gives' is for a pattern that matches an intrinsic");
  if (call.inputs.length > MAX_INTRINSIC_INPUTS)
    fail(call.span, `an intrinsic may have at most ${MAX_INTRINSIC_INPUTS} inputs`);
  const parameters = call.inputs.map((input) => typeExpression(input, scope));
  const variables = parameters.filter((input) => input.kind === "variable");
  if (new Set(variables.map(({ name }) => name)).size < parameters.length)
    fail(call.span, "each input of an intrinsic must be a variable of its own");
  return { name: call.name, result: gives ? context.typeOf(gives) : NO_TYPE, parameters: variables };
}

function readMatch(statements: readonly Statement[], scope: Scope, span: Span): Expression | Effect {
  const last = statements.at(-1) ?? fail(span, "expected a value or an effect, found nothing");
  const isEvent = (syntax: Syntax): boolean =>
    syntax.kind === "call" && EVENTS.some((event) => event === syntax.name);
  if (last.kind === "expression" && !isEvent(last.value)) return matchable(typeValue(statements, scope));
  const effects = typeEffects(statements, scope);
  if (effects.length !== 1 || effects[0].kind === "write")
    fail(span, "a pattern matches one value, or one store, jump or event");
  expressionsOf(effects[0]).forEach(matchable);
  return effects[0];
}

function matchable(node: Expression): Expression {
  return suitsRule(node)
    ? node
    : fail(node.span, `spelt out, a pattern may have at most ${MAX_RULE_NODES} parts`);
}

/** The variables under `with`, and every other name in the match that nothing declares. */
function declareVariables(
  keys: NonNullable<Spec["patterns"][number]["value"]>,
  statements: readonly Statement[],
  scope: Scope,
  context: Context,
): Map<string, Declared> {
  const { word } = context;
  const declared = new Map(
    mapAll(entriesOf(keys.with), ([name, kind]) => [name.text, readKind(kind, context)] as const),
  );
  const locals = new Set(["pc", "next"]);
  const visit = (syntax: Syntax, variable: PatternVariable = { kind: "register", type: word }): void => {
    if (syntax.kind !== "name") return partsOf(syntax).forEach((part) => visit(part));
    const { name } = syntax;
    if (!declared.has(name) && !locals.has(name) && !scope.find(name) && !parseType(name))
      declared.set(name, [variable, word]);
  };
  const visitStatement = (statement: Statement): void => {
    if (statement.kind === "label") return;
    if (statement.kind === "if") {
      visit(statement.test);
      return [...statement.yes, ...statement.no].forEach(visitStatement);
    }
    if (statement.kind === "assign") visit(statement.target);
    const jumps =
      statement.kind === "assign" && statement.target.kind === "name" && statement.target.name === "pc";
    visit(statement.value, jumps ? { kind: "block" } : undefined);
    if (statement.kind === "let") locals.add(statement.name);
  };
  statements.forEach(visitStatement);
  return declared;
}

function partsOf(syntax: Syntax): readonly Syntax[] {
  switch (syntax.kind) {
    case "call":
      return syntax.inputs;
    case "index":
      return [memoryType(syntax) === undefined ? syntax.base : syntax.high];
    case "unary":
      return [syntax.input];
    case "binary":
      return [syntax.left, syntax.right];
    case "choice":
      return [syntax.test, syntax.yes, syntax.no];
    default:
      return [];
  }
}

// kind = type | ("constant" | immediate) [type] | addressing
function readKind(text: Text, context: Context): Declared {
  const [kind = text, written, extra] = text.pieces(/\S+/g);
  if (kind.text === "constant" || context.immediates.has(kind.text)) {
    if (extra) fail(extra.span, "expected nothing after the type");
    const immediate = kind.text === "constant" ? undefined : context.immediates.get(kind);
    return [{ kind: "constant", immediate }, written && context.typeOf(written)];
  }
  if (context.composites.has(text.text))
    return [{ kind: "register", type: context.word, composite: context.composites.get(text) }, context.word];
  const addressing = ADDRESSING.find((each) => each === text.text);
  if (addressing) return [{ kind: "symbol", addressing }, context.word];
  if (text.text === "ptr" || parseType(text.text))
    return [{ kind: "register", type: context.typeOf(text) }, context.typeOf(text)];
  fail(
    text.span,
    `expected a type, 'constant', a kind of immediate or a way to reach a symbol, found '${text.text}'`,
    nearestMatch(kind.text, ["constant", ...ADDRESSING, ...context.immediates.names()]),
  );
}
