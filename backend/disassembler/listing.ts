/** Prints a run of code in llvm-objdump's layout: address, bytes, instruction. */
import type { ByteWriter } from "../object/bytes.ts";
import { Printer } from "../object/printer.ts";
import type { MachineInstruction } from "../object/streamer.ts";
import { addressInRegion, type MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import type { Decoder } from "./decoder.ts";

export interface Label {
  readonly address: number;
  readonly name: string;
  /** Whether data follows it, and not instructions. */
  readonly isData: boolean;
}

/** A line to print under the instruction that holds `address`. */
export interface Remark {
  readonly address: number;
  readonly text: string;
}

export interface CodeRun {
  readonly bytes: Uint8Array;
  readonly address: number;
  /** In the order of their addresses, as are the next two. One without a name only marks code or data. */
  readonly labels: readonly Label[];
  /** What branch targets are shown relative to. */
  readonly landmarks: readonly Label[];
  readonly remarks: readonly Remark[];
}

const DIGITS = Uint8Array.from("0123456789abcdef", (digit) => digit.charCodeAt(0));
const BYTES_COLUMN = 13;
/** So many zeros, or more, are shown as an ellipsis. */
const LEAST_SKIPPED = 8;

export class Listing extends Printer {
  private address = 0;
  private landmarks: readonly Label[] = [];

  /** `aliases` are the features that choose aliases. Without them, each instruction is shown as it is encoded, with all its operands. */
  constructor(
    code: MachineCode,
    out: ByteWriter,
    private readonly decoder: Decoder,
    private readonly aliases: Uint8Array | undefined,
  ) {
    super(code, out);
  }

  list({ bytes, address, labels, landmarks, remarks }: CodeRun): void {
    const { out } = this;
    this.landmarks = landmarks;
    let isData = false;
    for (let at = 0, label = 0, remark = 0; at < bytes.length;) {
      for (; label < labels.length && labels[label].address <= address + at; label++) {
        isData = labels[label].isData;
        if (labels[label].name === "") continue;
        out.byte(10);
        this.hex(address + at, this.code.wordBits > 32 ? 16 : 8, 48);
        out.text(` <${labels[label].name}>:\n`);
      }
      const end =
        label < labels.length ? Math.min(bytes.length, labels[label].address - address) : bytes.length;
      while (at < end) {
        this.address = address + at;
        const skipped = bytes[at] === 0 && this.aliases !== undefined ? this.zeros(bytes, at, end) : 0;
        at += skipped > 0 ? skipped : isData ? this.data(bytes, at, end) : this.line(bytes, at, end);
        for (; remark < remarks.length && remarks[remark].address < address + at; remark++)
          out.text(remarks[remark].text);
      }
    }
  }

  protected printAddress({ opcode, values }: MachineInstruction, position: number): void {
    const { out, landmarks } = this;
    const { addressBits: bits } = this.code;
    const { operands, bytes } = this.code.forms[opcode - FIRST_TARGET_OPCODE];
    let target = operands[position].region
      ? addressInRegion(
          operands[position],
          values[position],
          this.address + (bytes || this.code.codeAlignment),
        )
      : this.address + values[position];
    if (bits <= 32 && (target < 0 || target >= 2 ** bits))
      target -= Math.floor(target / 2 ** bits) * 2 ** bits;
    out.text("0x");
    this.hex(target, 1, 48);
    let after = 0;
    for (let high = landmarks.length; after < high;) {
      const middle = (after + high) >> 1;
      if (landmarks[middle].address <= target) after = middle + 1;
      else high = middle;
    }
    if (after === 0) return;
    const { name, address } = landmarks[after - 1];
    out.text(" <");
    out.text(name);
    if (target > address) {
      out.text("+0x");
      this.hex(target - address, 1, 48);
    }
    out.byte(62);
  }

  protected printNumber(value: number): void {
    this.out.text(value < 0 ? "-0x" : "0x");
    this.hex(Math.abs(value), 1, 48);
  }

  /** Prints one line, and returns how many bytes it shows. */
  private line(bytes: Uint8Array, at: number, end: number): number {
    const { out, decoder } = this;
    const decoded = decoder.decode(bytes, at, end);
    const size = decoded > 0 ? decoded : Math.min(end - at, decoder.sizeOfUnknown(bytes, at));
    this.head(bytes, at, size);
    if (decoded === 0) out.text("<unknown>");
    else if (this.aliases) this.print(decoder.full(), this.aliases);
    else this.print(decoder.instruction, undefined);
    out.byte(10);
    return size;
  }

  private zeros(bytes: Uint8Array, at: number, end: number): number {
    let count = 0;
    while (at + count < end && bytes[at + count] === 0) count++;
    if (count < LEAST_SKIPPED) return 0;
    this.out.text("\t\t...\n");
    return count & ~3;
  }

  private data(bytes: Uint8Array, at: number, end: number): number {
    const size = Math.min(end - at, 4);
    this.head(bytes, at, size);
    this.out.text(
      `.byte\t${Array.from(bytes.subarray(at, at + size), (byte) => `0x${byte.toString(16)}`).join(", ")}\n`,
    );
    return size;
  }

  /** The address, and the bytes in groups that read as numbers. */
  private head(bytes: Uint8Array, at: number, size: number): void {
    const { out } = this;
    const { bigEndian, codeAlignment } = this.code;
    this.hex(this.address, 8, 32);
    const group = codeAlignment === 1 ? 1 : Math.min(4, size & -size);
    const width = Math.max(BYTES_COLUMN, 2 * size + size / group);
    let to = out.extend(width + 3);
    const text = out.bytes;
    const stop = to + width + 2;
    text[to++] = 58;
    for (let start = at; start < at + size; start += group) {
      text[to++] = 32;
      for (let i = 0; i < group; i++) {
        const byte = bytes[bigEndian ? start + i : start + group - 1 - i];
        text[to++] = DIGITS[byte >> 4];
        text[to++] = DIGITS[byte & 15];
      }
    }
    while (to < stop) text[to++] = 32;
    text[to] = 9;
  }

  private hex(value: number, width: number, padding: number): void {
    const { out } = this;
    if (value < 0 || value > 0x7fffffff)
      return out.text(
        BigInt.asUintN(64, BigInt(value)).toString(16).padStart(width, String.fromCharCode(padding)),
      );
    const digits = (35 - Math.clz32(value | 1)) >> 2;
    const length = Math.max(width, digits);
    const start = out.extend(length);
    const text = out.bytes;
    for (let i = 0; i < length; i++)
      text[start + length - 1 - i] = i < digits ? DIGITS[(value >> (4 * i)) & 15] : padding;
  }
}
