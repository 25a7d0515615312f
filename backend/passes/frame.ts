/**
 * Lays out the stack frame and writes the prologue and the epilogues, as generic instructions. From the top:
 *
 *     stack arguments          <- the stack pointer before the call
 *     variadic registers, or the return address that a call has pushed
 *                              <- the frame pointer: here, or at its own saved value if that was pushed
 *     link, frame pointer and other saved registers
 *     slots, the smallest lowest
 *     dynamic objects
 *     outgoing arguments       <- the stack pointer
 *
 * Afterwards each slot's `offset` is from the stack pointer before the call.
 */
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { alignUp } from "../legalize/convention.ts";
import { Cursor } from "../mir/cursor.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  isRegister,
  NO_INST,
  NO_REGISTER,
  type Operand,
  type Register,
  registerOf,
  registerOperand,
  type Slot,
} from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { bytesOf, type Type } from "../target/types.ts";
import { NO_FILE } from "../allocate/files.ts";
import { shrinkWrap } from "./shrink-wrap.ts";

export const frame: Pass = {
  name: "frame",
  description: "lay out the stack frame, and save and restore the preserved registers",
  level: "0",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["allocate"],
  create(context) {
    const builder = new FrameBuilder(context);
    return () => builder.run();
  },
};

/** A frame larger than this is made in two steps, so that the saves stay within a short offset. */
const ONE_STEP_BYTES = 2032;
const MAX_FRAME_BYTES = 2 ** 31;

interface Save {
  readonly register: Operand;
  readonly type: Type;
  /** How far below the stack pointer at entry. */
  readonly depth: number;
}

class FrameBuilder {
  private readonly fn: MachineFunction;
  private readonly cursor: Cursor;
  private saves: Save[] = [];
  /** How far down the stack pointer is while registers are saved and restored. */
  private firstStep = 0;
  /** How many of the saves are pushed, and how far down the stack pointer is at entry and after them. */
  private pushes = 0;
  private entryDepth = 0;
  private pushedDepth = 0;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Cursor(context.fn);
  }

  run(): void {
    const { fn, context, cursor } = this;
    this.layOut(context.frame.naked ? [] : this.registersToSave());
    if (context.frame.naked && context.frame.size > 0)
      context.unsupported("a naked function cannot keep anything on the stack");
    if (context.frame.size === this.entryDepth) return;
    const { entries, exits } = shrinkWrap(context);
    for (const block of entries) {
      cursor.moveToStart(block);
      fn.currentOrigin = fn.origin(fn.first(block));
      this.prologue();
    }
    for (const block of exits) {
      cursor.moveBefore(fn.last(block));
      this.epilogue();
    }
  }

  private registersToSave(): Register[] {
    const { fn } = this;
    const { subtarget, frame } = this.context;
    const { abi, files } = subtarget;
    const written = files.preserved.map(() => 0);
    let writesLink = frame.makesCalls || frame.usesFramePointer;
    const note = (register: Register): void => {
      if (files.fileOfRegister[register] !== NO_FILE)
        written[files.fileOfRegister[register]] |= files.maskOfRegister[register];
      writesLink ||= register === abi.link;
    };
    for (let b = 0; b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
        for (let i = 0; i < fn.resultCount(inst); i++)
          if (isRegister(fn.operand(inst, i))) note(registerOf(fn.operand(inst, i)));
        if (fn.opcode(inst) >= FIRST_TARGET_OPCODE)
          subtarget.info(fn.opcode(inst)).implicitWrites.forEach(note);
      }
    }
    const preserved = abi.preserved
      .map(({ register }) => register)
      .filter((register) => (written[files.fileOfRegister[register]] & files.maskOfRegister[register]) !== 0);
    return [
      ...(writesLink && abi.link !== NO_REGISTER ? [abi.link] : []),
      ...(frame.usesFramePointer ? [abi.framePointer] : []),
      ...preserved,
    ];
  }

  private layOut(registers: readonly Register[]): void {
    const { fn } = this;
    const { subtarget, frame } = this.context;
    const { stackAlignment, preserved } = subtarget.abi;
    const { word, wordBytes } = subtarget;
    this.entryDepth = subtarget.abi.link === NO_REGISTER && !frame.naked ? wordBytes : 0;
    let depth = this.entryDepth + frame.variadicBytes;
    this.saves = registers.map((register) => {
      const bits = preserved.find((kept) => kept.register === register)?.bits ?? Infinity;
      const type = subtarget.widestType(register, bits) ?? subtarget.word;
      depth = alignUp(depth + bytesOf(type), bytesOf(type));
      return { register: registerOperand(register), type, depth };
    });
    const canPush =
      frame.variadicBytes === 0 && subtarget.hasRule(Op.Push, word) && subtarget.hasRule(Op.Pop, word);
    for (this.pushes = 0; canPush && this.saves[this.pushes]?.type === word;) this.pushes++;
    this.pushedDepth = this.entryDepth + this.pushes * wordBytes;
    frame.framePointerDepth = this.pushesFramePointer() ? this.entryDepth + wordBytes : frame.variadicBytes;
    const savesEnd = alignUp(depth, stackAlignment);
    for (const slot of fn.slots.filter(({ fixed }) => !fixed).sort((a, b) => b.size - a.size)) {
      depth = alignUp(depth + slot.size, slot.alignment);
      slot.offset = -depth;
    }
    const isBare = depth === this.pushedDepth && !frame.makesCalls && !frame.dynamic;
    frame.size = isBare ? depth : alignUp(depth, stackAlignment) + frame.outgoingBytes;
    if (frame.size >= Math.min(MAX_FRAME_BYTES, 2 ** (subtarget.word - 1))) {
      this.context.unsupported(`this function's stack frame of ${frame.size} bytes is too large`);
    }
    this.firstStep =
      frame.size <= ONE_STEP_BYTES || this.pushes === this.saves.length ? frame.size : savesEnd;
  }

  private pushesFramePointer(): boolean {
    const { frame, subtarget } = this.context;
    return (
      frame.usesFramePointer &&
      this.pushes > 0 &&
      this.saves[0].register === registerOperand(subtarget.abi.framePointer)
    );
  }

  private prologue(): void {
    const { frame, subtarget } = this.context;
    const { stackPointer, framePointer } = subtarget.abi;
    for (const [index, { register, type }] of this.saves.slice(0, this.pushes).entries()) {
      this.cursor.perform(Op.Push, type, register);
      if (index === 0 && this.pushesFramePointer()) this.add(framePointer, stackPointer, 0);
    }
    this.add(stackPointer, stackPointer, this.pushedDepth - this.firstStep);
    for (const { register, type, depth } of this.saves.slice(this.pushes))
      this.cursor.perform(Op.Store, type, register, this.saveAddress(depth));
    if (frame.usesFramePointer && !this.pushesFramePointer())
      this.add(framePointer, stackPointer, this.firstStep - frame.framePointerDepth);
    this.add(stackPointer, stackPointer, this.firstStep - frame.size);
  }

  private epilogue(): void {
    const { frame, subtarget } = this.context;
    const { stackPointer, framePointer } = subtarget.abi;
    const loaded = this.saves.slice(this.pushes);
    const depth = loaded.length > 0 ? this.firstStep : this.pushedDepth;
    if (frame.dynamic) this.add(stackPointer, framePointer, frame.framePointerDepth - depth);
    else this.add(stackPointer, stackPointer, frame.size - depth);
    for (const save of loaded)
      this.cursor.define(Op.Load, save.type, save.register, this.saveAddress(save.depth));
    this.add(stackPointer, stackPointer, depth - this.pushedDepth);
    for (const { register, type } of this.saves.slice(0, this.pushes).reverse())
      this.fn.setResult(this.cursor.add(Op.Pop, type, 1, 1), 0, register);
  }

  private saveAddress(depth: number): Operand {
    return this.fn.literals.slot(ABOVE_STACK_POINTER, this.firstStep - depth);
  }

  private add(result: Register, base: Register, offset: number): void {
    const { word } = this.context.subtarget;
    if (offset === 0 && result === base) return;
    if (offset === 0)
      return void this.cursor.define(Op.Copy, word, registerOperand(result), registerOperand(base));
    this.cursor.define(
      Op.Add,
      word,
      registerOperand(result),
      registerOperand(base),
      this.fn.literals.integer(word, offset),
    );
  }
}

/** Stands for the stack pointer, wherever it is at the time. */
export const ABOVE_STACK_POINTER = -1 as Slot;
