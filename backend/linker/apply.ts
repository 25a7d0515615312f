/** Applies the spec's relocations, and keeps the table of addresses that some of them go through. */
import { fail, nearestMatch, type Diagnostics } from "../diagnostics.ts";
import { readable, storeInteger } from "../object/bytes.ts";
import { ElfKind } from "../object/elf.ts";
import type { ElfRelocation } from "../object/elf-reader.ts";
import { extentOf, relocate } from "../object/relocate.ts";
import { SectionFlag, SectionType } from "../object/streamer.ts";
import type { MachineCode, RelocationKind, Via } from "../target/machine-code.ts";
import { UNWIND_TABLES } from "../object/call-frames.ts";
import { threadPointerOf } from "./layout.ts";
import { type InputObject, InputSection, type LinkSymbol, type OutputSection, State } from "./program.ts";

const MAX_REPORTED = 20;
const MAX_PLACES = 3;
/** A static program is the only module that has thread-local storage. */
const MODULE = 1;

export class Relocator {
  /** The global offset table. */
  readonly table: InputSection;
  private readonly kinds: ReadonlyMap<number, RelocationKind>;
  private readonly entries = new Map<Via, Map<LinkSymbol, number>>([
    ["got", new Map()],
    ["initial-exec", new Map()],
    ["dynamic-tls", new Map()],
  ]);
  private readonly missing = new Map<LinkSymbol, string[]>();
  /** For each section, the relocations that may be the first of a pair, by offset. */
  private readonly firsts = new Map<InputSection, Map<number, ElfRelocation>>();
  private readonly word: number;
  private threadPointer = 0;
  private problems = 0;

  /** Makes room in the table for what the relocations of `sections` need. */
  constructor(
    private readonly code: MachineCode,
    sections: readonly InputSection[],
    private readonly diagnostics: Diagnostics,
  ) {
    this.kinds = new Map(code.relocations.map((kind) => [kind.number, kind]));
    this.word = (code.wordBits + 7) >> 3;
    let size = 0;
    for (const section of sections) {
      for (const relocation of section.relocations) {
        const { via } = this.kindOf(section, relocation);
        const entries = via === "symbol" ? undefined : this.entries.get(via);
        const symbol = (section.object as InputObject).symbols[relocation.symbol];
        if (entries === undefined || entries.has(symbol)) continue;
        entries.set(symbol, size);
        size += via === "dynamic-tls" ? 2 * this.word : this.word;
      }
    }
    const flags = SectionFlag.Allocate | SectionFlag.Write;
    this.table = new InputSection(undefined, {
      name: ".got",
      type: SectionType.Contents,
      flags,
      data: new Uint8Array(size),
      size,
      alignment: 1 << Math.ceil(Math.log2(this.word)),
    });
  }

  /** Call it once every address is known. `threadLocal` are the sections of thread-local storage. */
  fillTable(threadLocal: readonly OutputSection[]): void {
    const { code, word } = this;
    this.threadPointer = threadPointerOf(code, threadLocal) ?? 0;
    const bias = this.threadPointer - (threadLocal[0]?.address ?? 0);
    for (const [via, entries] of this.entries) {
      for (const [symbol, at] of entries) {
        const offset = this.threadOffset(symbol);
        const values =
          via === "got"
            ? [symbol.address]
            : via === "initial-exec"
              ? [offset]
              : [MODULE, offset + bias - code.elf.dynamicTlsBias];
        values.forEach((value, index) =>
          storeInteger(this.table.data, at + index * word, word, value, code.bigEndian),
        );
      }
    }
  }

  /** `bytes` is the section's part of the output. */
  apply(section: InputSection, bytes: Uint8Array): void {
    const { object, relocations } = section;
    if (object === undefined) return;
    for (const relocation of relocations) {
      const kind = this.kindOf(section, relocation);
      const { offset } = relocation;
      if (kind.patches.length === 0) continue;
      if (offset < 0 || offset + extentOf(kind) > bytes.length)
        object.file.damaged("a relocation lies outside its section");
      let [source, sourceSection] = [relocation, section];
      if (kind.via === "pair") {
        const label: LinkSymbol = object.symbols[relocation.symbol];
        const first =
          label.object === object &&
          label.section &&
          this.pairedAt(label.section, label.value + relocation.addend);
        if (!first || !label.section) {
          this.report(
            section,
            offset,
            `${kind.name} needs a relative relocation at its label, and there is none`,
          );
          continue;
        }
        [source, sourceSection] = [first, label.section];
      }
      const symbol = object.symbols[source.symbol];
      if (!this.isUsable(symbol, section, offset)) {
        // An unwinder passes over an entry whose address is zero.
        if (kind.relative && section.name === UNWIND_TABLES) bytes.fill(0, offset, offset + extentOf(kind));
        continue;
      }
      const P = sourceSection.address + source.offset;
      // A branch to a weak symbol that nothing defines is never taken, and could not reach zero.
      const S =
        symbol.state < State.Common && kind.patches[0].kind?.relative
          ? P
          : this.targetOf(symbol, this.kindOf(section, source).via) + source.addend;
      const problem = relocate(this.code, kind, bytes, offset, S, P);
      if (problem !== undefined) this.report(section, offset, `cannot reach '${nameOf(symbol)}': ${problem}`);
    }
  }

  reportMissing(defined: () => Iterable<string>): void {
    for (const [{ name }, places] of [...this.missing].slice(0, MAX_REPORTED)) {
      this.diagnostics.error(undefined, `nothing defines '${readable(name)}'`, {
        notes: places.map((place) => ({ text: `used at ${place}` })),
        ...nearestMatch(name, defined()),
      });
    }
    const more = Math.max(0, this.missing.size - MAX_REPORTED) + Math.max(0, this.problems - MAX_REPORTED);
    if (more > 0) this.diagnostics.error(undefined, `and ${more} more`);
  }

  private pairedAt(section: InputSection, offset: number): ElfRelocation | undefined {
    let firsts = this.firsts.get(section);
    if (firsts === undefined) {
      this.firsts.set(section, (firsts = new Map()));
      for (const relocation of section.relocations) {
        const { relative, via } = this.kindOf(section, relocation);
        if (relative && via !== "pair") firsts.set(relocation.offset, relocation);
      }
    }
    return firsts.get(offset);
  }

  private isUsable(symbol: LinkSymbol, section: InputSection, offset: number): boolean {
    if (symbol.state < State.Common && symbol.required) {
      const places = this.missing.get(symbol) ?? [];
      if (places.length < MAX_PLACES && this.missing.size <= MAX_REPORTED)
        places.push(section.describe(offset));
      this.missing.set(symbol, places);
      return false;
    }
    if (symbol.kind === ElfKind.Indirect)
      this.report(section, offset, `'${nameOf(symbol)}' is an indirect function, which is not supported`);
    if (symbol.state !== State.Discarded && symbol.section?.kept !== false) return true;
    // Tables about functions may outlive them.
    if (section.name !== UNWIND_TABLES && !section.name.startsWith(".gcc_except_table"))
      this.report(section, offset, `'${nameOf(symbol)}' is in a section that is not loaded`);
    return false;
  }

  private targetOf(symbol: LinkSymbol, via: Via): number {
    if (via === "symbol") return symbol.address;
    return via === "local-exec"
      ? this.threadOffset(symbol)
      : this.table.address + (this.entries.get(via)?.get(symbol) ?? 0);
  }

  private threadOffset({ section, address }: LinkSymbol): number {
    return section === undefined ? address : address - this.threadPointer;
  }

  private kindOf(section: InputSection, { type, offset }: ElfRelocation): RelocationKind {
    return (
      this.kinds.get(type) ??
      fail(undefined, `${section.describe(offset)}: ${this.code.name} has no relocation number ${type}`, {
        fix: "add it to the spec's relocations",
      })
    );
  }

  private report(section: InputSection, offset: number, message: string): void {
    if (this.problems++ < MAX_REPORTED)
      this.diagnostics.error(undefined, `${section.describe(offset)}: ${message}`);
  }
}

function nameOf({ name, section }: LinkSymbol): string {
  return readable(name || (section?.name ?? "a fixed address"));
}
