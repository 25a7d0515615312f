/** How good the compiler's code is, beside llc's. */
import { withFolder } from "../tests/support/cache.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import { buildProgram } from "../tests/support/toolchain.ts";
import { formatNumber, geometricMean, measure, printTable, type Options } from "./measure.ts";
import { profile, type FunctionProfile, type Profile } from "./profile.ts";

/** One figure for each backend, then the first over the last. */
function row(label: string, figures: readonly number[], decimals = 0): string[] {
  const ratio = figures[0] / figures[figures.length - 1];
  return [label, ...figures.map((figure) => formatNumber(figure, decimals)), formatNumber(ratio, 3)];
}

export async function codeQuality(options: Options): Promise<void> {
  const { programs, targets, backends, level } = options;
  const rows = [["", ...backends, "ratio"]];
  for (const program of programs.map((name) => PROGRAMS[name]())) {
    for (const platform of targets) {
      const label = `${program.name}, ${platform.name}`;
      const profiles: Profile[] = [];
      const times: number[] = [];
      for (const backend of backends) {
        await withFolder(async (folder) => {
          const built = await buildProgram(program, { platform, level, backend }, folder);
          profiles.push(await profile(program, platform, built));
          if (platform.native) times.push((await measure([built.executable], options.runs, program)).seconds);
        });
      }
      if (profiles.some(({ output }) => output !== profiles[0].output))
        throw new Error(`${label}: the outputs differ`);
      const totals = (key: "executed" | "bytes"): number[] =>
        profiles.map(({ functions }) => functions.reduce((sum, each) => sum + each[key], 0));
      rows.push(row(`${label}: instructions executed`, totals("executed")));
      rows.push(
        row(
          `${label}: with the C library's`,
          profiles.map(({ executed }) => executed),
        ),
      );
      rows.push(row(`${label}: bytes of linked code`, totals("bytes")));
      if (platform.native) rows.push(row(`${label}: native seconds`, times, 3));
      if (options.functions > 0) printDifferences(label, profiles, options);
    }
  }
  for (const { name } of targets) {
    for (const what of ["instructions executed", "bytes of linked code", "native seconds"]) {
      const ratios = rows
        .filter(([label]) => label.endsWith(`, ${name}: ${what}`))
        .map((cells) => Number(cells.at(-1)));
      if (ratios.length === 0) continue;
      const mean = geometricMean(ratios);
      rows.push([`geometric mean, ${name}: ${what}`, ...backends.map(() => ""), formatNumber(mean, 3)]);
    }
  }
  printTable(`Code made at ${level}`, rows);
}

function printDifferences(
  label: string,
  profiles: readonly Profile[],
  { backends, functions }: Options,
): void {
  const byName = profiles.map(
    (each) => new Map(each.functions.map((fn): [string, FunctionProfile] => [fn.name, fn])),
  );
  const gap = (counts: readonly number[]): number => Math.abs(counts[0] - counts[counts.length - 1]);
  const rows = [...byName[0].keys()]
    .map((name) => ({ name, counts: byName.map((each) => each.get(name)?.executed ?? 0) }))
    .filter(({ counts }) => counts[0] > 0)
    .sort((a, b) => gap(b.counts) - gap(a.counts))
    .slice(0, functions)
    .map(({ name, counts }) => row(name, counts));
  printTable(`${label}: where the instructions executed differ most`, [["", ...backends, "ratio"], ...rows]);
}
