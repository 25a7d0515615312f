/**
 * A section while it is being written. What has a known size goes into `data`. What has not (a branch that may
 * grow, or padding) is a stretch, which takes no room there. So a place is an offset in `data` and a count of
 * the stretches before it, until relaxation has given every stretch its size.
 */
import { IntList } from "../columns.ts";
import { ByteWriter } from "./bytes.ts";
import { SectionFlag, SectionType, type SectionHeading } from "./streamer.ts";
import type { SymbolId } from "./symbols.ts";

/** Rows of numbers, in one array. */
export class Rows {
  cells: Int32Array;
  /** A further cell for each row, which may need more than 32 bits. */
  readonly addends: number[] = [];
  count = 0;

  constructor(private readonly width: number) {
    this.cells = new Int32Array(width);
  }

  /** Adds a row, and returns the index of its first cell. */
  add(addend: number): number {
    this.addends.push(addend);
    const start = this.count++ * this.width;
    if (start === this.cells.length) {
      const larger = new Int32Array(4 * start);
      larger.set(this.cells);
      this.cells = larger;
    }
    return start;
  }
}

/** The cells of a stretch. Padding has no opcode, its alignment for an addend, and its fill byte or -1 for `Short`. */
export enum Stretch {
  Offset,
  Size,
  Opcode,
  /** The opcode of the branch's short form, or -1. */
  Short,
  Symbol,
  /** Where its operands start in the streamer's pool; for padding, the most bytes that it may take. */
  Operands,
  Features,
  Origin,
  Width,
}

export const PADDING = -1;

/** The cells of a fixup: a place that needs `Symbol` plus its addend, less `Minus`. */
export enum Fixup {
  Offset,
  Stretches,
  /** An index into the target's relocations; for data, minus its size in bytes. */
  Relocation,
  Symbol,
  Minus,
  Origin,
  Width,
}

export class Section {
  readonly data: ByteWriter;
  readonly stretches = new Rows(Stretch.Width);
  readonly fixups = new Rows(Fixup.Width);
  /** For each count of stretches, the bytes that so many take. */
  readonly growth = new IntList();
  /** What replaces each branch that is out of reach, by its position among the stretches. */
  readonly farForms = new Map<number, Section>();
  readonly holdsZeros: boolean;
  readonly holdsCode: boolean;
  alignment = 1;
  /** The size of a section of zeros, less its padding. */
  zeros = 0;
  /** Where the last relocation stops writing. An instruction before there must keep its full form. */
  patchedUpTo = 0;
  /** A far form is written as a section of its own, which ends up at `base` within its `host`. */
  host: Section = this;
  base = 0;
  /** Its index in the file. */
  index = 0;

  constructor(
    readonly heading: SectionHeading,
    /** Its position among the streamer's sections and far forms. */
    readonly id: number,
    bigEndian: boolean,
  ) {
    this.data = new ByteWriter(bigEndian);
    this.holdsCode = (heading.flags & SectionFlag.Execute) !== 0;
    this.holdsZeros = heading.type === SectionType.Zeros;
  }

  get length(): number {
    return this.data.length + this.zeros;
  }

  /** Known once it is relaxed. */
  get size(): number {
    return this.length + this.growth.at(this.stretches.count);
  }

  addFixup(
    offset: number,
    stretches: number,
    relocation: number,
    symbol: SymbolId,
    addend: number,
    minus: SymbolId,
    origin: number,
  ): void {
    const row = this.fixups.add(addend);
    const { cells } = this.fixups;
    cells[row + Fixup.Offset] = offset;
    cells[row + Fixup.Stretches] = stretches;
    cells[row + Fixup.Relocation] = relocation;
    cells[row + Fixup.Symbol] = symbol;
    cells[row + Fixup.Minus] = minus;
    cells[row + Fixup.Origin] = origin;
  }
}
