/** Reading and writing users' files, with failures as their mistakes and not ours. */
import { existsSync, readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { fail, type Span } from "./diagnostics.ts";

/** `-` is standard input. `span` is where the file was named, if in another file. */
export function readInput(path: string, span?: Span): Buffer {
  try {
    return readFileSync(path === "-" ? 0 : path);
  } catch (error) {
    fail(span, `cannot read ${path}: ${reason(error)}`);
  }
}

export interface OutputOptions {
  readonly executable?: boolean;
  /** Files that the output must not replace. */
  readonly inputs?: readonly string[];
}

/** Replaces the file in one step, so that nobody sees half of it. `-` is standard output. */
export function writeOutput(
  path: string,
  contents: Uint8Array | string,
  { executable, inputs = [] }: OutputOptions = {},
): void {
  if (path === "-") {
    // A reader that has seen enough, such as `head`, is no failure.
    process.stdout.once(
      "error",
      (error: NodeJS.ErrnoException) => (process.exitCode = error.code === "EPIPE" ? 0 : 1),
    );
    return void process.stdout.write(contents);
  }
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe must be written through, and a link must stay a link.
    if (existing !== undefined && !existing.isFile()) return writeFileSync(path, contents);
    const real = existing === undefined ? path : realpathSync(path);
    if (existing && inputs.some((input) => input !== "-" && realpathSync(input) === real))
      throw new Error("it is also an input");
    // Threads share a process id, and so may containers.
    temporary = `${real}.${process.pid}.${process.hrtime.bigint()}.tmp`;
    writeFileSync(temporary, contents, { mode: executable ? 0o777 : 0o666 });
    renameSync(temporary, real);
  } catch (error) {
    if (temporary !== undefined && existsSync(temporary)) rmSync(temporary);
    fail(undefined, `cannot write ${path}: ${reason(error)}`);
  }
}

/** Why a system call failed, in the system's words. */
export function reason(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
