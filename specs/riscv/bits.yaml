# yaml-language-server: $schema=../schema.json
# Bit manipulation (Zba, Zbb, Zbs) and conditional zeroing (Zicond).

formats:
  Unary:
    operands: { rd: out GPR, rs1: GPR }
    syntax: "{mnemonic} {rd}, {rs1}"
    encoding: "funct12:12 rs1 funct3:3 rd opcode:7"
    funct3: 1
    opcode: 0b0010011
    itinerary: alu

---
requires: [zba]

instructions:
  sh1add: { format: R, funct7: 0x10, funct3: 2, does: "rd = (rs1 << 1) + rs2" }
  sh2add: { format: R, funct7: 0x10, funct3: 4, does: "rd = (rs1 << 2) + rs2" }
  sh3add: { format: R, funct7: 0x10, funct3: 6, does: "rd = (rs1 << 3) + rs2" }

---
when: xlen == 64
requires: [zba]

instructions:
  add.uw:    { format: RW, funct7: 0x04, funct3: 0, does: "rd = zext(low(rs1)) + rs2" }
  sh1add.uw: { format: RW, funct7: 0x10, funct3: 2, does: "rd = (zext(low(rs1)) << 1) + rs2" }
  sh2add.uw: { format: RW, funct7: 0x10, funct3: 4, does: "rd = (zext(low(rs1)) << 2) + rs2" }
  sh3add.uw: { format: RW, funct7: 0x10, funct3: 6, does: "rd = (zext(low(rs1)) << 3) + rs2" }
  slli.uw:   { format: Shift, opcode: 0b0011011, funct6: 0x02, funct3: 1, does: "rd = zext(low(rs1)) << imm" }

---
requires: [zbb]

functions:
  # The top bit of each byte of x that is not zero.
  nonzeroBytes(x, low7): "(((x & low7) + low7) | x) & ~low7"

instructions:
  andn:   { format: R, funct7: 0x20, funct3: 7, does: "rd = rs1 & ~rs2" }
  orn:    { format: R, funct7: 0x20, funct3: 6, does: "rd = rs1 | ~rs2" }
  xnor:   { format: R, funct7: 0x20, funct3: 4, does: "rd = ~(rs1 ^ rs2)" }
  min:    { format: R, funct7: 0x05, funct3: 4, does: "rd = smin(rs1, rs2)" }
  minu:   { format: R, funct7: 0x05, funct3: 5, does: "rd = umin(rs1, rs2)" }
  max:    { format: R, funct7: 0x05, funct3: 6, does: "rd = smax(rs1, rs2)" }
  maxu:   { format: R, funct7: 0x05, funct3: 7, does: "rd = umax(rs1, rs2)" }
  rol:    { format: R, funct7: 0x30, funct3: 1, does: "rd = rotl(rs1, rs2)" }
  ror:    { format: R, funct7: 0x30, funct3: 5, does: "rd = rotr(rs1, rs2)" }
  rori:   { format: Shift, funct6: 0x18, funct3: 5, does: "rd = rotr(rs1, imm)" }
  clz:    { format: Unary, funct12: 0x600, does: "rd = clz(rs1)" }
  ctz:    { format: Unary, funct12: 0x601, does: "rd = ctz(rs1)" }
  cpop:   { format: Unary, funct12: 0x602, does: "rd = popcount(rs1)" }
  sext.b: { format: Unary, funct12: 0x604, does: "rd = sext(rs1[7:0])" }
  sext.h: { format: Unary, funct12: 0x605, does: "rd = sext(rs1[15:0])" }
  zext.h: { format: Unary, funct12: 0x080, funct3: 4, opcode: "xlen == 32 ? 0b0110011 : 0b0111011", does: "rd = zext(rs1[15:0])" }
  rev8:   { format: Unary, funct12: 0x680 + xlen - 8, funct3: 5, does: "rd = bswap(rs1)" }
  orc.b:  { format: Unary, funct12: 0x287, funct3: 5, does: "rd = (nonzeroBytes(rs1, -1 /u 255 * 127) >>u 7) * 255" }

---
when: xlen == 64
requires: [zbb]

instructions:
  rolw:  { format: RW, funct7: 0x30, funct3: 1, does: "rd = sext(rotl(low(rs1), low(rs2)))" }
  rorw:  { format: RW, funct7: 0x30, funct3: 5, does: "rd = sext(rotr(low(rs1), low(rs2)))" }
  roriw: { format: ShiftW, funct6: 0x18, funct3: 5, does: "rd = sext(rotr(low(rs1), imm))" }
  clzw:  { format: Unary, opcode: 0b0011011, funct12: 0x600, does: "rd = zext(clz(low(rs1)))" }
  ctzw:  { format: Unary, opcode: 0b0011011, funct12: 0x601, does: "rd = zext(ctz(low(rs1)))" }
  cpopw: { format: Unary, opcode: 0b0011011, funct12: 0x602, does: "rd = zext(popcount(low(rs1)))" }

---
requires: [zbs]

instructions:
  bclr:  { format: R, funct7: 0x24, funct3: 1, does: "rd = rs1 & ~(1 << rs2[shift - 1:0])" }
  bext:  { format: R, funct7: 0x24, funct3: 5, does: "rd = (rs1 >>u rs2[shift - 1:0]) & 1" }
  binv:  { format: R, funct7: 0x34, funct3: 1, does: "rd = rs1 ^ (1 << rs2[shift - 1:0])" }
  bset:  { format: R, funct7: 0x14, funct3: 1, does: "rd = rs1 | (1 << rs2[shift - 1:0])" }
  bclri: { format: Shift, funct6: 0x12, funct3: 1, does: "rd = rs1 & ~(1 << imm)" }
  bexti: { format: Shift, funct6: 0x12, funct3: 5, does: "rd = (rs1 >>u imm) & 1" }
  binvi: { format: Shift, funct6: 0x1a, funct3: 1, does: "rd = rs1 ^ (1 << imm)" }
  bseti: { format: Shift, funct6: 0x0a, funct3: 1, does: "rd = rs1 | (1 << imm)" }

---
requires: [zicond]

instructions:
  czero.eqz: { format: R, funct7: 0x07, funct3: 5, does: "rd = rs2 == 0 ? 0 : rs1" }
  czero.nez: { format: R, funct7: 0x07, funct3: 7, does: "rd = rs2 != 0 ? 0 : rs1" }

patterns:
  - { match: "c != 0 ? a : b", emit: "or(czero.eqz(a, c), czero.nez(b, c))" }

---
patterns:
  - { match: "rotl(x, n)", with: { n: shamt }, emit: "rori(x, -n & (xlen - 1))" }
  - { match: "rotl(x, n)", with: { x: i32, n: shamtw }, emit: "roriw(x, -n & 31)", when: xlen == 64 }
