/** The branches and paddings of an object: recorded as they come, then relaxed, and at last written. */
import { fail } from "../diagnostics.ts";
import type { Form } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE, type Opcode } from "../target/operations.ts";
import { encode } from "./forms.ts";
import { MAX_OBJECT_BYTES } from "./limits.ts";
import type { ObjectStreamer } from "./object-streamer.ts";
import { Padding } from "./padding.ts";
import { reaches, reachOf, relax } from "./relax.ts";
import { Fixup, PADDING, Stretch, type Section } from "./section.ts";
import { MachineInstruction } from "./streamer.ts";
import { NO_SYMBOL, type SymbolId } from "./symbols.ts";

export class Stretches {
  /** The operands of the branches. */
  private readonly pool: number[] = [];
  private readonly branch = new MachineInstruction();
  private readonly shorter = new MachineInstruction();
  /** Where a linker may shorten the section that is being written, in order. */
  private readonly shortenable: number[] = [];
  private padding: Padding | undefined;

  constructor(private readonly object: ObjectStreamer) {}

  /** `short` is the opcode of the short form that it may take, or -1. */
  addBranch(form: Form, { opcode, values, symbols }: MachineInstruction, short: Opcode): void {
    const start = this.pool.length;
    for (let i = 0; i < form.operands.length; i++) this.pool.push(values[i]);
    const size = short < 0 ? form.bytes : this.object.code.forms[short - FIRST_TARGET_OPCODE].bytes;
    this.add(opcode, short, size, symbols[form.relative], values[form.relative], start);
  }

  /** `fill` is a byte, or -1 for no-ops. It takes no bytes if it would take more than `limit`. */
  addPadding(alignment: number, fill: number, limit: number): void {
    this.add(PADDING, fill, 0, NO_SYMBOL, alignment, Math.min(limit, alignment));
  }

  relax(section: Section): void {
    const { object } = this;
    relax(section, object.code, object.definitions, (row) => {
      const branch = new MachineInstruction();
      const form = this.restore(section.stretches.cells, row, branch);
      const far = object.writeFarForm(section, form, branch);
      this.relax(far);
      return far;
    });
  }

  /** Writes a section or far form with its stretches into `bytes`, and gives its fixups their final offsets. */
  flatten(part: Section, bytes: Uint8Array): void {
    moveFixups(part);
    copyFixedBytes(part, bytes);
    if (part === part.host) this.listShortenable(part);
    for (let index = 0; index < part.stretches.count; index++) this.write(part, index, bytes);
  }

  private listShortenable({ fixups: { cells, count } }: Section): void {
    const marks = this.object.relaxation?.marks;
    this.shortenable.length = 0;
    for (let row = 0; marks !== undefined && row < count * Fixup.Width; row += Fixup.Width) {
      if (cells[row + Fixup.Relocation] === marks) this.shortenable.push(cells[row + Fixup.Offset]);
    }
  }

  /** Whether a linker may take bytes out between two offsets. */
  private mayShrink(from: number, to: number): boolean {
    const { shortenable } = this;
    let first = 0;
    for (let high = shortenable.length; first < high;) {
      const middle = (first + high) >> 1;
      if (shortenable[middle] < Math.min(from, to)) first = middle + 1;
      else high = middle;
    }
    return first < shortenable.length && shortenable[first] < Math.max(from, to);
  }

  private add(
    opcode: number,
    short: number,
    size: number,
    symbol: number,
    addend: number,
    operands: number,
  ): void {
    const { object } = this;
    const { stretches, length } = object.current;
    if (length > 4 * MAX_OBJECT_BYTES) fail(object.span(), "this section is too large to align within");
    const row = stretches.add(addend);
    const { cells } = stretches;
    cells[row + Stretch.Offset] = length;
    cells[row + Stretch.Size] = size;
    cells[row + Stretch.Opcode] = opcode;
    cells[row + Stretch.Short] = short;
    cells[row + Stretch.Symbol] = symbol;
    cells[row + Stretch.Operands] = operands;
    cells[row + Stretch.Features] = object.featureSet;
    cells[row + Stretch.Origin] = object.origin;
  }

  /** Puts a branch back into `into`, with the features and the origin that it had. */
  private restore(cells: Int32Array, row: number, into: MachineInstruction): Form {
    into.opcode = cells[row + Stretch.Opcode];
    const form = this.object.code.forms[into.opcode - FIRST_TARGET_OPCODE];
    const start = cells[row + Stretch.Operands];
    for (let i = 0; i < form.operands.length; i++) {
      into.values[i] = this.pool[start + i];
      into.symbols[i] = i === form.relative ? cells[row + Stretch.Symbol] : NO_SYMBOL;
    }
    into.operators[form.relative] = -1;
    this.object.useFeatureSet(cells[row + Stretch.Features]);
    this.object.origin = cells[row + Stretch.Origin];
    return form;
  }

  private write(part: Section, index: number, bytes: Uint8Array): void {
    const { cells } = part.stretches;
    const row = index * Stretch.Width;
    const at = part.base + cells[row + Stretch.Offset] + part.growth.at(index);
    const end = at + cells[row + Stretch.Size];
    const far = part.farForms.size > 0 ? part.farForms.get(index) : undefined;
    if (far !== undefined) this.flatten(far, bytes);
    else if (cells[row + Stretch.Opcode] !== PADDING) this.writeBranch(part, index, bytes, at);
    else if (cells[row + Stretch.Short] >= 0) bytes.fill(cells[row + Stretch.Short], at, end);
    else if (end > at) (this.padding ??= new Padding(this.object.code)).fill(bytes, at, end);
  }

  private writeBranch(part: Section, index: number, bytes: Uint8Array, at: number): void {
    const { branch, shorter, object } = this;
    const { code } = object;
    const { cells } = part.stretches;
    const row = index * Stretch.Width;
    const form = this.restore(cells, row, branch);
    const reach = reachOf(part, index, object.definitions);
    const isShort = cells[row + Stretch.Short] >= 0 && form.shorten?.(branch, shorter, object.enabled);
    const written = isShort ? code.forms[shorter.opcode - FIRST_TARGET_OPCODE] : form;
    if (Number.isNaN(reach) || this.mayShrink(at, at + reach)) {
      const symbol = branch.symbols[form.relative] as SymbolId;
      const relocation = object.relocationOf(written, written.relative, -1);
      const offset = object.isOfData(relocation) ? written.offsets[written.relative] : 0;
      const shift = object.shiftOf(relocation, written.operands[written.relative], offset, written.bytes);
      part.host.addFixup(
        at + offset,
        0,
        relocation,
        symbol,
        branch.values[form.relative] + shift,
        NO_SYMBOL,
        object.origin,
      );
    }
    if (isShort) {
      shorter.values[written.relative] = reach | 0;
      return encode(written, shorter, bytes, at, code.bigEndian);
    }
    if (!Number.isNaN(reach) && !reaches(form, reach)) {
      fail(
        object.span(),
        `the distance to the target is ${reach}, but '${form.name}' takes ${form.operands[form.relative].description}`,
      );
    }
    branch.values[form.relative] =
      Number.isNaN(reach) && form.operands[form.relative].fromNext ? form.bytes : reach | 0;
    encode(form, branch, bytes, at, code.bigEndian);
  }
}

/** Those of a far form go to its host. */
function moveFixups(part: Section): void {
  const { fixups, growth, base, host } = part;
  for (let index = 0, row = 0; index < fixups.count; index++, row += Fixup.Width) {
    fixups.cells[row + Fixup.Offset] += base + growth.at(fixups.cells[row + Fixup.Stretches]);
    if (part === host) continue;
    const copy = host.fixups.add(fixups.addends[index]);
    host.fixups.cells.set(fixups.cells.subarray(row, row + Fixup.Width), copy);
  }
}

/** Lays the bytes down whole, and then moves each run up past the stretches before it, the last first. */
function copyFixedBytes({ data, stretches, growth, base }: Section, bytes: Uint8Array): void {
  bytes.set(data.contents(), base);
  for (let count = stretches.count, end = base + data.length; count > 0; count--) {
    const start = base + stretches.cells[(count - 1) * Stretch.Width + Stretch.Offset];
    if (end > start) bytes.copyWithin(start + growth.at(count), start, end);
    end = start;
  }
}
