# yaml-language-server: $schema=../schema.json
# The intrinsics that clang's xmmintrin.h and emmintrin.h leave in the IR, with the instructions that only they need.

classes:
  DI64: { registers: [rdi] }
operands:
  predicate: { bits: 3 }
functions:
  clamp(x, least, most): "smax(smin(x, most), least)"
  # What is out of range becomes the least integer. Rounding is as at reset: `ldmxcsr` has no meaning here.
  narrowed(x):  "fits32(x) ? x[31:0] : 1 << 31"
  nearest32(x): "feq(x, x) ? narrowed(ftosigned(x, i64, 0)) : 1 << 31"
  nearest64(x): "flt(x, unsignedtof(1 << 63)) ? ftosigned(x, i64, 0) : 1 << 63"
  distance(a, b, i): "zext(umax(a[i], b[i]) - umin(a[i], b[i]), i64)"
  distances(a, b, i): "distance(a, b, i) + distance(a, b, i + 1) + distance(a, b, i + 2) + distance(a, b, i + 3)"
  product(a, b, i): "sext(a[i], i32) * sext(b[i], i32)"
  # The lanes of two registers, as one vector.
  both(a, b): "concat(bits(b), bits(a))"
formats:
  Control: { operands: { s: Address }, syntax: "{mnemonic} {s}", encoding: "optional 010000 s.x s.b; 00001111; 10101110; s.mod digit:3 s.rm", itinerary: store }
instructions:
  lfence:  { format: Plain, encoding: "00001111; 10101110; 11101000", does: "fence()", cost: 100 }
  sfence:  { format: Plain, encoding: "00001111; 10101110; 11111000", does: "fence()", cost: 100 }
  clflush: { format: Control, digit: 7 }
  ldmxcsr: { format: Control, digit: 2 }
  stmxcsr: { format: Control, digit: 3 }
  comiss:  { format: Bare,  op: 0x2f, operands: { d: FR32, s: FR32 }, does: "flags = order(d, s)", cost: 2 }
  comisd:  { format: SseRR, op: 0x2f, prefix: 0x66, operands: { d: FR64, s: FR64 }, does: "flags = order(d, s)", cost: 2 }
  maskmovdqu:
    { format: Packed, op: 0xf7, operands: { d: VR128 v16i8, s: VR128 v16i8, to: DI64 }, does: "mem[to] = s <s 0 ? d : mem[to]", itinerary: store, cost: 100 }
  cvtps2dq:
    { format: SseRR, op: 0x5b, prefix: 0x66, operands: { d: out VR128 v4i32, s: VR128 v4f32 }, does: "d = lanes(v4i32, i, nearest32(s[i]))" }
  cvtpd2dq:
    { format: SseRR, op: 0xe6, prefix: 0xf2, operands: { d: out VR128 v4i32, s: VR128 v2f64 }, does: "d = lanes(v2i32, i, nearest32(s[i]))" }
  pmuludq:  { format: Packed, op: 0xf4, operands: { d: inout VR128 v4i32, s: VR128 v4i32 }, itinerary: multiply,
              does: "d = lanes(v2i64, i, zext(d[2 * i]) * zext(s[2 * i]))" }
  rcpps:   { format: Bare,  op: 0x53, operands: { d: out VR128 v4f32, s: VR128 v4f32 } }
  rsqrtps: { format: Bare,  op: 0x52, operands: { d: out VR128 v4f32, s: VR128 v4f32 } }
  rcpss:   { format: SseRR, op: 0x53, prefix: 0xf3, operands: { d: inout VR128 v4f32, s: VR128 v4f32 } }
  rsqrtss: { format: SseRR, op: 0x52, prefix: 0xf3, operands: { d: inout VR128 v4f32, s: VR128 v4f32 } }
  narrowLowest: { operands: { d: inout VR128 v4f32, s: VR128 v2f64 }, expand: "d = cvtsd2ss(s)" }
patterns:
  - { match: llvm.x86.sse2.cvtps2dq(a),  with: { a: v4f32 }, gives: v4i32, emit: cvtps2dq(a) }
  - { match: llvm.x86.sse2.cvttps2dq(a), with: { a: v4f32 }, gives: v4i32, emit: cvttps2dq(a) }
  - { match: llvm.x86.sse2.cvtpd2dq(a),  with: { a: v2f64 }, gives: v4i32, emit: cvtpd2dq(a) }
  - { match: llvm.x86.sse2.cvttpd2dq(a), with: { a: v2f64 }, gives: v4i32, emit: cvttpd2dq(a) }
  - { match: llvm.x86.sse2.cvtpd2ps(a),  with: { a: v2f64 }, gives: v4f32, emit: cvtpd2ps(a) }
  - { match: "llvm.x86.sse2.cvtsd2ss(a, b)", with: { a: v4f32, b: v2f64 }, gives: v4f32, emit: "narrowLowest(a, b)" }
  - { match: llvm.x86.sse.rcp.ps(a),     with: { a: v4f32 }, gives: v4f32, emit: rcpps(a) }
  - { match: llvm.x86.sse.rsqrt.ps(a),   with: { a: v4f32 }, gives: v4f32, emit: rsqrtps(a) }
  - { match: llvm.x86.sse.rcp.ss(a),     with: { a: v4f32 }, gives: v4f32, emit: "rcpss(a, a)" }
  - { match: llvm.x86.sse.rsqrt.ss(a),   with: { a: v4f32 }, gives: v4f32, emit: "rsqrtss(a, a)" }
  - { match: llvm.x86.sse.movmsk.ps(a),  with: { a: v4f32 }, gives: i32,   emit: movmskps(a) }
  - { match: llvm.x86.sse2.movmsk.pd(a), with: { a: v2f64 }, gives: i32,   emit: movmskpd(a) }
  - { match: llvm.x86.sse2.pmovmskb.128(a), with: { a: v16i8 }, gives: i32, emit: pmovmskb(a) }
  - { match: "llvm.x86.sse2.pmulh.w(a, b)",  with: { a: v8i16, b: v8i16 }, gives: v8i16, emit: "pmulhw(a, b)" }
  - { match: "llvm.x86.sse2.pmulhu.w(a, b)", with: { a: v8i16, b: v8i16 }, gives: v8i16, emit: "pmulhuw(a, b)" }
  - { match: llvm.x86.sse.sfence(),        emit: sfence() }
  - { match: llvm.x86.sse2.lfence(),       emit: lfence() }
  - { match: llvm.x86.sse2.mfence(),       emit: mfence() }
  - { match: llvm.x86.sse2.pause(),        emit: pause() }
  - { match: llvm.x86.sse2.clflush(p), with: { p: Address }, emit: clflush(p) }
  - { match: llvm.x86.sse.ldmxcsr(p),  with: { p: Address }, emit: ldmxcsr(p) }
  - { match: llvm.x86.sse.stmxcsr(p),  with: { p: Address }, emit: stmxcsr(p) }
  - { match: "llvm.x86.sse2.maskmov.dqu(a, m, p)", with: { a: v16i8, m: v16i8 }, emit: "maskmovdqu(a, m, p)" }

---
each:
  - { name: paddsb,   code: 0xec, call: sadd.sat.v16i8, takes: v16i8, gives: v16i8, lane: "clamp(sext(d[i], i32) + sext(s[i]), -128, 127)[7:0]" }
  - { name: paddsw,   code: 0xed, call: sadd.sat.v8i16, takes: v8i16, gives: v8i16, lane: "clamp(sext(d[i], i32) + sext(s[i]), -32768, 32767)[15:0]" }
  - { name: psubsb,   code: 0xe8, call: ssub.sat.v16i8, takes: v16i8, gives: v16i8, lane: "clamp(sext(d[i], i32) - sext(s[i]), -128, 127)[7:0]" }
  - { name: psubsw,   code: 0xe9, call: ssub.sat.v8i16, takes: v8i16, gives: v8i16, lane: "clamp(sext(d[i], i32) - sext(s[i]), -32768, 32767)[15:0]" }
  - { name: paddusb,  code: 0xdc, call: uadd.sat.v16i8, takes: v16i8, gives: v16i8, lane: "umin(d[i], ~s[i]) + s[i]" }
  - { name: paddusw,  code: 0xdd, call: uadd.sat.v8i16, takes: v8i16, gives: v8i16, lane: "umin(d[i], ~s[i]) + s[i]" }
  - { name: psubusb,  code: 0xd8, call: usub.sat.v16i8, takes: v16i8, gives: v16i8, lane: "umax(d[i], s[i]) - s[i]" }
  - { name: psubusw,  code: 0xd9, call: usub.sat.v8i16, takes: v8i16, gives: v8i16, lane: "umax(d[i], s[i]) - s[i]" }
  - { name: pavgb,    code: 0xe0, call: x86.sse2.pavg.b, takes: v16i8, gives: v16i8, lane: "(d[i] | s[i]) - ((d[i] ^ s[i]) >>u 1)" }
  - { name: pavgw,    code: 0xe3, call: x86.sse2.pavg.w, takes: v8i16, gives: v8i16, lane: "(d[i] | s[i]) - ((d[i] ^ s[i]) >>u 1)" }
  - { name: pmaddwd,  code: 0xf5, call: x86.sse2.pmadd.wd, takes: v8i16, gives: v4i32, lane: "product(d, s, 2 * i) + product(d, s, 2 * i + 1)" }
  - { name: psadbw,   code: 0xf6, call: x86.sse2.psad.bw,  takes: v16i8, gives: v2i64, lane: "distances(d, s, 8 * i) + distances(d, s, 8 * i + 4)" }
  - { name: packsswb, code: 0x63, call: x86.sse2.packsswb.128, takes: v8i16, gives: v16i8, lane: "clamp(v16i16(both(d, s))[i], -128, 127)[7:0]" }
  - { name: packuswb, code: 0x67, call: x86.sse2.packuswb.128, takes: v8i16, gives: v16i8, lane: "clamp(v16i16(both(d, s))[i], 0, 255)[7:0]" }
  - { name: packssdw, code: 0x6b, call: x86.sse2.packssdw.128, takes: v4i32, gives: v8i16, lane: "clamp(v8i32(both(d, s))[i], -32768, 32767)[15:0]" }
instructions:
  $name: { format: Packed, op: $code, operands: { d: inout VR128 $takes, s: VR128 $takes }, does: "d = lanes($gives, i, $lane)" }
patterns:
  - { match: "llvm.$call(a, b)", with: { a: $takes, b: $takes }, gives: $gives, emit: "$name(a, b)" }

---
each:
  - { name: psll, size: w, type: v8i16 }
  - { name: psll, size: d, type: v4i32 }
  - { name: psll, size: q, type: v2i64 }
  - { name: psrl, size: w, type: v8i16 }
  - { name: psrl, size: d, type: v4i32 }
  - { name: psrl, size: q, type: v2i64 }
  - { name: psra, size: w, type: v8i16 }
  - { name: psra, size: d, type: v4i32 }
patterns:
  - { match: "llvm.x86.sse2.$name.$size(a, n)",    with: { a: $type, n: $type }, gives: $type, emit: "$name$size(a, n)" }
  - { match: "llvm.x86.sse2.${name}i.$size(a, n)", with: { a: $type, n: i32 },   gives: $type, emit: "$name$size(a, movdxr(n))" }

---
each:
  - { set: sse,  p: s, size: 32, type: v4f32, byte: 0xf3 }
  - { set: sse2, p: d, size: 64, type: v2f64, byte: 0xf2 }
instructions:
  cvts${p}i32: { format: SseRR, mnemonic: "cvts${p}2si", op: 0x2d, prefix: $byte, operands: { d: out GR32, s: FR$size }, does: "d = nearest32(s)" }
  cvts${p}i64: { format: SseRR, mnemonic: "cvts${p}2si", op: 0x2d, prefix: $byte, operands: { d: out GR64, s: FR$size }, does: "d = nearest64(s)", w: 1 }
  # These keep the other lanes.
  minLowest$p: { operands: { d: inout VR128 $type, s: VR128 $type }, expand: "d = mins$p(d, s)" }
  maxLowest$p: { operands: { d: inout VR128 $type, s: VR128 $type }, expand: "d = maxs$p(d, s)" }
patterns:
  - { match: "llvm.x86.$set.cvts${p}2si(a)",    with: { a: $type }, gives: i32, emit: "cvts${p}i32(a)" }
  - { match: "llvm.x86.$set.cvts${p}2si64(a)",  with: { a: $type }, gives: i64, emit: "cvts${p}i64(a)" }
  - { match: "llvm.x86.$set.cvtts${p}2si(a)",   with: { a: $type }, gives: i32, emit: "cvtts${p}i32(a)" }
  - { match: "llvm.x86.$set.cvtts${p}2si64(a)", with: { a: $type }, gives: i64, emit: "cvtts${p}i64(a)" }
  - { match: "llvm.x86.$set.min.p$p(a, b)", with: &two { a: $type, b: $type }, gives: $type, emit: "minp$p(a, b)" }
  - { match: "llvm.x86.$set.max.p$p(a, b)", with: *two, gives: $type, emit: "maxp$p(a, b)" }
  - { match: "llvm.x86.$set.min.s$p(a, b)", with: *two, gives: $type, emit: "minLowest$p(a, b)" }
  - { match: "llvm.x86.$set.max.s$p(a, b)", with: *two, gives: $type, emit: "maxLowest$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: &three { a: $type, b: $type, n: predicate i8 }, gives: $type, if: n == 0, emit: "cmpeqs$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, if: n == 1, emit: "cmplts$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, if: n == 2, emit: "cmples$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, if: n == 3, emit: "cmpunords$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, if: n == 4, emit: "cmpneqs$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, if: n == 5, emit: "cmpnlts$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, if: n == 6, emit: "cmpnles$p(a, b)" }
  - { match: "llvm.x86.$set.cmp.s$p(a, b, n)", with: *three, gives: $type, emit: "cmpords$p(a, b)" }

---
each:
  - [{ set: sse, p: s, type: v4f32 }, { set: sse2, p: d, type: v2f64 }]
  - [{ name: comi }, { name: ucomi }]
patterns:
  - { match: "llvm.x86.$set.${name}eq.s$p(a, b)",  with: &two { a: $type, b: $type }, gives: i32,
      emit: "${name}s$p(a, b); let ordered = setnp(); movzb32rr(and8rr(ordered, sete()))" }
  - { match: "llvm.x86.$set.${name}neq.s$p(a, b)", with: *two, gives: i32,
      emit: "${name}s$p(a, b); let unordered = setp(); movzb32rr(or8rr(unordered, setne()))" }
  - { match: "llvm.x86.$set.${name}gt.s$p(a, b)",  with: *two, gives: i32, emit: "${name}s$p(a, b); movzb32rr(seta())" }
  - { match: "llvm.x86.$set.${name}ge.s$p(a, b)",  with: *two, gives: i32, emit: "${name}s$p(a, b); movzb32rr(setae())" }
  - { match: "llvm.x86.$set.${name}lt.s$p(a, b)",  with: *two, gives: i32, emit: "${name}s$p(b, a); movzb32rr(seta())" }
  - { match: "llvm.x86.$set.${name}le.s$p(a, b)",  with: *two, gives: i32, emit: "${name}s$p(b, a); movzb32rr(setae())" }
