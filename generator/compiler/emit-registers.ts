/** The `registers` module: typed registers, classes and immediates. */
import { cite, commentText, type GeneratedModule } from "../emit/module.ts";
import { constantOf, enumOf, indented } from "../emit/structures.ts";
import type { Model, Register, RegisterClass } from "../model/model.ts";
import { importsFor, textOf, typeCode, type Names } from "./names.ts";

export function registersModule(model: Model, names: Names): GeneratedModule {
  const { registers, classes, immediates } = model;
  const within = (inner: RegisterClass): RegisterClass[] =>
    classes.filter((outer) => inner.registers.every((register) => outer.registers.includes(register)));
  const typeOf = (register: Register): string =>
    classes
      .flatMap((each) => (each.registers.includes(register) ? names.classes[each.id] : []))
      .join(" & ") || "Operand";
  const statements = [
    enumOf(
      "Reg",
      registers.map(({ id }) => ({ name: names.registers[id] })),
    ),
    enumOf(
      "Class",
      classes.map(({ id, span }) => ({ name: names.classes[id], doc: cite(span) })),
    ),
    [
      "\n// An operand of a class is also one of every class that contains it.",
      ...classes.map((each) => {
        const brands = within(each).map(({ id }) => `readonly in${names.classes[id]}: true`);
        return `export type ${names.classes[each.id]} = Operand & { ${brands.join("; ")} };`;
      }),
      ...immediates.map(({ id, min, max, span }) => {
        const doc = commentText(`${min} to ${max} (${cite(span)})`);
        return `/** ${doc} */\nexport type ${names.immediates[id]} = Operand & { readonly is${names.immediates[id]}: true };`;
      }),
    ].join("\n"),
    constantOf(
      "physical",
      undefined,
      [
        "{",
        ...indented(
          registers.map(
            (register) =>
              `${names.physical[register.id]}: registerOperand(Reg.${names.registers[register.id]} as number as Register) as ${typeOf(register)},`,
          ),
        ),
        "}",
      ],
      { doc: "Each register, as an operand for the builders." },
    ),
    constantOf("registers", "readonly RegisterInfo[]", [
      "[",
      ...indented(
        registers.map(({ printed, name, aliases, bits, units, constant }) => {
          const all = JSON.stringify([...new Set([printed, name, ...aliases])]).replaceAll('","', '", "');
          return `{ names: ${all}, bits: ${bits}, units: [${units.join(", ")}], constant: ${constant === undefined ? "undefined" : `${constant}n`} },`;
        }),
      ),
      "]",
    ]),
    "\nexport function list(registers: readonly Reg[]): readonly Register[] {\n  return registers as readonly number[] as readonly Register[];\n}",
    constantOf("classes", "readonly ClassInfo[]", [
      "[",
      ...indented(
        classes.flatMap(({ name, registers: members, types, restsInMemory }) => [
          "{",
          `  name: ${JSON.stringify(name)},`,
          `  registers: list(${names.registerList(members)}),`,
          `  types: [${types.map(({ type, condition }) => `{ type: ${typeCode(type)}, when: ${names.test(condition)} }`).join(", ")}],`,
          `  restsInMemory: ${restsInMemory},`,
          "},",
        ]),
      ),
      "]",
    ]),
  ];
  return {
    name: "registers",
    description: `The registers, classes and kinds of immediate of ${model.name}.`,
    entry: false,
    statements: [
      ...importsFor(textOf(statements), { "./features.ts": { values: ["Feature"] } }),
      ...statements,
    ],
  };
}
