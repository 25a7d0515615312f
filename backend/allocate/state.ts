/** What the phases of register allocation share. */
import type { Frequencies } from "../analysis/frequency.ts";
import type { Graph } from "../analysis/graph.ts";
import type { Context } from "../context.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  isRegister,
  NO_OPERAND,
  registerOf,
  valueOperand,
  type Inst,
  type Operand,
  type Register,
  type Value,
} from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { bitsOf, type Type } from "../target/types.ts";
import type { Budget } from "./budget.ts";
import type { RegisterFiles } from "./files.ts";
import { Intervals, type Interval } from "./intervals.ts";
import { Numbering } from "./numbering.ts";
import { Occupancy } from "./occupancy.ts";
import { useFrom, Uses, type Use } from "./uses.ts";

export class Allocation {
  readonly fn: MachineFunction;
  readonly numbering = new Numbering();
  readonly intervals = new Intervals();
  readonly occupancy: Occupancy;
  readonly uses = new Uses(this.intervals);
  graph!: Graph;
  frequencies!: Frequencies;
  files!: RegisterFiles;
  /** By file: the preserved units that nothing has used yet, each of which would cost a save and a restore. */
  readonly untouched: number[] = [];
  /** By file: the units that this function keeps from the allocator. */
  private readonly withheld: number[] = [];
  private partlyPreserved = false;

  constructor(
    readonly context: Context,
    readonly budget: Budget,
  ) {
    this.occupancy = new Occupancy(this.intervals, budget);
    this.fn = context.fn;
  }

  reset(): void {
    const { context, fn } = this;
    const { files, abi, target } = context.subtarget;
    if (files !== this.files)
      this.partlyPreserved = abi.preserved.some(
        ({ register, bits }) => bits < target.registers[register].bits,
      );
    this.files = files;
    this.graph = context.flow.graph();
    this.frequencies = context.flow.frequencies();
    this.numbering.compute(fn);
    this.budget.reset(this.numbering.limit / 2);
    this.intervals.reset(fn.valueCount);
    this.occupancy.reset(files, this.numbering.limit);
    this.uses.reset(fn.valueCount);
    for (let file = 0; file < files.count; file++) {
      this.untouched[file] = files.preserved[file];
      const holdsFrame = context.frame.usesFramePointer && files.fileOfRegister[abi.framePointer] === file;
      this.withheld[file] = holdsFrame ? files.maskOfRegister[abi.framePointer] : 0;
    }
  }

  fileOf(interval: Interval): number {
    return this.files.fileOfClass[this.intervals.classes[interval]];
  }

  typeOf(interval: Interval): Type {
    return this.fn.storedType(this.intervals.bundles[interval] as Value);
  }

  /** The units that an interval may be given. A value never enters a register that is preserved only in part. */
  allowed(interval: Interval): number {
    const file = this.fileOf(interval);
    const tooNarrow = this.partlyPreserved
      ? this.files.preservedBelow(file, bitsOf(this.typeOf(interval)))
      : 0;
    return this.files.maskOfClass[this.intervals.classes[interval]] & ~this.withheld[file] & ~tooNarrow;
  }

  mayFollow(interval: Interval): boolean {
    return !this.budget.isSpent || this.budget.allows(this.intervals.size(interval));
  }

  frequencyAt(position: number): number {
    return this.frequencies.ofBlock(this.numbering.blockAt(position));
  }

  /** Credits a piece with a use that it serves. */
  count(piece: Interval, use: Use): void {
    const frequency = this.frequencyAt(useFrom(use));
    this.intervals.weights[piece] += frequency;
    this.noteHint(piece, this.numbering.instAt(useFrom(use)), frequency);
  }

  /** The literal that a bundle can be loaded with again in place of being spilled, or `NO_OPERAND`. */
  literalOf(bundle: Interval): Operand {
    const { fn } = this;
    if (this.intervals.nextMembers[bundle] !== bundle) return NO_OPERAND;
    const definition = fn.definition(valueOperand(bundle as Value));
    return fn.opcode(definition) === Op.Constant ? fn.operand(definition, 1) : NO_OPERAND;
  }

  /** If `inst` copies to or from a register, suggests that register for the interval. */
  noteHint(interval: Interval, inst: Inst, weight: number): void {
    const { fn } = this;
    if (fn.opcode(inst) !== Op.Copy) return;
    const other = isRegister(fn.operand(inst, 0)) ? fn.operand(inst, 0) : fn.operand(inst, 1);
    if (isRegister(other)) this.intervals.suggest(interval, registerOf(other), weight);
  }

  assign(interval: Interval, register: Register): void {
    const file = this.fileOf(interval);
    this.intervals.registers[interval] = register;
    this.occupancy.take(file, interval, this.files.maskOfRegister[register]);
    this.untouched[file] &= ~this.files.maskOfRegister[register];
  }
}
