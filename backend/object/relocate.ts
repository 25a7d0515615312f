/** Applies a relocation to bytes. The assembler does so for what it can resolve, and the linker for the rest. */
import {
  fitsOperand,
  type MachineCode,
  type RelocationKind,
  type RelocationPatch,
} from "../target/machine-code.ts";
import { loadInteger } from "./bytes.ts";

/** Writes at `at`, unless the value does not fit: then it returns what is wrong. */
export function relocate(
  code: MachineCode,
  relocation: RelocationKind,
  bytes: Uint8Array,
  at: number,
  S: number,
  P: number,
): string | undefined {
  if (relocation.check?.(BigInt(S), BigInt(P)) === false) {
    return `${relocation.relative ? `the distance ${S - P}` : `the value ${showAddress(S)}`} is out of range for ${relocation.name}`;
  }
  const { patches } = relocation;
  for (let i = 0; i < patches.length; i++) {
    const patch = patches[i];
    const start = at + patch.at;
    let value: number;
    if (patch.formula === "S") value = S;
    else if (patch.formula === "S - P") value = distance(code, S, P);
    else {
      const old = patch.kind === undefined ? loadInteger(bytes, start, patch.bytes, code.bigEndian) : 0n;
      const exact = patch.value(BigInt(S), BigInt(P), old);
      if (patch.kind === undefined) {
        writeFields(
          code,
          patch,
          bytes,
          start,
          Number(BigInt.asIntN(32, exact)),
          Number(BigInt.asIntN(32, exact >> 32n)),
        );
        continue;
      }
      value = Number(exact);
    }
    if (patch.kind !== undefined && !fitsOperand(patch.kind, value)) {
      return `the ${relocation.relative ? "distance" : "value"} ${value} does not fit ${relocation.name}, which takes ${patch.kind.description}`;
    }
    writeFields(code, patch, bytes, start, value | 0, Math.floor(value / 2 ** 32) | 0);
  }
  return undefined;
}

/** How many bytes from its place a relocation touches. */
export function extentOf({ patches }: RelocationKind): number {
  let extent = 0;
  for (let i = 0; i < patches.length; i++) extent = Math.max(extent, patches[i].at + patches[i].bytes);
  return extent;
}

/** `to - from`, the short way round the address space. */
export function distance({ addressBits: bits }: MachineCode, to: number, from: number): number {
  return bits > 32 ? to - from : ((to - from) << (32 - bits)) >> (32 - bits);
}

export function showAddress(address: number): string {
  return `0x${BigInt.asUintN(64, BigInt(address)).toString(16)}`;
}

function writeFields(
  { bigEndian }: MachineCode,
  patch: RelocationPatch,
  bytes: Uint8Array,
  start: number,
  low: number,
  high: number,
): void {
  for (let i = 0; i < patch.fields.length; i++) {
    const field = patch.fields[i];
    for (let done = 0; done < field[2];) {
      const at = field[0] + done;
      const from = field[1] + done;
      const count = Math.min(field[2] - done, 8 - (at & 7), 32 - (from & 31));
      const mask = ((1 << count) - 1) << (at & 7);
      const index = start + (bigEndian ? patch.bytes - 1 - (at >> 3) : at >> 3);
      bytes[index] =
        (bytes[index] & ~mask) | ((((from < 32 ? low : high) >> (from & 31)) << (at & 7)) & mask);
      done += count;
    }
  }
}
