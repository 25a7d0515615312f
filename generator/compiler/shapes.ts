/**
 * Turns a meaning or a pattern into the shapes of machine IR that it implements. An expression may have several:
 * `sext(low(a + b))` is both an extended sum and, in its low half, a plain sum of the narrower type.
 */
import { isFoldable } from "../../backend/target/fold.ts";
import { Extension } from "../../backend/target/legalization.ts";
import {
  branchOn,
  isComparison,
  isConversion,
  isIntegerComparison,
  keepsLowBits,
  Op,
} from "../../backend/target/operations.ts";
import {
  bitsOf,
  F32,
  I1,
  isFloat,
  isInteger,
  isVector,
  laneOf,
  NO_TYPE,
  type Type,
} from "../../backend/target/types.ts";
import { isShift } from "../language/builtins.ts";
import {
  type Apply,
  apply,
  type Effect,
  type Expression,
  Rounding,
  type Variable,
} from "../language/tree.ts";
import type { Model } from "../model/model.ts";
import type { Leaf, Literal, Operation, Shape } from "./rules.ts";
import { isApply, isValue, same, simplify } from "./simplify.ts";
import { asVectorRoot, involvesVector, vectorShapes } from "./vector-shapes.ts";

export interface Root {
  readonly shape: Operation;
  readonly extension: Extension;
}

/** Keeps a meaning with many shifts from giving a rule for every mix of their forms. */
const MAX_VARIANTS = 8;

export function operation(op: Op, type: Type, inputs: readonly Shape[], source = NO_TYPE): Operation {
  return { kind: "operation", op, type, source, inputs };
}

function literal(type: Type, value: bigint): Literal {
  return { kind: "literal", type, value: type === I1 ? value & 1n : BigInt.asIntN(bitsOf(type), value) };
}

export class Shaper {
  private readonly word: Type;

  constructor(
    private readonly model: Model,
    private readonly leafOf: (variable: Variable) => Omit<Leaf, "type">,
  ) {
    this.word = model.word;
  }

  /** The operations whose result is `value`, and no wider. */
  exactly(value: Expression): Operation[] {
    const roots = this.whole(value).flatMap((shape) => this.asRoot(shape) ?? []);
    if (isVector(value.type) || involvesVector(value)) return roots.map(asVectorRoot);
    return roots.filter(({ op, type }) => (isComparison(op) ? I1 : type) === value.type);
  }

  /** The operations whose result is `value`, or the part of it that it extends. */
  roots(value: Expression): Root[] {
    const roots = this.exactly(value).map((shape) => ({ shape, extension: Extension.Any }));
    if (!isApply(value, Op.SExt, Op.ZExt) || value.inputs[0].kind === "load" || isVector(value.type))
      return roots;
    const [narrow] = value.inputs;
    const extension =
      value.type !== this.word ? Extension.Any : value.op === Op.SExt ? Extension.Sign : Extension.Zero;
    const parts = this.exactly(narrow).filter(({ op }) => op !== Op.Copy);
    return [
      ...roots,
      ...parts.map((shape) => ({ shape, extension: isVector(shape.type) ? Extension.Any : extension })),
    ];
  }

  /** The same for a narrow `value` that is written with zeros above it. */
  clearingRoots(value: Expression): Root[] {
    const whole = simplify(apply(Op.ZExt, this.word, [value], value.span));
    const inner = isApply(whole, Op.ZExt) ? whole.inputs[0] : whole;
    if (involvesVector(inner)) return this.roots(inner);
    // Extending a computed value needs no rule, as `combine` knows that it is extended already.
    if (inner.kind === "apply" && inner.op !== Op.SExt)
      return this.exactly(inner).map((shape) => ({ shape, extension: Extension.Zero }));
    return this.roots(whole);
  }

  private asRoot(shape: Shape): Operation | undefined {
    if (shape.kind === "operation") return shape;
    if (shape.kind === "register") return operation(Op.Copy, shape.type, [shape]);
    const isNumber = shape.kind === "constant" || shape.kind === "literal";
    return isNumber && (shape.type === this.word || (isFloat(shape.type) && shape.kind === "literal"))
      ? operation(Op.Constant, shape.type, [shape])
      : undefined;
  }

  /** The operations that have this effect, other than writing a register or calling. */
  effect(effect: Effect): Operation[] {
    const { word } = this;
    if (effect.kind === "jump") {
      const targets = this.codeAddress(effect.target);
      if (effect.guard !== undefined)
        return this.branches(
          effect.guard,
          targets.filter(({ kind }) => kind === "block"),
        );
      return targets.flatMap((target) => {
        if (target.kind === "block") return [operation(Op.Jump, NO_TYPE, [target])];
        return target.kind === "register" ? [operation(Op.JumpIndirect, word, [target])] : [];
      });
    }
    if (effect.guard !== undefined || effect.kind === "write") return [];
    if (effect.kind === "store")
      return this.combine(Op.Store, effect.value.type, [
        this.whole(effect.value),
        this.whole(effect.address),
      ]);
    return effect.event === "fence" || effect.event === "trap"
      ? [operation(effect.event === "fence" ? Op.Fence : Op.Trap, NO_TYPE, [])]
      : [];
  }

  codeAddress(node: Expression): Shape[] {
    return this.whole(this.withoutAlignmentMask(node));
  }

  /** A mask that only clears bits which no instruction's address has set changes nothing. */
  withoutAlignmentMask(node: Expression): Expression {
    const mask = isApply(node, Op.And) ? node.inputs[1] : undefined;
    const harmless =
      mask?.kind === "constant" && BigInt.asUintN(mask.type, ~mask.value) < this.model.codeAlignment;
    return harmless ? (node as Apply).inputs[0] : node;
  }

  private branches(condition: Expression, targets: readonly Shape[]): Operation[] {
    return this.whole(condition).flatMap((test) => {
      if (test.kind !== "operation" || !isIntegerComparison(test.op)) return [];
      return targets.map((target) => operation(branchOn(test.op), test.type, [...test.inputs, target]));
    });
  }

  whole(node: Expression): Shape[] {
    return this.shapes(node, node.type);
  }

  private combine(op: Op, type: Type, choices: readonly (readonly Shape[])[], source = NO_TYPE): Operation[] {
    if ([type, source].some((each) => isInteger(each) && each > this.word)) return [];
    const products = choices.reduce<Shape[][]>(
      (all, shapes) => all.flatMap((so) => shapes.map((shape) => [...so, shape])),
      [[]],
    );
    // Arithmetic on constants alone never reaches selection.
    const isFolded = (inputs: readonly Shape[]): boolean =>
      isFoldable(op) && inputs.every(({ kind }) => kind === "constant" || kind === "literal");
    return products
      .filter((inputs) => !isFolded(inputs))
      .slice(0, MAX_VARIANTS)
      .map((inputs) => operation(op, type, inputs, source));
  }

  /** The shapes whose low bits of `type` are those of `node`. */
  private shapes(node: Expression, type: Type): Shape[] {
    switch (node.kind) {
      case "constant":
        return [literal(type, node.value)];
      case "variable":
        return [{ ...this.leafOf(node), type }];
      case "load":
        return this.combine(Op.Load, node.type, [this.whole(node.address)]);
      case "slice":
        return node.low === 0
          ? this.shapes(node.value, type)
          : this.highBits(node.value, node.low, node.type);
      case "apply":
        return involvesVector(node) ? vectorShapes(node, this, this.word) : this.applied(node, type);
      default:
        return [];
    }
  }

  private highBits(value: Expression, low: number, type: Type): Shape[] {
    if (isApply(value, Op.Mul) && low === type) {
      for (const [extend, op] of [
        [Op.ZExt, Op.MulHU],
        [Op.SExt, Op.MulHS],
      ]) {
        const factors = value.inputs.flatMap((input) =>
          isApply(input, extend) && input.inputs[0].type === type ? input.inputs : [],
        );
        if (factors.length === 2)
          return this.combine(
            op,
            type,
            factors.map((factor) => this.whole(factor)),
          );
      }
    }
    return this.combine(Op.LShr, value.type, [this.whole(value), [literal(value.type, BigInt(low))]]);
  }

  private applied(node: Apply, type: Type): Shape[] {
    const { op, inputs } = node;
    const [a, b] = inputs;
    if (!hasUsualRounding(node)) return [];
    if (op === Op.SExt || op === Op.ZExt) return this.extended(node, type);
    if (op === Op.Select) return this.selected(node, type);
    if (op === Op.Concat) return type <= b.type ? this.shapes(b, type) : [];
    if (keepsLowBits(op)) return this.combine(op, type, [this.shapes(a, type), this.shapes(b, type)]);
    if (isShift(op)) return this.combine(op, node.type, [this.whole(a), this.amounts(b, node.type)]);
    const choices = inputs.map((input) => this.whole(input));
    return this.combine(
      op,
      isComparison(op) ? a.type : node.type,
      choices,
      isConversion(op) ? a.type : NO_TYPE,
    );
  }

  private extended({ op, inputs: [narrow] }: Apply, type: Type): Shape[] {
    if (narrow.type >= type) return this.shapes(narrow, type);
    if (involvesVector(narrow)) return [];
    if (type > this.word) return [];
    const whole = narrow.kind === "slice" && narrow.low === 0 ? narrow.value : narrow;
    const field = whole.kind === "variable" ? this.leafOf(whole) : undefined;
    if (field?.kind === "constant" && field.immediate !== undefined) {
      const { min, max } = field.immediate;
      const wrap = op === Op.SExt ? BigInt.asIntN : BigInt.asUintN;
      return wrap(narrow.type, min) === min && wrap(narrow.type, max) === max ? [{ ...field, type }] : [];
    }
    if (narrow.kind === "load") {
      return this.combine(
        op === Op.SExt ? Op.SExtLoad : Op.ZExtLoad,
        this.word,
        [this.whole(narrow.address)],
        narrow.type,
      );
    }
    return this.combine(op, this.word, [this.whole(narrow)], narrow.type);
  }

  /** An amount of which the hardware reads just enough low bits serves as it is, and also when masked. */
  private amounts(amount: Expression, type: Type): Shape[] {
    const field = isApply(amount, Op.ZExt) ? amount.inputs[0] : amount;
    let masked: Expression | undefined;
    let mask = 0n;
    if (field.kind === "slice" && field.low === 0 && field !== amount)
      [masked, mask] = [field.value, (1n << BigInt(field.type)) - 1n];
    else if (isApply(field, Op.And) && field.inputs[1].kind === "constant")
      [masked, mask] = [field.inputs[0], field.inputs[1].value];
    if (masked === undefined || masked.type < type) return this.whole(amount);
    const plain = this.shapes(masked, type);
    const exact = this.combine(Op.And, type, [plain, [literal(type, mask)]]);
    return (mask & BigInt(type - 1)) === BigInt(type - 1) && (type & (type - 1)) === 0
      ? [...plain, ...exact]
      : exact;
  }

  private selected({ inputs: [test, yes, no] }: Apply, type: Type): Shape[] {
    if (isOpenWhen(test, no, true)) return this.shapes(no, type);
    if (isOpenWhen(test, yes, false)) return this.shapes(yes, type);
    const arms = [this.shapes(yes, type), this.shapes(no, type)];
    const container = isFloat(type) ? type : this.word;
    const comparisons = this.whole(test).filter(
      (shape) => shape.kind === "operation" && isComparison(shape.op),
    );
    const compared = this.combine(Op.Select, container, [comparisons, ...arms]);
    if (!isApply(test, Op.Ne, Op.Eq) || !isValue(test.inputs[1], 0n) || test.inputs[0].type !== this.word)
      return compared;
    const ordered = test.op === Op.Ne ? arms : arms.toReversed();
    return [...this.combine(Op.Select, container, [this.whole(test.inputs[0]), ...ordered]), ...compared];
  }
}

/** Whether machine IR leaves the result of `node` open whenever `test` is `outcome`. */
export function isOpenWhen(test: Expression, node: Expression, outcome: boolean): boolean {
  if (isApply(test, outcome ? Op.Or : Op.And))
    return test.inputs.every((part) => isOpenWhen(part, node, outcome));
  if (isApply(node, Op.FToSigned, Op.FToUnsigned)) {
    return (
      outcome && isApply(test, Op.FUnordered) && test.inputs.every((input) => same(input, node.inputs[0]))
    );
  }
  if (isApply(node, Op.Shl, Op.LShr, Op.AShr) && isApply(test, outcome ? Op.Ule : Op.Ult)) {
    const [limit, amount] = outcome ? test.inputs : test.inputs.toReversed();
    return same(amount, node.inputs[1]) && limit.kind === "constant" && limit.value >= node.type;
  }
  if (!isApply(node, Op.UDiv, Op.SDiv, Op.URem, Op.SRem) || !isApply(test, outcome ? Op.Eq : Op.Ne))
    return false;
  return same(test.inputs[0], node.inputs[1]) && isValue(test.inputs[1], 0n);
}

export function hasUsualRounding({ op, rounding, type, inputs: [input] }: Apply): boolean {
  if (rounding === undefined) return true;
  if (rounding.kind !== "constant" || rounding.value > Rounding.NearestAway) return false;
  const exact =
    op === Op.FConvert
      ? bitsOf(type) > bitsOf(input.type)
      : (op === Op.SignedToF || op === Op.UnsignedToF) &&
        laneOf(input.type) <= (laneOf(type) === F32 ? 24 : 53);
  const usual = op === Op.FToSigned || op === Op.FToUnsigned ? Rounding.TowardZero : Rounding.NearestEven;
  return exact || Number(rounding.value) === usual;
}
