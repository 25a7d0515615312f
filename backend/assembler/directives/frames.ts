/** The `.cfi_` directives, which say how to unwind the stack. */
import { fail } from "../../diagnostics.ts";
import { FRAME_DIRECTIVES, isEncoding, OMITTED, type FrameDirective } from "../../object/call-frames.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { Char, Class, CLASSES } from "../scanner.ts";

/** `isInline` says that the text is within a compiled function, which need not have a description to add to. */
export function frameDirectives(assembler: Assembler, isInline: boolean): Directives {
  const { scanner, expressions, object, code } = assembler;
  const { frames } = object;
  // Tables that are meant for a debugging section alone are dropped with that.
  let isWanted = true;

  const register = (): number => {
    const isName = CLASSES[scanner.peek()] !== Class.Digit;
    const start = scanner.at;
    const id = isName && !scanner.atEnd() ? assembler.words.at(scanner.word()).register : -1;
    const number = code.frames?.numbers[id] ?? -1;
    if (id >= 0)
      return number >= 0
        ? number
        : fail(scanner.spanFrom(start), "the spec gives this register no 'dwarf' number");
    scanner.at = start;
    return expressions.within(0, 0xffff);
  };
  const plain = (name: FrameDirective) => (): void => {
    const [a, b] = [...FRAME_DIRECTIVES[name]].map((kind, index) => {
      if (index > 0) scanner.expect(Char.Comma);
      return kind === "r" ? register() : expressions.within(-(2 ** 31), 2 ** 31);
    });
    object.frame(name, a, b);
  };
  const pointer = (role: "personality" | "lsda") => (): void => {
    const encoding = expressions.within(0, 255);
    if (encoding === OMITTED || frames === undefined) return;
    if (!isEncoding(encoding)) fail(scanner.statement(), `the encoding ${encoding} is not supported`);
    scanner.expect(Char.Comma);
    frames.current()[role] = { encoding, symbol: expressions.symbolName() };
  };
  const all: Directives = {
    ...Object.fromEntries(Object.keys(FRAME_DIRECTIVES).map((name) => [name, plain(name as FrameDirective)])),
    startproc() {
      object.frame("startproc");
      if (frames && scanner.match(/simple\b/y) !== undefined) frames.current().simple = true;
    },
    escape() {
      do object.frame("escape", expressions.within(0, 255));
      while (scanner.accept(Char.Comma));
    },
    personality: pointer("personality"),
    lsda: pointer("lsda"),
  };
  const guarded = Object.entries(all).map(([name, read]) => [
    `.cfi_${name}`,
    () =>
      frames && isWanted && (frames.open || !isInline || name === "startproc")
        ? read()
        : scanner.skipStatement(),
  ]);
  return {
    ...Object.fromEntries(guarded),
    ".cfi_sections": () => void (isWanted = scanner.rest().includes(".eh_frame")),
  };
}
