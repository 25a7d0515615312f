/**
 * Growable storage for dense integer ids. Growth replaces an array: never hold one across an insertion.
 * A column starts empty, since V8 would throw away all the code that it had optimised before the first growth.
 */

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
  items = new Int32Array(16);
  length = 0;

  push(item: T): void {
    const at = this.length++;
    if (at === this.items.length) this.grow();
    this.items[at] = item;
  }

  private grow(): void {
    this.items = withRoom(this.items, this.length);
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

  reverse(): void {
    const { items } = this;
    for (let low = 0, high = this.length - 1; low < high; low++, high--) {
      const item = items[low];
      items[low] = items[high];
      items[high] = item;
    }
  }

  sort(): void {
    const { items, length } = this;
    if (length > 24) {
      items.subarray(0, length).sort();
      return;
    }
    // For a short list, making the view would cost more than sorting by insertion.
    for (let i = 1; i < length; i++) {
      const item = items[i];
      let at = i;
      for (; at > 0 && items[at - 1] > item; at--) items[at] = items[at - 1];
      items[at] = item;
    }
  }
}

/** Visits items from the greatest weight to the least, those of about equal weight in the order given. */
export class WeightOrder {
  private keys = new Float64Array(0);
  private readonly items = new IntList();

  get length(): number {
    return this.items.length;
  }

  clear(): void {
    this.items.clear();
  }

  /** `weight` must be positive. */
  add(item: number, weight: number): void {
    this.keys = withRoom(this.keys, this.items.length + 1);
    // One exact integer holds the rounded logarithm above the item's position, so the native sort serves.
    this.keys[this.items.length] =
      Math.round(2 ** 20 - 256 * Math.log2(weight)) * 2 ** 28 + this.items.length;
    this.items.push(item);
  }

  sort(): void {
    if (this.items.length > 1) this.keys.subarray(0, this.items.length).sort();
  }

  at(index: number): number {
    return this.items.at(this.keys[index] % 2 ** 28);
  }
}
