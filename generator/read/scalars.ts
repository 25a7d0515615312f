/** What scalars stand for: numbers, flags, choices, names and ranges of names. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import { I128 } from "../../backend/target/types.ts";
import { parseExpression } from "../language/parser.ts";
import { constantValue, Scope, type Binding } from "../language/typer.ts";
import { plainOf, Text } from "./values.ts";

const MAX_RANGE = 4096;
const MAX_NAME = 64;

/** The parameters and columns that `text` may name. */
export function constantsOf(text: Text): [string, Binding][] {
  return [...text.constants].map(([name, value]) => [name, { kind: "parameter", value }]);
}

/** A number, or an expression of numbers, parameters and columns. */
export function bigintOf(text: Text): bigint {
  if (/^(0|[1-9]\d{0,18}|0x[\da-f]{1,16})$/.test(text.text)) return BigInt(text.text);
  return constantValue(parseExpression(text), new Scope(I128, new Map(constantsOf(text))));
}

export function integerOf(text: Text, min = 0, max = 0x7fff_ffff): number {
  const value = bigintOf(text);
  if (value < min || value > max) fail(text.span, `expected a number from ${min} to ${max}, found ${value}`);
  return Number(value);
}

export function powerOfTwoOf(text: Text): number {
  const value = integerOf(text, 1, 1 << 30);
  if ((value & (value - 1)) !== 0) fail(text.span, `${value} is not a power of two`);
  return value;
}

/** The value of a `when`. */
export function holds(text: Text | undefined): boolean {
  return text === undefined || flagOf(text) || (plainOf(text) !== "false" && bigintOf(text) !== 0n);
}

export function flagOf(text: Text | undefined): boolean {
  return text !== undefined && plainOf(text) === "true";
}

/** One of `choices`; the first if there is no text. */
export function choiceOf<const T extends string>(text: Text | undefined, choices: readonly T[]): T {
  if (text === undefined) return choices[0];
  return (
    choices.find((choice) => choice === text.text) ??
    fail(
      text.span,
      `expected ${choices.map((choice) => `'${choice}'`).join(" or ")}, found '${text.text}'`,
      nearestMatch(text.text, choices),
    )
  );
}

/** Names go into generated code, file names and assembly as they are, so they hold nothing that needs quoting. */
export function nameOf({ text, span }: Text): string {
  if (/^\w[\w.-]*$/.test(text) && text.length <= MAX_NAME && text !== "__proto__") return text;
  const reference = /\$\{?(\w+)/.exec(text)?.[1];
  fail(span, `'${text.slice(0, MAX_NAME)}' cannot be a name`, {
    fix:
      reference === undefined
        ? `use up to ${MAX_NAME} letters, digits, '_', '.' and '-'`
        : `no parameter or column is called '${reference}'`,
  });
}

/** A name that expressions can use. */
export function identifierOf(text: Text): string {
  if (/^[A-Za-z_][\w.]*$/.test(nameOf(text))) return text.text;
  fail(text.span, `an expression could not name '${text.text}'`, {
    fix: "start with a letter, and use no '-'",
  });
}

/** A word of assembly, such as a mnemonic or a printed register. */
export function wordOf({ text, span }: Text): string {
  if (/^[\w.$%@+-]{1,64}$/.test(text)) return text;
  fail(span, `'${text}' cannot be a word of assembly`, { fix: "use letters, digits and _ . $ % @ + -" });
}

/** Spells out ranges such as `x0..x31` and `f15..f10`. */
export function expandRanges(items: readonly Text[] | undefined): Text[] {
  let count = 0;
  return (items ?? []).flatMap((item) => {
    if (!item.text.includes("..")) return [item];
    const range = /^(.*?)(\d+)(\D*)\.\.\1(\d+)\3$/.exec(item.text);
    if (range === null)
      fail(item.span, `'${item.text}' is not a range`, {
        fix: "its ends differ in one number, as in r0..r15",
      });
    const [, prefix, from, suffix, to] = range;
    const distance = Number(to) - Number(from);
    if (!(Math.abs(distance) < MAX_RANGE)) fail(item.span, `a range may have at most ${MAX_RANGE} names`);
    if ((count += Math.abs(distance)) > 2 * MAX_RANGE)
      fail(item.span, `the ranges of a list may have at most ${2 * MAX_RANGE} names`);
    const digits = from.length === to.length && (from[0] === "0" || to[0] === "0") ? from.length : 0;
    return Array.from({ length: Math.abs(distance) + 1 }, (_, step) => {
      const number = String(Number(from) + step * Math.sign(distance)).padStart(digits, "0");
      return new Text(`${prefix}${number}${suffix}`, item.span);
    });
  });
}
