/** Decodes instructions with a target's generated decision tree. */
import { fixedByte } from "../object/encoder.ts";
import { Expansions, plainHost } from "../object/forms.ts";
import { MachineInstruction } from "../object/streamer.ts";
import { passes } from "../target/features.ts";
import {
  copyOperand,
  fitsOperand,
  type Form,
  HEAD_BYTES,
  type DecisionTree,
  type Decoding,
  type MachineCode,
} from "../target/machine-code.ts";
import { FIRST_TARGET_OPCODE } from "../target/operations.ts";

export class Decoder {
  /** What `decode` found. */
  readonly instruction = new MachineInstruction();
  /** A bit for each of its operands that is a part of a composite, and a distance from the next instruction. */
  fromNext = 0;
  private readonly parts = new MachineInstruction();
  private readonly scratch = new Uint8Array(32);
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
    this.fromNext = 0;
    for (let i = 0; i < candidates.length; i++) {
      const candidate = candidates[i];
      const form = forms[candidate.opcode - FIRST_TARGET_OPCODE];
      let size = candidate.omits ? form.bytes - form.optionalBytes : form.bytes;
      if (at + size > end || !passes(form.test, this.features)) continue;
      if (candidate.omits) this.load(this.withOptional(form, bytes, at), 0, form.bytes);
      else if (size <= 4) this.words[0] = bigEndian ? window >>> (32 - 8 * size) : window;
      else this.load(bytes, at, size);
      if (!this.read(candidate, form, this.instruction)) continue;
      if (form.composites.length > 0) size = this.readComposites(form, bytes, at + size, end) - at;
      if (size > 0 && this.fits(form, this.instruction, candidate.omits)) return size;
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

  private load(bytes: Uint8Array, at: number, size: number): void {
    const { words } = this;
    words.fill(0);
    for (let i = 0; i < size; i++)
      words[i >> 2] |= bytes[this.code.bigEndian ? at + size - 1 - i : at + i] << (8 * i);
  }

  /** The bytes at `at`, with the fixed bits of the optional unit put in. */
  private withOptional(form: Form, bytes: Uint8Array, at: number): Uint8Array {
    for (let i = 0; i < form.bytes; i++) {
      const isOptional = i >= form.optionalAt && i < form.optionalAt + form.optionalBytes;
      this.scratch[i] = isOptional ? fixedByte(form, i, this.code.bigEndian) : bytes[at++];
    }
    return this.scratch;
  }

  private read({ opcode, mask, read }: Decoding, { fixed }: Form, into: MachineInstruction): boolean {
    const { words } = this;
    for (let i = 0; i < mask.length; i++) if ((words[i] & mask[i]) !== (fixed[i] | 0)) return false;
    into.opcode = opcode;
    read(words, into);
    return true;
  }

  private fits({ operands }: Form, { values }: MachineInstruction, omits: boolean): boolean {
    for (let i = 0; i < operands.length; i++) {
      if (omits && operands[i].members !== undefined)
        values[i] = this.code.needOptional.get(values[i]) ?? values[i];
      if (!fitsOperand(operands[i], values[i])) return false;
    }
    return true;
  }

  /** Replaces the head of each composite with its parts. Returns where the bytes end, or 0 if one has no form. */
  private readComposites({ composites }: Form, bytes: Uint8Array, from: number, end: number): number {
    const { instruction, parts, scratch } = this;
    for (const { at, kind } of composites) {
      const head = instruction.values[at];
      scratch[Number(this.code.bigEndian)] = head;
      scratch[Number(!this.code.bigEndian)] = head >> 8;
      const form = kind.encodings.find((each, index) => {
        if (from + each.bytes - HEAD_BYTES > end) return false;
        for (let i = HEAD_BYTES; i < each.bytes; i++) scratch[i] = bytes[from + i - HEAD_BYTES];
        this.load(scratch, 0, each.bytes);
        return this.read(this.tree.composites[kind.id][index], each, parts) && this.fits(each, parts, false);
      });
      if (form === undefined) return 0;
      for (let i = 0; i < form.operands.length; i++) copyOperand(parts, i, instruction, at + i);
      if (form.relative >= 0) this.fromNext |= 1 << (at + form.relative);
      from += form.bytes - HEAD_BYTES;
    }
    return from;
  }
}
