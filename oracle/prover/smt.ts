/** Writes a claim as an SMT-LIB problem, which has a solution exactly if the claim is false. Floats are their bits. */
import { fractionBits } from "../../backend/ir/floats.ts";
import { Op } from "../../backend/target/operations.ts";
import { bitsOf, bytesOf, isFloat, type Type } from "../../backend/target/types.ts";
import type { Claim } from "../../generator/claims/claim.ts";
import { childrenOf, Rounding, type Apply, type Expression } from "../../generator/language/tree.ts";
import type { Model } from "../../generator/model/model.ts";
import { defaultNan, infinityBits, signBit } from "../../generator/semantics/softfloat.ts";

type Term = readonly [text: string, bits: number];

export interface Problem {
  readonly text: string;
  /** The terms whose values make a counterexample: the unknowns, in order, and then each address and its byte. */
  readonly terms: readonly Term[];
}

// prettier-ignore
const BINARY = new Map([
  [Op.Add, "bvadd"], [Op.Sub, "bvsub"], [Op.Mul, "bvmul"], [Op.UDiv, "bvudiv"], [Op.SDiv, "bvsdiv"], [Op.URem, "bvurem"],
  [Op.SRem, "bvsrem"], [Op.And, "bvand"], [Op.Or, "bvor"], [Op.Xor, "bvxor"], [Op.Shl, "bvshl"], [Op.LShr, "bvlshr"],
  [Op.AShr, "bvashr"], [Op.Concat, "concat"],
]);
// prettier-ignore
const TESTS = new Map([
  [Op.Eq, "="], [Op.Ne, "distinct"], [Op.Ult, "bvult"], [Op.Ule, "bvule"], [Op.Slt, "bvslt"], [Op.Sle, "bvsle"],
  [Op.FEq, "fp.eq"], [Op.FLt, "fp.lt"], [Op.FLe, "fp.leq"],
]);
// prettier-ignore
const CHOICES = new Map([[Op.SMin, "bvslt"], [Op.SMax, "bvsgt"], [Op.UMin, "bvult"], [Op.UMax, "bvugt"]]);
// prettier-ignore
const ROUNDED = new Map([
  [Op.FAdd, "fp.add"], [Op.FSub, "fp.sub"], [Op.FMul, "fp.mul"], [Op.FDiv, "fp.div"], [Op.FSqrt, "fp.sqrt"],
  [Op.Fma, "fp.fma"], [Op.FMulAdd, "fp.fma"],
]);
const MODES = ["RNE", "RTZ", "RTN", "RTP", "RNA"];

const sort = (bits: number): string => `(_ BitVec ${bits})`;
const number = (bits: number, value: bigint | number): string =>
  `(_ bv${BigInt.asUintN(bits, BigInt(value))} ${bits})`;
const extract = (value: string, low: number, bits: number): string =>
  `((_ extract ${low + bits - 1} ${low}) ${value})`;
const bit = (test: string): string => `(ite ${test} #b1 #b0)`;
const concat = (parts: readonly string[]): string =>
  parts.length === 1 ? parts[0] : `(concat ${parts.join(" ")})`;
const format = (type: Type): string => `${bitsOf(type) - fractionBits(type) - 1} ${fractionBits(type) + 1}`;
const isNan = (type: Type, bits: string): string =>
  `(bvugt ${extract(bits, 0, bitsOf(type) - 1)} ${number(bitsOf(type) - 1, infinityBits(type))})`;

export function problemOf(claim: Claim, model: Model): Problem {
  const writer = new Writer(model);
  const unknowns = claim.unknowns.map(({ variable }): Term => [writer.name(variable), bitsOf(variable.type)]);
  const holds = claim.checks.map(({ found, expected, anyNan }) => {
    const actual = writer.name(found);
    const agree = expected
      .map((each) => writer.name(each))
      .map(
        (wanted) =>
          `(= ${actual} ${wanted})${anyNan ? ` (and ${isNan(found.type, actual)} ${isNan(found.type, wanted)})` : ""}`,
      );
    return `(or false ${agree.join(" ")})`;
  });
  if (claim.unfinished !== undefined) holds.push(`(= ${writer.name(claim.unfinished)} #b0)`);
  const given = claim.given.map((condition) => `(assert (= ${writer.name(condition)} #b1))`);
  return {
    text: [...writer.lines, ...given, `(assert (not (and true ${holds.join(" ")})))`].join("\n"),
    terms: [...unknowns, ...writer.bytes],
  };
}

class Writer {
  readonly lines: string[] = [];
  /** Each address that is read, and then its byte. */
  readonly bytes: Term[] = [];
  private readonly names = new Map<Expression, string>();
  private readonly byText = new Map<string, string>();

  constructor(private readonly model: Model) {}

  name(node: Expression): string {
    let name = this.names.get(node);
    if (name === undefined) {
      const bits = bitsOf(node.type);
      if (node.kind === "variable")
        this.lines.push(`(declare-const ${(name = `u${this.lines.length}`)} ${sort(bits)})`);
      else name = node.kind === "constant" ? number(bits, node.value) : this.define(bits, this.termOf(node));
      this.names.set(node, name);
    }
    return name;
  }

  private define(bits: number, term: string): string {
    let name = this.byText.get(term);
    if (name === undefined) {
      this.byText.set(term, (name = `t${this.lines.length}`));
      this.lines.push(`(define-fun ${name} () ${sort(bits)} ${term})`);
    }
    return name;
  }

  private termOf(node: Expression): string {
    const inputs = childrenOf(node).map((child) => this.name(child));
    if (node.kind === "slice") return extract(inputs[0], node.low, bitsOf(node.type));
    if (node.kind === "load") return this.load(inputs[0], bytesOf(node.type));
    if (node.kind !== "apply") throw new Error(`a claim cannot hold a ${node.kind}`);
    const isFloating =
      node.op !== Op.Select && node.op !== Op.Bitcast && (isFloat(node.type) || isFloat(node.inputs[0].type));
    return isFloating ? this.float(node, inputs) : this.integer(node, inputs);
  }

  private load(address: string, count: number): string {
    const { word, bigEndian } = this.model;
    if (this.bytes.length === 0) this.lines.push(`(declare-fun memory (${sort(word)}) ${sort(8)})`);
    const places = Array.from({ length: count }, (_, index) =>
      this.define(word, `(bvadd ${address} ${number(word, index)})`),
    );
    for (const place of places) this.bytes.push([place, word], [`(memory ${place})`, 8]);
    return concat((bigEndian ? places : places.reverse()).map((place) => `(memory ${place})`));
  }

  // prettier-ignore
  private integer({ op, type, inputs }: Apply, [a, b, c]: readonly string[]): string {
    const bits = bitsOf(inputs[0].type);
    const each = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, index) => make(index));
    const firstSet = (order: readonly number[]): string =>
      order.reduceRight((rest, position, count) => `(ite (= ${extract(a, position, 1)} #b1) ${number(bits, count)} ${rest})`, number(bits, bits));
    if (BINARY.has(op)) return `(${BINARY.get(op)} ${a} ${b})`;
    if (TESTS.has(op)) return bit(`(${TESTS.get(op)} ${a} ${b})`);
    if (CHOICES.has(op)) return `(ite (${CHOICES.get(op)} ${a} ${b}) ${a} ${b})`;
    switch (op) {
      case Op.Select: return `(ite (= ${a} #b1) ${b} ${c})`;
      case Op.SExt: return `((_ sign_extend ${bitsOf(type) - bits}) ${a})`;
      case Op.ZExt: return `((_ zero_extend ${bitsOf(type) - bits}) ${a})`;
      case Op.Abs: return `(ite (bvslt ${a} ${number(bits, 0)}) (bvneg ${a}) ${a})`;
      case Op.Clz: return firstSet(each(bits, (index) => bits - 1 - index));
      case Op.Ctz: return firstSet(each(bits, (index) => index));
      case Op.Popcount: return `((_ zero_extend ${bits - countBits(bits)}) ${this.popcount(a, 0, bits)})`;
      case Op.Bswap: return concat(each(bits / 8, (index) => extract(a, 8 * index, 8)));
      case Op.BitReverse: return concat(each(bits, (index) => extract(a, index, 1)));
      case Op.Rotl: case Op.Rotr: return this.rotate(op === Op.Rotl, bits, a, b);
      case Op.MulHU: case Op.MulHS: {
        const [x, y] = [a, b].map((input) => `((_ ${op === Op.MulHU ? "zero" : "sign"}_extend ${bits}) ${input})`);
        return extract(`(bvmul ${x} ${y})`, bits, bits);
      }
      case Op.Bitcast: return a;
      default: throw new Error(`${Op[op]} is not an integer operation`);
    }
  }

  /** Adds halves, each sum as narrow as it can be. */
  private popcount(value: string, low: number, count: number): string {
    if (count === 1) return extract(value, low, 1);
    const half = count >> 1;
    const parts = [
      [low, half],
      [low + half, count - half],
    ].map(
      ([from, size]) =>
        `((_ zero_extend ${countBits(count) - countBits(size)}) ${this.popcount(value, from, size)})`,
    );
    return this.define(countBits(count), `(bvadd ${parts.join(" ")})`);
  }

  private rotate(left: boolean, bits: number, value: string, amount: string): string {
    if (bits === 1) return value;
    const modulo = (term: string): string =>
      (bits & (bits - 1)) === 0
        ? `(bvand ${term} ${number(bits, bits - 1)})`
        : `(bvurem ${term} ${number(bits, bits)})`;
    const count = this.define(bits, modulo(amount));
    const rest = modulo(`(bvsub ${number(bits, bits)} ${(bits & (bits - 1)) === 0 ? amount : count})`);
    return `(bvor (bvshl ${value} ${left ? count : rest}) (bvlshr ${value} ${left ? rest : count}))`;
  }

  // prettier-ignore
  private float({ op, type, inputs, rounding }: Apply, names: readonly string[]): string {
    const [{ type: from }] = inputs;
    const [a, b] = names;
    const bits = bitsOf(type);
    const floats = inputs.map((_, index) => `((_ to_fp ${format(from)}) ${names[index]})`);
    const usual = op === Op.FToSigned || op === Op.FToUnsigned ? Rounding.TowardZero : Rounding.NearestEven;
    const chosen = rounding === undefined ? usual : rounding.kind === "constant" ? Number(rounding.value) : undefined;
    const mode = MODES[chosen ?? -1] ?? MODES.reduce((rest, name, index) => `(ite (= ${names[inputs.length]} ${number(bitsOf(rounding?.type ?? type), index)}) ${name} ${rest})`);
    const nan = (): string => number(bits, defaultNan(type, this.model.execution.floats));
    const packed = (value: string): string => `(let ((result ${value})) (ite (fp.isNaN result) ${nan()} (fp.to_ieee_bv result)))`;
    if (TESTS.has(op)) return bit(`(${TESTS.get(op)} ${floats.join(" ")})`);
    if (ROUNDED.has(op)) return packed(`(${ROUNDED.get(op)} ${mode} ${floats.join(" ")})`);
    switch (op) {
      case Op.FUnordered: return bit(`(or ${isNan(from, a)} ${isNan(from, b)})`);
      case Op.FNeg: return `(bvxor ${a} ${number(bits, signBit(type))})`;
      case Op.FAbs: return `(concat #b0 ${extract(a, 0, bits - 1)})`;
      case Op.CopySign: return `(concat ${extract(b, bits - 1, 1)} ${extract(a, 0, bits - 1)})`;
      case Op.FConvert: return packed(`((_ to_fp ${format(type)}) ${mode} ${floats[0]})`);
      case Op.SignedToF: return packed(`((_ to_fp ${format(type)}) ${mode} ${a})`);
      case Op.UnsignedToF: return packed(`((_ to_fp_unsigned ${format(type)}) ${mode} ${a})`);
      case Op.FMin: case Op.FMax: {
        const less = `(or (fp.lt ${floats.join(" ")}) (bvugt ${extract(a, bits - 1, 1)} ${extract(b, bits - 1, 1)}))`;
        const ordered = `(ite ${less} ${op === Op.FMin ? `${a} ${b}` : `${b} ${a}`})`;
        return `(ite ${isNan(type, a)} (ite ${isNan(type, b)} ${nan()} ${b}) (ite ${isNan(type, b)} ${a} ${ordered}))`;
      }
      default: return this.toInteger(op === Op.FToSigned, bits, from, `(fp.roundToIntegral ${mode} ${floats[0]})`);
    }
  }

  private toInteger(signed: boolean, bits: number, from: Type, value: string): string {
    const limit = 1n << BigInt(signed ? bits - 1 : bits);
    const bound = `((_ to_fp_unsigned ${format(from)}) RNE ${number(bits + 1, limit)})`;
    const below = signed ? `(fp.leq whole (fp.neg ${bound}))` : "(fp.isNegative whole)";
    const within = `((_ fp.to_${signed ? "s" : "u"}bv ${bits}) RTZ whole)`;
    const clamped = `(ite (fp.geq whole ${bound}) ${number(bits, limit - 1n)} (ite ${below} ${number(bits, signed ? -limit : 0)} ${within}))`;
    return `(let ((whole ${value})) (ite (fp.isNaN whole) ${number(bits, 0)} ${clamped}))`;
  }
}

/** The bits that a count of up to `count` needs. */
function countBits(count: number): number {
  return 32 - Math.clz32(count);
}
