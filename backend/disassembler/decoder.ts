/** Decodes instructions with a target's generated decision tree. */
import { loadInteger } from "../object/bytes.ts";
import { Expansions, plainHost } from "../object/forms.ts";
import { MachineInstruction } from "../object/streamer.ts";
import { passes } from "../target/features.ts";
import { fitsOperand, type DecisionTree, type Decoding, type MachineCode } from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";

export class Decoder {
  /** What `decode` found. */
  readonly instruction = new MachineInstruction();
  private readonly words = new Int32Array(4);
  private readonly expansions: Expansions;
  private expanded = this.instruction;
  /** By the first byte. */
  private sizes: number[] | undefined;

  constructor(
    private readonly code: MachineCode,
    private readonly tree: DecisionTree,
    private readonly features: Uint8Array,
  ) {
    this.expansions = new Expansions(
      code,
      plainHost(features, (instruction) => (this.expanded = instruction)),
    );
  }

  /** Returns the size of the instruction at `at`, or 0 if there is none that ends by `end`. */
  decode(bytes: Uint8Array, at: number, end: number): number {
    const { forms, bigEndian } = this.code;
    let window = 0;
    for (let i = 0; i < 4 && at + i < end; i++) window |= bytes[at + i] << (bigEndian ? 24 - 8 * i : 8 * i);
    const candidates = this.tree.candidates(window);
    for (let i = 0; i < candidates.length; i++) {
      const size = forms[candidates[i].opcode - FIRST_TARGET_OPCODE].bytes;
      if (at + size > end) continue;
      if (size <= 4) this.words[0] = bigEndian ? window >>> (32 - 8 * size) : window;
      else {
        const all = loadInteger(bytes, at, size, bigEndian);
        for (let word = 0; word < 4; word++)
          this.words[word] = Number(BigInt.asIntN(32, all >> BigInt(32 * word)));
      }
      if (this.read(candidates[i])) return size;
    }
    return 0;
  }

  /** The instruction that was decoded or, for a short form, the one that it encodes. */
  full(): MachineInstruction {
    const { instruction } = this;
    this.expanded = instruction;
    this.code.forms[instruction.opcode - FIRST_TARGET_OPCODE].expand?.(instruction, this.expansions);
    return this.expanded;
  }

  /**
   * How far to step over bytes that do not decode. Where the bits that every encoding fixes tell an instruction's
   * length, that keeps the listing in step.
   */
  sizeOfUnknown(bytes: Uint8Array, at: number): number {
    const { forms, bigEndian, codeAlignment } = this.code;
    if (this.sizes === undefined) {
      const first = (words: readonly number[], size: number): number =>
        (bigEndian ? words[(size - 1) >> 2] >> (8 * (size - 1)) : words[0]) & 0xff;
      const leads = this.tree.all.map(({ opcode, mask }) => {
        const { fixed, bytes: size } = forms[opcode - FIRST_TARGET_OPCODE];
        return { size, mask: first(mask, size), value: first(fixed, size) };
      });
      const common = leads.reduce((all, { mask }) => all & mask, 0xff);
      this.sizes = Array.from({ length: 256 }, (_, byte) =>
        leads.reduce(
          (least, { size, value }) => (((byte ^ value) & common) === 0 ? Math.min(least, size) : least),
          Infinity,
        ),
      );
    }
    return this.sizes[bytes[at]] === Infinity ? codeAlignment : this.sizes[bytes[at]];
  }

  private read({ opcode, mask, read }: Decoding): boolean {
    const { words, instruction } = this;
    const { fixed, test, operands } = this.code.forms[opcode - FIRST_TARGET_OPCODE];
    for (let i = 0; i < mask.length; i++) if ((words[i] & mask[i]) !== (fixed[i] | 0)) return false;
    if (!passes(test, this.features)) return false;
    instruction.opcode = opcode;
    read(words, instruction);
    for (let i = 0; i < operands.length; i++)
      if (!fitsOperand(operands[i], instruction.values[i])) return false;
    return true;
  }
}
