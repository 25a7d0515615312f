/** Writes a linked program as an ELF executable. */
import { describingSections } from "../object/conventions.ts";
import {
  ABSOLUTE,
  ElfKind,
  FileType,
  formatOf,
  headerSizes,
  SegmentFlag,
  SegmentType,
  type ElfSegment,
  type ElfSymbol,
} from "../object/elf.ts";
import { elfSection, writeElf } from "../object/elf-writer.ts";
import { SectionFlag, SectionType } from "../object/streamer.ts";
import { SymbolWriter } from "../object/symbol-writer.ts";
import { isThreadLocal } from "./layout.ts";
import { PAGE, type Program } from "./link.ts";
import type { OutputSection } from "./program.ts";

export function writeExecutable(program: Program): Uint8Array {
  const { code, sections, header } = program;
  const format = formatOf(code);
  const runs = runsOf(sections);
  const threadLocal = sections.filter(isThreadLocal);
  const sizes = headerSizes(format);
  const offsets = new Map<OutputSection, number>();
  let end = sizes.file + (runs.length + 2) * sizes.segment;
  const segments = runs.map((run, index): ElfSegment => {
    const holdsHeader = index === 0 && header !== undefined;
    const start = holdsHeader ? header : run[0].address;
    // A loader maps whole pages, so an offset and its address must agree within one.
    const offset = holdsHeader ? 0 : end + ((((start - end) % PAGE) + PAGE) % PAGE);
    for (const section of run) offsets.set(section, offset + section.address - start);
    const segment = segmentOf(SegmentType.Load, run, start, offset, PAGE);
    end = offset + segment.fileSize;
    return segment;
  });
  if (threadLocal.length > 0) {
    const [first] = threadLocal;
    segments.push(
      segmentOf(
        SegmentType.ThreadLocal,
        threadLocal,
        first.address,
        offsets.get(first) ?? 0,
        Math.max(...threadLocal.map(({ alignment }) => alignment)),
      ),
    );
  }
  if (header !== undefined)
    segments.push({
      ...segmentOf(SegmentType.Stack, [], 0, 0, 16),
      flags: SegmentFlag.Read | SegmentFlag.Write,
    });

  const indices = new Map(sections.map((section, index) => [section, index + 1]));
  const symbols = program.symbols.map(
    ({ name, address, size, binding, kind, other, section }): ElfSymbol => ({
      name,
      value: kind === ElfKind.ThreadLocal ? address - (threadLocal[0]?.address ?? 0) : address,
      size,
      binding,
      kind,
      other,
      section: (section?.output && indices.get(section.output)) ?? ABSOLUTE,
    }),
  );
  const table = new SymbolWriter(format);
  for (const symbol of symbols) table.add(symbol);
  const written = sections.map((section) => {
    const { name, type, flags, address, size, alignment, bytes } = section;
    return elfSection(name, type, {
      flags,
      address,
      size,
      alignment,
      data: bytes,
      offset: offsets.get(section),
    });
  });
  const head = {
    ...format,
    type: FileType.Executable,
    machine: code.elf.machine,
    flags: program.flags,
    entry: program.entry,
  };
  return writeElf(
    head,
    [...written, ...table.sections(written.length + 1), ...describingSections(code, program.features)],
    segments,
  );
}

/** Sections that one segment can load: neighbours both where they run and where they are stored. */
function runsOf(sections: readonly OutputSection[]): OutputSection[][] {
  const runs: OutputSection[][] = [];
  sections.forEach((section, index) => {
    const last = sections[index - 1];
    const storedAlike =
      section.content === "zeros" ||
      (last?.content !== "zeros" &&
        section.loadAddress - section.address === last?.loadAddress - last?.address);
    if (last?.region === section.region && storedAlike) runs[runs.length - 1].push(section);
    else runs.push([section]);
  });
  return runs.filter((run, index) => index === 0 || run.some(({ size }) => size > 0));
}

function segmentOf(
  type: SegmentType,
  run: readonly OutputSection[],
  start: number,
  offset: number,
  alignment: number,
): ElfSegment {
  const sizeUpTo = (last: OutputSection | undefined): number => (last ? last.address + last.size - start : 0);
  const has = (flag: SectionFlag): boolean => run.some(({ flags }) => flags & flag);
  return {
    type,
    flags:
      SegmentFlag.Read |
      (has(SectionFlag.Write) ? SegmentFlag.Write : 0) |
      (has(SectionFlag.Execute) ? SegmentFlag.Execute : 0),
    offset,
    address: start,
    loadAddress: run.length > 0 ? start + run[0].loadAddress - run[0].address : 0,
    fileSize: sizeUpTo(run.findLast((section) => section.type !== SectionType.Zeros)),
    memorySize: sizeUpTo(run.at(-1)),
    alignment,
  };
}
