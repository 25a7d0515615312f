/**
 * List scheduling of the blocks in loops, on SSA form, against the CPU's itinerary. Instructions keep their order
 * unless the next one would wait; then the first of the few after it that could issue sooner goes ahead. Since
 * each of those holds a register for longer, only so many may be ahead at once.
 */
import { firstTerminator } from "../analysis/graph.ts";
import { filled, IntList } from "../columns.ts";
import { Analysis } from "../analysis/flow.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  isRegister,
  isSlot,
  isSmall,
  isValue,
  NO_BLOCK,
  NO_OPERAND,
  payloadOf,
  registerOf,
  valueOf,
} from "../mir/operand.ts";
import type { Block, Inst, Operand } from "../mir/operand.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { Pipeline, UNTIMED, type ItineraryInfo, type Timing } from "../target/timing.ts";

export const schedule: Pass = {
  name: "schedule",
  description: "reorder the instructions in loops to fill the cycles that the CPU would spend waiting",
  level: "2",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["select"],
  before: ["constrain"],
  options: { window: { description: "how many instructions to look ahead", default: 12 } },
  create(context, { window }) {
    const scheduler = new Scheduler(context, window);
    return () => scheduler.run();
  },
};

/** One instruction may run ahead for every so many registers. */
const REGISTERS_FOR_EACH = 6;
const MEMORY = Trait.Loads | Trait.Stores;

class Scheduler {
  private readonly fn: MachineFunction;
  private itinerary!: ItineraryInfo;
  private pipeline!: Pipeline;
  private mostAhead = 0;
  /** By value: the cycle from which it can be used, counted on through the function. */
  private readyAt = new Int32Array(0);
  /** By value: the result of a phi that it goes into. */
  private carriedAs = new Int32Array(0);
  /** For each instruction that has gone ahead, how many of those that it passed are still to issue. */
  private readonly ahead = new IntList();

  constructor(
    private readonly context: Context,
    private readonly window: number,
  ) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn } = this;
    const { flow, subtarget } = this.context;
    const loops = flow.loops();
    if (subtarget.itinerary === undefined || loops.headers.length === 0) return;
    if (subtarget.itinerary !== this.itinerary) this.pipeline = new Pipeline(subtarget.itinerary);
    this.itinerary = subtarget.itinerary;
    this.mostAhead = Math.floor(subtarget.files.order[subtarget.wordClass].length / REGISTERS_FOR_EACH);
    this.readyAt = filled(this.readyAt, fn.valueCount, 0);
    this.carriedAs = filled(this.carriedAs, fn.valueCount, NO_OPERAND);
    this.pipeline.reset();
    for (let b = 0; b < fn.layout.length; b++) {
      for (let phi = fn.first(fn.layout.at(b)); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
        for (let i = 1; i < fn.operandCount(phi); i += 2) {
          if (isValue(fn.operand(phi, i))) this.carriedAs[valueOf(fn.operand(phi, i))] = fn.operand(phi, 0);
        }
      }
    }
    for (let b = 0; b < fn.layout.length; b++)
      if (loops.loopOf(fn.layout.at(b)) !== NO_BLOCK) this.order(fn.layout.at(b));
  }

  private order(block: Block): void {
    const { fn, ahead } = this;
    const end = firstTerminator(fn, block);
    ahead.clear();
    for (let next = fn.first(block); next !== end;) {
      const chosen = this.isMovable(next) && ahead.length < this.mostAhead ? this.soonest(next, end) : next;
      this.issue(chosen);
      if (chosen === next) {
        next = fn.next(next);
        this.catchUp();
        continue;
      }
      let passed = 0;
      for (let inst = next; inst !== chosen; inst = fn.next(inst)) passed++;
      ahead.push(passed);
      fn.remove(chosen);
      fn.insert(block, next, chosen);
    }
  }

  private catchUp(): void {
    const { ahead } = this;
    let kept = 0;
    for (let i = 0; i < ahead.length; i++) if (ahead.at(i) > 1) ahead.items[kept++] = ahead.at(i) - 1;
    ahead.length = kept;
  }

  private soonest(next: Inst, end: Inst): Inst {
    const { fn } = this;
    const now = this.pipeline.earliest(UNTIMED, 0);
    let best = next;
    let soonest = this.earliest(next);
    let inst = fn.next(next);
    for (
      let looked = 0;
      looked < this.window && soonest > now && inst !== end && this.isMovable(inst);
      looked++, inst = fn.next(inst)
    ) {
      const cycle = this.earliest(inst);
      if (cycle >= soonest || !this.mayPass(inst, next)) continue;
      best = inst;
      soonest = cycle;
    }
    return best;
  }

  private timingOf(inst: Inst): Timing {
    const index = this.fn.opcode(inst) - FIRST_TARGET_OPCODE;
    return (index >= 0 && index < this.itinerary.timings.length && this.itinerary.timings[index]) || UNTIMED;
  }

  private earliest(inst: Inst): number {
    const { fn } = this;
    let ready = 0;
    for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++) {
      if (isValue(fn.operand(inst, i))) ready = Math.max(ready, this.readyAt[valueOf(fn.operand(inst, i))]);
    }
    return this.pipeline.earliest(this.timingOf(inst), ready);
  }

  private issue(inst: Inst): void {
    const { fn } = this;
    if (fn.opcode(inst) === Op.Phi) return;
    const cycle = this.earliest(inst);
    this.pipeline.issue(this.timingOf(inst), cycle);
    for (let i = 0; i < fn.resultCount(inst); i++) {
      if (isValue(fn.operand(inst, i)))
        this.readyAt[valueOf(fn.operand(inst, i))] = cycle + this.timingOf(inst).latency;
    }
  }

  /** Nothing passes an instruction that is generic, has a side effect or names a register that may change. */
  private isMovable(inst: Inst): boolean {
    const { fn } = this;
    const { subtarget } = this.context;
    if (fn.opcode(inst) < FIRST_TARGET_OPCODE) return false;
    const { traits, implicitReads, implicitWrites } = subtarget.info(fn.opcode(inst));
    if (traits & (Trait.SideEffects | Trait.Branches) || (traits & MEMORY && fn.flags(inst) & Flag.Volatile))
      return false;
    for (let i = 0; i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      if (isRegister(operand) && subtarget.target.registers[registerOf(operand)].constant === undefined)
        return false;
    }
    // An instruction that only reads state, such as the rounding mode, is held in place by whatever writes it.
    return (
      implicitWrites.length === 0 &&
      implicitReads.every((register) => subtarget.files.maskOfRegister[register] === 0)
    );
  }

  /** Whether `inst` may go ahead of all from `first` up to itself. */
  private mayPass(inst: Inst, first: Inst): boolean {
    const { fn } = this;
    const result = fn.resultCount(inst) > 0 ? fn.operand(inst, 0) : NO_OPERAND;
    // The next trip's value must not be made while this trip's is needed, or they could not share a register.
    const replaced = isValue(result) ? (this.carriedAs[valueOf(result)] as Operand) : NO_OPERAND;
    for (let other = first; other !== inst; other = fn.next(other)) {
      for (let i = 0; i < fn.operandCount(other); i++) {
        if (
          i < fn.resultCount(other)
            ? this.reads(inst, fn.operand(other, i))
            : fn.operand(other, i) === replaced
        )
          return false;
      }
      if (this.mayOverlap(inst, other)) return false;
    }
    return true;
  }

  private reads(inst: Inst, value: Operand): boolean {
    const { fn } = this;
    for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++)
      if (fn.operand(inst, i) === value) return true;
    return false;
  }

  /** Whether both access memory, one writing, at addresses not known to lie apart. */
  private mayOverlap(a: Inst, b: Inst): boolean {
    const { fn } = this;
    const { subtarget } = this.context;
    const [first, second] = [subtarget.info(fn.opcode(a)), subtarget.info(fn.opcode(b))];
    if (
      !(first.traits & MEMORY) ||
      !(second.traits & MEMORY) ||
      !((first.traits | second.traits) & Trait.Stores)
    )
      return false;
    if (first.base < 0 || second.base < 0 || first.accessBytes === 0 || second.accessBytes === 0) return true;
    const [baseA, baseB] = [fn.operand(a, first.base), fn.operand(b, second.base)];
    const [offsetA, offsetB] = [fn.operand(a, first.offset), fn.operand(b, second.offset)];
    if (isSlot(baseA) && isSlot(baseB) && fn.literals.slotOf(baseA) !== fn.literals.slotOf(baseB))
      return false;
    if (baseA !== baseB || !isSmall(offsetA) || !isSmall(offsetB)) return true;
    const distance = payloadOf(offsetB) - payloadOf(offsetA);
    return distance < first.accessBytes && -distance < second.accessBytes;
  }
}
