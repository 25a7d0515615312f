/** A rule's correctness as a formula of the spec language, which can be tried on values or handed to a prover. */
import type { Span } from "../../backend/diagnostics.ts";
import { Op } from "../../backend/target/operations.ts";
import { asInteger, bitsOf, I1, integerType, isFloat, type Type } from "../../backend/target/types.ts";
import { evaluateNode } from "../language/evaluate.ts";
import { apply, constant, type Expression, type Variable } from "../language/tree.ts";
import type { Sampler } from "../semantics/samples.ts";

/** For all values of `unknowns`, and all contents of memory, that make `given` true, every check holds. */
export interface Claim {
  readonly origin: "derived" | "written" | "common";
  readonly span: Span;
  /** The rule, for people. */
  readonly text: string;
  readonly usesFloats: boolean;
  readonly unknowns: readonly Unknown[];
  readonly given: readonly Expression[];
  readonly checks: readonly Check[];
  /** True where a loop in the instructions runs longer than it was followed, so that the checks say nothing. */
  readonly unfinished: Expression | undefined;
}

export interface Unknown {
  readonly variable: Variable;
  /** A likely value to try. */
  sample(sampler: Sampler): bigint;
}

export interface Check {
  /** As in "the result". */
  readonly what: string;
  readonly found: Expression;
  /** Any one of these will do. */
  readonly expected: readonly Expression[];
  /** Whether any NaN will do for another. */
  readonly anyNan?: boolean;
}

/** Whether an operation's result, if a NaN, may have any payload. */
export function leavesNanOpen(op: Op): boolean {
  return (op >= Op.FAdd && op <= Op.FMax) || (op >= Op.FSqrt && op <= Op.FMulAdd) || op === Op.FConvert;
}

/** Builds the expressions of one claim, folding what is constant. */
export class Formulas {
  readonly unknowns = new Map<string, Unknown>();
  readonly given: Expression[] = [];
  readonly yes: Expression;
  readonly no: Expression;

  constructor(readonly span: Span) {
    this.yes = this.number(I1, 1n);
    this.no = this.number(I1, 0n);
  }

  /** The same name always gives the same unknown. */
  unknown(name: string, type: Type, sample = (sampler: Sampler): bigint => sampler.value(type)): Variable {
    const known = this.unknowns.get(name) ?? {
      variable: { kind: "variable", name, type, span: this.span },
      sample,
    };
    this.unknowns.set(name, known);
    return known.variable;
  }

  assume(condition: Expression): void {
    if (condition.kind !== "constant" || condition.value === 0n) this.given.push(condition);
  }

  number(type: Type, value: bigint | number): Expression {
    return constant(type, BigInt(value), this.span);
  }

  fold(node: Expression): Expression {
    if (node.kind !== "apply" && node.kind !== "slice") return node;
    if (node.kind === "slice" && node.value.kind === "apply" && node.value.op === Op.Concat) {
      const [high, low] = node.value.inputs;
      if (node.low >= low.type) return this.slice(high, node.low - low.type, node.type);
      if (node.low + node.type <= low.type) return this.slice(low, node.low, node.type);
    }
    const inputs = node.kind === "apply" ? node.inputs : [node.value];
    const values = inputs.flatMap((input) => (input.kind === "constant" ? input.value : []));
    if (node.kind === "apply" && node.op === Op.Select && inputs[0].kind === "constant")
      return inputs[values[0] ? 1 : 2];
    const value = values.length === inputs.length ? evaluateNode(node, values) : undefined;
    return value === undefined ? node : this.number(node.type, value);
  }

  op(op: Op, type: Type, ...inputs: Expression[]): Expression {
    return this.fold(apply(op, type, inputs, this.span));
  }

  /** A comparison, with a number taking the type of the other side. */
  test(op: Op, a: Expression, b: Expression | bigint | number): Expression {
    return this.op(op, I1, a, typeof b === "object" ? b : this.number(a.type, b));
  }

  plus(a: Expression, distance: number): Expression {
    return distance === 0 ? a : this.op(Op.Add, a.type, a, this.number(a.type, distance));
  }

  not(a: Expression): Expression {
    return this.op(Op.Xor, I1, a, this.yes);
  }

  all(...parts: Expression[]): Expression {
    return parts.reduce(
      (a, b) =>
        a.kind === "constant"
          ? a.value
            ? b
            : a
          : b.kind === "constant"
            ? b.value
              ? a
              : b
            : this.op(Op.And, I1, a, b),
      this.yes,
    );
  }

  any(...parts: Expression[]): Expression {
    return parts.reduce(
      (a, b) =>
        a.kind === "constant"
          ? a.value
            ? a
            : b
          : b.kind === "constant"
            ? b.value
              ? b
              : a
            : this.op(Op.Or, I1, a, b),
      this.no,
    );
  }

  choose(condition: Expression, yes: Expression, no: Expression): Expression {
    return yes === no ? yes : this.op(Op.Select, yes.type, condition, yes, no);
  }

  bitsOf(value: Expression): Expression {
    return isFloat(value.type) ? this.op(Op.Bitcast, asInteger(value.type), value) : value;
  }

  slice(value: Expression, low: number, bits: number): Expression {
    if (bits === bitsOf(value.type)) return this.bitsOf(value);
    return this.fold({
      kind: "slice",
      type: integerType(bits),
      span: this.span,
      value: this.bitsOf(value),
      low,
    });
  }

  /** The low bits of `value` as `type`, extended if it has too few. */
  resize(value: Expression, type: Type, extension = Op.ZExt): Expression {
    if (value.type === type) return value;
    const bits = bitsOf(type);
    const integer =
      bits > bitsOf(value.type)
        ? this.op(extension, asInteger(type), this.bitsOf(value))
        : this.slice(value, 0, bits);
    return isFloat(type) ? this.op(Op.Bitcast, type, integer) : integer;
  }

  /** `around` with `value` in it from bit `offset` up. */
  insert(around: Expression, value: Expression, offset: number): Expression {
    const end = offset + bitsOf(value.type);
    const below = offset > 0 ? [this.slice(around, 0, offset)] : [];
    const above = end < bitsOf(around.type) ? [this.slice(around, end, bitsOf(around.type) - end)] : [];
    return [...above, this.bitsOf(value), ...below].reduce((high, low) =>
      this.op(Op.Concat, integerType(high.type + low.type), high, low),
    );
  }

  /** True unless machine IR leaves the result of the operation open. */
  isDefined(op: Op, type: Type, [a, b]: readonly Expression[]): Expression {
    const bits = bitsOf(type);
    if (op >= Op.Shl && op <= Op.AShr) return this.test(Op.Ule, b, bits - 1);
    if (op === Op.UDiv || op === Op.URem) return this.test(Op.Ne, b, 0);
    if (op === Op.SDiv || op === Op.SRem) {
      return this.all(
        this.test(Op.Ne, b, 0),
        this.any(this.test(Op.Ne, a, 1n << BigInt(bits - 1)), this.test(Op.Ne, b, -1)),
      );
    }
    if (op !== Op.FToSigned && op !== Op.FToUnsigned) return this.yes;
    // A conversion saturates, so it is in range if one with two more bits gives the same number.
    const wide = this.op(Op.FToSigned, integerType(bits + 2), a);
    const again = this.resize(this.slice(wide, 0, bits), wide.type, op === Op.FToSigned ? Op.SExt : Op.ZExt);
    return this.all(this.test(Op.FEq, a, a), this.test(Op.Eq, wide, again));
  }
}
