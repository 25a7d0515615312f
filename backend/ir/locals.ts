/** The names inside one function: values, each bound to the operands of its scalars, and blocks. */
import { IntList, withRoom } from "../columns.ts";
import type { MachineFunction } from "../mir/function.ts";
import { NO_BLOCK, type Block, type Operand } from "../mir/operand.ts";
import type { Scanner } from "./scanner.ts";
import { UNNAMED } from "./scope.ts";
import type { IrType, TypeReader } from "./types.ts";

/** Stands for a block where a value has its type's id. */
const BLOCK = -1;
const DEFINED = -1;
export const NOT_USED = -1;

export class Locals {
  /** The operands of all values. */
  readonly scalars = new IntList<Operand>();
  /** By key. An entry counts only if it was made in the current generation. */
  private generations = new Int32Array(0);
  private typeIds = new Int32Array(0);
  /** A block, or a value's place in `scalars`. */
  private bindings = new Int32Array(0);
  /** Where a name that is not defined yet was first used, or `DEFINED`. */
  private firstUses = new Int32Array(0);
  private readonly usedEarly = new IntList();
  private generation = 0;
  private nextNumber = 0;

  constructor(
    private readonly scanner: Scanner,
    private readonly types: TypeReader,
  ) {}

  clear(): void {
    this.generation++;
    this.nextNumber = 0;
    this.scalars.clear();
    this.usedEarly.clear();
  }

  /** The key under which something is defined: `key`, or the next number if that is `UNNAMED`. */
  keyToDefine(key: number): number {
    if (key === UNNAMED) return this.scanner.keyOfNumber(this.nextNumber++);
    if ((key & 1) === 0) this.nextNumber = (key >> 1) + 1;
    return key;
  }

  /** Where the scalars of the value at hand start. One that is defined later gets new values for them. */
  useValue(fn: MachineFunction, type: IrType): number {
    const { value: key, start } = this.scanner;
    if (!this.has(key)) {
      this.add(key, type.id, this.scalars.length, start);
      for (let i = 0; i < type.scalarCount; i++) this.scalars.push(fn.newValue());
    } else if (this.typeIds[key] !== type.id) {
      this.mismatch(key, start, type.id);
    }
    return this.bindings[key];
  }

  useBlock(fn: MachineFunction): Block {
    const { value: key, start } = this.scanner;
    if (!this.has(key)) this.add(key, BLOCK, fn.newBlock(), start);
    else if (this.typeIds[key] !== BLOCK) this.mismatch(key, start, BLOCK);
    return this.bindings[key] as Block;
  }

  /**
   * Defines a value. If it was used before, returns where the scalars that it was given then start.
   * Otherwise returns `NOT_USED`, and the caller pushes its operands on `scalars`.
   */
  defineValue(key: number, type: IrType, start: number): number {
    if (this.has(key)) return this.resolve(key, type.id, start);
    this.add(key, type.id, this.scalars.length, DEFINED);
    return NOT_USED;
  }

  defineBlock(fn: MachineFunction, key: number, start: number): Block {
    if (this.has(key)) return this.resolve(key, BLOCK, start) as Block;
    this.add(key, BLOCK, fn.newBlock(), DEFINED);
    return this.bindings[key] as Block;
  }

  findBlock(key: number): Block {
    return this.has(key) && this.typeIds[key] === BLOCK ? (this.bindings[key] as Block) : NO_BLOCK;
  }

  requireAllDefined(): void {
    for (let i = 0; i < this.usedEarly.length; i++) {
      const key = this.usedEarly.at(i);
      if (this.firstUses[key] === DEFINED) continue;
      this.scanner.failAt(this.firstUses[key], `%${this.scanner.nameOf(key)} is not defined`);
    }
  }

  private has(key: number): boolean {
    return key < this.generations.length && this.generations[key] === this.generation;
  }

  private add(key: number, typeId: number, binding: number, firstUse: number): void {
    if (key >= this.generations.length) {
      this.generations = withRoom(this.generations, key + 1);
      this.typeIds = withRoom(this.typeIds, key + 1);
      this.bindings = withRoom(this.bindings, key + 1);
      this.firstUses = withRoom(this.firstUses, key + 1);
    }
    this.generations[key] = this.generation;
    this.typeIds[key] = typeId;
    this.bindings[key] = binding;
    this.firstUses[key] = firstUse;
    if (firstUse !== DEFINED) this.usedEarly.push(key);
  }

  private resolve(key: number, typeId: number, start: number): number {
    const firstUse = this.firstUses[key];
    if (firstUse === DEFINED) this.scanner.failAt(start, `%${this.scanner.nameOf(key)} is defined twice`);
    const usedAs = this.typeIds[key];
    this.typeIds[key] = typeId;
    if (usedAs !== typeId) this.mismatch(key, firstUse, usedAs);
    this.firstUses[key] = DEFINED;
    return this.bindings[key];
  }

  private mismatch(key: number, start: number, usedAs: number): never {
    const name = (id: number): string => (id === BLOCK ? "label" : this.types.all[id].name);
    const message = `%${this.scanner.nameOf(key)} has type ${name(this.typeIds[key])}, but is used as ${name(usedAs)}`;
    return this.scanner.failAt(start, message);
  }
}
