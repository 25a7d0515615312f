/** `isaforge as` */
import { basename } from "node:path";
import type { Command } from "commander";
import { assemble } from "../backend/assembler/assemble.ts";
import type { Diagnostics } from "../backend/diagnostics.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { checkOverrides, resolveFeatures } from "../backend/target/features.ts";
import { withQuickOptimisation } from "./jit.ts";
import { collect, reporting, withFeatures, type TargetOptions } from "./options.ts";
import { machineCodeOf, targetForAssembly, targetNamed } from "./targets.ts";

export interface AssembleOptions extends TargetOptions {
  /** By default, the last that the features allow. */
  readonly abi?: string;
  /** Folders for `.include` and `.incbin`. */
  readonly include?: readonly string[];
}

export function register(program: Command): void {
  withFeatures(program.command("as"))
    .description("assemble a file into an ELF object")
    .argument("<file>", "assembly, or - for standard input")
    .option("-o, --output <file>", "the object; by default the input's name with .o")
    .option("--abi <name>", "the ABI that the object says it follows")
    .option("-I, --include <folder>", "where .include looks; may be repeated", collect)
    .action((file: string, options: AssembleOptions & { output?: string }) =>
      reporting(async (diagnostics) => {
        const output = options.output ?? `${file === "-" ? "a" : basename(file).replace(/\.s$/i, "")}.o`;
        writeOutput(output, await assembleFile(file, options, diagnostics), { inputs: [file] });
      }),
    );
}

export async function assembleFile(
  path: string,
  options: AssembleOptions,
  diagnostics: Diagnostics,
): Promise<Uint8Array> {
  const source = readInput(path);
  const code = machineCodeOf(
    options.target ? await targetNamed(options.target, diagnostics) : targetForAssembly(source, path),
  );
  checkOverrides(code.features, options, diagnostics);
  const features = resolveFeatures(code.features, {}, options);
  const settings = { features, abi: options.abi, overrides: options.features, includePaths: options.include };
  return withQuickOptimisation(source.length, () => assemble(code, path, source, settings, diagnostics));
}
