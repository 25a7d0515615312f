# yaml-language-server: $schema=../schema.json
# What the simulator needs besides meanings.

floats:
  flags: fflags
  exceptions: { inexact: 0, underflow: 1, overflow: 2, divideByZero: 3, invalid: 4 }
  boxed: true
  transfers: [fsw, fmv.x.w]

systemCalls:
  number: a7
  arguments: [a0..a5]
  result: a0
  threadPointer: tp
  calls:
    { ioctl: 29, unlinkat: 35, openat: 56, close: 57, lseek: 62, read: 63, write: 64, readv: 65, writev: 66,
      newfstatat: 79, fstat: 80, exit: 93, exit_group: 94, set_tid_address: 96, futex: 98, clock_gettime: 113,
      kill: 129, tgkill: 131, rt_sigaction: 134, rt_sigprocmask: 135, uname: 160, getpid: 172, gettid: 178,
      brk: 214, munmap: 215, mmap: 222, mprotect: 226, getrandom: 278 }

# Spike's commit log, for one hart in user mode.
trace:
  prefix: "core   0: 0 "
  names: { fflags: c1_fflags, frm: c2_frm, fcsr: c3_fcsr }
  hidden: [reserved, reservation]
