/** Runs a target's generated matchers on one generic instruction, and builds what they emit in its place. */
import { countUses } from "../analysis/uses.ts";
import { filled, withRoom } from "../columns.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import { alignmentOf, Flag } from "../mir/flags.ts";
import { NO_CLASS } from "../mir/function.ts";
import {
  type Inst,
  isConstant,
  isRegister,
  isSmall,
  isValue,
  NO_INST,
  NO_OPERAND,
  type Operand,
  payloadOf,
  type Register,
  registerOf,
  small,
  valueOf,
} from "../mir/operand.ts";
import { type Address, type AddressMode, type Emitter, type Matcher, Trait } from "../target/compiler.ts";
import {
  FIRST_TARGET_OPCODE,
  isComparingBranch,
  isComparison,
  isLoad,
  keepsLowBits,
  leavesVector,
  Op,
  type Opcode,
  operationName,
} from "../target/operations.ts";
import { bitsOf, bytesOf, I1, isVector, laneOf, NO_TYPE, type Type, typeName } from "../target/types.ts";
import { uniformLane } from "../vectors/builder.ts";
import { AddressMatcher } from "./address.ts";

/** How far down a load may be moved into the instruction that uses it. */
const MAX_LOAD_DISTANCE = 16;
/** How far ahead to look for what reads or writes the flags. */
const MAX_FLAG_DISTANCE = 64;

export class Selection extends Cursor implements Matcher {
  has: Uint8Array;
  /** The distance that the jump under selection must cover. */
  distance = 0;
  private absorbs = false;
  /** Whether a rule must take each value in the bank that was chosen for it. */
  private heedsBanks = false;
  private uses = new Int32Array(0);
  private feedsPhi = new Uint8Array(0);
  private root = NO_INST;
  private building = NO_INST;
  private position = 0;
  private nextAddress = 0;
  /** A rule may have several addresses at once. */
  private readonly addresses: AddressMatcher[];

  constructor(private readonly context: Context) {
    super(context.fn);
    this.has = context.subtarget.has;
    this.addresses = [0, 1, 2].map(() => new AddressMatcher(context, this));
  }

  /** Prepares for the context's current function, and lets rules absorb the definitions of their inputs. */
  startAbsorbing(): void {
    const { fn } = this;
    this.absorbs = true;
    this.uses = countUses(fn, this.uses);
    this.feedsPhi = filled(this.feedsPhi, fn.valueCount, 0);
    for (let b = 0; b < fn.layout.length; b++) {
      for (let phi = fn.first(fn.layout.at(b)); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
        for (let i = 1; i < fn.operandCount(phi); i += 2) {
          if (isValue(fn.operand(phi, i))) this.feedsPhi[valueOf(fn.operand(phi, i))] = 1;
        }
      }
    }
  }

  isUnused(result: Operand): boolean {
    return isValue(result) && this.uses[valueOf(result)] === 0;
  }

  /** Replaces `inst` with target instructions. */
  select(inst: Inst): void {
    if (!this.trySelect(inst)) this.cannotSelect(inst);
  }

  /** False if no rule matches. */
  trySelect(inst: Inst): boolean {
    const { fn } = this;
    const { subtarget } = this.context;
    this.has = subtarget.has;
    this.root = inst;
    this.nextAddress = 0;
    this.building = NO_INST;
    fn.currentOrigin = fn.origin(inst);
    this.moveBefore(inst);
    this.heedsBanks = this.absorbs && subtarget.banks.forWords.length > 1;
    if (!subtarget.target.select(this, inst)) {
      if (!this.heedsBanks) return false;
      this.heedsBanks = false;
      if (!subtarget.target.select(this, inst)) return false;
    }
    this.discard(inst);
    return true;
  }

  discard(inst: Inst): void {
    const { fn } = this;
    fn.remove(inst);
    if (!this.absorbs) return;
    for (let i = fn.resultCount(inst), count = fn.operandCount(inst); i < count; i++) {
      const operand = fn.operand(inst, i);
      if (isValue(operand)) this.uses[valueOf(operand)]--;
    }
  }

  private cannotSelect(inst: Inst): never {
    const op: Op = this.fn.opcode(inst);
    if (op === Op.Jump)
      this.context.unsupported(
        `this function is too long: no jump of the target reaches ${this.distance} bytes`,
      );
    throw new Error(`cannot select ${operationName(op)}.${typeName(this.fn.type(inst))}`);
  }

  opcode(inst: Inst): Op {
    return this.fn.opcode(inst);
  }

  type(inst: Inst): Type {
    return this.fn.type(inst);
  }

  sourceType(inst: Inst): Type {
    return this.fn.sourceType(inst);
  }

  at<T extends Operand>(inst: Inst, index: number): T {
    return this.fn.operand(inst, index) as T;
  }

  absorb(operand: Operand, op: Op, type: Type, source: Type): Inst {
    const inst = this.definedBy(operand, op, type, source);
    if (
      inst === NO_INST ||
      this.uses[valueOf(operand)] !== 1 ||
      this.uses[valueOf(this.fn.operand(inst, 0))] !== 1
    )
      return NO_INST;
    if (this.fn.parent(inst) !== this.block) return NO_INST;
    return !isLoad(op) || this.canSink(inst) ? inst : NO_INST;
  }

  absorbShared(operand: Operand, op: Op, type: Type, source: Type): Inst {
    if (isLoad(op)) return this.absorb(operand, op, type, source);
    if (op === Op.Splat && isConstant(operand)) return this.asSplat(operand, type);
    const inst = this.definedBy(operand, op, type, source);
    // Using the old value of a stepped pointer after the step would cost a copy on every trip.
    return inst !== NO_INST && (op !== Op.Add || this.feedsPhi[valueOf(operand)] === 0) ? inst : NO_INST;
  }

  address(operand: Operand, mode: AddressMode): Address {
    return this.addresses[this.nextAddress++ % this.addresses.length].match(operand, mode);
  }

  mayOverwrite(register: Register): boolean {
    if (this.absorbs) return true;
    const { fn } = this;
    const { subtarget } = this.context;
    const overlaps = (other: Register): boolean => subtarget.overlap(register, other);
    // Flags never live from one block into the next.
    for (
      let inst = fn.next(this.root), left = MAX_FLAG_DISTANCE;
      inst !== NO_INST;
      inst = fn.next(inst), left--
    ) {
      if (left === 0 || fn.opcode(inst) === Op.Call) return left > 0;
      if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
      const { implicitReads, implicitWrites } = subtarget.info(fn.opcode(inst));
      if (implicitReads.some(overlaps)) return false;
      if (implicitWrites.includes(register)) return true;
    }
    return true;
  }

  definedBy(operand: Operand, op: Op, type: Type, source: Type): Inst {
    const { fn } = this;
    const inst = this.absorbs ? fn.definition(operand) : NO_INST;
    if (inst === NO_INST) return NO_INST;
    const found: Op = fn.opcode(inst);
    // A condition is tested by its lowest bit, and a narrow load may have been made as an extending one.
    if (found === Op.ZExt && isComparison(op) && fn.sourceType(inst) === I1)
      return this.definedBy(fn.operand(inst, 1), op, type, source);
    if (isVector(type)) return this.isVectorMatch(inst, op, type, source) ? inst : NO_INST;
    if (op === Op.Load && found !== op) return isLoad(found) && fn.sourceType(inst) === type ? inst : NO_INST;
    if (found !== op || fn.sourceType(inst) !== source) return NO_INST;
    return fn.type(inst) === type || (keepsLowBits(op) && fn.type(inst) > type) ? inst : NO_INST;
  }

  /** Bitwise operations and loads are the same whatever their lanes. An absorbed load must be aligned as a whole. */
  private isVectorMatch(inst: Inst, op: Op, type: Type, source: Type): boolean {
    const { fn } = this;
    if (fn.opcode(inst) !== op || fn.sourceType(inst) !== source || !isVector(fn.type(inst))) return false;
    if (op !== Op.Load && (op < Op.And || op > Op.Xor)) return fn.type(inst) === type;
    return (
      bitsOf(fn.type(inst)) === bitsOf(type) &&
      (op !== Op.Load || alignmentOf(fn.flags(inst)) >= bytesOf(type))
    );
  }

  /** For a constant whose lanes are all the same, an instruction in no block that says so. */
  private asSplat(constant: Operand, type: Type): Inst {
    const { fn } = this;
    const lane = uniformLane(fn.literals, constant, type);
    if (lane === NO_OPERAND) return NO_INST;
    const inst = fn.create(Op.Splat, type, 1, 2);
    fn.setOperand(inst, 1, lane);
    return inst;
  }

  private canSink(load: Inst): boolean {
    const { fn } = this;
    if ((fn.flags(load) & Flag.Volatile) !== 0) return false;
    let inst = fn.next(load);
    for (let distance = 0; inst !== this.root; distance++, inst = fn.next(inst)) {
      const opcode = fn.opcode(inst);
      const writes =
        opcode < FIRST_TARGET_OPCODE
          ? opcode > Op.ZExtLoad && opcode !== Op.Copy
          : (this.context.subtarget.info(opcode).traits & (Trait.Stores | Trait.SideEffects)) !== 0;
      if (writes || distance === MAX_LOAD_DISTANCE) return false;
    }
    return true;
  }

  allows(operand: Operand, registerClass: number): boolean {
    const { subtarget } = this.context;
    if (isRegister(operand)) return subtarget.contains(registerClass, registerOf(operand));
    const wished = this.heedsBanks && isValue(operand) ? this.fn.classOf(valueOf(operand)) : NO_CLASS;
    return wished === NO_CLASS || subtarget.banks.ofClass(wished) === subtarget.banks.ofClass(registerClass);
  }

  fits(operand: Operand, min: number, max: number): boolean {
    if (isSmall(operand)) return payloadOf(operand) >= min && payloadOf(operand) <= max;
    if (!isConstant(operand) || max < 1 << 26) return false;
    const value = this.fn.literals.bigintOf(operand);
    return value >= min && value <= max;
  }

  reaches(min: number, max: number): boolean {
    return this.distance >= min && this.distance <= max;
  }

  bigint(constant: Operand): bigint {
    return this.fn.literals.bigintOf(constant);
  }

  constant<T extends Operand>(value: bigint): T {
    return this.fn.literals.exactly(value) as T;
  }

  relocated<T extends Operand>(symbol: Operand, operator: number): T {
    const { literals } = this.fn;
    return literals.symbol(literals.symbolOf(symbol), literals.offsetOf(symbol), operator) as T;
  }

  temporary<T extends Operand>(): T {
    const value = this.fn.newValue();
    if (this.absorbs) {
      this.uses = withRoom(this.uses, this.fn.valueCount);
      this.uses[valueOf(value)] = 0;
    }
    return value as T;
  }

  inMode(inst: Inst, mode: number): void {
    const { fn } = this;
    fn.resizeOperands(inst, fn.operandCount(inst) + 1);
    fn.setOperand(inst, fn.operandCount(inst) - 1, small(mode));
    this.context.frame.usesModes = true;
  }

  copy(result: Operand, input: Operand): void {
    const type = this.fn.type(this.root);
    const given = leavesVector(this.fn.opcode(this.root)) ? laneOf(type) : type;
    this.define(Op.Copy, this.context.subtarget.storedType(given), result, input);
    if (this.absorbs && isValue(input)) this.uses[valueOf(input)]++;
  }

  start(opcode: Opcode, operandCount: number): Emitter {
    const glued = this.building !== NO_INST && isComparingBranch(this.fn.opcode(this.root));
    this.building = this.add(opcode, NO_TYPE, this.context.subtarget.info(opcode).resultCount, operandCount);
    this.fn.setFlags(this.building, this.fn.flags(this.root) | (glued ? Flag.Glued : Flag.None));
    this.position = 0;
    return this;
  }

  operand(operand: Operand): Emitter {
    const { fn, building } = this;
    if (this.position < fn.resultCount(building)) fn.setResult(building, this.position++, operand);
    else {
      fn.setOperand(building, this.position++, operand);
      if (this.absorbs && isValue(operand)) this.uses[valueOf(operand)]++;
    }
    return this;
  }

  end(): Inst {
    return this.building;
  }
}
