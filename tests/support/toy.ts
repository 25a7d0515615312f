/** A small big-endian CPU with 16-bit addresses and instructions of two, four and ten bytes. */
export const TOY = `
version: 1
name: toy
byteOrder: big
pointerBits: 16
features:
  mul: { description: Multiplication }
registers:
  r0..r7: { bits: 16, aliases: { sp: r7 } }
classes:
  R: { registers: [r0..r7] }
operands:
  small: { bits: 6, signed: true }
  word:  { bits: 16, relocations: [ABS] }
  huge:  { bits: 64, signed: true }
  near:  { bits: 9, signed: true, align: 2, relative: true }
  whole: { bits: 16, signed: true, align: 2, relative: true, relocations: [REL] }
relocations:
  ABS:  { number: 1, value: S }
  REL:  { number: 2, value: S - P }
  DATA: { number: 3, value: S, bits: 16, check: S <u 0x10000 }
formats:
  Three:
    operands: { d: out R, a: R, b: R }
    syntax: "{mnemonic} {d}, {a}, {b}"
    encoding: "0000 fn:3 d a b"
instructions:
  add: { format: Three, fn: 1, does: "d = a + b" }
  mul: { format: Three, fn: 2, does: "d = a * b", requires: [mul] }
  addi: { operands: { d: out R, a: R, i: small }, syntax: "addi {d}, {a}, #{i}", encoding: "0001 d a i", does: "d = a + i" }
  set: { operands: { d: out R, i: word }, syntax: "set {d}, {i}", encoding: "0010 000000000 d i", does: "d = i" }
  big: { operands: { i: huge }, syntax: "big {i}", encoding: "0011 000000000000 i", does: "" }
  bz: { operands: { a: R, to: near }, syntax: "bz {a}, {to}", encoding: "0100 0 a to[8:1]", does: "if a == 0 { pc = to }", far: "bnz(a, end); jmp(to)" }
  bnz: { operands: { a: R, to: near }, syntax: "bnz {a}, {to}", encoding: "0100 1 a to[8:1]", does: "if a != 0 { pc = to }" }
  jmp: { operands: { to: whole }, syntax: "jmp {to}", encoding: "0101 000000000000 to", does: "pc = to" }
assembly:
  comment: ";"
  nop: "r0 = addi(r0, 0)"
`;
