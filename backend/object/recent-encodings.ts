/** The bytes of instructions that were encoded lately. Most instructions of a program repeat an earlier one. */
import type { ByteWriter } from "./bytes.ts";
import type { MachineInstruction } from "./streamer.ts";
import { NO_SYMBOL } from "./symbols.ts";

export const NO_ROW = -1;

const ROW_BITS = 13;
/** A row's cells: the opcode with its set of features, the size of the encoding, and then the operands. */
const CELLS = 8;
const MAX_BYTES = 16;

/** A hash table in which a new entry simply replaces the one in its row. */
export class RecentEncodings {
  private readonly cells = new Int32Array(CELLS << ROW_BITS);
  private readonly bytes = new Uint8Array(MAX_BYTES << ROW_BITS);

  /** The row that is now the instruction's, or `NO_ROW` if it has an address or too much to remember. */
  claim({ opcode, values, symbols }: MachineInstruction, operandCount: number, featureSet: number): number {
    const { cells } = this;
    if (operandCount > CELLS - 2 || featureSet > 0xff) return NO_ROW;
    const key = (opcode << 8) | featureSet;
    let hash = key;
    for (let i = 0; i < operandCount; i++) {
      if (symbols[i] !== NO_SYMBOL || values[i] !== (values[i] | 0)) return NO_ROW;
      hash = Math.imul(hash, 0x01000193) ^ values[i];
    }
    const row = Math.imul(hash, 0x9e3779b1) >>> (32 - ROW_BITS);
    const at = row * CELLS;
    let difference = cells[at] ^ key;
    cells[at] = key;
    for (let i = 0; i < operandCount; i++) {
      difference |= cells[at + 2 + i] ^ values[i];
      cells[at + 2 + i] = values[i];
    }
    if (difference !== 0) cells[at + 1] = 0;
    return row;
  }

  /** Writes the row's bytes, if it has any. */
  repeat(row: number, out: ByteWriter): boolean {
    const size = this.cells[row * CELLS + 1];
    const at = out.extend(size);
    for (let i = 0; i < size; i++) out.bytes[at + i] = this.bytes[row * MAX_BYTES + i];
    return size > 0;
  }

  /** Gives the row what `out` holds from `start` on. */
  remember(row: number, out: ByteWriter, start: number): void {
    const size = out.length - start;
    if (size > MAX_BYTES) return;
    this.cells[row * CELLS + 1] = size;
    for (let i = 0; i < size; i++) this.bytes[row * MAX_BYTES + i] = out.bytes[start + i];
  }
}
