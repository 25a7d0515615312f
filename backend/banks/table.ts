/** A subtarget's banks: which one each class and register is in, and what it costs to go from one to another. */
import { NO_CLASS } from "../mir/function.ts";
import type { Subtarget } from "../subtarget.ts";
import { covers, NO_BANK } from "../target/banks.ts";
import type { Type } from "../target/types.ts";

export class BankTable {
  constructor(private readonly subtarget: Subtarget) {}

  ofClass(registerClass: number): number {
    return registerClass === NO_CLASS
      ? NO_BANK
      : this.subtarget.target.banks.findIndex((bank) => covers(bank, registerClass));
  }

  /** What the spec says that a copy costs from the usual bank of one type to that of another. */
  statedCost(from: Type, to: Type): number | undefined {
    const [source, target] = [from, to].map((type) => this.ofClass(this.subtarget.classFor(type)));
    return this.subtarget.target.banks[source]?.copyCosts[target];
  }
}
