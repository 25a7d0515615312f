/** Runs one program as llc builds it and as we do, from the same IR. */
import { readFileSync } from "node:fs";
import { versionOf } from "../support/cache.ts";
import { platformNamed } from "../support/platforms.ts";
import { toIr, withoutHome, type Build, type Program } from "../support/toolchain.ts";
import { tool, type Outcome } from "../support/tools.ts";
import { attempt, remembered } from "./run.ts";

/** A word at an odd place in a variable, said to be aligned. Csmith does this through pointers into packed structures. */
const MISALIGNED = /ptr getelementptr [a-z ]*\(i8, ptr @[\w.]+, i16 \d*[13579]\), align 2/;

export type Verdict =
  /** `excused`: it does not build or pass with LLVM either. `refused`: it needs `ppc_fp128`, more memory, or addresses of bytes. */
  | { readonly kind: "passed" | "excused" | "refused" }
  | { readonly kind: "failed"; readonly reason: string; readonly ir: string };

const SILENCE: Outcome = { status: 0, stdout: "", stderr: "" };
/** A tenth of Csmith's programs never end. This build finds that out once for all the others. */
const QUICKEST: Build = { platform: platformNamed("x86-64"), level: "-O2", backend: "llc" };

export async function compare(program: Program, build: Build): Promise<Verdict> {
  // Where the right output is known, llc is needed only to excuse a failure.
  const known = program.checksItself ? SILENCE : await referenceOutcome(program, QUICKEST);
  if (known.status !== 0) return { kind: "excused" };
  if (agree(await attempt(program, build), known)) return { kind: "passed" };
  const expected = await referenceOutcome(program, build);
  if (expected.status !== 0) return { kind: "excused" };
  // Slower code is not wrong code.
  const patience = build.platform.standIn ? 30 : 3;
  const found = await attempt({ ...program, seconds: patience * (program.seconds ?? 20) }, build);
  if (agree(found, expected)) return { kind: "passed" };
  // llc miscompiles some programs for the MSP430, which shows when its builds at two levels disagree.
  const other = { ...build, level: build.level === "-O2" ? "-O0" : "-O2" } as const;
  if (build.platform.simulated && agree(found, await referenceOutcome(program, other)))
    return { kind: "excused" };
  const ir = await toIr(program.sources[0], build.platform, build.level, program.flags);
  if (
    /ppc_fp128 are not supported|overflows the region|function is too long|where addresses name words/.test(
      found.stderr,
    )
  )
    return { kind: "refused" };
  if (found.status !== "unbuilt") {
    if (build.platform.standIn && MISALIGNED.test(readFileSync(ir, "utf8"))) return { kind: "refused" };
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

function agree(found: Outcome, expected: Outcome): boolean {
  const withoutAddresses = ({ stdout }: Outcome): string => stdout.replace(/\b0x[\da-f]{4,}/g, "0x");
  return (
    found.status === 0 && expected.status === 0 && withoutAddresses(found) === withoutAddresses(expected)
  );
}

function referenceOutcome(program: Program, { platform: own, level }: Build): Promise<Outcome> {
  const platform = own.standIn ?? own;
  const sources = program.sources.map((source) => readFileSync(source));
  const key = [
    versionOf(tool("llc")),
    ...platform.clangFlags().map(withoutHome),
    level,
    JSON.stringify(program),
    ...sources,
  ];
  return remembered(program.name, key, () => attempt(program, { platform, level, backend: "llc" }));
}
