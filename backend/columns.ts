/** Growable storage for dense integer ids. Growth replaces an array: never hold one across an insertion. */

type Column = Uint8Array | Uint16Array | Int32Array | Float32Array | Float64Array;

/** `column` if it has room for `length` entries, or else a larger copy. */
export function withRoom<T extends Column>(column: T, length: number): T {
  if (length <= column.length) return column;
  const larger = new (column.constructor as new (length: number) => T)(Math.max(length, column.length * 2));
  larger.set(column);
  return larger;
}

/** Reuses `column` as `length` entries of `value`. */
export function filled<T extends Column>(column: T, length: number, value: number): T {
  const result = withRoom(column, length);
  result.fill(value, 0, length);
  return result;
}

/** A reusable list of 32-bit integers. */
export class IntList<T extends number = number> {
  items = new Int32Array(64);
  length = 0;

  push(item: T): void {
    if (this.length === this.items.length) this.items = withRoom(this.items, this.length + 1);
    this.items[this.length++] = item;
  }

  pop(): T {
    return this.items[--this.length] as T;
  }

  at(index: number): T {
    return this.items[index] as T;
  }

  clear(): void {
    this.length = 0;
  }
}
