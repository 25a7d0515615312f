/** The link map: how full each region is, where everything went, and what was dropped. */
import { readable } from "../object/bytes.ts";
import { ElfKind } from "../object/elf.ts";
import type { Program } from "./link.ts";
import type { InputSection, LinkSymbol } from "./program.ts";

export function writeMap({ code, regions, mapped, sections, symbols, dropped, entry }: Program): string {
  const digits = code.wordBits > 32 ? 16 : 8;
  const hex = (value: number): string =>
    BigInt.asUintN(4 * digits, BigInt(value))
      .toString(16)
      .padStart(digits, "0");
  const row = (address: string, stored: string, size: number | string, text: string): string =>
    `${address.padStart(digits)} ${stored.padStart(digits)} ${String(size).padStart(9)}  ${text}`;
  const nameOf = ({ object, name }: InputSection): string =>
    `${object?.file.path ?? "<linker>"}:(${readable(name)})`;
  const bySection = new Map<InputSection | undefined, LinkSymbol[]>();
  for (const symbol of symbols
    .filter(({ kind, name }) => kind !== ElfKind.File && !name.startsWith("$"))
    .sort((a, b) => a.value - b.value)) {
    if (!bySection.get(symbol.section)?.push(symbol)) bySection.set(symbol.section, [symbol]);
  }
  const symbolRows = (section: InputSection | undefined): string[] =>
    (bySection.get(section) ?? []).map(({ address, size, name }) =>
      row(hex(address), "", size, `    ${readable(name)}`),
    );
  const usage = (mapped ? regions : []).map(({ name, start, size }) => {
    const ends = sections.map((each) =>
      each.region === name
        ? each.address + each.size
        : each.loadRegion === name
          ? each.loadAddress + each.size
          : start,
    );
    const used = ends.reduce((last, end) => Math.max(last, end), start) - start;
    return `Region ${name}: ${hex(start)}, ${used} of ${size} bytes used`;
  });
  const placed = sections.flatMap((output) => [
    row(hex(output.address), hex(output.loadAddress), output.size, readable(output.name)),
    ...output.inputs.flatMap((input) => [
      row(hex(input.address), "", input.size, `  ${nameOf(input)}`),
      ...symbolRows(input),
    ]),
  ]);
  return [
    `Entry: ${hex(entry)}`,
    ...usage,
    "",
    row("Address", "Stored", "Size", "Section, input or symbol"),
    ...placed,
    row("", "", "", "Fixed addresses"),
    ...symbolRows(undefined),
    "",
    "Dropped as unused:",
    ...dropped.map((section) => row("", "", section.size, `  ${nameOf(section)}`)),
    "",
  ].join("\n");
}
