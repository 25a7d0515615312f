/** Register banks: groups of classes within which a copy is cheap, and the banks that each operation can work in. */
import type { FeatureTest } from "./features.ts";
import type { Op } from "./operations.ts";
import type { Type } from "./types.ts";

export const NO_BANK = -1;

export interface BankInfo {
  readonly id: number;
  readonly name: string;
  /** The bits in a register of its widest class. */
  readonly size: number;
  /** A bit for each class that it covers, 32 to a word. Inferred classes follow those of the spec. */
  readonly coverage: readonly number[];
  /** The class in which it holds words, or -1. */
  readonly wordClass: number;
  /** By bank, the cost of a copy to it, where the spec gives one. */
  readonly copyCosts: readonly (number | undefined)[];
  /** The bank whose spare registers may take its spilled values, and when. */
  readonly spillsTo: { readonly bank: number; readonly when: FeatureTest } | undefined;
}

export function covers({ coverage }: BankInfo, registerClass: number): boolean {
  return ((coverage[registerClass >> 5] >> (registerClass & 31)) & 1) !== 0;
}

/** `length` bits of a value, from bit `start` up, in one register of a bank. */
export interface PartialMapping {
  readonly start: number;
  readonly length: number;
  readonly bank: number;
}

/** One way to hold a whole value. */
export interface ValueMapping {
  readonly type: Type;
  readonly parts: readonly PartialMapping[];
}

/** One way to carry out an operation. */
export interface Mapping {
  readonly type: Type;
  readonly cost: number;
  /** For each operand, results first; `NO_BANK` for one that is in no register. */
  readonly banks: readonly number[];
}

/** The alternative mappings of every operation that has a rule, filled once for each set of features. */
export class Mappings {
  private readonly lists = new Map<number, Mapping[]>();

  add(op: Op, type: Type, source: Type, cost: number, banks: readonly number[]): void {
    this.lists.set(operationKey(op, type, source), [...this.of(op, type, source), { type, cost, banks }]);
  }

  /** The cheapest first. */
  of(op: Op, type: Type, source: Type): readonly Mapping[] {
    return this.lists.get(operationKey(op, type, source)) ?? [];
  }
}

export function operationKey(op: Op, type: Type, source: Type): number {
  return (op * 65536 + type) * 65536 + source;
}
