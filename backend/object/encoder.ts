/** Encodes an instruction of any length, and finds where its relocations stand. */
import { fail, type Span } from "../diagnostics.ts";
import { copyOperand, type Form, formTaking, HEAD_BYTES, type MachineCode } from "../target/machine-code.ts";
import { encode } from "./forms.ts";
import { MachineInstruction, MAX_OPERANDS } from "./streamer.ts";
import { NO_SYMBOL } from "./symbols.ts";

export class Encoder {
  /** What `encode` wrote. */
  readonly bytes = new Uint8Array(32);
  /** By operand that is an address: the form that holds it, its position there, and its offset in `bytes`. */
  readonly holders = new Array<Form>(MAX_OPERANDS);
  readonly positions = new Int32Array(MAX_OPERANDS);
  readonly offsets = new Int32Array(MAX_OPERANDS);

  private readonly known = new MachineInstruction();
  private readonly parts = new MachineInstruction();
  private readonly scratch = new Uint8Array(32);

  constructor(
    private readonly code: MachineCode,
    private readonly span: () => Span | undefined,
  ) {}

  /** Returns the size. Addresses are left as zeros. */
  encode(form: Form, instruction: MachineInstruction): number {
    const { known, bytes, offsets } = this;
    const { operands, composites, optionalAt, optionalBytes } = form;
    for (let i = 0; i < operands.length; i++) {
      const isAddress = operands[i].members === undefined && instruction.symbols[i] !== NO_SYMBOL;
      known.values[i] = !isAddress ? instruction.values[i] : operands[i].fromNext ? form.bytes : 0;
      known.wide[i] = instruction.wide[i];
      if (isAddress) this.hold(i, form, i, 0);
    }
    let size = form.bytes;
    for (let i = 0; i < composites.length; i++)
      size = this.addComposite(form, composites[i], instruction, size);
    encode(form, known, bytes, 0, this.code.bigEndian);
    if (optionalBytes === 0 || this.needsOptional(form, instruction)) return size;
    for (let i = optionalAt + optionalBytes; i < size; i++) bytes[i - optionalBytes] = bytes[i];
    for (let i = 0; i < operands.length; i++) if (offsets[i] > optionalAt) offsets[i] -= optionalBytes;
    return size - optionalBytes;
  }

  private hold(operand: number, holder: Form, position: number, start: number): void {
    this.holders[operand] = holder;
    this.positions[operand] = position;
    this.offsets[operand] = start + (holder.offsets[position] ?? 0);
  }

  /** Writes its bytes from `size` on, puts its head in place of its first part, and returns the new size. */
  private addComposite(
    { name }: Form,
    { at, kind: { encodings } }: Form["composites"][number],
    instruction: MachineInstruction,
    size: number,
  ): number {
    const { known, parts, scratch, bytes } = this;
    const { bigEndian } = this.code;
    const index = formTaking(encodings, instruction, at);
    if (index < 0) fail(this.span(), `'${name}' has no encoding for this ${encodings[0].name}`);
    const form = encodings[index];
    for (let i = 0; i < form.operands.length; i++) {
      copyOperand(known, at + i, parts, i);
      if (instruction.symbols[at + i] !== NO_SYMBOL) this.hold(at + i, form, i, size - HEAD_BYTES);
    }
    encode(form, parts, scratch, 0, bigEndian);
    known.values[at] = bigEndian ? (scratch[0] << 8) | scratch[1] : scratch[0] | (scratch[1] << 8);
    for (let i = HEAD_BYTES; i < form.bytes; i++) bytes[size++] = scratch[i];
    return size;
  }

  private needsOptional(form: Form, { values }: MachineInstruction): boolean {
    const { needOptional, refuseOptional, registers, bigEndian } = this.code;
    let needed = form.keepsOptional;
    for (let i = form.optionalAt; i < form.optionalAt + form.optionalBytes; i++)
      needed ||= this.bytes[i] !== fixedByte(form, i, bigEndian);
    let refuser = -1;
    for (let i = 0; i < form.operands.length; i++) {
      if (form.operands[i].members === undefined) continue;
      needed ||= needOptional.has(values[i]);
      if (refuseOptional.has(values[i])) refuser = values[i];
    }
    if (needed && refuser >= 0)
      fail(this.span(), `${registers[refuser][0]} cannot be encoded beside these operands`);
    return needed;
  }
}

/** The fixed bits of the byte that lies at `offset` in memory. */
export function fixedByte({ fixed, bytes }: Form, offset: number, bigEndian: boolean): number {
  const index = bigEndian ? bytes - 1 - offset : offset;
  return (fixed[index >> 2] >> (8 * index)) & 0xff;
}
