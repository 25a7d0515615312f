/**
 * Splits an interval that has no register. Between its pieces the value rests in memory.
 *
 * An interval that spans blocks first gets a region: the register that others use least along it, held
 * wherever that is expected to save more reloads than it costs. Uses outside the region are grouped into
 * short pieces within a block, and as a last resort each gets a piece of its own.
 */
import { IntList } from "../columns.ts";
import { NO_OPERAND, NO_REGISTER, type Register } from "../mir/operand.ts";
import { NO_INTERVAL, type Interval } from "./intervals.ts";
import { Region } from "./region.ts";
import type { Allocation } from "./state.ts";
import { useFrom, useTo, WRITES, type Use } from "./uses.ts";

/** The depth of a piece that serves one instruction. */
export const UNSPLITTABLE = 255;
/** What a preserved register's save and restore cost, the entry block running once. */
export const SAVE_COST = 2;

const MAX_REGION_DEPTH = 3;
const MAX_GROUP_DEPTH = 6;

export class Splitter {
  private readonly uses = new IntList<Use>();
  private readonly leftOver = new IntList<Use>();
  private readonly region: Region;
  private readonly costs = new Float64Array(32);

  constructor(
    private readonly state: Allocation,
    private readonly enqueue: (piece: Interval) => void,
  ) {
    this.region = new Region(state);
  }

  split(interval: Interval): void {
    const { state, uses, region } = this;
    const { intervals, numbering } = state;
    state.uses.collect(interval, uses);
    // A constant is loaded afresh where it is needed, so its definition needs no piece.
    if (
      uses.length > 0 &&
      uses.at(0) & WRITES &&
      state.literalOf(intervals.bundles[interval]) !== NO_OPERAND
    ) {
      uses.items.copyWithin(0, 1, uses.length--);
    }
    if (uses.length === 0) return;
    const local =
      numbering.blockAt(intervals.from(interval, 0)) === numbering.blockAt(intervals.end(interval) - 1);
    const isDeep = intervals.depths[interval] >= MAX_REGION_DEPTH;
    if (local || isDeep || !state.context.optimise || !state.mayFollow(interval))
      return this.group(interval, uses);

    region.cut(interval, uses);
    const register = this.leastContested(interval);
    const piece = intervals.newPiece(interval);
    region.grow(state.files.maskOfRegister[register], piece, this.leftOver);
    if (intervals.rangeCount(piece) > 0) state.assign(piece, register);
    this.group(interval, this.leftOver);
  }

  private leastContested(interval: Interval): Register {
    const { state, costs } = this;
    const { files, intervals } = state;
    const allowed = state.allowed(interval);
    this.region.weighConflicts(costs);
    let best = NO_REGISTER;
    let least = Infinity;
    for (const register of files.order[intervals.classes[interval]]) {
      const mask = files.maskOfRegister[register];
      if ((mask & ~allowed) !== 0) continue;
      let cost = costs[31 - Math.clz32(mask)];
      if ((mask & state.untouched[state.fileOf(interval)]) !== 0) cost += SAVE_COST;
      if (register === intervals.hints[interval]) cost -= intervals.hintWeights[interval] / 2;
      if (cost >= least) continue;
      best = register;
      least = cost;
    }
    return best;
  }

  /** Makes pieces of runs of uses in one block during which some register is free. */
  private group(parent: Interval, uses: IntList<Use>): void {
    const { state } = this;
    const { intervals, numbering, occupancy } = state;
    const file = state.fileOf(parent);
    const usable =
      intervals.depths[parent] < MAX_GROUP_DEPTH ? state.allowed(parent) & ~state.untouched[file] : 0;
    let piece = NO_INTERVAL;
    let free = 0;
    for (let i = 0; i < uses.length; i++) {
      const use = uses.at(i);
      if (piece !== NO_INTERVAL) {
        const end = intervals.end(piece);
        const joins =
          numbering.blockAt(end - 1) === numbering.blockAt(useFrom(use)) &&
          state.budget.allows(useTo(use) - end) &&
          intervals.to(parent, intervals.rangeAfter(parent, end - 1)) >= useTo(use) &&
          (free &= ~occupancy.busyIn(file, end, useTo(use), free)) !== 0;
        if (joins) {
          intervals.append(piece, end, useTo(use));
          intervals.depths[piece] = intervals.depths[parent] + 1;
        } else piece = NO_INTERVAL;
      }
      if (piece === NO_INTERVAL) {
        piece = intervals.newPiece(parent);
        intervals.append(piece, useFrom(use), useTo(use));
        intervals.depths[piece] = UNSPLITTABLE;
        free = usable & ~occupancy.busyIn(file, useFrom(use), useTo(use), usable);
        this.enqueue(piece);
      }
      state.count(piece, use);
    }
  }
}
