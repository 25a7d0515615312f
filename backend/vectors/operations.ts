/**
 * Carries out operations on vectors of any length, given as lanes. Each is done a register's worth at a time or a
 * lane at a time, whichever costs less once its inputs have been brought there and its result to where it is used.
 */
import { alignmentOf, flagsAtOffset } from "../mir/flags.ts";
import { isConstant, isSlot, isSymbol, NO_OPERAND, small, type Operand } from "../mir/operand.ts";
import { BY_CONSTANT, Extension } from "../target/legalization.ts";
import { isComparison, isConversion, Op, REDUCTIONS } from "../target/operations.ts";
import {
  asInteger,
  bitsOf,
  bytesOf,
  I1,
  I8,
  integerType,
  isFloat,
  LANE_TYPES,
  NO_TYPE,
  type Type,
  vectorType,
} from "../target/types.ts";
import { BY_SCALAR } from "../target/vectors.ts";
import type { VectorBuilder } from "./builder.ts";
import { isInVector, maskLane, scalarLane, type Lane, type LaneMover } from "./lanes.ts";

/** How a result is used: by how many lanes singly, and whether as a vector. */
export interface Demand {
  singly: number;
  whole: boolean;
}

export const WHOLE: Demand = { singly: 0, whole: true };

/** A way to do an operation on as many lanes as a register holds at `width` bytes each. */
interface Recipe {
  readonly width: number;
  readonly cost: number;
  apply(...inputs: Lane[][]): Lane[];
}

export class VectorOperations {
  /** `moveCost` is that of one lane into or out of a vector register. */
  constructor(
    private readonly to: VectorBuilder,
    private readonly mover: LaneMover,
    private readonly moveCost: number,
  ) {}

  /** `lane` and `source` are the types that the operation has on one lane. */
  laneWise(op: Op, lane: Type, source: Type, inputs: readonly Lane[][], demand: Demand, flags = 0): Lane[] {
    const { to, mover } = this;
    const { plan, word } = to.context.subtarget;
    const count = inputs[0].length;
    const onScalars = (index: number): Lane => {
      const types = inputs.map((_, at) => (op === Op.Select && at === 0 ? I1 : source || lane));
      const [a, b, c] = inputs.map((input, at) => mover.scalar(input[index], types[at]));
      if (op === Op.Trunc && isConstant(a)) return scalarLane(to.literals.wrap(lane, a));
      if (op === Op.Bitcast && isConstant(a)) return scalarLane(a);
      const result = to.emit(op, lane, source, a, b, c);
      to.fn.setFlags(to.fn.definition(result), flags);
      return scalarLane(result);
    };
    // These only look at bytes in another way.
    if (op === Op.Bitcast || (op === Op.Trunc && lane !== I1))
      return inputs[0].map((each, index) =>
        isInVector(each) ? { ...each, bytes: bytesOf(lane) } : onScalars(index),
      );
    const recipe = isConversion(op) ? this.conversion(op, lane, source) : this.arithmetic(op, lane, inputs);
    const each =
      op === Op.Select
        ? 2
        : op === Op.SExt || op === Op.ZExt || op === Op.Trunc
          ? 1
          : plan.get(op, lane, source).cost;
    const scalarCost = Math.min(each, 50) * (op === Op.Select && !isFloat(lane) && lane > word ? 2 : 1);
    if (!this.pays(recipe, inputs, count, scalarCost, demand))
      return inputs[0].map((_, index) => onScalars(index));
    return this.inChunks(count, recipe.width, (from, end) =>
      recipe.apply(...inputs.map((input) => input.slice(from, end))),
    );
  }

  load(lane: Type, count: number, address: Operand, flags: number, demand: Demand): Lane[] {
    const { to, mover } = this;
    const type = this.accessType(Op.Load, lane, count, flags);
    const size = bytesOf(lane);
    const loaded = (as: Type, index: number): Operand => {
      const value = to.emit(Op.Load, as, NO_TYPE, this.offset(address, index * size));
      to.fn.setFlags(to.fn.definition(value), flagsAtOffset(flags, index * size));
      return value;
    };
    if (!this.pays({ width: size, cost: to.cost(Op.Load, type) }, [], count, 1, demand))
      return Array.from({ length: count }, (_, index) => scalarLane(loaded(lane, index)));
    return this.inChunks(count, size, (from, end) => mover.lanesIn(loaded(type, from), lane, end - from));
  }

  store(lane: Type, lanes: Lane[], address: Operand, flags: number): void {
    const { to, mover } = this;
    const type = this.accessType(Op.Store, lane, lanes.length, flags);
    const size = bytesOf(lane);
    const store = (as: Type, value: Operand, index: number): [] => {
      const inst = to.perform(Op.Store, as, value, this.offset(address, index * size));
      to.fn.setFlags(inst, flagsAtOffset(flags, index * size));
      return [];
    };
    if (
      this.pays({ width: size, cost: to.cost(Op.Store, type) }, [lanes], lanes.length, 1, {
        singly: 0,
        whole: false,
      })
    )
      this.inChunks(lanes.length, size, (from, end) =>
        store(type, mover.gather(lanes.slice(from, end), lane), from),
      );
    else lanes.forEach((each, index) => store(lane, mover.scalar(each, lane), index));
  }

  /** The same bits, cut into `count` lanes of another width. */
  reinterpret(lanes: readonly Lane[], from: Type, lane: Type, count: number): Lane[] {
    const { mover } = this;
    return this.inChunks(lanes.length, bytesOf(from), (first, end) =>
      mover.lanesIn(
        mover.gather(lanes.slice(first, end), from),
        lane,
        ((end - first) * count) / lanes.length,
      ),
    );
  }

  /** Combines halves until a rule takes what is left, or one lane is. */
  reduce(op: Op, lane: Type, lanes: Lane[]): Lane {
    const { to, mover } = this;
    const full = to.full(lane);
    if (lanes.length === 1) return lanes[0];
    if (lanes.length * bytesOf(lane) === to.bytes && to.cost(op, full) < Infinity && lanes.some(isInVector))
      return scalarLane(to.emit(op, full, NO_TYPE, mover.gather(lanes, lane)));
    const halves = [lanes.slice(0, lanes.length / 2), lanes.slice(lanes.length / 2)];
    const demand =
      lanes.length === 2 ? { singly: 1, whole: false } : { singly: 0, whole: lanes.some(isInVector) };
    return this.reduce(op, lane, this.laneWise(REDUCTIONS.get(op) as Op, lane, NO_TYPE, halves, demand));
  }

  /** The integer that has a bit for each truth value. */
  signs(lanes: Lane[]): Operand {
    const { to, mover } = this;
    const type = integerType(lanes.length);
    const element = [maskLane([lanes], to.bytes), I8].find(
      (each) => to.cost(Op.Signs, to.full(each)) < Infinity,
    );
    const step =
      element !== undefined && lanes.some(isInVector)
        ? Math.min(lanes.length, to.bytes / bytesOf(element))
        : 1;
    let all = NO_OPERAND;
    for (let first = 0; first < lanes.length; first += step) {
      const bits =
        element === undefined || step === 1
          ? mover.scalar(lanes[first], I1)
          : to.emit(
              Op.Signs,
              to.full(element),
              NO_TYPE,
              mover.gather(lanes.slice(first, first + step), I1, element),
            );
      if (step === lanes.length) return bits;
      const placed = to.emit(
        Op.Shl,
        type,
        NO_TYPE,
        to.emit(Op.ZExt, type, integerType(step), bits),
        small(first),
      );
      all = first === 0 ? placed : to.emit(Op.Or, type, NO_TYPE, all, placed);
    }
    return all;
  }

  inChunks<T>(count: number, width: number, work: (first: number, end: number) => T[]): T[] {
    const step = Math.min(count, this.to.bytes / width);
    return Array.from({ length: count / step }, (_, index) => work(index * step, (index + 1) * step)).flat();
  }

  private pays(
    { width, cost }: Pick<Recipe, "width" | "cost">,
    inputs: readonly (readonly Lane[])[],
    count: number,
    scalarCost: number,
    demand: Demand,
  ): boolean {
    const lanes = [...new Set(inputs)].flat();
    const entering = new Set(
      lanes.filter((lane) => !isInVector(lane) && !isConstant(lane.value)).map(({ value }) => value),
    );
    entering.delete(NO_OPERAND);
    const leaving = lanes.filter(isInVector).length;
    const asVectors =
      Math.ceil((count * width) / this.to.bytes) * cost + this.moveCost * (entering.size + demand.singly);
    // Whatever wants the result whole may yet settle for lanes.
    return asVectors <= count * scalarCost + this.moveCost * (leaving + (demand.whole ? count / 2 : 0));
  }

  private arithmetic(op: Op, lane: Type, inputs: readonly Lane[][]): Recipe {
    const { to, mover } = this;
    const element = lane === I1 ? maskLane(inputs, to.bytes) : lane;
    const [{ value: amount }] = inputs[inputs.length - 1];
    const isUniform = inputs[inputs.length - 1].every((each) => !isInVector(each) && each.value === amount);
    const splats = to.cost(Op.Splat, to.full(element)) < Infinity;
    const uniformity = !isUniform
      ? NO_TYPE
      : isConstant(amount)
        ? BY_CONSTANT
        : splats && amount !== NO_OPERAND
          ? BY_SCALAR
          : NO_TYPE;
    const isLogic = op === Op.Select || (op >= Op.And && op <= Op.Xor);
    return {
      width: bytesOf(element),
      cost:
        lane === I1 && !isLogic
          ? Infinity
          : to.laneCost(op, element, inputs[0].length > 1 || isConstant(amount) ? uniformity : NO_TYPE),
      apply(...chunks) {
        const [a, b = NO_OPERAND, c = NO_OPERAND] = chunks.map((chunk, index) =>
          lane === I1 || (op === Op.Select && index === 0)
            ? mover.gather(chunk, I1, asInteger(element))
            : mover.gather(chunk, lane),
        );
        const result = chunks.length === 2 ? to.binary(op, element, a, b) : to.ternary(op, element, a, b, c);
        return mover.lanesIn(result, isComparison(op) ? I1 : lane, chunks[0].length, bytesOf(element));
      },
    };
  }

  private conversion(op: Op, lane: Type, source: Type): Recipe {
    const { to, mover } = this;
    const width = Math.max(bytesOf(lane), bytesOf(source));
    const recipe = (cost: number, make: (lanes: Lane[]) => Operand, bytes = bytesOf(lane)): Recipe => ({
      width,
      cost,
      apply: (lanes) => mover.lanesIn(make(lanes), lane, lanes.length, bytes),
    });
    const lowBit = (element: Type, vector: Operand): Operand =>
      to.binary(Op.And, element, vector, to.constant(element, 1n));
    if (op === Op.Trunc) {
      const test = (lanes: Lane[]): Operand =>
        to.binary(Op.Eq, source, lowBit(source, mover.gather(lanes, source)), to.constant(source, 1n));
      return recipe(to.laneCost(Op.And, source) + to.laneCost(Op.Eq, source), test, width);
    }
    if (source === I1 && op === Op.SExt) return recipe(0, (lanes) => mover.gather(lanes, I1, lane));
    if (source === I1 && op === Op.ZExt)
      return recipe(to.laneCost(Op.And, lane), (lanes) => lowBit(lane, mover.gather(lanes, I1, lane)));

    const [type, from] = [lane, source].map((each) => vectorType(to.bytes / width, each));
    const direct = recipe(to.cost(op, type, from), (lanes) =>
      to.emit(op, type, from, mover.gather(lanes, source)),
    );
    if (direct.cost < Infinity || lane === I1 || source === I1 || op === Op.FConvert) return direct;
    if (op === Op.ZExt)
      return recipe(Math.log2(lane / source), (lanes) => mover.gather(lanes, source, lane, Extension.Zero));
    if (op === Op.SExt) {
      const amount = to.constant(lane, BigInt(lane - source));
      return recipe(Math.log2(lane / source) + to.laneCost(Op.AShr, lane, BY_CONSTANT), (lanes) =>
        to.binary(Op.AShr, lane, mover.gather(lanes, source, lane, Extension.Sign), amount),
      );
    }
    return this.viaWiderIntegers(op, lane, source) ?? direct;
  }

  /** A float conversion at twice the integer's width, where the signed one will do for both. */
  private viaWiderIntegers(op: Op, lane: Type, source: Type): Recipe | undefined {
    const toFloat = isFloat(lane);
    const wider = integerType(2 * (toFloat ? source : lane));
    if (wider > 64) return undefined;
    const inner = toFloat
      ? this.conversion(Op.SignedToF, lane, wider)
      : this.conversion(Op.FToSigned, wider, source);
    if (!toFloat)
      return {
        ...inner,
        apply: (lanes) => this.laneWise(Op.Trunc, lane, wider, [inner.apply(lanes)], WHOLE),
      };
    const extension = op === Op.SignedToF ? Op.SExt : Op.ZExt;
    return {
      ...inner,
      cost: inner.cost + this.conversion(extension, wider, source).cost,
      apply: (lanes) => inner.apply(this.laneWise(extension, wider, source, [lanes], WHOLE)),
    };
  }

  /** A vector access must be aligned as its lanes are, which bytes always are. */
  private accessType(op: Op, lane: Type, count: number, flags: number): Type {
    const bits = Math.min(count * bitsOf(lane), 8 * this.to.bytes);
    const { unalignedAccess } = this.to.context.subtarget.target;
    const types = [lane, asInteger(lane), ...LANE_TYPES]
      .filter((each) => bitsOf(each) <= bits && (unalignedAccess || alignmentOf(flags) >= bytesOf(each)))
      .map((each) => vectorType(bits / bitsOf(each), each));
    return types.find((type) => this.to.cost(op, type) < Infinity) ?? types[0];
  }

  private offset(address: Operand, distance: number): Operand {
    const { to } = this;
    if (distance === 0) return address;
    if (isSlot(address) || isSymbol(address)) return to.literals.displaced(address, distance);
    return to.emit(Op.Add, to.context.subtarget.word, NO_TYPE, address, small(distance));
  }
}
