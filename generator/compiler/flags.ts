/**
 * Derives rules from pairs of instructions: one that sets flags from its operands, and one that branches on them,
 * or computes a value from them. The flags' meanings are put into the second's condition, to find the comparison
 * that it is equal to, however its carries and overflows were written. The pair then counts as one instruction
 * that makes this comparison.
 */
import { Op } from "../../backend/target/operations.ts";
import { I1, integerType, isFloat } from "../../backend/target/types.ts";
import {
  apply,
  childrenOf,
  constant,
  type Effect,
  type Expression,
  expressionsOf,
  mapExpressions,
  nodesOf,
  showEffect,
  showExpression,
  transform,
} from "../language/tree.ts";
import type { Instruction, Model, Operand } from "../model/model.ts";
import { isRead, isWritten } from "../model/operands.ts";
import { withWholeAddresses } from "./addresses.ts";
import { underAssumptions } from "./assumed.ts";
import { isReachable, isReliedOn } from "./classes.ts";
import { both } from "./conditions.ts";
import { rulesOfMeaning } from "./derive.ts";
import { type Formula, Logic } from "./logic.ts";
import type { Rule } from "./rules.ts";
import { same, simplify } from "./simplify.ts";

const COMPARISONS = [Op.Eq, Op.Ne, Op.Ult, Op.Ule, Op.Slt, Op.Sle];

/** An instruction whose one effect depends on named registers only through `test`. Its operands' names end in `'`. */
interface Reader {
  readonly instruction: Instruction;
  readonly operands: readonly Operand[];
  readonly effect: Effect;
  readonly test: Expression;
}

interface Setter {
  readonly instruction: Instruction;
  /** In these, the values that it compares are the variables `0` and `1`. */
  readonly effects: readonly Effect[];
  /** What those variables stand for. */
  readonly sides: readonly Expression[];
  /** Set if its two operands are given one register. */
  readonly twice: boolean;
  /** The same for setters that differ only in where their sides come from. */
  readonly signature: string;
}

export function flagRules(model: Model): Rule[] {
  const readers = model.instructions.flatMap((instruction) => readerOf(instruction, model) ?? []);
  if (readers.length === 0) return [];
  const all = model.instructions.flatMap((instruction) => settersOf(instruction, model));
  // One that only compares is better than one that also overwrites a register.
  const pure = all.filter(({ instruction }) => !instruction.operands.some(isWritten));
  const comparer = new Comparer(model);
  return (pure.length > 0 ? pure : all).flatMap((setter) =>
    readers.flatMap((reader) => {
      if (reader.effect.kind !== "jump" && setter.sides.some(({ kind }) => kind === "load")) return [];
      const comparison = comparer.after(setter, reader.test);
      return comparison ? rulesFor(setter, reader, comparison, model) : [];
    }),
  );
}

function readerOf(instruction: Instruction, model: Model): Reader | undefined {
  const effects = underAssumptions(instruction.effects ?? [], model);
  const [only] = effects.length === 1 ? effects : [];
  if (only?.kind !== "jump" && (only?.kind !== "write" || only.target.kind !== "variable")) return undefined;
  const isFlag = (node: Expression): boolean => node.kind === "register" && !isReliedOn(model, node.name);
  const isTest = (node: Expression): boolean =>
    node.type === I1 &&
    nodesOf(node).some(isFlag) &&
    nodesOf(node).every((part) => isFlag(part) || part.kind === "constant" || childrenOf(part).length > 0);
  const testsIn = (node: Expression): Expression[] =>
    isTest(node) ? [node] : childrenOf(node).flatMap(testsIn);
  const nodes = nodesOf(...expressionsOf(only));
  if (!nodes.some(isFlag) || nodes.some(({ kind }) => kind === "load")) return undefined;
  const [test, ...others] = expressionsOf(only).flatMap(testsIn);
  if (test === undefined || !others.every((other) => same(other, test))) return undefined;
  const rename = <T extends { name: string }>(named: T): T => ({ ...named, name: `${named.name}'` });
  const effect = mapExpressions(only, (root) =>
    transform(root, (node) => (node.kind === "variable" ? rename(node) : node)),
  );
  return {
    instruction,
    operands: instruction.operands.map(rename),
    effect: effect.kind === "write" ? { ...effect, target: rename(effect.target) } : effect,
    test,
  };
}

function settersOf(instruction: Instruction, model: Model): Setter[] {
  const { operands, atomic } = instruction;
  const effects = underAssumptions(instruction.effects ?? [], model);
  const named = effects.flatMap((effect) =>
    effect.kind === "write" && effect.target.kind === "register" ? effect.target.name : [],
  );
  const suits = (operand: Operand): boolean =>
    operand.kind === "immediate"
      ? !operand.immediate.relative
      : !isFloat(operand.type) && isReachable(model, operand);
  if (
    atomic !== undefined ||
    named.length === 0 ||
    named.some((name) => isReliedOn(model, name)) ||
    !operands.every(suits)
  )
    return [];
  if (!effects.every(({ kind, guard }) => kind === "write" && guard === undefined)) return [];
  const meaning = withWholeAddresses({ ...instruction, effects });
  const sides: Expression[] = [];
  const isSide = ({ kind }: Expression): boolean => kind === "variable" || kind === "load";
  const collect = (node: Expression): void => {
    if (!isSide(node)) childrenOf(node).forEach(collect);
    else if (!sides.some((side) => same(side, node))) sides.push(node);
  };
  meaning.flatMap(expressionsOf).forEach(collect);
  if (sides.length === 0 || sides.length > 2 || sides.some(({ type }) => type !== sides[0].type)) return [];
  const variant = (twice: boolean): Setter => {
    const numbered = (node: Expression): Expression => {
      const index = isSide(node) ? sides.findIndex((side) => same(side, node)) : -1;
      return index < 0 ? node : sideVariable(twice ? 0 : index, node);
    };
    const effects = meaning.map((effect) => mapExpressions(effect, (root) => transform(root, numbered)));
    const distinct = twice ? sides.slice(0, 1) : sides;
    const signature = [sides[0].type, distinct.length, ...effects.map(showEffect)].join();
    return { instruction, twice, sides: distinct, effects, signature };
  };
  const inputs = operands.filter(isRead);
  const canRepeat =
    inputs.length === 2 &&
    inputs.every((operand) => operand.kind === "register" && operand.access === "in" && !operand.partOf);
  return canRepeat ? [variant(false), variant(true)] : [variant(false)];
}

function sideVariable(index: number, { type, span }: Expression): Expression {
  return { kind: "variable", name: `${index}`, type, span };
}

/** Finds the comparison that a test of the flags makes. */
class Comparer {
  private readonly logic = new Logic();
  private readonly candidates = new Map<string, Map<Formula, Expression>>();
  private readonly known = new Map<string, Expression | undefined>();

  constructor(private readonly model: Model) {}

  after(setter: Setter, test: Expression): Expression | undefined {
    const key = `${setter.signature} ${showExpression(test)}`;
    if (!this.known.has(key)) this.known.set(key, this.find(setter, test));
    const found = this.known.get(key);
    return (
      found && transform(found, (node) => (node.kind === "variable" ? setter.sides[Number(node.name)] : node))
    );
  }

  private find({ effects, sides }: Setter, test: Expression): Expression | undefined {
    const condition = conditionAfter(effects, test, this.model);
    if (condition === undefined) return undefined;
    const kind = `${sides[0].type} ${sides.length}`;
    if (!this.candidates.has(kind)) this.candidates.set(kind, this.comparisonsOf(sides));
    return this.candidates.get(kind)?.get(this.logic.formulaOf(condition) ?? -1);
  }

  /** Every comparison of two sides with each other, or of one with zero; and whether two share a bit. */
  private comparisonsOf(sides: readonly Expression[]): Map<Formula, Expression> {
    const [{ type, span }] = sides;
    const zero = constant(type, 0n, span);
    const [a, b = zero] = sides.map((side, index) => sideVariable(index, side));
    const all = [
      ...COMPARISONS.flatMap((op) => [apply(op, I1, [a, b], span), apply(op, I1, [b, a], span)]),
      ...(b === zero ? [] : [Op.Eq, Op.Ne]).map((op) =>
        apply(op, I1, [apply(Op.And, type, [a, b], span), zero], span),
      ),
    ];
    const found = all
      .toReversed()
      .map((each): [Formula, Expression] => [this.logic.formulaOf(each) ?? 0, each]);
    return new Map(found.filter(([formula]) => !this.logic.isConstant(formula)));
  }
}

/** `test` in terms of the setter's operands. Undefined if it reads a flag that the setter leaves as it was. */
function conditionAfter(effects: readonly Effect[], test: Expression, model: Model): Expression | undefined {
  const registerNamed = (name: string): Model["registers"][number] | undefined =>
    model.registers.find((register) => register.name === name);
  const substituted = transform(test, (leaf) => {
    if (leaf.kind !== "register") return leaf;
    const units = registerNamed(leaf.name)?.units ?? [];
    const last = effects.findLast(
      (effect) =>
        effect.kind === "write" &&
        effect.target.kind === "register" &&
        registerNamed(effect.target.name)?.units.some((unit) => units.includes(unit)),
    );
    if (last?.kind !== "write") return leaf;
    if (last.target.name === leaf.name) return last.value;
    const part = registerNamed(last.target.name)?.parts.find(({ register }) => register.name === leaf.name);
    return part
      ? {
          kind: "slice",
          value: last.value,
          low: part.index.offset,
          type: integerType(part.index.bits),
          span: leaf.span,
        }
      : leaf;
  });
  const condition = simplify(substituted);
  return nodesOf(condition).some(({ kind }) => kind === "register") ? undefined : condition;
}

function rulesFor(
  { instruction: first, sides, twice }: Setter,
  reader: Reader,
  comparison: Expression,
  model: Model,
): Rule[] {
  const second = reader.instruction;
  const isKept = ({ name }: Operand): boolean =>
    sides.some((side) => side.kind === "variable" && side.name === name);
  const own = twice
    ? first.operands.filter((operand) => !isRead(operand) || isKept(operand))
    : first.operands;
  const effect = mapExpressions(reader.effect, (root) =>
    transform(root, (node) => (node.type === I1 && same(node, reader.test) ? comparison : node)),
  );
  const pair = {
    ...second,
    operands: [...own, ...reader.operands],
    condition: both(first.condition, second.condition),
  };
  return rulesOfMeaning(model, pair, [effect]).map((rule) => {
    const [{ arguments: all }] = rule.steps;
    const compared = all.slice(0, own.length);
    const steps = [
      {
        instruction: first,
        arguments: twice ? [...compared, ...compared.slice(-1)] : compared,
        labels: [],
        span: first.span,
      },
      { instruction: second, arguments: all.slice(own.length), labels: [], span: second.span },
    ];
    return { ...rule, steps };
  });
}
