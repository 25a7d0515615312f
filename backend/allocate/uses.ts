/** The instructions that mention each value, and so need it in a register. */
import { filled, IntList } from "../columns.ts";
import type { Interval, Intervals } from "./intervals.ts";

/** An instruction's even position, times four, plus how it touches the value. */
export type Use = number;

export const READS = 1;
export const WRITES = 2;
/** Written while the inputs are still being read. */
export const WRITES_EARLY = 6;

export function makeUse(position: number, touch: number): Use {
  return position * 4 + touch;
}

/** The range in which a use needs the register. */
export function useFrom(use: Use): number {
  return ((use >> 3) << 1) + ((use & 7) === WRITES ? 1 : 0);
}

export function useTo(use: Use): number {
  return ((use >> 3) << 1) + (use & WRITES ? 2 : 1);
}

export const NO_CELL = -1;

export class Uses {
  /** Linked cells, from each value's first use to its last. */
  private firstCells = new Int32Array(0);
  private readonly cells = new IntList<Use>();
  private readonly nextCells = new IntList();
  /** For each bundle that has been asked about, its slice of `sorted`, one use for each instruction. */
  private sortedStarts = new Int32Array(0);
  private sortedEnds = new Int32Array(0);
  private readonly sorted = new IntList<Use>();

  constructor(private readonly intervals: Intervals) {}

  reset(valueCount: number): void {
    this.firstCells = filled(this.firstCells, valueCount, NO_CELL);
    this.sortedStarts = filled(this.sortedStarts, valueCount, -1);
    this.sortedEnds = filled(this.sortedEnds, valueCount, -1);
    this.cells.length = this.nextCells.length = this.sorted.length = 0;
  }

  /** Uses must be added from the last to the first. */
  prepend(value: number, use: Use): void {
    this.nextCells.push(this.firstCells[value]);
    this.firstCells[value] = this.cells.length;
    this.cells.push(use);
  }

  firstCell(value: number): number {
    return this.firstCells[value];
  }

  nextCell(cell: number): number {
    return this.nextCells.at(cell);
  }

  useIn(cell: number): Use {
    return this.cells.at(cell);
  }

  /** Fills `found` with the uses that lie within an interval, in order. */
  collect(interval: Interval, found: IntList<Use>): void {
    const { intervals, sorted } = this;
    const bundle = intervals.bundles[interval];
    if (this.sortedStarts[bundle] < 0) this.sort(bundle);
    const end = this.sortedEnds[bundle];
    let next = this.sortedStarts[bundle];
    for (let high = end; next < high;) {
      const middle = (next + high) >> 1;
      if (useFrom(sorted.at(middle)) >= intervals.from(interval, 0)) high = middle;
      else next = middle + 1;
    }
    found.clear();
    for (let i = 0; i < intervals.rangeCount(interval); i++) {
      for (; next < end && useFrom(sorted.at(next)) < intervals.to(interval, i); next++) {
        if (useFrom(sorted.at(next)) >= intervals.from(interval, i)) found.push(sorted.at(next));
      }
    }
  }

  private sort(bundle: Interval): void {
    const { sorted } = this;
    const start = (this.sortedStarts[bundle] = sorted.length);
    let member = bundle;
    do {
      for (let cell = this.firstCells[member]; cell !== NO_CELL; cell = this.nextCell(cell))
        sorted.push(this.useIn(cell));
      member = this.intervals.nextMembers[member];
    } while (member !== bundle);
    if (this.intervals.nextMembers[bundle] !== bundle) sorted.items.subarray(start, sorted.length).sort();
    let kept = start;
    for (let i = start; i < sorted.length; i++) {
      if (kept > start && sorted.at(kept - 1) >> 3 === sorted.at(i) >> 3)
        sorted.items[kept - 1] |= sorted.at(i);
      else sorted.items[kept++] = sorted.at(i);
    }
    this.sortedEnds[bundle] = sorted.length = kept;
  }
}
