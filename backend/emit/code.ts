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
  /** The labels that indirect jumps go to. */
  private readonly takenLabels = new Set<SymbolId>();
  private readonly takenByBlock = new Map<Block, SymbolId[]>();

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
    this.findLabels();
    streamer.comesFrom(global.span.start);
    streamer.section(context.data.sectionForCode(global));
    streamer.features(context.subtarget.has);
    streamer.align(Math.max(global.alignment, context.subtarget.functionAlignment));
    streamer.label(global.symbol);
    const frames = context.frame.described ? this.frames : undefined;
    frames?.start();
    for (let i = 0; i < fn.layout.length; i++) this.sendBlock(fn.layout.at(i), frames);
    if (frames !== undefined) streamer.frame("endproc");
    streamer.endSymbol(global.symbol);
    context.data.emitTables(global, (label) => this.takenLabels.has(label));
  }

  private findLabels(): void {
    const { fn, takenLabels, takenByBlock } = this;
    this.branchLabels = filled(this.branchLabels, fn.blockCount, NO_SYMBOL);
    if (takenLabels.size > 0) {
      takenLabels.clear();
      takenByBlock.clear();
    }
    for (let b = 0; b < fn.layout.length; b++) this.labelTargets(fn.layout.at(b));
    // A block's address may be taken although nothing jumps to it, or although it cannot be reached at all.
    for (let b = 0; b < fn.layout.length; b++) this.take(fn.label(fn.layout.at(b)), fn.layout.at(b));
    for (let block = ENTRY; block < fn.blockCount; block++) this.take(fn.label(block), ENTRY);
  }

  private labelTargets(block: Block): void {
    const { fn, branchLabels } = this;
    const { module, subtarget } = this.context;
    for (let inst = fn.last(block); inst !== NO_INST; inst = fn.previous(inst)) {
      const opcode = fn.opcode(inst);
      if (opcode >= FIRST_TARGET_OPCODE && (subtarget.info(opcode).traits & Trait.Branches) === 0) continue;
      for (let i = 0; i < fn.operandCount(inst); i++) {
        if (!isBlock(fn.operand(inst, i))) continue;
        const target = blockOf(fn.operand(inst, i));
        if (opcode === Op.JumpIndirect) this.take(fn.literals.symbolOf(fn.operand(inst, i + 1)), target);
        else if (branchLabels[target] === NO_SYMBOL) branchLabels[target] = module.symbols.newLabel();
      }
    }
  }

  /** Puts a label at `block`, unless it has a place already. */
  private take(label: SymbolId, block: Block): void {
    if (label === NO_LABEL || this.takenLabels.has(label)) return;
    this.takenLabels.add(label);
    if (!this.takenByBlock.get(block)?.push(label)) this.takenByBlock.set(block, [label]);
  }

  private sendBlock(block: Block, frames: FrameEmitter | undefined): void {
    const { fn, streamer } = this;
    if (this.branchLabels[block] !== NO_SYMBOL) streamer.label(this.branchLabels[block] as SymbolId);
    if (this.takenByBlock.size > 0) this.sendTakenLabels(block);
    frames?.enter(block);
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      const marks = fn.flags(inst) & (Flag.Framing | Flag.InSlot);
      if (marks === (Flag.Framing | Flag.InSlot)) frames?.pass(inst);
      if (fn.opcode(inst) >= FIRST_TARGET_OPCODE) this.send(inst);
      if (marks === Flag.Framing) frames?.pass(inst);
    }
  }

  private sendTakenLabels(block: Block): void {
    for (const label of this.takenByBlock.get(block) ?? []) this.streamer.label(label);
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
