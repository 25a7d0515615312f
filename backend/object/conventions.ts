/** What an object file says about itself: its flags, its build attributes and the record of its target. */
import { fail, nearestMatch, type SourceFile } from "../diagnostics.ts";
import { passes } from "../target/features.ts";
import type { Attribute, MachineCode } from "../target/machine-code.ts";
import { ByteWriter } from "./bytes.ts";
import { formatOf, TARGET_SECTION } from "./elf.ts";
import type { ElfFile } from "./elf-reader.ts";
import { elfSection, type OutputSection } from "./elf-writer.ts";
import { SectionFlag, SectionType } from "./streamer.ts";

export interface ObjectOptions {
  /** What is being compiled, if anything. */
  readonly input?: SourceFile;
  /** By default, the last that the features allow. */
  readonly abi?: string;
  /** The features of the module as a whole. */
  readonly features: Uint8Array;
}

/** `used` holds the features of any part of the object, while the ABI is that of the whole. */
export function flagsOf({ elf }: MachineCode, { abi, features }: ObjectOptions, used: Uint8Array): number {
  const names = elf.abis.map(({ name }) => name);
  if (abi !== undefined && !names.includes(abi)) {
    fail(undefined, `unknown ABI '${abi}'`, {
      fix: nearestMatch(abi, names).fix ?? `the spec names ${names.join(", ") || "none"}`,
    });
  }
  const chosen = abi ?? elf.abis.findLast(({ test }) => passes(test, features))?.name ?? "";
  const set = elf.flags.filter(
    ({ abis, test }) => passes(test, used) && (abis.length === 0 || abis.includes(chosen)),
  );
  return set.reduce((flags, { value }) => (flags | value) >>> 0, 0);
}

export function attributeValue(
  { value, features }: Attribute,
  enabled: Uint8Array,
): number | string | undefined {
  if (typeof value !== "string") return value;
  return [value, ...features.filter(({ feature }) => enabled[feature] !== 0).map(({ text }) => text)].join(
    "_",
  );
}

/**
 * The changes to features that an attribute's text asks for, as in `+m,-c`. Versions are ignored, and features of
 * one letter may run together, as in `rv32imc`.
 */
export function featuresInAttribute(code: MachineCode, attribute: Attribute, text: string): string {
  const unversioned = (word: string): string => word.replace(/\d+p\d+$/, "");
  const [first, ...rest] = text.toLowerCase().split("_");
  const letters = first.replace(/^[a-z]*\d+/, "").match(/[a-z](\d+p\d+)?/g) ?? [];
  const words = [...letters, ...rest]
    .map(unversioned)
    .flatMap((word) => attribute.shorthands.find(([short]) => short === word)?.[1] ?? [word]);
  const names = attribute.features.map(
    ({ feature, text: own }) => [code.features.names[feature], words.includes(unversioned(own))] as const,
  );
  // Turning one off turns off those that imply it, so that comes first.
  return [
    ...names.filter(([, on]) => !on).map(([name]) => `-${name}`),
    ...names.filter(([, on]) => on).map(([name]) => `+${name}`),
  ].join(",");
}

/** The features that a file says it uses, as in `+m,+c`: from our record, or else from its build attributes. */
export function featuresOf(code: MachineCode, file: ElfFile): string | undefined {
  const recorded = file.record?.features;
  const { attributes } = code.elf;
  const attribute = attributes?.tags.find(({ features }) => features.length > 0);
  const section = file.sections.find(({ type }) => type === attributes?.type);
  if (recorded !== undefined || attribute === undefined || section === undefined) return recorded;
  const text = Buffer.from(section.data).toString("latin1");
  const start = text.indexOf(architectureOf(String(attribute.value)));
  return start < 0
    ? undefined
    : featuresInAttribute(code, attribute, text.slice(start).split("\0")[0]).replace(/-[^,]*,?/g, "");
}

/** What the text of an attribute starts with whatever the features, as `rv32`. */
export function architectureOf(text: string): string {
  return /^[a-z]*\d*/.exec(text.toLowerCase())?.[0] ?? "";
}

export function requireMadeFor(code: MachineCode, file: ElfFile): void {
  const { bits, bigEndian } = formatOf(code);
  // CPUs without a machine number are told apart by our record alone.
  const name = (code.elf.machine === 0 && file.record?.name) || code.name;
  if (
    file.machine === code.elf.machine &&
    file.bits === bits &&
    file.bigEndian === bigEndian &&
    name === code.name
  )
    return;
  fail(
    undefined,
    `${file.path} was made for ${file.record?.name ?? "another machine"}, not for ${code.name}`,
  );
}

const WHOLE_FILE = 1;

/** The sections that describe a file. `given` holds attributes that assembly has set, by tag. */
export function describingSections(
  code: MachineCode,
  features: Uint8Array,
  given: ReadonlyMap<number, number | string> = new Map(),
): OutputSection[] {
  const record = new ByteWriter();
  record.terminated(
    `${code.name} ${code.features.names
      .slice(0, -1)
      .filter((_, id) => features[id] !== 0)
      .map((name) => `+${name}`)
      .join(",")}`,
  );
  const sections = [
    elfSection(TARGET_SECTION, SectionType.Contents, {
      data: record.contents(),
      flags: SectionFlag.Merge | SectionFlag.Strings,
      entrySize: 1,
    }),
  ];
  const { attributes } = code.elf;
  if (attributes === undefined) return sections;

  const values = new Map([
    ...attributes.tags.map((attribute) => [attribute.tag, attributeValue(attribute, features)] as const),
    ...given,
  ]);
  const body = new ByteWriter();
  for (const [tag, value] of values) {
    if (value === undefined) continue;
    body.leb128(BigInt(tag), false);
    if (typeof value === "string") body.terminated(value);
    else body.leb128(BigInt(value), false);
  }
  const out = new ByteWriter(code.bigEndian);
  out.text("A");
  out.integer(4, 4 + attributes.vendor.length + 1 + 5 + body.length);
  out.terminated(attributes.vendor);
  out.byte(WHOLE_FILE);
  out.integer(4, 5 + body.length);
  out.append(body.contents());
  return [...sections, elfSection(attributes.section, attributes.type, { data: out.contents() })];
}
