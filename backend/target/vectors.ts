/** What a target says of its intrinsics, and of the modes in which its instructions must run. */
import type { Register } from "../mir/operand.ts";
import type { Emitter } from "./compiler.ts";
import type { FeatureTest } from "./features.ts";
import type { Type } from "./types.ts";

/** As the source type of a vector shift in a plan: the amount is the same scalar in every lane. */
export const BY_SCALAR = 16 as Type;

/** An intrinsic that patterns match by name. */
export interface IntrinsicInfo {
  /** Its position among the target's intrinsics. */
  readonly id: number;
  readonly name: string;
  readonly when: FeatureTest;
  /** `NO_TYPE` if it is called for its effect. */
  readonly result: Type;
  /** `range` is set for one that must be a constant. */
  readonly parameters: readonly { readonly type: Type; readonly range?: readonly [number, number] }[];
}

/**
 * A mode is a setting of state registers. From selection until `set-modes`, an instruction that needs one has its
 * position here as a last operand, after any old values of tied results.
 */
export interface Modes {
  readonly state: readonly Register[];
  /** For each mode, emits the instructions that enter it. */
  readonly enter: readonly ((to: Emitter) => void)[];
}
