/** What a target's generated `platform` module holds: what `cc` needs besides the compiler. */

export interface Platform {
  /** Undefined if the spec names no triple whose front end we know. */
  readonly frontEnd: FrontEnd | undefined;
  /** The triples that could stand in for this CPU. */
  readonly standIns: readonly string[];
  /** LLVM IR for the entry, exit, console and heap of a program that has the machine to itself. */
  readonly bare: string;
  /** The same under an operating system, if the spec has system calls. */
  readonly hosted: string | undefined;
  /** What a program with thread-local variables also needs, if the spec has a thread pointer. */
  readonly threads: string | undefined;
  /** Whether a program has a way to end. */
  readonly exits: boolean;
  /** Addresses that the stack must keep clear of. */
  readonly ports: readonly number[];
}

/** As specs/common/front-ends.yaml describes it. */
export interface FrontEnd {
  readonly triple: string;
  readonly flags: readonly string[];
  readonly abis: readonly string[];
  readonly macros: string;
  readonly registers: readonly string[];
  readonly markers: readonly string[];
}

/** Without a memory map or an operating system, all addresses below this are memory. */
export const PLAIN_MEMORY = 64 << 20;
