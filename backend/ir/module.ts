/** What the IR reader hands to the compiler. */
import type { SourceFile, Span } from "../diagnostics.ts";
import type { MachineFunction } from "../mir/function.ts";
import type { SymbolId, SymbolTable } from "../object/symbols.ts";
import { NO_TYPE, type Type } from "../target/types.ts";
import type { IntrinsicInfo } from "../target/vectors.ts";

export enum ThreadModel {
  None,
  Dynamic,
  InitialExec,
  LocalExec,
}

/** A function, variable or alias, defined or only declared. Its binding and visibility are in the symbol table. */
export interface Global {
  readonly symbol: SymbolId;
  readonly span: Span;
  readonly defined: boolean;
  /** Whether it is known to lie in the same linked image: `dso_local`, or implied by linkage or visibility. */
  readonly local: boolean;
  readonly threadModel: ThreadModel;
  /** In bytes; 1 where nothing more is known. */
  readonly alignment: number;
  readonly section: string | undefined;
  readonly comdat: SymbolId | undefined;
}

/** `size` bytes at `at` hold `symbol + offset - minus`; `minus` may be `NO_SYMBOL`. */
export interface Reference {
  readonly at: number;
  readonly size: number;
  readonly symbol: SymbolId;
  readonly offset: number;
  readonly minus: SymbolId;
}

export interface Variable {
  readonly global: Global;
  readonly size: number;
  readonly constant: boolean;
  readonly common: boolean;
  /** Whether its address has no significance, so that equal contents may be merged. */
  readonly unnamedAddress: boolean;
  /** The leading bytes of its value. The rest, up to `size`, are zero. */
  readonly contents: Uint8Array;
  /** In order of place. */
  readonly references: readonly Reference[];
}

export interface Alias {
  readonly global: Global;
  readonly target: SymbolId;
  readonly offset: number;
}

/** An entry of `llvm.global_ctors` or `llvm.global_dtors`. */
export interface Initializer {
  readonly symbol: SymbolId;
  readonly priority: number;
  readonly atExit: boolean;
}

/** Functions with the same attributes share one record. */
export interface FunctionAttributes {
  readonly cpu: string | undefined;
  /** As the IR spells them: `+m,-c`. */
  readonly features: string | undefined;
  readonly optimiseForSize: boolean;
  /** `optnone`. */
  readonly unoptimised: boolean;
  readonly keepFramePointer: boolean;
  /** It gets no prologue and no epilogue. */
  readonly naked: boolean;
  /** `uwtable`: it is to have call-frame information. */
  readonly unwindTable: boolean;
  /** `probe-stack`: it is to touch each page of the stack that it takes. */
  readonly probesStack: boolean;
  readonly avoidsJumpTables: boolean;
}

/** What the reader needs to know of the machine that a function is compiled for. */
export interface Abilities {
  /** The type at which its vector registers are copied, or `NO_TYPE` if it has none. */
  readonly vector: Type;
  /** Whether calls pass vectors in those registers. */
  readonly passesVectors: boolean;
  /** The intrinsics that its spec binds, by their full names. */
  readonly intrinsics: ReadonlyMap<string, IntrinsicInfo>;
}

export const NO_ABILITIES: Abilities = { vector: NO_TYPE, passesVectors: false, intrinsics: new Map() };

export interface FunctionDefinition {
  readonly global: Global;
  readonly attributes: FunctionAttributes;
  /** Clears `fn` and reads the body into it. */
  read(fn: MachineFunction, abilities?: Abilities): void;
}

/** What a module says of its target, readable before one is chosen. */
export interface ModuleHeader {
  readonly triple: { readonly text: string; readonly span: Span } | undefined;
  readonly layout:
    { readonly bigEndian: boolean; readonly pointerBits: number; readonly span: Span } | undefined;
}

export interface Module {
  readonly file: SourceFile;
  readonly symbols: SymbolTable;
  /** The module flags that are integers or strings, such as `PIC Level` and `target-abi`. */
  readonly flags: ReadonlyMap<string, number | string>;
  /** The `module asm` lines. */
  readonly assembly: readonly { readonly text: string; readonly span: Span }[];
  readonly functions: readonly FunctionDefinition[];
  /** Parsed already, so that every block whose address data takes has its label. */
  readonly variables: readonly Variable[];
  readonly aliases: readonly Alias[];
  readonly initializers: readonly Initializer[];
  /** Undefined for a symbol that the IR does not declare: a label, or a runtime function. */
  global(symbol: SymbolId): Global | undefined;
}
