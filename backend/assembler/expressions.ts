/** Expressions, with the operators and the precedence of the GNU assembler. Arithmetic has 64 bits. */
import { fail } from "../diagnostics.ts";
import { NO_SYMBOL, type SymbolId } from "../object/symbols.ts";
import type { Assembler } from "./assembler.ts";
import { Char, Class, CLASSES, type Scanner } from "./scanner.ts";
import { readCharacter, readString } from "./strings.ts";
import { isNumber, numberValue, type Value } from "./values.ts";

type Operation = (a: bigint, b: bigint) => bigint | boolean;

/** From loosest to tightest. */
// prettier-ignore
const LEVELS: readonly Readonly<Record<string, Operation>>[] = [
  { "||": (a, b) => BigInt(a !== 0n || b !== 0n) },
  { "&&": (a, b) => BigInt(a !== 0n && b !== 0n) },
  { "==": (a, b) => a === b, "!=": (a, b) => a !== b, "<>": (a, b) => a !== b, "<": (a, b) => a < b, "<=": (a, b) => a <= b,
    ">": (a, b) => a > b, ">=": (a, b) => a >= b },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "|": (a, b) => a | b, "&": (a, b) => a & b, "^": (a, b) => a ^ b, "!": (a, b) => a | ~b },
  { "*": (a, b) => a * b, "/": (a, b) => a / b, "%": (a, b) => a % b, "<<": (a, b) => a << b,
    ">>": (a, b) => BigInt.asUintN(64, a) >> b },
];
const OPERATORS = new Map(
  LEVELS.flatMap((row, level) =>
    Object.entries(row).map(([text, apply]) => [text, { text, level, apply }] as const),
  ),
);
const STARTS_OPERATOR = new Uint8Array(256);
for (const text of OPERATORS.keys()) STARTS_OPERATOR[text.charCodeAt(0)] = 1;

const MAX_DEPTH = 200;

export class Expressions {
  /** The result of `quick`. */
  symbol = NO_SYMBOL;
  offset = 0;
  /** The relocation operator that `readWithSuffix` met, or -1. */
  suffix = -1;
  private takesSuffix = false;
  private readonly scanner: Scanner;

  constructor(private readonly assembler: Assembler) {
    this.scanner = assembler.scanner;
  }

  /** Whether an expression may start with the next byte. */
  isNext(): boolean {
    const byte = this.scanner.peek();
    return (
      CLASSES[byte] >= Class.Digit ||
      (!this.scanner.atEnd() && "(-+~!'\"".includes(String.fromCharCode(byte)))
    );
  }

  /** Reads a lone decimal number or symbol without allocating. For anything else it takes nothing, and is false. */
  quick(): boolean {
    const { scanner } = this;
    const { text } = scanner;
    const first = scanner.peek();
    const start = scanner.at;
    if (CLASSES[first] === Class.Letter) {
      const word = this.assembler.words.at(scanner.word());
      this.offset = 0;
      this.symbol = word.text === "." || word.text === "$" ? NO_SYMBOL : this.assembler.words.symbolOf(word);
      const { variables } = this.assembler.values;
      const plain = this.symbol !== NO_SYMBOL && (variables.size === 0 || !variables.has(this.symbol));
      if (plain && text[scanner.at] !== Char.At && STARTS_OPERATOR[scanner.peek()] === 0) return true;
    } else {
      const from = first === Char.Minus ? start + 1 : start;
      let at = from;
      let value = 0;
      while (CLASSES[text[at]] === Class.Digit) value = (Math.imul(10, value) + text[at++] - Char.Zero) | 0;
      scanner.at = at;
      this.symbol = NO_SYMBOL;
      this.offset = first === Char.Minus ? -value | 0 : value;
      const decimal =
        at > from &&
        at - from < 10 &&
        (text[from] !== Char.Zero || at === from + 1) &&
        CLASSES[text[at]] !== Class.Letter &&
        text[at] !== Char.At;
      if (decimal && STARTS_OPERATOR[scanner.peek()] === 0) return true;
    }
    scanner.at = start;
    return false;
  }

  read(): Value {
    return this.binary(0, 0);
  }

  /** An expression in which one term may be followed by an operator such as `@ha`, which applies to the whole. */
  readWithSuffix(): Value {
    this.suffix = -1;
    this.takesSuffix = true;
    try {
      return this.read();
    } finally {
      this.takesSuffix = false;
    }
  }

  constant(): bigint {
    this.scanner.peek();
    const start = this.scanner.at;
    return this.numberOf(this.read(), start);
  }

  /** A constant from `min` to `max`. */
  within(min: number, max: number): number {
    this.scanner.peek();
    const start = this.scanner.at;
    const value = this.constant();
    if (value < min || value > max)
      fail(this.scanner.spanFrom(start), `expected a number from ${min} to ${max}, found ${value}`);
    return Number(value);
  }

  /** A symbol's name, bare or in quotes. */
  symbolName(): SymbolId {
    const { scanner, assembler } = this;
    if (scanner.peek() === Char.Quote) return assembler.values.symbolNamed(readString(scanner));
    if (CLASSES[scanner.peek()] !== Class.Letter) scanner.unexpected("a symbol");
    return assembler.words.symbolOf(assembler.words.at(scanner.word()));
  }

  /** `value`, which was read from `start` to here, as a number. */
  numberOf(value: Value, start: number): bigint {
    return isNumber(value)
      ? value.offset
      : this.assembler.values.constant(value, this.scanner.spanFrom(start));
  }

  // binary = unary { operator binary }
  private binary(loosest: number, depth: number): Value {
    const { scanner } = this;
    scanner.peek();
    const start = scanner.at;
    let left = this.unary(depth);
    if (scanner.text[scanner.at] === Char.At && this.takesSuffix && this.suffix < 0) this.readSuffix();
    while (STARTS_OPERATOR[scanner.peek()] !== 0 && !scanner.atEnd()) {
      const one = String.fromCharCode(scanner.text[scanner.at]);
      const operator =
        OPERATORS.get(one + String.fromCharCode(scanner.text[scanner.at + 1])) ?? OPERATORS.get(one);
      if (operator === undefined || operator.level < loosest) break;
      const { text, level, apply } = operator;
      scanner.at += text.length;
      const right = this.binary(level + 1, depth + 1);
      if (text === "+" || text === "-") {
        left = this.sum(left, text === "-" ? negated(right) : right, start);
        continue;
      }
      const [a, b] = [this.numberOf(left, start), this.numberOf(right, start)];
      if (b === 0n && (text === "/" || text === "%")) fail(scanner.spanFrom(start), "this divides by zero");
      if ((b < 0n || b > 63n) && (text === "<<" || text === ">>"))
        fail(scanner.spanFrom(start), `expected a shift from 0 to 63, found ${b}`);
      const result = apply(a, b);
      left = numberValue(typeof result === "boolean" ? -BigInt(result) : BigInt.asIntN(64, result));
    }
    return left;
  }

  private readSuffix(): void {
    const { scanner, assembler } = this;
    const start = scanner.at;
    let lowerCase = "";
    while (scanner.text[scanner.at] === Char.At) lowerCase += assembler.words.at(scanner.word()).lowerCase;
    this.suffix = assembler.code.operators.findIndex((operator) => operator.toLowerCase() === lowerCase);
    if (this.suffix < 0) scanner.at = start;
  }

  private sum(a: Value, b: Value, start: number): Value {
    const clashes = (x: Value, y: Value): boolean =>
      (x.symbol !== NO_SYMBOL && y.symbol !== NO_SYMBOL) || (x.minus !== NO_SYMBOL && y.minus !== NO_SYMBOL);
    if (clashes(a, b)) {
      // One side must be a number after all: a difference of labels, or a name that is set further down.
      const isLabel = ({ symbol, minus }: Value): boolean =>
        (symbol === NO_SYMBOL) !== (minus === NO_SYMBOL) &&
        !this.assembler.mayBeNumber(symbol === NO_SYMBOL ? minus : symbol);
      if (isLabel(b)) a = numberValue(this.numberOf(a, start));
      else b = numberValue(this.numberOf(b, start));
    }
    const offset = BigInt.asIntN(64, a.offset + b.offset);
    return this.assembler.values.simplified({
      symbol: Math.max(a.symbol, b.symbol) as SymbolId,
      minus: Math.max(a.minus, b.minus) as SymbolId,
      offset,
    });
  }

  // unary = ("-" | "+" | "~" | "!") unary | "(" binary ")" | number | character | symbol
  private unary(depth: number): Value {
    const { scanner } = this;
    const byte = scanner.peek();
    const start = scanner.at;
    if (depth > MAX_DEPTH) fail(scanner.spanFrom(start), `this is nested more than ${MAX_DEPTH} deep`);
    if (CLASSES[byte] === Class.Digit) return this.number();
    if (CLASSES[byte] === Class.Letter || byte === Char.Quote) return this.name();
    if (!this.isNext()) scanner.unexpected("a number or a symbol");
    scanner.at++;
    if (byte === Char.Apostrophe) {
      const code = readCharacter(scanner);
      if (scanner.text[scanner.at] === Char.Apostrophe) scanner.at++;
      return numberValue(BigInt(code));
    }
    if (byte === Char.Open) {
      const inner = this.binary(0, depth + 1);
      scanner.expect(Char.Close);
      return inner;
    }
    const input = this.unary(depth + 1);
    if (byte === Char.Plus || byte === Char.Minus) return byte === Char.Plus ? input : negated(input);
    const number = this.numberOf(input, start);
    return numberValue(String.fromCharCode(byte) === "~" ? ~number : BigInt(number === 0n));
  }

  private number(): Value {
    const { scanner } = this;
    const start = scanner.at;
    while (CLASSES[scanner.text[scanner.at]] >= Class.Digit) scanner.at++;
    const text = scanner.slice(start, scanner.at);
    if (/^\d+[bf]$/.test(text)) {
      const symbol = this.assembler.values.numericLabel(parseInt(text), text.endsWith("f"));
      if (symbol === NO_SYMBOL)
        fail(scanner.spanFrom(start), `no label '${text.slice(0, -1)}' comes before here`);
      return { symbol, minus: NO_SYMBOL, offset: 0n };
    }
    const value =
      parseNumber(text) ??
      fail(scanner.spanFrom(start), `'${text.slice(0, 40)}' is not a number`, {
        fix: /^0\d+$/.test(text) ? "a leading zero means octal" : undefined,
      });
    if (value >> 64n !== 0n) fail(scanner.spanFrom(start), "this number has more than 64 bits");
    return numberValue(BigInt.asIntN(64, value));
  }

  private name(): Value {
    const { scanner, assembler } = this;
    const { values, code } = assembler;
    if (
      (scanner.text[scanner.at] === Char.Dot || scanner.text[scanner.at] === Char.Dollar) &&
      CLASSES[scanner.text[scanner.at + 1]] < Class.Digit
    ) {
      scanner.at++;
      return { symbol: values.here(), minus: NO_SYMBOL, offset: 0n };
    }
    const symbol = this.symbolName();
    if (scanner.text[scanner.at] === Char.At) {
      scanner.at +=
        code.dialect.ignoredSuffixes.find(
          (suffix) => scanner.slice(scanner.at, scanner.at + suffix.length).toLowerCase() === suffix,
        )?.length ?? 0;
    }
    const variable = values.variables.get(symbol);
    const replaceable = variable?.symbol !== NO_SYMBOL && assembler.object.definitions.isOverridable(symbol);
    return variable === undefined || replaceable
      ? { symbol, minus: NO_SYMBOL, offset: 0n }
      : values.simplified(variable);
  }
}

/** Decimal, hexadecimal, binary, or octal with a leading zero. C's suffixes are passed over. */
export function parseNumber(text: string): bigint | undefined {
  const digits = /^(0x[\da-f]{1,64}|0b[01]{1,256}|0[0-7]{0,64}|[1-9]\d{0,63})u?l{0,2}$/i.exec(text)?.[1];
  return digits === undefined ? undefined : BigInt(digits.replace(/^0(?=\d)/, "0o"));
}

function negated({ symbol, minus, offset }: Value): Value {
  return { symbol: minus, minus: symbol, offset: BigInt.asIntN(64, -offset) };
}
