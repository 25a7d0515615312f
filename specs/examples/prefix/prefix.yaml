# The starter, with `imm` in place of `lui`: a prefix that gives the next instruction the upper half of its number.
version: 1
extend: ../starter
remove: { instructions: [lui] }

registers:
  upper:   { bits: 16 }
  pending: { bits: 1 }
operands:
  simm16: { bits: 16, signed: true, relocations: [R_LOW] }
  whole:  { bits: 32, signed: true }
relocations:
  R_LOW: { number: 3, operator: "%lo", value: "sext(S[15:0])" }
functions:
  prefixed(n): "pending ? concat(upper, n[15:0]) : n"
instructions:
  imm:  { operands: { n: upper16 }, syntax: "imm {n}", encoding: "0001111100000000 n", does: "upper = n; pending = 1", itinerary: simple }
  addi: { format: Immediate, op: 0x11, does: "rd = a + prefixed(n); pending = 0" }
  ldw:  { format: Load,      op: 0x22, does: "rd = mem32[a + prefixed(n)]; pending = 0" }
  stw:  { format: Store,     op: 0x2a, does: "mem32[a + prefixed(n)] = value; pending = 0" }
  ori:  { format: Immediate, op: 0x14, does: "rd = a | prefixed(n); pending = 0" }
  # A pair stays together as a pseudo-instruction.
  addWhole: { operands: { rd: out GPR, a: GPR, n: whole }, expand: "imm(n[31:16]); rd = addi(a, sext(n[15:0]))", does: "rd = a + n" }
  orWhole:  { operands: { rd: out GPR, a: GPR, n: whole }, expand: "imm(n[31:16]); rd = ori(a, sext(n[15:0]))",  does: "rd = a | n" }
  address:  { operands: { rd: out GPR, s: symbol },        expand: "imm(%hi(s)); rd = addi(zero, %lo(s))" }
patterns:
  - { match: s, with: { s: absolute }, emit: address(s) }
---
operands:
  symbol: { bits: 32, relocations: [R_WORD] }
abis:
  standard:
    stackPointer: sp
    framePointer: fp
    link: lr
    scratch: r12
    preserved: [{ registers: [r7..r11, fp] }]
    stackAlignment: 8
    arguments: [{ registers: [r1..r4], evenPairs: anonymous, straddle: true }]
    results:   [{ registers: [r1, r2] }]
    assumes: { pending: 0 }
