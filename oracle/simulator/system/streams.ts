/** A program's standard streams. */
import { readSync, writeSync } from "node:fs";

export interface Streams {
  /** Fills some of `buffer` from standard input, and returns how much: zero at the end. */
  read(buffer: Uint8Array): number;
  write(stream: 1 | 2, bytes: Uint8Array): void;
}

/** Those of this process. */
export const HOST_STREAMS: Streams = {
  read: (buffer) => patiently(() => readSync(0, buffer)),
  write: writeAll,
};

export function writeAll(descriptor: number, bytes: Uint8Array): void {
  for (let done = 0; done < bytes.length;) done += patiently(() => writeSync(descriptor, bytes, done));
}

/** Waits on a descriptor that some other process has made non-blocking. */
function patiently(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

/** Streams in memory. */
export class Recording implements Streams {
  private readonly chunks: Uint8Array[][] = [[], [], []];

  constructor(private input: Uint8Array = new Uint8Array(0)) {}

  read(buffer: Uint8Array): number {
    const taken = this.input.subarray(0, buffer.length);
    buffer.set(taken);
    this.input = this.input.subarray(taken.length);
    return taken.length;
  }

  write(stream: 1 | 2, bytes: Uint8Array): void {
    this.chunks[stream].push(bytes.slice());
  }

  text(stream: 1 | 2 = 1): string {
    return Buffer.concat(this.chunks[stream]).toString();
  }
}
