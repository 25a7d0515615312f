/**
 * The usual cases of the float operations in WebAssembly, which rounds to nearest and has no exception flags.
 * Its result is taken only where it is the reference's and no flag would change: the result is exact, or
 * `inexact` is raised already. Every other case is declined, and so left to the reference.
 */
import { fractionBits } from "../../../backend/ir/floats.ts";
import { Op } from "../../../backend/target/operations.ts";
import { bitsOf, F32 as SINGLE, F64 as DOUBLE } from "../../../backend/target/types.ts";
import { Rounding, type Apply } from "../../../generator/language/tree.ts";
import { Raised } from "../../../generator/semantics/softfloat.ts";
import { maskOf } from "../registers.ts";
import { constantOf, type Body, type Input, type Value } from "../wasm/body.ts";
import { Conversion, isWide, ValueType, Wasm } from "../wasm/opcodes.ts";
import { containerOf, extract, signExtend } from "./integers.ts";

const { I32, I64, F32, F64 } = ValueType;

export interface FloatHost {
  readonly body: Body;
  /** Whether to spend code on telling exact results, which pays only while `inexact` is not raised. */
  readonly testsExactness: boolean;
  /** An `i32` that is not zero if raising `exception` would change nothing. */
  hasRaised(exception: Raised): Value;
  declineIf(condition: Value): void;
}

/** `inputs` are the values of the node's children. */
export function lowerFloat(host: FloatHost, node: Apply, inputs: readonly Value[]): Value {
  return new FloatLowering(host, host.body, node.rounding && inputs[inputs.length - 1]).lower(node, inputs);
}

const ROUNDERS = [Wasm.FNearest, Wasm.FTrunc, Wasm.FFloor, Wasm.FCeil];

class FloatLowering {
  constructor(
    private readonly host: FloatHost,
    private readonly body: Body,
    private readonly rounding: Value | undefined,
  ) {}

  // prettier-ignore
  lower({ op, type, inputs: [{ type: from }] }: Apply, [a, b, c]: readonly Value[]): Value {
    const { body } = this;
    switch (op) {
      case Op.FNeg: return body.op(Wasm.FNeg, a);
      case Op.FAbs: return body.op(Wasm.FAbs, a);
      case Op.CopySign: return body.op(Wasm.FCopySign, a, b);
      case Op.FMin: return this.number(body.op(Wasm.FMin, a, b));
      case Op.FMax: return this.number(body.op(Wasm.FMax, a, b));
      case Op.FAdd: return this.add(a, b);
      case Op.FSub: return this.add(a, body.op(Wasm.FNeg, b));
      case Op.FMul: return this.multiply(a, b);
      case Op.FDiv: return this.divide(a, b);
      case Op.FSqrt: return this.squareRoot(a);
      case Op.Fma: case Op.FMulAdd: return isWide(a.type) ? this.fuseDoubles(a, b, c) : this.fuseSingles(a, b, c);
      case Op.FConvert: return this.convert(a, containerOf(type));
      case Op.FToSigned: case Op.FToUnsigned: return this.toInteger(this.widened(a), op === Op.FToSigned, bitsOf(type));
      case Op.SignedToF: case Op.UnsignedToF: return this.fromInteger(a, op === Op.SignedToF, bitsOf(from), containerOf(type));
      default: return this.compare(op, a, b);
    }
  }

  private add(a: Value, b: Value): Value {
    const { body } = this;
    const sum = body.op(Wasm.FAdd, a, b);
    const infinite = (value: Value): Value => this.magnitude(Wasm.FEq, value, Infinity);
    this.requireEither(this.magnitude(Wasm.FLt, sum, Infinity), () =>
      this.both(infinite(sum), this.either(infinite(a), infinite(b))),
    );
    return this.rounded(sum, () => this.isExactSum(sum, a, b));
  }

  private multiply(a: Value, b: Value): Value {
    const product = this.body.op(Wasm.FMul, a, b);
    this.requireNormal(product, () => this.either(this.isZero(a), this.isZero(b)));
    return this.rounded(product, () => this.isExactProduct(a, b));
  }

  private divide(a: Value, b: Value): Value {
    const quotient = this.body.op(Wasm.FDiv, a, b);
    this.requireNormal(quotient, () => this.isZero(a));
    return this.rounded(quotient, () => this.multipliesTo(a, quotient, b));
  }

  private squareRoot(a: Value): Value {
    const root = this.number(this.body.op(Wasm.FSqrt, a));
    return this.rounded(root, () => this.multipliesTo(a, root, root));
  }

  /** The product is exact as a double. Rounding twice goes wrong only if an inexact sum lands on a tie. */
  private fuseSingles(a: Value, b: Value, c: Value): Value {
    const { body } = this;
    const [product, addend] = [body.op(Wasm.FMul, this.widened(a), this.widened(b)), this.widened(c)];
    const sum = body.op(Wasm.FAdd, product, addend);
    const isExact = (): Value => this.isExactSum(sum, product, addend);
    this.requireEither(body.op(Wasm.Ne, extract(body, sum, 0, 29), 1 << 28), isExact);
    const result = body.convert(Conversion.Demote, F32, sum);
    this.requireNormal(result, () => this.isZero(sum));
    return this.rounded(result, () => this.both(isExact(), body.op(Wasm.FEq, this.widened(result), sum)));
  }

  /**
   * Dekker's exact product and Knuth's exact sum give `high + low + error`. Adding `low + error` first rounds
   * twice, which goes wrong only if that sum is inexact and has so few bits that it may make a tie.
   */
  private fuseDoubles(a: Value, b: Value, c: Value): Value {
    const { body } = this;
    const add = (x: Value, y: Value): Value => body.op(Wasm.FAdd, x, y);
    const subtract = (x: Value, y: Value): Value => body.op(Wasm.FSub, x, y);
    const multiply = (x: Value, y: Input): Value => body.op(Wasm.FMul, x, y);
    const split = (x: Value): Value[] => {
      const scaled = multiply(x, 2 ** 27 + 1);
      const upper = subtract(scaled, subtract(scaled, x));
      return [upper, subtract(x, upper)];
    };
    const product = multiply(a, b);
    this.requireEither(this.magnitude(Wasm.FGt, product, 2 ** -900), () =>
      this.either(this.isZero(a), this.isZero(b)),
    );
    const [[a1, a0], [b1, b0]] = [split(a), split(b)];
    const error = add(
      add(add(subtract(multiply(a1, b1), product), multiply(a1, b0)), multiply(a0, b1)),
      multiply(a0, b0),
    );
    const high = add(product, c);
    const share = subtract(high, product);
    const low = add(subtract(product, subtract(high, share)), subtract(c, share));
    const rest = add(low, error);
    const result = body.temporary(F64);
    body.set(result, add(high, rest));
    body.when(body.op(Wasm.Eqz, extract(body, rest, 0, 32)), () => {
      this.require(this.isExactSum(rest, low, error));
      // Adding zero could change the sign of a zero.
      body.set(result, body.select(this.isZero(rest), high, result));
    });
    this.requireNormal(result, () => constantOf(I32, 1));
    return this.rounded(result, () =>
      this.both(this.isExactSum(rest, low, error), this.isExactSum(result, high, rest)),
    );
  }

  private convert(a: Value, type: ValueType): Value {
    if (type === F64 || a.type === F32)
      return this.alwaysExact(this.number(type === F64 ? this.widened(a) : a));
    const narrowed = this.body.convert(Conversion.Demote, F32, a);
    this.requireNormal(narrowed, () => this.isZero(a));
    return this.rounded(narrowed, () => this.body.op(Wasm.FEq, this.widened(narrowed), a));
  }

  private toInteger(a: Value, signed: boolean, bits: number): Value {
    const { body } = this;
    const mode = this.rounding ?? constantOf(I32, Rounding.TowardZero);
    let whole: Value;
    if (mode.constant !== undefined && mode.constant < ROUNDERS.length) {
      whole = body.op(ROUNDERS[Number(mode.constant)], a);
    } else {
      this.require(body.op(Wasm.LtU, mode, ROUNDERS.length));
      whole = ROUNDERS.reduce(
        (rest, op, index) => body.select(body.op(Wasm.Eq, mode, index), body.op(op, a), rest),
        a,
      );
    }
    const limit = 2 ** (signed ? bits - 1 : bits);
    this.require(body.op(Wasm.FLt, whole, limit));
    this.require(body.op(Wasm.FGe, whole, signed ? -limit : 0));
    this.requireHarmless(() => body.op(Wasm.FEq, whole, a));
    return extract(body, body.convert(Conversion.ToI64 + (signed ? 0 : 1), I64, whole), 0, bits);
  }

  private fromInteger(a: Value, signed: boolean, bits: number, type: ValueType): Value {
    const { body } = this;
    const extended = signed ? signExtend(body, a, bits, I64) : body.cast(a, I64);
    const opcode = (type === F32 ? Conversion.ToF32 : Conversion.ToF64) + (signed || bits < 64 ? 2 : 3);
    const result = body.convert(opcode, type, extended);
    const precision = fractionOf(result) + 1;
    if (bits <= precision) return this.alwaysExact(result);
    const isExact = (): Value => this.magnitude(Wasm.FLt, result, 2 ** precision);
    const { rounding } = this;
    if (rounding === undefined || rounding.constant === 0n) return this.rounded(result, isExact);
    // C libraries round a float by converting it to an integer and back, in the direction that they want.
    this.requireEither(isExact(), () =>
      this.both(body.op(Wasm.Eqz, rounding), this.host.hasRaised(Raised.Inexact)),
    );
    return this.alwaysExact(result);
  }

  private compare(op: Op, a: Value, b: Value): Value {
    const { body } = this;
    const ordered = (): Value => this.both(body.op(Wasm.FEq, a, a), body.op(Wasm.FEq, b, b));
    const isQuiet = (value: Value): Value =>
      this.either(body.op(Wasm.FEq, value, value), extract(body, value, fractionOf(value) - 1, 1));
    // One test on a sum rules out both NaNs.
    const sum = body.op(Wasm.FAdd, a, b);
    this.requireEither(body.op(Wasm.FEq, sum, sum), () => {
      const harmless = op === Op.FLt || op === Op.FLe ? ordered() : this.both(isQuiet(a), isQuiet(b));
      return this.either(harmless, this.host.hasRaised(Raised.Invalid));
    });
    const result =
      op === Op.FUnordered
        ? body.op(Wasm.Eqz, ordered())
        : body.op(op === Op.FEq ? Wasm.FEq : op === Op.FLt ? Wasm.FLt : Wasm.FLe, a, b);
    result.bits = 1;
    return result;
  }

  // What must hold

  private require(condition: Value): void {
    this.host.declineIf(this.body.op(Wasm.Eqz, condition));
  }

  /** The second condition is computed only if the usual one fails. */
  private requireEither(usual: Value, otherwise: () => Value): void {
    this.body.when(this.body.op(Wasm.Eqz, usual), () => this.require(otherwise()));
  }

  private number(result: Value): Value {
    this.require(this.body.op(Wasm.FEq, result, result));
    return result;
  }

  /** The result has neither overflowed nor underflowed: it is normal, or a zero that `isTrueZero` vouches for. */
  private requireNormal(result: Value, isTrueZero: () => Value): void {
    const { body } = this;
    // An infinity less itself is a NaN, which fails the comparison.
    const size = body.op(Wasm.FAdd, body.op(Wasm.FAbs, result), body.op(Wasm.FSub, result, result));
    const least = isWide(result.type) ? 2 ** -1022 : 2 ** -126;
    this.requireEither(body.op(Wasm.FGt, size, least), () => this.both(this.isZero(result), isTrueZero()));
  }

  private rounded(result: Value, isExact: () => Value): Value {
    const { rounding } = this;
    if (rounding !== undefined && rounding.constant !== 0n)
      this.host.declineIf(this.body.op(Wasm.Ne, rounding, 0));
    this.requireHarmless(isExact);
    return result;
  }

  private alwaysExact(result: Value): Value {
    const { rounding } = this;
    if (rounding !== undefined && rounding.constant !== 0n)
      this.require(this.body.op(Wasm.LeU, rounding, Rounding.NearestAway));
    return result;
  }

  private requireHarmless(isExact: () => Value): void {
    const raised = this.host.hasRaised(Raised.Inexact);
    if (raised.constant !== undefined) return;
    if (this.host.testsExactness) this.requireEither(raised, isExact);
    else this.require(raised);
  }

  // Tests. Those of exactness may say no wrongly.

  /** When rounding to nearest, one of the two differences is exact. */
  private isExactSum(sum: Value, a: Value, b: Value): Value {
    const { body } = this;
    return this.both(
      body.op(Wasm.FEq, body.op(Wasm.FSub, sum, a), b),
      body.op(Wasm.FEq, body.op(Wasm.FSub, sum, b), a),
    );
  }

  /** Whether the significands are short enough for their product to fit. */
  private isExactProduct(a: Value, b: Value): Value {
    const { body } = this;
    const fraction = fractionOf(a);
    const [x, y] = [a, b].map((value) =>
      body.op(Wasm.Ctz, body.op(Wasm.Or, body.cast(value, I64), maskOf(1, fraction))),
    );
    const byPower = this.either(body.op(Wasm.Eq, x, fraction), body.op(Wasm.Eq, y, fraction));
    return this.either(byPower, body.op(Wasm.GtU, body.op(Wasm.Add, x, y), fraction));
  }

  private multipliesTo(product: Value, a: Value, b: Value): Value {
    const { body } = this;
    // A subnormal product may have been rounded, however short its factors.
    const sound = this.either(
      this.magnitude(Wasm.FGt, product, isWide(a.type) ? 2 ** -1022 : 2 ** -126),
      this.isZero(product),
    );
    return this.both(
      this.both(sound, this.isExactProduct(a, b)),
      body.op(Wasm.FEq, body.op(Wasm.FMul, a, b), product),
    );
  }

  private magnitude(comparison: Wasm, value: Value, bound: number): Value {
    return this.body.op(comparison, this.body.op(Wasm.FAbs, value), bound);
  }

  private isZero(value: Value): Value {
    return this.body.op(Wasm.FEq, value, 0);
  }

  private both(a: Value, b: Value): Value {
    return this.body.op(Wasm.And, a, b);
  }

  private either(a: Value, b: Value): Value {
    return this.body.op(Wasm.Or, a, b);
  }

  private widened(value: Value): Value {
    return isWide(value.type) ? value : this.body.convert(Conversion.Promote, F64, value);
  }
}

function fractionOf(value: Value): number {
  return fractionBits(isWide(value.type) ? DOUBLE : SINGLE);
}
