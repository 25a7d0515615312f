import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Project } from "ts-morph";
import { describe, expect, test } from "vitest";
import { runBare, selfChecking } from "./support/bare.ts";
import { compilerIn, REFERENCE } from "./support/in-process.ts";
import { folderWith, generateTarget } from "./support/spec.ts";
import { HOME, lacks } from "./support/tools.ts";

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

  test.each([1, 2, 3, 4])("computes what llc's build does, seed %i", async (seed) => {
    const outcome = await runBare(await selfChecking(seed), spec, compilerIn(tiny), {
      level: seed % 2 ? "2" : "0",
    });
    expect(outcome).toMatchObject({ status: 0, stderr: "" });
  });

  describe("big-endian", async () => {
    const opcodeFirst = readFileSync(join(FOLDER, "tiny.yaml"), "utf8").replace(
      /encoding: "(at|n|to\[16:1\]) (.*?)"/g,
      'encoding: "$2 $1"',
    );
    const big = folderWith({
      "tiny.yaml": `${opcodeFirst.replace(/^(triples|standIn):.*/gm, "")}byteOrder: big\n`,
    });
    const target = compilerIn(await generateTarget(big));

    test.each([11, 12])("computes the same, seed %i", async (seed) => {
      expect(await runBare(await selfChecking(seed, { anyByteOrder: true }), big, target)).toMatchObject({
        status: 0,
      });
    });

    test("keeps the high byte first, however an access is split", async () => {
      const ir = `@bytes = global [9 x i8] c"\\01\\02\\03\\04\\05\\06\\07\\08\\09", align 2
define i16 @main() #0 {
  store volatile i24 u0x0a0b0c, ptr getelementptr (i8, ptr @bytes, i16 2), align 2
  %odd = load volatile i40, ptr getelementptr (i8, ptr @bytes, i16 1), align 1
  %wide = load volatile i64, ptr @bytes, align 2
  %a = icmp ne i40 %odd, u0x020a0b0c06
  %b = icmp ne i64 %wide, u0x01020a0b0c060708
  %wrong = or i1 %a, %b
  %status = zext i1 %wrong to i16
  ret i16 %status
}
`;
      expect(await runBare(ir, big, target)).toMatchObject({ status: 0 });
    });
  });
});
