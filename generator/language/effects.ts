/** Turns the statements of a meaning into a flat list of guarded effects. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, I1, isVector, typeName } from "../../backend/target/types.ts";
import { bounded } from "./limits.ts";
import type { Statement, Syntax } from "./parser.ts";
import { apply, constant, EVENTS, type Action, type Effect, type Expression } from "./tree.ts";
import { coerce, memoryType, termOf, typeExpression, type Scope } from "./typer.ts";

export function typeEffects(statements: readonly Statement[], outer: Scope, guard?: Expression): Effect[] {
  const effects: Effect[] = [];
  let scope = outer;
  for (const statement of statements) {
    const { span } = statement;
    switch (statement.kind) {
      case "let":
        scope = bind(statement, scope);
        break;
      case "if": {
        const test = typeExpression(statement.test, scope, I1);
        const opposite = apply(Op.Xor, I1, [test, constant(I1, 1n, span)], span);
        const within = (inner: Expression): Expression =>
          guard ? apply(Op.And, I1, [guard, inner], span) : inner;
        effects.push(...typeEffects(statement.yes, scope, within(test)));
        effects.push(...typeEffects(statement.no, scope, within(opposite)));
        break;
      }
      case "assign":
        effects.push({ ...assignment(statement.target, statement.value, scope), guard, span });
        break;
      case "expression":
        effects.push({ ...event(statement.value), guard, span });
        break;
      case "label":
        fail(span, "a meaning cannot hold a label");
    }
  }
  return effects;
}

/** Types `let` statements that end in one expression. */
export function typeValue(
  statements: readonly Statement[],
  outer: Scope,
  expected?: Expression["type"],
): Expression {
  let scope = outer;
  for (const [index, statement] of statements.entries()) {
    const last = index === statements.length - 1;
    if (statement.kind === "expression" && last) return typeExpression(statement.value, scope, expected);
    if (statement.kind !== "let" || last)
      fail(statement.span, "expected 'let' statements and then one value");
    scope = bind(statement, scope);
  }
  fail(undefined, "expected a value, found nothing");
}

function bind({ name, value }: Extract<Statement, { kind: "let" }>, scope: Scope): Scope {
  return scope.with([[name, { kind: "value", term: termOf(value, scope) }]]);
}

function assignment(target: Syntax, value: Syntax, scope: Scope): Action {
  const { span } = target;
  const memory = memoryType(target);
  if (memory !== undefined && target.kind === "index") {
    const stored = typeExpression(value, scope, memory === "flexible" ? undefined : memory);
    if (bitsOf(stored.type) % 8 !== 0) fail(span, `memory cannot hold ${typeName(stored.type)}`);
    return { kind: "store", address: typeExpression(target.high, scope, scope.word), value: stored };
  }
  if (target.kind !== "name") fail(span, "only an output, a register, pc or memory can be assigned");
  const { name } = target;
  const binding = scope.find(name);
  if (binding === undefined) {
    if (name === "pc") return { kind: "jump", target: typeExpression(value, scope, scope.word) };
    fail(span, `unknown name '${name}'`, nearestMatch(name, [...scope.names(), "pc"]));
  }
  if (binding.kind === "register") {
    const { kind, type } = binding;
    return {
      kind: "write",
      target: { kind, name: binding.name, type, span },
      value: typeExpression(value, scope, type),
    };
  }
  if (binding.kind !== "variable" || binding.type === undefined) fail(span, `'${name}' cannot be assigned`);
  if (binding.access === "in") fail(span, `'${name}' is an input`, { fix: "declare it 'out' or 'inout'" });
  const term = termOf(value, scope);
  // A register that holds one kind of vector takes any other that fits.
  const fits =
    isVector(binding.type) && term.type && isVector(term.type) && bitsOf(term.type) <= bitsOf(binding.type);
  const type = (fits && term.type) || binding.type;
  return {
    kind: "write",
    target: { kind: binding.kind, name, type, span },
    value: bounded(coerce(term, type)),
  };
}

function event(syntax: Syntax): Action {
  const name = syntax.kind === "call" && syntax.inputs.length === 0 ? syntax.name : undefined;
  const known = EVENTS.find((candidate) => candidate === name);
  if (known !== undefined) return { kind: "event", event: known };
  fail(syntax.span, "this statement has no effect", {
    fix: `assign it, or use one of ${EVENTS.map((each) => `${each}()`).join(", ")}`,
  });
}
