/** The `code-kinds` module: what each class and each kind of immediate allows. */
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, indented } from "../emit/structures.ts";
import { describeImmediate } from "../model/immediates.ts";
import type { Immediate, Model, Operand, RegisterClass } from "../model/model.ts";
import { codeModule, type Catalogue } from "./catalogue.ts";

export function kindsModule(catalogue: Catalogue): GeneratedModule {
  const { model } = catalogue;
  const patched = model.relocations.flatMap(({ patches }) =>
    patches.map(({ immediate }) => operandOf(immediate)),
  );
  const operands = [
    ...[...catalogue.forms, ...model.composites.flatMap(({ forms }) => forms)].flatMap(
      (form) => form.operands,
    ),
    ...patched,
  ];
  const distinct = new Map(operands.map((operand) => [catalogue.kind(operand), operand]));
  const statements = [...distinct].map(([name, operand]) =>
    operand.kind === "register"
      ? constantOf(name, undefined, classCode(operand.class, model), { doc: cite(operand.class.span) })
      : constantOf(name, undefined, immediateCode(operand.immediate, model), {
          doc: cite(operand.immediate.span),
        }),
  );
  return codeModule("code-kinds", "What each class and each kind of immediate allows.", statements);
}

export function operandOf(immediate: Immediate): Operand {
  return { kind: "immediate", name: immediate.name, span: immediate.span, immediate };
}

const MAX_LISTED = 8;

function classCode({ name, registers }: RegisterClass, model: Model): string[] {
  const description =
    registers.length > MAX_LISTED
      ? `a register of ${name}`
      : registers.map(({ printed }) => printed).join(" or ");
  const ids = registers.map(({ id }) => id).join(", ");
  return [`registerKind("${name}", ${model.registers.length}, [${ids}], ${JSON.stringify(description)})`];
}

function immediateCode(immediate: Immediate, model: Model): string[] {
  const { name, min, max, align, nonzero, relative, names, numbers, extendsTo, operators } = immediate;
  const relocations = ["", ...model.operators].map((operator) => {
    if (!operators.includes(operator)) return "NO_RELOCATION";
    const index = model.relocations.findIndex(
      (each) => each.operator === operator && immediate.relocations.includes(each.name),
    );
    return index < 0 ? "PASSED_ON" : String(index);
  });
  const fields = [
    `name: "${name}"`,
    `description: ${JSON.stringify(describeImmediate(immediate))}`,
    `min: ${Number(min)}`,
    `max: ${Number(max)}`,
    align > 1 && `align: ${align}`,
    nonzero && "nonzero: true",
    relative && "relative: true",
    immediate.region && "region: true",
    immediate.fromNext && "fromNext: true",
    immediate.wraps && `modulus: 2 ** ${immediate.bits}`,
    names.size > 0 &&
      `names: new Map([${[...names].map(([word, value]) => `[${JSON.stringify(word)}, ${value}]`).join(", ")}])`,
    !numbers && "numbers: false",
    extendsTo !== undefined && `wrap: 2 ** ${extendsTo}`,
    immediate.default !== undefined && `default: ${immediate.default}`,
    `relocations: [${relocations.join(", ")}]`,
  ];
  return ["immediateKind({", ...indented(fields.filter(Boolean).map((field) => `${field},`)), "})"];
}
