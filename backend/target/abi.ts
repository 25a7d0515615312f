/** A calling convention. The generator's model and the compiler's tables differ only in how they name registers. */
import type { Type } from "./types.ts";

/** Tried in order for each scalar. One that no rule places goes on the stack, or is returned through memory. */
export interface PassingRuleOf<R> {
  /** Empty to take any value, as words of bits. */
  readonly types: readonly Type[];
  readonly registers: readonly R[];
  /** When a value of two words starts at an even position in `registers`. */
  readonly evenPairs: "never" | "anonymous" | "always";
  /** Whether a value of two words may begin in the last register and go on in the stack. */
  readonly straddle: boolean;
  /** Whether what finds no register here goes on the stack, and closes a rule without types. */
  readonly final: boolean;
  /** Whether it takes only values that come before all others, and none for a variadic callee. Each also uses up its words. */
  readonly leading: boolean;
  /** The room for each register where a variadic callee stores them apart. */
  readonly savedBytes: number;
}

/** `None` stands for no register. */
export interface Conventions<R, None> {
  readonly stackPointer: R;
  readonly framePointer: R;
  /** Where a call leaves the return address, unless it pushes that. */
  readonly link: R | None;
  /** Kept from the allocator, for far offsets, far jumps and cycles of moves. A target whose rules need none has none. */
  readonly scratch: R | None;
  readonly reserved: readonly R[];
  /** Where the address of a computed callee must be. */
  readonly callee: R | None;
  /** The bytes that a caller leaves below its stack arguments. */
  readonly linkageBytes: number;
  /** If not zero, the place among those where a callee saves the link. */
  readonly linkAt: number;
  /** Whether the word at the stack pointer holds the caller's stack pointer. */
  readonly backChain: boolean;
  /** Whether a narrow piece of an aggregate, which the IR marks `inreg`, lies at the top of its word. */
  readonly piecesHigh: boolean;
  /** A callee keeps the low `bits` bits of each. */
  readonly preserved: readonly { readonly register: R; readonly bits: number }[];
  readonly stackAlignment: number;
  readonly arguments: readonly PassingRuleOf<R>[];
  readonly results: readonly PassingRuleOf<R>[];
  /** A scalar of more bits than this is passed as the address of a copy. */
  readonly indirectAbove: number;
  /** How a `byval` block is passed: as the address of a copy, or on the stack. */
  readonly byValue: "address" | "stack";
  /** Whether a function that returns through memory also returns the address. */
  readonly returnsAddress: boolean;
  /**
   * `contiguous`: the callee stores the argument registers just below its stack arguments. `stack`: it takes none
   * in registers. `split`: it stores them in an area of their own.
   */
  readonly variadic: "contiguous" | "stack" | "split";
  /** The fields of a `split` list of variable arguments. `rule` is a position in `arguments`. */
  readonly list: readonly {
    readonly type: Type;
    readonly holds: "offset" | "count" | "stack" | "saved";
    readonly rule: number;
  }[];
  /** Tells a variadic callee how many float registers hold arguments. */
  readonly floatCount: R | None;
  /** The width of C's `int`, which runtime functions take and return. */
  readonly int: Type;
  /** Integer types that cross calls to runtime functions sign-extended, even where C has them unsigned. */
  readonly alwaysSigned: readonly Type[];
}
