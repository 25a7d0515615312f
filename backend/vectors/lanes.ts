/** Where the lanes of vectors lie, and how they get into a vector register and out of one. */
import { alignmentFlag, flagsAtOffset } from "../mir/flags.ts";
import { isConstant, NO_OPERAND, small, ZERO, type Operand } from "../mir/operand.ts";
import { Extension } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import {
  asInteger,
  bytesOf,
  halfOf,
  I1,
  I16,
  I32,
  I64,
  I8,
  integerType,
  isFloat,
  NO_TYPE,
  vectorType,
  type Type,
} from "../target/types.ts";
import type { VectorBuilder } from "./builder.ts";
import { ANY, byteOf, CONSTANTS, positionOf, Shuffler, sourceOf, type ByteMap } from "./shuffles.ts";

/** A scalar, or `bytes` bytes of a vector register from `at` up. There, an `i1` is all ones or all zeros. */
export interface Lane {
  readonly value: Operand;
  readonly at: number;
  readonly bytes: number;
}

export function scalarLane(value: Operand): Lane {
  return { value, at: -1, bytes: 0 };
}

export const UNDEFINED = scalarLane(NO_OPERAND);

export function isInVector({ at }: Lane): boolean {
  return at >= 0;
}

/** A scalar that goes into a register from byte `at` up. */
interface Insertion {
  readonly value: Operand;
  readonly at: number;
}

const MEMORY_COST = 6;

export class LaneMover {
  private readonly shuffler: Shuffler;

  constructor(private readonly to: VectorBuilder) {
    this.shuffler = new Shuffler(to);
  }

  /** The first `count` lanes of a register, each `bytes` wide and of type `lane`. */
  lanesIn(vector: Operand, lane: Type, count: number, bytes = bytesOf(lane)): Lane[] {
    const { literals } = this.to;
    return Array.from({ length: count }, (_, index) =>
      isConstant(vector)
        ? scalarLane(literals.bigInteger(lane, literals.bigintOf(vector) >> BigInt(8 * index * bytes)))
        : { value: vector, at: index * bytes, bytes },
    );
  }

  /**
   * A register whose lanes of type `element` hold `lanes`, which have type `lane`. If those are narrower they lie
   * lowest, with zeros above for `Extension.Zero`; or highest, for `Extension.Sign`. An `i1` fills its lane.
   */
  gather(lanes: readonly Lane[], lane: Type, element = lane, extension = Extension.Any): Operand {
    const { to } = this;
    const [size, width] = [bytesOf(lane), bytesOf(element)];
    const map = Array<number>(to.bytes).fill(ANY);
    const sources: Operand[] = [NO_OPERAND];
    const insertions: Insertion[] = [];
    const widened = new Map<Operand, Operand>();
    const skipped = extension === Extension.Sign ? width - size : 0;
    for (const [index, { value, at, bytes }] of lanes.entries()) {
      if (value === NO_OPERAND) continue;
      if (at < 0 && !isConstant(value)) {
        if (!widened.has(value)) widened.set(value, this.widen(value, lane, element, extension));
        insertions.push({ value: widened.get(value) as Operand, at: index * width });
        continue;
      }
      if (at >= 0 && !sources.includes(value)) sources.push(value);
      const bits = at >= 0 ? 0n : to.literals.bigintOf(value);
      const byteAt = (offset: number): number =>
        at >= 0
          ? byteOf(sources.indexOf(value), at + (offset % bytes))
          : byteOf(CONSTANTS, Number((lane === I1 ? -(bits & 1n) : bits >> BigInt(8 * offset)) & 255n));
      if (extension === Extension.Zero) map.fill(byteOf(CONSTANTS, 0), index * width, (index + 1) * width);
      for (let offset = 0; offset < (lane === I1 ? width : size); offset++)
        map[index * width + skipped + offset] = byteAt(offset);
    }
    return insertions.length === 0
      ? this.arrange(map, sources)
      : this.insert(map, sources, insertions, element);
  }

  /** A lane of type `type` as a scalar. */
  scalar({ value, at }: Lane, type: Type): Operand {
    if (at < 0) return value === NO_OPERAND ? ZERO : value;
    return this.extract(value, at, type === I1 ? I8 : type);
  }

  private widen(value: Operand, lane: Type, element: Type, extension: Extension): Operand {
    const { to } = this;
    if (lane === element) return value;
    const wide = to.emit(lane === I1 ? Op.SExt : Op.ZExt, element, lane, value);
    return extension === Extension.Sign
      ? to.emit(Op.Shl, element, NO_TYPE, wide, small(element - lane))
      : wide;
  }

  private arrange(map: ByteMap, sources: readonly Operand[]): Operand {
    const shuffle = this.shuffler.solve(map);
    if (shuffle.cost === Infinity) return this.throughMemory(map, sources, [], I8);
    return this.shuffler.emit(shuffle, (source) => sources[source]);
  }

  private insert(
    map: ByteMap,
    sources: readonly Operand[],
    insertions: readonly Insertion[],
    type: Type,
  ): Operand {
    const { to, shuffler } = this;
    const full = to.full(type);
    const values = [...new Set(insertions.map(({ value }) => value))];
    const carrier = this.carrierOf(type);
    if (carrier === undefined && (isFloat(type) || type > to.context.subtarget.word))
      return this.insertAsIntegers(map, sources, insertions, type);
    const isEmpty = map.every((byte) => byte === ANY);
    const isRepeated = isEmpty && values.length === 1 && insertions.length > 1;
    if (isRepeated && to.cost(Op.Splat, full) < Infinity) return to.emit(Op.Splat, full, NO_TYPE, values[0]);

    const entering = carrier === undefined ? Infinity : to.cost(Op.Splat, carrier);
    const withScalars = [...map];
    for (const { value, at } of insertions) {
      for (let offset = 0; offset < bytesOf(type); offset++)
        withScalars[at + offset] = byteOf(sources.length + values.indexOf(value), offset);
    }
    const shuffle = shuffler.solve(withScalars);
    const base = isEmpty ? 0 : shuffler.solve(map).cost;
    const byShuffling = shuffle.cost + values.length * entering;
    const bySetting = base + insertions.length * to.cost(Op.SetLane, full);
    const byMemory = base + insertions.length + MEMORY_COST;
    if (byMemory < Math.min(byShuffling, bySetting) || Math.min(byShuffling, bySetting) === Infinity)
      return this.throughMemory(map, sources, insertions, type);
    if (carrier !== undefined && byShuffling <= bySetting) {
      const registers = [...sources, ...values.map((value) => to.emit(Op.Splat, carrier, NO_TYPE, value))];
      return shuffler.emit(shuffle, (source) => registers[source]);
    }
    return insertions.reduce(
      (vector, { value, at }) => to.emit(Op.SetLane, full, NO_TYPE, vector, value, small(at / bytesOf(type))),
      this.arrange(map, sources),
    );
  }

  /** The type of the cheapest `Splat` that brings a scalar into the low bytes of a register. */
  private carrierOf(type: Type): Type | undefined {
    const { to } = this;
    const lanes = isFloat(type)
      ? [type]
      : [I8, I16, I32, I64].filter((lane) => lane >= type && lane <= to.context.subtarget.word);
    const carriers = lanes.flatMap((lane) => [vectorType(1, lane), to.full(lane)]);
    return carriers
      .filter((carrier) => to.cost(Op.Splat, carrier) < Infinity)
      .sort((a, b) => to.cost(Op.Splat, a) - to.cost(Op.Splat, b))[0];
  }

  /** Floats go in as their bits, and integers wider than a word as their halves. */
  private insertAsIntegers(
    map: ByteMap,
    sources: readonly Operand[],
    insertions: readonly Insertion[],
    type: Type,
  ): Operand {
    const { to } = this;
    const part = isFloat(type) ? asInteger(type) : halfOf(type);
    const partsOf = (value: Operand): Operand[] =>
      isFloat(type)
        ? [to.emit(Op.Bitcast, part, type, value)]
        : [value, to.emit(Op.LShr, type, NO_TYPE, value, small(part))].map((each) =>
            to.emit(Op.Trunc, part, type, each),
          );
    const parts = new Map(
      [...new Set(insertions.map(({ value }) => value))].map((value) => [value, partsOf(value)]),
    );
    const pieces = insertions.flatMap(({ value, at }) =>
      (parts.get(value) as Operand[]).map((piece, index) => ({
        value: piece,
        at: at + index * bytesOf(part),
      })),
    );
    return this.insert(map, sources, pieces, part);
  }

  private throughMemory(
    map: ByteMap,
    sources: readonly Operand[],
    insertions: readonly Insertion[],
    type: Type,
  ): Operand {
    const { to } = this;
    const { vector } = to.context.subtarget;
    const place = this.newPlace();
    if (this.shuffler.solve(map).cost === Infinity) {
      const places = sources.map((source) => (source === NO_OPERAND ? source : this.stored(source)));
      for (const [at, byte] of map.entries()) {
        if (byte === ANY) continue;
        const isGiven = sourceOf(byte) === CONSTANTS;
        const value = isGiven
          ? to.literals.integer(I8, byte)
          : this.load(I8, places[sourceOf(byte)], positionOf(byte));
        this.store(I8, value, place, at);
      }
    } else if (map.some((byte) => byte !== ANY)) this.store(vector, this.arrange(map, sources), place, 0);
    for (const { value, at } of insertions) this.store(type, value, place, at);
    return this.load(vector, place, 0);
  }

  private extract(vector: Operand, at: number, type: Type): Operand {
    const { to } = this;
    const { word } = to.context.subtarget;
    const size = bytesOf(type);
    const [full, single] = [to.full(type), vectorType(1, type)];
    const lowest = Array.from({ length: to.bytes }, (_, offset) =>
      offset < size ? byteOf(1, at + offset) : ANY,
    );
    const direct = to.cost(Op.Lane, full);
    const moved =
      to.cost(Op.Lane, single) === Infinity
        ? Infinity
        : to.cost(Op.Lane, single) + this.shuffler.solve(lowest).cost;
    if (moved < direct)
      return to.emit(Op.Lane, single, NO_TYPE, this.arrange(lowest, [NO_OPERAND, vector]), ZERO);
    if (direct < Infinity) return to.emit(Op.Lane, full, NO_TYPE, vector, small(at / size));
    const canLeave = (lane: Type): boolean =>
      Math.min(to.cost(Op.Lane, to.full(lane)), to.cost(Op.Lane, vectorType(1, lane))) < Infinity;
    if (isFloat(type))
      return to.emit(Op.Bitcast, type, asInteger(type), this.extract(vector, at, asInteger(type)));
    if (type > word) {
      const half = halfOf(type);
      const [low, high] = [0, size / 2].map((offset) =>
        to.emit(Op.ZExt, type, half, this.extract(vector, at + offset, half)),
      );
      return to.emit(Op.Or, type, NO_TYPE, to.emit(Op.Shl, type, NO_TYPE, high, small(half)), low);
    }
    const wider = [I16, I32, I64].find((lane) => lane > type && lane <= word && canLeave(lane));
    if (wider === undefined) return this.load(type, this.stored(vector), at);
    const offset = at % bytesOf(wider);
    return to.emit(Op.LShr, wider, NO_TYPE, this.extract(vector, at - offset, wider), small(8 * offset));
  }

  private newPlace(): Operand {
    const { to } = this;
    return to.literals.slot(
      to.fn.newSlot(to.bytes, Math.min(to.bytes, to.context.subtarget.abi.stackAlignment)),
    );
  }

  private stored(vector: Operand): Operand {
    const place = this.newPlace();
    this.store(this.to.context.subtarget.vector, vector, place, 0);
    return place;
  }

  private load(type: Type, place: Operand, at: number): Operand {
    const { to } = this;
    const value = to.emit(Op.Load, type, NO_TYPE, to.literals.displaced(place, at));
    to.fn.setFlags(to.fn.definition(value), this.flagsAt(place, at));
    return value;
  }

  private store(type: Type, value: Operand, place: Operand, at: number): void {
    const { to } = this;
    to.fn.setFlags(
      to.perform(Op.Store, type, value, to.literals.displaced(place, at)),
      this.flagsAt(place, at),
    );
  }

  private flagsAt(place: Operand, at: number): number {
    const { fn, literals } = this.to;
    return flagsAtOffset(alignmentFlag(fn.slots[literals.slotOf(place)].alignment), at);
  }
}

/** The integer lanes in which `count` truth values are best held: as they are, if any is in a register already. */
export function maskLane(inputs: readonly (readonly Lane[])[], registerBytes: number): Type {
  const bytes =
    inputs.flat().find(isInVector)?.bytes ?? Math.max(1, Math.min(8, registerBytes / inputs[0].length));
  return integerType(8 * bytes);
}
