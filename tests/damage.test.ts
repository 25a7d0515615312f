/** Each parser answers damaged input with a result or a located error, and never with a crash or a hang. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compile } from "../backend/compile.ts";
import { Diagnostics } from "../backend/diagnostics.ts";
import { ElfFile } from "../backend/object/elf-reader.ts";
import { Registry } from "../backend/pipeline.ts";
import { loadModel } from "../generator/model/load.ts";
import { Sampler } from "../generator/semantics/samples.ts";
import { assembled, loadedContents } from "./support/assembly.ts";
import { accepts, damagedText } from "./support/damage.ts";
import { compileText, shipped } from "./support/in-process.ts";
import { folderWith } from "./support/spec.ts";
import { HOME } from "./support/tools.ts";

/** `SEEDS=50 npx vitest run tests/damage` tries fifty times as many. */
const SCALE = Number(process.env.SEEDS ?? 1);

const read = (path: string) => readFileSync(join(HOME, path), "latin1");
const PROGRAMS = readdirSync(join(HOME, "tests/passes"))
  .filter((name) => name.endsWith(".ll"))
  .map((name) => read(`tests/passes/${name}`).replace(/^(target|;).*/gm, ""));

/** Damage that is always refused, or never, has not got far. */
async function survive(seed: string, rounds: number, damage: (sampler: Sampler) => string, use) {
  const sampler = new Sampler(seed);
  let accepted = 0;
  for (let round = 0; round < rounds * SCALE; round++) {
    const text = damage(sampler);
    await accepts(() => use(Buffer.from(text, "latin1"))).then(
      (yes) => (accepted += Number(yes)),
      (cause) => Promise.reject(new Error(`on this input:\n${text}`, { cause })),
    );
  }
  expect(accepted / (rounds * SCALE)).toBeGreaterThan(0.03);
  expect(accepted / (rounds * SCALE)).toBeLessThan(0.7);
}

describe.each(["riscv64", "x86-64", "mips32", "msp430"])("%s", async (name) => {
  const target = await shipped(name);
  const passes = new Registry().pipeline(target.compiler.passes).map(({ pass }) => pass.name);
  const written = (sampler, options) =>
    Buffer.from(compileText(sampler.pick(PROGRAMS), target, options)).toString();

  test("LLVM IR, through every pass", () =>
    survive(
      name,
      250,
      (sampler) => damagedText(sampler.pick(PROGRAMS), sampler),
      (text) => compileText(text, target),
    ));

  test("machine IR, from any pass on", () =>
    survive(
      name,
      150,
      (sampler) => {
        const [ir, machineIr] = written(sampler, { stopAfter: sampler.pick(passes) }).split(/^(?=--- )/m);
        return ir + damagedText(machineIr, sampler);
      },
      (text) => compile({ path: "test.mir", text }, target.compiler, target.machineCode),
    ));

  test("assembly", () =>
    survive(
      name,
      150,
      (sampler) => damagedText(written(sampler, { assembly: true }), sampler),
      (text) => assembled(target.machineCode, text),
    ));
});

describe.each(["snapshots/tiny/tiny.yaml", "specs/lc3/lc3.yaml"])("%s", (path) => {
  const spec = read(path).replace(/^ *#.*\n/gm, "");
  const folder = folderWith({});
  const load = (text) => {
    writeFileSync(join(folder, "cpu.yaml"), text);
    loadModel(folder, new Diagnostics());
  };

  test("anywhere", () => survive(path, 60, (sampler) => damagedText(spec, sampler), load));

  test("in its expressions", () => {
    const expressions = [...spec.matchAll(/(?<=(?:does|match|emit|value): ")[^"]+/g)];
    const damage = (sampler) => {
      const { 0: text, index } = sampler.pick(expressions);
      const [damaged] = damagedText(`${text}\n${sampler.pick(expressions)[0]}`, sampler).split("\n");
      return spec.slice(0, index) + damaged + spec.slice(index + text.length);
    };
    return survive(path, 100, damage, load);
  });
});

describe("a use that its definition does not dominate", async () => {
  const target = await shipped("riscv32");
  const diamond = (left, right, join) => `define i32 @f(i1 %c, i32 %x) {
  br i1 %c, label %left, label %right
left:
  ${left}
  br label %join
right:
  ${right}
  br label %join
join:
  ${join}
  ret i32 %r
}`;
  const DEFINITION = "%y = add i32 %x, 1";

  test.each([
    ["after a join", 10, diamond(DEFINITION, "", "%r = add i32 %y, 1")],
    [
      "in a sibling",
      7,
      diamond(DEFINITION, "%z = add i32 %y, 1", "%r = phi i32 [ 0, %left ], [ %z, %right ]"),
    ],
    ["in a phi", 10, diamond(DEFINITION, "", "%r = phi i32 [ %y, %left ], [ %y, %right ]")],
    ["earlier in its block", 10, diamond("", "", `%r = add i32 %y, 1\n${DEFINITION}`)],
    ["in the definition itself", 10, diamond("", "", "%r = add i32 %r, 1")],
    [
      "of what unreachable code defines",
      12,
      diamond("", "", `br label %end\ndead: ${DEFINITION} unreachable\nend: %r = add i32 %y, 1`),
    ],
  ])("is refused %s", (_, line, ir) => {
    expect(() => compileText(ir, target)).toThrow(
      new RegExp(`test.ll:${line}:\\d+: error: .* does not dominate`),
    );
  });

  test("is allowed in unreachable code", () => {
    const ir = diamond(DEFINITION, "", "ret i32 0\ndead: %r = add i32 %r, %y");
    expect(compileText(ir, target).length).toBeGreaterThan(0);
  });
});

test.each(["msp430", "lc3"])(
  "on %s, a symbol named like a register stays a symbol in assembly",
  async (name) => {
    const target = await shipped(name);
    const ir = "@r5 = global i16 1\ndefine ptr @R1() { ret ptr @r5 }";
    const direct = new ElfFile(compileText(ir, target), "test.o");
    const viaText = assembled(target.machineCode, compileText(ir, target, { assembly: true }));
    expect(loadedContents(viaText)).toEqual(loadedContents(direct));
  },
);
