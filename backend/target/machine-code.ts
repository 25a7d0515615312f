/** What a target's generated `assembler` module holds: its machine code, assembly and object conventions. */
import type { MachineInstruction } from "../object/streamer.ts";
import type { SymbolId } from "../object/symbols.ts";
import type { FeatureTable, FeatureTest } from "./features.ts";
import type { Opcode } from "./operations.ts";

export interface MachineCode {
  readonly name: string;
  readonly wordBits: number;
  /** The bits of a byte's address: more than a word has, if addresses name words. */
  readonly addressBits: number;
  readonly bigEndian: boolean;
  readonly codeAlignment: number;
  /** The bytes that an address names. Relocations count bytes, so a number under an operator is scaled by this. */
  readonly addressUnit: number;
  readonly features: FeatureTable;
  /** By id. The first name of each is how it prints. */
  readonly registers: readonly (readonly string[])[];
  /** The registers that need an encoding's optional unit, each with the one that its number means without that, or -1. */
  readonly needOptional: ReadonlyMap<number, number>;
  readonly refuseOptional: ReadonlySet<number>;
  readonly operators: readonly string[];
  /** From opcode `FIRST_TARGET_OPCODE` up: instructions, then short forms, then aliases. */
  readonly forms: readonly Form[];
  readonly relocations: readonly RelocationKind[];
  readonly elf: ElfConventions;
  readonly dialect: Dialect;
  readonly memory: readonly Region[];
  /** Undefined if the spec lacks the DWARF numbers that call-frame information needs. */
  readonly frames: FrameConventions | undefined;
}

/** A class of registers, or a kind of immediate. Both have every field, so that they share one shape. */
export interface OperandKind {
  readonly name: string;
  /** What it takes, as in "expected a number from 0 to 31". */
  readonly description: string;
  /** For a class, 1 at the id of each member. */
  readonly members: Uint8Array | undefined;
  readonly min: number;
  readonly max: number;
  readonly align: number;
  readonly nonzero: boolean;
  readonly relative: boolean;
  /** Whether its field counts from the end of the instruction. */
  readonly fromNext: boolean;
  /** Whether it holds the low bits of an address whose others are those of the next instruction. */
  readonly region: boolean;
  /** If not zero, assembly may write a value this much too high or too low. */
  readonly modulus: number;
  readonly names: ReadonlyMap<string, number> | undefined;
  /** Whether values without a name are allowed. */
  readonly numbers: boolean;
  /** If not zero, values from `min` to `max` that are negative stand this much higher. */
  readonly wrap: number;
  readonly default: number | undefined;
  /** At 1 + an operator, the position in `relocations` of the one that fills it; else `NO_RELOCATION` or `PASSED_ON`. */
  readonly relocations: readonly number[];
}

export const NO_RELOCATION = -1;
/** It takes the symbol, but only to hand it to an expansion or to a label within reach. */
export const PASSED_ON = -2;

/** An instruction, a pseudo-instruction, a short form or an alias. */
export interface Form {
  readonly name: string;
  readonly test: FeatureTest;
  readonly operands: readonly OperandKind[];
  /** Text and operand positions, starting with the mnemonic. */
  readonly syntax: readonly (string | number)[] | undefined;
  /** Each by the position of its first part, which `encode` takes to hold the head. */
  readonly composites: readonly { readonly at: number; readonly kind: CompositeKind }[];
  /** The size of its encoding, or 0 if it has none. The bytes of composites follow. */
  readonly bytes: number;
  /** The bytes that are left out if they hold nothing but their fixed bits. */
  readonly optionalAt: number;
  readonly optionalBytes: number;
  readonly keepsOptional: boolean;
  /** By operand: where a relocation of data would stand. */
  readonly offsets: readonly number[];
  /** The fixed bits of the encoding, in words of 32 bits, the least significant first. */
  readonly fixed: readonly number[];
  /** Adds the operands' bits to `words`. */
  readonly encode: ((instruction: MachineInstruction, words: Int32Array) => void) | undefined;
  /** The position of its relative operand, or -1. */
  readonly relative: number;
  /** What a form without an encoding stands for; for a short form, the instruction that it encodes. */
  readonly expand: Expander | undefined;
  /** Whether a delay slot follows it. */
  readonly delayed: boolean;
  /** What takes its place when its target is out of reach. */
  readonly far: Expander | undefined;
  /** An alias's test on its constants. */
  readonly guard: ((instruction: MachineInstruction) => boolean) | undefined;
  /** Finds a short form that the features allow. A symbol fits any relative operand. */
  readonly shorten: Respeller | undefined;
  /** Finds the alias that printers prefer. */
  readonly alias: Respeller | undefined;
}

/** An operand of several parts. The operands of its forms are the parts; a relative one counts from the next instruction. */
export interface CompositeKind {
  readonly id: number;
  readonly spellings: readonly Form[];
  /** Each starts with the head, which goes into the instruction's fields. The rest follows the instruction. */
  readonly encodings: readonly Form[];
}

export const HEAD_BYTES = 2;

export function compositeKind(id: number, forms: readonly Form[]): CompositeKind {
  return {
    id,
    spellings: forms.filter(({ syntax }) => syntax),
    encodings: forms.filter(({ bytes }) => bytes > 0),
  };
}

/** The position of the first of a composite's forms that takes the parts from `at` on, or -1. */
export function formTaking(
  forms: readonly Form[],
  { values, symbols, operators }: MachineInstruction,
  at: number,
): number {
  for (let index = 0; index < forms.length; index++) {
    const { operands } = forms[index];
    let i = 0;
    for (; i < operands.length; i++) {
      const kind = operands[i];
      const isAddress = kind.members === undefined && symbols[at + i] >= 0;
      if (
        isAddress
          ? kind.relocations[operators[at + i] + 1] === NO_RELOCATION
          : !fitsOperand(kind, values[at + i])
      )
        break;
    }
    if (i === operands.length) return index;
  }
  return -1;
}

/** Fills `to` with another form of the same instruction, if there is one. */
export type Respeller = (from: MachineInstruction, to: MachineInstruction, features: Uint8Array) => boolean;

export type Expander = (from: MachineInstruction, out: ExpansionSink) => void;

/** Takes an expansion: `begin`, then a call for each operand in order, then `end`. */
export interface ExpansionSink {
  newLabel(): SymbolId;
  label(label: SymbolId): void;
  begin(opcode: Opcode): this;
  /** A register's id, or a number. */
  value(value: number): this;
  exact(value: bigint): this;
  /** The value of an operand that an expansion computes with, which cannot be a symbol. */
  numberAt(from: MachineInstruction, position: number): bigint;
  /** An operand of `from` as it is, or under another relocation operator. */
  copy(from: MachineInstruction, position: number, operator?: number): this;
  address(symbol: SymbolId, operator: number): this;
  end(): void;
  /** Ends an instruction that may be any form with the same syntax as the one begun. */
  endAsAny(): void;
}

/** The exact value of an immediate. */
export function exactValue({ values, wide }: MachineInstruction, position: number): bigint {
  return Number.isSafeInteger(values[position]) ? BigInt(values[position]) : wide[position];
}

export function setExact({ values, wide }: MachineInstruction, position: number, value: bigint): void {
  values[position] = Number(value);
  wide[position] = value;
}

export function copyOperand(
  from: MachineInstruction,
  source: number,
  to: MachineInstruction,
  position: number,
): void {
  to.values[position] = from.values[source];
  to.wide[position] = from.wide[source];
  to.symbols[position] = from.symbols[source];
  to.operators[position] = from.operators[source];
}

/** The address that a `region` operand names, in an instruction that ends at `next`. */
export function addressInRegion({ max, align }: OperandKind, value: number, next: number): number {
  return next - (next % (max + align)) + value;
}

export function fitsOperand(kind: OperandKind, value: number): boolean {
  if (kind.members !== undefined) return kind.members[value] === 1;
  if (kind.wrap !== 0)
    value = value < 0 || value >= kind.wrap ? NaN : value >= kind.wrap / 2 ? value - kind.wrap : value;
  if (!(value >= kind.min && value <= kind.max) || (value & (kind.align - 1)) !== 0) return false;
  if (kind.numbers) return value !== 0 || !kind.nonzero;
  for (const named of kind.names?.values() ?? []) if (named === value) return true;
  return false;
}

export function registerKind(
  name: string,
  registerCount: number,
  ids: readonly number[],
  description: string,
): OperandKind {
  const members = new Uint8Array(registerCount);
  for (const id of ids) members[id] = 1;
  return immediateKind({ name, description, members });
}

export function immediateKind(given: Partial<OperandKind>): OperandKind {
  return {
    name: given.name ?? "",
    description: given.description ?? "",
    members: given.members,
    min: given.min ?? 0,
    max: given.max ?? 0,
    align: given.align ?? 1,
    nonzero: given.nonzero ?? false,
    relative: given.relative ?? false,
    fromNext: given.fromNext ?? false,
    region: given.region ?? false,
    modulus: given.modulus ?? 0,
    names: given.names,
    numbers: given.numbers ?? true,
    wrap: given.wrap ?? 0,
    default: given.default,
    relocations: given.relocations ?? [],
  };
}

const ALWAYS: FeatureTest = { requires: [], unless: [] };
const NONE: readonly never[] = [];

export function form(name: string, given: Partial<Form>): Form {
  return {
    name,
    test: given.test ?? ALWAYS,
    operands: given.operands ?? NONE,
    syntax: given.syntax,
    composites: given.composites ?? NONE,
    bytes: given.bytes ?? 0,
    optionalAt: given.optionalAt ?? 0,
    optionalBytes: given.optionalBytes ?? 0,
    keepsOptional: given.keepsOptional ?? false,
    offsets: given.offsets ?? NONE,
    fixed: given.fixed ?? NONE,
    encode: given.encode,
    relative: given.relative ?? -1,
    expand: given.expand,
    delayed: given.delayed ?? false,
    far: given.far,
    guard: given.guard,
    shorten: given.shorten,
    alias: given.alias,
  };
}

/** What a relocation's `S` is. */
export const VIAS = ["symbol", "got", "initial-exec", "dynamic-tls", "local-exec", "pair"] as const;
export type Via = (typeof VIAS)[number];

/** A value of `S`, `P` and `old` that is common enough to be known by name, and computed without `bigint`. */
export type Formula = "S" | "S / 2" | "S - P" | "old + S" | "old - S" | "other";

export interface RelocationKind {
  readonly name: string;
  readonly number: number;
  readonly via: Via;
  /** Whether it depends on `S - P` alone, so that it needs no linker within one section. */
  readonly relative: boolean;
  readonly padding: boolean;
  /** For an addend that stands in place: how it follows from what is there, and the relocation that holds the rest. */
  readonly addend?: (old: bigint) => bigint;
  readonly pairedWith?: string;
  readonly check: ((S: bigint, P: bigint) => boolean) | undefined;
  /** None for a hint. */
  readonly patches: readonly RelocationPatch[];
}

export interface RelocationPatch {
  /** The distance to the instruction or the data, and its size. */
  readonly at: number;
  readonly bytes: number;
  /** Undefined for data, of which `fields` is then one run of low bits. */
  readonly kind: OperandKind | undefined;
  /** Triples: `bits` bits from bit `at` up hold the value's bits from `from` up. */
  readonly fields: readonly (readonly [at: number, from: number, bits: number])[];
  readonly formula: Formula;
  readonly value: (S: bigint, P: bigint, old: bigint) => bigint;
}

export interface ElfConventions {
  readonly machine: number;
  /** Each ABI with what it needs, in spec order. */
  readonly abis: readonly { readonly name: string; readonly test: FeatureTest }[];
  /** With `abis`, it applies under those alone. */
  readonly flags: readonly {
    readonly value: number;
    readonly abis: readonly string[];
    readonly test: FeatureTest;
  }[];
  readonly attributes: Attributes | undefined;
  readonly symbols: readonly { readonly name: string; readonly section: string; readonly offset: number }[];
  /** Whether addends stand where their relocations write. */
  readonly inPlace: boolean;
  readonly sections: readonly FixedSection[];
  readonly threadPointerBias: number | "end";
  readonly dynamicTlsBias: number;
  readonly relaxation: Relaxation | undefined;
}

/** Registers are given by their DWARF numbers. */
export interface FrameConventions {
  /** By id, or -1. */
  readonly numbers: readonly number[];
  readonly stackPointer: number;
  readonly returnColumn: number;
  /** The bytes that a call puts on the stack. */
  readonly pushed: number;
}

export interface FixedSection {
  readonly name: string;
  readonly type: number;
  readonly alignment: number;
  readonly data: readonly number[];
}

/** Under `feature`, the relocation `marker` beside one that is `marks` lets a linker shorten the code there. */
export interface Relaxation {
  readonly feature: number;
  readonly marker: number;
  readonly marks: number;
}

export interface Attributes {
  readonly section: string;
  readonly type: number;
  readonly vendor: string;
  readonly tags: readonly Attribute[];
}

export interface Attribute {
  readonly name: string;
  readonly tag: number;
  readonly value?: number | string;
  /** What each feature that is on adds to the value, after an underscore. */
  readonly features: readonly { readonly feature: number; readonly text: string }[];
  /** Words that stand for several features in the value. */
  readonly shorthands: readonly (readonly [string, readonly string[]])[];
}

export interface Dialect {
  readonly comment: string;
  readonly data: ReadonlyMap<string, number>;
  readonly alignsInBytes: boolean;
  readonly nop: Expander | undefined;
  /** The changes to features that each word of `.option` makes. */
  readonly options: ReadonlyMap<string, string>;
  readonly ignoredSuffixes: readonly string[];
  /** By a directive, alone or with its first word: changes to features, `push` or `pop`. */
  readonly directives: ReadonlyMap<string, string>;
  /** While this feature is off, the assembler puts a no-op in each delay slot. */
  readonly fillsSlotsUnless: number | undefined;
  readonly preamble: readonly string[];
  readonly aroundInline: readonly string[];
  /** By register, if one may be written as its number. */
  readonly registerNumbers: readonly number[] | undefined;
}

export interface Region {
  readonly name: string;
  readonly start: number;
  readonly size: number;
  /** What runs here: `code`, `constants`, `data`, `zeros`, or the names of sections. */
  readonly holds: readonly string[];
  /** What is loaded here and runs elsewhere. */
  readonly stores: readonly string[];
}

/** What a target's generated `decoder` module exports. */
export interface DecisionTree {
  readonly all: readonly Decoding[];
  /** By composite, then as its `encodings`. */
  readonly composites: readonly (readonly Decoding[])[];
  /** The encodings that may start with these four bytes, read in the target's byte order. */
  candidates(window: number): readonly Decoding[];
}

export interface Decoding {
  readonly opcode: Opcode;
  /** Whether this is the encoding without its optional unit. */
  readonly omits: boolean;
  /** The fixed bits, in words as `Form.fixed` has them. */
  readonly mask: readonly number[];
  /** Takes the operands from `words`. A register that its class lacks is -1. */
  readonly read: (words: Int32Array, into: MachineInstruction) => void;
}
