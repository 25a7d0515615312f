/** The size of each compiled function in a linked program, and the instructions that it executes. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cached } from "../tests/support/cache.ts";
import type { Platform } from "../tests/support/platforms.ts";
import { emulate, type Built, type Program } from "../tests/support/toolchain.ts";
import { succeed, tool } from "../tests/support/tools.ts";

export interface FunctionProfile {
  readonly name: string;
  readonly address: number;
  readonly bytes: number;
  executed: number;
}

export interface Profile {
  /** The functions of the program's own objects. */
  readonly functions: readonly FunctionProfile[];
  /** All instructions executed, the C library's included. */
  readonly executed: number;
  readonly output: string;
}

export async function profile(
  program: Program,
  platform: Platform,
  { executable, objects }: Built,
): Promise<Profile> {
  const compiled = new Set((await functionsOf(objects)).map(({ name }) => name));
  const functions = (await functionsOf([executable])).filter(({ name }) => compiled.has(name));
  const counts = `${executable}.counts`;
  const run = await emulate(
    platform,
    ["-plugin", `${await plugin(platform)},out=${counts}`, executable],
    program,
  );
  if (run.status !== 0) throw new Error(`${executable} ended with ${run.status}\n${run.stderr}`);
  let executed = 0;
  for (const line of readFileSync(counts, "utf8").trim().split("\n")) {
    const [at, instructions, runs] = line.split(" ").map(Number);
    const owner = functions.find(({ address, bytes }) => at >= address && at < address + bytes);
    if (owner !== undefined) owner.executed += instructions * runs;
    executed += instructions * runs;
  }
  return { functions, executed, output: run.stdout };
}

export async function functionsOf(files: readonly string[]): Promise<FunctionProfile[]> {
  const listing = await succeed([tool("llvm-nm"), "--print-size", "--radix=d", ...files]);
  return [...listing.matchAll(/^(\d+) (\d+) [tTW] (.+)$/gm)]
    .map(([, address, bytes, name]) => ({
      name,
      address: Number(address),
      bytes: Number(bytes),
      executed: 0,
    }))
    .filter(({ bytes }) => bytes > 0);
}

async function plugin({ emulator }: Platform): Promise<string> {
  const source = join(import.meta.dirname, "count.c");
  const major = Number(/version (\d+)/.exec(await succeed([tool(emulator), "--version"]))?.[1]);
  const command = [tool("cc"), "-O2", "-shared", "-fPIC", `-DPLUGIN_VERSION=${major < 9 ? 1 : 2}`, source];
  return cached("count.so", [...command, readFileSync(source)], (path) => succeed([...command, "-o", path]));
}
