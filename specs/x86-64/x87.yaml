# yaml-language-server: $schema=../schema.json
# `long double`. Each pattern loads its inputs on the x87's stack and leaves that as it found it.

functions:
  pushed(x): "concat(stack[559:0], bits(x))"
  # The stack with `x` in place of its top two.
  merged(x): "zext(concat(stack[639:160], bits(x)), i640)"
formats:
  X87:  { syntax: "{mnemonic} {m}", operands: { m: Address }, encoding: "optional 010000 m.x m.b; op:8; m.mod digit:3 m.rm", itinerary: float }
  Pair: { syntax: "{mnemonic} %st, %st(1)", encoding: "11011110; op:8", itinerary: float }
instructions:
  fldt:   { format: X87, op: 0xdb, digit: 5, operands: { d: out X87, m: Address }, does: "stack = stack << 80; d = mem[m]" }
  fstpt:  { format: X87, op: 0xdb, digit: 7, operands: { s: X87, m: Address },     does: "mem[m] = s; stack = stack >>u 80" }
  flds:   { format: X87, op: 0xd9, digit: 0, does: "stack = pushed(fconvert(memf32[m], f80))" }
  fldl:   { format: X87, op: 0xdd, digit: 0, does: "stack = pushed(fconvert(memf64[m], f80))" }
  fildll: { format: X87, op: 0xdf, digit: 5, does: "stack = pushed(signedtof(mem64[m], f80))" }
  fstps:  { format: X87, op: 0xd9, digit: 3, does: "memf32[m] = fconvert(float(st0)); stack = stack >>u 80" }
  fstpl:  { format: X87, op: 0xdd, digit: 3, does: "memf64[m] = fconvert(float(st0)); stack = stack >>u 80" }
  # AT&T syntax has always swapped the names of the plain and the reversed forms.
  faddp:  { format: Pair, op: 0xc1, does: "stack = merged(fadd(float(st1), float(st0)))" }
  fmulp:  { format: Pair, op: 0xc9, does: "stack = merged(fmul(float(st1), float(st0)))" }
  fsubrp: { format: Pair, op: 0xe9, does: "stack = merged(fsub(float(st1), float(st0)))" }
  fdivrp: { format: Pair, op: 0xf9, does: "stack = merged(fdiv(float(st1), float(st0)))" }
  fsqrt:   { syntax: fsqrt, encoding: "11011001; 11111010", does: "st0 = bits(fsqrt(float(st0)))", itinerary: divide }
  fstp:    { syntax: "fstp %st(0)", encoding: "11011101; 11011000", does: "stack = stack >>u 80", itinerary: float }
  fucompi: { syntax: "fucompi %st(1), %st", encoding: "11011111; 11101001", does: "flags = order(float(st0), float(st1)); stack = stack >>u 80", itinerary: float }
patterns:
  - { match: "mem[d] = fadd(memf80[a], mem[b])", with: &three { a: Address, b: Address, d: Address }, emit: "st0 = fldt(a); st0 = fldt(b); faddp(); fstpt(st0, d)" }
  - { match: "mem[d] = fmul(memf80[a], mem[b])", with: *three, emit: "st0 = fldt(a); st0 = fldt(b); fmulp(); fstpt(st0, d)" }
  - { match: "mem[d] = fsub(memf80[a], mem[b])", with: *three, emit: "st0 = fldt(a); st0 = fldt(b); fsubrp(); fstpt(st0, d)" }
  - { match: "mem[d] = fdiv(memf80[a], mem[b])", with: *three, emit: "st0 = fldt(a); st0 = fldt(b); fdivrp(); fstpt(st0, d)" }
  - { match: "mem[d] = fsqrt(memf80[a])",          with: &two { a: Address, d: Address }, emit: "st0 = fldt(a); fsqrt(); fstpt(st0, d)" }
  - { match: "memf80[d] = fconvert(memf32[a])",    with: *two, emit: "flds(a); fstpt(st0, d)" }
  - { match: "memf80[d] = fconvert(memf64[a])",    with: *two, emit: "fldl(a); fstpt(st0, d)" }
  - { match: "memf80[d] = signedtof(mem64[a])",    with: *two, emit: "fildll(a); fstpt(st0, d)" }
  - { match: "memf32[d] = fconvert(memf80[a])",    with: *two, emit: "st0 = fldt(a); fstps(d)" }
  - { match: "memf64[d] = fconvert(memf80[a])",    with: *two, emit: "st0 = fldt(a); fstpl(d)" }
  - { match: "flt(memf80[a], mem[b])",        with: &inputs { a: Address, b: Address }, emit: "st0 = fldt(a); st0 = fldt(b); fucompi(); fstp(); seta()" }
  - { match: "fle(memf80[a], mem[b])",        with: *inputs, emit: "st0 = fldt(a); st0 = fldt(b); fucompi(); fstp(); setae()" }
  - { match: "funordered(memf80[a], mem[b])", with: *inputs, emit: "st0 = fldt(a); st0 = fldt(b); fucompi(); fstp(); setp()" }
  - { match: "feq(memf80[a], mem[b])",        with: *inputs, emit: "st0 = fldt(a); st0 = fldt(b); fucompi(); fstp(); let ordered = setnp(); and8rr(ordered, sete())" }
examples:
  - { text: "fldl 8(%rax)",         bytes: dd 40 08, before: { rax: 0x1000, "mem64[0x1008]": 0x3ff8000000000000, st0: 5 }, after: { st0: 0x3fffc000000000000000, st1: 5 } }
  - { text: "fsubrp %st, %st(1)",   bytes: de e9,    before: { st1: 0x4000c000000000000000, st0: 0x3fff8000000000000000 }, after: { st0: 0x40008000000000000000, st1: 0 } }
  - { text: "fstps (%rax)",         bytes: d9 18,    before: { rax: 0x1000, st0: 0x3fffc000000000000000, st1: 5 }, after: { "mem32[0x1000]": 0x3fc00000, st0: 5, st1: 0 } }
  - { text: "fstpl (%rax)",         bytes: dd 18,    before: { rax: 0x1000, st0: 0x3fffc000000000000000 }, after: { "mem64[0x1000]": 0x3ff8000000000000, st0: 0 } }
  - { text: "fstpt (%rax)",         bytes: db 38,    before: { rax: 0x1000, st0: 0x3fffc000000000000000 }, after: { "mem64[0x1000]": 0xc000000000000000, "mem16[0x1008]": 0x3fff, st0: 0 } }
---
# For inline assembly only. They have no meaning here, so the simulator cannot run them.
each:
  - { name: f2xm1,   code: 0xf0 }
  - { name: fyl2x,   code: 0xf1 }
  - { name: fptan,   code: 0xf2 }
  - { name: fpatan,  code: 0xf3 }
  - { name: fxtract, code: 0xf4 }
  - { name: fyl2xp1, code: 0xf9 }
  - { name: fsincos, code: 0xfb }
  - { name: frndint, code: 0xfc }
  - { name: fscale,  code: 0xfd }
  - { name: fsin,    code: 0xfe }
  - { name: fcos,    code: 0xff }
instructions:
  $name: { syntax: $name, encoding: "11011001; op:8", op: $code, itinerary: divide }
