/** Collects sections, symbols and instructions, relaxes branches, and makes an ELF object. */
import { fail, type Span } from "../diagnostics.ts";
import {
  exactValue,
  fitsOperand,
  type Form,
  type OperandKind,
  type MachineCode,
  type Relaxation,
} from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { readable } from "./bytes.ts";
import type { ObjectOptions } from "./conventions.ts";
import { Definitions } from "./definitions.ts";
import { Encoder } from "./encoder.ts";
import { encode, Expansions, type ExpansionHost } from "./forms.ts";
import { MAX_OBJECT_BYTES, MAX_SECTIONS } from "./limits.ts";
import { writeObject } from "./object-file.ts";
import { NO_ROW, RecentEncodings } from "./recent-encodings.ts";
import { extentOf } from "./relocate.ts";
import { Section } from "./section.ts";
import { MachineInstruction, TEXT, type SectionHeading, type Streamer } from "./streamer.ts";
import { relaxationOf } from "./shortening.ts";
import { Stretches } from "./stretches.ts";
import { NO_SYMBOL, type SymbolId, type SymbolTable } from "./symbols.ts";
import { CallFrames, type FrameDirective } from "./call-frames.ts";

export class ObjectStreamer implements Streamer, ExpansionHost {
  readonly definitions: Definitions;
  /** Build attributes that assembly has set, by tag. */
  readonly attributes = new Map<number, number | string>();
  /** Symbols to list in the file even if nothing uses them. */
  readonly declared = new Set<SymbolId>();
  /** Where in its source the sender is, as `spanOf` understands it. Those below -1 are in the compiler's input. */
  origin = -1;
  spanOf: (origin: number) => Span | undefined = () => undefined;
  /** Whether the sender has used a distance within code, or wants some of it left as long as it is. */
  reliesOnLayout = false;
  /** Set by `finish` if a linker may shorten the code. */
  relaxation: Relaxation | undefined = undefined;
  readonly frames: CallFrames | undefined;
  enabled: Uint8Array;
  current: Section;
  private readonly byName = new Map<string, Section>();
  private readonly featureSets: Uint8Array[] = [];
  /** The position of `enabled` among `featureSets`. */
  featureSet = 0;
  private unusedSets = 1;
  private readonly expansions: Expansions;
  private readonly shorter = new MachineInstruction();
  private readonly encoder: Encoder;
  private readonly recent = new RecentEncodings();
  private readonly stretches = new Stretches(this);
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
    this.encoder = new Encoder(code, () => this.span());
    this.frames = code.frames && new CallFrames(this, code.frames);
    this.enabled = options.features;
    this.features(options.features);
    this.current = this.sectionFor(TEXT);
  }

  features(enabled: Uint8Array): void {
    if (enabled === this.featureSets[this.featureSet]) return;
    const index = this.featureSets.findIndex((known) => Buffer.compare(known, enabled) === 0);
    this.useFeatureSet(index >= 0 ? index : this.featureSets.push(enabled.slice()) - 1);
  }

  useFeatureSet(index: number): void {
    this.featureSet = index;
    this.enabled = this.featureSets[index];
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
    const isCode = current.holdsCode;
    if (current.stretches.count === 0 && !isCode && fill <= 0) {
      const padding = -current.length & (bytes - 1);
      return this.zeros(padding > limit ? 0 : padding);
    }
    if (bytes === 1) return;
    this.reserve(bytes);
    this.stretches.addPadding(bytes, isCode ? fill : Math.max(fill, 0), limit);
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
    const form = this.code.forms[instruction.opcode - FIRST_TARGET_OPCODE];
    if (form.bytes === 0) return form.expand?.(instruction, this.expansions);
    const { data, holdsZeros, patchedUpTo } = this.current;
    const start = data.length;
    const isOrdinary = !holdsZeros && start >= patchedUpTo;
    const row = isOrdinary ? this.recent.claim(instruction, form.operands.length, this.featureSet) : NO_ROW;
    if (row !== NO_ROW && this.recent.repeat(row, data)) return;
    this.encodeAnew(form, instruction);
    if (row !== NO_ROW) this.recent.remember(row, data, start);
  }

  private encodeAnew(form: Form, instruction: MachineInstruction): void {
    const { forms, bigEndian } = this.code;
    const branches = form.relative >= 0 && instruction.symbols[form.relative] !== NO_SYMBOL;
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
      form.shorten(instruction, shorter, this.enabled) &&
      this.isShorter(shorter, form, instruction);
    if (addresses === 1 && branches && instruction.operators[form.relative] < 0) {
      // Whoever adds a number to a label has counted bytes, so that branch keeps the size that they expect.
      const mayShrink = this.writtenShort || instruction.values[form.relative] === 0;
      this.writtenShort = false;
      return this.stretches.addBranch(form, instruction, shortens && mayShrink ? shorter.opcode : -1);
    }
    if (addresses > 0 && form.composites.length === 0) return this.withFixups(form, instruction);
    if (shortens) form = forms[shorter.opcode - FIRST_TARGET_OPCODE];
    if (form.optionalBytes > 0 || form.composites.length > 0)
      return this.withFixups(form, shortens ? shorter : instruction);
    const { data } = this.current;
    const at = data.extend(form.bytes);
    encode(form, shortens ? shorter : instruction, data.bytes, at, bigEndian);
  }

  frame(directive: FrameDirective, a = 0, b = 0): void {
    this.frames?.add(directive, a, b);
  }

  comesFrom(offset: number): void {
    this.origin = -2 - offset;
  }

  span(): Span | undefined {
    const start = -2 - this.origin;
    const { input: file } = this.options;
    return start >= 0 && file ? { file, start, end: start + 1 } : this.spanOf(this.origin);
  }

  /** Gives every label its final value. Nothing may be sent afterwards. */
  relax(): void {
    if (this.relaxed) return;
    this.relaxed = true;
    for (const section of this.byName.values()) this.stretches.relax(section);
  }

  finish(): Uint8Array {
    this.relax();
    const used = this.featureSets
      .slice(this.unusedSets)
      .reduce((all, enabled) => all.map((on, id) => on | enabled[id]), this.options.features);
    this.relaxation = relaxationOf(this, used);
    const flattened = (section: Section): { section: Section; bytes: Uint8Array } => {
      const bytes = new Uint8Array(section.holdsZeros ? 0 : section.size);
      if (!section.holdsZeros) this.stretches.flatten(section, bytes);
      return { section, bytes };
    };
    const contents = [...this.byName.values()].map(flattened);
    const tables = this.frames?.finish();
    if (tables !== undefined) {
      this.stretches.relax(tables);
      contents.push(flattened(tables));
    }
    return writeObject(this, contents, used);
  }

  isInCode(symbol: SymbolId): boolean {
    return symbol >= 0 && (this.definitions.sectionOf(symbol)?.holdsCode ?? false);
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
    if (section !== undefined) return section;
    if (this.byName.size === MAX_SECTIONS)
      fail(this.span(), `an object may have at most ${MAX_SECTIONS} sections`);
    this.byName.set(key, (section = this.newSection(heading)));
    return section;
  }

  private newSection(heading: SectionHeading): Section {
    const { sections } = this.definitions;
    const section = new Section(heading, sections.length, this.code.bigEndian);
    if (section.holdsCode) section.alignment = this.code.codeAlignment;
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

  /** A form with composites may already be as short for these operands. */
  private isShorter(other: MachineInstruction, form: Form, instruction: MachineInstruction): boolean {
    const { encoder, code } = this;
    return (
      form.composites.length === 0 ||
      encoder.encode(code.forms[other.opcode - FIRST_TARGET_OPCODE], other) <
        encoder.encode(form, instruction)
    );
  }

  private withFixups(form: Form, instruction: MachineInstruction): void {
    const { current, encoder } = this;
    const size = encoder.encode(form, instruction);
    const at = current.data.extend(size);
    for (let i = 0; i < size; i++) current.data.bytes[at + i] = encoder.bytes[i];
    for (let i = 0; i < form.operands.length; i++) {
      const symbol = instruction.symbols[i] as SymbolId;
      if (symbol === NO_SYMBOL || form.operands[i].members !== undefined) continue;
      const holder = encoder.holders[i];
      const position = encoder.positions[i];
      const relocation = this.relocationOf(holder, position, instruction.operators[i]);
      const { relaxation } = this.code.elf;
      this.reliesOnLayout ||= relocation === relaxation?.marks && this.enabled[relaxation.feature] === 0;
      const offset = this.isOfData(relocation) ? encoder.offsets[i] : 0;
      const addend =
        instruction.values[i] + this.shiftOf(relocation, holder.operands[position], offset, size);
      current.patchedUpTo = at + offset + extentOf(this.code.relocations[relocation]);
      current.addFixup(
        at + offset,
        current.stretches.count,
        relocation,
        symbol,
        addend,
        NO_SYMBOL,
        this.origin,
      );
    }
  }

  /** Whether a relocation stands at its operand's own bytes, and not at the start of the instruction. */
  isOfData(relocation: number): boolean {
    const { patches } = this.code.relocations[relocation];
    return patches.length > 0 && patches[0].kind === undefined;
  }

  /** A relocation of data counts from its own place, so its addend makes up for where the operand counts from. */
  shiftOf(relocation: number, kind: OperandKind, offset: number, size: number): number {
    return kind.relative && this.isOfData(relocation) ? offset - (kind.fromNext ? size : 0) : 0;
  }

  relocationOf({ name, operands }: Form, position: number, operator: number): number {
    const relocation = operands[position].relocations[operator + 1];
    if (relocation >= 0) return relocation;
    fail(
      this.span(),
      `'${name}' has no relocation for ${this.code.operators[operator] ?? "a symbol that is not a label within its reach"}`,
    );
  }

  /** Writes what takes the place of a branch in `host` that is out of reach. */
  writeFarForm(host: Section, form: Form, branch: MachineInstruction): Section {
    const far = (this.current = this.newSection(host.heading));
    far.host = host;
    form.far?.(branch, this.expansions);
    return far;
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
