/** The guest's registers. Each whole register has a cell of 64-bit words; a part is some bits of its whole. */
import { fail, nearestMatch } from "../../backend/diagnostics.ts";
import type { Rest, StateRegister } from "../../backend/target/simulation.ts";
import { At } from "./layout.ts";
import type { Memory } from "./memory.ts";

export function maskOf(bits: number, offset = 0): bigint {
  return ((1n << BigInt(bits)) - 1n) << BigInt(offset);
}

/** `old`, which has `width` bits, after `value` is written to `bits` of them from `offset` up. */
export function inserted(
  old: bigint,
  width: number,
  value: bigint,
  offset: number,
  bits: number,
  rest: Rest,
): bigint {
  const others = rest === "keep" ? old : rest === "ones" ? maskOf(width) : 0n;
  return (others & ~maskOf(bits, offset)) | (value << BigInt(offset));
}

export class Registers {
  /** By id: where the cell of its whole register lies. */
  readonly cells: readonly number[];
  private readonly ids = new Map<string, number>();

  /** `names` are all the names of each register. */
  constructor(
    readonly all: readonly StateRegister[],
    names: readonly (readonly string[])[],
    private readonly memory: Memory,
  ) {
    let end = At.Registers;
    const own = all.map(({ bits, whole }, id) =>
      whole === id ? (end += wordsOf(bits) * 8) - wordsOf(bits) * 8 : 0,
    );
    this.cells = all.map(({ whole }) => own[whole]);
    all.forEach(({ name, constant, whole }, id) => {
      for (const each of [name, ...(names[id] ?? [])]) this.ids.set(each, id);
      if (constant !== undefined && whole === id) this.writeWhole(id, constant);
    });
  }

  idOf(name: string): number {
    return (
      this.ids.get(name) ??
      fail(undefined, `there is no register '${name}'`, nearestMatch(name, this.ids.keys()))
    );
  }

  /** Where a register lies that starts at a whole byte of its cell. */
  addressOf(id: number): number {
    return this.cells[id] + this.all[id].offset / 8;
  }

  /** What it always reads as, if it or its whole is constant. */
  constantOf(id: number): bigint | undefined {
    const { constant, whole } = this.all[id];
    return constant ?? (this.all[whole].constant === undefined ? undefined : this.read(id));
  }

  read(id: number): bigint {
    const { whole, offset, bits, constant } = this.all[id];
    if (constant !== undefined) return BigInt.asUintN(bits, constant);
    let value = 0n;
    for (let word = wordsOf(this.all[whole].bits) - 1; word >= 0; word--) {
      value = (value << 64n) | this.memory.view.getBigUint64(this.cells[id] + 8 * word, true);
    }
    return BigInt.asUintN(bits, value >> BigInt(offset));
  }

  write(id: number, value: bigint): void {
    if (this.constantOf(id) !== undefined) return;
    const { whole, offset, bits, rest } = this.all[id];
    const cut = BigInt.asUintN(bits, value);
    this.writeWhole(
      whole,
      whole === id ? cut : inserted(this.read(whole), this.all[whole].bits, cut, offset, bits, rest),
    );
  }

  private writeWhole(id: number, value: bigint): void {
    for (let word = 0; word < wordsOf(this.all[id].bits); word++) {
      this.memory.view.setBigUint64(this.cells[id] + 8 * word, value >> BigInt(64 * word), true);
    }
  }
}

function wordsOf(bits: number): number {
  return (bits + 63) >> 6;
}
