/** Builds and runs a program of one source, in this process as far as it can, and remembers how that ended. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ElfFile } from "../../backend/object/elf-reader.ts";
import type * as Library from "../../cli/library.ts";
import { Recording } from "../../oracle/simulator/system/streams.ts";
import { cached, versionOf, withFolder, type Key } from "../support/cache.ts";
import { emulate, toIr, toObject, type Build, type Program } from "../support/toolchain.ts";
import { CommandFailure, HOME, succeed, tool, withLibrary, type Outcome } from "../support/tools.ts";

const HELPERS = join(HOME, "tests/support/msp430-helpers.s");
const LITTLE_STACK = 8192;
const STEPS_PER_SECOND = 20_000_000;

/** The status is "unbuilt" if a step before the run fails. */
export async function attempt(program: Program, build: Build): Promise<Outcome> {
  const { platform, level } = build;
  try {
    return await withFolder(async (folder) => {
      const ir = await toIr(program.sources[0], platform, level, program.flags);
      const object = await toObject(ir, build, join(folder, "program.o"));
      return (platform.simulated ? runInside : runOutside)(program, build, object, join(folder, "program"));
    });
  } catch (error) {
    if (!(error instanceof CommandFailure)) throw error;
    const stderr = error.outcome.stderr || `the build ended with ${error.outcome.status}`;
    return { status: "unbuilt", stdout: "", stderr };
  }
}

export async function remembered(name: string, key: Key, find: () => Promise<Outcome>): Promise<Outcome> {
  const path = await cached(`${name}.json`, key, async (to) =>
    writeFileSync(to, JSON.stringify(await find())),
  );
  return JSON.parse(readFileSync(path, "utf8"));
}

/** An object that has run before is not linked and run again. */
async function runOutside(
  program: Program,
  build: Build,
  object: string,
  executable: string,
): Promise<Outcome> {
  const { platform, linker = "lld" } = build;
  const link = await platform.linkCommand([], linker);
  const key = [versionOf(link[0]), versionOf(tool(platform.emulator)), ...link, `${program.seconds}`];
  return remembered("run", [...key, readFileSync(object)], async () => {
    await succeed([...(await platform.linkCommand([object], linker)), "-o", executable]);
    return emulate(platform, [executable], program);
  });
}

function runInside(
  { seconds = 20 }: Program,
  build: Build,
  object: string,
  output: string,
): Promise<Outcome> {
  const { target } = build.platform;
  return withLibrary(async (library, diagnostics) => {
    const { cc, loadProgram } = library;
    const inputs = build.backend === "llc" ? [object, HELPERS] : [object];
    writeFileSync(
      output,
      (await cc(inputs, { target, output, clang: tool("clang") }, diagnostics)).get(output),
    );
    const streams = new Recording();
    const stop = (await loadProgram(output, { target, streams }, diagnostics)).run(
      seconds * STEPS_PER_SECOND,
    );
    const overflows = stop.reason === "fault" && (await outgrowsStack(library, output, target));
    return {
      status: stop.reason === "exit" ? stop.status : stop.reason,
      stdout: streams.text(),
      stderr: overflows ? "the stack overflows the region" : "",
    };
  });
}

/** Whether a program that faults, and that leaves little room for the stack, first takes that into its data. */
async function outgrowsStack(library: typeof Library, path: string, target: string): Promise<boolean> {
  const symbols = new ElfFile(readFileSync(path), path).symbols();
  const [floor, top] = ["__bss_end", "__stack"].map((name) =>
    Number(symbols.find((symbol) => symbol.name === name)?.value),
  );
  if (!(top - floor < LITTLE_STACK)) return false;
  const diagnostics = new library.Diagnostics();
  const { abis, addressUnit } = library.loadModel(target, diagnostics);
  const machine = await library.loadProgram(path, { target, streams: new Recording() }, diagnostics);
  while (machine.step().stop === undefined) {
    const pointer = addressUnit * Number(machine.readRegister(abis[0].stackPointer.name));
    // It is zero until the start-up code sets it.
    if (pointer > 0 && pointer < floor) return true;
  }
  return false;
}
