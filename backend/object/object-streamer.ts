/** Collects sections, symbols and instructions, relaxes branches, and makes an ELF object. */
import { fail, type Span } from "../diagnostics.ts";
import { exactValue, fitsOperand, type Form, type MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { readable } from "./bytes.ts";
import type { ObjectOptions } from "./conventions.ts";
import { Definitions } from "./definitions.ts";
import { encode, Expansions, type ExpansionHost } from "./forms.ts";
import { MAX_OBJECT_BYTES } from "./limits.ts";
import { writeObject } from "./object-file.ts";
import { Padding } from "./padding.ts";
import { reaches, reachOf, relax } from "./relax.ts";
import { extentOf } from "./relocate.ts";
import { Fixup, PADDING, Section, Stretch } from "./section.ts";
import { MachineInstruction, SectionFlag, TEXT, type SectionHeading, type Streamer } from "./streamer.ts";
import { NO_SYMBOL, type SymbolId, type SymbolTable } from "./symbols.ts";

export class ObjectStreamer implements Streamer, ExpansionHost {
  readonly definitions: Definitions;
  /** Build attributes that assembly has set, by tag. */
  readonly attributes = new Map<number, number | string>();
  /** Symbols to list in the file even if nothing uses them. */
  readonly declared = new Set<SymbolId>();
  /** Where in its source the sender is, as `spanOf` understands it. */
  origin = -1;
  spanOf: (origin: number) => Span | undefined = () => undefined;
  enabled: Uint8Array;
  current: Section;
  private readonly byName = new Map<string, Section>();
  private readonly featureSets: Uint8Array[] = [];
  private featureSet = 0;
  private unusedSets = 1;
  private readonly expansions: Expansions;
  private readonly shorter = new MachineInstruction();
  private readonly restored = new MachineInstruction();
  /** The operands of the branches that are stretches. */
  private readonly pool: number[] = [];
  private reserved = 0;
  private relaxed = false;
  private writtenShort = false;

  constructor(
    readonly code: MachineCode,
    readonly symbols: SymbolTable,
    public options: ObjectOptions,
  ) {
    this.definitions = new Definitions(symbols);
    this.expansions = new Expansions(code, this);
    this.enabled = options.features;
    this.features(options.features);
    this.current = this.sectionFor(TEXT);
  }

  features(enabled: Uint8Array): void {
    const index = this.featureSets.findIndex((known) => Buffer.compare(known, enabled) === 0);
    this.featureSet = index >= 0 ? index : this.featureSets.push(enabled.slice()) - 1;
    this.enabled = this.featureSets[this.featureSet];
  }

  /** Makes the current features those of the module, and forgets any others that nothing has used yet. */
  restartFeatures(): void {
    this.options = { ...this.options, features: this.enabled };
    if (this.definitions.sections.every((section) => section.length + section.stretches.count === 0))
      this.unusedSets = this.featureSets.length;
  }

  section(heading: SectionHeading): void {
    this.current = this.sectionFor(heading);
  }

  align(bytes: number, fill = -1, limit = bytes): void {
    const { current } = this;
    current.alignment = Math.max(current.alignment, bytes);
    const isCode = (current.heading.flags & SectionFlag.Execute) !== 0;
    if (current.stretches.count === 0 && !isCode && fill <= 0) {
      const padding = -current.length & (bytes - 1);
      return this.zeros(padding > limit ? 0 : padding);
    }
    if (bytes === 1) return;
    this.reserve(bytes);
    this.addStretch(PADDING, isCode ? fill : Math.max(fill, 0), 0, NO_SYMBOL, bytes, Math.min(limit, bytes));
  }

  label(symbol: SymbolId): void {
    this.requireNew(symbol);
    this.definitions.place(symbol, this.current);
  }

  newLabel(): SymbolId {
    return this.symbols.newLabel();
  }

  absolute(value: number): SymbolId {
    const symbol = this.newLabel();
    this.definitions.absolute(symbol, value);
    return symbol;
  }

  endSymbol(symbol: SymbolId): void {
    const end = this.newLabel();
    this.label(end);
    this.definitions.sizes.set(symbol, { end, start: symbol });
  }

  alias(symbol: SymbolId, target: SymbolId, offset: number): void {
    this.requireNew(symbol);
    if (!this.definitions.alias(symbol, target, offset))
      fail(this.span(), `'${this.nameOf(symbol)}' is defined in terms of itself`);
  }

  common(symbol: SymbolId, size: number, alignment: number): void {
    this.requireNew(symbol);
    this.definitions.common(symbol, size, alignment);
  }

  bytes(data: Uint8Array): void {
    if (this.current.holdsZeros && data.every((byte) => byte === 0)) return this.zeros(data.length);
    this.requireContents();
    this.reserve(data.length);
    this.current.data.append(data);
  }

  zeros(count: number): void {
    if (this.current.holdsZeros) this.current.zeros += count;
    else {
      this.reserve(count);
      this.current.data.extend(count);
    }
  }

  address(size: number, symbol: SymbolId, offset: number, minus: SymbolId): void {
    this.requireContents();
    const { current } = this;
    current.addFixup(
      current.data.extend(size),
      current.stretches.count,
      -size,
      symbol,
      offset,
      minus,
      this.origin,
    );
  }

  instruction(instruction: MachineInstruction): void {
    const { forms, bigEndian } = this.code;
    let form = forms[instruction.opcode - FIRST_TARGET_OPCODE];
    const branches = form.relative >= 0 && instruction.symbols[form.relative] !== NO_SYMBOL;
    if (form.bytes === 0) return form.expand?.(instruction, this.expansions);
    if (branches && form.expand !== undefined) {
      // A short branch that is written out may still have to grow, so it goes back to its instruction.
      this.writtenShort = true;
      return form.expand(instruction, this.expansions);
    }
    if (this.current.holdsZeros) this.requireContents();
    const addresses = this.checkOperands(form, instruction);
    const { shorter } = this;
    const shortens =
      form.shorten !== undefined &&
      this.current.data.length >= this.current.patchedUpTo &&
      form.shorten(instruction, shorter, this.enabled);
    if (addresses === 1 && branches && instruction.operators[form.relative] < 0) {
      // Whoever adds a number to a label has counted bytes, so that branch keeps the size that they expect.
      const mayShrink = this.writtenShort || instruction.values[form.relative] === 0;
      this.writtenShort = false;
      return this.branch(form, instruction, shortens && mayShrink ? shorter.opcode : -1);
    }
    if (addresses > 0) return this.withFixups(form, instruction);
    if (shortens) form = forms[shorter.opcode - FIRST_TARGET_OPCODE];
    const { data } = this.current;
    const at = data.extend(form.bytes);
    encode(form, shortens ? shorter : instruction, data.bytes, at, bigEndian);
  }

  span(): Span | undefined {
    return this.spanOf(this.origin);
  }

  /** Gives every label its final value. Nothing may be sent afterwards. */
  relax(): void {
    if (this.relaxed) return;
    this.relaxed = true;
    for (const section of this.byName.values()) this.relaxSection(section);
  }

  finish(): Uint8Array {
    this.relax();
    const padding = new Padding(this.code);
    const contents = [...this.byName.values()].map((section) => {
      const bytes = new Uint8Array(section.holdsZeros ? 0 : section.size);
      if (!section.holdsZeros) this.flatten(section, bytes, padding);
      return { section, bytes };
    });
    const used = this.featureSets
      .slice(this.unusedSets)
      .reduce((all, enabled) => all.map((on, id) => on | enabled[id]), this.options.features);
    return writeObject(this, contents, used);
  }

  nameOf(symbol: SymbolId): string {
    // The assembler numbers each definition of a numeric label.
    return readable(this.symbols.info(symbol).name).replace(/^\.L(\d+)\^\d+$/, "$1");
  }

  private sectionFor(heading: SectionHeading): Section {
    const key =
      heading.group === undefined && heading.entrySize === undefined
        ? heading.name
        : `${heading.name}\0${heading.group}\0${heading.entrySize}`;
    let section = this.byName.get(key);
    if (section === undefined) this.byName.set(key, (section = this.newSection(heading)));
    return section;
  }

  private newSection(heading: SectionHeading): Section {
    const { sections } = this.definitions;
    const section = new Section(heading, sections.length, this.code.bigEndian);
    if (heading.flags & SectionFlag.Execute) section.alignment = this.code.codeAlignment;
    sections.push(section);
    return section;
  }

  /** Returns how many operands are addresses. */
  private checkOperands({ name, operands }: Form, instruction: MachineInstruction): number {
    let addresses = 0;
    for (let i = 0; i < operands.length; i++) {
      const kind = operands[i];
      if (kind.members === undefined && instruction.symbols[i] !== NO_SYMBOL) addresses++;
      else if (!fitsOperand(kind, instruction.values[i])) {
        const found = kind.members
          ? this.code.registers[instruction.values[i]]?.[0]
          : exactValue(instruction, i);
        fail(this.span(), `'${name}' is given ${found} where it takes ${kind.description}`);
      }
    }
    return addresses;
  }

  private withFixups(form: Form, instruction: MachineInstruction): void {
    const { current, restored } = this;
    const at = current.data.extend(form.bytes);
    for (let i = 0; i < form.operands.length; i++) {
      const symbol = (
        form.operands[i].members === undefined ? instruction.symbols[i] : NO_SYMBOL
      ) as SymbolId;
      restored.values[i] = symbol === NO_SYMBOL ? instruction.values[i] : 0;
      restored.wide[i] = instruction.wide[i];
      if (symbol === NO_SYMBOL) continue;
      const relocation = this.relocationOf(form, i, instruction.operators[i]);
      current.patchedUpTo = at + extentOf(this.code.relocations[relocation]);
      current.addFixup(
        at,
        current.stretches.count,
        relocation,
        symbol,
        instruction.values[i],
        NO_SYMBOL,
        this.origin,
      );
    }
    encode(form, restored, current.data.bytes, at, this.code.bigEndian);
  }

  private relocationOf({ name, operands }: Form, position: number, operator: number): number {
    const relocation = operands[position].relocations[operator + 1];
    if (relocation >= 0) return relocation;
    fail(
      this.span(),
      `'${name}' has no relocation for ${this.code.operators[operator] ?? "a symbol that is not a label within its reach"}`,
    );
  }

  private branch(form: Form, instruction: MachineInstruction, short: number): void {
    const start = this.pool.length;
    for (let i = 0; i < form.operands.length; i++) this.pool.push(instruction.values[i]);
    const size = short < 0 ? form.bytes : this.code.forms[short - FIRST_TARGET_OPCODE].bytes;
    this.addStretch(
      instruction.opcode,
      short,
      size,
      instruction.symbols[form.relative],
      instruction.values[form.relative],
      start,
    );
  }

  private addStretch(
    opcode: number,
    short: number,
    size: number,
    symbol: number,
    addend: number,
    operands: number,
  ): void {
    const { stretches, length } = this.current;
    if (length > MAX_OBJECT_BYTES * 4) fail(this.span(), "this section is too large to align within");
    const row = stretches.add(addend);
    const { cells } = stretches;
    cells[row + Stretch.Offset] = length;
    cells[row + Stretch.Size] = size;
    cells[row + Stretch.Opcode] = opcode;
    cells[row + Stretch.Short] = short;
    cells[row + Stretch.Symbol] = symbol;
    cells[row + Stretch.Operands] = operands;
    cells[row + Stretch.Features] = this.featureSet;
    cells[row + Stretch.Origin] = this.origin;
  }

  /** Puts a branch back into `into`, with the features and the origin that it had. */
  private restore(cells: Int32Array, row: number, into: MachineInstruction): Form {
    into.opcode = cells[row + Stretch.Opcode];
    const form = this.code.forms[into.opcode - FIRST_TARGET_OPCODE];
    const start = cells[row + Stretch.Operands];
    for (let i = 0; i < form.operands.length; i++) {
      into.values[i] = this.pool[start + i];
      into.symbols[i] = i === form.relative ? cells[row + Stretch.Symbol] : NO_SYMBOL;
    }
    into.operators[form.relative] = -1;
    this.featureSet = cells[row + Stretch.Features];
    this.enabled = this.featureSets[this.featureSet];
    this.origin = cells[row + Stretch.Origin];
    return form;
  }

  private relaxSection(section: Section): void {
    relax(section, this.code, this.definitions, (row) => {
      const branch = new MachineInstruction();
      const far = (this.current = this.newSection(section.heading));
      far.host = section;
      this.restore(section.stretches.cells, row, branch).far?.(branch, this.expansions);
      this.relaxSection(far);
      return far;
    });
  }

  /** Writes a section or far form with its stretches into `bytes`, and gives its fixups their final offsets. */
  private flatten(part: Section, bytes: Uint8Array, padding: Padding): void {
    const { stretches, fixups, growth, data, base, host } = part;
    for (let row = 0, end = fixups.count * Fixup.Width; row < end; row += Fixup.Width) {
      fixups.cells[row + Fixup.Offset] += base + growth.at(fixups.cells[row + Fixup.Stretches]);
      if (part !== host) {
        const copy = host.fixups.add(fixups.addends[row / Fixup.Width]);
        host.fixups.cells.set(fixups.cells.subarray(row, row + Fixup.Width), copy);
      }
    }
    const { cells } = stretches;
    const fixed = data.bytes;
    let from = 0;
    let to = base;
    for (let index = 0, row = 0; index < stretches.count; index++, row += Stretch.Width) {
      for (const end = cells[row + Stretch.Offset]; from < end;) bytes[to++] = fixed[from++];
      const size = cells[row + Stretch.Size];
      const far = part.farForms.size > 0 ? part.farForms.get(index) : undefined;
      if (far !== undefined) this.flatten(far, bytes, padding);
      else if (cells[row + Stretch.Opcode] !== PADDING) this.writeBranch(part, index, bytes, to);
      else if (cells[row + Stretch.Short] >= 0) bytes.fill(cells[row + Stretch.Short], to, to + size);
      else if (size > 0) padding.fill(bytes, to, to + size);
      to += size;
    }
    bytes.set(fixed.subarray(from, data.length), to);
  }

  private writeBranch(part: Section, index: number, bytes: Uint8Array, at: number): void {
    const { restored, shorter, code } = this;
    const { cells } = part.stretches;
    const row = index * Stretch.Width;
    const form = this.restore(cells, row, restored);
    const reach = reachOf(part, index, this.definitions);
    const symbol = restored.symbols[form.relative] as SymbolId;
    if (cells[row + Stretch.Short] >= 0 && form.shorten?.(restored, shorter, this.enabled)) {
      const short = code.forms[shorter.opcode - FIRST_TARGET_OPCODE];
      shorter.values[short.relative] = reach;
      return encode(short, shorter, bytes, at, code.bigEndian);
    }
    if (Number.isNaN(reach)) {
      part.host.addFixup(
        at,
        0,
        this.relocationOf(form, form.relative, -1),
        symbol,
        restored.values[form.relative],
        NO_SYMBOL,
        this.origin,
      );
    } else if (!reaches(form, reach)) {
      fail(
        this.span(),
        `the distance to the target is ${reach}, but '${form.name}' takes ${form.operands[form.relative].description}`,
      );
    }
    restored.values[form.relative] = reach || 0;
    encode(form, restored, bytes, at, code.bigEndian);
  }

  private reserve(bytes: number): void {
    this.reserved += bytes;
    if (this.reserved > MAX_OBJECT_BYTES)
      fail(this.span(), `an object may hold at most ${MAX_OBJECT_BYTES >> 20} MB of data`);
  }

  private requireNew(symbol: SymbolId): void {
    if (this.definitions.isDefined(symbol)) fail(this.span(), `'${this.nameOf(symbol)}' is already defined`);
  }

  private requireContents(): void {
    if (this.current.holdsZeros)
      fail(this.span(), `${readable(this.current.heading.name)} can hold only zeros`);
  }
}
