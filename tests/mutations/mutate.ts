/** Single slips in the text of a spec, of the kinds that its author might make. */
import type { Sampler } from "../../generator/semantics/samples.ts";

export interface Mutation {
  readonly kind: string;
  readonly file: string;
  /** Counted from zero. */
  readonly line: number;
  /** What the line becomes. */
  readonly text: string;
}

/** Changes each match of `what` that lies inside a match of `within`. */
interface Slip {
  readonly within: RegExp;
  readonly what: RegExp;
  change(found: RegExpExecArray, sampler: Sampler): string;
}

const MEANINGS = /(?<=\b(does|match|emit|expand|means|far|if): )"[^"]*"/g;
const SPELLINGS = /(?<=\b(syntax|encoding): )"[^"]*"/g;
const ANYWHERE = /^[^#]*/g;

function swapping(within: RegExp, before: string, pairs: string, after: string): Slip {
  const others = new Map(
    pairs.split(" ").flatMap((pair) => [pair.split(","), pair.split(",").reverse()] as [string, string][]),
  );
  const words = [...others.keys()].map((word) => word.replace(/\W/g, "\\$&"));
  return {
    within,
    what: new RegExp(`${before}(${words.join("|")})${after}`, "g"),
    change: ([word]) => others.get(word) ?? word,
  };
}

const SLIPS: Readonly<Record<string, readonly Slip[]>> = {
  "opcode bit": [
    {
      within: ANYWHERE,
      what: /(?<=\b(funct\d+|opcode|fmt|width|source|negate|order): )\d\w*/g,
      change: ([number], sampler) =>
        `${Number(number) ^ (1 << sampler.below(Math.max(2, Number(number).toString(2).length)))}`,
    },
    {
      within: /(?<=\bencoding: )"[^"]*"/g,
      what: /(?<=[ "][01]*)[01](?=[01]*[ "])/g,
      change: ([bit]) => `${1 - Number(bit)}`,
    },
  ],
  operator: [
    swapping(
      MEANINGS,
      "(?<= )",
      "+,- &,| ^,* ==,!= <<,>>u <s,<=s <u,<=u >=s,>s >=u,>u /s,%s /u,%u &&,||",
      "(?= )",
    ),
    swapping(
      MEANINGS,
      "\\b",
      "smin,smax umin,umax clz,ctz rotl,rotr fadd,fsub fmul,fdiv fmin,fmax flt,fle",
      "(?=\\()",
    ),
  ],
  signedness: [
    swapping(MEANINGS, "(?<= )", "<s,<u <=s,<=u >=s,>=u >s,>u >>s,>>u /s,/u %s,%u", "(?= )"),
    swapping(
      MEANINGS,
      "\\b",
      "sext,zext smin,umin smax,umax mulhs,mulhu ftosigned,ftounsigned signedtof,unsignedtof",
      "(?=\\()",
    ),
    swapping(ANYWHERE, "(?<=signed: )", "true,false", "\\b"),
  ],
  "swapped operands": [MEANINGS, SPELLINGS].map((within) => ({
    within,
    what: /\b(rs1|rd)\b((?:(?!\brs\d|\brd\b|=[^=]).)*)\b(rs2|rs1)\b/g,
    change: ([, first, between, second]) => second + between + first,
  })),
  range: [
    {
      within: /.*\b(signed|relative|align|nonzero|shamt\w*|uimm\w*)\b.*/g,
      what: /(?<=\b(bits|align|min|max): )\d+/g,
      change: nudge,
    },
    { within: /(?<=\b(if|check): )"[^"]*"/g, what: /\b\d{2,}\b/g, change: nudge },
    { within: MEANINGS, what: /(?<=\[)\d+(?=:)/g, change: nudge },
  ],
};

function nudge([number]: RegExpExecArray, sampler: Sampler): string {
  return `${Number(number) + sampler.pick([-1, 1])}`;
}

/** `count` different mutations, each kind in turn. */
export function chooseMutations(
  files: ReadonlyMap<string, string>,
  count: number,
  sampler: Sampler,
): Mutation[] {
  const pools = Object.entries(SLIPS).map(([kind, slips]) => {
    const all = [...files].flatMap(([file, contents]) =>
      contents
        .split("\n")
        .flatMap((original, line) =>
          slips
            .flatMap((slip) => variantsOf(original, slip, sampler))
            .flatMap((text) => (text === original ? [] : { kind, file, line, text })),
        ),
    );
    return sampler.shuffled(all);
  });
  const rounds = Array.from({ length: count }, (_, round) => pools.flatMap((pool) => pool[round] ?? []));
  return rounds.flat().slice(0, count);
}

function variantsOf(line: string, { within, what, change }: Slip, sampler: Sampler): string[] {
  return [...line.matchAll(within)].flatMap((part) =>
    [...part[0].matchAll(what)].map((found) => {
      const start = part.index + found.index;
      return line.slice(0, start) + change(found, sampler) + line.slice(start + found[0].length);
    }),
  );
}
