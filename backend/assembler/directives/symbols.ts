/** Directives that define symbols and say what they are. */
import { fail } from "../../diagnostics.ts";
import {
  Binding,
  NO_SYMBOL,
  SymbolKind,
  Visibility,
  type SymbolId,
  type SymbolInfo,
} from "../../object/symbols.ts";
import { SectionFlag, SectionType } from "../../object/streamer.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { Char } from "../scanner.ts";
import { numberValue } from "../values.ts";
import { advanceTo, MAX_SIZE, readAlignment } from "./data.ts";

// prettier-ignore
const KINDS: ReadonlyMap<string, SymbolKind> = new Map([
  ["function", SymbolKind.Function], ["stt_func", SymbolKind.Function], ["object", SymbolKind.Object],
  ["stt_object", SymbolKind.Object], ["gnu_unique_object", SymbolKind.Object], ["common", SymbolKind.Object],
  ["tls_object", SymbolKind.ThreadLocal], ["stt_tls", SymbolKind.ThreadLocal], ["notype", SymbolKind.None],
  ["stt_notype", SymbolKind.None],
]);

export function symbolDirectives(assembler: Assembler): Directives {
  const { scanner, expressions, object } = assembler;
  const declaredLocal = new Set<SymbolId>();
  const each = (change: (info: SymbolInfo, symbol: SymbolId) => unknown) => (): void => {
    do {
      const symbol = expressions.symbolName();
      change(object.symbols.info(symbol), symbol);
    } while (scanner.accept(Char.Comma));
  };
  const first = (): SymbolId => {
    const symbol = expressions.symbolName();
    scanner.expect(Char.Comma);
    return symbol;
  };
  const global = each((info, symbol) => {
    if (info.binding !== Binding.Weak) info.binding = Binding.Global;
    object.declared.add(symbol);
  });
  const common = (isLocal: boolean) => (): void => {
    const symbol = first();
    const size = expressions.within(0, MAX_SIZE);
    const alignment = scanner.accept(Char.Comma)
      ? readAlignment(assembler)
      : Math.min(16, 2 ** Math.floor(Math.log2(size || 1)));
    const info = object.symbols.info(symbol);
    info.kind ||= SymbolKind.Object;
    if (!isLocal && !declaredLocal.has(symbol)) {
      info.binding = Binding.Global;
      return object.common(symbol, size, alignment);
    }
    const { heading } = object.current;
    object.section({
      name: ".bss",
      type: SectionType.Zeros,
      flags: SectionFlag.Allocate | SectionFlag.Write,
    });
    object.align(alignment);
    object.label(symbol);
    object.zeros(size);
    object.definitions.sizes.set(symbol, size);
    object.section(heading);
  };
  return {
    ".globl": global,
    ".global": global,
    ".extern": each(() => {}),
    ".weak": each((info) => (info.binding = Binding.Weak)),
    ".local": each((info, symbol) => {
      info.binding = Math.min(info.binding, Binding.Local);
      declaredLocal.add(symbol);
    }),
    ".hidden": each((info) => (info.visibility = Visibility.Hidden)),
    ".protected": each((info) => (info.visibility = Visibility.Protected)),
    ".internal": each((info) => (info.visibility = Visibility.Internal)),
    ".type": () => {
      const info = object.symbols.info(expressions.symbolName());
      scanner.accept(Char.Comma);
      const word = scanner.match(/[@%"]?\w+"?/y) ?? scanner.unexpected("@function or @object");
      info.kind =
        KINDS.get(word.replace(/\W/g, "").toLowerCase()) ??
        fail(scanner.statement(), `symbols of type ${word} are not supported`);
    },
    ".size": () => {
      const symbol = first();
      // A linker that shortens code corrects the sizes of symbols.
      const { reliesOnLayout } = object;
      const size = expressions.read();
      object.reliesOnLayout = reliesOnLayout;
      const isDistance = size.symbol !== NO_SYMBOL && size.minus !== NO_SYMBOL && size.offset === 0n;
      object.definitions.sizes.set(
        symbol,
        isDistance
          ? { end: size.symbol, start: size.minus }
          : Number(expressions.numberOf(size, scanner.start)),
      );
    },
    ".comm": common(false),
    ".common": common(false),
    ".lcomm": common(true),
    ".set": () => assign(assembler, first(), true),
    ".equ": () => assign(assembler, first(), true),
    ".equiv": () => assign(assembler, first(), false),
  };
}

/** Reads the value of `symbol`. To assign to `NO_SYMBOL` is to move the current place. */
export function assign(assembler: Assembler, symbol: SymbolId, mayChange: boolean): void {
  const { scanner, expressions, values, object } = assembler;
  if (symbol === NO_SYMBOL) return advanceTo(assembler);
  let value = expressions.read();
  if (object.definitions.isDefined(symbol) || (!mayChange && values.variables.has(symbol))) {
    fail(scanner.statement(), `'${object.nameOf(symbol)}' is already defined`);
  }
  if (value.symbol === symbol || value.minus === symbol)
    fail(scanner.statement(), `'${object.nameOf(symbol)}' is defined in terms of itself`);
  if (value.minus !== NO_SYMBOL) value = numberValue(expressions.numberOf(value, scanner.start));
  values.variables.set(symbol, value);
}

/** Gives the object the last value of each variable, for uses above its definition and for other objects. */
export function defineVariables(assembler: Assembler): void {
  const { values, object } = assembler;
  object.origin = -1;
  for (const [symbol, value] of values.variables) {
    if (value.symbol === NO_SYMBOL) object.definitions.absolute(symbol, Number(value.offset));
    else assembler.attempt(() => object.alias(symbol, value.symbol, Number(value.offset)));
  }
}
