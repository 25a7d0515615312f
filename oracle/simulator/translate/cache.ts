/**
 * Keeps guest registers in the locals of a translated function. Ordinarily a register is loaded when it is first
 * read and stored before control can leave, and what is known is carried only to a block with no other way in.
 * Through a loop that seldom calls, all the registers that it uses stay resident, and are stored only on leaving.
 */
import type { Cpu } from "../cpu.ts";
import { Value, type Body } from "../wasm/body.ts";
import { isWide, ValueType } from "../wasm/opcodes.ts";
import type { Cell } from "./lowering.ts";

/** What is known at one point, by the ids of whole registers. */
export class Knowledge {
  readonly values: Map<number, Value>;
  /** An offset from the register at which memory was found safe to read, and to write. */
  readonly readable: Map<number, number>;
  readonly writable: Map<number, number>;

  constructor(from?: Knowledge) {
    this.values = new Map(from?.values);
    this.readable = new Map(from?.readable);
    this.writable = new Map(from?.writable);
  }
}

export interface Residents {
  readonly used: ReadonlySet<number>;
  readonly written: ReadonlySet<number>;
}

export class RegisterCache {
  known = new Knowledge();
  residents: Residents | undefined = undefined;
  private readonly unstored = new Set<number>();
  private readonly locals = new Map<number, Value>();
  private readonly cells = new Map<number, Cell>();

  constructor(
    private readonly cpu: Cpu,
    private readonly body: Body,
  ) {}

  cell(id: number): Cell {
    let cell = this.cells.get(id);
    if (cell === undefined)
      this.cells.set(id, (cell = { read: () => this.read(id), write: (value) => this.write(id, value) }));
    return cell;
  }

  /** Stores what is not resident and has changed. */
  settle(): void {
    for (const id of this.unstored) this.store(id, this.read(id));
    this.unstored.clear();
  }

  storeResidents(): void {
    for (const id of this.residents?.written ?? []) this.store(id, this.localOf(id));
  }

  /** Forgets all that is known, and loads the residents. */
  reload(): void {
    this.known = new Knowledge();
    for (const id of this.residents?.used ?? []) this.load(id);
  }

  private read(id: number): Value {
    let value = this.known.values.get(id);
    if (value === undefined)
      this.known.values.set(id, (value = this.residents ? this.localOf(id) : this.load(id)));
    return value;
  }

  private write(id: number, value: Value): void {
    const { body, known } = this;
    const local = this.localOf(id);
    const held = body.cast(value, local.type);
    if (held.constant === undefined || this.residents) body.set(local, held);
    const current = new Value(local.type, held.constant === undefined ? local.local : -1, held.constant);
    current.register = id;
    current.bits = Math.min(held.bits, local.bits);
    current.isExtended = held.isExtended;
    known.values.set(id, current);
    known.readable.delete(id);
    known.writable.delete(id);
    if (!this.residents) this.unstored.add(id);
  }

  private load(id: number): Value {
    const local = this.localOf(id);
    this.body.set(
      local,
      this.body.load(local.type, isWide(local.type) ? 8 : 4, 0, this.cpu.registers.cells[id]),
    );
    return local;
  }

  private store(id: number, value: Value): void {
    this.body.store(isWide(value.type) ? 8 : 4, 0, this.cpu.registers.cells[id], value);
  }

  private localOf(id: number): Value {
    let local = this.locals.get(id);
    if (local === undefined) {
      const { bits } = this.cpu.registers.all[id];
      const isDouble = bits === 64 && this.cpu.target.simulation.execution.floatRegisters.includes(id);
      local = this.body.newLocal(isDouble ? ValueType.F64 : bits > 32 ? ValueType.I64 : ValueType.I32);
      local.register = id;
      local.bits = bits;
      this.locals.set(id, local);
    }
    return local;
  }
}
