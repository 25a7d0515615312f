/** `as`, `dis` and `link` beside llvm-mc, llvm-objdump and ld.lld, on llc's assembly for each program. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withFolder } from "../tests/support/cache.ts";
import { librariesOf, llcAssembly, llvmMcCommand } from "../tests/support/machine-code.ts";
import type { Platform } from "../tests/support/platforms.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import { toIr, type Program } from "../tests/support/toolchain.ts";
import { ISAFORGE, succeed, tool } from "../tests/support/tools.ts";
import { formatNumber, measure, printTable, type Options } from "./measure.ts";

export async function machineCodeCost({ programs, targets, runs }: Options): Promise<void> {
  const rows = [["Command", "Lines", "isaforge (ms)", "LLVM (ms)", "Ratio"]];
  for (const platform of targets) {
    for (const name of programs)
      rows.push(...(await withFolder((folder) => rowsOf(PROGRAMS[name](), platform, runs, folder))));
  }
  printTable("as, dis and link beside llvm-mc, llvm-objdump and ld.lld, as whole processes", rows);
}

async function rowsOf(
  program: Program,
  platform: Platform,
  runs: number,
  folder: string,
): Promise<string[][]> {
  const parts = [];
  for (const source of program.sources) {
    const ir = await toIr(source, platform, "-O2", program.flags);
    const [assembly, object]: string[] = [await llcAssembly(ir), join(folder, `${parts.length}.o`)];
    await succeed(llvmMcCommand(platform, ir, assembly, object));
    parts.push({ ir, assembly, object });
  }
  const [{ ir, assembly, object }] = parts;
  const output = join(folder, "output");
  const inputs = [...parts.map((part) => part.object), ...(await librariesOf(platform)), "-o", output];
  // llvm-objdump writes line by line, which a real file would make it pay for.
  const discarding = (command: string[]): string[] => ["sh", "-c", 'exec "$0" "$@" > /dev/null', ...command];
  const pairs = {
    as: [[...ISAFORGE, "as", assembly, "-o", output], llvmMcCommand(platform, ir, assembly, output)],
    dis: [discarding([...ISAFORGE, "dis", object]), discarding([tool("llvm-objdump"), "-d", object])],
    link: [
      [...ISAFORGE, "link", ...inputs],
      [tool("lld"), "-static", "--gc-sections", ...inputs],
    ],
  };
  const lines = formatNumber(readFileSync(assembly, "latin1").split("\n").length);
  const rows: string[][] = [];
  for (const [name, commands] of Object.entries(pairs)) {
    const [ours, theirs] = [
      (await measure(commands[0], runs)).seconds,
      (await measure(commands[1], runs)).seconds,
    ];
    rows.push([
      `${name} ${program.name}, ${platform.name}`,
      lines,
      formatNumber(1000 * ours),
      formatNumber(1000 * theirs),
      formatNumber(ours / theirs, 2),
    ]);
  }
  return rows;
}
