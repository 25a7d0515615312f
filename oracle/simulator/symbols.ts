/** Names addresses after a program's symbols. */
import { readable } from "../../backend/object/bytes.ts";
import { ElfKind, type ElfSymbol } from "../../backend/object/elf.ts";
import { hex } from "./stop.ts";

export class Symbols {
  private readonly all: readonly ElfSymbol[];
  private sorted: readonly ElfSymbol[] | undefined = undefined;

  constructor(symbols: readonly ElfSymbol[]) {
    // Names that start with `$` or `.L` mark places for tools.
    this.all = symbols.filter(
      ({ name, kind, section }) => section > 0 && kind <= ElfKind.Function && /^(?!\$|\.L)./.test(name),
    );
  }

  get functionStarts(): number[] {
    return this.all.filter(({ kind }) => kind === ElfKind.Function).map(({ value }) => value);
  }

  addressOf(name: string): number | undefined {
    return this.all.find((symbol) => readable(symbol.name) === name)?.value;
  }

  /** The last symbol at or before `address`, unless it is known to end sooner. */
  around(address: number): ElfSymbol | undefined {
    const sorted = (this.sorted ??= this.all.toSorted(
      (a, b) => a.value - b.value || a.kind - b.kind || b.name.length - a.name.length,
    ));
    let low = 0;
    for (let high = sorted.length; low < high;) {
      const middle = (low + high) >> 1;
      if (sorted[middle].value <= address) low = middle + 1;
      else high = middle;
    }
    const symbol: ElfSymbol | undefined = sorted[low - 1];
    return symbol === undefined || (symbol.size > 0 && address >= symbol.value + symbol.size)
      ? undefined
      : symbol;
  }

  /** As in `0x10078 <main+0x8>`. */
  describe(address: number): string {
    const symbol = this.around(address);
    if (symbol === undefined) return hex(address);
    return `${hex(address)} <${readable(symbol.name)}${address > symbol.value ? `+${hex(address - symbol.value)}` : ""}>`;
  }
}
