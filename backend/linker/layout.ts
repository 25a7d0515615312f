/** Gathers input sections into output sections, and gives them addresses in the regions of a memory map. */
import { fail, type Diagnostics } from "../diagnostics.ts";
import { alignUp, readable } from "../object/bytes.ts";
import { showAddress } from "../object/relocate.ts";
import { SectionFlag, SectionType } from "../object/streamer.ts";
import type { MachineCode, Region } from "../target/machine-code.ts";
import { UNWIND_TABLES } from "../object/call-frames.ts";
import type { Content, InputSection, OutputSection } from "./program.ts";

export const CONTENTS: readonly Content[] = ["code", "constants", "data", "zeros"];

/** The start of a region that follows the one before it, on a new page. */
export const FOLLOWS = -1;

const GATHERED =
  /^\.(?:s(?=data|bss|rodata))?(text|rodata|data|bss|tdata|tbss|init_array|fini_array|gcc_except_table)(?:\.|$)/;
/** Within one kind of content these come first, in this order. */
const ORDER = [
  ".text",
  ".rodata",
  ".tdata",
  ".tbss",
  ".preinit_array",
  ".init_array",
  ".fini_array",
  ".got",
  ".data",
  ".bss",
];
const THREAD_WORD_BYTES = 8;
const KEPT_FLAGS = SectionFlag.Allocate | SectionFlag.Write | SectionFlag.Execute | SectionFlag.ThreadLocal;

/** The name by which a memory map places a section, if it does. */
export function placedName({ name }: InputSection, placed: readonly string[]): string | undefined {
  return placed.find((each) => name === each || name.startsWith(`${each}.`));
}

/** The names of sections that a memory map gives, the longest first. */
export function placedNames(regions: readonly Region[]): string[] {
  return regions
    .flatMap(({ holds }) => holds.filter((each) => each.startsWith(".")))
    .sort((a, b) => b.length - a.length);
}

/** In order of content. The section `first`, which holds the entry, leads the code, as an image starts there. */
export function gather(
  sections: readonly InputSection[],
  placed: readonly string[],
  first: InputSection | undefined,
): OutputSection[] {
  const groups = new Map<string, InputSection[]>();
  for (const section of sections) {
    const family = GATHERED.exec(section.name)?.[1];
    const name = placedName(section, placed) ?? (family ? `.${family}` : section.name);
    if (!groups.get(name)?.push(section)) groups.set(name, [section]);
  }
  const priority = (section: InputSection): number =>
    section === first ? -1 : Number(/_array\.(\d+)$/.exec(section.name)?.[1] ?? 1 << 16);
  const outputs = [...groups].map(([name, inputs]) =>
    outputSection(
      name,
      inputs.sort((a, b) => priority(a) - priority(b)),
    ),
  );
  const rank = (output: OutputSection): number =>
    output === first?.output ? -1 : ORDER.includes(output.name) ? ORDER.indexOf(output.name) : ORDER.length;
  return outputs.sort(
    (a, b) => CONTENTS.indexOf(a.content) - CONTENTS.indexOf(b.content) || rank(a) - rank(b),
  );
}

function outputSection(name: string, inputs: readonly InputSection[]): OutputSection {
  const flags = inputs.reduce((all, input) => all | input.flags, 0) & KEPT_FLAGS;
  const type = inputs.find((input) => input.type !== SectionType.Zeros)?.type ?? SectionType.Zeros;
  let content: Content =
    flags & SectionFlag.Execute ? "code" : flags & SectionFlag.Write ? "data" : "constants";
  if (type === SectionType.Zeros && !(flags & SectionFlag.ThreadLocal)) content = "zeros";
  // Four zero bytes between unwind tables would end them.
  if (name === UNWIND_TABLES) for (const input of inputs) input.alignment = 4;
  const alignment = inputs.reduce((most, input) => Math.max(most, input.alignment), 1);
  const output = {
    name,
    content,
    type,
    flags,
    alignment,
    inputs,
    size: 0,
    address: 0,
    loadAddress: 0,
    region: "",
    loadRegion: "",
    bytes: new Uint8Array(0),
  };
  for (const input of inputs) {
    input.output = output;
    input.address = alignUp(output.size, input.alignment);
    output.size = input.address + input.size;
  }
  return output;
}

export function isThreadLocal({ flags }: OutputSection): boolean {
  return (flags & SectionFlag.ThreadLocal) !== 0;
}

/** Where the thread pointer would be if the image of thread-local storage were used in place; undefined without one. */
export function threadPointerOf(code: MachineCode, outputs: readonly OutputSection[]): number | undefined {
  const block = outputs.filter(isThreadLocal);
  const [first, last] = [block[0], block.at(-1)];
  if (last === undefined) return undefined;
  const bias = code.elf.threadPointerBias;
  if (bias !== "end") return first.address + bias;
  return alignUp(last.address + last.size, Math.max(...block.map(({ alignment }) => alignment)));
}

/** Gives every section its addresses, and returns them in the order that they are placed. */
export function place(
  outputs: readonly OutputSection[],
  regions: readonly Region[],
  page: number,
  diagnostics: Diagnostics,
): OutputSection[] {
  const threadAlignment = Math.max(1, ...outputs.filter(isThreadLocal).map(({ alignment }) => alignment));
  const lastThreadLocal = outputs.findLast(isThreadLocal);
  const named = (list: "holds" | "stores"): string[] => regions.flatMap((region) => region[list]);
  const listed = (
    region: Region,
    list: "holds" | "stores",
    among: readonly OutputSection[],
  ): OutputSection[] =>
    region[list].flatMap((each) =>
      among.filter(({ name, content }) => each === (named(list).includes(name) ? name : content)),
    );
  const placed: OutputSection[] = [];
  const ends = new Map<Region, { start: number; end: number }>();
  let end = 0;
  for (const region of regions) {
    const start = (end = region.start === FOLLOWS ? alignUp(end, page) : region.start);
    const own = listed(region, "holds", outputs);
    const rest = regions.length === 1 ? outputs.filter((output) => !own.includes(output)) : [];
    for (const output of [...own, ...rest]) {
      const opensBlock = isThreadLocal(output) && !placed.some(isThreadLocal);
      output.address = output.loadAddress = alignUp(end, opensBlock ? threadAlignment : output.alignment);
      output.region = output.loadRegion = region.name;
      for (const input of output.inputs) input.address += output.address;
      end = output.address + output.size;
      // A thread pointer at the end of the block points to a word of its own.
      if (output === lastThreadLocal) end = alignUp(end, threadAlignment) + THREAD_WORD_BYTES;
      placed.push(output);
    }
    ends.set(region, { start, end });
  }
  for (const output of outputs.filter((each) => each.region === "" && each.size > 0)) {
    fail(undefined, `no region of memory holds ${readable(output.name)}`, {
      fix: `add '${output.content}' to what one of them holds`,
    });
  }
  for (const [region, extent] of ends) {
    let previous: OutputSection | undefined;
    for (const output of listed(region, "stores", placed).filter(
      (each) => each.region !== region.name && each.content !== "zeros",
    )) {
      // Neighbours keep their distance, so that one loop copies them all.
      const follows = previous?.region === output.region && previous.address <= output.address;
      output.loadAddress =
        previous && follows
          ? previous.loadAddress + output.address - previous.address
          : alignUp(extent.end, output.alignment);
      output.loadRegion = region.name;
      extent.end = output.loadAddress + output.size;
      previous = output;
    }
    const excess = extent.end - extent.start - region.size;
    if (excess <= 0) continue;
    const limit = extent.start + region.size;
    const inputs = placed.flatMap((output) => output.inputs.map((input) => ({ input, output })));
    const culprit = inputs.find(({ input, output }) =>
      output.region === region.name
        ? input.address + input.size > limit
        : output.loadRegion === region.name &&
          input.address - output.address + output.loadAddress + input.size > limit,
    );
    diagnostics.error(
      undefined,
      `the program overflows the region '${region.name}' by ${excess} bytes; it ends at ${showAddress(limit)}`,
      {
        notes: culprit ? [{ text: `the first part that does not fit is ${culprit.input.describe(0)}` }] : [],
      },
    );
  }
  return placed;
}
