/** Spreads a word over the base, index and offset of an addressing mode, absorbing the sums that compute it. */
import type { Context } from "../context.ts";
import { MAX_ADDEND } from "../mir/literals.ts";
import {
  type Block,
  type Inst,
  isConstant,
  isRegister,
  isSlot,
  isSmall,
  isSymbol,
  NO_INST,
  NO_OPERAND,
  NO_REGISTER,
  type Operand,
  payloadOf,
  registerOperand,
  small,
  ZERO,
} from "../mir/operand.ts";
import type { Address, AddressMode } from "../target/compiler.ts";
import { Op } from "../target/operations.ts";
import { NO_TYPE } from "../target/types.ts";
import type { Selection } from "./matcher.ts";

const MAX_DEPTH = 3;

export class AddressMatcher implements Address {
  base = NO_OPERAND;
  index = NO_OPERAND;
  scale = ZERO;
  offset = ZERO;
  private distance = 0;
  private mode!: AddressMode;

  constructor(
    private readonly context: Context,
    private readonly selection: Selection,
  ) {}

  match(address: Operand, mode: AddressMode): this {
    const { literals } = this.context.fn;
    this.mode = mode;
    this.set(NO_OPERAND, NO_OPERAND, ZERO, 0);
    this.add(address, 0);
    if (this.scale === ZERO && (this.base === NO_OPERAND || this.isUnfitIndex(this.index)))
      this.set(this.index, this.base, ZERO, this.distance);
    this.offset = literals.integer(this.context.subtarget.word, this.distance);
    if (isSymbol(this.base)) this.absorbSymbol();
    if (this.base === NO_OPERAND)
      this.base = mode.noBase === NO_REGISTER ? ZERO : registerOperand(mode.noBase);
    if (this.index === NO_OPERAND && mode.noIndex !== NO_REGISTER) this.index = registerOperand(mode.noIndex);
    return this;
  }

  private set(base: Operand, index: Operand, scale: Operand, distance: number): void {
    this.base = base;
    this.index = index;
    this.scale = scale;
    this.distance = distance;
  }

  /** A symbol or a slot is cheaper as the base, and the stack pointer may not be an index at all. */
  private isUnfitIndex(index: Operand): boolean {
    return isRegister(index) || ((isSymbol(index) || isSlot(index)) && !isRegister(this.base));
  }

  /** False if no part is left for the term. */
  private add(term: Operand, depth: number): boolean {
    const { fn } = this.context;
    if (isConstant(term) && this.addDistance(fn.literals.numberOf(term))) return true;
    const sum = depth < MAX_DEPTH ? this.definition(term, Op.Add) : NO_INST;
    // A sum of two values from elsewhere would keep both of them in registers.
    if (sum !== NO_INST && (this.isNear(fn.parent(sum)) || !this.isRegisterTerm(fn.operand(sum, 2)))) {
      const { base, index, scale, distance } = this;
      if (this.add(fn.operand(sum, 2), depth + 1) && this.add(fn.operand(sum, 1), depth + 1)) return true;
      this.set(base, index, scale, distance);
      // Both sides may fit as they are, though not when spread.
      if (this.add(fn.operand(sum, 2), MAX_DEPTH) && this.add(fn.operand(sum, 1), MAX_DEPTH)) return true;
      this.set(base, index, scale, distance);
    }
    if (this.index === NO_OPERAND && this.addScaled(term)) return true;
    if (this.base === NO_OPERAND) this.base = term;
    else if (this.index === NO_OPERAND && this.mode.noIndex !== NO_REGISTER && !isRegister(this.base))
      this.index = term;
    else return false;
    return true;
  }

  private isNear(home: Block): boolean {
    const { block } = this.selection;
    if (home === block || !this.context.optimise) return home === block;
    const graph = this.context.flow.graph();
    return graph.predecessorCount(block) === 1 && graph.predecessor(block, 0) === home;
  }

  private isRegisterTerm(term: Operand): boolean {
    return !isConstant(term) && !isSymbol(term) && !isSlot(term);
  }

  private addDistance(more: number): boolean {
    const { min, max, align } = this.mode;
    const distance = this.distance + more;
    if (distance < min || distance > max || distance % align !== 0) return false;
    this.distance = distance;
    return true;
  }

  private addScaled(term: Operand): boolean {
    const { fn } = this.context;
    const shift = this.mode.maxScale > 0 ? this.definition(term, Op.Shl) : NO_INST;
    const amount = shift === NO_INST ? NO_OPERAND : fn.operand(shift, 2);
    if (!isSmall(amount) || payloadOf(amount) < 1 || payloadOf(amount) > this.mode.maxScale) return false;
    this.index = fn.operand(shift, 1);
    this.scale = small(payloadOf(amount));
    const step = this.definition(this.index, Op.Add);
    if (
      step !== NO_INST &&
      isSmall(fn.operand(step, 2)) &&
      this.addDistance(payloadOf(fn.operand(step, 2)) * 2 ** payloadOf(amount))
    )
      this.index = fn.operand(step, 1);
    return true;
  }

  private definition(term: Operand, op: Op): Inst {
    const { fn, subtarget } = this.context;
    const inst = this.selection.absorbShared(term, op, subtarget.word, NO_TYPE);
    if (inst === NO_INST || !isRegister(fn.operand(inst, 1))) return inst;
    // The stack pointer may have moved since, unless this is the place of an argument.
    return op === Op.Add && fn.parent(inst) === this.selection.block && !this.context.frame.dynamic
      ? inst
      : NO_INST;
  }

  private absorbSymbol(): void {
    const { context, mode } = this;
    const { literals } = context.fn;
    const op = context.addressing(literals.symbolOf(this.base));
    const own = literals.offsetOf(this.base);
    if (op === Op.GotAddress && own !== 0 && this.addDistance(own)) {
      this.base = literals.symbol(literals.symbolOf(this.base));
      this.offset = literals.integer(context.subtarget.word, this.distance);
    }
    const isRelative =
      op === Op.RelativeAddress && this.index === NO_OPERAND && mode.relativeBase !== NO_REGISTER;
    const isAbsolute =
      op === Op.AbsoluteAddress &&
      mode.absolute &&
      (mode.noBase !== NO_REGISTER || (this.index !== NO_OPERAND && this.scale === ZERO));
    if ((!isRelative && !isAbsolute) || Math.abs(literals.offsetOf(this.base) + this.distance) > MAX_ADDEND)
      return;
    this.offset = literals.displaced(this.base, this.distance);
    this.base = isRelative ? registerOperand(mode.relativeBase) : NO_OPERAND;
    if (isAbsolute && this.scale === ZERO) this.set(this.index, NO_OPERAND, ZERO, this.distance);
  }
}
