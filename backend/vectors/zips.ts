/** Where the steps of two inputs (`ZipLow`, `ZipHigh` and `Unzip`) take each byte from, alone and in short chains. */
import { Op } from "../target/operations.ts";
import { bytesOf, I16, I32, I64, I8, type Type } from "../target/types.ts";

export const WIDEST_FIRST = [I64, I32, I16, I8];

export class Zip {
  /** By byte of the result: the input that it comes from, and its position there. */
  readonly sides: number[] = [];
  readonly positions: number[] = [];
  /** The steps that are worth trying on its inputs. */
  readonly earlier: readonly Zip[];
  /** By byte of the result and then by position: whether some chain that ends here brings a byte from there. */
  private readonly origins: Uint8Array;

  /** Registers have `bytes` bytes, and `depth` more steps may come before this one. */
  constructor(
    readonly op: Op,
    readonly lane: Type,
    private readonly bytes: number,
    depth: number,
  ) {
    const ops = op === Op.Unzip ? [op] : [Op.ZipLow, Op.ZipHigh];
    const lanes = WIDEST_FIRST.filter(
      (other) => depth > 0 && (op === Op.Unzip ? other > lane : other < lane),
    );
    this.earlier = lanes.flatMap((other) => ops.map((each) => new Zip(each, other, bytes, depth - 1)));
    this.origins = new Uint8Array(bytes * bytes);
    for (let at = 0; at < bytes; at++) this.trace(at);
  }

  mayBring(at: number, position: number): boolean {
    return this.origins[at * this.bytes + position] === 1;
  }

  private trace(at: number): void {
    const { op, bytes, origins } = this;
    const size = bytesOf(this.lane);
    const count = bytes / size;
    const index = Math.floor(at / size);
    const from = op === Op.Unzip ? (2 * index) % count : (index >> 1) + (op === Op.ZipHigh ? count / 2 : 0);
    const position = from * size + (at % size);
    this.sides.push(op === Op.Unzip ? Number(2 * index >= count) : index & 1);
    this.positions.push(position);
    origins[at * bytes + position] = 1;
    for (const step of this.earlier)
      for (let origin = 0; origin < bytes; origin++)
        origins[at * bytes + origin] |= step.origins[position * bytes + origin];
  }
}
