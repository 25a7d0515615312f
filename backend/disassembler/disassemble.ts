/** Lists the code of an ELF file or a raw image. */
import { asBytes, ByteWriter } from "../object/bytes.ts";
import { featuresOf } from "../object/conventions.ts";
import {
  ElfKind,
  FileType,
  SegmentFlag,
  SegmentType,
  holdsRelocations,
  type ElfSymbol,
} from "../object/elf.ts";
import type { ElfFile } from "../object/elf-reader.ts";
import { SectionFlag } from "../object/streamer.ts";
import { changedFeatures, resolveFeatures, type FeatureRequest } from "../target/features.ts";
import type { DecisionTree, MachineCode } from "../target/machine-code.ts";
import { Decoder } from "./decoder.ts";
import { Listing, type Label, type Remark } from "./listing.ts";

export interface ListingOptions extends FeatureRequest {
  /** False to show each instruction as it is encoded. */
  readonly aliases?: boolean;
  /** Whether to show relocations. */
  readonly reloc?: boolean;
  /** Where a raw image starts. */
  readonly address?: number;
}

/** By convention, these symbols mark where code and data start within a section. */
const MAPPING_SYMBOL = /^\$[dx](\.|rv|$)/;

export function disassembleElf(
  code: MachineCode,
  tree: DecisionTree,
  file: ElfFile,
  options: ListingOptions,
): Uint8Array {
  const out = new ByteWriter(false, 1 << 16);
  const listing = listingFor(code, tree, out, featuresOf(code, file), options);
  out.text(`\n${asBytes(file.path)}:\tfile format elf${file.bits}-${code.name}\n`);
  const symbols = file.symbols();
  const labels = labelsBySection(file, symbols);
  const everywhere =
    file.type === FileType.Relocatable
      ? undefined
      : [...labels.values()]
          .flat()
          .filter(({ name }) => name !== "")
          .sort(byAddress);
  const remarks = options.reloc ? remarksBySection(code, file, symbols) : undefined;
  file.sections.forEach(({ name, flags, data, address }, index) => {
    const own = labels.get(index);
    if ((flags & SectionFlag.Execute) === 0 || own === undefined || data.length === 0) return;
    out.text(`\nDisassembly of section ${printable(name)}:\n`);
    const landmarks = everywhere ?? own.filter((label) => label.name !== "");
    listing.list({ bytes: data, address, labels: own, landmarks, remarks: remarks?.get(index) ?? [] });
  });
  for (const segment of file.sections.length === 0 ? file.segments : []) {
    if (segment.type !== SegmentType.Load || (segment.flags & SegmentFlag.Execute) === 0) continue;
    out.text("\nDisassembly of a segment:\n\n");
    listing.list({
      bytes: file.contentsOf(segment),
      address: segment.address,
      labels: [],
      landmarks: [],
      remarks: [],
    });
  }
  return out.contents();
}

export function disassembleImage(
  code: MachineCode,
  tree: DecisionTree,
  bytes: Uint8Array,
  options: ListingOptions,
): Uint8Array {
  const out = new ByteWriter(false, 1 << 16);
  const listing = listingFor(code, tree, out, undefined, options);
  listing.list({ bytes, address: options.address ?? 0, labels: [], landmarks: [], remarks: [] });
  return out.contents();
}

/** Every feature that takes no encoding away is on, since parts of a file may use more than it says. */
export function featuresFor(
  { features: table, forms }: MachineCode,
  recorded: string | undefined,
  options: FeatureRequest,
): Uint8Array {
  const stated = resolveFeatures(table, { features: recorded }, options);
  if (options.cpu !== undefined) return stated;
  const excluding = new Set(forms.flatMap(({ bytes, test }) => (bytes > 0 ? test.unless : [])));
  const harmless = (feature: number): boolean =>
    [feature, ...table.implies[feature]].every((each) => stated[each] || !excluding.has(each));
  return changedFeatures(
    table,
    stated.map((_, feature) => Number(harmless(feature))),
    options.features ?? "",
  );
}

function listingFor(
  code: MachineCode,
  tree: DecisionTree,
  out: ByteWriter,
  recorded: string | undefined,
  options: ListingOptions,
): Listing {
  const aliases =
    options.aliases === false ? undefined : resolveFeatures(code.features, { features: recorded }, options);
  return new Listing(code, out, new Decoder(code, tree, featuresFor(code, recorded, options)), aliases);
}

function byAddress(a: { readonly address: number }, b: { readonly address: number }): number {
  return a.address - b.address;
}

/** One name for each address, and the section's own where it starts with none. */
function labelsBySection({ sections }: ElfFile, symbols: readonly ElfSymbol[]): Map<number, Label[]> {
  const rank = ({ name, kind, binding }: ElfSymbol): number =>
    MAPPING_SYMBOL.test(name) ? 0 : name.startsWith(".L") ? 1 : 2 + Math.sign(binding) + 2 * Math.sign(kind);
  const named = symbols.filter(
    ({ name, section, kind }) =>
      name !== "" &&
      section > 0 &&
      kind <= ElfKind.Function &&
      (sections[section].flags & SectionFlag.Execute) !== 0,
  );
  const labels = new Map<number, Label[]>();
  sections.forEach(
    ({ name, flags, address }, index) =>
      flags & SectionFlag.Execute && labels.set(index, [{ address, name: printable(name), isData: false }]),
  );
  for (const { name, section, value, kind } of named.sort((a, b) => a.value - b.value || rank(a) - rank(b))) {
    const list = labels.get(section) ?? [];
    const last = list[list.length - 1];
    const marks = MAPPING_SYMBOL.test(name);
    const replaces = last.address === value;
    if (replaces) list.pop();
    const isData = marks
      ? name[1] === "d"
      : kind === ElfKind.Object || (kind !== ElfKind.Function && replaces && last.isData);
    list.push({ address: value, name: marks ? (replaces ? last.name : "") : printable(name), isData });
  }
  return labels;
}

function remarksBySection(
  code: MachineCode,
  file: ElfFile,
  symbols: readonly ElfSymbol[],
): Map<number, Remark[]> {
  const names = new Map(code.relocations.map(({ number, name }) => [number, name]));
  const tables = file.sections.filter(holdsRelocations);
  return new Map(
    tables.map((table) => {
      const remarks = file.relocations(table).map(({ offset, type, symbol, addend }) => {
        const target = symbols[symbol]?.name || file.sections[symbols[symbol]?.section]?.name || "*ABS*";
        const sum = `${printable(target)}${addend === 0 ? "" : `${addend < 0 ? "-" : "+"}0x${Math.abs(addend).toString(16)}`}`;
        return {
          address: offset,
          text: `\t\t${offset.toString(16).padStart(file.bits / 4, "0")}:  ${names.get(type) ?? `type ${type}`}\t${sum}\n`,
        };
      });
      return [table.info, remarks.sort(byAddress)];
    }),
  );
}

/** A file's names must not reach a terminal as control characters. */
function printable(name: string): string {
  return name.replace(/[^ -~\x80-\xff]/g, "?");
}
