# After Jan Gray's xr16, but little-endian, and not checked against its manual: a prefix, flags that every add
# changes, shifts by one, and calls that reach only multiples of 16.
version: 1
pointerBits: 16
triples: [msp430]
standIn: true

registers:
  r0..r15: { bits: 16, constant: { r0: 0 }, aliases: { sp: r13 } }
  Z, N, C, V: { bits: 1 }
  prefixed: { bits: 1 }     # the last instruction was imm,
  upper: { bits: 12 }       # and this was its operand
classes:
  GPR: { registers: [r2..r12, r15, r1, r13, r14, r0] }

operands:
  simm4:  { bits: 4, signed: true, relocations: [R_LO] }
  byteAt: { bits: 4, relocations: [R_LOB] }
  wordAt: { bits: 5, align: 2, relocations: [R_LOW] }
  one:    { bits: 4, min: 1, max: 1 }
  imm12:  { bits: 12, relocations: [R_HI] }
  word:   { bits: 16, signed: true, wraps: true, relocations: [R_16] }
  near:   { bits: 9, signed: true, align: 2, relative: true }
  entry:  { bits: 16, align: 16, relocations: [R_CALL] }
relocations:
  R_16:   { number: 1, bits: 16, value: S }
  R_CALL: { number: 2, value: S }
  R_HI:   { number: 3, operator: "%hi",  value: "S[15:4]" }
  R_LO:   { number: 4, operator: "%lo",  value: "sext(S[3:0])" }
  R_LOB:  { number: 5, operator: "%lob", value: "S & 15" }
  R_LOW:  { number: 6, operator: "%low", value: "S & 14 | (S & 1) << 4" }

functions:
  wide(n): "prefixed ? concat(upper, n[3:0]) : n"
  wideAt(n): "prefixed ? concat(upper, n[3:1], n[4]) : n"
parameters:
  sum: "let r = a + b; d = r; Z = r == 0; N = r[15]; C = r <u a; V = ((a ^ r) & (b ^ r))[15]"
  difference: "let r = a - b; d = r; Z = r == 0; N = r[15]; C = a <u b; V = ((a ^ b) & (a ^ r))[15]"
  plus: "let r = zext(d, i17) + zext(b, i17) + zext(C); d = r[15:0]; C = r[16]"
  minus: "let r = zext(d, i17) - zext(b, i17) - zext(C); d = r[15:0]; C = r[16]"

formats:
  RRR:    { operands: { d: out GPR, a: GPR, b: GPR },   syntax: "{mnemonic} {d}, {a}, {b}", encoding: "op:4 d a b" }
  RRI:    { operands: { d: out GPR, a: GPR, n: simm4 }, syntax: "{mnemonic} {d}, {a}, {n}", encoding: "op:4 d a n" }
  RR:     { operands: { d: inout GPR, b: GPR },   syntax: "{mnemonic} {d}, {b}", encoding: "0011 d fn:4 b" }
  RI:     { operands: { d: inout GPR, n: simm4 }, syntax: "{mnemonic} {d}, {n}", encoding: "0100 d fn:4 n" }
  Shift:  { format: RI, operands: { d: inout GPR, n: one } }
  Based:  { syntax: "{mnemonic} {d}, {n}({a})" }
  Byte:   { format: Based, encoding: "op:4 d a n" }
  Word:   { format: Based, encoding: "op:4 d a n[3:1] n[4]" }
  Branch: { operands: { to: near }, syntax: "{mnemonic} {to}", encoding: "1011 cond:4 to[8:1]" }
  Load:   { format: Based, operands: { d: out GPR, a: GPR, n: word } }
  Store:  { format: Based, operands: { d: GPR, a: GPR, n: word } }

instructions:
  add:  { format: RRR, op: 0, does: "$sum; prefixed = 0" }
  sub:  { format: RRR, op: 1, does: "$difference; prefixed = 0" }
  addi: { format: RRI, op: 2, does: "let b = wide(n); $sum; prefixed = 0" }
  adc:  { format: RR, fn: 4, does: $plus }
  sbc:  { format: RR, fn: 5, does: $minus }
  adci: { format: RI, fn: 4, does: "let b = wide(n); $plus; prefixed = 0" }
  sbci: { format: RI, fn: 5, does: "let b = wide(n); $minus; prefixed = 0" }
  slli: { format: Shift, fn: 6,  does: "d = d << 1; C = d[15]" }
  slxi: { format: Shift, fn: 7,  does: "d = concat(d[14:0], C); C = d[15]" }
  srai: { format: Shift, fn: 8,  does: "d = d >>s 1; C = d[0]" }
  srli: { format: Shift, fn: 9,  does: "d = d >>u 1; C = d[0]" }
  srxi: { format: Shift, fn: 10, does: "d = concat(C, d[15:1]); C = d[0]" }
  lw:   { format: Word, op: 5,  operands: { d: out GPR, a: GPR, n: wordAt }, does: "d = mem16[a + wideAt(n)]; prefixed = 0" }
  lb:   { format: Byte, op: 6,  operands: { d: out GPR, a: GPR, n: byteAt }, does: "d = zext(mem8[a + wide(n)]); prefixed = 0" }
  sw:   { format: Word, op: 8,  operands: { d: GPR, a: GPR, n: wordAt },     does: "mem16[a + wideAt(n)] = d; prefixed = 0" }
  sb:   { format: Byte, op: 9,  operands: { d: GPR, a: GPR, n: byteAt },     does: "mem8[a + wide(n)] = d[7:0]; prefixed = 0" }
  jal:  { format: Word, op: 10, operands: { d: out GPR, a: GPR, n: wordAt }, does: "d = next; pc = a + wideAt(n); prefixed = 0" }
  br:   { format: Branch, cond: 0, does: "pc = to", far: "j(to)" }
  brn:  { format: Branch, cond: 1, does: "" }
  call: { operands: { to: entry }, syntax: "call {to}", encoding: "1100 to[15:4]", does: "r15 = next; pc = to" }
  imm:  { operands: { n: imm12 }, syntax: "imm {n}", encoding: "1101 n", does: "upper = n; prefixed = 1" }

  # After a prefix, an immediate has 16 bits.
  addi.w: { format: Load, syntax: "addi {d}, {a}, {n}", expand: "imm(%hi(n)); d = addi(a, %lo(n))", does: "let b = n; $sum" }
  lw.w:   { format: Load,  mnemonic: lw,  expand: "imm(%hi(n)); d = lw(a, %low(n))",  does: "d = mem16[a + n]" }
  lb.w:   { format: Load,  mnemonic: lb,  expand: "imm(%hi(n)); d = lb(a, %lob(n))",  does: "d = zext(mem8[a + n])" }
  sw.w:   { format: Store, mnemonic: sw,  expand: "imm(%hi(n)); sw(d, a, %low(n))",   does: "mem16[a + n] = d" }
  sb.w:   { format: Store, mnemonic: sb,  expand: "imm(%hi(n)); sb(d, a, %lob(n))",   does: "mem8[a + n] = d[7:0]" }
  jal.w:  { format: Load,  mnemonic: jal, expand: "imm(%hi(n)); d = jal(a, %low(n))", does: "d = next; pc = a + n" }
  j:      { operands: { to: word }, syntax: "j {to}",     expand: "r0 = jal.w(r0, to)",  does: "pc = to" }

aliases:
  - { syntax: nop,              means: "r0 = and(r0, r0)" }
  - { syntax: "mov {d}, {a}",   means: "d = add(a, r0)" }
  - { syntax: "cmp {a}, {b}",   means: "r0 = sub(a, b)" }
  - { syntax: "lea {d}, {n}({a})", means: "d = addi.w(a, n)", print: false }
  - { syntax: ret,              means: "r0 = jal(r15, 0)" }
patterns:
  - { match: s, with: { s: absolute }, emit: "addi.w(r0, s)" }

abis:
  standard:
    stackPointer: sp
    framePointer: r12
    link: r15
    scratch: r1
    reserved: [r14]         # the return address of an interrupt
    preserved: [{ registers: [r10..r12] }]
    stackAlignment: 2
    arguments: [{ registers: [r3..r5] }]
    results: [{ registers: [r2, r3] }]
    variadic: stack
    byValue: stack
    indirectAbove: 4096
    assumes: { prefixed: 0 }
ports: { console: 0xfffc, exit: 0xfffe }

examples:
  - { text: "add r3, r1, r2", bytes: 12 03, before: { r1: -1, r2: 1 }, after: { Z: 1, C: 1 } }
  - { text: "lw r3, 18(r2)", bytes: 23 53, before: { r2: 0x200, "mem16[0x212]": 7 }, after: { r3: 7 } }
  - { text: "addi r2, r0, 0x1234", bytes: 23 d1 04 22, after: { r2: 0x1234, upper: 0x123 } }
  - { text: "srai r2, 1", bytes: 81 42, before: { r2: -3 }, after: { r2: -2, C: 1 } }
  - { text: "blt .-4", before: { pc: 0x100, N: 1 }, after: { pc: 0xfc } }
  - { text: "call 0x120", bytes: 12 c0, after: { pc: 0x120, r15: 0x82 } }
---
each:
  - { op: and,  fn: 0, with: "&" }
  - { op: or,   fn: 1, with: "|" }
  - { op: xor,  fn: 2, with: "^" }
  - { op: andn, fn: 3, with: "& ~" }
instructions:
  $op:    { format: RR, fn: $fn, does: "d = d $with b" }
  ${op}i: { format: RI, fn: $fn, does: "d = d $with wide(n); prefixed = 0" }
  ${op}i.w:
    { operands: { d: inout GPR, n: word }, syntax: "${op}i {d}, {n}", expand: "imm(%hi(n)); d = ${op}i(d, %lo(n))", does: "d = d $with n" }
---
each:
  - { cond: 2,  yes: beq,  no: bne,  test: Z }
  - { cond: 4,  yes: bc,   no: bnc,  test: C }
  - { cond: 6,  yes: bv,   no: bnv,  test: V }
  - { cond: 8,  yes: blt,  no: bge,  test: N ^ V }
  - { cond: 10, yes: ble,  no: bgt,  test: N ^ V | Z }
  - { cond: 12, yes: bltu, no: bgeu, test: C & ~Z }
  - { cond: 14, yes: bleu, no: bgtu, test: C | Z }
instructions:
  $yes: { format: Branch, cond: $cond,     does: "if $test { pc = to }; prefixed = 0", far: "$no(end); j(to)" }
  $no:  { format: Branch, cond: $cond + 1, does: "if !($test) { pc = to }; prefixed = 0", far: "$yes(end); j(to)" }
