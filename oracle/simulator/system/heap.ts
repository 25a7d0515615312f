/** The memory that a process asks for: its break, its stack and anonymous mappings. */
import { alignUp } from "../../../backend/object/bytes.ts";
import { Access, GUEST_LIMIT } from "../layout.ts";
import type { Memory } from "../memory.ts";

export class Heap {
  readonly pageSize: number;
  private readonly limit: number;
  private breakStart = 0;
  private break = 0;
  /** No mapping can start below this. */
  private lowest: number;

  constructor(
    private readonly memory: Memory,
    wordBits: number,
  ) {
    this.pageSize = wordBits >= 24 ? 4096 : 256;
    this.limit = Math.min(2 ** wordBits, GUEST_LIMIT);
    this.lowest = 2 ** Math.min(wordBits - 2, 28);
  }

  startBreakAfter(imageEnd: number): void {
    this.break = this.breakStart = alignUp(imageEnd, this.pageSize);
  }

  /** Moves the break if it can, and returns where it is. */
  moveBreak(wanted: number): number {
    const [mapped, needed] = [alignUp(this.break, this.pageSize), alignUp(wanted, this.pageSize)];
    if (wanted < this.breakStart || needed > this.limit) return this.break;
    if (needed < mapped) this.clear(needed, mapped - needed);
    else if (this.memory.isFree(mapped, needed - mapped + this.pageSize)) {
      this.memory.map(mapped, needed - mapped, Access.Read | Access.Write);
    } else return this.break;
    return (this.break = wanted);
  }

  /** Maps zeros between two unmapped pages, and returns where, if there is room. */
  allocate(size: number, access: Access): number | undefined {
    const { pageSize, memory } = this;
    const length = alignUp(size, pageSize);
    for (let start = this.lowest; start + length + 2 * pageSize <= this.limit;) {
      const taken = memory.lastTaken(start, length + 2 * pageSize);
      if (taken >= 0) {
        start = alignUp(taken + 1, pageSize);
        continue;
      }
      memory.map(start + pageSize, length, access);
      if (start === this.lowest) this.lowest += pageSize + length;
      return start + pageSize;
    }
    return undefined;
  }

  release(address: number, size: number): void {
    this.clear(address, alignUp(size, this.pageSize));
    if (address > this.break) this.lowest = Math.min(this.lowest, Math.max(address - this.pageSize, 0));
  }

  private clear(address: number, size: number): void {
    this.memory.toChange(address, size).fill(0);
    this.memory.unmap(address, size);
  }
}
