/** Reads the runs of instructions that make up an entry, a call or a return, and hands them to `Calls`. */
import { IntList } from "../columns.ts";
import { alignmentFlag, alignmentOf, Flag } from "../mir/flags.ts";
import { blockOf, blockOperand, NO_INST, NO_OPERAND, type Inst, type Operand } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { Way } from "../target/legalization.ts";
import { I8 } from "../target/types.ts";
import { alignUp } from "./convention.ts";
import { lowerAssembly } from "./assembly.ts";
import type { Legalizer } from "./legalize.ts";

const EXTENSION = Flag.SignExtend | Flag.ZeroExtend;

export class CallSites {
  /** Whether the current block of the input has made a cold call. */
  sawColdCall = false;
  private readonly copies = new IntList<Operand>();

  constructor(private readonly legalizer: Legalizer) {}

  /** Lowers the parameters from `first` on, and returns the instruction after them. */
  enter(first: Inst): Inst {
    const { to, stack, fn } = this.legalizer;
    fn.currentOrigin = fn.origin(first);
    to.calls.begin();
    this.describeResults(first, Op.Parameter);
    to.calls.enter();
    const rest = this.takeResults(first, Op.Parameter);
    stack.enter();
    return rest;
  }

  /** Lowers a call or a return whose arguments start at `first`, and returns the instruction after it. */
  lower(first: Inst): Inst {
    const { legalizer } = this;
    const { fn, to } = legalizer;
    const { calls } = to;
    const inst = this.describeArguments(first);
    if (fn.opcode(inst) === Op.Return) {
      calls.leave();
      return NO_INST;
    }
    const after = this.describeResults(fn.next(inst), Op.Result);
    if (fn.opcode(inst) === Op.InlineAssembly) lowerAssembly(to, fn.operand(inst, 0));
    else {
      const flags = fn.flags(inst);
      const callee = legalizer.input(inst, 0);
      if (this.mayJump(inst, after) && calls.tryTailCall(callee)) return NO_INST;
      if (flags & Flag.MustTail)
        legalizer.context.unsupported("this musttail call cannot be made: it passes values in memory");
      if (flags & Flag.Cold) this.sawColdCall = true;
      const saved = this.alignStack(first, inst);
      calls.call(callee);
      if (saved !== NO_OPERAND) legalizer.stack.restore(saved);
    }
    return this.takeResults(fn.next(inst), Op.Result);
  }

  /** If a block among the arguments is aligned beyond the stack, lowers the stack pointer to suit, and returns the old one. */
  private alignStack(first: Inst, call: Inst): Operand {
    const { fn, to, stack } = this.legalizer;
    let alignment = 0;
    for (let inst = first; inst !== call; inst = fn.next(inst))
      if (this.blockSizeOf(inst) >= 0) alignment = Math.max(alignment, alignmentOf(this.flagsOf(inst)));
    if (alignment <= to.subtarget.abi.stackAlignment) return NO_OPERAND;
    const saved = stack.save();
    stack.restore(to.binary(Op.And, to.word, saved, to.integer(to.word, -alignment)));
    return saved;
  }

  /** Returns the instruction that takes the arguments. */
  private describeArguments(first: Inst): Inst {
    const { legalizer, copies } = this;
    const { fn, to } = legalizer;
    // Copying may itself be a call, so it comes first.
    copies.clear();
    let inst = first;
    for (; fn.opcode(inst) === Op.Argument; inst = fn.next(inst)) {
      if (!this.needsCopy(inst)) continue;
      const [size, alignment] = [1, 2].map((index) => to.literals.numberOf(fn.operand(inst, index)));
      copies.push(to.calls.copyOf(legalizer.input(inst, 0), size, alignment));
    }
    to.calls.begin(fn.opcode(inst) === Op.Call && (fn.flags(inst) & Flag.Variadic) !== 0);
    for (let at = first, copied = 0; at !== inst; at = fn.next(at)) {
      const size = this.blockSizeOf(at);
      if (!this.needsCopy(at)) to.calls.argument(fn.type(at), legalizer.input(at, 0), this.flagsOf(at), size);
      else if (size < 0) to.calls.argument(fn.type(at), copies.at(copied++), this.flagsOf(at));
      else {
        const { wordBytes } = to.subtarget;
        to.calls.argument(
          fn.type(at),
          copies.at(copied++),
          fn.flags(at) | alignmentFlag(wordBytes),
          alignUp(size, wordBytes),
        );
      }
    }
    return inst;
  }

  /** A block goes by way of a copy if its address is passed; or if it is not whole words, and moving bytes may take a call. */
  private needsCopy(argument: Inst): boolean {
    const { fn, to } = this.legalizer;
    if ((fn.flags(argument) & Flag.ByValue) === 0) return false;
    const size = this.blockSizeOf(argument);
    const { wordBytes } = to.subtarget;
    const isWords = size % wordBytes === 0 && alignmentOf(this.flagsOf(argument)) >= wordBytes;
    return size < 0 || (!isWords && to.action(Op.Load, I8).way === Way.InWord);
  }

  /** The size of a parameter or an argument that lies on the stack as a block, or -1. */
  private blockSizeOf(inst: Inst): number {
    const { fn, to } = this.legalizer;
    const onStack = (fn.flags(inst) & Flag.ByValue) !== 0 && to.subtarget.abi.byValue === "stack";
    return onStack ? to.literals.numberOf(fn.operand(inst, 1)) : -1;
  }

  private flagsOf(inst: Inst): number {
    const { fn } = this.legalizer;
    return (
      fn.flags(inst) |
      (fn.flags(inst) & Flag.ByValue ? alignmentFlag(fn.literals.numberOf(fn.operand(inst, 2))) : 0)
    );
  }

  private describeResults(first: Inst, op: Op): Inst {
    const { fn, to } = this.legalizer;
    let inst = first;
    for (; fn.opcode(inst) === op; inst = fn.next(inst))
      to.calls.result(fn.type(inst), this.flagsOf(inst), this.blockSizeOf(inst));
    return inst;
  }

  private takeResults(first: Inst, op: Op): Inst {
    const { fn, to } = this.legalizer;
    let inst = first;
    for (let i = 0; fn.opcode(inst) === op; inst = fn.next(inst))
      this.legalizer.replace(inst, to.calls.results.values.at(i++));
    return inst;
  }

  /** Whether the function does nothing after `call` but return what it gave, here or in a block of its own. */
  private mayJump(call: Inst, after: Inst): boolean {
    const { fn, context } = this.legalizer;
    const flags = fn.flags(call);
    const wanted = (flags & Flag.MustTail) !== 0 || ((flags & Flag.Tail) !== 0 && context.optimise);
    // A list of variable arguments may point into this frame.
    if (!wanted || this.copies.length > 0 || fn.callsReturnTwice || fn.variadic) return false;
    let inst = after;
    if (fn.opcode(inst) === Op.Jump) inst = this.legalizer.oldFirst(blockOf(fn.operand(inst, 0)));
    const firstPhi = inst;
    while (fn.opcode(inst) === Op.Phi) inst = fn.next(inst);
    for (
      let result = fn.next(call);
      fn.opcode(inst) === Op.Argument;
      inst = fn.next(inst), result = fn.next(result)
    ) {
      if (fn.opcode(result) !== Op.Result || fn.type(result) !== fn.type(inst)) return false;
      if (this.arriving(fn.operand(inst, 0), firstPhi, call) !== fn.operand(result, 0)) return false;
      if ((fn.flags(inst) & EXTENSION & ~fn.flags(result)) !== 0) return false;
    }
    return fn.opcode(inst) === Op.Return;
  }

  /** What `value` is when the phis from `firstPhi` on are reached from the block of `call`. */
  private arriving(value: Operand, firstPhi: Inst, call: Inst): Operand {
    const { fn } = this.legalizer;
    for (let phi = firstPhi; fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
      if (fn.operand(phi, 0) !== value) continue;
      for (let i = 1; i < fn.operandCount(phi); i += 2) {
        if (fn.operand(phi, i + 1) === blockOperand(fn.parent(call))) return fn.operand(phi, i);
      }
      return NO_OPERAND;
    }
    return value;
  }
}
