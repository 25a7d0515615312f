/** Writes ELF files of either width and byte order, with any number of sections. */
import { alignUp, ByteWriter } from "./bytes.ts";
import { headerSizes, SpecialIndex, TableType } from "./elf.ts";
import type { ElfHeader, ElfSection, ElfSegment } from "./elf.ts";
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
