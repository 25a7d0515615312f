/**
 * Legalization. Assumes machine IR as the reader leaves it. Guarantees that every instruction but an
 * extension has a selection rule, that calls, switches and stack operations are lowered, and that the
 * layout is the reachable blocks in reverse postorder.
 *
 * The function is rebuilt block by block through a `Builder`; the old instructions stay readable meanwhile.
 */
import type { Graph } from "../analysis/graph.ts";
import { filled, IntList } from "../columns.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { alignmentOf, Flag, oppositeChance } from "../mir/flags.ts";
import { NO_LABEL, type MachineFunction } from "../mir/function.ts";
import {
  blockOf,
  blockOperand,
  isConstant,
  isSlot,
  isSymbol,
  isValue,
  NO_INST,
  NO_OPERAND,
  valueOf,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Extension, isOddWidth, Way } from "../target/legalization.ts";
import { isAtomic, isConversion, isIntegerComparison, isIntrinsic, Op } from "../target/operations.ts";
import { I8, isFloat, isVector, NO_TYPE, type Type } from "../target/types.ts";
import { atomicLoad, atomicStore, atomicUpdate, compareSwap, fence, requireAtomicSize } from "./atomics.ts";
import { Builder } from "./builder.ts";
import { Demand } from "./demand.ts";
import { load, moveBlock, store, withinReach } from "./memory.ts";
import { longJump, setJump } from "./non-local.ts";
import { Phis } from "./phis.ts";
import { CallSites } from "./sites.ts";
import { Stack } from "./stack.ts";
import { lowerSwitch, type Case } from "./switch.ts";

export const legalize: Pass = {
  name: "legalize",
  description: "lower calls and switches, and bring every operation down to those with a rule",
  level: "0",
  needs: Analysis.Graph,
  keeps: Analysis.Frequencies,
  create(context) {
    const legalizer = new Legalizer(context);
    return () => legalizer.run();
  },
};

export class Legalizer {
  readonly fn: MachineFunction;
  readonly to: Builder;
  readonly stack: Stack;
  private readonly demand: Demand;
  private readonly phis: Phis;
  private readonly sites: CallSites;
  /** What each value of the input has become. */
  private replacements = new Int32Array(0);
  /** The first instruction that each block of the input had. */
  private oldFirsts = new Int32Array(0);
  private readonly blocks = new IntList<Block>();
  private madeIndirectJump = false;

  constructor(readonly context: Context) {
    this.fn = context.fn;
    this.to = new Builder(context);
    this.stack = new Stack(this.to);
    this.demand = new Demand(context);
    this.phis = new Phis(this);
    this.sites = new CallSites(this);
  }

  run(): void {
    const { fn, to, context, blocks } = this;
    this.prepare(context.flow.graph());
    for (let i = 0; i < blocks.length; i++) {
      to.moveToEnd(blocks.at(i));
      let inst = this.oldFirst(blocks.at(i));
      if (i === 0) inst = this.sites.enter(inst);
      this.sites.sawColdCall = false;
      while (inst !== NO_INST) {
        fn.currentOrigin = fn.origin(inst);
        inst = this.lower(inst);
      }
    }
    context.flow.invalidate();
    const graph = context.flow.graph();
    this.phis.complete(graph);
    this.stack.finish();
    graph.applyOrder(fn);
  }

  private prepare(graph: Graph): void {
    const { fn, blocks } = this;
    this.demand.compute(graph, this.context.optimise);
    this.replacements = filled(this.replacements, fn.valueCount, NO_OPERAND);
    this.oldFirsts = filled(this.oldFirsts, fn.blockCount, NO_INST);
    this.madeIndirectJump = false;
    this.to.reset();
    blocks.clear();
    for (let i = 0; i < graph.order.length; i++) {
      blocks.push(graph.order.at(i));
      this.oldFirsts[graph.order.at(i)] = fn.detach(graph.order.at(i));
    }
  }

  oldFirst(block: Block): Inst {
    return this.oldFirsts[block] as Inst;
  }

  /** What an operand of the input has become. */
  resolve(operand: Operand): Operand {
    if (!isValue(operand))
      return isSlot(operand) && this.stack.realigns ? this.stack.address(operand) : operand;
    const replacement = this.replacements[valueOf(operand)] as Operand;
    if (replacement !== NO_OPERAND) return replacement;
    return this.context.unsupported("a value is used here that is not defined on every path to here");
  }

  input(inst: Inst, index: number): Operand {
    return index < this.fn.operandCount(inst) ? this.resolve(this.fn.operand(inst, index)) : NO_OPERAND;
  }

  replace(inst: Inst, replacement: Operand): void {
    this.replacements[valueOf(this.fn.operand(inst, 0))] = replacement;
  }

  /** Returns the next instruction of the input to lower. */
  private lower(inst: Inst): Inst {
    const { fn } = this;
    const op: Op = fn.opcode(inst);
    if (op === Op.Argument || op === Op.Call || op === Op.Return || op === Op.InlineAssembly)
      return this.sites.lower(inst);
    if (op === Op.BranchIf) {
      const no = blockOf(fn.operand(fn.next(inst), 0));
      this.markIfCold();
      this.branch(fn.operand(inst, 0), blockOf(fn.operand(inst, 1)), no, fn.flags(inst));
      return NO_INST;
    }
    if ((isVector(fn.type(inst)) && op !== Op.Phi) || isIntrinsic(op)) this.keep(inst);
    else if (fn.resultCount(inst) === 0) this.perform(inst, op);
    else if (!this.demand.isPartOfBranch(fn.operand(inst, 0)))
      this.replace(inst, this.compute(inst, op, fn.type(inst)));
    return fn.next(inst);
  }

  /** Takes over an instruction that is legal already. */
  private keep(inst: Inst): void {
    const { fn } = this;
    const first = fn.resultCount(inst);
    const inputs = Array.from({ length: fn.operandCount(inst) - first }, (_, i) =>
      this.input(inst, first + i),
    );
    const copy = this.to.repeat(inst);
    inputs.forEach((input, i) => fn.setOperand(copy, first + i, input));
    if (fn.resultCount(inst) === 0) return;
    fn.setResult(copy, 0, fn.newValue());
    this.replace(inst, fn.operand(copy, 0));
  }

  private compute(inst: Inst, op: Op, type: Type): Operand {
    const { fn, to } = this;
    if (op === Op.Phi) return this.phis.start(inst);
    const a = this.input(inst, 1);
    const b = this.input(inst, 2);
    if (isIntegerComparison(op) && this.demand.onlyTested(fn.operand(inst, 0)))
      return to.deferComparison(op, type, a, b);
    // A sum can become part of an address.
    if (op === Op.Or && fn.flags(inst) & Flag.Exact && isConstant(b) && type === to.word)
      return to.binary(Op.Add, type, a, b);
    if (op < Op.Select) return to.binary(op, type, a, b);
    if (op < Op.SExt) return to.ternary(op, type, a, b, this.input(inst, 3));
    const flags = fn.flags(inst);
    if (isConversion(op)) return to.convert(this.cheaperConversion(inst, op), type, fn.sourceType(inst), a);
    if (isAtomic(op)) {
      if (op === Op.CompareSwap) return compareSwap(to, type, a, b, this.input(inst, 3));
      return atomicUpdate(to, op, type, a, b);
    }
    switch (op) {
      case Op.Load:
        if ((flags & Flag.Atomic) === 0)
          return load(to, type, withinReach(to, a), flags, this.loadExtension(inst, type));
        requireAtomicSize(to, type, flags);
        return atomicLoad(to, type, a, flags);
      case Op.Copy:
        return a;
      case Op.StackAllocate:
        return this.stack.allocate(a, alignmentOf(flags));
      case Op.StackSave:
        return this.stack.save();
      case Op.FrameAddress:
        return this.stack.frameAddress();
      case Op.ReturnAddress:
        return this.stack.ownReturnAddress();
      case Op.VaArg:
        return to.calls.variadic.next(type, a);
      case Op.SetJump:
        return setJump(to, a);
      case Op.ThreadAddress:
        return this.threadAddress(a);
      default:
        throw new Error(`cannot legalize ${Op[op]}`);
    }
  }

  /** A value that is not negative may be extended either way. */
  private cheaperConversion(inst: Inst, op: Op): Op {
    const source = this.fn.sourceType(inst);
    if (op !== Op.ZExt || (this.fn.flags(inst) & Flag.NonNegative) === 0 || source >= this.to.word) return op;
    return this.to.cheaperExtension(source) === Extension.Sign ? Op.SExt : op;
  }

  private loadExtension(inst: Inst, type: Type): Extension {
    if (isFloat(type) || type >= this.to.word) return Extension.Any;
    const wanted = this.demand.wantedExtension(this.fn.operand(inst, 0));
    const op = wanted === Extension.Sign ? Op.SExtLoad : Op.ZExtLoad;
    // If the load cannot extend by the way, the uses do so.
    const isApart =
      type >= I8 && !isOddWidth(type) && this.to.action(op, this.to.word, type).way === Way.PlainLoad;
    return isApart ? Extension.Any : wanted;
  }

  private threadAddress(symbol: Operand): Operand {
    const { to, context } = this;
    const { literals, word } = to;
    const op = isSymbol(symbol) ? context.threadAddressing(literals.symbolOf(symbol)) : undefined;
    if (op === undefined)
      return context.unsupported("this target's spec has no pattern that reaches this thread-local variable");
    let address = to.emit(op, word, NO_TYPE, literals.symbol(literals.symbolOf(symbol)));
    if (op === Op.DynamicTlsAddress) {
      to.calls.begin();
      to.calls.argument(word, address);
      address = to.calls.routine("__tls_get_addr", word);
    }
    return to.offset(address, literals.offsetOf(symbol));
  }

  private perform(inst: Inst, op: Op): void {
    const { fn, to } = this;
    const a = this.input(inst, 0);
    const flags = fn.flags(inst);
    switch (op) {
      case Op.Store:
        if ((flags & Flag.Atomic) === 0)
          return store(to, fn.type(inst), a, withinReach(to, this.input(inst, 1)), flags);
        requireAtomicSize(to, fn.type(inst), flags);
        return atomicStore(to, fn.type(inst), a, this.input(inst, 1), flags);
      case Op.Jump:
        return fn.setFlags(to.jump(blockOf(a)), this.sites.sawColdCall ? Flag.Cold : Flag.None);
      case Op.Switch:
        return this.switch(inst, a);
      case Op.JumpIndirect:
        return this.jumpIndirect(inst, a);
      case Op.Unreachable:
        return void to.perform(op, NO_TYPE);
      case Op.Trap:
        if (to.subtarget.hasRule(op, NO_TYPE)) return void to.perform(op, NO_TYPE);
        to.calls.begin();
        return void to.calls.routine("abort", NO_TYPE);
      case Op.Fence:
        return fence(to);
      case Op.MemCopy:
      case Op.MemMove:
      case Op.MemSet:
        return moveBlock(to, op, a, this.input(inst, 1), this.input(inst, 2), flags);
      case Op.StackRestore:
        return this.stack.restore(a);
      case Op.LongJump:
        return longJump(to, a);
      case Op.VaStart:
        return to.calls.variadic.start(a);
      case Op.VaCopy:
        return to.calls.variadic.copy(a, this.input(inst, 1));
      default:
        throw new Error(`cannot legalize ${Op[op]}`);
    }
  }

  /** Only a plain jump carries the mark of a cold block, so one is put ahead of a branch. */
  private markIfCold(): void {
    if (!this.sites.sawColdCall) return;
    const rest = this.to.newBlock();
    this.fn.setFlags(this.to.jump(rest), Flag.Cold);
    this.to.moveToEnd(rest);
  }

  /** Branches on a condition of the input, taking `&&` and `||` one test at a time. */
  private branch(condition: Operand, yes: Block, no: Block, chance: number): void {
    const { fn, to } = this;
    if (!this.demand.isPartOfBranch(condition))
      return to.control.branchIf(this.resolve(condition), yes, no, chance);
    const inst = fn.definition(condition);
    const op: Op = fn.opcode(inst);
    const first = fn.operand(inst, 1);
    if (op === Op.Xor) return this.branch(first, no, yes, oppositeChance(chance));

    // The first test either settles the matter or leaves it to the second.
    const settlesIfTrue = op === Op.Select ? isConstant(fn.operand(inst, 2)) : op === Op.Or;
    const outcome = op === Op.Select ? to.isTrue(fn.operand(inst, settlesIfTrue ? 2 : 3)) : op === Op.Or;
    const second = fn.operand(inst, op === Op.Select && settlesIfTrue ? 3 : 2);
    const settled = outcome ? yes : no;
    const open = to.newBlock();
    const firstChance = settlesIfTrue === outcome ? chance : oppositeChance(chance);
    this.branch(first, settlesIfTrue ? settled : open, settlesIfTrue ? open : settled, firstChance);
    to.moveToEnd(open);
    this.branch(second, yes, no, chance);
  }

  private switch(inst: Inst, value: Operand): void {
    const { fn } = this;
    const cases: Case[] = [];
    for (let i = 2; i < fn.operandCount(inst); i += 2) {
      cases.push({ value: fn.operand(inst, i), target: blockOf(fn.operand(inst, i + 1)) });
    }
    const otherwise = blockOf(fn.operand(inst, 1));
    const exhaustive = fn.opcode(this.oldFirst(otherwise)) === Op.Unreachable;
    lowerSwitch(this.to, fn.type(inst), value, cases, otherwise, exhaustive);
  }

  /**
   * A label belongs to an edge, so that moves can be put on that edge. Only one jump can own a label; clang
   * writes just one, and any other compares the address with each label in turn.
   */
  private jumpIndirect(inst: Inst, address: Operand): void {
    const { fn, to } = this;
    const listed = new Set<Block>();
    for (let i = 1; i < fn.operandCount(inst); i++) listed.add(blockOf(fn.operand(inst, i)));
    const targets = [...listed].filter((block) => fn.label(block) !== NO_LABEL);
    if (this.madeIndirectJump || targets.length === 0) {
      for (const target of targets) {
        const next = to.newBlock();
        to.control.branch(Op.Eq, to.word, address, to.literals.symbol(fn.label(target)), target, next, 0);
        to.moveToEnd(next);
      }
      to.perform(Op.Unreachable, NO_TYPE);
      return;
    }
    this.madeIndirectJump = true;
    const jump = to.add(Op.JumpIndirect, to.word, 0, 1 + 2 * targets.length);
    fn.setOperand(jump, 0, address);
    for (const [index, target] of targets.entries()) {
      fn.setOperand(jump, 1 + 2 * index, blockOperand(target));
      fn.setOperand(jump, 2 + 2 * index, to.literals.symbol(fn.label(target)));
    }
  }
}
