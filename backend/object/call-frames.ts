/** Call-frame information: the `.cfi_` directives, and the `.eh_frame` section that is made from them. */
import { fail } from "../diagnostics.ts";
import type { Formula, FrameConventions } from "../target/machine-code.ts";
import { ByteWriter } from "./bytes.ts";
import type { ObjectStreamer } from "./object-streamer.ts";
import { Fixup, type Section } from "./section.ts";
import { SectionFlag, SectionType } from "./streamer.ts";
import { NO_SYMBOL, type SymbolId } from "./symbols.ts";

export const UNWIND_TABLES = ".eh_frame";

/** The operands of each directive: `r` is a register's DWARF number, and `n` a number. */
// prettier-ignore
export const FRAME_DIRECTIVES = {
  startproc: "", endproc: "", def_cfa: "rn", def_cfa_register: "r", def_cfa_offset: "n", adjust_cfa_offset: "n",
  offset: "rn", rel_offset: "rn", val_offset: "rn", register: "rr", restore: "r", undefined: "r", same_value: "r",
  remember_state: "", restore_state: "", return_column: "r", signal_frame: "", escape: "n",
} as const;
export type FrameDirective = keyof typeof FRAME_DIRECTIVES;

// prettier-ignore
enum Cfa {
  Advance = 0x40, Offset = 0x80, Restore = 0xc0, Advance1 = 0x02, RestoreExtended = 0x06, Undefined, SameValue, Register,
  RememberState, RestoreState, Define, DefineRegister, DefineOffset, OffsetSigned = 0x11, DefineSigned, DefineOffsetSigned,
  ValueOffsetSigned = 0x15,
}

/** How an address is stored: the low four bits give its size, and the next three what it counts from. */
export const OMITTED = 0xff;
const [ABSOLUTE, SIGNED_32, RELATIVE] = [0x00, 0x0b, 0x10];

interface Pointer {
  readonly encoding: number;
  readonly symbol: SymbolId;
}

class Procedure {
  end = NO_SYMBOL;
  /** Pairs: a label, and where the instructions that hold from there on start among all of them. */
  readonly rows: number[] = [];
  /** Whether it starts with no rules at all. */
  simple = false;
  signal = false;
  personality: Pointer | undefined = undefined;
  lsda: Pointer | undefined = undefined;
  /** The base's offset, then those that were remembered. */
  readonly offsets: number[];

  constructor(
    readonly start: SymbolId,
    readonly origin: number,
    public returnColumn: number,
    pushed: number,
  ) {
    this.offsets = [pushed];
  }
}

export class CallFrames {
  open: Procedure | undefined = undefined;
  private readonly procedures: Procedure[] = [];
  private readonly instructions: ByteWriter;
  private readonly wordBytes: number;
  /** The last label, and where that is. */
  private last = { label: NO_SYMBOL, section: -1, length: 0, stretches: 0 };

  constructor(
    private readonly object: ObjectStreamer,
    private readonly conventions: FrameConventions,
  ) {
    this.instructions = new ByteWriter(object.code.bigEndian);
    this.wordBytes = object.code.wordBits / 8;
  }

  add(directive: FrameDirective, a: number, b: number): void {
    const { object, conventions } = this;
    if (directive === "startproc") {
      if (this.open) fail(object.span(), "the last '.cfi_startproc' has no '.cfi_endproc' yet");
      this.procedures.push(
        (this.open = new Procedure(this.here(), object.origin, conventions.returnColumn, conventions.pushed)),
      );
      return;
    }
    const open = this.current();
    if (directive === "return_column") open.returnColumn = a;
    else if (directive === "signal_frame") open.signal = true;
    else {
      const label = this.here();
      if (object.definitions.sectionOf(open.start) !== object.current)
        fail(object.span(), "this is in another section than its '.cfi_startproc'");
      if (directive === "endproc" || open.rows.at(-2) !== label)
        open.rows.push(label, this.instructions.length);
      if (directive === "endproc") [open.end, this.open] = [label, undefined];
      else this.encode(this.instructions, open.offsets, directive, a, b);
    }
  }

  current(): Procedure {
    return this.open ?? fail(this.object.span(), "no '.cfi_startproc' comes before this");
  }

  /** Writes the section. Every label has its final value, and every fixup of code its final offset. */
  finish(): Section | undefined {
    const { object } = this;
    object.origin = this.open?.origin ?? -1;
    if (this.open) fail(object.span(), "this has no '.cfi_endproc'");
    if (this.procedures.length === 0) return undefined;
    object.section({ name: UNWIND_TABLES, type: SectionType.Contents, flags: SectionFlag.Allocate });
    const section = object.current;
    if (section.length > 0)
      fail(undefined, `${UNWIND_TABLES} cannot be written both by hand and with '.cfi_' directives`);
    section.alignment = this.wordBytes;
    const commons = new Map<string, number>();
    const shortenable = new Map<Section | undefined, number[]>();
    for (const procedure of this.procedures) {
      const { simple, signal, returnColumn, personality, lsda } = procedure;
      const key = `${simple} ${signal} ${returnColumn} ${personality?.encoding} ${personality?.symbol} ${lsda?.encoding}`;
      object.origin = procedure.origin;
      if (!commons.has(key))
        commons.set(
          key,
          this.entry(() => this.writeCommon(procedure)),
        );
      const home = object.definitions.sectionOf(procedure.start);
      if (!shortenable.has(home)) shortenable.set(home, this.shortenableIn(home));
      this.entry(() => this.writeProcedure(procedure, commons.get(key) ?? 0, shortenable.get(home) ?? []));
    }
    return section;
  }

  private here(): SymbolId {
    const { object, last } = this;
    const { id, length, stretches } = object.current;
    if (last.section !== id || last.length !== length || last.stretches !== stretches.count) {
      this.last = { label: object.newLabel(), section: id, length, stretches: stretches.count };
      object.label(this.last.label);
    }
    return this.last.label;
  }

  private encode(out: ByteWriter, offsets: number[], directive: FrameDirective, a: number, b: number): void {
    const put = (opcode: Cfa, ...numbers: number[]): void => {
      out.byte(opcode);
      for (const number of numbers) unsigned(out, number);
    };
    const factored = (offset: number): number => {
      if (offset % this.wordBytes !== 0)
        fail(this.object.span(), `${offset} is not a multiple of ${this.wordBytes}`);
      return -offset / this.wordBytes;
    };
    const signed = (opcode: Cfa, offset: number, ...registers: number[]): void => {
      put(opcode, ...registers);
      out.leb128(BigInt(factored(offset)), true);
    };
    // prettier-ignore
    switch (directive) {
      case "def_cfa": return (offsets[0] = b) < 0 ? signed(Cfa.DefineSigned, b, a) : put(Cfa.Define, a, b);
      case "def_cfa_register": return put(Cfa.DefineRegister, a);
      case "def_cfa_offset": return (offsets[0] = a) < 0 ? signed(Cfa.DefineOffsetSigned, a) : put(Cfa.DefineOffset, a);
      case "adjust_cfa_offset": return this.encode(out, offsets, "def_cfa_offset", offsets[0] + a, 0);
      case "offset": return a < 64 && b <= 0 ? put(Cfa.Offset + a, factored(b)) : signed(Cfa.OffsetSigned, b, a);
      case "rel_offset": return this.encode(out, offsets, "offset", a, b - offsets[0]);
      case "val_offset": return signed(Cfa.ValueOffsetSigned, b, a);
      case "register": return put(Cfa.Register, a, b);
      case "restore": return a < 64 ? put(Cfa.Restore + a) : put(Cfa.RestoreExtended, a);
      case "undefined": return put(Cfa.Undefined, a);
      case "same_value": return put(Cfa.SameValue, a);
      case "remember_state": offsets.unshift(offsets[0]); return put(Cfa.RememberState);
      case "restore_state":
        if (offsets.length === 1) fail(this.object.span(), "no '.cfi_remember_state' comes before this");
        offsets.shift();
        return put(Cfa.RestoreState);
      default: return out.byte(a);
    }
  }

  /** Writes an entry after its length, and returns where that is. */
  private entry(write: () => void): number {
    const { data } = this.object.current;
    const start = data.extend(4);
    write();
    data.alignTo(4);
    const end = data.length;
    data.length = start;
    data.integer(4, end - start - 4);
    data.length = end;
    return start;
  }

  private writeCommon({ simple, signal, returnColumn, personality, lsda }: Procedure): void {
    const { data } = this.object.current;
    const { stackPointer, pushed } = this.conventions;
    data.integer(4, 0);
    data.byte(1);
    data.terminated(`z${personality ? "P" : ""}${lsda ? "L" : ""}R${signal ? "S" : ""}`);
    data.byte(1);
    data.leb128(BigInt(-this.wordBytes), true);
    data.byte(returnColumn);
    data.byte((personality ? 1 + this.sizeOf(personality.encoding) : 0) + (lsda ? 1 : 0) + 1);
    if (personality) data.byte(personality.encoding);
    if (personality) this.writePointer(personality);
    if (lsda) data.byte(lsda.encoding);
    data.byte(this.codeEncoding());
    if (simple) return;
    this.encode(data, [0], "def_cfa", stackPointer, pushed);
    if (pushed > 0) this.encode(data, [0], "offset", returnColumn, -pushed);
  }

  private writeProcedure(
    { start, end, rows, lsda }: Procedure,
    common: number,
    shortenable: readonly number[],
  ): void {
    const {
      definitions,
      current: { data },
    } = this.object;
    const mayShrink = (from: SymbolId, to: SymbolId): boolean =>
      shortenable.length > 0 &&
      countBelow(shortenable, definitions.valueOf(from)) < countBelow(shortenable, definitions.valueOf(to));
    const encoding = this.codeEncoding();
    data.integer(4, data.length - common);
    this.writePointer({ encoding, symbol: start });
    this.writeDistance(this.sizeOf(encoding), start, end, mayShrink(start, end));
    data.byte(lsda ? this.sizeOf(lsda.encoding) : 0);
    if (lsda) this.writePointer(lsda);

    for (let row = 0, from = start; row + 2 < rows.length; from = rows[row] as SymbolId, row += 2) {
      const to = rows[row] as SymbolId;
      const distance = definitions.valueOf(to) - definitions.valueOf(from);
      const power = distance < 1 << 8 ? 0 : distance < 1 << 16 ? 1 : 2;
      if (distance >= 64 || mayShrink(from, to)) {
        data.byte(Cfa.Advance1 + power);
        this.writeDistance(1 << power, from, to, mayShrink(from, to));
      } else if (distance > 0) data.byte(Cfa.Advance + distance);
      for (let at = rows[row + 1]; at < rows[row + 3]; at++) data.byte(this.instructions.bytes[at]);
    }
  }

  /** The offsets at which a linker may take bytes out of a section, in order. */
  private shortenableIn(section: Section | undefined): number[] {
    const marks = this.object.relaxation?.marks;
    const offsets: number[] = [];
    if (section === undefined || marks === undefined) return offsets;
    const { cells, count } = section.fixups;
    for (let row = 0; row < count * Fixup.Width; row += Fixup.Width)
      if (cells[row + Fixup.Relocation] === marks) offsets.push(cells[row + Fixup.Offset]);
    return offsets.sort((a, b) => a - b);
  }

  private writeDistance(size: number, from: SymbolId, to: SymbolId, mayShrink: boolean): void {
    const { current, definitions, origin } = this.object;
    if (!mayShrink) return current.data.integer(size, definitions.valueOf(to) - definitions.valueOf(from));
    const at = current.data.extend(size);
    for (const [formula, symbol] of [
      ["old + S", to],
      ["old - S", from],
    ] as const) {
      const relocation = this.relocationFor(formula, size);
      if (relocation < 0)
        fail(
          this.object.span(),
          `${this.object.code.name} has no relocation for a difference of addresses in ${8 * size} bits`,
        );
      current.addFixup(at, 0, relocation, symbol, 0, NO_SYMBOL, origin);
    }
  }

  private writePointer({ encoding, symbol }: Pointer): void {
    const { object } = this;
    const place = encoding & RELATIVE ? object.newLabel() : NO_SYMBOL;
    if (place !== NO_SYMBOL) object.label(place);
    object.address(this.sizeOf(encoding), symbol, 0, place);
  }

  private codeEncoding(): number {
    return this.relocationFor("S - P", 4) >= 0 ? RELATIVE | SIGNED_32 : ABSOLUTE;
  }

  private sizeOf(encoding: number): number {
    return (encoding & 7) === 0 ? this.wordBytes : 1 << ((encoding & 7) - 1);
  }

  private relocationFor(formula: Formula, size: number): number {
    return this.object.code.relocations.findIndex(
      ({ via, patches: [patch] }) =>
        via === "symbol" && patch?.formula === formula && !patch.kind && patch.fields[0][2] === 8 * size,
    );
  }
}

/** Whether an address can be written in this way: in two, four or eight bytes or a word, and outright or as a distance. */
export function isEncoding(encoding: number): boolean {
  return (encoding & 0x60) === 0 && [0, 2, 3, 4].includes(encoding & 7);
}

function unsigned(out: ByteWriter, value: number): void {
  if (value < 0x80) out.byte(value);
  else out.leb128(BigInt(value), false);
}

function countBelow(sorted: readonly number[], value: number): number {
  let low = 0;
  for (let high = sorted.length; low < high;) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}
