/** Turns what an `ObjectStreamer` has collected into the sections and symbols of a relocatable ELF file. */
import { Diagnostics } from "../diagnostics.ts";
import { ByteWriter } from "./bytes.ts";
import { describingSections, flagsOf } from "./conventions.ts";
import {
  ABSOLUTE,
  COMDAT,
  COMMON,
  ElfBinding,
  ElfKind,
  FileType,
  formatOf,
  IN_GROUP,
  INFO_LINK,
  TableType,
  UNDEFINED,
} from "./elf.ts";
import type { ElfSymbol } from "./elf.ts";
import { elfSection, writeElf, type OutputSection } from "./elf-writer.ts";
import { resolveFixups } from "./fixups.ts";
import type { ObjectStreamer } from "./object-streamer.ts";
import type { Section } from "./section.ts";
import { SectionFlag, SectionType, STACK_NOTE } from "./streamer.ts";
import { SymbolWriter } from "./symbol-writer.ts";
import { Binding, labelName, NO_SYMBOL, type SymbolId } from "./symbols.ts";
import { storeAddends } from "./in-place.ts";

const KINDS = [ElfKind.None, ElfKind.Object, ElfKind.Function, ElfKind.ThreadLocal];
const THREAD_VIAS = ["initial-exec", "dynamic-tls", "local-exec"];

enum Use {
  None,
  Plain,
  ThreadLocal,
}

/** `used` holds every feature that some part of the object was encoded with. */
export function writeObject(
  object: ObjectStreamer,
  all: readonly { section: Section; bytes: Uint8Array }[],
  used: Uint8Array,
): Uint8Array {
  const { code, options } = object;
  const format = formatOf(code);
  const { inPlace } = code.elf;
  const diagnostics = new Diagnostics();
  const kept = all.filter(({ section }) => !isDropped(section));
  const contents = kept.map(({ section, bytes }) => ({
    section,
    bytes,
    relocations: resolveFixups(object, section, bytes, diagnostics),
  }));
  diagnostics.throwIfFailed();

  // Groups come before their members, and each section's relocations follow it.
  const groups = new Map<SymbolId, number[]>();
  for (const { section } of contents)
    if (section.heading.group !== undefined) groups.set(section.heading.group, []);
  const uses = new Uint8Array(object.symbols.count);
  for (const symbol of [...groups.keys(), ...object.declared]) uses[symbol] = Use.Plain;
  let next = 1 + groups.size;
  for (const { section, relocations } of contents) {
    section.index = next;
    const members = groups.get(section.heading.group ?? NO_SYMBOL);
    for (const end = next + (relocations.count > 0 ? 2 : 1); next < end; next++) members?.push(next);
    relocations.symbols.forEach((symbol, each) => {
      if (symbol === NO_SYMBOL) return;
      uses[symbol] = THREAD_VIAS.includes(relocations.kinds[each].via)
        ? Use.ThreadLocal
        : uses[symbol] || Use.Plain;
    });
  }
  const tableIndex = next;
  const symbols = new SymbolWriter(format);
  const indices = listSymbols(object, uses, [...groups.keys()], symbols);

  const sections: OutputSection[] = [...groups].map(([signature, members]) => {
    const data = new ByteWriter(format.bigEndian);
    for (const word of [COMDAT, ...members]) data.integer(4, word);
    return elfSection(".group", TableType.Group, {
      data: data.contents(),
      link: tableIndex,
      info: indices[signature],
      alignment: 4,
      entrySize: 4,
    });
  });
  for (const { section, bytes, relocations } of contents) {
    const { name, type, flags, entrySize = 0, group } = section.heading;
    const grouped = group === undefined ? 0 : IN_GROUP;
    sections.push(
      elfSection(name, type, {
        flags: flags | grouped,
        data: bytes,
        size: section.size,
        alignment: section.alignment,
        entrySize,
      }),
    );
    if (relocations.count === 0) continue;
    const order = inPlace ? storeAddends(code, relocations, bytes) : relocations.byOffset();
    const table = {
      data: relocations.table(order, format, indices, !inPlace),
      alignment: format.bits / 8,
      entrySize: ((inPlace ? 2 : 3) * format.bits) / 8,
    };
    sections.push(
      elfSection(
        `${inPlace ? ".rel" : ".rela"}${name}`,
        inPlace ? TableType.RelocationsInPlace : TableType.Relocations,
        {
          ...table,
          flags: INFO_LINK | grouped,
          link: tableIndex,
          info: section.index,
        },
      ),
    );
  }
  sections.push(
    ...symbols.sections(tableIndex),
    ...describingSections(code, used, object.attributes),
    ...code.elf.sections.map(({ name, type, alignment, data }) =>
      elfSection(name, type, { flags: SectionFlag.Allocate, alignment, data: Uint8Array.from(data) }),
    ),
  );
  if (!contents.some(({ section }) => section.heading.name === STACK_NOTE))
    sections.push(elfSection(STACK_NOTE, SectionType.Contents, {}));
  const flags = flagsOf(code, options, used);
  return writeElf(
    { ...format, type: FileType.Relocatable, machine: code.elf.machine, flags, entry: 0 },
    sections,
  );
}

/** The assembler leaves debugging sections empty. */
function isDropped({ heading, size }: Section): boolean {
  return size === 0 && heading.name.startsWith(".debug_");
}

/** Returns each symbol's index in the table. */
function listSymbols(
  object: ObjectStreamer,
  uses: Uint8Array,
  signatures: readonly SymbolId[],
  out: SymbolWriter,
): Int32Array {
  const groupIndices = new Map(signatures.map((signature, index) => [signature, index + 1]));
  const indices = new Int32Array(uses.length);
  const globals = new Map<number, ElfSymbol>();
  uses.forEach((use, symbol) => {
    const entry = entryFor(object, symbol as SymbolId, use, groupIndices);
    if (entry?.binding === ElfBinding.Local) indices[symbol] = out.add(entry);
    else if (entry !== undefined) globals.set(symbol, entry);
  });
  for (const [symbol, entry] of globals) indices[symbol] = out.add(entry);
  return indices;
}

/** Undefined for a symbol that the file need not list. */
function entryFor(
  { definitions, symbols }: ObjectStreamer,
  symbol: SymbolId,
  use: Use,
  groupIndices: ReadonlyMap<SymbolId, number>,
): ElfSymbol | undefined {
  const { name, binding, kind, visibility } = symbols.info(symbol);
  if (use === Use.None && binding === Binding.Temporary) return undefined;
  const home = definitions.sectionOf(symbol);
  let section =
    home?.index ??
    (definitions.isAbsolute(symbol) ? ABSOLUTE : definitions.isCommon(symbol) ? COMMON : UNDEFINED);
  if (section === UNDEFINED && use === Use.None) return undefined;
  // A signature that names nothing else stands in its group's own section.
  if (section === UNDEFINED && binding <= Binding.Local) section = groupIndices.get(symbol) ?? UNDEFINED;
  const isLocal = binding <= Binding.Local && section !== UNDEFINED && section !== COMMON;
  const isThreadLocal =
    use === Use.ThreadLocal || ((home?.heading.flags ?? 0) & SectionFlag.ThreadLocal) !== 0;
  const root = definitions.rootOf(symbol);
  const size = definitions.sizes.get(symbol) ?? definitions.sizes.get(root) ?? 0;
  const ownKind = section === UNDEFINED ? ElfKind.None : KINDS[kind || symbols.info(root).kind];
  return {
    name: name === "" ? labelName(symbol) : name,
    value: definitions.valueOf(symbol),
    size: typeof size === "number" ? size : definitions.valueOf(size.end) - definitions.valueOf(size.start),
    binding: isLocal ? ElfBinding.Local : binding === Binding.Weak ? ElfBinding.Weak : ElfBinding.Global,
    kind: isThreadLocal ? ElfKind.ThreadLocal : ownKind,
    other: visibility,
    section,
  };
}
