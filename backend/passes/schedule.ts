/**
 * List scheduling on SSA form, against the CPU's itinerary. No order is taken that needs more than a few registers
 * beyond what the given one does. Unless the CPU issues several at once and in order, only loops are worth the time.
 */
import { Analysis } from "../analysis/flow.ts";
import { firstTerminator } from "../analysis/graph.ts";
import { MAX_REGION, Region, Use, type Pressure } from "../analysis/region.ts";
import { countUses } from "../analysis/uses.ts";
import { filled } from "../columns.ts";
import type { Context } from "../context.ts";
import { Flag } from "../mir/flags.ts";
import type { Pass } from "../pass.ts";
import type { MachineFunction } from "../mir/function.ts";
import {
  isRegister,
  isValue,
  NO_BLOCK,
  NO_INST,
  registerOf,
  valueOf,
  type Block,
  type Inst,
} from "../mir/operand.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE, Op } from "../target/operations.ts";
import { isWide } from "../target/timing.ts";

export const schedule: Pass = {
  name: "schedule",
  description: "reorder instructions to fill the cycles that the CPU would spend waiting",
  level: "2",
  needs: Analysis.Loops,
  keeps: Analysis.Frequencies,
  after: ["select"],
  before: ["constrain"],
  options: {
    share: { description: "one more register may be used for every so many that there are", default: 6 },
  },
  create(context, { share }) {
    const scheduler = new Scheduler(context, Math.max(share, 1));
    return () => scheduler.run();
  },
};

class Scheduler implements Pressure {
  private readonly fn: MachineFunction;
  private region!: Region;
  /** By value: the result of a phi that it goes into, or -1; and how many of its uses are still to come. */
  private carriedAs = new Int32Array(0);
  private uses = new Int32Array(0);
  /** How many more registers are in use than at the start of the region, and how many more may be. */
  private held = 0;
  private limit = 0;
  /** The last node that loads anything but a later piece of a block. */
  private lastLoad = 0;

  constructor(
    private readonly context: Context,
    private readonly share: number,
  ) {
    this.fn = context.fn;
  }

  run(): void {
    const { fn } = this;
    const { flow, subtarget } = this.context;
    const { itinerary } = subtarget;
    if (itinerary === undefined) return;
    const loops = flow.loops();
    const everywhere = isWide(itinerary);
    if (loops.headers.length === 0 && !everywhere) return;
    if (itinerary !== this.region?.itinerary) this.region = new Region(this.context, itinerary);
    this.region.reset();
    this.uses = countUses(fn, this.uses);
    this.carriedAs = filled(this.carriedAs, fn.valueCount, -1);
    for (let b = 0; b < fn.layout.length; b++) {
      for (let phi = fn.first(fn.layout.at(b)); fn.opcode(phi) === Op.Phi; phi = fn.next(phi)) {
        for (let i = 1; i < fn.operandCount(phi); i += 2)
          if (isValue(fn.operand(phi, i)))
            this.carriedAs[valueOf(fn.operand(phi, i))] = valueOf(fn.operand(phi, 0));
      }
    }
    for (let b = 0; b < fn.layout.length; b++)
      if (everywhere || loops.loopOf(fn.layout.at(b)) !== NO_BLOCK) this.order(fn.layout.at(b));
  }

  allows(node: number): boolean {
    const growth = this.count(this.region.insts.at(node), 1);
    this.count(this.region.insts.at(node), -1);
    return growth <= 0 || this.held + growth <= this.limit;
  }

  take(node: number): void {
    this.held += this.count(this.region.insts.at(node), 1);
  }

  /** Takes an instruction's uses off those to come, or puts them back. Returns how many more values are then live. */
  private count(inst: Inst, direction: 1 | -1): number {
    const { fn, uses } = this;
    let growth = fn.resultCount(inst);
    for (let i = fn.resultCount(inst); i < fn.operandCount(inst); i++)
      if (isValue(fn.operand(inst, i)) && (uses[valueOf(fn.operand(inst, i))] -= direction) === 0) growth--;
    return growth;
  }

  private order(block: Block): void {
    const { fn, region } = this;
    const end = firstTerminator(fn, block);
    let isInBody = true;
    for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
      if (fn.opcode(inst) === Op.Phi) continue;
      isInBody &&= inst !== end;
      const isAlone = !isInBody || !this.isMovable(inst);
      if (isAlone || region.insts.length === MAX_REGION) this.flush(inst);
      this.add(inst);
      if (isAlone) region.schedule(NO_INST, this);
    }
  }

  private add(inst: Inst): void {
    const { fn, region } = this;
    if (region.insts.length === 0) this.lastLoad = 0;
    region.add(inst);
    if (
      fn.opcode(inst) >= FIRST_TARGET_OPCODE &&
      this.context.subtarget.info(fn.opcode(inst)).traits & Trait.Loads
    ) {
      // A block is not copied onto a part of itself.
      if ((fn.flags(inst) & (Flag.Piece | Flag.Volatile)) === Flag.Piece) region.disregardFrom(this.lastLoad);
      else this.lastLoad = region.insts.length - 1;
    }
    for (let i = 0; i < fn.operandCount(inst); i++) {
      if (!isValue(fn.operand(inst, i))) continue;
      const value = valueOf(fn.operand(inst, i));
      region.use(value, i, i < fn.resultCount(inst) ? Use.Write : Use.Read);
      // The next trip's value must not be made while this trip's is needed, or they could not share a register.
      if (i < fn.resultCount(inst) && this.carriedAs[value] >= 0)
        region.use(this.carriedAs[value], i, Use.Hold);
    }
  }

  private flush(end: Inst): void {
    const { insts } = this.region;
    const { files, wordClass } = this.context.subtarget;
    let peak = 0;
    for (let node = 0, held = 0; node < insts.length; node++)
      peak = Math.max(peak, (held += this.count(insts.at(node), 1)));
    for (let node = 0; node < insts.length; node++) this.count(insts.at(node), -1);
    this.held = 0;
    this.limit = peak + Math.floor(files.order[wordClass].length / this.share);
    this.region.schedule(end, this);
  }

  /** Nothing passes an instruction that is generic, has a side effect or names a register that may change. */
  private isMovable(inst: Inst): boolean {
    const { fn } = this;
    const { subtarget } = this.context;
    if (fn.opcode(inst) < FIRST_TARGET_OPCODE) return false;
    const { traits, implicitReads, implicitWrites } = subtarget.info(fn.opcode(inst));
    if (traits & (Trait.SideEffects | Trait.Branches)) return false;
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
}
