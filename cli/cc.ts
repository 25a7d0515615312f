/** `isaforge cc` */
import { basename, extname } from "node:path";
import type { Command } from "commander";
import { fail, type Diagnostics } from "../backend/diagnostics.ts";
import { readInput, writeOutput } from "../backend/files.ts";
import { readHeader } from "../backend/ir/reader.ts";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { SectionFlag } from "../backend/object/streamer.ts";
import { compileFile, levelOf } from "./compile.ts";
import {
  linkInputs,
  memoryFor,
  openInput,
  openLibraries,
  withLinkOptions,
  type LinkFilesOptions,
} from "./link.ts";
import { collect, reporting, requireTarget, withFeatures } from "./options.ts";
import { targetForFile, targetForTriple, targetNamed, type Target } from "./targets.ts";
import { Toolchain, type ToolchainOptions } from "./toolchain.ts";
import { plugInsOf, withPlugIns } from "./pass-options.ts";

/** Each stage, with the extension of the file that it writes. */
const STAGES = { preprocessed: ".i", ir: ".ll", assembly: ".s", object: ".o" } as const;
export type Stage = keyof typeof STAGES;

export interface CcOptions extends ToolchainOptions, Omit<LinkFilesOptions, "output"> {
  /** By default `a.out`; or with `stopAt`, each source's name with that stage's extension. */
  readonly output?: string;
  /** Makes a file of this kind from each source, and links nothing. */
  readonly stopAt?: Stage;
  /** Whether to link the start-up code, the helpers and the C library, as by default. */
  readonly runtime?: boolean;
}

interface Flags extends CcOptions {
  readonly c?: boolean;
  readonly S?: boolean;
  readonly E?: boolean;
  readonly emitLlvm?: boolean;
  readonly O?: string;
  readonly plugin?: readonly string[];
  readonly D?: readonly string[];
  readonly U?: readonly string[];
}

/** Options that only concern the front end. */
const FOR_CLANG = /^-(W(?![alp],)|f|std=|g\w*$|w$|pedantic|ansi$)/;
/** What `-l` may ask for that the runtime already holds. */
const BUILT_IN = ["c", "m", "gcc"];

export function register(program: Command): void {
  const command = withPlugIns(withFeatures(program.command("cc")))
    .description("compile C, assembly and LLVM IR, and link them with the runtime")
    .argument("<files...>", ".c, .s, .S, .ll, .o and .a files; and -W, -f and -std= options for clang")
    .option("-o, --output <file>", "by default a.out")
    .option("-c", "write an object for each source")
    .option("-S", "write assembly")
    .option("--emit-llvm", "write LLVM IR")
    .option("-E", "only preprocess")
    .option("-O <level>", "0, 1, 2, 3, s or z; by default 2")
    .option("-I, --include <folder>", "where #include and .include look; may be repeated", collect)
    .option("-D <name[=value]>", "define a macro; may be repeated", collect)
    .option("-U <name>", "undefine a macro; may be repeated", collect)
    .option("--abi <name>", "the calling convention")
    .option("--clang <command>", "the clang to use, in place of ISAFORGE_CLANG or the one on PATH")
    .option("--no-runtime", "link no start-up code, helpers or C library")
    .option("--entry <symbol>", "where execution starts; by default _start")
    .allowUnknownOption();
  withLinkOptions(command).action((words: string[], flags: Flags) =>
    reporting(async (diagnostics) => {
      const { files, options } = interpret(words, { ...flags, plugIns: await plugInsOf(flags.plugin) });
      const isProgram = options.stopAt === undefined && options.format === "elf";
      for (const [path, contents] of await cc(files, options, diagnostics))
        writeOutput(path, contents, { executable: isProgram && path !== options.map, inputs: files });
    }),
  );
}

function interpret(words: readonly string[], flags: Flags): { files: string[]; options: CcOptions } {
  const files = words.filter((word) => !word.startsWith("-"));
  const forClang = words.filter((word) => FOR_CLANG.test(word));
  const others = words.filter((word) => !files.includes(word) && !forClang.includes(word));
  const unknown = others.find((word) => !["-emit-llvm", "-nostdlib", "-static"].includes(word));
  if (unknown !== undefined)
    fail(undefined, `unknown option '${unknown}'`, { fix: "see 'isaforge cc --help'" });
  const wantsIr = flags.emitLlvm || others.includes("-emit-llvm");
  const options: CcOptions = {
    ...flags,
    stopAt: flags.E ? "preprocessed" : wantsIr ? "ir" : flags.S ? "assembly" : flags.c ? "object" : undefined,
    level: flags.O,
    runtime: flags.runtime && !others.includes("-nostdlib"),
    clangFlags: [
      ...(flags.D ?? []).map((name) => `-D${name}`),
      ...(flags.U ?? []).map((name) => `-U${name}`),
      ...(process.stderr.isTTY ? ["-fcolor-diagnostics"] : []),
      ...forClang,
    ],
    onMessages: console.error,
  };
  return { files, options };
}

/** The contents of each file to write, by its path. */
export async function cc(
  paths: readonly string[],
  options: CcOptions,
  diagnostics: Diagnostics,
): Promise<Map<string, Uint8Array | string>> {
  const { stopAt, output } = options;
  if (paths.length === 0) fail(undefined, "there is no input file");
  const toolchain = new Toolchain(await targetOf(paths, options, diagnostics), options, diagnostics);
  const build = (path: string, stage: Stage): Promise<Buffer> =>
    buildFile(path, stage, toolchain, options, diagnostics);
  if (stopAt !== undefined) {
    const outputOf = (path: string): string =>
      output ?? (stopAt === "preprocessed" ? "-" : basename(path, extname(path)) + STAGES[stopAt]);
    if (new Set(paths.map(outputOf)).size < paths.length)
      fail(undefined, "several sources would be written to one file", { fix: "compile them one at a time" });
    const files = new Map<string, Buffer>();
    for (const path of paths) files.set(outputOf(path), await build(path, stopAt));
    return files;
  }

  const memory = await memoryFor(toolchain.code, options, diagnostics);
  const inputs = [];
  for (const path of paths)
    inputs.push(openInput(path, /\.[oa]$/.test(path) ? readInput(path) : await build(path, "object")));
  const library = options.library?.filter((name) => !BUILT_IN.includes(name));
  inputs.push(...openLibraries({ ...options, library }));
  if (options.runtime !== false) {
    const { threads } = toolchain.platform;
    if (threads !== undefined && inputs.some(mayHaveThreadLocals))
      inputs.push(new ElfFile(toolchain.compile({ path: "threads", text: Buffer.from(threads) }), "threads"));
    inputs.push(await toolchain.runtime(memory));
    if (!toolchain.platform.exits && (options.format ?? "elf") === "elf")
      diagnostics.warning(
        undefined,
        "the spec has no exit port or system call, so the program ends in a loop",
      );
  }
  const define = [`__stack=${toolchain.stackTop(memory)}`, ...(options.define ?? [])];
  return linkInputs(
    toolchain.code,
    inputs,
    memory,
    { ...options, output: output ?? "a.out", define },
    diagnostics,
  );
}

function mayHaveThreadLocals(input: ReturnType<typeof openInput>): boolean {
  return !(input instanceof ElfFile) || input.sections.some(({ flags }) => flags & SectionFlag.ThreadLocal);
}

/** Without `--target`, the first IR file or object decides. */
async function targetOf(
  paths: readonly string[],
  options: CcOptions,
  diagnostics: Diagnostics,
): Promise<Target> {
  const path = paths.find((each) => /\.(ll|o)$/.test(each));
  if (options.target || path === undefined) return targetNamed(requireTarget(options), diagnostics);
  if (path.endsWith(".o")) return targetForFile(new ElfFile(readInput(path), path));
  const { triple } = readHeader({ path, text: readInput(path) });
  return targetForTriple(triple?.text, triple?.span);
}

async function buildFile(
  path: string,
  stage: Stage,
  toolchain: Toolchain,
  { target = toolchain.code.name, cpu, features, abi, plugIns, level = "2" }: CcOptions,
  diagnostics: Diagnostics,
): Promise<Buffer> {
  const kind = extname(path);
  const isC = kind === ".c" || kind === ".i";
  const options = { level: levelOf(level), assembly: stage === "assembly" };
  // A missing file gets the same message whatever its kind.
  const source = readInput(path);
  if (isC && stage !== "preprocessed") {
    const text = await toolchain.translate(path);
    return stage === "ir" ? text : Buffer.from(toolchain.compile({ path: `${path} (as IR)`, text }, options));
  }
  if (stage === "preprocessed" && (isC || kind === ".S")) return toolchain.preprocess(path);
  if (kind === ".ll" && (stage === "assembly" || stage === "object"))
    return Buffer.from(
      await compileFile(path, { ...options, target, cpu, features, abi, plugIns }, diagnostics),
    );
  if ((kind === ".s" || kind === ".S") && stage === "object")
    return Buffer.from(toolchain.assemble(path, kind === ".S" ? await toolchain.preprocess(path) : source));
  fail(undefined, `cannot make a ${STAGES[stage]} file from ${path}`, {
    fix: "sources end in .c, .s, .S or .ll; objects in .o, and archives in .a",
  });
}
