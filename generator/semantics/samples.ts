/** Seeded values for testing, drawn mostly from the edges at which operations go wrong. */
import { fractionBits, PACKED_F80, unpacked } from "../../backend/ir/floats.ts";
import { bitsOf, F80, isFloat, type Type } from "../../backend/target/types.ts";
import { infinityBits, signBit } from "./softfloat.ts";

export class Sampler {
  private state: number;
  /** The last few values given, since equal and neighbouring inputs are edges too. */
  private readonly recent: bigint[] = [0n];

  /** The same seed always gives the same values. */
  constructor(seed: string) {
    this.state = [...seed].reduce(
      (hash, letter) => Math.imul(hash ^ letter.charCodeAt(0), 0x01000193),
      0x1234_5678,
    );
  }

  /** A whole number from zero up to, but not including, `limit`. */
  below(limit: number): number {
    let mixed = (this.state = (this.state + 0x9e3779b9) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return Math.floor((((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32) * limit);
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)];
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]);
  }

  /** Uniformly random bits. */
  bits(count: number): bigint {
    let value = 0n;
    for (let done = 0; done < count; done += 32) value = (value << 32n) | BigInt(this.below(2 ** 32));
    return BigInt.asUintN(count, value);
  }

  /** The bits of a value of `type`. */
  value(type: Type): bigint {
    if (type === F80) return unpacked(this.value(PACKED_F80));
    const fresh = isFloat(type) ? this.float(type) : this.integer(bitsOf(type));
    const value = this.oneIn(5) ? this.pick(this.recent) + this.pick([0n, 0n, 0n, 1n, -1n]) : fresh;
    this.recent[this.below(Math.min(this.recent.length + 1, 2))] = value;
    return BigInt.asUintN(bitsOf(type), value);
  }

  /** A multiple of `align` from `min` to `max`. */
  between(min: bigint, max: bigint, align: number): bigint {
    const step = BigInt(align);
    const bits = (max - min).toString(2).length;
    const chosen = this.oneIn(4)
      ? this.pick([min, max])
      : this.oneIn(2)
        ? BigInt.asIntN(bits + 1, this.integer(bits))
        : this.bits(bits + 8);
    const count = (max - min) / step + 1n;
    return min + (((((chosen - min) / step) % count) + count) % count) * step;
  }

  // prettier-ignore
  private integer(bits: number): bigint {
    const sign = (value: bigint): bigint => (this.oneIn(2) ? -value : value);
    const boundary = this.pick([bits - 1, bits - 1, bits >> 1, Math.max(0, (bits >> 1) - 1), 7, 8, 11, 15, 16]);
    switch (this.below(8)) {
      case 0: return this.pick([0n, 0n, 1n, -1n, -1n]);
      case 1: return sign((1n << BigInt(boundary)) + this.pick([0n, 0n, -1n, 1n]));
      case 2: return sign((1n << BigInt(this.below(bits))) - this.pick([0n, 1n]));
      case 3: return BigInt(this.below(2 * bits + 2));
      case 4: return sign(this.bits(1 + this.below(bits)));
      case 5: return this.bits(bits) << BigInt(this.below(bits));
      default: return this.bits(bits);
    }
  }

  private float(type: Type): bigint {
    const width = fractionBits(type);
    const top = infinityBits(type) >> BigInt(width);
    const one = top >> 1n;
    const near = (exponent: bigint, spread: number): bigint =>
      exponent + BigInt(this.below(2 * spread + 1) - spread);
    const limits = [0, width, width + 1, 31, 32, 63, 64].map(
      (power) => one + BigInt(power) - BigInt(this.below(2)),
    );
    const exponent = this.pick([
      0n,
      0n,
      top,
      1n,
      top - 1n,
      near(one, 2),
      near(one, 2),
      near(one, 30),
      this.pick(limits),
      near(one >> 1n, 12),
      this.bits(16) % top,
    ]);
    const ones = (1n << BigInt(width)) - 1n;
    const short = 1 + this.below(width);
    const fraction = this.pick([
      0n,
      0n,
      1n,
      ones,
      (ones + 1n) >> 1n,
      this.bits(short) << BigInt(width - short),
      this.bits(width),
      this.bits(width),
    ]);
    return (this.oneIn(2) ? signBit(type) : 0n) | (exponent << BigInt(width)) | fraction;
  }
}
