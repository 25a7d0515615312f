/**
 * Gives every stretch of a section its size. Branches start in their shortest form and only ever grow, to the
 * full form and then to the far one, so the rounds end; padding follows them.
 */
import { fitsOperand, type Form, type MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { alignUp } from "./bytes.ts";
import type { Definitions } from "./definitions.ts";
import { PADDING, Stretch, type Section } from "./section.ts";
import type { SymbolId } from "./symbols.ts";

/** Chains of branches that each push the next out of reach would take a round apiece. */
const MAX_CAREFUL_ROUNDS = 40;
/** After those rounds, a branch grows if it is within this share of its reach. */
const SLACK = 2;

/** `farForm` writes and relaxes what replaces the branch whose cells start at `row`. */
export function relax(
  section: Section,
  code: MachineCode,
  definitions: Definitions,
  farForm: (row: number) => Section,
): void {
  const { cells, count } = section.stretches;
  for (let round = 0, grown = true; grown; round++) {
    measure(section);
    grown = false;
    const margin = round < MAX_CAREFUL_ROUNDS ? 1 : SLACK ** (round - MAX_CAREFUL_ROUNDS + 1);
    for (let index = 0, row = 0; index < count; index++, row += Stretch.Width) {
      if (
        cells[row + Stretch.Opcode] === PADDING ||
        (section.farForms.size > 0 && section.farForms.has(index))
      )
        continue;
      const full = code.forms[cells[row + Stretch.Opcode] - FIRST_TARGET_OPCODE];
      const reach = reachOf(section, index, definitions);
      if (cells[row + Stretch.Short] >= 0) {
        if (reaches(code.forms[cells[row + Stretch.Short] - FIRST_TARGET_OPCODE], reach * margin)) continue;
        cells[row + Stretch.Short] = -1;
        cells[row + Stretch.Size] = full.bytes;
        grown = true;
      }
      if (full.far === undefined || section.host !== section || reaches(full, reach * margin)) continue;
      // No form helps a target that is misaligned.
      if (Math.abs(reach) % full.operands[full.relative].align > 0) continue;
      const far = farForm(row);
      section.farForms.set(index, far);
      cells[row + Stretch.Size] = far.size;
      grown = true;
    }
  }
  for (const [index, far] of section.farForms)
    far.base = cells[index * Stretch.Width + Stretch.Offset] + section.growth.at(index);
}

/** The distance from a branch to its target, or NaN if only a linker can know it. */
export function reachOf(section: Section, index: number, definitions: Definitions): number {
  const { cells } = section.stretches;
  const row = index * Stretch.Width;
  const symbol = cells[row + Stretch.Symbol] as SymbolId;
  if (definitions.partOf(symbol) !== section || definitions.isOverridable(symbol)) return NaN;
  const here = section.base + cells[row + Stretch.Offset] + section.growth.at(index);
  const reach = definitions.valueOf(symbol) + section.stretches.addends[index] - here;
  return reach === (reach | 0) ? reach : NaN;
}

export function reaches(form: Form, distance: number): boolean {
  return fitsOperand(form.operands[form.relative], distance);
}

function measure({ stretches: { cells, addends, count }, growth }: Section): void {
  let total = 0;
  growth.clear();
  growth.push(0);
  for (let index = 0, row = 0; index < count; index++, row += Stretch.Width) {
    if (cells[row + Stretch.Opcode] === PADDING) {
      const at = cells[row + Stretch.Offset] + total;
      const padding = alignUp(at, addends[index]) - at;
      cells[row + Stretch.Size] = padding > cells[row + Stretch.Operands] ? 0 : padding;
    }
    total += cells[row + Stretch.Size];
    growth.push(total);
  }
}
