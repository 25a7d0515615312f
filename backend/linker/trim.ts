/**
 * An assembler that expects the linker to shorten code pads for the worst case, and marks the padding with a
 * relocation. This cuts such padding down to what aligns the code after it.
 */
import { alignUp, ByteWriter } from "../object/bytes.ts";
import type { Padding } from "../object/padding.ts";
import type { InputObject, InputSection } from "./program.ts";

/** `type` is the number of the relocation that marks padding. */
export function trimPadding(object: InputObject, type: number, padding: Padding): void {
  const moves = new Map<InputSection | undefined, (offset: number) => number>();
  for (const section of object.sections) {
    if (section?.relocations.some((relocation) => relocation.type === type))
      moves.set(section, trim(object, section, type, padding));
  }
  if (moves.size === 0) return;
  for (const symbol of new Set(object.symbols)) {
    const moved = moves.get(symbol.section);
    if (moved !== undefined)
      [symbol.value, symbol.size] = [
        moved(symbol.value),
        moved(symbol.value + symbol.size) - moved(symbol.value),
      ];
  }
}

/** Returns the way from an old offset to its new one. */
function trim(
  { file }: InputObject,
  section: InputSection,
  type: number,
  padding: Padding,
): (offset: number) => number {
  const out = new ByteWriter(false, section.size);
  /** Where each padding ended, and how much had been cut by then. */
  const cuts: { end: number; removed: number }[] = [];
  let from = 0;
  for (const { offset, addend } of section.relocations
    .filter((relocation) => relocation.type === type)
    .sort((a, b) => a.offset - b.offset)) {
    if (offset < from || addend < 0 || offset + addend > section.data.length)
      file.damaged("padding lies outside its section");
    const alignment = 1 << (32 - Math.clz32(addend));
    out.append(section.data.subarray(from, offset));
    const start = out.extend(Math.min(addend, alignUp(out.length, alignment) - out.length));
    padding.fill(out.bytes, start, out.length);
    from = offset + addend;
    cuts.push({ end: from, removed: from - out.length });
    section.alignment = Math.max(section.alignment, alignment);
  }
  out.append(section.data.subarray(from));
  const moved = (offset: number): number => {
    let after = 0;
    for (let high = cuts.length; after < high;) {
      const middle = (after + high) >> 1;
      if (cuts[middle].end <= offset) after = middle + 1;
      else high = middle;
    }
    return offset - (cuts[after - 1]?.removed ?? 0);
  };
  section.data = out.contents();
  section.size = out.length;
  section.relocations = section.relocations.map((relocation) => ({
    ...relocation,
    offset: moved(relocation.offset),
  }));
  return moved;
}
