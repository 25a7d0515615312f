/** The symbols of one module or object file. */

export type SymbolId = number & { readonly brand: "SymbolId" };
export const NO_SYMBOL = -1 as SymbolId;

export enum Binding {
  /** Stays out of the object's symbol table unless a relocation needs it. */
  Temporary,
  Local,
  Global,
  Weak,
}

export enum SymbolKind {
  None,
  Object,
  Function,
  ThreadLocal,
}

export enum Visibility {
  Default,
  Internal,
  Hidden,
  Protected,
}

export class SymbolInfo {
  binding = Binding.Temporary;
  kind = SymbolKind.None;
  visibility = Visibility.Default;

  /** One character a byte, so that any name survives. Empty for an anonymous label. */
  constructor(readonly name: string) {}
}

const ANONYMOUS: Readonly<SymbolInfo> = new SymbolInfo("");

export class SymbolTable {
  private readonly symbols: SymbolInfo[] = [];
  private readonly byName = new Map<string, SymbolId>();

  get count(): number {
    return this.symbols.length;
  }

  info(symbol: SymbolId): SymbolInfo {
    return this.symbols[symbol];
  }

  find(name: string): SymbolId {
    return this.byName.get(name) ?? NO_SYMBOL;
  }

  /** The symbol called `name`, which is made with `binding` if it is new. */
  intern(name: string, binding: Binding): SymbolId {
    let symbol = this.byName.get(name);
    if (symbol === undefined) {
      const info = new SymbolInfo(name);
      info.binding = binding;
      this.byName.set(name, (symbol = (this.symbols.push(info) - 1) as SymbolId));
    }
    return symbol;
  }

  /** A temporary symbol without a name. All of them share one `SymbolInfo`, which must not be changed. */
  newLabel(): SymbolId {
    return (this.symbols.push(ANONYMOUS) - 1) as SymbolId;
  }
}

/** What an anonymous label is called where it needs a name. */
export function labelName(symbol: SymbolId): string {
  return `.L$${symbol}`;
}
