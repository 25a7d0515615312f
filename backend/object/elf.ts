/** The numbers and records of ELF that the reader, the writer and the linker share. */

export enum FileType {
  Relocatable = 1,
  Executable = 2,
  Shared = 3,
}

/** Section types other than those that streamers take. */
export enum TableType {
  Null = 0,
  Symbols = 2,
  Strings = 3,
  Relocations = 4,
  RelocationsInPlace = 9,
  Group = 17,
  SectionIndices = 18,
}

export function holdsRelocations({ type }: ElfSection): boolean {
  return type === TableType.Relocations || type === TableType.RelocationsInPlace;
}

export const INFO_LINK = 0x40;
export const LINK_ORDER = 0x80;
export const IN_GROUP = 0x200;
export const COMPRESSED = 0x800;
export const COMDAT = 1;

/** Where a symbol is, if not in a section. In memory these are negative, so that no section's index is one. */
export const UNDEFINED = 0;
export const ABSOLUTE = -1;
export const COMMON = -2;

/** The same in a file, where indices from `FIRST_RESERVED` up stand in a table of their own. */
export enum SpecialIndex {
  FirstReserved = 0xff00,
  Absolute = 0xfff1,
  Common = 0xfff2,
  Extended = 0xffff,
}

export enum ElfBinding {
  Local,
  Global,
  Weak,
}

export enum ElfKind {
  None,
  Object,
  Function,
  Section,
  File,
  ThreadLocal = 6,
  Indirect = 10,
}

export enum SegmentType {
  Load = 1,
  Dynamic = 2,
  Interpreter = 3,
  Note = 4,
  ThreadLocal = 7,
  Stack = 0x6474e551,
}

export enum SegmentFlag {
  Execute = 1,
  Write = 2,
  Read = 4,
}

/** The section in which we record a file's target: strings such as `riscv32 +m,+c`. */
export const TARGET_SECTION = ".isaforge";

export interface ElfFormat {
  /** 32 or 64. */
  readonly bits: number;
  readonly bigEndian: boolean;
}

export interface ElfHeader extends ElfFormat {
  readonly type: FileType;
  readonly machine: number;
  readonly flags: number;
  readonly entry: number;
}

export interface ElfSection {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly address: number;
  readonly size: number;
  /** Empty for a section of zeros. */
  readonly data: Uint8Array;
  readonly link: number;
  readonly info: number;
  readonly alignment: number;
  readonly entrySize: number;
}

export interface ElfSegment {
  readonly type: number;
  readonly flags: number;
  readonly offset: number;
  readonly address: number;
  /** Where it is stored before it runs. */
  readonly loadAddress: number;
  readonly fileSize: number;
  readonly memorySize: number;
  readonly alignment: number;
}

export interface ElfSymbol {
  /** One character a byte. */
  readonly name: string;
  readonly value: number;
  readonly size: number;
  readonly binding: ElfBinding;
  readonly kind: ElfKind;
  /** The visibility, in the low two bits. */
  readonly other: number;
  readonly section: number;
}

export function formatOf({
  wordBits,
  bigEndian,
}: {
  readonly wordBits: number;
  readonly bigEndian: boolean;
}): ElfFormat {
  return { bits: wordBits > 32 ? 64 : 32, bigEndian };
}

export function headerSizes({ bits }: ElfFormat): {
  file: number;
  segment: number;
  section: number;
  symbol: number;
} {
  return bits === 64
    ? { file: 64, segment: 56, section: 64, symbol: 24 }
    : { file: 52, segment: 32, section: 40, symbol: 16 };
}
