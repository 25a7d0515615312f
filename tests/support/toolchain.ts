/** From C to a running program: clang's front end, then isaforge or llc, a linker, and QEMU. */
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cached, versionOf, withFolder } from "./cache.ts";
import type { Linker, Platform } from "./platforms.ts";
import {
  execute,
  HOME,
  ISAFORGE,
  succeed,
  tool,
  withLibrary,
  type Outcome,
  type RunOptions,
} from "./tools.ts";

export type Backend = "isaforge" | "llc";
/** As clang spells them. */
export type Level = "-O0" | "-O1" | "-O2" | "-O3" | "-Os" | "-Oz";

export interface Program {
  readonly name: string;
  /** C or C++ files, or IR that is taken as it is. */
  readonly sources: readonly string[];
  /** Further flags for clang. */
  readonly flags?: readonly string[];
  /** Its standard input. */
  readonly input?: string;
  readonly seconds?: number;
  /** Whether its exit status alone says that it ran correctly. */
  readonly checksItself?: boolean;
}

export interface Build {
  readonly platform: Platform;
  readonly level: Level;
  readonly backend: Backend;
  /** lld unless given. */
  readonly linker?: Linker;
  /** Whether isaforge writes assembly, for llvm-mc to assemble. */
  readonly viaAssembly?: boolean;
  /** Whether isaforge is called as a library, which saves its start and checks every pass. */
  readonly warm?: boolean;
}

/** The path of the IR for one source file. */
export async function toIr(
  source: string,
  platform: Platform,
  level: Level,
  flags: readonly string[] = [],
): Promise<string> {
  if (source.endsWith(".ll")) return source;
  const command = [tool("clang"), ...platform.clangFlags(), level, ...flags, "-S", "-emit-llvm", source];
  const key = [versionOf(tool("clang")), ...command.map(withoutHome), readFileSync(source)];
  const name = `${basename(source).replace(/\.\w+$/, "")}-${(platform.standIn ?? platform).name}${level}.ll`;
  // For MIPS at -O0, a few torture programs come to gigabytes of IR. The limit counts blocks of 512 bytes.
  return cached(name, key, (path) =>
    succeed(["sh", "-c", 'ulimit -f 200000; exec "$@"', "sh", ...command, "-o", path]),
  );
}

/** Checkouts that share a cache have the runtime's headers in different places. */
export function withoutHome(flag: string): string {
  return flag.replace(`-isystem${HOME}`, "-isystem");
}

/** The flags that give LLVM's tools the features and the ABI that the IR names. */
export function machineFlags(ir: string): string[] {
  const features = /"target-features"="([^"]*)"/
    .exec(ir)?.[1]
    .split(",")
    .filter((name) => name[0] === "+");
  const abi = /!"target-abi", !"(\w+)"/.exec(ir)?.[1];
  return [...(features ? [`-mattr=${features.join()}`] : []), ...(abi ? [`-target-abi=${abi}`] : [])];
}

function nearestLevel(level: Level): "0" | "s" | "2" {
  return level === "-O0" ? "0" : level === "-Os" || level === "-Oz" ? "s" : "2";
}

/** The command that compiles an IR file into an object. */
export function compileCommand(backend: Backend, level: Level, ir: string, output: string): string[] {
  if (backend === "isaforge") return [...ISAFORGE, "compile", ir, "-o", output, `-O${nearestLevel(level)}`];
  const text = readFileSync(ir, "latin1");
  const model = `-relocation-model=${text.includes('!"PIC Level"') ? "pic" : "static"}`;
  return [
    tool("llc"),
    level === "-O0" ? level : "-O2",
    "-filetype=obj",
    model,
    ...machineFlags(text),
    ir,
    "-o",
    output,
  ];
}

/** Compiles an IR file, and returns the object's path: `output`, unless it is llc's and so in the cache. */
export async function toObject(
  ir: string,
  { platform, backend, level, viaAssembly, warm }: Build,
  output: string,
): Promise<string> {
  if (backend === "llc") {
    const key = [versionOf(tool("llc")), level, readFileSync(ir)];
    return cached("llc.o", key, (path) => succeed(compileCommand(backend, level, ir, path)));
  }
  if (viaAssembly) {
    await succeed([...compileCommand(backend, level, ir, `${output}.s`), "-S"]);
    const flags = [
      `-triple=${/target triple = "(.*)"/.exec(readFileSync(ir, "latin1"))?.[1]}`,
      ...machineFlags(readFileSync(ir, "latin1")),
    ];
    await succeed([tool("llvm-mc"), "-filetype=obj", ...flags, `${output}.s`, "-o", output]);
  } else if (warm) {
    const options = { level: nearestLevel(level), verify: true, target: platform.standIn && platform.target };
    writeFileSync(
      output,
      await withLibrary(({ compileFile }, diagnostics) => compileFile(ir, options, diagnostics)),
    );
  } else {
    await succeed(compileCommand(backend, level, ir, output));
  }
  return output;
}

export interface Built {
  readonly executable: string;
  readonly objects: readonly string[];
}

/** Builds a program in `folder`. A step that fails throws a `CommandFailure`. */
export async function buildProgram(program: Program, build: Build, folder: string): Promise<Built> {
  const { platform, level, backend, linker = "lld" } = build;
  const executable = join(folder, `${program.name}-${backend}`);
  const objects: string[] = [];
  for (const source of program.sources) {
    const ir = await toIr(source, platform, level, program.flags);
    objects.push(await toObject(ir, build, `${executable}-${objects.length}.o`));
  }
  await succeed([...(await platform.linkCommand(objects, linker)), "-o", executable]);
  return { executable, objects };
}

/**
 * Runs under QEMU, unless this machine can run it and QEMU is given no option. It leaves no core file behind.
 * `seconds` counts processor time, so that a busy machine gives the same outcome.
 */
export function emulate(
  platform: Platform,
  args: readonly string[],
  { input, cwd, seconds = 150 }: RunOptions = {},
): Promise<Outcome> {
  const emulator =
    platform.native && !args[0].startsWith("-")
      ? []
      : [tool(platform.emulator), ...(platform.emulatorFlags ?? [])];
  const limited = `ulimit -c 0; ulimit -t ${seconds}; exec "$@"`;
  return execute(["sh", "-c", limited, "sh", ...emulator, ...args], { input, cwd, seconds: 150 + seconds });
}

export function buildAndRun(program: Program, build: Build): Promise<Outcome> {
  return withFolder(async (folder) => {
    const { executable } = await buildProgram(program, build, folder);
    return emulate(build.platform, [executable], program);
  });
}

/** A program of one source file called `name` that holds `text`. */
export async function programFrom(name: string, text: string, flags?: readonly string[]): Promise<Program> {
  const source = await cached(name, [text], async (path) => writeFileSync(path, text));
  return { name: name.replace(/\.\w+$/, ""), sources: [source], flags };
}
