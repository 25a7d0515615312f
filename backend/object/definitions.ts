/** Where each symbol of an object is defined. */
import { withRoom } from "../columns.ts";
import { ABSOLUTE, COMMON } from "./elf.ts";
import type { Section } from "./section.ts";
import { Binding, type SymbolId, type SymbolTable } from "./symbols.ts";

const NOWHERE = 0;
const ALIAS = -3;

export class Definitions {
  /** Sections and far forms, by id. */
  readonly sections: Section[] = [];
  /** Sizes, each as the distance between two symbols or as a number. */
  readonly sizes = new Map<SymbolId, { readonly end: SymbolId; readonly start: SymbolId } | number>();
  /** One more than a section's id, or `NOWHERE`, `ABSOLUTE`, `COMMON` or `ALIAS`. */
  private homes = new Int32Array(0);
  /** The offset of a place or from an alias's target, the value of an absolute symbol, or a common one's alignment. */
  private readonly offsets: number[] = [];
  /** The count of stretches before a place, or an alias's target. */
  private links = new Int32Array(0);

  constructor(readonly symbols: SymbolTable) {}

  isDefined(symbol: SymbolId): boolean {
    return this.home(symbol) !== NOWHERE;
  }

  place(symbol: SymbolId, section: Section): void {
    this.define(symbol, section.id + 1, section.length, section.stretches.count);
  }

  absolute(symbol: SymbolId, value: number): void {
    this.define(symbol, ABSOLUTE, value, 0);
  }

  common(symbol: SymbolId, size: number, alignment: number): void {
    this.define(symbol, COMMON, alignment, 0);
    this.sizes.set(symbol, size);
  }

  /** False if `target` leads back to `symbol`. */
  alias(symbol: SymbolId, target: SymbolId, offset: number): boolean {
    if (this.rootOf(target) === symbol) return false;
    this.define(symbol, ALIAS, offset, target);
    return true;
  }

  /** The symbol that a chain of aliases ends in. Each on the way becomes an alias of that, to keep chains short. */
  rootOf(symbol: SymbolId): SymbolId {
    let root = symbol;
    let total = 0;
    for (; this.home(root) === ALIAS; root = this.links[root] as SymbolId) total += this.offsets[root];
    while (symbol !== root) {
      const next = this.links[symbol] as SymbolId;
      const own = this.offsets[symbol];
      this.define(symbol, ALIAS, total, root);
      total -= own;
      symbol = next;
    }
    return root;
  }

  /** The section or far form that holds the symbol. */
  partOf(symbol: SymbolId): Section | undefined {
    const home = this.home(this.rootOf(symbol));
    return home > 0 ? this.sections[home - 1] : undefined;
  }

  sectionOf(symbol: SymbolId): Section | undefined {
    return this.partOf(symbol)?.host;
  }

  isAbsolute(symbol: SymbolId): boolean {
    return this.home(this.rootOf(symbol)) === ABSOLUTE;
  }

  isCommon(symbol: SymbolId): boolean {
    return this.home(symbol) === COMMON;
  }

  /** Whether a linker might bind the name to another definition. */
  isOverridable(symbol: SymbolId): boolean {
    return this.symbols.info(symbol).binding > Binding.Local;
  }

  /** Its offset in its section as relaxation has it so far, or its absolute value, or its offset from its root. */
  valueOf(symbol: SymbolId): number {
    return this.measure(symbol, true);
  }

  /** `a - b`, if nothing between them can change its size. */
  fixedDistance(a: SymbolId, b: SymbolId): number | undefined {
    const part = this.partOf(a);
    if (
      part === undefined ||
      part !== this.partOf(b) ||
      this.links[this.rootOf(a)] !== this.links[this.rootOf(b)]
    )
      return undefined;
    return this.measure(a, false) - this.measure(b, false);
  }

  private measure(symbol: SymbolId, withStretches: boolean): number {
    const root = this.rootOf(symbol);
    const value = root === symbol ? 0 : this.offsets[symbol];
    symbol = root;
    const home = this.home(symbol);
    if (home === NOWHERE) return value;
    if (home < 0 || !withStretches) return value + this.offsets[symbol];
    const part = this.sections[home - 1];
    return value + this.offsets[symbol] + part.base + part.growth.at(this.links[symbol]);
  }

  private home(symbol: SymbolId): number {
    return symbol < this.homes.length ? this.homes[symbol] : NOWHERE;
  }

  private define(symbol: SymbolId, home: number, offset: number, link: number): void {
    if (symbol >= this.homes.length) {
      this.homes = withRoom(this.homes, symbol + 1);
      this.links = withRoom(this.links, symbol + 1);
    }
    while (this.offsets.length <= symbol) this.offsets.push(0);
    this.homes[symbol] = home;
    this.offsets[symbol] = offset;
    this.links[symbol] = link;
  }
}
