/** Applies an ABI's ordered passing rules to one scalar after another. */
import { makeOperand, Kind, registerOperand, type Operand } from "../mir/operand.ts";
import type { Subtarget } from "../subtarget.ts";
import type { PassingInfo } from "../target/compiler.ts";
import type { Type } from "../target/types.ts";

export class Convention {
  /** Where the last value goes, lowest part first: registers, and constants for offsets into the stack. */
  readonly places: Operand[] = [];
  /** Whether it goes in one float register, and not as words. */
  asFloat = false;
  stackBytes = 0;
  private rules: readonly PassingInfo[] = [];
  private readonly taken: number[] = [];

  begin(rules: readonly PassingInfo[]): void {
    this.rules = rules;
    this.stackBytes = 0;
    for (let i = 0; i < rules.length; i++) this.taken[i] = 0;
  }

  /** The position in its registers that the rule for words has reached, and that rule. */
  wordRule(): { rule: PassingInfo | undefined; taken: number } {
    const index = this.rules.findIndex((rule) => rule.types.length === 0);
    return { rule: this.rules[index], taken: this.taken[index] };
  }

  place(subtarget: Subtarget, type: Type, words: number, anonymous: boolean): void {
    const { places, rules, taken } = this;
    places.length = 0;
    this.asFloat = false;
    for (let i = 0; i < rules.length && places.length === 0; i++) {
      const { types, registers, namedOnly, evenPairs, straddle } = rules[i];
      if (namedOnly && anonymous) continue;
      if (types.length > 0) {
        if (!types.includes(type) || taken[i] === registers.length) continue;
        this.asFloat = subtarget.isHardFloat(type);
        if (this.asFloat) {
          places.push(registerOperand(registers[taken[i]++]));
          return;
        }
      }
      if (words === 2 && (evenPairs === "always" || (anonymous && evenPairs === "anonymous"))) {
        taken[i] = Math.min(taken[i] + (taken[i] & 1), registers.length);
      }
      if (!straddle && taken[i] + words > registers.length) continue;
      while (places.length < words && taken[i] < registers.length)
        places.push(registerOperand(registers[taken[i]++]));
    }
    const { wordBytes, abi } = subtarget;
    if (places.length === 0)
      this.stackBytes = alignUp(this.stackBytes, Math.min(words * wordBytes, abi.stackAlignment));
    for (; places.length < words; this.stackBytes += wordBytes)
      places.push(makeOperand(Kind.Small, this.stackBytes));
    if (subtarget.target.bigEndian) places.reverse();
  }
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}
