/** Files under .cache/: what outside tools made, kept by what it was made from, and scratch space. */
import { createHash, randomUUID } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { HOME } from "./tools.ts";

const CACHE = join(HOME, ".cache");

/** Changes when the tool or package at `path` is replaced. */
export function versionOf(path: string): string {
  return `${path} ${statSync(path).mtimeMs}`;
}

/** The path of a file or folder called `name`, which `make` writes unless it did before for the same `key`. */
export async function cached(
  name: string,
  key: readonly (string | Uint8Array)[],
  make: (path: string) => Promise<unknown>,
): Promise<string> {
  const hash = createHash("sha256");
  for (const part of key) hash.update(`${part.length}:`).update(part);
  const path = join(CACHE, "made", `${hash.digest("hex").slice(0, 16)}-${name}`);
  if (existsSync(path)) return path;
  mkdirSync(join(CACHE, "made"), { recursive: true });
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
