/** Linux's error numbers, which are the same whatever the host's are. */

// prettier-ignore
export enum Errno {
  EPERM = 1, ENOENT = 2, ESRCH = 3, EIO = 5, EBADF = 9, EAGAIN = 11, ENOMEM = 12, EACCES = 13, EFAULT = 14,
  EEXIST = 17, ENODEV = 19, ENOTDIR = 20, EISDIR = 21, EINVAL = 22, EMFILE = 24, ENOTTY = 25, ENOSPC = 28,
  ESPIPE = 29, EPIPE = 32, ENAMETOOLONG = 36, ENOSYS = 38, ELOOP = 40,
}

/** Fails the system call, as a failed call to the host does. */
export function refuse(errno: Errno): never {
  throw Object.assign(new Error(Errno[errno]), { code: Errno[errno], errno });
}

/** Undefined if the error is not a failed call's. */
export function errnoOf(error: unknown): Errno | undefined {
  const { code, errno } = error as NodeJS.ErrnoException;
  return errno === undefined ? undefined : (Errno[code as keyof typeof Errno] ?? Errno.EIO);
}
