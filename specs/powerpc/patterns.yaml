# yaml-language-server: $schema=../schema.json
# What takes several instructions, or an instruction with computed fields.

operands:
  shifted: { bits: 32, signed: true, align: 0x10000 }

functions:
  # Whether the set bits are one run, and where that starts and ends, counted from the top.
  isRun(c): "c != 0 && (c | c - 1) + 1 & c == 0"
  first(c): "clz(c)"
  last(c): "31 - ctz(c)"
  upper(c): "sext((c + 0x8000)[31:16], i32)"
  lower(c): "sext(c[15:0], i32)"

patterns:
  - { match: x, emit: "or(x, x)" }
  - { match: c, with: { c: constant }, if: "c[15:0] == 0 && c != 0", emit: "addis(nothing, upper(c))" }
  - { match: c, with: { c: constant }, emit: "ori(addis(nothing, c >>s 16), c[15:0])" }
  - { match: s, with: { s: absolute },   emit: "addi(addis(nothing, %ha(s)), %l(s))" }
  - { match: s, with: { s: local-exec }, emit: "addi(addis(r2, %tprel_ha(s)), %tprel_l(s))" }

  - { match: x + c, with: { c: shifted }, if: "c != 0", emit: "addis(x, upper(c))" }
  - { match: x | c, with: { c: constant }, if: "c[15:0] == 0", emit: "oris(x, c[31:16])" }
  - { match: x ^ c, with: { c: constant }, if: "c[15:0] == 0", emit: "xoris(x, c[31:16])" }
  - { match: ~x, emit: "nor(x, x)" }

  - { match: x & c, with: { c: constant }, if: "isRun(c)", emit: "rlwinm(x, 0, first(c), last(c))" }
  - { match: x & c, with: { c: constant }, if: "isRun(~c) && !isRun(c) && c != 0", emit: "rlwinm(x, 0, last(~c) + 1, first(~c) - 1)" }
  - { match: x & c, with: { c: constant }, if: "c[15:0] == 0 && !isRun(c) && !isRun(~c)", emit: "andis.(x, c[31:16])" }
  - match: x >>u n & c
    with: { n: uimm5, c: constant }
    if: isRun(c & -1 >>u n)
    emit: rlwinm(x, -n & 31, first(c & -1 >>u n), last(c & -1 >>u n))
  - { match: x << n & c,   with: { n: uimm5, c: constant }, if: "isRun(c & -1 << n)", emit: "rlwinm(x, n, first(c & -1 << n), last(c & -1 << n))" }
  - { match: (x & c) << n, with: { n: uimm5, c: constant }, if: "isRun(c << n)",      emit: "rlwinm(x, n, first(c << n), last(c << n))" }
  - { match: x >>u m << n, with: { m: uimm5, n: uimm5 }, emit: "rlwinm(x, n - m & 31, first(-1 >>u m << n), 31 - n)" }
  - match: (x >>u m & c) << n
    with: { m: uimm5, n: uimm5, c: constant }
    if: isRun((c & -1 >>u m) << n)
    emit: rlwinm(x, n - m & 31, first((c & -1 >>u m) << n), last((c & -1 >>u m) << n))
  - { match: "rotl(x, n)", emit: "rlwnm(x, n, 0, 31)" }
  - { match: "rotr(x, n)", with: { n: uimm5 }, emit: "rotlwi(x, -n & 31)" }
  - { match: bswap(x), emit: "rlwimi(rlwimi(rotlwi(x, 8), x, 24, 0, 7), x, 24, 16, 23)" }

  - { match: zext(a == 0), emit: "srwi(cntlzw(a), 5)" }
  - { match: zext(a == b), emit: "srwi(cntlzw(xor(a, b)), 5)" }
  - { match: zext(a == c), with: { c: uimm16 }, emit: "srwi(cntlzw(xori(a, c)), 5)" }
  - { match: zext(a != b), emit: "nonzero(xor(a, b))" }
  - { match: zext(a != c), with: { c: uimm16 }, if: "c != 0", emit: "nonzero(xori(a, c))" }
  - { match: zext(a <s 0), emit: "srwi(a, 31)" }
  - { match: zext(a <s b), emit: "neg(below.mask(xoris(a, 0x8000), xoris(b, 0x8000)))" }
  - { match: x + zext(a <u b), emit: "subf(below.mask(a, b), x)" }
  - { match: x - zext(a <u b), emit: "add(below.mask(a, b), x)" }

---
each:
  - { bits: 1,  first: 31 }
  - { bits: 8,  first: 24 }
  - { bits: 16, first: 16 }

patterns:
  - { match: "zext(x, i32)", with: { x: i$bits }, emit: "rlwinm(x, 0, $first, 31)" }
  - { match: "zext(x, i32) << n", with: { x: i$bits, n: uimm5 }, if: "n <=u $first", emit: "rlwinm(x, n, $first - n, 31 - n)" }
  - { match: "zext((x >>u n)[bits - 1:0], i32)", with: { n: uimm5 }, if: "n <=u $first", emit: "rlwinm(x, -n & 31, $first, 31)" }

---
# A comparison leaves its result in any condition field, on which the branch then goes.
each:
  - { is: "<s",  straight: lt, swapped: gt, cmp: cmpw,  imm: simm16 }
  - { is: "<=s", straight: le, swapped: ge, cmp: cmpw,  imm: simm16 }
  - { is: "<u",  straight: lt, swapped: gt, cmp: cmplw, imm: uimm16 }
  - { is: "<=u", straight: le, swapped: ge, cmp: cmplw, imm: uimm16 }

patterns:
  - { match: "if a $is b { pc = t }", emit: "b$straight($cmp(a, b), t)" }
  - { match: "if a $is c { pc = t }", with: { c: $imm }, emit: "b$straight(${cmp}i(a, c), t)" }
  - { match: "if c $is a { pc = t }", with: { c: $imm }, if: "c == c", emit: "b$swapped(${cmp}i(a, c), t)" }

---
each:
  - { is: "==", c: eq }
  - { is: "!=", c: ne }

patterns:
  - { match: "if a $is b { pc = t }", emit: "b$c(cmpw(a, b), t)" }
  - { match: "if a $is k { pc = t }", with: { k: simm16 }, emit: "b$c(cmpwi(a, k), t)" }
  - { match: "if a $is k { pc = t }", with: { k: uimm16 }, if: "k >u 0x7fff", emit: "b$c(cmplwi(a, k), t)" }

---
# A form with a dot compares its own result with zero.
each:
  - { op: add,    inputs: "a, b" }
  - { op: subf,   inputs: "a, b" }
  - { op: and,    inputs: "a, b" }
  - { op: or,     inputs: "a, b" }
  - { op: xor,    inputs: "a, b" }
  - { op: extsb,  inputs: a }
  - { op: extsh,  inputs: a }
  - { op: rlwinm, inputs: "a, n, from, to" }

peepholes:
  - { match: "d = $op($inputs); cr0 = cmpwi(d, 0)", into: "d = $op.($inputs)" }

---
peepholes:
  - { match: "d = andi.(a, c); cr0 = cmpwi(d, 0)", into: "d = andi.(a, c)" }
  - { match: "d = andis.(a, c); cr0 = cmpwi(d, 0)", into: "d = andis.(a, c)" }
  - { match: "d = or(a, a); cr0 = cmpwi(a, 0)", into: "d = or.(a, a)" }
