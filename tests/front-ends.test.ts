/** IR from other compilers, languages and flags runs as their own builds do, or is refused with a remedy. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withFolder } from "./support/cache.ts";
import { compileText, preambleFor, runText, shipped } from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { buildAndRun, programFrom, toIr } from "./support/toolchain.ts";
import { execute, HOME, lacks, succeed, tool } from "./support/tools.ts";

const inPrograms = (name) => join(HOME, "tests/programs", name);

describe.each(["riscv64", "riscv32-double"].map(platformNamed))("$name", (platform) => {
  async function compare(program, level) {
    const expected = await buildAndRun(program, { platform, level, backend: "llc" });
    expect(expected).toMatchObject({ status: 0, stdout: expect.stringMatching(/\d/) });
    const found = await buildAndRun(program, { platform, level, backend: "isaforge" });
    expect({ ...found, stdout: found.stdout.split("\n") }).toEqual({
      ...expected,
      stdout: expected.stdout.split("\n"),
    });
  }
  const skips = lacks(...platform.tools);

  test.skipIf(skips)("intrinsics, vectors, aggregates and atomics", async () => {
    const text = (await preambleFor(platform)) + readFileSync(inPrograms("intrinsics.ll"), "utf8");
    await compare(await programFrom("intrinsics.ll", text), "-O2");
  });

  test.skipIf(skips).each(["-O0", "-O3"])("C++ at %s, with -g and named values", (level) => {
    const flags = [
      "-g",
      "-fno-exceptions",
      "-fno-rtti",
      "-fno-threadsafe-statics",
      "-fno-discard-value-names",
    ];
    return compare({ name: "shapes", sources: [inPrograms("shapes.cpp")], flags }, level);
  });
});

const HOST = platformNamed("x86-64");

describe.skipIf(lacks(...HOST.tools, "oldest-clang", "c++-library", "rustc", "stb"))(
  "on x86-64",
  async () => {
    const target = await shipped(HOST.target);

    /** Compares the program built from the IR that a front end prints with that from the front end's own object. */
    async function compare(frontEnd: string[], forIr: string[], forObject: string, libraries: string[]) {
      const [ours, theirs] = await withFolder(async (folder) => {
        const [ir, object, program] = ["in.ll", "out.o", "out"].map((name) => join(folder, name));
        const run = async () => {
          await succeed([tool("x86-gcc"), object, ...libraries, "-lm", "-o", program]);
          return execute([program]);
        };
        await succeed([...frontEnd, ...forIr, "-o", ir]);
        writeFileSync(object, compileText(readFileSync(ir), target));
        const first = await run();
        await succeed([...frontEnd, forObject, "-o", object]);
        return [first, await run()];
      });
      expect(theirs).toMatchObject({ status: 0, stdout: expect.stringMatching(/\d/) });
      expect(ours).toEqual(theirs);
    }

    test.each([
      ["oldest-clang", "containers.cpp", "-O2 -g -std=c++17 -fno-exceptions"],
      ["oldest-clang", "stb-text.c", "-O2 -w -I/usr/include/stb"],
      ["clang", "containers.cpp", "-O0 -std=c++17 -fno-exceptions"],
    ] as const)("%s: %s %s", (clang, source, flags) =>
      compare([tool(clang), ...flags.split(" "), inPrograms(source)], ["-S", "-emit-llvm"], "-c", [
        "-lstdc++",
      ]),
    );

    test.each(["-Copt-level=3 -g", "-Copt-level=0"])("rustc %s", async (flags) => {
      const rustc = [
        tool("rustc"),
        "--edition=2021",
        "-Cpanic=abort",
        ...flags.split(" "),
        inPrograms("ledger.rs"),
      ];
      const folder = (await succeed([tool("rustc"), "--print=target-libdir"])).trim();
      const libraries = ["libcore-", "libcompiler_builtins-"].flatMap((start) =>
        readdirSync(folder).filter((name) => name.startsWith(start) && name.endsWith(".rlib")),
      );
      await compare(
        rustc,
        ["--emit=llvm-ir"],
        "--emit=obj",
        libraries.map((name) => join(folder, name)),
      );
    });

    test.each([
      ["a large frame", "-DSIZE=300000"],
      ["a variable-length array", "-DSIZE=(long)size"],
    ])("with stack probes, %s cannot jump a guard page", async (_, size) => {
      const statusWith = async (...flags) => {
        const ir = readFileSync(await toIr(inPrograms("guard-page.c"), HOST, "-O2", [size, ...flags]));
        return (await runText(ir, target, HOST)).status;
      };
      expect([await statusWith(), await statusWith("-fstack-clash-protection")]).toEqual([0, "SIGSEGV"]);
    });

    const SWITCH =
      "int g(void *); int f(int n, double d) { char b[9]; switch (n) { case 0: return g(b); case 1: g(0); case 2: g(b + 1); case 3: return d * d; case 4: return 7; } return g(b + 2); }";
    const compiled = (clang, flags: string, source = SWITCH) =>
      withFolder(async (folder) => {
        const output = join(folder, "out");
        await succeed([tool(clang), "-xc", "-O2", "-emit-llvm", ...flags.split(" "), "-", "-o", output], {
          input: source,
        });
        return Buffer.from(compileText(readFileSync(output), target, { assembly: true })).toString();
      });

    test("-fno-jump-tables is honoured, and the summaries of -flto passed over", async () => {
      expect(await compiled("clang", "-S")).toMatch(/jmpq?\s+\*/);
      expect(await compiled("clang", "-S -flto -fno-jump-tables")).not.toMatch(/jmpq?\s+\*/);
    });

    test.each([
      ["clang", "-c", /LLVM bitcode[^]*-S with -emit-llvm/],
      ["oldest-clang", "-S -Xclang -no-opaque-pointers", /typed pointers[^]*opt -S/],
      [
        "clang",
        "-S -xc++",
        /exception handling[^]*-fno-exceptions/,
        "void g(); void f() { try { g(); } catch (int) {} }",
      ],
      ["clang", "-S -fstack-protector-strong", /'sspstrong'[^]*-fno-stack-protector/],
      ["clang", "-S -frounding-math", /constrained[^]*without -frounding-math/],
      ["clang", "-S -mstack-alignment=8", /aligned to 16[^]*without -mstack-alignment/],
      ["clang", "-S", /'win64cc' is not supported/, "__attribute__((ms_abi)) int f(int n) { return n; }"],
    ])("%s %s is refused", (clang, flags, message, source?) =>
      expect(compiled(clang, flags, source)).rejects.toThrow(message),
    );
  },
);
