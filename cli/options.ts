/** What several commands share: options, and the printing of warnings. */
import type { Command } from "commander";
import { Diagnostics, fail, formatDiagnostic } from "../backend/diagnostics.ts";
import type { FeatureRequest } from "../backend/target/features.ts";

export interface TargetOptions extends FeatureRequest {
  /** A shipped name or a spec folder. */
  readonly target?: string;
}

export function withTarget(command: Command): Command {
  return command.option("--target <spec>", "a shipped target or a spec folder");
}

export function withFeatures(command: Command): Command {
  return withTarget(command)
    .option("--cpu <name>", "a CPU that the spec names")
    .option("--features <list>", "features to turn on or off, as in +zbb,-c");
}

/** Runs a command's work and prints its warnings. Errors leave as a `UserError`. */
export async function reporting(work: (diagnostics: Diagnostics) => Promise<void> | void): Promise<void> {
  const diagnostics = new Diagnostics();
  await work(diagnostics);
  diagnostics.throwIfFailed();
  for (const warning of diagnostics.all) console.error(formatDiagnostic(warning));
}

/** Gathers the values of an option that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** A decimal, `0x` or `0b` number. An address at the top of 64 bits becomes negative, so that it stays exact. */
export function parseAddress(text: string): number {
  const digits = text.replaceAll("_", "");
  const value = /^(0|[1-9]\d{0,18}|0x[\da-f]{1,16}|0b[01]{1,64})$/i.test(digits)
    ? Number(BigInt.asIntN(64, BigInt(digits)))
    : NaN;
  return Number.isSafeInteger(value)
    ? value
    : fail(undefined, `expected a number such as 4096 or 0x1000, found '${text}'`);
}

export function parseCount(text: string): number {
  const count = parseAddress(text);
  return count >= 0 ? count : fail(undefined, `${text} is too large a count`);
}

/** For commands that have no input to tell the target from. */
export function requireTarget({ target }: TargetOptions): string {
  return (
    target ??
    fail(undefined, "nothing says which target this is for", {
      fix: "give --target with a shipped name or a spec folder",
    })
  );
}
