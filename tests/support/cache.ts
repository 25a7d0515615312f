/** Files under .cache/: what outside tools made, kept by what it was made from, and scratch space. */
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { HOME } from "./tools.ts";

const CACHE = join(HOME, ".cache");
const MADE = join(CACHE, "made");

export type Key = readonly (string | Uint8Array)[];

/** Changes when the tool or package at `path` is replaced. */
export function versionOf(path: string): string {
  return `${path} ${statSync(path).mtimeMs}`;
}

/** The path of a file or folder called `name`, which `make` writes unless it did before for the same `key`. */
export async function cached(
  name: string,
  key: Key,
  make: (path: string) => Promise<unknown>,
): Promise<string> {
  const hash = createHash("sha256");
  for (const part of key) hash.update(`${part.length}:`).update(part);
  // These paths go into other keys, so checkouts that link to one folder must agree on them.
  mkdirSync(MADE, { recursive: true });
  const path = join(realpathSync(MADE), `${hash.digest("hex").slice(0, 16)}-${name}`);
  if (existsSync(path)) return path;
  const partial = `${path}.${randomUUID()}`;
  try {
    await make(partial);
    if (!existsSync(path)) renameSync(partial, path);
  } finally {
    rmSync(partial, { force: true, recursive: true });
  }
  return path;
}

/** Gives `work` an empty folder, and removes it afterwards. */
export async function withFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  mkdirSync(CACHE, { recursive: true });
  const folder = mkdtempSync(join(CACHE, "work-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
