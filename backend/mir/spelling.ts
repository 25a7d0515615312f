/** What the printer and the parser of machine IR must agree on. */
import type { SourceFile } from "../diagnostics.ts";
import type { SymbolId, SymbolTable } from "../object/symbols.ts";
import { Flag } from "./flags.ts";

/** Each flag by its name in text, as in `no-signed-wrap`. */
export const FLAG_NAMES: ReadonlyMap<string, number> = new Map(
  Object.entries(Flag).flatMap(([name, bit]) =>
    typeof bit === "number" && bit > 0 ? [[name.replace(/\B[A-Z]/g, "-$&").toLowerCase(), bit]] : [],
  ),
);

export function symbolName(name: string): string {
  return `@${/^[\w.$]+$/.test(name) ? name : JSON.stringify(name)}`;
}

export function registerName(name: string): string {
  return `$${name.replace(/^[$%]/, "")}`;
}

/** A file of machine IR is its module's LLVM IR, a line such as this, and then the functions. */
export function divider(reached: string): string {
  return `--- machine IR after ${reached}`;
}

export interface Division {
  /** Where the divider starts and ends. */
  readonly start: number;
  readonly end: number;
  readonly reached: string;
}

/** Undefined if the file is LLVM IR alone. */
export function divisionOf({ path, text }: SourceFile): Division | undefined {
  if (/\.ll$/i.test(path)) return undefined;
  const bytes =
    typeof text === "string" ? Buffer.from(text) : Buffer.from(text.buffer, text.byteOffset, text.length);
  const start = bytes.lastIndexOf(divider(""));
  const opensLine = start === 0 || bytes[start - 1] === 10 || bytes.toString("hex", 0, start) === "efbbbf";
  const found =
    start >= 0 && opensLine && /^.*? after (\S*)/.exec(bytes.toString("latin1", start, start + 200));
  return found ? { start, end: start + found[0].length, reached: found[1] } : undefined;
}

/**
 * Numbers the symbols that have no name. Their ids will not do: a run that emits code makes labels of its own
 * between one function and the next.
 */
export class Labels {
  private readonly numbers = new Map<SymbolId, number>();
  private readonly symbols = new Map<number, SymbolId>();
  private seen = 0;
  private next = 0;

  constructor(private readonly table: SymbolTable) {}

  /** Numbers those that have been made since the last call. */
  update(): void {
    for (; this.seen < this.table.count; this.seen++)
      if (this.table.info(this.seen as SymbolId).name === "") this.set(this.next, this.seen as SymbolId);
  }

  /** Leaves those that have been made since the last call without numbers. */
  skip(): void {
    this.seen = this.table.count;
  }

  set(number: number, symbol: SymbolId): void {
    this.numbers.set(symbol, number);
    this.symbols.set(number, symbol);
    this.next = Math.max(this.next, number + 1);
  }

  numberOf(symbol: SymbolId): number | undefined {
    return this.numbers.get(symbol);
  }

  symbolOf(number: number): SymbolId | undefined {
    return this.symbols.get(number);
  }
}
