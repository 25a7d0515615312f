/**
 * Builds legal generic instructions. Asked for any operation at any type, it simplifies, then follows the
 * target's plan until only operations with a selection rule are left.
 *
 * A value of a narrow type lies in the low bits of a word. A value wider than a word is a `Concat` of two
 * halves that stands in no block. A float that no register holds is the integer of its bits.
 */
import { withRoom, type IntList } from "../columns.ts";
import type { Context } from "../context.ts";
import { Cursor } from "../mir/cursor.ts";
import type { Literals } from "../mir/literals.ts";
import {
  isConstant,
  isSlot,
  isSymbol,
  isValue,
  NO_INST,
  NO_OPERAND,
  small,
  valueOf,
  ZERO,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import type { Subtarget } from "../subtarget.ts";
import { Extension, isOddWidth, Way, type Action, type Rewriter } from "../target/legalization.ts";
import { isFoldable } from "../target/fold.ts";
import { isCommutative, isIntegerComparison, Op, operationName } from "../target/operations.ts";
import {
  bitsOf,
  halfOf,
  I1,
  I8,
  integerType,
  isInteger,
  NO_TYPE,
  type Type,
  typeName,
} from "../target/types.ts";
import { Calls } from "./calls.ts";
import { Control } from "./control.ts";
import { convert, extend } from "./conversions.ts";
import { divideInLoop } from "./division.ts";
import { carryOutInMemory } from "./resting.ts";
import { isWideShift, shiftByCall, shiftInSteps } from "./shifts.ts";
import { simplify } from "./simplify.ts";
import { widen } from "./widen.ts";

export class Builder extends Cursor implements Rewriter {
  readonly literals: Literals;
  readonly control: Control;
  readonly calls: Calls;
  subtarget: Subtarget;
  word: Type;
  /** For each block, the block of the input function that it is part of. */
  private origins = new Int32Array(0);
  /** For an `i1` value, the comparison that it is the result of, as it was asked for. */
  private comparisons = new Int32Array(0);
  private comparisonsKnown = 0;

  constructor(readonly context: Context) {
    super(context.fn);
    this.literals = context.fn.literals;
    this.subtarget = context.subtarget;
    this.word = context.subtarget.word;
    this.control = new Control(this);
    this.calls = new Calls(this);
  }

  /** Prepares for the context's current function. */
  reset(): void {
    this.subtarget = this.context.subtarget;
    this.comparisonsKnown = 0;
    this.origins = withRoom(this.origins, this.fn.blockCount);
    for (let block = 0; block < this.fn.blockCount; block++) this.origins[block] = block;
    this.control.reset();
  }

  /** A new block that carries on the work of the current one. */
  newBlock(): Block {
    const block = this.fn.newBlock();
    this.origins = withRoom(this.origins, block + 1);
    this.origins[block] = this.origins[this.block];
    return block;
  }

  originOf(block: Block): Block {
    return this.origins[block] as Block;
  }

  // Representation

  /** The type of the register, or of the `Concat`, that holds a value of `type`. */
  container(type: Type): Type {
    if (!isInteger(type) && this.subtarget.isHardFloat(type)) return type;
    const bits = bitsOf(type);
    return bits <= this.word ? this.word : integerType(1 << (32 - Math.clz32(bits - 1)));
  }

  isSplit(type: Type): boolean {
    return bitsOf(type) > this.word && !this.subtarget.isHardFloat(type);
  }

  constant(type: Type, value: bigint): Operand {
    return this.literals.bigInteger(type, value);
  }

  integer(type: Type, value: number): Operand {
    return this.literals.integer(type, value);
  }

  high(type: Type, a: Operand): Operand {
    const half = halfOf(type);
    if (isConstant(a)) return this.constant(half, this.literals.bigintOf(a) >> BigInt(half));
    if (type <= this.word) return this.binary(Op.LShr, type, a, small(half));
    return this.fn.operand(this.fn.definition(a), 1);
  }

  low(type: Type, a: Operand): Operand {
    if (isConstant(a)) return this.literals.wrap(halfOf(type), a);
    return type <= this.word ? a : this.fn.operand(this.fn.definition(a), 2);
  }

  concat(type: Type, high: Operand, low: Operand): Operand {
    const { fn, literals } = this;
    const half = halfOf(type);
    if (isConstant(high) && isConstant(low)) {
      const bits = (literals.bigintOf(high) << BigInt(half)) | BigInt.asUintN(half, literals.bigintOf(low));
      return this.constant(type, bits);
    }
    if (type <= this.word) {
      const shifted = this.binary(Op.Shl, type, high, small(half));
      return this.binary(Op.Or, type, shifted, this.extend(Extension.Zero, type, half, low));
    }
    const inst = fn.create(Op.Concat, type, 1, 3);
    fn.setResult(inst, 0, fn.newValue());
    fn.setOperand(inst, 1, high);
    fn.setOperand(inst, 2, low);
    return fn.operand(inst, 0);
  }

  /** Appends the registers' worth of `a` to `parts`, lowest first. */
  split(type: Type, a: Operand, parts: IntList<Operand>): void {
    if (!this.isSplit(type)) {
      parts.push(a);
      return;
    }
    const container = this.container(type);
    this.split(halfOf(container), this.low(container, a), parts);
    this.split(halfOf(container), this.high(container, a), parts);
  }

  /** The inverse of `split`, taking the parts from `start` on. */
  join(type: Type, parts: IntList<Operand>, start: number): Operand {
    if (!this.isSplit(type)) return parts.at(start);
    const half = halfOf(this.container(type));
    const high = this.join(half, parts, start + half / this.word);
    return this.concat(this.container(type), high, this.join(half, parts, start));
  }

  partCount(type: Type): number {
    return this.isSplit(type) ? this.container(type) / this.word : 1;
  }

  truncate(type: Type, source: Type, a: Operand): Operand {
    if (isConstant(a)) return this.literals.wrap(type, a);
    const wanted = this.container(type);
    for (let held = this.container(source); held > wanted; held = halfOf(held)) a = this.low(held, a);
    return isConstant(a) ? this.literals.wrap(type, a) : a;
  }

  extend(extension: Extension, type: Type, source: Type, a: Operand): Operand {
    return extend(this, extension, type, source, a);
  }

  /** The extension from `type` that costs least. */
  cheaperExtension(type: Type): Extension {
    const { plan } = this.subtarget;
    const sign = plan.get(Op.SExt, this.word, type).cost < plan.get(Op.ZExt, this.word, type).cost;
    return sign ? Extension.Sign : Extension.Zero;
  }

  /** `address + distance`, merged with an offset that `address` already has. */
  offset(address: Operand, distance: number): Operand {
    const { fn, word } = this;
    if (distance === 0) return address;
    const sum = fn.definition(address);
    if (
      sum !== NO_INST &&
      fn.opcode(sum) === Op.Add &&
      fn.type(sum) === word &&
      isConstant(fn.operand(sum, 2))
    ) {
      const total = this.binary(Op.Add, word, fn.operand(sum, 2), this.integer(word, distance));
      if (isValue(fn.operand(sum, 1))) return this.binary(Op.Add, word, fn.operand(sum, 1), total);
    }
    return this.binary(Op.Add, word, address, this.integer(word, distance));
  }

  // Operations

  unary(op: Op, type: Type, a: Operand): Operand {
    return this.binary(op, type, a, NO_OPERAND);
  }

  binary(op: Op, type: Type, a: Operand, b: Operand): Operand {
    if (!isFoldable(op)) return this.carryOut(op, type, NO_TYPE, a, b, NO_OPERAND);
    if (isCommutative(op) && literalRank(a) > literalRank(b)) return this.binary(op, type, b, a);
    const simpler = simplify(this, op, type, a, b);
    if (simpler !== NO_OPERAND) return simpler;
    const firstNew = this.fn.valueCount;
    const result = isOddWidth(type)
      ? widen(this, op, type, this.roundUp(type), a, b)
      : this.carryOut(op, type, NO_TYPE, a, b, NO_OPERAND);
    // A wide comparison is better branched on in the narrow form that it has just been given.
    const isNew = isValue(result) && valueOf(result) >= firstNew;
    if (isIntegerComparison(op) && isNew && type <= this.word) this.recordComparison(result, op, type, a, b);
    return result;
  }

  ternary(op: Op, type: Type, a: Operand, b: Operand, c: Operand): Operand {
    return op === Op.Select ? this.control.select(type, a, b, c) : this.carryOut(op, type, NO_TYPE, a, b, c);
  }

  convert(op: Op, type: Type, source: Type, a: Operand): Operand {
    return convert(this, op, type, source, a);
  }

  /** The next type that the plan has a row for. */
  roundUp(type: Type): Type {
    return type < I8 ? I8 : integerType(1 << (32 - Math.clz32(type - 1)));
  }

  action(op: Op, type: Type, source = NO_TYPE): Action {
    return this.subtarget.plan.get(op, type, source);
  }

  /** Does what the plan says for an operation that has a result. */
  carryOut(op: Op, type: Type, source: Type, a: Operand, b: Operand, c: Operand): Operand {
    const action = this.subtarget.plan.get(op, type, source);
    if (action.way === Way.Rule) return this.emit(op, type, source, a, b, c);
    if (isWideShift(this, op, type, b)) return shiftByCall(this, op, type, a, b);
    if (action.rewrite !== undefined) return action.rewrite(this, type, source, a, b, c);
    if (action.way === Way.Widen) return widen(this, op, type, action.wider, a, b);
    if (action.way === Way.Call) return this.calls.operation(action, op, type, source, a, b, c);
    if (action.way === Way.InMemory) return carryOutInMemory(this, op, type, source, a, b);
    if (action.way === Way.Steps) return shiftInSteps(this, op, type, a, b);
    if (action.way !== Way.Branch) return this.noWay(op, type, source);
    return isIntegerComparison(op)
      ? this.control.compareByBranch(op, type, a, b)
      : divideInLoop(this, op, type, a, b);
  }

  /** Adds an instruction as it is. */
  emit(op: Op, type: Type, source: Type, a: Operand, b = NO_OPERAND, c = NO_OPERAND): Operand {
    const result = this.fn.newValue();
    this.fn.setSourceType(this.define(op, type, result, a, b, c), source);
    return result;
  }

  noWay(op: Op, type: Type, source = NO_TYPE): never {
    const from = source === NO_TYPE ? "" : ` from ${typeName(source)}`;
    return this.context.unsupported(`${operationName(op)} at ${typeName(type)}${from} is not supported`);
  }

  isTrue(condition: Operand): boolean {
    return this.literals.wrap(I1, condition) !== ZERO;
  }

  // Comparisons, remembered so that a branch or a selection can test their inputs directly

  /** An instruction in no block that shows the comparison behind `condition`, or `NO_INST`. */
  comparison(condition: Operand): Inst {
    const known = isValue(condition) && valueOf(condition) < this.comparisonsKnown;
    return known ? (this.comparisons[valueOf(condition)] as Inst) : NO_INST;
  }

  /** A condition that is not computed, and so is of use only to `Control`. */
  deferComparison(op: Op, type: Type, a: Operand, b: Operand): Operand {
    const condition = this.fn.newValue();
    this.recordComparison(condition, op, type, a, b);
    return condition;
  }

  recordComparison(result: Operand, op: Op, type: Type, a: Operand, b: Operand): void {
    const { fn } = this;
    const inst = fn.create(op, type, 0, 2);
    fn.setOperand(inst, 0, a);
    fn.setOperand(inst, 1, b);
    const value = valueOf(result);
    if (value >= this.comparisons.length) this.comparisons = withRoom(this.comparisons, value + 1);
    while (this.comparisonsKnown <= value) this.comparisons[this.comparisonsKnown++] = NO_INST;
    this.comparisons[value] = inst;
  }
}

/** Commutative operations keep constants on the right, and addresses right of values. */
function literalRank(operand: Operand): number {
  return isConstant(operand) ? 2 : isSymbol(operand) || isSlot(operand) ? 1 : 0;
}
