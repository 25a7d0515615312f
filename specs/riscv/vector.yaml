# yaml-language-server: $schema=../schema.json
# The part of the V extension that vectors of fixed length need.
#
# The meanings are those of a machine with 128-bit registers that leaves inactive lanes alone. They trap where an
# operand would be a group of registers. Compiled code uses the low 128 bits of single registers, and so runs on any
# machine with V.
requires: [v]

subRegisters:
  grouping: { offset: 0, bits: 3 }
  element:  { offset: 3, bits: 3 }

registers:
  v0..v31: { bits: 128, dwarf: 96 }
  vl:      { bits: 8 }
  vlmul, vsew: { bits: 3 }
  # An illegal setting is held as an element width of 7.
  vtype:   { bits: 8, parts: { grouping: [vlmul], element: [vsew] } }

classes:
  VR: { registers: [v8..v31, v1..v7, v0], types: [{ type: integer vector, requires: [v] }, { type: float vector, requires: [v] }], rest: keep }
  V0: { registers: [v0], types: [{ type: integer vector, requires: [v] }] }
  # As the length that `vsetvli` asks for, x0 means the most; or the same, if the result goes there too.
  X0:      { registers: [x0] }
  NonZero: { registers: [x1..x31] }

banks:
  Vector: { classes: [VR], copyCost: { Integer: 2, Float: 2 } }

operands:
  simm5: { bits: 5, signed: true }
  mask:  { bits: 1, names: { v0.t: 0, "": 1 }, default: 1 }
  sew:   { bits: 3, names: { e8: 0, e16: 1, e32: 2, e64: 3 } }
  lmul:  { bits: 3, names: { m1: 0, m2: 1, m4: 2, m8: 3, mf8: 5, mf4: 6, mf2: 7 } }
  tail:  { bits: 1, names: { tu: 0, ta: 1 } }
  other: { bits: 1, names: { mu: 0, ma: 1 } }

functions:
  legal(sew, lmul): "lmul <u 4 || sew + 8 - lmul <=u 3"
  vlmax(sew, lmul): "!legal(sew, lmul) ? 0 : lmul <u 4 ? 16 >>u sew << lmul : 16 >>u sew >>u (8 - lmul)"
  setting(sew, lmul, ta, ma): "legal(sew, lmul) ? concat(ma[0], ta[0], sew[2:0], lmul[2:0]) : 0x38"
  # Whether lanes have 8 << n bits and lie in at most one register, or in exactly one. Floats need a valid rounding mode.
  within(n): "vsew == n && vlmul <=s 0"
  whole(n):  "vsew == n && vlmul == 0"
  floats(n): "within(n) && frm <=u 4"
  halfOfFloats(n): "floats(n) && vlmul != 0"
  # A bit for each lane that an instruction works on.
  active(vm): "(vm == 1 ? -1 : v0[15:0]) & ((1[15:0] << vl) - 1)"
  scalar(x): "sext(x, i64)"

modes:
  e8:     "zero = vsetivli(16, e8, m1, ta, ma)"
  e16:    "zero = vsetivli(8, e16, m1, ta, ma)"
  e32:    "zero = vsetivli(4, e32, m1, ta, ma)"
  e64:    "zero = vsetivli(2, e64, m1, ta, ma)"
  half32: "zero = vsetivli(2, e32, mf2, ta, ma)"

formats:
  Configure:
    syntax: "vsetvli {rd}, {avl}, {sew}, {lmul}, {ta}, {ma}"
    encoding: "0000 ma ta sew lmul avl 111 rd 1010111"
    itinerary: alu
  V:
    operands: { vd: out VR, vs2: VR, s: VR, vm: mask }
    syntax: "{mnemonic} {vd}, {vs2}, {s}, {vm}"
    encoding: "funct6:6 vm vs2 s funct3:3 vd 1010111"
    itinerary: alu
    cases:
      - { if: within(0), T: v16i8, width: 8 }
      - { if: within(1), T: v8i16, width: 16 }
      - { if: within(2), T: v4i32, width: 32 }
      - { if: within(3), T: v2i64, width: 64 }
  VX: { format: V, operands: { vd: out VR, vs2: VR, s: GPR, vm: mask } }
  VF:
    format: V
    funct3: 1
    itinerary: float
    cases: [{ if: floats(2), T: v4f32, I: v4i32, width: 32 }, { if: floats(3), T: v2f64, I: v2i64, width: 64 }]
  Single: { format: V,  operands: { vd: out VR, vs2: VR, vm: mask }, syntax: "{mnemonic} {vd}, {vs2}, {vm}", encoding: &unary "funct6:6 vm vs2 code:5 funct3:3 vd 1010111" }
  SingleF: { format: VF, operands: { vd: out VR, vs2: VR, vm: mask }, syntax: "{mnemonic} {vd}, {vs2}, {vm}", encoding: *unary, funct6: 0x12 }
  Fill:   { format: V, syntax: "{mnemonic} {vd}, {s}", encoding: "funct6:6 1 00000 s funct3:3 vd 1010111", funct6: 0x17 }
  First:  { format: V, syntax: "{mnemonic} {rd}, {vs2}", encoding: "010000 1 vs2 00000 funct3:3 rd 1010111" }
  Merge:  { format: V, syntax: "{mnemonic} {vd}, {vs2}, {s}, {m}", encoding: "010111 0 vs2 s funct3:3 vd 1010111" }
  Across:
    format: V
    cases:
      - { if: whole(0), T: v16i8 }
      - { if: whole(1), T: v8i16 }
      - { if: whole(2), T: v4i32 }
      - { if: whole(3), T: v2i64 }
  Extend2:
    format: Single
    operands: { vd: out early VR, vs2: VR, vm: mask }
    funct6: 0x12
    funct3: 2
    cases: [{ if: within(1), T: v8i16, N: v8i8 }, { if: within(2), T: v4i32, N: v4i16 }, { if: within(3), T: v2i64, N: v2i32 }]
  Extend4: { format: Extend2, cases: [{ if: within(2), T: v4i32, N: v4i8 }, { if: within(3), T: v2i64, N: v2i16 }] }
  Extend8: { format: Extend2, cases: [{ if: within(3), T: v2i64, N: v2i8 }] }
  Whole: { syntax: "{mnemonic} {v}, ({rs1})", encoding: "000000 1 01000 rs1 000 v opcode:7", cost: 100 }

instructions:
  vsetivli:
    format: Configure
    operands: { rd: out GPR, avl: uimm5, sew: sew, lmul: lmul, ta: tail, ma: other }
    syntax: "vsetivli {rd}, {avl}, {sew}, {lmul}, {ta}, {ma}"
    encoding: "1100 ma ta sew lmul avl 111 rd 1010111"
    does: &configure "let n = umin(avl, vlmax(sew, lmul)); rd = n; vl = n[7:0]; vtype = setting(sew, lmul, ta, ma)"
  vsetvli: { format: Configure, operands: { rd: out GPR, avl: NonZero, sew: sew, lmul: lmul, ta: tail, ma: other }, does: *configure }
  vsetvli.most:
    format: Configure
    operands: { rd: out NonZero, avl: X0, sew: sew, lmul: lmul, ta: tail, ma: other }
    encoding: "0000 ma ta sew lmul 00000 111 rd 1010111"
    does: "rd = vlmax(sew, lmul); vl = vlmax(sew, lmul)[7:0]; vtype = setting(sew, lmul, ta, ma)"
  vsetvli.same:
    format: Configure
    operands: { rd: X0, avl: X0, sew: sew, lmul: lmul, ta: tail, ma: other }
    encoding: "0000 ma ta sew lmul 00000 111 00000 1010111"
    does: "vl = umin(vl, vlmax(sew, lmul)[7:0]); vtype = setting(sew, lmul, ta, ma)"

  # How much these move depends on the machine, so the compiler must never choose the last two.
  vmv1r.v:  { operands: { vd: out VR, vs2: VR }, syntax: "vmv1r.v {vd}, {vs2}", encoding: "100111 1 vs2 00000 011 vd 1010111", does: "vd = vs2", itinerary: alu }
  vl1r.v:   { format: Whole, opcode: 0b0000111, operands: { v: out VR, rs1: GPR }, does: "v = mem[rs1]", itinerary: load }
  vs1r.v:   { format: Whole, opcode: 0b0100111, operands: { v: VR, rs1: GPR },     does: "mem[rs1] = v", itinerary: store }

  vmv.v.v: { format: Fill, funct3: 0, operands: { vd: out VR, s: VR },    does: "vd = active(1) ? T(s) : old(vd)", cost: 2 }
  vmv.v.x: { format: Fill, funct3: 4, operands: { vd: out VR, s: GPR },   does: "vd = active(1) ? splat(scalar(s)[width - 1:0], T) : old(vd)" }
  vmv.v.i: { format: Fill, funct3: 3, operands: { vd: out VR, s: simm5 }, does: "vd = active(1) ? T(s) : old(vd)" }
  vmv.s.x:
    { format: Fill, funct3: 6, funct6: 0x10, operands: { vd: out VR, s: GPR },
      does: "vd = active(1) & 1 ? splat(scalar(s)[width - 1:0], T) : old(vd)" }
  vmv.x.s: { format: First, funct3: 2, operands: { rd: out GPR, vs2: VR }, does: "rd = sext(T(vs2)[0], i64)[xlen - 1:0]" }
  vfmv.f.s:
    format: First
    funct3: 1
    operands: { rd: out FPR, vs2: VR }
    cases: [{ if: floats(2), box: -4294967296 }, { if: floats(3), box: 0 }]
    does: "rd = float(v2i64(vs2)[0] | box)"
  vfmv.v.f:
    format: Fill
    funct3: 5
    operands: { vd: out VR, s: FPR }
    cases: [{ if: floats(2), T: v4i32, width: 32 }, { if: floats(3), T: v2i64, width: 64 }]
    does: "vd = active(1) ? splat((width == 64 || high(bits(s)) == -1 ? bits(s) : 0x7fc0_0000)[width - 1:0], T) : old(vd)"
  vid.v:
    { format: V, operands: { vd: out VR, vm: mask }, syntax: "vid.v {vd}, {vm}", encoding: "010100 vm 00000 10001 010 vd 1010111",
      does: "vd = active(vm) ? lanes(T, i, i) : old(vd)" }

  vmerge.vvm: { format: Merge, funct3: 0, operands: { vd: out VR, vs2: VR, s: VR, m: V0 },    does: "vd = active(1) ? (bits(m) ? T(s) : T(vs2)) : old(vd)" }
  vmerge.vim: { format: Merge, funct3: 3, operands: { vd: out VR, vs2: VR, s: simm5, m: V0 }, does: "vd = active(1) ? (bits(m) ? T(s) : T(vs2)) : old(vd)" }
  vmerge.vxm:
    { format: Merge, funct3: 4, operands: { vd: out VR, vs2: VR, s: GPR, m: V0 },
      does: "vd = active(1) ? (bits(m) ? splat(scalar(s)[width - 1:0], T) : T(vs2)) : old(vd)" }

  vrgather.vv:
    { format: Across, funct6: 0x0c, funct3: 0, operands: { vd: out early VR, vs2: VR, s: VR, vm: mask },
      does: "vd = active(vm) ? permute(T(vs2), T(s)) : old(vd)" }
  vslidedown.vi:
    { format: Across, funct6: 0x0f, funct3: 3, operands: { vd: out VR, vs2: VR, s: uimm5, vm: mask },
      does: "vd = active(vm) ? slidedown(T(vs2), s) : old(vd)" }
  vslideup.vi:
    { format: Across, funct6: 0x0e, funct3: 3, operands: { vd: out early VR, vs2: VR, s: uimm5, vm: mask },
      does: "vd = active(vm) & -1 << s ? slideup(T(vs2), s) : old(vd)" }
  vmacc.vv:
    { format: V, funct6: 0x2d, funct3: 2, operands: &sum { vd: inout VR, s: VR, vs2: VR, vm: mask }, syntax: &factors "{mnemonic} {vd}, {s}, {vs2}, {vm}",
      itinerary: multiply, does: "vd = active(vm) ? T(s) * T(vs2) + T(vd) : T(vd)" }

  vfmacc.vv: { format: VF, funct6: 0x2c, operands: *sum, syntax: *factors, does: "vd = active(vm) ? fma(T(s), T(vs2), T(vd), frm) : T(vd)" }
  vfsqrt.v:  { format: SingleF, funct6: 0x13, code: 0, itinerary: float-divide, does: "vd = active(vm) ? fsqrt(T(vs2), frm) : old(vd)" }
  vfcvt.f.xu.v: { format: SingleF, code: 2, does: "vd = active(vm) ? unsignedtof(I(vs2), T, frm) : old(vd)" }
  vfcvt.f.x.v:  { format: SingleF, code: 3, does: "vd = active(vm) ? signedtof(I(vs2), T, frm) : old(vd)" }
  vfcvt.rtz.xu.f.v: { format: SingleF, code: 6, does: "let a = T(vs2); vd = active(vm) ? (isnan(a) ? -1 : ftounsigned(a, I)) : old(vd)" }
  vfcvt.rtz.x.f.v:  { format: SingleF, code: 7, does: "let a = T(vs2); vd = active(vm) ? (isnan(a) ? -1 >>u 1 : ftosigned(a, I)) : old(vd)" }
  vfwcvt.f.f.v:
    { format: SingleF, code: 0x0c, operands: { vd: out early VR, vs2: VR, vm: mask }, cases: [{ if: halfOfFloats(2) }],
      does: "vd = active(vm) ? fconvert(v2f32(vs2), v2f64) : old(vd)" }
  vfncvt.f.f.w: { format: SingleF, code: 0x14, cases: [{ if: halfOfFloats(2) }], does: "vd = active(vm) ? fconvert(v2f64(vs2), v2f32, frm) : old(vd)" }

  vzext.vf2: { format: Extend2, code: 6, does: &zext "vd = active(vm) ? zext(N(vs2), T) : old(vd)" }
  vsext.vf2: { format: Extend2, code: 7, does: &sext "vd = active(vm) ? sext(N(vs2), T) : old(vd)" }
  vzext.vf4: { format: Extend4, code: 4, does: *zext }
  vsext.vf4: { format: Extend4, code: 5, does: *sext }
  vzext.vf8: { format: Extend8, code: 2, does: *zext }
  vsext.vf8: { format: Extend8, code: 3, does: *sext }

aliases:
  - { syntax: "vl1re8.v {v}, ({rs1})", means: "v = vl1r.v(rs1)", print: false }
  - { syntax: "vneg.v {vd}, {vs}, {vm}",  means: "vd = vrsub.vx(vs, zero, vm)" }
  - { syntax: "vnot.v {vd}, {vs}, {vm}",  means: "vd = vxor.vi(vs, -1, vm)" }
  - { syntax: "vfneg.v {vd}, {vs}, {vm}", means: "vd = vfsgnjn.vv(vs, vs, vm)" }
  - { syntax: "vfabs.v {vd}, {vs}, {vm}", means: "vd = vfsgnjx.vv(vs, vs, vm)" }
patterns:
  - { match: "splat(x, v2f64)", with: { x: f64 }, emit: "e64: vfmv.v.f(x)" }

---
# `x` is the second input: a vector, or a register or an immediate in every lane.
each:
  - { name: vadd,   code: 0x00, kind: 0, forms: 3, imm: simm5, unit: alu, result: a + x }
  - { name: vsub,   code: 0x02, kind: 0, forms: 2, imm: simm5, unit: alu, result: a - x }
  - { name: vrsub,  code: 0x03, kind: 0, forms: 4, imm: simm5, unit: alu, result: x - a }
  - { name: vminu,  code: 0x04, kind: 0, forms: 2, imm: simm5, unit: alu, result: "umin(a, x)" }
  - { name: vmin,   code: 0x05, kind: 0, forms: 2, imm: simm5, unit: alu, result: "smin(a, x)" }
  - { name: vmaxu,  code: 0x06, kind: 0, forms: 2, imm: simm5, unit: alu, result: "umax(a, x)" }
  - { name: vmax,   code: 0x07, kind: 0, forms: 2, imm: simm5, unit: alu, result: "smax(a, x)" }
  - { name: vand,   code: 0x09, kind: 0, forms: 3, imm: simm5, unit: alu, result: a & x }
  - { name: vor,    code: 0x0a, kind: 0, forms: 3, imm: simm5, unit: alu, result: a | x }
  - { name: vxor,   code: 0x0b, kind: 0, forms: 3, imm: simm5, unit: alu, result: a ^ x }
  - { name: vsll,   code: 0x25, kind: 0, forms: 3, imm: uimm5, unit: alu, result: a << (x & width - 1) }
  - { name: vsrl,   code: 0x28, kind: 0, forms: 3, imm: uimm5, unit: alu, result: a >>u (x & width - 1) }
  - { name: vsra,   code: 0x29, kind: 0, forms: 3, imm: uimm5, unit: alu, result: a >>s (x & width - 1) }
  - { name: vdivu,  code: 0x20, kind: 2, forms: 1, imm: simm5, unit: divide, result: "(x == 0 ? -1 : a /u x)" }
  - { name: vdiv,   code: 0x21, kind: 2, forms: 1, imm: simm5, unit: divide, result: "(x == 0 ? -1 : a /s x)" }
  - { name: vremu,  code: 0x22, kind: 2, forms: 1, imm: simm5, unit: divide, result: a %u x }
  - { name: vrem,   code: 0x23, kind: 2, forms: 1, imm: simm5, unit: divide, result: a %s x }
  - { name: vmulhu, code: 0x24, kind: 2, forms: 1, imm: simm5, unit: multiply, result: "mulhu(a, x)" }
  - { name: vmul,   code: 0x25, kind: 2, forms: 2, imm: simm5, unit: multiply, result: a * x }
  - { name: vmulh,  code: 0x27, kind: 2, forms: 1, imm: simm5, unit: multiply, result: "mulhs(a, x)" }
requires: [v]
instructions:
  $name.vv:
    { when: forms != 4, format: V, funct6: $code, funct3: $kind, itinerary: $unit,
      does: "let a = T(vs2); let x = T(s); vd = active(vm) ? $result : old(vd)" }
  $name.vx:
    { when: forms >=u 2, format: VX, funct6: $code, funct3: kind + 4, itinerary: $unit,
      does: "let a = T(vs2); let x = splat(scalar(s)[width - 1:0], T); vd = active(vm) ? $result : old(vd)" }
  $name.vi:
    { when: forms >=u 3, format: V, funct6: $code, funct3: 3, operands: { vd: out VR, vs2: VR, s: $imm, vm: mask },
      does: "let a = T(vs2); let x = T(s); vd = active(vm) ? $result : old(vd)" }

---
each:
  - { name: vfadd,   code: 0x00, unit: float, result: "fadd(a, x, frm)" }
  - { name: vfsub,   code: 0x02, unit: float, result: "fsub(a, x, frm)" }
  - { name: vfmin,   code: 0x04, unit: float, result: "fmin(a, x)" }
  - { name: vfmax,   code: 0x06, unit: float, result: "fmax(a, x)" }
  - { name: vfsgnj,  code: 0x08, unit: float-move, result: "copysign(a, x)" }
  - { name: vfsgnjn, code: 0x09, unit: float-move, result: "copysign(a, fneg(x))" }
  - { name: vfsgnjx, code: 0x0a, unit: float-move, result: "copysign(a, T(I(a) ^ I(x)))" }
  - { name: vfdiv,   code: 0x20, unit: float-divide, result: "fdiv(a, x, frm)" }
  - { name: vfmul,   code: 0x24, unit: float, result: "fmul(a, x, frm)" }
requires: [v]
instructions:
  $name.vv: { format: VF, funct6: $code, itinerary: $unit, does: "let a = T(vs2); let x = T(s); vd = active(vm) ? $result : old(vd)" }

---
# A comparison leaves a bit for each lane.
each:
  - { name: vmseq.vv,  format: V,  code: 0x18, kind: 0, s: VR,    test: a == T(s) }
  - { name: vmseq.vi,  format: V,  code: 0x18, kind: 3, s: simm5, test: a == s }
  - { name: vmsne.vv,  format: V,  code: 0x19, kind: 0, s: VR,    test: a != T(s) }
  - { name: vmsne.vi,  format: V,  code: 0x19, kind: 3, s: simm5, test: a != s }
  - { name: vmsltu.vv, format: V,  code: 0x1a, kind: 0, s: VR,    test: a <u T(s) }
  - { name: vmslt.vv,  format: V,  code: 0x1b, kind: 0, s: VR,    test: a <s T(s) }
  - { name: vmsleu.vv, format: V,  code: 0x1c, kind: 0, s: VR,    test: a <=u T(s) }
  - { name: vmsle.vv,  format: V,  code: 0x1d, kind: 0, s: VR,    test: a <=s T(s) }
  - { name: vmsle.vi,  format: V,  code: 0x1d, kind: 3, s: simm5, test: a <=s s }
  - { name: vmfeq.vv,  format: VF, code: 0x18, kind: 1, s: VR,    test: "feq(a, T(s))" }
  - { name: vmfle.vv,  format: VF, code: 0x19, kind: 1, s: VR,    test: "fle(a, T(s))" }
  - { name: vmflt.vv,  format: VF, code: 0x1b, kind: 1, s: VR,    test: "flt(a, T(s))" }
requires: [v]
instructions:
  $name:
    { format: $format, funct6: $code, funct3: $kind, operands: { vd: out VR, vs2: VR, s: $s, vm: mask },
      does: "let a = T(vs2); let on = active(vm); vd = v2i8(signs(on ? $test : 0) | bits(v2i8(old(vd))) & ~on)" }

---
each:
  - { name: vredsum,  code: 0, op: add,  neutral: 0,         result: a + x }
  - { name: vredand,  code: 1, op: and,  neutral: -1,        result: a & x }
  - { name: vredor,   code: 2, op: or,   neutral: 0,         result: a | x }
  - { name: vredxor,  code: 3, op: xor,  neutral: 0,         result: a ^ x }
  - { name: vredminu, code: 4, op: umin, neutral: -1,        result: "umin(a, x)" }
  - { name: vredmin,  code: 5, op: smin, neutral: -1 >>u 1,    result: "smin(a, x)" }
  - { name: vredmaxu, code: 6, op: umax, neutral: 0,         result: "umax(a, x)" }
  - { name: vredmax,  code: 7, op: smax, neutral: ~(-1 >>u 1), result: "smax(a, x)" }
requires: [v]
instructions:
  $name.vs:
    { format: V, funct6: $code, funct3: 2, itinerary: multiply,
      does: "let a = reduce$op(active(vm) ? T(vs2) : $neutral); let x = T(s)[0]; vd = active(1) & 1 ? splat($result, T) : old(vd)" }

---
each: [{ size: 8, code: 0, log: 0, type: v16i8 }, { size: 16, code: 5, log: 1, type: v8i16 }, { size: 32, code: 6, log: 2, type: v4i32 }, { size: 64, code: 7, log: 3, type: v2i64 }]
requires: [v]
formats:
  Access$size:
    syntax: "{mnemonic} {v}, ({rs1}), {vm}"
    encoding: "000000 vm 00000 rs1 code:3 v opcode:7"
    cases: [{ if: "vsew <=u 3 && sext(vlmul) + log <=s zext(vsew)" }]
instructions:
  vle$size.v: { format: Access$size, code: $code, opcode: 0b0000111, operands: { v: out VR, rs1: GPR, vm: mask }, itinerary: load,  does: "v = active(vm) ? $type(mem[rs1]) : old(v)" }
  vse$size.v: { format: Access$size, code: $code, opcode: 0b0100111, operands: { v: VR, rs1: GPR, vm: mask },     itinerary: store, does: "mem[rs1] = active(vm) ? $type(v) : mem[rs1]" }
