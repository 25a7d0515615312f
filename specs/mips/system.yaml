# yaml-language-server: $schema=../schema.json
# Assembly, object files and system calls.

assembly:
  nop: "zero = sll(zero, 0)"
  data: { .half: 2, .word: 4, .dword: 8 }
  fillsSlotsUnless: noreorder
  preamble: [.module fp=xx, .module nooddspreg, .set noreorder, .set noat]
  aroundInline: [".set push; .set reorder; .set at", .set pop]
  directives:
    { .set noreorder: +noreorder, .set reorder: -noreorder, .set push: push, .set pop: pop,
      .set at: "", .set noat: "", .set macro: "", .set nomacro: "", .set nomips16: "", .set nomicromips: "", .set mips32r2: "",
      .module fp=xx: "", .module nooddspreg: "", .nan legacy: "", .ent: "", .end: "", .frame: "", .mask: "", .fmask: "" }

aliases:
  - { syntax: "nop",                means: "zero = sll(zero, 0)" }
  - { syntax: "move {rd}, {rs}",    means: "rd = or(rs, zero)" }
  - { syntax: "neg {rd}, {rt}",     means: "rd = sub(zero, rt)" }
  - { syntax: "negu {rd}, {rt}",    means: "rd = subu(zero, rt)" }
  - { syntax: "not {rd}, {rs}",     means: "rd = nor(rs, zero)" }
  - { syntax: "jalr {rs}",          means: "ra = jalr(rs)" }
  - { syntax: "j {rs}",             means: "jr(rs)", print: false }
  - { syntax: "addu {rt}, {rs}, {imm}", means: "rt = addiu(rs, imm)", print: false }
  - { syntax: "addiu {rt}, {imm}",  means: "rt = addiu(rt, imm)", print: false }
  - { syntax: "li {rt}, {c}",       with: { c: constant }, if: "c == sext(c[15:0])", means: "rt = addiu(zero, sext(c[15:0], i32))" }
  - { syntax: "li {rt}, {c}",       with: { c: constant }, if: "c <u 0x10000", means: "rt = ori(zero, c[15:0])" }
  - { syntax: "li {rt}, {c}",       with: { c: constant }, if: "c[15:0] == 0", means: "rt = lui(c[31:16])" }
  - { syntax: "li {rt}, {c}",       with: { c: constant }, means: "rt = lui(c[31:16]); rt = ori(rt, c[15:0])" }
  - syntax: "ins {rt}, {rs}, {first}, {size}"
    with: { size: width }
    if: first + size <=u 32
    means: rt = ins.fields(rt, rs, first, first + size - 1)
    print: true
  - syntax: "ext {rt}, {rs}, {first}, {size}"
    with: { size: width }
    if: first + size <=u 32
    means: rt = ext.fields(rs, first, size - 1)
    print: true
  - { syntax: "clz {rd}, {rs}", means: "rd = clz.fields(rs, rd)" }
  - { syntax: "clo {rd}, {rs}", means: "rd = clo.fields(rs, rd)" }

relocations:
  R_MIPS_NONE:           { number: 0 }
  R_MIPS_32:             { number: 2,   bits: 32, value: S }
  R_MIPS_PC32:           { number: 248, bits: 32, value: S - P }
  R_MIPS_26:             { number: 4,   value: "S[27:0]", check: "S == 0 || S[31:28] == (P + 4)[31:28]" }
  R_MIPS_HI16:           { number: 5,   operator: "%hi", value: "(S + 0x8000)[31:16]", addend: old << 16, pairedWith: R_MIPS_LO16 }
  R_MIPS_LO16:           { number: 6,   operator: "%lo", value: "sext(S[15:0])" }
  R_MIPS_PC16:           { number: 10,  value: S - P - 4, addend: old + 4 }
  R_MIPS_JALR:           { number: 37 }
  R_MIPS_TLS_TPREL_HI16: { number: 49,  operator: "%tprel_hi", value: "(S + 0x8000)[31:16]", via: local-exec }
  R_MIPS_TLS_TPREL_LO16: { number: 50,  operator: "%tprel_lo", value: "sext(S[15:0])", via: local-exec }

elf:
  machine: 8
  # Release 2, o32, and delay slots as they are written.
  flags: [{ value: 0x7000_1001 }]
  inPlace: true
  threadPointerBias: 0x7000
  sections:
    .MIPS.abiflags: { type: 0x7000_002a, alignment: 8, bytes: 00002002 01010005 00000000 00000000 00000000 00000000 }

systemCalls:
  number: r2
  arguments: [r4..r7]
  moreArguments: 16
  result: r2
  failure: r7
  threadPointer: userLocal
  sequence: "syscall; subu $3, $zero, $2; movn $2, $3, $7"
  spoils: [r3, r7..r15, r24, r25]
  constants:
    { ENOSYS: 89, ENAMETOOLONG: 78, ELOOP: 90, MAP_ANONYMOUS: 0x800, O_APPEND: 0x8, O_CREAT: 0x100, O_TRUNC: 0x200, O_EXCL: 0x400 }
  calls:
    { exit: 4001, read: 4003, write: 4004, close: 4006, lseek: 4019, getpid: 4020, kill: 4037, brk: 4045, ioctl: 4054,
      munmap: 4091, uname: 4122, mprotect: 4125, llseek: 4140, readv: 4145, writev: 4146, rt_sigprocmask: 4195,
      mmap: 4210, gettid: 4222, futex: 4238, exit_group: 4246, set_tid_address: 4252, clock_gettime: 4263, tgkill: 4266,
      set_thread_area: 4283, openat: 4288, unlinkat: 4294, getrandom: 4353, statx: 4366, clock_gettime64: 4403 }

trace:
  hidden: [linked, linkAddress]
