/** What compiling and generating cost, through the command line and through the library. */
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { withFolder } from "../tests/support/cache.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import { compileCommand, toIr, type Program } from "../tests/support/toolchain.ts";
import { HOME, ISAFORGE, tool } from "../tests/support/tools.ts";
import { formatNumber, geometricMean, measure, median, printTable, type Options } from "./measure.ts";

const LARGE_BYTES = 5e6;
const TWENTY_LINES = join(import.meta.dirname, "programs/twenty-lines.c");

/** The first source of each is compiled. */
function inputs(): Program[] {
  const libraries = join(import.meta.dirname, "programs/libraries.c");
  const flags = ["-w", `-I${tool("duktape")}`, `-I${tool("stb")}`];
  return [
    { name: "twenty lines", sources: [TWENTY_LINES] },
    PROGRAMS.stb(),
    PROGRAMS.duktape(),
    { name: "libraries", sources: [libraries], flags },
    { name: "libraries, -g", sources: [libraries], flags: [...flags, "-gline-tables-only"] },
  ];
}

export async function compileCost({ targets, level, runs }: Options): Promise<void> {
  const rows = [["", "MB of IR", "isaforge (s)", "llc (s)", "speed over llc's", "peak MiB", "llc's"]];
  const speeds: number[] = [];
  for (const { name, sources, flags } of inputs()) {
    for (const platform of targets) {
      const ir = await toIr(sources[0], platform, level, flags);
      const [ours, theirs] = await withFolder(async (folder) => [
        await measure(compileCommand("isaforge", level, ir, join(folder, "ours.o")), runs),
        await measure(compileCommand("llc", level, ir, join(folder, "theirs.o")), runs),
      ]);
      const { size } = statSync(ir);
      if (size >= LARGE_BYTES) speeds.push(theirs.seconds / ours.seconds);
      rows.push([
        `${name}, ${platform.name}`,
        formatNumber(size / 1e6, 1),
        ...[ours.seconds, theirs.seconds].map((seconds) => formatNumber(seconds, 3)),
        formatNumber(theirs.seconds / ours.seconds, 2),
        ...[ours.megabytes, theirs.megabytes].map((megabytes) => formatNumber(megabytes)),
      ]);
    }
  }
  const idle = await measure([process.execPath, "-e", "0"], runs);
  rows.push(["node -e 0", "", formatNumber(idle.seconds, 3), "", "", formatNumber(idle.megabytes), ""]);
  rows.push(["geometric mean, 5 MB and more", "", "", "", formatNumber(geometricMean(speeds), 2), "", ""]);
  printTable(`Compiling at ${level}, as whole processes (median of ${runs})`, rows);
}

/** Each input is compiled twice before it is timed. */
export async function libraryCost({ targets, level, runs }: Options): Promise<void> {
  const { compileFile, Diagnostics } = createRequire(import.meta.url)(join(HOME, "dist/library.cjs"));
  const rows = [["", "milliseconds"]];
  for (const platform of targets) {
    for (const { name, sources, flags } of inputs()) {
      const ir = await toIr(sources[0], platform, level, flags);
      const times: number[] = [];
      while (times.length < runs + 2) {
        const start = performance.now();
        await compileFile(ir, { level: level.slice(2).replace("z", "s") }, new Diagnostics());
        times.push(performance.now() - start);
      }
      rows.push([`${name}, ${platform.name}`, formatNumber(median(times.slice(2)), 1)]);
    }
  }
  printTable(`Compiling at ${level} through the library, warm (median of ${runs})`, rows);
}

/** The runtime is compiled by a run that is not timed. */
export async function driverCost({ targets, level, runs }: Options): Promise<void> {
  const rows = [["", "isaforge cc (s)", "clang (s)"]];
  for (const platform of targets) {
    await withFolder(async (folder) => {
      const [object, program] = [join(folder, "out.o"), join(folder, "out")];
      const ours = [...ISAFORGE, "cc", "--target", platform.target, level, TWENTY_LINES, "-o", program];
      const compile = [tool("clang"), ...platform.clangFlags(), level, "-c", TWENTY_LINES, "-o", object];
      const link = [...(await platform.linkCommand([object], "lld")), "-o", program];
      await measure(ours, 1);
      const theirs = (await measure(compile, runs)).seconds + (await measure(link, runs)).seconds;
      rows.push([
        platform.name,
        formatNumber((await measure(ours, runs)).seconds, 3),
        formatNumber(theirs, 3),
      ]);
    });
  }
  printTable(`From twenty lines of C to a program, beside clang and lld (median of ${runs})`, rows);
}

export async function generationCost({ targets, runs }: Options): Promise<void> {
  const rows = [["", "seconds", "peak MiB"]];
  for (const target of new Set(targets.map((platform) => platform.target))) {
    const { seconds, megabytes } = await measure([...ISAFORGE, "gen", target], runs);
    rows.push([target, formatNumber(seconds, 2), formatNumber(megabytes)]);
  }
  printTable(`Generating one target (median of ${runs})`, rows);
}
