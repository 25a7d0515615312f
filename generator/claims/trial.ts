/** Tries a claim on values. */
import type { Diagnostic } from "../../backend/diagnostics.ts";
import { bitsOf, bytesOf, I1, isFloat, typeName } from "../../backend/target/types.ts";
import type { Expression } from "../language/tree.ts";
import type { Model } from "../model/model.ts";
import { Evaluation } from "../semantics/evaluation.ts";
import { Sampler } from "../semantics/samples.ts";
import { FloatUnit, isNan } from "../semantics/softfloat.ts";
import type { Claim } from "./claim.ts";

/** Values for a claim's unknowns, by name, and for the bytes of memory that matter, by address. */
export interface Inputs {
  readonly values: ReadonlyMap<string, bigint>;
  readonly memory: Map<bigint, bigint>;
}

export interface Trials {
  /** How many sets of inputs met the claim's conditions. */
  readonly count: number;
  readonly mistake: Diagnostic | undefined;
}

/** For each set of inputs wanted, so many may be drawn that do not meet the conditions. */
const PATIENCE = 4;

/** Tries up to `wanted` seeded sets of inputs, and stops at the first that shows a mistake. */
export function tryClaim(claim: Claim, model: Model, wanted: number): Trials {
  const sampler = new Sampler(claim.text);
  let count = 0;
  for (let drawn = 0; count < wanted && drawn < PATIENCE * wanted; drawn++) {
    const values = new Map(
      claim.unknowns.map(({ variable: { name, type }, sample }) => [
        name,
        BigInt.asUintN(bitsOf(type), sample(sampler)),
      ]),
    );
    const verdict = tryInputs(claim, model, { values, memory: new Map() }, sampler);
    if (typeof verdict === "object") return { count, mistake: verdict };
    if (verdict === "holds") count++;
  }
  return { count, mistake: undefined };
}

/** Memory that `inputs` says nothing of comes from `sampler`. */
export function tryInputs(
  claim: Claim,
  model: Model,
  inputs: Inputs,
  sampler = new Sampler(""),
): Diagnostic | "holds" | "inapplicable" {
  const { bigEndian, word, execution } = model;
  const { values, memory } = inputs;
  const shown = new Map<string, string>();
  const load = ({ type }: Expression, address: bigint): bigint => {
    const count = bytesOf(type);
    const fresh = sampler.value(type);
    let value = 0n;
    for (let index = 0; index < count; index++) {
      const [place, shift] = [
        BigInt.asUintN(word, address + BigInt(index)),
        BigInt(8 * (bigEndian ? count - 1 - index : index)),
      ];
      if (!memory.has(place)) memory.set(place, BigInt.asUintN(8, fresh >> shift));
      value |= (memory.get(place) ?? 0n) << shift;
    }
    shown.set(`mem${8 * count}[0x${address.toString(16)}]`, show({ type }, value));
    return value;
  };
  const evaluation = new Evaluation((node, [address]) => {
    if (node.kind !== "variable") return load(node, address);
    const value = values.get(node.name) ?? 0n;
    shown.set(node.name, show(node, value));
    return value;
  }, new FloatUnit(execution.floats));

  if (!claim.given.every((condition) => evaluation.of(condition) === 1n)) return "inapplicable";
  if (claim.unfinished !== undefined && evaluation.of(claim.unfinished) === 1n) return "inapplicable";
  for (const check of claim.checks) {
    const { what, found, expected, anyNan } = check;
    const [actual, ...allowed] = [found, ...expected].map((node) => evaluation.of(node));
    if (
      allowed.some(
        (value) => value === actual || (anyNan && isNan(found.type, value) && isNan(found.type, actual)),
      )
    )
      continue;
    // A second look, at this check alone, tells which inputs matter to it.
    if (claim.checks.length > 1 || claim.given.length > 0)
      return tryInputs({ ...claim, given: [], unfinished: undefined, checks: [check] }, model, inputs);
    const settings = [...shown].map(([name, value]) => `${name} = ${value}`);
    return {
      severity: "error",
      span: claim.span,
      message: `this ${claim.origin === "common" ? "rewrite" : "rule"} is wrong: ${claim.text}`,
      notes: [
        ...(settings.length > 0 ? [{ text: `with ${settings.join(", ")}` }] : []),
        {
          text: `${what} is ${show(found, actual)}, but must be ${allowed.map((value) => show(found, value)).join(" or ")}`,
        },
      ],
    };
  }
  return "holds";
}

function show({ type }: Pick<Expression, "type">, value: bigint): string {
  if (type === I1) return value === 0n ? "false" : "true";
  const digits = `0x${value.toString(16)}`;
  if (isFloat(type)) return `${typeName(type)} ${digits}`;
  const signed = BigInt.asIntN(bitsOf(type), value);
  return value < 10n
    ? `${value}`
    : signed > -0x10000n && signed < 0x10000n
      ? `${digits} (${signed})`
      : digits;
}
