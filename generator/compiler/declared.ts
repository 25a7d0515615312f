/** The properties that instructions declare: the author's own, and those that must agree with the meaning. */
import { fail, nearestMatch, type Diagnostics } from "../../backend/diagnostics.ts";
import { Trait } from "../../backend/target/compiler.ts";
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, indented } from "../emit/structures.ts";
import type { Instruction, Model, Property, Register } from "../model/model.ts";
import { choiceOf, flagOf, integerOf } from "../read/scalars.ts";
import type { Text } from "../read/values.ts";
import { threeAddressOf } from "./idioms.ts";
import { propertiesOf } from "./properties.ts";

type Derived = Record<string, boolean | readonly Register[]>;

/** What follows from an instruction's meaning, by the names under which it may be declared. */
function derivedOf(instruction: Instruction, model: Model): Derived {
  const { traits, reads, writes, commutes } = propertiesOf(instruction, model);
  const has = (trait: Trait): boolean => (traits & trait) !== 0;
  return {
    return: has(Trait.Returns),
    branch: has(Trait.Branches) && !has(Trait.Calls | Trait.Returns),
    barrier: has(Trait.Barrier),
    call: has(Trait.Calls),
    terminator: has(Trait.Branches) && !has(Trait.Calls),
    load: has(Trait.Loads),
    store: has(Trait.Stores),
    sideEffects: has(Trait.SideEffects),
    commutable: commutes.length > 0,
    twoAddress: instruction.operands.some(
      (operand) => operand.kind === "register" && operand.access === "inout",
    ),
    threeAddress: threeAddressOf(model).some(({ of }) => of === instruction),
    delaySlot: has(Trait.Delayed),
    uses: reads,
    defines: writes,
  };
}

export function checkDeclared(model: Model, diagnostics: Diagnostics): void {
  const builtIn =
    model.properties.length > 0 && model.instructions[0] && derivedOf(model.instructions[0], model);
  for (const { name, span } of model.properties)
    if (builtIn && Object.hasOwn(builtIn, name))
      diagnostics.error(span, `'${name}' is a property that follows from meanings`);

  for (const instruction of model.instructions.filter(({ declared }) => declared.length > 0)) {
    const derived = derivedOf(instruction, model);
    for (const [key, value] of instruction.declared) {
      const own = model.properties.find(({ name }) => name === key.text);
      diagnostics.attempt(() => {
        if (own !== undefined) return valueOf(own, value);
        const known = [...Object.keys(derived), ...model.properties.map(({ name }) => name)];
        if (!known.includes(key.text))
          fail(key.span, `unknown property '${key.text}'`, nearestMatch(key.text, known));
        return requireAgreement(instruction, key, value, derived[key.text]);
      });
    }
  }
}

function requireAgreement({ name, does }: Instruction, key: Text, value: Text, found: Derived[string]): void {
  const shown = typeof found === "boolean" ? String(found) : found.map((register) => register.name).join(" ");
  const words = (text: string): string =>
    text
      .split(/[\s,]+/)
      .filter(Boolean)
      .sort()
      .join();
  if (typeof found === "boolean" ? flagOf(value) === found : words(value.text) === words(shown)) return;
  const source = does === undefined ? `'${name}' has no meaning, which` : `the meaning of '${name}'`;
  fail(value.span, `${source} gives '${key.text}: ${shown || '""'}'`, {
    fix: "correct the meaning, or drop this property",
  });
}

function valueOf({ type }: Property, text: Text | undefined): boolean | number | string {
  if (type === "boolean") return flagOf(text);
  if (type === "integer") return text ? integerOf(text, -(2 ** 31), 2 ** 31 - 1) : 0;
  return choiceOf(text, type as [string, ...string[]]);
}

/** The `properties` module, for the author's own passes. */
export function propertiesModule(model: Model, diagnostics: Diagnostics): GeneratedModule[] {
  if (model.properties.length === 0 || diagnostics.failed) return [];
  const fields = model.properties.map(({ name, type, span }) => {
    const code =
      typeof type === "string"
        ? type === "integer"
          ? "number"
          : type
        : type.map((word) => JSON.stringify(word)).join(" | ");
    return `readonly ${JSON.stringify(name)}: ${code}; // ${cite(span)}`;
  });
  const rows = model.instructions.map(({ name, declared }) => {
    const values = model.properties.map((property) => {
      const value = valueOf(property, declared.find(([key]) => key.text === property.name)?.[1]);
      return `${JSON.stringify(property.name)}: ${JSON.stringify(value)}`;
    });
    return `{ ${values.join(", ")} }, // ${name}`;
  });
  const statements = [
    ["export interface Properties {", ...indented(fields), "}"].join("\n"),
    constantOf("properties", "readonly Properties[]", ["[", ...indented(rows), "]"], {
      doc: "By opcode, less `FIRST_TARGET_OPCODE`.",
    }),
  ];
  return [
    {
      name: "properties",
      description: `The properties that the spec of ${model.name} gives its instructions.`,
      entry: false,
      statements,
    },
  ];
}
