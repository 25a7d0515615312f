/**
 * Intervals: sorted, disjoint ranges of positions that want one register. Interval `v` starts out as the
 * life of value `v`. Coalescing merges some into a bundle; splitting cuts a bundle into pieces.
 */
import { filled, withRoom } from "../columns.ts";
import { NO_REGISTER, type Register } from "../mir/operand.ts";

export type Interval = number;
export const NO_INTERVAL = -1;

export class Intervals {
  count = 0;
  /** The value whose interval holds the whole bundle; a union-find forest until coalescing ends. */
  bundles = new Int32Array(0);
  /** The next value of the same bundle, in a ring. */
  nextMembers = new Int32Array(0);
  classes = new Int32Array(0);
  /** How often its instructions run, summed. */
  weights = new Float64Array(0);
  /** A register to or from which it is copied, and how often. */
  hints = new Int32Array(0);
  hintWeights = new Float64Array(0);
  registers = new Int32Array(0);
  /** How many splits made it. */
  depths = new Uint8Array(0);
  private starts = new Int32Array(0);
  private counts = new Int32Array(0);
  private rooms = new Int32Array(0);
  private pool = new Int32Array(0);
  private poolLength = 0;

  reset(valueCount: number): void {
    this.count = this.poolLength = 0;
    this.reserve(valueCount);
    this.count = valueCount;
    this.counts = filled(this.counts, valueCount, 0);
    this.weights.fill(0, 0, valueCount);
    this.hintWeights.fill(0, 0, valueCount);
    this.depths.fill(0, 0, valueCount);
    this.hints.fill(NO_REGISTER, 0, valueCount);
    this.registers.fill(NO_REGISTER, 0, valueCount);
    for (let value = 0; value < valueCount; value++) this.bundles[value] = this.nextMembers[value] = value;
  }

  /** An empty piece of the bundle that `parent` belongs to. */
  newPiece(parent: Interval): Interval {
    const piece = this.count++;
    if (piece >= this.bundles.length) this.reserve(this.count);
    this.bundles[piece] = this.bundles[parent];
    this.classes[piece] = this.classes[parent];
    this.depths[piece] = this.depths[parent] + 1;
    this.counts[piece] = this.weights[piece] = this.hintWeights[piece] = 0;
    this.hints[piece] = this.registers[piece] = NO_REGISTER;
    return piece;
  }

  rangeCount(interval: Interval): number {
    return this.counts[interval];
  }

  from(interval: Interval, range: number): number {
    return this.pool[this.starts[interval] + 2 * range];
  }

  to(interval: Interval, range: number): number {
    return this.pool[this.starts[interval] + 2 * range + 1];
  }

  end(interval: Interval): number {
    return this.to(interval, this.counts[interval] - 1);
  }

  size(interval: Interval): number {
    let size = 0;
    for (let i = 0; i < this.counts[interval]; i++) size += this.to(interval, i) - this.from(interval, i);
    return size;
  }

  suggest(interval: Interval, register: Register, weight: number): void {
    if (register === this.hints[interval]) this.hintWeights[interval] += weight;
    else if (weight > this.hintWeights[interval]) {
      this.hints[interval] = register;
      this.hintWeights[interval] = weight;
    }
  }

  /** Adds a range after the others. No other interval may have been given one since this was begun. */
  append(interval: Interval, from: number, to: number): void {
    if (this.counts[interval] === 0) this.starts[interval] = this.poolLength;
    else if (this.pool[this.poolLength - 1] >= from) {
      this.pool[this.poolLength - 1] = to;
      return;
    }
    if (this.poolLength + 2 > this.pool.length) this.pool = withRoom(this.pool, this.poolLength + 2);
    this.pool[this.poolLength++] = from;
    this.pool[this.poolLength++] = to;
    this.rooms[interval] = ++this.counts[interval];
  }

  /** The first range that ends after `position`, or the number of ranges. */
  rangeAfter(interval: Interval, position: number): number {
    let low = 0;
    for (let high = this.counts[interval]; low < high;) {
      const middle = (low + high) >> 1;
      if (this.to(interval, middle) > position) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  overlaps(large: Interval, small: Interval): boolean {
    for (let i = 0; i < this.counts[small]; i++) {
      const next = this.rangeAfter(large, this.from(small, i));
      if (next < this.counts[large] && this.from(large, next) < this.to(small, i)) return true;
    }
    return false;
  }

  /** Moves the ranges of `other`, none of which overlaps one of `into`, over to `into`. */
  absorb(into: Interval, other: Interval): void {
    const total = this.counts[into] + this.counts[other];
    if (total > this.rooms[into]) this.relocate(into, total * 2);
    const { pool } = this;
    const start = this.starts[into];
    const otherStart = this.starts[other];
    let mine = start + 2 * this.counts[into];
    let out = start + 2 * total;
    for (let theirs = otherStart + 2 * this.counts[other]; theirs > otherStart; out -= 2) {
      const taken = mine > start && pool[mine - 2] > pool[theirs - 2] ? (mine -= 2) : (theirs -= 2);
      pool[out - 1] = pool[taken + 1];
      pool[out - 2] = pool[taken];
    }
    // Ranges that now touch become one. Those before `out` have not moved.
    let kept = Math.max(out, start + 2);
    for (let next = kept; next < start + 2 * total; next += 2) {
      if (pool[kept - 1] !== pool[next]) {
        pool[kept] = pool[next];
        kept += 2;
      }
      pool[kept - 1] = pool[next + 1];
    }
    this.counts[into] = (kept - start) / 2;
    this.counts[other] = 0;
  }

  private relocate(interval: Interval, room: number): void {
    this.pool = withRoom(this.pool, this.poolLength + 2 * room);
    const start = this.starts[interval];
    for (let i = 0; i < 2 * this.counts[interval]; i++) this.pool[this.poolLength + i] = this.pool[start + i];
    this.starts[interval] = this.poolLength;
    this.rooms[interval] = room;
    this.poolLength += 2 * room;
  }

  private reserve(count: number): void {
    this.bundles = withRoom(this.bundles, count);
    this.nextMembers = withRoom(this.nextMembers, count);
    this.classes = withRoom(this.classes, count);
    this.weights = withRoom(this.weights, count);
    this.hints = withRoom(this.hints, count);
    this.hintWeights = withRoom(this.hintWeights, count);
    this.registers = withRoom(this.registers, count);
    this.depths = withRoom(this.depths, count);
    this.starts = withRoom(this.starts, count);
    this.counts = withRoom(this.counts, count);
    this.rooms = withRoom(this.rooms, count);
  }
}
