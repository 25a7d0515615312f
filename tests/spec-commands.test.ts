/** `init`, `gen --watch`, `explain` and `passes`. */
import { spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { Registry } from "../backend/pipeline.ts";
import { manualOf } from "../generator/explain/manual.ts";
import { opcodeMaps } from "../generator/explain/opcode-map.ts";
import { STARTER } from "./support/c.ts";
import { folderWith, modelOf } from "./support/spec.ts";
import { execute, HOME, ISAFORGE, succeed } from "./support/tools.ts";

const isaforge = (...args: string[]) => succeed([...ISAFORGE, ...args]);

describe("init", () => {
  test("writes a spec whose tests pass and whose schema line leads to the schema", async () => {
    const folder = join(folderWith({}), "my cpu");
    await isaforge("init", folder);
    expect(await isaforge("test", "--target", folder)).toBe("4 of 4 examples pass; 6 of 6 snapshots match\n");
    const schema = /\$schema=(.*)/.exec(readFileSync(join(folder, "cpu.yaml"), "utf8"))![1];
    expect(readFileSync(join(folder, schema))).toEqual(readFileSync(join(HOME, "specs/schema.json")));
  });

  test("writes an extension whose commented example works", async () => {
    const folder = folderWith({});
    await isaforge("init", folder, "--from", "riscv32");
    const path = join(folder, "cpu.yaml");
    writeFileSync(
      path,
      readFileSync(path, "utf8").replace(/# instructions:[^]*/, (text) => text.replace(/^# /gm, "")),
    );
    expect(await isaforge("test", "--update", "--target", folder)).toContain("1 of 1 examples pass");
  });

  test("leaves a folder alone that holds anything, and makes none for an unknown base", async () => {
    const folder = folderWith({ "cpu.yaml": "mine" });
    expect((await execute([...ISAFORGE, "init", folder])).stderr).toContain("is not empty");
    expect(readFileSync(join(folder, "cpu.yaml"), "utf8")).toBe("mine");
    const { stderr } = await execute([...ISAFORGE, "init", join(folder, "new"), "--from", "riscv23"]);
    expect([stderr, existsSync(join(folder, "new"))]).toEqual([
      expect.stringContaining("did you mean 'riscv32'"),
      false,
    ]);
  });
});

test("gen --watch follows a spec and its base through a mistake", async () => {
  const base = folderWith({ "cpu.yaml": STARTER });
  const folder = folderWith({ "more.yaml": `version: 1\nextend: ${JSON.stringify(base)}\n` });
  const child = spawn(ISAFORGE[0], [...ISAFORGE.slice(1), "gen", "--watch", folder]);
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
  const sees = (pattern: RegExp) => vi.waitFor(() => expect(output).toMatch(pattern), { timeout: 30_000 });
  try {
    await sees(/^generated cpu/);
    writeFileSync(join(base, "cpu.yaml"), STARTER.replace("rd = a * b", "rd = a * c"));
    await sees(/cpu\.yaml:\d+:\d+: error/);
    writeFileSync(join(base, "cpu.yaml"), STARTER.replace("  mul: ", "  times: "));
    await sees(/error[^]*generated cpu/);
    expect(readFileSync(join(folder, ".isaforge/cpu/instructions.h"), "utf8")).toContain("isa_times");
  } finally {
    child.kill();
  }
});

describe("explain", () => {
  const explain = (...args: string[]) => isaforge("explain", ...args, "--target", "riscv32");

  test("follows an operation down under the features that are on", async () => {
    expect(await explain("mul.i32")).toMatch(
      /derived mul\.i32\(rs1, rs2\) -> mul .*\[zmmul\] {2}\(base\.yaml:\d+\)/,
    );
    expect(await explain("mul.i32", "--features", "-zmmul")).toMatch(
      /mul\.i32: call __mulsi3[^]*\[zmmul\] off/,
    );
  });

  test("shows the banks", async () =>
    expect(await explain("banks")).toContain("covers GPR, which is listed"));

  test("suggests a topic", async () => {
    await expect(explain("bank")).rejects.toThrow("did you mean 'banks'");
  });

  const shifted = "%s = shl i32 %a, 1\n%r = add i32 %s, %b";
  test.each([
    ["sh1add", "+zba", shifted, ":3:1: selected"],
    ["sh1add", "", shifted, "it needs the features zba"],
    ["sh1add", "+zba", "%s = shl i32 %a, 9\n%r = add i32 %s, %b", "it wants 1 where there is the constant 9"],
    ["sh1add", "+zba", `${shifted}\nstore i32 %s, ptr null`, "the shl.i32 is used elsewhere too"],
    ["xori", "", "%r = xor i32 %a, 5000", "5000 does not fit simm12"],
    ["xor", "", "%r = xor i32 %a, 5", "one that comes first gave xori"],
    ["xor", "", "%r = or i32 %a, %b", "in f: no xor.i32"],
  ])("says of %s, with '%s', in %j: %s", async (name, features, body, reason) => {
    const path = join(
      folderWith({ "f.ll": `define i32 @f(i32 %a, i32 %b) {\n${body}\nret i32 %r\n}\n` }),
      "f.ll",
    );
    expect(await explain(name, "--in", path, "--features", features)).toContain(reason);
  });
});

describe("the manual", () => {
  test("maps RISC-V's custom opcodes as free, and its others as the ISA manual does", () => {
    const { bits, cells } = opcodeMaps(modelOf("riscv32")).find(({ bytes }) => bytes === 4)!;
    expect(bits).toEqual([6, 5, 4, 3, 2, 1, 0]);
    for (const custom of [0b0001011, 0b0101011, 0b1011011, 0b1111011])
      expect(cells[custom]).toEqual({ names: [], used: 0, otherLength: false });
    expect(cells[0b0110111]).toEqual({ names: ["lui"], used: 1, otherLength: false });
    expect(cells[0b1100011].used).toBe(6 / 8);
    expect(cells[0b0000001].otherLength).toBe(true);
  });

  test("has an entry for each instruction, and keeps the spec's words as text", () => {
    const model = modelOf(`${STARTER}features:\n  x: { description: '<script>"&</script>' }\n`);
    const page = manualOf(model);
    expect(page.match(/<article id="is-/g)).toHaveLength(model.instructions.length);
    expect(page).toContain("&#60;script&#62;&#34;&#38;");
    expect(page).not.toContain("<script");
  });
});

test("passes lists the pipeline, without the optional passes at -O0", async () => {
  const names = async (...args: string[]) => (await isaforge("passes", ...args)).match(/^\S+/gm);
  const pipeline = new Registry().pipeline().map(({ pass }) => pass);
  expect(await names()).toEqual(pipeline.map(({ name }) => name));
  expect(await names("-O0")).toEqual(pipeline.flatMap(({ name, level }) => (level === "0" ? name : [])));
});
