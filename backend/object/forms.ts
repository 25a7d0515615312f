/** Encoding and expanding the forms of a target. */
import { fail, type Span } from "../diagnostics.ts";
import { passes } from "../target/features.ts";
import { copyOperand, exactValue, fitsOperand, setExact } from "../target/machine-code.ts";
import type { ExpansionSink, Form, MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE, type Opcode } from "../target/operations.ts";
import { MachineInstruction } from "./streamer.ts";
import { NO_SYMBOL, type SymbolId } from "./symbols.ts";

const words = new Int32Array(4);

/** Writes the `form.bytes` bytes of an instruction. Operands that are symbols are encoded as their offsets. */
export function encode(
  form: Form,
  instruction: MachineInstruction,
  bytes: Uint8Array,
  at: number,
  bigEndian: boolean,
): void {
  const { fixed, bytes: size } = form;
  for (let i = 0; i < fixed.length; i++) words[i] = fixed[i];
  form.encode?.(instruction, words);
  for (let i = 0; i < size; i++) bytes[bigEndian ? at + size - 1 - i : at + i] = words[i >> 2] >> (8 * i);
}

export interface ExpansionHost {
  readonly enabled: Uint8Array;
  newLabel(): SymbolId;
  label(symbol: SymbolId): void;
  /** A symbol for a fixed address. */
  absolute(address: number): SymbolId;
  instruction(instruction: MachineInstruction): void;
  /** The source of the instruction being expanded, if it has one. */
  span(): Span | undefined;
}

/** A host for expansions that have no labels and no symbols. */
export function plainHost(
  enabled: Uint8Array,
  instruction: (instruction: MachineInstruction) => void,
): ExpansionHost {
  return {
    enabled,
    instruction,
    newLabel: () => NO_SYMBOL,
    absolute: () => NO_SYMBOL,
    label: () => {},
    span: () => undefined,
  };
}

const MAX_DEPTH = 64;

/** Builds the instructions of expansions, which may nest, and hands them to its host. */
export class Expansions implements ExpansionSink {
  private readonly stack: MachineInstruction[] = [];
  private depth = 0;
  private current = new MachineInstruction();
  private position = 0;

  constructor(
    private readonly code: MachineCode,
    private readonly host: ExpansionHost,
  ) {}

  newLabel(): SymbolId {
    return this.host.newLabel();
  }

  label(label: SymbolId): void {
    this.host.label(label);
  }

  begin(opcode: Opcode): this {
    if (this.depth === MAX_DEPTH) fail(this.host.span(), `this expands more than ${MAX_DEPTH} levels deep`);
    if (this.depth === this.stack.length) this.stack.push(new MachineInstruction());
    this.current = this.stack[this.depth];
    this.current.opcode = opcode;
    this.position = 0;
    return this;
  }

  value(value: number): this {
    this.current.values[this.position] = value;
    this.current.symbols[this.position++] = NO_SYMBOL;
    return this;
  }

  exact(value: bigint): this {
    setExact(this.current, this.position, value);
    this.current.symbols[this.position++] = NO_SYMBOL;
    return this;
  }

  numberAt(from: MachineInstruction, position: number): bigint {
    if (from.symbols[position] !== NO_SYMBOL) fail(this.host.span(), "this needs a number, not an address");
    return exactValue(from, position);
  }

  copy(from: MachineInstruction, source: number, operator?: number): this {
    if (operator !== undefined && from.symbols[source] === NO_SYMBOL)
      return this.address(this.host.absolute(from.values[source] * this.code.addressUnit), operator);
    copyOperand(from, source, this.current, this.position);
    if (operator !== undefined) this.current.operators[this.position] = operator;
    this.position++;
    return this;
  }

  address(symbol: SymbolId, operator: number): this {
    this.current.values[this.position] = 0;
    this.current.symbols[this.position] = symbol;
    this.current.operators[this.position++] = operator;
    return this;
  }

  end(): void {
    this.depth++;
    try {
      this.host.instruction(this.current);
    } finally {
      this.depth--;
    }
  }

  endAsAny(): void {
    const { current } = this;
    const { forms } = this.code;
    const { name, syntax } = forms[current.opcode - FIRST_TARGET_OPCODE];
    const index = forms.findIndex(
      (form) =>
        form.name === name &&
        form.syntax?.join() === syntax?.join() &&
        passes(form.test, this.host.enabled) &&
        form.operands.every((kind, position) => fitsOperand(kind, current.values[position])) &&
        form.guard?.(current) !== false,
    );
    if (index < 0) fail(this.host.span(), `no form of '${name}' takes the operands that this one hands on`);
    current.opcode = FIRST_TARGET_OPCODE + index;
    this.end();
  }
}
