/** `isaforge verify` */
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Command } from "commander";
import { Diagnostics, formatDiagnostic } from "../backend/diagnostics.ts";
import { writeOutput } from "../backend/files.ts";
import { cite } from "../generator/emit/module.ts";
import { buildId, outputFolder } from "../generator/manifest.ts";
import { loadModel } from "../generator/model/load.ts";
import { callsOf, verifyCalls, type CallResult } from "../oracle/prover/calls.ts";
import {
  verifyModel,
  type Result,
  type Status,
  type Verdicts,
  type VerifyOptions,
} from "../oracle/prover/verify.ts";
import { parseCount, requireTarget, withTarget, type TargetOptions } from "./options.ts";
import { runnerFor } from "./runner.ts";

export interface ProofOptions extends Pick<VerifyOptions, "onProgress"> {
  /** How many seconds the solver may take over one rule. */
  readonly timeout?: number;
  /** False to ignore what earlier runs found. */
  readonly cache?: boolean;
}

const TIMEOUT = 2;
const STATUSES: readonly Status[] = ["proved", "tested", "unchecked", "wrong"];

export function register(program: Command): void {
  withTarget(program.command("verify"))
    .description("prove a target's selection rules against the meanings of its instructions")
    .option("--timeout <seconds>", "how long the solver may take over one rule", parseCount, TIMEOUT)
    .option("--no-cache", "prove everything afresh")
    .action(async (options: TargetOptions & ProofOptions) => {
      const diagnostics = new Diagnostics();
      const results = await verifyTarget(
        requireTarget(options),
        { ...options, onProgress: progressPrinter() },
        diagnostics,
      );
      for (const diagnostic of diagnostics.all) console.error(formatDiagnostic(diagnostic));
      console.log(summarise(results).join("\n"));
      if (diagnostics.failed) process.exitCode = 1;
    });
}

/** Throws if the spec cannot be read. Wrong rules and runtime calls are errors in `diagnostics`. */
export async function verifyTarget(
  spec: string,
  { timeout = TIMEOUT, cache = true, onProgress }: ProofOptions,
  diagnostics: Diagnostics,
): Promise<(Result | CallResult)[]> {
  const model = loadModel(spec, diagnostics);
  const path = join(outputFolder(model.name, model.folders), "verdicts.json");
  const verdicts = cache ? readVerdicts(path) : new Map();
  const known = verdicts.size;
  const results = await verifyModel(
    model,
    { milliseconds: Math.max(1, 1000 * timeout), verdicts, onProgress },
    diagnostics,
  );
  const calls = await verifyCalls(callsOf(model), model, () => runnerFor(spec), verdicts, diagnostics);
  try {
    mkdirSync(dirname(path), { recursive: true });
    if (verdicts.size > known)
      writeOutput(path, JSON.stringify({ build: buildId(), verdicts: [...verdicts] }));
  } catch {
    diagnostics.warning(undefined, `cannot write ${path}, so the next run will prove everything again`);
  }
  return [...results, ...calls];
}

/** Verdicts count only if this very build of the prover reached them. */
function readVerdicts(path: string): Verdicts {
  try {
    const { build, verdicts } = JSON.parse(readFileSync(path, "utf8"));
    return new Map(build === buildId() ? verdicts : []);
  } catch {
    return new Map();
  }
}

function progressPrinter(): VerifyOptions["onProgress"] {
  const { stderr } = process;
  const interval = stderr.isTTY ? 100 : 5000;
  let last = performance.now();
  return (done, total) => {
    if (done === total && stderr.isTTY) stderr.write("\r\x1b[K");
    if (done === total || performance.now() - last < interval) return;
    last = performance.now();
    stderr.write(stderr.isTTY ? `\r${done} of ${total} rules` : `${done} of ${total} rules\n`);
  };
}

/** The rules that were only tested, then the counts for each kind of rule and for calls, then the total. */
export function summarise(results: readonly (Result | CallResult)[]): string[] {
  const rules = results.filter(({ origin }) => origin !== "call");
  const calls = results.filter(({ origin }) => origin === "call");
  const counts = (group: typeof results): string => {
    const parts = STATUSES.map(
      (status) => [group.filter((result) => result.status === status).length, status] as const,
    );
    return parts
      .filter(
        ([count, status]) =>
          count > 0 ||
          status === (group === calls ? "tested" : "proved") ||
          (group === results && status === "wrong"),
      )
      .map((part) => part.join(" "))
      .join(", ");
  };
  const groups = (["derived", "written", "common"] as const).flatMap((origin) =>
    [false, true].flatMap((floats) => {
      const group = results.filter((result) => result.origin === origin && result.usesFloats === floats);
      return group.length === 0 ? [] : `${origin} ${floats ? "float" : "integer"} rules: ${counts(group)}`;
    }),
  );
  const shorten = (text: string): string =>
    text.length > 100 ? `${text.slice(0, 70)} ... ${text.slice(-25)}` : text;
  const tested = rules
    .filter(({ status }) => status === "tested")
    .map(({ span, text }) => `tested, not proved: ${cite(span)}: ${shorten(text)}`);
  if (calls.length > 0) groups.push(`runtime calls: ${counts(calls)}`);
  const total = `${rules.length} rules${calls.length > 0 ? ` and ${calls.length} runtime calls` : ""}`;
  return [...tested, ...groups, `${total}: ${counts(results)}`];
}
