/** `npm run conformance`: lists the programs of outside suites that pass with llc and fail with us. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { Command } from "commander";
import { installTools } from "../../scripts/tools.js";
import { ALL_PLATFORMS, platformNamed, type Platform } from "../support/platforms.ts";
import { smallCases } from "../support/programs.ts";
import type { Level, Program } from "../support/toolchain.ts";
import { HOME, inParallel } from "../support/tools.ts";
import { compare } from "./compare.ts";
import { csmithProgram, torturePrograms } from "./suites.ts";

const list = (text: string): string[] => text.split(",");
const options = new Command("npm run conformance --")
  .option("--suites <names>", "of torture, csmith and cases", list, ["torture", "csmith"])
  .option("--targets <names>", `of ${ALL_PLATFORMS.map(({ name }) => name).join(", ")}`, list, [
    "riscv32",
    "riscv64",
    "x86-64",
    "mips32",
    "ppc32",
    "msp430",
    "lc3",
  ])
  .option("--levels <levels>", "of O0, O1, O2, O3, Os and Oz", list, ["O0", "O2"])
  .option("--seeds <first-last>", "Csmith's seeds, which take the levels in turn", "1-300")
  .option("--filter <pattern>", "only programs whose names match", (text) => new RegExp(text), /./)
  .option("--every <n>", "only every nth program", Number, 1)
  .option("--failed", "only what failed when it was last run")
  .option("--reference", "only build and run with llc, to fill the cache")
  .option("--gnu-ld", "link with GNU ld rather than lld")
  .option("--assembly", "write assembly, for llvm-mc to assemble")
  .option("--jobs <n>", "programs at once", Number, availableParallelism())
  .parse()
  .opts();

const FAILURES = join(HOME, ".cache/conformance-failures.txt");
const failures = new Set(existsSync(FAILURES) ? readFileSync(FAILURES, "utf8").split("\n") : []);

/** Each program is made only if it is wanted. */
async function candidates(
  suite: string,
  platform: Platform,
): Promise<{ name: string; make(): Promise<Program> }[]> {
  if (suite === "csmith") {
    const [first, last = first] = (options.seeds as string).split("-").map(Number);
    const seeds = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    return seeds.map((seed) => ({ name: `csmith-${seed}`, make: () => csmithProgram(seed, platform) }));
  }
  if (suite !== "torture" && suite !== "cases") throw new Error(`there is no suite ${suite}`);
  const programs = suite === "torture" ? await torturePrograms() : smallCases();
  return programs.map((program) => ({ name: program.name, make: async () => program }));
}

async function runSuite(suite: string, target: string, level: string): Promise<string> {
  const build = {
    platform: platformNamed(target),
    level: `-${level}` as Level,
    backend: options.reference ? "llc" : "isaforge",
    linker: options.gnuLd ? "gnu" : "lld",
    viaAssembly: options.assembly,
    warm: true,
  } as const;
  const label = (name: string): string => `${target} ${level} ${name}`;
  const { levels } = options;
  const wanted = (await candidates(suite, build.platform))
    .filter((_, index) => suite !== "csmith" || levels[index % levels.length] === level)
    .filter(({ name }) => options.filter.test(name) && (!options.failed || failures.has(label(name))))
    .filter((_, index) => index % options.every === 0);
  const counts = { passed: 0, failed: 0, excused: 0, refused: 0 };
  const check = async ({ name, make }: (typeof wanted)[number]): Promise<void> => {
    const verdict = await compare(await make(), build);
    counts[verdict.kind]++;
    if (!options.reference) failures.delete(label(name));
    if (verdict.kind !== "failed") return;
    failures.add(label(name));
    console.log(`FAIL ${label(name)}: ${verdict.reason}  [${relative(".", verdict.ir)}]`);
    process.exitCode = 1;
  };
  await inParallel(wanted, check, options.jobs);
  mkdirSync(dirname(FAILURES), { recursive: true });
  writeFileSync(FAILURES, [...failures].join("\n"));
  return `${label(suite)}: ${counts.passed} pass, ${counts.failed} fail, ${counts.refused} ${build.platform.simulated ? "do not suit" : "need ppc_fp128"}, and ${counts.excused} more fail with llc too`;
}

installTools("conformance");
for (const suite of options.suites) {
  for (const target of options.targets) {
    for (const level of options.levels) console.log(await runSuite(suite, target, level));
  }
}
