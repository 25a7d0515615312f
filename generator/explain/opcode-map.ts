/** Which encodings are taken, by the values of the few bits that do most to tell instructions apart. */
import type { Encoding, Model } from "../model/model.ts";

export interface OpcodeMap {
  readonly bytes: number;
  /** The bits of the instruction that index `cells`, the most significant first. */
  readonly bits: readonly number[];
  readonly cells: readonly Cell[];
}

export interface Cell {
  readonly names: readonly string[];
  /** The share of its encodings that instructions take, from 0 to 1. */
  readonly used: number;
  /** Whether instructions of another length start with these bits. */
  readonly otherLength: boolean;
}

type Pattern = Pick<Encoding, "mask" | "value">;

const MAX_BITS = 8;

/** One for each length of instruction. */
export function opcodeMaps({ instructions, shortForms, bigEndian }: Model): OpcodeMap[] {
  const all = [...instructions, ...shortForms].flatMap(({ name, encoding }) =>
    encoding ? { name, ...encoding } : [],
  );
  const lengths = [...new Set(all.map(({ bytes }) => bytes))].sort((a, b) => a - b);
  return lengths.map((bytes) => {
    const own = all.filter((each) => each.bytes === bytes);
    // Instructions of different lengths share their first bytes.
    const others = all
      .filter((each) => each.bytes !== bytes)
      .map(({ mask, value, bytes: length }) => {
        const shift = BigInt(bigEndian ? 8 * (bytes - length) : 0);
        return { mask: mask << shift, value: value << shift };
      });
    const bits = opcodeBits(own, bytes);
    const mask = bits.reduce((sum, bit) => sum | (1n << BigInt(bit)), 0n);
    const cells = Array.from({ length: 1 << bits.length }, (_, index): Cell => {
      const value = bits.reduce(
        (sum, bit, at) => sum | (BigInt((index >> (bits.length - 1 - at)) & 1) << BigInt(bit)),
        0n,
      );
      const isInside = (pattern: Pattern): boolean => ((pattern.value ^ value) & pattern.mask & mask) === 0n;
      const inside = own.filter(isInside);
      return {
        names: inside.map(({ name }) => name),
        used: shareOf(inside, mask),
        otherLength: others.some(isInside),
      };
    });
    return { bytes, bits, cells };
  });
}

/** The bits that most encodings fix; of those, first the ones that differ, then the highest. */
function opcodeBits(patterns: readonly Pattern[], bytes: number): number[] {
  const scored = Array.from({ length: 8 * bytes }, (_, bit) => {
    const values = patterns
      .filter(({ mask }) => (mask >> BigInt(bit)) & 1n)
      .map(({ value }) => (value >> BigInt(bit)) & 1n);
    return { bit, fixed: values.length, differs: new Set(values).size };
  });
  const most = Math.max(...scored.map(({ fixed }) => fixed));
  return scored
    .filter(({ fixed }) => fixed > 0 && fixed === most)
    .sort((a, b) => b.differs - a.differs || b.bit - a.bit)
    .slice(0, MAX_BITS)
    .map(({ bit }) => bit)
    .sort((a, b) => b - a);
}

/** A special case of another encoding takes no more room. */
function shareOf(patterns: readonly Pattern[], decided: bigint): number {
  const covers = (wide: Pattern, narrow: Pattern): boolean =>
    (wide.mask & ~narrow.mask) === 0n && (narrow.value & wide.mask) === wide.value;
  const widest = patterns.filter(
    (each, index) =>
      !patterns.some((other, at) => covers(other, each) && (other.mask !== each.mask || at < index)),
  );
  const fixedBits = ({ mask }: Pattern): number => (mask & ~decided).toString(2).replaceAll("0", "").length;
  return Math.min(
    1,
    widest.reduce((sum, each) => sum + 2 ** -fixedBits(each), 0),
  );
}
