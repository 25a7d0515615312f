import { describe, expect, test } from "vitest";
import { compilerIn, randomProgram, REFERENCE, runText, shipped } from "./support/in-process.ts";
import { MAIN_PLATFORMS, platformNamed } from "./support/platforms.ts";
import { EVERYTHING, INPUTS } from "./support/random-ir.ts";
import { generateTarget } from "./support/spec.ts";
import { lacks } from "./support/tools.ts";

const FUNCTIONS = 6;
/** `SEEDS=50 npx vitest run tests/random-ir` tries more. */
const seeds = Array.from({ length: Number(process.env.SEEDS ?? 1) }, (_, index) => index + 1);

const setups = [
  ["riscv32", ""],
  ["riscv64", ""],
  ["riscv32-base", ""],
  ["riscv32-double", "+zba,+zbb,+zbs"],
  ["riscv64-soft", "+d,+zba,+zbb,+zbs"],
  ["mips32", ""],
  ["ppc32", ""],
  ["x86-64", ""],
];

describe.each(setups)("%s %s computes what llc's build does", (name, features) => {
  const platform = platformNamed(name);
  const salt = 1000 * setups.findIndex(([other]) => other === name);

  test.skipIf(lacks(...platform.tools, ...REFERENCE.tools)).each(seeds)("seed %i", async (seed) => {
    const flavour = { ...EVERYTHING, anyByteOrder: !name.startsWith("riscv") };
    const { ir, expected } = await randomProgram(salt + seed, FUNCTIONS, flavour, platform);
    expect(expected.stdout.trim().split("\n")).toHaveLength(FUNCTIONS * INPUTS.length);
    for (const level of ["2", seed % 2 ? "0" : "s"] as const) {
      expect(await runText(ir, await shipped(platform.target), platform, { level, features })).toEqual(
        expected,
      );
    }
  });
});

describe.skipIf(lacks(...MAIN_PLATFORMS[0].tools, ...REFERENCE.tools))(
  "with five registers to allocate",
  () => {
    const [platform] = MAIN_PLATFORMS;
    const cramped = generateTarget(`
version: 1
extend: riscv32
remove: { abis: [ilp32f, ilp32d] }
abis:
  ilp32:
    stackPointer: sp
    framePointer: s0
    link: ra
    scratch: t6
    reserved: [gp, tp, t0..t5, a4..a7, s0, s2..s11]
    preserved: [{ registers: [s0..s11] }]
    stackAlignment: 16
    arguments: [{ registers: [a0..a3], evenPairs: anonymous, straddle: true }]
    results: [{ registers: [a0, a1] }]
    indirectAbove: 64
    variadic: contiguous
    intBits: 32
`);

    test.each(seeds)("seed %i", async (seed) => {
      const { ir, expected } = await randomProgram(9000 + seed, FUNCTIONS, EVERYTHING, platform);
      expect(await runText(ir, compilerIn(await cramped), platform)).toEqual(expected);
    });
  },
);
