/**
 * Makes selected code fit for the allocator. Guarantees that every value has a class that all its uses
 * accept, that a tied input is a fresh copy, and that a register operand holds a register: constants and
 * addresses get a `Constant` instruction, shared between nearby uses and hoisted out of loops.
 *
 * The `Constant` of a symbol under a relocation operator is its address less that part.
 * Three kinds of literal stay in place: a slot that is the base of an offset, a callee, and a phi's input.
 */
import { firstTerminator } from "../analysis/graph.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { MAX_ADDEND } from "../mir/literals.ts";
import { Cursor } from "../mir/cursor.ts";
import { NO_CLASS, type MachineFunction } from "../mir/function.ts";
import {
  blockOf,
  isRegister,
  isSlot,
  isSmall,
  isSymbol,
  isValue,
  ENTRY,
  NO_INST,
  NO_REGISTER,
  registerOperand,
  valueOf,
  ZERO,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import type { OperandInfo } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { isInteger, type Type } from "../target/types.ts";
import { Commuter } from "./commute.ts";

export const constrain: Pass = {
  name: "constrain",
  description: "give each value a register class, and load the constants that no instruction absorbed",
  level: "0",
  needs: Analysis.Frequencies,
  keeps: Analysis.Frequencies,
  after: ["select"],
  create(context) {
    const pass = new Constrainer(context);
    return () => pass.run();
  },
};

class Constrainer {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  private readonly commuter: Commuter;
  /** The value that last held each literal in each class. */
  private readonly loaded = new Map<number, Operand>();

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
    this.commuter = new Commuter(context);
  }

  run(): void {
    const { fn } = this;
    this.loaded.clear();
    if (this.context.optimise) this.commuter.run();
    for (let i = 0; i < fn.layout.length; i++) {
      for (let inst = fn.first(fn.layout.at(i)); inst !== NO_INST; inst = fn.next(inst)) {
        if (fn.opcode(inst) >= FIRST_TARGET_OPCODE) this.constrainTarget(inst);
        else this.constrainGeneric(inst);
      }
    }
  }

  private constrainGeneric(inst: Inst): void {
    const { fn } = this;
    const { subtarget } = this.context;
    const op: Op = fn.opcode(inst);
    const type = fn.type(inst);
    if (fn.resultCount(inst) === 1) {
      const result = fn.operand(inst, 0);
      if (isValue(result) && fn.classOf(valueOf(result)) === NO_CLASS)
        fn.setClass(valueOf(result), subtarget.classFor(type), subtarget.storedType(type));
      if (op === Op.Phi && this.context.optimise) this.loadInputs(inst);
      if (op === Op.Copy && !isValue(fn.operand(inst, 1)) && !isRegister(fn.operand(inst, 1)))
        fn.setOpcode(inst, Op.Constant);
    } else if (op === Op.JumpIndirect || (op === Op.Call && !this.isDirectCallee(fn.operand(inst, 0)))) {
      fn.setOperand(
        inst,
        0,
        this.inClass(inst, fn.operand(inst, 0), subtarget.calleeClass(op), subtarget.word),
      );
    }
  }

  /** A literal that would need a block of its own on a likely edge, or is dear in a loop, is loaded ahead. */
  private loadInputs(phi: Inst): void {
    const { fn, context } = this;
    const { flow, subtarget } = context;
    const type = subtarget.storedType(fn.type(phi));
    const own = fn.classOf(valueOf(fn.operand(phi, 0)));
    for (let i = 1; i < fn.operandCount(phi); i += 2) {
      const literal = fn.operand(phi, i);
      if (isValue(literal)) continue;
      const from = blockOf(fn.operand(phi, i + 1));
      const graph = flow.graph();
      const first = graph.firstOut(from);
      const edge = graph.target(first) === fn.parent(phi) ? first : first + 1;
      if (
        !isSmall(literal) &&
        !isSlot(literal) &&
        flow.hoisted(from, ENTRY) !== from &&
        graph.rank(flow.hoisted(from, ENTRY)) < graph.rank(fn.parent(phi))
      ) {
        fn.setOperand(phi, i, this.load(firstTerminator(fn, from), literal, own, type));
      } else if (
        graph.successorCount(from) === 2 &&
        flow.frequencies().chance(edge) > 0.3 &&
        flow.loops().loopOf(fn.parent(phi)) !== fn.parent(phi)
      ) {
        const other = graph.target(edge === first ? first + 1 : first);
        const rejoins =
          graph.successorCount(other) === 1 && graph.target(graph.firstOut(other)) === fn.parent(phi);
        if (rejoins) fn.setOperand(phi, i, this.copyBefore(firstTerminator(fn, from), literal, own, type));
      }
    }
  }

  private isDirectCallee(callee: Operand): boolean {
    return isSymbol(callee) && this.fn.literals.offsetOf(callee) === 0;
  }

  private constrainTarget(inst: Inst): void {
    const { fn } = this;
    const { subtarget } = this.context;
    const { operands, resultCount, base, offset } = subtarget.info(fn.opcode(inst));
    for (let i = 0; i < operands.length; i++) {
      const { registerClass, type, tiedTo, fixed } = operands[i];
      if (registerClass < 0) continue;
      const operand = fn.operand(inst, i);
      if (fixed !== NO_REGISTER) this.constrainFixed(inst, i, operands[i]);
      else if (i < resultCount) {
        if (isValue(operand)) fn.setClass(valueOf(operand), registerClass, subtarget.storedType(type));
        if (tiedTo >= 0) this.copyTied(inst, operands, i);
      } else if (i !== base || !isSlot(operand) || !isSmall(fn.operand(inst, offset))) {
        const needed = i === base && isSymbol(operand) ? this.absorbLowPart(inst, operand, offset) : operand;
        fn.setOperand(inst, i, this.inClass(inst, needed, registerClass, type));
      }
    }
  }

  /** An instruction that also reads its tied input elsewhere reads the copy, so that the original may end there. */
  private copyTied(inst: Inst, operands: readonly OperandInfo[], result: number): void {
    const { fn } = this;
    const { registerClass, type, tiedTo, early } = operands[result];
    const input = fn.operand(inst, tiedTo);
    const copy = this.copyBefore(inst, input, registerClass, type);
    fn.setOperand(inst, tiedTo, copy);
    const isPair = operands.length === 2 && !early && operands[1].registerClass === registerClass;
    if (isPair && fn.operand(inst, 1) === input) fn.setOperand(inst, 1, copy);
  }

  /** An operand that can be only one register is copied into it or out of it, so that its value stays free. */
  private constrainFixed(inst: Inst, index: number, { fixed, tiedTo, type }: OperandInfo): void {
    const { fn, cursor } = this;
    const { subtarget } = this.context;
    const register = registerOperand(fixed);
    const stored = subtarget.storedType(type);
    const from = index < fn.resultCount(inst) ? tiedTo : index;
    if (from >= 0 && fn.operand(inst, from) !== register) {
      const input = fn.operand(inst, from);
      cursor.moveBefore(inst);
      cursor.define(isValue(input) || isRegister(input) ? Op.Copy : Op.Constant, stored, register, input);
      fn.setOperand(inst, from, register);
    }
    const result = fn.operand(inst, index);
    if (result === register) return;
    fn.setOperand(inst, index, register);
    cursor.moveAfter(inst);
    cursor.define(Op.Copy, stored, result, register);
    if (isValue(result)) fn.setClass(valueOf(result), subtarget.classFor(type), stored);
  }

  /** Lets an offset operand add the last part of an absolute address, and returns what its base then needs. */
  private absorbLowPart(inst: Inst, address: Operand, offset: number): Operand {
    const { fn, context } = this;
    const { literals } = fn;
    const { lowOperator } = context.subtarget.target;
    const { operators, align } = context.subtarget.info(fn.opcode(inst)).operands[offset];
    const symbol = literals.symbolOf(address);
    const fits =
      lowOperator >= 0 && align === 1 && operators.includes(lowOperator) && fn.operand(inst, offset) === ZERO;
    if (
      !fits ||
      context.addressing(symbol) !== Op.AbsoluteAddress ||
      Math.abs(literals.offsetOf(address)) > MAX_ADDEND
    )
      return address;
    const low = literals.symbol(symbol, literals.offsetOf(address), lowOperator);
    fn.setOperand(inst, offset, low);
    return low;
  }

  /** A register of the class that holds `operand` at `user`. */
  private inClass(user: Inst, operand: Operand, registerClass: number, type: Type): Operand {
    const { fn } = this;
    const { subtarget } = this.context;
    if (isRegister(operand)) return operand;
    if (operand === ZERO && subtarget.zeroRegister(registerClass) !== NO_REGISTER) {
      return registerOperand(subtarget.zeroRegister(registerClass));
    }
    const value = isValue(operand)
      ? operand
      : this.load(user, operand, registerClass, subtarget.storedType(type));
    const narrower = subtarget.narrower(fn.classOf(valueOf(value)), registerClass);
    if (narrower === NO_CLASS) return this.copyBefore(user, value, registerClass, type);
    fn.setClass(valueOf(value), narrower, fn.storedType(valueOf(value)));
    return value;
  }

  private copyBefore(user: Inst, operand: Operand, registerClass: number, type: Type): Operand {
    this.cursor.moveBefore(user);
    return this.define(operand, registerClass, this.context.subtarget.storedType(type));
  }

  private define(operand: Operand, registerClass: number, type: Type): Operand {
    const value = this.fn.newValue();
    this.fn.setClass(valueOf(value), registerClass, type);
    this.cursor.define(isValue(operand) || isRegister(operand) ? Op.Copy : Op.Constant, type, value, operand);
    return value;
  }

  /** Loads into the bank of the class `near`. */
  private load(user: Inst, literal: Operand, near: number, type: Type): Operand {
    const { fn, context, cursor } = this;
    const { banks, target } = context.subtarget;
    const inBank = isInteger(type) ? banks.wordClassOf(banks.ofClass(near)) : NO_CLASS;
    const home = inBank === NO_CLASS ? context.subtarget.classFor(type) : inBank;
    const key = literal * target.classes.length + home;
    const block = fn.parent(user);
    const place = context.optimise ? context.flow.hoisted(block, ENTRY) : block;
    const known = this.loaded.get(key);
    if (
      known !== undefined &&
      fn.storedType(valueOf(known)) === type &&
      this.serves(known, literal, block, place)
    )
      return known;
    cursor.moveBefore(place === block ? user : firstTerminator(fn, place));
    fn.currentOrigin = fn.origin(user);
    const value = this.define(literal, home, type);
    this.loaded.set(key, value);
    return value;
  }

  /** Whether a value loaded earlier is near enough for a use in `block`, or too dear to load again. */
  private serves(value: Operand, literal: Operand, block: Block, place: Block): boolean {
    const { fn, context } = this;
    const home = fn.parent(fn.definition(value));
    if (home === block || home === place) return true;
    if (!context.optimise) return false;
    const dominators = context.flow.dominators();
    return (
      home === dominators.parent(block) ||
      (!isSmall(literal) && !isSlot(literal) && dominators.dominates(home, block))
    );
  }
}
