/**
 * The values of symbols and expressions. Where a number is needed that depends on what comes later, the file is
 * read again with what the pass before found, until a pass finds what it assumed.
 */
import { fail, type Span } from "../diagnostics.ts";
import type { ObjectStreamer } from "../object/object-streamer.ts";
import { Binding, NO_SYMBOL, type SymbolId } from "../object/symbols.ts";

/** `symbol - minus + offset`. Either symbol may be `NO_SYMBOL`. */
export interface Value {
  readonly symbol: SymbolId;
  readonly minus: SymbolId;
  readonly offset: bigint;
}

export function numberValue(offset: bigint): Value {
  return { symbol: NO_SYMBOL, minus: NO_SYMBOL, offset };
}

export function isNumber({ symbol, minus }: Value): boolean {
  return symbol === NO_SYMBOL && minus === NO_SYMBOL;
}

/** `previous` is the pass before this one; "none" if there can be no second pass. */
export class Values {
  /** What `.set` and its kin have defined so far. */
  readonly variables = new Map<SymbolId, Value>();
  /** Whether this pass had to guess, so that its output and its errors mean nothing. */
  guessed = false;
  private readonly assumed: { value: Value; result: bigint; span: Span }[] = [];
  /** How often each numeric label has been defined. */
  private readonly instances = new Map<number, number>();
  private places = 0;

  constructor(
    private readonly object: ObjectStreamer,
    private previous: Values | "first" | "none",
  ) {
    // Only the last pass is ever consulted, so the ones before it need not be kept.
    if (typeof previous === "object") previous.previous = "none";
  }

  /** Names that begin with `.L` stay out of the object. Every other is local until said otherwise. */
  symbolNamed(name: string): SymbolId {
    return this.object.symbols.intern(name, name.startsWith(".L") ? Binding.Temporary : Binding.Local);
  }

  /** A label for the current place. Its name is the same in every pass. */
  here(): SymbolId {
    const symbol = this.symbolNamed(`.L.^${this.places++}`);
    this.object.label(symbol);
    return symbol;
  }

  /** The last definition of a numeric label, or the next. `NO_SYMBOL` if there has been none. */
  numericLabel(number: number, forward: boolean): SymbolId {
    const instance = (this.instances.get(number) ?? 0) + (forward ? 1 : 0);
    return instance === 0 ? NO_SYMBOL : this.symbolNamed(`.L${number}^${instance}`);
  }

  defineNumericLabel(number: number): void {
    this.object.label(this.numericLabel(number, true));
    this.instances.set(number, (this.instances.get(number) ?? 0) + 1);
  }

  /** Computes a difference of labels, if it can no longer change. */
  simplified(value: Value): Value {
    if (value.minus === NO_SYMBOL || value.symbol === NO_SYMBOL) return value;
    const distance =
      value.symbol === value.minus ? 0 : this.object.definitions.fixedDistance(value.symbol, value.minus);
    this.object.reliesOnLayout ||= distance !== undefined && this.object.isInCode(value.minus);
    return distance === undefined ? value : numberValue(value.offset + BigInt(distance));
  }

  /** The number that `value` must be. */
  constant(value: Value, span: Span): bigint {
    if (isNumber(value)) return value.offset;
    if (this.previous === "first") {
      this.guessed = true;
      return 0n;
    }
    const result =
      (this.previous === "none" ? undefined : this.previous.finalNumber(value)) ?? this.refuse(value, span);
    this.object.reliesOnLayout = true;
    this.assumed.push({ value, result, span });
    return result;
  }

  /** The offset of a label within its section, as the pass before had it. */
  offsetOf(label: SymbolId, span: Span): bigint {
    return this.constant({ symbol: label, minus: SECTION_START, offset: 0n }, span);
  }

  /** Where this pass assumed a number that came out otherwise. The object must have been relaxed. */
  wrongAssumption(): Span | undefined {
    return this.assumed.find(({ value, result }) => this.finalNumber(value) !== result)?.span;
  }

  private finalNumber({ symbol, minus, offset }: Value): bigint | undefined {
    const { definitions } = this.object;
    const home = (each: SymbolId): unknown =>
      each === NO_SYMBOL || definitions.isAbsolute(each) ? "absolute" : definitions.sectionOf(each);
    const valueOf = (each: SymbolId): bigint => {
      const variable = this.variables.get(each);
      if (variable !== undefined && isNumber(variable)) return variable.offset;
      return each < 0 ? 0n : BigInt(definitions.valueOf(each));
    };
    const cancels = minus === SECTION_START || (home(symbol) !== undefined && home(symbol) === home(minus));
    return cancels ? BigInt.asIntN(64, valueOf(symbol) - valueOf(minus) + offset) : undefined;
  }

  private refuse({ symbol, minus }: Value, span: Span): never {
    if (this.previous === "none" || this.previous === "first")
      fail(span, "this must be a number that is known by now");
    const { definitions } = this.previous.object;
    const missing = [symbol, minus].find((each) => each >= 0 && !definitions.isDefined(each));
    if (missing !== undefined)
      fail(span, `a number is needed here, but '${this.object.nameOf(missing)}' is not defined`);
    fail(span, "a number is needed here, but this is an address that only the linker will know");
  }
}

const SECTION_START = -2 as SymbolId;
