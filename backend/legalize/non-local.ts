/** `__builtin_setjmp` and `__builtin_longjmp`. The front end fills the buffer, but for the address to go on at. */
import { alignmentFlag, Flag } from "../mir/flags.ts";
import { ONE, registerOperand, small, ZERO, type Operand } from "../mir/operand.ts";
import { Binding } from "../object/symbols.ts";
import { Op } from "../target/operations.ts";
import { lowerAssembly } from "./assembly.ts";
import type { Builder } from "./builder.ts";
import { load, store } from "./memory.ts";

/** The words of the buffer. */
const [FRAME_POINTER, RESUMPTION, STACK_POINTER] = [0, 1, 2];

/**
 * The place to go on at is a statement of assembly that holds only a label and clobbers every register, so all
 * that lives across it is in the frame. A word there tells the second arrival from the first.
 */
export function setJump(to: Builder, buffer: Operand): Operand {
  const { fn, word, subtarget, context } = to;
  const { wordBytes, files, abi, target } = subtarget;
  const flags = alignmentFlag(wordBytes) | Flag.Volatile;
  const { symbols } = context.module;
  const label = `.Lresume.${symbols.count}`;
  const arrived = to.literals.slot(fn.newSlot(wordBytes, wordBytes));
  const resumption = to.literals.symbol(symbols.intern(label, Binding.Temporary));
  const clobbers = [...new Set(files.order.flat())]
    .filter((register) => !subtarget.overlap(register, abi.framePointer))
    .map((register) => `~{${target.registers[register].names[0]}}`);
  context.frame.usesFramePointer = context.frame.makesCalls = true;
  store(to, word, resumption, to.offset(buffer, RESUMPTION * wordBytes), flags);
  store(to, word, ZERO, arrived, flags);
  to.calls.begin();
  lowerAssembly(to, small(fn.assemblies.push({ template: `${label}:`, constraints: clobbers.join() }) - 1));
  const result = load(to, word, arrived, flags);
  store(to, word, ONE, arrived, flags);
  return result;
}

/** Everything passes through fixed registers, since nothing can be reloaded once the frame is left. */
export function longJump(to: Builder, buffer: Operand): void {
  const { word, subtarget, context } = to;
  const { wordBytes, files, abi } = subtarget;
  const [destination, stack] = files.order[subtarget.calleeClass(Op.JumpIndirect)]
    .filter((register) => register !== abi.framePointer)
    .map(registerOperand);
  const saved = [RESUMPTION, STACK_POINTER, FRAME_POINTER].map((index) =>
    load(to, word, to.offset(buffer, index * wordBytes), alignmentFlag(wordBytes) | Flag.Volatile),
  );
  context.frame.usesFramePointer = true;
  for (const [index, register] of [destination, stack, registerOperand(abi.framePointer)].entries())
    to.define(Op.Copy, word, register, saved[index]);
  to.define(Op.Copy, word, registerOperand(abi.stackPointer), stack);
  to.perform(Op.JumpIndirect, word, destination);
  to.moveToEnd(to.newBlock());
}
