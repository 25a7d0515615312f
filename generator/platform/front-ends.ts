/** The front ends of specs/common/front-ends.yaml, and whether a spec can use one as its stand-in. */
import type { Diagnostics } from "../../backend/diagnostics.ts";
import type { FrontEnd } from "../../backend/target/platform.ts";
import { bitsOf, typeName } from "../../backend/target/types.ts";
import { readCommon } from "../compiler/rewrites.ts";
import type { Abi, Model } from "../model/model.ts";
import { expandRanges, integerOf } from "../read/scalars.ts";
import { entriesOf, type Mapping, type Text } from "../read/values.ts";

interface Facts {
  readonly frontEnd: FrontEnd;
  readonly standsIn: boolean;
  readonly floatConstraint: string;
  readonly standInFlags: readonly string[];
  readonly pointerBits: number;
  readonly bigEndian: boolean;
  readonly intBits: number;
  readonly pairAlignment: number | undefined;
  readonly indirectAbove: number | undefined;
  readonly alwaysSigned: readonly string[];
}

let known: Facts[] | undefined;

function allFacts(): Facts[] {
  return (known ??= entriesOf((readCommon("front-ends.yaml") as Mapping).frontEnds as Mapping).map(
    ([triple, entry]) => {
      const scalars = entry as unknown as Record<string, Text>;
      const list = (key: string): Text[] => (entry as unknown as Record<string, Text[]>)[key] ?? [];
      const texts = (items: readonly Text[]): string[] => items.map(({ text }) => text);
      return {
        frontEnd: {
          triple: triple.text,
          flags: texts(list("flags")),
          abis: texts(list("abis")),
          macros: scalars.macros?.text ?? "",
          markers: texts(list("markers")),
          registers: texts(expandRanges(list("registers"))),
        },
        standInFlags: texts(list("standInFlags")),
        floatConstraint: scalars.floatConstraint?.text ?? "f",
        standsIn: scalars.macros !== undefined,
        pointerBits: integerOf(scalars.pointerBits),
        bigEndian: scalars.byteOrder.text === "big",
        intBits: integerOf(scalars.intBits),
        pairAlignment: scalars.pairAlignment && integerOf(scalars.pairAlignment),
        indirectAbove: scalars.indirectAbove && integerOf(scalars.indirectAbove),
        alwaysSigned: texts(list("alwaysSigned")),
      };
    },
  ));
}

/** The triples with the model's pointer size and byte order. */
export function standInsFor({ word, bigEndian }: Model): string[] {
  return allFacts()
    .filter((facts) => facts.standsIn && facts.pointerBits === bitsOf(word) && facts.bigEndian === bigEndian)
    .map(({ frontEnd }) => frontEnd.triple);
}

export function floatConstraintOf({ triples }: Model): string {
  return allFacts().find(({ frontEnd }) => frontEnd.triple === triples[0])?.floatConstraint ?? "f";
}

/** The front end of the model's first triple. A stand-in must agree with each ABI. */
export function frontEndOf(model: Model, diagnostics: Diagnostics): FrontEnd | undefined {
  const [triple] = model.triples;
  const facts = allFacts().find(({ frontEnd }) => frontEnd.triple === triple);
  if (triple === undefined || !model.standIn) return facts && { ...facts.frontEnd, markers: [] };
  const suitable = standInsFor(model);
  if (facts === undefined || !suitable.includes(triple)) {
    const shape = `${model.bigEndian ? "big" : "little"}-endian CPU with ${bitsOf(model.word)}-bit addresses`;
    diagnostics.error(model.triplesSpan, `'${triple}' cannot stand in for a ${shape}`, {
      fix:
        suitable.length > 0
          ? `write 'triples: [${suitable[0]}]'`
          : "no front end suits such a CPU; without 'triples' it still compiles LLVM IR",
    });
    return undefined;
  }
  for (const abi of model.abis) {
    for (const [reason, fix] of disagreements(abi, facts))
      diagnostics.error(abi.span, `the ABI '${abi.name}' does not suit the stand-in ${triple}, ${reason}`, {
        fix,
      });
  }
  return { ...facts.frontEnd, flags: [...facts.frontEnd.flags, ...facts.standInFlags] };
}

function* disagreements(abi: Abi, facts: Facts): Generator<[reason: string, fix: string]> {
  const { pointerBits, intBits, indirectAbove, alwaysSigned } = facts;
  const wordBytes = pointerBits / 8;
  if (abi.int !== intBits) yield [`whose int has ${intBits} bits`, `write 'intBits: ${intBits}'`];
  if (alwaysSigned.some((type) => !abi.alwaysSigned.map(typeName).includes(type)))
    yield ["which sign-extends unsigned arguments", `write 'alwaysSigned: [${alwaysSigned.join(", ")}]'`];

  const widest = facts.pairAlignment === undefined ? undefined : 2 * pointerBits;
  if (
    widest !== undefined &&
    (indirectAbove ? abi.indirectAbove !== indirectAbove : abi.indirectAbove < widest)
  )
    yield [`which passes scalars of up to ${widest} bits by value`, `write 'indirectAbove: ${widest}'`];
  const resultWords = abi.results.flatMap(({ types, registers }) => (types.length === 0 ? registers : []));
  if (indirectAbove !== undefined && resultWords.length * pointerBits >= 2 * indirectAbove)
    yield [
      `which returns scalars of more than ${indirectAbove} bits in memory`,
      "list two registers under 'results'",
    ];

  const reading = "where va_arg reads one word after another";
  const pairAlignment = facts.pairAlignment ?? Math.min(2 * wordBytes, abi.stackAlignment);
  const aligning = `where va_arg aligns two words to ${pairAlignment} bytes`;
  if (abi.stackAlignment < pairAlignment) yield [aligning, `write 'stackAlignment: ${pairAlignment}'`];
  const wordRules = abi.arguments.filter(({ types }) => types.length === 0);
  if (wordRules.length > 1) yield [reading, "list the registers for words in one rule of 'arguments'"];
  for (const { evenPairs, registers } of wordRules) {
    if (pairAlignment <= wordBytes) {
      if (evenPairs !== "never") yield [aligning, "remove 'evenPairs'"];
    } else if (evenPairs === "never" || registers.length % 2 !== 0) {
      yield [aligning, "give 'arguments' an even number of registers, and 'evenPairs: anonymous'"];
    } else if (widest === undefined && abi.indirectAbove > 2 * pointerBits) {
      yield [aligning, `write 'indirectAbove: ${2 * pointerBits}', or 'stackAlignment: ${wordBytes}'`];
    }
  }
}
