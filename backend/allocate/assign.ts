/**
 * Gives each interval a register, in the manner of LLVM's greedy allocator: long intervals first, then short
 * ones in the gaps. One that finds no register evicts intervals that are used less densely; failing that it
 * waits until all others have had a turn, and is then split.
 */
import { IntList, WeightOrder, withRoom } from "../columns.ts";
import { NO_OPERAND, NO_REGISTER, type Register } from "../mir/operand.ts";
import { NO_INTERVAL, type Interval } from "./intervals.ts";
import type { Liveness } from "./liveness.ts";
import { SAVE_COST, Splitter, UNSPLITTABLE } from "./split.ts";
import type { Allocation } from "./state.ts";

/** Added to an interval's size, so that among short ones the count of uses decides. */
const SIZE_BIAS = 32;
/** Looking for victims costs an interval's length for each register, and a long one seldom finds any. */
const MAX_EVICTING_SIZE = 2048;

export class Assigner {
  /** Intervals that wait for their next turn; complemented for a new piece, which may still evict. */
  private readonly waiting = new IntList<Interval>();
  private readonly unhinted = new IntList<Interval>();
  private readonly globals = new WeightOrder();
  private readonly splitter: Splitter;
  /** Worked out when first needed, and negative until then. */
  private densities = new Float64Array(0);
  private knownDensities = 0;

  constructor(
    private readonly state: Allocation,
    private readonly liveness: Liveness,
  ) {
    this.splitter = new Splitter(state, (piece) => this.waiting.push(~piece));
  }

  run(): void {
    const { intervals, numbering, fn } = this.state;
    const { unhinted, globals, waiting } = this;
    this.knownDensities = 0;
    waiting.clear();
    unhinted.clear();
    globals.clear();
    for (let value = 0; value < fn.valueCount; value++) {
      if (intervals.rangeCount(value) === 0) continue;
      if (numbering.blockAt(intervals.from(value, 0)) !== numbering.blockAt(intervals.end(value) - 1)) {
        globals.add(value, intervals.size(value));
      } else if (!this.takeHint(value)) unhinted.push(value);
    }
    globals.sort();
    const firstGlobal = unhinted.length;
    for (let i = 0; i < globals.length; i++) if (!this.takeHint(globals.at(i))) unhinted.push(globals.at(i));
    for (let i = firstGlobal; i < unhinted.length; i++) this.firstTurn(unhinted.at(i));
    for (let i = 0; i < firstGlobal; i++) this.firstTurn(unhinted.at(i));
    for (let i = 0; i < waiting.length; i++) {
      if (waiting.at(i) < 0) this.firstTurn(~waiting.at(i));
      else this.lastTurn(waiting.at(i));
    }
  }

  private takeHint(interval: Interval): boolean {
    const { state } = this;
    const hint = state.intervals.hints[interval] as Register;
    if (hint === NO_REGISTER || state.files.fileOfRegister[hint] !== state.fileOf(interval)) return false;
    if (!state.mayFollow(interval)) return false;
    const mask = state.files.maskOfRegister[hint];
    if (state.occupancy.free(state.fileOf(interval), interval, mask & state.allowed(interval)) !== mask)
      return false;
    if (!state.context.subtarget.contains(state.intervals.classes[interval], hint)) return false;
    state.assign(interval, hint);
    return true;
  }

  private firstTurn(interval: Interval): void {
    if (!this.takeFree(interval) && !this.evictFor(interval)) this.waiting.push(interval);
  }

  private lastTurn(interval: Interval): void {
    const { state } = this;
    if (this.takeFree(interval)) return;
    if (state.intervals.depths[interval] === UNSPLITTABLE) {
      state.fn.currentOrigin = state.fn.origin(state.numbering.instAt(state.intervals.end(interval) - 1));
      state.context.unsupported("an instruction here needs more registers at once than its classes have");
    }
    this.splitter.split(interval);
  }

  private takeFree(interval: Interval): boolean {
    const { state } = this;
    if (this.takeHint(interval)) return true;
    if (!state.mayFollow(interval)) return false;
    const file = state.fileOf(interval);
    const free = state.occupancy.free(file, interval, state.allowed(interval));
    if (free === 0) return false;
    let register = this.firstWithin(interval, free & ~state.untouched[file]);
    if (register === NO_REGISTER && this.deservesSave(interval)) register = this.firstWithin(interval, free);
    if (register === NO_REGISTER) return false;
    state.assign(interval, register);
    return true;
  }

  private firstWithin(interval: Interval, units: number): Register {
    const { files, intervals } = this.state;
    const order = files.order[intervals.classes[interval]];
    for (let i = 0; units !== 0 && i < order.length; i++) {
      if ((files.maskOfRegister[order[i]] & ~units) === 0) return order[i];
    }
    return NO_REGISTER;
  }

  /** Whether saving one more preserved register costs less than keeping the interval in memory across calls. */
  private deservesSave(interval: Interval): boolean {
    const { state } = this;
    const { intervals, context } = state;
    if (intervals.depths[interval] > 0)
      return intervals.depths[interval] === UNSPLITTABLE || intervals.weights[interval] > SAVE_COST;
    const { callsBefore } = this.liveness;
    let calls = 0;
    for (let i = 0; i < intervals.rangeCount(interval); i++) {
      calls += callsBefore[intervals.to(interval, i) >> 1] - callsBefore[intervals.from(interval, i) >> 1];
    }
    const reloadOnly = state.literalOf(interval) !== NO_OPERAND;
    if (calls === 0 || (context.subtarget.optimiseForSize && !reloadOnly)) return true;
    return Math.min(intervals.weights[interval], 2 * calls) > (reloadOnly ? 2 * SAVE_COST : SAVE_COST / 2);
  }

  private density(interval: Interval): number {
    const { state } = this;
    const { intervals } = state;
    if (interval >= this.knownDensities) {
      this.densities = withRoom(this.densities, intervals.count);
      this.densities.fill(-1, this.knownDensities, (this.knownDensities = intervals.count));
    }
    if (this.densities[interval] < 0) {
      const discount = state.literalOf(intervals.bundles[interval]) === NO_OPERAND ? 1 : 0.5;
      const density = (discount * intervals.weights[interval]) / (intervals.size(interval) + SIZE_BIAS);
      this.densities[interval] = intervals.depths[interval] === UNSPLITTABLE ? Infinity : density;
    }
    return this.densities[interval];
  }

  private evictFor(interval: Interval): boolean {
    const { state } = this;
    const { files, intervals, occupancy } = state;
    const file = state.fileOf(interval);
    if (intervals.size(interval) > MAX_EVICTING_SIZE || !state.mayFollow(interval)) return false;
    const candidates = occupancy.unfixed(file, interval, state.allowed(interval) & ~state.untouched[file]);
    let best = NO_REGISTER;
    let limit = candidates === 0 ? 0 : this.density(interval);
    const order = files.order[intervals.classes[interval]];
    for (let i = 0; i < order.length && limit > 0; i++) {
      const mask = files.maskOfRegister[order[i]];
      const densest = (mask & ~candidates) === 0 ? this.visitHolders(interval, mask, limit, false) : Infinity;
      if (densest >= limit) continue;
      best = order[i];
      limit = densest;
    }
    if (best === NO_REGISTER) return false;
    this.visitHolders(interval, files.maskOfRegister[best], Infinity, true);
    state.assign(interval, best);
    return true;
  }

  /** The greatest density among the intervals that hold `mask` during `interval`; stops on reaching `limit`. */
  private visitHolders(interval: Interval, mask: number, limit: number, evict: boolean): number {
    const { intervals, occupancy, files } = this.state;
    const file = this.state.fileOf(interval);
    let densest = 0;
    let last = NO_INTERVAL;
    for (let i = 0; i < intervals.rangeCount(interval); i++) {
      for (let at = intervals.from(interval, i), end = intervals.to(interval, i); at < end; at++) {
        for (let units = occupancy.busyAt(file, at) & mask; units !== 0; units &= units - 1) {
          const holder = occupancy.owner(file, at, units);
          if (holder === last || intervals.registers[holder] === NO_REGISTER) continue;
          last = holder;
          if ((densest = Math.max(densest, this.density(holder))) >= limit) return densest;
          if (!evict) continue;
          occupancy.release(file, holder, files.maskOfRegister[intervals.registers[holder]]);
          intervals.registers[holder] = NO_REGISTER;
          this.waiting.push(holder);
        }
      }
    }
    return densest;
  }
}
