/** The table of forms, and the modules of encoders, expansions and spellings that it refers to. */
import { cite, type GeneratedModule } from "../emit/module.ts";
import { constantOf, functionOf, indented } from "../emit/structures.ts";
import type { Instruction } from "../model/model.ts";
import { codeModule, SharedFunctions, type Catalogue, type FormEntry } from "./catalogue.ts";
import { compositesModule } from "./composites.ts";
import { encoderBody, layoutCode } from "./encoders.ts";
import { expanderBody, guardBody } from "./expansions.ts";
import { respellerBody, spellingsByInstruction, type Spelling } from "./spellings.ts";

const MAX_CITED = 4;

export function formModules(catalogue: Catalogue): GeneratedModule[] {
  const { model } = catalogue;
  const shortForms = model.shortForms.toSorted((a, b) => a.encoding.bytes - b.encoding.bytes);
  const shorter = spellingsByInstruction(
    shortForms.flatMap((form) => form.meanings.map((step): Spelling => [form, step])),
  );
  const preferred = spellingsByInstruction(
    model.aliases.filter(({ printed }) => printed).map((alias) => [alias, alias.steps[0]]),
  );
  const [encoders, expanders, farForms, guards, shorteners, aliases] = [
    "encode",
    "expand",
    "far",
    "allows",
    "shorten",
    "aliasOf",
  ].map((prefix) => new SharedFunctions(prefix));

  const entryCode = (form: FormEntry): string => {
    const { source, operands, encoding } = form;
    const { condition, syntax } = source;
    const alias = "again" in source ? source : undefined;
    const steps =
      "steps" in source
        ? source.steps
        : "meanings" in source
          ? source.meanings.slice(0, 1)
          : source.expansion;
    const far = "far" in source ? source.far : undefined;
    const [short, printed] = [shorter, preferred].map((spellings) => spellings.get(source as Instruction));
    const relative = operands.findIndex(
      (operand) => operand.kind === "immediate" && operand.immediate.relative,
    );
    const slots = operands.flatMap(({ partOf }, at) =>
      partOf?.index === 0 ? `{ at: ${at}, kind: composites.${catalogue.composite(partOf.composite)} }` : [],
    );
    const fields = [
      condition.requires.length + condition.unless.length > 0 && `test: ${catalogue.test(condition)}`,
      operands.length > 0 &&
        `operands: [${operands.map((operand) => `kinds.${catalogue.kind(operand)}`).join(", ")}]`,
      syntax && `syntax: [${syntax.map((part) => JSON.stringify(part)).join(", ")}]`,
      slots.length > 0 && `composites: [${slots.join(", ")}]`,
      encoding && layoutCode(encoding, operands, model.bigEndian),
      encoding?.fields.length && `encode: encoders.${encoders.nameOf(form, encoderBody(encoding, operands))}`,
      ("delayed" in source ? source : steps?.at(-1)?.instruction)?.delayed && "delayed: true",
      relative >= 0 && `relative: ${relative}`,
      steps &&
        `expand: expansions.${expanders.nameOf(form, expanderBody(steps, operands, catalogue, alias))}`,
      far && `far: expansions.${farForms.nameOf(form, expanderBody(far, operands, catalogue))}`,
      alias?.guard && `guard: expansions.${guards.nameOf(form, guardBody(alias.guard, operands))}`,
      short && `shorten: spellings.${shorteners.nameOf(form, respellerBody(short, catalogue))}`,
      printed && `alias: spellings.${aliases.nameOf(form, respellerBody(printed, catalogue))}`,
    ];
    return `form(${JSON.stringify(form.name)}, { ${fields.filter(Boolean).join(", ")} }), // ${cite(form.span)}`;
  };
  const table = ["[", ...indented(catalogue.forms.map(entryCode)), "]"];

  const composites = compositesModule(catalogue, encoders);
  const written = (
    { all }: SharedFunctions,
    parameters: readonly string[],
    returnType: string,
  ): GeneratedModule["statements"] =>
    all.map(({ name, body, users }) => {
      const cited = users.slice(0, MAX_CITED).map((user) => `${user.name} (${cite(user.span)})`);
      return functionOf(name, parameters, returnType, body, {
        doc: `${cited.join(", ")}${users.length > MAX_CITED ? " and others" : ""}`,
      });
    });
  const from = "from: MachineInstruction";
  const expanding = [from, "out: ExpansionSink"];
  const respelling = [from, "to: MachineInstruction", "features: Uint8Array"];
  const { nop } = model.assembly;
  return [
    codeModule("code-encoders", "Puts operands into the fields of each shape of encoding.", [
      constantOf(
        "NUMBERS",
        undefined,
        [`new Int32Array([${model.registers.map(({ number }) => number).join(", ")}])`],
        { doc: "What a field holds for each register." },
      ),
      ...written(encoders, ["instruction: MachineInstruction", "words: Int32Array"], "void"),
    ]),
    codeModule(
      "code-expansions",
      "What pseudo-instructions, aliases, short forms and far branches stand for.",
      [
        functionOf("nop", expanding, "void", expanderBody(nop, [], catalogue)),
        ...written(expanders, expanding, "void"),
        ...written(farForms, expanding, "void"),
        ...written(guards, [from], "boolean"),
      ],
    ),
    codeModule("code-spellings", "Finds the short form and the preferred alias of an instruction.", [
      ...written(shorteners, respelling, "boolean"),
      ...written(aliases, respelling, "boolean"),
    ]),
    composites,
    codeModule("code-forms", "Instructions, short forms and aliases, in the order of their opcodes.", [
      constantOf("forms", "readonly Form[]", table),
    ]),
  ];
}
