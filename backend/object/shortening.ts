/** Decides whether an object may let a linker shorten its code, which moves everything after each place. */
import { passes } from "../target/features.ts";
import type { Relaxation } from "../target/machine-code.ts";
import type { ObjectStreamer } from "./object-streamer.ts";
import { Fixup, PADDING, Stretch, type Section } from "./section.ts";
import type { SymbolId } from "./symbols.ts";

/** `used` holds every feature that some part of the object was encoded with. */
export function relaxationOf(object: ObjectStreamer, used: Uint8Array): Relaxation | undefined {
  const { code, definitions } = object;
  const { relaxation } = code.elf;
  if (relaxation === undefined || used[relaxation.feature] === 0 || object.reliesOnLayout) return undefined;
  const step = Math.min(
    ...code.forms.map(({ bytes, test }) => (bytes > 0 && passes(test, used) ? bytes : Infinity)),
  );
  const isFree = (section: Section): boolean =>
    !countsBytes(object, section) && !(section.holdsCode && alignsBeyond(section, step));
  return definitions.sections.every(isFree) ? relaxation : undefined;
}

/** Whether the section holds a distance from a label in code, which no linker would correct. */
function countsBytes(object: ObjectStreamer, { fixups: { cells, addends, count } }: Section): boolean {
  for (let index = 0, row = 0; index < count; index++, row += Fixup.Width) {
    if (object.isInCode(cells[row + Fixup.Minus] as SymbolId)) return true;
    if (addends[index] !== 0 && object.isInCode(cells[row + Fixup.Symbol] as SymbolId)) return true;
  }
  return false;
}

/** Whether it pads to more than the least that a linker takes out, or branches to a label plus a number. */
function alignsBeyond({ stretches: { cells, addends, count } }: Section, step: number): boolean {
  for (let index = 0; index < count; index++) {
    if (
      cells[index * Stretch.Width + Stretch.Opcode] === PADDING ? addends[index] > step : addends[index] !== 0
    )
      return true;
  }
  return false;
}
