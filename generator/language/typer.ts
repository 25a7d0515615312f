/**
 * Gives types to expressions. Widths never change silently. Numbers, immediates, `mem[...]` and conversions
 * without a stated result are flexible: they take the type of what they meet, and the word type if nothing.
 */
import { fail, nearestMatch, UserError, type Span } from "../../backend/diagnostics.ts";
import { isComparison, Op } from "../../backend/target/operations.ts";
import * as types from "../../backend/target/types.ts";
import {
  bitsOf,
  I1,
  integerType,
  isFloat,
  isVector,
  laneCount,
  laneOf,
  typeName,
  type Type,
} from "../../backend/target/types.ts";
import { BUILTINS, isShift, OPERATORS, SPECIAL_FORMS, type Builtin, type Domain } from "./builtins.ts";
import { evaluate } from "./evaluate.ts";
import { bounded } from "./limits.ts";
import type { Syntax } from "./parser.ts";
import { apply, constant, type Expression } from "./tree.ts";
import { laneCondition, lanePosition, splat, VECTOR_FORMS, vectorCall, vectorOperation } from "./vectors.ts";

/** What a name stands for. */
export type Binding =
  | { readonly kind: "parameter"; readonly value: bigint }
  /** A variable without a type is flexible. */
  | { readonly kind: "variable"; readonly type?: Type; readonly access: "in" | "out" | "inout" }
  /** `name` is the register's own name, whichever alias led to it. */
  | { readonly kind: "register"; readonly name: string; readonly type: Type }
  | {
      readonly kind: "function";
      readonly parameters: readonly string[];
      readonly body: Syntax;
      /** What the body may name besides the outermost scope: the columns of its row. */
      readonly constants?: readonly (readonly [string, Binding])[];
    }
  | { readonly kind: "type"; readonly type: Type }
  | { readonly kind: "value"; readonly term: Term }
  /** Its declaration has a mistake, which has been reported. */
  | { readonly kind: "broken" };

export class Scope {
  constructor(
    /** The type of addresses, and of flexible expressions that meet no other type. */
    readonly word: Type,
    private readonly bindings: ReadonlyMap<string, Binding>,
    private readonly outer?: Scope,
  ) {}

  with(bindings: Iterable<readonly [string, Binding]>): Scope {
    return new Scope(this.word, new Map(bindings), this);
  }

  withWord(word: Type): Scope {
    return new Scope(word, new Map(), this);
  }

  find(name: string): Binding | undefined {
    const binding = this.declared(name);
    if (binding?.kind === "broken") throw new UserError([]);
    return binding;
  }

  declared(name: string): Binding | undefined {
    return this.bindings.get(name) ?? this.outer?.declared(name);
  }

  names(): string[] {
    return [...this.bindings.keys(), ...(this.outer?.names() ?? [])];
  }

  get outermost(): Scope {
    return this.outer?.outermost ?? this;
  }
}

/** An expression whose type may still be open: `type` is undefined if it is flexible. */
export interface Term {
  readonly type: Type | undefined;
  readonly span: Span;
  /** Only a flexible term may be given a type other than its own. */
  at(type: Type): Expression;
}

/** Types `syntax`, which must have type `expected` if one is given. */
export function typeExpression(syntax: Syntax, scope: Scope, expected?: Type): Expression {
  const term = termOf(syntax, scope);
  return bounded(coerce(term, expected ?? term.type ?? scope.word));
}

/** The value of an expression of numbers and parameters. */
export function constantValue(syntax: Syntax, scope: Scope): bigint {
  const term = termOf(syntax, scope);
  const type = term.type ?? types.I128;
  const value = evaluate(bounded(term.at(type)), (node) =>
    fail(node.span, "expected a number or a parameter here"),
  );
  return type === I1 ? value : BigInt.asIntN(bitsOf(type), value);
}

export function termOf(syntax: Syntax, scope: Scope): Term {
  return new Typer().term(syntax, scope);
}

export function coerce(term: Term, type: Type): Expression {
  if (term.type === undefined || term.type === type) return term.at(type);
  let fix = "convert it with bits(), float() or fconvert()";
  if (isVector(type)) fix = `reinterpret it with ${typeName(type)}(), or repeat a scalar with splat()`;
  else if (isVector(term.type)) fix = "take a lane with [0], or all its bits with bits()";
  else if (!isFloat(type) && !isFloat(term.type)) {
    fix = term.type < type ? "widen it with sext() or zext()" : `take its low bits with [${type - 1}:0]`;
  }
  fail(term.span, `expected ${typeName(type)}, but this is ${typeName(term.type)}`, { fix });
}

/** For `mem32[...]`, its type; for `mem[...]`, "flexible"; otherwise undefined. */
export function memoryType(syntax: Syntax): Type | "flexible" | undefined {
  if (syntax.kind !== "index" || syntax.base.kind !== "name" || syntax.low !== undefined) return undefined;
  if (syntax.base.name === "mem") return "flexible";
  const name = /^mem(8|16|32|64|128|f\d+)$/.exec(syntax.base.name)?.[1];
  return name === undefined ? undefined : types.parseType(name[0] === "f" ? name : `i${name}`);
}

export function fixed(node: Expression): Term {
  return { type: node.type, span: node.span, at: () => node };
}

/** Builds once for each type, so that a term used twice is one shared node. */
export function open(type: Type | undefined, span: Span, build: (type: Type) => Expression): Term {
  if (type !== undefined) return fixed(build(type));
  const built = new Map<Type, Expression>();
  const at = (wanted: Type): Expression => {
    const node = built.get(wanted) ?? build(wanted);
    built.set(wanted, node);
    return node;
  };
  return { type, span, at };
}

function requireDomain(type: Type, domain: Domain, span: Span, what: string): void {
  if (isFloat(laneOf(type)) === (domain === "float")) return;
  fail(span, `${what} ${domain === "float" ? "a float" : "an integer"}, not ${typeName(type)}`, {
    fix: "floats have their own functions, such as fadd() and flt(); bits() and float() reinterpret a value",
  });
}

/** A flexible number. Where it meets a vector, it stands in every lane. */
function inEveryLane(span: Span, build: (type: Type) => Expression): Term {
  return open(undefined, span, (type) => (isVector(type) ? splat(type, build(laneOf(type))) : build(type)));
}

function literal(value: bigint, span: Span, parameter?: string): Term {
  return inEveryLane(span, (type) => {
    requireDomain(type, "integer", span, "a number is");
    if (BigInt.asUintN(type, value) !== value && BigInt.asIntN(type, value) !== value) {
      fail(span, `${value} does not fit in ${typeName(type)}`);
    }
    return { ...constant(type, value, span), parameter };
  });
}

type SyntaxOf<K> = Extract<Syntax, { kind: K }>;

const MAX_CALLS = 2000;
const MAX_CALL_DEPTH = 16;

const inlined = new WeakMap<Syntax, { readonly meanings: readonly unknown[]; readonly term: Term }>();

/** A call on names and numbers is one term for as long as they mean the same, as through the cases of an instruction. */
function remembered(call: SyntaxOf<"call">, scope: Scope, make: () => Term): Term {
  if (!call.inputs.every(({ kind }) => kind === "name" || kind === "number")) return make();
  const meanings = [
    scope.word,
    ...[call, ...call.inputs].map((part) => "name" in part && scope.find(part.name)),
  ];
  const earlier = inlined.get(call);
  if (earlier?.meanings.every((meaning, index) => meaning === meanings[index])) return earlier.term;
  const term = make();
  inlined.set(call, { meanings, term });
  return term;
}

class Typer {
  private readonly calling: string[] = [];
  private calls = 0;

  term(syntax: Syntax, scope: Scope): Term {
    const { span } = syntax;
    switch (syntax.kind) {
      case "number":
        return literal(syntax.value, span);
      case "name":
        return this.name(syntax, scope);
      case "index":
        return this.index(syntax, scope);
      case "call":
        return this.call(syntax, scope);
      case "binary":
        return this.binary(syntax, scope);
      case "unary": {
        const input = this.term(syntax.input, scope);
        if (syntax.operator === "-" && syntax.input.kind === "number")
          return literal(-syntax.input.value, span);
        if (syntax.operator === "-") return this.integers(Op.Sub, [literal(0n, span), input], span, scope);
        const operand = syntax.operator === "!" ? fixed(coerce(input, I1)) : input;
        return this.integers(Op.Xor, [operand, literal(-1n, span)], span, scope);
      }
      case "choice": {
        const [test, yes, no] = [syntax.test, syntax.yes, syntax.no].map((part) => this.term(part, scope));
        return open(yes.type ?? no.type, span, (type) => {
          const condition = isVector(type) ? laneCondition(test, type, scope.word) : coerce(test, I1);
          return apply(Op.Select, type, [condition, coerce(yes, type), coerce(no, type)], span);
        });
      }
    }
  }

  private name({ name, span }: SyntaxOf<"name">, scope: Scope): Term {
    const binding = scope.find(name);
    if (binding === undefined) {
      if (name === "pc" || name === "next") return fixed({ kind: name, type: scope.word, span });
      fail(span, `unknown name '${name}'`, nearestMatch(name, [...scope.names(), "pc", "next"]));
    }
    switch (binding.kind) {
      case "parameter":
        return literal(binding.value, span, name);
      case "value":
        return { ...binding.term, span };
      case "register":
        return fixed({ kind: "register", name: binding.name, type: binding.type, span });
      case "variable":
        if (binding.access === "out") {
          fail(span, `'${name}' is an output, so it has no value to read`, { fix: "declare it 'inout'" });
        }
        if (binding.type !== undefined) return fixed({ kind: "variable", name, type: binding.type, span });
        return inEveryLane(span, (type) => {
          requireDomain(type, "integer", span, `'${name}' is`);
          return { kind: "variable", name, type, span };
        });
      default:
        fail(span, `'${name}' is a ${binding.kind}, not a value`);
    }
  }

  private index(syntax: SyntaxOf<"index">, scope: Scope): Term {
    const { span } = syntax;
    const memory = memoryType(syntax);
    if (memory !== undefined) {
      const address = coerce(this.term(syntax.high, scope), scope.word);
      return open(memory === "flexible" ? undefined : memory, span, (type) => {
        if (bitsOf(type) % 8 !== 0) fail(span, `memory cannot hold ${typeName(type)}`);
        return { kind: "load", type, address, span };
      });
    }
    const base = this.term(syntax.base, scope);
    const high = Number(constantValue(syntax.high, scope));
    if (base.type !== undefined && isVector(base.type)) {
      if (syntax.low !== undefined || high < 0 || high >= laneCount(base.type))
        fail(
          span,
          `this ${typeName(base.type)} has lanes from 0 to ${laneCount(base.type) - 1}, to be taken singly`,
        );
      return vectorOperation(Op.Lane, [base, lanePosition(high, scope.word, span)], span, scope.word);
    }
    const value = base.at(base.type ?? scope.word);
    requireDomain(value.type, "integer", base.span, "a slice takes");
    const low = syntax.low === undefined ? high : Number(constantValue(syntax.low, scope));
    if (low < 0 || high < low || high >= value.type) {
      fail(span, `bits ${high}:${low} are not within this ${typeName(value.type)}`, {
        fix: `write the high bit first; the whole value is [${value.type - 1}:0]`,
      });
    }
    return fixed(slice(value, low, integerType(high - low + 1), span));
  }

  private binary({ operator, left, right, span }: SyntaxOf<"binary">, scope: Scope): Term {
    const meaning = OPERATORS.get(operator);
    if (meaning === undefined) {
      fail(span, `'${operator}' needs a signedness`, { fix: `write '${operator}s' or '${operator}u'` });
    }
    let inputs = [this.term(left, scope), this.term(right, scope)];
    if (operator === "&&" || operator === "||") inputs = inputs.map((input) => fixed(coerce(input, I1)));
    return this.integers(meaning.op, meaning.swapped ? inputs.reverse() : inputs, span, scope);
  }

  private integers(op: Op, inputs: readonly Term[], span: Span, scope: Scope): Term {
    return this.uniform({ op, arity: inputs.length, takes: "integer" }, inputs, undefined, span, scope);
  }

  /** An operation whose inputs all have one type. A shift's amount may be narrower, and is zero-extended. */
  private uniform(
    { op, takes }: Builtin,
    inputs: readonly Term[],
    rounding: Expression | undefined,
    span: Span,
    scope: Scope,
  ): Term {
    const known = isShift(op) ? inputs[0].type : inputs.find((input) => input.type !== undefined)?.type;
    const build = (type: Type): Expression => {
      requireDomain(type, takes, span, "this operation takes");
      const typed = inputs.map((input, index) =>
        isShift(op) && index === 1 && input.type !== undefined && input.type < type && !isVector(type)
          ? apply(Op.ZExt, type, [input.at(input.type)], input.span)
          : coerce(input, type),
      );
      const truth = isVector(type) ? types.withIntegerLanes(type) : I1;
      return { ...apply(op, isComparison(op) ? truth : type, typed, span), rounding };
    };
    return isComparison(op) ? fixed(build(known ?? scope.word)) : open(known, span, build);
  }

  private call(syntax: SyntaxOf<"call">, scope: Scope): Term {
    const { name, inputs, span } = syntax;
    const binding = scope.find(name);
    if (binding?.kind === "function")
      return remembered(syntax, scope, () => this.inline(syntax, binding, scope));
    if (SPECIAL_FORMS.includes(name)) return this.specialForm(syntax, scope);
    const builtin = BUILTINS.get(name);
    if (builtin === undefined) {
      const vector = vectorCall(syntax, scope, (input, within) => this.term(input, within));
      if (vector !== undefined) return vector;
      const functions = scope.names().filter((known) => scope.declared(known)?.kind === "function");
      fail(
        span,
        `unknown function '${name}'`,
        nearestMatch(name, [...BUILTINS.keys(), ...SPECIAL_FORMS, ...VECTOR_FORMS, ...functions]),
      );
    }
    const extras = inputs.slice(builtin.arity);
    const result = builtin.converts && extras.length > 0 ? namedType(extras[0], scope) : undefined;
    if (result !== undefined) extras.shift();
    if (inputs.length < builtin.arity || extras.length > (builtin.rounds ? 1 : 0)) {
      const optional = [builtin.converts && "a result type such as i32", builtin.rounds && "a rounding mode"];
      const rest = optional.filter(Boolean).join(" and ");
      fail(span, `${name}() takes ${count(builtin.arity)}${rest && `, then optionally ${rest}`}`);
    }
    const rounding =
      extras.length > 0 ? this.settled(extras[0], scope, "integer", "a rounding mode is") : undefined;
    const { op, converts } = builtin;
    if (converts === undefined) {
      const terms = inputs.slice(0, builtin.arity).map((input) => this.term(input, scope));
      return this.uniform(builtin, terms, rounding, span, scope);
    }
    const input = this.settled(inputs[0], scope, builtin.takes, `${name}() takes`);
    return open(result, span, (type) => {
      requireDomain(type, converts, span, `${name}() gives`);
      if (type === input.type) return input;
      const sameLanes = isVector(type) === isVector(input.type) && laneCount(type) === laneCount(input.type);
      if (!sameLanes || (!builtin.rounds && type < input.type !== (op === Op.Trunc))) {
        fail(span, `${name}() cannot turn ${typeName(input.type)} into ${typeName(type)}`);
      }
      return op === Op.Trunc && !isVector(type)
        ? slice(input, 0, type, span)
        : { ...apply(op, type, [input], span), rounding };
    });
  }

  private specialForm({ name, inputs, span }: SyntaxOf<"call">, scope: Scope): Term {
    if (name === "concat") {
      if (inputs.length < 2) fail(span, "concat() takes two or more values, the highest first");
      const parts = inputs.map((input) => {
        const term = this.term(input, scope);
        if (term.type === undefined)
          fail(term.span, "concat() needs to know how wide this is", { fix: "slice it, as in 0[3:0]" });
        requireDomain(term.type, "integer", term.span, "concat() takes");
        if (isVector(term.type)) coerce(term, types.asInteger(term.type));
        return term.at(term.type);
      });
      if (parts.reduce((sum, part) => sum + part.type, 0) > types.MAX_INTEGER_BITS) {
        fail(span, `a value may have at most ${types.MAX_INTEGER_BITS} bits`);
      }
      return fixed(
        parts.reduce((high, low) => apply(Op.Concat, integerType(high.type + low.type), [high, low], span)),
      );
    }
    if (inputs.length !== 1) fail(span, `${name}() takes one value`);
    if (name === "float") {
      const term = this.term(inputs[0], scope);
      const known = term.type && types.parseType(`f${term.type}`);
      if (term.type !== undefined && known === undefined)
        fail(span, `no float has the bits of ${typeName(term.type)}`);
      return open(known, span, (type) => {
        requireDomain(type, "float", span, "float() gives");
        if (isVector(type))
          fail(span, "float() gives a scalar", { fix: `write ${typeName(type)}() for a vector` });
        return apply(Op.Bitcast, type, [coerce(term, types.asInteger(type))], span);
      });
    }
    const term = this.term(inputs[0], scope);
    const value = term.at(term.type ?? scope.word);
    if (!isVector(value.type))
      requireDomain(value.type, name === "bits" ? "float" : "integer", term.span, `${name}() takes`);
    else if (name !== "bits") coerce(term, types.asInteger(value.type));
    if (name === "bits") return fixed(apply(Op.Bitcast, types.asInteger(value.type), [value], span));
    if (value.type % 2 !== 0) fail(span, `${typeName(value.type)} has no halves`);
    const half = types.halfOf(value.type);
    return fixed(slice(value, name === "high" ? half : 0, half, span));
  }

  private inline(
    { name, inputs, span }: SyntaxOf<"call">,
    { parameters, body, constants = [] }: Extract<Binding, { kind: "function" }>,
    scope: Scope,
  ): Term {
    if (inputs.length !== parameters.length) fail(span, `${name}() takes ${count(parameters.length)}`);
    if (this.calling.includes(name)) fail(span, `${name}() calls itself; functions cannot recurse`);
    if (this.calling.length >= MAX_CALL_DEPTH)
      fail(span, `functions may call each other only ${MAX_CALL_DEPTH} deep`);
    if (++this.calls > MAX_CALLS) fail(span, `this expression makes more than ${MAX_CALLS} function calls`);
    const bound = parameters.map((parameter, index): [string, Binding] => [
      parameter,
      { kind: "value", term: this.term(inputs[index], scope) },
    ]);
    this.calling.push(name);
    const term = this.term(body, scope.outermost.withWord(scope.word).with([...constants, ...bound]));
    this.calling.pop();
    return { ...term, span };
  }

  /** Types an input that no context reaches. */
  private settled(syntax: Syntax, scope: Scope, domain: Domain, what: string): Expression {
    const term = this.term(syntax, scope);
    const node = term.at(term.type ?? scope.word);
    requireDomain(node.type, domain, term.span, what);
    return node;
  }
}

export function namedType(syntax: Syntax, scope: Scope): Type | undefined {
  if (syntax.kind !== "name") return undefined;
  const binding = scope.find(syntax.name);
  return binding?.kind === "type" ? binding.type : types.parseType(syntax.name);
}

function slice(value: Expression, low: number, type: Type, span: Span): Expression {
  return type === value.type ? value : { kind: "slice", value, low, type, span };
}

function count(values: number): string {
  return values === 1 ? "one value" : `${values} values`;
}
