/** One pass over assembly: reads its statements, and sends them to an `ObjectStreamer`. */
import { fail, nearestMatch, UserError, type Diagnostic } from "../diagnostics.ts";
import { readable } from "../object/bytes.ts";
import type { ObjectStreamer } from "../object/object-streamer.ts";
import { NO_SYMBOL, type SymbolId } from "../object/symbols.ts";
import type { MachineCode } from "../target/machine-code.ts";
import { Conditions } from "./directives/conditions.ts";
import { dataDirectives } from "./directives/data.ts";
import { Macros } from "./directives/macros.ts";
import { settingDirectives } from "./directives/settings.ts";
import { Sections } from "./directives/sections.ts";
import { assign, symbolDirectives } from "./directives/symbols.ts";
import { Expressions } from "./expressions.ts";
import { InstructionReader } from "./instructions.ts";
import { KnownLines } from "./known-lines.ts";
import { Char, Class, CLASSES, Runaway, Scanner } from "./scanner.ts";
import { Values, type Value } from "./values.ts";
import { Words, type Word } from "./words.ts";
import { frameDirectives } from "./directives/frames.ts";

/** Each reads its operands, from just after its name. */
export type Directives = Readonly<Record<string, () => void>>;

export interface AssemblerOptions {
  /** Changes to features that hold whatever the source says, as in `+a,-b`. */
  readonly overrides?: string;
  /** Where `.include` looks, after the including file's folder and the working one. */
  readonly includePaths?: readonly string[];
}

const MAX_ERRORS = 50;

export class Assembler {
  readonly code: MachineCode;
  readonly scanner: Scanner;
  readonly words: Words;
  readonly values: Values;
  readonly expressions: Expressions;
  readonly conditions: Conditions;
  readonly sections: Sections;
  readonly diagnostics: Diagnostic[] = [];
  private readonly macros: Macros;
  private readonly instructions: InstructionReader;
  private readonly knownLines: KnownLines;
  private readonly directives: ReadonlyMap<string, () => void>;
  private errors = 0;

  /** `previous` is the pass before, or whether there can be one after. */
  constructor(
    readonly object: ObjectStreamer,
    readonly options: AssemblerOptions,
    private readonly previous: Values | "first" | "none",
  ) {
    this.code = object.code;
    this.scanner = new Scanner(this.code.dialect.comment);
    this.words = new Words(this, this.code);
    this.values = new Values(object, previous);
    this.expressions = new Expressions(this);
    this.instructions = new InstructionReader(this);
    this.knownLines = new KnownLines(this.scanner, object);
    this.conditions = new Conditions(this);
    this.sections = new Sections(this);
    this.macros = new Macros(this);
    const symbols = symbolDirectives(this);
    const tables = [
      dataDirectives(this),
      symbols,
      frameDirectives(this, previous === "none"),
      settingDirectives(this, symbols),
      this.sections.directives,
      this.conditions.directives,
      this.macros.directives,
    ];
    this.directives = new Map(tables.flatMap((table) => Object.entries(table)));
    object.spanOf = (origin) => this.scanner.spanAt(origin);
  }

  /** Reads what the scanner has open to its end. Mistakes go to `diagnostics`. */
  run(): void {
    const { scanner } = this;
    try {
      do {
        while (!this.attempt(() => this.statements())) scanner.skipStatement();
      } while (scanner.pop());
      this.attempt(() => this.conditions.requireClosed());
    } catch (error) {
      if (!(error instanceof Runaway)) throw error;
      this.values.guessed = false;
      this.report({ severity: "error", span: error.span, message: error.message });
    }
  }

  /** False if `step` fails on a mistake in the source. */
  attempt(step: () => void): boolean {
    try {
      step();
      return true;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      for (const diagnostic of error.diagnostics) this.report(diagnostic);
      if (!this.values.guessed && ++this.errors === MAX_ERRORS)
        throw new Runaway(this.scanner.statement(), `stopping after ${MAX_ERRORS} errors`);
      return false;
    }
  }

  /** A mistake within an expansion is shown where the expansion was asked for. */
  report(diagnostic: Diagnostic): void {
    const call = this.scanner.callOf(diagnostic.span);
    this.diagnostics.push(
      call
        ? { ...diagnostic, span: call, notes: [{ span: diagnostic.span, text: "it expands to this" }] }
        : diagnostic,
    );
  }

  /** Whether a symbol could turn out to be set to a number further down. */
  mayBeNumber(symbol: SymbolId): boolean {
    if (typeof this.previous === "object") return this.previous.variables.has(symbol);
    return !this.object.definitions.isDefined(symbol);
  }

  /** The offset of an address that was read from `start` to here. */
  addendOf({ offset }: Value, start: number): number {
    const bits = this.code.wordBits > 32 ? 53 : 33;
    if (BigInt.asIntN(bits, offset) !== offset)
      fail(this.scanner.spanFrom(start), `the offset ${offset} is too large`);
    return Number(offset);
  }

  /** Goes to the start of the next statement. False at the end of the current text. */
  nextStatement(): boolean {
    const { scanner } = this;
    while (scanner.at < scanner.text.length) {
      const byte = scanner.peek();
      // A hash that starts a statement is a comment in every dialect, as in the C preprocessor's output.
      if (byte === Char.Newline) scanner.at++;
      else if (byte === Char.Hash || scanner.startsComment(byte)) scanner.skipLine();
      else if (byte === Char.Semicolon) scanner.at++;
      else {
        scanner.start = scanner.at;
        return true;
      }
    }
    return false;
  }

  /** Goes past statements up to a directive that `wanted` accepts, and returns its name. Undefined at the end. */
  skipTo(wanted: (directive: string) => boolean): string | undefined {
    const { scanner } = this;
    while (this.nextStatement()) {
      const word = CLASSES[scanner.peek()] >= Class.Digit ? this.words.at(scanner.word()) : undefined;
      if (word !== undefined && scanner.accept(Char.Colon)) continue;
      if (word !== undefined && wanted(word.lowerCase)) return word.lowerCase;
      scanner.skipStatement();
    }
    scanner.at = scanner.text.length - 1;
    return undefined;
  }

  private statements(): void {
    const { scanner, object } = this;
    while (this.nextStatement()) {
      object.origin = scanner.origin;
      const first = scanner.text[scanner.at];
      if (CLASSES[first] !== Class.Letter) {
        this.unusualStatement(first);
        continue;
      }
      // A macro may take the name of an instruction.
      const mayRepeat = first !== Char.Dot && !this.macros.exist;
      if (mayRepeat && this.knownLines.replay()) continue;
      const word = this.words.at(scanner.word());
      const next = scanner.peek();
      if (next === Char.Colon) {
        scanner.at++;
        this.label(this.words.symbolOf(word));
        continue;
      }
      const { text } = scanner;
      if (next === Char.Equals) this.assignment(word);
      else if (this.macros.invoke(word)) continue;
      else if (word.opcodes === undefined) this.directive(word);
      else if (this.instructions.read(word.opcodes) && mayRepeat) this.knownLines.remember();
      if (scanner.text === text && !scanner.atEnd()) scanner.unexpected("the end of the line");
    }
  }

  /** One that starts with a numeric label, or a name in quotes. */
  private unusualStatement(first: number): void {
    const { scanner } = this;
    if (first === Char.Quote) {
      const symbol = this.expressions.symbolName();
      if (scanner.accept(Char.Equals)) return assign(this, symbol, true);
      scanner.expect(Char.Colon);
      return this.label(symbol);
    }
    const digits =
      scanner.match(/\d{1,9}(?=[ \t]*:)/y) ?? scanner.unexpected("a label, an instruction or a directive");
    scanner.expect(Char.Colon);
    this.values.defineNumericLabel(Number(digits));
  }

  private label(symbol: SymbolId): void {
    if (this.values.variables.has(symbol))
      fail(this.scanner.statement(), `'${this.object.nameOf(symbol)}' is already defined`);
    this.object.label(symbol);
  }

  private assignment(word: Word): void {
    this.scanner.at++;
    assign(this, word.text === "." ? NO_SYMBOL : this.words.symbolOf(word), true);
  }

  private directive({ text, lowerCase }: Word): void {
    const directive = this.directives.get(lowerCase);
    if (directive !== undefined) return directive();
    const known = text.startsWith(".") ? this.directives.keys() : this.words.mnemonics.keys();
    fail(
      this.scanner.statement(),
      `unknown ${text.startsWith(".") ? "directive" : "instruction"} '${readable(text.slice(0, 64))}'`,
      nearestMatch(lowerCase, known),
    );
  }
}
