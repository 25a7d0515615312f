/** `isaforge test` */
import { join, relative } from "node:path";
import type { Command } from "commander";
import { Diagnostics, formatDiagnostic } from "../backend/diagnostics.ts";
import { GENERATED, HOME } from "../generator/home.ts";
import { loadModel } from "../generator/model/load.ts";
import { checkExamples } from "../oracle/examples.ts";
import { differenceFrom, snapshotsOf, store, type Snapshot } from "../oracle/snapshots.ts";
import { compileFile } from "./compile.ts";
import { requireTarget, withTarget, type TargetOptions } from "./options.ts";
import { simulatedTarget, targetNamed } from "./targets.ts";

export interface SpecTests {
  readonly examples: number;
  readonly examplesPassed: number;
  /** What each snapshot should hold. */
  readonly snapshots: readonly Snapshot[];
}

export function register(program: Command): void {
  withTarget(program.command("test"))
    .description("check a spec's examples, and compare its snapshots")
    .option("--update", "rewrite the snapshots that differ")
    .action(async (options: TargetOptions & { update?: boolean }) => {
      const diagnostics = new Diagnostics();
      const { examples, examplesPassed, snapshots } = await testSpec(requireTarget(options), diagnostics);
      for (const diagnostic of diagnostics.all) console.error(formatDiagnostic(diagnostic));
      let stale = 0;
      for (const snapshot of snapshots) {
        const difference = differenceFrom(snapshot);
        if (difference === undefined) continue;
        stale++;
        if (options.update) store(snapshot);
        console.log(options.update ? `updated ${snapshot.path}` : difference);
      }
      const fate =
        stale === 0
          ? ""
          : options.update
            ? `, ${stale} updated`
            : "; if the changes are right, run again with --update";
      console.log(
        `${examplesPassed} of ${examples} examples pass; ${snapshots.length - stale} of ${snapshots.length} snapshots match${fate}`,
      );
      if (diagnostics.failed || (stale > 0 && !options.update)) process.exitCode = 1;
    });
}

/** Examples that fail are errors in `diagnostics`. Snapshots lie in the spec's folder, or for a shipped target in ours. */
export async function testSpec(spec: string, diagnostics: Diagnostics): Promise<SpecTests> {
  const target = await targetNamed(spec, diagnostics);
  const model = loadModel(spec, diagnostics);
  const folder = target.folder.startsWith(GENERATED)
    ? join(HOME, "snapshots", model.name)
    : join(model.folders[model.folders.length - 1], "snapshots", model.family ? model.name : "");
  const toAssembly = async (path: string): Promise<string> =>
    Buffer.from(await compileFile(path, { target: spec, assembly: true }, diagnostics)).toString();
  return {
    snapshots: await snapshotsOf(model, relative(".", folder) || ".", toAssembly),
    examples: model.examples.length,
    examplesPassed: checkExamples(model.examples, simulatedTarget(target), diagnostics),
  };
}
