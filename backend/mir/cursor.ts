/** A place in a function at which instructions are added, one after another. */
import { Op, type Opcode } from "../target/operations.ts";
import { NO_TYPE, type Type } from "../target/types.ts";
import type { MachineFunction } from "./function.ts";
import {
  blockOperand,
  NO_BLOCK,
  NO_INST,
  NO_OPERAND,
  type Block,
  type Inst,
  type Operand,
} from "./operand.ts";

export class Cursor {
  block = NO_BLOCK;
  /** `NO_INST` at the end of the block. */
  before = NO_INST;

  constructor(readonly fn: MachineFunction) {}

  moveToEnd(block: Block): void {
    this.block = block;
    this.before = NO_INST;
  }

  moveToStart(block: Block): void {
    this.block = block;
    this.before = this.fn.first(block);
  }

  moveBefore(inst: Inst): void {
    this.block = this.fn.parent(inst);
    this.before = inst;
  }

  moveAfter(inst: Inst): void {
    this.block = this.fn.parent(inst);
    this.before = this.fn.next(inst);
  }

  /** Adds an instruction whose operands the caller sets. */
  add(opcode: Opcode, type: Type, resultCount: number, operandCount: number): Inst {
    const inst = this.fn.create(opcode, type, resultCount, operandCount);
    this.fn.insert(this.block, this.before, inst);
    return inst;
  }

  /** Adds an instruction that computes `result` from up to three inputs. */
  define(op: Op, type: Type, result: Operand, a: Operand, b = NO_OPERAND, c = NO_OPERAND): Inst {
    const { fn } = this;
    const inst = this.add(op, type, 1, b === NO_OPERAND ? 2 : c === NO_OPERAND ? 3 : 4);
    fn.setResult(inst, 0, result);
    fn.setOperand(inst, 1, a);
    if (b !== NO_OPERAND) fn.setOperand(inst, 2, b);
    if (c !== NO_OPERAND) fn.setOperand(inst, 3, c);
    return inst;
  }

  /** Adds an instruction with up to three inputs and no result. */
  perform(op: Op, type: Type, a = NO_OPERAND, b = NO_OPERAND, c = NO_OPERAND): Inst {
    const { fn } = this;
    const inst = this.add(
      op,
      type,
      0,
      a === NO_OPERAND ? 0 : b === NO_OPERAND ? 1 : c === NO_OPERAND ? 2 : 3,
    );
    if (a !== NO_OPERAND) fn.setOperand(inst, 0, a);
    if (b !== NO_OPERAND) fn.setOperand(inst, 1, b);
    if (c !== NO_OPERAND) fn.setOperand(inst, 2, c);
    return inst;
  }

  jump(target: Block): Inst {
    return this.perform(Op.Jump, NO_TYPE, blockOperand(target));
  }

  /** Adds a copy of `inst`. */
  repeat(inst: Inst): Inst {
    const { fn } = this;
    const copy = this.add(fn.opcode(inst), fn.type(inst), fn.resultCount(inst), fn.operandCount(inst));
    fn.setSourceType(copy, fn.sourceType(inst));
    fn.setFlags(copy, fn.flags(inst));
    for (let i = 0; i < fn.operandCount(inst); i++) fn.setOperand(copy, i, fn.operand(inst, i));
    return copy;
  }
}
