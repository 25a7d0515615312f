/**
 * Selects a generic instruction once registers are allocated and the frame is laid out. A rule's temporaries
 * get the instruction's own result register while that is free, and otherwise the ABI's scratch register.
 */
import type { Context } from "../context.ts";
import { alignmentFlag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  isConstant,
  isRegister,
  isSlot,
  isSmall,
  isSymbol,
  isValue,
  NO_INST,
  NO_OPERAND,
  NO_REGISTER,
  payloadOf,
  registerOf,
  registerOperand,
  ZERO,
} from "../mir/operand.ts";
import type { Block, Inst, Operand, Register } from "../mir/operand.ts";
import { MAX_ADDEND, NO_OPERATOR } from "../mir/literals.ts";
import { ABOVE_STACK_POINTER } from "../passes/frame.ts";
import { BY_CONSTANT } from "../target/legalization.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import {
  asInteger,
  bitsOf,
  bytesOf,
  I16,
  I32,
  I64,
  I8,
  isInteger,
  isVector,
  NO_TYPE,
  vectorType,
  type Type,
} from "../target/types.ts";
import { uniformLane } from "../vectors/builder.ts";
import { OTHER, RESULT, TIED } from "./commute.ts";
import { Selection } from "./matcher.ts";

/** Guards against constant patterns that lead back to themselves. */
const MAX_DEPTH = 64;
/** Is no operand of any instruction. */
const UNAVAILABLE = registerOperand(NO_REGISTER);

export class Expander {
  readonly selection: Selection;
  private readonly fn: MachineFunction;
  private depth = 0;
  /** While temporaries are placed: what the two registers hold, and the results of the step at hand. */
  private inSpare = NO_OPERAND;
  private inScratch = NO_OPERAND;
  private readonly written: Operand[] = [];

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.selection = new Selection(context);
  }

  /** Replaces `inst` with target instructions whose operands are final. */
  expand(inst: Inst): void {
    const { fn } = this;
    const block = fn.parent(inst);
    const previous = fn.previous(inst);
    const next = fn.next(inst);
    const values = fn.valueCount;
    const result = this.spareResult(inst);
    this.lower(inst);
    if (fn.valueCount === values) return;
    this.placeTemporaries(this.after(block, previous), next, this.isOrdinary(result) ? result : NO_REGISTER);
  }

  private after(block: Block, previous: Inst): Inst {
    return previous === NO_INST ? this.fn.first(block) : this.fn.next(previous);
  }

  /** The result of a generic instruction, if it may hold anything until the last step writes it. */
  private spareResult(inst: Inst): Register {
    const { fn } = this;
    if (fn.resultCount(inst) !== 1 || fn.opcode(inst) >= FIRST_TARGET_OPCODE) return NO_REGISTER;
    const result = fn.operand(inst, 0);
    for (let i = 1; i < fn.operandCount(inst); i++) if (fn.operand(inst, i) === result) return NO_REGISTER;
    return registerOf(result);
  }

  private isOrdinary(register: Register): boolean {
    const { banks, files } = this.context.subtarget;
    return banks.forWords.some((bank) => files.order[banks.wordClassOf(bank)].includes(register));
  }

  private lower(inst: Inst): void {
    const { fn } = this;
    if (fn.opcode(inst) >= FIRST_TARGET_OPCODE) return this.finishOperands(inst);
    if (++this.depth > MAX_DEPTH) throw new Error("the patterns for constants lead in a circle");
    const block = fn.parent(inst);
    const previous = fn.previous(inst);
    const next = fn.next(inst);
    if (fn.opcode(inst) === Op.Constant) this.restate(inst);
    else if (fn.opcode(inst) === Op.Copy && fn.operand(inst, 0) === fn.operand(inst, 1)) fn.remove(inst);
    else if (!this.transfer(inst)) this.selection.select(inst);
    for (let made = this.after(block, previous); made !== next;) {
      const following = fn.next(made);
      this.lower(made);
      made = following;
    }
    this.depth--;
  }

  /** Selects a copy to or from a register that is in no class. */
  private transfer(inst: Inst): boolean {
    const { fn, selection } = this;
    const { transfers } = this.context.subtarget.target.idioms;
    for (let i = 0; i < transfers.length && fn.opcode(inst) === Op.Copy; i++) {
      const { register, read, write } = transfers[i];
      const isRead = fn.operand(inst, 1) === registerOperand(register);
      if (!isRead && fn.operand(inst, 0) !== registerOperand(register)) continue;
      selection.moveBefore(inst);
      const made = selection.add(isRead ? read : write, NO_TYPE, isRead ? 1 : 0, 1);
      fn.setOperand(made, 0, fn.operand(inst, isRead ? 0 : 1));
      fn.setFlags(made, fn.flags(inst));
      fn.remove(inst);
      return true;
    }
    return false;
  }

  /** Replaces a `Constant` with the operation that suits its literal. */
  private restate(inst: Inst): void {
    const { fn, selection, context } = this;
    const { subtarget } = context;
    const result = fn.operand(inst, 0);
    const literal = fn.operand(inst, 1);
    const type = fn.type(inst);
    if (isConstant(literal) && isInteger(type)) {
      fn.setOperand(inst, 1, fn.literals.wrap(subtarget.word, literal));
      return selection.select(inst);
    }
    if (isConstant(literal) && selection.trySelect(inst)) return;
    if (isSymbol(literal) && this.selectAddress(inst, literal)) return;
    selection.moveBefore(inst);
    if (isSlot(literal)) {
      const offset = this.offsetOf(literal);
      if (offset === 0) selection.define(Op.Copy, type, result, this.baseOf(literal));
      else selection.define(Op.Add, type, result, this.baseOf(literal), fn.literals.integer(type, offset));
    } else if (isSymbol(literal)) {
      const { literals } = fn;
      selection.define(
        Op.Add,
        type,
        result,
        literals.symbol(literals.symbolOf(literal)),
        literals.integer(type, literals.offsetOf(literal)),
      );
    } else if (!isVector(type) || !this.splat(result, literal)) this.loadFloat(type, result, literal);
    fn.remove(inst);
  }

  /** False for an offset that the symbol's relocation cannot carry. */
  private selectAddress(inst: Inst, address: Operand): boolean {
    const { literals } = this.fn;
    const op = this.context.addressing(literals.symbolOf(address));
    const offset = literals.offsetOf(address);
    if (offset !== 0 && (op === Op.GotAddress || Math.abs(offset) > MAX_ADDEND)) return false;
    const result = this.fn.operand(inst, 0);
    const next = this.fn.next(inst);
    this.fn.setOpcode(inst, op);
    this.selection.select(inst);
    if (literals.operatorOf(address) !== NO_OPERATOR) this.dropLastStep(this.fn.previous(next), result);
    return true;
  }

  /** Has the step that computes the base of the addition `last` write `result` in its place. */
  private dropLastStep(last: Inst, result: Operand): void {
    const { fn } = this;
    const base = fn.operand(last, this.context.subtarget.info(fn.opcode(last)).base);
    const definition = fn.definition(base);
    for (let i = 0; i < fn.resultCount(definition); i++)
      if (fn.operand(definition, i) === base) fn.setResult(definition, i, result);
    fn.remove(last);
  }

  /** False unless a short constant stands in every lane, and one instruction puts it there. */
  private splat(result: Operand, constant: Operand): boolean {
    const { subtarget } = this.context;
    for (const lane of [I8, I16, I32, I64]) {
      const type = vectorType(bitsOf(subtarget.vector) / lane, lane);
      const scalar = subtarget.hasRule(Op.Splat, type, BY_CONSTANT)
        ? uniformLane(this.fn.literals, constant, type)
        : NO_OPERAND;
      if (isSmall(scalar)) return this.selection.define(Op.Splat, type, result, scalar) !== NO_INST;
    }
    return false;
  }

  private loadFloat(type: Type, result: Operand, constant: Operand): void {
    const { fn, selection, context } = this;
    const { subtarget } = context;
    const bits = fn.literals.wrap(asInteger(type), constant);
    // A constant whose set bits are all near the top takes about two integer instructions.
    const isShort =
      bitsOf(type) <= 32 || BigInt.asUintN(bitsOf(type) - 20, fn.literals.bigintOf(bits)) === 0n;
    const simple = isShort && !subtarget.target.addressMode?.absolute;
    if (simple && subtarget.hasRule(Op.Bitcast, type, asInteger(type))) {
      fn.setSourceType(selection.define(Op.Bitcast, type, result, bits), asInteger(type));
    } else if (bits === ZERO && subtarget.hasRule(Op.SignedToF, type, subtarget.word)) {
      fn.setSourceType(selection.define(Op.SignedToF, type, result, ZERO), subtarget.word);
    } else {
      const address = fn.literals.symbol(context.data.pooled(bytesOf(type), fn.literals.bigintOf(bits)));
      fn.setFlags(selection.define(Op.Load, type, result, address), alignmentFlag(bytesOf(type)));
    }
  }

  private baseOf(slot: Operand): Operand {
    const { frame, subtarget } = this.context;
    const moving = frame.dynamic && this.fn.literals.slotOf(slot) !== ABOVE_STACK_POINTER;
    return registerOperand(moving ? subtarget.abi.framePointer : subtarget.abi.stackPointer);
  }

  private offsetOf(address: Operand): number {
    const { literals, slots } = this.fn;
    const { frame } = this.context;
    const slot = literals.slotOf(address);
    if (slot === ABOVE_STACK_POINTER) return literals.offsetOf(address);
    return (
      slots[slot].offset + literals.offsetOf(address) + (frame.dynamic ? frame.framePointerDepth : frame.size)
    );
  }

  /** Leaves nothing but a register of the right class in each register operand. */
  private finishOperands(inst: Inst): void {
    const { fn } = this;
    const { subtarget } = this.context;
    this.commuteLiteral(inst);
    const { operands, resultCount, base, offset } = subtarget.info(fn.opcode(inst));
    for (let i = resultCount; i < operands.length; i++) {
      const { registerClass, type } = operands[i];
      const operand = fn.operand(inst, i);
      if (registerClass < 0 || isValue(operand) || isRegister(operand)) continue;
      if (operand === ZERO && subtarget.zeroRegister(registerClass) !== NO_REGISTER) {
        fn.setOperand(inst, i, registerOperand(subtarget.zeroRegister(registerClass)));
      } else if (i === base && isSlot(operand) && isSmall(fn.operand(inst, offset)))
        this.finishSlot(inst, operand);
      else fn.setOperand(inst, i, this.inTemporary(inst, subtarget.storedType(type), operand));
    }
    for (let i = 0; i < resultCount; i++) {
      const { tiedTo, type } = operands[i];
      if (tiedTo < 0 || fn.operand(inst, tiedTo) === fn.operand(inst, i)) continue;
      this.assign(inst, subtarget.storedType(type), fn.operand(inst, i), fn.operand(inst, tiedTo));
      fn.setOperand(inst, tiedTo, fn.operand(inst, i));
    }
  }

  /** A two-address result that needs a copy of one input can as well be loaded with the other, which saves a register. */
  private commuteLiteral(inst: Inst): void {
    const { fn } = this;
    const { commuted } = this.context.subtarget.info(fn.opcode(inst));
    if (commuted < 0) return;
    const other = fn.operand(inst, OTHER);
    const tied = fn.operand(inst, TIED);
    if (tied === fn.operand(inst, RESULT) || !isRegister(tied) || isRegister(other) || isValue(other)) return;
    fn.setOpcode(inst, commuted);
    fn.setOperand(inst, OTHER, tied);
    fn.setOperand(inst, TIED, other);
  }

  private finishSlot(inst: Inst, slot: Operand): void {
    const { fn } = this;
    const { subtarget } = this.context;
    const { operands, base, offset } = subtarget.info(fn.opcode(inst));
    const { min, max, align } = operands[offset];
    const address = fn.literals.displaced(slot, payloadOf(fn.operand(inst, offset)));
    // In a small address space, a far offset wraps around to a negative one.
    const excess = Math.max(0, 32 - subtarget.word);
    const distance = (this.offsetOf(address) << excess) >> excess;
    const fits = distance >= min && distance <= max && distance % align === 0;
    fn.setOperand(inst, base, fits ? this.baseOf(address) : this.inTemporary(inst, subtarget.word, address));
    fn.setOperand(inst, offset, fits ? fn.literals.integer(subtarget.word, distance) : ZERO);
  }

  private inTemporary(user: Inst, type: Type, literal: Operand): Operand {
    const temporary = this.fn.newValue();
    this.assign(user, type, temporary, literal);
    return temporary;
  }

  private assign(before: Inst, type: Type, result: Operand, input: Operand): void {
    this.selection.moveBefore(before);
    this.lower(
      this.selection.define(isValue(input) || isRegister(input) ? Op.Copy : Op.Constant, type, result, input),
    );
  }

  /**
   * Works backwards: a temporary takes a register at its last use and gives it up at its definition. The spare
   * register is itself such a temporary from where a step reads it.
   */
  private placeTemporaries(first: Inst, end: Inst, spare: Register): void {
    const { fn } = this;
    const { subtarget } = this.context;
    const { written } = this;
    const own = spare === NO_REGISTER ? UNAVAILABLE : registerOperand(spare);
    this.inSpare = spare === NO_REGISTER ? UNAVAILABLE : NO_OPERAND;
    this.inScratch = NO_OPERAND;
    for (
      let inst = end === NO_INST ? fn.last(fn.parent(first)) : fn.previous(end);
      ;
      inst = fn.previous(inst)
    ) {
      const { operands } = subtarget.info(fn.opcode(inst));
      const results = fn.resultCount(inst);
      for (let i = 0; i < results; i++) {
        const result = (written[i] = fn.operand(inst, i));
        if (isValue(result)) this.place(inst, i, spare);
        if (operands[i].tiedTo < 0 && !operands[i].early) this.release(result);
      }
      for (let i = results; i < fn.operandCount(inst); i++)
        if (fn.operand(inst, i) === own) this.inSpare = own;
      for (let i = results; i < fn.operandCount(inst); i++)
        if (isValue(fn.operand(inst, i))) this.place(inst, i, spare);
      for (let i = 0; i < results; i++) {
        if (operands[i].early && operands[i].tiedTo < 0) this.release(written[i]);
      }
      if (inst === first) return;
    }
  }

  private release(temporary: Operand): void {
    if (temporary === this.inSpare) this.inSpare = NO_OPERAND;
    else if (temporary === this.inScratch) this.inScratch = NO_OPERAND;
  }

  private place(inst: Inst, position: number, spare: Register): void {
    const { fn, context } = this;
    const { banks, abi, files, wordClass } = context.subtarget;
    const temporary = fn.operand(inst, position);
    if (temporary !== this.inSpare && temporary !== this.inScratch) {
      const { registerClass = wordClass } = context.subtarget.info(fn.opcode(inst)).operands[position] ?? {};
      const bank = banks.ofRegister(files.order[registerClass][0]);
      const hasScratch = abi.scratch !== NO_REGISTER;
      if (this.inSpare === NO_OPERAND && bank === banks.ofRegister(spare)) this.inSpare = temporary;
      else if (bank !== banks.ofRegister(abi.stackPointer))
        context.unsupported("the target's patterns need a spare register here, in a bank that has none");
      else if (this.inScratch === NO_OPERAND && hasScratch) this.inScratch = temporary;
      else
        context.unsupported(
          `the target's patterns need ${hasScratch ? "more than one" : "a"} scratch register here`,
        );
    }
    fn.setOperand(inst, position, registerOperand(temporary === this.inSpare ? spare : abi.scratch));
  }
}
