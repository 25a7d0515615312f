/**
 * The allocator's view of registers. Classes that overlap form a file, whose units are the bits of one
 * 32-bit mask; registers past a file's first 32 allocatable units are left unused.
 */
import type { Register } from "../mir/operand.ts";
import type { AbiInfo, CompilerTarget } from "../target/compiler.ts";

export const NO_FILE = -1;

export class RegisterFiles {
  count = 0;
  /** By register. The mask is zero for one that the allocator never touches. */
  readonly fileOfRegister: Int32Array;
  readonly maskOfRegister: Int32Array;
  /** By class. */
  readonly fileOfClass: number[] = [];
  readonly order: Register[][] = [];
  readonly maskOfClass: number[] = [];
  /** By file: the units that a callee keeps, in whole or in part. */
  readonly preserved: number[] = [];
  /** By file, and once more for the end: how many units the files before it have. */
  readonly firstUnits = [0];
  /** By pair of classes: what `within` has answered, or -1. */
  private readonly subclasses: Int8Array;

  constructor(
    { registers, classes }: CompilerTarget,
    private readonly abi: AbiInfo,
  ) {
    this.subclasses = new Int8Array(classes.length ** 2).fill(-1);
    const units = coarseUnits(registers, classes);
    const unitsOf = (register: Register): readonly number[] => units[register] ?? [];
    const reserved = new Set([abi.stackPointer, abi.link, abi.scratch, ...abi.reserved].flatMap(unitsOf));
    const usable = (register: Register): boolean =>
      registers[register].constant === undefined && !unitsOf(register).some((unit) => reserved.has(unit));

    const groups = groupOverlapping(classes.map((each) => each.registers.flatMap(unitsOf)));
    const places = new Map<number, { file: number; bit: number }>();
    const sizes: number[] = [];
    for (const [id, { registers: members }] of classes.entries()) {
      const file = (this.fileOfClass[id] = groups[id]);
      this.count = Math.max(this.count, file + 1);
      sizes[file] ??= 0;
      for (const unit of members.filter(usable).flatMap(unitsOf)) {
        if (!places.has(unit) && sizes[file] < 32) places.set(unit, { file, bit: sizes[file]++ });
      }
      this.order[id] = members.filter(
        (each) => usable(each) && unitsOf(each).every((unit) => places.has(unit)),
      );
    }

    this.fileOfRegister = new Int32Array(registers.length).fill(NO_FILE);
    this.maskOfRegister = new Int32Array(registers.length);
    for (const [register, own] of units.entries()) {
      for (const place of own.flatMap((unit) => places.get(unit) ?? [])) {
        this.fileOfRegister[register] = place.file;
        this.maskOfRegister[register] |= 1 << place.bit;
      }
    }
    this.maskOfClass = this.order.map((members) =>
      members.reduce((mask, each) => mask | this.maskOfRegister[each], 0),
    );
    for (const [file, size] of sizes.entries()) this.firstUnits.push(this.firstUnits[file] + size);
    this.preserved = sizes.map((_, file) => this.preservedBelow(file, Infinity));
  }

  /** The units of a file that a callee keeps, but of which it keeps fewer than `bits` bits. */
  preservedBelow(file: number, bits: number): number {
    let mask = 0;
    for (const kept of this.abi.preserved) {
      if (kept.bits < bits && this.fileOfRegister[kept.register] === file)
        mask |= this.maskOfRegister[kept.register];
    }
    return mask;
  }

  /** Whether every register that the allocator may give class `a` is in class `b`. */
  within(a: number, b: number): boolean {
    const pair = a * this.order.length + b;
    if (this.subclasses[pair] < 0) this.subclasses[pair] = Number(isSubclass(this.order[a], this.order[b]));
    return this.subclasses[pair] === 1;
  }
}

function isSubclass(a: readonly Register[], b: readonly Register[]): boolean {
  return a.length > 0 && a.every((register) => b.includes(register));
}

/** The units of each register. Where every register of a class that has one unit has another too, the other stands for both. */
function coarseUnits(
  registers: CompilerTarget["registers"],
  classes: CompilerTarget["classes"],
): (readonly number[])[] {
  const companions = new Map<number, readonly number[]>();
  for (const register of new Set(classes.flatMap((each) => each.registers))) {
    const { units } = registers[register];
    for (const unit of units)
      companions.set(
        unit,
        (companions.get(unit) ?? units).filter((other) => units.includes(other)),
      );
  }
  const countOf = (unit: number): number => companions.get(unit)?.length ?? 0;
  const standIn = (unit: number): number =>
    (companions.get(unit) ?? [unit]).reduce((best, other) => (countOf(other) < countOf(best) ? other : best));
  return registers.map(({ units }) =>
    units.length === 1 ? [standIn(units[0])] : [...new Set(units.map(standIn))],
  );
}

/** Numbers the sets so that two get the same number exactly if a chain of shared members joins them. */
function groupOverlapping(sets: readonly (readonly number[])[]): number[] {
  const groups = sets.map(() => -1);
  let count = 0;
  const spread = (index: number): void => {
    groups[index] = count;
    const members = new Set(sets[index]);
    sets.forEach((other, at) => groups[at] < 0 && other.some((member) => members.has(member)) && spread(at));
  };
  for (let index = 0; index < sets.length; index++) {
    if (groups[index] >= 0) continue;
    spread(index);
    count++;
  }
  return groups;
}
