/** The outside tools of tools.json, and running programs. */
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type * as Library from "../../cli/library.ts";
import { findTool, packageOf } from "../../scripts/tools.js";
import type tools from "./tools.json";

export type Tool = keyof typeof tools;

export const HOME = join(import.meta.dirname, "../..");
/** The command line that runs isaforge. */
export const ISAFORGE = [process.execPath, join(HOME, "dist/isaforge.cjs")];

export function tool(name: Tool): string {
  const path = findTool(name);
  if (path === undefined) throw new Error(`${name} is missing: install the package ${packageOf(name)}`);
  return path;
}

/** Whether to skip a suite that needs these tools. With CI=true it runs, and fails for want of them. */
export function lacks(...names: readonly Tool[]): boolean {
  return process.env.CI !== "true" && names.some((name) => findTool(name) === undefined);
}

export interface Outcome {
  /** The exit status, the signal that ended it, or "timeout". */
  readonly status: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

export interface RunOptions {
  readonly input?: string | Uint8Array;
  readonly seconds?: number;
  readonly cwd?: string;
}

const MAX_OUTPUT = 1 << 26;

export function execute([command, ...args]: readonly string[], options: RunOptions = {}): Promise<Outcome> {
  const { input, seconds = 150, cwd } = options;
  // Node reads those certificates at every start, which would be counted in our times.
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { cwd, env, timeout: seconds * 1000, killSignal: "SIGKILL" });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"] as const) {
      child[name].setEncoding("utf8").on("data", (text: string) => {
        if (output[name].length < MAX_OUTPUT) output[name] += text;
      });
    }
    // A program may exit without reading its input.
    child.stdin.on("error", () => {}).end(input);
    child.on("error", reject);
    child.on("close", (code, signal) =>
      resolve({ status: code ?? (child.killed ? "timeout" : `${signal}`), ...output }),
    );
  });
}

export class CommandFailure extends Error {
  constructor(
    command: readonly string[],
    readonly outcome: Outcome,
  ) {
    super(`${command.join(" ")}\nended with ${outcome.status}\n${outcome.stderr.slice(0, 4000)}`);
  }
}

/** Runs a command that must succeed, and returns what it printed. */
export async function succeed(command: readonly string[], options?: RunOptions): Promise<string> {
  const outcome = await execute(command, options);
  if (outcome.status !== 0) throw new CommandFailure(command, outcome);
  return outcome.stdout;
}

/** Calls the built library in this process. What it throws becomes a `CommandFailure`. */
export async function withLibrary<T>(
  work: (library: typeof Library, diagnostics: Library.Diagnostics) => Promise<T>,
): Promise<T> {
  const library = createRequire(import.meta.url)(join(HOME, "dist/library.cjs"));
  try {
    return await work(library, new library.Diagnostics());
  } catch (error) {
    throw new CommandFailure(["isaforge"], {
      status: 1,
      stdout: "",
      stderr: `error: ${(error as Error).message}`,
    });
  }
}

/** Maps `items`, working on at most `jobs` at once. */
export async function inParallel<T, R>(
  items: readonly T[],
  work: (item: T) => Promise<R>,
  jobs = availableParallelism(),
): Promise<R[]> {
  const results: R[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(Array.from({ length: jobs }, worker));
  return results;
}
