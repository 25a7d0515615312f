# yaml-language-server: $schema=../schema.json
# What `isaforge test` checks.

examples:
  - { text: "add a0, a1, a2", bytes: 33 85 c5 00, before: { a1: 1, a2: 2 }, after: { a0: 3 } }
  - { text: "sltiu a0, a1, -1", bytes: 13 b5 f5 ff, before: { a1: 5 }, after: { a0: 1 } }
  - { text: "sra a0, a1, a2", bytes: 33 d5 c5 40, before: { a1: -8, a2: xlen + 1 }, after: { a0: -4 } }
  - { text: "lb a0, -1(a1)", bytes: 03 85 f5 ff, before: { a1: 0x201, "mem8[0x200]": 0x80 }, after: { a0: -128 } }
  - { text: "sh a0, 2(a1)", bytes: 23 91 a5 00, before: { a0: 0x1234_5678, a1: 0x200 }, after: { "mem16[0x202]": 0x5678 } }
  - { text: "bltu a0, a1, .-4", bytes: e3 6e b5 fe, before: { pc: 0x100, a1: -1 }, after: { pc: 0xfc } }
  - { text: "jalr ra, 1(ra)", bytes: e7 80 10 00, before: { pc: 0x100, ra: 0x200 }, after: { pc: 0x200, ra: 0x104 } }
  - { text: "li a0, 0x12345fff", after: { a0: 0x1234_5fff } }
  - { text: "div a0, a1, zero", bytes: 33 c5 05 02, before: { a1: 7 }, after: { a0: -1 } }
  - { text: "mulhsu a0, a1, a2", bytes: 33 a5 c5 02, before: { a1: -1, a2: -1 }, after: { a0: -1 } }
  - { text: "amomaxu.w a0, a1, (a2)", bytes: 2f 25 b6 e0, before: { a1: -1, a2: 0x200, "mem32[0x200]": 5 }, after: { a0: 5, "mem32[0x200]": -1 } }
  - { text: "fdiv.d fa0, fa1, fa2, rup", bytes: 53 b5 c5 1a, before: { fa1: 0x3ff0_0000_0000_0000, fa2: 0x4008_0000_0000_0000 }, after: { fa0: 0x3fd5_5555_5555_5556, fflags: 1 } }
  - { text: "fadd.s fa0, fa1, fa1", bytes: 53 f5 b5 00, before: { fa1: 0x3f80_0000 }, after: { fa0: 0xffff_ffff_7fc0_0000 } }
  - { text: "c.addi a0, -1", bytes: 7d 15, before: { a0: 1 }, after: { a0: 0 } }

  # These leave the program or need a privilege, so `testgen` cannot check them.
  - { text: "ecall", bytes: 73 00 00 00 }
  - { text: "ebreak", bytes: 73 00 10 00 }
  - { text: "unimp", bytes: 73 10 00 c0 }
  - { text: "c.ebreak", bytes: 02 90 }
  - { text: "c.unimp", bytes: 00 00 }
  - { text: "sret", bytes: 73 00 20 10 }
  - { text: "mret", bytes: 73 00 20 30 }
  - { text: "wfi", bytes: 73 00 50 10 }
  - { text: "sfence.vma a0, a1", bytes: 73 00 b5 12 }

  # QEMU 7.2 lacks Zicond, and counts past the word in ctzw.
  - { text: "czero.eqz a0, a1, a2", bytes: 33 d5 c5 0e, before: { a0: 1, a1: 5, a2: 0 }, after: { a0: 0 } }
  - { text: "czero.eqz a0, a1, a2", bytes: 33 d5 c5 0e, before: { a1: 5, a2: -2 }, after: { a0: 5 } }
  - { text: "czero.nez a0, a1, a2", bytes: 33 f5 c5 0e, before: { a1: 5, a2: 0 }, after: { a0: 5 } }
  - { text: "czero.nez a0, a1, a2", bytes: 33 f5 c5 0e, before: { a0: 1, a1: 5, a2: -2 }, after: { a0: 0 } }
  - { text: "ctzw a0, a1", bytes: 1b 95 15 60, before: { a1: 0x100_0000_0000 }, after: { a0: 32 }, when: xlen == 64 }
  - { text: "ctzw a0, a1", bytes: 1b 95 15 60, before: { a1: 0x100_0000_0030 }, after: { a0: 4 }, when: xlen == 64 }
