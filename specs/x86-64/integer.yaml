# yaml-language-server: $schema=../schema.json
# Integer instructions. A name ends in its width and its operands, the destination first: r, m or i.

functions:
  status(r, c, o):  "concat(o, r <s 0, r == 0, ~popcount(r[7:0])[0], c)"
  sumFlags(a, b, r):  "status(r, (a & b | (a | b) & ~r) <s 0, ((a ^ r) & (b ^ r)) <s 0)"
  diffFlags(a, b, r): "status(r, (~a & b | (~a | b) & r) <s 0, ((a ^ b) & (a ^ r)) <s 0)"
  bitFlags(a, b, r):  "status(r, 0[0], 0[0])"
  productFlags(lost): "concat(lost, open, open, open, lost)"
---
# The shapes of an encoding. `op` is the opcode less its lowest bit, which tells a byte from the other widths.
# `digit` stands in ModRM where there is no second register. Those that end in F have 0x0f before the opcode.
each:
  - { size: 8,  suffix: b, prefix: "",          wide: 0, full: 0 }
  - { size: 16, suffix: w, prefix: "01100110;", wide: 0, full: 1 }
  - { size: 32, suffix: l, prefix: "",          wide: 0, full: 1 }
  - { size: 64, suffix: q, prefix: "",          wide: 1, full: 1 }
formats:
  W$size: { w: $wide, f: $full, syntax: "{mnemonic} {s}, {d}", itinerary: alu }
  MR$size:  { format: W$size, encoding: "$prefix optional 0100 w:1 s[3] 0 d[3]; op:7 f:1; 11 s[2:0] d[2:0]" }
  RR$size:  { format: W$size, encoding: "$prefix optional 0100 w:1 d[3] 0 s[3]; op:7 f:1; 11 d[2:0] s[2:0]" }
  RM$size:  { format: W$size, encoding: "$prefix optional 0100 w:1 d[3] s.x s.b; op:7 f:1; s.mod d[2:0] s.rm", itinerary: load }
  ToM$size: { format: W$size, encoding: "$prefix optional 0100 w:1 s[3] d.x d.b; op:7 f:1; d.mod s[2:0] d.rm", itinerary: store }
  R$size:   { format: W$size, encoding: "$prefix optional 0100 w:1 00 d[3]; op:7 f:1; 11 digit:3 d[2:0]" }
  M$size:   { format: W$size, encoding: "$prefix optional 0100 w:1 0 d.x d.b; op:7 f:1; d.mod digit:3 d.rm", itinerary: store }
  RI$size:  { format: W$size, encoding: "$prefix optional 0100 w:1 00 d[3]; 100000 s.short f:1; 11 digit:3 d[2:0]" }
  MI$size:  { format: W$size, encoding: "$prefix optional 0100 w:1 0 d.x d.b; 100000 s.short f:1; d.mod digit:3 d.rm", itinerary: store }
  RRF$size: { format: W$size, encoding: "$prefix optional 0100 w:1 d[3] 0 s[3]; 00001111; op:8; 11 d[2:0] s[2:0]" }
  RMF$size: { format: W$size, encoding: "$prefix optional 0100 w:1 d[3] s.x s.b; 00001111; op:8; s.mod d[2:0] s.rm", itinerary: load }
  Locked$size:
    format: W$size
    syntax: "lock {mnemonic} {s}, {d}"
    encoding: "$prefix 11110000; optional 0100 w:1 s[3] d.x d.b; 00001111; op:7 f:1; d.mod s[2:0] d.rm"
    atomic: sequential
    itinerary: store
  Accumulator$size: { format: W$size, encoding: "$prefix optional 0100 w:1 000; op:7 f:1" }
  Multiply$size:
    format: W$size
    syntax: "{mnemonic} {s}, {a}, {d}"
    encoding: "$prefix optional 0100 w:1 d[3] 0 a[3]; 011010 s.short 1; 11 d[2:0] a[2:0]"
    itinerary: multiply
  Load$size: { format: W$size, encoding: "$prefix optional 0100 w:1 00 d[3]; 1011 f:1 d[2:0]; s" }
---
each:
  - [{ size: 8, suffix: b }, { size: 16, suffix: w }, { size: 32, suffix: l }, { size: 64, suffix: q }]
  - - { name: add, code: 0, result: a + b,            sets: sumFlags }
    - { name: or,  code: 1, result: a | b,            sets: bitFlags }
    - { name: adc, code: 2, result: a + b + zext(cf), sets: sumFlags }
    - { name: sbb, code: 3, result: a - b - zext(cf), sets: diffFlags }
    - { name: and, code: 4, result: a & b,            sets: bitFlags }
    - { name: sub, code: 5, result: a - b,            sets: diffFlags }
    - { name: xor, code: 6, result: a ^ b,            sets: bitFlags }
instructions:
  ${name}${size}rr:
    { format: MR$size, mnemonic: $name$suffix, op: 4 * code, operands: { d: inout GR$size, s: GR$size },
      does: "let a = d; let b = s; let r = $result; d = r; flags = $sets(a, b, r)" }
  ${name}${size}ri:
    { format: RI$size, mnemonic: $name$suffix, digit: $code, operands: { d: inout GR$size, s: Imm$size },
      does: "let a = d; let b = s; let r = $result; d = r; flags = $sets(a, b, r)" }
  ${name}${size}rm:
    { format: RM$size, mnemonic: $name$suffix, op: 4 * code + 1, operands: { d: inout GR$size, s: Address },
      does: "let a = d; let b = mem$size[s]; let r = $result; d = r; flags = $sets(a, b, r)" }
  ${name}${size}mr:
    { format: ToM$size, mnemonic: $name$suffix, op: 4 * code, operands: { d: Address, s: GR$size },
      does: "let a = mem$size[d]; let b = s; let r = $result; mem$size[d] = r; flags = $sets(a, b, r)" }
  ${name}${size}mi:
    { format: MI$size, mnemonic: $name$suffix, digit: $code, operands: { d: Address, s: Imm$size },
      does: "let a = mem$size[d]; let b = s; let r = $result; mem$size[d] = r; flags = $sets(a, b, r)" }
shortForms:
  ${name}${size}ai:
    { format: Accumulator$size, mnemonic: $name$suffix, op: 4 * code + 2, operands: { d: A$size, s: Full$size },
      means: "d = ${name}${size}ri(d, s.n)" }
---
each:
  - { size: 8, suffix: b }
  - { size: 16, suffix: w }
  - { size: 32, suffix: l }
  - { size: 64, suffix: q }
instructions:
  cmp${size}rr: { format: MR$size,  mnemonic: cmp$suffix, op: 0x1c, operands: { d: GR$size, s: GR$size }, does: "flags = diffFlags(d, s, d - s)" }
  cmp${size}ri: { format: RI$size,  mnemonic: cmp$suffix, digit: 7, operands: { d: GR$size, s: Imm$size }, does: "flags = diffFlags(d, s, d - s)" }
  cmp${size}rm: { format: RM$size,  mnemonic: cmp$suffix, op: 0x1d, operands: { d: GR$size, s: Address }, does: "let b = mem$size[s]; flags = diffFlags(d, b, d - b)" }
  cmp${size}mr: { format: ToM$size, mnemonic: cmp$suffix, op: 0x1c, operands: { d: Address, s: GR$size }, does: "let a = mem$size[d]; flags = diffFlags(a, s, a - s)", itinerary: load }
  cmp${size}mi: { format: MI$size,  mnemonic: cmp$suffix, digit: 7, operands: { d: Address, s: Imm$size }, does: "let a = mem$size[d]; flags = diffFlags(a, s, a - s)", itinerary: load }
  test${size}rr: { format: MR$size, mnemonic: test$suffix, op: 0x42, operands: { d: GR$size, s: GR$size }, does: "flags = bitFlags(d, s, d & s)" }
  test${size}ri: { format: R$size,  mnemonic: test$suffix, op: 0x7b, digit: 0, operands: { d: GR$size, s: Full$size }, does: "flags = bitFlags(d, s, d & s)" }
  test${size}mi: { format: M$size,  mnemonic: test$suffix, op: 0x7b, digit: 0, operands: { d: Address, s: Full$size }, does: "flags = bitFlags(s, s, mem$size[d] & s)", itinerary: load }

  mov${size}rr: { format: MR$size,  mnemonic: mov$suffix, op: 0x44, operands: { d: out GR$size, s: GR$size }, does: "d = s" }
  mov${size}mr: { format: ToM$size, mnemonic: mov$suffix, op: 0x44, operands: { d: Address, s: GR$size }, does: "mem$size[d] = s" }
  mov${size}mi: { format: M$size,   mnemonic: mov$suffix, op: 0x63, digit: 0, operands: { d: Address, s: Full$size }, does: "mem$size[d] = s" }
  # Loading part of a register waits for the rest of it.
  mov${size}rm: { format: RM$size,  mnemonic: mov$suffix, op: 0x45, operands: { d: out GR$size, s: Address }, does: "d = mem$size[s]", cost: "size <u 32 ? 3 : 1" }

  not${size}r: { format: R$size, mnemonic: not$suffix, op: 0x7b, digit: 2, operands: { d: inout GR$size }, syntax: "{mnemonic} {d}", does: "d = ~d" }
  neg${size}r: { format: R$size, mnemonic: neg$suffix, op: 0x7b, digit: 3, operands: { d: inout GR$size }, syntax: "{mnemonic} {d}", does: "d = -d; flags = diffFlags(0, d, -d)" }
  inc${size}r: { format: R$size, mnemonic: inc$suffix, op: 0x7f, digit: 0, operands: { d: inout GR$size }, syntax: "{mnemonic} {d}", does: "d = d + 1; flags = concat(sumFlags(d, 1, d + 1)[4:1], cf)", cost: 3 }
  dec${size}r: { format: R$size, mnemonic: dec$suffix, op: 0x7f, digit: 1, operands: { d: inout GR$size }, syntax: "{mnemonic} {d}", does: "d = d - 1; flags = concat(diffFlags(d, 1, d - 1)[4:1], cf)", cost: 3 }

  inc${size}m: { format: M$size, mnemonic: inc$suffix, op: 0x7f, digit: 0, operands: { d: Address }, syntax: "{mnemonic} {d}", does: "let a = mem$size[d]; mem$size[d] = a + 1; flags = concat(sumFlags(a, 1, a + 1)[4:1], cf)" }
  dec${size}m: { format: M$size, mnemonic: dec$suffix, op: 0x7f, digit: 1, operands: { d: Address }, syntax: "{mnemonic} {d}", does: "let a = mem$size[d]; mem$size[d] = a + -1; flags = concat(diffFlags(a, 1, a - 1)[4:1], cf)" }

  xchg${size}mr:
    { format: ToM$size, mnemonic: xchg$suffix, op: 0x43, operands: { s: inout GR$size, d: Address }, atomic: sequential,
      does: "s = mem$size[d]; mem$size[d] = s" }
  xadd${size}mr:
    { format: Locked$size, mnemonic: xadd$suffix, op: 0x60, operands: { s: inout GR$size, d: Address },
      does: "let old = mem$size[d]; s = old; mem$size[d] = old + s; flags = sumFlags(old, s, old + s)" }
  cmpxchg${size}mr:
    { format: Locked$size, mnemonic: cmpxchg$suffix, op: 0x58, operands: { a: inout A$size, d: Address, s: GR$size },
      does: "let old = mem$size[d]; if old == a { mem$size[d] = s } else { a = old }; flags = diffFlags(a, old, a - old)" }
  compareSwap$size:
    { operands: { a: inout A$size, d: Address, s: GR$size }, atomic: sequential, expand: "a = cmpxchg${size}mr(a, d, s)",
      does: "let old = mem$size[d]; a = old; if old == a { mem$size[d] = s }" }
shortForms:
  cmp${size}ai:  { format: Accumulator$size, mnemonic: cmp$suffix,  op: 0x1e, operands: { d: A$size, s: Full$size }, means: "cmp${size}ri(d, s.n)" }
  test${size}ai: { format: Accumulator$size, mnemonic: test$suffix, op: 0x54, operands: { d: A$size, s: Full$size }, means: "test${size}ri(d, s.n)" }
---
# A count is taken modulo 32, or modulo 64 for 64 bits. The carry is the last bit shifted out.
each:
  - - { size: 8,  suffix: b, top: 4 }
    - { size: 16, suffix: w, top: 4 }
    - { size: 32, suffix: l, top: 4 }
    - { size: 64, suffix: q, top: 5 }
  - - { name: shl, code: 4, result: "d << n",     sets: "status(r, n >=u size ? open : (d << (n - 1)) <s 0, n == 1 ? (d ^ r) <s 0 : open)" }
    - { name: shr, code: 5, result: "d >>u n",    sets: "status(r, n >=u size ? open : (d >>u (n - 1))[0], n == 1 ? d <s 0 : open)" }
    - { name: sar, code: 7, result: "d >>s n",    sets: "status(r, (d >>s (n - 1))[0], n != 1 && open)" }
    - { name: rol, code: 0, result: "rotl(d, n)", sets: "concat(n == 1 ? (d ^ r) <s 0 : open, flags[3:1], r[0])" }
    - { name: ror, code: 1, result: "rotr(d, n)", sets: "concat(n == 1 ? (d ^ r) <s 0 : open, flags[3:1], r <s 0)" }
instructions:
  ${name}${size}ri:
    { format: R$size, mnemonic: $name$suffix, op: 0x60, digit: $code, operands: { d: inout GR$size, s: Count },
      does: "let n = zext(s[top:0], i$size); let r = $result; d = r; if n != 0 { flags = $sets }" }
  ${name}${size}rc:
    { format: R$size, mnemonic: $name$suffix, op: 0x69, digit: $code, operands: { d: inout GR$size, s: C64 }, syntax: "{mnemonic} %cl, {d}",
      does: "let n = zext(s[top:0], i$size); let r = $result; d = r; if n != 0 { flags = $sets }" }
shortForms:
  ${name}${size}r1:
    { format: R$size, mnemonic: $name$suffix, op: 0x68, digit: $code, operands: { d: GR$size }, syntax: "{mnemonic} {d}",
      means: "d = ${name}${size}ri(d, 1)" }
---
each: [{ size: 32, suffix: l, double: i64 }, { size: 64, suffix: q, double: i128 }]
formats:
  # The low half is in %rax and the high half in %rdx.
  Double$size: { format: R$size, op: 0x7b, syntax: "{mnemonic} {d}" }
instructions:
  lea${size}: { format: RM$size, mnemonic: lea$suffix, op: 0x46, operands: { d: out GR$size, s: Address }, does: "d = s[size - 1:0]", itinerary: alu }

  imul${size}rr:
    { format: RRF$size, mnemonic: imul$suffix, op: 0xaf, operands: { d: inout GR$size, s: GR$size }, itinerary: multiply,
      does: "d = d * s; flags = productFlags(mulhs(d, s) != d * s >>s (size - 1))" }
  imul${size}rm:
    { format: RMF$size, mnemonic: imul$suffix, op: 0xaf, operands: { d: inout GR$size, s: Address },
      does: "let b = mem$size[s]; d = d * b; flags = productFlags(mulhs(d, b) != d * b >>s (size - 1))" }
  imul${size}ri:
    { format: Multiply$size, mnemonic: imul$suffix, operands: { d: out GR$size, a: GR$size, s: Imm$size },
      does: "d = a * s; flags = productFlags(mulhs(a, s) != a * s >>s (size - 1))" }
  mul${size}r:
    { format: Double$size, mnemonic: mul$suffix, digit: 4, operands: { hi: out D$size, lo: inout A$size, d: GR$size }, itinerary: multiply, cost: 2,
      does: "lo = lo * d; hi = mulhu(lo, d); flags = productFlags(mulhu(lo, d) != 0)" }
  imul${size}r:
    { format: Double$size, mnemonic: imul$suffix, digit: 5, operands: { hi: out D$size, lo: inout A$size, d: GR$size }, itinerary: multiply, cost: 2,
      does: "lo = lo * d; hi = mulhs(lo, d); flags = productFlags(mulhs(lo, d) != lo * d >>s (size - 1))" }
  div${size}r:
    { format: Double$size, mnemonic: div$suffix, digit: 6, operands: { lo: inout A$size, hi: inout D$size, d: GR$size }, itinerary: divide,
      does: "let n = concat(hi, lo); if d <=u hi { trap() }; lo = low(n /u zext(d)); hi = low(n %u zext(d)); flags = sext(open)" }
  idiv${size}r:
    { format: Double$size, mnemonic: idiv$suffix, digit: 7, operands: { lo: inout A$size, hi: inout D$size, d: GR$size }, itinerary: divide,
      does: "let n = concat(hi, lo); let q = n /s sext(d); if d == 0 || q != sext(low(q)) { trap() }; lo = low(q); hi = low(n %s sext(d)); flags = sext(open)" }
  udiv$size: { operands: { q: inout A$size, r: temp D$size, d: GR$size },      expand: "r = xor${size}rr(r, r); q = div${size}r(q, r, d)" }
  urem$size: { operands: { r: out early D$size, q: inout A$size, d: GR$size }, expand: "r = xor${size}rr(r, r); q = div${size}r(q, r, d)" }
  sdiv$size: { operands: { q: inout A$size, r: temp D$size, d: GR$size },      expand: "r = spread$size(q); q = idiv${size}r(q, r, d)" }
  srem$size: { operands: { r: out early D$size, q: inout A$size, d: GR$size }, expand: "r = spread$size(q); q = idiv${size}r(q, r, d)" }

  bswap${size}r:
    { format: W$size, mnemonic: bswap$suffix, operands: { d: inout GR$size }, syntax: "{mnemonic} {d}",
      encoding: "optional 0100 w:1 00 d[3]; 00001111; 11001 d[2:0]", does: "d = bswap(d)" }
  bsf${size}rr:
    { format: RRF$size, mnemonic: bsf$suffix, op: 0xbc, operands: { d: inout GR$size, s: GR$size }, itinerary: multiply,
      does: "if s != 0 { d = ctz(s) }; flags = concat(open, open, s == 0, open, open)" }
  bsr${size}rr:
    { format: RRF$size, mnemonic: bsr$suffix, op: 0xbd, operands: { d: inout GR$size, s: GR$size }, itinerary: multiply,
      does: "if s != 0 { d = size - 1 - clz(s) }; flags = concat(open, open, s == 0, open, open)" }

  movzb${size}rr: { format: RRF$size, mnemonic: movzb$suffix, op: 0xb6, operands: { d: out GR$size, s: GR8 },     does: "d = zext(s)", cost: size /u 32 }
  movzw${size}rr: { format: RRF$size, mnemonic: movzw$suffix, op: 0xb7, operands: { d: out GR$size, s: GR16 },    does: "d = zext(s)", cost: size /u 32 }
  movzb${size}rm: { format: RMF$size, mnemonic: movzb$suffix, op: 0xb6, operands: { d: out GR$size, s: Address }, does: "d = zext(mem8[s])", cost: size /u 32 }
  movzw${size}rm: { format: RMF$size, mnemonic: movzw$suffix, op: 0xb7, operands: { d: out GR$size, s: Address }, does: "d = zext(mem16[s])", cost: size /u 32 }
  movsb${size}rr: { format: RRF$size, mnemonic: movsb$suffix, op: 0xbe, operands: { d: out GR$size, s: GR8 },     does: "d = sext(s)" }
  movsw${size}rr: { format: RRF$size, mnemonic: movsw$suffix, op: 0xbf, operands: { d: out GR$size, s: GR16 },    does: "d = sext(s)" }
  movsb${size}rm: { format: RMF$size, mnemonic: movsb$suffix, op: 0xbe, operands: { d: out GR$size, s: Address }, does: "d = sext(mem8[s])" }
  movsw${size}rm: { format: RMF$size, mnemonic: movsw$suffix, op: 0xbf, operands: { d: out GR$size, s: Address }, does: "d = sext(mem16[s])" }
patterns:
  - { match: a /u b, with: { a: i$size, b: i$size }, emit: "udiv$size(a, b)" }
  - { match: a %u b, with: { a: i$size, b: i$size }, emit: "urem$size(a, b)" }
  - { match: a /s b, with: { a: i$size, b: i$size }, emit: "sdiv$size(a, b)" }
  - { match: a %s b, with: { a: i$size, b: i$size }, emit: "srem$size(a, b)" }
  - { match: ctz(a), with: { a: i$size }, unless: [bmi],   emit: "bsf${size}rr(size, a)" }
  - { match: clz(a), with: { a: i$size }, unless: [lzcnt], emit: "xor${size}ri(bsr${size}rr(2 * size - 1, a), size - 1)" }
  # `lea` adds without touching the flags or its inputs.
  - { match: a + b,                with: { a: i$size, b: i$size },                                     emit: "lea$size(a, b, 0, 0)" }
  - { match: a + c,                with: { a: i$size, c: simm32 i$size },                              emit: "lea$size(a, riz, 0, c)" }
  - { match: a + b + c,            with: { a: i$size, b: i$size, c: simm32 i$size },                   emit: "lea$size(a, b, 0, c)" }
  - { match: a + (b << k),         with: { a: i$size, b: i$size, k: scale i$size },                    emit: "lea$size(a, b, k, 0)" }
  - { match: a + (b << k) + c,     with: { a: i$size, b: i$size, k: scale i$size, c: simm32 i$size },  emit: "lea$size(a, b, k, c)" }
  - { match: a << 1,               with: { a: i$size },                                                emit: "lea$size(a, a, 0, 0)" }
---
each:
  - [{ size: 32, suffix: l }, { size: 64, suffix: q }]
  - - { name: popcnt, feature: popcnt, code: 0xb8, counts: popcount, sets: "concat(0[1:0], s == 0, 0[1:0])" }
    - { name: tzcnt,  feature: bmi,    code: 0xbc, counts: ctz,      sets: "concat(open, open, ctz(s) == 0, open, s == 0)" }
    - { name: lzcnt,  feature: lzcnt,  code: 0xbd, counts: clz,      sets: "concat(open, open, clz(s) == 0, open, s == 0)" }
instructions:
  ${name}${size}rr:
    { format: W$size, mnemonic: $name$suffix, requires: [$feature], op: $code, operands: { d: out GR$size, s: GR$size }, itinerary: multiply,
      encoding: "11110011; optional 0100 w:1 d[3] 0 s[3]; 00001111; op:8; 11 d[2:0] s[2:0]", does: "d = $counts(s); flags = $sets" }
---
instructions:
  mov8ri:  { format: Load8,  mnemonic: movb, operands: { d: out GR8,  s: imm8 },   syntax: "{mnemonic} ${s}, {d}", does: "d = s" }
  mov16ri: { format: Load16, mnemonic: movw, operands: { d: out GR16, s: imm16 },  syntax: "{mnemonic} ${s}, {d}", does: "d = s" }
  mov32ri: { format: Load32, mnemonic: movl, operands: { d: out GR32, s: uimm32 }, syntax: "{mnemonic} ${s}, {d}", does: "d = s" }
  mov64ri: { format: R64,    mnemonic: movq, op: 0x63, digit: 0, operands: { d: out GR64, s: Full64 }, does: "d = s" }
  movabs:  { format: Load64, mnemonic: movabsq, operands: { d: out GR64, s: imm64 }, syntax: "{mnemonic} ${s}, {d}", does: "d = s" }
  clear:   { operands: { d: out GR32 }, expand: "d = xor32rr(d, d)", does: "d = 0" }

  movsl64rr: { format: RR64, mnemonic: movslq, op: 0x31, operands: { d: out GR64, s: GR32 },    does: "d = sext(s)" }
  movsl64rm: { format: RM64, mnemonic: movslq, op: 0x31, operands: { d: out GR64, s: Address }, does: "d = sext(mem32[s])" }
  spread32:  { operands: { d: out D32, s: A32 }, syntax: cltd, encoding: "10011001",           does: "d = s >>s 31", itinerary: alu, cost: 3 }
  spread64:  { operands: { d: out D64, s: A64 }, syntax: cqto, encoding: "01001000; 10011001", does: "d = s >>s 63", itinerary: alu, cost: 3 }
  cltq:      { syntax: cltq, encoding: "01001000; 10011000", does: "rax = sext(eax)", itinerary: alu }

  threadPointer:
    { operands: { d: out GR64 }, syntax: "movq %fs:0, {d}", does: "d = thread", itinerary: load,
      encoding: "01100100; 01001 d[3] 00; 10001011; 00 d[2:0] 100; 00100101; zeros:32", zeros: 0 }
patterns:
  - { match: zext(a), with: { a: i1 }, emit: "and32ri(a, 1)" }
  - { match: a & 0xffff_ffff, emit: "mov32rr(a)" }
  - { match: a & 0xffff, emit: "movzw32rr(a)" }
  - { match: a & 0xff, emit: "movzb32rr(a)" }
  - { match: a & 0xffff, with: { a: i32 }, emit: "movzw32rr(a)" }
  - { match: a & 0xff, with: { a: i32 }, emit: "movzb32rr(a)" }
  - { match: a & c, with: { c: simm32 }, if: c >=s 0 && c != 0xff && c != 0xffff, emit: "and32ri(a, c)" }
  - { match: "if zext(a) != 0 { pc = to }", with: { a: i1 }, emit: "test8ri(a, 1); jne(to)" }
  - { match: "zext(a) != 0 ? x : y",        with: { a: i1 }, emit: "test8ri(a, 1); cmovne64(y, x)" }
  - { match: s, with: { s: absolute },     emit: "mov64ri(s)" }
  - { match: s, with: { s: relative },     emit: "lea64(rip, riz, 0, s)" }
  - { match: s, with: { s: got },          emit: "mov64rm(rip, riz, 0, %GOTPCREL(s))" }
  - { match: s, with: { s: local-exec },   emit: "lea64(threadPointer(), riz, 0, %TPOFF(s))" }
  - { match: s, with: { s: initial-exec }, emit: "add64rm(threadPointer(), rip, riz, 0, %GOTTPOFF(s))" }
---
# A mask within one byte needs only that byte tested.
each:
  - [{ size: 16 }, { size: 32 }, { size: 64 }]
  - [{ is: "==", jump: je }, { is: "!=", jump: jne }]
patterns:
  - { match: "if a & c $is 0 { pc = to }",            with: { a: i$size, c: uimm8 i$size }, emit: "test8ri(a, c[7:0]); $jump(to)" }
  - { match: "if mem$size[p] & c $is 0 { pc = to }",  with: { p: Address, c: uimm8 i$size }, emit: "test8mi(p, c[7:0]); $jump(to)" }
