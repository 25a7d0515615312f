/**
 * A run of instructions that may be put in any order which keeps their dependences, and list scheduling of it. A
 * place is what holds a result: a value before allocation, and a unit of a register afterwards.
 */
import { IntList } from "../columns.ts";
import type { Context } from "../context.ts";
import type { Inst } from "../mir/operand.ts";
import { Trait } from "../target/compiler.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import {
  delayBetween,
  isWide,
  latencyOf,
  Pipeline,
  UNTIMED,
  type ItineraryInfo,
  type Timing,
} from "../target/timing.ts";
import { shareMemory } from "./dependence.ts";

export const MAX_REGION = 64;

export enum Use {
  Read,
  Write,
  /** It keeps its order with those that read the place, as a write would, but gives them nothing. */
  Hold,
}

/** How many registers are in use, as instructions are taken in some order. Nodes are positions in the region. */
export interface Pressure {
  allows(node: number): boolean;
  take(node: number): void;
}

const NONE = -(1 << 15);

export class Region {
  readonly insts = new IntList<Inst>();
  private readonly pipeline: Pipeline;
  private readonly timings: Timing[] = [];
  /** Triples: a place, the position of its operand, and a `Use`. `starts` indexes them by node. */
  private readonly uses = new IntList();
  private readonly starts = new Int32Array(MAX_REGION + 1);
  /** By node: a bit for each place, modulo 32, that it uses and that it does not just read. */
  private readonly used = new Int32Array(MAX_REGION);
  private readonly changed = new Int32Array(MAX_REGION);
  private readonly accesses = new Uint8Array(MAX_REGION);
  private readonly disregarded = new Int32Array(MAX_REGION);
  /** By pair: whether the second must follow the first. */
  private readonly follows = new Uint8Array(MAX_REGION * MAX_REGION);
  /** By node: how many must still come before it, or -1 once it is taken; and the longest path from it to the end. */
  private readonly waiting = new Int32Array(MAX_REGION);
  private readonly heights = new Int32Array(MAX_REGION);
  /** The nodes that may branch away; and by node, the one of those that it must follow, or -1. */
  private readonly exits = new IntList();
  private readonly ceilings = new Int32Array(MAX_REGION);

  constructor(
    private readonly context: Context,
    readonly itinerary: ItineraryInfo,
  ) {
    this.pipeline = new Pipeline(itinerary);
  }

  /** Forgets what is under way in the pipeline. */
  reset(): void {
    this.pipeline.reset();
  }

  /** Adds an instruction, of which `use` is then told each place. */
  add(inst: Inst): void {
    const node = this.insts.length;
    this.insts.push(inst);
    const opcode = this.context.fn.opcode(inst);
    const { timings } = this.itinerary;
    const index = opcode - FIRST_TARGET_OPCODE;
    this.timings[node] = (index >= 0 && index < timings.length && timings[index]) || UNTIMED;
    this.accesses[node] =
      index < 0 ? 0 : this.context.subtarget.info(opcode).traits & (Trait.Loads | Trait.Stores);
    this.used[node] = this.changed[node] = 0;
    this.ceilings[node] = -1;
    this.disregarded[node] = node;
    this.starts[node + 1] = this.uses.length;
  }

  /** Lets the last instruction pass the accesses of memory from `node` on. */
  disregardFrom(node: number): void {
    this.disregarded[this.insts.length - 1] = node;
  }

  /** Makes the last instruction a branch out of the region. Nothing sinks below it, and only what `mayPass` says rises above it. */
  markExit(): void {
    if (this.exits.length > 0) this.ceilings[this.insts.length - 1] = this.exits.at(this.exits.length - 1);
    this.exits.push(this.insts.length - 1);
  }

  /** Keeps the last instruction below an exit, unless `mayPass` says otherwise. The nearest exit is asked first. */
  holdBelow(mayPass: (exit: Inst) => boolean): void {
    const { exits, insts } = this;
    let index = exits.length - 1;
    while (index >= 0 && mayPass(insts.at(exits.at(index)))) index--;
    if (index >= 0) this.ceilings[insts.length - 1] = exits.at(index);
  }

  use(place: number, position: number, use: Use): void {
    const node = this.insts.length - 1;
    this.uses.push(place);
    this.uses.push(position);
    this.uses.push(use);
    this.starts[node + 1] = this.uses.length;
    this.used[node] |= 1 << place;
    if (use !== Use.Read) this.changed[node] |= 1 << place;
  }

  /**
   * Puts the instructions in order, ahead of `end`, and empties the region. Of those that can issue soonest, the one
   * with the longest path after it goes first; but unless the CPU `isWide`, none passes one that need not wait.
   */
  schedule(end: Inst, pressure?: Pressure): void {
    const { insts, waiting } = this;
    const { fn } = this.context;
    const count = insts.length;
    if (count === 1) {
      this.issue(0);
      pressure?.take(0);
    } else if (count > 1) {
      this.connect();
      const block = fn.parent(insts.at(count - 1));
      for (let first = 0, passed = 0; first < count;) {
        const exit = passed < this.exits.length ? this.exits.at(passed) : count;
        const node = this.choose(first, exit, pressure);
        this.issue(node);
        pressure?.take(node);
        if (node === exit) passed++;
        else {
          fn.remove(insts.at(node));
          if (exit === count) fn.insert(block, end, insts.at(node));
          else fn.insert(fn.parent(insts.at(exit)), insts.at(exit), insts.at(node));
        }
        waiting[node] = -1;
        for (let later = node + 1; later < count; later++)
          waiting[later] -= this.follows[node * MAX_REGION + later];
        while (first < count && waiting[first] < 0) first++;
      }
    }
    insts.clear();
    this.uses.clear();
    this.exits.clear();
  }

  private connect(): void {
    const { insts, waiting, heights, accesses, used, changed } = this;
    waiting.fill(0, 0, insts.length);
    for (let node = insts.length - 1; node >= 0; node--) {
      heights[node] = this.timings[node].latency;
      for (let later = node + 1; later < insts.length; later++) {
        let delay =
          (changed[node] & used[later]) | (used[node] & changed[later]) ? this.delay(node, later) : NONE;
        const bothAccess = accesses[node] !== 0 && accesses[later] !== 0 && node < this.disregarded[later];
        if (delay === NONE && bothAccess && shareMemory(this.context, insts.at(node), insts.at(later)))
          delay = 1;
        if (this.ceilings[later] === node) delay = Math.max(delay, 0);
        waiting[later] += this.follows[node * MAX_REGION + later] = Number(delay !== NONE);
        heights[node] = Math.max(heights[node], delay + heights[later]);
      }
    }
  }

  /** The cycles by which one node must follow another for the sake of their places, or `NONE` if it need not. */
  private delay(node: number, later: number): number {
    const { starts, timings } = this;
    const { items } = this.uses;
    let most = NONE;
    for (let a = starts[node]; a < starts[node + 1]; a += 3) {
      for (let b = starts[later]; b < starts[later + 1]; b += 3) {
        if (items[a] !== items[b] || (items[a + 2] === Use.Read && items[b + 2] === Use.Read)) continue;
        const flows = items[a + 2] === Use.Write && items[b + 2] === Use.Read;
        most = Math.max(
          most,
          flows
            ? delayBetween(
                timings[node],
                latencyOf(timings[node], items[a + 1]),
                timings[later],
                items[b + 1],
              )
            : 0,
        );
      }
    }
    return most;
  }

  /** `first` is the earliest node that is left, which is always allowed. Those past `exit` only fill what would be a wait. */
  private choose(first: number, exit: number, pressure: Pressure | undefined): number {
    const { waiting, heights } = this;
    let best = first;
    let soonest = this.earliest(first);
    if (!isWide(this.itinerary) && soonest === this.pipeline.earliest(UNTIMED, 0)) return first;
    for (let node = first + 1; node < this.insts.length; node++) {
      if (waiting[node] !== 0 || node === exit || pressure?.allows(node) === false) continue;
      const cycle = this.earliest(node);
      if (
        cycle > soonest ||
        (cycle === soonest && (heights[node] <= heights[best] || (node > exit && best <= exit)))
      )
        continue;
      best = node;
      soonest = cycle;
    }
    return best;
  }

  private earliest(node: number): number {
    const { items } = this.uses;
    let ready = 0;
    for (let at = this.starts[node]; at < this.starts[node + 1]; at += 3)
      if (items[at + 2] === Use.Read)
        ready = Math.max(ready, this.pipeline.readable(items[at], this.timings[node], items[at + 1]));
    return this.pipeline.earliest(this.timings[node], ready);
  }

  private issue(node: number): void {
    const { items } = this.uses;
    this.pipeline.issue(this.timings[node], this.earliest(node));
    for (let at = this.starts[node]; at < this.starts[node + 1]; at += 3)
      if (items[at + 2] === Use.Write) this.pipeline.write(items[at], this.timings[node], items[at + 1]);
  }
}
