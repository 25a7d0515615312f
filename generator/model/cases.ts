/** A meaning that is read once for each of an instruction's `cases`, with that case's types and numbers. */
import { Op } from "../../backend/target/operations.ts";
import { I1, parseType } from "../../backend/target/types.ts";
import { typeEffects } from "../language/effects.ts";
import { parseExpression, parseStatements } from "../language/parser.ts";
import { apply, constant, type Effect, type Expression } from "../language/tree.ts";
import { typeExpression, type Binding, type Scope } from "../language/typer.ts";
import { memoised } from "../memo.ts";
import { bigintOf, identifierOf } from "../read/scalars.ts";
import { entriesOf, type Text } from "../read/values.ts";
import type { Description } from "./instructions.ts";

/** Instructions share the cases of their format. */
const testOf = memoised((text: Text) => parseExpression(text));

/** In any other case the instruction traps. */
export function effectsByCase(does: Text, cases: Description["cases"], scope: Scope): Effect[] {
  const statements = parseStatements(does);
  if (cases === undefined) return typeEffects(statements, scope);
  const { span } = does;
  let any: Expression | undefined;
  const effects = cases.flatMap((row) => {
    const test = typeExpression(testOf(row.if), scope, I1);
    any = any ? apply(Op.Or, I1, [any, test], span) : test;
    const columns = entriesOf(row).flatMap(([name, value]): [string, Binding][] => {
      if (name.text === "if") return [];
      const type = parseType(value.text);
      return [
        [identifierOf(name), type ? { kind: "type", type } : { kind: "parameter", value: bigintOf(value) }],
      ];
    });
    return typeEffects(statements, scope.with(columns), test);
  });
  const guard = any && apply(Op.Xor, I1, [any, constant(I1, 1n, span)], span);
  return [...effects, { kind: "event", event: "trap", guard, span }];
}
