/** Makes function bodies into a running WebAssembly module. */
import { ByteWriter } from "../../../backend/object/bytes.ts";
import { At } from "../layout.ts";
import { writeUnsigned, type Body } from "./body.ts";
import { ValueType } from "./opcodes.ts";

/** Every function takes up to three `i32`s and gives one. */
export type WasmFunction = (a: number, b: number, c: number) => number;

export interface Imports {
  readonly memory: WebAssembly.Memory;
  readonly table: WebAssembly.Table;
  /** They have the first indices, in this order; the module's own functions follow. */
  readonly functions: readonly (readonly [WasmFunction, parameterCount: number])[];
}

// prettier-ignore
enum Section { Types = 1, Imports = 2, Functions = 3, Exports = 7, Code = 10 }
// prettier-ignore
enum External { Function, Table, Memory }

const HEADER = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
const STATE_PAGES = At.Guest >> 16;
const FUNCTION_TYPE = 0x60;
const FUNCTION_REFERENCE = 0x70;

/** Returns a function for each body. */
export function instantiate(bodies: readonly Body[], { memory, table, functions }: Imports): WasmFunction[] {
  const out = new ByteWriter(false, 4096);
  out.append(HEADER);
  const section = <T>(
    id: Section,
    items: readonly T[],
    write: (into: ByteWriter, item: T, index: number) => void,
  ): void => {
    const contents = new ByteWriter();
    writeUnsigned(contents, items.length);
    items.forEach((item, index) => write(contents, item, index));
    out.byte(id);
    writeSized(out, contents.contents());
  };
  const kinds = [
    ...functions.map(([, parameterCount]) => [External.Function, parameterCount]),
    [External.Table, FUNCTION_REFERENCE, 0, 0],
    // Knowing that the machine's state is within bounds, the engine treats it as plain variables.
    [External.Memory, 0, 0x80 | (STATE_PAGES & 0x7f), STATE_PAGES >> 7],
  ];
  section(Section.Types, [0, 1, 2, 3], (into, count) =>
    into.append(Uint8Array.of(FUNCTION_TYPE, count, ...Array(count).fill(ValueType.I32), 1, ValueType.I32)),
  );
  section(Section.Imports, kinds, (into, kind, index) => {
    writeName(into, "host");
    writeName(into, `${index}`);
    into.append(Uint8Array.from(kind));
  });
  section(Section.Functions, bodies, (into, body) => into.byte(body.parameters.length));
  section(Section.Exports, bodies, (into, _, index) => {
    writeName(into, `${index}`);
    into.byte(External.Function);
    writeUnsigned(into, functions.length + index);
  });
  section(Section.Code, bodies, (into, body) => writeSized(into, body.finish()));
  const host = Object.fromEntries([...functions.map(([imported]) => imported), table, memory].entries());
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(out.contents() as BufferSource), {
    host,
  });
  return bodies.map((_, index) => exports[index] as WasmFunction);
}

function writeSized(out: ByteWriter, contents: Uint8Array): void {
  writeUnsigned(out, contents.length);
  out.append(contents);
}

function writeName(out: ByteWriter, name: string): void {
  out.byte(name.length);
  out.text(name);
}
