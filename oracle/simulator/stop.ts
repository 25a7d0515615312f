/** Why a program stopped. */

export type Stop =
  | { readonly reason: "exit"; readonly status: number }
  | { readonly reason: "limit" }
  /** `signal` is the one that Linux would send. */
  | { readonly reason: "fault"; readonly message: string; readonly signal: number };

// prettier-ignore
export enum Signal { IllegalInstruction = 4, Breakpoint = 5, BadAccess = 11 }

/** Thrown through the running program, to end the run. */
export class Stopped extends Error {
  constructor(readonly stop: Stop) {
    super(stop.reason === "fault" ? stop.message : stop.reason);
  }
}

export function fault(signal: number, message: string): never {
  throw new Stopped({ reason: "fault", message, signal });
}

export function hex(value: number | bigint, digits = 1): string {
  return `0x${value.toString(16).padStart(digits, "0")}`;
}

/** How a shell reports a program that wrote to a pipe which nobody reads. */
export const BROKEN_PIPE: Stop = { reason: "exit", status: 128 + 13 };
