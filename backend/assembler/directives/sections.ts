/** Directives that choose the section. */
import { fail } from "../../diagnostics.ts";
import {
  SECTION_FLAG_LETTERS,
  SECTION_TYPE_NAMES,
  SectionFlag,
  SectionType,
  TEXT,
  type SectionHeading,
} from "../../object/streamer.ts";
import type { Assembler, Directives } from "../assembler.ts";
import { Char } from "../scanner.ts";
import { readString } from "../strings.ts";

const DATA = SectionFlag.Allocate | SectionFlag.Write;

/** What a section is unless the source says, by its name up to a dot. */
const USUAL: readonly (readonly [RegExp, SectionType, number])[] = [
  [/^\.(text|init|fini)\b/, SectionType.Contents, TEXT.flags],
  [/^\.s?rodata\b/, SectionType.Contents, SectionFlag.Allocate],
  [/^\.s?data\b/, SectionType.Contents, DATA],
  [/^\.s?bss\b/, SectionType.Zeros, DATA],
  [/^\.tdata\b/, SectionType.Contents, DATA | SectionFlag.ThreadLocal],
  [/^\.tbss\b/, SectionType.Zeros, DATA | SectionFlag.ThreadLocal],
  [/^\.init_array\b/, SectionType.InitArray, DATA],
  [/^\.fini_array\b/, SectionType.FiniArray, DATA],
  [/^\.preinit_array\b/, SectionType.PreinitArray, DATA],
  [/^\.note\b(?!\.GNU-stack)/, SectionType.Note, 0],
];

export class Sections {
  readonly directives: Directives;
  private readonly known = new Map<string, SectionHeading>();
  private readonly stack: (readonly [SectionHeading, SectionHeading | undefined])[] = [];
  private previous: SectionHeading | undefined;

  constructor(private readonly assembler: Assembler) {
    const { scanner, object } = assembler;
    const short = (name: string) => (): void => {
      if (!scanner.atEnd() && assembler.expressions.constant() !== 0n) this.refuseSubsection();
      this.enter(this.usual(name));
    };
    this.directives = {
      ...Object.fromEntries(
        [".text", ".data", ".bss", ".rodata", ".tdata", ".tbss"].map((name) => [name, short(name)]),
      ),
      ".section": () => this.enter(this.readHeading()),
      ".subsection": () => this.refuseSubsection(),
      ".pushsection": () => {
        this.stack.push([object.current.heading, this.previous]);
        this.enter(this.readHeading());
      },
      ".popsection": () => {
        const [heading, previous] =
          this.stack.pop() ?? fail(scanner.statement(), "no .pushsection comes before this");
        object.section(heading);
        this.previous = previous;
      },
      ".previous": () =>
        this.enter(this.previous ?? fail(scanner.statement(), "no other section comes before this")),
    };
  }

  /** Line tables are not made, and the other debugging sections would be wrong without them. */
  get isDropped(): boolean {
    return this.assembler.object.current.heading.name.startsWith(".debug_");
  }

  private enter(heading: SectionHeading): void {
    this.previous = this.assembler.object.current.heading;
    this.assembler.object.section(heading);
  }

  private usual(name: string): SectionHeading {
    const [, type = SectionType.Contents, flags = 0] = USUAL.find(([pattern]) => pattern.test(name)) ?? [];
    return this.known.get(name) ?? { name, type, flags };
  }

  // name ["," flags ["," type ["," entry size] ["," linked symbol] ["," group ["," "comdat"]] ["," "unique" "," n]]]
  private readHeading(): SectionHeading {
    const { scanner, expressions } = this.assembler;
    const name =
      scanner.peek() === Char.Quote
        ? readString(scanner)
        : (scanner.match(/[\w.$+\-\x80-\xff]+/y) ?? scanner.unexpected("a section's name"));
    const usual = this.usual(name);
    if (!scanner.accept(Char.Comma)) return usual;
    const letters = readString(scanner);
    let flags = USUAL.find(([pattern]) => pattern.test(name))?.[2] ?? 0;
    for (const letter of letters.replace(/[Goe]/g, ""))
      flags |=
        SECTION_FLAG_LETTERS.get(letter) ?? fail(scanner.statement(), `unknown section flag '${letter}'`);
    let { type } = usual;
    if (scanner.accept(Char.Comma)) {
      const word = (scanner.match(/[@%"]\w+"?/y) ?? scanner.unexpected("a type such as @progbits")).replace(
        /\W/g,
        "",
      );
      type =
        SECTION_TYPE_NAMES.get(word) ??
        (Number(word) || fail(scanner.statement(), `unknown section type '${word}'`));
    }
    const next = <T>(letter: string, read: () => T): T | undefined =>
      letters.includes(letter) ? (scanner.expect(Char.Comma), read()) : undefined;
    const entrySize = next("M", () => expressions.within(1, 1 << 20));
    next("o", () => expressions.read());
    const group = next("G", () => expressions.symbolName());
    scanner.match(/(, *comdat)? *(, *unique *, *\d+)?/y);
    const heading = { name, type, flags, entrySize, group };
    if (group === undefined && !this.known.has(name)) this.known.set(name, heading);
    return heading;
  }

  private refuseSubsection(): never {
    fail(this.assembler.scanner.statement(), "subsections are not supported", {
      fix: "use a section of its own, such as .text.later",
    });
  }
}
