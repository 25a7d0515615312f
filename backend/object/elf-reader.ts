/**
 * Reads ELF files of either width and byte order. Whatever the bytes, it gives a result or a `UserError`.
 * Numbers are doubles, and 64-bit ones are signed, so the top of the address space is exact and negative.
 */
import { fail } from "../diagnostics.ts";
import { ABSOLUTE, COMMON, ElfBinding, headerSizes, SpecialIndex, TableType, TARGET_SECTION } from "./elf.ts";
import type { ElfHeader, ElfSection, ElfSegment, ElfSymbol, FileType } from "./elf.ts";
import { SectionType } from "./streamer.ts";

export interface ElfRelocation {
  readonly offset: number;
  readonly type: number;
  /** An index into the file's symbols. */
  readonly symbol: number;
  readonly addend: number;
}

const NOTHING = new Uint8Array(0);

export function isElf(bytes: Uint8Array): boolean {
  return bytes[0] === 0x7f && bytes[1] === 0x45 && bytes[2] === 0x4c && bytes[3] === 0x46;
}

export class ElfFile implements ElfHeader {
  readonly bits: number;
  readonly bigEndian: boolean;
  readonly type: FileType;
  readonly machine: number;
  readonly flags: number;
  readonly entry: number;
  /** By index, so the first is the null section. */
  readonly sections: readonly ElfSection[];
  readonly segments: readonly ElfSegment[];
  /** Where the program headers stand in the file. */
  readonly segmentsOffset: number;
  readonly bytes: Buffer;
  private readonly view: DataView;
  private at = 0;

  /** `path` is for messages. */
  constructor(
    bytes: Uint8Array,
    readonly path: string,
  ) {
    if (!isElf(bytes)) fail(undefined, `${path} is not an ELF file`);
    this.bytes = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    if (![1, 2].includes(bytes[4]) || ![1, 2].includes(bytes[5]))
      this.damaged("its class or byte order is unknown");
    this.bits = 32 * bytes[4];
    this.bigEndian = bytes[5] === 2;
    this.seek(0, headerSizes(this).file, "the header");
    this.at = 16;
    this.type = this.half();
    this.machine = this.half();
    this.at += 4;
    this.entry = this.word();
    this.segmentsOffset = this.word();
    const sectionsOffset = this.word();
    this.flags = this.quad();
    const [, , segmentCount, , sectionCount, namesIndex] = Array.from({ length: 6 }, () => this.half());
    this.segments = this.readSegments(segmentCount);
    this.sections = sectionsOffset === 0 ? [] : this.readSections(sectionsOffset, sectionCount, namesIndex);
  }

  /** The target that we recorded in the file, and the features of all its parts, as in `+m,+c`. */
  get record(): { readonly name: string; readonly features: string } | undefined {
    const section = this.sections.find(({ name }) => name === TARGET_SECTION);
    const records =
      section &&
      Buffer.from(section.data)
        .toString("latin1")
        .match(/[^\0]+/g)
        ?.map((each) => each.split(" "));
    if (!records) return undefined;
    // Objects of a base target may be linked into a program of an extension, whose own record comes last.
    return {
      name: records[records.length - 1][0],
      features: records.map(([, features = ""]) => features).join(","),
    };
  }

  /** By index, so the first is the null symbol. Empty if the file is stripped. */
  symbols(): ElfSymbol[] {
    const table = this.sections.find(({ type }) => type === TableType.Symbols);
    if (table === undefined) return [];
    const names = this.namesIn(this.sections[table.link]);
    const indices = this.sections.find(({ type }) => type === TableType.SectionIndices);
    const extended = indices ? this.quadsOf(indices) : [];
    const symbols: ElfSymbol[] = [];
    for (let left = this.enter(table, headerSizes(this).symbol); left > 0; left--) {
      const name = names(this.quad());
      let value = this.bits === 32 ? this.quad() : 0;
      let size = this.bits === 32 ? this.quad() : 0;
      const info = this.bytes[this.at++];
      const other = this.bytes[this.at++];
      let section = this.half();
      if (this.bits === 64) {
        value = this.word();
        size = this.word();
      }
      if (section === SpecialIndex.Extended) section = extended[symbols.length];
      else if (section >= SpecialIndex.FirstReserved)
        section = section === SpecialIndex.Common ? COMMON : ABSOLUTE;
      if (!(section < this.sections.length)) this.damaged("a symbol is in a section that does not exist");
      // GNU's unique binding behaves as a weak one does in a static program.
      symbols.push({
        name,
        value,
        size,
        binding: Math.min(info >> 4, ElfBinding.Weak),
        kind: info & 15,
        other,
        section,
      });
    }
    return symbols;
  }

  /** The entries of a table of relocations. Addends that stand in place are given as zero. */
  relocations(section: ElfSection): ElfRelocation[] {
    const relocations: ElfRelocation[] = [];
    const inPlace = section.type === TableType.RelocationsInPlace;
    for (let left = this.enter(section, ((inPlace ? 2 : 3) * this.bits) / 8); left > 0; left--) {
      const offset = this.word();
      const first = this.quad();
      if (this.bits === 32)
        relocations.push({
          offset,
          type: first & 0xff,
          symbol: first >>> 8,
          addend: inPlace ? 0 : this.quad() | 0,
        });
      else {
        const second = this.quad();
        relocations.push({
          offset,
          type: this.bigEndian ? second : first,
          symbol: this.bigEndian ? first : second,
          addend: inPlace ? 0 : this.word(),
        });
      }
    }
    return relocations;
  }

  /** A section as 32-bit numbers. */
  quadsOf(section: ElfSection): number[] {
    return Array.from({ length: this.enter(section, 4) }, () => this.quad());
  }

  /** The bytes of a segment that are in the file. */
  contentsOf({ offset, fileSize }: ElfSegment): Uint8Array {
    return this.slice(offset, fileSize, "a segment");
  }

  damaged(how: string): never {
    fail(undefined, `${this.path} is damaged: ${how}`);
  }

  private readSegments(count: number): ElfSegment[] {
    if (count > 0) this.seek(this.segmentsOffset, count * headerSizes(this).segment, "the program headers");
    return Array.from({ length: count }, () => {
      const type = this.quad();
      const early = this.bits === 64 ? this.quad() : 0;
      const [offset, address, loadAddress, fileSize, memorySize] = Array.from({ length: 5 }, () =>
        this.word(),
      );
      const flags = this.bits === 64 ? early : this.quad();
      return { type, flags, offset, address, loadAddress, fileSize, memorySize, alignment: this.word() };
    });
  }

  private readSections(start: number, count: number, namesIndex: number): ElfSection[] {
    const headerSize = headerSizes(this).section;
    this.seek(start, headerSize, "the section headers");
    const first = this.readSection();
    const total = count === 0 ? first.size : count;
    this.seek(start, total * headerSize, "the section headers");
    const sections = Array.from({ length: total }, () => this.readSection());
    const names = this.namesIn(sections[namesIndex === SpecialIndex.Extended ? first.link : namesIndex]);
    for (const section of sections) section.name = names(section.nameOffset);
    return sections;
  }

  private readSection(): ElfSection & { name: string; nameOffset: number } {
    const nameOffset = this.quad();
    const type = this.quad();
    const flags = this.word();
    const address = this.word();
    const offset = this.word();
    const size = this.word();
    const link = this.quad();
    const info = this.quad();
    const alignment = this.word() || 1;
    const entrySize = this.word();
    if (size < 0 || !Number.isInteger(Math.log2(alignment)))
      this.damaged("a section's size or alignment is impossible");
    const data =
      type === SectionType.Zeros || type === TableType.Null ? NOTHING : this.slice(offset, size, "a section");
    return { name: "", nameOffset, type, flags, address, size, data, link, info, alignment, entrySize };
  }

  private namesIn(section: ElfSection | undefined): (offset: number) => string {
    const { buffer, byteOffset, length } = (section ?? this.damaged("a table of names is missing")).data;
    const text = Buffer.from(buffer, byteOffset, length).toString("latin1");
    return (offset) => {
      const end = text.indexOf("\0", offset);
      return end >= 0
        ? text.slice(offset, end)
        : offset === 0
          ? ""
          : this.damaged("a name runs past its table");
    };
  }

  /** Goes to the start of a section, and returns how many entries it holds. */
  private enter({ data }: ElfSection, entrySize: number): number {
    this.at = data.byteOffset - this.bytes.byteOffset;
    return Math.floor(data.length / entrySize);
  }

  private seek(offset: number, size: number, what: string): void {
    this.slice(offset, size, what);
    this.at = offset;
  }

  private slice(offset: number, size: number, what: string): Uint8Array {
    if (offset < 0 || size < 0 || offset + size > this.bytes.length) this.damaged(`it ends within ${what}`);
    return new Uint8Array(this.bytes.buffer, this.bytes.byteOffset + offset, size);
  }

  private half(): number {
    return this.view.getUint16((this.at += 2) - 2, !this.bigEndian);
  }

  private quad(): number {
    return this.view.getUint32((this.at += 4) - 4, !this.bigEndian);
  }

  private word(): number {
    const first = this.quad();
    if (this.bits === 32) return first;
    const second = this.quad();
    const high = (this.bigEndian ? first : second) | 0;
    const low = this.bigEndian ? second : first;
    return high === 0 ? low : high * 2 ** 32 + low;
  }
}
