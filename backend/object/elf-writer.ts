/** Writes ELF files of either width and byte order, with any number of sections. */
import { alignUp, ByteWriter } from "./bytes.ts";
import { ABSOLUTE, COMMON, ElfBinding, headerSizes, SpecialIndex, TableType } from "./elf.ts";
import type { ElfFormat, ElfHeader, ElfSection, ElfSegment, ElfSymbol } from "./elf.ts";
import { SectionType } from "./streamer.ts";

const NOTHING = new Uint8Array(0);
const MAX_FILE_ALIGNMENT = 16;

/** `offset` is where it must stand in the file. Those that have one come first, in its order. */
export type OutputSection = ElfSection & { readonly offset?: number };

export function elfSection(name: string, type: number, given: Partial<OutputSection>): OutputSection {
  const { data = NOTHING } = given;
  return {
    name,
    type,
    flags: 0,
    address: 0,
    size: data.length,
    data,
    link: 0,
    info: 0,
    alignment: 1,
    entrySize: 0,
    ...given,
  };
}

/** The symbol table and its companions, to stand from section index `index` on. Locals come first in `symbols`. */
export function symbolSections(
  format: ElfFormat,
  symbols: readonly ElfSymbol[],
  index: number,
): OutputSection[] {
  const entrySize = headerSizes(format).symbol;
  const table = new ByteWriter(format.bigEndian, entrySize * (symbols.length + 1));
  const indices = new ByteWriter(format.bigEndian);
  const names = new ByteWriter();
  const extended = symbols.some(({ section }) => section >= SpecialIndex.FirstReserved);
  table.extend(entrySize);
  indices.extend(4);
  names.byte(0);
  for (const { name, value, size, binding, kind, other, section } of symbols) {
    table.integer(4, name === "" ? 0 : names.length);
    if (name !== "") names.terminated(name);
    if (format.bits === 32) {
      table.integer(4, value);
      table.integer(4, size);
    }
    table.byte((binding << 4) | kind);
    table.byte(other);
    const large = section >= SpecialIndex.FirstReserved;
    table.integer(
      2,
      section === ABSOLUTE
        ? SpecialIndex.Absolute
        : section === COMMON
          ? SpecialIndex.Common
          : large
            ? SpecialIndex.Extended
            : section,
    );
    if (extended) indices.integer(4, large ? section : 0);
    if (format.bits === 64) {
      table.integer(8, value);
      table.integer(8, size);
    }
  }
  const info = 1 + symbols.filter(({ binding }) => binding === ElfBinding.Local).length;
  return [
    elfSection(".symtab", TableType.Symbols, {
      data: table.contents(),
      link: index + 1,
      info,
      alignment: format.bits / 8,
      entrySize,
    }),
    elfSection(".strtab", TableType.Strings, { data: names.contents() }),
    ...(extended
      ? [
          elfSection(".symtab_shndx", TableType.SectionIndices, {
            data: indices.contents(),
            link: index,
            alignment: 4,
            entrySize: 4,
          }),
        ]
      : []),
  ];
}

/** The first of `sections` gets index 1. The program headers follow the file's header. */
export function writeElf(
  header: ElfHeader,
  sections: readonly OutputSection[],
  segments: readonly ElfSegment[] = [],
): Uint8Array {
  const sizes = headerSizes(header);
  const word = header.bits / 8;
  const names = new ByteWriter();
  names.terminated("\0.shstrtab");
  const nameOffsets = sections.map(({ name }) => {
    names.terminated(name);
    return names.length - name.length - 1;
  });
  const all = [...sections, elfSection(".shstrtab", TableType.Strings, { data: names.contents() })];
  nameOffsets.push(1);

  let end = sizes.file + segments.length * sizes.segment;
  const offsets = all.map(({ offset, alignment, data }) => {
    const start = offset ?? alignUp(end, Math.min(MAX_FILE_ALIGNMENT, alignment || 1));
    if (data.length > 0) end = Math.max(end, start + data.length);
    return start;
  });
  const tableOffset = alignUp(end, word);
  const count = all.length + 1;
  const out = new ByteWriter(header.bigEndian, tableOffset + count * sizes.section);
  const put = (size: number, ...values: number[]): void =>
    values.forEach((value) => out.integer(size, value));

  out.text("\x7fELF");
  put(1, header.bits / 32, header.bigEndian ? 2 : 1, 1);
  out.alignTo(16);
  put(2, header.type, header.machine);
  put(4, 1);
  put(word, header.entry, segments.length > 0 ? sizes.file : 0, tableOffset);
  put(4, header.flags);
  put(2, sizes.file, segments.length > 0 ? sizes.segment : 0, segments.length, sizes.section);
  // Counts that do not fit stand in the first section header.
  const many = count >= SpecialIndex.FirstReserved;
  put(2, many ? 0 : count, many ? SpecialIndex.Extended : count - 1);

  for (const { type, flags, offset, address, loadAddress, fileSize, memorySize, alignment } of segments) {
    put(4, type, ...(word === 8 ? [flags] : []));
    put(word, offset, address, loadAddress, fileSize, memorySize, ...(word === 4 ? [flags] : []), alignment);
  }
  out.extend(tableOffset - out.length);
  all.forEach(
    ({ type, data }, index) =>
      type !== SectionType.Zeros && data.length > 0 && out.bytes.set(data, offsets[index]),
  );

  const putHeader = (
    name: number,
    offset: number,
    { type, flags, address, size, link, info, alignment, entrySize }: ElfSection,
  ): void => {
    put(4, name, type);
    put(word, flags, address, offset, size);
    put(4, link, info);
    put(word, alignment, entrySize);
  };
  putHeader(
    0,
    0,
    elfSection("", TableType.Null, { size: many ? count : 0, link: many ? count - 1 : 0, alignment: 0 }),
  );
  all.forEach((section, index) => putHeader(nameOffsets[index], offsets[index], section));
  return out.contents();
}
