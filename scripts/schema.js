// Derives the TypeScript types and a precompiled validator from specs/schema.json.
import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export async function buildSchema(home) {
  const source = join(home, "specs/schema.json");
  const folder = join(home, "generator/read/built");
  const validator = join(folder, "validate.js");
  if (statSync(validator, { throwIfNoEntry: false })?.mtimeMs > statSync(source).mtimeMs) return;

  const { default: Ajv } = await import("ajv");
  const { default: standalone } = await import("ajv/dist/standalone/index.js");
  const { compile } = await import("json-schema-to-typescript");
  const schema = JSON.parse(readFileSync(source, "utf8"));
  // The reader keeps every scalar as text, so booleans arrive as words.
  const options = { allErrors: true, verbose: true, allowUnionTypes: true, coerceTypes: true };
  const ajv = new Ajv({ ...options, code: { source: true, esm: true } });
  const code = standalone(ajv, ajv.compile(schema));
  // Keys of an instruction that are not listed are numbers, which TypeScript cannot say beside listed keys.
  schema.definitions.Instruction.additionalProperties = false;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "schema.ts"), await compile(schema, "Document", { format: false }));
  writeFileSync(join(folder, "validate.d.ts"), 'export const validate: import("ajv").ValidateFunction;\n');
  writeFileSync(validator, code);
}
