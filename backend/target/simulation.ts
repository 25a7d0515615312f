/** What a target's generated `simulator` module holds: its state, its meanings, and its ways to the outside. */
import type { Op } from "./operations.ts";
import type { Type } from "./types.ts";
import type { ItineraryInfo } from "./timing.ts";

/** What writing some of a register's bits does to the others. */
export type Rest = "keep" | "zeros" | "ones";

export interface Simulation {
  /** By id. */
  readonly registers: readonly StateRegister[];
  /** By id. A pseudo-instruction, and an instruction without a meaning, have none. */
  readonly meanings: readonly (Meaning | undefined)[];
  readonly stackPointer: number | undefined;
  readonly execution: Execution;
  readonly itineraries: readonly ItineraryInfo[];
}

/** A register is `bits` bits from `offset` up in `whole`, which is itself unless it is a part of another. */
export interface StateRegister {
  readonly name: string;
  readonly bits: number;
  readonly whole: number;
  readonly offset: number;
  readonly rest: Rest;
  readonly constant?: bigint;
}

export interface Meaning {
  readonly operands: readonly MeaningOperand[];
  /** Whether the instruction after it runs before its jump takes effect. */
  readonly delayed?: boolean;
  readonly effects: <E, F>(builder: MeaningBuilder<E, F>) => F[];
}

export type MeaningOperand =
  | { readonly name: string; readonly kind: "immediate" | "relative" }
  | {
      readonly name: string;
      readonly kind: "register";
      /** The width of its class's registers, whether all of them are whole, and how narrower values fill them. */
      readonly bits: number;
      readonly whole: boolean;
      readonly rest: Rest;
    };

/** Makes the expressions `E` and the effects `F` of a meaning. */
export interface MeaningBuilder<E, F> {
  constant(type: Type, value: bigint): E;
  operand(type: Type, name: string): E;
  register(type: Type, name: string): E;
  counter(type: Type, which: "pc" | "next"): E;
  load(type: Type, address: E): E;
  slice(type: Type, value: E, low: number): E;
  apply(type: Type, op: Op, inputs: E[], rounding?: E): E;
  write(target: E, value: E, guard?: E): F;
  store(address: E, value: E, guard?: E): F;
  jump(target: E, guard?: E): F;
  event(event: "syscall" | "breakpoint" | "trap" | "fence", guard?: E): F;
}

/** Registers are named by their ids. */
export interface Execution {
  readonly floats: FloatRules;
  /** The registers that hold floats, which a simulator may want to keep as such. */
  readonly floatRegisters: readonly number[];
  readonly systemCalls: SystemCallConvention | undefined;
  readonly ports: { readonly console?: number; readonly exit?: number };
  readonly trace: {
    readonly prefix: string;
    readonly names: readonly (readonly [register: number, name: string])[];
    readonly hidden: readonly number[];
  };
}

export const FLOAT_EXCEPTIONS = ["inexact", "underflow", "overflow", "divideByZero", "invalid"] as const;

export interface FloatRules {
  readonly propagatesNans: boolean;
  readonly negativeNan: boolean;
  /** Whether a NaN is quiet if the top bit of its fraction is clear. */
  readonly clearsQuietBit: boolean;
  readonly tinyBeforeRounding: boolean;
  /** The register in which exceptions accrue, and its bit for each of `FLOAT_EXCEPTIONS`, or -1. */
  readonly flags: { readonly register: number; readonly bits: readonly number[] } | undefined;
  readonly boxed: boolean;
  /** The names of the instructions that read a float's bits whether or not they are boxed. */
  readonly transfers: readonly string[];
}

// prettier-ignore
export const SYSTEM_CALLS = [
  "read", "write", "readv", "writev", "openat", "close", "lseek", "fstat", "newfstatat", "unlinkat", "ioctl",
  "brk", "mmap", "munmap", "mprotect", "exit", "exit_group", "kill", "tgkill", "getpid", "gettid",
  "set_tid_address", "rt_sigaction", "rt_sigprocmask", "futex", "clock_gettime", "getrandom", "uname",
  "llseek", "statx", "clock_gettime64", "set_thread_area", "arch_prctl",
] as const;

/** The numbers on which Linux's ports differ. */
// prettier-ignore
export const SYSTEM_CONSTANTS = [
  "ENOSYS", "ENAMETOOLONG", "ELOOP", "MAP_ANONYMOUS", "O_CREAT", "O_EXCL", "O_TRUNC", "O_APPEND", "O_DIRECTORY",
] as const;
/** Has `arch_prctl` set the thread pointer, whose first word must be its own address. */
export const ARCH_SET_FS = 0x1002;
export type SystemCall = (typeof SYSTEM_CALLS)[number];

export interface SystemCallConvention {
  readonly number: number;
  readonly arguments: readonly number[];
  readonly result: number;
  /** The register that tells of failure, if the result's sign does not. */
  readonly failure: number | undefined;
  /** How far above the stack pointer further arguments lie. */
  readonly moreArguments: number | undefined;
  readonly threadPointer: number | undefined;
  readonly constants: readonly (readonly [name: string, value: number])[];
  /** For the runtime: its assembly for a call, and what that overwrites. */
  readonly sequence: string | undefined;
  readonly spoils: readonly number[];
  readonly calls: readonly (readonly [number: number, call: SystemCall])[];
}
