# yaml-language-server: $schema=../schema.json
# The float unit, as FPXX code sees it. Such code names only even registers, and so runs alike whether a double is a
# pair of registers or one wide register. They are described as the latter.

registers:
  f0..f31:    { bits: 64, names: [$f0..$f31], dwarf: 32 }
  fcc0..fcc7: { bits: 1, names: [$fcc0..$fcc7] }
  # The parts of the control and status register. No exception ever traps.
  rounding:   { bits: 2, names: [$rm] }
  raised:     { bits: 5, names: [$flags] }
  enables:    { bits: 5, names: [$enables] }

classes:
  FPR: { registers: [f0, f2, f4, f6, f8, f10, f12, f14, f16, f18, f20, f22, f24, f26, f28, f30], types: [f64, f32], rest: keep }
  FCC: { registers: [fcc0..fcc7] }

banks:
  Float:      { classes: [FPR], copyCost: { Integer: 2 } }
  Conditions: { classes: [FCC] }

functions:
  mode(): "zext(rounding ^ zext(rounding[1]), i3)"

floats:
  quietBit: 0
  flags: raised
  exceptions: { inexact: 0, underflow: 1, overflow: 2, divideByZero: 3, invalid: 4 }

formats:
  Transfer: { syntax: "{mnemonic} {rt}, {fs}", encoding: "010001 minor:5 rt fs 00000000000", itinerary: float-move }
  Control:  { syntax: "{mnemonic} {rt}, $31",  encoding: "010001 minor:5 rt 11111 00000000000", itinerary: float-move }
  OnCondition:
    format: Delayed
    operands: { cc: FCC, target: near }
    syntax: "{mnemonic} {cc}, {target}"
    encoding: "010001 01000 cc 0 wanted:1 target[17:2]"
  MoveOn:
    operands: { rd: inout GPR, rs: GPR, cc: FCC }
    syntax: "{mnemonic} {rd}, {rs}, {cc}"
    encoding: "000000 rs cc 0 wanted:1 rd 00000 000001"
    itinerary: alu
  Convert:  { syntax: "{mnemonic} {fd}, {fs}", encoding: "010001 fmt:5 00000 fs fd funct:6", itinerary: float }

instructions:
  mfc1:  { format: Transfer, minor: 0, operands: { rt: out GPR, fs: FPR f32 },   does: "rt = bits(fs)" }
  mtc1:  { format: Transfer, minor: 4, operands: { fs: out FPR f32, rt: GPR },   does: "fs = float(rt)" }
  mfhc1: { format: Transfer, minor: 3, operands: { rt: out GPR, fs: FPR f64 },   does: "rt = high(bits(fs))" }
  mthc1: { format: Transfer, minor: 7, operands: { fs: inout FPR f64, rt: GPR }, does: "fs = float(concat(rt, low(bits(fs))))" }
  cfc1:
    format: Control
    minor: 2
    operands: { rt: out GPR }
    does: "rt = zext(concat(fcc7, fcc6, fcc5, fcc4, fcc3, fcc2, fcc1)) << 25 | zext(fcc0) << 23 | zext(concat(enables, raised, rounding))"
  ctc1:
    format: Control
    minor: 6
    operands: { rt: GPR }
    does: |
      if rt[17] || (rt[16:12] & rt[11:7]) != 0 { trap() } else {
        rounding = rt[1:0]; raised = rt[6:2]; enables = rt[11:7]
        fcc0 = rt[23]; fcc1 = rt[25]; fcc2 = rt[26]; fcc3 = rt[27]; fcc4 = rt[28]; fcc5 = rt[29]; fcc6 = rt[30]; fcc7 = rt[31]
      }

  bc1f: { format: OnCondition, wanted: 0, does: "if !cc { pc = target }" }
  bc1t: { format: OnCondition, wanted: 1, does: "if cc { pc = target }" }
  movf: { format: MoveOn, wanted: 0, does: "rd = !cc ? rs : rd" }
  movt: { format: MoveOn, wanted: 1, does: "rd = cc ? rs : rd" }

  zero.d: { operands: { fd: out FPR f64 }, itinerary: float-move, does: "fd = float(0)", expand: "fd = mtc1(zero); fd = mthc1(fd, zero)" }

  cvt.s.d: { format: Convert, fmt: 17, funct: 0x20, operands: { fd: out FPR f32, fs: FPR f64 }, does: "fd = fconvert(fs, mode())" }
  cvt.d.s: { format: Convert, fmt: 16, funct: 0x21, operands: { fd: out FPR f64, fs: FPR f32 }, does: "fd = fconvert(fs)" }

aliases:
  - { syntax: "bc1f {target}", means: "bc1f(fcc0, target)" }
  - { syntax: "bc1t {target}", means: "bc1t(fcc0, target)" }

---
# `below` is the greatest float that is too low to become a word.
each:
  - { p: s, type: f32, fmt: 16, fmt3: 0, load: lwc1, store: swc1, major: 0x31, indexed: wxc1, below: 0xcf00_0001 }
  - { p: d, type: f64, fmt: 17, fmt3: 1, load: ldc1, store: sdc1, major: 0x35, indexed: dxc1, below: 0xc1e0_0000_0020_0000 }

formats:
  Two.$p: { format: Convert, fmt: $fmt, operands: { fd: out FPR $type, fs: FPR $type } }
  Three.$p:
    operands: { fd: out FPR $type, fs: FPR $type, ft: FPR $type }
    syntax: "{mnemonic} {fd}, {fs}, {ft}"
    encoding: "010001 fmt:5 ft fs fd funct:6"
    fmt: $fmt
    itinerary: float
  Four.$p:
    operands: { fd: out FPR $type, fr: FPR $type, fs: FPR $type, ft: FPR $type }
    syntax: "{mnemonic} {fd}, {fr}, {fs}, {ft}"
    encoding: "010011 fr ft fs fd funct:3 fmt:3"
    fmt: $fmt3
    itinerary: float
  MoveIf.$p:
    operands: { fd: inout FPR $type, fs: FPR $type, rt: GPR }
    syntax: "{mnemonic} {fd}, {fs}, {rt}"
    encoding: "010001 fmt:5 rt fs fd funct:6"
    fmt: $fmt
    itinerary: float-move
  MoveOn.$p:
    operands: { fd: inout FPR $type, fs: FPR $type, cc: FCC }
    syntax: "{mnemonic} {fd}, {fs}, {cc}"
    encoding: "010001 fmt:5 cc 0 wanted:1 fs fd 010001"
    fmt: $fmt
    itinerary: float-move
  Compare.$p:
    operands: { cc: out FCC, fs: FPR $type, ft: FPR $type }
    syntax: "{mnemonic} {cc}, {fs}, {ft}"
    encoding: "010001 fmt:5 ft fs cc 0011 condition:4"
    fmt: $fmt
    itinerary: float-move

instructions:
  $load:  { format: Load,  major: $major,     operands: { rt: out FPR $type, base: GPR, offset: simm16 }, does: "rt = mem[base + offset]" }
  $store: { format: Store, major: $major + 8, operands: { rt: FPR $type, base: GPR, offset: simm16 },     does: "mem[base + offset] = rt" }
  l$indexed:
    { operands: { fd: out FPR $type, base: GPR, index: GPR }, syntax: "{mnemonic} {fd}, {index}({base})", itinerary: load,
      encoding: "010011 base index 00000 fd 000 fmt:3", fmt: $fmt3, does: "fd = mem[base + index]" }
  s$indexed:
    { operands: { fs: FPR $type, base: GPR, index: GPR }, syntax: "{mnemonic} {fs}, {index}({base})", itinerary: store,
      encoding: "010011 base index fs 00000 001 fmt:3", fmt: $fmt3, does: "mem[base + index] = fs" }

  add.$p:  { format: Three.$p, funct: 0, does: "fd = fadd(fs, ft, mode())" }
  sub.$p:  { format: Three.$p, funct: 1, does: "fd = fsub(fs, ft, mode())" }
  mul.$p:  { format: Three.$p, funct: 2, does: "fd = fmul(fs, ft, mode())" }
  div.$p:  { format: Three.$p, funct: 3, does: "fd = fdiv(fs, ft, mode())", itinerary: float-divide }
  sqrt.$p: { format: Two.$p,   funct: 4, does: "fd = fsqrt(fs, mode())",    itinerary: float-divide }
  abs.$p:  { format: Two.$p,   funct: 5, does: "fd = fabs(fs)" }
  mov.$p:  { format: Two.$p,   funct: 6, does: "fd = fs", itinerary: float-move }
  neg.$p:  { format: Two.$p,   funct: 7, does: "fd = fneg(fs)" }
  # These round twice.
  madd.$p:  { format: Four.$p, funct: 4, does: "fd = fadd(fmul(fs, ft, mode()), fr, mode())" }
  msub.$p:  { format: Four.$p, funct: 5, does: "fd = fsub(fmul(fs, ft, mode()), fr, mode())" }
  nmadd.$p: { format: Four.$p, funct: 6, does: "fd = fneg(fadd(fmul(fs, ft, mode()), fr, mode()))" }
  nmsub.$p: { format: Four.$p, funct: 7, does: "fd = fneg(fsub(fmul(fs, ft, mode()), fr, mode()))" }

  movz.$p: { format: MoveIf.$p, funct: 0x12, does: "fd = rt == 0 ? fs : fd" }
  movn.$p: { format: MoveIf.$p, funct: 0x13, does: "fd = rt != 0 ? fs : fd" }
  movf.$p: { format: MoveOn.$p, wanted: 0,   does: "fd = !cc ? fs : fd" }
  movt.$p: { format: MoveOn.$p, wanted: 1,   does: "fd = cc ? fs : fd" }

  # A word in a float register is the bits of a single.
  cvt.$p.w:
    { format: Convert, fmt: 20, funct: 0x20 + fmt3, operands: { fd: out FPR $type, fs: FPR f32 }, does: "fd = signedtof(bits(fs), mode())" }
  trunc.w.$p:
    { format: Convert, fmt: $fmt, funct: 0x0d, operands: { fd: out FPR f32, fs: FPR $type },
      does: "fd = float(flt(float($below), fs) ? ftosigned(fs, i32) : 0x7fff_ffff)" }

  c.un.$p:  { format: Compare.$p, condition: 0x1, does: "cc = funordered(fs, ft)" }
  c.eq.$p:  { format: Compare.$p, condition: 0x2, does: "cc = feq(fs, ft)" }
  c.ueq.$p: { format: Compare.$p, condition: 0x3, does: "cc = funordered(fs, ft) || feq(fs, ft)" }
  c.olt.$p: { format: Compare.$p, condition: 0x4, does: "cc = flt(fs, ft)" }
  c.ult.$p: { format: Compare.$p, condition: 0x5, does: "cc = !fle(ft, fs)" }
  c.ole.$p: { format: Compare.$p, condition: 0x6, does: "cc = fle(fs, ft)" }
  c.ule.$p: { format: Compare.$p, condition: 0x7, does: "cc = !flt(ft, fs)" }
  c.lt.$p:  { format: Compare.$p, condition: 0xc, does: "cc = flt(fs, ft)" }
  c.le.$p:  { format: Compare.$p, condition: 0xe, does: "cc = fle(fs, ft)" }

patterns:
  - { match: "signedtof(x, $type)", emit: "cvt.$p.w(mtc1(x))" }
  - { match: "ftosigned(x, i32)", with: { x: $type }, emit: "mfc1(trunc.w.$p(x))" }

---
each:
  - [{ p: s }, { p: d }]
  - [{ c: un }, { c: eq }, { c: ueq }, { c: olt }, { c: ult }, { c: ole }, { c: ule }, { c: lt }, { c: le }]

aliases:
  - { syntax: "c.$c.$p {fs}, {ft}", means: "fcc0 = c.$c.$p(fs, ft)" }

---
each:
  - [{ p: s, type: f32 }, { p: d, type: f64 }]
  - [{ c: un, test: funordered }, { c: eq, test: feq }, { c: olt, test: flt }, { c: ole, test: fle }]

patterns:
  - { match: "zext($test(a, b))",             with: &both { a: $type, b: $type }, emit: "movf(1, zero, c.$c.$p(a, b))" }
  - { match: "if zext($test(a, b), i32) != 0 { pc = t }", with: *both, emit: "bc1t(c.$c.$p(a, b), t)" }
  - { match: "if zext($test(a, b), i32) == 0 { pc = t }", with: *both, emit: "bc1f(c.$c.$p(a, b), t)" }
  - { match: "$test(a, b) ? x : y",           with: *both, emit: "movt(y, x, c.$c.$p(a, b))" }
  - { match: "$test(a, b) ? x : y",           with: { <<: *both, x: $type, y: $type }, emit: "movt.$p(y, x, c.$c.$p(a, b))" }
