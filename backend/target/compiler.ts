/** What the compiler knows of a target. `gen` writes one `CompilerTarget` for each spec. */
import type { Inst, Operand, Register } from "../mir/operand.ts";
import type { Conventions, PassingRuleOf } from "./abi.ts";
import type { BankInfo, Mappings } from "./banks.ts";
import type { FeatureTest } from "./features.ts";
import type { Plan } from "./legalization.ts";
import type { Op, Opcode } from "./operations.ts";
import type { PipelineEdit } from "./pipeline.ts";
import type { ItineraryInfo } from "./timing.ts";
import type { Type } from "./types.ts";
import type { IntrinsicInfo, Modes } from "./vectors.ts";
import type { Idioms } from "./idioms.ts";

export interface CompilerTarget {
  readonly name: string;
  readonly bigEndian: boolean;
  /** The type of addresses and of integer registers. */
  readonly word: Type;
  /** The bytes that one address names. With two, C still counts bytes, and its data takes every other word. */
  readonly addressUnit: number;
  readonly unalignedAccess: boolean;
  /** A function starts at a multiple of the first of these that applies: the spec's wish, or the shortest instruction's size. */
  readonly alignments: readonly { readonly bytes: number; readonly when: FeatureTest }[];
  readonly registers: readonly RegisterInfo[];
  readonly classes: readonly ClassInfo[];
  readonly banks: readonly BankInfo[];
  /** By opcode, less `FIRST_TARGET_OPCODE`. */
  readonly instructions: readonly InstructionInfo[];
  readonly operators: readonly string[];
  /** If an absolute address is always formed by adding a last part, the relocation operator of that part; or -1. */
  readonly lowOperator: number;
  /** The least offset that its word load cannot add. */
  readonly loadReach: number;
  /** That of its word load, if that takes a composite operand. */
  readonly addressMode: AddressMode | undefined;
  /** How assembly writes the memory at a register: the text before its name, and after. */
  readonly memorySyntax: readonly string[];
  /** What it writes before an immediate, such as `$`. */
  readonly immediateMark: string;
  readonly abis: readonly AbiInfo[];
  /** The type at which its vector registers are copied and spilled, or `NO_TYPE`. */
  readonly vector: Type;
  readonly intrinsics: readonly IntrinsicInfo[];
  readonly modes: Modes;
  readonly itineraries: readonly ItineraryInfo[];
  readonly passes: readonly PipelineEdit[];
  readonly idioms: Idioms;
  /** The id of the feature that is on when optimising for size. */
  readonly sizeFeature: number;
  /** Says how each generic operation is carried out under the given features. */
  plan(plan: Plan, has: Uint8Array): void;
  /** Says in which banks each generic operation can be carried out under the given features. */
  mappings(mappings: Mappings, has: Uint8Array): void;
  /** Emits target instructions for a generic one. False if no rule matches. */
  select(matcher: Matcher, inst: Inst): boolean;
}

export interface RegisterInfo {
  /** The name that assembly prints, then all others. */
  readonly names: readonly string[];
  readonly bits: number;
  /** Two registers overlap exactly if they share a unit. */
  readonly units: readonly number[];
  readonly constant: bigint | undefined;
}

export interface ClassInfo {
  readonly name: string;
  /** In the order that the allocator prefers. */
  readonly registers: readonly Register[];
  readonly types: readonly { readonly type: Type; readonly when: FeatureTest }[];
  /** Whether its values are in registers only for one operation at a time. */
  readonly restsInMemory: boolean;
}

/** Properties of an instruction, derived from its meaning. */
export enum Trait {
  None = 0,
  Loads = 1,
  Stores = 2,
  /** It has an effect that registers and memory do not show, or no meaning at all. */
  SideEffects = 4,
  /** It may change `pc`. */
  Branches = 8,
  /** Its one effect is to write the sum of its `base` and `offset` operands. */
  AddsOffset = 16,
  /** It keeps the address after it; it jumps to the return address; control never goes on after it. */
  Calls = 32,
  Returns = 64,
  Barrier = 128,
  /** A delay slot follows it. */
  Delayed = 256,
  /** It stands for several instructions. */
  Compound = 512,
  /** What it does depends on where it is. */
  ReadsPc = 1024,
  /** It may raise a float exception. */
  RaisesFlags = 2048,
}

export interface OperandInfo {
  /** -1 for an immediate. */
  readonly registerClass: number;
  readonly type: Type;
  /** A result that must not share a register with an input. */
  readonly early: boolean;
  /** For a result that is also read, the position of the extra operand that holds its old value; or -1. */
  readonly tiedTo: number;
  /** An immediate takes the multiples of `align` from `min` to `max`. */
  readonly min: number;
  readonly max: number;
  readonly align: number;
  /** The relocation operators under which it takes a symbol. */
  readonly operators: readonly number[];
  /** The one register that it can be, or `NO_REGISTER`. */
  readonly fixed: Register;
  /** If the instruction names the low part of the register that holds the value, that part of each. */
  readonly named: Readonly<Record<number, number | undefined>> | undefined;
}

export interface InstructionInfo {
  readonly name: string;
  /** The most bytes that it takes. */
  readonly bytes: number;
  readonly traits: number;
  readonly resultCount: number;
  /** The operands in the spec. In machine IR, the old values of tied results follow them. */
  readonly operands: readonly OperandInfo[];
  readonly implicitReads: readonly Register[];
  readonly implicitWrites: readonly Register[];
  /** The positions of a register and an immediate of which only the sum matters; or -1. */
  readonly base: number;
  readonly offset: number;
  /** If all that it reads or writes in memory starts at that sum, the most bytes that it touches; or 0. */
  readonly accessBytes: number;
  /** For a conditional branch, the one that is taken exactly when this is not; or -1. */
  readonly inverse: Opcode;
  /** The positions of two inputs that can change places; or none. */
  readonly commutes: readonly number[];
  /** For a two-address instruction of two registers, the one that gives its result with them swapped; or -1. */
  readonly commuted: Opcode;
}

export type PassingInfo = PassingRuleOf<Register>;

export interface AbiInfo extends Conventions<Register, Register> {
  readonly name: string;
  readonly when: FeatureTest;
  /** What runs before a variadic call that has no floats in registers, and before one that has; or nothing. */
  readonly floatSignals: readonly Opcode[];
}

/** An operand that adds up a base, an offset and perhaps a shifted index. What it lacks is `NO_REGISTER`. */
export interface AddressMode {
  /** The registers that stand for no base and for no index. */
  readonly noBase: Register;
  readonly noIndex: Register;
  /** The base under which the offset is a symbol's distance from the code. */
  readonly relativeBase: Register;
  readonly maxScale: number;
  /** The offset is a multiple of `align` from `min` to `max`; or, if `absolute`, a symbol. */
  readonly min: number;
  readonly max: number;
  readonly align: number;
  readonly absolute: boolean;
}

export interface Address {
  readonly base: Operand;
  readonly index: Operand;
  readonly scale: Operand;
  readonly offset: Operand;
}

/** Where generated builders put instructions. */
export interface Emitter {
  /** Starts an instruction whose operands are then given, in order, to `operand`. */
  start(opcode: Opcode, operandCount: number): Emitter;
  operand(operand: Operand): Emitter;
  end(): Inst;
}

/** What generated matchers see of the function under selection. */
export interface Matcher extends Emitter {
  readonly has: Uint8Array;
  opcode(inst: Inst): Op;
  type(inst: Inst): Type;
  sourceType(inst: Inst): Type;
  /** The operand at `index`, results counted. The caller names the kind of operand that it will be. */
  at<T extends Operand = Operand>(inst: Inst, index: number): T;
  /** The `op` at `type` that defines `operand`, if a rule may absorb it; or else `NO_INST`. */
  absorb(operand: Operand, op: Op, type: Type, source: Type): Inst;
  /** The same for part of an address, which may be absorbed although it has other uses. */
  absorbShared(operand: Operand, op: Op, type: Type, source: Type): Inst;
  /** Spreads a word over the parts of an addressing mode. */
  address(operand: Operand, mode: AddressMode): Address;
  /** Whether a register that is never allocated, such as the flags, holds nothing that is needed here. */
  mayOverwrite(register: Register): boolean;
  /** False for a physical register outside the class. Anything else can be put in the class later. */
  allows(operand: Operand, registerClass: number): boolean;
  /** Whether `operand` is a constant from `min` to `max`. */
  fits(operand: Operand, min: number, max: number): boolean;
  /** Whether a field that spans these distances holds the jump under selection. */
  reaches(min: number, max: number): boolean;
  bigint(constant: Operand): bigint;
  constant<T extends Operand>(value: bigint): T;
  /** `symbol` under a relocation operator. */
  relocated<T extends Operand>(symbol: Operand, operator: number): T;
  temporary<T extends Operand>(): T;
  /** Says that an instruction must run in a mode. */
  inMode(inst: Inst, mode: number): void;
  /** Completes a rule that emits nothing, because its result is one of its inputs. */
  copy(result: Operand, input: Operand): void;
}
