/** A CPU that computes in data registers and reaches memory only through address registers. */
const MOVES = `
  toa: { format: Two, op: 0x42, operands: { rd: out A, a: D }, does: "rd = a" }
  tod: { format: Two, op: 0x43, operands: { rd: out D, a: A }, does: "rd = a" }`;

export function addressAndData({ moves }: { moves: boolean }): string {
  return `version: 1
pointerBits: 32
triples: [riscv32]
standIn: true
registers:
  d0..d9: { bits: 32 }
  a0..a7: { bits: 32, aliases: { sp: a7, lr: a6 } }
classes:
  D: { registers: [d0..d9] }
  A: { registers: [a0..a7] }
banks:
  Data:    { classes: [D] }
  Address: { classes: [A] }
operands:
  short: { bits: 16, signed: true }
  word:  { bits: 32, signed: true, relocations: [R_WORD] }
  near:  { bits: 32, signed: true, relative: true, relocations: [R_NEAR] }
relocations:
  R_WORD: { number: 1, bits: 32, value: S }
  R_NEAR: { number: 2, value: S - P }
formats:
  Three:  { operands: { rd: out D, a: D, b: D }, syntax: "{mnemonic} {rd}, {a}, {b}", encoding: "op:8 rd:4 a:4 b:4 000000000000" }
  Two:    { syntax: "{mnemonic} {rd}, {a}", encoding: "op:8 rd:4 a:4 0000000000000000" }
  Offset: { operands: { rd: out D, a: A, n: short }, syntax: "{mnemonic} {rd}, {n}({a})", encoding: "op:8 rd:4 a:4 n" }
  Store:  { format: Offset, operands: { rd: D, a: A, n: short } }
  Word:   { syntax: "{mnemonic} {rd}, {n}", encoding: "op:8 rd:4 00000000000000000000; n" }
  Branch: { operands: { a: D, b: D, to: near }, syntax: "{mnemonic} {a}, {b}, {to}", encoding: "op:8 a:4 b:4 0000000000000000; to" }
  Jump:   { operands: { to: near }, syntax: "{mnemonic} {to}", encoding: "op:8 000000000000000000000000; to" }
  Via:    { operands: { a: A }, syntax: "{mnemonic} {a}", encoding: "op:8 a:4 00000000000000000000" }
instructions:
  add:  { format: Three, op: 0x01, does: "rd = a + b" }
  sub:  { format: Three, op: 0x02, does: "rd = a - b" }
  and:  { format: Three, op: 0x03, does: "rd = a & b" }
  or:   { format: Three, op: 0x04, does: "rd = a | b" }
  xor:  { format: Three, op: 0x05, does: "rd = a ^ b" }
  shl:  { format: Three, op: 0x06, does: "rd = a << (b & 31)" }
  shr:  { format: Three, op: 0x07, does: "rd = a >>u (b & 31)" }
  sar:  { format: Three, op: 0x08, does: "rd = a >>s (b & 31)" }
  sltu: { format: Three, op: 0x09, does: "rd = zext(a <u b)" }
  mul:  { format: Three, op: 0x0a, does: "rd = a * b" }
  adda: { format: Three, op: 0x0b, operands: { rd: out A, a: A, b: A }, does: "rd = a + b" }
  addx: { format: Three, op: 0x0c, operands: { rd: out A, a: A, b: D }, does: "rd = a + b" }
  addi: { format: Offset, op: 0x10, operands: { rd: out D, a: D, n: short }, does: "rd = a + n" }
  lea:  { format: Offset, op: 0x11, operands: { rd: out A, a: A, n: short }, does: "rd = a + n" }
  li:   { format: Word, op: 0x18, operands: { rd: out D, n: word }, does: "rd = n" }
  la:   { format: Word, op: 0x19, operands: { rd: out A, n: word }, does: "rd = n" }
  ldb:  { format: Offset, op: 0x20, does: "rd = zext(mem8[a + n])" }
  ldh:  { format: Offset, op: 0x21, does: "rd = zext(mem16[a + n])" }
  ldw:  { format: Offset, op: 0x22, does: "rd = mem[a + n]" }
  lda:  { format: Offset, op: 0x23, operands: { rd: out A, a: A, n: short }, does: "rd = mem[a + n]" }
  stb:  { format: Store,  op: 0x28, does: "mem8[a + n] = rd[7:0]" }
  sth:  { format: Store,  op: 0x29, does: "mem16[a + n] = rd[15:0]" }
  stw:  { format: Store,  op: 0x2a, does: "mem[a + n] = rd" }
  sta:  { format: Store,  op: 0x2b, operands: { rd: A, a: A, n: short }, does: "mem[a + n] = rd" }
  beq:  { format: Branch, op: 0x30, does: "if a == b { pc = to }" }
  bne:  { format: Branch, op: 0x31, does: "if a != b { pc = to }" }
  blt:  { format: Branch, op: 0x32, does: "if a <s b { pc = to }" }
  bltu: { format: Branch, op: 0x33, does: "if a <u b { pc = to }" }
  beqa: { format: Branch, op: 0x34, operands: { a: A, b: A, to: near }, does: "if a == b { pc = to }" }
  bnea: { format: Branch, op: 0x35, operands: { a: A, b: A, to: near }, does: "if a != b { pc = to }" }
  jmp:  { format: Jump, op: 0x38, does: "pc = to" }
  call: { format: Jump, op: 0x39, does: "lr = next; pc = to" }
  jr:   { format: Via,  op: 0x3a, does: "pc = a" }
  callr: { format: Via, op: 0x3b, does: "lr = next; pc = a" }${moves ? MOVES : ""}
patterns:
  - { match: s, with: { s: absolute }, emit: la(s) }
abis:
  standard:
    stackPointer: sp
    framePointer: a4
    link: lr
    scratch: a5
    preserved: [{ registers: [d6..d9, a3, a4] }]
    stackAlignment: 8
    arguments: [{ registers: [d0..d3], evenPairs: anonymous, straddle: true }]
    results: [{ registers: [d0, d1] }]
memory:
  ram: { start: 0, size: 0x100_0000 }
ports: { console: 0x1000_0000, exit: 0x1000_0004 }
`;
}
