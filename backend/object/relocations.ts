/** The relocations that a section of an object leaves to the linker, and their table in the file. */
import type { RelocationKind } from "../target/machine-code.ts";
import { ByteWriter } from "./bytes.ts";
import type { ElfFormat } from "./elf.ts";
import { NO_SYMBOL, type SymbolId } from "./symbols.ts";

/** Each is known by its position in these lists. There may be one for every few instructions. */
export class Relocations {
  readonly offsets: number[] = [];
  readonly kinds: RelocationKind[] = [];
  /** `NO_SYMBOL` for a fixed address. */
  readonly symbols: SymbolId[] = [];
  readonly addends: number[] = [];

  get count(): number {
    return this.offsets.length;
  }

  add(offset: number, kind: RelocationKind, symbol: SymbolId, addend: number): void {
    this.offsets.push(offset);
    this.kinds.push(kind);
    this.symbols.push(symbol);
    this.addends.push(addend);
  }

  /** Those at one offset stay in the order in which they were added. */
  byOffset(): number[] {
    const { offsets } = this;
    return offsets.map((_, index) => index).sort((a, b) => offsets[a] - offsets[b]);
  }

  /** `indices` gives each symbol's place in the file's table. */
  table(order: readonly number[], format: ElfFormat, indices: Int32Array, withAddends: boolean): Uint8Array {
    const { bits, bigEndian } = format;
    const word = bits >> 3;
    const out = new ByteWriter(bigEndian, 3 * word * order.length);
    order.forEach((each) => {
      const { number } = this.kinds[each];
      const index = this.symbols[each] === NO_SYMBOL ? 0 : indices[this.symbols[each]];
      out.integer(word, this.offsets[each]);
      if (bits === 32) out.integer(4, (index << 8) | number);
      else {
        out.integer(4, bigEndian ? index : number);
        out.integer(4, bigEndian ? number : index);
      }
      if (withAddends) out.integer(word, this.addends[each]);
    });
    return out.contents();
  }
}
