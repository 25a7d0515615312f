/**
 * Floats that rest in memory between operations, as those of a register stack do. Elsewhere in legalization such
 * a value is the integer of its bits; an operation stores its inputs, and is then one run of loads, the operation
 * and a store, which one rule matches.
 */
import { alignmentFlag } from "../mir/flags.ts";
import { NO_OPERAND, type Operand } from "../mir/operand.ts";
import { isComparison, isConversion, Op } from "../target/operations.ts";
import { asInteger, bytesOf, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { load, store } from "./memory.ts";

export function carryOutInMemory(
  to: Builder,
  op: Op,
  type: Type,
  source: Type,
  a: Operand,
  b: Operand,
): Operand {
  const taken = isConversion(op) ? source : type;
  const places = [a, b].map((input) => (input === NO_OPERAND ? input : putAway(to, taken, input)));
  const [first, second] = places.map((place) =>
    place === NO_OPERAND ? place : to.emit(Op.Load, taken, NO_TYPE, place),
  );
  const result = to.emit(op, type, source, first, second);
  return isComparison(op) ? result : takeThroughMemory(to, type, result);
}

/** The address of a copy of `value`. */
export function putAway(to: Builder, type: Type, value: Operand): Operand {
  const [place, flags] = placeFor(to, type);
  store(to, type, value, place, flags);
  return place;
}

/** Stores a register as it is, and gives the value in its usual form. */
export function takeThroughMemory(to: Builder, type: Type, register: Operand): Operand {
  const [place, flags] = placeFor(to, type);
  to.fn.setFlags(to.perform(Op.Store, type, register, place), flags);
  return load(to, type, place, flags);
}

function placeFor(to: Builder, type: Type): [address: Operand, flags: number] {
  const bytes = bytesOf(to.roundUp(asInteger(type)));
  const alignment = Math.min(bytes, to.subtarget.abi.stackAlignment);
  return [to.literals.slot(to.fn.newSlot(bytes, alignment)), alignmentFlag(alignment)];
}
