/** Reading and writing users' files, with failures as their mistakes and not ours. */
import { readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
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

/** Replaces the file in one step, so that nobody sees half of it. `-` is standard output. */
export function writeOutput(path: string, contents: Uint8Array | string, mode = 0o666): void {
  if (path === "-") return void process.stdout.write(contents);
  let temporary: string | undefined;
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    // A device or a pipe must be written through, and a link must stay a link.
    if (existing !== undefined && !existing.isFile()) return writeFileSync(path, contents);
    const real = existing === undefined ? path : realpathSync(path);
    writeFileSync(`${real}.${process.pid}.tmp`, contents, { mode });
    temporary = `${real}.${process.pid}.tmp`;
    renameSync(temporary, real);
  } catch (error) {
    if (temporary !== undefined) rmSync(temporary, { force: true });
    fail(undefined, `cannot write ${path}: ${reason(error)}`);
  }
}

/** Why a system call failed, in the system's words. */
export function reason(error: unknown): string {
  const { errno, message } = error as NodeJS.ErrnoException;
  return getSystemErrorMap().get(errno ?? 0)?.[1] ?? message;
}
