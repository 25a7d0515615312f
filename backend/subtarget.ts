/** A target with its features and ABI fixed: every guard that can be resolved ahead of compiling, resolved. */
import { RegisterFiles } from "./allocate/files.ts";
import { BankTable } from "./banks/table.ts";
import type { Abilities } from "./ir/module.ts";
import { NO_CLASS } from "./mir/function.ts";
import { NO_REGISTER, type Register } from "./mir/operand.ts";
import { NO_BANK } from "./target/banks.ts";
import {
  type AbiInfo,
  type CompilerTarget,
  type InstructionInfo,
  type OperandInfo,
} from "./target/compiler.ts";
import { passes } from "./target/features.ts";
import { Plan, Way } from "./target/legalization.ts";
import { FIRST_TARGET_OPCODE, Op, type Opcode } from "./target/operations.ts";
import type { ItineraryInfo } from "./target/timing.ts";
import { bitsOf, F128, F32, F64, isInteger, isVector, NO_TYPE, type Type } from "./target/types.ts";
import type { IntrinsicInfo } from "./target/vectors.ts";

export interface AssemblyInfo extends InstructionInfo {
  readonly template: string;
  /** For each number in the template, the operand that it stands for, and whether that is an address. */
  readonly named: readonly { readonly operand: number; readonly indirect: boolean }[];
}

export class Subtarget implements Abilities {
  readonly word: Type;
  readonly wordBytes: number;
  readonly plan = new Plan();
  readonly files: RegisterFiles;
  readonly banks: BankTable;
  readonly wordClass: number;
  /** The type at which vector registers are copied and spilled, or `NO_TYPE`. */
  readonly vector: Type;
  readonly passesVectors: boolean;
  readonly intrinsics: ReadonlyMap<string, IntrinsicInfo>;
  private readonly vectorClass: number;
  readonly optimiseForSize: boolean;
  readonly functionAlignment: number;
  private readonly instructions: InstructionInfo[];
  private readonly restingTypes: Type[];
  private readonly floatClasses: number[];
  private readonly members: Set<Register>[];
  private readonly zeros: Register[];

  constructor(
    readonly target: CompilerTarget,
    readonly has: Uint8Array,
    readonly abi: AbiInfo,
    readonly itinerary?: ItineraryInfo,
  ) {
    this.instructions = [...target.instructions];
    this.word = target.word;
    this.wordBytes = bitsOf(target.word) / 8;
    this.optimiseForSize = has[target.sizeFeature] !== 0;
    this.functionAlignment = target.alignments.find(({ when }) => passes(when, has))?.bytes ?? 1;
    target.plan(this.plan, has);
    this.members = target.classes.map(({ registers }) => new Set(registers));
    this.zeros = target.classes.map(
      ({ registers }) =>
        registers.find((register) => target.registers[register].constant === 0n) ?? NO_REGISTER,
    );
    this.wordClass = this.largestClassHolding(target.word);
    this.floatClasses = [F32, F64, F128].map((type) => this.largestClassHolding(type));
    this.vectorClass = this.largestClassHolding(target.vector);
    this.vector = this.vectorClass === NO_CLASS ? NO_TYPE : target.vector;
    this.passesVectors = abi.arguments.some(({ types }) => types.includes(this.vector));
    this.intrinsics = new Map(
      target.intrinsics.filter(({ when }) => passes(when, has)).map((info) => [info.name, info]),
    );
    this.restingTypes = target.classes.flatMap(({ types, restsInMemory }) =>
      restsInMemory ? types.map(({ type }) => type) : [],
    );
    this.files = new RegisterFiles(target, abi);
    this.banks = new BankTable(this);
  }

  info(opcode: Opcode): InstructionInfo {
    return this.instructions[opcode - FIRST_TARGET_OPCODE];
  }

  /** Gives a statement of inline assembly an opcode, which holds until `forgetAssembly`. */
  defineAssembly(info: AssemblyInfo): Opcode {
    return FIRST_TARGET_OPCODE + this.instructions.push(info) - 1;
  }

  isAssembly(opcode: Opcode): boolean {
    return opcode >= FIRST_TARGET_OPCODE + this.target.instructions.length;
  }

  assemblies(): AssemblyInfo[] {
    return this.instructions.slice(this.target.instructions.length) as AssemblyInfo[];
  }

  forgetAssembly(): void {
    this.instructions.length = this.target.instructions.length;
  }

  hasRule(op: Op, type: Type, source = NO_TYPE): boolean {
    return this.plan.get(op, type, source).way === Way.Rule;
  }

  /** The class in which a legal value of `type` lives unless an instruction asks for a narrower one. */
  classFor(type: Type): number {
    return isInteger(type)
      ? this.wordClass
      : isVector(type)
        ? this.vectorClass
        : this.floatClasses[bitsOf(type) >> 6];
  }

  /** Whether `type` is a float or a vector that registers hold as such, not as the bits of an integer. */
  isHardFloat(type: Type): boolean {
    return !isInteger(type) && !this.restsInMemory(type) && this.classFor(type) !== NO_CLASS;
  }

  /** Whether registers hold `type` only for one operation at a time. */
  restsInMemory(type: Type): boolean {
    return this.restingTypes.length > 0 && this.restingTypes.includes(type);
  }

  /** The low parts of so many bits that instructions name in place of the registers for words, if there are such. */
  lowParts(bits: number): OperandInfo["named"] {
    const operands = this.target.instructions.flatMap((each) => each.operands);
    return operands.find(({ type, named, fixed }) => type === bits && named && fixed === NO_REGISTER)?.named;
  }

  overlap(a: Register, b: Register): boolean {
    const { registers } = this.target;
    return registers[a].units.some((unit) => registers[b].units.includes(unit));
  }

  /** The type at which a register of `type`'s class is copied and spilled. */
  storedType(type: Type): Type {
    return isInteger(type) ? this.word : isVector(type) ? this.vector : type;
  }

  /** The widest type of at most `bits` bits at which a register can be stored, if it holds any. */
  widestType(register: Register, bits: number): Type | undefined {
    return [this.vector || F128, F128, F64, F32, this.word].find(
      (type) =>
        bitsOf(type) <= bits &&
        this.classFor(type) !== NO_CLASS &&
        this.contains(this.classFor(type), register),
    );
  }

  contains(registerClass: number, register: Register): boolean {
    return this.members[registerClass].has(register);
  }

  /** The register of the class that always reads as zero, or `NO_REGISTER`. */
  zeroRegister(registerClass: number): Register {
    return this.zeros[registerClass];
  }

  /** Whichever of two classes offers the allocator no register outside the other; or `NO_CLASS`. */
  narrower(a: number, b: number): number {
    if (a === b) return a;
    if (this.files.within(a, b)) return a;
    return this.files.within(b, a) ? b : NO_CLASS;
  }

  /** The class for the address that a call or a jump goes to. */
  calleeClass(op: Op): number {
    const { banks } = this;
    const [mapping] =
      banks.forWords.length > 1
        ? banks.mappings(op, this.word).filter((each) => each.banks[0] !== NO_BANK)
        : [];
    return mapping ? banks.wordClassOf(mapping.banks[0]) : this.wordClass;
  }

  /** A register that neither carries arguments nor is restored by an epilogue, to hold a tail call's callee. */
  tailCallRegister(): Register | undefined {
    const { abi } = this;
    if (abi.callee !== NO_REGISTER) return abi.callee;
    return this.files.order[this.calleeClass(Op.TailCall)].findLast(
      (register) =>
        register !== abi.framePointer &&
        register !== abi.floatCount &&
        !abi.preserved.some((kept) => kept.register === register) &&
        !abi.arguments.some((rule) => rule.registers.includes(register)),
    );
  }

  /** How a symbol's address is formed: the first of `wanted` for which the target has a rule. */
  firstWithRule(...wanted: readonly Op[]): Op | undefined {
    return wanted.find((op) => this.hasRule(op, this.word));
  }

  private largestClassHolding(wanted: Type): number {
    let [best, most] = [NO_CLASS, 0];
    for (const [id, { types, registers }] of this.target.classes.entries()) {
      if (!types.some(({ type, when }) => type === wanted && passes(when, this.has))) continue;
      const count = registers.filter(
        (register) => this.target.registers[register].constant === undefined,
      ).length;
      if (count > most) [best, most] = [id, count];
    }
    return best;
  }
}
