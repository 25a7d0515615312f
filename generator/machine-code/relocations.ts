/** The `code-relocations` module. */
import type { Formula } from "../../backend/target/machine-code.ts";
import { booleanCode, signedCode, unsignedCode, type LeafCode } from "../emit/expression.ts";
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, indented } from "../emit/structures.ts";
import { childrenOf, showExpression, type Expression } from "../language/tree.ts";
import type { Relocation } from "../model/machine-code.ts";
import { codeModule, type Catalogue } from "./catalogue.ts";
import { operandOf } from "./kinds.ts";

const DISTANCE = "sub.i64(S, P)";
const FORMULAS: ReadonlyMap<string, Formula> = new Map([
  ["S", "S"],
  ["lshr.i64(S, 1)", "S / 2"],
  [DISTANCE, "S - P"],
  ["add.i64(old, S)", "old + S"],
  ["add.i64(S, old)", "old + S"],
  ["sub.i64(old, S)", "old - S"],
]);

const leaf: LeafCode = (node) => ("name" in node ? node.name : node.kind);

export function relocationsModule(catalogue: Catalogue): GeneratedModule {
  const entries = catalogue.model.relocations.flatMap((relocation) => [
    `// ${cite(relocation.span)}`,
    "{",
    ...indented(fieldsOf(relocation, catalogue)),
    "},",
  ]);
  return codeModule("code-relocations", "The relocations: what each computes, and where it writes.", [
    constantOf("relocations", "readonly RelocationKind[]", ["[", ...indented(entries), "]"]),
  ]);
}

function fieldsOf(
  { name, number, via, padding, check, patches, data, addend, pairedWith }: Relocation,
  catalogue: Catalogue,
): string[] {
  const patchCode = (head: string, value: Expression, signed: boolean): string[] => [
    "{",
    `  ${head},`,
    `  formula: "${FORMULAS.get(showExpression(value)) ?? "other"}",`,
    `  value: (S, P, old) => ${(signed ? signedCode : unsignedCode)(value, leaf)},`,
    "},",
  ];
  const written = patches.flatMap(({ at, bytes, fields, immediate, value }) => {
    const triples = fields.map((field) => `[${field.at}, ${field.from}, ${field.bits}]`).join(", ");
    return patchCode(
      `at: ${at}, bytes: ${bytes}, kind: kinds.${catalogue.kind(operandOf(immediate))}, fields: [${triples}]`,
      value,
      immediate.signed,
    );
  });
  if (data)
    written.push(
      ...patchCode(
        `at: 0, bytes: ${Math.ceil(data.bits / 8)}, kind: undefined, fields: [[0, 0, ${data.bits}]]`,
        data.value,
        true,
      ),
    );
  const values = [...patches, ...(data ? [data] : [])].map(({ value }) => value);
  return [
    `name: "${name}", number: ${number}, via: "${via}", relative: ${values.length > 0 && values.every(usesDistanceAlone)}, padding: ${padding},`,
    ...(addend ? [`addend: (old) => ${signedCode(addend, leaf)},`] : []),
    ...(pairedWith ? [`pairedWith: "${pairedWith}",`] : []),
    `check: ${check ? `(S, P) => ${booleanCode(check, leaf)}` : "undefined"},`,
    ...(written.length === 0 ? ["patches: [],"] : ["patches: [", ...indented(written), "],"]),
  ];
}

function usesDistanceAlone(node: Expression): boolean {
  if (node.kind === "variable") return node.name === "old";
  const isDistance =
    node.kind === "apply" &&
    node.inputs.every(({ kind }) => kind === "variable") &&
    showExpression(node) === DISTANCE;
  return isDistance || childrenOf(node).every(usesDistanceAlone);
}
