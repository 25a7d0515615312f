/**
 * The instructions that have run so far, divided into units. A unit is roughly a function: all that was first
 * reached from one called address without a further call. It is what gets translated as a whole.
 */
import { decodeAt } from "./decode.ts";
import type { Cpu } from "./cpu.ts";
import { COMPUTED, MAX_INSTRUCTION_BYTES, type Instruction } from "./instruction.ts";

const MAX_UNIT = 6000;
const MAX_CALLEES = 2;

export class Unit {
  readonly instructions = new Map<number, Instruction>();
  /** The addresses at which control has come in from elsewhere, the first first. */
  readonly entries: Set<number>;
  /** About how many of its instructions were interpreted since it was last translated. */
  heat = 0;
  /** Its place in the table of functions; zero until it needs one. */
  slot = 0;
  /** The addresses at which its translation can start. */
  starts: ReadonlySet<number> = new Set();
  /** Sums up what its last translation was based on. */
  basis = "";
  /** Whether control keeps coming back to it from calls that it did not make as translated code. */
  resumesAfterCalls = false;

  constructor(start: number) {
    this.entries = new Set([start]);
  }
}

export class Code {
  /** Addresses known to start functions, so that a tail call does not draw one into its caller's unit. */
  readonly functionStarts = new Set<number>();
  readonly instructions = new Map<number, Instruction>();
  /** The unit of each decoded instruction, and of each address that one leads to. */
  private readonly owners = new Map<number, Unit>();
  private readonly returnSites = new Set<number>();

  constructor(private readonly cpu: Cpu) {}

  clear(): void {
    this.instructions.clear();
    this.owners.clear();
    this.returnSites.clear();
  }

  /** Faults if there is no instruction at `address`. */
  at(address: number): Instruction {
    let instruction = this.instructions.get(address);
    if (instruction !== undefined) return instruction;
    instruction = decodeAt(this.cpu, address);
    this.cpu.memory.markCode(address, instruction.next - address);
    this.instructions.set(address, instruction);
    const unit = this.unitAt(address);
    unit.instructions.set(address, instruction);
    if (instruction.continues) this.lead(unit, instruction.next);
    if (instruction.calls) this.returnSites.add(instruction.next);
    if (instruction.target >= 0) this.reach(instruction, instruction.target);
    return instruction;
  }

  unitAt(address: number): Unit {
    let unit = this.owners.get(address);
    if (unit === undefined) this.owners.set(address, (unit = new Unit(address)));
    return unit;
  }

  /** Notes where the jump at `address` went. */
  jumped(address: number, target: number): void {
    const instruction = this.instructions.get(address);
    if (instruction?.target !== COMPUTED || instruction.targets.includes(target)) return;
    if (!instruction.calls && this.returnSites.has(target)) return;
    this.reach(instruction, target);
    const { callees } = instruction;
    if (instruction.calls && callees.length < MAX_CALLEES && !callees.includes(target)) callees.push(target);
    if (!instruction.calls && this.unitAt(target) === this.unitAt(address)) instruction.targets.push(target);
  }

  /** Up to `count` instructions that are the only way known to `address`, in order. */
  runLeadingTo(address: number, count: number): number[] {
    const unit = this.owners.get(address);
    const members = [...(unit?.instructions.values() ?? [])];
    const run = [address];
    while (run.length <= count && !unit?.entries.has(run[0])) {
      const ways = members.filter((instruction) => instruction.successors.includes(run[0]));
      if (ways.length !== 1 || ways[0].calls || this.returnSites.has(run[0])) break;
      run.unshift(ways[0].address);
    }
    return run.slice(0, -1);
  }

  /** Whether any of the bytes belongs to a decoded instruction. */
  overlaps(address: number, size: number): boolean {
    const covers = (instruction?: Instruction): boolean =>
      instruction !== undefined && instruction.next > address && instruction.address < address + size;
    if (size > this.instructions.size) return [...this.instructions.values()].some(covers);
    for (let start = address - MAX_INSTRUCTION_BYTES; start < address + size; start++) {
      if (covers(this.instructions.get(start))) return true;
    }
    return false;
  }

  private reach(from: Instruction, target: number): void {
    if (!from.calls) return this.lead(this.unitAt(from.address), target);
    // What follows a call that never returns is often another function.
    if (!this.instructions.has(target) && !this.owners.get(target)?.entries.has(target))
      this.owners.delete(target);
    this.unitAt(target).entries.add(target);
  }

  private lead(unit: Unit, address: number): void {
    const joins =
      !this.owners.has(address) && !this.functionStarts.has(address) && unit.instructions.size < MAX_UNIT;
    if (joins) this.owners.set(address, unit);
    else if (this.unitAt(address) !== unit) this.unitAt(address).entries.add(address);
  }
}
