/** The modules of the machine-code layer. The entries are `assembler`, which exports `machineCode`, and `decoder`. */
import { bitsOf } from "../../backend/target/types.ts";
import type { GeneratedModule } from "../emit/module.ts";
import { constantOf, importOf, indented } from "../emit/structures.ts";
import type { Model } from "../model/model.ts";
import { Catalogue, codeModule, hex } from "./catalogue.ts";
import { decoderModule } from "./decoder.ts";
import { formModules } from "./forms.ts";
import { kindsModule } from "./kinds.ts";
import { relocationsModule } from "./relocations.ts";

export function machineCodeModules(model: Model): GeneratedModule[] {
  const catalogue = new Catalogue(model);
  return [
    catalogue.namesModule(),
    kindsModule(catalogue),
    ...formModules(catalogue),
    relocationsModule(catalogue),
    assemblerModule(catalogue),
    decoderModule(catalogue),
  ];
}

const json = JSON.stringify;

function block(open: string, lines: readonly string[], close: string): string[] {
  return lines.length === 0 ? [`${open}${close},`] : [open, ...indented(lines), `${close},`];
}

function assemblerModule(catalogue: Catalogue): GeneratedModule {
  const { model } = catalogue;
  const { assembly } = model;
  const refusing = model.registers.filter(({ optionalUnit }) => optionalUnit === "absent");
  const needOptional = model.registers
    .filter(({ optionalUnit }) => optionalUnit === "present")
    .map(({ id, number, bits }) => [
      id,
      refusing.find((twin) => twin.number === number && twin.bits === bits)?.id ?? -1,
    ]);
  const dialect = [
    `comment: ${json(assembly.comment)},`,
    `data: new Map<string, number>(${json(assembly.data)}),`,
    `alignsInBytes: ${assembly.alignsInBytes},`,
    `nop: ${assembly.nop.length > 0 ? "expansions.nop" : "undefined"},`,
    `options: new Map<string, string>(${json(assembly.options)}),`,
    `ignoredSuffixes: ${json(assembly.ignoredSuffixes)},`,
    `directives: new Map<string, string>(${json(assembly.directives)}),`,
    `fillsSlotsUnless: ${assembly.fillsSlotsUnless?.id},`,
    `preamble: ${json(assembly.preamble)},`,
    `aroundInline: ${json(assembly.aroundInline)},`,
    `registerNumbers: ${assembly.registerNumbers ? json(model.registers.map(({ number }) => number)) : undefined},`,
  ];
  // Assembly cannot name the others, such as flags, so their names stay free for symbols.
  const inClasses = new Set(model.classes.flatMap(({ registers }) => registers.map(({ id }) => id)));
  const fields = [
    `name: ${json(model.name)},`,
    `wordBits: ${bitsOf(model.word)},`,
    `addressBits: ${bitsOf(model.word) + Math.log2(model.addressUnit)},`,
    `bigEndian: ${model.bigEndian},`,
    `codeAlignment: ${model.codeAlignment},`,
    `addressUnit: ${model.addressUnit},`,
    "features,",
    ...block(
      "registers: [",
      model.registers.map(
        ({ id, printed, name, aliases, dwarf }) =>
          `${json(inClasses.has(id) || dwarf !== undefined ? [...new Set([printed, name, ...aliases])] : [])},`,
      ),
      "]",
    ),
    `needOptional: new Map<number, number>(${json(needOptional)}),`,
    `refuseOptional: new Set<number>(${json(refusing.map(({ id }) => id))}),`,
    `operators: ${json(model.operators)},`,
    "forms,",
    "relocations,",
    ...block("elf: {", elfFields(catalogue), "}"),
    ...block("dialect: {", dialect, "}"),
    `frames: ${framesCode(model)},`,
    ...block(
      "memory: [",
      model.memory.map((region) => `${json(region)},`),
      "]",
    ),
  ];
  const statements = [
    importOf("./features.ts", ["features"]),
    importOf("./code-forms.ts", ["forms"]),
    importOf("./code-relocations.ts", ["relocations"]),
    constantOf("machineCode", "MachineCode", ["{", ...indented(fields), "}"]),
  ];
  return codeModule(
    "assembler",
    `The machine code, assembly and object files of ${model.name}.`,
    statements,
    true,
  );
}

function elfFields(catalogue: Catalogue): string[] {
  const { abis, elf } = catalogue.model;
  const { attributes } = elf;
  const tags = (attributes?.tags ?? []).flatMap(({ name, tag, value, features, shorthands }) =>
    block(
      `{ name: ${json(name)}, tag: ${tag}, value: ${json(value)}, shorthands: ${json(shorthands)}, features: [`,
      features.map(({ feature, text }) => `{ feature: ${catalogue.feature(feature)}, text: ${json(text)} },`),
      "] }",
    ),
  );
  return [
    `machine: ${elf.machine},`,
    ...block(
      "abis: [",
      abis.map(({ name, condition }) => `{ name: ${json(name)}, test: ${catalogue.test(condition)} },`),
      "]",
    ),
    ...block(
      "flags: [",
      elf.flags.map(
        (flag) =>
          `{ value: ${hex(flag.value)}, abis: ${json(flag.abis)}, test: ${catalogue.test(flag.condition)} },`,
      ),
      "]",
    ),
    ...(attributes
      ? block(
          "attributes: {",
          [
            `section: ${json(attributes.section)}, type: ${hex(attributes.type)}, vendor: ${json(attributes.vendor)},`,
            ...block("tags: [", tags, "]"),
          ],
          "}",
        )
      : ["attributes: undefined,"]),
    `symbols: ${json(elf.symbols)},`,
    `inPlace: ${elf.inPlace},`,
    `sections: ${json(elf.sections)},`,
    `threadPointerBias: ${json(elf.threadPointerBias)},`,
    `dynamicTlsBias: ${hex(elf.dynamicTlsBias)},`,
    `relaxation: ${relaxationCode(catalogue.model)},`,
  ];
}

/** A spec that has no use for the marked relocation has dropped it, and then has nothing to mark. */
function relaxationCode({ elf: { relaxation }, relocations }: Model): string {
  const [marker, marks] = [relaxation?.marker, relaxation?.marks].map((wanted) =>
    relocations.findIndex(({ name }) => name === wanted),
  );
  return relaxation && marker >= 0 && marks >= 0
    ? `{ feature: ${relaxation.feature.id}, marker: ${marker}, marks: ${marks} }`
    : "undefined";
}

function framesCode({ abis: [abi], registers, word }: Model): string {
  const returnColumn = abi?.returnColumn ?? abi?.link?.dwarf;
  if (
    returnColumn === undefined ||
    abi.stackPointer.dwarf === undefined ||
    abi.framePointer.dwarf === undefined
  )
    return "undefined";
  const numbers = registers.map(({ dwarf }) => dwarf ?? -1).join(", ");
  return `{ numbers: [${numbers}], stackPointer: ${abi.stackPointer.dwarf}, returnColumn: ${returnColumn}, pushed: ${abi.link ? 0 : word / 8} }`;
}
