# yaml-language-server: $schema=../../specs/schema.json
# About the least that compiles C: 16 bits, two-address arithmetic, one comparison and one branch.
version: 1
name: tiny
pointerBits: 16
triples: [msp430]
standIn: true

registers:
  r0..r7: { bits: 16, aliases: { lr: r6, sp: r7 } }
classes:
  GPR: { registers: [r0..r7] }

operands:
  word: { bits: 16, signed: true, relocations: [R_WORD] }
  near: { bits: 17, signed: true, align: 2, relative: true, relocations: [R_NEAR] }
relocations:
  R_DATA: { number: 1, bits: 16, value: S }
  R_WORD: { number: 2, value: "sext(S[15:0])" }
  R_NEAR: { number: 3, value: S - P }

formats:
  Two:    { operands: { d: inout GPR, s: GPR },          syntax: "{mnemonic} {d}, {s}",       encoding: "0000000 op:3 d s" }
  Load:   { operands: { d: out GPR, s: GPR, at: word },  syntax: "{mnemonic} {d}, {at}({s})", encoding: "at 1000000 op:3 d s" }
  Store:  { format: Load, operands: { d: GPR, s: GPR, at: word } }

instructions:
  add:  { format: Two,   op: 0, does: "d = d + s" }
  and:  { format: Two,   op: 1, does: "d = d & s" }
  xor:  { format: Two,   op: 2, does: "d = d ^ s" }
  or:   { format: Two,   op: 3, does: "d = d | s" }
  mul:  { format: Two,   op: 4, does: "d = d * s" }
  shl:  { format: Two,   op: 5, does: "d = d << s" }
  shr:  { format: Two,   op: 6, does: "d = d >>u s" }
  less: { format: Two,   op: 7, does: "d = zext(d <u s)" }
  lea:  { format: Load,  op: 0, does: "d = s + at" }
  ld:   { format: Load,  op: 1, does: "d = mem16[s + at]" }
  ldb:  { format: Load,  op: 2, does: "d = zext(mem8[s + at])" }
  st:   { format: Store, op: 3, does: "mem16[s + at] = d" }
  stb:  { format: Store, op: 4, does: "mem8[s + at] = d[7:0]" }
  li:   { operands: { d: out GPR, n: word },       syntax: "li {d}, {n}",        encoding: "n 1100000000 d 000",        does: "d = n" }
  bne:  { operands: { a: GPR, b: GPR, to: near },  syntax: "bne {a}, {b}, {to}", encoding: "to[16:1] 1100000001 a b",   does: "if a != b { pc = to }" }
  jmp:  { operands: { to: near },                  syntax: "jmp {to}",           encoding: "to[16:1] 1100000010000000", does: "pc = to" }
  jr:   { operands: { s: GPR },                    syntax: "jr {s}",             encoding: "0100000000000 s",           does: "pc = s" }
  call: { operands: { s: GPR },                    syntax: "call {s}",           encoding: "0100000000001 s",           does: "lr = next; pc = s" }

patterns:
  - { match: s, with: { s: absolute }, emit: li(s) }

abis:
  plain:
    stackPointer: sp
    framePointer: r4
    link: lr
    scratch: r5
    preserved: [{ registers: [r4] }]
    stackAlignment: 2
    arguments: [{ registers: [r0, r1] }]
    results: [{ registers: [r0, r1] }]
    indirectAbove: 32
    variadic: contiguous
    intBits: 16

ports: { console: 0xfffc, exit: 0xfffe }
