/** How good the compiler's code is, beside llc's. */
import { join } from "node:path";
import { withFolder } from "../tests/support/cache.ts";
import { PROGRAMS } from "../tests/support/programs.ts";
import {
  buildProgram,
  toIr,
  toObject,
  type Build,
  type Built,
  type Program,
} from "../tests/support/toolchain.ts";
import { CommandFailure, succeed, tool } from "../tests/support/tools.ts";
import { formatNumber, printTable, type Options } from "./measure.ts";
import { functionsOf, profile, type FunctionProfile, type Profile } from "./profile.ts";

const MEASURES = ["executed", "bytes", "native time"] as const;
/** For each measure that applies, a figure for each backend. */
type Figures = Partial<Record<(typeof MEASURES)[number], number[]>>;

/** A program's `main` is repeated until it has run about this long. */
const NATIVE_SECONDS = 0.3;

const ratioOf = (figures: readonly number[]): number => figures[0] / figures[figures.length - 1];
const total = (functions: readonly FunctionProfile[], key: "executed" | "bytes"): number =>
  functions.reduce((sum, each) => sum + each[key], 0);

export async function codeQuality(options: Options): Promise<void> {
  const { programs, targets, backends, level } = options;
  for (const platform of targets) {
    const builds = backends.map((backend) => ({ platform, level, backend }));
    const results = new Map<string, Figures>();
    for (const program of programs.map((name) => PROGRAMS[name]())) {
      const figures = await withFolder((folder) =>
        platform.simulated ? sizesOf(program, builds, folder) : figuresOf(program, builds, folder, options),
      );
      if (figures !== undefined) results.set(program.name, figures);
    }
    printFigures(`Code for ${platform.name} at ${level}`, results, options);
  }
}

function printFigures(title: string, results: ReadonlyMap<string, Figures>, { backends }: Options): void {
  const all = [...results.values()];
  const measures = MEASURES.filter((name) => all[0]?.[name]);
  const summary = (label: string, combine: (ratios: number[]) => number): string[] => [
    label,
    ...measures.flatMap((name) => [
      "",
      formatNumber(combine(all.map((each) => ratioOf(each[name] ?? []))), 3),
    ]),
  ];
  printTable(title, [
    ["", ...measures.flatMap((name) => [`${name}, ${backends[0]}`, `over ${backends.at(-1)}'s`])],
    ...[...results].map(([program, figures]) => [
      program,
      ...measures.flatMap((name) => {
        const own = figures[name] ?? [];
        return [formatNumber(own[0], name === "native time" ? 3 : 0), formatNumber(ratioOf(own), 3)];
      }),
    ]),
    summary("geometric mean", (ratios) => ratios.reduce((a, b) => a * b) ** (1 / ratios.length)),
    summary("worst", (ratios) => Math.max(...ratios)),
  ]);
}

/** Most programs would not fit in 16 bits, so their objects are measured. Undefined for one that clang refuses. */
async function sizesOf(
  program: Program,
  builds: readonly Build[],
  folder: string,
): Promise<Figures | undefined> {
  const [{ platform, level }] = builds;
  const ir = await toIr(program.sources[0], platform, level, program.flags).catch((error) => {
    if (!(error instanceof CommandFailure)) throw error;
  });
  if (ir === undefined) return undefined;
  const bytes: number[] = [];
  for (const build of builds)
    bytes.push(total(await functionsOf([await toObject(ir, build, join(folder, "program.o"))]), "bytes"));
  return { bytes };
}

async function figuresOf(
  program: Program,
  builds: readonly Build[],
  folder: string,
  options: Options,
): Promise<Figures> {
  const [{ platform }] = builds;
  const label = `${program.name}, ${platform.name}`;
  const built: Built[] = [];
  const profiles: Profile[] = [];
  for (const [index, build] of builds.entries()) {
    built[index] = await buildProgram(program, build, folder);
    profiles[index] = await profile(program, platform, built[index]);
  }
  if (profiles.some(({ output }) => output !== profiles[0].output))
    throw new Error(`${label}: the outputs differ`);
  if (options.functions > 0) printDifferences(label, profiles, options);
  return {
    executed: profiles.map(({ functions }) => total(functions, "executed")),
    bytes: profiles.map(({ functions }) => total(functions, "bytes")),
    "native time": platform.native ? await nativeTimes(program, built, options.runs) : undefined,
  };
}

/** The builds take turns, and the best of each one's runs counts, so that a busy moment harms neither. */
async function nativeTimes(program: Program, built: readonly Built[], runs: number): Promise<number[]> {
  const driver = join(import.meta.dirname, "repeat.c");
  for (const { objects, executable } of built)
    await succeed([
      tool("clang"),
      `--ld-path=${tool("lld")}`,
      "-no-pie",
      "-Wl,--wrap=main",
      driver,
      ...objects,
      "-lm",
      "-o",
      executable,
    ]);
  const time = async ({ executable }: Built, rounds: number): Promise<number> =>
    Number(await succeed([executable, `${rounds}`, program.input ?? ""]));
  const rounds = Math.ceil((10 * NATIVE_SECONDS) / (await time(built[built.length - 1], 10)));
  const best = built.map(() => Infinity);
  for (let run = 0; run < runs; run++)
    for (const [index, each] of built.entries())
      best[index] = Math.min(best[index], await time(each, rounds));
  return best;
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
    .map(({ name, counts }) => [
      name,
      ...counts.map((count) => formatNumber(count)),
      formatNumber(ratioOf(counts), 3),
    ]);
  printTable(`${label}: where the instructions executed differ most`, [["", ...backends, "ratio"], ...rows]);
}
