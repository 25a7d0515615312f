/** `isaforge gen` */
import { existsSync, watch, type FSWatcher } from "node:fs";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { UserError, type Diagnostics } from "../backend/diagnostics.ts";
import { readManifest } from "../generator/manifest.ts";
import { generateTarget } from "./generating.ts";
import { reporting } from "./options.ts";

/** An editor may take several steps to save a file. */
const SETTLING_MILLISECONDS = 30;

export function register(program: Command): void {
  program
    .command("gen")
    .description("check specs and write their typed modules")
    .argument("[specs...]", "shipped targets or spec folders; by default, every shipped target")
    .option("--watch", "do so again whenever a file of a spec changes")
    .action(async (specs: string[], options: { watch?: boolean }) => {
      if (options.watch) await follow(specs);
      else await genAndReport(specs);
    });
}

/** Generates each spec, or every shipped target if there are none. Returns the folders that it wrote. */
export async function gen(specs: readonly string[], diagnostics: Diagnostics): Promise<string[]> {
  const folders: string[] = [];
  for (const spec of await targetsIn(specs)) folders.push(await generateTarget(spec, diagnostics));
  return folders;
}

async function targetsIn(specs: readonly string[]): Promise<string[]> {
  const { shippedTargets, targetsOf } = await import("../generator/generate.ts");
  return specs.length === 0 ? [...shippedTargets().keys()] : specs.flatMap(targetsOf);
}

async function genAndReport(specs: readonly string[]): Promise<string[]> {
  let folders: string[] = [];
  await reporting(async (diagnostics) => void (folders = await gen(specs, diagnostics)));
  const growing = folders.filter((folder) => !existsSync(join(folder, "compiler.cjs")));
  for (const folder of growing) {
    const spec = (await targetsIn(specs))[folders.indexOf(folder)];
    const advice = `'isaforge explain gaps --target ${spec}' lists what C still needs`;
    console.log(`${readManifest(folder).name} has no ABI, and so no compiler yet; ${advice}`);
  }
  return folders;
}

/** Ends only if there is nothing to watch. */
async function follow(specs: readonly string[]): Promise<void> {
  const { shippedTargets } = await import("../generator/generate.ts");
  const watchers = new Map<string, FSWatcher>();
  let timer: NodeJS.Timeout | undefined;
  let latest = Promise.resolve();

  const watchFolder = (folder: string): void => {
    if (watchers.has(folder) || !existsSync(folder)) return;
    const onChange = (_event: string, name: string | null): void => {
      if (name !== null && !/\.ya?ml$/i.test(name)) return;
      clearTimeout(timer);
      timer = setTimeout(() => (latest = latest.then(round)), SETTLING_MILLISECONDS);
    };
    watchers.set(folder, watch(folder, onChange));
  };
  const round = async (): Promise<void> => {
    const start = performance.now();
    try {
      const folders = await genAndReport(specs);
      for (const folder of folders)
        for (const source of readManifest(folder).sources) watchFolder(resolve(folder, source));
      const names = folders.map((folder) => readManifest(folder).name).join(", ");
      console.log(`generated ${names} in ${Math.round(performance.now() - start)} ms`);
    } catch (error) {
      if (!(error instanceof UserError) || watchers.size === 0) throw error;
      console.error(error.message);
    }
  };

  // A spec that has a mistake cannot say what it extends, but its own folder is known.
  for (const spec of specs.length === 0 ? shippedTargets().keys() : specs)
    watchFolder(resolve(shippedTargets().get(spec) ?? spec.replace(/:[\w.-]+$/, "")));
  await (latest = round());
}
