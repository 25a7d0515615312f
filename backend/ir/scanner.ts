/**
 * Scans LLVM IR one token ahead. The current token is a few integer fields; nothing is allocated.
 *
 * A name is known by its key: twice its number for `%12`, and an odd number for any other.
 */
import { fail, type Advice, type SourceFile, type Span } from "../diagnostics.ts";
import { MAX_NESTING } from "./limits.ts";
import { CELL_OF, ROOT, TRIE } from "./keywords.ts";
import { extendHash, NameTable } from "./names.ts";
import { describeToken, punctuation, Token } from "./tokens.ts";

// prettier-ignore
enum Char {
  Newline = 10, Space = 32, Bang = 33, Quote = 34, Hash = 35, Dollar = 36, Percent = 37, Star = 42, Plus = 43,
  Comma = 44, Minus = 45, Dot = 46, Zero = 48, Nine = 57, Colon = 58, Semicolon = 59, At = 64, Backslash = 92, Caret = 94,
  LowerA = 97, LowerC = 99, LowerI = 105, LowerZ = 122, OpenBrace = 123, CloseBrace = 125,
}

const IS_NAME = CELL_OF.map(Math.sign);
const PUNCTUATION = new Uint8Array(256).map((_, byte) => punctuation(String.fromCharCode(byte)));
const DEPTH_CHANGE = new Int8Array(256);
for (const byte of Buffer.from("([{")) DEPTH_CHANGE[byte] = 1;
for (const byte of Buffer.from(")]}")) DEPTH_CHANGE[byte] = -1;

/** Numbers from here on are interned like names, so that keys stay dense. */
const FIRST_SPARSE_NUMBER = 1_000_000;

export class Scanner {
  token = Token.End;
  value = 0;
  start = 0;
  end = 0;
  readonly text: Buffer;
  private readonly length: number;
  private readonly names = new NameTable();
  private depth = 0;

  constructor(readonly file: SourceFile) {
    const { text } = file;
    this.text =
      typeof text === "string" ? Buffer.from(text) : Buffer.from(text.buffer, text.byteOffset, text.length);
    this.length = this.text.length;
  }

  seek(offset: number): void {
    this.end = offset;
    this.next();
  }

  /** The commonest tokens are scanned in place, which also keeps V8 from compiling a copy into each caller. */
  next(): void {
    const { text, length } = this;
    let at = this.end;
    let first = 0;
    for (;;) {
      while (at < length && (first = text[at]) <= Char.Space) at++;
      if (at === length) break;
      // Comments and debug records (`#dbg_value`) run to the end of the line.
      if (first !== Char.Semicolon && (first !== Char.Hash || !isLetter(this.byteAt(at + 1)))) break;
      at = this.lineEnd(at);
    }
    const start = (this.start = at);
    if (at === length) return this.finish(Token.End, at);
    let value = 0;
    let byte = 0;
    if (first === Char.Percent || first === Char.LowerI) {
      while (++at < length && (byte = text[at]) >= Char.Zero && byte <= Char.Nine && at - start <= 6) {
        value = value * 10 + byte - Char.Zero;
      }
      if (at > start + 1 && IS_NAME[byte] === 0 && byte !== Char.Colon) {
        this.token = first === Char.Percent ? Token.Local : Token.IntegerType;
        this.value = first === Char.Percent ? value * 2 : value;
        this.end = at;
        return;
      }
      return first === Char.Percent ? this.scanName(Token.Local, start + 1) : this.scanWord(start);
    }
    if (IS_NAME[first] === 1 && first !== Char.Dollar) {
      return first <= Char.Nine && first !== Char.Dot ? this.scanNumber(at) : this.scanWord(at);
    }
    if (
      first === Char.Comma &&
      at + 3 < length &&
      text[at + 2] === Char.Bang &&
      isLetter(text[at + 3] | 0x20)
    ) {
      return this.finish(Token.Attachments, this.lineEnd(at));
    }
    const token = PUNCTUATION[first];
    if (token === Token.End || token === Token.Bang) return this.scanRare(first, at);
    this.token = token;
    this.end = at + 1;
  }

  /** Tests the current token without narrowing its type, which the next call would make wrong. */
  is(token: Token): boolean {
    return this.token === token;
  }

  accept(token: Token): boolean {
    if (this.token !== token) return false;
    this.next();
    return true;
  }

  /** Steps past `token` and returns its value. */
  expect(token: Token): number {
    if (this.token !== token) this.unexpected(describeToken(token));
    const { value } = this;
    this.next();
    return value;
  }

  /** A number that is not negative, rounded if it is past 2^53. */
  readCount(): number {
    const count = this.token === Token.LongInteger ? Number(this.spelling()) : this.value;
    if ((this.token !== Token.Integer && this.token !== Token.LongInteger) || count < 0) {
      this.unexpected("a number that is not negative");
    }
    this.next();
    return count;
  }

  readAlignment(): number {
    const { start } = this;
    const bytes = this.readCount();
    if (bytes < 1 || bytes > 1 << 30 || (bytes & (bytes - 1)) !== 0) {
      this.failAt(start, "an alignment must be a power of two, up to 2^30");
    }
    return bytes;
  }

  /** A string's contents, one character a byte. */
  readString(): string {
    if (this.token !== Token.String) this.unexpected("a string");
    const contents = this.quotedBytes().toString("latin1");
    this.next();
    return contents;
  }

  /** What the quotes of the current token hold. */
  quotedBytes(): Buffer {
    const from = this.text.indexOf(Char.Quote, this.start) + 1;
    const raw = this.text.subarray(from, this.text.indexOf(Char.Quote, from));
    if (!raw.includes(Char.Backslash)) return raw;
    const unescaped = raw
      .toString("latin1")
      .replace(/\\(\\|[\da-f]{2})/gi, (_, code: string) =>
        code === "\\" ? code : String.fromCharCode(parseInt(code, 16)),
      );
    return Buffer.from(unescaped, "latin1");
  }

  spelling(): string {
    return this.text.toString("latin1", this.start, this.end);
  }

  nameOf(key: number): string {
    return key & 1 ? this.names.text(key >> 1) : String(key >> 1);
  }

  keyOfNumber(number: number): number {
    return number < FIRST_SPARSE_NUMBER ? number * 2 : this.names.internAll(Buffer.from(`${number}`)) * 2 + 1;
  }

  // Skipping

  /** Steps past the bracket at hand and all that it holds. */
  skipBracketed(): void {
    let depth = 0;
    do {
      if (this.token === Token.End) this.unexpected("a closing bracket");
      if (this.token >= Token.OpenParen && this.token <= Token.CloseBrace) {
        depth += DEPTH_CHANGE[this.text[this.start]];
      }
      this.next();
    } while (depth > 0);
  }

  /** Goes on to the first line that begins outside the brackets opened from here. */
  skipStatement(): void {
    this.seek(this.statementEnd(this.start));
  }

  /**
   * Steps past the function body that opens here, and returns the offset of its closing brace. Only lines
   * that hold a `}` are looked at: the closing brace is the first that nothing on its line opened.
   */
  skipBody(): number {
    const { text } = this;
    for (let at = this.end; ;) {
      const brace = text.indexOf(Char.CloseBrace, at);
      if (brace < 0) this.fail("this function has no closing '}'");
      at = Math.max(at, text.lastIndexOf(Char.Newline, brace) + 1);
      for (let depth = 0; at < this.length && text[at] !== Char.Newline; at = this.step(at)) {
        if (text[at] === Char.OpenBrace) depth++;
        else if (text[at] === Char.CloseBrace && --depth < 0) {
          this.seek(at + 1);
          return at;
        }
      }
    }
  }

  /** Counts one more level of nesting, until `leave`. */
  enter(): void {
    if (++this.depth > MAX_NESTING) this.fail(`types and constants may nest only ${MAX_NESTING} deep`);
  }

  leave(): void {
    this.depth--;
  }

  // Mistakes

  /** The span of the token that starts at `start`. */
  spanAt(start: number): Span {
    let end = start + 1;
    while (IS_NAME[this.byteAt(end)] === 1) end++;
    return { file: this.file, start, end };
  }

  fail(message: string, advice?: Advice): never {
    this.failAt(this.start, message, advice);
  }

  failAt(start: number, message: string, advice?: Advice): never {
    this.depth = 0;
    fail(this.spanAt(start), message, advice);
  }

  unexpected(wanted: string): never {
    const shown = this.spelling()
      .slice(0, 40)
      .replace(/[^ -~]/g, "?");
    this.fail(`expected ${wanted}, found ${this.token === Token.End ? "the end of the file" : `'${shown}'`}`);
  }

  // Tokens

  private finish(token: Token, end: number): void {
    this.token = token;
    this.end = end;
  }

  private byteAt(at: number): number {
    return at < this.length ? this.text[at] : 0;
  }

  private lineEnd(from: number): number {
    const { text } = this;
    let at = from;
    while (at < this.length && text[at] !== Char.Newline) at++;
    return at;
  }

  private statementEnd(from: number): number {
    const { text } = this;
    let at = from;
    for (let depth = 0; at < this.length && (text[at] !== Char.Newline || depth > 0); at = this.step(at)) {
      depth += DEPTH_CHANGE[text[at]];
    }
    return at;
  }

  /** The offset after the byte, string or comment at `at`. */
  private step(at: number): number {
    const byte = this.text[at];
    return byte === Char.Quote ? this.stringEnd(at) : byte === Char.Semicolon ? this.lineEnd(at) : at + 1;
  }

  private stringEnd(quote: number): number {
    const end = this.text.indexOf(Char.Quote, quote + 1);
    if (end < 0) this.failAt(quote, "this string has no closing quote");
    return end + 1;
  }

  /** Reads digits into `value`, which is right only for nine or fewer, and returns where they end. */
  private scanDigits(from: number): number {
    const { text } = this;
    let at = from;
    let value = 0;
    for (; at < this.length && isDigit(text[at]); at++)
      value = (value * 10 + text[at] - Char.Zero) & 0x3fffffff;
    this.value = value;
    return at;
  }

  /** Puts the hash of the name at `from` in `value`, and returns where it ends. */
  private scanHashed(from: number): number {
    const { text } = this;
    let at = from;
    let hash = 0;
    for (; at < this.length && IS_NAME[text[at]] === 1; at++) hash = extendHash(hash, text[at]);
    this.value = hash;
    return at;
  }

  private scanName(token: Token, from: number): void {
    let end = this.scanDigits(from);
    if (end > from && end - from <= 6 && IS_NAME[this.byteAt(end)] === 0) {
      this.value *= 2;
    } else if (this.byteAt(from) === Char.Quote) {
      end = this.stringEnd(from);
      this.value = this.names.internAll(this.quotedBytes()) * 2 + 1;
    } else {
      end = this.scanHashed(from);
      if (end === from) this.fail("a name is missing here");
      this.value = this.names.intern(this.text, from, end, this.value) * 2 + 1;
    }
    this.finish(token, end);
  }

  private scanLabel(): void {
    this.scanName(Token.Label, this.start);
    this.end++;
  }

  private scanWord(start: number): void {
    const { text, length } = this;
    let node = ROOT;
    let end = start;
    for (let cell; end < length && (cell = CELL_OF[text[end]]) !== 0; end++) node = TRIE[node + cell];
    this.token = TRIE[node];
    this.end = end;
    if (this.token === Token.End || this.byteAt(end) === Char.Colon) this.scanOtherWord(start, end);
  }

  private scanOtherWord(start: number, end: number): void {
    const { text } = this;
    const after = this.byteAt(end);
    if (after === Char.Colon) return this.scanLabel();
    if (after === Char.Quote && text[start] === Char.LowerC && end === start + 1) {
      return this.finish(Token.Bytes, this.stringEnd(end));
    }
    this.finish(Token.Word, end);
    if (text[start] === Char.Dot && this.spelling() === "...") this.token = Token.Ellipsis;
    else if (this.byteAt(start + 1) === Char.Zero && /^[us]0x[\da-fA-F]+$/.test(this.spelling()))
      this.token = Token.Hexadecimal;
  }

  private scanNumber(start: number): void {
    const digits = this.text[start] === Char.Minus ? start + 1 : start;
    let end = this.scanDigits(digits);
    if (end > digits && IS_NAME[this.byteAt(end)] === 0 && this.byteAt(end) !== Char.Colon) {
      if (digits > start) this.value = -this.value | 0;
      return this.finish(end - digits > 9 ? Token.LongInteger : Token.Integer, end);
    }
    end = this.scanHashed(end);
    if (this.byteAt(end) === Char.Colon) return this.scanLabel();
    this.finish(Token.Float, this.byteAt(end) === Char.Plus ? this.scanDigits(end + 1) : end);
  }

  private scanRare(first: number, at: number): void {
    const second = this.byteAt(at + 1);
    if (first === Char.At) return this.scanName(Token.Global, at + 1);
    if (first === Char.Dollar) {
      const isLabel = this.byteAt(this.scanHashed(at)) === Char.Colon;
      return isLabel ? this.scanLabel() : this.scanName(Token.Comdat, at + 1);
    }
    if (first === Char.Quote) {
      const end = this.stringEnd(at);
      return this.byteAt(end) === Char.Colon ? this.scanLabel() : this.finish(Token.String, end);
    }
    if (first === Char.Hash && isDigit(second))
      return this.finish(Token.AttributeGroup, this.scanDigits(at + 1));
    if (first === Char.Bang) {
      if (isDigit(second)) return this.finish(Token.Metadata, this.scanDigits(at + 1));
      return this.finish(IS_NAME[second] === 1 ? Token.NamedMetadata : Token.Bang, this.scanHashed(at + 1));
    }
    // The summaries that -flto adds say nothing of the code.
    if (first === Char.Caret && isDigit(second)) return this.finish(Token.Summary, at + 1);
    if (first === Char.Star) {
      this.fail("typed pointers are not supported", {
        fix: "use clang 15 or later, or convert the file with 'opt -S' from LLVM 17 or later",
      });
    }
    this.fail("this character has no meaning in LLVM IR");
  }
}

function isDigit(byte: number): boolean {
  return byte >= Char.Zero && byte <= Char.Nine;
}

function isLetter(byte: number): boolean {
  return byte >= Char.LowerA && byte <= Char.LowerZ;
}
