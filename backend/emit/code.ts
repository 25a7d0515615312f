/** Sends a finished function to the streamer. */
import { filled } from "../columns.ts";
import type { Context } from "../context.ts";
import type { Global } from "../ir/module.ts";
import { NO_LABEL, type MachineFunction } from "../mir/function.ts";
import {
  ENTRY,
  blockOf,
  isBlock,
  Kind,
  kindOf,
  NO_INST,
  payloadOf,
  type Block,
  type Inst,
} from "../mir/operand.ts";
import { MachineInstruction, type Streamer } from "../object/streamer.ts";
import { NO_SYMBOL, type SymbolId } from "../object/symbols.ts";
import type { Span } from "../diagnostics.ts";
import type { AssemblyInfo } from "../subtarget.ts";
import { fillTemplate } from "./assembly.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { Flag } from "../mir/flags.ts";
import type { FrameEmitter } from "./frames.ts";

export class CodeEmitter {
  private readonly fn: MachineFunction;
  private statements = 0;
  private readonly record = new MachineInstruction();
  /** By block: the label that branches go to, if any does. */
  private branchLabels = new Int32Array(0);
  /** The labels that indirect jumps go to, with their blocks. */
  private readonly takenLabels = new Map<SymbolId, Block>();

  constructor(
    private readonly context: Context,
    private readonly streamer: Streamer,
    private readonly frames: FrameEmitter,
    private readonly assemble: (text: string, span: Span) => void,
  ) {
    this.fn = context.fn;
  }

  emit(global: Global): void {
    const { fn, streamer, context } = this;
    const extraLabels = this.findLabels();
    streamer.comesFrom(global.span.start);
    streamer.section(context.data.sectionForCode(global));
    streamer.features(context.subtarget.has);
    streamer.align(Math.max(global.alignment, context.subtarget.functionAlignment));
    streamer.label(global.symbol);
    const frames = context.frame.described ? this.frames : undefined;
    frames?.start();
    for (let i = 0; i < fn.layout.length; i++) {
      const block = fn.layout.at(i);
      if (this.branchLabels[block] !== NO_SYMBOL) streamer.label(this.branchLabels[block] as SymbolId);
      if (extraLabels.size > 0) for (const label of extraLabels.get(block) ?? []) streamer.label(label);
      frames?.enter(block);
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        const marks = fn.flags(inst) & (Flag.Framing | Flag.InSlot);
        if (marks === (Flag.Framing | Flag.InSlot)) frames?.pass(inst);
        if (fn.opcode(inst) >= FIRST_TARGET_OPCODE) this.send(inst);
        if (marks === Flag.Framing) frames?.pass(inst);
      }
    }
    if (frames !== undefined) streamer.frame("endproc");
    streamer.endSymbol(global.symbol);
    context.data.emitTables(global, (label) => this.takenLabels.has(label));
  }

  private findLabels(): Map<Block, SymbolId[]> {
    const { fn, takenLabels } = this;
    const { module, subtarget } = this.context;
    const labels = (this.branchLabels = filled(this.branchLabels, fn.blockCount, NO_SYMBOL));
    takenLabels.clear();
    const live = new Set<Block>();
    for (let b = 0; b < fn.layout.length; b++) {
      if (fn.label(fn.layout.at(b)) !== NO_LABEL) live.add(fn.layout.at(b));
      for (let inst = fn.last(fn.layout.at(b)); inst !== NO_INST; inst = fn.previous(inst)) {
        const opcode = fn.opcode(inst);
        if (opcode >= FIRST_TARGET_OPCODE && (subtarget.info(opcode).traits & Trait.Branches) === 0) continue;
        for (let i = 0; i < fn.operandCount(inst); i++) {
          if (!isBlock(fn.operand(inst, i))) continue;
          const target = blockOf(fn.operand(inst, i));
          if (opcode === Op.JumpIndirect)
            takenLabels.set(fn.literals.symbolOf(fn.operand(inst, i + 1)), target);
          else if (labels[target] === NO_SYMBOL) labels[target] = module.symbols.newLabel();
        }
      }
    }
    // A block's address may be taken although nothing jumps to it, or although it cannot be reached at all.
    for (let block = ENTRY; block < fn.blockCount; block++) {
      const label = fn.label(block);
      if (label !== NO_LABEL && !takenLabels.has(label))
        takenLabels.set(label, live.has(block) ? block : ENTRY);
    }
    const byBlock = new Map<Block, SymbolId[]>();
    for (const [label, block] of takenLabels) byBlock.set(block, [...(byBlock.get(block) ?? []), label]);
    return byBlock;
  }

  private send(inst: Inst): void {
    const { fn, record } = this;
    const { literals } = fn;
    record.opcode = fn.opcode(inst);
    if (this.context.subtarget.isAssembly(record.opcode)) return this.sendAssembly(inst);
    const { operands } = this.context.subtarget.info(record.opcode);
    for (let i = 0; i < operands.length; i++) {
      const operand = fn.operand(inst, i);
      record.symbols[i] = NO_SYMBOL;
      switch (kindOf(operand)) {
        case Kind.Register:
          record.values[i] = operands[i].named?.[payloadOf(operand)] ?? payloadOf(operand);
          break;
        case Kind.Small:
          record.values[i] = payloadOf(operand);
          break;
        case Kind.Large:
          record.wide[i] = literals.bigintOf(operand);
          record.values[i] = literals.numberOf(operand);
          break;
        case Kind.Symbol:
          this.setAddress(
            i,
            literals.symbolOf(operand),
            literals.offsetOf(operand) * this.context.subtarget.target.addressUnit,
            literals.operatorOf(operand),
          );
          break;
        case Kind.Block:
          this.setAddress(i, this.branchLabels[blockOf(operand)] as SymbolId, 0, -1);
          break;
        default:
          throw new Error(
            `operand ${i} of ${this.context.subtarget.info(record.opcode).name} was never resolved`,
          );
      }
    }
    this.streamer.comesFrom(fn.origin(inst));
    this.streamer.instruction(record);
  }

  private sendAssembly(inst: Inst): void {
    const { context, fn } = this;
    const text = fillTemplate(
      context,
      inst,
      context.subtarget.info(fn.opcode(inst)) as AssemblyInfo,
      this.statements++,
    );
    this.assemble(text, { file: context.module.file, start: fn.origin(inst), end: fn.origin(inst) + 1 });
  }

  private setAddress(index: number, symbol: SymbolId, offset: number, operator: number): void {
    this.record.symbols[index] = symbol;
    this.record.values[index] = offset;
    this.record.operators[index] = operator;
  }
}
