/** The symbols that the linker defines if a program uses them and nothing else does. */
import { SectionType } from "../object/streamer.ts";
import type { MachineCode, Region } from "../target/machine-code.ts";
import { isThreadLocal, threadPointerOf } from "./layout.ts";
import { State, type Content, type LinkSymbol, type OutputSection } from "./program.ts";

/** `header` is the address of the ELF header, if it is loaded. `regions` are those of a user's memory map. */
export function provideSymbols(
  code: MachineCode,
  globals: ReadonlyMap<string, LinkSymbol>,
  outputs: readonly OutputSection[],
  regions: readonly Region[],
  header: number | undefined,
): void {
  const provide = (value: number | undefined, ...names: string[]): void => {
    for (const symbol of names.map((name) => globals.get(name))) {
      if (symbol === undefined || symbol.state >= State.Common || value === undefined) continue;
      symbol.state = State.Defined;
      symbol.value = value;
    }
  };
  const endOf = (output: OutputSection | undefined): number | undefined =>
    output && output.address + output.size;
  const extent = (content: Content, otherwise: number): [start: number, end: number] => {
    const all = outputs.filter((output) => output.content === content);
    const together = all.filter(({ region }) => region === all[0].region);
    return [together[0]?.address ?? otherwise, endOf(together.at(-1)) ?? otherwise];
  };
  const [codeStart, codeEnd] = extent("code", 0);
  const zerosAt = outputs.find(({ content }) => content === "zeros")?.address;
  const [dataStart, dataEnd] = extent(
    "data",
    zerosAt ?? regions.find(({ holds }) => holds.includes("data"))?.start ?? endOf(outputs.at(-1)) ?? 0,
  );
  const [zerosStart, zerosEnd] = extent("zeros", dataEnd);
  provide(header, "__ehdr_start");
  provide(header ?? codeStart, "__executable_start");
  provide(codeEnd, "_etext", "etext", "__etext");
  provide(dataStart, "__data_start");
  provide(dataEnd, "__data_end", "_edata", "edata");
  provide(dataEnd - dataStart, "__data_size");
  provide(outputs.find(({ content }) => content === "data")?.loadAddress ?? dataStart, "__data_source");
  provide(zerosStart, "__bss_start");
  provide(zerosEnd, "__bss_end", "_end", "end", "__heap_start");
  provide(zerosEnd - zerosStart, "__bss_size");
  provide(outputs.find(isThreadLocal)?.address ?? dataStart, "__tls_base");
  provide(threadPointerOf(code, outputs), "__thread_pointer");
  for (const { name, start, size, holds } of regions) {
    provide(start, `__${name}_start`);
    provide(
      start + size,
      `__${name}_end`,
      ...(holds.includes("zeros") || regions.length === 1 ? ["__stack"] : []),
    );
  }
  const named = (name: string): OutputSection | undefined => outputs.find((output) => output.name === name);
  for (const array of ["preinit_array", "init_array", "fini_array"]) {
    provide(named(`.${array}`)?.address ?? dataStart, `__${array}_start`);
    provide(endOf(named(`.${array}`)) ?? dataStart, `__${array}_end`);
  }
  provide(named(".got")?.address ?? dataStart, "_GLOBAL_OFFSET_TABLE_");
  for (const output of outputs.filter(
    ({ name, type }) => !name.startsWith(".") && type !== SectionType.Note,
  )) {
    provide(output.address, `__start_${output.name}`);
    provide(endOf(output), `__stop_${output.name}`);
  }
  for (const { name, section, offset } of code.elf.symbols)
    provide((named(section)?.address ?? dataStart) + offset, name);
}
