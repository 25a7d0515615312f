/** A CPU's itinerary, and a model of its pipeline as instructions enter it in order. */

export interface Stage {
  readonly cycles: number;
  /** It takes any one of these, a bit for each. */
  readonly units: number;
}

export interface Timing {
  /** The cycles from issue until a result can be used. */
  readonly latency: number;
  readonly stages: readonly Stage[];
}

export interface ItineraryInfo {
  readonly cpus: readonly string[];
  readonly issueWidth: number;
  /** By opcode, less `FIRST_TARGET_OPCODE`. */
  readonly timings: readonly (Timing | undefined)[];
}

export class Pipeline {
  /** The cycle in which the last instruction issued. */
  cycle = 0;
  private issued = 0;
  private readonly freeAt = new Int32Array(32);

  constructor(private readonly issueWidth: number) {}

  reset(): void {
    this.cycle = this.issued = 0;
    this.freeAt.fill(0);
  }

  /** The first cycle in which an instruction could issue, if its inputs are there from `ready` on. */
  earliest({ stages }: Timing, ready: number): number {
    let cycle = Math.max(ready, this.issued === this.issueWidth ? this.cycle + 1 : this.cycle);
    for (let i = 0, offset = 0; i < stages.length; offset += stages[i++].cycles) {
      cycle = Math.max(cycle, this.freeAt[this.firstFree(stages[i].units)] - offset);
    }
    return cycle;
  }

  issue({ stages }: Timing, cycle: number): void {
    this.issued = cycle === this.cycle ? this.issued + 1 : 1;
    this.cycle = cycle;
    for (let i = 0; i < stages.length; i++)
      this.freeAt[this.firstFree(stages[i].units)] = cycle += stages[i].cycles;
  }

  private firstFree(units: number): number {
    let best = 31 - Math.clz32(units);
    for (let rest = units; rest !== 0; rest &= rest - 1) {
      const unit = 31 - Math.clz32(rest & -rest);
      if (this.freeAt[unit] < this.freeAt[best]) best = unit;
    }
    return best;
  }
}
