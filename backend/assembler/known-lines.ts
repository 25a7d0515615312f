/**
 * Remembers the bytes that lines assembled to. Over half of a compiler's lines, such as `ld ra, 8(sp)`, repeat an
 * earlier one, and need only be recognised.
 */
import { IntList } from "../columns.ts";
import { NameTable, NO_NAME } from "../ir/names.ts";
import type { ObjectStreamer } from "../object/object-streamer.ts";
import { Char, HASH_FACTOR, HASH_MASK, type Scanner } from "./scanner.ts";

const MAX_LINE = 80;
const MAX_BYTES = 4;

export class KnownLines {
  private readonly lines = new NameTable();
  /** For each line: its bytes, the first lowest; how many there are; and the features that they were made with. */
  private readonly bytes = new IntList();
  private readonly sizes = new IntList();
  private readonly features: Uint8Array[] = [];
  /** The line that `replay` did not know, and the state of the section before it. */
  private hash = 0;
  private end = -1;
  private length = 0;
  private marks = 0;

  constructor(
    private readonly scanner: Scanner,
    private readonly object: ObjectStreamer,
  ) {}

  /** If the rest of the line is known, writes its bytes and takes it. */
  replay(): boolean {
    const { text, at: start } = this.scanner;
    const { data, holdsZeros, patchedUpTo, fixups, stretches } = this.object.current;
    let hash = 0;
    let end = start;
    for (let byte = text[end]; byte !== Char.Newline && end < start + MAX_LINE; byte = text[++end])
      hash = (Math.imul(hash, HASH_FACTOR) + byte) & HASH_MASK;
    this.end = -1;
    if (text[end] !== Char.Newline || holdsZeros || data.length < patchedUpTo) return false;
    const line = this.lines.find(text, start, end, hash);
    if (line !== NO_NAME && this.features[line] === this.object.enabled) {
      const size = this.sizes.items[line];
      const at = data.extend(size);
      for (let i = 0; i < size; i++) data.bytes[at + i] = this.bytes.items[line] >> (8 * i);
      this.scanner.at = end;
      return true;
    }
    this.hash = hash;
    this.end = end;
    this.length = data.length;
    this.marks = fixups.count + stretches.count;
    return false;
  }

  /** Call it after an instruction whose operands were all registers and literal numbers. */
  remember(): void {
    const { scanner } = this;
    const { data, fixups, stretches } = this.object.current;
    const size = data.length - this.length;
    const wholeLine =
      scanner.at === this.end || (scanner.at < this.end && scanner.startsComment(scanner.text[scanner.at]));
    if (!wholeLine || size > MAX_BYTES || fixups.count + stretches.count !== this.marks) return;
    const line = this.lines.intern(scanner.text, scanner.start, this.end, this.hash);
    if (line === this.sizes.length) {
      this.sizes.push(0);
      this.bytes.push(0);
    }
    let bytes = 0;
    for (let i = 0; i < size; i++) bytes |= data.bytes[this.length + i] << (8 * i);
    this.sizes.items[line] = size;
    this.bytes.items[line] = bytes;
    this.features[line] = this.object.enabled;
  }
}
