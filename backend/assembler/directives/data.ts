/** Directives that make data and padding. */
import { fail } from "../../diagnostics.ts";
import { ByteWriter } from "../../object/bytes.ts";
import { MAX_OBJECT_BYTES } from "../../object/limits.ts";
import { NO_SYMBOL } from "../../object/symbols.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { parseNumber } from "../expressions.ts";
import { Char } from "../scanner.ts";
import { readString } from "../strings.ts";
import { readNamedFile } from "./macros.ts";

/** Of zeros that take no room in the file. */
export const MAX_SIZE = 2 ** 40;
const MAX_ALIGNMENT_POWER = 24;
const SIZES = {
  ".byte": 1,
  ".2byte": 2,
  ".short": 2,
  ".hword": 2,
  ".4byte": 4,
  ".long": 4,
  ".int": 4,
  ".8byte": 8,
  ".quad": 8,
};
const FLOAT = /[-+]?(0[fd](?=[-+\d.]))?[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?|nan)/iy;

export function dataDirectives(assembler: Assembler): Directives {
  const { scanner, expressions, object, code } = assembler;
  const out = new ByteWriter(code.bigEndian);
  const flush = (): void => {
    const data = out.contents();
    out.length = 0;
    object.bytes(data);
  };
  /** Debugging sections are dropped, so what goes into them is not read. */
  const list = (item: () => void) => (): void => {
    if (assembler.sections.isDropped) return scanner.skipStatement();
    out.length = 0;
    if (scanner.atEnd()) return;
    do item();
    while (scanner.accept(Char.Comma));
    flush();
  };
  const number = (size: number, value: bigint, start: number): void => {
    if (value !== BigInt.asIntN(8 * size, value) && value !== BigInt.asUintN(8 * size, value)) {
      fail(
        scanner.spanFrom(start),
        `expected a number from ${-(1n << BigInt(8 * size - 1))} to ${(1n << BigInt(8 * size)) - 1n}, found ${value}`,
      );
    }
    out.bigInteger(size, value);
  };
  const integers = (size: number): (() => void) =>
    list(() => {
      scanner.peek();
      const start = scanner.at;
      if (
        expressions.quick() &&
        expressions.symbol === NO_SYMBOL &&
        expressions.offset >= 0 &&
        expressions.offset < 256 ** size
      )
        return out.integer(size, expressions.offset);
      scanner.at = start;
      // The expression may name the current place.
      if (out.length > 0) flush();
      const value = expressions.read();
      if (value.symbol === NO_SYMBOL) number(size, expressions.numberOf(value, start), start);
      else object.address(size, value.symbol, assembler.addendOf(value, start), value.minus);
    });
  const floats = (size: number): (() => void) =>
    list(() => {
      const text = (scanner.match(FLOAT) ?? scanner.unexpected("a decimal number"))
        .toLowerCase()
        .replace(/^([-+]?)0[fd]/, "$1");
      const view = new DataView(new ArrayBuffer(size));
      view[size === 4 ? "setFloat32" : "setFloat64"](
        0,
        Number(text.replace(/inf\w*/, "Infinity")),
        !code.bigEndian,
      );
      out.append(new Uint8Array(view.buffer));
    });
  const strings = (terminator: string): (() => void) =>
    list(() => {
      do out.text(readString(scanner) + terminator);
      while (scanner.peek() === Char.Quote);
    });
  const optional = (min: number, max: number, otherwise: number): number =>
    scanner.accept(Char.Comma) && scanner.peek() !== Char.Comma ? expressions.within(min, max) : otherwise;
  const space = (): void => {
    if (assembler.sections.isDropped) return scanner.skipStatement();
    repeat(assembler, expressions.within(0, MAX_SIZE), Uint8Array.of(optional(-128, 255, 0)));
  };
  const align = (inBytes: boolean) => (): void => {
    const bytes = inBytes ? readAlignment(assembler) : 2 ** expressions.within(0, MAX_ALIGNMENT_POWER);
    const fill = optional(0, 255, -1);
    object.align(bytes, fill, optional(0, MAX_SIZE, 0) || bytes);
  };
  const sizes = [
    ...Object.entries(SIZES),
    [".word", Math.min(4, Math.ceil(code.wordBits / 8))] as const,
    ...code.dialect.data,
  ];
  return {
    ...Object.fromEntries(sizes.map(([name, size]) => [name, integers(size)])),
    ".octa": list(() => {
      const start = scanner.at;
      const literal = parseNumber(scanner.match(/\w{17,}/y) ?? "");
      if (literal === undefined) scanner.at = start;
      number(16, literal ?? expressions.constant(), start);
    }),
    ".uleb128": list(() => out.leb128(BigInt.asUintN(64, expressions.constant()), false)),
    ".sleb128": list(() => out.leb128(expressions.constant(), true)),
    ".float": floats(4),
    ".single": floats(4),
    ".double": floats(8),
    ".ascii": strings(""),
    ".asciz": strings("\0"),
    ".string": strings("\0"),
    ".zero": space,
    ".space": space,
    ".skip": space,
    ".fill": () => {
      const count = expressions.within(0, MAX_SIZE);
      const size = optional(0, 8, 1);
      out.length = 0;
      const start = scanner.at;
      if (size > 0) number(size, scanner.accept(Char.Comma) ? expressions.constant() : 0n, start);
      else scanner.skipStatement();
      repeat(assembler, count, out.contents());
    },
    ".org": () => advanceTo(assembler),
    ".incbin": () => {
      const { contents } = readNamedFile(assembler);
      const skip = optional(0, contents.length, 0);
      object.bytes(contents.subarray(skip, skip + optional(0, contents.length - skip, contents.length)));
    },
    ".p2align": align(false),
    ".balign": align(true),
    ".align": align(code.dialect.alignsInBytes),
  };
}

export function readAlignment({ scanner, expressions }: Assembler): number {
  scanner.peek();
  const start = scanner.at;
  const bytes = expressions.within(0, 2 ** MAX_ALIGNMENT_POWER) || 1;
  return (bytes & (bytes - 1)) === 0
    ? bytes
    : fail(scanner.spanFrom(start), `${bytes} is not a power of two`);
}

/** Reads an offset or a label in the current section, and pads up to it. */
export function advanceTo(assembler: Assembler): void {
  const { scanner, expressions, values } = assembler;
  const target = expressions.read();
  const [here, span] = [values.here(), scanner.statement()];
  const gap =
    target.symbol !== NO_SYMBOL && target.minus === NO_SYMBOL
      ? values.constant(values.simplified({ ...target, minus: here }), span)
      : values.constant(target, span) - values.offsetOf(here, span);
  if (gap < 0n) fail(span, `this would go back by ${-gap} bytes`);
  repeat(
    assembler,
    Number(gap),
    Uint8Array.of(scanner.accept(Char.Comma) ? expressions.within(-128, 255) : 0),
  );
}

function repeat({ object, scanner }: Assembler, count: number, pattern: Uint8Array): void {
  const size = count * pattern.length;
  if (pattern.every((byte) => byte === 0) && size <= MAX_SIZE) return object.zeros(size);
  if (size > MAX_OBJECT_BYTES)
    fail(scanner.statement(), `an object may hold at most ${MAX_OBJECT_BYTES >> 20} MB of data`);
  object.bytes(Buffer.alloc(size, pattern));
}
