# yaml-language-server: $schema=../schema.json
# The dialect of assembly, and its aliases. Where several aliases could be printed, the first is.

assembly:
  comment: "#"
  data: { .half: 2, .word: 4, .dword: 8 }
  nop: "zero = addi(zero, 0)"
  options: { rvc: +c, norvc: -c, pic: +pic, nopic: -pic, relax: +relax, norelax: -relax }
  ignoredSuffixes: ["@plt"]

operands:
  threadHint: { bits: 1, relocations: [R_RISCV_TPREL_ADD] }

aliases:
  - { syntax: "nop",               means: "zero = addi(zero, 0)" }
  - { syntax: "li {rd}, {imm}",    means: "rd = addi(zero, imm)" }
  - { syntax: "mv {rd}, {rs}",     means: "rd = addi(rs, 0)" }
  - { syntax: "move {rd}, {rs}",   means: "rd = addi(rs, 0)", print: false }
  - { syntax: "not {rd}, {rs}",    means: "rd = xori(rs, -1)" }
  - { syntax: "neg {rd}, {rs}",    means: "rd = sub(zero, rs)" }
  - { syntax: "zext.b {rd}, {rs}", means: "rd = andi(rs, 255)" }
  - { syntax: "seqz {rd}, {rs}",   means: "rd = sltiu(rs, 1)" }
  - { syntax: "snez {rd}, {rs}",   means: "rd = sltu(zero, rs)" }
  - { syntax: "sltz {rd}, {rs}",   means: "rd = slt(rs, zero)" }
  - { syntax: "sgtz {rd}, {rs}",   means: "rd = slt(zero, rs)" }
  - { syntax: "sgt {rd}, {a}, {b}",  means: "rd = slt(b, a)",  print: false }
  - { syntax: "sgtu {rd}, {a}, {b}", means: "rd = sltu(b, a)", print: false }
  - { syntax: "sext.b {rd}, {rs}", means: "rd = slli(rs, xlen - 8); rd = srai(rd, xlen - 8)",   unless: [zbb] }
  - { syntax: "sext.h {rd}, {rs}", means: "rd = slli(rs, xlen - 16); rd = srai(rd, xlen - 16)", unless: [zbb] }
  - { syntax: "zext.h {rd}, {rs}", means: "rd = slli(rs, xlen - 16); rd = srli(rd, xlen - 16)", unless: [zbb] }
  - { syntax: "add {rd}, {a}, {b}, {hint}", with: { hint: threadHint }, means: "rd = add(a, b)" }

  - { syntax: "beqz {rs}, {to}", means: "beq(rs, zero, to)" }
  - { syntax: "bnez {rs}, {to}", means: "bne(rs, zero, to)" }
  - { syntax: "blez {rs}, {to}", means: "bge(zero, rs, to)" }
  - { syntax: "bgez {rs}, {to}", means: "bge(rs, zero, to)" }
  - { syntax: "bltz {rs}, {to}", means: "blt(rs, zero, to)" }
  - { syntax: "bgtz {rs}, {to}", means: "blt(zero, rs, to)" }
  - { syntax: "bgt {a}, {b}, {to}",  means: "blt(b, a, to)",  print: false }
  - { syntax: "ble {a}, {b}, {to}",  means: "bge(b, a, to)",  print: false }
  - { syntax: "bgtu {a}, {b}, {to}", means: "bltu(b, a, to)", print: false }
  - { syntax: "bleu {a}, {b}, {to}", means: "bgeu(b, a, to)", print: false }

  - { syntax: "j {to}",                means: "zero = jal(to)" }
  - { syntax: "jal {to}",              means: "ra = jal(to)" }
  - { syntax: "ret",                   means: "zero = jalr(ra, 0)" }
  - { syntax: "jr {rs}",               means: "zero = jalr(rs, 0)" }
  - { syntax: "jalr {rs}",             means: "ra = jalr(rs, 0)" }
  - { syntax: "jr {at}({rs})",         means: "zero = jalr(rs, at)" }
  - { syntax: "jalr {at}({rs})",       means: "ra = jalr(rs, at)" }
  - { syntax: "jalr {rd}, {rs}",       means: "rd = jalr(rs, 0)" }
  - { syntax: "jr {rs}, {at}",         means: "zero = jalr(rs, at)", print: false }
  - { syntax: "jalr {rs}, {at}",       means: "ra = jalr(rs, at)",   print: false }
  - { syntax: "jalr {rd}, {rs}, {at}", means: "rd = jalr(rs, at)",   print: false }
  - { syntax: "call {rd}, {to}", with: { to: callee }, means: "rd = auipc(%call(to)); rd = jalr(rd, 0)" }
  - { syntax: "la {rd}, {address}", means: "rd = lla(address)", unless: [pic] }
  - { syntax: "la {rd}, {address}", means: "rd = lga(address)", requires: [pic] }

  - { syntax: "fence",           means: "fence(iorw, iorw)" }
  - { syntax: "sfence.vma",      means: "sfence.vma(zero, zero)" }
  - { syntax: "sfence.vma {rs}", means: "sfence.vma(rs, zero)" }
  - { syntax: "scall",           means: "ecall()",  print: false }
  - { syntax: "sbreak",          means: "ebreak()", print: false }

  # A longer constant sheds its low twelve bits, then its trailing zeros, until a word is left.
  - { syntax: &li "li {rd}, {c}", with: &any { c: constant }, if: "c == sext(c[31:0]) && c[11:0] == 0", means: "rd = lui(hi20(c))" }
  - { syntax: *li, with: *any, if: "c >>s ctz(c) >=s -32 && c >>s ctz(c) <s 32", means: "rd = addi(zero, c >>s ctz(c)); rd = slli(rd, ctz(c))" }
  - { syntax: *li, with: *any, if: "xlen == 32 || (c >=s -0x8000_0000 && c <s 0x7fff_f800)", means: "rd = lui(hi20(c)); rd = addi(rd, lo12(c))" }

---
when: xlen == 64

aliases:
  - { syntax: &li "li {rd}, {c}", with: &any { c: constant }, if: "c == sext(low(c))", means: "rd = lui(hi20(c)); rd = addiw(rd, lo12(c))" }
  - { syntax: *li, with: *any, if: "c >s 0 && c & (c + 1) == 0", means: "rd = li(-1); rd = srli(rd, clz(c))" }
  - { syntax: *li, with: *any, if: "c[11:0] == 0", means: "rd = li(c >>s ctz(c)); rd = slli(rd, ctz(c))" }
  - { syntax: *li, with: *any, means: "rd = li(c - lo12(c)); rd = addi(rd, lo12(c))" }
  - { syntax: "negw {rd}, {rs}",   means: "rd = subw(zero, rs)" }
  - { syntax: "sext.w {rd}, {rs}", means: "rd = addiw(rs, 0)" }
  - { syntax: "zext.w {rd}, {rs}", means: "rd = add.uw(rs, zero)" }
  - { syntax: "zext.w {rd}, {rs}", means: "rd = slli(rs, 32); rd = srli(rd, 32)", unless: [zba] }

---
# An operation on registers may be written for its twin with an immediate.
each:
  - { op: add,  with: addi,  on: 32 }
  - { op: and,  with: andi,  on: 32 }
  - { op: or,   with: ori,   on: 32 }
  - { op: xor,  with: xori,  on: 32 }
  - { op: sll,  with: slli,  on: 32 }
  - { op: srl,  with: srli,  on: 32 }
  - { op: sra,  with: srai,  on: 32 }
  - { op: slt,  with: slti,  on: 32 }
  - { op: sltu, with: sltiu, on: 32 }
  - { op: ror,  with: rori,  on: 32 }
  - { op: bclr, with: bclri, on: 32 }
  - { op: bext, with: bexti, on: 32 }
  - { op: binv, with: binvi, on: 32 }
  - { op: bset, with: bseti, on: 32 }
  - { op: addw, with: addiw, on: 64 }
  - { op: sllw, with: slliw, on: 64 }
  - { op: srlw, with: srliw, on: 64 }
  - { op: sraw, with: sraiw, on: 64 }
  - { op: rorw, with: roriw, on: 64 }
when: xlen >=u on

aliases:
  - { syntax: "$op {rd}, {rs}, {imm}", means: "rd = $with(rs, imm)", print: false }

---
# Loads and stores of a symbol.
each: [{ op: lb, on: 32 }, { op: lbu, on: 32 }, { op: lh, on: 32 }, { op: lhu, on: 32 }, { op: lw, on: 32 }, { op: lwu, on: 64 }, { op: ld, on: 64 }]
when: xlen >=u on

aliases:
  - { syntax: "$op {rd}, {s}", with: { s: symbol }, means: "here: rd = auipc(%pcrel_hi(s)); rd = $op(rd, %pcrel_lo(here))" }

---
each: [{ op: sb, on: 32 }, { op: sh, on: 32 }, { op: sw, on: 32 }, { op: sd, on: 64 }, { op: fsw, on: 32 }, { op: fsd, on: 32 }]
when: xlen >=u on

aliases:
  - { syntax: "$op {rs}, {s}, {via}", with: { s: symbol }, means: "here: via = auipc(%pcrel_hi(s)); $op(rs, via, %pcrel_lo(here))" }

---
each: [{ p: s, m: w }, { p: d, m: d }]

aliases:
  - { syntax: "fl$m {rd}, {s}, {via}", with: { s: symbol }, means: "here: via = auipc(%pcrel_hi(s)); rd = fl$m(via, %pcrel_lo(here))" }
  - { syntax: "fmv.$p {rd}, {rs}",     means: "rd = fsgnj.$p(rs, rs)" }
  - { syntax: "fneg.$p {rd}, {rs}",    means: "rd = fsgnjn.$p(rs, rs)" }
  - { syntax: "fabs.$p {rd}, {rs}",    means: "rd = fsgnjx.$p(rs, rs)" }
  - { syntax: "fgt.$p {rd}, {a}, {b}", means: "rd = flt.$p(b, a)", print: false }
  - { syntax: "fge.$p {rd}, {a}, {b}", means: "rd = fle.$p(b, a)", print: false }

---
each: [{ short: csr, number: fcsr }, { short: rm, number: frm }, { short: flags, number: fflags }]
requires: [f]

aliases:
  - { syntax: "fr$short {rd}",          means: "rd = csrrs($number, zero)" }
  - { syntax: "fs$short {rs}",          means: "zero = csrrw($number, rs)" }
  - { syntax: "fs$short {rd}, {rs}",    means: "rd = csrrw($number, rs)" }

---
requires: [f]

aliases:
  - { syntax: "fsrmi {imm}",          means: "zero = csrrwi(frm, imm)" }
  - { syntax: "fsrmi {rd}, {imm}",    means: "rd = csrrwi(frm, imm)" }
  - { syntax: "fsflagsi {imm}",       means: "zero = csrrwi(fflags, imm)" }
  - { syntax: "fsflagsi {rd}, {imm}", means: "rd = csrrwi(fflags, imm)" }
  - { syntax: "fmv.x.s {rd}, {rs}",   means: "rd = fmv.x.w(rs)", print: false }
  - { syntax: "fmv.s.x {rd}, {rs}",   means: "rd = fmv.w.x(rs)", print: false }

---
each: [{ counter: cycle }, { counter: time }, { counter: instret }]

aliases:
  - { syntax: "rd$counter {rd}",    means: "rd = csrrs($counter, zero)" }
  - { syntax: "rd${counter}h {rd}", means: "rd = csrrs(${counter}h, zero)", when: xlen == 32 }

---
aliases:
  - { syntax: "csrr {rd}, {number}", means: "rd = csrrs(number, zero)" }

---
each: [{ op: w }, { op: s }, { op: c }]

aliases:
  - { syntax: "csr$op {number}, {rs}",         means: "zero = csrr$op(number, rs)" }
  - { syntax: "csr${op}i {number}, {imm}",     means: "zero = csrr${op}i(number, imm)" }
  - { syntax: "csr$op {number}, {imm}",        means: "zero = csrr${op}i(number, imm)", print: false }
  - { syntax: "csrr$op {rd}, {number}, {imm}", means: "rd = csrr${op}i(number, imm)",   print: false }
