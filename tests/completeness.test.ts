import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Diagnostics, UserError } from "../backend/diagnostics.ts";
import { compilerIn, randomProgram, REFERENCE, runText } from "./support/in-process.ts";
import { platformNamed } from "./support/platforms.ts";
import { smallCases } from "./support/programs.ts";
import { generateTarget, modelOf, summarise } from "./support/spec.ts";
import { toIr } from "./support/toolchain.ts";
import { STARTER } from "./support/c.ts";
import { HOME, lacks } from "./support/tools.ts";

const platform = platformNamed("riscv32");
const FLAVOUR = { widths: [1, 8, 8, 16, 16, 24, 32, 32, 32, 64], runtime: true };
const without = (...names: string[]) =>
  `version: 1\nextend: riscv32\nremove: { instructions: [${names.join(", ")}] }\n`;

/** What `gen` says of a spec; empty if it accepts it. */
async function refusalOf(spec: string) {
  const diagnostics = new Diagnostics();
  const target = await generateTarget(spec, diagnostics).catch((error) => {
    if (!(error instanceof UserError)) throw error;
  });
  return { target, messages: target ? [] : summarise(diagnostics) };
}

describe.skipIf(lacks(...platform.tools, ...REFERENCE.tools))("riscv32 without one instruction", () => {
  const base = modelOf("riscv32").instructions.filter(
    ({ encoding, condition }) =>
      encoding && condition.requires.every(({ name }) => name === "m" || name === "zmmul"),
  );
  /** Nothing else in RV32IM can stand in for these. */
  const ESSENTIAL = ["add", "addi", "lw", "sw", "jalr", "lui"];

  test("covers RV32IM", () => expect(base.length).toBeGreaterThanOrEqual(48));

  test.each(base.map(({ name }) => name))(
    "%s: gen refuses, or programs still run correctly",
    async (name) => {
      const { target, messages } = await refusalOf(without(name));
      expect(messages.length > 0).toBe(ESSENTIAL.includes(name));
      if (target === undefined) return expect(messages.join("\n")).toMatch(/compiled code has no way to/);
      const { ir, expected } = await randomProgram(77, 4, FLAVOUR, platform);
      expect(await runText(ir, compilerIn(target), platform, { verify: false })).toEqual(expected);
      for (const { name: program, sources } of smallCases().filter((each) =>
        /^(narrow|variadic|far-frame)/.test(each.name),
      )) {
        const text = readFileSync(await toIr(sources[0], platform, "-O2"));
        expect([program, (await runText(text, compilerIn(target), platform)).status]).toEqual([program, 0]);
      }
    },
  );
});

describe.skipIf(lacks(...platform.tools, ...REFERENCE.tools))("riscv32 without many instructions", () => {
  const SPARE =
    "sub slt sltu xor srl sra or and slti sltiu xori ori andi slli srli srai sll lb lh lbu lhu sh beq bne blt bge bltu bgeu jal mul mulh mulhu div divu rem remu".split(
      " ",
    );
  const subsets = fc.sample(fc.subarray(SPARE, { minLength: 6, maxLength: 16 }), {
    seed: 3,
    numRuns: Number(process.env.SEEDS ?? 6),
  });

  test.each(subsets.map((names) => [names.join(" ")]))(
    "%s: gen refuses, or programs still run correctly",
    async (names) => {
      const { target, messages } = await refusalOf(without(...names.split(" ")));
      if (target === undefined) return expect(messages.join("\n")).toMatch(/compiled code has no way to/);
      const { ir, expected } = await randomProgram(77, 4, FLAVOUR, platform);
      expect(await runText(ir, compilerIn(target), platform, { verify: false })).toEqual(expected);
    },
  );
});

test("without any load, gen names the one that is needed and nothing that follows from it", async () => {
  const { messages } = await refusalOf(without("lb", "lbu", "lh", "lhu", "lw"));
  expect(messages).toEqual([
    `[$abi] with the ABI 'ilp32', compiled code has no way to load a word (add an instruction that does "rd = mem32[rs1 + offset]" on any of the registers, or a pattern that matches it)`,
  ]);
});

test("without any conditional branch, gen asks for one", async () => {
  const { messages } = await refusalOf(without("beq", "bne", "blt", "bge", "bltu", "bgeu"));
  expect(messages).toEqual([
    expect.stringMatching(/no way to branch on a condition .*"if rs1 != rs2 \{ pc = target \}"/),
  ]);
});

test("a float class without its load is incomplete under that feature alone", async () => {
  const { messages } = await refusalOf(without("fld"));
  expect(messages).toEqual([
    expect.stringMatching(/with the ABI 'ilp32d', compiled code has no way to load an f64/),
  ]);
});

test("an instruction that would do but for what else it writes is named", async () => {
  const diagnostics = new Diagnostics();
  const spec = STARTER.replace('"rd = a + b"', '"rd = a + b; sp = sp + 4"');
  await expect(generateTarget(spec, diagnostics)).rejects.toThrow();
  expect(diagnostics.all[0].notes?.[0].text).toBe("'add' would do, but it also writes r15");
});

test("a CPU whose jumps are all short is told so before it compiles anything", async () => {
  const spec = readFileSync(join(HOME, "specs/lc3/lc3.yaml"), "utf8").replace(/^ {2}farJump:.*\n/m, "");
  expect((await refusalOf(spec)).messages).toEqual([expect.stringContaining("jump across a long function")]);
});
