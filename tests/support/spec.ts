/** Models and generated targets for tests, from YAML text, a folder or a shipped name. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { Diagnostics, positionOf } from "../../backend/diagnostics.ts";
import { loadModel } from "../../generator/model/load.ts";
import type { Model } from "../../generator/model/model.ts";

/** YAML text (anything with a line break), files by name, or else what `loadModel` takes. */
export type SpecSource = string | Record<string, string>;

const folders: string[] = [];
afterAll(() => folders.splice(0).forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** Writes files into a new folder called `cpu`, which is removed when the test file ends. */
export function folderWith(files: Record<string, string | Uint8Array>): string {
  folders.push(mkdtempSync(join(tmpdir(), "isaforge-")));
  const folder = join(folders[folders.length - 1], "cpu");
  mkdirSync(folder);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** What to give `loadModel` or `--target`. */
export function specOf(source: SpecSource): string {
  if (typeof source !== "string") return folderWith(source);
  return source.includes("\n") ? folderWith({ "cpu.yaml": source }) : source;
}

export function modelOf(source: SpecSource, diagnostics = new Diagnostics()): Model {
  return loadModel(specOf(source), diagnostics);
}

/** Each mistake and warning that reading the spec finds, as `[text under the carets] message (fix)`. */
export function mistakesIn(source: SpecSource): string[] {
  const diagnostics = new Diagnostics();
  diagnostics.attempt(() => modelOf(source, diagnostics));
  return summarise(diagnostics);
}

export function summarise({ all }: Diagnostics): string[] {
  return all.map(({ span, message, fix }) => {
    const { lineText, column } = span ? positionOf(span) : { lineText: "", column: 1 };
    const marked = span ? lineText.slice(column - 1, column - 1 + span.end - span.start) : "";
    return `[${marked}] ${message}${fix ? ` (${fix})` : ""}`;
  });
}

export interface GeneratedTarget {
  readonly model: Model;
  /** The `.ts` modules and `.cjs` bundles, by file name. */
  readonly files: ReadonlyMap<string, string>;
  /** The exports of an entry module. */
  load<T>(entry: string): T;
}

/** Runs the whole generator in memory. Throws a `UserError` if it refuses the spec. */
export async function generateTarget(
  source: SpecSource,
  diagnostics = new Diagnostics(),
): Promise<GeneratedTarget> {
  const { generateFiles } = await import("../../generator/generate.ts");
  const model = modelOf(source, diagnostics);
  const files = await generateFiles(model, diagnostics);
  const load = <T>(entry: string): T => {
    const module = { exports: {} };
    new Function("module", files.get(`${entry}.cjs`) ?? `throw new Error("no entry module '${entry}'")`)(
      module,
    );
    return module.exports as T;
  };
  return { model, files, load };
}
