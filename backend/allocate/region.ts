/**
 * Decides where along an interval to hold its value in one given register.
 *
 * The interval is cut into segments, one for each stretch within a block. Going backwards gives each
 * segment's need: the chance that a value held at its start is used before something else takes the
 * register. Going forwards, a segment is entered holding the value if loading it on the edges that lack it
 * costs less than loading it on demand.
 */
import { IntList, withRoom } from "../columns.ts";
import type { Block } from "../mir/operand.ts";
import { STEPS_PER_BLOCK } from "./budget.ts";
import type { Interval } from "./intervals.ts";
import type { Allocation } from "./state.ts";
import { useFrom, useTo, type Use } from "./uses.ts";

const NO_SEGMENT = -1;
/** One sweep to reach the loops' back edges, and one to use what it found there. */
const SWEEPS = 2;

export class Region {
  private file = 0;
  private uses = new IntList<Use>();
  // By segment:
  private readonly blocks = new IntList<Block>();
  private readonly froms = new IntList();
  private readonly tos = new IntList();
  /** Where its uses start in `uses`; one more entry closes the last. */
  private readonly firstUses = new IntList();
  private readonly busy = new IntList();
  /** Its uses before `headEnds` precede every conflict, and those from `tailStarts` follow every one. */
  private headEnds = new Int32Array(0);
  private tailStarts = new Int32Array(0);
  private needs = new Float64Array(0);
  private needsAtExit = new Float64Array(0);
  private heldAtEntry = new Uint8Array(0);
  private heldAtExit = new Uint8Array(0);
  // By block: the segment that it starts or ends with, valid if that segment agrees.
  private entering = new Int32Array(0);
  private leaving = new Int32Array(0);

  constructor(private readonly state: Allocation) {}

  cut(interval: Interval, uses: IntList<Use>): void {
    const { intervals, numbering, occupancy, fn } = this.state;
    this.file = this.state.fileOf(interval);
    this.uses = uses;
    this.blocks.length = this.froms.length = this.tos.length = this.firstUses.length = this.busy.length = 0;
    this.entering = withRoom(this.entering, fn.blockCount);
    this.leaving = withRoom(this.leaving, fn.blockCount);
    const allowed = this.state.allowed(interval);
    let use = 0;
    for (let i = 0; i < intervals.rangeCount(interval); i++) {
      for (let from = intervals.from(interval, i); from < intervals.to(interval, i);) {
        const block = numbering.blockAt(from);
        const to = Math.min(intervals.to(interval, i), numbering.end(block));
        if (from === numbering.start(block)) this.entering[block] = this.blocks.length;
        this.leaving[block] = this.blocks.length;
        this.blocks.push(block);
        this.froms.push(from);
        this.tos.push(to);
        this.busy.push(occupancy.busyIn(this.file, from, to, allowed));
        this.firstUses.push(use);
        while (use < uses.length && useFrom(uses.at(use)) < to) use++;
        from = to;
      }
    }
    this.firstUses.push(use);
    this.state.budget.spend(STEPS_PER_BLOCK * this.blocks.length);
  }

  /** Sets `costs[bit]` to how often the segments run in which that unit is taken. */
  weighConflicts(costs: Float64Array): void {
    costs.fill(0);
    for (let segment = 0; segment < this.blocks.length; segment++) {
      const frequency = this.state.frequencies.ofBlock(this.blocks.at(segment));
      for (let units = this.busy.at(segment); units !== 0; units &= units - 1) {
        costs[31 - Math.clz32(units & -units)] += frequency;
      }
    }
  }

  /** Gives `piece` the ranges in which to hold the value in the units `mask`, and lists the uses outside them. */
  grow(mask: number, piece: Interval, leftOver: IntList<Use>): void {
    const count = this.blocks.length;
    this.headEnds = withRoom(this.headEnds, count);
    this.tailStarts = withRoom(this.tailStarts, count);
    this.needs = withRoom(this.needs, count);
    this.needsAtExit = withRoom(this.needsAtExit, count);
    this.heldAtEntry = withRoom(this.heldAtEntry, count);
    this.heldAtExit = withRoom(this.heldAtExit, count);
    for (let segment = 0; segment < count; segment++) this.findConflicts(segment, mask);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let segment = count - 1; segment >= 0; segment--) this.updateNeed(segment, mask);
    }
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let segment = 0; segment < count; segment++) this.updateHolding(segment, mask);
    }
    leftOver.clear();
    for (let segment = 0; segment < count; segment++) this.cover(segment, mask, piece, leftOver);
  }

  private isClear(segment: number, mask: number): boolean {
    return (this.busy.at(segment) & mask) === 0;
  }

  private segmentEntering(block: Block): number {
    const segment = this.entering[block];
    const valid =
      segment < this.blocks.length && this.froms.at(segment) === this.state.numbering.start(block);
    return valid ? segment : NO_SEGMENT;
  }

  private segmentLeaving(block: Block): number {
    const segment = this.leaving[block];
    const valid = segment < this.blocks.length && this.tos.at(segment) === this.state.numbering.end(block);
    return valid ? segment : NO_SEGMENT;
  }

  private findConflicts(segment: number, mask: number): void {
    const { uses, file } = this;
    const { occupancy } = this.state;
    let head = this.firstUses.at(segment);
    let tail = this.firstUses.at(segment + 1);
    if (this.isClear(segment, mask)) head = tail;
    else {
      let first = this.froms.at(segment);
      let last = this.tos.at(segment) - 1;
      while ((occupancy.busyAt(file, first) & mask) === 0) first++;
      while ((occupancy.busyAt(file, last) & mask) === 0) last--;
      while (head < tail && useTo(uses.at(head)) <= first) head++;
      while (tail > head && useFrom(uses.at(tail - 1)) > last) tail--;
    }
    this.headEnds[segment] = head;
    this.tailStarts[segment] = tail;
    this.needs[segment] = head > this.firstUses.at(segment) ? 1 : 0;
    this.heldAtExit[segment] = this.isClear(segment, mask) || tail < this.firstUses.at(segment + 1) ? 1 : 0;
  }

  private updateNeed(segment: number, mask: number): void {
    const { graph, frequencies } = this.state;
    const block = this.blocks.at(segment);
    let need = 0;
    if (this.segmentLeaving(block) === segment) {
      for (let edge = graph.firstOut(block); edge < graph.endOut(block); edge++) {
        const next = this.segmentEntering(graph.target(edge));
        if (next !== NO_SEGMENT) need += frequencies.chance(edge) * this.needs[next];
      }
    }
    this.needsAtExit[segment] = need;
    if (this.isClear(segment, mask) && this.headEnds[segment] === this.firstUses.at(segment))
      this.needs[segment] = need;
  }

  private updateHolding(segment: number, mask: number): void {
    const { graph, frequencies } = this.state;
    const block = this.blocks.at(segment);
    let held = this.needs[segment] > 0 && this.segmentEntering(block) === segment;
    if (held) {
      let loads = 0;
      for (let i = 0; i < graph.predecessorCount(block); i++) {
        const before = this.segmentLeaving(graph.predecessor(block, i));
        if (before !== NO_SEGMENT && this.heldAtExit[before] === 0)
          loads += frequencies.ofEdge(graph.edgeInto(block, i));
      }
      held = loads < 0.9 * frequencies.ofBlock(block) * this.needs[segment];
    }
    this.heldAtEntry[segment] = held ? 1 : 0;
    const end = this.firstUses.at(segment + 1);
    const available = this.isClear(segment, mask)
      ? held || this.firstUses.at(segment) < end
      : this.tailStarts[segment] < end;
    this.heldAtExit[segment] = available && this.needsAtExit[segment] > 0 ? 1 : 0;
  }

  private cover(segment: number, mask: number, piece: Interval, leftOver: IntList<Use>): void {
    const first = this.firstUses.at(segment);
    const end = this.firstUses.at(segment + 1);
    const entered = this.heldAtEntry[segment] !== 0;
    const left = this.heldAtExit[segment] !== 0;
    if (this.isClear(segment, mask)) return this.hold(segment, piece, first, end, entered, left);
    this.hold(segment, piece, first, this.headEnds[segment], entered, false);
    for (let use = this.headEnds[segment]; use < this.tailStarts[segment]; use++)
      leftOver.push(this.uses.at(use));
    this.hold(segment, piece, this.tailStarts[segment], end, false, left);
  }

  /** Holds the value over some uses of a segment, and perhaps from its start or to its end. */
  private hold(
    segment: number,
    piece: Interval,
    first: number,
    end: number,
    fromStart: boolean,
    toEnd: boolean,
  ): void {
    const { uses, state } = this;
    if (first === end && !(fromStart && toEnd)) return;
    const from = fromStart ? this.froms.at(segment) : useFrom(uses.at(first));
    state.intervals.append(piece, from, toEnd ? this.tos.at(segment) : useTo(uses.at(end - 1)));
    for (let use = first; use < end; use++) state.count(piece, uses.at(use));
  }
}
