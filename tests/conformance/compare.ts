/** Runs one program as llc builds it and as we do, from the same IR. */
import { readFileSync, writeFileSync } from "node:fs";
import { cached, versionOf } from "../support/cache.ts";
import { buildAndRun, toIr, type Build, type Program } from "../support/toolchain.ts";
import { CommandFailure, tool, type Outcome } from "../support/tools.ts";

export type Verdict =
  /** `excused`: it does not build or pass with LLVM either. `refused`: it needs `ppc_fp128`. */
  | { readonly kind: "passed" | "excused" | "refused" }
  | { readonly kind: "failed"; readonly reason: string; readonly ir: string };

export async function compare(program: Program, build: Build): Promise<Verdict> {
  // A program that checks itself needs llc only to excuse a failure.
  const early = program.checksItself ? await attempt(program, build) : undefined;
  if (early?.status === 0 && early.stdout === "") return { kind: "passed" };
  const expected = await referenceOutcome(program, build);
  if (expected.status !== 0) return { kind: "excused" };
  // Slower code is not wrong code.
  const found = await attempt({ ...program, seconds: 3 * (program.seconds ?? 20) }, build);
  if (found.status === 0 && withoutAddresses(found) === withoutAddresses(expected)) return { kind: "passed" };
  const ir = await toIr(program.sources[0], build.platform, build.level, program.flags);
  if (found.stderr.includes("ppc_fp128 are not supported")) return { kind: "refused" };
  if (found.status !== "unbuilt") {
    return {
      kind: "failed",
      reason: found.status === 0 ? "wrong output" : `ran and ended with ${found.status}`,
      ir,
    };
  }
  const lines = found.stderr.trim().split("\n");
  const reason = lines.find((line) => /^\S*(error|Error)\b|: error: /.test(line)) ?? lines[0];
  return { kind: "failed", reason: reason.replace(ir, "").slice(0, 200), ir };
}

function withoutAddresses({ stdout }: Outcome): string {
  return stdout.replace(/\b0x[\da-f]{8,}/g, "0x");
}

async function attempt(program: Program, build: Build): Promise<Outcome> {
  try {
    return await buildAndRun(program, build);
  } catch (error) {
    if (!(error instanceof CommandFailure)) throw error;
    return {
      status: "unbuilt",
      stdout: "",
      stderr: error.outcome.stderr || `the build ended with ${error.outcome.status}`,
    };
  }
}

async function referenceOutcome(program: Program, { platform, level }: Build): Promise<Outcome> {
  const sources = program.sources.map((source) => readFileSync(source));
  const key = [versionOf(tool("llc")), ...platform.clangFlags(), level, JSON.stringify(program), ...sources];
  const path = await cached(`${program.name}.json`, key, async (output) => {
    writeFileSync(output, JSON.stringify(await attempt(program, { platform, level, backend: "llc" })));
  });
  return JSON.parse(readFileSync(path, "utf8"));
}
