import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "ts-morph";
import { describe, expect, test } from "vitest";
import { compilerIn, compileText, randomProgram, REFERENCE } from "./support/in-process.ts";
import { checkingMain } from "./support/random-ir.ts";
import { folderWith, generateTarget } from "./support/spec.ts";
import { execute, HOME, ISAFORGE, lacks, succeed } from "./support/tools.ts";

const FOLDER = join(HOME, "snapshots/tiny");
const tiny = await generateTarget(FOLDER);
const sources = [...tiny.files].filter(([name]) => name.endsWith(".ts"));

test.each(sources)("the generated %s is as reviewed", async (name, text) => {
  await expect(text).toMatchFileSnapshot(join(FOLDER, "source", `${name}.txt`));
});

test("generation is deterministic", async () => {
  expect((await generateTarget(FOLDER)).files).toEqual(tiny.files);
});

describe("generated builders", () => {
  const project = new Project({
    tsConfigFilePath: join(HOME, "tsconfig.json"),
    skipAddingFilesFromTsConfig: true,
  });
  const errorsIn = (call: string) => {
    const text = `import type { Emitter } from "isaforge/target";
import * as build from "./builders.ts";
import { physical as r, type Simm12 } from "./registers.ts";
export const use = (to: Emitter, offset: Simm12) => build.${call};`;
    const file = project.createSourceFile(join(HOME, "generated/riscv32/use.ts"), text, { overwrite: true });
    return file.getPreEmitDiagnostics().map((diagnostic) => diagnostic.getCode());
  };
  const [WRONG_TYPE, WRONG_COUNT] = [2345, 2554];

  test.each([
    ["add(to, r.x1, r.x2, r.x3)", []],
    ["flw(to, r.f1, r.x2, offset)", []],
    ["add(to, r.x1, r.x2, r.f3)", [WRONG_TYPE]],
    ["flw(to, r.x1, r.x2, offset)", [WRONG_TYPE]],
    ["addi(to, r.x1, r.x2, r.x3)", [WRONG_TYPE]],
    ["slli(to, r.x1, r.x2, offset)", [WRONG_TYPE]],
    ["add(to, r.x1, r.x2)", [WRONG_COUNT]],
  ])("%s has the type errors %j", (call, codes) => expect(errorsIn(call)).toEqual(codes));
});

describe.skipIf(lacks(...REFERENCE.tools))("a two-address CPU with 16 bits and five registers", () => {
  const spec = folderWith({ "tiny.yaml": readFileSync(join(FOLDER, "tiny.yaml")) });
  const START = ".globl _start\n_start: li sp, -16\nli r0, main\ncall r0\nli r1, -2\nst r0, 0(r1)\n";

  test.each([1, 2, 3, 4])("computes what llc's build does, seed %i", async (seed) => {
    const { functions, expected } = await randomProgram(
      seed,
      1,
      { widths: [1, 5, 8, 16, 16, 16, 24, 32], runtime: false },
      REFERENCE,
    );
    const ir = `${functions}${checkingMain(expected.stdout.trim().split("\n"))}attributes #0 = { nounwind }\n`;
    const work = folderWith({ "start.s": START });
    const [start, object, program] = ["start.o", "main.o", "program"].map((name) => join(work, name));
    writeFileSync(object, compileText(ir, compilerIn(tiny)));
    await succeed([...ISAFORGE, "as", join(work, "start.s"), "-o", start, "--target", spec]);
    await succeed([...ISAFORGE, "link", start, object, "-o", program, "--target", spec]);
    expect(await execute([...ISAFORGE, "run", program, "--target", spec])).toMatchObject({
      status: 0,
      stderr: "",
    });
  });
});
