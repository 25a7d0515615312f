/** Constants at which rules tend to differ: around every power of two, and some dense patterns. */
import { bitsOf, type Type } from "../../backend/target/types.ts";

const cache = new Map<Type, bigint[]>();

/** Signed, the smallest first. */
export function sampleConstants(type: Type): readonly bigint[] {
  const known = cache.get(type);
  if (known !== undefined) return known;
  const bits = Math.max(bitsOf(type), 1);
  const values = [0n, 5n, 6n, 10n, 12n];
  for (let power = 1n; power < 1n << BigInt(bits); power <<= 1n) {
    values.push(
      power,
      power - 1n,
      power + 1n,
      -power,
      -power - 1n,
      3n * power,
      0x9e3779b97f4a7c15n % (2n * power),
    );
  }
  cache.set(type, [...new Set(values.map((value) => BigInt.asIntN(bits, value)))]);
  return sampleConstants(type);
}
