/** Collects the allocator's moves by place, then puts each set in the code, splitting an edge where it must. */
import { conditionalBranch, Detours, firstTerminator, type Edge } from "../analysis/graph.ts";
import { Flag } from "../mir/flags.ts";
import { Cursor } from "../mir/cursor.ts";
import { isRegister, NO_INST, registerOf, type Block, type Register } from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import type { Type } from "../target/types.ts";
import { MoveSequencer, type FindFree, type Move } from "./moves.ts";
import type { Allocation } from "./state.ts";

/** The moves at one place happen at once. An odd place follows the even one below it. */
export type Place = number;

/** Ahead of the instruction at `position`: with the other moves if that is even, and after them if odd. */
export function before(position: number): Place {
  return position;
}

export function onEdge(edge: Edge): Place {
  return ~edge * 2;
}

export function afterMovesOn(edge: Edge): Place {
  return onEdge(edge) + 1;
}

export class Placement {
  private readonly places = new Map<number, readonly [Move[], Move[]]>();
  private readonly hoistedInto = new Set<Block>();
  private readonly detours: Detours;
  private readonly cursor: Cursor;
  private readonly sequencer: MoveSequencer;

  constructor(private readonly state: Allocation) {
    this.detours = new Detours(state.fn);
    this.cursor = new Cursor(state.fn);
    this.sequencer = new MoveSequencer(state.context, this.cursor);
  }

  add(place: Place, move: Move): void {
    let sets = this.places.get(place >> 1);
    if (sets === undefined) this.places.set(place >> 1, (sets = [[], []]));
    sets[place & 1].push(move);
  }

  insertAll(): void {
    const { places, cursor, sequencer } = this;
    if (places.size === 0) return;
    sequencer.reset();
    this.hoistedInto.clear();
    places.forEach((sets, key) => {
      if (key < 0) return;
      cursor.moveBefore(this.state.numbering.instAt(key * 2));
      this.emit(sets, () => undefined);
    });
    places.forEach((sets, key) => {
      if (key >= 0) return;
      this.goToEdge(~key, sets[1].length === 0 ? sets[0] : undefined);
      this.emit(sets, (type) => this.freeRegister(type, ~key));
    });
    this.detours.apply();
    places.clear();
  }

  private emit(sets: readonly [Move[], Move[]], findFree: FindFree): void {
    this.sequencer.emit(sets[0], findFree);
    this.sequencer.emit(sets[1], findFree);
  }

  private goToEdge(edge: Edge, hoistable: readonly Move[] | undefined): void {
    const { fn, graph } = this.state;
    const { cursor } = this;
    const from = graph.source(edge);
    const to = graph.target(edge);
    const branch = conditionalBranch(fn, from);
    if (fn.opcode(fn.last(from)) === Op.Jump && branch === NO_INST) cursor.moveBefore(fn.last(from));
    else if (graph.predecessorCount(to) === 1) cursor.moveToStart(to);
    else if (branch !== NO_INST && hoistable !== undefined && this.hoist(edge, hoistable))
      cursor.moveBefore(firstTerminator(fn, from));
    else cursor.moveBefore(fn.last(this.splitEdge(from, to)));
  }

  /** Whether an edge's moves should run ahead of the branch, where they may write only unused registers. */
  private hoist(edge: Edge, moves: readonly Move[]): boolean {
    const { graph, numbering, files, occupancy, frequencies, context } = this.state;
    const from = graph.source(edge);
    // A block of its own would cost the moves and a jump, on this edge alone.
    const pays =
      context.subtarget.optimiseForSize || frequencies.chance(edge) * (moves.length + 2) >= moves.length;
    // Ahead of a loop, such a block falls through.
    const to = graph.target(edge);
    const entersLoop =
      graph.predecessorCount(to) === 2 &&
      context.flow.loops().loopOf(to) === to &&
      graph.rank(from) < graph.rank(to);
    // Where many ways meet, their blocks of moves come to be shared.
    const isShared = graph.predecessorCount(to) > 3 && frequencies.chance(edge) < 0.5;
    if (!pays || entersLoop || isShared || this.hoistedInto.has(from)) return false;
    const end = numbering.end(from);
    let start = end - 4;
    while (this.state.fn.flags(numbering.instAt(start)) & Flag.Glued) start -= 2;
    for (const { target } of moves) {
      if (!isRegister(target)) return false;
      const register = registerOf(target);
      if (occupancy.busyIn(files.fileOfRegister[register], start, end, files.maskOfRegister[register]) !== 0)
        return false;
    }
    this.hoistedInto.add(from);
    return true;
  }

  private splitEdge(from: Block, to: Block): Block {
    const { fn } = this.state;
    const middle = fn.newBlock();
    fn.layout.push(middle);
    this.cursor.moveToEnd(middle);
    this.cursor.jump(to);
    this.detours.add(from, to, middle);
    return middle;
  }

  private freeRegister(type: Type, edge: Edge): Register | undefined {
    const { files, occupancy, context, numbering, graph } = this.state;
    const registerClass = context.subtarget.classFor(type);
    const file = files.fileOfClass[registerClass];
    const taken =
      occupancy.busyAt(file, numbering.end(graph.source(edge)) - 1) |
      occupancy.busyAt(file, numbering.start(graph.target(edge))) |
      files.preserved[file];
    return files.order[registerClass].find((register) => (files.maskOfRegister[register] & taken) === 0);
  }
}
