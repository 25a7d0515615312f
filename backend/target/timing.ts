/** A CPU's itinerary, and a model of its pipeline as instructions enter it in order. */
import { withRoom } from "../columns.ts";

export interface Stage {
  readonly cycles: number;
  /** It takes any one of these, a bit for each. */
  readonly units: number;
}

export interface Timing {
  /** The position of its class in the itinerary. */
  readonly id: number;
  /** The cycles from issue until a result can be used. */
  readonly latency: number;
  readonly stages: readonly Stage[];
  /** By operand, or -1 for the usual: a result's own latency, or how long after issue an input is read. */
  readonly operands: readonly number[];
  /** By the class that takes a result, or -1 for the usual: the latency through a bypass. */
  readonly bypasses: readonly number[];
}

export interface ItineraryInfo {
  readonly name: string;
  readonly cpus: readonly string[];
  readonly issueWidth: number;
  /** Without them nothing waits, and an instruction that comes too soon reads an old value. */
  readonly interlocks: boolean;
  readonly outOfOrder: boolean;
  readonly units: readonly string[];
  /** By opcode, less `FIRST_TARGET_OPCODE`. */
  readonly timings: readonly (Timing | undefined)[];
}

export const UNTIMED: Timing = { id: -1, latency: 1, stages: [], operands: [], bypasses: [] };

/** Whether a CPU issues several instructions at once, but only those that it is given in a row. Order then matters everywhere. */
export function isWide({ issueWidth, outOfOrder }: ItineraryInfo): boolean {
  return issueWidth > 1 && !outOfOrder;
}

/** Whether nothing is left of an instruction in the cycle after it. */
export function isInstant({ latency, stages, operands }: Timing): boolean {
  return Math.max(latency, ...operands) <= 1 && stages.reduce((sum, { cycles }) => sum + cycles, 0) <= 1;
}

function given(cycles: readonly number[], index: number, usual: number): number {
  return index >= 0 && index < cycles.length && cycles[index] >= 0 ? cycles[index] : usual;
}

/** `position` is that of an operand, or -1 for a register that the instruction names itself. */
export function latencyOf(timing: Timing, position: number): number {
  return given(timing.operands, position, timing.latency);
}

/** The cycles from the issue of `from` until `to` may issue, if it reads a result that has `latency`. */
export function delayBetween(from: Timing, latency: number, to: Timing, position: number): number {
  return Math.min(latency, given(from.bypasses, to.id, latency)) - given(to.operands, position, 0);
}

/** A place is whatever holds results: a unit of a register, or a value. */
export class Pipeline {
  /** The cycle in which the last instruction issued. */
  cycle = 0;
  /** The first cycle in which every result is there and every unit is free. */
  finished = 0;
  /** For each stage of the last instruction, the unit that it took. */
  readonly taken: number[] = [];
  private issued = 0;
  private readonly freeAt = new Float64Array(32);
  /** By place, of the last write. */
  private writtenAt = new Float64Array(0);
  private latencies = new Int32Array(0);
  private readonly writers: (Timing | undefined)[] = [];

  constructor(private readonly itinerary: ItineraryInfo) {}

  reset(): void {
    this.cycle = this.issued = this.finished = this.writers.length = 0;
    this.freeAt.fill(0);
  }

  /** The first cycle in which an instruction that reads the place could issue. */
  readable(place: number, reader: Timing, position: number): number {
    const writer = place < this.writers.length ? this.writers[place] : undefined;
    return writer === undefined
      ? 0
      : this.writtenAt[place] + delayBetween(writer, this.latencies[place], reader, position);
  }

  /** The same for one that writes it. With interlocks a later result always wins. */
  writable(place: number, writer: Timing, position: number): number {
    if (this.itinerary.interlocks || place >= this.writers.length || this.writers[place] === undefined)
      return 0;
    return this.writtenAt[place] + this.latencies[place] - latencyOf(writer, position) + 1;
  }

  /** Notes a result of the last instruction. */
  write(place: number, writer: Timing, position: number): void {
    if (place >= this.latencies.length) {
      this.latencies = withRoom(this.latencies, place + 1);
      this.writtenAt = withRoom(this.writtenAt, place + 1);
    }
    while (this.writers.length <= place) this.writers.push(undefined);
    this.writers[place] = writer;
    this.writtenAt[place] = this.cycle;
    this.latencies[place] = latencyOf(writer, position);
    this.finished = Math.max(this.finished, this.cycle + this.latencies[place]);
  }

  /** The first cycle in which an instruction could issue, if its inputs are there from `ready` on. */
  earliest({ stages }: Timing, ready: number): number {
    let cycle = Math.max(ready, this.issued === this.itinerary.issueWidth ? this.cycle + 1 : this.cycle);
    for (let i = 0, offset = 0; i < stages.length; offset += stages[i++].cycles) {
      cycle = Math.max(cycle, this.freeAt[this.firstFree(stages[i].units)] - offset);
    }
    return cycle;
  }

  issue({ stages }: Timing, cycle: number): void {
    this.issued = cycle === this.cycle ? this.issued + 1 : 1;
    this.cycle = cycle;
    for (let i = 0; i < stages.length; i++)
      this.freeAt[(this.taken[i] = this.firstFree(stages[i].units))] = cycle += stages[i].cycles;
    this.finished = Math.max(this.finished, cycle);
  }

  private firstFree(units: number): number {
    let best = 31 - Math.clz32(units & -units);
    for (let rest = units; rest !== 0; rest &= rest - 1) {
      const unit = 31 - Math.clz32(rest & -rest);
      if (this.freeAt[unit] < this.freeAt[best]) best = unit;
    }
    return best;
  }
}
