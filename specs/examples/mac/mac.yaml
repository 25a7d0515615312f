# yaml-language-server: $schema=../../schema.json
# Adds a product to its destination, in RISC-V's custom-0 opcode. Plain C such as `sum += a * b` then uses it.
version: 1
extend: riscv32
instructions:
  mac:
    { format: R, opcode: 0b0001011, funct7: 0, funct3: 0, itinerary: multiply,
      operands: { rd: inout GPR, rs1: GPR, rs2: GPR }, does: "rd = rd + rs1 * rs2" }
examples:
  - { text: "mac a0, a1, a2", bytes: 0b 85 c5 00, before: { a0: 2, a1: 5, a2: 8 }, after: { a0: 42 } }
  - { text: "mac a0, a0, a0", before: { a0: -3 }, after: { a0: 6 } }
