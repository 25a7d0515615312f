# yaml-language-server: $schema=../schema.json
# What takes several instructions.

patterns:
  - { match: x, emit: "or(x, zero)" }
  - { match: c, with: { c: constant }, if: "c[15:0] == 0 && c != 0", emit: "lui(c[31:16])" }
  - { match: c, with: { c: constant }, emit: "ori(lui(c[31:16]), c[15:0])" }
  - { match: s, with: { s: absolute },   emit: "addiu(lui(%hi(s)), %lo(s))" }
  - { match: s, with: { s: local-exec }, emit: "addu(addiu(lui(%tprel_hi(s)), %tprel_lo(s)), rdhwr())" }

  - { match: ~x, emit: "nor(x, zero)" }
  - { match: bswap(x), emit: "rotr(wsbh(x), 16)" }
  - { match: bswap(x), with: { x: i16 }, emit: "wsbh(x)" }
  - { match: "rotl(x, n)", with: { n: uimm5 }, emit: "rotr(x, -n & 31)" }
  - { match: x & c, with: { c: constant }, if: "c >s 0xffff && c & (c + 1) == 0", emit: "ext(x, 0, 32 - clz(c))" }
  - { match: x >>u n & c, with: { n: uimm5, c: constant }, if: "c >s 0 && c & (c + 1) == 0 && n <=u clz(c)", emit: "ext(x, n, 32 - clz(c))" }
  - { match: "zext((x >>u n)[7:0], i32)",  with: { n: uimm5 }, if: "n <=u 24", emit: "ext(x, n, 8)" }
  - { match: "zext((x >>u n)[15:0], i32)", with: { n: uimm5 }, if: "n <=u 16", emit: "ext(x, n, 16)" }

  - { match: "a == c ? x : y", with: { c: constant }, if: "c == 0", emit: "movz(y, x, a)" }
  - { match: "a != c ? x : y", with: { c: constant }, if: "c == 0", emit: "movn(y, x, a)" }
  - { match: "a == b ? x : y", emit: "movz(y, x, xor(a, b))" }
  - { match: "a != b ? x : y", emit: "movn(y, x, xor(a, b))" }
  - { match: "a == c ? x : y", with: { c: uimm16 }, emit: "movz(y, x, xori(a, c))" }
  - { match: "a != c ? x : y", with: { c: uimm16 }, emit: "movn(y, x, xori(a, c))" }
  - { match: zext(a == b), emit: "sltiu(xor(a, b), 1)" }
  - { match: zext(a != b), emit: "sltu(zero, xor(a, b))" }
  - { match: zext(a == c), with: { c: uimm16 }, emit: "sltiu(xori(a, c), 1)" }
  - { match: zext(a != c), with: { c: uimm16 }, emit: "sltu(zero, xori(a, c))" }
  - { match: zext(a == 0), emit: "sltiu(a, 1)" }
  - { match: zext(a != 0), emit: "sltu(zero, a)" }

---
# Branches compare for equality, or with zero. Any other comparison is computed first.
each:
  - { s: s, slt: slt,  slti: slti,  last: 32767 }
  - { s: u, slt: sltu, slti: sltiu, last: -1 }

patterns:
  - { match: "if a <$s b { pc = t }",  emit: "bnez($slt(a, b), t)" }
  - { match: "if a <=$s b { pc = t }", emit: "beqz($slt(b, a), t)" }
  - { match: "if a <$s c { pc = t }",  with: { c: simm16 }, emit: "bnez($slti(a, c), t)" }
  - { match: "if c <=$s a { pc = t }", with: { c: simm16 }, emit: "beqz($slti(a, c), t)" }
  - { match: "if a <=$s c { pc = t }", with: { c: simm16 }, if: "c != 32767 && c != last", emit: "bnez($slti(a, c + 1), t)" }
  - { match: "if c <$s a { pc = t }",  with: { c: simm16 }, if: "c != 32767 && c != last", emit: "beqz($slti(a, c + 1), t)" }
  - { match: "c <$s a ? x : y",        with: { c: simm16 }, if: "c != 32767 && c != last", emit: "movz(y, x, $slti(a, c + 1))" }

---
each: [{ div: div }, { div: divu }]

# One division leaves both its quotient and its remainder.
peepholes:
  - { match: "$div(a, b); q = mflo(); $div(a, b)", apart: [q], into: "$div(a, b); q = mflo()" }
  - { match: "$div(a, b); r = mfhi(); $div(a, b)", apart: [r], into: "$div(a, b); r = mfhi()" }
