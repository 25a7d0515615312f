/**
 * Delay slots, in terms of ordinary instructions. A delayed branch only notes where it would go, and leads on to
 * the odd address one past its slot. What is decoded there is the slot's instruction followed by the noted jump.
 * So both can be stepped, counted, interpreted and translated like any others.
 */
import { Op } from "../../backend/target/operations.ts";
import type { Meaning, MeaningBuilder, StateRegister } from "../../backend/target/simulation.ts";
import { I1, type Type } from "../../backend/target/types.ts";

/** What is added to the address of an instruction while it is in a slot. */
export const IN_SLOT = 1;

/** No spec can name these. */
const [TAKEN, TARGET] = ["(taken)", "(target)"];

/** The registers that carry a jump over its slot, with ids from `first` on. */
export function pendingJump(first: number, word: Type): StateRegister[] {
  return [
    { name: TAKEN, bits: 1, whole: first, offset: 0, rest: "keep" },
    { name: TARGET, bits: word, whole: first + 1, offset: 0, rest: "keep" },
  ];
}

/** `bytes` is the size of the branch and its slot together. */
export function beforeSlot(meaning: Meaning, word: Type, bytes: number): Meaning {
  return {
    operands: meaning.operands,
    effects<E, F>(m: MeaningBuilder<E, F>): F[] {
      let [taken, target]: (E | undefined)[] = [];
      const others = meaning.effects<E, F | undefined>({
        ...m,
        counter: (type, which) =>
          which === "pc"
            ? m.counter(type, which)
            : m.apply(type, Op.Add, [m.counter(type, "pc"), m.constant(type, BigInt(bytes))]),
        jump(to, guard = m.constant(I1, 1n)) {
          target = target === undefined ? to : m.apply(word, Op.Select, [guard, to, target]);
          taken = taken === undefined ? guard : m.apply(I1, Op.Or, [guard, taken]);
          return undefined;
        },
      });
      return [
        ...others.filter((effect) => effect !== undefined),
        m.write(m.register(I1, TAKEN), taken as E),
        m.write(m.register(word, TARGET), target as E),
      ];
    },
  };
}

export function inSlot(meaning: Meaning, word: Type): Meaning {
  return {
    operands: meaning.operands,
    effects: (m) => [
      ...meaning.effects({
        ...m,
        counter: (type, which) =>
          which === "next"
            ? m.counter(type, which)
            : m.apply(type, Op.Sub, [m.counter(type, which), m.constant(type, BigInt(IN_SLOT))]),
      }),
      m.jump(m.register(word, TARGET), m.register(I1, TAKEN)),
    ],
  };
}
