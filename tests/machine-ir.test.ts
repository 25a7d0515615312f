import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile } from "../backend/compile.ts";
import { Registry } from "../backend/pipeline.ts";
import { shipped } from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { toIr } from "./support/toolchain.ts";
import { HOME, lacks } from "./support/tools.ts";

const SOURCES = [
  "features/control-flow.c",
  "features/inline-assembly.c",
  "programs/floats.c",
  "cases/variadic-mix.c",
];

async function compilerFor(name: string) {
  const { compiler, machineCode } = await shipped(name);
  const run = (path: string, text: string | Uint8Array, options = {}) =>
    Buffer.from(compile({ path, text: Buffer.from(text) }, compiler, machineCode, options));
  return { run, passes: new Registry().pipeline(compiler.passes).map(({ pass }) => pass.name) };
}

describe.each(["riscv64", "mips32", "ppc32"].map(platformNamed))("$name", (platform) => {
  const sources = platform.name === "riscv64" ? SOURCES : ["features/atomics.c", "programs/floats.c"];

  test.skipIf(lacks("clang", ...platform.tools)).each(sources)(
    "stopping after any pass of %s and starting again gives the same object",
    async (source) => {
      const { run, passes } = await compilerFor(platform.target);
      const ir = readFileSync(await toIr(join(HOME, "tests", source), platform, "-O2"));
      const whole = run("in.ll", ir);
      const differing = ["read", ...passes].filter(
        (pass) => !run("in.mir", run("in.ll", ir, { stopAfter: pass }), { startAfter: pass }).equals(whole),
      );
      expect(differing).toEqual([]);
    },
  );
});

describe("machine IR written by hand", async () => {
  const { run } = await compilerFor("riscv32");
  const file = (body: string, after = "select") =>
    `declare void @f2()\ndefine void @f() { unreachable }\n--- machine IR after ${after}\nfunction @f\n${body}\n`;
  const BODY =
    "b0:\n  ; a comment\n  %0 = #copy.i32 $a1\n  %1 = addi %0, 7\n  $a0 = #copy.i32 %1\n  #return.i32 $a0";

  test("goes on from the pass that it names, however it was saved", () => {
    const assembly = run("f.mir", file(BODY), { assembly: true }).toString();
    expect(assembly).toMatch(/addi\s+a0, a1, 7\s+ret/);
    const saved = `\ufeff${file(BODY).replaceAll("\n", "\r\n").replaceAll("  ", "\t")}`;
    expect(run("f.mir", saved, { assembly: true }).toString()).toBe(assembly);
  });

  test.each([
    ["b0:\n  %1 = adi %0, 7", /f.mir:6:3: error: unknown instruction 'adi'[^]*did you mean/],
    ["b0:\n  %1 = addi %0", /'addi' has 1 results and 2 inputs/],
    ["b0:\n  %1 = addi %0, 1", /6:3: error: this uses a value that is not defined/],
    ["b0:\n  #jump b4", /this uses a block that is not defined/],
    ["b0:\n  %1 = addi $a99, 1", /unknown register/],
    ["b0:\n  %1:GRP = addi $a0, 1", /unknown class/],
    ["b0:\n  %1 = addi slot0, 1", /slot0 is not declared/],
    ["b0:\n  %1 = addi $a0, 1 [tall]", /did you mean 'tail'/],
    ["b0:\n  %99999999999 = addi $a0, 1", /too large/],
    ["b1:\n  #return.i32", /starts with the block b0/],
    ["  frame sise = 4", /did you mean 'size'/],
    ["b0:\n  %0 = addi $a0, 1", /does not end in a jump or a return/],
    ["b0:\n  $a0 = #fadd.f64 $a0, $a1\n  #return.i32", /cannot take the machine IR of @f/],
  ])("refuses %j", (body, message) => expect(() => run("f.mir", file(body))).toThrow(message));
});
