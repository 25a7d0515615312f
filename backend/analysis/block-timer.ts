/** Follows allocated instructions through a CPU's pipeline, one after another. */
import type { Context } from "../context.ts";
import { isRegister, registerOf, type Inst, type Register } from "../mir/operand.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { Pipeline, UNTIMED, type ItineraryInfo, type Timing } from "../target/timing.ts";

export class BlockTimer {
  readonly pipeline: Pipeline;

  constructor(
    private readonly context: Context,
    private readonly itinerary: ItineraryInfo,
  ) {
    this.pipeline = new Pipeline(itinerary);
  }

  /** The first cycle in which there is room for another instruction. */
  get next(): number {
    return this.pipeline.earliest(UNTIMED, 0);
  }

  /** The first cycle in which every result is there and every unit is free. */
  get finished(): number {
    return this.pipeline.finished;
  }

  timingOf(inst: Inst): Timing {
    return this.itinerary.timings[this.context.fn.opcode(inst) - FIRST_TARGET_OPCODE] ?? UNTIMED;
  }

  earliest(inst: Inst): number {
    const { pipeline } = this;
    const timing = this.timingOf(inst);
    let ready = 0;
    this.eachUnit(inst, (unit, position, isResult) => {
      ready = Math.max(
        ready,
        isResult ? pipeline.writable(unit, timing, position) : pipeline.readable(unit, timing, position),
      );
    });
    return pipeline.earliest(timing, ready);
  }

  /** Returns the cycle in which it issues. */
  issue(inst: Inst): number {
    const { pipeline } = this;
    const timing = this.timingOf(inst);
    const cycle = this.earliest(inst);
    pipeline.issue(timing, cycle);
    this.eachUnit(inst, (unit, position, isResult) => isResult && pipeline.write(unit, timing, position));
    return cycle;
  }

  /** Lets one cycle pass, as a no-op does: it needs no unit, whatever instruction it is spelled as. */
  idle(): void {
    this.pipeline.issue(UNTIMED, this.next);
  }

  private eachUnit(inst: Inst, visit: (unit: number, position: number, isResult: boolean) => void): void {
    const { fn, subtarget } = this.context;
    const { implicitReads, implicitWrites, operands } = subtarget.info(fn.opcode(inst));
    const note = (register: Register, position: number, isResult: boolean): void => {
      const { units, constant } = subtarget.target.registers[register];
      if (constant === undefined) for (const unit of units) visit(unit, position, isResult);
    };
    for (let i = 0; i < fn.operandCount(inst); i++) {
      const operand = fn.operand(inst, i);
      if (isRegister(operand))
        note(registerOf(operand), i < operands.length ? i : -1, i < fn.resultCount(inst));
    }
    for (const register of implicitReads) note(register, -1, false);
    for (const register of implicitWrites) note(register, -1, true);
  }
}
