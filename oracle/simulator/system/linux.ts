/**
 * As much of Linux as a static program with one thread needs. The spec says which registers and numbers the
 * calls use; structures and flags are those of Linux's generic ABI. Any other call gives ENOSYS.
 */
import { fail } from "../../../backend/diagnostics.ts";
import {
  ARCH_SET_FS,
  type SystemCall,
  type SystemCallConvention,
} from "../../../backend/target/simulation.ts";
import type { Cpu } from "../cpu.ts";
import { Access, GUEST_LIMIT } from "../layout.ts";
import { BROKEN_PIPE, fault, Stopped } from "../stop.ts";
import { Errno, errnoOf, refuse } from "./errors.ts";
import type { Files, Status } from "./files.ts";
import { Heap } from "./heap.ts";

const PROCESS_ID = 1000;
const MAX_PATH = 4096;
const CURRENT_FOLDER = -100;
const MAP_FIXED = 0x10;
// prettier-ignore
const GENERIC_OPEN_FLAGS = { O_CREAT: 0o100, O_EXCL: 0o200, O_TRUNC: 0o1000, O_APPEND: 0o2000, O_DIRECTORY: 0o200000 };
const MOST_ARGUMENTS = 6;
const BASIC_STATUS = 0x7ff;
const [FUTEX_OPERATION, FUTEX_WAKE] = [0x7f, 1];

// prettier-ignore
export enum Auxiliary { Headers = 3, HeaderSize = 4, HeaderCount = 5, PageSize = 6, Entry = 9, Random = 25 }

/** Its arguments are unsigned. It returns nothing for zero. */
type Handler = (...inputs: number[]) => number | void;

export class Linux {
  readonly heap: Heap;
  private readonly calls: ReadonlyMap<number, SystemCall>;
  private readonly constants: ReadonlyMap<string, number>;
  private readonly wordBytes: number;
  /** Runs are repeatable, so "random" bytes come from a fixed sequence. */
  private seed = 1;

  constructor(
    private readonly cpu: Cpu,
    private readonly convention: SystemCallConvention,
    private readonly files: Files,
  ) {
    this.heap = new Heap(cpu.memory, cpu.wordBits);
    this.calls = new Map(convention.calls);
    this.constants = new Map([["MAP_ANONYMOUS", 0x20], ...convention.constants]);
    this.wordBytes = (cpu.wordBits + 7) >> 3;
  }

  /** Maps a stack, lays out the arguments on it as a process expects, and returns its top. */
  start(args: readonly string[], auxiliary: readonly (readonly [Auxiliary, number])[]): number {
    const { heap, wordBytes, cpu } = this;
    const size = Math.min(8 << 20, 2 ** (cpu.wordBits - 3));
    const strings = args.map((text) => Buffer.from(`${text}\0`));
    if (strings.reduce((sum, { length }) => sum + length + wordBytes, 0) > size / 4)
      fail(undefined, "the arguments are too long");
    const bottom =
      heap.allocate(size, Access.Read | Access.Write) ?? fail(undefined, "there is no room for a stack");
    // Memory at the very edge of a mapping is slower to use.
    let top = bottom + size - 256;
    const push = (bytes: Uint8Array): number => (
      cpu.memory.at((top -= bytes.length), bytes.length).set(bytes),
      top
    );
    const pointers = strings.map(push);
    const known = [
      ...auxiliary,
      [Auxiliary.PageSize, heap.pageSize],
      [Auxiliary.Random, push(this.randomise(new Uint8Array(16)))],
    ];
    const words = [args.length, ...pointers, 0, 0, ...known.flat(), 0, 0];
    top = Math.floor((top - words.length * wordBytes) / 16) * 16;
    words.forEach((word, index) => this.put(top + index * wordBytes, wordBytes, word));
    return top;
  }

  call(): void {
    const { registers } = this.cpu;
    const { number, result, failure } = this.convention;
    const name = this.calls.get(Number(registers.read(number)));
    let value: number;
    let failed = false;
    try {
      value = this.handlers[name ?? refuse(Errno.ENOSYS)](...this.inputs()) ?? 0;
    } catch (error) {
      const errno = errnoOf(error);
      if (errno === undefined) throw error;
      if (errno === Errno.EPIPE) throw new Stopped(BROKEN_PIPE);
      failed = true;
      value = (this.constants.get(Errno[errno]) ?? errno) * (failure === undefined ? -1 : 1);
    }
    registers.write(result, BigInt(value));
    if (failure !== undefined) registers.write(failure, BigInt(failed));
  }

  private inputs(): number[] {
    const { registers, memory, target } = this.cpu;
    const { arguments: named, moreArguments } = this.convention;
    const inputs = named.map((id) => Number(registers.read(id)));
    if (moreArguments === undefined) return inputs;
    let address = Number(registers.read(target.simulation.stackPointer ?? 0)) + moreArguments;
    for (
      ;
      inputs.length < MOST_ARGUMENTS && memory.allows(address, this.wordBytes, Access.Read);
      address += this.wordBytes
    )
      inputs.push(Number(memory.load(BigInt(address), this.wordBytes)));
    return inputs;
  }

  private readonly handlers: Readonly<Record<SystemCall, Handler>> = {
    read: (file, address, size) => this.files.get(file).read(this.writable(address, size)),
    write: (file, address, size) => this.files.get(file).write(this.readable(address, size)),
    readv: (file, vectors, count) => this.scatter(this.handlers.read, file, vectors, count),
    writev: (file, vectors, count) => this.scatter(this.handlers.write, file, vectors, count),
    openat: (_, path, flags, mode) => this.files.openPath(this.pathAt(path), this.genericFlags(flags), mode),
    close: (file) => this.files.close(file),
    lseek: (file, _, whence) => this.files.get(file).seek(this.signedArgument(1, this.cpu.wordBits), whence),
    fstat: (file, address) => this.putStatus(address, this.files.get(file).status()),
    newfstatat: (file, path, address) => this.putStatus(address, this.statusAt(file, path)),
    statx: (file, path, _flags, _mask, address) => this.putExtendedStatus(address, this.statusAt(file, path)),
    llseek: (file, high, low, address, whence) =>
      this.put(address, 8, this.files.get(file).seek((high | 0) * 2 ** 32 + low, whence)),
    set_thread_area: (address) =>
      this.cpu.registers.write(this.convention.threadPointer ?? refuse(Errno.ENOSYS), BigInt(address)),
    arch_prctl: (request, address) =>
      request === ARCH_SET_FS ? this.handlers.set_thread_area(address) : refuse(Errno.EINVAL),
    unlinkat: (_, path) => this.files.unlink(this.pathAt(path)),
    ioctl: (file) => this.files.get(file) && refuse(Errno.ENOTTY),
    brk: (address) => this.heap.moveBreak(address),
    mmap: (_, size, protection, flags) => {
      const anonymous = this.constants.get("MAP_ANONYMOUS") ?? 0;
      if ((flags & (anonymous | MAP_FIXED)) !== anonymous) refuse(Errno.ENODEV);
      return size === 0
        ? refuse(Errno.EINVAL)
        : (this.heap.allocate(size, protection & Access.All) ?? refuse(Errno.ENOMEM));
    },
    munmap: (address, size) => this.heap.release(this.pageAt(address, size), size),
    mprotect: (address, size, protection) => {
      if (!this.cpu.memory.allows(this.pageAt(address, size), size, Access.Mapped)) refuse(Errno.ENOMEM);
      this.cpu.memory.protect(
        address,
        Math.ceil(size / this.heap.pageSize) * this.heap.pageSize,
        protection & Access.All,
      );
    },
    exit: () => {
      throw new Stopped({ reason: "exit", status: this.signedArgument(0, 32) & 0xff });
    },
    exit_group: () => this.handlers.exit(),
    kill: (process, signal) => {
      if (process !== PROCESS_ID && process !== 0) refuse(Errno.ESRCH);
      if (signal > 64) refuse(Errno.EINVAL);
      if (signal !== 0)
        fault(signal, signal === 6 ? "the program aborted" : `the program raised signal ${signal}`);
    },
    tgkill: (_, thread, signal) => this.handlers.kill(thread, signal),
    getpid: () => PROCESS_ID,
    gettid: () => PROCESS_ID,
    set_tid_address: () => PROCESS_ID,
    // No signal is ever delivered, so handlers and masks have no effect.
    rt_sigaction: (_signal, _action, old, maskSize) =>
      void (old && this.writable(old, 2 * this.wordBytes + maskSize).fill(0)),
    rt_sigprocmask: (_how, _mask, old, maskSize) => void (old && this.writable(old, maskSize).fill(0)),
    futex: (_, operation) => ((operation & FUTEX_OPERATION) === FUTEX_WAKE ? 0 : refuse(Errno.EAGAIN)),
    clock_gettime: (clock, address) => this.putTime(clock, address, this.wordBytes),
    clock_gettime64: (clock, address) => this.putTime(clock, address, 8),
    getrandom: (address, size) => this.randomise(this.writable(address, size)).length,
    uname: (address) => {
      const fields = ["Linux", "isaforge", "6.1.0", "", this.cpu.target.machineCode.name, ""];
      this.writable(address, 65 * fields.length).set(
        Buffer.from(fields.map((field) => field.padEnd(65, "\0")).join("")),
      );
    },
  };

  private genericFlags(flags: number): number {
    return Object.entries(GENERIC_OPEN_FLAGS).reduce(
      (all, [name, generic]) => all | (flags & (this.constants.get(name) ?? generic) ? generic : 0),
      flags & 3,
    );
  }

  private statusAt(file: number, path: number): Status {
    return this.readable(path, 1)[0] === 0
      ? this.files.get(file).status()
      : this.files.statusOf(this.pathAt(path));
  }

  private putTime(clock: number, address: number, size: number): void {
    const milliseconds = performance.now() + (clock === 0 ? performance.timeOrigin : 0);
    this.put(address, size, Math.floor(milliseconds / 1000));
    this.put(address + size, size, Math.floor((milliseconds % 1000) * 1e6));
  }

  private signedArgument(index: number, bits: number): number {
    return Number(BigInt.asIntN(bits, this.cpu.registers.read(this.convention.arguments[index])));
  }

  private readable(address: number, size: number): Uint8Array {
    const { memory } = this.cpu;
    return size === 0 || memory.allows(address, size, Access.Read)
      ? memory.at(address, size)
      : refuse(Errno.EFAULT);
  }

  private writable(address: number, size: number): Uint8Array {
    const { memory } = this.cpu;
    return size === 0 || memory.allows(address, size, Access.Write)
      ? memory.toChange(address, size)
      : refuse(Errno.EFAULT);
  }

  private put(address: number, size: number, value: number): void {
    this.writable(address, size);
    this.cpu.memory.store(BigInt(address), size, BigInt(value));
  }

  private pageAt(address: number, size: number): number {
    return address % this.heap.pageSize === 0 && address + size <= GUEST_LIMIT
      ? address
      : refuse(Errno.EINVAL);
  }

  /** The path of a call whose first argument is the folder that it is relative to. */
  private pathAt(address: number): string {
    let length = 0;
    while (this.readable(address + length, 1)[0] !== 0) if (++length === MAX_PATH) refuse(Errno.ENAMETOOLONG);
    const path = Buffer.from(this.readable(address, length)).toString();
    if (!path.startsWith("/") && this.signedArgument(0, Math.min(32, this.cpu.wordBits)) !== CURRENT_FOLDER)
      refuse(Errno.ENOSYS);
    return path === "" ? refuse(Errno.ENOENT) : path;
  }

  private scatter(transfer: Handler, file: number, vectors: number, count: number): number {
    const { wordBytes } = this;
    this.readable(vectors, 2 * wordBytes * count);
    const word = (index: number): number =>
      Number(this.cpu.memory.load(BigInt(vectors + index * wordBytes), wordBytes));
    let total = 0;
    for (let index = 0; index < count; index++) {
      const size = word(2 * index + 1);
      const done = transfer(file, word(2 * index), size) ?? 0;
      total += done;
      if (done < size) break;
    }
    return total;
  }

  /** Writes a `struct stat`, or on a 32-bit machine a `struct stat64`, which starts alike. */
  private putStatus(address: number, { mode, size }: Status): void {
    this.writable(address, this.wordBytes === 8 ? 128 : 104).fill(0);
    this.put(address + 16, 4, mode);
    this.put(address + 20, 4, 1);
    this.put(address + 48, 8, size);
    this.put(address + 56, 4, 4096);
    this.put(address + 64, 8, Math.ceil(size / 512));
  }

  /** Writes a `struct statx`, which is the same on every machine. */
  private putExtendedStatus(address: number, { mode, size }: Status): void {
    this.writable(address, 256).fill(0);
    this.put(address, 4, BASIC_STATUS);
    this.put(address + 4, 4, 4096);
    this.put(address + 16, 4, 1);
    this.put(address + 28, 2, mode);
    this.put(address + 40, 8, size);
    this.put(address + 48, 8, Math.ceil(size / 512));
  }

  private randomise(bytes: Uint8Array): Uint8Array {
    for (let i = 0; i < bytes.length; i++)
      bytes[i] = (this.seed = (Math.imul(this.seed, 1664525) + 1013904223) | 0) >>> 24;
    return bytes;
  }
}
