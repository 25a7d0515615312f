/** Reads `ar` archives, in the GNU and BSD flavours. */
import { fail } from "../diagnostics.ts";
import { readable } from "../object/bytes.ts";
import { ElfBinding, UNDEFINED } from "../object/elf.ts";
import { ElfFile, isElf } from "../object/elf-reader.ts";

const MAGIC = "!<arch>\n";
const HEADER_BYTES = 60;

interface Member {
  readonly name: string;
  readonly data: Buffer;
  /** Where the next header is. */
  readonly next: number;
}

export function isArchive(bytes: Buffer): boolean {
  return /^!<(arch|thin)>\n/.test(bytes.toString("latin1", 0, MAGIC.length));
}

/** Objects of which the linker takes those that it needs. */
export interface Library {
  /** Calls `offer` with each name that a member defines, and a number for that member. */
  index(offer: (name: string, member: number) => void): void;
  open(member: number): ElfFile;
}

export class Archive implements Library {
  private longNames = "";

  constructor(
    private readonly bytes: Buffer,
    private readonly path: string,
  ) {
    if (bytes.toString("latin1", 0, MAGIC.length) !== MAGIC)
      fail(undefined, `${path} is a thin archive`, { fix: "make it again without the T option" });
  }

  index(offer: (name: string, offset: number) => void): void {
    let indexed = false;
    for (let at = MAGIC.length; at < this.bytes.length;) {
      const { name, data, next } = this.memberAt(at);
      if (name === "//") this.longNames = data.toString("latin1");
      else if (name === "/" || name === "/SYM64/") {
        this.readIndex(data, name === "/" ? 4 : 8, offer);
        indexed = true;
      } else if (indexed) return;
      else if (isElf(data)) {
        for (const symbol of this.open(at).symbols())
          if (symbol.binding !== ElfBinding.Local && symbol.section !== UNDEFINED) offer(symbol.name, at);
      }
      at = next;
    }
  }

  open(offset: number): ElfFile {
    const { name, data } = this.memberAt(offset);
    const long = /^\/\d+$/.test(name)
      ? this.longNames.slice(Number(name.slice(1)), this.longNames.indexOf("\n", Number(name.slice(1))))
      : name;
    return new ElfFile(data, `${this.path}(${readable(long.replace(/\/$/, ""))})`);
  }

  private readIndex(data: Buffer, width: number, offer: (name: string, offset: number) => void): void {
    const count = data.length < width ? Infinity : data.readUInt32BE(width - 4);
    const names = data.toString("latin1", Math.min(data.length, width * (count + 1))).split("\0");
    if (names.length <= count) this.damaged();
    for (let i = 0; i < count; i++) offer(names[i], data.readUInt32BE(width * (i + 2) - 4));
  }

  private memberAt(at: number): Member {
    const header =
      /^(.{16}).{32}(\d+) *`\n$/s.exec(this.bytes.toString("latin1", at, at + HEADER_BYTES)) ??
      this.damaged();
    const [name, start, end] = [
      header[1].trimEnd(),
      at + HEADER_BYTES,
      at + HEADER_BYTES + Number(header[2]),
    ];
    if (end > this.bytes.length) this.damaged();
    const next = end + (end % 2);
    if (!/^#1\/\d+$/.test(name)) return { name, data: this.bytes.subarray(start, end), next };
    const nameEnd = Math.min(end, start + Number(name.slice(3)));
    return {
      name: this.bytes.toString("latin1", start, nameEnd).split("\0")[0],
      data: this.bytes.subarray(nameEnd, end),
      next,
    };
  }

  private damaged(): never {
    fail(undefined, `${this.path} is a damaged archive`);
  }
}
