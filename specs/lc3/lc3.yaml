# yaml-language-server: $schema=../schema.json
# The LC-3 of Patt and Patel's textbook: an address names a word, and the only operations are add, and and not.
version: 1
name: lc3
pointerBits: 16
addressUnit: 2
triples: [msp430]
standIn: true

subRegisters:
  zero:     { offset: 0, bits: 1 }
  negative: { offset: 1, bits: 1 }
registers:
  r0..r7: { bits: 16, dwarf: 0 }
  # The third condition code, p, is set exactly when these are not.
  z, n:   { bits: 1 }
  signs:  { bits: 2, parts: { zero: [z], negative: [n] } }
classes:
  GPR: { registers: [r0..r7] }

# Distances count bytes, as object files do, so their lowest bit is not encoded.
operands:
  imm5:    { bits: 5, signed: true }
  offset6: { bits: 6, signed: true }
  vector:  { bits: 8 }
  word:    { bits: 16, signed: true, wraps: true, relocations: [R_WORD] }
  near:    { bits: 10, signed: true, align: 2, relative: true, from: next, relocations: [R_NEAR] }
  callee:  { bits: 12, signed: true, align: 2, relative: true, from: next, relocations: [R_CALL] }
relocations:
  R_WORD: { number: 1, bits: 16, value: S >>u 1 }
  R_NEAR: { number: 2, value: S - P - 2 }
  R_CALL: { number: 3, value: S - P - 2 }

functions:
  signOf(x): "concat(x <s 0, x == 0)"
formats:
  Registers: { operands: { d: out GPR, a: GPR, b: GPR },  syntax: "{mnemonic} {d}, {a}, {b}",  encoding: "op:4 d a 000 b" }
  Immediate: { operands: { d: out GPR, a: GPR, b: imm5 }, syntax: "{mnemonic} {d}, {a}, #{b}", encoding: "op:4 d a 1 b" }
  Load:      { operands: { d: out GPR, at: near },        syntax: "{mnemonic} {d}, {at}",      encoding: "op:4 d at[9:1]" }
  Store:     { operands: { s: GPR, at: near },            syntax: "{mnemonic} {s}, {at}",      encoding: "op:4 s at[9:1]" }
  Branch:    { operands: { to: near },                    syntax: "{mnemonic} {to}",           encoding: "0000 test:3 to[9:1]" }
instructions:
  add:  { format: Registers, op: 1, does: "d = a + b; signs = signOf(a + b)" }
  addi: { format: Immediate, op: 1, does: "d = a + b; signs = signOf(a + b)", mnemonic: add }
  and:  { format: Registers, op: 5, does: "d = a & b; signs = signOf(a & b)" }
  andi: { format: Immediate, op: 5, does: "d = a & b; signs = signOf(a & b)", mnemonic: and }
  not:  { operands: { d: out GPR, a: GPR }, syntax: "not {d}, {a}", encoding: "1001 d a 111111", does: "d = ~a; signs = signOf(~a)" }

  ld:  { format: Load,  op: 2,  does: "d = mem[at]; signs = signOf(mem16[at])" }
  ldi: { format: Load,  op: 10, does: "d = mem[mem[at]]; signs = signOf(mem16[mem[at]])" }
  lea: { format: Load,  op: 14, does: "d = at" }
  st:  { format: Store, op: 3,  does: "mem[at] = s" }
  sti: { format: Store, op: 11, does: "mem[mem[at]] = s" }
  ldr: { operands: { d: out GPR, a: GPR, b: offset6 }, syntax: "ldr {d}, {a}, #{b}", encoding: "0110 d a b", does: "d = mem[a + b]; signs = signOf(mem16[a + b])" }
  str: { operands: { s: GPR, a: GPR, b: offset6 },     syntax: "str {s}, {a}, #{b}", encoding: "0111 s a b", does: "mem[a + b] = s" }
  # Three words: `ld` of the third, `br` over it, and the constant. So a constant is always within reach.
  ldc: { operands: { d: out GPR, k: word }, syntax: "ldc {d}, {k}", encoding: "0010 d 000000001; 0000111000000001; k", does: "d = k; signs = signOf(k)", cost: 2 }

  nop:  { syntax: nop, encoding: "0000000000000000", does: "" }
  br:   { format: Branch, test: 7, does: "pc = to", mnemonic: brnzp }
  jmp:  { operands: { a: GPR },     syntax: "jmp {a}",  encoding: "1100000 a 000000", does: "pc = a" }
  jsrr: { operands: { a: GPR },     syntax: "jsrr {a}", encoding: "0100000 a 000000", does: "r7 = next; pc = a" }
  jsr:  { operands: { to: callee }, syntax: "jsr {to}", encoding: "01001 to[11:1]",   does: "r7 = next; pc = to" }
  trap: { operands: { k: vector },  syntax: "trap {k}", encoding: "11110000 k",       does: "r7 = next; pc = mem[k]" }

  clear:   { operands: { d: out GPR }, expand: "d = andi(d, 0)", does: "d = 0" }
  small:   { operands: { d: out GPR, k: imm5 }, expand: "d = andi(d, 0); d = addi(d, k)", does: "d = k" }
  farJump: { operands: { to: word }, expand: "r4 = ldc(to); jmp(r4)",  does: "pc = to" }
  farCall: { operands: { to: word }, expand: "r4 = ldc(to); jsrr(r4)", does: "r7 = next; pc = to" }

aliases:
  - { syntax: "br {to}", means: "br(to)", print: false }
  - { syntax: ret,  means: "jmp(r7)" }
  - { syntax: halt, means: "trap(0x25)" }
patterns:
  - { match: s, with: { s: absolute }, emit: "ldc(s)" }
  - { match: a - b, emit: "not(add(not(a), b))" }
  - { match: a | b, emit: "not(and(not(a), not(b)))" }
  - { match: a ^ b, emit: "let both = and(a, b); add(add(add(a, b), not(add(both, both))), 1)" }

abis:
  standard:
    stackPointer: r6
    framePointer: r5
    link: r7
    scratch: r4
    preserved: [{ registers: [r3, r5] }]
    stackAlignment: 2
    arguments: [{ registers: [r0, r1], straddle: true }]
    results:   [{ registers: [r0, r1] }]
    indirectAbove: 4096
    byValue: stack
    variadic: stack

assembly: { comment: ";", nop: nop(), data: { .fill: 2 } }

# From just above the tables of traps and interrupts to the devices. The console is the display's data register.
memory:
  ram: { start: 0x200, size: 0xfc00 }
ports: { console: 0xfe06, exit: 0xfffe }

examples:
  - { text: "add r1, r2, #-1", bytes: bf 12, before: { r2: 0 }, after: { r1: 0xffff, n: 1 } }
  - { text: "ldr r0, r6, #3",  bytes: 83 61, before: { r6: 0x4000, "mem16[0x4003]": 7 }, after: { r0: 7 } }
  - { text: "jsrr r2",         bytes: 80 40, before: { pc: 0x3000, r2: 0x3101 }, after: { pc: 0x3101, r7: 0x3001 } }
---
each:
  - { name: n,  code: 4, test: n }
  - { name: z,  code: 2, test: z }
  - { name: p,  code: 1, test: "!n && !z" }
  - { name: nz, code: 6, test: n || z }
  - { name: np, code: 5, test: "!z" }
  - { name: zp, code: 3, test: "!n" }
instructions:
  br$name: { format: Branch, test: $code, does: "if $test { pc = to }" }
---
# Numbers whose top bits differ are ordered by those. The difference of any others cannot overflow.
each: [{ order: s, first: a, second: b }, { order: u, first: b, second: a }]
instructions:
  compare.$order:
    operands: { t: temp GPR, a: GPR, b: GPR }
    does: "signs = concat(a <$order b, a == b)"
    expand: |
      t = not($second); t = and(t, $first); brn(end)
      t = not($first); t = and(t, $second); brzp(subtract)
      t = andi(t, 0); t = addi(t, 1); br(end)
      subtract: t = not(a); t = add(t, b); t = not(t)
---
each: [{ is: "==", jump: brz }, { is: "!=", jump: brnp }]
patterns:
  - { match: "if a $is b { pc = to }", emit: "not(add(not(a), b)); $jump(to)" }
  - { match: "if a $is c { pc = to }", with: { c: constant }, if: "c + 15 <u 32", emit: "addi(a, -c); $jump(to)" }
  - { match: "if a $is c { pc = to }", with: { c: constant }, if: "c + 15 >=u 32", emit: "add(a, -c); $jump(to)" }
