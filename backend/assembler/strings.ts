/** String and character literals, with C's escapes. */
import { fail } from "../diagnostics.ts";
import { Char, type Scanner } from "./scanner.ts";

const ESCAPES: Readonly<Record<string, number>> = {
  a: 7,
  b: 8,
  t: 9,
  n: 10,
  v: 11,
  f: 12,
  r: 13,
  e: 27,
  '"': 34,
  "'": 39,
  "\\": 92,
};

/** One character a byte. */
export function readString(scanner: Scanner): string {
  if (scanner.peek() !== Char.Quote) scanner.unexpected("a string in double quotes");
  const { text } = scanner;
  const start = scanner.at++;
  let result = "";
  for (;;) {
    const from = scanner.at;
    let byte = text[from];
    while (byte !== Char.Quote && byte !== Char.Backslash && byte !== Char.Newline) byte = text[++scanner.at];
    if (scanner.at > from) result += scanner.slice(from, scanner.at);
    if (byte === Char.Newline) fail(scanner.spanFrom(start), "this string does not end on its line");
    if (byte === Char.Quote) break;
    result += String.fromCharCode(readCharacter(scanner));
  }
  scanner.at++;
  return result;
}

/** Takes one byte, or one escape. */
export function readCharacter(scanner: Scanner): number {
  const { text } = scanner;
  const start = scanner.at;
  if (text[start] === Char.Newline) scanner.unexpected("a character");
  if (text[scanner.at++] !== Char.Backslash) return text[start];
  let value = 0;
  if ((text[scanner.at] & ~7) === Char.Zero) {
    while (scanner.at <= start + 3 && (text[scanner.at] & ~7) === Char.Zero)
      value = 8 * value + (text[scanner.at++] & 7);
  } else {
    const [escape = ""] = /^(x[\da-f]+|.)/i.exec(scanner.slice(scanner.at, scanner.at + 16)) ?? [];
    scanner.at += escape.length;
    value =
      escape.length > 1
        ? parseInt(escape.slice(1), 16)
        : (ESCAPES[escape] ?? fail(scanner.spanFrom(start), "unknown escape"));
  }
  return value <= 255 ? value : fail(scanner.spanFrom(start), `${value} does not fit in a byte`);
}
