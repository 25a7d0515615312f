/** A CPU unlike the shipped ones: big-endian, 16-bit, with flags, sub-registers, ports and every operation. */
import { BUILTINS } from "../../generator/language/builtins.ts";

const BINARY = "+ - * /u /s %u %s & | ^ << >>u >>s".split(" ").map((operator) => `x ${operator} y`);
const TESTS = "== != <u <=u <s <=s".split(" ").map((operator) => `zext(x ${operator} y, T)`);
const CALLS = [...BUILTINS]
  .filter(([, { takes, converts }]) => takes === "integer" && !converts)
  .map(([name, { arity }]) => `${name}(${arity === 1 ? "x" : "x, y"})`);

/** Each integer operation at a width narrower than, equal to and between those of WebAssembly. */
const operations = [8, 13, 32, 48, 64].flatMap((bits) =>
  [...BINARY, ...TESTS, ...CALLS]
    .filter((text) => bits % 8 === 0 || !text.startsWith("bswap"))
    .map(
      (text) =>
        `let x = d[${bits - 1}:0]; let y = s[${bits - 1}:0]; let r = ${text.replace("T", `i${bits}`)}; d = ${bits < 64 ? "sext(r)" : "r"}`,
    ),
);

export const AWKWARD = `
version: 1
name: awkward
byteOrder: big
pointerBits: 16
ports: { console: 0xff00, exit: 0xff02 }
memory:
  ram: { start: 0x100, size: 0xfe00, holds: [code, constants, data, zeros] }

subRegisters:
  low:  { offset: 0, bits: 8 }
  high: { offset: 8, bits: 8 }
registers:
  l0..l3: { bits: 8 }
  h0..h3: { bits: 8 }
  r0..r3: { bits: 16, parts: { low: [l0..l3], high: [h0..h3] } }
  r4..r7: { bits: 16 }
  w0..w3: { bits: 64 }
  equal: { bits: 1 }
  carry: { bits: 1 }
classes:
  GPR:  { registers: [r0..r7] }
  Low:  { registers: [l0..l3] }
  High: { registers: [h0..h3] }
  Wide: { registers: [w0..w3] }
operands:
  word:  { bits: 16, relocations: [R_WORD] }
  small: { bits: 6, signed: true }
  near:  { bits: 17, signed: true, align: 2, relative: true, relocations: [R_NEAR] }
relocations:
  R_DATA: { number: 1, bits: 16, value: S }
  R_WORD: { number: 2, value: "S[15:0]" }
  R_NEAR: { number: 3, value: S - P }

formats:
  Two:    { operands: { d: inout GPR, s: GPR },          syntax: "{mnemonic} {d}, {s}",      encoding: "000000 op:4 d:3 s:3" }
  Load:   { operands: { d: out GPR, s: GPR, at: small }, syntax: "{mnemonic} {d}, {at}({s})", encoding: "01 op:2 at d:3 s:3" }
  Branch: { operands: { to: near },                      syntax: "{mnemonic} {to}",           encoding: "100000000000 op:4 to[16:1]" }
  Wide:   { operands: { d: inout Wide, s: Wide },        syntax: "{mnemonic} {d}, {s}",       encoding: "11 op:10 d s" }

instructions:
  add:  { format: Two, op: 0, does: "let sum = d + s; d = sum; carry = sum <u s" }
  adc:  { format: Two, op: 1, does: "d = d + s + zext(carry)" }
  cmp:  { format: Two, op: 2, operands: { d: GPR, s: GPR }, does: "equal = d == s; carry = d <u s" }
  swap: { format: Two, op: 3, operands: { d: inout GPR, s: inout GPR }, does: "d = s; s = d" }
  addb: { format: Two, op: 4, operands: { d: inout High, s: Low }, does: "d = d + s" }
  pop:  { format: Two, op: 5, operands: { d: out GPR, s: inout GPR }, does: "s = s + 2; d = mem16[s]" }
  ldif: { format: Two, op: 6, does: "d = d[0] ? mem16[s] : d + 1" }
  stif: { format: Two, op: 7, operands: { d: GPR, s: GPR }, does: "if d[1] { mem8[s] = d[15:8] }" }
  jr:   { format: Two, op: 8, operands: { d: out GPR, s: GPR }, does: "d = next; pc = s" }
  mulx: { format: Wide, op: 1023, does: "d = (sext(d, i128) * zext(s, i128))[95:32]" }
  ld:   { format: Load, op: 0, does: "d = mem16[s + at]" }
  st:   { format: Load, op: 1, operands: { d: GPR, s: GPR, at: small }, does: "mem16[s + at] = d" }
  ldw:  { format: Load, op: 2, operands: { d: out Wide, s: GPR, at: small }, does: "d = mem64[s + at]" }
  stw:  { format: Load, op: 3, operands: { d: Wide, s: GPR, at: small }, does: "mem64[s + at] = d" }
  li:   { operands: { d: out GPR, n: word }, syntax: "li {d}, {n}", encoding: "1000000000010 d n", does: "d = n" }
  jmp:  { format: Branch, op: 0, does: "pc = to" }
  beq:  { format: Branch, op: 1, does: "if equal { pc = to }" }
  bcs:  { format: Branch, op: 2, does: "if carry { pc = to }" }
${operations.map((does, index) => `  op${index}: { format: Wide, op: ${index}, does: "${does}" }`).join("\n")}
`;
