import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { compileText, preambleFor, runText, shipped } from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { smallCases } from "./support/programs.ts";
import { toIr } from "./support/toolchain.ts";
import { lacks } from "./support/tools.ts";

const feature = (name: string) => join(import.meta.dirname, "features", name);
const PORTABLE = ["atomics.c", "control-flow.c", "empty-assembly.c", "long-jump.c", "stack-objects.c"];
/** Only glibc's start-up sets up threads, which globals.c needs. */
const SOURCES = {
  "riscv32-double": [...PORTABLE, "inline-assembly.c"],
  riscv64: [...PORTABLE, "inline-assembly.c", "globals.c"],
  "riscv64-absolute": ["globals.c"],
  "riscv64-shared": ["globals.c"],
  "x86-64": [...PORTABLE, "register-stack.c", "built-in-jump.c", "globals.c"],
  mips32: [...PORTABLE, "globals.c"],
  // Clang refuses an indirect `musttail` call for PowerPC.
  ppc32: [...PORTABLE.filter((name) => name !== "control-flow.c"), "built-in-jump.c", "globals.c"],
};

describe.each(Object.keys(SOURCES))("%s", (name) => {
  const platform = platformNamed(name);
  const sources = SOURCES[name].map(feature);

  describe.skipIf(lacks(...platform.tools))("with every pass checked", () => {
    test.each(
      sources.flatMap((source) => (["-O0", "-O2"] as const).map((level) => [source, level] as const)),
    )("%s %s", async (source, level) => {
      const ir = readFileSync(await toIr(source, platform, level, ["-g", "-w"]));
      expect(await runText(ir, await shipped(platform.target), platform)).toMatchObject({ status: 0 });
    });

    test.each(["conventions.ll", "va-arg.ll"])("%s, which clang does not write", async (file) => {
      const ir = (await preambleFor(platform)) + readFileSync(feature(file), "utf8");
      expect(await runText(ir, await shipped(platform.target), platform)).toMatchObject({ status: 0 });
    });
  });
});

describe.skipIf(lacks(...platformNamed("riscv32").tools))("riscv32", () => {
  const platform = platformNamed("riscv32");

  test.each(smallCases())("$name passes the allocation checker", async ({ sources }) => {
    const ir = readFileSync(await toIr(sources[0], platform, "-O2"));
    expect(await runText(ir, await shipped("riscv32"), platform)).toMatchObject({ status: 0 });
  });

  test("branches and jumps over more than a megabyte", async () => {
    const stores = "  store volatile i64 81985529216486895, ptr @cell, align 1\n".repeat(12_000);
    const ir = `${await preambleFor(platform)}
@cell = global i64 0
define i32 @main() #0 {
entry:
  br label %top
top:
  %round = phi i32 [ 0, %entry ], [ %next, %bottom ]
  %skip = icmp eq i32 %round, 1
  br i1 %skip, label %bottom, label %body
body:
${stores}  br label %bottom
bottom:
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, 3
  br i1 %again, label %top, label %done
done:
  ret i32 %next
}`;
    const options = { level: "0", verify: false } as const;
    const long = ir.replace(stores, stores.repeat(3));
    const target = await shipped("riscv32");
    expect(Buffer.from(compileText(long, target, { ...options, assembly: true })).toString()).toMatch(
      /\tjump\t/,
    );
    expect(await runText(long, target, platform, options)).toMatchObject({ status: 3 });
  });
});

describe.skipIf(lacks(...platformNamed("riscv64").tools))("linker relaxation", () => {
  const platform = platformNamed("riscv64");
  const callsIn = async (extra: string, features = "") => {
    const ir = `${await preambleFor(platform)}${extra}
define internal i32 @one() noinline #0 {
  ret i32 1
}
define i32 @main() #0 {
  %a = call i32 @one()
  %b = add i32 %a, 1
  br label %after
after:
  ret i32 %b
}`;
    const target = await shipped("riscv64");
    expect(await runText(ir, target, platform, { features })).toMatchObject({ status: 2 });
    const file = new ElfFile(Buffer.from(compileText(ir, target, { features })), "test.o");
    const table = file.sections.find(({ name }) => name === ".rela.text");
    return table ? file.relocations(table).map(({ type }) => type) : [];
  };
  const [CALL, RELAX] = [19, 51];

  test("marks calls", async () => expect(await callsIn("")).toEqual([CALL, RELAX]));

  test.each([
    ["without the feature", "", "-relax"],
    ["where a function is aligned", "define void @aligned() #0 align 16 {\n  ret void\n}", ""],
    [
      "where data holds a distance in code",
      "@gap = global i64 sub (i64 ptrtoint (ptr blockaddress(@main, %after) to i64), i64 ptrtoint (ptr @one to i64))",
      "",
    ],
    ["where assembly measures code", 'module asm "1: nop; 2: .data; .byte 2b - 1b"', ""],
  ])("is not asked for %s", async (_, extra, features) => expect(await callsIn(extra, features)).toEqual([]));
});

test.each([
  ["%r = fptosi double 1.0 to i256", /test\.ll:2:\d+: error: ftosigned at i256 from f64 is not supported/],
  ["%r = load atomic i32, ptr null seq_cst, align 2", /test\.ll:2:\d+: error: an atomic access must/],
  [
    "%a = alloca [1500000000 x i8]\n%b = alloca [1500000000 x i8]\n%c = icmp eq ptr %a, %b",
    /error: .*too large/,
  ],
])("refuses %s at its place", async (line, message) => {
  const target = await shipped("riscv64");
  expect(() => compileText(`define void @f() {\n  ${line}\n  ret void\n}`, target)).toThrow(message);
});
