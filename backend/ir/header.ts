/** The lines that open a module: its triple, and the data layout from which every size and offset follows. */
import { fail, type Span } from "../diagnostics.ts";
import type { Scanner } from "./scanner.ts";
import { Token } from "./tokens.ts";

export interface Quoted {
  readonly text: string;
  readonly span: Span;
}

export interface Header {
  triple: Quoted | undefined;
  layout: Quoted | undefined;
}

/** Reads from the start of the file, and leaves the scanner at the first thing after the header. */
export function scanHeader(scanner: Scanner): Header {
  const magic = scanner.text.toString("hex", 0, 4);
  if (magic === "4243c0de" || magic === "dec0170b") {
    scanner.failAt(0, "this is LLVM bitcode; only textual IR is supported", {
      fix: "pass -S with -emit-llvm, or convert the file with llvm-dis",
    });
  }
  if (/^(fffe|feff)/.test(magic)) scanner.failAt(0, "this file is UTF-16", { fix: "save it as UTF-8" });
  // A comment would otherwise swallow the rest of the file.
  const carriageReturn = scanner.text.includes("\n") ? -1 : scanner.text.indexOf("\r");
  if (carriageReturn >= 0) {
    scanner.failAt(carriageReturn, "the lines of this file end in a carriage return alone", {
      fix: "save it with LF or CRLF",
    });
  }
  scanner.seek(magic.startsWith("efbbbf") ? 3 : 0);

  const header: Header = { triple: undefined, layout: undefined };
  for (;;) {
    if (scanner.accept(Token.source_filename)) readSetting(scanner);
    else if (!scanner.accept(Token.target)) return header;
    else if (scanner.accept(Token.triple)) header.triple = readSetting(scanner);
    else if (scanner.accept(Token.datalayout)) header.layout = readSetting(scanner);
    else scanner.unexpected("'triple' or 'datalayout'");
  }
}

export function readQuoted(scanner: Scanner): Quoted {
  const span = { file: scanner.file, start: scanner.start, end: scanner.end };
  return { text: scanner.readString(), span };
}

function readSetting(scanner: Scanner): Quoted {
  scanner.expect(Token.Equals);
  return readQuoted(scanner);
}

export interface TargetShape {
  readonly bigEndian: boolean;
  readonly pointerBits: number;
}

/** What LLVM assumes where a layout is silent. */
const IMPLIED = "e-p:64:64-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";

export class DataLayout implements TargetShape {
  bigEndian = false;
  pointerBits = 64;
  /** In bytes, by the layout's name for a type: `p`, `i32`, `v128`. */
  private readonly alignments = new Map<string, number>();

  /** The layout of a module that states none: everything is aligned to its size. */
  static natural({ bigEndian, pointerBits }: TargetShape): DataLayout {
    return new DataLayout(
      `${bigEndian ? "E" : "e"}-p:${pointerBits}:${pointerBits}-i64:64-i128:128`,
      undefined,
    );
  }

  constructor(text: string, span: Span | undefined) {
    const invalid = (part: string): never =>
      fail(span, `'${part.slice(0, 40)}' is not a valid part of a data layout`);
    for (const part of `${IMPLIED}-${text}`.split("-")) {
      if (part === "e" || part === "E") this.bigEndian = part === "E";
      const [, pointer, name, alignment] = /^(?:p0?:(\d+)|([ifv]\d+)):(\d+)/.exec(part) ?? [];
      const wellFormed = /^([eE]?$|p\d*(:\d+){2,4}$|[ifv]\d+(:\d+){1,2}$|[aAFGmnPS]|p[a-z(])/.test(part);
      if (!wellFormed) invalid(part);
      if (alignment === undefined) continue;
      if (pointer !== undefined) this.pointerBits = Number(pointer);
      const bytes = Number(alignment) / 8;
      const validPointer = this.pointerBits >= 8 && this.pointerBits <= 64;
      if (!validPointer || bytes < 1 || bytes > 4096 || !Number.isInteger(Math.log2(bytes))) invalid(part);
      this.alignments.set(name ?? "p", bytes);
    }
  }

  /** Whether C's `long double` is the x87's, so that the library names its `fp128` functions apart. */
  get hasExtendedFloat(): boolean {
    return this.alignments.has("f80");
  }

  /** The alignment of the type called `name`, which is `bits` wide. */
  alignmentOf(name: string, bits: number): number {
    return this.alignments.get(name) ?? 2 ** Math.max(0, Math.ceil(Math.log2(bits / 8)));
  }

  /** An integer is aligned as the narrowest listed one that holds it, or else as the widest. */
  integerAlignment(bits: number): number {
    const listed = [...this.alignments.keys()]
      .filter((name) => name[0] === "i")
      .map((name) => +name.slice(1));
    const nearest = Math.min(Math.max(...listed), ...listed.filter((width) => width >= bits));
    return this.alignmentOf(`i${nearest}`, nearest);
  }
}
