/**
 * Data on a CPU whose addresses name words. C counts bytes, so that each address stands for one of them: the two
 * bytes of a word lie together at its even address, and the word at the odd one is unused.
 */
import { fail } from "../diagnostics.ts";
import { SectionFlag, type Streamer } from "../object/streamer.ts";
import { NO_SYMBOL, type SymbolId } from "../object/symbols.ts";

export type DataSink = Pick<
  Streamer,
  "section" | "align" | "label" | "endSymbol" | "alias" | "common" | "bytes" | "zeros" | "address"
>;

const WORD = 2;

export class Spreader implements DataSink {
  /** Whether the first byte of a word has been sent. */
  private halfway = false;

  constructor(private readonly out: Streamer) {}

  section(heading: Parameters<Streamer["section"]>[0]): void {
    // A linker that merges entries would take the unused words for their ends.
    this.out.section({
      ...heading,
      flags: heading.flags & ~(SectionFlag.Merge | SectionFlag.Strings),
      entrySize: undefined,
    });
  }

  align(bytes: number): void {
    this.out.align(WORD * Math.max(bytes, WORD));
  }

  label(symbol: SymbolId): void {
    this.out.label(symbol);
  }

  endSymbol(symbol: SymbolId): void {
    if (this.halfway) this.zeros(1);
    this.out.endSymbol(symbol);
  }

  alias(symbol: SymbolId, target: SymbolId, offset: number): void {
    this.out.alias(symbol, target, WORD * offset);
  }

  common(symbol: SymbolId, size: number, alignment: number): void {
    this.out.common(symbol, WORD * (size + (size % WORD)), WORD * Math.max(alignment, WORD));
  }

  bytes(data: Uint8Array): void {
    const spread = new Uint8Array(this.take(data.length));
    const first = Number(this.halfway !== (data.length % WORD !== 0));
    data.forEach((byte, index) => (spread[index + WORD * ((index + first) >> 1)] = byte));
    this.out.bytes(spread);
  }

  zeros(count: number): void {
    this.out.zeros(this.take(count));
  }

  address(size: number, symbol: SymbolId, offset: number, minus: SymbolId): void {
    if (this.halfway || size !== WORD || minus !== NO_SYMBOL)
      fail(undefined, "where addresses name words, data can hold an address only whole and aligned");
    this.out.address(size, symbol, WORD * offset, minus);
    this.out.zeros(WORD);
  }

  /** The room that so many further bytes take. */
  private take(count: number): number {
    const total = count + Number(this.halfway);
    this.halfway = total % WORD !== 0;
    return count + WORD * Math.floor(total / WORD);
  }
}
