/** Fills gaps in code with no-ops. */
import type { MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";
import { ByteWriter } from "./bytes.ts";
import { encode, Expansions, plainHost } from "./forms.ts";
import { MachineInstruction } from "./streamer.ts";

export class Padding {
  private readonly full = new ByteWriter();
  private readonly short = new ByteWriter();

  constructor(code: MachineCode) {
    // Only code that has short forms can leave a gap that needs one.
    const enabled = new Uint8Array(code.features.names.length).fill(1);
    const write = (out: ByteWriter, instruction: MachineInstruction): void => {
      const form = code.forms[instruction.opcode - FIRST_TARGET_OPCODE];
      const at = out.extend(form.bytes);
      encode(form, instruction, out.bytes, at, code.bigEndian);
    };
    const shorter = new MachineInstruction();
    const host = plainHost(enabled, (nop) => {
      const form = code.forms[nop.opcode - FIRST_TARGET_OPCODE];
      if (form.bytes === 0) return form.expand?.(nop, expansions);
      write(this.full, nop);
      if (form.shorten?.(nop, shorter, enabled)) write(this.short, shorter);
    });
    const expansions: Expansions = new Expansions(code, host);
    code.dialect.nop?.(shorter, expansions);
  }

  /** Zeros for the bytes that no instruction could fill, then short no-ops, then full ones. */
  fill(bytes: Uint8Array, start: number, end: number): void {
    for (const { bytes: nop, length } of [this.full, this.short]) {
      for (; length > 0 && end - length >= start; end -= length)
        for (let i = 0; i < length; i++) bytes[end - length + i] = nop[i];
    }
    bytes.fill(0, start, end);
  }
}
