/**
 * Orders rules: by what they cost less what they cover, then the more specific first, then written before
 * derived, and derived ones by size and spec order. Written patterns must not depend on their own order.
 */
import type { Diagnostics, Span } from "../../backend/diagnostics.ts";
import {
  isCommutative,
  isComparingBranch,
  isComparison,
  isIntrinsic,
  isLoad,
  Op,
} from "../../backend/target/operations.ts";
import { evaluate } from "../language/evaluate.ts";
import { showExpression } from "../language/tree.ts";
import { memoised } from "../memo.ts";
import { follows, isPossible, maskOf } from "./conditions.ts";
import { partsOf, showRule, type Leaf, type Operation, type Rule, type Shape } from "./rules.ts";
import { sampleConstants } from "./samples.ts";

/** What a rule's instructions cost, with one for each constant in a register, and for each input spoilt in vain. */
export function costOf({ shape, steps }: Rule): number {
  const loaded = steps.flatMap(({ instruction, arguments: all }) =>
    all.filter((argument, index) =>
      argument.kind === "tied"
        ? argument.output.kind === "temporary" && (steps.length === 1 || isComparingBranch(shape.op))
        : argument.kind === "constant" && instruction.operands[index].kind === "register",
    ),
  );
  return steps.reduce((sum, { instruction }) => sum + instruction.cost, loaded.length);
}

/** The instructions that the matched code would otherwise need, beyond one for its root. */
function coverageOf({ shape }: Rule): number {
  const worth = (part: Shape): number =>
    part.kind === "symbol"
      ? 3
      : part !== shape && part.kind === "operation" && isComparison(part.op)
        ? 2
        : part.kind === "register" || part.kind === "block"
          ? 0
          : 1;
  return partsOf(shape).reduce((sum, part) => sum + worth(part), -1);
}

function specificityOf({ origin, shape, guard, condition }: Rule): number {
  const parts = partsOf(shape);
  const names = parts.flatMap((part) => ("name" in part ? part.name : []));
  const tests = (part: Shape): number =>
    part.kind === "literal"
      ? 3
      : part.kind === "constant"
        ? part.immediate
          ? 2
          : 1
        : part.kind === "register" || part.kind === "block"
          ? 0
          : 1;
  const features = origin === "written" ? condition.requires.length + condition.unless.length : 0;
  return (
    parts.reduce((sum, part) => sum + tests(part), names.length - new Set(names).size + (guard ? 1 : 0)) +
    features / 64
  );
}

// Rules are compared in pairs, so what is known of one alone is worked out once.
const scoreOf = memoised((rule: Rule) => ({
  cost: costOf(rule) - coverageOf(rule),
  specificity: specificityOf(rule),
}));
const variantsOf = memoised(({ shape }: Rule) => commutations(shape));

function compare(a: Rule, b: Rule): number {
  const [first, second] = [scoreOf(a), scoreOf(b)];
  return first.cost - second.cost || second.specificity - first.specificity;
}

export function rankRules(rules: readonly Rule[]): Rule[] {
  const bytesOf = ({ origin, steps }: Rule): number =>
    origin === "written" ? 0 : steps.reduce((sum, { instruction }) => sum + instruction.bytes, 0);
  const byOperation = new Map<Op, Rule[]>();
  for (const rule of rules) addTo(byOperation, rule.shape.op, rule);
  return [...byOperation.keys()]
    .sort((a, b) => a - b)
    .flatMap(
      (op) =>
        byOperation
          .get(op)
          ?.sort(
            (a, b) =>
              a.shape.type - b.shape.type ||
              a.shape.source - b.shape.source ||
              compare(a, b) ||
              bytesOf(a) - bytesOf(b),
          ) ?? [],
    );
}

/** Whether a rule matches its operation whatever the operands are. */
export function isGeneral({ shape, guard }: Rule): boolean {
  const open = shape.inputs.flatMap((input) =>
    input.kind === "register" || input.kind === "block" ? input.name : [],
  );
  return (
    guard === undefined &&
    (new Set(open).size === shape.inputs.length || (shape.op >= Op.AbsoluteAddress && shape.op < Op.Copy))
  );
}

/** The shape with the inputs of commutative operations in each order that the compiler may have them. */
export function commutations(shape: Operation): Operation[] {
  const choices = shape.inputs.map((input) => (input.kind === "operation" ? commutations(input) : [input]));
  const orders = choices.reduce<Shape[][]>(
    (all, shapes) => all.flatMap((so) => shapes.map((each) => [...so, each])),
    [[]],
  );
  const isNumber = ({ kind }: Shape): boolean => kind === "constant" || kind === "literal";
  const variants = orders.flatMap(([a, b, ...rest]) => {
    if (!isCommutative(shape.op)) return [[a, b, ...rest].slice(0, shape.inputs.length)];
    if (isNumber(a) !== isNumber(b)) return [isNumber(a) ? [b, a, ...rest] : [a, b, ...rest]];
    return a.kind === "operation" || b.kind === "operation"
      ? [
          [a, b, ...rest],
          [b, a, ...rest],
        ]
      : [[a, b, ...rest]];
  });
  return variants.slice(0, 16).map((inputs) => ({ ...shape, inputs }));
}

/** Drops the derived rules that an earlier one always beats. */
export function withoutShadowed(ranked: readonly Rule[]): Rule[] {
  const earlier = new Rivals();
  return ranked.filter((rule) => {
    const kept = rule.origin === "written" || !earlier.of(rule).some((rival) => subsumes(rival, rule));
    earlier.add(rule);
    return kept;
  });
}

function addTo<K>(groups: Map<K, Rule[]>, key: K, rule: Rule): void {
  if (groups.get(key)?.push(rule) === undefined) groups.set(key, [rule]);
}

/** Rules by their operation and by the number that it takes, if they name one. Those that differ there never meet. */
class Rivals {
  private readonly groups = new Map<string, Rule[]>();

  add(rule: Rule): void {
    const [operation, number] = keysOf(rule);
    for (const key of [operation, `${operation} ${number}`]) addTo(this.groups, key, rule);
  }

  of(rule: Rule): readonly Rule[] {
    const [operation, number] = keysOf(rule);
    const group = (key: string): Rule[] => this.groups.get(key) ?? [];
    return number === undefined
      ? group(operation)
      : [...group(`${operation} undefined`), ...group(`${operation} ${number}`)];
  }
}

function keysOf(rule: Rule): [operation: string, number: bigint | undefined] {
  const [{ op, type, source, inputs }] = variantsOf(rule);
  const number = inputs.at(isIntrinsic(op) ? 0 : -1);
  return [`${op} ${type} ${source}`, number?.kind === "literal" ? number.value : undefined];
}

export function checkWritten(ranked: readonly Rule[], diagnostics: Diagnostics): void {
  const earlier = new Rivals();
  const shadows = new Map<Rule, Rule>();
  const firing = new Set<Span>();
  for (const rule of ranked) {
    const isOwn = rule.origin === "written" && !rule.inherited;
    const rivals = isOwn ? earlier.of(rule).filter(({ span }) => span !== rule.span) : [];
    earlier.add(rule);
    const tie = rivals.find(
      (rival) => rival.origin === "written" && compare(rival, rule) === 0 && overlap(rival, rule),
    );
    const shadow = tie ? undefined : rivals.find((rival) => subsumes(rival, rule));
    if (shadow !== undefined) shadows.set(rule, shadow);
    else if (isOwn) firing.add(rule.span);
    if (tie !== undefined) {
      diagnostics.error(rule.span, "this pattern ties with another: both can match, at the same cost", {
        notes: [{ span: tie.span, text: "the other pattern" }],
        fix: "remove one, or set them apart with 'if', 'requires' or 'unless'",
      });
    }
  }
  for (const [rule, shadow] of shadows) {
    if (firing.has(rule.span)) continue;
    diagnostics.error(
      rule.span,
      "this pattern can never fire: a rule that costs no more always matches first",
      {
        notes: [{ span: shadow.span, text: `the ${shadow.origin} rule ${showRule(shadow)}` }],
      },
    );
  }
}

function sameOperation(a: Operation, b: Operation): boolean {
  if (a.op !== b.op || a.type !== b.type || a.source !== b.source) return false;
  // The first input of an intrinsic says which it is.
  return !isIntrinsic(a.op) || covers(a.inputs[0], b.inputs[0], new Map());
}

export function accepts({ immediate }: Leaf, value: bigint): boolean {
  if (immediate === undefined) return true;
  const { min, max, align, nonzero, names, numbers } = immediate;
  if (names.size > 0 && !numbers) return [...names.values()].includes(value);
  return value >= min && value <= max && value % BigInt(align) === 0n && !(nonzero && value === 0n);
}

function subsumes(general: Rule, specific: Rule): boolean {
  if (!follows(maskOf(general.condition), maskOf(specific.condition))) return false;
  if (general.guard && (!specific.guard || showExpression(general.guard) !== showExpression(specific.guard)))
    return false;
  return variantsOf(specific).every((shape) =>
    variantsOf(general).some((wider) => covers(wider, shape, new Map())),
  );
}

/** An inner operation is absorbed only if it has no other use, but then for both rules alike. */
function covers(general: Shape, specific: Shape, bound: Map<string, Shape>): boolean {
  if (general.kind === "operation") {
    return (
      specific.kind === "operation" &&
      sameOperation(general, specific) &&
      general.inputs.every((input, index) => covers(input, specific.inputs[index], bound))
    );
  }
  if (general.kind === "literal") return specific.kind === "literal" && specific.value === general.value;
  const earlier = bound.get(general.name);
  if (earlier !== undefined) return "name" in earlier && "name" in specific && earlier.name === specific.name;
  bound.set(general.name, specific);
  if (general.kind === "block" && specific.kind === "block")
    return (general.immediate?.max ?? 0n) >= (specific.immediate?.max ?? 0n);
  if (general.kind !== "constant") return general.kind === "register" || general.kind === specific.kind;
  if (specific.kind === "literal") return accepts(general, specific.value);
  if (specific.kind !== "constant") return false;
  const range = specific.immediate;
  return range === undefined
    ? general.immediate === undefined
    : [range.min, range.min + BigInt(range.align), range.max].every((value) => accepts(general, value));
}

/** Whether some code is found that both rules match. */
function overlap(a: Rule, b: Rule): boolean {
  if (!isPossible(maskOf(a.condition) | maskOf(b.condition))) return false;
  return variantsOf(a).some((first) =>
    variantsOf(b).some((second) => {
      const places: (readonly [Shape, Shape])[] = [];
      return (
        align(first, second, places) &&
        sampleConstants(first.type).some((sample) => bothAccept(a, b, places, sample))
      );
    }),
  );
}

/** Pairs up the constants of two shapes, or returns false if they differ in kind. */
function align(a: Shape, b: Shape, places: (readonly [Shape, Shape])[]): boolean {
  if (a.kind === "operation" && b.kind === "operation") {
    return sameOperation(a, b) && a.inputs.every((input, index) => align(input, b.inputs[index], places));
  }
  if (a.kind === "literal" && b.kind === "literal") return a.value === b.value;
  if (a.kind !== "register" && b.kind !== "register" && (a.kind === "operation" || b.kind === "operation"))
    return false;
  if (a.kind === "operation") for (const part of partsOf(a)) places.push([part, b]);
  else for (const part of partsOf(b)) places.push([a, part]);
  return true;
}

function bothAccept(a: Rule, b: Rule, places: readonly (readonly [Shape, Shape])[], sample: bigint): boolean {
  return [a, b].every(({ guard }, side) => {
    const values = new Map<string, bigint>();
    for (const pair of places) {
      const value = pair.find((shape) => shape.kind === "literal")?.value ?? sample;
      const shape = pair[side];
      if (
        shape.kind === "literal" ? shape.value !== value : shape.kind === "constant" && !accepts(shape, value)
      )
        return false;
      if (shape.kind === "constant") values.set(shape.name, value);
    }
    return (
      guard === undefined ||
      evaluate(guard, (node) => (node.kind === "variable" ? (values.get(node.name) ?? 0n) : 0n)) === 1n
    );
  });
}

/** Whether a rule may absorb an operation that has other uses too. Making a comparison again costs no more than testing it. */
export function isRepeatable(op: Op, { steps }: Rule, inAddress: boolean): boolean {
  return (
    inAddress ||
    op === Op.Splat ||
    (op === Op.FToSigned && steps.length > 1) ||
    (isComparison(op) && steps.length > 1)
  );
}

/** The position among an operation's inputs of the address that it accesses, or -1. */
export function addressInput(op: Op): number {
  return isLoad(op) ? 0 : op === Op.Store ? 1 : -1;
}
