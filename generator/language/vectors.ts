/** Gives types to the built-in functions that make, take apart and rearrange vectors. */
import { fail, type Span } from "../../backend/diagnostics.ts";
import { Op, operationName, REDUCTIONS } from "../../backend/target/operations.ts";
import {
  asInteger,
  bitsOf,
  integerType,
  isFloat,
  isVector,
  laneCount,
  laneOf,
  typeName,
  withIntegerLanes,
  type Type,
} from "../../backend/target/types.ts";
import type { Syntax } from "./parser.ts";
import { apply, constant, type Expression } from "./tree.ts";
import { coerce, fixed, namedType, open, type Scope, type Term } from "./typer.ts";

/** What each takes: a `v`ector, one `l`ike it, one of `i`ntegers with as many lanes, an `e`lement, or a `n`umber. */
// prettier-ignore
const SIGNATURES: ReadonlyMap<string, readonly [Op, string]> = new Map(([
  [Op.Lane, "vn"], [Op.SetLane, "ven"], [Op.ZipLow, "vl"], [Op.ZipHigh, "vl"], [Op.Unzip, "vl"], [Op.SlideDown, "vn"],
  [Op.SlideUp, "vn"], [Op.Permute, "vi"], [Op.Signs, "v"], ...[...REDUCTIONS.keys()].map((op) => [op, "v"] as const),
] as const).map((entry) => [operationName(entry[0]), entry]));

export const VECTOR_FORMS = ["splat", "lanes", "old", ...SIGNATURES.keys()];

type Call = Extract<Syntax, { kind: "call" }>;
type TermOf = (syntax: Syntax, scope: Scope) => Term;

/** Undefined if the call is neither of one of these nor of a vector type. */
export function vectorCall(call: Call, scope: Scope, termOf: TermOf): Term | undefined {
  const { name, inputs, span } = call;
  const expect = (...counts: number[]): unknown =>
    counts.includes(inputs.length) || fail(span, `${name}() takes ${counts.join(" or ")} inputs`);
  const typeAt = (syntax: Syntax): Type =>
    requireVector(namedType(syntax, scope), syntax.span, "expected the type of");
  const viewed = namedType({ kind: "name", name, span }, scope);
  if (viewed !== undefined && isVector(viewed)) {
    expect(1);
    return fixed(view(termOf(inputs[0], scope), viewed));
  }
  if (name === "splat") {
    expect(1, 2);
    const scalar = termOf(inputs[0], scope);
    return open(inputs[1] && typeAt(inputs[1]), span, (type) =>
      splat(requireVector(type, span, "splat() gives"), coerce(scalar, laneOf(type))),
    );
  }
  if (name === "lanes") {
    expect(3);
    const [type, counter] = [typeAt(inputs[0]), inputs[1]];
    if (counter.kind !== "name") fail(counter.span, "expected a name for the position of each lane");
    const lanes = Array.from({ length: laneCount(type) }, (_, index) =>
      coerce(
        termOf(inputs[2], scope.with([[counter.name, { kind: "parameter", value: BigInt(index) }]])),
        laneOf(type),
      ),
    );
    return fixed(apply(Op.Bitcast, type, [joined(lanes)], span));
  }
  if (name === "old") {
    const [output] = inputs;
    const binding = output?.kind === "name" && inputs.length === 1 ? scope.find(output.name) : undefined;
    if (output?.kind !== "name" || binding?.kind !== "variable") fail(span, "old() takes an output");
    const readable = scope.with([[output.name, { ...binding, access: "in" }]]);
    const whole = termOf(output, readable);
    return open(undefined, span, (type) => (isVector(type) ? view(whole, type) : coerce(whole, type)));
  }
  const signature = SIGNATURES.get(name);
  if (signature === undefined) return undefined;
  expect(signature[1].length);
  return vectorOperation(
    signature[0],
    inputs.map((input) => termOf(input, scope)),
    span,
    scope.word,
  );
}

export function vectorOperation(op: Op, terms: readonly Term[], span: Span, word: Type): Term {
  const [, letters] = SIGNATURES.get(operationName(op)) ?? [op, ""];
  const known = terms.find((term, index) => "vl".includes(letters[index]) && term.type)?.type;
  const type = requireVector(known, terms[0].span, `${operationName(op)}() takes`);
  if (REDUCTIONS.has(op) && isFloat(laneOf(type)))
    fail(span, `${operationName(op)}() takes a vector of integers`);
  const inputs = terms.map((term, index) => {
    if (letters[index] !== "n")
      return coerce(
        term,
        letters[index] === "e" ? laneOf(type) : letters[index] === "i" ? withIntegerLanes(type) : type,
      );
    if (term.type !== undefined && (isFloat(term.type) || isVector(term.type))) coerce(term, word);
    return term.at(term.type ?? word);
  });
  if (op !== Op.Signs)
    return fixed(apply(op, op === Op.Lane || REDUCTIONS.has(op) ? laneOf(type) : type, inputs, span));
  return open(undefined, span, (result) => {
    if (isFloat(result) || isVector(result) || result < laneCount(type))
      fail(span, `signs() gives an integer of at least ${laneCount(type)} bits`);
    return apply(op, result, inputs, span);
  });
}

export function splat(type: Type, scalar: Expression): Expression {
  return apply(Op.Splat, type, [scalar], scalar.span);
}

/** The bits of `parts`, the first lowest, as one integer. */
export function joined(parts: readonly Expression[]): Expression {
  return parts
    .map((part) => (isFloat(part.type) ? apply(Op.Bitcast, asInteger(part.type), [part], part.span) : part))
    .reduce((low, high) => apply(Op.Concat, integerType(high.type + low.type), [high, low], high.span));
}

/** The low bits of a value as a vector. A value with too few is filled with zeros. */
function view(term: Term, type: Type): Expression {
  let value = term.at(term.type ?? type);
  const { span } = term;
  if (value.type === type) return value;
  const [has, wanted] = [asInteger(value.type), asInteger(type)];
  if (value.kind === "variable" && isVector(value.type) && has >= wanted) return { ...value, type };
  if (has === wanted) return apply(Op.Bitcast, type, [value], span);
  if (value.type !== has) value = apply(Op.Bitcast, has, [value], span);
  const resized: Expression =
    has > wanted
      ? { kind: "slice", type: wanted, value, low: 0, span }
      : apply(Op.ZExt, wanted, [value], span);
  return apply(Op.Bitcast, type, [resized], span);
}

/** The condition of a choice between vectors: an `i1` for all lanes, a bit for each, or a lane for each. */
export function laneCondition(test: Term, type: Type, word: Type): Expression {
  if (test.type !== undefined && isVector(test.type)) return coerce(test, withIntegerLanes(type));
  const bits = test.at(test.type ?? word);
  if (!isFloat(bits.type) && (bitsOf(bits.type) === 1 || bits.type >= laneCount(type))) return bits;
  fail(test.span, `${typeName(bits.type)} has no bit for each lane of ${typeName(type)}`);
}

export function lanePosition(position: number, word: Type, span: Span): Term {
  return fixed(constant(word, BigInt(position), span));
}

function requireVector(type: Type | undefined, span: Span, what: string): Type {
  if (type !== undefined && isVector(type)) return type;
  fail(span, `${what} a vector${type === undefined ? "" : `, not ${typeName(type)}`}`, {
    fix: "say which, as in v4i32(x) or splat(x, v4i32)",
  });
}
