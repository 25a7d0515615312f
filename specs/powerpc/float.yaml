# yaml-language-server: $schema=../schema.json
# The float unit. Its registers hold only doubles, so a single is kept as the double of the same value. The
# pseudo-instructions that end in `.s` tell the compiler which instructions then work on singles.

subRegisters:
  control: { offset: 0, bits: 2 }

registers:
  f0..f31:  { bits: 64, names: ["%f0..%f31"], dwarf: 32 }
  rounding: { bits: 2, names: ["%rn"] }
  # Of its status, only the five sticky exceptions are described. No exception ever traps.
  fpscr:    { bits: 32, names: ["%fpscr"], parts: { control: [rounding] } }

classes:
  FPR: { registers: [f0..f13, f31..f14], types: [f64, f32], widens: true }

banks:
  Float: { classes: [FPR] }

operands:
  uimm2: { bits: 2 }
  uimm3: { bits: 3 }
  uimm4: { bits: 4 }

floats:
  nans: propagates
  tininess: before
  flags: fpscr
  exceptions: { inexact: 25, divideByZero: 26, underflow: 27, overflow: 28, invalid: 29 }

functions:
  mode(): "zext(rounding ^ zext(rounding[1]), i3)"
  isnan(x): "funordered(x, x)"
  negated(x): "isnan(x) ? x : fneg(x)"
  single(x): "fconvert(fconvert(x, f32, mode()), f64)"
  # Loads and stores keep every bit of a NaN, and a store does not round.
  widened(w): "w[30:23] == 255 ? float(concat(w[31:30], 7[2:0], w[29:0], 0[28:0])) : fconvert(float(w), f64)"
  narrowed(d): "d[62:52] >u 896 ? concat(d[63:62], d[58:29]) : concat(d[63], ((d | 1 << 52)[52:0] >>u zext(926 - d[62:52]))[30:0])"
  isSingle(x): "feq(x, fconvert(fconvert(x, f32), f64))"
  # Of two NaNs, the addend wins over the second factor.
  madd(a, c, b): "fma(a, isnan(b) && isnan(c) ? b : c, b, mode())"
  # Rounding a product and a sum of singles through a double could round twice.
  fused(a, c, b): >-
    isSingle(a) && isSingle(c) && isSingle(b)
    ? fconvert(fma(fconvert(a, f32), fconvert(c, f32), fconvert(b, f32), mode()), f64) : single(madd(a, c, b))

formats:
  Sum:     { operands: { fd: out FPR, fa: FPR, fb: FPR }, syntax: "{mnemonic} {fd}, {fa}, {fb}", encoding: "major:6 fd fa fb 00000 minor:5 0", itinerary: float }
  Product: { format: Sum, encoding: "major:6 fd fa 00000 fb minor:5 0" }
  Fused:
    operands: { fd: out FPR, fa: FPR, fc: FPR, fb: FPR }
    syntax: "{mnemonic} {fd}, {fa}, {fc}, {fb}"
    encoding: "major:6 fd fa fb fc minor:5 0"
    itinerary: float
  Move:    { operands: { fd: out FPR, fb: FPR }, syntax: "{mnemonic} {fd}, {fb}", encoding: "111111 fd 00000 fb minor:10 0", itinerary: float }
  Status:  { operands: { fd: out FPR }, itinerary: float, does: "fd = float(zext(fpscr, i64))" }
  SetBit:  { operands: { n: uimm5 }, syntax: "{mnemonic} {n}", encoding: "111111 n 00000 00000 minor:10 0", itinerary: float }
  One.s:   { operands: { fd: out FPR f32, fb: FPR f32 }, itinerary: float }
  Two.s:   { operands: { fd: out FPR f32, fa: FPR f32, fb: FPR f32 }, itinerary: float }
  Three.s: { operands: { fd: out FPR f32, fa: FPR f32, fc: FPR f32, fb: FPR f32 }, itinerary: float }

instructions:
  fadd:    { format: Sum,     major: 63, minor: 21, does: "fd = fadd(fa, fb, mode())" }
  fsub:    { format: Sum,     major: 63, minor: 20, does: "fd = fsub(fa, fb, mode())" }
  fmul:    { format: Product, major: 63, minor: 25, does: "fd = fmul(fa, fb, mode())" }
  fdiv:    { format: Sum,     major: 63, minor: 18, does: "fd = fdiv(fa, fb, mode())", itinerary: float-divide }
  fmadd:   { format: Fused,   major: 63, minor: 29, does: "fd = madd(fa, fc, fb)" }
  fmsub:   { format: Fused,   major: 63, minor: 28, does: "fd = madd(fa, fc, negated(fb))" }
  fnmadd:  { format: Fused,   major: 63, minor: 31, does: "fd = negated(madd(fa, fc, fb))" }
  fnmsub:  { format: Fused,   major: 63, minor: 30, does: "fd = negated(madd(fa, fc, negated(fb)))" }
  fadds:   { format: Sum,     major: 59, minor: 21, does: "fd = single(fadd(fa, fb, mode()))" }
  fsubs:   { format: Sum,     major: 59, minor: 20, does: "fd = single(fsub(fa, fb, mode()))" }
  fmuls:   { format: Product, major: 59, minor: 25, does: "fd = single(fmul(fa, fb, mode()))" }
  fdivs:   { format: Sum,     major: 59, minor: 18, does: "fd = single(fdiv(fa, fb, mode()))", itinerary: float-divide }
  fmadds:  { format: Fused,   major: 59, minor: 29, does: "fd = fused(fa, fc, fb)" }
  fmsubs:  { format: Fused,   major: 59, minor: 28, does: "fd = fused(fa, fc, negated(fb))" }
  fnmadds: { format: Fused,   major: 59, minor: 31, does: "fd = negated(fused(fa, fc, fb))" }
  fnmsubs: { format: Fused,   major: 59, minor: 30, does: "fd = negated(fused(fa, fc, negated(fb)))" }

  fmr:     { format: Move, minor: 72,  does: "fd = fb" }
  fneg:    { format: Move, minor: 40,  does: "fd = fneg(fb)" }
  fabs:    { format: Move, minor: 264, does: "fd = fabs(fb)" }
  fnabs:   { format: Move, minor: 136, does: "fd = fneg(fabs(fb))" }
  frsp:    { format: Move, minor: 12,  does: "fd = single(fb)" }
  # The architecture leaves the upper half open; this is what QEMU does.
  fctiwz:  { format: Move, minor: 15,  does: "fd = float(isnan(fb) ? 0x8000_0000 : sext(ftosigned(fb, i32), i64))" }
  fctiw:   { format: Move, minor: 14,  does: "fd = float(isnan(fb) ? 0x8000_0000 : sext(ftosigned(fb, i32, mode()), i64))" }
  fcmpu:
    operands: { cf: out CR, fa: FPR, fb: FPR }
    syntax: "fcmpu {cf}, {fa}, {fb}"
    encoding: "111111 cf 00 fa fb 0000000000 0"
    itinerary: float
    does: "cf = concat(flt(fa, fb), flt(fb, fa), feq(fa, fb), funordered(fa, fb))"

  stfiwx:  { format: Indexed, minor: 983, itinerary: store, operands: { rd: FPR, ra: Base, rb: GPR }, does: "mem32[ra + rb] = low(bits(rd))" }

  mffs:     { format: Status, syntax: "mffs {fd}", encoding: "111111 fd 00000 00000 1001000111 0" }
  # C libraries use these later forms, which this CPU takes for the plain ones.
  mffsl:    { format: Status, syntax: "mffsl {fd}", encoding: "111111 fd 11000 00000 1001000111 0" }
  mffscrn:  { format: Status, syntax: "mffscrn {fd}, {fb}", operands: { fd: out FPR, fb: FPR }, encoding: "111111 fd 10110 fb 1001000111 0" }
  mffscrni: { format: Status, syntax: "mffscrni {fd}, {rm}", operands: { fd: out FPR, rm: uimm2 }, encoding: "111111 fd 10111 000 rm 1001000111 0" }
  mtfsf.all:
    { operands: { fb: FPR }, syntax: "mtfsf 255, {fb}, 1, 0", encoding: "111111 1 11111111 0 fb 1011000111 0", itinerary: float, does: "fpscr = low(bits(fb))" }
  mtfsb0:  { format: SetBit, minor: 70, does: "fpscr = fpscr & ~(0x8000_0000 >>u n)" }
  mtfsb1:  { format: SetBit, minor: 38, does: "fpscr = fpscr | 0x8000_0000 >>u n" }
  mtfsf:
    { operands: { which: uimm8, fb: FPR }, syntax: "mtfsf {which}, {fb}", encoding: "111111 0 which 0 fb 1011000111 0", itinerary: float,
      does: "fpscr = low(bits(fb)) & fields(which) | fpscr & ~fields(which)" }
  mtfsfi:
    { operands: { field: uimm3, value: uimm4 }, syntax: "mtfsfi {field}, {value}", encoding: "111111 field 00 00000 value 0 0010000110 0", itinerary: float,
      does: "let at = 28 - 4 * field; fpscr = fpscr & ~(15 << at) | value << at" }

  fadd.s:   { format: Two.s,   does: "fd = fadd(fa, fb)",          expand: "fd = fadds(fa, fb)" }
  fsub.s:   { format: Two.s,   does: "fd = fsub(fa, fb)",          expand: "fd = fsubs(fa, fb)" }
  fmul.s:   { format: Two.s,   does: "fd = fmul(fa, fb)",          expand: "fd = fmuls(fa, fb)" }
  fdiv.s:   { format: Two.s,   does: "fd = fdiv(fa, fb)",          expand: "fd = fdivs(fa, fb)", itinerary: float-divide }
  fmadd.s:  { format: Three.s, does: "fd = fma(fa, fc, fb)",       expand: "fd = fmadds(fa, fc, fb)" }
  fmsub.s:  { format: Three.s, does: "fd = fma(fa, fc, fneg(fb))", expand: "fd = fmsubs(fa, fc, fb)" }
  fmr.s:    { format: One.s,   does: "fd = fb",                    expand: "fd = fmr(fb)" }
  fneg.s:   { format: One.s,   does: "fd = fneg(fb)",              expand: "fd = fneg(fb)" }
  fabs.s:   { format: One.s,   does: "fd = fabs(fb)",              expand: "fd = fabs(fb)" }
  frsp.s:   { operands: { fd: out FPR f32, fb: FPR f64 }, itinerary: float, does: "fd = fconvert(fb)", expand: "fd = frsp(fb)" }
  widen.s:  { operands: { fd: out FPR f64, fb: FPR f32 }, itinerary: float, does: "fd = fconvert(fb)", expand: "fd = fmr(fb)" }
  fctiwz.s:
    { operands: { fd: out FPR f64, fb: FPR f32 }, itinerary: float, expand: "fd = fctiwz(fb)",
      does: "fd = float(isnan(fb) ? 0x8000_0000 : sext(ftosigned(fb, i32), i64))" }
  fcmpu.s:
    { operands: { cf: out CR, fa: FPR f32, fb: FPR f32 }, itinerary: float, expand: "cf = fcmpu(fa, fb)",
      does: "cf = concat(flt(fa, fb), flt(fb, fa), feq(fa, fb), funordered(fa, fb))" }
  lfs.s:    { operands: { fd: out FPR f32, ra: Base, offset: simm16 }, itinerary: load,  does: "fd = mem[ra + offset]", expand: "fd = lfs(ra, offset)" }
  lfsx.s:   { operands: { fd: out FPR f32, ra: Base, rb: GPR },        itinerary: load,  does: "fd = mem[ra + rb]",     expand: "fd = lfsx(ra, rb)" }
  stfs.s:   { operands: { fs: FPR f32, ra: Base, offset: simm16 },     itinerary: store, does: "mem[ra + offset] = fs", expand: "stfs(fs, ra, offset)" }
  stfsx.s:  { operands: { fs: FPR f32, ra: Base, rb: GPR },            itinerary: store, does: "mem[ra + rb] = fs",     expand: "stfsx(fs, ra, rb)" }

patterns:
  - { match: "fma(a, c, b)",           with: { a: f64, b: f64, c: f64 }, emit: "fmadd(a, c, b)" }
  - { match: "fmuladd(a, c, fneg(b))", with: { a: f64, b: f64, c: f64 }, emit: "fmsub(a, c, b)" }
  - { match: "fmuladd(a, c, fneg(b))", with: { a: f32, b: f32, c: f32 }, emit: "fmsub.s(a, c, b)" }

---
each:
  - { s: "", type: f64 }
  - { s: .s, type: f32 }

formats:
  Test$s: { operands: { rd: out GPR, fa: FPR $type, fb: FPR $type }, itinerary: float }

# The compiler's own: a comparison as a number.
instructions:
  less$s:      { format: Test$s, does: "rd = zext(flt(fa, fb))",        expand: "cr7 = fcmpu(fa, fb); rd = mfcr(); rd = rlwinm(rd, 29, 31, 31)" }
  equal$s:     { format: Test$s, does: "rd = zext(feq(fa, fb))",        expand: "cr7 = fcmpu(fa, fb); rd = mfcr(); rd = rlwinm(rd, 31, 31, 31)" }
  unordered$s: { format: Test$s, does: "rd = zext(funordered(fa, fb))", expand: "cr7 = fcmpu(fa, fb); rd = mfcr(); rd = rlwinm(rd, 0, 31, 31)" }
  at.most$s:
    { format: Test$s, does: "rd = zext(fle(fa, fb))", expand: "cr7 = fcmpu(fa, fb); cror(30, 28, 30); rd = mfcr(); rd = rlwinm(rd, 31, 31, 31)" }

patterns:
  - { match: "mem32[a] = ftosigned(x, i32)", with: { x: $type }, emit: "stfiwx(fctiwz$s(x), nothing, a)" }
  - { match: "if zext(flt(a, b), i32) != 0 { pc = t }", with: &both { a: $type, b: $type }, emit: "blt(fcmpu$s(a, b), t)" }
  - { match: "if zext(flt(a, b), i32) == 0 { pc = t }", with: *both, emit: "bge(fcmpu$s(a, b), t)" }
  - { match: "if zext(feq(a, b), i32) != 0 { pc = t }", with: *both, emit: "beq(fcmpu$s(a, b), t)" }
  - { match: "if zext(feq(a, b), i32) == 0 { pc = t }", with: *both, emit: "bne(fcmpu$s(a, b), t)" }
  - { match: "if zext(funordered(a, b), i32) != 0 { pc = t }", with: *both, emit: "bun(fcmpu$s(a, b), t)" }
  - { match: "if zext(funordered(a, b), i32) == 0 { pc = t }", with: *both, emit: "bnu(fcmpu$s(a, b), t)" }
  - { match: "if zext(fle(a, b), i32) != 0 { pc = t }", with: *both, emit: "cr7 = fcmpu$s(a, b); cror(30, 28, 30); beq(cr7, t)" }
  - { match: "if zext(fle(a, b), i32) == 0 { pc = t }", with: *both, emit: "cr7 = fcmpu$s(a, b); cror(30, 28, 30); bne(cr7, t)" }
