/** Where the compiler and the assembler send their output: into an object file, or into assembly text. */
import type { Opcode } from "../target/operations.ts";
import { NO_SYMBOL, type SymbolId } from "./symbols.ts";
import type { FrameDirective } from "./call-frames.ts";

export enum SectionFlag {
  Write = 0x1,
  Allocate = 0x2,
  Execute = 0x4,
  Merge = 0x10,
  Strings = 0x20,
  ThreadLocal = 0x400,
  /** Kept even if nothing refers to it. */
  Retain = 0x20_0000,
}

export enum SectionType {
  Contents = 1,
  Note = 7,
  Zeros = 8,
  InitArray = 14,
  FiniArray = 15,
  PreinitArray = 16,
}

export interface SectionHeading {
  readonly name: string;
  readonly type: SectionType;
  readonly flags: number;
  /** The size of one entry of a mergeable section. */
  readonly entrySize?: number;
  /** The signature of the COMDAT group that the section belongs to. */
  readonly group?: SymbolId;
}

export const TEXT: SectionHeading = {
  name: ".text",
  type: SectionType.Contents,
  flags: SectionFlag.Allocate | SectionFlag.Execute,
};

/** An empty section of this name tells linkers that the stack need not be executable. */
export const STACK_NOTE = ".note.GNU-stack";

/** How `.section` spells flags and types. */
// prettier-ignore
export const SECTION_FLAG_LETTERS: ReadonlyMap<string, SectionFlag> = new Map([
  ["a", SectionFlag.Allocate], ["w", SectionFlag.Write], ["x", SectionFlag.Execute], ["M", SectionFlag.Merge],
  ["S", SectionFlag.Strings], ["T", SectionFlag.ThreadLocal], ["R", SectionFlag.Retain],
]);
// prettier-ignore
export const SECTION_TYPE_NAMES: ReadonlyMap<string, SectionType> = new Map([
  ["progbits", SectionType.Contents], ["note", SectionType.Note], ["nobits", SectionType.Zeros],
  ["init_array", SectionType.InitArray], ["fini_array", SectionType.FiniArray], ["preinit_array", SectionType.PreinitArray],
]);

export const MAX_OPERANDS = 12;

/** One target instruction, real or pseudo, with its operands in spec order. The sender reuses the record. */
export class MachineInstruction {
  opcode: Opcode = 0;
  /**
   * A register's id, an immediate's value, or the offset from `symbols[i]`. Not a `Float64Array`, each read of
   * which allocates until V8 has optimised the reader.
   */
  readonly values = Array.from({ length: MAX_OPERANDS }, () => 0);
  /** The exact value of an immediate whose entry in `values` is not a safe integer. */
  readonly wide = new Array<bigint>(MAX_OPERANDS).fill(0n);
  /** `NO_SYMBOL` unless the operand is an address. */
  readonly symbols = new Int32Array(MAX_OPERANDS).fill(NO_SYMBOL);
  /** For an address, an index into the spec's relocation operators, or -1. */
  readonly operators = new Int32Array(MAX_OPERANDS);
}

/** Bindings, kinds and visibilities are read from the `SymbolTable` that the streamer was made with. */
export interface Streamer {
  /** Says where in the compiler's input the cause of what follows stands, should it not encode or relocate. */
  comesFrom(offset: number): void;
  /** Selects the features that may be used to encode what follows, one byte for each. */
  features(enabled: Uint8Array): void;
  section(heading: SectionHeading): void;
  /** Pads with no-ops in code and with zeros elsewhere. */
  align(bytes: number): void;
  /** Defines `symbol` here. */
  label(symbol: SymbolId): void;
  /** Sets the size of `symbol` to the distance from it to here. */
  endSymbol(symbol: SymbolId): void;
  alias(symbol: SymbolId, target: SymbolId, offset: number): void;
  common(symbol: SymbolId, size: number, alignment: number): void;
  bytes(data: Uint8Array): void;
  zeros(count: number): void;
  /** `size` bytes that hold `symbol + offset - minus`; `minus` may be `NO_SYMBOL`. */
  address(size: number, symbol: SymbolId, offset: number, minus: SymbolId): void;
  /** Expands a pseudo-instruction, and picks the shortest encoding that the features allow. */
  instruction(instruction: MachineInstruction): void;
  /** Describes the call frame from here on. It does nothing if the target has no DWARF numbers. */
  frame(directive: FrameDirective, a?: number, b?: number): void;
  /** The bytes of the file. */
  finish(): Uint8Array;
}
