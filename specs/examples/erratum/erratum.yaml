# yaml-language-server: $schema=../../schema.json
# A core whose custom instruction disturbs the ones right after it, and a pass of our own that keeps those apart:
#   isaforge gen specs/examples/erratum
#   isaforge cc -S --target specs/examples/erratum --plugin specs/examples/erratum/settle.ts specs/examples/mac/dot.c
version: 1
extend: riscv32

properties:
  settles: { type: integer }

instructions:
  mac:
    { format: R, opcode: 0b0001011, funct7: 0, funct3: 0, itinerary: multiply,
      operands: { rd: inout GPR, rs1: GPR, rs2: GPR }, does: "rd = rd + rs1 * rs2",
      properties: { settles: 2, twoAddress: true, commutable: true } }

passes:
  - { add: settle, at: before-emission, plugin: true }
