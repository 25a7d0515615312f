/**
 * Lays out the stack frame and writes the prologue and the epilogues, as generic instructions. From the top:
 *
 *     stack arguments          <- the stack pointer before the call
 *     variadic registers, or the return address that a call has pushed
 *                              <- the frame pointer: here, or at its own saved value if that was pushed
 *     link, frame pointer and other saved registers
 *     slots, the smallest lowest
 *     dynamic objects
 *     outgoing arguments
 *     linkage, which may hold the stack pointer from before, and the link that a callee saves
 *                              <- the stack pointer
 *
 * Afterwards each slot's `offset` is from the stack pointer before the call.
 */
import { Analysis } from "../analysis/flow.ts";
import { filled } from "../columns.ts";
import { PROBE_BYTES, type Context, type FrameChange } from "../context.ts";
import type { Pass } from "../pass.ts";
import { alignUp } from "../legalize/convention.ts";
import { Flag, framingFlag } from "../mir/flags.ts";
import { Queries } from "../mir/queries.ts";
import type { MachineFunction, StackSlot } from "../mir/function.ts";
import {
  type Block,
  isRegister,
  isSlot,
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
const FEW_SLOTS = 16;
const MAX_FRAME_BYTES = 2 ** 31;

interface Save {
  readonly register: Operand;
  readonly type: Type;
  /** How far below the stack pointer at entry. */
  readonly depth: number;
}

class FrameBuilder {
  private readonly fn: MachineFunction;
  private readonly cursor: Queries;
  /** By file, the units that the function writes. */
  private written = new Int32Array(0);
  private writesLink = false;
  private saves: Save[] = [];
  /** How far down the stack pointer is while registers are saved and restored. */
  private firstStep = 0;
  /** How many of the saves are pushed, and how far down the stack pointer is at entry and after them. */
  private pushes = 0;
  private entryDepth = 0;
  private pushedDepth = 0;
  /** The register from which an unwinder finds the frame, where the cursor is. */
  private base = NO_REGISTER;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
    this.cursor = new Queries(context);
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
    const { fn, context } = this;
    const { subtarget, frame } = context;
    const { abi, files } = subtarget;
    this.written = filled(this.written, files.count, 0);
    this.writesLink = frame.usesFramePointer || (frame.makesCalls && (frame.described || !context.optimise));
    for (let b = 0; b < fn.layout.length; b++) this.noteWrites(fn.layout.at(b));
    const registers = this.writesLink && abi.link !== NO_REGISTER ? [abi.link] : [];
    if (frame.usesFramePointer) registers.push(abi.framePointer);
    for (let i = 0; i < abi.preserved.length; i++) {
      const { register } = abi.preserved[i];
      const mask = files.maskOfRegister[register];
      if (mask !== 0 && (this.written[files.fileOfRegister[register]] & mask) !== 0) registers.push(register);
    }
    return registers;
  }

  private noteWrites(block: Block): void {
    const { fn } = this;
    // Unless a debugger is to walk the stack, a call from which there is no way back may lose the link.
    const goesOn = fn.opcode(fn.last(block)) !== Op.Unreachable;
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      if (goesOn && fn.opcode(inst) === Op.Call) this.writesLink = true;
      for (let i = 0; i < fn.resultCount(inst); i++)
        if (isRegister(fn.operand(inst, i))) this.noteWrite(registerOf(fn.operand(inst, i)));
      if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
      const { implicitWrites } = this.context.subtarget.info(fn.opcode(inst));
      for (let i = 0; i < implicitWrites.length; i++) this.noteWrite(implicitWrites[i]);
    }
  }

  private noteWrite(register: Register): void {
    const { abi, files } = this.context.subtarget;
    if (files.fileOfRegister[register] !== NO_FILE)
      this.written[files.fileOfRegister[register]] |= files.maskOfRegister[register];
    if (register === abi.link) this.writesLink = true;
  }

  private layOut(registers: readonly Register[]): void {
    const { subtarget, frame } = this.context;
    const { stackAlignment, preserved, link, linkAt, backChain, linkageBytes } = subtarget.abi;
    const { word, wordBytes } = subtarget;
    this.entryDepth = subtarget.abi.link === NO_REGISTER && !frame.naked ? wordBytes : 0;
    let depth = this.entryDepth + frame.variadicBytes;
    this.saves = registers.map((register) => {
      if (register === link && linkAt > 0)
        return { register: registerOperand(register), type: word, depth: -linkAt };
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
    const chainBytes = backChain ? alignUp(linkageBytes, stackAlignment) : 0;
    const savesEnd = alignUp(depth, stackAlignment) + chainBytes;
    for (const slot of this.slotsFromTop()) {
      depth = alignUp(depth + slot.size, slot.alignment);
      slot.offset = -depth;
    }
    const isBare =
      depth === this.pushedDepth && !frame.makesCalls && !frame.dynamic && this.saves.length === this.pushes;
    frame.size = isBare ? depth : alignUp(depth, stackAlignment) + Math.max(frame.outgoingBytes, chainBytes);
    // A naked function must leave room for its callees' linkage itself.
    if (frame.naked && depth === 0 && frame.outgoingBytes <= alignUp(linkageBytes, stackAlignment))
      frame.size = 0;
    if (frame.size >= Math.min(MAX_FRAME_BYTES, 2 ** subtarget.word)) {
      this.context.unsupported(`this function's stack frame of ${frame.size} bytes is too large`);
    }
    this.firstStep =
      frame.size <= ONE_STEP_BYTES || (this.pushes === this.saves.length && !backChain)
        ? frame.size
        : savesEnd;
  }

  /** Short offsets go to the small slots, and among those to the ones that are named most often. */
  private slotsFromTop(): StackSlot[] {
    const { fn } = this;
    const mentions = fn.slots.map(() => 0);
    const isCrowded = this.context.optimise && fn.slots.length > FEW_SLOTS;
    for (let b = 0; isCrowded && b < fn.layout.length; b++) {
      for (let inst = fn.first(fn.layout.at(b)); inst !== NO_INST; inst = fn.next(inst)) {
        for (let i = 0, count = fn.operandCount(inst); i < count; i++)
          if (isSlot(fn.operand(inst, i))) mentions[fn.literals.slotOf(fn.operand(inst, i))]++;
      }
    }
    return [...fn.slots.keys()]
      .filter((slot) => !fn.slots[slot].fixed)
      .sort((a, b) => fn.slots[b].size - fn.slots[a].size || mentions[a] - mentions[b])
      .map((slot) => fn.slots[slot]);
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
    this.base = stackPointer;
    for (const [index, { register, type, depth }] of this.saves.slice(0, this.pushes).entries()) {
      this.cursor.perform(Op.Push, type, register);
      this.describe(...this.lowered(depth), saved(register, depth));
      if (index === 0 && this.pushesFramePointer()) this.setFramePointer(0);
    }
    this.lower(this.pushedDepth, this.firstStep);
    for (const { register, type, depth } of this.saves.slice(this.pushes)) {
      const via = this.carrierOf(register);
      if (via !== register) this.cursor.define(Op.Copy, type, via, register);
      this.cursor.perform(Op.Store, type, via, this.saveAddress(depth));
      this.describe(saved(register, depth));
    }
    if (frame.usesFramePointer && this.base !== framePointer)
      this.setFramePointer(this.firstStep - frame.framePointerDepth);
    this.lower(this.firstStep, frame.size);
  }

  private epilogue(): void {
    const { frame, subtarget } = this.context;
    const { stackPointer, framePointer } = subtarget.abi;
    const loaded = this.saves.slice(this.pushes);
    const depth = loaded.length > 0 ? this.firstStep : this.pushedDepth;
    if (frame.dynamic) this.add(stackPointer, framePointer, frame.framePointerDepth - depth);
    else this.add(stackPointer, stackPointer, frame.size - depth);
    this.base = frame.usesFramePointer ? framePointer : stackPointer;
    if (frame.size !== depth) this.describe(...this.lowered(depth));
    for (const { register, type, depth: at } of loaded) {
      const via = this.carrierOf(register);
      this.cursor.define(Op.Load, type, via, this.saveAddress(at));
      if (via !== register) this.cursor.define(Op.Copy, type, register, via);
      this.describeRestore(register, depth, false);
    }
    this.add(stackPointer, stackPointer, depth - this.pushedDepth);
    if (depth !== this.pushedDepth) this.describe(...this.lowered(this.pushedDepth));
    for (const { register, type, depth: at } of this.saves.slice(0, this.pushes).reverse()) {
      this.fn.setResult(this.cursor.add(Op.Pop, type, 1, 1), 0, register);
      this.describeRestore(register, at - subtarget.wordBytes, true);
    }
  }

  /** Moves the stack pointer from one depth down to another. */
  private lower(from: number, to: number): void {
    const { cursor, context, fn } = this;
    const { abi, word, target } = context.subtarget;
    const pointer = registerOperand(abi.stackPointer);
    const chaining = abi.backChain && from === 0 ? target.idioms.storeWithUpdate : undefined;
    if (from === to) return;
    if (chaining) cursor.addStep(chaining.step, [pointer, pointer, fn.literals.integer(word, -to), pointer]);
    else this.add(abi.stackPointer, abi.stackPointer, from - to);
    this.describe(...this.lowered(to));
    for (let depth = from + PROBE_BYTES; context.frame.probed && depth <= to; depth += PROBE_BYTES) {
      const page = fn.literals.slot(ABOVE_STACK_POINTER, to - depth);
      fn.setFlags(cursor.perform(Op.Store, word, pointer, page), Flag.Volatile);
    }
    if (chaining || !abi.backChain) return;
    this.add(abi.scratch, abi.stackPointer, to);
    cursor.perform(Op.Store, word, registerOperand(abi.scratch), fn.literals.slot(ABOVE_STACK_POINTER));
  }

  private setFramePointer(offset: number): void {
    const { frame, subtarget } = this.context;
    this.add((this.base = subtarget.abi.framePointer), subtarget.abi.stackPointer, offset);
    this.describe({ kind: "base", register: this.base, offset: frame.framePointerDepth });
  }

  /** A register that cannot be stored, as a link register may not be, goes through the scratch register. */
  private carrierOf(register: Operand): Operand {
    const { target, abi } = this.context.subtarget;
    const isSpecial = target.idioms.transfers.some((each) => registerOperand(each.register) === register);
    return isSpecial ? registerOperand(abi.scratch) : register;
  }

  /** What changes when the stack pointer has come to `depth`: nothing, while the frame pointer is the base. */
  private lowered(depth: number): FrameChange[] {
    const { stackPointer } = this.context.subtarget.abi;
    return this.base === stackPointer ? [{ kind: "base", register: stackPointer, offset: depth }] : [];
  }

  private describeRestore(register: Operand, depth: number, hasMoved: boolean): void {
    const wasBase = registerOf(register) === this.base;
    if (wasBase) this.base = this.context.subtarget.abi.stackPointer;
    this.describe(...(wasBase || hasMoved ? this.lowered(depth) : []), {
      kind: "restored",
      register: registerOf(register),
      offset: 0,
    });
  }

  /** Marks the last instruction as making these changes. Equal changes get equal marks, so that tails still merge. */
  private describe(...changes: FrameChange[]): void {
    const { fn, cursor } = this;
    const { frame } = this.context;
    if (!frame.described || changes.length === 0) return;
    const [first, second] = changes;
    const isSame = (a: FrameChange | undefined, b: FrameChange | undefined): boolean =>
      a?.kind === b?.kind && a?.register === b?.register && a?.offset === b?.offset;
    const known = frame.changes.findIndex((each) => isSame(each[0], first) && isSame(each[1], second));
    fn.setFlags(fn.previous(cursor.before), framingFlag(known < 0 ? frame.changes.push(changes) - 1 : known));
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

function saved(register: Operand, depth: number): FrameChange {
  return { kind: "saved", register: registerOf(register), offset: -depth };
}

/** Stands for the stack pointer, wherever it is at the time. */
export const ABOVE_STACK_POINTER = -1 as Slot;
