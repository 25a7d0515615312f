/** The part of the model that only the assembler, disassembler and linker need. */
import type { Span } from "../../backend/diagnostics.ts";
import type { Attributes, FixedSection, Region, Via } from "../../backend/target/machine-code.ts";
import type { Expression } from "../language/tree.ts";
import type {
  Argument,
  Condition,
  Encoding,
  Feature,
  Field,
  Immediate,
  Named,
  Operand,
  Step,
} from "./model.ts";

export type { Region };

/** A shorter encoding of an instruction, for some of its operands' values. */
export interface ShortForm extends Named {
  readonly mnemonic: string;
  /** Includes the condition of the instruction that it decodes as. */
  readonly condition: Condition;
  readonly operands: readonly Operand[];
  readonly syntax: readonly (string | number)[];
  readonly encoding: Encoding;
  /** What it encodes. It decodes as the first. Arguments are its operands, registers and numbers. */
  readonly meanings: readonly Step[];
}

export interface Alias {
  readonly span: Span;
  readonly mnemonic: string;
  readonly condition: Condition;
  readonly operands: readonly Operand[];
  readonly syntax: readonly (string | number)[];
  readonly guard: Expression | undefined;
  /** Set if it starts by using its own mnemonic again, with these operands. */
  readonly again: readonly Argument[] | undefined;
  readonly steps: readonly Step[];
  /** Whether printers prefer it to its one step. */
  readonly printed: boolean;
}

/** An operand that a relocation fills. */
export interface Patch {
  /** The distance to its instruction, and the size of that. */
  readonly at: number;
  readonly bytes: number;
  readonly fields: readonly Field[];
  readonly immediate: Immediate;
  readonly value: Expression;
}

/** Its expressions read the variables `S`, `P` and `old`, which have 64 bits on every target. */
export interface Relocation extends Named {
  readonly number: number;
  /** "" if it takes a bare symbol. */
  readonly operator: string;
  readonly via: Via;
  readonly check: Expression | undefined;
  /** A hint has neither patches nor data. */
  readonly patches: readonly Patch[];
  readonly data: { readonly bits: number; readonly value: Expression } | undefined;
  readonly padding: boolean;
  /** For an addend that stands in place: how it follows from `old`, and the relocation that holds the rest. */
  readonly addend: Expression | undefined;
  readonly pairedWith: string | undefined;
}

export interface Elf {
  readonly machine: number;
  readonly flags: readonly {
    readonly value: number;
    readonly abis: readonly string[];
    readonly condition: Condition;
  }[];
  readonly attributes: Attributes | undefined;
  readonly symbols: readonly { readonly name: string; readonly section: string; readonly offset: number }[];
  readonly inPlace: boolean;
  readonly sections: readonly FixedSection[];
  readonly threadPointerBias: number | "end";
  readonly dynamicTlsBias: number;
  /** The relocations are named. */
  readonly relaxation:
    { readonly feature: Feature; readonly marker: string; readonly marks: string } | undefined;
}

export interface Assembly {
  readonly comment: string;
  readonly data: readonly (readonly [directive: string, bytes: number])[];
  readonly alignsInBytes: boolean;
  readonly nop: readonly Step[];
  readonly options: readonly (readonly [word: string, features: string])[];
  readonly ignoredSuffixes: readonly string[];
  readonly directives: readonly (readonly [words: string, effect: string])[];
  readonly fillsSlotsUnless: Feature | undefined;
  readonly preamble: readonly string[];
  readonly aroundInline: readonly string[];
  readonly registerNumbers: boolean;
}
