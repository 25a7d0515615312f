/** Vectors in SSE2 and in RISC-V's V, against what other compilers and real or emulated machines make of them. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile } from "../backend/compile.ts";
import { Diagnostics } from "../backend/diagnostics.ts";
import { simulatedTarget, targetNamed } from "../cli/targets.ts";
import { generatePrograms } from "../cli/testgen.ts";
import { runC, runOnHost } from "./support/c.ts";
import { assemblyOf, compileText, preambleFor, REFERENCE, runText, shipped } from "./support/in-process.ts";
import { intrinsicsProgram } from "./support/intrinsics.ts";
import { platformNamed, withVectors } from "./support/platforms.ts";
import { PROGRAMS } from "./support/programs.ts";
import { INPUTS, printingMain } from "./support/random-ir.ts";
import { randomVectorFunctions } from "./support/random-vectors.ts";
import {
  executableFrom,
  failuresUnderQemu,
  featuresOf,
  qemuFaults,
  runEachWay,
} from "./support/simulation.ts";
import { folderWith, modelOf } from "./support/spec.ts";
import { buildAndRun, programFrom, toIr } from "./support/toolchain.ts";
import { HOME, lacks, succeed, tool } from "./support/tools.ts";

const FUNCTIONS = 10;
/** `SEEDS=50 npx vitest run tests/vectors` tries more. With the first, a spilled phi takes an input that is kept at a wider type. */
const seeds = Array.from({ length: Number(process.env.SEEDS ?? 1) }, (_, index) => index + 3);
const [x86, riscv] = [platformNamed("x86-64"), platformNamed("riscv64-vector")];

/** The mnemonics that a function of IR comes to. */
async function mnemonicsOf(body, platform = riscv) {
  const assembly = assemblyOf((await preambleFor(platform)) + body, await shipped(platform.target));
  return [...assembly.matchAll(/^([a-z][\w.]*)(?: |$)/gm)].map(([, mnemonic]) => mnemonic).join(" ");
}

describe.each([
  ["x86-64", x86],
  ["riscv64 with 256-bit registers", withVectors(platformNamed("riscv64"), 256)],
  ["riscv32", withVectors(platformNamed("riscv32-double"))],
])("random vector code on %s", (name, platform) => {
  test.skipIf(lacks(...platform.tools, ...REFERENCE.tools)).each(seeds)("seed %i", async (seed) => {
    const floatsToIntegers = (await qemuFaults(platform.target, true)).length === 0;
    const functions =
      randomVectorFunctions(seed * name.length, FUNCTIONS, { steps: 8, floatsToIntegers }) +
      printingMain(FUNCTIONS);
    const reference = await programFrom("vectors.ll", (await preambleFor(REFERENCE)) + functions);
    const expected = await buildAndRun(reference, { platform: REFERENCE, level: "-O0", backend: "llc" });
    expect(expected.stdout.trim().split("\n")).toHaveLength(FUNCTIONS * INPUTS.length);
    const [ir, target] = [(await preambleFor(platform)) + functions, await shipped(platform.target)];
    for (const level of ["2", "0"] as const)
      expect(await runText(ir, target, platform, { level })).toEqual(expected);
  });
});

describe.skipIf(lacks(...x86.tools))("SSE2", () => {
  test("every function of emmintrin.h gives what it does under llc", async () => {
    const program = await programFrom("intrinsics.c", await intrinsicsProgram());
    const expected = await buildAndRun(program, { platform: x86, level: "-O2", backend: "llc" });
    expect(expected.stdout.split("\n").length).toBeGreaterThan(350);
    const ir = readFileSync(await toIr(program.sources[0], x86, "-O2"));
    expect(await runText(ir, await shipped("x86-64"), x86)).toEqual(expected);
  });

  test("vectors cross calls to GCC's code and back", async () => {
    const shared = `#include <stdarg.h>
      #include <stdio.h>
      typedef int v4 __attribute__((vector_size(16)));
      typedef float v2 __attribute__((vector_size(8)));
      #define TEN v4 a, int n, v4 b, v2 c, v4 d, double x, v4 e, v4 f, v4 g, v4 h, v4 i, v4 j
      #define DEFINE(name) \\
        v4 name(TEN) { return a - 2 * b + 3 * d - e * n + (f ^ g) + 5 * h - i + 7 * j + (int)(c[0] - c[1] * x); } \\
        v4 name##_any(int n, ...) { va_list l; v4 s = {0}; va_start(l, n); while (n--) s = 3 * s + va_arg(l, v4); return s; }
      #define CALL(name, v) \\
        (name(v, 2, v + 1, (v2){1.5, 4}, v * v, 2.5, v + 3, -v, v + 5, v + 6, v << 2, v + 8) + \\
         name##_any(10, v, v + 1, v + 2, v * v, v, -v, v + 6, v + 7, v + 8, v << 3))
      v4 ours(TEN), ours_any(int, ...), theirs(TEN), theirs_any(int, ...), back(v4);\n`;
    const main = `${shared}DEFINE(ours)
      int main(int n, char **words) {
        v4 v = {n, 2, -3, 40}, a = CALL(theirs, v), b = back(v);
        for (int i = 0; i < 4; i++) printf("%d %d\\n", a[i], b[i]);
      }`;
    const folder = folderWith({
      "theirs.c": `${shared}DEFINE(theirs)\nv4 back(v4 v) { return CALL(ours, v); }`,
    });
    const [ours, program] = [join(folder, "ours.o"), join(folder, "program")];
    const ir = await toIr((await programFrom("ours.c", main)).sources[0], x86, "-O2");
    writeFileSync(ours, compileText(readFileSync(ir), await shipped("x86-64")));
    await succeed([tool("x86-gcc"), "-O1", join(folder, "theirs.c"), ours, "-o", program]);
    expect(await succeed([program])).toMatch(/^((-?\d{3,}) \2\n){4}$/);
  });

  test("machine IR with vectors goes on from where it stopped", async () => {
    const ir = `${await preambleFor(x86)}define <8 x i32> @f(<8 x i32> %a) #0 { %b = mul <8 x i32> %a, %a ret <8 x i32> %b }`;
    const { compiler, machineCode } = await shipped("x86-64");
    const run = (path, text, options = {}) =>
      Buffer.from(compile({ path, text: Buffer.from(text) }, compiler, machineCode, options));
    for (const stopAfter of ["read", "vectors", "constrain"])
      expect(run("in.mir", run("in.ll", ir, { stopAfter }))).toEqual(run("in.ll", ir));
  });

  test("an intrinsic's immediate must be a constant in range", async () => {
    const call = "call <4 x float> @llvm.x86.sse.cmp.ss(<4 x float> %a, <4 x float> %a, i8 9)";
    const ir = `declare <4 x float> @llvm.x86.sse.cmp.ss(<4 x float>, <4 x float>, i8)
      define <4 x float> @f(<4 x float> %a) #0 { %r = ${call} ret <4 x float> %r }`;
    await expect(mnemonicsOf(ir, x86)).rejects.toThrow(
      "argument 3 of llvm.x86.sse.cmp.ss must be a constant from 0 to 7",
    );
  });
});

describe.skipIf(lacks(...riscv.tools))("RISC-V V", () => {
  const adding = (type) => `define void @f(ptr %p, ptr %q) #0 {
    %a = load ${type}, ptr %p
    %b = load ${type}, ptr %q
    %c = add ${type} %a, %b
    store ${type} %c, ptr %p
    ret void }`;

  test("a wide vector is split, and the mode is set once", async () => {
    expect((await mnemonicsOf(adding("<64 x i32>"))).match(/vadd/g)).toHaveLength(16);
    expect((await mnemonicsOf(adding("<32 x i32>"))).match(/vsetivli/g)).toHaveLength(1);
  });

  test("a 2 x i32 add is done where its lanes are", async () => {
    expect(await mnemonicsOf(adding("<2 x i32>"))).toMatch(/vadd/);
    const passed =
      "define <2 x i32> @f(<2 x i32> %a, <2 x i32> %b) #0 { %c = add <2 x i32> %a, %b ret <2 x i32> %c }";
    expect(await mnemonicsOf(passed)).toMatch(/^addw? addw? ret$/);
  });

  test("floats under pressure stay out of vector registers", async () => {
    const assembly = assemblyOf(
      readFileSync(await toIr(join(HOME, "tests/cases/sixty-floats.c"), riscv, "-O2")),
      await shipped("riscv64"),
    );
    expect(assembly).toMatch(/fsw.*\(sp\)/);
    expect(assembly).not.toMatch(/\bv\d+\b/);
  });

  test("scalable vectors are refused, with the flag that avoids them", async () => {
    const failure = await mnemonicsOf(adding("<vscale x 4 x i32>")).catch((error) => error);
    expect(JSON.stringify(failure.diagnostics.map(({ message, fix }) => [message, fix]))).toMatch(
      /scalable vectors are not supported.*-mllvm -scalable-vectorization=off/,
    );
  });

  test.skipIf(lacks("stb"))("stb's decoders print what llc's scalar build does", async () => {
    const program = PROGRAMS.stb();
    const expected = await buildAndRun(program, { platform: REFERENCE, level: "-O2", backend: "llc" });
    expect(await buildAndRun(program, { platform: riscv, level: "-O2", backend: "isaforge" })).toEqual(
      expected,
    );
  });

  test("cc vectorises, and run carries that out", async () => {
    const source = `#include <stdio.h>
      float a[64]; short b[64];
      int main(int count, char **words) {
        int sum = 0;
        for (int i = 0; i < 64; i++) a[i] = (i - 20) * 1.5f * count;
        for (int i = 0; i < 64; i++) b[i] = a[i] > 9 ? a[i] : -a[i];
        for (int i = 0; i < 64; i++) sum += b[i] * i;
        printf("%d\\n", sum);
      }`;
    const path = join(folderWith({ "sum.c": source }), "sum.c");
    expect(await runC("riscv64", [path, "-O2", "--features", "+v"])).toEqual(await runOnHost([path]));
  });
});

describe.each([
  [riscv, "+v"],
  [x86, ""],
])("testgen's programs for the vector instructions of $name", (platform, wanted) => {
  test.skipIf(lacks(...platform.tools))(
    "pass on the machine, and in each of the simulator's ways",
    async () => {
      const target = simulatedTarget(await targetNamed(platform.target, new Diagnostics()));
      const { instructions } = modelOf(platform.target);
      const except = await qemuFaults(platform.target, true);
      const only = instructions.flatMap(({ name, span, effects, encoding }) =>
        /(vector|intrinsics)\.yaml$/.test(span.file.path) && effects && encoding ? name : [],
      );
      const options = {
        target: platform.target,
        features: wanted,
        only,
        cases: Number(process.env.CASES ?? 3),
        sequences: 0,
      };
      const tests = await generatePrograms(options, new Diagnostics());
      expect(only.length).toBeGreaterThan(100);
      expect(tests.uncovered).toEqual([]);
      const features = featuresOf(target, wanted);
      const executables = [...tests.programs].map(
        ([file, text]) => [file, executableFrom(target, features, text)] as const,
      );
      const runnable = executables.filter(([file]) => !except.includes(file.slice(0, -2)));
      expect(await failuresUnderQemu(platform.name, runnable)).toEqual([]);
      const some = executables.filter((_, index) => process.env.CASES || index % 4 === 0);
      expect(
        some
          .filter(([, elf]) => runEachWay(target, features, elf).some(({ status }) => status !== 0))
          .map(([file]) => file),
      ).toEqual([]);
    },
  );
});
