/** Links a static program: resolves symbols, drops what is unused, places the rest, and applies relocations. */
import { fail, nearestMatch, type Diagnostics } from "../diagnostics.ts";
import { asBytes } from "../object/bytes.ts";
import { featuresOf } from "../object/conventions.ts";
import { ElfBinding, TableType } from "../object/elf.ts";
import type { ElfFile } from "../object/elf-reader.ts";
import { MAX_OBJECT_BYTES } from "../object/limits.ts";
import { Padding } from "../object/padding.ts";
import { SectionFlag, SectionType } from "../object/streamer.ts";
import { resolveFeatures } from "../target/features.ts";
import type { MachineCode, Region } from "../target/machine-code.ts";
import { Relocator } from "./apply.ts";
import type { Library } from "./archive.ts";
import { keepUsed } from "./keep.ts";
import { FOLLOWS, gather, isThreadLocal, place, placedName, placedNames } from "./layout.ts";
import { LinkSymbol, State, type InputObject, type InputSection, type OutputSection } from "./program.ts";
import { provideSymbols } from "./provide.ts";
import { Resolver } from "./resolve.ts";
import { trimPadding } from "./trim.ts";
import { loadAddends } from "../object/in-place.ts";

export interface LinkOptions {
  /** By default `_start` or, if there is none, the start of the first object's code. */
  readonly entry?: string;
  /** By default, the spec's. */
  readonly memory?: readonly Region[];
  /** Without a memory map: where the program starts. Without this too, it is laid out for an operating system. */
  readonly base?: number;
  /** Symbols to keep though nothing uses them. */
  readonly keep?: readonly string[];
  readonly keepUnused?: boolean;
  readonly definitions?: ReadonlyMap<string, number>;
}

export interface Program {
  readonly code: MachineCode;
  readonly entry: number;
  readonly flags: number;
  readonly features: Uint8Array;
  readonly regions: readonly Region[];
  /** Whether the regions come from a memory map. */
  readonly mapped: boolean;
  /** The address of the ELF header, if it is loaded with the program. */
  readonly header: number | undefined;
  readonly sections: readonly OutputSection[];
  readonly dropped: readonly InputSection[];
  /** Locals first. */
  readonly symbols: readonly LinkSymbol[];
}

export const PAGE = 0x1000;
const HOSTED_BASE = 0x10000;
/** For the file's header and its program headers. */
const HEADER_ROOM = 0x200;

export function link(
  code: MachineCode,
  inputs: readonly (ElfFile | Library)[],
  options: LinkOptions,
  diagnostics: Diagnostics,
): Program {
  const resolver = new Resolver(code, diagnostics);
  const { objects, globals } = resolver;
  for (const [name, value] of options.definitions ?? [])
    Object.assign(resolver.global(asBytes(name)), { state: State.Defined, value });
  for (const input of inputs) {
    if ("open" in input) resolver.addLibrary(input);
    else resolver.addObject(input);
  }
  const roots = [options.entry ?? "_start", ...(options.keep ?? [])].map((name) =>
    resolver.global(asBytes(name)),
  );
  for (const root of roots) resolver.refer(root, true);
  resolver.fetchMembers();
  const all = [
    ...objects.flatMap(({ sections }) => sections.filter((section) => section !== undefined)),
    ...resolver.allocateCommons(),
  ];
  const definedNames = (): string[] =>
    [...globals.values()].filter(({ state }) => state === State.Defined).map(({ name }) => name);
  for (const { name, state } of roots.slice(options.entry === undefined ? 1 : 0)) {
    if (state !== State.Defined)
      diagnostics.error(undefined, `nothing defines '${name}'`, nearestMatch(name, definedNames()));
  }
  const entry = roots[0].state === State.Defined ? roots[0] : guessEntry(objects, all, diagnostics);
  const flags = mergedFlags(code, objects, diagnostics);
  diagnostics.throwIfFailed();

  const map = options.memory ?? code.memory;
  const placed = placedNames(map);
  keepUsed(
    all,
    [...roots, entry],
    (section) => options.keepUnused === true || placedName(section, placed) !== undefined,
  );
  const kept = all.filter((section) => section.kept);
  for (const section of kept) {
    if (section.table?.type === TableType.RelocationsInPlace)
      section.relocations = loadAddends(code, section.relocations, section.data);
  }
  const recorded = new Set(objects.flatMap(({ file }) => featuresOf(code, file) ?? []));
  const features = resolveFeatures(
    code.features,
    recorded.size > 0 ? { features: [...recorded].join() } : {},
    {},
  );
  const marksPadding = code.relocations.find(({ padding }) => padding)?.number;
  const padding = new Padding(code);
  if (marksPadding !== undefined) for (const object of objects) trimPadding(object, marksPadding, padding);

  const relocator = new Relocator(code, kept, diagnostics);
  const header =
    map.length === 0 && options.base === undefined && code.wordBits >= 32 ? HOSTED_BASE : undefined;
  const regions = map.length > 0 ? map : defaultRegions(code, header, options.base ?? 0);
  const sections = place(
    gather(relocator.table.size > 0 ? [...kept, relocator.table] : kept, placed, entry.section),
    regions,
    PAGE,
    diagnostics,
  );
  diagnostics.throwIfFailed();
  provideSymbols(code, globals, sections, map, header);
  relocator.fillTable(sections.filter(isThreadLocal));
  fill(sections, relocator);
  relocator.reportMissing(definedNames);
  diagnostics.throwIfFailed();

  const locals = objects.flatMap(({ symbols }) =>
    symbols.filter(
      ({ binding, name }) => binding === ElfBinding.Local && name !== "" && !name.startsWith(".L"),
    ),
  );
  const symbols = [...locals, ...globals.values()].filter(
    ({ state, section }) => state === State.Defined && section?.kept !== false,
  );
  const dropped = all.filter((section) => !section.kept && section.size > 0);
  return {
    code,
    entry: entry.address,
    flags,
    features,
    regions,
    mapped: map.length > 0,
    header,
    sections,
    dropped,
    symbols,
  };
}

/** Small programs in assembly often leave `_start` out, or do not make it global. */
function guessEntry(
  objects: readonly InputObject[],
  sections: readonly InputSection[],
  diagnostics: Diagnostics,
): LinkSymbol {
  const local = objects
    .flatMap(({ symbols }) => symbols)
    .find(({ name, state }) => name === "_start" && state === State.Defined);
  if (local !== undefined) return local;
  const section =
    sections.find(({ flags, size }) => flags & SectionFlag.Execute && size > 0) ??
    fail(undefined, "there is no code to link", { fix: "name the entry with --entry" });
  diagnostics.warning(undefined, `nothing defines '_start', so the program starts at ${section.describe(0)}`);
  return Object.assign(new LinkSymbol(""), { section });
}

function defaultRegions({ addressBits }: MachineCode, header: number | undefined, base: number): Region[] {
  const size = 2 ** Math.min(addressBits, 52);
  if (header === undefined)
    return [{ name: "memory", start: base, size: base < 0 ? -base : size - base, holds: [], stores: [] }];
  return [
    {
      name: "text",
      start: header + HEADER_ROOM,
      size: size / 2 - header - HEADER_ROOM,
      holds: ["code", "constants"],
      stores: [],
    },
    { name: "data", start: FOLLOWS, size: size / 2, holds: ["data", "zeros"], stores: [] },
  ];
}

/** Any object may set a flag, except that all with code must agree on those that name an ABI. */
function mergedFlags(
  { elf }: MachineCode,
  objects: readonly InputObject[],
  diagnostics: Diagnostics,
): number {
  const mask = elf.flags.reduce((all, { value, abis }) => (abis.length > 0 ? all | value : all), 0);
  const files = objects
    .filter(({ sections }) =>
      sections.some((section) => section && section.flags & SectionFlag.Execute && section.size > 0),
    )
    .map(({ file }) => file);
  const abiOf = ({ flags }: ElfFile): string =>
    elf.abis.find(
      ({ name }) =>
        elf.flags.reduce((all, { value, abis }) => (abis.includes(name) ? all | value : all), 0) ===
        (flags & mask),
    )?.name ?? "an unknown ABI";
  const odd = files.find(({ flags }) => ((flags ^ files[0].flags) & mask) !== 0);
  if (odd)
    diagnostics.error(
      undefined,
      `${odd.path} follows ${abiOf(odd)}, but ${files[0].path} follows ${abiOf(files[0])}`,
      { fix: "build both for one ABI; 'as' takes --abi" },
    );
  return files.reduce((all, { flags }) => (all | flags) >>> 0, 0);
}

function fill(sections: readonly OutputSection[], relocator: Relocator): void {
  const filled = sections.filter(({ type }) => type !== SectionType.Zeros);
  if (filled.reduce((sum, { size, alignment }) => sum + size + alignment, 0) > MAX_OBJECT_BYTES)
    fail(undefined, `a program may hold at most ${MAX_OBJECT_BYTES >> 20} MB of data`);
  for (const output of filled) {
    output.bytes = new Uint8Array(output.size);
    for (const input of output.inputs) {
      const start = input.address - output.address;
      output.bytes.set(input.data, start);
      relocator.apply(input, output.bytes.subarray(start, start + input.data.length));
    }
  }
}
