/**
 * The checked model of one target: what `gen` knows once a spec has been read. Every name is resolved and
 * every expression is typed. Lists are in spec order, and an entry's `id` is its position.
 */
import type { Span } from "../../backend/diagnostics.ts";
import type { PipelineEdit } from "../../backend/target/pipeline.ts";
import type { Conventions, PassingRuleOf } from "../../backend/target/abi.ts";
import type { Execution } from "../../backend/target/simulation.ts";
import type { Type } from "../../backend/target/types.ts";
import type { Binding } from "../language/typer.ts";
import type { Effect, Expression, Variable } from "../language/tree.ts";
import type { Example } from "./examples.ts";
import type { Alias, Assembly, Elf, Region, Relocation, ShortForm } from "./machine-code.ts";
import type { Text } from "../read/values.ts";

export interface Named {
  readonly name: string;
  /** Where the name is declared. */
  readonly span: Span;
}

export interface Model extends Named {
  /** The architectures, as in the first part of an LLVM triple, whose IR it compiles. */
  readonly triples: readonly string[];
  /** Where they are named. */
  readonly triplesSpan: Span;
  /** Whether the triples are another CPU's, so that the input's CPU and features mean nothing. */
  readonly standIn: boolean;
  /** The folders that it was read from, the most basic first. */
  readonly folders: readonly string[];
  /** Whether the last of them declares other targets too. */
  readonly family: boolean;
  readonly bigEndian: boolean;
  /** The integer type of addresses. */
  readonly word: Type;
  /** The bytes that one address names. */
  readonly addressUnit: number;
  readonly unalignedAccess: boolean;
  readonly functionAlignment: number | undefined;
  /** Every instruction starts at a multiple of this many bytes, whatever the features. */
  readonly codeAlignment: number;
  /** The last is `size`, which every target has: it is on when optimising for size. */
  readonly features: readonly Feature[];
  readonly cpus: readonly Cpu[];
  /** What applies when neither the input nor the command line says. */
  readonly defaults: { readonly cpu: Cpu | undefined; readonly features: readonly Feature[] };
  /** Those that an extension adds. They are among the defaults, and stay on whatever the input says. */
  readonly ownFeatures: readonly Feature[];
  /** Features that it lacks and that cannot be passed over. */
  readonly refusedFeatures: readonly string[];
  readonly registers: readonly Register[];
  readonly classes: readonly RegisterClass[];
  readonly banks: readonly Bank[];
  readonly immediates: readonly Immediate[];
  readonly composites: readonly Composite[];
  /** The relocation operators, such as `%hi`. Machine IR and streamers name one by its position here. */
  readonly operators: readonly string[];
  /** Instruction `id` has opcode `FIRST_TARGET_OPCODE + id`. */
  readonly instructions: readonly Instruction[];
  readonly patterns: readonly Pattern[];
  readonly modes: readonly Mode[];
  readonly itineraries: readonly Itinerary[];
  readonly passes: readonly PipelineEdit[];
  readonly peepholes: readonly Peephole[];
  /** The author's own properties of instructions. */
  readonly properties: readonly Property[];
  /** Empty for a CPU that is still growing. Where the input names none, the last that the features allow. */
  readonly abis: readonly Abi[];
  readonly shortForms: readonly ShortForm[];
  readonly aliases: readonly Alias[];
  readonly relocations: readonly Relocation[];
  readonly elf: Elf;
  readonly assembly: Assembly;
  readonly memory: readonly Region[];
  readonly execution: Execution;
  readonly examples: readonly Example[];
}

export interface Feature extends Named {
  readonly id: number;
  readonly description: string;
  /** Closed under implication; never the feature itself. */
  readonly implies: readonly Feature[];
}

/** Holds when all of `requires` are on and all of `unless` are off. */
export interface Condition {
  readonly requires: readonly Feature[];
  readonly unless: readonly Feature[];
}

export interface Cpu extends Named {
  readonly features: readonly Feature[];
  readonly itinerary: Itinerary | undefined;
}

export interface Register extends Named {
  readonly id: number;
  readonly bits: number;
  /** What an instruction's field holds. */
  readonly number: number;
  /** How assembly prints it. */
  readonly printed: string;
  /** Further names that assembly and specs may use. */
  readonly aliases: readonly string[];
  /** What it always reads as. Writes to such a register are dropped. */
  readonly constant: bigint | undefined;
  readonly dwarf: number | undefined;
  /** Set if it can be named only with, or only without, the optional unit of an encoding. */
  readonly optionalUnit: "present" | "absent" | undefined;
  /** All its sub-registers, direct or not. */
  readonly parts: readonly { readonly index: SubRegisterIndex; readonly register: Register }[];
  /** Two registers overlap exactly if they share a unit. */
  readonly units: readonly number[];
}

export interface SubRegisterIndex extends Named {
  readonly offset: number;
  readonly bits: number;
  /** What a write to the part does to the other bits of the whole. */
  readonly rest: Fill;
}

export type Fill = "keep" | "zeros" | "ones";

export interface RegisterClass extends Named {
  readonly id: number;
  /** In the order that the allocator prefers. All have `bits` bits. */
  readonly registers: readonly Register[];
  readonly bits: number;
  /** The types that it holds, each under its condition. An operand has the first unless it says otherwise. */
  readonly types: readonly { readonly type: Type; readonly condition: Condition }[];
  /** What writing a type narrower than the register does to the bits above it. */
  readonly rest: Fill;
  readonly restsInMemory: boolean;
  /** Whether an `f32` is held as the `f64` of the same value. */
  readonly widens: boolean;
}

export interface Bank extends Named {
  readonly id: number;
  /** Those that it lists. `generator/banks` finds all that it covers. */
  readonly classes: readonly RegisterClass[];
  /** The cost of a copy to another bank, by its name. */
  readonly copyCosts: ReadonlyMap<string, number>;
  /** The bank whose spare registers may take its spilled values, and when. */
  readonly spillsTo: { readonly bank: string; readonly condition: Condition } | undefined;
}

/** A kind of operand that is a number in the instruction. */
export interface Immediate extends Named {
  readonly id: number;
  readonly bits: number;
  readonly signed: boolean;
  /** The values allowed, or the distances if `relative`: multiples of `align` from `min` to `max`. */
  readonly min: bigint;
  readonly max: bigint;
  readonly align: number;
  readonly nonzero: boolean;
  /** Whether it names an address but is encoded as the distance from the instruction. */
  readonly relative: boolean;
  /** Whether the encoded distance is from the end of the instruction. */
  readonly fromNext: boolean;
  /** Whether it holds the low bits of an address whose others are those of the next instruction. */
  readonly region: boolean;
  /** As an instruction's operand, what its field holds less than the distance from the start. `min` and `max` include it. */
  readonly bias: number;
  /** Whether assembly may write its bits as signed or as unsigned. */
  readonly wraps: boolean;
  /** If not empty, the only values allowed (unless `numbers`), by the names that assembly gives them. */
  readonly names: ReadonlyMap<string, bigint>;
  /** Whether values without a name are allowed. */
  readonly numbers: boolean;
  /** If set, a value from `min` to `max` is sign-extended to this many bits and then taken as unsigned. */
  readonly extendsTo: number | undefined;
  /** The value when assembly or a pattern leaves the operand out. */
  readonly default: bigint | undefined;
  /** The relocation operators under which it takes a symbol; "" if it takes a bare one. */
  readonly operators: readonly string[];
  /** The names of the relocations that fill it. */
  readonly relocations: readonly string[];
}

/** `temp` is written by the instruction but means nothing afterwards. */
export type Access = "in" | "out" | "inout" | "temp";

interface AnyOperand extends Named {
  /** Set for a part of a composite operand. The parts of one are neighbours. */
  readonly partOf?: { readonly name: string; readonly composite: Composite; readonly index: number };
}

export interface RegisterOperand extends AnyOperand {
  readonly kind: "register";
  readonly class: RegisterClass;
  readonly type: Type;
  readonly access: Access;
  /** Written before all inputs are read, so it must not share a register with one. True of every `temp`. */
  readonly early: boolean;
}

export interface ImmediateOperand extends AnyOperand {
  readonly kind: "immediate";
  readonly immediate: Immediate;
}

export type Operand = RegisterOperand | ImmediateOperand;

export interface Composite extends Named {
  readonly parts: readonly Operand[];
  /** Of the word type, in terms of the parts. */
  readonly value: Expression;
  /** Runs of bits in the head: the number that a form supplies to the instruction's encoding. */
  readonly fields: readonly { readonly name: string; readonly from: number; readonly bits: number }[];
  readonly forms: readonly CompositeForm[];
  /** The most bytes that it adds to an instruction. */
  readonly bytes: number;
  /** What it is to an expression, given the operands that are its parts. */
  bind(parts: readonly Operand[]): Binding;
}

export interface CompositeForm {
  readonly span: Span;
  /** The parts, as narrow as this form needs them. */
  readonly operands: readonly Operand[];
  readonly syntax: readonly (string | number)[] | undefined;
  /** The head as a unit of its own, then the bytes that it adds. */
  readonly encoding: Encoding | undefined;
}

/** `bits` bits of the instruction word from bit `at` up hold the operand's bits from `from` up. */
export interface Field {
  readonly operand: number;
  readonly at: number;
  readonly from: number;
  readonly bits: number;
}

/** A field of a composite's first part holds bits of its head. The bytes that composites add follow these. */
export interface Encoding {
  readonly bytes: number;
  /** The bits that are fixed, and their values. */
  readonly mask: bigint;
  readonly value: bigint;
  readonly fields: readonly Field[];
  /** The bytes, by their offset in memory, that are left out if they hold nothing but their fixed bits, unless `kept`. */
  readonly optional: { readonly at: number; readonly bytes: number; readonly kept: boolean } | undefined;
}

export interface Instruction extends Named {
  readonly id: number;
  readonly mnemonic: string;
  readonly condition: Condition;
  /** Those that it writes come first. */
  readonly operands: readonly Operand[];
  /** The positions of the operands that it reads, in the order that they were declared. */
  readonly inputs: readonly number[];
  /** Text and operand positions. A pseudo-instruction that only the compiler uses has none. */
  readonly syntax: readonly (string | number)[] | undefined;
  /** A real instruction has an encoding; a pseudo-instruction has an expansion. */
  readonly encoding: Encoding | undefined;
  readonly expansion: readonly Step[] | undefined;
  /** What the assembler puts in its place when its target is out of reach. */
  readonly far: readonly Step[] | undefined;
  /** The most bytes that it takes, while its target is within reach. */
  readonly bytes: number;
  /** Undefined if the spec gives no meaning: the instruction may then do anything. */
  readonly effects: readonly Effect[] | undefined;
  /** The meaning as written. */
  readonly does: string | undefined;
  /** Set if its memory accesses are indivisible, to how they are ordered against others. */
  readonly atomic: "relaxed" | "acquire" | "release" | "sequential" | undefined;
  /** Whether the instruction after it runs before its jump takes effect. */
  readonly delayed: boolean;
  /** Registers that it spoils, or that its expansion overwrites, besides those that the meaning names. */
  readonly clobbers: readonly Register[];
  readonly itinerary: string | undefined;
  /** What it declares under `properties`, unchecked. */
  readonly declared: readonly (readonly [name: Text, value: Text])[];
  /** What selection weighs it at; by default, the number of real instructions in it. */
  readonly cost: number;
}

/** One instruction of an expansion or of a rule's output, with an argument for each of its operands. */
export interface Step {
  readonly instruction: Instruction;
  readonly arguments: readonly Argument[];
  /** In an expansion, the labels that stand before it. The label `end` follows the last step. */
  readonly labels: readonly string[];
  /** In a rule, the mode that it must run in. */
  readonly mode?: Mode;
  readonly span: Span;
}

export interface Mode extends Named {
  readonly id: number;
  /** The instructions that enter it, and what they leave in each register and in its parts. */
  readonly steps: readonly Step[];
  readonly state: ReadonlyMap<Register, bigint>;
}

export type Argument =
  /** An operand of the pseudo-instruction or a variable of the pattern, as it is. */
  | { readonly kind: "variable"; readonly name: string }
  /** In a rule: the matched value. */
  | { readonly kind: "result" }
  /** In a rule: a fresh register, written by one step and perhaps read by later ones. */
  | { readonly kind: "temporary"; readonly index: number }
  /** In a rule, for an `inout` operand: it starts as `input` and ends as `output`. */
  | { readonly kind: "tied"; readonly input: Argument; readonly output: Argument }
  | { readonly kind: "register"; readonly register: Register }
  /**
   * A number computed from constant variables. It fills an immediate as signed or unsigned, as that operand
   * is. In a rule it may also stand for a register, which is then loaded with it.
   */
  | { readonly kind: "constant"; readonly value: Expression }
  /** A symbol variable or a label, perhaps under a relocation operator. */
  | { readonly kind: "symbol" | "label"; readonly name: string; readonly operator: string | undefined };

/** The ways to reach a symbol, in the order of the address operations. */
export const ADDRESSING = [
  "absolute",
  "relative",
  "got",
  "local-exec",
  "initial-exec",
  "dynamic-tls",
] as const;
export type Addressing = (typeof ADDRESSING)[number];

export type PatternVariable =
  /** With `composite`, any word that is to be passed as such an operand. */
  | { readonly kind: "register"; readonly type: Type; readonly composite?: Composite }
  /** Any constant, or one that fits `immediate`. */
  | { readonly kind: "constant"; readonly immediate: Immediate | undefined }
  | { readonly kind: "symbol"; readonly addressing: Addressing }
  /** A branch's target. */
  | { readonly kind: "block" };

/** A pattern as written. It matches either a value or one effect: a store, a jump or an event. */
export interface Pattern {
  readonly span: Span;
  /** Whether it comes from a spec that this one extends. */
  readonly inherited: boolean;
  /** Its own condition; those of the instructions that it emits apply as well. */
  readonly condition: Condition;
  readonly variables: ReadonlyMap<string, PatternVariable>;
  readonly match: Expression | Effect;
  /** Set if it matches a call to an intrinsic, in place of `match`. One without a result has `NO_TYPE`. */
  readonly intrinsic?: {
    readonly name: string;
    readonly result: Type;
    readonly parameters: readonly Variable[];
  };
  /** A test on constant variables. */
  readonly guard: Expression | undefined;
  readonly steps: readonly Step[];
  /** Set if `emit` ends in a bare value that no step writes: a variable, a register or a constant. */
  readonly value: Argument | undefined;
}

export interface Peephole {
  readonly span: Span;
  readonly condition: Condition;
  /** Each is like the first operand that it fills in the match. */
  readonly variables: readonly Operand[];
  /** Those that share a register with no other. */
  readonly apart: readonly Operand[];
  readonly match: readonly Step[];
  readonly guard: Expression | undefined;
  readonly into: readonly Step[];
}

export interface Property extends Named {
  /** A list is of the words that it may be, of which the first is the default. */
  readonly type: "boolean" | "integer" | readonly string[];
}

export interface Itinerary extends Named {
  readonly issueWidth: number;
  readonly interlocks: boolean;
  readonly outOfOrder: boolean;
  /** A result of the class `from` reaches an instruction of the class `to` after `latency` cycles. */
  readonly bypasses: readonly { readonly from: string; readonly to: string; readonly latency: number }[];
  readonly units: readonly string[];
  readonly classes: ReadonlyMap<string, ItineraryClass>;
}

export interface ItineraryClass extends Named {
  /** Each stage takes so many cycles on any one of its units. */
  readonly stages: readonly { readonly cycles: number; readonly units: readonly string[] }[];
  readonly latency: number;
  /** By name: for a result its own latency, and for an input how long after issue it is read. */
  readonly operands: ReadonlyMap<string, number>;
}

export type PassingRule = PassingRuleOf<Register>;

export interface Abi extends Named, Conventions<Register, undefined> {
  readonly id: number;
  readonly condition: Condition;
  /** What compiled code may take control registers to hold, such as the rounding mode. */
  readonly assumes: ReadonlyMap<Register, bigint>;
  /** What runs before a variadic call that has no floats in registers, and before one that has. */
  readonly floatSignals: readonly Instruction[];
  readonly returnColumn: number | undefined;
}
