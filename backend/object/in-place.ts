/** Relocations whose addends stand in the bytes that they write, as `.rel` sections have them. */
import { fail } from "../diagnostics.ts";
import type { MachineCode, RelocationKind } from "../target/machine-code.ts";
import { loadInteger } from "./bytes.ts";
import type { ElfRelocation } from "./elf-reader.ts";
import type { Relocations } from "./relocations.ts";
import { extentOf, relocate } from "./relocate.ts";

/**
 * Writes each addend into `bytes`, and returns the relocations in the order of the table. One that holds only a part
 * of its addend goes just before a partner with the same symbol and addend, wherever that is.
 */
export function storeAddends(code: MachineCode, relocations: Relocations, bytes: Uint8Array): number[] {
  const { offsets, kinds, symbols, addends } = relocations;
  const keyOf = (name: string | undefined, each: number): string =>
    `${name} ${symbols[each]} ${addends[each]}`;
  const partners = new Set(code.relocations.map(({ pairedWith }) => pairedWith));
  const unchecked = new Map(code.relocations.map((kind) => [kind, { ...kind, check: undefined }]));
  const waiting = new Map<string, number[]>();
  kinds.forEach((kind, each) => {
    const problem = relocate(code, unchecked.get(kind) ?? kind, bytes, offsets[each], addends[each], 0);
    if (problem !== undefined) fail(undefined, `an offset from a symbol is too large: ${problem}`);
    if (partners.has(kind.name)) waiting.set(keyOf(kind.name, each), []);
  });
  const waits = (each: number): boolean =>
    kinds[each].pairedWith !== undefined &&
    waiting.get(keyOf(kinds[each].pairedWith, each))?.push(each) !== undefined;
  const others = relocations.byOffset().filter((each) => !waits(each));
  return others.flatMap((each) =>
    partners.has(kinds[each].name)
      ? [...(waiting.get(keyOf(kinds[each].name, each))?.splice(0) ?? []), each]
      : each,
  );
}

/** The relocations of a section, with the addends that its `bytes` hold. */
export function loadAddends(
  code: MachineCode,
  relocations: readonly ElfRelocation[],
  bytes: Uint8Array,
): ElfRelocation[] {
  const kinds = new Map(code.relocations.map((kind) => [kind.number, kind]));
  const following = new Map<string, number>();
  const loaded = relocations.toReversed().map((relocation) => {
    const { type, offset, symbol } = relocation;
    const kind = kinds.get(type);
    // The linker reports what is unknown or out of place.
    if (kind === undefined || kind.patches.length === 0 || offset + extentOf(kind) > bytes.length)
      return relocation;
    const own = addendAt(code, kind, bytes, offset);
    following.set(`${kind.name} ${symbol}`, own);
    return { ...relocation, addend: own + (following.get(`${kind.pairedWith} ${symbol}`) ?? 0) };
  });
  return loaded.reverse();
}

function addendAt(
  code: MachineCode,
  { patches: [patch], addend }: RelocationKind,
  bytes: Uint8Array,
  at: number,
): number {
  const word = loadInteger(bytes, at + patch.at, patch.bytes, code.bigEndian);
  let [old, width] = [0n, 0];
  for (const [place, from, bits] of patch.fields) {
    old |= BigInt.asUintN(bits, word >> BigInt(place)) << BigInt(from);
    width = Math.max(width, from + bits);
  }
  if (patch.kind === undefined || patch.kind.min < 0) old = BigInt.asIntN(width, old);
  return Number(BigInt.asIntN(code.wordBits, addend?.(old) ?? old));
}
