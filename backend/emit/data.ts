/** Emits a module's variables, and the tables and constants that its code comes to need. */
import { ThreadModel, type Global, type Initializer, type Module, type Variable } from "../ir/module.ts";
import { SectionFlag, SectionType, TEXT, type SectionHeading, type Streamer } from "../object/streamer.ts";
import { NO_SYMBOL, type SymbolId } from "../object/symbols.ts";
import type { CompilerTarget } from "../target/compiler.ts";
import { type DataSink, Spreader } from "./spread.ts";

const { Allocate, Write, Merge, Strings, ThreadLocal } = SectionFlag;

function contents(name: string, flags: number): SectionHeading {
  return { name, type: SectionType.Contents, flags };
}

export class ModuleData {
  private readonly pool = new Map<string, { label: SymbolId; bytes: Uint8Array }>();
  private readonly constants = new Map<SymbolId, { size: number; value: bigint }>();
  private readonly tables: { label: SymbolId; entries: readonly SymbolId[] }[] = [];
  private readonly pointerBytes: number;
  private readonly streamer: DataSink;

  constructor(
    private readonly module: Module,
    private readonly target: CompilerTarget,
    private readonly output: Streamer,
  ) {
    this.streamer = target.addressUnit > 1 ? new Spreader(output) : output;
    this.pointerBytes = target.word / 8;
  }

  /** The label of a constant in memory. */
  pooled(size: number, value: bigint): SymbolId {
    const key = `${size} ${value}`;
    let entry = this.pool.get(key);
    if (entry === undefined) {
      const bytes = Uint8Array.from({ length: size }, (_, index) =>
        Number(BigInt.asUintN(8, value >> BigInt(8 * index))),
      );
      entry = {
        label: this.module.symbols.newLabel(),
        bytes: this.target.bigEndian ? bytes.reverse() : bytes,
      };
      this.pool.set(key, entry);
      this.constants.set(entry.label, { size, value });
    }
    return entry.label;
  }

  /** The label of a table of addresses in the current function. */
  jumpTable(entries: readonly SymbolId[]): SymbolId {
    const label = this.module.symbols.newLabel();
    this.tables.push({ label, entries });
    return label;
  }

  constantAt(label: SymbolId): { readonly size: number; readonly value: bigint } | undefined {
    return this.constants.get(label);
  }

  tableAt(label: SymbolId): readonly SymbolId[] | undefined {
    return this.tables.find((table) => table.label === label)?.entries;
  }

  dropTables(): void {
    this.tables.length = 0;
  }

  sectionForCode(global: Global): SectionHeading {
    return this.placed(global, global.section === undefined ? TEXT : { ...TEXT, name: global.section });
  }

  /** Emits the jump tables of a function, but not one whose code was dropped as unreachable. */
  emitTables(owner: Global, isDefined: (label: SymbolId) => boolean): void {
    for (const { label, entries } of this.tables.splice(0)) {
      if (!isDefined(entries[0])) continue;
      this.streamer.section(this.placed({ ...owner, section: undefined }, this.constantSection(true)));
      this.streamer.align(this.pointerBytes);
      this.streamer.label(label);
      for (const entry of entries) this.streamer.address(this.pointerBytes, entry, 0, NO_SYMBOL);
    }
  }

  emitRest(): void {
    const { streamer, module } = this;
    for (const { label, bytes } of this.pool.values()) {
      streamer.section({
        ...contents(`.rodata.cst${bytes.length}`, Allocate | Merge),
        entrySize: bytes.length,
      });
      streamer.align(bytes.length);
      streamer.label(label);
      streamer.bytes(bytes);
    }
    for (const variable of module.variables) this.emitVariable(variable);
    for (const { global, target, offset } of module.aliases) streamer.alias(global.symbol, target, offset);
    for (const initializer of module.initializers) this.emitInitializer(initializer);
  }

  private emitVariable(variable: Variable): void {
    const { streamer } = this;
    const { global, size, contents: bytes, references } = variable;
    this.output.comesFrom(global.span.start);
    if (variable.common && global.threadModel === ThreadModel.None)
      return streamer.common(global.symbol, Math.max(size, 1), global.alignment);
    const heading = this.sectionFor(variable);
    streamer.section(this.placed(global, heading));
    streamer.align(global.alignment);
    streamer.label(global.symbol);
    let at = 0;
    const emitUpTo = (end: number): void => {
      const stated = heading.type === SectionType.Zeros ? at : Math.max(at, Math.min(end, bytes.length));
      if (stated > at) streamer.bytes(bytes.subarray(at, stated));
      if (end > stated) streamer.zeros(end - stated);
    };
    for (const reference of references) {
      emitUpTo(reference.at);
      streamer.address(reference.size, reference.symbol, reference.offset, reference.minus);
      at = reference.at + reference.size;
    }
    emitUpTo(size);
    streamer.endSymbol(global.symbol);
  }

  private sectionFor({
    global,
    size,
    constant,
    unnamedAddress,
    contents: bytes,
    references,
  }: Variable): SectionHeading {
    const isZero = references.length === 0 && bytes.every((byte) => byte === 0);
    const threadLocal = global.threadModel === ThreadModel.None ? 0 : ThreadLocal;
    if (global.section !== undefined)
      return namedSection(
        global.section,
        isZero,
        threadLocal | (constant && references.length === 0 ? 0 : Write),
      );
    if (threadLocal) return namedSection(isZero ? ".tbss" : ".tdata", isZero, Write | threadLocal);
    if (!constant) return namedSection(isZero ? ".bss" : ".data", isZero, Write);
    const firstZero = bytes.includes(0) ? bytes.indexOf(0) : bytes.length;
    if (
      unnamedAddress &&
      references.length === 0 &&
      global.alignment === 1 &&
      global.comdat === undefined &&
      firstZero === size - 1
    ) {
      return { ...contents(".rodata.str1.1", Allocate | Merge | Strings), entrySize: 1 };
    }
    return this.constantSection(references.some(({ minus }) => minus === NO_SYMBOL));
  }

  /** Addresses in position-independent code are written once, when it is loaded. */
  private constantSection(holdsAddresses: boolean): SectionHeading {
    return holdsAddresses && this.module.flags.has("PIC Level")
      ? contents(".data.rel.ro", Allocate | Write)
      : contents(".rodata", Allocate);
  }

  /** What belongs to a COMDAT group gets a section of its own. */
  private placed({ comdat, symbol, section }: Global, heading: SectionHeading): SectionHeading {
    if (comdat === undefined) return heading;
    return {
      ...heading,
      name: section ?? `${heading.name}.${this.module.symbols.info(symbol).name}`,
      group: comdat,
    };
  }

  private emitInitializer({ symbol, priority, atExit }: Initializer): void {
    const name = `${atExit ? ".fini_array" : ".init_array"}${priority === 65535 ? "" : `.${String(priority).padStart(5, "0")}`}`;
    this.streamer.section(namedSection(name, false, Write));
    this.streamer.align(this.pointerBytes);
    this.streamer.address(this.pointerBytes, symbol, 0, NO_SYMBOL);
  }
}

/** Linkers go by a few names, so those decide the section's type. */
function namedSection(name: string, isZero: boolean, flags: number): SectionHeading {
  const kind = /^\.(\w+)/.exec(name)?.[1] ?? "";
  const types: Record<string, SectionType | undefined> = {
    init_array: SectionType.InitArray,
    fini_array: SectionType.FiniArray,
    preinit_array: SectionType.PreinitArray,
    note: SectionType.Note,
  };
  const zeros = isZero && /^[st]?bss$/.test(kind);
  const type = zeros
    ? SectionType.Zeros
    : Object.hasOwn(types, kind)
      ? (types[kind] as SectionType)
      : SectionType.Contents;
  return { name, type, flags: Allocate | flags | (/^(s?data|s?bss|\w+_array)$/.test(kind) ? Write : 0) };
}
