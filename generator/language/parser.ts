/** Parses the spec language into untyped syntax. Every node keeps its place in the YAML. */
import { fail, type Span } from "../../backend/diagnostics.ts";

/** A YAML string, with the way back from offsets in it to the file. */
export interface Snippet {
  readonly text: string;
  spanOf(start: number, end: number): Span;
}

export type Syntax = { readonly span: Span } & (
  | { readonly kind: "number"; readonly value: bigint }
  | { readonly kind: "name"; readonly name: string }
  /** `f(a, b)`. The name of a relocation operator starts with `%`. */
  | { readonly kind: "call"; readonly name: string; readonly inputs: readonly Syntax[] }
  /** `x[high:low]`, or `x[high]` with no `low`. */
  | { readonly kind: "index"; readonly base: Syntax; readonly high: Syntax; readonly low: Syntax | undefined }
  | { readonly kind: "unary"; readonly operator: string; readonly input: Syntax }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Syntax; readonly right: Syntax }
  | { readonly kind: "choice"; readonly test: Syntax; readonly yes: Syntax; readonly no: Syntax }
);

export type Statement = { readonly span: Span } & (
  | { readonly kind: "let"; readonly name: string; readonly value: Syntax }
  | { readonly kind: "assign"; readonly target: Syntax; readonly value: Syntax }
  | { readonly kind: "if"; readonly test: Syntax; readonly yes: Statement[]; readonly no: Statement[] }
  | { readonly kind: "label"; readonly name: string }
  | { readonly kind: "expression"; readonly value: Syntax }
);

export function parseExpression(snippet: Snippet): Syntax {
  const parser = new Parser(snippet);
  const syntax = parser.expression();
  parser.expect("");
  return syntax;
}

export function parseStatements(snippet: Snippet): Statement[] {
  return new Parser(snippet).statements("");
}

/** From loosest to tightest. Unlike in C, bitwise operators bind tighter than comparisons. */
const PRECEDENCE: readonly (readonly string[])[] = [
  ["||"],
  ["&&"],
  ["==", "!=", "<s", "<u", "<=s", "<=u", ">s", ">u", ">=s", ">=u", "<", "<=", ">", ">="],
  ["|"],
  ["^"],
  ["&"],
  ["<<", ">>s", ">>u", ">>"],
  ["+", "-"],
  ["*", "/s", "/u", "%s", "%u", "/", "%"],
];

const MAX_DEPTH = 200;
const MAX_CHARACTERS = 8192;

const TOKEN =
  /\d\w*|[A-Za-z_][\w.]*|(?:>>|[<>]=?|[/%])[su](?![\w.])|%[A-Za-z_]\w*(?=\()|<<|>>|[<>=!]=|&&|\|\||\S/gu;

interface Token {
  readonly text: string;
  readonly start: number;
  readonly startsLine: boolean;
}

class Parser {
  private readonly tokens: Token[] = [];
  private position = 0;
  private depth = 0;

  constructor(private readonly snippet: Snippet) {
    if (snippet.text.length > MAX_CHARACTERS)
      fail(snippet.spanOf(0, 1), `an expression or a meaning may have at most ${MAX_CHARACTERS} characters`);
    let end = 0;
    for (const { 0: text, index: start } of snippet.text.matchAll(TOKEN)) {
      this.tokens.push({ text, start, startsLine: snippet.text.slice(end, start).includes("\n") });
      end = start + text.length;
    }
    this.tokens.push({ text: "", start: end, startsLine: false });
  }

  // statements = { statement (";" | newline) }
  statements(closer: string): Statement[] {
    const statements: Statement[] = [];
    while (!this.accept(closer)) {
      if (this.token.text === "") this.expect(closer);
      const statement = this.statement();
      statements.push(statement);
      const ended = statement.kind === "if" || statement.kind === "label" || this.token.startsLine;
      if (!this.accept(";") && !ended && this.token.text !== closer) this.expect(closer || ";");
    }
    return statements;
  }

  // statement = "let" name "=" expression | "if" expression block ["else" (block | if)] | name ":"
  //           | expression ["=" expression]
  private statement(): Statement {
    const start = this.token.start;
    if (this.accept("let")) {
      const name = this.name();
      this.expect("=");
      return { kind: "let", name, value: this.expression(), span: this.spanFrom(start) };
    }
    if (this.accept("if")) {
      this.descend();
      const test = this.expression();
      const yes = this.block();
      const no = !this.accept("else") ? [] : this.token.text === "if" ? [this.statement()] : this.block();
      this.depth--;
      return { kind: "if", test, yes, no, span: this.spanFrom(start) };
    }
    const value = this.expression();
    if (value.kind === "name" && this.accept(":"))
      return { kind: "label", name: value.name, span: value.span };
    if (!this.accept("=")) return { kind: "expression", value, span: value.span };
    return { kind: "assign", target: value, value: this.expression(), span: this.spanFrom(start) };
  }

  private block(): Statement[] {
    this.expect("{");
    return this.statements("}");
  }

  // expression = binary ["?" expression ":" expression]
  expression(): Syntax {
    const outerDepth = this.depth;
    const start = this.token.start;
    this.descend();
    let syntax = this.binary(0);
    if (this.accept("?")) {
      const yes = this.expression();
      this.expect(":");
      syntax = { kind: "choice", test: syntax, yes, no: this.expression(), span: this.spanFrom(start) };
    }
    this.depth = outerDepth;
    return syntax;
  }

  private binary(level: number): Syntax {
    if (level === PRECEDENCE.length) return this.unary();
    const start = this.token.start;
    let left = this.binary(level + 1);
    while (PRECEDENCE[level].includes(this.token.text)) {
      this.descend();
      const operator = this.take().text;
      left = { kind: "binary", operator, left, right: this.binary(level + 1), span: this.spanFrom(start) };
    }
    return left;
  }

  // unary = ("-" | "~" | "!") unary | primary { "[" expression [":" expression] "]" }
  private unary(): Syntax {
    const { start, text } = this.token;
    if (this.accept("-") || this.accept("~") || this.accept("!")) {
      this.descend();
      return { kind: "unary", operator: text, input: this.unary(), span: this.spanFrom(start) };
    }
    let base = this.primary();
    while (this.accept("[")) {
      this.descend();
      const high = this.expression();
      const low = this.accept(":") ? this.expression() : undefined;
      this.expect("]");
      base = { kind: "index", base, high, low, span: this.spanFrom(start) };
    }
    return base;
  }

  // primary = number | name ["(" [expression {"," expression}] ")"] | "(" expression ")"
  private primary(): Syntax {
    const { start, text } = this.token;
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (/^\d/.test(text)) {
      this.take();
      const span = this.spanFrom(start);
      return { kind: "number", value: parseInteger(text, span), span };
    }
    const name = /^%\w/.test(text) && !/^%[su]$/.test(text) ? this.take().text : this.name("a value");
    if (!this.accept("(")) return { kind: "name", name, span: this.spanFrom(start) };
    const inputs: Syntax[] = [];
    if (!this.accept(")")) {
      do inputs.push(this.expression());
      while (this.accept(","));
      this.expect(")");
    }
    return { kind: "call", name, inputs, span: this.spanFrom(start) };
  }

  private name(wanted = "a name"): string {
    if (!/^[A-Za-z_]/.test(this.token.text)) this.unexpected(wanted);
    return this.take().text;
  }

  private get token(): Token {
    return this.tokens[this.position];
  }

  private take(): Token {
    const { token } = this;
    if (token.text !== "") this.position++;
    return token;
  }

  private accept(text: string): boolean {
    return this.token.text === text && this.take() !== undefined;
  }

  expect(text: string): void {
    if (!this.accept(text)) this.unexpected(text === "" ? "the end" : `'${text}'`);
  }

  private descend(): void {
    if (++this.depth <= MAX_DEPTH) return;
    fail(this.tokenSpan(), `this is nested more than ${MAX_DEPTH} deep`, {
      fix: "name its parts with 'let'",
    });
  }

  private unexpected(wanted: string): never {
    const { text } = this.token;
    fail(this.tokenSpan(), `expected ${wanted}, found ${text === "" ? "the end" : `'${text}'`}`);
  }

  private tokenSpan(): Span {
    return this.snippet.spanOf(this.token.start, this.token.start + this.token.text.length);
  }

  private spanFrom(start: number): Span {
    const last = this.tokens[this.position - 1];
    return this.snippet.spanOf(start, last.start + last.text.length);
  }
}

/** Reads decimal, `0x`, `0o` or `0b` digits, with an optional minus sign and `_` between them. */
export function parseInteger(text: string, span: Span): bigint {
  const digits = text.replace(/^-/, "").replaceAll("_", "");
  if (/^0\d+$/.test(digits)) {
    fail(span, `'${text}' could be binary, octal or decimal`, {
      fix: `write 0b${digits} for bits, or drop the leading zero for a decimal number`,
    });
  }
  if (!/^(\d+|0x[\da-f]+|0o[0-7]+|0b[01]+)$/i.test(digits)) fail(span, `'${text}' is not a number`);
  return text.startsWith("-") ? -BigInt(digits) : BigInt(digits);
}
