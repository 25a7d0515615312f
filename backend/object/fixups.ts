/** Fills in the addresses that an object can resolve by itself, and turns the others into relocations. */
import { Diagnostics, fail } from "../diagnostics.ts";
import type { Formula, RelocationKind } from "../target/machine-code.ts";
import { storeInteger } from "./bytes.ts";
import type { ObjectStreamer } from "./object-streamer.ts";
import { extentOf, relocate } from "./relocate.ts";
import { Relocations } from "./relocations.ts";
import { Fixup, type Section } from "./section.ts";
import { Binding, NO_SYMBOL, type SymbolId } from "./symbols.ts";

export function resolveFixups(
  object: ObjectStreamer,
  section: Section,
  bytes: Uint8Array,
  diagnostics: Diagnostics,
): Relocations {
  const resolver = new Resolver(object, section, bytes);
  // The second of a pair may stand before the first, whose result it needs.
  for (const paired of [false, true]) {
    resolver.next = 0;
    while (diagnostics.attempt(() => resolver.resolveRest(paired)) === undefined);
  }
  return resolver.pending;
}

class Resolver {
  readonly pending = new Relocations();
  next = 0;
  /** The target of each relative fixup that has been resolved, by its offset. */
  private readonly targets = new Map<number, number>();

  constructor(
    private readonly object: ObjectStreamer,
    private readonly section: Section,
    private readonly bytes: Uint8Array,
  ) {}

  /** Resolves the seconds of pairs, or the others. If it fails, `next` is past the one at fault. */
  resolveRest(paired: boolean): true {
    const { relocations } = this.object.code;
    const { cells, count } = this.section.fixups;
    while (this.next < count) {
      const row = this.next++ * Fixup.Width;
      const relocation = cells[row + Fixup.Relocation];
      if ((relocation >= 0 && relocations[relocation].via === "pair") === paired) this.resolve(cells, row);
    }
    return true;
  }

  private resolve(cells: Int32Array, row: number): void {
    const { code, definitions } = this.object;
    const offset = cells[row + Fixup.Offset];
    const symbol = cells[row + Fixup.Symbol] as SymbolId;
    const addend = this.section.fixups.addends[(row / Fixup.Width) | 0];
    const relocation = cells[row + Fixup.Relocation];
    this.object.origin = cells[row + Fixup.Origin];
    if (relocation < 0)
      return this.resolveData(offset, -relocation, symbol, addend, cells[row + Fixup.Minus] as SymbolId);

    const kind = code.relocations[relocation];
    if (kind.patches.length === 0) return;
    if (offset + extentOf(kind) > this.bytes.length)
      fail(this.object.span(), `${kind.name} needs a further instruction after this one`);
    const { relaxation } = this.object;
    const isHere = definitions.sectionOf(symbol) === this.section && !definitions.isOverridable(symbol);
    const value = definitions.valueOf(symbol) + addend;
    const paired = kind.via === "pair" && isHere ? this.targets.get(value) : undefined;
    const isKnown =
      paired !== undefined ||
      (kind.via === "symbol" && (kind.relative ? isHere : definitions.isAbsolute(symbol)));
    // A linker that shortens code must compute every distance again.
    if (!isKnown || (isHere && relaxation !== undefined)) this.defer(offset, kind, symbol, addend);
    if (relocation === relaxation?.marks)
      this.pending.add(offset, code.relocations[relaxation.marker], NO_SYMBOL, 0);
    if (!isKnown) return;
    if (paired !== undefined) return this.apply(kind, offset, paired, value);
    if (kind.patches.length === 1) this.targets.set(offset, value);
    this.apply(kind, offset, value, offset);
  }

  private resolveData(offset: number, size: number, symbol: SymbolId, addend: number, minus: SymbolId): void {
    const { definitions, code } = this.object;
    const home = definitions.sectionOf(symbol);
    const subtracts = minus !== NO_SYMBOL && !definitions.isAbsolute(minus);
    if (minus !== NO_SYMBOL && !subtracts) addend -= definitions.valueOf(minus);
    if (
      subtracts ? home !== undefined && home === definitions.sectionOf(minus) : definitions.isAbsolute(symbol)
    ) {
      const value = definitions.valueOf(symbol) + addend - (subtracts ? definitions.valueOf(minus) : 0);
      if (value < -(2 ** (8 * size - 1)) || value >= 2 ** (8 * size))
        fail(this.object.span(), `${value} does not fit in ${8 * size} bits`);
      return storeInteger(this.bytes, offset, size, value, code.bigEndian);
    }
    const find = (formula: Formula): RelocationKind | undefined =>
      code.relocations.find(
        ({ via, patches: [patch] }) =>
          via === "symbol" && patch?.formula === formula && !patch.kind && patch.fields[0][2] === 8 * size,
      );
    const missing = (): never =>
      fail(
        this.object.span(),
        `${code.name} has no relocation for ${subtracts ? "a difference of addresses" : "an address"} in ${8 * size} bits`,
      );
    if (!subtracts)
      return this.defer(
        offset,
        (code.addressBits > code.wordBits ? find("S / 2") : find("S")) ?? missing(),
        symbol,
        addend,
      );
    const relative = definitions.sectionOf(minus) === this.section ? find("S - P") : undefined;
    if (relative !== undefined)
      return this.defer(offset, relative, symbol, addend + offset - definitions.valueOf(minus));
    this.defer(offset, find("old + S") ?? missing(), symbol, addend);
    this.defer(offset, find("old - S") ?? missing(), minus, 0);
  }

  private apply(kind: RelocationKind, offset: number, S: number, P: number): void {
    const problem = relocate(this.object.code, kind, this.bytes, offset, S, P);
    if (problem !== undefined) fail(this.object.span(), problem);
  }

  private defer(offset: number, kind: RelocationKind, symbol: SymbolId, addend: number): void {
    const { definitions, symbols } = this.object;
    const root = definitions.rootOf(symbol);
    if (definitions.isAbsolute(symbol) && !definitions.isOverridable(symbol))
      return this.pending.add(offset, kind, NO_SYMBOL, addend + definitions.valueOf(symbol));
    if (definitions.isDefined(root) && !definitions.isCommon(root))
      return this.pending.add(offset, kind, symbol, addend);
    if (symbols.info(root).binding === Binding.Temporary)
      fail(this.object.span(), `the label '${this.object.nameOf(root)}' is not defined`);
    this.pending.add(offset, kind, root, addend + definitions.valueOf(symbol) - definitions.valueOf(root));
  }
}
