/** A seeded sample of the outside suites. `npm run conformance` runs all of them. */
import { describe, expect, test } from "vitest";
import { compare } from "./conformance/compare.ts";
import { csmithProgram, torturePrograms } from "./conformance/suites.ts";
import { platformNamed } from "./support/platforms.ts";
import { inParallel, lacks } from "./support/tools.ts";

const TARGETS = ["riscv32", "riscv64", "x86-64", "mips32", "ppc32", "msp430", "lc3"];
const BUILDS = TARGETS.flatMap((name) => (["-O0", "-O2"] as const).map((level) => [name, level] as const));
/** Each build takes every so-manyth torture program, from a start of its own. */
const STRIDE = 131;

describe.each(BUILDS.map(([name, level], seed) => ({ name, level, seed })))(
  "$name $level",
  ({ name, level, seed }) => {
    const platform = platformNamed(name);
    const build = { platform, level, backend: "isaforge", warm: true } as const;

    test.skipIf(lacks(...platform.tools, "gcc-source", "csmith", "csmith-headers"))(
      "passes what llc passes",
      async () => {
        const programs = (await torturePrograms()).filter((_, index) => index % STRIDE === 9 * seed);
        programs.push(await csmithProgram(1 + seed, platform));
        const verdicts = await inParallel(programs, (program) => compare(program, build));
        expect(verdicts.filter(({ kind }) => kind === "failed")).toEqual([]);
        expect(verdicts.filter(({ kind }) => kind === "passed").length).toBeGreaterThan(programs.length / 2);
      },
    );
  },
);
