/** Compares a folder of snapshots with what a spec gives now. */
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch } from "diff";
import { fail } from "../backend/diagnostics.ts";
import { readInput, reason, writeOutput } from "../backend/files.ts";
import { describeTarget } from "../generator/compiler/describe.ts";
import type { Model } from "../generator/model/model.ts";

export interface Snapshot {
  readonly path: string;
  /** Undefined if the file should not be there. */
  readonly text: string | undefined;
}

/** The description of the target, and the assembly for each `.ll` file in `folder`. */
export async function snapshotsOf(
  model: Model,
  folder: string,
  toAssembly: (path: string) => Promise<string>,
): Promise<Snapshot[]> {
  const present = existsSync(folder) ? readdirSync(folder).sort() : [];
  const texts = new Map<string, string | undefined>(describeTarget(model));
  for (const name of present) {
    if (name.endsWith(".ll")) texts.set(name.replace(/ll$/, "s"), await toAssembly(join(folder, name)));
    else if (DESCRIPTIONS.includes(name) && !texts.has(name)) texts.set(name, undefined);
  }
  return [...texts].map(([name, text]) => ({ path: join(folder, name), text }));
}

/** The files that a description may consist of. Nothing else in the folder is ever removed. */
const DESCRIPTIONS = [
  "registers.txt",
  "instructions.txt",
  "rules.txt",
  "legalization.txt",
  "itineraries.txt",
];

/** How the stored file differs, as a unified diff; undefined if it does not. */
export function differenceFrom({ path, text }: Snapshot): string | undefined {
  // Git and editors may have changed how lines end.
  const stored = existsSync(path)
    ? new TextDecoder().decode(readInput(path)).replaceAll("\r\n", "\n")
    : undefined;
  if (stored === text) return undefined;
  if (stored === undefined) return `${path} is missing`;
  const patch = createTwoFilesPatch(path, path, stored, text ?? "", "stored", "now", { timeout: 2000 });
  return patch?.replace(/^(Index: .*\n)?=+\n/, "").trimEnd() ?? `${path} differs throughout`;
}

export function store({ path, text }: Snapshot): void {
  try {
    mkdirSync(join(path, ".."), { recursive: true });
    if (text === undefined) return rmSync(path, { force: true });
  } catch (error) {
    fail(undefined, `cannot update ${path}: ${reason(error)}`);
  }
  writeOutput(path, text);
}
