/** Atomic operations. Those without a rule become loops around compare-and-swap, or calls to the runtime. */
import { alignmentFlag, alignmentOf, Flag } from "../mir/flags.ts";
import { ALL_ONES, NO_OPERAND, small, type Operand } from "../mir/operand.ts";
import { Extension, isOddWidth } from "../target/legalization.ts";
import { ATOMIC_UPDATES, Op } from "../target/operations.ts";
import { asInteger, bytesOf, I32, isFloat, NO_TYPE, type Type } from "../target/types.ts";
import type { Builder } from "./builder.ts";
import { load, store } from "./memory.ts";

/** `__ATOMIC_SEQ_CST` */
const SEQUENTIAL = small(5);

export function fence(to: Builder): void {
  if (to.subtarget.hasRule(Op.Fence, NO_TYPE)) to.perform(Op.Fence, NO_TYPE);
  else {
    to.calls.begin();
    to.calls.routine("__sync_synchronize", NO_TYPE);
  }
}

export function requireAtomicSize(to: Builder, type: Type, flags: number): void {
  if (isOddWidth(type) || bytesOf(type) > 16 || alignmentOf(flags) < bytesOf(type)) {
    to.context.unsupported("an atomic access must have 1, 2, 4, 8 or 16 bytes and be aligned to its size");
  }
}

export function atomicLoad(to: Builder, type: Type, address: Operand, flags: number): Operand {
  if (isFloat(type))
    return to.convert(Op.Bitcast, type, asInteger(type), atomicLoad(to, asInteger(type), address, flags));
  if (type > to.word) return callRuntime(to, "load", type, type, address, NO_OPERAND);
  if (flags & Flag.Release) fence(to);
  const value = load(to, type, address, flags | Flag.Volatile);
  if (flags & Flag.Acquire) fence(to);
  return value;
}

export function atomicStore(to: Builder, type: Type, value: Operand, address: Operand, flags: number): void {
  if (isFloat(type))
    return atomicStore(
      to,
      asInteger(type),
      to.convert(Op.Bitcast, asInteger(type), type, value),
      address,
      flags,
    );
  if (type > to.word) {
    callRuntime(to, "store", type, NO_TYPE, address, value);
    return;
  }
  if (flags & Flag.Release) fence(to);
  store(to, type, value, address, flags | Flag.Volatile);
  if (flags & Flag.Acquire) fence(to);
}

function callRuntime(
  to: Builder,
  name: string,
  type: Type,
  result: Type,
  address: Operand,
  value: Operand,
): Operand {
  const { calls } = to;
  calls.begin();
  calls.argument(to.word, address);
  if (value !== NO_OPERAND) calls.integerArgument(type, value, false);
  calls.integerArgument(to.subtarget.abi.int, SEQUENTIAL, true);
  return calls.routine(`__atomic_${name}_${bytesOf(type)}`, result);
}

/** Returns the old value. */
export function atomicUpdate(to: Builder, op: Op, type: Type, address: Operand, value: Operand): Operand {
  if (to.subtarget.hasRule(op, type)) return to.emit(op, type, NO_TYPE, address, value);
  if (op === Op.AtomicSub && to.subtarget.hasRule(Op.AtomicAdd, type)) {
    return atomicUpdate(to, Op.AtomicAdd, type, address, to.binary(Op.Sub, type, small(0), value));
  }
  // The first guess need not be atomic: a wrong one only costs another round.
  const loop = to.control.openLoop(
    [type],
    [load(to, type, address, alignmentFlag(bytesOf(type)) | Flag.Volatile)],
  );
  const [guess] = loop.values;
  const old = compareSwap(to, type, address, guess, updated(to, op, type, guess, value));
  to.control.closeLoop(loop, [old], to.deferComparison(Op.Ne, type, old, guess));
  return old;
}

function updated(to: Builder, op: Op, type: Type, old: Operand, value: Operand): Operand {
  if (op === Op.AtomicNand) return to.binary(Op.Xor, type, to.binary(Op.And, type, old, value), ALL_ONES);
  const update = ATOMIC_UPDATES.get(op);
  return update === undefined ? value : to.binary(update, type, old, value);
}

/** Returns the old value. */
export function compareSwap(
  to: Builder,
  type: Type,
  address: Operand,
  expected: Operand,
  replacement: Operand,
): Operand {
  const { subtarget, calls } = to;
  if (subtarget.hasRule(Op.CompareSwap, type))
    return to.emit(Op.CompareSwap, type, NO_TYPE, address, expected, replacement);
  const unit = [I32, to.word].find((wider) => wider > type && subtarget.hasRule(Op.CompareSwap, wider));
  if (unit !== undefined) return compareSwapWithin(to, unit, type, address, expected, replacement);

  const flags = alignmentFlag(bytesOf(type));
  const place = to.literals.slot(
    to.fn.newSlot(bytesOf(type), Math.min(bytesOf(type), subtarget.abi.stackAlignment)),
  );
  store(to, type, expected, place, flags);
  calls.begin();
  calls.argument(to.word, address);
  calls.argument(to.word, place);
  calls.integerArgument(type, replacement, false);
  calls.integerArgument(subtarget.abi.int, SEQUENTIAL, true);
  calls.integerArgument(subtarget.abi.int, SEQUENTIAL, true);
  calls.routine(`__atomic_compare_exchange_${bytesOf(type)}`, NO_TYPE);
  return load(to, type, place, flags);
}

/** Swaps a narrow field of an aligned `unit`, trying again whenever only its neighbours had changed. */
function compareSwapWithin(
  to: Builder,
  unit: Type,
  type: Type,
  address: Operand,
  expected: Operand,
  replacement: Operand,
): Operand {
  const { word } = to;
  const aligned = to.binary(Op.And, word, address, small(-bytesOf(unit)));
  let byte = to.binary(Op.And, word, address, small(bytesOf(unit) - 1));
  if (to.subtarget.target.bigEndian)
    byte = to.binary(Op.Xor, word, byte, small(bytesOf(unit) - bytesOf(type)));
  const shift = to.binary(Op.Shl, word, byte, small(3));
  const placed = (value: Operand): Operand =>
    to.binary(Op.Shl, unit, to.extend(Extension.Zero, unit, type, value), shift);
  const others = to.binary(Op.Xor, unit, placed(ALL_ONES), ALL_ONES);
  const [before, after] = [placed(expected), placed(replacement)];

  const first = load(to, unit, aligned, alignmentFlag(bytesOf(unit)) | Flag.Volatile);
  const loop = to.control.openLoop([unit], [to.binary(Op.And, unit, first, others)]);
  const [rest] = loop.values;
  const old = compareSwap(
    to,
    unit,
    aligned,
    to.binary(Op.Or, unit, rest, before),
    to.binary(Op.Or, unit, rest, after),
  );
  const restNow = to.binary(Op.And, unit, old, others);
  to.control.closeLoop(loop, [restNow], to.deferComparison(Op.Ne, unit, restNow, rest));
  return to.binary(Op.LShr, unit, old, shift);
}
