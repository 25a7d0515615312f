/** Runs IR on a variant of the tiny CPU, through our own assembler, linker and simulator. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CompileOptions } from "../../backend/compile.ts";
import { compileText, randomProgram, REFERENCE, type Compiler } from "./in-process.ts";
import { checkingMain, type Flavour } from "./random-ir.ts";
import { folderWith } from "./spec.ts";
import { execute, ISAFORGE, succeed, type Outcome } from "./tools.ts";

const START = ".globl _start\n_start: li sp, -16\nli r0, main\ncall r0\nli r1, -2\nst r0, 0(r1)\n";

export async function runBare(
  ir: string,
  spec: string,
  target: Compiler,
  options?: CompileOptions,
): Promise<Outcome> {
  const work = folderWith({ "start.s": START });
  const [start, object, program] = ["start.o", "main.o", "program"].map((name) => join(work, name));
  writeFileSync(object, compileText(`${ir}attributes #0 = { nounwind }\n`, target, options));
  await succeed([...ISAFORGE, "as", join(work, "start.s"), "-o", start, "--target", spec]);
  await succeed([...ISAFORGE, "link", start, object, "-o", program, "--target", spec]);
  return execute([...ISAFORGE, "run", program, "--target", spec]);
}

/** A random function, and a `main` that returns 0 if it computes what llc's build of it does. */
export async function selfChecking(seed: number, flavour: Partial<Flavour> = {}): Promise<string> {
  const widths = [1, 5, 8, 16, 16, 16, 24, 32];
  const { functions, expected } = await randomProgram(
    seed,
    1,
    { widths, runtime: false, ...flavour },
    REFERENCE,
  );
  return functions + checkingMain(expected.stdout.trim().split("\n"));
}
