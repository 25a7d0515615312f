/** `isaforge compile` */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { compile, type CompileOptions, type Level } from "../backend/compile.ts";
import { fail, type Diagnostics } from "../backend/diagnostics.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { readHeader } from "../backend/ir/reader.ts";
import type { CompilerTarget } from "../backend/target/compiler.ts";
import { checkOverrides } from "../backend/target/features.ts";
import { SMALL_INLINING, withQuickOptimisation } from "./jit.ts";
import { reporting, withFeatures, type TargetOptions } from "./options.ts";
import { passOptionsOf, withPassFlags, type PassFlags } from "./pass-options.ts";
import { loadEntry, machineCodeOf, targetForTriple, targetNamed, type Target } from "./targets.ts";

interface Flags extends TargetOptions, PassFlags {
  readonly output?: string;
  readonly S?: boolean;
  readonly O: string;
  readonly abi?: string;
  readonly verifyEach?: boolean;
}

export function register(program: Command): void {
  withPassFlags(withFeatures(program.command("compile")))
    .description("compile LLVM IR into an ELF object or assembly")
    .argument("<file>", "textual LLVM IR or machine IR, or - for standard input")
    .option("-o, --output <file>", "by default the input's name with .o, .s or .mir")
    .option("-S", "write assembly")
    .option("-O <level>", "0, 2 or s", "2")
    .option("--abi <name>", "the calling convention, if the input names none")
    .option(
      "--unwind-tables",
      "give every function call-frame information, and not just those marked uwtable",
    )
    .option("--no-unwind-tables", "give none any")
    .option("--verify-each", "have passes check their own work")
    .action((file: string, flags: Flags) =>
      reporting(async (diagnostics) => {
        const passes = await passOptionsOf(flags, file);
        const options = {
          ...flags,
          level: levelOf(flags.O),
          assembly: flags.S,
          verify: flags.verifyEach,
          ...passes.options,
        };
        const suffix = (flags.stopAfter ?? flags.stopBefore ?? flags.runPass) ? "mir" : flags.S ? "s" : "o";
        const output =
          flags.output ?? `${file === "-" ? "a" : basename(file).replace(/\.(ll|mir)$/i, "")}.${suffix}`;
        const bytes = await compileFile(file, options, diagnostics);
        await passes.report();
        writeOutput(output, bytes, { inputs: [file] });
      }),
    );
}

export async function compileFile(
  path: string,
  options: CompileOptions & TargetOptions,
  diagnostics: Diagnostics,
): Promise<Uint8Array> {
  const file = { path, text: readInput(path) };
  const { triple } = readHeader(file);
  const target = options.target
    ? await targetNamed(options.target, diagnostics)
    : targetForTriple(triple?.text, triple?.span);
  const { name, triples } = target.manifest;
  if (triple !== undefined && triples.length > 0 && !triples.includes(triple.text.split("-")[0])) {
    fail(triple.span, `this module is for another target than ${name}`, {
      fix: `make it with clang --target=${triples[0]}`,
    });
  }
  const code = machineCodeOf(target);
  checkOverrides(code.features, options, diagnostics);
  const compiler = compilerOf(target);
  return withQuickOptimisation(
    file.text.length,
    () => compile(file, compiler, code, options),
    SMALL_INLINING,
  );
}

export function compilerOf(target: Target): CompilerTarget {
  if (existsSync(join(target.folder, "compiler.cjs")))
    return loadEntry<{ compiler: CompilerTarget }>(target, "compiler").compiler;
  fail(undefined, `${target.manifest.name} has no compiler, because its spec declares no ABI`, {
    fix: "add one under 'abis'; 'isaforge explain gaps' lists what compiled code still needs",
  });
}

export function levelOf(text: string): Level {
  if (!/^[0-3sz]$/.test(text))
    fail(undefined, `unknown optimisation level -O${text}`, { fix: "give -O0, -O2 or -Os" });
  return text === "0" ? "0" : text === "s" || text === "z" ? "s" : "2";
}
