/** `isaforge cc`, on shipped targets and on CPUs that borrow a front end. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Diagnostics } from "../backend/diagnostics.ts";
import { frontEndOf } from "../generator/platform/front-ends.ts";
import { runC, STARTER, TARGETS } from "./support/c.ts";
import { folderWith, modelOf, summarise } from "./support/spec.ts";
import { execute, HOME, inParallel, ISAFORGE, lacks, succeed, tool } from "./support/tools.ts";

const CASES = readdirSync(join(HOME, "tests/cases")).map((name) => join(HOME, "tests/cases", name));
const fileWith = (name: string, text: string) => join(folderWith({ [name]: text }), name);
const cc = (target: string, ...args: string[]) =>
  execute([...ISAFORGE, "cc", "--clang", tool("clang"), "--target", target, ...args], {
    cwd: folderWith({}),
  });

describe.skipIf(lacks("clang"))("cc", () => {
  test.each(Object.entries(TARGETS))("passes the cases on %s", async (name, target) => {
    if (name !== target) await succeed([...ISAFORGE, "gen", target]);
    const outcomes = await inParallel(CASES, async (path) => [path, await runC(target, [path])] as const);
    expect(outcomes.filter(([, { status }]) => status !== 0)).toEqual([]);
  });

  test.each(["riscv32", "riscv64", "x86-64", "mips32", "ppc32"])(
    "sets up thread-local storage on %s",
    async (target) => {
      const source = `_Thread_local volatile int set = 40; _Thread_local _Alignas(32) volatile char zeros[3]; volatile int after = 2;
      int main(void) { zeros[2]++; return set + zeros[0] + zeros[2] * after + (int)((long)zeros & 31); }`;
      expect(await runC(target, [fileWith("main.c", source)])).toMatchObject({ status: 42 });
    },
  );

  test.skipIf(lacks("qemu-riscv32"))(
    "links C, assembly, IR and objects into a program that QEMU runs",
    async () => {
      const work = folderWith({
        "main.c": `#include <stdio.h>\n#include <stdlib.h>\n#include "one.h"\nint two(void), three(void), four(void), five(void);
        int main(int n, char **v) { int *p = malloc(100000); p[24999] = ONE + two() + three() + four() + five();
        printf("%s %d\\n", v[n - 1], p[24999]); return 7; }`,
        "my headers/one.h": "#define ONE 1\n",
        "two.S": ".globl two\ntwo: li a0, TWO\nret\n",
        "three.s": ".globl three\nthree: li a0, 3\nret\n",
        "four.ll": "define i32 @four() {\n  ret i32 4\n}\n",
        "five.c": "int five(void) { return 5; }\n",
      });
      const build = (...args: string[]) => succeed([...ISAFORGE, "cc", ...args], { cwd: work });
      await build("-c", "five.c", "--target", "riscv32", "-g", "-O0", "-Wall", "-std=c99");
      await build("main.c", "two.S", "three.s", "five.o", "four.ll", "-DTWO=2", "-I", "my headers", "-lm");
      expect(await execute([tool("qemu-riscv32"), join(work, "a.out"), "last"])).toEqual({
        status: 7,
        stdout: "last 15\n",
        stderr: "",
      });
    },
  );

  test.each(["starter", "tiny", "big-endian, without multiplication"] as const)(
    "hides the stand-in of %s, and takes the spec's own register names",
    async (name) => {
      const add = name === "tiny" ? "add %0, r2" : "add %0, %0, r2";
      const source = `#include <instructions.h>
        #if defined __riscv || defined __MSP430__ || defined mips || defined __mips__ || !(defined __cpu__ || defined __tiny__)
        #error
        #endif
        struct three { char a; long b; short c; };
        __attribute__((noinline)) long last(int n, ...) {
          __builtin_va_list list; __builtin_va_start(list, n);
          struct three s = __builtin_va_arg(list, struct three);
          return s.a + s.b + s.c + __builtin_va_arg(list, long);
        }
        int main(void) {
          register int held asm("r2") = 30;
          int sum = 2;
          __asm__ volatile("${add}\\n${name === "tiny" ? "li lr, 0" : "mov lr, zero"}" : "+r"(sum) : "r"(held) : "lr", "memory");
          return isa_xor(sum, 1) + last(0, (struct three){1, 2, 3}, 3L);
        }`;
      expect(await runC(TARGETS[name], [fileWith("a.c", source)])).toMatchObject({ status: 42, stderr: "" });
    },
  );

  test("copies data from ROM, links only what is used, and lets a program replace the console", async () => {
    const memory = fileWith(
      "board.yaml",
      `memory:
  rom: { start: 0, size: 0x400, holds: [code, constants], stores: [data] }
  ram: { start: 0x8000, size: 0x400, holds: [data, zeros] }\n`,
    );
    const source = `#include <stdio.h>\nvolatile int seen = 30;
      long __write(long file, const char *bytes, long count) { seen += count; return count; }
      int main(void) { puts("eleven more"); return seen; }`;
    const image = join(folderWith({}), "image");
    await cc(TARGETS.starter, fileWith("a.c", source), "--memory", memory, "--format", "bin", "-o", image);
    expect(await execute([...ISAFORGE, "run", image, "--target", TARGETS.starter])).toMatchObject({
      status: 42,
      stdout: "",
    });
  });

  test("turns a feature of a CPU with a stand-in on and off", async () => {
    const features = "features: { m: { description: Multiplication } }\ndefaults: { features: [m] }\n";
    const spec = folderWith({
      "cpu.yaml": STARTER.replace("op: 0x0b,", "op: 0x0b, requires: [m],") + features,
    });
    const path = fileWith("a.c", "int square(int x) { return x * x; }");
    expect((await cc(spec, path, "-S", "-o", "-")).stdout).toContain("\tmul\t");
    expect((await cc(spec, path, "-S", "-o", "-", "--features", "-m")).stdout).toContain("__mulsi3");
  });

  test("reports a failed assertion", async () => {
    const path = fileWith("a.c", "#include <assert.h>\nint main(int n, char **v) { assert(n == 9); }");
    const { status, stdout } = await runC(TARGETS.starter, [path]);
    expect([status, stdout]).toEqual([134, `${path}:2: assertion failed: n == 9\n`]);
  });

  test("compiles the runtime again when the spec changes", async () => {
    const spec = folderWith({ "cpu.yaml": STARTER });
    const hello = join(HOME, "specs/examples/starter/hello.c");
    const before = await runC(spec, [hello]);
    writeFileSync(join(spec, "cpu.yaml"), STARTER.replace("op: 0x11", "op: 0x51"));
    expect(before.stdout).toContain("22 / 7 = 3.1429");
    expect(await runC(spec, [hello])).toEqual(before);
  });

  test("has a macro for each instruction of riscv64 that assembles", async () => {
    const header = readFileSync(join(HOME, "generated/riscv64/instructions.h"), "utf8");
    const words = {
      rm: "rne",
      number: "frm",
      before: "rw",
      after: "rw",
      sew: "e8",
      lmul: "m1",
      ta: "ta",
      ma: "ma",
    };
    const value = (name: string, text: string) =>
      text.includes(`"i"(${name})`) ? "1" : (words[name] ?? "*p");
    const calls = [...header.matchAll(/^#define (isa_\w+)\((.*?)\)[^]*?^\}\)/gm)].map(
      ([text, name, list]) =>
        `${name}(${list
          .split(", ")
          .filter(Boolean)
          .map((each) => value(each, text))})`,
    );
    expect(calls.length).toBeGreaterThan(150);
    const body = calls.map(
      (call) =>
        `{ __auto_type kept = _Generic((__typeof__(${call}) *)0, void *: 0, default: ${call}); *p = kept; ${call}; }`,
    );
    const source = `#include <instructions.h>\nvoid all(volatile long *p) {\n${body.join("\n")}\n}`;
    expect(
      await cc("riscv64", "-c", "-w", "--features", "+b,+zicond,+v", fileWith("a.c", source)),
    ).toMatchObject({ status: 0, stderr: "" });
  });

  test.each([
    ["int main(void) { return x; }", [], /a\.c:1:25: error: use of undeclared identifier 'x'/],
    ['\nint main(void) { asm("" ::: "x5"); }', [], /a\.c:2: the spec has no register 'x5'/],
    [
      "int main(void) {}",
      ["--clang", "no-such-clang"],
      /cannot find no-such-clang.*\n {2}help: install clang/,
    ],
    ["int main(void) {}", ["--frobnicate"], /unknown option '--frobnicate'/],
    ["int f(void);", [], /nothing defines 'main'/],
  ])("refuses %j with %j", async (source, args, message) => {
    const { status, stderr } = await cc(TARGETS.starter, fileWith("a.c", source), ...args);
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  });

  test("refuses IR for another machine, with the right clang command", async () => {
    const path = fileWith("a.ll", 'target triple = "mips"\n');
    expect((await cc(TARGETS.starter, path)).stderr).toContain("clang --target=riscv32");
  });
});

test.each([
  [
    "[riscv32]",
    "[riscv64]",
    "[riscv64] 'riscv64' cannot stand in for a little-endian CPU with 32-bit addresses (write 'triples: [riscv32]')",
  ],
  ["byteOrder: little", "byteOrder: big", "write 'triples: [mips]'"],
  ["stackAlignment: 8", "stackAlignment: 4", "write 'stackAlignment: 8'"],
  ["[r1..r4]", "[r1..r3]", "an even number of registers"],
  ["[r1, r2] }]", "[r1..r4] }]", "list two registers under 'results'"],
  ["scratch: r12", "intBits: 16\n    scratch: r12", "write 'intBits: 32'"],
  ["scratch: r12", "indirectAbove: 32\n    scratch: r12", "write 'indirectAbove: 64'"],
])("gen finds that %j made %j does not suit the stand-in", (before, after, message) => {
  const diagnostics = new Diagnostics();
  frontEndOf(modelOf(STARTER.replace(before, after)), diagnostics);
  expect(summarise(diagnostics)).toEqual([expect.stringContaining(message)]);
});
