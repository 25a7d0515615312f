/** A random CPU is either refused by `gen`, at a place in its spec, or runs random programs as llc's build does. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Diagnostics, UserError } from "../backend/diagnostics.ts";
import { cc } from "../cli/cc.ts";
import { compileFile } from "../cli/compile.ts";
import { gen } from "../cli/gen.ts";
import { loadProgram } from "../cli/run.ts";
import { selfChecking } from "./support/bare.ts";
import { REFERENCE } from "./support/in-process.ts";
import { randomCpu } from "./support/random-spec.ts";
import { folderWith } from "./support/spec.ts";
import { lacks, tool } from "./support/tools.ts";

const MAX_STEPS = 2e8;

async function outcomeOn(seed: number): Promise<string> {
  const { spec, word } = randomCpu(seed);
  const target = folderWith({ "cpu.yaml": spec });
  const diagnostics = new Diagnostics();
  try {
    await gen([target], diagnostics);
  } catch (error) {
    if (error instanceof UserError && error.diagnostics.every(({ span }) => span)) return "refused";
    throw error;
  }
  const [source, object, output] = ["in.ll", "in.o", "program"].map((name) => join(target, name));
  const flavour = {
    anyByteOrder: true,
    ...(word > 16 && { runtime: true, widths: [1, 5, 8, 16, 24, 32, 32, 40, 64] }),
  };
  writeFileSync(source, `${await selfChecking(seed, flavour)}attributes #0 = { nounwind }\n`);
  for (const level of ["2", word > 16 ? "0" : "s"] as const) {
    writeFileSync(object, await compileFile(source, { target, level, verify: true }, diagnostics));
    const files = await cc([object], { target, output, clang: tool("clang") }, diagnostics);
    writeFileSync(output, files.get(output));
    const machine = await loadProgram(output, { target }, diagnostics);
    expect(machine.run(MAX_STEPS)).toEqual({ reason: "exit", status: 0 });
  }
  return "runs";
}

describe.skipIf(lacks(...REFERENCE.tools))("a random CPU", () => {
  test.each([
    [3, "with two-address adds alone, which must form the addresses of stack objects", "runs"],
    [13, "that cannot store a byte, and so writes words to its ports", "runs"],
    [7, "whose only copies are in place", "refused"],
    [16, "that cannot branch on order", "refused"],
  ])("%i, %s", async (seed, _, outcome) => expect(await outcomeOn(seed)).toBe(outcome));

  /** `SEEDS=50 npx vitest run tests/random-specs` tries more. */
  test.each(Array.from({ length: 4 * Number(process.env.SEEDS ?? 1) }, (_, index) => 101 + index))(
    "%i",
    outcomeOn,
  );
});
