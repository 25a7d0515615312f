/** A subtarget's banks: which one each class and register is in, and what it costs to go from one to another. */
import { NO_CLASS } from "../mir/function.ts";
import type { Register } from "../mir/operand.ts";
import type { Subtarget } from "../subtarget.ts";
import { covers, Mappings, NO_BANK, type Mapping } from "../target/banks.ts";
import { Op } from "../target/operations.ts";
import { asInteger, NO_TYPE, type Type } from "../target/types.ts";

/** A store, and a load that must wait for it. */
export const THROUGH_MEMORY = 6;

export class BankTable {
  /** The banks that hold words. Most targets have one. */
  readonly forWords: readonly number[];
  private readonly byClass: readonly number[];
  private all: Mappings | undefined = undefined;

  constructor(private readonly subtarget: Pick<Subtarget, "target" | "has" | "classFor" | "contains">) {
    const { banks, classes } = subtarget.target;
    this.byClass = classes.map((_, id) => banks.findIndex((bank) => covers(bank, id)));
    this.forWords = banks.flatMap(({ id, wordClass }) => (wordClass === NO_CLASS ? [] : id));
  }

  ofClass(registerClass: number): number {
    return registerClass === NO_CLASS ? NO_BANK : this.byClass[registerClass];
  }

  /** The usual bank of a type. */
  ofType(type: Type): number {
    return this.ofClass(this.subtarget.classFor(type));
  }

  /** The bank for words that a register is in, or `NO_BANK`. */
  ofRegister(register: Register): number {
    return this.forWords.find((bank) => this.subtarget.contains(this.wordClassOf(bank), register)) ?? NO_BANK;
  }

  /** The class in which a bank holds words, or `NO_CLASS`. */
  wordClassOf(bank: number): number {
    return this.subtarget.target.banks[bank]?.wordClass ?? NO_CLASS;
  }

  mappings(op: Op, type: Type, source = NO_TYPE): readonly Mapping[] {
    if (this.all === undefined)
      this.subtarget.target.mappings((this.all = new Mappings()), this.subtarget.has);
    return this.all.of(op, type, source);
  }

  /** The mapping that takes a word from one bank to another; or the bits of `float`, if one of them is for that. */
  move(from: number, to: number, float = NO_TYPE): Mapping | undefined {
    const floats = float === NO_TYPE ? NO_BANK : this.ofType(float);
    const candidates =
      to === floats
        ? this.mappings(Op.Bitcast, float, asInteger(float))
        : from === floats
          ? this.mappings(Op.Bitcast, asInteger(float), float)
          : this.mappings(Op.Copy, this.subtarget.target.word);
    return candidates.find(({ banks }) => banks[0] === to && banks[1] === from);
  }

  copyCost(from: number, to: number, float = NO_TYPE): number {
    const move = this.move(from, to, float);
    return move === undefined
      ? THROUGH_MEMORY
      : (this.subtarget.target.banks[from].copyCosts[to] ?? move.cost);
  }

  /** What the spec says that a copy costs from the usual bank of one type to that of another. */
  statedCost(from: Type, to: Type): number | undefined {
    return this.subtarget.target.banks[this.ofType(from)]?.copyCosts[this.ofType(to)];
  }
}
