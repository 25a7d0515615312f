/**
 * Which register units are taken at each position, as one mask for each file. One sweep over an interval
 * finds all the registers that are free throughout it. Filling a register costs its length, and no two
 * intervals fill the same cell, so the total stays linear.
 */
import { filled } from "../columns.ts";
import type { Budget } from "./budget.ts";
import type { RegisterFiles } from "./files.ts";
import type { Interval, Intervals } from "./intervals.ts";

export class Occupancy {
  /** Units that the code names outright, or that a call overwrites. */
  private fixed = new Int32Array(0);
  /** The same, and those given to intervals. */
  private busy = new Int32Array(0);
  private owners = new Int32Array(0);
  private firstUnits: readonly number[] = [];
  private limit = 0;

  constructor(
    private readonly intervals: Intervals,
    private readonly budget: Budget,
  ) {}

  reset({ count, firstUnits }: RegisterFiles, limit: number): void {
    this.limit = limit;
    this.firstUnits = firstUnits;
    this.fixed = filled(this.fixed, count * limit, 0);
    this.busy = filled(this.busy, count * limit, 0);
    // What it holds is not kept, and the rows of registers that go unused are never touched.
    if (this.owners.length < firstUnits[count] * limit)
      this.owners = new Int32Array(2 * firstUnits[count] * limit);
  }

  fix(file: number, position: number, mask: number): void {
    this.busy[file * this.limit + position] = this.fixed[file * this.limit + position] = mask;
  }

  busyAt(file: number, position: number): number {
    return this.busy[file * this.limit + position];
  }

  /** Those of the units in `wanted` that are taken somewhere in a range. */
  busyIn(file: number, from: number, to: number, wanted: number): number {
    let mask = 0;
    const base = file * this.limit;
    let at = from;
    for (; at < to && mask !== wanted; at++) mask |= this.busy[base + at] & wanted;
    this.budget.spend(at - from);
    return mask;
  }

  /** Those of the units in `wanted` that nothing holds during the interval. */
  free(file: number, interval: Interval, wanted: number): number {
    return this.clearIn(this.busy, file, interval, wanted);
  }

  /** Those that only other intervals hold. */
  unfixed(file: number, interval: Interval, wanted: number): number {
    return this.clearIn(this.fixed, file, interval, wanted);
  }

  private clearIn(masks: Int32Array, file: number, interval: Interval, wanted: number): number {
    const { intervals } = this;
    const base = file * this.limit;
    for (let i = 0, count = intervals.rangeCount(interval); i < count && wanted !== 0; i++) {
      const start = base + intervals.from(interval, i);
      let at = start;
      for (const end = base + intervals.to(interval, i); at < end && wanted !== 0; at++) wanted &= ~masks[at];
      this.budget.spend(at - start);
    }
    return wanted;
  }

  /** The interval that holds the lowest unit of `mask`, which must be busy and not fixed. */
  owner(file: number, position: number, mask: number): Interval {
    return this.owners[this.row(file, mask) + position];
  }

  take(file: number, interval: Interval, mask: number): void {
    const { intervals, busy, owners } = this;
    const base = file * this.limit;
    for (let units = mask; units !== 0; units &= units - 1) {
      const row = this.row(file, units);
      for (let i = 0, count = intervals.rangeCount(interval); i < count; i++) {
        for (let at = intervals.from(interval, i), end = intervals.to(interval, i); at < end; at++) {
          busy[base + at] |= mask;
          owners[row + at] = interval;
        }
      }
    }
  }

  release(file: number, interval: Interval, mask: number): void {
    const { intervals, busy } = this;
    const base = file * this.limit;
    for (let i = 0, count = intervals.rangeCount(interval); i < count; i++) {
      for (
        let at = base + intervals.from(interval, i), end = base + intervals.to(interval, i);
        at < end;
        at++
      )
        busy[at] &= ~mask;
    }
  }

  private row(file: number, mask: number): number {
    return (this.firstUnits[file] + 31 - Math.clz32(mask & -mask)) * this.limit;
  }
}
