/** `isaforge testgen` */
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { fail, nearestMatch, type Diagnostics } from "../backend/diagnostics.ts";
import { reason, writeOutput } from "../backend/files.ts";
import { checkOverrides, passes, resolveFeatures } from "../backend/target/features.ts";
import { loadModel } from "../generator/model/load.ts";
import { generateTests, type GeneratedTests } from "../oracle/testgen/testgen.ts";
import { parseCount, reporting, requireTarget, withFeatures, type TargetOptions } from "./options.ts";
import { simulatedTarget, targetNamed } from "./targets.ts";

export interface ProgramOptions extends TargetOptions {
  readonly target: string;
  readonly seed?: number;
  readonly cases?: number;
  readonly sequences?: number;
  /** The names of the instructions to test; by default, all. */
  readonly only?: readonly string[];
  /** Those to leave out, such as any that the hardware lacks. */
  readonly except?: readonly string[];
}

const DEFAULTS = { seed: 1, cases: 50, sequences: 20 };
const MAX_COUNT = 10_000;

export function register(program: Command): void {
  withFeatures(program.command("testgen"))
    .description("write self-checking assembly programs for a hardware implementation")
    .option("-o, --output <folder>", "where the programs go", "testgen")
    .option("--seed <number>", "the same seed gives the same programs", parseCount, DEFAULTS.seed)
    .option("--cases <count>", "how many cases each program has", parseCount, DEFAULTS.cases)
    .option("--sequences <count>", "how many programs of mixed instructions", parseCount, DEFAULTS.sequences)
    .option("--only <names>", "test only these instructions, as in add,sub", (text) => text.split(","))
    .option("--except <names>", "leave these instructions out", (text) => text.split(","))
    .action(({ output, ...options }: TargetOptions & { output: string }) =>
      reporting(async (diagnostics) => {
        const { programs, covered, uncovered } = await generatePrograms(
          { ...options, target: requireTarget(options) },
          diagnostics,
        );
        try {
          mkdirSync(output, { recursive: true });
        } catch (error) {
          fail(undefined, `cannot make ${output}: ${reason(error)}`);
        }
        for (const [name, text] of programs) writeOutput(join(output, name), text);
        console.log(`covered: ${covered.join(" ")}`);
        for (const [name, why] of uncovered) console.log(`not covered: ${name}, as ${why}`);
        console.log(
          `${programs.size} programs in ${output} cover ${covered.length} of ${covered.length + uncovered.length} instructions`,
        );
      }),
    );
}

export async function generatePrograms(
  options: ProgramOptions,
  diagnostics: Diagnostics,
): Promise<GeneratedTests> {
  const {
    seed = DEFAULTS.seed,
    cases = DEFAULTS.cases,
    sequences = DEFAULTS.sequences,
    only,
    except = [],
  } = options;
  if (cases < 1 || Math.max(cases, sequences) > MAX_COUNT)
    fail(undefined, `there can be 1 to ${MAX_COUNT} cases, and as many sequences`);
  const target = simulatedTarget(await targetNamed(options.target, diagnostics));
  const { features: table, forms } = target.machineCode;
  checkOverrides(table, options, diagnostics);
  const features = resolveFeatures(table, {}, options);
  const names = forms
    .filter(({ bytes, test }) => bytes > 0 && passes(test, features))
    .map(({ name }) => name);
  for (const name of [...(only ?? []), ...except]) {
    if (!names.includes(name))
      fail(undefined, `with these features there is no instruction '${name}'`, nearestMatch(name, names));
  }
  const model = loadModel(options.target, diagnostics);
  return generateTests(model, target, {
    features,
    seed,
    cases,
    sequences,
    wanted: (name) => (only ?? names).includes(name) && !except.includes(name),
  });
}
