# yaml-language-server: $schema=../schema.json
# Assembly, object files and system calls.

assembly:
  nop: "r0 = ori(r0, 0)"
  data: { .word: 2 }
  registerNumbers: true
  directives: { .machine: "", .gnu_attribute: "" }

aliases:
  - { syntax: "nop",                      means: "r0 = ori(r0, 0)" }
  - { syntax: "li {rd}, {imm}",           means: "rd = addi(nothing, imm)" }
  - { syntax: "lis {rd}, {imm}",          means: "rd = addis(nothing, imm)" }
  - { syntax: "la {rd}, {imm}({ra})",     means: "rd = addi(ra, imm)", print: false }
  - { syntax: "subi {rd}, {ra}, {c}",     with: { c: constant }, means: "rd = addi(ra, -c)" }
  - { syntax: "crclr {n}",                means: "crxor(n, n, n)" }
  - { syntax: "crset {n}",                means: "creqv(n, n, n)" }
  - { syntax: "crnot {d}, {n}",           means: "crnor(d, n, n)" }
  - { syntax: "crmove {d}, {n}",          means: "cror(d, n, n)" }
  - { syntax: "bt {bi}, {target}",        means: "bc(12, bi, target)", print: false }
  - { syntax: "bf {bi}, {target}",        means: "bc(4, bi, target)", print: false }
  - { syntax: "bdnzlr",                   means: "bclr(16, 0)" }
  - { syntax: "bdzlr",                    means: "bclr(18, 0)" }
  - { syntax: "cmpw {ra}, {rb}",          means: "cr0 = cmpw(ra, rb)" }
  - { syntax: "cmplw {ra}, {rb}",         means: "cr0 = cmplw(ra, rb)" }
  - { syntax: "cmpwi {ra}, {imm}",        means: "cr0 = cmpwi(ra, imm)" }
  - { syntax: "cmplwi {ra}, {imm}",       means: "cr0 = cmplwi(ra, imm)" }

relocations:
  R_PPC_NONE:       { number: 0 }
  R_PPC_ADDR32:     { number: 1,  bits: 32, value: S }
  R_PPC_REL32:      { number: 26, bits: 32, value: S - P }
  R_PPC_ADDR16_LO:  { number: 4,  bits: 16, operator: "@l",  value: "sext(S[15:0])" }
  R_PPC_ADDR16_HI:  { number: 5,  bits: 16, operator: "@h",  value: "sext(S[31:16])" }
  R_PPC_ADDR16_HA:  { number: 6,  bits: 16, operator: "@ha", value: "sext((S + 0x8000)[31:16])" }
  R_PPC_REL24:      { number: 10, value: S - P }
  R_PPC_REL14:      { number: 11, value: S - P }
  R_PPC_TPREL16_LO: { number: 70, bits: 16, operator: "@tprel@l",  value: "sext(S[15:0])", via: local-exec }
  R_PPC_TPREL16_HA: { number: 72, bits: 16, operator: "@tprel@ha", value: "sext((S + 0x8000)[31:16])", via: local-exec }

elf:
  machine: 20
  threadPointerBias: 0x7000

systemCalls:
  number: r0
  arguments: [r3..r8]
  result: r3
  failure: failed
  threadPointer: r2
  sequence: "sc; bnu .+8; neg 3, 3"
  spoils: [r4..r12, cr0, ctr]
  constants: { O_DIRECTORY: 0o40000 }
  calls:
    { exit: 1, read: 3, write: 4, close: 6, lseek: 19, getpid: 20, kill: 37, brk: 45, ioctl: 54, munmap: 91, uname: 122,
      mprotect: 125, llseek: 140, readv: 145, writev: 146, rt_sigaction: 173, rt_sigprocmask: 174, mmap: 192, gettid: 207,
      futex: 221, set_tid_address: 232, exit_group: 234, clock_gettime: 246, tgkill: 250, openat: 286, unlinkat: 292,
      getrandom: 359, statx: 383, clock_gettime64: 403 }

trace:
  hidden: [reserved, reservation]

---
each: [{ dot: "" }, { dot: . }]

aliases:
  - { syntax: "mr$dot {rd}, {ra}",          means: "rd = or$dot(ra, ra)" }
  - { syntax: "not$dot {rd}, {ra}",         means: "rd = nor$dot(ra, ra)" }
  - { syntax: "sub$dot {rd}, {rb}, {ra}",   means: "rd = subf$dot(ra, rb)" }
  - { syntax: "subc$dot {rd}, {rb}, {ra}",  means: "rd = subfc$dot(ra, rb)" }
  - { syntax: "rotlwi$dot {rd}, {ra}, {n}", means: "rd = rlwinm$dot(ra, n, 0, 31)" }
  - { syntax: "slwi$dot {rd}, {ra}, {n}",   means: "rd = rlwinm$dot(ra, n, 0, 31 - n)", print: true }
  - { syntax: "srwi$dot {rd}, {ra}, {n}",   means: "rd = rlwinm$dot(ra, -n & 31, n, 31)", print: true }
  - { syntax: "clrlwi$dot {rd}, {ra}, {n}", means: "rd = rlwinm$dot(ra, 0, n, 31)" }
  - { syntax: "rotlw$dot {rd}, {ra}, {n}",  means: "rd = rlwnm$dot(ra, n, 0, 31)" }
