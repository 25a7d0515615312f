/** Keeps what is slow to make. A file's name says all that its contents depend on, so none is ever stale. */
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { writeOutput } from "../files.ts";

/** For what depends on no spec. */
export function sharedCache(name: string): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "isaforge", name);
}

export function keyOf(...parts: readonly unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 32);
}

export function recall(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}

/** Returns `contents`. Where nothing can be written, they are made again the next time. */
export function remember(path: string, contents: Uint8Array | string): Buffer {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeOutput(path, contents);
  } catch {
    // The folder may be read-only.
  }
  return Buffer.from(contents);
}
