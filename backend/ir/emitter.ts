/** Appends generic instructions to the function being read. */
import { Flag } from "../mir/flags.ts";
import { MachineFunction } from "../mir/function.ts";
import { blockOperand, isConstant, isSlot, isSymbol, NO_INST, ONE, ZERO } from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { asInteger, bitsOf, I1, isFloat, NO_TYPE, vectorType, type Type } from "../target/types.ts";

/** How far from its symbol or slot an address operand may be. */
const MAX_DISPLACEMENT = 2 ** 30;

export class Emitter {
  fn = new MachineFunction();
  block = 0 as Block;
  /** New instructions go ahead of this one, or at the end of the block. */
  before = NO_INST;
  /** Above one, new instructions work on vectors of so many lanes, and a constant stands in every lane. */
  lanes = 1;

  constructor(readonly pointer: Type) {}

  startBlock(block: Block): void {
    this.fn.layout.push(block);
    this.block = block;
    this.before = NO_INST;
  }

  /** An instruction whose operands the caller sets. */
  instruction(op: Op, type: Type, resultCount: number, operandCount: number, flags: number): Inst {
    const { fn } = this;
    const inst = fn.create(
      op,
      this.lanes === 1 ? type : vectorType(this.lanes, type),
      resultCount,
      operandCount,
    );
    fn.setFlags(inst, flags);
    fn.insert(this.block, this.before, inst);
    return inst;
  }

  /** Gives `inst` a new value as its result. */
  define(inst: Inst): Operand {
    const result = this.fn.newValue();
    this.fn.setResult(inst, 0, result);
    return result;
  }

  nullary(op: Op, type: Type, flags = Flag.None): Operand {
    return this.define(this.instruction(op, type, 1, 1, flags));
  }

  unary(op: Op, type: Type, a: Operand, flags = Flag.None): Operand {
    const inst = this.instruction(op, type, 1, 2, flags);
    this.fn.setOperand(inst, 1, a);
    return this.define(inst);
  }

  binary(op: Op, type: Type, a: Operand, b: Operand, flags = Flag.None): Operand {
    const inst = this.instruction(op, type, 1, 3, flags);
    this.fn.setOperand(inst, 1, a);
    this.fn.setOperand(inst, 2, b);
    return this.define(inst);
  }

  ternary(op: Op, type: Type, a: Operand, b: Operand, c: Operand, flags = Flag.None): Operand {
    const inst = this.instruction(op, type, 1, 4, flags);
    this.fn.setOperand(inst, 1, a);
    this.fn.setOperand(inst, 2, b);
    this.fn.setOperand(inst, 3, c);
    return this.define(inst);
  }

  /** An instruction with one input and no result. */
  consume(op: Op, type: Type, a: Operand, flags = Flag.None): void {
    this.fn.setOperand(this.instruction(op, type, 0, 1, flags), 0, a);
  }

  /** An instruction with two inputs and no result. */
  consumeBoth(op: Op, type: Type, a: Operand, b: Operand, flags = Flag.None): void {
    const inst = this.instruction(op, type, 0, 2, flags);
    this.fn.setOperand(inst, 0, a);
    this.fn.setOperand(inst, 1, b);
  }

  jump(target: Block): void {
    this.consume(Op.Jump, NO_TYPE, blockOperand(target));
  }

  branch(condition: Operand, ifTrue: Block, ifFalse: Block, flags: number): void {
    if (ifTrue !== ifFalse) this.consumeBoth(Op.BranchIf, I1, condition, blockOperand(ifTrue), flags);
    this.jump(ifFalse);
  }

  convert(op: Op, to: Type, from: Type, a: Operand, flags = Flag.None): Operand {
    const result = this.unary(op, to, a, flags);
    this.fn.setSourceType(this.fn.definition(result), this.lanes === 1 ? from : vectorType(this.lanes, from));
    return result;
  }

  /** An integer cut or extended to another width. `extension` is `SExt` or `ZExt`. */
  resize(extension: Op, to: Type, from: Type, a: Operand, flags = Flag.None): Operand {
    if (to === from) return a;
    if (!isConstant(a))
      return to < from ? this.convert(Op.Trunc, to, from, a) : this.convert(extension, to, from, a, flags);
    const wrap = extension === Op.SExt ? BigInt.asIntN : BigInt.asUintN;
    return this.wide(to, wrap(bitsOf(from), this.fn.literals.bigintOf(a)));
  }

  /** The bits of a value of `type`, as an integer. */
  toBits(type: Type, a: Operand): Operand {
    return isFloat(type) && !isConstant(a) ? this.convert(Op.Bitcast, asInteger(type), type, a) : a;
  }

  fromBits(type: Type, bits: Operand): Operand {
    return isFloat(type) && !isConstant(bits) ? this.convert(Op.Bitcast, type, asInteger(type), bits) : bits;
  }

  select(type: Type, condition: Operand, ifTrue: Operand, ifFalse: Operand): Operand {
    return this.ternary(Op.Select, type, condition, ifTrue, ifFalse);
  }

  not(condition: Operand): Operand {
    return this.binary(Op.Xor, I1, condition, ONE);
  }

  /** `a` combined with a small constant. */
  withConstant(op: Op, type: Type, a: Operand, constant: number): Operand {
    return this.binary(op, type, a, this.constant(type, constant));
  }

  shift(op: Op, type: Type, a: Operand, amount: number): Operand {
    return amount === 0 ? a : this.withConstant(op, type, a, amount);
  }

  /** A pointer-sized `index` times `factor`. */
  scale(index: Operand, factor: number): Operand {
    if (factor === 0) return ZERO;
    const isPower = factor <= 1 << 30 && (factor & (factor - 1)) === 0;
    const amount = 31 - Math.clz32(factor);
    if (isPower && amount < bitsOf(this.pointer)) return this.shift(Op.Shl, this.pointer, index, amount);
    return this.withConstant(Op.Mul, this.pointer, index, factor);
  }

  /** The address `distance` bytes after `address`. */
  offset(address: Operand, distance: number): Operand {
    if (distance === 0) return address;
    const { literals } = this.fn;
    const isNamed = isSymbol(address) || isSlot(address);
    if (isNamed && Math.abs(literals.offsetOf(address) + distance) <= MAX_DISPLACEMENT) {
      return literals.displaced(address, distance);
    }
    return this.withConstant(Op.Add, this.pointer, address, distance);
  }

  constant(type: Type, value: number): Operand {
    return this.fn.literals.integer(type, value);
  }

  wide(type: Type, value: bigint): Operand {
    return this.fn.literals.bigInteger(type, value);
  }
}
