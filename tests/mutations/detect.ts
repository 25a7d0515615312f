/** The checks that a spec's author has, snapshots aside, in the order of their cost. */
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { Diagnostics, UserError } from "../../backend/diagnostics.ts";
import type { ElfFile } from "../../backend/object/elf-reader.ts";
import { Formulas, type Claim } from "../../generator/claims/claim.ts";
import { generateFiles } from "../../generator/generate.ts";
import { expressionsOf, showEffect, transform, type Expression } from "../../generator/language/tree.ts";
import { loadModel } from "../../generator/model/load.ts";
import type { Model } from "../../generator/model/model.ts";
import { checkExamples } from "../../oracle/examples.ts";
import { verifyClaims, verifyModel, type Verdicts } from "../../oracle/prover/verify.ts";
import type { SimulatedTarget } from "../../oracle/simulator/cpu.ts";
import { generateTests } from "../../oracle/testgen/testgen.ts";

import { withFolder } from "../support/cache.ts";
import {
  executableFrom,
  failuresUnderQemu,
  featuresOf,
  QEMU_FEATURES,
  qemuFaults,
  targetFrom,
} from "../support/simulation.ts";
import { execute, HOME, succeed } from "../support/tools.ts";

export interface Generated {
  readonly model: Model;
  readonly target: SimulatedTarget;
  readonly files: ReadonlyMap<string, string>;
}

export async function generated(spec: string): Promise<Generated> {
  const diagnostics = new Diagnostics();
  const model = loadModel(spec, diagnostics);
  const files = await generateFiles(model, diagnostics);
  const load = <T>(entry: string): T => {
    const module = { exports: {} };
    new Function("module", files.get(`${entry}.cjs`) ?? "")(module);
    return module.exports as T;
  };
  return { model, target: targetFrom(load), files };
}

/** The name of the first check that finds something wrong with `spec`, which is `original` with a slip; or else what it generates. */
export async function detect(
  spec: string,
  original: Generated | undefined,
  verdicts: Verdicts,
): Promise<string | Generated> {
  let check = "gen";
  try {
    const mutant = await generated(spec);
    const { model, target } = mutant;
    const diagnostics = new Diagnostics();
    check = "test";
    checkExamples(model.examples, target, diagnostics);
    diagnostics.throwIfFailed();

    // Only to save time, the programs of instructions that the slip left alone are not made.
    const [before, after] = [original && descriptionsOf(original), descriptionsOf(mutant)];
    const changed = [...after.keys()].filter((name) => after.get(name) !== before?.get(name));
    const except = await qemuFaults(model.name);
    const wanted = (name: string): boolean => changed.includes(name) && !except.includes(name);
    const features = featuresOf(target, QEMU_FEATURES);
    check = "testgen under QEMU";
    const programs = [
      ...generateTests(model, target, { features, seed: 1, cases: 50, sequences: 0, wanted }).programs,
    ];
    const executables = programs.map(([name, text]): [string, ElfFile] => [
      name,
      executableFrom(target, features, text),
    ]);
    if ((await failuresUnderQemu(model.name, executables)).length > 0) return check;
    check = "verify";
    await verifyModel(model, { milliseconds: 1000, verdicts }, diagnostics);
    diagnostics.throwIfFailed();
    return mutant;
  } catch (error) {
    if (error instanceof UserError) return check;
    throw error;
  }
}

/** For each instruction and short form, all that its test program depends on. */
function descriptionsOf({ model, target }: Generated): Map<string, string> {
  const { forms } = target.machineCode;
  const text = (value: unknown): string =>
    JSON.stringify(value, (_, part) =>
      typeof part === "function" || typeof part === "bigint" ? `${part}` : part,
    );
  const meaningOf = (name: string): string => {
    const instruction =
      model.instructions.find((each) => each.name === name) ??
      model.shortForms.find((each) => each.name === name)?.meanings[0].instruction;
    return `${instruction?.effects?.map(showEffect)}`;
  };
  return new Map(
    forms.filter(({ bytes }) => bytes > 0).map((form) => [form.name, text(form) + meaningOf(form.name)]),
  );
}

/** Whether a mutant has the original's assembler and decoder, and meanings that the prover finds the same. */
export async function isEquivalent(mutant: Generated, original: Generated): Promise<boolean> {
  const code = ({ files }: Generated): string =>
    `${files.get("assembler.cjs")}${files.get("decoder.cjs")}`.replace(/^\s*\/\/.*\n/gm, "");
  if (code(mutant) !== code(original)) return false;
  const claims: Claim[] = [];
  for (const { id, name, span, effects = [] } of mutant.model.instructions) {
    const known = original.model.instructions[id].effects ?? [];
    if (`${effects.map(showEffect)}` === `${known.map(showEffect)}`) continue;
    const outline = (all: typeof effects): string =>
      `${all.map((each) => [each.kind, "target" in each && "name" in each.target && each.target.name, expressionsOf(each).map(({ type }) => type)])}`;
    if (outline(effects) !== outline(known)) return false;
    const formulas = new Formulas(span);
    const bound = (root: Expression): Expression =>
      transform(root, (node) =>
        ["variable", "register", "pc", "next"].includes(node.kind)
          ? formulas.unknown("name" in node ? node.name : node.kind, node.type)
          : node,
      );
    const [found, expected] = [effects, known].map((all) => all.flatMap(expressionsOf).map(bound));
    const checks = found.map((node, index) => ({ what: name, found: node, expected: [expected[index]] }));
    claims.push({
      origin: "derived",
      span,
      text: name,
      usesFloats: false,
      unknowns: [...formulas.unknowns.values()],
      given: [],
      checks,
      unfinished: undefined,
    });
  }
  const results = await verifyClaims(
    claims,
    mutant.model,
    { milliseconds: 5000, verdicts: new Map() },
    new Diagnostics(),
  );
  return results.every(({ status }) => status === "proved" || status === "tested");
}

/** The suites of the assembler, disassembler and linker, which mostly compare them with LLVM's. */
const SUITES = [
  "tests/encodings.test.ts",
  "tests/reach.test.ts",
  "tests/machine-code.test.ts",
  "backend/assembler",
  "backend/linker",
  "backend/object",
];

/** Whether those suites fail in a copy of the project that has `folder` as its RISC-V spec. */
export function failsMachineCodeTests(folder: string): Promise<boolean> {
  return withFolder(async (cwd) => {
    for (const part of [
      "backend",
      "cli",
      "dist",
      "generator",
      "oracle",
      "scripts",
      "specs",
      "tests",
      "package.json",
      "tsconfig.json",
      "vitest.config.ts",
    ]) {
      cpSync(join(HOME, part), join(cwd, part), { recursive: true });
    }
    for (const part of ["node_modules", ".cache"]) symlinkSync(join(HOME, part), join(cwd, part));
    cpSync(folder, join(cwd, "specs/riscv"), { recursive: true });
    await succeed([process.execPath, "dist/isaforge.cjs", "gen"], { cwd });
    return (
      (await execute(["npx", "vitest", "run", "--bail=1", ...SUITES], { cwd, seconds: 900 })).status !== 0
    );
  });
}
