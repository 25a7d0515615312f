/** What generic passes can do with a target's instructions. All but the peepholes follow from meanings. */
import type { Register } from "../mir/operand.ts";
import type { FeatureTest } from "./features.ts";
import type { Opcode } from "./operations.ts";
import type { Type } from "./types.ts";

/** Gives the value of a variable that holds a constant. */
export type Numbers = (variable: number) => bigint;

export type StepOperand =
  | { readonly variable: number }
  | { readonly register: Register }
  /** The label 0 follows the last step. */
  | { readonly label: number }
  | { readonly number: (of: Numbers) => bigint };

/** An instruction to match or to add, with all the operands that it has in machine IR. */
export interface StepInfo {
  readonly opcode: Opcode;
  readonly operands: readonly StepOperand[];
  /** The labels that stand before it. */
  readonly labels?: readonly number[];
}

/** An instruction that can stand for another, whose operands are the first variables. */
export interface Variant {
  readonly of: Opcode;
  readonly when: FeatureTest;
  readonly step: StepInfo;
}

/** `of` is a conditional branch. The step does `action`, whose operands are the next variables, if that would be taken. */
export interface Predicated extends Variant {
  /** A target's instruction, `Op.Return`, or `Op.Copy` at `type`. */
  readonly action: Opcode;
  readonly type: Type;
}

/** The step loads the operand `input` at `type`, from the slot that is put in its place. */
export interface Loading extends Variant {
  readonly input: number;
  readonly type: Type;
}

export interface Peephole {
  readonly when: FeatureTest;
  readonly match: readonly StepInfo[];
  readonly guard: ((of: Numbers) => boolean) | undefined;
  readonly into: readonly StepInfo[];
  /** The variables that must share a register with no other. */
  readonly apart: readonly number[];
  /** The registers that its instructions name themselves, which no variable may stand for. */
  readonly named: readonly Register[];
}

export interface Idioms {
  readonly nop: readonly StepInfo[];
  /** The pseudo-instructions of several steps that need no relocation of their own. */
  readonly expansions: ReadonlyMap<Opcode, readonly StepInfo[]>;
  readonly peepholes: readonly Peephole[];
  /** Each copies variable 1 to variable 0. */
  readonly moves: readonly StepInfo[];
  /** How a register that is in no class is copied to a word register, and from one. */
  readonly transfers: readonly {
    readonly register: Register;
    readonly read: Opcode;
    readonly write: Opcode;
  }[];
  /** Accesses that also leave their address in the next variable, which is tied to the base. */
  readonly updates: readonly Variant[];
  /** The one of `updates` that stores a word. */
  readonly storeWithUpdate: Variant | undefined;
  /** The same result in a register that is tied to no input. */
  readonly threeAddress: readonly Variant[];
  readonly loading: readonly Loading[];
  readonly predicated: readonly Predicated[];
  /** `set` loads a counter register. `branch` counts it down, and is taken unless that leaves zero. */
  readonly counter:
    | {
        readonly register: Register;
        readonly when: FeatureTest;
        readonly set: Opcode;
        readonly branch: Opcode;
      }
    | undefined;
}
