import { describe, expect, test } from "vitest";
import { MAIN_PLATFORMS, PLATFORMS } from "./support/platforms.ts";
import { PROGRAMS, smallCases } from "./support/programs.ts";
import { buildAndRun } from "./support/toolchain.ts";
import { lacks } from "./support/tools.ts";

const backend = "isaforge";

for (const platform of PLATFORMS) {
  const isMain = MAIN_PLATFORMS.includes(platform);

  describe.skipIf(lacks(...platform.tools))(platform.name, () => {
    describe.each(isMain ? (["-O0", "-O2", "-Oz"] as const) : (["-O2"] as const))("%s", (level) => {
      test.concurrent.each(smallCases())("$name exits with 0", async (program) => {
        expect(await buildAndRun(program, { platform, level, backend })).toMatchObject({ status: 0 });
      });
    });

    describe.skipIf(lacks("duktape", "stb"))("prints what llc's build prints", () => {
      const runs = isMain
        ? [
            { name: "duktape", how: "linked by lld" },
            { name: "stb", how: "linked by GNU ld", linker: "gnu" as const },
            { name: "stb", how: "assembled by llvm-mc", viaAssembly: true },
            ...["resize", "texture", "text", "hashing", "sorting", "floats", "pointers", "puzzles"].map(
              (name) => ({ name, how: "linked by lld" }),
            ),
          ]
        : ["mips32", "ppc32"].includes(platform.name)
          ? ["duktape", "stb"].map((name) => ({ name, how: "linked by lld" }))
          : [{ name: "small", how: "linked by GNU ld", linker: "gnu" as const }];

      test.each(runs)("$name, $how", async ({ name, linker, viaAssembly }) => {
        const program = PROGRAMS[name]();
        const expected = await buildAndRun(program, { platform, level: "-O2", backend: "llc" });
        expect(expected).toMatchObject({ status: 0, stdout: expect.stringMatching(/\d/) });
        expect(await buildAndRun(program, { platform, level: "-O2", backend, linker, viaAssembly })).toEqual(
          expected,
        );
      });
    });
  });
}
