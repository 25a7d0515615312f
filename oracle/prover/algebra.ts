/**
 * Proves two integer expressions equal by writing both as polynomials. That settles the identities of products
 * and quotients, on which a bit-level solver gives up past 16 bits.
 *
 * A polynomial has integer coefficients, over atoms that are never negative: unknowns, quotients by powers of two,
 * and whatever is not understood. A value of N bits is a polynomial modulo 2^N.
 */
import { Op } from "../../backend/target/operations.ts";
import { bitsOf } from "../../backend/target/types.ts";
import { childrenOf, type Apply, type Expression } from "../../generator/language/tree.ts";

/** Coefficients by monomial: its atoms' numbers in order, joined by commas. */
type Polynomial = ReadonlyMap<string, bigint>;

/** With `max`, the polynomial is the value itself and no larger than that; without, it is only congruent to it. */
interface Term {
  readonly polynomial: Polynomial;
  readonly max?: bigint;
}

interface Atom {
  readonly max: bigint;
  /** Set if it is `dividend >> shift`. */
  readonly quotient?: { readonly dividend: Polynomial; readonly shift: number };
}

const MAX_MONOMIALS = 200;

class TooLarge extends Error {}

/** False means only that it could not tell. */
export function equalByAlgebra(a: Expression, b: Expression): boolean {
  try {
    const algebra = new Algebra();
    return (
      split(sum(algebra.of(a).polynomial, times(algebra.of(b).polynomial, -1n)), bitsOf(a.type)).low.size ===
      0
    );
  } catch (error) {
    if (error instanceof TooLarge) return false;
    throw error;
  }
}

const power = (bits: number): bigint => 1n << BigInt(bits);
const atomsOf = (monomial: string): number[] => (monomial === "" ? [] : monomial.split(",").map(Number));

function collect(terms: Iterable<readonly [string, bigint]>): Polynomial {
  const all = new Map<string, bigint>();
  for (const [monomial, coefficient] of terms) all.set(monomial, (all.get(monomial) ?? 0n) + coefficient);
  if (all.size > MAX_MONOMIALS) throw new TooLarge();
  return new Map([...all].filter(([, coefficient]) => coefficient !== 0n));
}

const number = (value: bigint): Polynomial => collect([["", value]]);
const sum = (...parts: readonly Polynomial[]): Polynomial => collect(parts.flatMap((part) => [...part]));
const times = (part: Polynomial, factor: bigint): Polynomial =>
  collect([...part].map(([monomial, coefficient]) => [monomial, coefficient * factor]));
const keyOf = (part: Polynomial): string =>
  [...part]
    .map((term) => term.join(":"))
    .sort()
    .join(" ");

/** `high * 2^bits + low`, where the coefficients of `low` are below 2^bits and not negative. */
function split(whole: Polynomial, bits: number): { high: Polynomial; low: Polynomial } {
  const part = (take: (coefficient: bigint) => bigint): Polynomial =>
    collect([...whole].map(([monomial, coefficient]) => [monomial, take(coefficient)]));
  return {
    high: part((coefficient) => coefficient >> BigInt(bits)),
    low: part((coefficient) => BigInt.asUintN(bits, coefficient)),
  };
}

class Algebra {
  private readonly atoms: Atom[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly terms = new Map<Expression, Term>();

  of(node: Expression): Term {
    let term = this.terms.get(node);
    if (term === undefined) {
      term = this.compute(node);
      if (term.max !== undefined && term.max >= power(bitsOf(node.type)))
        term = { polynomial: term.polynomial };
      this.terms.set(node, term);
    }
    return term;
  }

  private compute(node: Expression): Term {
    const bits = bitsOf(node.type);
    if (node.kind === "constant") return { polynomial: number(node.value), max: node.value };
    if (node.kind === "slice")
      return node.low === 0 ? this.of(node.value) : this.shifted(node.value, node.low);
    const understood = node.kind === "apply" ? this.apply(node, bits) : undefined;
    if (understood !== undefined) return understood;
    const inputs = childrenOf(node).map(
      (child) => `${child.type} ${keyOf(split(this.of(child).polynomial, bitsOf(child.type)).low)}`,
    );
    const name = "name" in node ? node.name : node.kind === "apply" ? node.op : "";
    return {
      polynomial: this.atom(`${node.kind} ${name} ${node.type} (${inputs.join("; ")})`, {
        max: power(bits) - 1n,
      }),
      max: power(bits) - 1n,
    };
  }

  // prettier-ignore
  private apply({ op, inputs: [a, b] }: Apply, bits: number): Term | undefined {
    const loose = (node: Expression): Polynomial => this.of(node).polynomial;
    const amount = b?.kind === "constant" && b.value < bits ? Number(b.value) : undefined;
    const bounded = (polynomial: Polynomial, combine: (x: bigint, y: bigint) => bigint): Term => {
      const [x, y] = [a, b].map((node) => this.of(node).max);
      return { polynomial, max: x === undefined || y === undefined ? undefined : combine(x, y) };
    };
    switch (op) {
      case Op.Add: return bounded(sum(loose(a), loose(b)), (x, y) => x + y);
      case Op.Sub: return { polynomial: sum(loose(a), times(loose(b), -1n)) };
      case Op.Mul: return bounded(this.product(loose(a), loose(b)), (x, y) => x * y);
      case Op.ZExt: return this.exact(a);
      case Op.SExt: return { polynomial: this.signed(a) };
      case Op.Concat: return { polynomial: sum(times(loose(a), power(bitsOf(b.type))), this.exact(b).polynomial) };
      case Op.Shl: return amount === undefined ? undefined : { polynomial: times(loose(a), power(amount)) };
      case Op.LShr: return amount === undefined ? undefined : this.shifted(a, amount);
      case Op.AShr: return amount === undefined ? undefined : { polynomial: amount === bits - 1 ? times(this.sign(a), -1n) : this.floor(this.signed(a), amount) };
      case Op.MulHU: return { polynomial: this.floor(this.product(this.exact(a).polynomial, this.exact(b).polynomial), bits), max: power(bits) - 1n };
      case Op.MulHS: return { polynomial: this.floor(this.product(this.signed(a), this.signed(b)), bits) };
      case Op.Abs: return { polynomial: this.negatedIf(a, loose(a)) };
      case Op.And: case Op.Xor: return this.masked(op, a, b) ?? this.masked(op, b, a);
      case Op.UDiv: case Op.URem: return this.divide(op === Op.URem, loose(a), loose(b), bits);
      case Op.SDiv: case Op.SRem: {
        // As SMT-LIB defines them: on the magnitudes, with the sign put back.
        const { polynomial } = this.divide(op === Op.SRem, this.negatedIf(a, loose(a)), this.negatedIf(b, loose(b)), bits);
        return { polynomial: this.negatedIf(a, op === Op.SRem ? polynomial : this.negatedIf(b, polynomial)) };
      }
      default: return undefined;
    }
  }

  private divide(remainder: boolean, a: Polynomial, b: Polynomial, bits: number): Term {
    const max = power(bits) - 1n;
    const quotient = this.atom(`udiv ${bits} ${keyOf(split(a, bits).low)} / ${keyOf(split(b, bits).low)}`, {
      max,
    });
    return remainder
      ? { polynomial: sum(a, times(this.product(quotient, b), -1n)) }
      : { polynomial: quotient, max };
  }

  /** `and` with low ones; `and` or `xor` with copies of a sign bit. */
  private masked(op: Op, value: Expression, mask: Expression): Term | undefined {
    const { polynomial } = this.of(value);
    if (op === Op.And && mask.kind === "constant" && (mask.value & (mask.value + 1n)) === 0n) {
      return {
        polynomial: this.remainder(polynomial, mask.value.toString(2).replace("0", "").length),
        max: mask.value,
      };
    }
    const amount = mask.kind === "apply" && mask.op === Op.AShr ? mask.inputs[1] : undefined;
    if (
      mask.kind !== "apply" ||
      amount?.kind !== "constant" ||
      amount.value !== BigInt(bitsOf(mask.type) - 1)
    )
      return undefined;
    const sign = this.sign(mask.inputs[0]);
    return {
      polynomial:
        op === Op.And
          ? this.product(sign, polynomial)
          : sum(polynomial, this.product(sign, sum(times(polynomial, -2n), number(-1n)))),
    };
  }

  private exact(node: Expression): Required<Term> {
    const { polynomial, max } = this.of(node);
    return max === undefined
      ? { polynomial: this.remainder(polynomial, bitsOf(node.type)), max: power(bitsOf(node.type)) - 1n }
      : { polynomial, max };
  }

  private shifted(node: Expression, amount: number): Term {
    const { polynomial, max } = this.exact(node);
    return { polynomial: this.floor(polynomial, amount), max: max >> BigInt(amount) };
  }

  /** One if the value is negative, and otherwise zero. */
  private sign(node: Expression): Polynomial {
    if (node.kind !== "apply" || node.op !== Op.Xor)
      return this.shifted(node, bitsOf(node.type) - 1).polynomial;
    const [a, b] = node.inputs.map((input) => this.sign(input));
    return sum(a, b, times(this.product(a, b), -2n));
  }

  private signed(node: Expression): Polynomial {
    return sum(this.exact(node).polynomial, times(this.sign(node), -power(bitsOf(node.type))));
  }

  private negatedIf(negative: Expression, value: Polynomial): Polynomial {
    return this.product(sum(number(1n), times(this.sign(negative), -2n)), value);
  }

  private remainder(whole: Polynomial, bits: number): Polynomial {
    return sum(whole, times(this.floor(whole, bits), -power(bits)));
  }

  /** `whole >> shift`. Multiples of the divisor come out, and a quotient within a quotient becomes one. */
  private floor(whole: Polynomial, shift: number): Polynomial {
    const { high, low } = split(whole, shift);
    const largest = [...low].reduce(
      (total, [monomial, coefficient]) =>
        total + atomsOf(monomial).reduce((so, atom) => so * this.atoms[atom].max, coefficient),
      0n,
    );
    const max = largest >> BigInt(shift);
    if (max === 0n) return high;
    for (const [monomial, coefficient] of low) {
      const inner =
        coefficient === 1n && atomsOf(monomial).length === 1
          ? this.atoms[Number(monomial)].quotient
          : undefined;
      if (inner === undefined) continue;
      const others = sum(low, new Map([[monomial, -1n]]));
      return sum(
        high,
        this.floor(sum(times(others, power(inner.shift)), inner.dividend), shift + inner.shift),
      );
    }
    return sum(high, this.atom(`${keyOf(low)} >> ${shift}`, { max, quotient: { dividend: low, shift } }));
  }

  /** An atom that is zero or one is its own square. */
  private product(a: Polynomial, b: Polynomial): Polynomial {
    const merge = (x: string, y: string): string =>
      [...atomsOf(x), ...atomsOf(y)]
        .sort((p, q) => p - q)
        .filter((atom, index, all) => this.atoms[atom].max > 1n || atom !== all[index - 1])
        .join();
    return collect([...a].flatMap(([x, p]) => [...b].map(([y, q]) => [merge(x, y), p * q] as const)));
  }

  private atom(key: string, atom: Atom): Polynomial {
    if (!this.numbers.has(key)) this.numbers.set(key, this.atoms.push(atom) - 1);
    return new Map([[`${this.numbers.get(key)}`, 1n]]);
  }
}
