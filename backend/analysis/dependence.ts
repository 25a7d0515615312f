/** What the instructions of allocated and expanded code need of each other. */
import type { Context } from "../context.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  blockOf,
  ENTRY,
  isRegister,
  isSlot,
  isSmall,
  isSymbol,
  NO_BLOCK,
  NO_INST,
  type Operand,
  payloadOf,
  registerOf,
} from "../mir/operand.ts";
import type { Block, Inst, Register } from "../mir/operand.ts";
import { Trait, type InstructionInfo } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { blockOperandIndex } from "./graph.ts";

const MEMORY = Trait.Loads | Trait.Stores;
/** How many instructions a search for the next use of a register looks at. */
const MAX_SEARCH = 48;

export class Dependence {
  private readonly fn: MachineFunction;
  private budget = 0;

  constructor(private readonly context: Context) {
    this.fn = context.fn;
  }

  info(inst: Inst): InstructionInfo {
    return this.context.subtarget.info(this.fn.opcode(inst));
  }

  /** Whether all that it does shows in registers and memory, and it goes on to the next instruction. */
  isPlain(inst: Inst): boolean {
    const opcode = this.fn.opcode(inst);
    if (opcode < FIRST_TARGET_OPCODE || this.context.subtarget.isAssembly(opcode)) return false;
    return (this.info(inst).traits & (Trait.SideEffects | Trait.Branches | Trait.ReadsPc)) === 0;
  }

  reads(inst: Inst, register: Register): boolean {
    const { fn } = this;
    return this.mentions(
      inst,
      fn.resultCount(inst),
      fn.operandCount(inst),
      this.info(inst).implicitReads,
      register,
    );
  }

  writes(inst: Inst, register: Register): boolean {
    return this.mentions(inst, 0, this.fn.resultCount(inst), this.info(inst).implicitWrites, register);
  }

  /** Whether `test` holds for any register that `inst` writes. */
  someWritten(inst: Inst, test: (register: Register) => boolean): boolean {
    const { fn } = this;
    for (let i = 0; i < fn.resultCount(inst); i++) if (test(registerOf(fn.operand(inst, i)))) return true;
    return this.info(inst).implicitWrites.some(test);
  }

  /** Whether two instructions must keep their order. */
  conflict(a: Inst, b: Inst): boolean {
    return this.disturbs(a, b) || this.disturbs(b, a) || shareMemory(this.context, a, b);
  }

  /**
   * Whether the register may be read, from the start of `block` on, before it is written. Blocks fall through
   * to `following`, which is indexed by block. In doubt it may.
   */
  isLive(register: Register, block: Block, following: Int32Array): boolean {
    this.budget = MAX_SEARCH;
    return (
      this.context.subtarget.files.maskOfRegister[register] === 0 || this.search(register, block, following)
    );
  }

  /** Whether `inst` may run although control then goes to `block`, which does not need it. */
  isHarmless(inst: Inst, block: Block, following: Int32Array): boolean {
    const { traits } = this.info(inst);
    const flags = this.fn.flags(inst);
    // The frame can always be read.
    if (
      traits & (Trait.Stores | Trait.RaisesFlags) ||
      flags & Flag.Framing ||
      (traits & Trait.Loads && !(flags & Flag.Apart))
    )
      return false;
    return !this.someWritten(inst, (register) => this.isLive(register, block, following));
  }

  private mentions(
    inst: Inst,
    from: number,
    to: number,
    implicit: readonly Register[],
    register: Register,
  ): boolean {
    const { subtarget } = this.context;
    if (subtarget.target.registers[register].constant !== undefined) return false;
    for (let i = from; i < to; i++) {
      const operand = this.fn.operand(inst, i);
      if (isRegister(operand) && subtarget.overlap(registerOf(operand), register)) return true;
    }
    for (let i = 0; i < implicit.length; i++) if (subtarget.overlap(implicit[i], register)) return true;
    return false;
  }

  /** Memory below the stack pointer may be overwritten at any time, so no access passes a change to that. */
  private disturbs(writer: Inst, other: Inst): boolean {
    const { stackPointer } = this.context.subtarget.abi;
    return this.someWritten(
      writer,
      (register) =>
        this.reads(other, register) ||
        this.writes(other, register) ||
        (register === stackPointer && (this.info(other).traits & MEMORY) !== 0),
    );
  }

  private search(register: Register, start: Block, following: Int32Array): boolean {
    const { fn } = this;
    for (let block = start; block !== NO_BLOCK; block = following[block] as Block) {
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        if (fn.opcode(inst) < FIRST_TARGET_OPCODE) continue;
        const { traits } = this.info(inst);
        if (--this.budget < 0 || traits & Trait.SideEffects || this.reads(inst, register)) return true;
        if (!(traits & Trait.Branches)) {
          if (this.overwrites(inst, register)) return false;
          continue;
        }
        const slot = fn.next(inst);
        if (slot !== NO_INST && fn.flags(slot) & Flag.InSlot && this.reads(slot, register)) return true;
        const index = blockOperandIndex(fn, inst);
        if (index >= 0 && this.search(register, blockOf(fn.operand(inst, index)), following)) return true;
        if (index < 0 && this.isPassedOn(inst, register)) return true;
        if (fn.flags(inst) & Flag.Jumping) return false;
        if (index < 0 && !(fn.flags(inst) & Flag.Tail) && !this.isPreserved(register)) return false;
      }
    }
    return false;
  }

  /** A result that is also an input has been found to be read already. */
  private overwrites(inst: Inst, register: Register): boolean {
    const { fn } = this;
    const { operands } = this.info(inst);
    for (let i = 0; i < fn.resultCount(inst); i++)
      if (registerOf(fn.operand(inst, i)) === register && operands[i].named === undefined) return true;
    return false;
  }

  /** Whether the code that a call, a return or a computed jump leads to may read the register. */
  private isPassedOn(transfer: Inst, register: Register): boolean {
    const { abi } = this.context.subtarget;
    if (!(this.fn.flags(transfer) & Flag.Crossing)) return true;
    if (this.fn.flags(transfer) & Flag.Tail)
      return this.isPreserved(register) || abi.results.some(({ registers }) => registers.includes(register));
    return (
      register === abi.callee ||
      register === abi.floatCount ||
      abi.arguments.some(({ registers }) => registers.includes(register))
    );
  }

  private isPreserved(register: Register): boolean {
    const { files } = this.context.subtarget;
    return (files.preserved[files.fileOfRegister[register]] & files.maskOfRegister[register]) !== 0;
  }
}

/** Whether two instructions access memory in ways that must keep their order, given that a base they share has not changed. */
export function shareMemory(context: Context, a: Inst, b: Inst): boolean {
  const { fn, subtarget } = context;
  const first = subtarget.info(fn.opcode(a));
  const second = subtarget.info(fn.opcode(b));
  if (!(first.traits & MEMORY) || !(second.traits & MEMORY)) return false;
  if ((fn.flags(a) | fn.flags(b)) & Flag.Volatile) return true;
  if (!((first.traits | second.traits) & Trait.Stores)) return false;
  if (
    fn.flags(a) & Flag.Apart ? avoidsSpills(context, b) : fn.flags(b) & Flag.Apart && avoidsSpills(context, a)
  )
    return false;
  if (first.accessBytes === 0 || second.accessBytes === 0) return true;
  const baseA = fn.operand(a, first.base);
  const baseB = fn.operand(b, second.base);
  const offsetA = fn.operand(a, first.offset);
  const offsetB = fn.operand(b, second.offset);
  if ((isLocal(fn, baseA) && isOutside(context, baseB)) || (isLocal(fn, baseB) && isOutside(context, baseA)))
    return false;
  if (!isSmall(offsetA) || !isSmall(offsetB)) return true;
  let distance = payloadOf(offsetB) - payloadOf(offsetA);
  if (isSlot(baseA) && isSlot(baseB)) {
    const { literals, slots } = fn;
    const slotA = literals.slotOf(baseA);
    const slotB = literals.slotOf(baseB);
    // The convention may give one place two slots.
    if (slotA !== slotB) return slots[slotA].fixed && slots[slotB].fixed;
    distance += literals.offsetOf(baseB) - literals.offsetOf(baseA);
  } else if (baseA !== baseB) return true;
  return distance < first.accessBytes && -distance < second.accessBytes;
}

/** An instruction into which a reload has been folded reaches it as any spill does. */
function avoidsSpills({ fn, subtarget, frame }: Context, inst: Inst): boolean {
  const { base, accessBytes } = subtarget.info(fn.opcode(inst));
  if (accessBytes === 0 || fn.flags(inst) & Flag.Apart) return false;
  const register = registerOf(fn.operand(inst, base));
  return (
    register !== subtarget.abi.stackPointer &&
    !(frame.dynamic && register === subtarget.abi.framePointer) &&
    register !== subtarget.abi.scratch
  );
}

function isLocal(fn: MachineFunction, address: Operand): boolean {
  return isSlot(address) && !fn.slots[fn.literals.slotOf(address)].fixed;
}

/** Whether an address was fixed before the function's frame was there. */
function isOutside({ fn, subtarget }: Context, address: Operand): boolean {
  const inst = fn.definition(address);
  if (inst === NO_INST) return isSymbol(address);
  if (fn.opcode(inst) !== Op.Copy || fn.parent(inst) !== ENTRY || !isRegister(fn.operand(inst, 1)))
    return false;
  if (!subtarget.abi.arguments.some(({ registers }) => registers.includes(registerOf(fn.operand(inst, 1)))))
    return false;
  let first = inst;
  while (first !== NO_INST && fn.opcode(first) === Op.Copy) first = fn.previous(first);
  return first === NO_INST;
}
