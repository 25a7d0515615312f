/** `isaforge compile` */
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Command } from "commander";
import { compile, type CompileOptions, type Level } from "../backend/compile.ts";
import { fail, nearestMatch, type Diagnostics } from "../backend/diagnostics.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { readHeader } from "../backend/ir/reader.ts";
import { PIPELINE } from "../backend/pipeline.ts";
import type { CompilerTarget } from "../backend/target/compiler.ts";
import { checkOverrides } from "../backend/target/features.ts";
import { SMALL_INLINING, withQuickOptimisation } from "./jit.ts";
import { collect, reporting, withFeatures, type TargetOptions } from "./options.ts";
import { loadEntry, machineCodeOf, targetForTriple, targetNamed, type Target } from "./targets.ts";

interface Flags extends TargetOptions {
  readonly output?: string;
  readonly S?: boolean;
  readonly O: string;
  readonly abi?: string;
  readonly verifyEach?: boolean;
  readonly printAfter?: readonly string[];
}

export function register(program: Command): void {
  withFeatures(program.command("compile"))
    .description("compile LLVM IR into an ELF object or assembly")
    .argument("<file>", "textual LLVM IR, or - for standard input")
    .option("-o, --output <file>", "by default the input's name with .o or .s")
    .option("-S", "write assembly")
    .option("-O <level>", "0, 2 or s", "2")
    .option("--abi <name>", "the calling convention, if the input names none")
    .option("--verify-each", "have passes check their own work")
    .option("--print-after <pass>", "print each function's machine IR after a pass, 'read' or 'all'", collect)
    .action((file: string, flags: Flags) =>
      reporting(async (diagnostics) => {
        const options = {
          ...flags,
          level: levelOf(flags.O),
          assembly: flags.S,
          verify: flags.verifyEach,
          afterPass: printerFor(flags.printAfter),
        };
        const output =
          flags.output ??
          `${file === "-" ? "a" : basename(file).replace(/\.ll$/i, "")}.${flags.S ? "s" : "o"}`;
        writeOutput(output, await compileFile(file, options, diagnostics), { inputs: [file] });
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

function printerFor(wanted: readonly string[] | undefined): CompileOptions["afterPass"] {
  if (wanted === undefined) return undefined;
  const known = ["all", "read", ...PIPELINE.map(({ name }) => name)];
  for (const name of wanted) {
    if (!known.includes(name))
      fail(undefined, `unknown pass '${name}'`, {
        fix: nearestMatch(name, known).fix ?? `choose from ${known.join(", ")}`,
      });
  }
  return (pass, print) => {
    if (wanted.includes(pass) || wanted.includes("all")) console.error(`; after ${pass}\n${print()}`);
  };
}
