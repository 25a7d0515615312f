/** IR that C does not lead to, or that comes with debugging information, gives what llc's build gives. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { preambleFor } from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { buildAndRun, programFrom } from "./support/toolchain.ts";
import { HOME, lacks } from "./support/tools.ts";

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
