/** A program's open files. It can name only what lies in the folders that it was granted. */
import {
  closeSync,
  constants,
  fstatSync,
  openSync,
  readSync,
  realpathSync,
  statSync,
  unlinkSync,
  writeSync,
  type Stats,
} from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { fail } from "../../../backend/diagnostics.ts";
import { reason } from "../../../backend/files.ts";
import { Errno, refuse } from "./errors.ts";
import type { Streams } from "./streams.ts";

const MAX_FILES = 256;
const ACCESS_MODE = 3;
/** Linux's flags of `open`, and the host's. */
// prettier-ignore
const OPEN_FLAGS = [
  [0o1, constants.O_WRONLY], [0o2, constants.O_RDWR], [0o100, constants.O_CREAT], [0o200, constants.O_EXCL],
  [0o1000, constants.O_TRUNC], [0o2000, constants.O_APPEND], [0o200000, constants.O_DIRECTORY],
];
const APPEND = 0o2000;

export type Status = Pick<Stats, "mode" | "size">;
const PIPE: Status = { mode: 0o10600, size: 0 };

interface OpenFile {
  read(buffer: Uint8Array): number;
  write(bytes: Uint8Array): number;
  seek(offset: number, whence: number): number;
  status(): Status;
  close(): void;
}

export class Files {
  private readonly open: (OpenFile | undefined)[];
  private readonly granted: readonly string[];

  constructor(streams: Streams, folders: readonly string[]) {
    this.open = ([0, 1, 2] as const).map((stream) => ({
      read: (buffer) => (stream === 0 ? streams.read(buffer) : refuse(Errno.EBADF)),
      write: (bytes) => (stream === 0 ? refuse(Errno.EBADF) : (streams.write(stream, bytes), bytes.length)),
      seek: () => refuse(Errno.ESPIPE),
      status: () => PIPE,
      close: () => {},
    }));
    this.granted = folders.map((folder) => {
      try {
        return realpathSync(join(folder, sep));
      } catch (error) {
        fail(undefined, `cannot grant ${folder}: ${reason(error)}`);
      }
    });
  }

  get(descriptor: number): OpenFile {
    return this.open[descriptor] ?? refuse(Errno.EBADF);
  }

  close(descriptor: number): void {
    this.get(descriptor).close();
    this.open[descriptor] = undefined;
  }

  closeAll(): void {
    for (const file of this.open.splice(0)) file?.close();
  }

  openPath(path: string, flags: number, mode: number): number {
    const descriptor = [...this.open, undefined].indexOf(undefined);
    if (descriptor >= MAX_FILES) refuse(Errno.EMFILE);
    if ((flags & ACCESS_MODE) === ACCESS_MODE) refuse(Errno.EINVAL);
    // A link that leads nowhere yet would otherwise create its target, wherever that is.
    const hostFlags = OPEN_FLAGS.reduce(
      (all, [linux, host]) => all | (flags & linux ? host : 0),
      constants.O_NOFOLLOW,
    );
    const host = openSync(this.permitted(path, true), hostFlags, mode & 0o777);
    let position = 0;
    const advance = (count: number): number => ((position += count), count);
    this.open[descriptor] = {
      read: (buffer) => advance(readSync(host, buffer, 0, buffer.length, position)),
      write(bytes) {
        if (flags & APPEND) position = fstatSync(host).size;
        return advance(writeSync(host, bytes, 0, bytes.length, position));
      },
      seek(offset, whence) {
        const target = offset + [0, position, fstatSync(host).size][whence];
        return (position = target >= 0 && Number.isSafeInteger(target) ? target : refuse(Errno.EINVAL));
      },
      status: () => fstatSync(host),
      close: () => closeSync(host),
    };
    return descriptor;
  }

  statusOf(path: string): Status {
    return statSync(this.permitted(path, true));
  }

  unlink(path: string): void {
    unlinkSync(this.permitted(path, false));
  }

  /** The host's path with its links resolved: all of them, or all but the last. Outside the grants, nothing shows. */
  private permitted(path: string, follows: boolean): string {
    const absolute = resolve(path);
    const folder = realPath(dirname(absolute));
    const real = (follows ? realPath(absolute) : undefined) ?? (folder && join(folder, basename(absolute)));
    const isGranted = (each: string): boolean =>
      this.granted.some((root) => join(each, sep).startsWith(join(root, sep)));
    if (real === undefined) refuse(isGranted(absolute) ? Errno.ENOENT : Errno.EACCES);
    return isGranted(real) ? real : refuse(Errno.EACCES);
  }
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}
