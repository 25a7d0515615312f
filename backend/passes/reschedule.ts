/**
 * List scheduling of the finished code, which now holds its constants, spills, prologues and epilogues. A region goes
 * on past a branch that mostly falls through, and what is harmless on the other path may then fill a wait above it.
 */
import { Dependence } from "../analysis/dependence.ts";
import { FallThrough } from "../analysis/fall-through.ts";
import { blockOperandIndex } from "../analysis/graph.ts";
import { MAX_REGION, Region, Use } from "../analysis/region.ts";
import type { Context } from "../context.ts";
import type { Pass } from "../pass.ts";
import { CERTAIN, Flag } from "../mir/flags.ts";
import type { MachineFunction } from "../mir/function.ts";
import { blockOf, isRegister, NO_INST, registerOf, type Inst, type Register } from "../mir/operand.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { isWide } from "../target/timing.ts";

export const reschedule: Pass = {
  name: "reschedule",
  description:
    "schedule once more after allocation, for a CPU that issues several at once in order, or has no interlocks",
  level: "2",
  after: ["settle-jumps"],
  before: ["fill-delay-slots", "insert-no-ops"],
  options: {
    risk: {
      description: "the greatest chance, in percent, of a branch that instructions may rise above",
      default: 65,
    },
  },
  create(context, { risk }) {
    const scheduler = new Rescheduler(context, (risk * CERTAIN) / 100);
    return () => scheduler.run();
  },
};

class Rescheduler {
  private readonly fn: MachineFunction;
  private readonly dependence: Dependence;
  private readonly paths = new FallThrough();
  private region!: Region;

  constructor(
    private readonly context: Context,
    private readonly risk: number,
  ) {
    this.fn = context.fn;
    this.dependence = new Dependence(context);
  }

  run(): void {
    const { fn, paths } = this;
    const { itinerary } = this.context.subtarget;
    if (itinerary === undefined || (!isWide(itinerary) && itinerary.interlocks)) return;
    if (this.region?.itinerary !== itinerary) this.region = new Region(this.context, itinerary);
    const { region } = this;
    region.reset();
    paths.compute(this.context);
    for (let b = 0; b < fn.layout.length; b++) {
      const block = fn.layout.at(b);
      for (let inst = fn.first(block); inst !== NO_INST; inst = fn.next(inst)) {
        const isExit = this.isExit(inst);
        const isAlone = !isExit && !this.isMovable(inst);
        if (isAlone || region.insts.length === MAX_REGION) this.flush();
        if (fn.opcode(inst) >= FIRST_TARGET_OPCODE) this.add(inst);
        if (isAlone) this.flush();
        else if (isExit) region.markExit();
        else region.holdBelow((exit) => this.mayPass(inst, exit));
      }
      if (paths.following[block] < 0 || paths.entrances[paths.following[block]] > 1) this.flush();
    }
  }

  private flush(): void {
    const { insts } = this.region;
    if (insts.length > 0) this.region.schedule(this.fn.next(insts.at(insts.length - 1)));
  }

  private isExit(inst: Inst): boolean {
    const { fn } = this;
    if (fn.opcode(inst) < FIRST_TARGET_OPCODE || fn.flags(inst) & Flag.Jumping) return false;
    const { traits } = this.dependence.info(inst);
    const isPlain = (traits & (Trait.Branches | Trait.SideEffects | Trait.Delayed)) === Trait.Branches;
    return (
      isPlain &&
      blockOperandIndex(fn, inst) >= 0 &&
      (fn.flags(inst) & (CERTAIN - 1) || CERTAIN / 2) <= this.risk
    );
  }

  private isMovable(inst: Inst): boolean {
    const opcode = this.fn.opcode(inst);
    if (opcode < FIRST_TARGET_OPCODE || this.context.subtarget.isAssembly(opcode)) return false;
    return !(
      this.dependence.info(inst).traits & (Trait.SideEffects | Trait.Branches) ||
      this.fn.flags(inst) & (Flag.InSlot | Flag.Jumping)
    );
  }

  private mayPass(inst: Inst, exit: Inst): boolean {
    const { fn } = this;
    return this.dependence.isHarmless(
      inst,
      blockOf(fn.operand(exit, blockOperandIndex(fn, exit))),
      this.paths.following,
    );
  }

  private add(inst: Inst): void {
    const { fn } = this;
    const { implicitReads, implicitWrites, traits } = this.dependence.info(inst);
    this.region.add(inst);
    for (let i = 0; i < fn.operandCount(inst); i++) {
      if (isRegister(fn.operand(inst, i)))
        this.use(registerOf(fn.operand(inst, i)), i, i < fn.resultCount(inst) ? Use.Write : Use.Read);
    }
    for (const register of implicitReads) this.use(register, -1, Use.Read);
    for (const register of implicitWrites) this.use(register, -1, Use.Write);
    // Memory below the stack pointer may be overwritten at any time, so no access passes a change to that.
    if (traits & (Trait.Loads | Trait.Stores))
      this.use(this.context.subtarget.abi.stackPointer, -1, Use.Read);
  }

  private use(register: Register, position: number, use: Use): void {
    const { units, constant } = this.context.subtarget.target.registers[register];
    if (constant === undefined) for (const unit of units) this.region.use(unit, position, use);
  }
}
