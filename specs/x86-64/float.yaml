# yaml-language-server: $schema=../schema.json
# Scalar floats in SSE registers. `prefix` is the byte that tells single from double.

functions:
  # What a comparison leaves in the flags.
  order(a, b): "concat(0[1:0], funordered(a, b) || feq(a, b), funordered(a, b), !fle(b, a))"
formats:
  Sse:  { syntax: "{mnemonic} {s}, {d}", w: 0, itinerary: float }
  Bare: { format: Sse, encoding: "optional 01000 d[3] 0 s[3]; 00001111; op:8; 11 d[2:0] s[2:0]" }
  SseRR: { format: Sse, encoding: "prefix:8; optional 0100 w:1 d[3] 0 s[3]; 00001111; op:8; 11 d[2:0] s[2:0]" }
  SseMR: { format: Sse, encoding: "prefix:8; optional 0100 w:1 s[3] 0 d[3]; 00001111; op:8; 11 s[2:0] d[2:0]" }
  SseRM: { format: Sse, encoding: "prefix:8; optional 0100 w:1 d[3] s.x s.b; 00001111; op:8; s.mod d[2:0] s.rm", itinerary: load }
  SseToM: { format: Sse, encoding: "prefix:8; optional 0100 w:1 s[3] d.x d.b; 00001111; op:8; d.mod s[2:0] d.rm", itinerary: store }
  BareRM:  { format: Sse, encoding: "optional 01000 d[3] s.x s.b; 00001111; op:8; s.mod d[2:0] s.rm", itinerary: load }
  BareToM: { format: Sse, encoding: "optional 01000 s[3] d.x d.b; 00001111; op:8; d.mod s[2:0] d.rm", itinerary: store }
instructions:
  movaps:   { format: Bare, op: 0x28, operands: { d: out VR128, s: VR128 }, does: "d = s", itinerary: alu }
  movupsrm: { format: BareRM,  mnemonic: movups, op: 0x10, operands: { d: out VR128, s: Address }, does: "d = mem[s]" }
  movupsmr: { format: BareToM, mnemonic: movups, op: 0x11, operands: { d: Address, s: VR128 }, does: "mem[d] = s" }
  andps:    { format: Bare, op: 0x54, operands: { d: inout VR128, s: VR128 }, does: "d = float(bits(d) & bits(s))", itinerary: alu }
  orps:     { format: Bare, op: 0x56, operands: { d: inout VR128, s: VR128 }, does: "d = float(bits(d) | bits(s))", itinerary: alu }
  xorps:    { format: Bare, op: 0x57, operands: { d: inout VR128, s: VR128 }, does: "d = float(bits(d) ^ bits(s))", itinerary: alu }
  ucomiss:  { format: Bare,  op: 0x2e, operands: { d: FR32, s: FR32 }, does: "flags = order(d, s)" }
  ucomisd:  { format: SseRR, op: 0x2e, prefix: 0x66, operands: { d: FR64, s: FR64 }, does: "flags = order(d, s)" }
  cvtss2sd: { format: SseRR, op: 0x5a, prefix: 0xf3, operands: { d: out FR64, s: FR32 }, does: "d = fconvert(s)" }
  cvtsd2ss: { format: SseRR, op: 0x5a, prefix: 0xf2, operands: { d: out FR32, s: FR64 }, does: "d = fconvert(s)" }
---
each:
  - [{ size: 32, letter: s, byte: 0xf3 }, { size: 64, letter: d, byte: 0xf2 }]
  - [{ name: add, code: 0x58 }, { name: mul, code: 0x59 }, { name: sub, code: 0x5c }, { name: div, code: 0x5e }]
instructions:
  ${name}s${letter}:   { format: SseRR, op: $code, prefix: $byte, operands: { d: inout FR$size, s: FR$size }, does: "d = f$name(d, s)" }
  ${name}s${letter}rm: { format: SseRM, op: $code, prefix: $byte, operands: { d: inout FR$size, s: Address }, does: "d = f$name(d, mem[s])", mnemonic: "${name}s$letter" }
---
each: [{ size: 32, letter: s, byte: 0xf3, move: movd }, { size: 64, letter: d, byte: 0xf2, move: movq }]
instructions:
  movs${letter}rm: { format: SseRM,  mnemonic: movs$letter, op: 0x10, prefix: $byte, operands: { d: out VR128 f$size, s: Address }, does: "d = mem[s]" }
  movs${letter}mr: { format: SseToM, mnemonic: movs$letter, op: 0x11, prefix: $byte, operands: { d: Address, s: FR$size }, does: "mem[d] = s" }
  ${move}xr: { format: SseRR, mnemonic: $move, op: 0x6e, prefix: 0x66, w: size /u 64, operands: { d: out VR128 f$size, s: GR$size }, does: "d = float(s)" }
  ${move}rx: { format: SseMR, mnemonic: $move, op: 0x7e, prefix: 0x66, w: size /u 64, operands: { d: out GR$size, s: FR$size }, does: "d = bits(s)" }
  sqrts$letter: { format: SseRR, op: 0x51, prefix: $byte, operands: { d: out FR$size, s: FR$size }, does: "d = fsqrt(s)", itinerary: divide }
  mins$letter:  { format: SseRR, op: 0x5d, prefix: $byte, operands: { d: inout FR$size, s: FR$size }, does: "d = flt(d, s) ? d : s" }
  maxs$letter:  { format: SseRR, op: 0x5f, prefix: $byte, operands: { d: inout FR$size, s: FR$size }, does: "d = flt(s, d) ? d : s" }
  # Instructions on whole registers serve scalars too.
  copy$size:  { operands: { d: out FR$size, s: FR$size },   expand: "d = movaps(s)",   does: "d = s" }
  clear$size: { operands: { d: out FR$size },               expand: "d = xorps(d, d)", does: "d = float(0)" }
  and$size:   { operands: { d: inout FR$size, s: FR$size }, expand: "d = andps(d, s)" }
  xor$size:   { operands: { d: inout FR$size, s: FR$size }, expand: "d = xorps(d, s)" }
patterns:
  - { match: fneg(a), with: { a: f$size }, emit: "xor$size(a, 1 << (size - 1))" }
  - { match: fabs(a), with: { a: f$size }, emit: "and$size(a, (1 << (size - 1)) - 1)" }
  - { match: "feq(a, b)",        with: &both { a: f$size, b: f$size }, emit: "ucomis$letter(a, b); let ordered = setnp(); and8rr(ordered, sete())" }
  - { match: "funordered(a, b)", with: *both, emit: "ucomis$letter(a, b); setp()" }
  - { match: "flt(a, b)",        with: *both, emit: "ucomis$letter(b, a); seta()" }
  - { match: "fle(a, b)",        with: *both, emit: "ucomis$letter(b, a); setae()" }
  - { match: "if zext(feq(a, b)) != 0 { pc = to }",        with: *both, emit: "ucomis$letter(a, b); jOrderedEqual(to)" }
  - { match: "if zext(funordered(a, b)) != 0 { pc = to }", with: *both, emit: "ucomis$letter(a, b); jp(to)" }
  - { match: "if zext(flt(a, b)) != 0 { pc = to }",        with: *both, emit: "ucomis$letter(b, a); ja(to)" }
  - { match: "if zext(fle(a, b)) != 0 { pc = to }",        with: *both, emit: "ucomis$letter(b, a); jae(to)" }
  - { match: "flt(a, b) ? x : y", with: *both, emit: "ucomis$letter(b, a); cmova64(y, x)" }
  - { match: "fle(a, b) ? x : y", with: *both, emit: "ucomis$letter(b, a); cmovae64(y, x)" }
---
each:
  - [{ size: 32, letter: s, byte: 0xf3 }, { size: 64, letter: d, byte: 0xf2 }]
  - [{ whole: 32 }, { whole: 64 }]
instructions:
  cvtsi${whole}s$letter:
    { format: SseRR, mnemonic: cvtsi2s$letter, op: 0x2a, prefix: $byte, w: whole /u 64, operands: { d: out FR$size, s: GR$whole },
      does: "d = signedtof(s)", cost: 3 }
  # What is out of range becomes the least integer.
  cvtts${letter}i$whole:
    { format: SseRR, mnemonic: "cvtts${letter}2si", op: 0x2c, prefix: $byte, w: whole /u 64, operands: { d: out GR$whole, s: FR$size },
      does: "d = flt(s, unsignedtof(1 << (whole - 1), f$size)) ? ftosigned(s) : 1 << (whole - 1)" }
  # Clearing the register first ends the wait for what it held.
  convert${whole}s$letter:
    { operands: { d: out FR$size, s: GR$whole }, expand: "d = xorps(d, d); d = cvtsi${whole}s$letter(s)", does: "d = signedtof(s)" }
patterns:
  - { match: "ftosigned(a, i$whole)", with: { a: f$size }, emit: "cvtts${letter}i$whole(a)" }
