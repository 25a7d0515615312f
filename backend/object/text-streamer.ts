/** Writes GNU-style assembly, which `isaforge as` turns into the code that `ObjectStreamer` would have made. */
import { withRoom } from "../columns.ts";
import { changedFeatures, resolveFeatures } from "../target/features.ts";
import type { MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { ByteWriter } from "./bytes.ts";
import { attributeValue, featuresInAttribute, type ObjectOptions } from "./conventions.ts";
import { Expansions, type ExpansionHost } from "./forms.ts";
import { Printer, underOperator } from "./printer.ts";
import { SECTION_FLAG_LETTERS, SECTION_TYPE_NAMES, STACK_NOTE, TEXT } from "./streamer.ts";
import type { MachineInstruction, SectionHeading, Streamer } from "./streamer.ts";
import {
  Binding,
  labelName,
  NO_SYMBOL,
  SymbolKind,
  Visibility,
  type SymbolId,
  type SymbolTable,
} from "./symbols.ts";
import { FRAME_DIRECTIVES, type FrameDirective } from "./call-frames.ts";

const KIND_NAMES = ["", "object", "function", "object"];
const BYTES_PER_LINE = 64;

enum Seen {
  Never,
  Used,
  Declared,
}

export class TextStreamer extends Printer implements Streamer, ExpansionHost {
  enabled: Uint8Array;
  private readonly expansions: Expansions;
  private readonly absolutes: string[] = [];
  private seen = new Uint8Array(1024);
  private heading = "";
  /** What `@` becomes where it would start a comment. */
  private readonly at: string;
  /** A symbol with one of these names needs quotes. */
  private readonly registerNames = new Set(this.code.registers.flat().map((name) => name.toLowerCase()));

  constructor(
    code: MachineCode,
    private readonly symbols: SymbolTable,
    { features }: ObjectOptions,
  ) {
    super(code, new ByteWriter(false, 1 << 16));
    this.expansions = new Expansions(code, this);
    this.at = code.dialect.comment === "@" ? "%" : "@";
    this.enabled = resolveFeatures(code.features, {}, {});
    for (const attribute of code.elf.attributes?.tags ?? []) {
      const value = attributeValue(attribute, features);
      if (value !== undefined) this.line(`.attribute\t${attribute.tag}, ${JSON.stringify(value)}`);
      if (typeof value === "string")
        this.enabled = changedFeatures(
          code.features,
          this.enabled,
          featuresInAttribute(code, attribute, value),
        );
    }
    this.features(features);
    for (const line of code.dialect.preamble) this.line(line);
  }

  features(enabled: Uint8Array): void {
    const { names, implies } = this.code.features;
    // The last feature, `size`, means nothing to an assembler. A feature goes off before those that it implies.
    const changed = [...names.keys()]
      .slice(0, -1)
      .filter((id) => enabled[id] !== this.enabled[id])
      .sort((a, b) => implies[b].length - implies[a].length);
    const changes = changed.map((id) => `${enabled[id] ? "+" : "-"}${names[id]}`);
    // Relaxation is no part of the architecture, so it has a word of its own.
    const relaxing = changes[changed.indexOf(this.code.elf.relaxation?.feature ?? -1)];
    const [word] = [...this.code.dialect.options].find(([, change]) => change === relaxing) ?? [];
    if (word !== undefined) this.line(`.option\t${word}`);
    const others = changes.filter((change) => word === undefined || change !== relaxing);
    if (others.length > 0) this.line(`.option\tarch, ${others.join(", ")}`);
    this.enabled = enabled.slice();
  }

  section({ name, type, flags, entrySize, group }: SectionHeading): void {
    const letters = [...SECTION_FLAG_LETTERS].filter(([, flag]) => flags & flag).map(([letter]) => letter);
    const typeName = [...SECTION_TYPE_NAMES].find(([, each]) => each === type)?.[0] ?? type;
    const extras = [
      ...(entrySize && letters.includes("M") ? [entrySize] : []),
      ...(group === undefined ? [] : [this.spelling(group), "comdat"]),
    ];
    const parts = [
      /^[\w.-]+$/.test(name) ? name : quoted(name),
      `"${letters.join("")}${group === undefined ? "" : "G"}"`,
      `${this.at}${typeName}`,
      ...extras,
    ];
    const heading = name === TEXT.name && group === undefined ? name : `.section\t${parts.join(",")}`;
    if (heading !== this.heading) this.line(heading);
    this.heading = heading;
  }

  align(bytes: number): void {
    if (bytes > 1) this.line(`.p2align\t${Math.log2(bytes)}`);
  }

  label(symbol: SymbolId): void {
    this.declare(symbol, true);
    this.out.text(`${this.nameOf(symbol)}:\n`);
  }

  newLabel(): SymbolId {
    return this.symbols.newLabel();
  }

  absolute(address: number): SymbolId {
    const symbol = this.newLabel();
    this.absolutes.push(`.set\t${this.nameOf(symbol)}, ${address}`);
    return symbol;
  }

  endSymbol(symbol: SymbolId): void {
    this.line(`.size\t${this.nameOf(symbol)}, .-${this.nameOf(symbol)}`);
  }

  alias(symbol: SymbolId, target: SymbolId, offset: number): void {
    this.declare(symbol, true);
    this.line(`.set\t${this.nameOf(symbol)}, ${this.sum(target, offset)}`);
  }

  common(symbol: SymbolId, size: number, alignment: number): void {
    this.declare(symbol, true);
    this.line(`.comm\t${this.nameOf(symbol)}, ${size}, ${alignment}`);
  }

  bytes(data: Uint8Array): void {
    for (let start = 0; start < data.length; start += BYTES_PER_LINE) {
      const run = data.subarray(start, start + BYTES_PER_LINE);
      const legible = run.filter((byte) => byte >= 32 && byte < 127).length;
      if (legible > 1 && 4 * legible >= 3 * (run.length - 1))
        this.line(`.ascii\t${quoted(String.fromCharCode(...run))}`);
      else this.line(`.byte\t${run.join(", ")}`);
    }
  }

  zeros(count: number): void {
    if (count > 0) this.line(`.zero\t${count}`);
  }

  address(size: number, symbol: SymbolId, offset: number, minus: SymbolId): void {
    this.line(
      `.${size === 1 ? "" : size}byte\t${this.sum(symbol, offset)}${minus === NO_SYMBOL ? "" : `-${this.nameOf(minus)}`}`,
    );
  }

  instruction(instruction: MachineInstruction): void {
    const form = this.code.forms[instruction.opcode - FIRST_TARGET_OPCODE];
    if (form.syntax === undefined) return form.expand?.(instruction, this.expansions);
    this.out.byte(9);
    this.print(instruction, this.enabled);
    this.out.byte(10);
  }

  frame(directive: FrameDirective, a = 0, b = 0): void {
    const operands = [a, b].slice(0, FRAME_DIRECTIVES[directive].length).join(", ");
    if (this.code.frames !== undefined) this.line(`.cfi_${directive}${operands && "\t"}${operands}`);
  }

  /** Copies inline assembly. The section and the features stay as they were. */
  verbatim(text: string): void {
    const guards = /\.option\b/.test(text);
    const moves = /\.(section|text|data|bss|rodata)\b/.test(text.replace(/\.pushsection.*/g, ""));
    if (guards) this.line(".option\tpush");
    const [before, after] = this.code.dialect.aroundInline;
    for (const line of [before, text, after]) if (line !== undefined) this.line(line);
    if (guards) this.line(".option\tpop");
    if (moves) this.line(this.heading || TEXT.name);
  }

  comesFrom(): void {}

  span(): undefined {
    return undefined;
  }

  finish(): Uint8Array {
    for (const line of this.absolutes) this.line(line);
    this.seen.forEach((seen, symbol) => seen === Seen.Used && this.declare(symbol as SymbolId, false));
    this.line(`.section\t${quoted(STACK_NOTE)},"",${this.at}progbits`);
    return this.out.contents();
  }

  protected printAddress({ symbols, values, operators }: MachineInstruction, position: number): void {
    if (symbols[position] === NO_SYMBOL) return this.printNumber(values[position]);
    const [symbol, offset] = [symbols[position] as SymbolId, values[position]];
    const operator = operators[position];
    this.out.text(
      operator < 0
        ? this.sum(symbol, offset)
        : underOperator(this.code.operators[operator], this.nameOf(symbol), signed(offset)),
    );
  }

  protected printNumber(value: number): void {
    this.out.text(String(value));
  }

  private declare(symbol: SymbolId, defined: boolean): void {
    const { binding, kind, visibility } = this.symbols.info(symbol);
    if (binding === Binding.Temporary) return;
    const name = this.nameOf(symbol);
    this.seen[symbol] = Seen.Declared;
    if (binding === Binding.Weak) this.line(`.weak\t${name}`);
    if (binding === Binding.Global && defined) this.line(`.globl\t${name}`);
    if (visibility !== Visibility.Default) this.line(`.${Visibility[visibility].toLowerCase()}\t${name}`);
    if (kind !== SymbolKind.None && defined) this.line(`.type\t${name},${this.at}${KIND_NAMES[kind]}`);
  }

  private sum(symbol: SymbolId, offset: number): string {
    return this.nameOf(symbol) + signed(offset);
  }

  /** Its spelling, noting that it is used. */
  private nameOf(symbol: SymbolId): string {
    this.seen = withRoom(this.seen, symbol + 1);
    this.seen[symbol] ||= Seen.Used;
    return this.spelling(symbol);
  }

  private spelling(symbol: SymbolId): string {
    const { name, binding } = this.symbols.info(symbol);
    if (name === "") return labelName(symbol);
    const full = binding === Binding.Temporary && !name.startsWith(".L") ? `.L${name}` : name;
    return /^([A-Za-z_]|\.[A-Za-z_])[\w.$]*$/.test(full) && !this.registerNames.has(full.toLowerCase())
      ? full
      : `"${full.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  }

  private line(text: string): void {
    this.out.text(`\t${text}\n`);
  }
}

function signed(offset: number): string {
  return offset === 0 ? "" : `${offset > 0 ? "+" : ""}${offset}`;
}

function quoted(text: string): string {
  return `"${text.replace(/[^ !#-[\]-~]/g, (character) => `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`)}"`;
}
