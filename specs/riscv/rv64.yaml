# yaml-language-server: $schema=../schema.json
# What RV64 adds: doubleword memory access, and arithmetic on sign-extended words.
when: xlen == 64

operands:
  shamtw: { bits: 5 }

formats:
  RW:     { format: R, opcode: 0b0111011 }
  ShiftW: { format: Shift, opcode: 0b0011011, operands: { rd: out GPR, rs1: GPR, imm: shamtw } }

instructions:
  lwu:   { format: Load,  funct3: 6, does: "rd = zext(mem32[rs1 + offset])" }
  ld:    { format: Load,  funct3: 3, does: "rd = mem64[rs1 + offset]" }
  sd:    { format: Store, funct3: 3, does: "mem64[rs1 + offset] = rs2" }

  addiw: { format: I, opcode: 0b0011011, funct3: 0, does: "rd = sext(low(rs1 + imm))" }
  slliw: { format: ShiftW, funct6: 0x00, funct3: 1, does: "rd = sext(low(rs1) << imm)" }
  srliw: { format: ShiftW, funct6: 0x00, funct3: 5, does: "rd = sext(low(rs1) >>u imm)" }
  sraiw: { format: ShiftW, funct6: 0x10, funct3: 5, does: "rd = sext(low(rs1) >>s imm)" }
  addw:  { format: RW, funct7: 0x00, funct3: 0, does: "rd = sext(low(rs1 + rs2))" }
  subw:  { format: RW, funct7: 0x20, funct3: 0, does: "rd = sext(low(rs1 - rs2))" }
  sllw:  { format: RW, funct7: 0x00, funct3: 1, does: "rd = sext(low(rs1) << rs2[4:0])" }
  srlw:  { format: RW, funct7: 0x00, funct3: 5, does: "rd = sext(low(rs1) >>u rs2[4:0])" }
  sraw:  { format: RW, funct7: 0x20, funct3: 5, does: "rd = sext(low(rs1) >>s rs2[4:0])" }

  mulw:  { format: Multiply, opcode: 0b0111011, funct3: 0, does: "rd = sext(low(rs1 * rs2))" }
  divw:  { format: Divide,   opcode: 0b0111011, funct3: 4, does: "rd = sext(low(rs2) == 0 ? -1 : low(rs1) /s low(rs2))" }
  divuw: { format: Divide,   opcode: 0b0111011, funct3: 5, does: "rd = sext(low(rs2) == 0 ? -1 : low(rs1) /u low(rs2))" }
  remw:  { format: Divide,   opcode: 0b0111011, funct3: 6, does: "rd = sext(low(rs2) == 0 ? low(rs1) : low(rs1) %s low(rs2))" }
  remuw: { format: Divide,   opcode: 0b0111011, funct3: 7, does: "rd = sext(low(rs2) == 0 ? low(rs1) : low(rs1) %u low(rs2))" }

patterns:
  # A longer constant sheds its low twelve bits, then its trailing zeros, until a word is left.
  - { match: c, with: { c: constant }, if: "c == sext(low(c))", emit: "addiw(lui(hi20(c)), lo12(c))" }
  - { match: c, with: { c: constant }, if: "c != sext(low(c)) && c[11:0] == 0", emit: "slli(c >>s ctz(c), ctz(c))" }
  - { match: c, with: { c: constant }, if: "c != sext(low(c)) && c[11:0] != 0", emit: "addi(c - lo12(c), lo12(c))" }
