# yaml-language-server: $schema=../schema.json
# SSE and SSE2 on 128-bit vectors. Except to `movdqu` and its kin, 16 bytes of memory must be aligned; the meanings
# leave that out, and the compiler folds only such loads.

functions:
  # Two bits of a shuffle's immediate, and the immediate for four positions.
  choice(n, i): "n[2 * i + 1:2 * i]"
  choices(p): "zext(concat(p[97:96], p[65:64], p[33:32], p[1:0]))"
  twice(x): "concat(x[63:0], x[63:0])"
formats:
  Packed:   { format: SseRR,  prefix: 0x66, itinerary: alu }
  PackedM:  { format: SseRM,  prefix: 0x66 }
  Shuffle:  { format: Packed, syntax: "{mnemonic} {n}, {s}, {d}" }
  Compare:  { format: Sse,    encoding: "prefix:8; optional 01000 d[3] 0 s[3]; 00001111; 11000010; 11 d[2:0] s[2:0]; op:8" }
  ByCount:  { format: Packed, encoding: "01100110; optional 0100000 d[3]; 00001111; op:8; 11 digit:3 d[2:0]" }
instructions:
  movdqa:   { format: Packed,  op: 0x6f, operands: { d: out VR128 v16i8, s: VR128 v16i8 }, does: "d = s" }
  movdqurm: { format: SseRM,   op: 0x6f, prefix: 0xf3, mnemonic: movdqu, operands: { d: out VR128 v16i8, s: Address }, does: "d = mem[s]" }
  movdqumr: { format: SseToM,  op: 0x7f, prefix: 0xf3, mnemonic: movdqu, operands: { d: Address, s: VR128 v16i8 }, does: "mem[d] = s" }
  movdqarm: { format: PackedM, op: 0x6f, mnemonic: movdqa, operands: { d: out VR128 v16i8, s: Address }, does: "d = mem[s]", cost: 2 }
  movdqamr: { format: SseToM,  op: 0x7f, prefix: 0x66, mnemonic: movdqa, operands: { d: Address, s: VR128 v16i8 }, does: "mem[d] = s", cost: 2 }
  movapsrm: { format: BareRM,  op: 0x28, mnemonic: movaps, operands: { d: out VR128 v16i8, s: Address }, does: "d = mem[s]", cost: 2 }
  movapsmr: { format: BareToM, op: 0x29, mnemonic: movaps, operands: { d: Address, s: VR128 v16i8 }, does: "mem[d] = s", cost: 2 }
  movqrm:   { format: SseRM,   op: 0x7e, prefix: 0xf3, mnemonic: movq, operands: { d: out VR128 v16i8, s: Address }, does: "d = v8i8(mem[s])" }
  movqmr:   { format: SseToM,  op: 0xd6, prefix: 0x66, mnemonic: movq, operands: { d: Address, s: VR128 v16i8 }, does: "mem[d] = v8i8(s)" }
  movdrm:   { format: PackedM, op: 0x6e, mnemonic: movd, operands: { d: out VR128 v16i8, s: Address }, does: "d = v4i8(mem[s])" }
  movdmr:   { format: SseToM,  op: 0x7e, prefix: 0x66, mnemonic: movd, operands: { d: Address, s: VR128 v16i8 }, does: "mem[d] = v4i8(s)" }
  zeros: { operands: { d: out VR128 v16i8 }, expand: "d = pxor(d, d)",    does: "d = 0" }
  ones:  { operands: { d: out VR128 v16i8 }, expand: "d = pcmpeqd(d, d)", does: "d = -1" }

  pshufd:  { format: Shuffle, op: 0x70, operands: { d: out VR128 v4i32, s: VR128 v4i32, n: Count }, does: "d = lanes(v4i32, i, lane(s, choice(n, i)))" }
  pshuflw:
    { format: Shuffle, op: 0x70, prefix: 0xf2, operands: { d: out VR128 v8i16, s: VR128 v8i16, n: Count },
      does: "d = v8i16(concat(high(bits(s)), bits(lanes(v4i16, i, lane(s, choice(n, i))))))" }
  pshufhw:
    { format: Shuffle, op: 0x70, prefix: 0xf3, operands: { d: out VR128 v8i16, s: VR128 v8i16, n: Count },
      does: "d = v8i16(concat(bits(lanes(v4i16, i, lane(s, concat(1[0], choice(n, i))))), low(bits(s))))" }
  shufps:
    { format: Bare, syntax: "shufps {n}, {s}, {d}", op: 0xc6, operands: { d: inout VR128 v4i32, s: VR128 v4i32, n: Count }, itinerary: alu,
      does: "d = lanes(v4i32, i, lane(i <u 2 ? d : s, choice(n, i)))" }
  pinsrw:  { format: Shuffle, op: 0xc4, operands: { d: inout VR128 v8i16, s: GR32, n: Count }, does: "d = setlane(d, s[15:0], n[2:0])", cost: 2 }
  pextrw:  { format: Shuffle, op: 0xc5, operands: { d: out GR32, s: VR128 v8i16, n: Count }, does: "d = zext(lane(s, n[2:0]))", cost: 2 }
  psrldq:  { format: ByCount, op: 0x73, digit: 3, operands: { d: inout VR128 v16i8, s: Count }, does: "d = slidedown(d, s)" }
  pslldq:  { format: ByCount, op: 0x73, digit: 7, operands: { d: inout VR128 v16i8, s: Count }, does: "d = slideup(d, s)" }
  pmovmskb: { format: Packed, op: 0xd7, operands: { d: out GR32, s: VR128 v16i8 }, does: "d = signs(s)" }
  movmskps: { format: Bare,   op: 0x50, operands: { d: out GR32, s: VR128 v4i32 }, does: "d = signs(s)" }
  movmskpd: { format: Packed, op: 0x50, operands: { d: out GR32, s: VR128 v2i64 }, does: "d = signs(s)" }

  sqrtps:   { format: Bare,  op: 0x51, operands: { d: out VR128 v4f32, s: VR128 v4f32 }, does: "d = fsqrt(s)", itinerary: divide }
  sqrtpd:   { format: SseRR, op: 0x51, prefix: 0x66, operands: { d: out VR128 v2f64, s: VR128 v2f64 }, does: "d = fsqrt(s)", itinerary: divide }
  cvtdq2ps: { format: Bare,  op: 0x5b, operands: { d: out VR128 v4f32, s: VR128 v4i32 }, does: "d = signedtof(s)" }
  cvtdq2pd: { format: SseRR, op: 0xe6, prefix: 0xf3, operands: { d: out VR128 v2f64, s: VR128 v4i32 }, does: "d = signedtof(v2i32(s))" }
  cvtps2pd: { format: Bare,  op: 0x5a, operands: { d: out VR128 v2f64, s: VR128 v4f32 }, does: "d = fconvert(v2f32(s))" }
  cvtpd2ps: { format: SseRR, op: 0x5a, prefix: 0x66, operands: { d: out VR128 v4f32, s: VR128 v2f64 }, does: "d = fconvert(s, v2f32)" }
  cvttps2dq:
    { format: SseRR, op: 0x5b, prefix: 0xf3, operands: { d: out VR128 v4i32, s: VR128 v4f32 },
      does: "d = flt(s, splat(float(0x4f00_0000))) ? ftosigned(s) : 1 << 31" }
  cvttpd2dq:
    { format: SseRR, op: 0xe6, prefix: 0x66, operands: { d: out VR128 v4i32, s: VR128 v2f64 },
      does: "d = trunc(flt(s, splat(float(0x41e << 52))), v2i32) ? ftosigned(s, v2i32) : 1 << 31" }

patterns:
  - { match: "ftosigned(a, v4i32)", with: { a: v4f32 }, emit: cvttps2dq(a) }
  - { match: "ftosigned(a, v2i32)", with: { a: v2f64 }, emit: cvttpd2dq(a) }

  # Scalars go into the lowest lane, and come out of it.
  - { match: "splat(a, v1i32)", with: { a: i32 }, emit: movdxr(a) }
  - { match: "splat(a, v1i64)", with: { a: i64 }, emit: movqxr(a) }
  - { match: "splat(a, v1f32)", with: { a: f32 }, emit: a }
  - { match: "splat(a, v1f64)", with: { a: f64 }, emit: a }
  - { match: "a[0]", with: { a: v1i32 }, emit: movdrx(a) }
  - { match: "a[0]", with: { a: v1i64 }, emit: movqrx(a) }
  - { match: "a[0]", with: { a: v1f32 }, emit: a }
  - { match: "a[0]", with: { a: v1f64 }, emit: a }
  - { match: "splat(a, v8i16)", with: { a: i16 }, emit: "pshufd(pshuflw(movdxr(a), 0), 0)" }
  - { match: "splat(a, v4i32)", with: { a: i32 }, emit: "pshufd(movdxr(a), 0)" }
  - { match: "splat(a, v2i64)", with: { a: i64 }, emit: "pshufd(movqxr(a), 0x44)" }
  - { match: "lane(a, n)",       with: { a: v8i16, n: lane8 },         emit: "pextrw(a, n)" }
  - { match: "setlane(a, x, n)", with: { a: v8i16, x: i16, n: lane8 }, emit: "pinsrw(a, x, n)" }

  - { match: "permute(a, p)", with: { a: v4i32, p: constant v4i32 }, emit: "pshufd(a, choices(bits(p)))" }
  - { match: "unzip(a, b)", with: { a: v4i32, b: v4i32 }, emit: "shufps(a, b, 0x88)" }
  - { match: "unzip(a, b)", with: { a: v8i16, b: v8i16 }, emit: "packssdw(psradi(pslldi(a, 16), 16), psradi(pslldi(b, 16), 16))" }
  - { match: "unzip(a, b)", with: { a: v16i8, b: v16i8 }, emit: "packuswb(pand(a, twice(0x00ff_00ff_00ff_00ff)), pand(b, twice(0x00ff_00ff_00ff_00ff)))" }

  - match: a * b
    with: { a: v4i32, b: v4i32 }
    emit: "pshufd(shufps(pmuludq(a, b), pmuludq(pshufd(a, 0xf5), pshufd(b, 0xf5)), 0x88), 0xd8)"
  - match: a * b
    with: { a: v2i64, b: v2i64 }
    emit: "paddq(pmuludq(a, b), psllqi(paddq(pmuludq(psrlqi(a, 32), b), pmuludq(psrlqi(b, 32), a)), 32))"
  - { match: "(a & 0xffff_ffff) * (b & 0xffff_ffff)", with: { a: v2i64, b: v2i64 }, emit: "pmuludq(a, b)" }
  - { match: a == b, with: { a: v2i64, b: v2i64 }, emit: "let halves = pcmpeqd(a, b); pand(pshufd(halves, 0xb1), halves)" }
operands:
  lane8: { bits: 3 }

---
each:
  - { name: paddb,   code: 0xfc, type: v16i8, unit: alu, result: d + x }
  - { name: paddw,   code: 0xfd, type: v8i16, unit: alu, result: d + x }
  - { name: paddd,   code: 0xfe, type: v4i32, unit: alu, result: d + x }
  - { name: paddq,   code: 0xd4, type: v2i64, unit: alu, result: d + x }
  - { name: psubb,   code: 0xf8, type: v16i8, unit: alu, result: d - x }
  - { name: psubw,   code: 0xf9, type: v8i16, unit: alu, result: d - x }
  - { name: psubd,   code: 0xfa, type: v4i32, unit: alu, result: d - x }
  - { name: psubq,   code: 0xfb, type: v2i64, unit: alu, result: d - x }
  - { name: pand,    code: 0xdb, type: v2i64, unit: alu, result: d & x }
  - { name: pandn,   code: 0xdf, type: v2i64, unit: alu, result: ~d & x }
  - { name: por,     code: 0xeb, type: v2i64, unit: alu, result: d | x }
  - { name: pxor,    code: 0xef, type: v2i64, unit: alu, result: d ^ x }
  - { name: pcmpeqb, code: 0x74, type: v16i8, unit: alu, result: d == x }
  - { name: pcmpeqw, code: 0x75, type: v8i16, unit: alu, result: d == x }
  - { name: pcmpeqd, code: 0x76, type: v4i32, unit: alu, result: d == x }
  - { name: pcmpgtb, code: 0x64, type: v16i8, unit: alu, result: x <s d }
  - { name: pcmpgtw, code: 0x65, type: v8i16, unit: alu, result: x <s d }
  - { name: pcmpgtd, code: 0x66, type: v4i32, unit: alu, result: x <s d }
  - { name: pminub,  code: 0xda, type: v16i8, unit: alu, result: "umin(d, x)" }
  - { name: pmaxub,  code: 0xde, type: v16i8, unit: alu, result: "umax(d, x)" }
  - { name: pminsw,  code: 0xea, type: v8i16, unit: alu, result: "smin(d, x)" }
  - { name: pmaxsw,  code: 0xee, type: v8i16, unit: alu, result: "smax(d, x)" }
  - { name: pmullw,  code: 0xd5, type: v8i16, unit: multiply, result: d * x }
  - { name: pmulhw,  code: 0xe5, type: v8i16, unit: multiply, result: "mulhs(d, x)" }
  - { name: pmulhuw, code: 0xe4, type: v8i16, unit: multiply, result: "mulhu(d, x)" }
  - { name: punpcklbw,  code: 0x60, type: v16i8, unit: alu, result: "ziplow(d, x)" }
  - { name: punpcklwd,  code: 0x61, type: v8i16, unit: alu, result: "ziplow(d, x)" }
  - { name: punpckldq,  code: 0x62, type: v4i32, unit: alu, result: "ziplow(d, x)" }
  - { name: punpcklqdq, code: 0x6c, type: v2i64, unit: alu, result: "ziplow(d, x)" }
  - { name: punpckhbw,  code: 0x68, type: v16i8, unit: alu, result: "ziphigh(d, x)" }
  - { name: punpckhwd,  code: 0x69, type: v8i16, unit: alu, result: "ziphigh(d, x)" }
  - { name: punpckhdq,  code: 0x6a, type: v4i32, unit: alu, result: "ziphigh(d, x)" }
  - { name: punpckhqdq, code: 0x6d, type: v2i64, unit: alu, result: "ziphigh(d, x)" }
  - { name: addpd,   code: 0x58, type: v2f64, unit: float,  result: "fadd(d, x)" }
  - { name: mulpd,   code: 0x59, type: v2f64, unit: float,  result: "fmul(d, x)" }
  - { name: subpd,   code: 0x5c, type: v2f64, unit: float,  result: "fsub(d, x)" }
  - { name: divpd,   code: 0x5e, type: v2f64, unit: divide, result: "fdiv(d, x)" }
  - { name: minpd,   code: 0x5d, type: v2f64, unit: float,  result: "flt(d, x) ? d : x" }
  - { name: maxpd,   code: 0x5f, type: v2f64, unit: float,  result: "flt(x, d) ? d : x" }
instructions:
  $name:     { format: Packed,  op: $code, operands: { d: inout VR128 $type, s: VR128 $type }, does: "let x = s; d = $result", itinerary: $unit }
  ${name}rm: { format: PackedM, op: $code, operands: { d: inout VR128 $type, s: Address }, does: "let x = $type(mem[s]); d = $result", mnemonic: $name }

---
each:
  - { name: addps, code: 0x58, unit: float,  result: "fadd(d, x)" }
  - { name: mulps, code: 0x59, unit: float,  result: "fmul(d, x)" }
  - { name: subps, code: 0x5c, unit: float,  result: "fsub(d, x)" }
  - { name: divps, code: 0x5e, unit: divide, result: "fdiv(d, x)" }
  - { name: minps, code: 0x5d, unit: float,  result: "flt(d, x) ? d : x" }
  - { name: maxps, code: 0x5f, unit: float,  result: "flt(x, d) ? d : x" }
instructions:
  $name:     { format: Bare,   op: $code, operands: { d: inout VR128 v4f32, s: VR128 v4f32 }, does: "let x = s; d = $result", itinerary: $unit }
  ${name}rm: { format: BareRM, op: $code, operands: { d: inout VR128 v4f32, s: Address }, does: "let x = v4f32(mem[s]); d = $result", mnemonic: $name }

---
each:
  - { name: psllw, code: 0xf1, group: 0x71, digit: 6, type: v8i16, bits: 16, shift: "<<" }
  - { name: pslld, code: 0xf2, group: 0x72, digit: 6, type: v4i32, bits: 32, shift: "<<" }
  - { name: psllq, code: 0xf3, group: 0x73, digit: 6, type: v2i64, bits: 64, shift: "<<" }
  - { name: psrlw, code: 0xd1, group: 0x71, digit: 2, type: v8i16, bits: 16, shift: ">>u" }
  - { name: psrld, code: 0xd2, group: 0x72, digit: 2, type: v4i32, bits: 32, shift: ">>u" }
  - { name: psrlq, code: 0xd3, group: 0x73, digit: 2, type: v2i64, bits: 64, shift: ">>u" }
  - { name: psraw, code: 0xe1, group: 0x71, digit: 4, type: v8i16, bits: 16, shift: ">>s" }
  - { name: psrad, code: 0xe2, group: 0x72, digit: 4, type: v4i32, bits: 32, shift: ">>s" }
instructions:
  $name:
    { format: Packed, op: $code, operands: { d: inout VR128 $type, s: VR128 v2i64 }, does: "d = d $shift splat(umin(s[0], bits)[bits - 1:0])" }
  ${name}i:
    { format: ByCount, op: $group, digit: $digit, operands: { d: inout VR128 $type, s: Count }, does: "d = d $shift splat(s[bits - 1:0])", mnemonic: $name }
patterns:
  - { match: "a $shift splat(n)", with: { a: $type, n: i$bits }, emit: "$name(a, movdxr(movzb32rr(n)))" }

---
each:
  - { name: eq,    code: 0, test: "feq(a, b)" }
  - { name: lt,    code: 1, test: "flt(a, b)" }
  - { name: le,    code: 2, test: "fle(a, b)" }
  - { name: unord, code: 3, test: "funordered(a, b)" }
  - { name: neq,   code: 4, test: "~feq(a, b)" }
  - { name: nlt,   code: 5, test: "~flt(a, b)" }
  - { name: nle,   code: 6, test: "~fle(a, b)" }
  - { name: ord,   code: 7, test: "~funordered(a, b)" }
functions:
  holds.$name(a, b): $test
instructions:
  cmp${name}ps:
    { format: Sse, encoding: "optional 01000 d[3] 0 s[3]; 00001111; 11000010; 11 d[2:0] s[2:0]; op:8", op: $code,
      operands: { d: inout VR128 v4f32, s: VR128 v4f32 }, does: "d = holds.$name(d, s)" }
  cmp${name}pd: { format: Compare, prefix: 0x66, op: $code, operands: { d: inout VR128 v2f64, s: VR128 v2f64 }, does: "d = holds.$name(d, s)" }
  cmp${name}ss: { format: Compare, prefix: 0xf3, op: $code, operands: { d: inout VR128 v4f32, s: VR128 v4f32 }, does: "d = setlane(v4i32(d), sext(holds.$name(d[0], s[0])), 0)" }
  cmp${name}sd: { format: Compare, prefix: 0xf2, op: $code, operands: { d: inout VR128 v2f64, s: VR128 v2f64 }, does: "d = setlane(v2i64(d), sext(holds.$name(d[0], s[0])), 0)" }

