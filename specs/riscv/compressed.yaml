# yaml-language-server: $schema=../schema.json
# The C extension: 16-bit encodings of instructions that are described elsewhere.
requires: [c]

classes:
  GPRC:  { within: GPR, registers: [x8..x15] }
  FPRC:  { within: FPR, registers: [f8..f15] }
  GPRnz: { within: GPR, registers: [x1..x31] }
  GPRup: { within: GPR, registers: [x1, x3..x31] }
  SP:    { within: GPR, registers: [x2] }

operands:
  simm6:   { bits: 6,  signed: true }
  nzsimm6: { bits: 6,  signed: true, nonzero: true }
  upper6:  { bits: 6,  signed: true, nonzero: true, extendsTo: 20 }
  nzshamt: { bits: $shift, nonzero: true }
  frame:   { bits: 10, signed: true, nonzero: true, align: 16 }
  local:   { bits: 10, nonzero: true, align: 4 }
  word7:   { bits: 7,  align: 4 }
  word8:   { bits: 8,  align: 4 }
  double8: { bits: 8,  align: 8 }
  double9: { bits: 9,  align: 8 }
  near9:   { bits: 9,  signed: true, align: 2, relative: true, relocations: [R_RISCV_RVC_BRANCH] }
  far12:   { bits: 12, signed: true, align: 2, relative: true, relocations: [R_RISCV_RVC_JUMP] }

formats:
  CI:
    operands: { rd: GPRnz, imm: simm6 }
    syntax: "{mnemonic} {rd}, {imm}"
    encoding: "funct3:3 imm[5] rd imm[4:0] op:2"
    op: 1
  CR:
    operands: { rd: GPRnz, rs: GPRnz }
    syntax: "{mnemonic} {rd}, {rs}"
    encoding: "funct4:4 rd rs 10"
  CA:
    operands: { rd: GPRC, rs: GPRC }
    syntax: "{mnemonic} {rd}, {rs}"
    encoding: "100 word:1 11 rd[2:0] funct2:2 rs[2:0] 01"
    word: 0
  CB:
    operands: { rd: GPRC, imm: nzshamt }
    syntax: "{mnemonic} {rd}, {imm}"
    encoding: "100 imm[5] funct2:2 rd[2:0] imm[4:0] 01"
  CBranch:
    operands: { rs: GPRC, to: near9 }
    syntax: "{mnemonic} {rs}, {to}"
    encoding: "funct3:3 to[8] to[4:3] rs[2:0] to[7:6] to[2:1] to[5] 01"
  CJ:
    operands: { to: far12 }
    syntax: "{mnemonic} {to}"
    encoding: "funct3:3 to[11] to[4] to[9:8] to[10] to[6] to[7] to[3:1] to[5] 01"
  CJR:
    operands: { rs: GPRnz }
    syntax: "{mnemonic} {rs}"
    encoding: "funct4:4 rs 00000 10"
  CFixed: { syntax: "{mnemonic}", encoding: "all:16" }

shortForms:
  c.nop:   { format: CFixed, all: 0x0001, means: "zero = addi(zero, 0)" }
  c.ebreak: { format: CFixed, all: 0x9002, means: "ebreak()" }
  c.unimp: { format: CFixed, all: 0x0000, means: "unimp()" }

  c.addi:  { format: CI, funct3: 0, means: "rd = addi(rd, imm)", operands: { rd: GPRnz, imm: nzsimm6 } }
  c.li:    { format: CI, funct3: 2, means: "rd = addi(zero, imm)", when: xlen == 32 }
  c.lui:   { format: CI, funct3: 3, means: "rd = lui(imm)", operands: { rd: GPRup, imm: upper6 } }
  c.slli:  { format: CI, funct3: 0, op: 2, means: "rd = slli(rd, imm)", operands: { rd: GPRnz, imm: nzshamt } }
  c.srli:  { format: CB, funct2: 0, means: "rd = srli(rd, imm)" }
  c.srai:  { format: CB, funct2: 1, means: "rd = srai(rd, imm)" }
  c.andi:  { format: CB, funct2: 2, means: "rd = andi(rd, imm)", operands: { rd: GPRC, imm: simm6 } }
  c.addi16sp:
    { format: CI, operands: { rd: SP, imm: frame }, encoding: "011 imm[9] 00010 imm[4] imm[6] imm[8:7] imm[5] 01", means: "rd = addi(rd, imm)" }
  c.addi4spn:
    operands: { rd: GPRC, rs: SP, imm: local }
    syntax: "{mnemonic} {rd}, {rs}, {imm}"
    encoding: "000 imm[5:4] imm[9:6] imm[2] imm[3] rd[2:0] 00"
    means: "rd = addi(rs, imm)"

  c.mv:    { format: CR, funct4: 8, means: ["rd = addi(rs, 0)", "rd = add(zero, rs)", "rd = add(rs, zero)"] }
  c.add:   { format: CR, funct4: 9, means: ["rd = add(rd, rs)", "rd = add(rs, rd)"] }
  c.sub:   { format: CA, funct2: 0, means: "rd = sub(rd, rs)" }
  c.xor:   { format: CA, funct2: 1, means: ["rd = xor(rd, rs)", "rd = xor(rs, rd)"] }
  c.or:    { format: CA, funct2: 2, means: ["rd = or(rd, rs)", "rd = or(rs, rd)"] }
  c.and:   { format: CA, funct2: 3, means: ["rd = and(rd, rs)", "rd = and(rs, rd)"] }

  c.beqz:  { format: CBranch, funct3: 6, means: ["beq(rs, zero, to)", "beq(zero, rs, to)"] }
  c.bnez:  { format: CBranch, funct3: 7, means: ["bne(rs, zero, to)", "bne(zero, rs, to)"] }
  c.j:     { format: CJ,  funct3: 5, means: "zero = jal(to)" }
  c.jal:   { format: CJ,  funct3: 1, means: "ra = jal(to)", when: xlen == 32 }
  c.jr:    { format: CJR, funct4: 8, means: "zero = jalr(rs, 0)" }
  c.jalr:  { format: CJR, funct4: 9, means: "ra = jalr(rs, 0)" }

---
when: xlen == 64
requires: [c]

shortForms:
  c.li:    { format: CI, funct3: 2, means: ["rd = addi(zero, imm)", "rd = addiw(zero, imm)"] }
  c.addiw: { format: CI, funct3: 1, means: "rd = addiw(rd, imm)" }
  c.subw:  { format: CA, word: 1, funct2: 0, means: "rd = subw(rd, rs)" }
  c.addw:  { format: CA, word: 1, funct2: 1, means: ["rd = addw(rd, rs)", "rd = addw(rs, rd)"] }

---
# Loads and stores of words. On RV64 the encodings of float words hold integer doublewords.
each:
  - { l: lw,  s: sw,  funct2: 2, few: GPRC, loaded: GPRnz, any: GPR, feature: c, on: 1 }
  - { l: flw, s: fsw, funct2: 3, few: FPRC, loaded: FPR,   any: FPR, feature: f, on: xlen == 32 }
when: $on
requires: [c, $feature]

formats:
  C$l:
    operands: { r: $few, base: GPRC, at: word7 }
    syntax: "{mnemonic} {r}, {at}({base})"
    encoding: "store:1 funct2:2 at[5:3] base[2:0] at[2] at[6] r[2:0] 00"
    funct2: $funct2

shortForms:
  c.$l:     { format: C$l, store: 0, means: "r = $l(base, at)" }
  c.$s:     { format: C$l, store: 1, means: "$s(r, base, at)" }
  c.${l}sp: { format: C$l, operands: { r: $loaded, base: SP, at: word8 }, encoding: "0 funct2:2 at[5] r at[4:2] at[7:6] 10", means: "r = $l(base, at)" }
  c.${s}sp: { format: C$l, operands: { r: $any, base: SP, at: word8 },    encoding: "1 funct2:2 at[5:2] at[7:6] r 10",       means: "$s(r, base, at)" }

---
# Loads and stores of doublewords.
each:
  - { l: ld,  s: sd,  funct2: 3, few: GPRC, loaded: GPRnz, any: GPR, feature: c, on: xlen == 64 }
  - { l: fld, s: fsd, funct2: 1, few: FPRC, loaded: FPR,   any: FPR, feature: d, on: 1 }
when: $on
requires: [c, $feature]

formats:
  C$l:
    operands: { r: $few, base: GPRC, at: double8 }
    syntax: "{mnemonic} {r}, {at}({base})"
    encoding: "store:1 funct2:2 at[5:3] base[2:0] at[7:6] r[2:0] 00"
    funct2: $funct2

shortForms:
  c.$l:     { format: C$l, store: 0, means: "r = $l(base, at)" }
  c.$s:     { format: C$l, store: 1, means: "$s(r, base, at)" }
  c.${l}sp: { format: C$l, operands: { r: $loaded, base: SP, at: double9 }, encoding: "0 funct2:2 at[5] r at[4:3] at[8:6] 10", means: "r = $l(base, at)" }
  c.${s}sp: { format: C$l, operands: { r: $any, base: SP, at: double9 },    encoding: "1 funct2:2 at[5:3] at[8:6] r 10",       means: "$s(r, base, at)" }
