/** A growing buffer of bytes, for binary files and for text. */
import { withRoom } from "../columns.ts";

export class ByteWriter {
  /** Replaced when it grows. */
  bytes: Uint8Array;
  length = 0;

  constructor(
    readonly bigEndian = false,
    capacity = 64,
  ) {
    this.bytes = new Uint8Array(capacity);
  }

  /** Adds `count` bytes, and returns where they start. They are zero unless `length` has been set back. */
  extend(count: number): number {
    const at = this.length;
    this.length += count;
    if (this.length > this.bytes.length) this.bytes = withRoom(this.bytes, this.length);
    return at;
  }

  byte(value: number): void {
    const at = this.extend(1);
    this.bytes[at] = value;
  }

  append(data: Uint8Array): void {
    const at = this.extend(data.length);
    this.bytes.set(data, at);
  }

  /** A safe integer in `size` bytes, as two's complement. */
  integer(size: number, value: number): void {
    const at = this.extend(size);
    storeInteger(this.bytes, at, size, value, this.bigEndian);
  }

  bigInteger(size: number, value: bigint): void {
    const at = this.extend(size);
    for (let i = 0; i < size; i++) {
      this.bytes[this.bigEndian ? at + size - 1 - i : at + i] = Number(
        BigInt.asUintN(8, value >> BigInt(8 * i)),
      );
    }
  }

  /** A number in groups of seven bits. */
  leb128(value: bigint, signed: boolean): void {
    for (let more = true; more;) {
      const group = Number(value & 0x7fn);
      value >>= 7n;
      more = value !== (signed && group >= 0x40 ? -1n : 0n);
      this.byte(more ? group | 0x80 : group);
    }
  }

  /** One byte for each character. */
  text(text: string): void {
    let at = this.extend(text.length);
    const { bytes } = this;
    for (let i = 0; i < text.length; i++) bytes[at++] = text.charCodeAt(i);
  }

  /** Text and a zero after it. */
  terminated(text: string): void {
    this.text(text);
    this.byte(0);
  }

  alignTo(alignment: number): void {
    this.extend(alignUp(this.length, alignment) - this.length);
  }

  /** A view of what has been written. */
  contents(): Uint8Array {
    return this.bytes.subarray(0, this.length);
  }
}

export function alignUp(value: number, alignment: number): number {
  // Remainders keep small integers small, where a division would turn every field that holds them into a double.
  return value + ((alignment - (value % alignment)) % alignment);
}

export function storeInteger(
  bytes: Uint8Array,
  at: number,
  size: number,
  value: number,
  bigEndian: boolean,
): void {
  let word = value | 0;
  for (let i = 0; i < size; i++) {
    if (i === 4) word = Math.floor(value / 2 ** 32) | 0;
    bytes[bigEndian ? at + size - 1 - i : at + i] = word;
    word >>= 8;
  }
}

export function loadInteger(bytes: Uint8Array, at: number, size: number, bigEndian: boolean): bigint {
  let value = 0n;
  for (let i = 0; i < size; i++)
    value = (value << 8n) | BigInt(bytes[bigEndian ? at + i : at + size - 1 - i]);
  return value;
}

/** A name of one character a byte, as a message should show it. */
export function readable(name: string): string {
  return Buffer.from(name, "latin1").toString();
}

/** The opposite of `readable`. */
export function asBytes(name: string): string {
  return Buffer.from(name).toString("latin1");
}
