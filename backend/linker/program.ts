/** The objects, sections and symbols of a program that is being linked. */
import { readable } from "../object/bytes.ts";
import { ElfBinding, ElfKind, type ElfSection } from "../object/elf.ts";
import type { ElfFile, ElfRelocation } from "../object/elf-reader.ts";
import { showAddress } from "../object/relocate.ts";

export class InputObject {
  /** By index. Undefined for one that takes no memory, or whose group another object has supplied. */
  readonly sections: (InputSection | undefined)[] = [];
  /** By index, as they resolve. */
  readonly symbols: LinkSymbol[] = [];

  constructor(readonly file: ElfFile) {}
}

export class InputSection {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  data: Uint8Array;
  size: number;
  alignment: number;
  /** The table of its relocations, which is read only if it is kept. */
  table: ElfSection | undefined = undefined;
  relocations: readonly ElfRelocation[] = [];
  kept = false;
  output: OutputSection | undefined = undefined;
  address = 0;

  /** One that the linker makes has no object. */
  constructor(
    readonly object: InputObject | undefined,
    header: Pick<ElfSection, "name" | "type" | "flags" | "data" | "size" | "alignment">,
  ) {
    this.name = header.name;
    this.type = header.type;
    this.flags = header.flags;
    this.data = header.data;
    this.size = header.size;
    this.alignment = header.alignment;
  }

  /** A place within it, as in `main.o:(.text+0x1c) in main`. */
  describe(offset: number): string {
    const owner = this.object?.symbols.find(
      ({ section, value, size, kind }) =>
        section === this && kind !== ElfKind.Section && value <= offset && offset < value + size,
    );
    return `${this.object?.file.path ?? "the linker"}:(${readable(this.name)}+${showAddress(offset)})${owner ? ` in ${readable(owner.name)}` : ""}`;
  }
}

export enum State {
  Undefined,
  /** An archive could supply it. */
  Offered,
  Common,
  Defined,
  /** It was defined in a section that is not part of the program. */
  Discarded,
}

export class LinkSymbol {
  state = State.Undefined;
  binding = ElfBinding.Global;
  kind = ElfKind.None;
  other = 0;
  /** Undefined if `value` is an address. */
  section: InputSection | undefined = undefined;
  value = 0;
  size = 0;
  /** The object that defines it. */
  object: InputObject | undefined = undefined;
  /** Whether some object needs it, other than weakly. */
  required = false;
  /** Loads the archive member that offers it. */
  fetch: (() => void) | undefined = undefined;

  constructor(readonly name: string) {}

  get address(): number {
    return (this.section?.address ?? 0) + this.value;
  }
}

export type Content = "code" | "constants" | "data" | "zeros";

export interface OutputSection {
  readonly name: string;
  readonly content: Content;
  readonly type: number;
  readonly flags: number;
  readonly alignment: number;
  readonly inputs: readonly InputSection[];
  size: number;
  address: number;
  /** Where it is stored until start-up code copies it. */
  loadAddress: number;
  /** The regions that it runs in and is stored in. */
  region: string;
  loadRegion: string;
  bytes: Uint8Array;
}
