/** Outside test suites, as programs. Each is made from its package, and kept in the cache. */
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cached, versionOf, withFolder } from "../support/cache.ts";
import type { Platform } from "../support/platforms.ts";
import type { Program } from "../support/toolchain.ts";
import { succeed, tool } from "../support/tools.ts";

/** GCC's gcc.c-torture/execute. */
export async function torturePrograms(): Promise<Program[]> {
  const archive = tool("gcc-source");
  const folder = await cached("torture", [versionOf(archive)], (path) => {
    mkdirSync(path);
    const members = ["--strip-components=5", "--wildcards", "*/gcc.c-torture/execute/*"];
    return succeed(["tar", "-xJf", archive, "-C", path, ...members]);
  });
  const flags = [
    "-std=gnu89",
    "-fwrapv",
    "-w",
    "-Wno-int-conversion",
    "-Wno-incompatible-pointer-types",
    "-Wno-return-mismatch",
  ];
  return readdirSync(folder)
    .filter((file) => file.endsWith(".c"))
    .map((file) => ({
      name: basename(file, ".c"),
      sources: [join(folder, file)],
      flags,
      seconds: 10,
      checksItself: true,
    }));
}

export async function csmithProgram(seed: number, { simulated }: Platform): Promise<Program> {
  const sizes = simulated ? ["integer size = 2\npointer size = 2\n"] : [];
  // Csmith reads the sizes from a file in the folder that it runs in, or else writes this machine's there.
  const source = await cached(`csmith-${seed}.c`, [versionOf(tool("csmith")), ...sizes], (path) =>
    withFolder((cwd) => {
      for (const text of sizes) writeFileSync(join(cwd, "platform.info"), text);
      return succeed([tool("csmith"), "--seed", `${seed}`, "--output", path], { cwd });
    }),
  );
  return {
    name: `csmith-${seed}`,
    sources: [source],
    // Its headers have a way to print on the MSP430 that is for one simulator alone.
    flags: ["-w", `-I${tool("csmith-headers")}`, ...(simulated ? ["-UMSP430"] : [])],
    seconds: 3,
  };
}
