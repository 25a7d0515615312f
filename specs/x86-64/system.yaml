# yaml-language-server: $schema=../schema.json
# The System V ABI, its objects and assembly, and Linux.

abis:
  sysv:
    stackPointer: rsp
    framePointer: rbp
    link: stack
    returnColumn: 16
    scratch: nothing
    reserved: [thread]
    preserved: [{ registers: [r15, r14, r13, r12, rbx, rbp] }]
    stackAlignment: 16
    arguments:
      - { types: [f32, f64, f128, v16i8], registers: [xmm0..xmm7], final: true, savedBytes: 16 }
      - { types: [f80], registers: [], final: true }
      - { registers: [rdi, rsi, rdx, rcx, r8, r9] }
    results:
      - { types: [f32, f64, f128, v16i8], registers: [xmm0, xmm1], final: true }
      - { types: [f80], registers: [st0, st1], final: true }
      - { registers: [rax, rdx, rcx] }
    indirectAbove: 4096
    byValue: stack
    returnsAddress: true
    variadic: split
    list: [{ type: i32, holds: offset, rule: 2 }, { type: i32, holds: offset, rule: 0 }, { type: ptr, holds: stack }, { type: ptr, holds: saved }]
    floatCount: rax

elf: { machine: 62, threadPointerBias: end }

assembly:
  data: { .word: 2, .value: 2 }
  align: bytes
  nop: nop()
  ignoredSuffixes: ["@plt"]

floats: { nans: propagates, negativeNan: true }

systemCalls:
  number: rax
  arguments: [rdi, rsi, rdx, r10, r8, r9]
  result: rax
  threadPointer: thread
  spoils: [rcx, r11]
  calls:
    { read: 0, write: 1, close: 3, lseek: 8, mmap: 9, mprotect: 10, munmap: 11, brk: 12, rt_sigaction: 13, rt_sigprocmask: 14,
      ioctl: 16, readv: 19, writev: 20, getpid: 39, exit: 60, kill: 62, uname: 63, arch_prctl: 158, gettid: 186, futex: 202, set_tid_address: 218,
      clock_gettime: 228, exit_group: 231, tgkill: 234, openat: 257, unlinkat: 263, getrandom: 318 }

trace: { hidden: [open] }
