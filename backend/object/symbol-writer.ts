/** Writes the symbol table of an ELF file, with its companions. */
import { ByteWriter } from "./bytes.ts";
import { ABSOLUTE, COMMON, ElfBinding, headerSizes, SpecialIndex, TableType } from "./elf.ts";
import type { ElfFormat, ElfSymbol } from "./elf.ts";
import { elfSection, type OutputSection } from "./elf-writer.ts";

export class SymbolWriter {
  private readonly table: ByteWriter;
  private readonly names = new ByteWriter();
  /** The indices of sections that the table has no room for, by symbol. It ends with the last that is needed. */
  private readonly extended: ByteWriter;
  /** The first symbol is a blank, and counts as local. */
  private count = 1;
  private locals = 1;

  constructor(private readonly format: ElfFormat) {
    this.table = new ByteWriter(format.bigEndian);
    this.extended = new ByteWriter(format.bigEndian);
    this.table.extend(headerSizes(format).symbol);
    this.names.byte(0);
  }

  /** Local symbols must come first. Returns its index. */
  add({ name, value, size, binding, kind, other, section }: ElfSymbol): number {
    const { table, names, format } = this;
    table.integer(4, name === "" ? 0 : names.length);
    if (name !== "") names.terminated(name);
    if (format.bits === 32) this.place(4, value, size);
    table.byte((binding << 4) | kind);
    table.byte(other);
    table.integer(2, this.shortIndex(section));
    if (format.bits === 64) this.place(8, value, size);
    if (binding === ElfBinding.Local) this.locals++;
    return this.count++;
  }

  /** They are to stand from section index `index` on. */
  sections(index: number): OutputSection[] {
    const { table, names, extended, format } = this;
    const entries = { alignment: format.bits / 8, entrySize: headerSizes(format).symbol };
    const sections = [
      elfSection(".symtab", TableType.Symbols, {
        ...entries,
        data: table.contents(),
        link: index + 1,
        info: this.locals,
      }),
      elfSection(".strtab", TableType.Strings, { data: names.contents() }),
    ];
    if (extended.length === 0) return sections;
    this.padExtended();
    const header = { data: extended.contents(), link: index, alignment: 4, entrySize: 4 };
    return [...sections, elfSection(".symtab_shndx", TableType.SectionIndices, header)];
  }

  private place(bytes: number, value: number, size: number): void {
    this.table.integer(bytes, value);
    this.table.integer(bytes, size);
  }

  private shortIndex(section: number): number {
    if (section === ABSOLUTE) return SpecialIndex.Absolute;
    if (section === COMMON) return SpecialIndex.Common;
    if (section < SpecialIndex.FirstReserved) return section;
    this.padExtended();
    this.extended.integer(4, section);
    return SpecialIndex.Extended;
  }

  private padExtended(): void {
    this.extended.extend(4 * this.count - this.extended.length);
  }
}
