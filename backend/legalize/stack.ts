/** Operations on the stack itself: dynamic and over-aligned objects, and frame addresses. */
import { PROBE_BYTES } from "../context.ts";
import { alignmentFlag, Flag } from "../mir/flags.ts";
import {
  type Inst,
  NO_INST,
  NO_OPERAND,
  NO_REGISTER,
  type Operand,
  registerOperand,
  ZERO,
} from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { NO_TYPE } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { load, store } from "./memory.ts";

export class Stack {
  /** For each slot aligned beyond the stack, the address within a larger slot that stands in for it. */
  private readonly realigned = new Map<number, Operand>();
  /** Defines the size of the outgoing arguments, which is known only once every call has been lowered. */
  private outgoing: Inst = NO_INST;
  private returnAddress = NO_OPERAND;

  constructor(private readonly to: Builder) {}

  /** To be called in the entry block, once the parameters are received. */
  enter(): void {
    const { to } = this;
    const { fn, word, subtarget } = to;
    this.realigned.clear();
    this.outgoing = NO_INST;
    this.returnAddress = NO_OPERAND;
    for (let slot = 0, count = fn.slots.length; slot < count; slot++) {
      const { size, alignment } = fn.slots[slot];
      const { stackAlignment } = subtarget.abi;
      if (alignment <= stackAlignment) continue;
      fn.slots[slot] = { size: 0, alignment: 1, fixed: false, offset: 0 };
      const slack = alignment - stackAlignment;
      const end = to.literals.slot(fn.newSlot(size + slack, stackAlignment), slack);
      this.realigned.set(slot, to.binary(Op.And, word, end, to.integer(word, -alignment)));
    }
  }

  finish(): void {
    const { to } = this;
    if (this.outgoing !== NO_INST)
      to.fn.setOperand(this.outgoing, 1, to.integer(to.word, to.context.frame.outgoingBytes));
  }

  get realigns(): boolean {
    return this.realigned.size > 0;
  }

  /** What a slot operand of the input stands for. */
  address(slot: Operand): Operand {
    const { literals } = this.to;
    const base = this.realigned.get(literals.slotOf(slot));
    return base === undefined ? slot : this.to.offset(base, literals.offsetOf(slot));
  }

  private get pointer(): Operand {
    return registerOperand(this.to.subtarget.abi.stackPointer);
  }

  save(): Operand {
    return this.to.emit(Op.Copy, this.to.word, NO_TYPE, this.pointer);
  }

  restore(address: Operand): void {
    const { frame } = this.to.context;
    frame.dynamic = frame.usesFramePointer = true;
    const { to } = this;
    to.define(Op.Copy, to.word, this.pointer, address);
    if (to.subtarget.abi.backChain && !frame.naked) {
      const above = to.literals.slot(to.fn.newFixedSlot(0, 0));
      store(to, to.word, above, this.pointer, alignmentFlag(to.subtarget.wordBytes) | Flag.Volatile);
    }
  }

  /** The new object takes the place of the outgoing arguments, which move down. */
  allocate(bytes: Operand, alignment: number): Operand {
    const { to } = this;
    const { word } = to;
    if (this.outgoing === NO_INST) this.outgoing = this.atEntry(Op.Constant, ZERO);
    const outgoing = to.fn.operand(this.outgoing, 0);
    const top = this.save();
    const lowered = to.binary(Op.Sub, word, to.binary(Op.Add, word, top, outgoing), bytes);
    const mask = to.integer(word, -Math.max(alignment, to.subtarget.abi.stackAlignment));
    const address = to.binary(Op.And, word, lowered, mask);
    const bottom = to.binary(Op.Sub, word, address, outgoing);
    if (to.context.frame.probed) this.probe(top, bottom);
    this.restore(bottom);
    return address;
  }

  /** Takes the stack pointer from `top` down to `bottom`, reading each page on the way. */
  private probe(top: Operand, bottom: Operand): void {
    const { to } = this;
    const { word, control } = to;
    const flags = alignmentFlag(to.subtarget.wordBytes) | Flag.Volatile;
    const loop = control.openLoop([word], [top]);
    to.define(Op.Copy, word, this.pointer, loop.values[0]);
    load(to, word, loop.values[0], flags);
    const next = to.offset(loop.values[0], -PROBE_BYTES);
    control.closeLoop(loop, [next], to.binary(Op.Ult, word, bottom, next));
    to.define(Op.Copy, word, this.pointer, bottom);
    load(to, word, bottom, flags);
  }

  frameAddress(): Operand {
    const { to } = this;
    to.context.frame.usesFramePointer = true;
    return to.emit(Op.Copy, to.word, NO_TYPE, registerOperand(to.subtarget.abi.framePointer));
  }

  ownReturnAddress(): Operand {
    const { fn, subtarget } = this.to;
    const { link } = subtarget.abi;
    if (link === NO_REGISTER) {
      const { wordBytes, word } = subtarget;
      return load(
        this.to,
        word,
        fn.literals.slot(fn.newFixedSlot(wordBytes, -wordBytes)),
        alignmentFlag(wordBytes),
      );
    }
    if (this.returnAddress === NO_OPERAND) {
      this.returnAddress = fn.operand(this.atEntry(Op.Copy, registerOperand(link)), 0);
    }
    return this.returnAddress;
  }

  private atEntry(op: Op, input: Operand): Inst {
    const { to } = this;
    const { block, fn } = to;
    to.moveToStart(fn.layout.at(0));
    const inst = to.define(op, to.word, fn.newValue(), input);
    to.moveToEnd(block);
    return inst;
  }
}
