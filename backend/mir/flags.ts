/** The flags of an instruction. What the bits mean depends on its operation. */

export enum Flag {
  None = 0,
  /** Memory operations: the access must happen, once and whole. The low five bits are log2 of the alignment. */
  Volatile = 1 << 5,
  /** Loads and stores: atomic, and ordered against later or earlier accesses. */
  Atomic = 1 << 6,
  Acquire = 1 << 7,
  Release = 1 << 8,

  /** Add, Sub, Mul and Shl: the result does not wrap. */
  NoSignedWrap = 1 << 9,
  NoUnsignedWrap = 1 << 10,
  /** ZExt and UnsignedToF: the input's sign bit is clear. */
  NonNegative = 1 << 11,
  /** Or: the inputs share no set bit. Divisions: there is no remainder. Load: the memory never changes. */
  Exact = 1 << 12,

  /** Parameter, Argument and Result: how the value crosses the call. */
  SignExtend = 1 << 13,
  ZeroExtend = 1 << 14,
  ByValue = 1 << 15,
  StructReturn = 1 << 16,
  /** An argument that matches the callee's `...`. */
  Anonymous = 1 << 17,

  /** Call: the callee does not touch the caller's frame, so it may become a jump. With `Crossing`: it is a return. */
  Tail = 1 << 18,
  MustTail = 1 << 19,
  /** Call: the callee is rarely reached. Jump: the block that it ends is rarely reached. */
  Cold = 1 << 20,
  /** Call: the callee takes variable arguments. */
  Variadic = 1 << 21,
  /** A conditional branch: its chance is only a guess from the kind of comparison. */
  Guessed = 1 << 22,
  /** Phi: legalization has yet to give it all its inputs. */
  Incomplete = 1 << 23,
  /** A step of a branch: it may depend on flags that the instruction before it set, so nothing may come between. */
  Glued = 1 << 24,
  /** Copy: its two values are not to be coalesced. After `expand`, a spill or a save, which no pointer reaches. */
  Apart = 1 << 25,
  /** Parameter, Argument and Result: it is a piece of an aggregate. Load: a later piece of a block that is being copied. */
  Piece = 1 << 26,
  /** After `expand`: it is a step of a jump after which control never goes on; of a call or a return. */
  Jumping = 1 << 27,
  Crossing = 1 << 28,
  /** It fills the delay slot of the instruction before it. */
  InSlot = 1 << 29,
  /** It changes how the frame is unwound, in the way that `framingOf` gives. */
  Framing = 1 << 30,
}

const ALIGNMENT_BITS = 31;

export function alignmentFlag(bytes: number): number {
  return 31 - Math.clz32(Math.min(bytes, 1 << 30));
}

export function alignmentOf(flags: number): number {
  return 1 << (flags & ALIGNMENT_BITS);
}

/** The flags for the part of an access that starts `offset` bytes in. */
export function flagsAtOffset(flags: number, offset: number): number {
  if (offset === 0) return flags;
  return (flags & ~ALIGNMENT_BITS) | alignmentFlag(Math.min(alignmentOf(flags), offset & -offset));
}

/** A conditional branch's flags are its chance of being taken, out of this many; zero if unknown. */
export const CERTAIN = 1 << 12;

export function chanceFlag(probability: number): number {
  return Math.min(CERTAIN - 1, Math.max(1, Math.round(probability * CERTAIN)));
}

/** The flags of the branch that is taken exactly when one with `flags` is not. */
export function oppositeChance(flags: number): number {
  const chance = flags & (CERTAIN - 1);
  return chance === 0 ? flags : flags - chance + (CERTAIN - chance);
}

/** Whether a branch is known to go nearly always the same way. */
export function isPredictable(flags: number): boolean {
  const chance = flags & (CERTAIN - 1);
  return chance !== 0 && Math.min(chance, CERTAIN - chance) < CERTAIN / 8;
}

/** A step of a prologue or an epilogue has no use for the flags from here up to `Flag.Variadic`. */
const FRAMING_SHIFT = 12;
export const FRAMING_BITS = Flag.Framing | (Flag.Variadic - (1 << FRAMING_SHIFT));

/** `index` is a position among the frame's `changes`. */
export function framingFlag(index: number): number {
  return Flag.Framing | (index << FRAMING_SHIFT);
}

export function framingOf(flags: number): number {
  return (flags & FRAMING_BITS & ~Flag.Framing) >> FRAMING_SHIFT;
}
