# yaml-language-server: $schema=../schema.json
# The F and D extensions.

subRegisters:
  flags:    { offset: 0, bits: 5 }
  rounding: { offset: 5, bits: 3 }

registers:
  f0..f31:
    bits: 64
    names: [ft0..ft7, fs0, fs1, fa0..fa7, fs2..fs11, ft8..ft11]
    dwarf: 32
  fflags: { bits: 5 }
  frm:    { bits: 3 }
  fcsr:   { bits: 8, parts: { flags: [fflags], rounding: [frm] } }

classes:
  FPR:
    registers: [f15..f10, f0..f7, f16, f17, f28..f31, f8, f9, f18..f27]
    types: [{ type: f64, requires: [d] }, { type: f32, requires: [f] }]
    rest: ones

banks:
  Float: { classes: [FPR], copyCost: { Integer: 2 } }

operands:
  rounding: { bits: 3, names: { rne: 0, rtz: 1, rdn: 2, rup: 3, rmm: 4, dyn: 7 }, default: dyn }
  # For conversions that are always exact.
  exact:    { bits: 3, names: { rne: 0, rtz: 1, rdn: 2, rup: 3, rmm: 4, dyn: 7 }, default: rne }

functions:
  mode(rm): "rm == 7 ? frm : rm[2:0]"
  isnan(x): "funordered(x, x)"

formats:
  Convert:
    syntax: "{mnemonic} {rd}, {rs1}, {rm}"
    encoding: "funct5:5 fmt:2 source:5 rs1 rm rd 1010011"
    itinerary: float
  Move:
    syntax: "{mnemonic} {rd}, {rs1}"
    encoding: "funct5:5 fmt:2 00000 rs1 funct3:3 rd 1010011"
    itinerary: float-move

---
each:
  - { p: s, m: w, type: f32, bits: 32, fraction: 23, fmt: 0, width: 2, feature: f, fromWord: rounding }
  - { p: d, m: d, type: f64, bits: 64, fraction: 52, fmt: 1, width: 3, feature: d, fromWord: exact }
requires: [$feature]

functions:
  classify.$p(sign, exponent, rest): >-
    exponent == -1 ? (rest == 0 ? (sign ? 0x01 : 0x80) : rest[fraction - 1] ? 0x200 : 0x100)
    : exponent != 0 ? (sign ? 0x02 : 0x40)
    : rest != 0 ? (sign ? 0x04 : 0x20)
    : sign ? 0x08 : 0x10

formats:
  Plain.$p:
    operands: { rd: out FPR $type, rs1: FPR $type, rs2: FPR $type }
    syntax: "{mnemonic} {rd}, {rs1}, {rs2}"
    encoding: "funct5:5 fmt:2 rs2 rs1 funct3:3 rd 1010011"
    fmt: $fmt
    itinerary: float-move
  Compare.$p:
    format: Plain.$p
    operands: { rd: out GPR, rs1: FPR $type, rs2: FPR $type }
    funct5: 0x14
  Rounded.$p:
    operands: { rd: out FPR $type, rs1: FPR $type, rs2: FPR $type, rm: rounding }
    syntax: "{mnemonic} {rd}, {rs1}, {rs2}, {rm}"
    encoding: "funct5:5 fmt:2 rs2 rs1 rm rd 1010011"
    fmt: $fmt
    itinerary: float
  Fused.$p:
    format: Rounded.$p
    operands: { rd: out FPR $type, rs1: FPR $type, rs2: FPR $type, rs3: FPR $type, rm: rounding }
    syntax: "{mnemonic} {rd}, {rs1}, {rs2}, {rs3}, {rm}"
    encoding: "rs3 fmt:2 rs2 rs1 rm rd 100 negate:2 11"
  ToInteger.$p:   { format: Convert, fmt: $fmt, funct5: 0x18, operands: { rd: out GPR, rs1: FPR $type, rm: rounding } }
  FromWord.$p:    { format: Convert, fmt: $fmt, funct5: 0x1a, operands: { rd: out FPR $type, rs1: GPR, rm: $fromWord } }
  FromLong.$p:    { format: Convert, fmt: $fmt, funct5: 0x1a, operands: { rd: out FPR $type, rs1: GPR, rm: rounding } }
  MoveOut.$p:     { format: Move,    fmt: $fmt, funct5: 0x1c, operands: { rd: out GPR, rs1: FPR $type } }
  MoveIn.$p:      { format: Move,    fmt: $fmt, funct5: 0x1e, operands: { rd: out FPR $type, rs1: GPR } }

instructions:
  fl$m: { format: Load,  opcode: 0b0000111, funct3: $width, operands: { rd: out FPR $type, rs1: GPR, offset: simm12 }, does: "rd = mem[rs1 + offset]" }
  fs$m: { format: Store, opcode: 0b0100111, funct3: $width, operands: { rs2: FPR $type, rs1: GPR, offset: store12 },   does: "mem[rs1 + offset] = rs2" }

  fadd.$p:   { format: Rounded.$p, funct5: 0x00, does: "rd = fadd(rs1, rs2, mode(rm))" }
  fsub.$p:   { format: Rounded.$p, funct5: 0x01, does: "rd = fsub(rs1, rs2, mode(rm))" }
  fmul.$p:   { format: Rounded.$p, funct5: 0x02, does: "rd = fmul(rs1, rs2, mode(rm))" }
  fdiv.$p:   { format: Rounded.$p, funct5: 0x03, does: "rd = fdiv(rs1, rs2, mode(rm))", itinerary: float-divide }
  fmadd.$p:  { format: Fused.$p, negate: 0, does: "rd = fma(rs1, rs2, rs3, mode(rm))" }
  fmsub.$p:  { format: Fused.$p, negate: 1, does: "rd = fma(rs1, rs2, fneg(rs3), mode(rm))" }
  fnmsub.$p: { format: Fused.$p, negate: 2, does: "rd = fma(fneg(rs1), rs2, rs3, mode(rm))" }
  fnmadd.$p: { format: Fused.$p, negate: 3, does: "rd = fma(fneg(rs1), rs2, fneg(rs3), mode(rm))" }
  fsqrt.$p:
    { format: Convert, fmt: $fmt, funct5: 0x0b, source: 0, itinerary: float-divide,
      operands: { rd: out FPR $type, rs1: FPR $type, rm: rounding }, does: "rd = fsqrt(rs1, mode(rm))" }

  fsgnj.$p:  { format: Plain.$p, funct5: 0x04, funct3: 0, does: "rd = copysign(rs1, rs2)" }
  fsgnjn.$p: { format: Plain.$p, funct5: 0x04, funct3: 1, does: "rd = copysign(rs1, fneg(rs2))" }
  fsgnjx.$p: { format: Plain.$p, funct5: 0x04, funct3: 2, does: "rd = copysign(rs1, float(bits(rs1) ^ bits(rs2)))" }
  fmin.$p:   { format: Plain.$p, funct5: 0x05, funct3: 0, does: "rd = fmin(rs1, rs2)" }
  fmax.$p:   { format: Plain.$p, funct5: 0x05, funct3: 1, does: "rd = fmax(rs1, rs2)" }
  fle.$p:    { format: Compare.$p, funct3: 0, does: "rd = zext(fle(rs1, rs2))" }
  flt.$p:    { format: Compare.$p, funct3: 1, does: "rd = zext(flt(rs1, rs2))" }
  feq.$p:    { format: Compare.$p, funct3: 2, does: "rd = zext(feq(rs1, rs2))" }

  fcvt.w.$p:  { format: ToInteger.$p, source: 0, does: "rd = sext(isnan(rs1) ? 0x7fff_ffff : ftosigned(rs1, i32, mode(rm)))" }
  fcvt.wu.$p: { format: ToInteger.$p, source: 1, does: "rd = sext(isnan(rs1) ? -1 : ftounsigned(rs1, i32, mode(rm)))" }
  fcvt.l.$p:  { format: ToInteger.$p, source: 2, does: "rd = isnan(rs1) ? -1 >>u 1 : ftosigned(rs1, mode(rm))", when: xlen == 64 }
  fcvt.lu.$p: { format: ToInteger.$p, source: 3, does: "rd = isnan(rs1) ? -1 : ftounsigned(rs1, mode(rm))", when: xlen == 64 }
  fcvt.$p.w:  { format: FromWord.$p,  source: 0, does: "rd = signedtof(rs1[31:0], mode(rm))" }
  fcvt.$p.wu: { format: FromWord.$p,  source: 1, does: "rd = unsignedtof(rs1[31:0], mode(rm))" }
  fcvt.$p.l:  { format: FromLong.$p,  source: 2, does: "rd = signedtof(rs1, mode(rm))", when: xlen == 64 }
  fcvt.$p.lu: { format: FromLong.$p,  source: 3, does: "rd = unsignedtof(rs1, mode(rm))", when: xlen == 64 }

  fmv.x.$m:  { format: MoveOut.$p, funct3: 0, does: "rd = sext(bits(rs1))", when: bits <=u xlen }
  fmv.$m.x:  { format: MoveIn.$p,  funct3: 0, does: "rd = float(trunc(rs1))", when: bits <=u xlen }
  fclass.$p: { format: MoveOut.$p, funct3: 1, does: "let b = bits(rs1); rd = classify.$p(b[bits - 1], b[bits - 2:fraction], b[fraction - 1:0])" }

---
requires: [d]

instructions:
  fcvt.s.d: { format: Convert, fmt: 0, funct5: 0x08, source: 1, operands: { rd: out FPR f32, rs1: FPR f64, rm: rounding }, does: "rd = fconvert(rs1, mode(rm))" }
  fcvt.d.s: { format: Convert, fmt: 1, funct5: 0x08, source: 0, operands: { rd: out FPR f64, rs1: FPR f32, rm: exact },    does: "rd = fconvert(rs1, mode(rm))" }
