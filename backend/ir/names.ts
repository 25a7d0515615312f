/** Numbers runs of bytes densely, without making strings of them. */
import { IntList, withRoom } from "../columns.ts";

export const NO_NAME = -1;

/** The hash of a name so far, extended by one byte. A hash starts at zero. */
export function extendHash(hash: number, byte: number): number {
  return (Math.imul(hash, 0x01000193) + byte) & 0x3fffffff;
}

export class NameTable {
  private buckets = new Int32Array(2048).fill(NO_NAME);
  private readonly hashes = new IntList();
  /** Name `n` is `bytes[starts[n]..starts[n + 1]]`. */
  private readonly starts = new IntList();
  private bytes = new Uint8Array(4096);

  constructor() {
    this.starts.push(0);
  }

  find(text: Uint8Array, start: number, end: number, hash: number): number {
    const { buckets, bytes } = this;
    const starts = this.starts.items;
    for (let bucket = this.firstBucket(hash); ; bucket = (bucket + 1) & (buckets.length - 1)) {
      const name = buckets[bucket];
      if (name === NO_NAME) return NO_NAME;
      let stored = starts[name];
      if (starts[name + 1] - stored !== end - start) continue;
      let at = start;
      while (at < end && text[at] === bytes[stored++]) at++;
      if (at === end) return name;
    }
  }

  intern(text: Uint8Array, start: number, end: number, hash: number): number {
    const found = this.find(text, start, end, hash);
    if (found !== NO_NAME) return found;
    const name = this.hashes.length;
    let stored = this.starts.at(name);
    this.bytes = withRoom(this.bytes, stored + end - start);
    for (let at = start; at < end; at++) this.bytes[stored++] = text[at];
    this.starts.push(stored);
    this.hashes.push(hash);
    if (name * 2 > this.buckets.length) {
      this.buckets = new Int32Array(this.buckets.length * 4).fill(NO_NAME);
      for (let earlier = 0; earlier < name; earlier++) this.place(earlier);
    }
    this.place(name);
    return name;
  }

  internAll(text: Uint8Array): number {
    return this.intern(text, 0, text.length, text.reduce(extendHash, 0));
  }

  /** One character a byte. */
  text(name: number): string {
    return Buffer.from(this.bytes.buffer).toString("latin1", this.starts.at(name), this.starts.at(name + 1));
  }

  private firstBucket(hash: number): number {
    return Math.imul(hash, 0x9e3779b1) >>> (Math.clz32(this.buckets.length) + 1);
  }

  private place(name: number): void {
    let bucket = this.firstBucket(this.hashes.at(name));
    while (this.buckets[bucket] !== NO_NAME) bucket = (bucket + 1) & (this.buckets.length - 1);
    this.buckets[bucket] = name;
  }
}
