# yaml-language-server: $schema=../schema.json
# The base integer instructions, and the M extension.

registers:
  x0..x31:
    bits: $xlen
    names: [zero, ra, sp, gp, tp, t0..t2, s0, s1, a0..a7, s2..s11, t3..t6]
    aliases: { fp: x8 }
    constant: { x0: 0 }
    dwarf: 0

classes:
  GPR: { registers: [x10..x17, x5..x7, x28..x31, x8, x9, x18..x27, x0..x4], types: [i$xlen, ptr] }

banks:
  Integer: { classes: [GPR] }

operands:
  simm12:  { bits: 12, signed: true, relocations: [R_RISCV_LO12_I, R_RISCV_PCREL_LO12_I, R_RISCV_TPREL_LO12_I] }
  store12: { bits: 12, signed: true, relocations: [R_RISCV_LO12_S, R_RISCV_PCREL_LO12_S, R_RISCV_TPREL_LO12_S] }
  upper20: { bits: 20, relocations: [R_RISCV_HI20, R_RISCV_TPREL_HI20] }
  pcrel20: { bits: 20, relocations: [R_RISCV_PCREL_HI20, R_RISCV_GOT_HI20, R_RISCV_TLS_GOT_HI20, R_RISCV_TLS_GD_HI20, R_RISCV_CALL_PLT] }
  shamt:   { bits: $shift }
  near:    { bits: 13, signed: true, align: 2, relative: true, relocations: [R_RISCV_BRANCH] }
  far:     { bits: 21, signed: true, align: 2, relative: true, relocations: [R_RISCV_JAL] }
  callee:  { bits: 32, signed: true, align: 2, relative: true }
  symbol:  { bits: 32, signed: true, relative: true }
  accesses:
    bits: 4
    names: { "0": 0, w: 1, r: 2, rw: 3, o: 4, ow: 5, or: 6, orw: 7, i: 8, iw: 9, ir: 10, irw: 11, io: 12, iow: 13, ior: 14, iorw: 15 }

functions:
  # x is (hi20(x) << 12) + lo12(x), to 32 bits.
  hi20(x): "(x + 0x800)[31:12]"
  lo12(x): "sext(x[11:0])"

formats:
  R:
    operands: { rd: out GPR, rs1: GPR, rs2: GPR }
    syntax: "{mnemonic} {rd}, {rs1}, {rs2}"
    encoding: "funct7:7 rs2 rs1 funct3:3 rd opcode:7"
    opcode: 0b0110011
    itinerary: alu
  I:
    operands: { rd: out GPR, rs1: GPR, imm: simm12 }
    syntax: "{mnemonic} {rd}, {rs1}, {imm}"
    encoding: "imm rs1 funct3:3 rd opcode:7"
    opcode: 0b0010011
    itinerary: alu
  Shift:
    format: I
    operands: { rd: out GPR, rs1: GPR, imm: shamt }
    encoding: "funct6:6 imm:6 rs1 funct3:3 rd opcode:7"
  Load:
    operands: { rd: out GPR, rs1: GPR, offset: simm12 }
    syntax: "{mnemonic} {rd}, {offset}({rs1})"
    encoding: "offset rs1 funct3:3 rd opcode:7"
    opcode: 0b0000011
    itinerary: load
  Store:
    operands: { rs2: GPR, rs1: GPR, offset: store12 }
    syntax: "{mnemonic} {rs2}, {offset}({rs1})"
    encoding: "offset[11:5] rs2 rs1 funct3:3 offset[4:0] opcode:7"
    opcode: 0b0100011
    itinerary: store
  Branch:
    operands: { rs1: GPR, rs2: GPR, target: near }
    syntax: "{mnemonic} {rs1}, {rs2}, {target}"
    encoding: "target[12] target[10:5] rs2 rs1 funct3:3 target[4:1] target[11] 1100011"
    itinerary: branch
  U:
    operands: { rd: out GPR, imm: upper20 }
    syntax: "{mnemonic} {rd}, {imm}"
    encoding: "imm rd opcode:7"
    itinerary: alu
  System:
    syntax: "{mnemonic}"
    encoding: "funct12:12 00000 000 00000 1110011"
    itinerary: system
  Address:
    operands: { rd: out GPR, address: symbol }
    syntax: "{mnemonic} {rd}, {address}"

instructions:
  add:   { format: R, funct7: 0x00, funct3: 0, does: "rd = rs1 + rs2" }
  sub:   { format: R, funct7: 0x20, funct3: 0, does: "rd = rs1 - rs2" }
  sll:   { format: R, funct7: 0x00, funct3: 1, does: "rd = rs1 << rs2[shift - 1:0]" }
  slt:   { format: R, funct7: 0x00, funct3: 2, does: "rd = zext(rs1 <s rs2)" }
  sltu:  { format: R, funct7: 0x00, funct3: 3, does: "rd = zext(rs1 <u rs2)" }
  xor:   { format: R, funct7: 0x00, funct3: 4, does: "rd = rs1 ^ rs2" }
  srl:   { format: R, funct7: 0x00, funct3: 5, does: "rd = rs1 >>u rs2[shift - 1:0]" }
  sra:   { format: R, funct7: 0x20, funct3: 5, does: "rd = rs1 >>s rs2[shift - 1:0]" }
  or:    { format: R, funct7: 0x00, funct3: 6, does: "rd = rs1 | rs2" }
  and:   { format: R, funct7: 0x00, funct3: 7, does: "rd = rs1 & rs2" }

  addi:  { format: I, funct3: 0, does: "rd = rs1 + imm" }
  slti:  { format: I, funct3: 2, does: "rd = zext(rs1 <s imm)" }
  sltiu: { format: I, funct3: 3, does: "rd = zext(rs1 <u imm)" }
  xori:  { format: I, funct3: 4, does: "rd = rs1 ^ imm" }
  ori:   { format: I, funct3: 6, does: "rd = rs1 | imm" }
  andi:  { format: I, funct3: 7, does: "rd = rs1 & imm" }
  slli:  { format: Shift, funct6: 0x00, funct3: 1, does: "rd = rs1 << imm" }
  srli:  { format: Shift, funct6: 0x00, funct3: 5, does: "rd = rs1 >>u imm" }
  srai:  { format: Shift, funct6: 0x10, funct3: 5, does: "rd = rs1 >>s imm" }

  lui:   { format: U, opcode: 0b0110111, does: "rd = sext((imm << 12)[31:0])" }
  auipc: { format: U, opcode: 0b0010111, does: "rd = pc + sext((imm << 12)[31:0])", operands: { rd: out GPR, imm: pcrel20 } }

  lb:    { format: Load,  funct3: 0, does: "rd = sext(mem8[rs1 + offset])" }
  lh:    { format: Load,  funct3: 1, does: "rd = sext(mem16[rs1 + offset])" }
  lw:    { format: Load,  funct3: 2, does: "rd = sext(mem32[rs1 + offset])" }
  lbu:   { format: Load,  funct3: 4, does: "rd = zext(mem8[rs1 + offset])" }
  lhu:   { format: Load,  funct3: 5, does: "rd = zext(mem16[rs1 + offset])" }
  sb:    { format: Store, funct3: 0, does: "mem8[rs1 + offset] = rs2[7:0]" }
  sh:    { format: Store, funct3: 1, does: "mem16[rs1 + offset] = rs2[15:0]" }
  sw:    { format: Store, funct3: 2, does: "mem32[rs1 + offset] = rs2[31:0]" }

  beq:   { format: Branch, funct3: 0, far: "bne(rs1, rs2, end); zero = jal(target)",  does: "if rs1 == rs2 { pc = target }" }
  bne:   { format: Branch, funct3: 1, far: "beq(rs1, rs2, end); zero = jal(target)",  does: "if rs1 != rs2 { pc = target }" }
  blt:   { format: Branch, funct3: 4, far: "bge(rs1, rs2, end); zero = jal(target)",  does: "if rs1 <s rs2 { pc = target }" }
  bge:   { format: Branch, funct3: 5, far: "blt(rs1, rs2, end); zero = jal(target)",  does: "if rs1 >=s rs2 { pc = target }" }
  bltu:  { format: Branch, funct3: 6, far: "bgeu(rs1, rs2, end); zero = jal(target)", does: "if rs1 <u rs2 { pc = target }" }
  bgeu:  { format: Branch, funct3: 7, far: "bltu(rs1, rs2, end); zero = jal(target)", does: "if rs1 >=u rs2 { pc = target }" }
  jalr:  { format: Load, opcode: 0b1100111, funct3: 0, itinerary: branch, does: "rd = next; pc = (rs1 + offset) & ~1" }
  jal:
    operands: { rd: out GPR, target: far }
    syntax: "jal {rd}, {target}"
    encoding: "target[20] target[10:1] target[11] target[19:12] rd 1101111"
    itinerary: branch
    does: "rd = next; pc = target"

  ecall:  { format: System, funct12: 0, does: "syscall()" }
  ebreak: { format: System, funct12: 1, does: "breakpoint()" }
  unimp:  { format: System, encoding: "110000000000 00000 001 00000 1110011", does: "trap()" }
  fence:
    operands: { before: accesses, after: accesses }
    syntax: "fence {before}, {after}"
    encoding: "0000 before after 00000 000 00000 0001111"
    itinerary: system
    does: "if before == 3 && after == 3 { fence() }"

  # Pseudo-instructions. One relocation covers both halves of a call.
  call:
    operands: { target: callee }
    syntax: "call {target}"
    does: "ra = next; pc = target"
    expand: "ra = auipc(%call(target)); ra = jalr(ra, 0)"
  tail:
    operands: { target: callee }
    syntax: "tail {target}"
    does: "pc = target"
    expand: "t1 = auipc(%call(target)); zero = jalr(t1, 0)"
  jump:
    operands: { via: temp GPR, target: callee }
    syntax: "jump {target}, {via}"
    does: "pc = target"
    expand: "via = auipc(%call(target)); zero = jalr(via, 0)"
  lla:       { format: Address, expand: "here: rd = auipc(%pcrel_hi(address)); rd = addi(rd, %pcrel_lo(here))" }
  lga:       { format: Address, expand: "here: rd = auipc(%got_pcrel_hi(address)); rd = $load(rd, %pcrel_lo(here))" }
  la.tls.ie: { format: Address, expand: "here: rd = auipc(%tls_ie_pcrel_hi(address)); rd = $load(rd, %pcrel_lo(here))" }
  la.tls.gd: { format: Address, expand: "here: rd = auipc(%tls_gd_pcrel_hi(address)); rd = addi(rd, %pcrel_lo(here))" }

patterns:
  - { match: c, with: { c: constant }, if: "c == sext(c[31:0]) && c[11:0] == 0 && c != 0", emit: "lui(hi20(c))" }
  - { match: c, with: { c: constant }, emit: "addi(lui(hi20(c)), lo12(c))", when: xlen == 32 }
  - { match: x + c, with: { c: constant }, if: "c >=s 2048 && c <=s 4094", emit: "addi(addi(x, 2047), c - 2047)" }
  - { match: x + c, with: { c: constant }, if: "c >=s -4096 && c <s -2048", emit: "addi(addi(x, -2048), c + 2048)" }
  - { match: x & c, with: { c: constant }, if: "c >s 0 && c & (c + 1) == 0", emit: "srli(slli(x, clz(c)), clz(c))" }
  - { match: x & c, with: { c: constant }, if: "c <s -2048 && -c & (-c - 1) == 0", emit: "slli(srli(x, ctz(c)), ctz(c))" }
  - match: (x & c) << n
    with: { c: constant, n: shamt }
    if: "c >s 2047 && c & (c + 1) == 0 && n <=u clz(c)"
    emit: srli(slli(x, clz(c)), clz(c) - n)

  - { match: s, with: { s: absolute },     emit: "addi(lui(%hi(s)), %lo(s))" }
  - { match: s, with: { s: relative },     emit: "lla(s)" }
  - { match: s, with: { s: got },          emit: "lga(s)" }
  - { match: s, with: { s: local-exec },   emit: "addi(add(lui(%tprel_hi(s)), tp), %tprel_lo(s))" }
  - { match: s, with: { s: initial-exec }, emit: "add(la.tls.ie(s), tp)" }
  - { match: s, with: { s: dynamic-tls },  emit: "la.tls.gd(s)" }

---
formats:
  Multiply: { format: R, funct7: 1, itinerary: multiply, requires: [zmmul] }
  Divide:   { format: R, funct7: 1, itinerary: divide,   requires: [m] }

instructions:
  mul:    { format: Multiply, funct3: 0, does: "rd = rs1 * rs2" }
  mulh:   { format: Multiply, funct3: 1, does: "rd = mulhs(rs1, rs2)" }
  mulhsu: { format: Multiply, funct3: 2, does: "rd = mulhu(rs1, rs2) - (rs1 <s 0 ? rs2 : 0)" }
  mulhu:  { format: Multiply, funct3: 3, does: "rd = mulhu(rs1, rs2)" }
  div:    { format: Divide,   funct3: 4, does: "rd = rs2 == 0 ? -1 : rs1 /s rs2" }
  divu:   { format: Divide,   funct3: 5, does: "rd = rs2 == 0 ? -1 : rs1 /u rs2" }
  rem:    { format: Divide,   funct3: 6, does: "rd = rs2 == 0 ? rs1 : rs1 %s rs2" }
  remu:   { format: Divide,   funct3: 7, does: "rd = rs2 == 0 ? rs1 : rs1 %u rs2" }
