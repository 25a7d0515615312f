/**
 * Finds a cheap way to put bytes from several registers where they are wanted, from the rearrangements that the
 * target has rules for. The search works back from the result: each candidate for the last step leaves smaller
 * problems, which are solved once. Zipping and sliding alone solve any problem, a byte at a time at worst.
 */
import { NO_OPERAND, small, type Operand } from "../mir/operand.ts";
import { BY_CONSTANT } from "../target/legalization.ts";
import { Op } from "../target/operations.ts";
import { bytesOf, I8, NO_TYPE, type Type } from "../target/types.ts";
import type { VectorBuilder } from "./builder.ts";
import { WIDEST_FIRST, Zip } from "./zips.ts";

/** For each byte of a register: `ANY`, or what `byteOf` gives. */
export type ByteMap = readonly number[];
export const ANY = -1;
/** The source whose byte N has the value N. */
export const CONSTANTS = 0;

export function byteOf(source: number, position: number): number {
  return source * 256 + position;
}

export function sourceOf(byte: number): number {
  return byte >> 8;
}

export function positionOf(byte: number): number {
  return byte & 255;
}

export interface Shuffle {
  readonly cost: number;
  /** `Copy` takes a source as it is, and `Constant` needs none. */
  readonly op: Op;
  readonly lane: Type;
  readonly inputs: readonly Shuffle[];
  /** A source, a count of lanes, positions, or the bytes of a constant or of a mask. */
  readonly numbers: readonly number[];
}

const IMPOSSIBLE: Shuffle = { cost: Infinity, op: Op.Copy, lane: I8, inputs: [], numbers: [] };
/** A constant is a load, which a loop can do ahead. */
const CONSTANT_COST = 0.6;
/** Steps other than `ZipLow` do not always leave a smaller problem, so only so many may follow each other. */
const MAX_DETOURS = 2;

export class Shuffler {
  private readonly solved = new Map<string, Shuffle>();
  private readonly zips = new Map<number, Zip>();

  constructor(private readonly to: VectorBuilder) {}

  solve(map: ByteMap): Shuffle {
    const key = map.join();
    let best = this.solved.get(key);
    if (best === undefined) {
      this.solved.set(key, IMPOSSIBLE);
      this.solved.set(key, (best = given(map) ?? cheapest(this.candidates(map))));
    }
    return best;
  }

  emit(shuffle: Shuffle, register: (source: number) => Operand, made = new Map<Shuffle, Operand>()): Operand {
    const { to } = this;
    const { op, lane, numbers } = shuffle;
    let result = made.get(shuffle);
    if (result !== undefined) return result;
    const [a, b = NO_OPERAND] = shuffle.inputs.map((input) => this.emit(input, register, made));
    const listed = (): Operand => to.fromLanes(lane, (index) => BigInt(numbers[index]));
    if (op === Op.Copy) result = register(numbers[0]);
    else if (op === Op.Constant) result = listed();
    else if (op === Op.Select) result = to.ternary(op, lane, listed(), a, b);
    else if (op === Op.Permute) result = to.emit(op, to.full(lane), NO_TYPE, a, listed());
    else result = to.emit(op, to.full(lane), NO_TYPE, a, numbers.length > 0 ? small(numbers[0]) : b);
    made.set(shuffle, result);
    return result;
  }

  private *candidates(map: ByteMap): Generator<Shuffle> {
    const sources = sourcesIn(map);
    for (const lane of WIDEST_FIRST) {
      if (sources.length === 1) yield* this.withinOne(map, lane);
      if (sources.length <= 2) {
        yield this.detour(this.zip(Op.ZipHigh, lane), map);
        yield this.detour(this.zip(Op.Unzip, lane), map);
      }
      const isSpread = map.some((byte, at) => byte !== ANY && at >= bytesOf(lane));
      if (isSpread) yield this.ofTwo(this.zip(Op.ZipLow, lane), map, (part) => this.solve(part));
    }
    if (sources.length > 1) yield this.blend(map, sources[0]);
  }

  private *withinOne(map: ByteMap, lane: Type): Generator<Shuffle> {
    const { to } = this;
    const size = bytesOf(lane);
    const from = (op: Op, cost: number, input: ByteMap, numbers: readonly number[]): Shuffle =>
      cost === Infinity ? IMPOSSIBLE : step(op, lane, cost, [this.solve(input)], numbers);
    const first = map.findIndex((byte) => byte !== ANY);
    const whole = map.map((_, at) => byteOf(sourceOf(map[first]), at));
    const distance = positionOf(map[first]) - first;
    if (
      distance % size === 0 &&
      map.every((byte, at) => byte === ANY || positionOf(byte) === at + distance)
    ) {
      const op = distance > 0 ? Op.SlideDown : Op.SlideUp;
      yield from(op, to.cost(op, to.full(lane)), whole, [Math.abs(distance) / size]);
    }

    const permuting = Math.min(
      to.cost(Op.Permute, to.full(lane), BY_CONSTANT),
      to.cost(Op.Permute, to.full(lane)) + CONSTANT_COST,
    );
    const lanes = Array.from({ length: map.length / size }, (_, index) =>
      map.slice(index * size, (index + 1) * size),
    );
    const positions = lanes.map((bytes) => {
      const at = bytes.findIndex((byte) => byte !== ANY);
      const start = at < 0 ? 0 : positionOf(bytes[at]) - at;
      return start % size === 0 && bytes.every((byte, i) => byte === ANY || positionOf(byte) === start + i)
        ? start / size
        : -1;
    });
    if (!positions.includes(-1)) return yield from(Op.Permute, permuting, whole, positions);
    // Lanes that repeat are made once, and then spread.
    const keys = lanes.map((bytes) => bytes.join());
    const used = keys.filter((_, index) => lanes[index].some((byte) => byte !== ANY));
    const distinct = [...new Set(used)];
    if (distinct.length === used.length) return;
    const once = distinct.flatMap((key) => lanes[keys.indexOf(key)]);
    const spread = keys.map((key) => Math.max(0, distinct.indexOf(key)));
    yield from(
      Op.Permute,
      permuting,
      map.map((_, at) => once[at] ?? ANY),
      spread,
    );
  }

  /** Ends in `zip`, after only such steps as may come before it. */
  private detour(zip: Zip, map: ByteMap): Shuffle {
    for (let at = 0; at < map.length; at++)
      if (sourceOf(map[at]) > CONSTANTS && !zip.mayBring(at, positionOf(map[at]))) return IMPOSSIBLE;
    return this.ofTwo(
      zip,
      map,
      (part) => given(part) ?? cheapest(zip.earlier.map((each) => this.detour(each, part))),
    );
  }

  private zip(op: Op, lane: Type): Zip {
    const key = op * 256 + lane;
    if (!this.zips.has(key))
      this.zips.set(key, new Zip(op, lane, this.to.bytes, op === Op.ZipLow ? 0 : MAX_DETOURS));
    return this.zips.get(key) as Zip;
  }

  private ofTwo(
    { op, lane, sides, positions }: Zip,
    map: ByteMap,
    solve: (part: ByteMap) => Shuffle,
  ): Shuffle {
    const cost = this.to.cost(op, this.to.full(lane));
    if (cost === Infinity) return IMPOSSIBLE;
    const parts = [map.slice().fill(ANY), map.slice().fill(ANY)];
    for (let at = 0; at < map.length; at++) parts[sides[at]][positions[at]] = map[at];
    // If the two inputs do not disagree, one register may serve as both.
    const agree = parts[0].every((byte, at) => byte === ANY || parts[1][at] === ANY || byte === parts[1][at]);
    const merged = agree ? solve(parts[0].map((byte, at) => Math.max(byte, parts[1][at]))) : IMPOSSIBLE;
    if (merged.cost === 0) return step(op, lane, cost, [merged, merged]);
    const a = solve(parts[0]);
    const apart = a.cost === Infinity ? IMPOSSIBLE : step(op, lane, cost, [a, solve(parts[1])]);
    return cheapest([step(op, lane, cost, [merged, merged]), apart]);
  }

  private blend(map: ByteMap, source: number): Shuffle {
    const isFirst = map.map((byte) => sourceOf(byte) === source);
    const parts = [true, false].map((side) => map.map((byte, at) => (isFirst[at] === side ? byte : ANY)));
    const clears = parts.some((part) => part.every((byte) => byte <= byteOf(CONSTANTS, 0)));
    const cost = this.to.laneCost(clears ? Op.And : Op.Select, I8) + (clears ? 0 : CONSTANT_COST);
    return step(
      Op.Select,
      I8,
      cost,
      parts.map((part) => this.solve(part)),
      isFirst.map((first) => (first ? 255 : 0)),
    );
  }
}

function sourcesIn(map: ByteMap): number[] {
  return [...new Set(map.filter((byte) => byte !== ANY).map(sourceOf))];
}

/** A constant, or a source with its bytes in place already. */
function given(map: ByteMap): Shuffle | undefined {
  const source = sourceOf(Math.max(...map));
  if (source <= CONSTANTS)
    return { ...IMPOSSIBLE, cost: CONSTANT_COST, op: Op.Constant, numbers: repeating(map) };
  const isInPlace = map.every((byte, at) => byte === ANY || byte === byteOf(source, at));
  return isInPlace ? { ...IMPOSSIBLE, cost: 0, numbers: [source] } : undefined;
}

/** Fills the open bytes of a constant so that it repeats as soon as it can. */
function repeating(map: ByteMap): number[] {
  for (let period = 1; ; period *= 2) {
    const unit = Array<number>(period).fill(ANY);
    map.forEach((byte, at) => (unit[at % period] = Math.max(unit[at % period], byte)));
    if (map.every((byte, at) => byte === ANY || byte === unit[at % period]))
      return map.map((_, at) => Math.max(0, unit[at % period]));
  }
}

function step(
  op: Op,
  lane: Type,
  cost: number,
  inputs: readonly Shuffle[],
  numbers: readonly number[] = [],
): Shuffle {
  return {
    op,
    lane,
    inputs,
    numbers,
    cost: inputs.reduce(
      (sum, input, index) => (inputs.indexOf(input) < index ? sum : sum + input.cost),
      cost,
    ),
  };
}

/** Stops at one that takes a single instruction. */
function cheapest(candidates: Iterable<Shuffle>): Shuffle {
  let best = IMPOSSIBLE;
  for (const candidate of candidates) {
    if (candidate.cost < best.cost) best = candidate;
    if (best.cost <= 1) break;
  }
  return best;
}
