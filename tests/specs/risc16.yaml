# After Bruce Jacob's RiSC-16: eight instructions, and an address names a word.
version: 1
pointerBits: 16
addressUnit: 2
triples: [msp430]
standIn: true

registers:
  r0..r7: { bits: 16, constant: { r0: 0 } }
classes:
  GPR: { registers: [r1..r7, r0] }

operands:
  simm7:  { bits: 7, signed: true, relocations: [R_LO] }
  uimm10: { bits: 10, relocations: [R_HI] }
  word:   { bits: 16, signed: true, wraps: true, relocations: [R_WORD] }
  near:   { bits: 8, signed: true, align: 2, relative: true, from: next }
relocations:
  R_WORD: { number: 1, bits: 16, value: S >>u 1 }
  R_HI:   { number: 2, operator: "%hi", value: "S[16:7]" }
  R_LO:   { number: 3, operator: "%lo", value: "zext(S[6:1])" }

formats:
  RRR: { operands: { a: out GPR, b: GPR, c: GPR },   syntax: "{mnemonic} {a}, {b}, {c}", encoding: "op:3 a b 0000 c" }
  RRI: { operands: { a: out GPR, b: GPR, n: simm7 }, syntax: "{mnemonic} {a}, {b}, {n}", encoding: "op:3 a b n" }
instructions:
  add:  { format: RRR, op: 0, does: "a = b + c" }
  addi: { format: RRI, op: 1, does: "a = b + n" }
  nand: { format: RRR, op: 2, does: "a = ~(b & c)" }
  lui:  { operands: { a: out GPR, n: uimm10 }, syntax: "lui {a}, {n}", encoding: "011 a n", does: "a = n << 6" }
  sw:   { format: RRI, op: 4, operands: { a: GPR, b: GPR, n: simm7 }, does: "mem16[b + n] = a" }
  lw:   { format: RRI, op: 5, does: "a = mem16[b + n]" }
  beq:  { operands: { a: GPR, b: GPR, to: near }, syntax: "beq {a}, {b}, {to}", encoding: "110 a b to[7:1]", does: "if a == b { pc = to }",
          far: "beq(a, b, taken); beq(r0, r0, end); taken: j(to)" }
  jalr: { operands: { a: out GPR, b: GPR }, syntax: "jalr {a}, {b}", encoding: "111 a b 0000000", does: "a = next; pc = b" }
  movi: { operands: { a: out GPR, n: word }, syntax: "movi {a}, {n}", expand: "a = lui(%hi(n)); a = addi(a, %lo(n))" }
  j:    { operands: { to: word }, syntax: "j {to}",    expand: "r5 = movi(to); r0 = jalr(r5)", does: "pc = to" }
  call: { operands: { to: word }, syntax: "call {to}", expand: "r7 = movi(to); r7 = jalr(r7)", does: "r7 = next; pc = to" }

aliases:
  - { syntax: nop, means: "r0 = add(r0, r0)" }
patterns:
  - { match: s, with: { s: absolute }, emit: "movi(s)" }
  - { match: c, with: { c: constant }, if: "c[5:0] == 0", emit: "lui(c[15:6])" }
  - { match: c, with: { c: constant }, emit: "addi(lui(c[15:6]), c & 63)" }
  - { match: ~a,    emit: "nand(a, a)" }
  - { match: a & b, emit: "let t = nand(a, b); nand(t, t)" }
  - { match: a | b, emit: "nand(nand(a, a), nand(b, b))" }
  - { match: a ^ b, emit: "let t = nand(a, b); nand(nand(a, t), nand(b, t))" }
  - { match: a - b, emit: "let t = add(nand(a, a), b); nand(t, t)" }
  # The top bit of `borrow` is the carry out of ~a + b.
  - match: "if a <u b { pc = to }"
    emit: "let x = nand(a, a); let t = add(x, b); let borrow = nand(nand(x, b), nand(nand(t, t), nand(a, nand(b, b)))); beq(nand(borrow, 0x8000), 0x7fff, to)"

abis:
  standard:
    stackPointer: r6
    framePointer: r4
    link: r7
    scratch: r5
    preserved: [{ registers: [r3, r4] }]
    stackAlignment: 2
    arguments: [{ registers: [r1, r2] }]
    results: [{ registers: [r1, r2] }]
    variadic: stack
    byValue: stack
    indirectAbove: 4096
ports: { console: 0xfffe, exit: 0xffff }

examples:
  - { text: "movi r1, 0x1234", after: { r1: 0x1234 } }
  - { text: "lui r1, %hi(0x1234)", after: { r1: 0x1200 } }
  - { text: "nand r1, r2, r3", bytes: 03 45, before: { r2: 0xff, r3: 0x0f0f }, after: { r1: 0xfff0 } }
  - { text: "lui r1, 0x3ff", bytes: ff 67, after: { r1: 0xffc0 } }
  - { text: "lw r1, r2, -1", bytes: 7f a5, before: { r2: 0x201, "mem16[0x200]": 7 }, after: { r1: 7 } }
  - { text: "jalr r7, r1", bytes: 80 fc, before: { pc: 0x100, r1: 0x301 }, after: { pc: 0x301, r7: 0x101 } }
  - { text: "beq r0, r0, .-4", bytes: 7d c0, before: { pc: 0x100 }, after: { pc: 0xfe } }
