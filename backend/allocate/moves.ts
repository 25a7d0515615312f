/** Puts a set of simultaneous moves in an order that overwrites nothing before it is read. */
import type { Context } from "../context.ts";
import type { Cursor } from "../mir/cursor.ts";
import {
  isRegister,
  NO_OPERAND,
  NO_REGISTER,
  type Operand,
  type Register,
  registerOf,
  registerOperand,
} from "../mir/operand.ts";
import { Op } from "../target/operations.ts";
import { bytesOf, type Type } from "../target/types.ts";

/** `target` is a register or a slot. So is `source`, unless it is `literal`. */
export interface Move {
  readonly target: Operand;
  source: Operand;
  readonly literal: boolean;
  readonly type: Type;
  /** What a slot that is the target holds. A phi's input may be kept at a wider type than the phi. */
  readonly targetType: Type;
}

/** Finds a register of a type's class that holds nothing at the place of the moves. */
export type FindFree = (type: Type) => Register | undefined;

/** Up to so many moves, comparing each pair is quicker than indexing them. */
const MAX_COMPARED = 12;

/** Whether one move writes what another reads. */
function interfere(moves: readonly Move[]): boolean {
  for (let i = 0; i < moves.length; i++) {
    for (let j = 0; j < moves.length; j++)
      if (i !== j && !moves[j].literal && moves[j].source === moves[i].target) return true;
  }
  return false;
}

export class MoveSequencer {
  /** Slots for breaking cycles and for borrowing a register, by type. */
  private readonly spare = new Map<number, Operand>();

  constructor(
    private readonly context: Context,
    private readonly cursor: Cursor,
  ) {}

  reset(): void {
    this.spare.clear();
  }

  emit(moves: readonly Move[], findFree: FindFree): void {
    if (moves.length > MAX_COMPARED || interfere(moves)) return this.untangle(moves, findFree);
    for (let i = 0; i < moves.length; i++) this.move(moves[i], findFree);
  }

  private untangle(moves: readonly Move[], findFree: FindFree): void {
    const readers = new Map<Operand, number>();
    const writers = new Map<Operand, Move>();
    for (const move of moves) {
      writers.set(move.target, move);
      if (!move.literal) readers.set(move.source, (readers.get(move.source) ?? 0) + 1);
    }
    // Each move frees its source, which may let the move into that place go next.
    const unwind = (first: Move): void => {
      for (let move: Move | undefined = first; move !== undefined && !readers.get(move.target);) {
        writers.delete(move.target);
        this.move(move, findFree);
        if (move.literal) return;
        readers.set(move.source, (readers.get(move.source) ?? 0) - 1);
        move = writers.get(move.source);
      }
    };
    for (const move of moves) if (writers.has(move.target)) unwind(move);
    // What is left are plain cycles. Setting one source aside opens each into a chain.
    for (const move of writers.values()) {
      const opened = writers.get(move.source) as Move;
      const aside = this.fitsScratch(move, writers)
        ? registerOperand(this.context.subtarget.abi.scratch)
        : this.spareSlot(move.type, 0);
      this.move({ ...move, target: aside, targetType: move.type }, findFree);
      readers.set(move.source, 0);
      move.source = aside;
      unwind(opened);
    }
  }

  /** The scratch register may be needed to reach a slot, so it serves only a cycle of registers. */
  private fitsScratch(first: Move, writers: ReadonlyMap<Operand, Move>): boolean {
    let move = first;
    if (this.context.subtarget.abi.scratch === NO_REGISTER) return false;
    do {
      if (!isRegister(move.source) || move.type !== this.context.subtarget.word) return false;
      move = writers.get(move.source) as Move;
    } while (move !== first);
    return true;
  }

  private move({ target, source, literal, type, targetType }: Move, findFree: FindFree): void {
    const { cursor } = this;
    if (isRegister(target))
      cursor.define(literal ? Op.Constant : isRegister(source) ? Op.Copy : Op.Load, type, target, source);
    else if (isRegister(source)) cursor.perform(Op.Store, targetType, source, target);
    else {
      const { subtarget } = this.context;
      const free = findFree(type);
      const via = registerOperand(free ?? subtarget.files.order[subtarget.classFor(type)][0]);
      const kept = free === undefined ? this.spareSlot(this.widest(registerOf(via), type), 1) : NO_OPERAND;
      if (kept !== NO_OPERAND) cursor.perform(Op.Store, this.widest(registerOf(via), type), via, kept);
      cursor.define(literal ? Op.Constant : Op.Load, type, via, source);
      cursor.perform(Op.Store, targetType, via, target);
      if (kept !== NO_OPERAND) cursor.define(Op.Load, this.widest(registerOf(via), type), via, kept);
    }
  }

  private widest(register: Register, type: Type): Type {
    return this.context.subtarget.widestType(register, Infinity) ?? type;
  }

  private spareSlot(type: Type, purpose: number): Operand {
    const { fn, subtarget } = this.context;
    const key = type * 2 + purpose;
    const slot =
      this.spare.get(key) ??
      fn.literals.slot(fn.newSlot(bytesOf(type), Math.min(bytesOf(type), subtarget.abi.stackAlignment)));
    this.spare.set(key, slot);
    return slot;
  }
}
