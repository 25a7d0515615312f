/** Functions far larger than people write. How their cost grows is for the benchmark to show. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { withFolder } from "./support/cache.ts";
import { compileText, shipped } from "./support/in-process.ts";
import { LARGE_SHAPES } from "./support/large-ir.ts";
import { platformNamed } from "./support/platforms.ts";
import { PROGRAMS } from "./support/programs.ts";
import { buildAndRun, emulate, toIr } from "./support/toolchain.ts";
import { execute, ISAFORGE, lacks, succeed } from "./support/tools.ts";

test.each([
  ["branches in a row", "riscv64"],
  ["nested loops", "x86-64"],
  ["a switch whose cases fall through", "mips32"],
])("100,000 blocks do not overflow the stack: %s, for %s", (shape, target) =>
  withFolder(async (folder) => {
    const [input, output] = [join(folder, "in.ll"), join(folder, "out.o")];
    writeFileSync(input, LARGE_SHAPES[shape](100_000));
    const command = [...ISAFORGE, "compile", input, "--target", target, "-o", output];
    expect(await execute(command, { seconds: 120 })).toMatchObject({ status: 0, stderr: "" });
    expect(readFileSync(output).length).toBeGreaterThan(400_000);
  }),
);

describe("an allocator that has spent its budget", () => {
  const passOptions = ["allocate.effort=0"];

  test.each(Object.keys(LARGE_SHAPES))("satisfies the checker on %s", async (shape) => {
    const target = await shipped("x86-64");
    expect(compileText(LARGE_SHAPES[shape](300), target, { passOptions }).length).toBeGreaterThan(1000);
  });

  const platform = platformNamed("x86-64");
  test.skipIf(lacks(...platform.tools, "stb"))("makes other code, which prints what llc's build prints", () =>
    withFolder(async (folder) => {
      const program = PROGRAMS.stb();
      const ir = readFileSync(await toIr(program.sources[0], platform, "-O2", program.flags));
      const target = await shipped(platform.target);
      const object = compileText(ir, target, { passOptions });
      expect(object.length).toBeGreaterThan(compileText(ir, target, { verify: false }).length);
      writeFileSync(join(folder, "stb.o"), object);
      await succeed([
        ...(await platform.linkCommand([join(folder, "stb.o")], "lld")),
        "-o",
        join(folder, "stb"),
      ]);
      expect(await emulate(platform, [join(folder, "stb")], program)).toEqual(
        await buildAndRun(program, { platform, level: "-O2", backend: "llc" }),
      );
    }),
  );
});
