/** Reads assembly in place, from a stack of files and expansions. Every text ends in a line break. */
import { fail, type Advice, type SourceFile, type Span } from "../diagnostics.ts";
import { NameTable } from "../ir/names.ts";

// prettier-ignore
export enum Char {
  Tab = 9, Newline = 10, Return = 13, Space = 32, Quote = 34, Hash = 35, Dollar = 36, Percent = 37, Apostrophe = 39, Open = 40,
  Close = 41, Star = 42, Plus = 43, Comma = 44, Minus = 45, Dot = 46, Slash = 47, Zero = 48, Colon = 58,
  Semicolon = 59, Equals = 61, At = 64, Backslash = 92,
}

export enum Class {
  Other,
  Blank,
  /** May start a comment, or end a statement. */
  Special,
  Digit,
  Letter,
}

export const CLASSES = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[\w.$]/.test(character) || code >= 128) return /\d/.test(character) ? Class.Digit : Class.Letter;
  return /[ \t\r\f]/.test(character) ? Class.Blank : character === "/" ? Class.Special : Class.Other;
});

/** Hashes are computed in line, since the assembler may run with inlining off. */
export const HASH_FACTOR = 0x193;
export const HASH_MASK = 0x3fffffff;

export interface Source {
  readonly file: SourceFile & { readonly text: Buffer };
  /** The same text, one character a byte. */
  readonly characters: string;
  /** For an expansion, where it was asked for in a real file. */
  readonly call: Span | undefined;
  /** What its offsets are counted from, as origins. */
  readonly base: number;
}

const MAX_NESTING = 100;
const MAX_ADDED_BYTES = 64 << 20;
/** Opening a file takes as long as reading this much. */
const BYTES_FOR_A_FILE = 1024;
/** What each expansion or included file counts as at least, so that small ones cannot multiply for long. */
const LEAST_ADDED_BYTES = 64;

/** A mistake after which reading on makes no sense. */
export class Runaway extends Error {
  constructor(
    readonly span: Span,
    message: string,
  ) {
    super(message);
  }
}

export class Scanner {
  text!: Buffer;
  at = 0;
  source!: Source;
  /** Where the statement being read starts. */
  start = 0;
  /** The text of each word, by its number. */
  readonly spellings: string[] = [];
  private readonly names = new NameTable();
  private readonly suspended: { source: Source; at: number }[] = [];
  private readonly files: Source[] = [];
  private readonly calls = new WeakMap<SourceFile, Span>();
  private added = 0;
  private readonly comment: number;
  private readonly commentSecond: number;

  constructor(comment: string) {
    this.comment = comment.charCodeAt(0);
    this.commentSecond = comment.length > 1 ? comment.charCodeAt(1) : -1;
  }

  get depth(): number {
    return this.suspended.length;
  }

  /** Starts afresh on a file, or on text that stands for `call`. */
  open(path: string, contents: Uint8Array, call?: Span): void {
    this.suspended.length = 0;
    this.enter(path, contents, call);
  }

  /** Reads `contents` next, and then goes on from here. An expansion has no path of its own. */
  push(contents: Uint8Array, path?: string): void {
    this.allow(contents.length);
    if (this.depth === MAX_NESTING)
      throw new Runaway(this.statement(), `macros and included files nest more than ${MAX_NESTING} deep`);
    if (path !== undefined) this.allow(BYTES_FOR_A_FILE);
    const call = path === undefined ? (this.source.call ?? this.statement()) : undefined;
    this.suspended.push({ source: this.source, at: this.at });
    this.enter(path ?? "<expansion>", contents, call);
  }

  /** Counts bytes that macros, repeats and included files add. */
  allow(bytes: number): void {
    this.added += Math.max(bytes, LEAST_ADDED_BYTES);
    if (this.added > MAX_ADDED_BYTES)
      throw new Runaway(
        this.statement(),
        `macros, repeats and included files add more than ${MAX_ADDED_BYTES >> 20} MB`,
      );
  }

  /** Goes back to the text that was suspended last. False if there is none. */
  pop(): boolean {
    const outer = this.suspended.pop();
    if (outer !== undefined)
      [this.source, this.text, this.at] = [outer.source, outer.source.file.text, outer.at];
    return outer !== undefined;
  }

  /** Skips blanks and block comments, and returns the next byte without taking it. */
  peek(): number {
    const { text } = this;
    let { at } = this;
    let byte = text[at];
    while (CLASSES[byte] === Class.Blank) byte = text[++at];
    this.at = at;
    if (byte !== Char.Slash || text[at + 1] !== Char.Star) return byte;
    return this.skipBlockComments();
  }

  accept(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  expect(byte: number): void {
    if (!this.accept(byte)) this.unexpected(`'${String.fromCharCode(byte)}'`);
  }

  /** Whether the statement ends here. */
  atEnd(): boolean {
    const byte = this.peek();
    return byte === Char.Newline || byte === Char.Semicolon || this.startsComment(byte);
  }

  startsComment(byte: number): boolean {
    if (byte === this.comment) return this.commentSecond < 0 || this.text[this.at + 1] === this.commentSecond;
    return byte === Char.Slash && this.text[this.at + 1] === Char.Slash;
  }

  skipLine(): void {
    const { text } = this;
    let { at } = this;
    while (text[at] !== Char.Newline) at++;
    this.at = at;
  }

  /** Goes to the end of the statement, minding strings. */
  skipStatement(): void {
    while (!this.atEnd()) {
      const byte = this.text[this.at++];
      if (CLASSES[byte] >= Class.Digit) while (CLASSES[this.text[this.at]] >= Class.Digit) this.at++;
      if (byte === Char.Apostrophe && this.text[this.at] !== Char.Newline)
        this.at += this.text[this.at + 1] === Char.Apostrophe ? 2 : 1;
      if (byte !== Char.Quote) continue;
      for (; this.text[this.at] !== Char.Newline && this.text[this.at++] !== Char.Quote;) {
        if (this.text[this.at - 1] === Char.Backslash && this.text[this.at] !== Char.Newline) this.at++;
      }
    }
  }

  /** The text from here to the end of the statement. */
  rest(): string {
    this.peek();
    const start = this.at;
    this.skipStatement();
    return this.slice(start, this.at).replace(/\/\*[^]*?\*\/|[ \t\r]+$/g, "");
  }

  /** Takes the byte that is next and the letters and digits after it, and returns their number. */
  word(): number {
    const { text, at: start } = this;
    let at = start + 1;
    let hash = text[start];
    for (let byte = text[at]; CLASSES[byte] >= Class.Digit; byte = text[++at])
      hash = (Math.imul(hash, HASH_FACTOR) + byte) & HASH_MASK;
    this.at = at;
    const name = this.names.intern(text, start, at, hash);
    if (name === this.spellings.length) this.spellings.push(this.slice(start, at));
    return name;
  }

  /** Takes what a sticky pattern matches next. It must not match a line break. */
  match(pattern: RegExp): string | undefined {
    this.peek();
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.source.characters)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }

  /** One character a byte. */
  slice(start: number, end: number): string {
    return this.source.characters.slice(start, end);
  }

  /** From `start` to here, or one character if that is nothing. */
  spanFrom(start: number): Span {
    let end = this.at;
    while (end > start && CLASSES[this.text[end - 1]] === Class.Blank) end--;
    return { file: this.source.file, start, end: Math.max(end, start + 1) };
  }

  statement(): Span {
    return this.spanFrom(this.start);
  }

  /** A number for the statement being read, which `spanAt` can turn into a place later. */
  get origin(): number {
    return this.source.call === undefined ? this.source.base + this.start : this.source.base;
  }

  spanAt(origin: number): Span | undefined {
    const source = this.files.findLast(({ base }) => base <= origin);
    if (source === undefined || source.call !== undefined) return source?.call;
    const start = origin - source.base;
    return {
      file: source.file,
      start,
      end:
        start +
        source.file.text.toString("latin1", start, source.file.text.indexOf(Char.Newline, start)).trimEnd()
          .length,
    };
  }

  /** Where the expansion that holds `span` was asked for. */
  callOf(span: Span | undefined): Span | undefined {
    return span && this.calls.get(span.file);
  }

  unexpected(wanted: string, advice?: Advice): never {
    const ended = this.atEnd();
    const start = this.at;
    if (!ended && CLASSES[this.text[start]] >= Class.Digit) this.word();
    else if (!ended) this.at++;
    const span = this.spanFrom(start);
    const found = this.text.toString("utf8", start, Math.min(this.at, start + 40)).replace(/\p{Cc}/gu, "?");
    this.at = start;
    fail(span, `expected ${wanted}, found ${ended ? "the end of the line" : `'${found}'`}`, advice);
  }

  private enter(path: string, contents: Uint8Array, call: Span | undefined): void {
    const marked = contents[0] === 0xef && contents[1] === 0xbb && contents[2] === 0xbf;
    const whole = Buffer.from(contents.buffer, contents.byteOffset, contents.length).subarray(marked ? 3 : 0);
    let text = whole.at(-1) === Char.Newline ? whole : Buffer.concat([whole, Buffer.of(Char.Newline)]);
    if (text.includes(Char.Return))
      text = Buffer.from(text.toString("latin1").replace(/\r(?!\n)/g, "\n"), "latin1");
    const last = this.files.at(-1);
    // An expansion within a file shares the origin of the statement that asked for it.
    const nested = call !== undefined && this.depth > 0;
    const base = nested ? this.origin : last === undefined ? 0 : last.base + last.file.text.length;
    this.source = { file: { path, text }, characters: text.toString("latin1"), call, base };
    if (call !== undefined) this.calls.set(this.source.file, call);
    if (!nested) this.files.push(this.source);
    this.text = text;
    this.at = this.start = 0;
  }

  private skipBlockComments(): number {
    const { text } = this;
    while (text[this.at] === Char.Slash && text[this.at + 1] === Char.Star) {
      const end = text.indexOf("*/", this.at + 2, "latin1");
      if (end < 0)
        throw new Runaway(
          { file: this.source.file, start: this.at, end: this.at + 2 },
          "this comment never ends",
        );
      for (this.at = end + 2; CLASSES[text[this.at]] === Class.Blank;) this.at++;
    }
    return text[this.at];
  }
}
