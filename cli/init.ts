/** `isaforge init` */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import { fail, type Diagnostics } from "../backend/diagnostics.ts";
import { reason, writeOutput } from "../backend/files.ts";
import { SPECS } from "../generator/home.ts";
import { CACHE, SCHEMA } from "../generator/manifest.ts";
import { loadModel } from "../generator/model/load.ts";
import { shippedTargets } from "../generator/read/folders.ts";
import { store } from "../oracle/snapshots.ts";
import { reporting } from "./options.ts";
import { testSpec } from "./test.ts";

export interface InitOptions {
  /** A shipped target or a spec folder to extend. Without it, the spec is a whole CPU. */
  readonly from?: string;
}

const STARTER = join(SPECS, "examples/starter");

export function register(program: Command): void {
  program
    .command("init")
    .description("start a spec that already works")
    .argument("<folder>", "a new or empty folder")
    .option("--from <spec>", "extend a shipped target or a spec folder, in place of starting a new CPU")
    .action((folder: string, options: InitOptions) =>
      reporting(async (diagnostics) => {
        const written = await init(folder, options, diagnostics);
        console.log(`Wrote ${written.join(", ")}.`);
        const [target, source] = [asTarget(folder), join(folder, "hello.c")];
        if (!written.includes(source)) return;
        console.log(
          `Try:\n  isaforge cc ${source} --target ${target} -o hello\n  isaforge run hello --target ${target}`,
        );
      }),
    );
}

/** Returns the paths of the files that are the user's to edit. */
export async function init(
  folder: string,
  { from }: InitOptions,
  diagnostics: Diagnostics,
): Promise<string[]> {
  requireEmpty(folder);
  const starter = (name: string): string => readFileSync(join(STARTER, name), "utf8");
  const compiles = from === undefined || loadModel(from, diagnostics).abis.length > 0;
  const spec =
    from === undefined
      ? starter("cpu.yaml")
      : starter("../extension.yaml.txt").replace("BASE", () => baseFor(from, folder));
  const files = [
    ["cpu.yaml", spec.replace(/(?<=\$schema=).*/, `${CACHE}/${SCHEMA}`)],
    ...(compiles ? ["hello.c", "snapshots/sum.ll"].map((name) => [name, starter(name)]) : []),
  ].map(([name, text]) => ({ path: join(folder, name), text }));
  for (const file of files) store(file);
  writeOutput(join(folder, ".gitignore"), `${CACHE}/\n`);
  for (const snapshot of (await testSpec(resolve(folder), diagnostics)).snapshots) store(snapshot);
  return files.map(({ path }) => path);
}

/** A repository that has only just been made is empty enough. */
function requireEmpty(folder: string): void {
  let present: string[];
  try {
    present = existsSync(folder) ? readdirSync(folder).filter((name) => name !== ".git") : [];
  } catch (error) {
    fail(undefined, `cannot use ${folder}: ${reason(error)}`);
  }
  if (present.length > 0) fail(undefined, `${folder} is not empty`, { fix: "name a new folder" });
}

function baseFor(from: string, folder: string): string {
  return shippedTargets().has(from)
    ? from
    : JSON.stringify(`./${relative(folder, from)}`.replace("./../", "../"));
}

/** A bare name could be taken for a shipped target. */
function asTarget(folder: string): string {
  return /^\w[\w.-]*$/.test(folder) ? `./${folder}` : folder;
}
