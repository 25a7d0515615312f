/** `run`, `verify`, `test` and `testgen`, as users call them. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withFolder } from "./support/cache.ts";
import { MAIN_PLATFORMS } from "./support/platforms.ts";
import { PROGRAMS } from "./support/programs.ts";
import { folderWith } from "./support/spec.ts";
import { buildProgram, emulate, programFrom } from "./support/toolchain.ts";
import { execute, HOME, ISAFORGE, lacks } from "./support/tools.ts";

const isaforge = (args, options) => execute([...ISAFORGE, ...args], options);

describe.each(MAIN_PLATFORMS)("run on $name", (platform) => {
  const built = (program, work) =>
    withFolder(async (folder) =>
      work((await buildProgram(program, { platform, level: "-O2", backend: "llc" }, folder)).executable),
    );

  test.skipIf(lacks(...platform.tools, "duktape", "stb")).each(["duktape", "stb"])(
    "%s prints what it does under QEMU",
    (name) => {
      const program = PROGRAMS[name]();
      return built(program, async (executable) => {
        const expected = await emulate(platform, [executable], program);
        expect(expected.status).toBe(0);
        expect(await isaforge(["run", executable], program)).toEqual(expected);
      });
    },
  );

  test.skipIf(lacks(...platform.tools))("arguments, exit status, faults and limits", async () => {
    const source = `#include <stdio.h>
      __attribute__((noinline)) int peek(volatile int *p) { return *p; }
      int main(int count, char **words) { puts(words[count - 1]); fflush(stdout); return count == 2 ? peek((int *)12) : count; }`;
    await built(await programFrom("arguments.c", source), async (executable) => {
      expect(await isaforge(["run", executable, "a", "--", "-b c"])).toEqual({
        status: 3,
        stdout: "-b c\n",
        stderr: "",
      });
      const crash = await isaforge(["run", executable, "a"]);
      expect(crash.status).toBe(139);
      expect(crash.stderr).toMatch(
        /error: 4-byte load from unmapped address 0xc, at 0x\w+ <peek>\nthe last instructions:\n[^]*<main\+[^]*lw\t/,
      );
      const limited = await isaforge(["run", "--max-steps", "20", "--stats", "--trace", executable]);
      expect(limited.status).toBe(124);
      expect(limited.stderr).toMatch(
        /^(core {3}0: 0 0x.*\n){20}20 instructions executed\n\d+ cycles on single-issue.*\nby opcode:\n[^]*_start[^]*stopped after 20 instructions/,
      );
    });
  });
});

test("run takes a raw image, and refuses what it cannot run", async () => {
  const cwd = folderWith({
    "a.s": "li a0, 7\nli a7, 93\necall\n",
    "a.bin": Buffer.from("130570009308d00573000000", "hex"),
  });
  expect(
    await isaforge(["run", "a.bin", "--target", "riscv32", "--address", "0x80000000"], { cwd }),
  ).toMatchObject({ status: 7 });
  await isaforge(["as", "a.s", "--target", "riscv32"], { cwd });
  for (const [args, message] of [
    [["a.bin"], "give --target"],
    [["a.o"], "link it first"],
    [["a.bin", "--target", "riscv32", "--address", "0xffff0000"], "cannot be simulated"],
    [["a.bin", "--target", "riscv32", "--allow", "missing"], "cannot grant missing"],
  ]) {
    expect(await isaforge(["run", ...args], { cwd })).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  }
});

const TINY = readFileSync(join(HOME, "snapshots/tiny/tiny.yaml"), "utf8");

test("test checks the examples and snapshots of a spec in any folder", async () => {
  const spec = TINY.replace(
    'does: "d = d + s" }',
    'does: "d = d + s", examples: [{ text: "add r1, r2", bytes: 0a 00, before: { r1: 1, r2: -2 }, after: { r1: -1 } }] }',
  );
  const cwd = folderWith({
    "cpu.yaml": spec,
    "snapshots/and.ll": "define i16 @f(i16 %a, i16 %b) {\n  %c = and i16 %a, %b\n  ret i16 %c\n}\n",
  });
  const run = (...args) => isaforge(["test", "--target", ".", ...args], { cwd });
  expect(await run()).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("snapshots/and.s is missing"),
  });
  expect(await run("--update")).toMatchObject({ status: 0 });
  expect(await run()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^1 of 1 examples pass; (\d) of \1 snapshots match\n$/),
  });

  const wrong = [
    '{ text: "add r1, r2", bytes: 0a 01 }',
    '{ text: "add r1, r9", bytes: 0a 00 }',
    '{ text: "xor r1, r2", before: { r2: 3 }, after: { r1: 4 } }',
    '{ text: "st r1, 2(r2)", before: { r1: 5 }, after: {} }',
    '{ text: "jmp .+8", after: {} }',
  ];
  writeFileSync(
    join(cwd, "cpu.yaml"),
    `${spec.replace("  and:  { format: Two, ", "  and:  { mnemonic: band, format: Two, ")}\nexamples: [${wrong.join(",\n  ")}]\n`,
  );
  const { status, stdout, stderr } = await run();
  expect(status).toBe(1);
  expect(stdout).toMatch(/^-\tand\tr0, r1\n\+\tband\tr0, r1$/m);
  expect(stderr.match(/(?<=cpu\.yaml:\d+:\d+: error: ).*/g)).toEqual([
    "'add r1, r2' assembles to 0a 00",
    expect.stringContaining("r9"),
    "after 'xor r1, r2', r1 is 0x3, not 0x4",
    "this also sets mem16[0x2] to 0x5",
    "this also sets pc to 0x88",
  ]);
});

test("testgen's programs assemble, link and run", async () => {
  const cwd = folderWith({ "cpu.yaml": TINY });
  const target = ["--target", "."];
  expect((await isaforge(["testgen", ...target, "--sequences", "1", "-o", "out"], { cwd })).stdout).toContain(
    "19 programs in out cover 18 of 18 instructions",
  );
  expect(readdirSync(join(cwd, "out"))).toContain("call.s");
  await isaforge(["as", ...target, "out/sequence-1.s", "-o", "a.o"], { cwd });
  await isaforge(["link", ...target, "a.o", "-o", "a", "--base", "0x100"], { cwd });
  expect(await isaforge(["run", ...target, "a"], { cwd })).toEqual({ status: 0, stdout: "", stderr: "" });
});

test("verify sums up in its last line, and fails on a wrong rule", async () => {
  const pattern = '  - { match: x ^ c, with: { c: constant }, if: "c * 0x79b1 == 77", emit: x }\n';
  const cwd = folderWith({ "cpu.yaml": TINY.replace("patterns:\n", `patterns:\n${pattern}`) });
  const { status, stdout, stderr } = await isaforge(["verify", "--target", ".", "--timeout", "1"], { cwd });
  expect(status).toBe(1);
  expect(stdout).toMatch(/\n\d+ rules and \d+ runtime calls: \d+ proved, (\d+ \w+, )*1 wrong\n$/);
  expect(stderr).toMatch(/cpu\.yaml:\d+:5: error: this rule is wrong/);
});
