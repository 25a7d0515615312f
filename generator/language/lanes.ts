/**
 * What vectors mean: each becomes the integer of its bits, computed a lane at a time. The simulator, the prover and
 * the test generator see meanings only in this form.
 */
import { isComparison, Op, REDUCTIONS } from "../../backend/target/operations.ts";
import {
  asInteger,
  bitsOf,
  bytesOf,
  I1,
  integerType,
  isFloat,
  isVector,
  laneCount,
  laneOf,
  type Type,
} from "../../backend/target/types.ts";
import { memoised } from "../memo.ts";
import {
  apply,
  type Apply,
  childrenOf,
  constant,
  type Effect,
  type Expression,
  nodesOfEffects,
  showExpression,
} from "./tree.ts";
import { joined } from "./vectors.ts";

/** The choices of single lanes by the bits of a mask. Their arms raise no exception unless chosen. */
export const LANE_CHOICES = new WeakSet<Expression>();

export function usesVectors(effects: readonly Effect[]): boolean {
  return nodesOfEffects(effects).some(({ type }) => isVector(type));
}

export class Scalariser {
  private readonly wholes = new Map<Expression, Expression>();
  private readonly laneLists = new Map<Expression, Expression[]>();

  /** A store whose lanes may be chosen to be what is there already becomes a guarded store for each. */
  effects(effect: Effect): Effect[] {
    const guard = effect.guard && this.whole(effect.guard);
    if (effect.kind === "event") return [{ ...effect, guard }];
    if (effect.kind === "jump") return [{ ...effect, guard, target: this.whole(effect.target) }];
    if (effect.kind === "write") {
      const value = this.whole(effect.value);
      return [{ ...effect, guard, target: { ...effect.target, type: value.type }, value }];
    }
    const { value, span } = effect;
    const address = this.whole(effect.address);
    const [test, stored, kept] = value.kind === "apply" && value.op === Op.Select ? value.inputs : [];
    if (
      !isVector(value.type) ||
      kept?.kind !== "load" ||
      showExpression(kept.address) !== showExpression(effect.address)
    )
      return [{ ...effect, guard, address, value: this.whole(value) }];
    return this.lanes(stored).map((lane, index) => {
      const chosen = this.isChosen(test, index);
      const both = guard ? apply(Op.And, I1, [guard, chosen], span) : chosen;
      return { ...effect, guard: both, address: laneAddress(address, lane.type, index), value: lane };
    });
  }

  /** A scalar with no vector in it, or the bits of a vector. */
  whole(node: Expression): Expression {
    let whole = this.wholes.get(node);
    if (whole === undefined) this.wholes.set(node, (whole = this.computeWhole(node)));
    return whole;
  }

  private computeWhole(node: Expression): Expression {
    const type = isVector(node.type) ? asInteger(node.type) : node.type;
    if (node.kind === "load") return { ...node, type, address: this.whole(node.address) };
    if (node.kind === "slice") return { ...node, value: this.whole(node.value) };
    if (node.kind !== "apply") return type === node.type ? node : { ...node, type };
    const { op, inputs, span } = node;
    if (op === Op.Bitcast) return reinterpreted(this.whole(inputs[0]), type);
    if (isVector(node.type)) return joined(this.lanes(node));
    if (!isVector(inputs[0].type)) {
      const changed = childrenOf(node).map((child) => this.whole(child));
      return { ...node, rounding: node.rounding && changed.pop(), inputs: changed };
    }
    const lanes = this.lanes(inputs[0]);
    if (op === Op.Lane) return picked(lanes, this.whole(inputs[1]));
    const combining = REDUCTIONS.get(op);
    if (combining !== undefined)
      return lanes.reduce((sum, lane) => apply(combining, type, [sum, lane], span));
    const signs = joined(
      lanes.map((lane) => field(reinterpreted(lane, asInteger(lane.type)), bitsOf(lane.type) - 1, I1)),
    );
    return signs.type === type ? signs : apply(Op.ZExt, type, [signs], span);
  }

  private lanes(node: Expression): Expression[] {
    let lanes = this.laneLists.get(node);
    if (lanes === undefined) {
      const at = node.kind === "apply" && node.op !== Op.Bitcast ? this.operation(node) : this.slicer(node);
      this.laneLists.set(
        node,
        (lanes = Array.from({ length: laneCount(node.type) }, (_, index) => at(index))),
      );
    }
    return lanes;
  }

  private slicer(node: Expression): (index: number) => Expression {
    const lane = laneOf(node.type);
    return (index) => reinterpreted(field(this.whole(node), index * bitsOf(lane), asInteger(lane)), lane);
  }

  private operation(node: Apply): (index: number) => Expression {
    const { op, inputs, span } = node;
    const [lane, count] = [laneOf(node.type), laneCount(node.type)];
    const [a, b] = inputs.map((input) => (isVector(input.type) ? this.lanes(input) : []));
    const position = (): Expression => this.whole(inputs[inputs.length - 1]);
    const zero = constant(lane, 0n, span);
    switch (op) {
      case Op.Splat:
        return () => this.whole(inputs[0]);
      case Op.SetLane:
        return (index) =>
          picked(
            a.map((_, at) => (at === index ? this.whole(inputs[1]) : a[index])),
            position(),
            a[index],
          );
      case Op.ZipLow:
      case Op.ZipHigh:
        return (index) => [a, b][index & 1][(index + (op === Op.ZipHigh ? count : 0)) >> 1];
      case Op.Unzip:
        return (index) => [...a, ...b][2 * index];
      case Op.SlideDown:
        return (index) => picked(a.slice(index), position(), zero);
      case Op.SlideUp:
        return (index) => picked(a.slice(0, index + 1).reverse(), position(), zero);
      case Op.Permute:
        return (index) => picked(a, b[index], zero);
      case Op.Select:
        return (index) => {
          const arms = inputs.slice(1).map((arm) => this.armLane(arm, index));
          const choice = apply(op, lane, [this.isChosen(inputs[0], index), ...arms], span);
          if (!isVector(inputs[0].type)) LANE_CHOICES.add(choice);
          return choice;
        };
      default:
        return (index) => {
          const scalars = inputs.map((input) => this.lanes(input)[index]);
          if (op === Op.Trunc) return field(scalars[0], 0, lane);
          if (isComparison(op)) return apply(Op.SExt, lane, [apply(op, I1, scalars, span)], span);
          return {
            ...node,
            type: lane,
            inputs: scalars,
            rounding: node.rounding && this.whole(node.rounding),
          };
        };
    }
  }

  /** Memory is read only for the lanes that are chosen. */
  private armLane(arm: Expression, index: number): Expression {
    if (arm.kind !== "load") return this.lanes(arm)[index];
    const type = laneOf(arm.type);
    return { ...arm, type, address: laneAddress(this.whole(arm.address), type, index) };
  }

  private isChosen(test: Expression, index: number): Expression {
    if (!isVector(test.type)) return field(this.whole(test), test.type === I1 ? 0 : index, I1);
    const lane = this.lanes(test)[index];
    return apply(Op.Ne, I1, [lane, constant(lane.type, 0n, test.span)], test.span);
  }
}

/** The one of `choices` at a position, or `otherwise` if there is none there. */
function picked(choices: readonly Expression[], position: Expression, otherwise?: Expression): Expression {
  const [{ type, span }] = choices;
  const last = otherwise ?? constant(type, 0n, span);
  if (position.kind === "constant") return choices[Number(position.value)] ?? last;
  return choices.reduceRight((rest, choice, index) => {
    if (choice === last || index >= 2 ** bitsOf(position.type)) return rest;
    const isHere = apply(Op.Eq, I1, [position, constant(position.type, BigInt(index), span)], span);
    return apply(Op.Select, type, [isHere, choice, rest], span);
  }, last);
}

/** Some bits of an integer, taken from the part that holds them if it was put together from parts. */
function field(value: Expression, low: number, type: Type): Expression {
  if (value.type === type) return value;
  if (value.kind === "apply" && value.op === Op.Concat) {
    const [upper, lower] = value.inputs;
    if (low >= lower.type) return field(upper, low - lower.type, type);
    if (low + type <= lower.type) return field(lower, low, type);
  }
  return { kind: "slice", type: integerType(type), value, low, span: value.span };
}

function reinterpreted(value: Expression, type: Type): Expression {
  if (value.type === type) return value;
  const inner = value.kind === "apply" && value.op === Op.Bitcast ? value.inputs[0] : undefined;
  return inner?.type === type && (isFloat(type) || isFloat(value.type))
    ? inner
    : apply(Op.Bitcast, type, [value], value.span);
}

function laneAddress(address: Expression, lane: Type, index: number): Expression {
  const { type, span } = address;
  return index === 0
    ? address
    : apply(Op.Add, type, [address, constant(type, BigInt(index * bytesOf(lane)), span)], span);
}

/** The same effects, with no vector in them. */
export const withoutVectors = memoised((effects: readonly Effect[]): readonly Effect[] => {
  const scalariser = new Scalariser();
  return usesVectors(effects) ? effects.flatMap((effect) => scalariser.effects(effect)) : effects;
});
