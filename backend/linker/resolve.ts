/**
 * Loads objects and resolves their symbols. An archive's member is loaded when a symbol that it defines is needed,
 * wherever the archive stands among the inputs.
 */
import { fail, type Diagnostics } from "../diagnostics.ts";
import { readable } from "../object/bytes.ts";
import { requireMadeFor } from "../object/conventions.ts";
import {
  ABSOLUTE,
  COMDAT,
  COMMON,
  ElfBinding,
  ElfKind,
  FileType,
  holdsRelocations,
  TableType,
  UNDEFINED,
  type ElfSymbol,
} from "../object/elf.ts";
import type { ElfFile } from "../object/elf-reader.ts";
import { SectionFlag, SectionType } from "../object/streamer.ts";
import type { MachineCode } from "../target/machine-code.ts";
import type { Library } from "./archive.ts";
import { InputObject, InputSection, LinkSymbol, State } from "./program.ts";

export class Resolver {
  readonly objects: InputObject[] = [];
  readonly globals = new Map<string, LinkSymbol>();
  private readonly groups = new Set<string>();
  /** Members wait here, so that a long chain of them does not deepen the stack. */
  private readonly wanted: LinkSymbol[] = [];

  constructor(
    private readonly code: MachineCode,
    private readonly diagnostics: Diagnostics,
  ) {}

  addObject(file: ElfFile): void {
    this.checkFormat(file);
    const object = new InputObject(file);
    this.objects.push(object);
    const entries = file.symbols();
    const repeated = this.repeatedMembers(file, entries);
    file.sections.forEach((header, index) => {
      const wanted = (header.flags & SectionFlag.Allocate) !== 0 && !repeated.has(index);
      object.sections.push(wanted ? new InputSection(object, header) : undefined);
    });
    for (const header of file.sections) {
      const target = holdsRelocations(header) ? object.sections[header.info] : undefined;
      if (target === undefined) continue;
      if (header.type === TableType.RelocationsInPlace && !this.code.elf.inPlace)
        fail(undefined, `${file.path} has relocations without addends, which ${this.code.name} does not use`);
      target.table = header;
    }
    for (const entry of entries) {
      const symbol =
        entry.binding === ElfBinding.Local ? new LinkSymbol(entry.name) : this.global(entry.name);
      object.symbols.push(symbol);
      const isDropped = entry.section > 0 && object.sections[entry.section] === undefined;
      if (entry.binding !== ElfBinding.Local && (entry.section === UNDEFINED || isDropped))
        this.refer(symbol, entry.binding !== ElfBinding.Weak);
      else if (isDropped) symbol.state = State.Discarded;
      else this.define(symbol, entry, object);
    }
  }

  addLibrary(library: Library): void {
    const loaded = new Set<number>();
    library.index((name, offset) => {
      const symbol = this.global(name);
      if (symbol.state !== State.Undefined) return;
      symbol.state = State.Offered;
      symbol.fetch = () => loaded.size < loaded.add(offset).size && this.addObject(library.open(offset));
      if (symbol.required) this.wanted.push(symbol);
    });
  }

  global(name: string): LinkSymbol {
    let symbol = this.globals.get(name);
    if (symbol === undefined) this.globals.set(name, (symbol = new LinkSymbol(name)));
    return symbol;
  }

  refer(symbol: LinkSymbol, strongly: boolean): void {
    if (strongly && !symbol.required && symbol.state === State.Offered) this.wanted.push(symbol);
    symbol.required ||= strongly;
  }

  /** Loads the members that are needed, and those that they need. */
  fetchMembers(): void {
    for (const symbol of this.wanted) if (symbol.state === State.Offered) symbol.fetch?.();
    this.wanted.length = 0;
  }

  /** Gives each common symbol a section of zeros, and returns those. */
  allocateCommons(): InputSection[] {
    return [...this.globals.values()]
      .filter(({ state }) => state === State.Common)
      .map((symbol) => {
        const flags = SectionFlag.Allocate | SectionFlag.Write;
        const header = {
          name: ".bss",
          type: SectionType.Zeros,
          flags,
          data: new Uint8Array(0),
          size: symbol.size,
          alignment: symbol.value || 1,
        };
        symbol.state = State.Defined;
        symbol.value = 0;
        return (symbol.section = new InputSection(symbol.object, header));
      });
  }

  private define(symbol: LinkSymbol, entry: ElfSymbol, object: InputObject): void {
    const isCommon = entry.section === COMMON;
    if (isCommon && (entry.size < 0 || entry.value < 0))
      object.file.damaged("a common symbol has an impossible size");
    if (isCommon && symbol.state === State.Common) {
      symbol.size = Math.max(symbol.size, entry.size);
      symbol.value = Math.max(symbol.value, entry.value);
      return;
    }
    if (symbol.state >= State.Common && entry.binding === ElfBinding.Weak) return;
    const section = entry.section === ABSOLUTE || isCommon ? undefined : object.sections[entry.section];
    if (symbol.state === State.Defined && symbol.binding !== ElfBinding.Weak) {
      // What the command line defines has no object, and wins.
      if (
        isCommon ||
        symbol.object === undefined ||
        (!section && !symbol.section && symbol.value === entry.value)
      )
        return;
      const places = [
        symbol.section?.describe(symbol.value) ?? symbol.object.file.path,
        section?.describe(entry.value) ?? object.file.path,
      ];
      return this.diagnostics.error(undefined, `'${readable(symbol.name)}' is defined twice`, {
        notes: places.map((place) => ({ text: `defined at ${place.replace(/\) in .*/, ")")}` })),
      });
    }
    symbol.state = isCommon ? State.Common : State.Defined;
    symbol.binding = entry.binding;
    symbol.kind = entry.kind;
    symbol.other = entry.other;
    symbol.section = section;
    symbol.value = entry.value;
    symbol.size = entry.size;
    symbol.object = object;
  }

  /** The sections of COMDAT groups that an earlier object has supplied. */
  private repeatedMembers(file: ElfFile, entries: readonly ElfSymbol[]): Set<number> {
    const repeated = new Set<number>();
    for (const header of file.sections) {
      if (header.type !== TableType.Group) continue;
      const [flags, ...members] = file.quadsOf(header);
      const entry = entries[header.info] ?? file.damaged("a group has no signature");
      const signature = entry.kind === ElfKind.Section ? file.sections[entry.section]?.name : entry.name;
      if ((flags & COMDAT) === 0) continue;
      if (this.groups.has(signature)) for (const member of members) repeated.add(member);
      this.groups.add(signature);
    }
    return repeated;
  }

  private checkFormat(file: ElfFile): void {
    if (file.type !== FileType.Relocatable)
      fail(
        undefined,
        `${file.path} is ${file.type === FileType.Shared ? "a shared library, and only static programs can be linked" : "not an object file"}`,
      );
    requireMadeFor(this.code, file);
  }
}
