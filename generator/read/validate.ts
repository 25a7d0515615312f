/** Checks a document against specs/schema.json, and words what is wrong. */
import type { ErrorObject } from "ajv";
import { nearestMatch, type Diagnostics } from "../../backend/diagnostics.ts";
import { validate } from "./built/validate.js";
import { entriesOf, isList, isMapping, plainOf, spanOf, Text, type Value } from "./values.ts";

const KINDS: Readonly<Record<string, string>> = {
  object: "a mapping",
  array: "a list",
  string: "text",
  integer: "a number",
  boolean: "true or false",
};

/** Reports each mistake, and returns the paths to them. */
export function validateDocument(document: Value, diagnostics: Diagnostics): string[][] {
  if (validate(plainOf(document))) return [];
  const errors = validate.errors ?? [];
  return errors.map((error) => {
    const path = error.instancePath
      .split("/")
      .slice(1)
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    let [key, value]: [Text | undefined, Value] = [undefined, document];
    for (const step of path)
      [key, value] = isList(value) ? [undefined, value[Number(step)]] : entryOf(value, step);

    if (error.keyword === "additionalProperties") {
      const [unknown] = entryOf(value, error.params.additionalProperty);
      diagnostics.error(unknown.span, `unknown key '${unknown.text}'`, { fix: adviceOn(error) });
      return [...path, unknown.text];
    }
    if (error.keyword === "required") {
      const missing = error.params.missingProperty;
      const misspelt = errors.some(
        (other) =>
          other.instancePath === error.instancePath &&
          other.keyword === "additionalProperties" &&
          nearestMatch(other.params.additionalProperty, [missing]).fix,
      );
      if (!misspelt)
        diagnostics.error(key?.span ?? spanOf(value), `${key ? `'${key.text}'` : "this"} needs '${missing}'`);
      return path;
    }
    const wanted: string[] = [error.schema as string | string[]].flat();
    const empty = value instanceof Text && value.text === "";
    const found =
      value instanceof Text
        ? empty
          ? "nothing"
          : `'${value.text}'`
        : KINDS[isList(value) ? "array" : "object"];
    let fix: string | undefined;
    if (wanted[0] === "array" && value instanceof Text) fix = `write [${value.text}]`;
    if (wanted[0] === "object" && empty) fix = "write {}";
    if (wanted.includes("string") && isMapping(value)) fix = "text that starts with a brace needs quotes";
    diagnostics.error(
      (empty && key?.span) || spanOf(value),
      `expected ${wanted.map((kind) => KINDS[kind]).join(" or ")}, found ${found}`,
      { fix },
    );
    return path;
  });
}

function entryOf(mapping: Value, name: string): readonly [Text, Value] {
  const entry = isMapping(mapping) ? entriesOf(mapping).find(([key]) => key.text === name) : undefined;
  if (entry === undefined) throw new Error(`the validator names '${name}', which is not in the document`);
  return entry;
}

function adviceOn({ params, parentSchema }: ErrorObject): string {
  const known = Object.keys(parentSchema?.properties);
  return nearestMatch(params.additionalProperty, known).fix ?? `the keys here are ${known.join(", ")}`;
}
