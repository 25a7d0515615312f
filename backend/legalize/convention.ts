/** Applies an ABI's ordered passing rules to one scalar after another. */
import { IntList } from "../columns.ts";
import { registerOperand, small, type Operand, type Register } from "../mir/operand.ts";
import type { Subtarget } from "../subtarget.ts";
import type { PassingInfo } from "../target/compiler.ts";
import type { Type } from "../target/types.ts";

export class Convention {
  /** Where the last value goes, lowest part first: registers, and constants for offsets into the stack. */
  readonly places = new IntList<Operand>();
  /** Whether it goes in one float register, and not as words. */
  asFloat = false;
  stackBytes = 0;
  private rules: readonly PassingInfo[] = [];
  /** Whether a rule for leading values may still apply. */
  private isLeading = true;
  private readonly taken: number[] = [];

  /** `variadic` says that the callee takes variable arguments. */
  begin(rules: readonly PassingInfo[], variadic = false): void {
    this.rules = rules;
    this.isLeading = !variadic;
    this.stackBytes = 0;
    for (let i = 0; i < rules.length; i++) this.taken[i] = 0;
  }

  /** The registers that are left for arguments that match `...`. */
  anonymousRegisters(): readonly Register[] {
    const index = this.rules.findIndex((rule) => rule.types.length === 0);
    return index < 0 || this.stackBytes > 0 ? [] : this.rules[index].registers.slice(this.taken[index]);
  }

  /** How many registers of a rule the values so far have taken. */
  takenOf(rule: number): number {
    return this.taken[rule];
  }

  place(subtarget: Subtarget, type: Type, words: number, anonymous: boolean): void {
    const { places } = this;
    const { wordBytes, abi } = subtarget;
    const walked = anonymous && abi.variadic !== "split";
    places.clear();
    this.asFloat = false;
    const alignment = walked
      ? anonymousAlignment(subtarget, words)
      : Math.min(words * wordBytes, abi.stackAlignment);
    if (walked) this.placeAnonymous(words, alignment / wordBytes);
    else this.placeNamed(subtarget, type, words);
    if (this.asFloat) return;
    this.isLeading = false;
    if (places.length === 0) this.stackBytes = alignUp(this.stackBytes, alignment);
    for (; places.length < words; this.stackBytes += wordBytes)
      places.push(small(abi.linkageBytes + this.stackBytes));
    if (subtarget.target.bigEndian && words > 1) places.reverse();
  }

  /** Makes room on the stack for a block that is passed by value, and returns its offset. */
  placeBlock({ wordBytes, abi }: Subtarget, size: number, alignment: number): number {
    const offset = alignUp(this.stackBytes, Math.max(alignment, wordBytes));
    this.stackBytes = offset + alignUp(size, wordBytes);
    return abi.linkageBytes + offset;
  }

  private placeNamed(subtarget: Subtarget, type: Type, words: number): void {
    const { places, rules, taken } = this;
    for (let i = 0; i < rules.length && places.length === 0; i++) {
      const { types, registers, evenPairs, straddle, final, leading } = rules[i];
      if (types.length > 0) {
        if (!types.includes(type) || (leading && !this.isLeading)) continue;
        if (taken[i] === registers.length && final) return;
        if (taken[i] === registers.length) continue;
        this.asFloat = subtarget.isHardFloat(type) || subtarget.restsInMemory(type);
        if (this.asFloat && leading) this.skipWords(words);
        if (this.asFloat) return this.take(i, 1);
      }
      if (words === 2 && evenPairs === "always")
        taken[i] = Math.min(taken[i] + (taken[i] & 1), registers.length);
      const straddles = straddle && words === 2 && this.stackBytes === 0;
      if (straddles || taken[i] + words <= registers.length) this.take(i, words);
      else if (final) taken[i] = registers.length;
    }
  }

  /** Leaves unused the word registers that a value would have had. */
  private skipWords(words: number): void {
    const index = this.rules.findIndex((rule) => rule.types.length === 0);
    if (index >= 0)
      this.taken[index] = Math.min(
        alignUp(this.taken[index], words) + words,
        this.rules[index].registers.length,
      );
  }

  /** The callee walks these with one pointer, from the registers that it has stored on into the stack. */
  private placeAnonymous(words: number, alignmentInWords: number): void {
    const index = this.rules.findIndex((rule) => rule.types.length === 0);
    if (index < 0 || this.stackBytes > 0) return;
    this.taken[index] +=
      (this.rules[index].registers.length - this.taken[index]) % Math.max(alignmentInWords, 1);
    this.take(index, words);
  }

  private take(rule: number, words: number): void {
    const { registers } = this.rules[rule];
    while (this.places.length < words && this.taken[rule] < registers.length)
      this.places.push(registerOperand(registers[this.taken[rule]++]));
  }
}

/** The alignment of an argument of so many words that matches `...`. */
export function anonymousAlignment({ abi, wordBytes }: Subtarget, words: number): number {
  const paired = abi.arguments.some(({ types, evenPairs }) => types.length === 0 && evenPairs !== "never");
  return paired ? Math.min(Math.min(words, 2) * wordBytes, abi.stackAlignment) : 1;
}

export function alignUp(value: number, alignment: number): number {
  return Math.ceil(value / alignment) * alignment;
}
