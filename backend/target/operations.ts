/**
 * Generic operations: the vocabulary shared by meanings, patterns and machine IR.
 *
 * The type belongs to the instruction, not to its values. An operation at `iN` reads the low N bits of its
 * inputs and defines the low N bits of its result; any bits above them are unspecified. Operands are listed
 * results first.
 *
 * At a vector type, the operations up to `UnsignedToF` work lane by lane. A comparison then fills each lane with
 * ones or with zeros, and the condition of a `Select` is such a vector.
 */
// prettier-ignore
export enum Op {
  // result, a, b. Shifts by the width or more, and division by zero, give an unspecified result.
  // Rotations take their amount modulo the width.
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, Rotl, Rotr,
  MulHU, MulHS, SMin, SMax, UMin, UMax,
  // result, a. Counting zeros in zero gives the width.
  Abs, Clz, Ctz, Popcount, Bswap, BitReverse,
  // i1 result, a, b. The instruction's type is that of a and b.
  Eq, Ne, Ult, Ule, Slt, Sle, FEq, FLt, FLe, FUnordered,
  // result, i1 condition, if true, if false. After legalization the condition is a word, true if not zero.
  Select,
  // result, a, b, c as needed. FMulAdd may be fused or not. FMin and FMax pass over a NaN.
  FAdd, FSub, FMul, FDiv, FMin, FMax, CopySign, FNeg, FAbs, FSqrt, Fma, FMulAdd,
  // result, a. The instruction's source type is that of a.
  SExt, ZExt, Trunc, Bitcast, FConvert, FToSigned, FToUnsigned, SignedToF, UnsignedToF,
  // On vectors alone. result, scalar: the scalar in every lane.
  Splat,
  // scalar result, vector, constant position; and result, vector, scalar, constant position
  Lane, SetLane,
  // result, a, b. The lanes of the low or the high halves, taken in turn; the even lanes of a and then of b.
  ZipLow, ZipHigh, Unzip,
  // result, a, constant count. The lanes that come in are unspecified.
  SlideDown, SlideUp,
  // result, a, a vector with the position in a of each lane
  Permute,
  // scalar result, a: the top bit of each lane; and all lanes combined.
  Signs, ReduceAdd, ReduceAnd, ReduceOr, ReduceXor, ReduceSMin, ReduceSMax, ReduceUMin, ReduceUMax,
  // result, the position of its name among the target's intrinsics, inputs
  Intrinsic,
  // result, high, low
  Concat,
  // result, address. The extending loads read their source type from memory.
  Load, SExtLoad, ZExtLoad,
  // value, address
  Store,
  // old value, address, value. Always sequentially consistent.
  AtomicSwap, AtomicAdd, AtomicSub, AtomicAnd, AtomicNand, AtomicOr, AtomicXor,
  AtomicSMin, AtomicSMax, AtomicUMin, AtomicUMax,
  // old value, address, expected, replacement
  CompareSwap,
  Fence,
  // As `Intrinsic`, but for its effect, with no result.
  Perform,
  // a, b, block. In the order of the integer comparisons; a Jump follows.
  BranchEq, BranchNe, BranchUlt, BranchUle, BranchSlt, BranchSle,
  // block
  Jump,
  // address, every block that it may be. After legalization each block is followed by its label.
  JumpIndirect,
  // callee. Before legalization Arguments precede it and Results follow it; afterwards the registers
  // that it reads follow the callee.
  Call, TailCall,
  // Arguments precede it before legalization; afterwards it lists the registers that it reads.
  Return,
  Trap,
  // a word
  Push,
  // result, then a constant or an address
  Constant,
  // result
  Pop,
  // result, symbol. One for each way to reach a symbol, in the order of `Addressing`.
  AbsoluteAddress, RelativeAddress, GotAddress, LocalExecAddress, InitialExecAddress, DynamicTlsAddress,

  // No rule selects the rest. These few live on beside target instructions:
  // result, a
  Copy,
  // result, then a value and a block for each distinct predecessor
  Phi,
  // Control never gets here.
  Unreachable,

  // Legalization removes these:
  // result, then a scalar for each lane
  Pack,
  // index into the function's `assemblies`. Arguments precede it and Results follow it.
  InlineAssembly,
  // i1 condition, block. A Jump follows.
  BranchIf,
  // value, default block, then a constant and a block for each case
  Switch,
  // result (Parameter, Result) or value (Argument); then size and alignment if passed `ByValue`
  Parameter, Argument, Result,
  // destination, source or byte, pointer-sized length
  MemCopy, MemMove, MemSet,
  // result, pointer-sized byte count
  StackAllocate,
  // result
  StackSave, FrameAddress, ReturnAddress,
  // address
  StackRestore, VaStart,
  // destination list, source list
  VaCopy,
  // result, list
  VaArg,
  // result, thread-local symbol
  ThreadAddress,
  // result, buffer; and the buffer alone
  SetJump, LongJump,
}

/** A generic operation, or a target's instruction. */
export type Opcode = number;

/** Target instructions are numbered from here, in spec order. */
export const FIRST_TARGET_OPCODE = 256;

/** The name of an operation in specs, machine IR and messages. */
export function operationName(op: Op): string {
  return Op[op].toLowerCase();
}

export function isCommutative(op: Op): boolean {
  switch (op) {
    case Op.Add:
    case Op.Mul:
    case Op.And:
    case Op.Or:
    case Op.Xor:
    case Op.MulHU:
    case Op.MulHS:
    case Op.SMin:
    case Op.SMax:
    case Op.UMin:
    case Op.UMax:
    case Op.Eq:
    case Op.Ne:
    case Op.BranchEq:
    case Op.BranchNe:
      return true;
    default:
      return false;
  }
}

/** Whether the low bits of the result depend on the low bits of the inputs alone. */
export function keepsLowBits(op: Op): boolean {
  return op <= Op.Mul || (op >= Op.And && op <= Op.Xor);
}

export function isIntegerComparison(op: Op): boolean {
  return op >= Op.Eq && op <= Op.Sle;
}

export function isComparison(op: Op): boolean {
  return op >= Op.Eq && op <= Op.FUnordered;
}

export function isConversion(op: Op): boolean {
  return op >= Op.SExt && op <= Op.UnsignedToF;
}

export function isLoad(op: Op): boolean {
  return op >= Op.Load && op <= Op.ZExtLoad;
}

export function isAtomic(op: Op): boolean {
  return op >= Op.AtomicSwap && op <= Op.CompareSwap;
}

export function isComparingBranch(op: Op): boolean {
  return op >= Op.BranchEq && op <= Op.BranchSle;
}

export function branchOn(comparison: Op): Op {
  return comparison - Op.Eq + Op.BranchEq;
}

export function comparisonOf(branch: Op): Op {
  return branch - Op.BranchEq + Op.Eq;
}

/** The integer comparison that, with its operands swapped, gives the opposite answer. */
export function oppositeSwapped(comparison: Op): Op {
  return Op.Eq + ((comparison - Op.Eq) ^ 1);
}

/** What each reduction combines lanes with. */
// prettier-ignore
export const REDUCTIONS: ReadonlyMap<Op, Op> = new Map([
  [Op.ReduceAdd, Op.Add], [Op.ReduceAnd, Op.And], [Op.ReduceOr, Op.Or], [Op.ReduceXor, Op.Xor],
  [Op.ReduceSMin, Op.SMin], [Op.ReduceSMax, Op.SMax], [Op.ReduceUMin, Op.UMin], [Op.ReduceUMax, Op.UMax],
]);

export function isIntrinsic(op: Op): boolean {
  return op === Op.Intrinsic || op === Op.Perform;
}

/** Whether an operation on a vector gives a scalar. */
export function leavesVector(op: Op): boolean {
  return op === Op.Lane || (op >= Op.Signs && op <= Op.ReduceUMax);
}

/** What each atomic update does to the value in memory. */
// prettier-ignore
export const ATOMIC_UPDATES: ReadonlyMap<Op, Op> = new Map([
  [Op.AtomicAdd, Op.Add], [Op.AtomicSub, Op.Sub], [Op.AtomicAnd, Op.And], [Op.AtomicOr, Op.Or],
  [Op.AtomicXor, Op.Xor], [Op.AtomicSMin, Op.SMin], [Op.AtomicSMax, Op.SMax], [Op.AtomicUMin, Op.UMin],
  [Op.AtomicUMax, Op.UMax],
]);
