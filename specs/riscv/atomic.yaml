# yaml-language-server: $schema=../schema.json
# The A extension.

registers:
  reserved:    { bits: 1 }
  reservation: { bits: $xlen }

formats:
  Atomic:
    operands: { rd: out GPR, rs1: GPR, rs2: GPR }
    syntax: "{mnemonic} {rd}, {rs2}, ({rs1})"
    encoding: "funct5:5 order:2 rs2 rs1 width:3 rd 0101111"
    itinerary: atomic

---
each:
  - - { w: w, bits: 32, width: 2 }
    - { w: d, bits: 64, width: 3 }
  - - { o: "",    order: 0, ordering: relaxed }
    - { o: .rl,   order: 1, ordering: release }
    - { o: .aq,   order: 2, ordering: acquire }
    - { o: .aqrl, order: 3, ordering: sequential }
when: bits <=u xlen

formats:
  Amo.$w$o: { format: Atomic, width: $width, order: $order, atomic: $ordering, requires: [zaamo] }

instructions:
  amoswap.$w$o: { format: Amo.$w$o, funct5: 0x01, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = rs2[bits - 1:0]" }
  amoadd.$w$o:  { format: Amo.$w$o, funct5: 0x00, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = old + trunc(rs2)" }
  amoxor.$w$o:  { format: Amo.$w$o, funct5: 0x04, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = old ^ trunc(rs2)" }
  amoand.$w$o:  { format: Amo.$w$o, funct5: 0x0c, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = old & trunc(rs2)" }
  amoor.$w$o:   { format: Amo.$w$o, funct5: 0x08, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = old | trunc(rs2)" }
  amomin.$w$o:  { format: Amo.$w$o, funct5: 0x10, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = smin(old, trunc(rs2))" }
  amomax.$w$o:  { format: Amo.$w$o, funct5: 0x14, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = smax(old, trunc(rs2))" }
  amominu.$w$o: { format: Amo.$w$o, funct5: 0x18, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = umin(old, trunc(rs2))" }
  amomaxu.$w$o: { format: Amo.$w$o, funct5: 0x1c, does: "let old = mem$bits[rs1]; rd = sext(old); mem[rs1] = umax(old, trunc(rs2))" }
  lr.$w$o:
    format: Amo.$w$o
    requires: [zalrsc]
    operands: { rd: out GPR, rs1: GPR }
    syntax: "{mnemonic} {rd}, ({rs1})"
    encoding: "00010 order:2 00000 rs1 width:3 rd 0101111"
    does: "rd = sext(mem$bits[rs1]); reserved = 1; reservation = rs1"
  sc.$w$o:
    format: Amo.$w$o
    requires: [zalrsc]
    funct5: 0x03
    does: |
      let held = reserved && reservation == rs1
      if held { mem$bits[rs1] = trunc(rs2) }
      rd = zext(!held)
      reserved = 0

---
# Compare-and-swap is one pseudo-instruction, so that no spill can come between its two halves.
each:
  - { w: w, bits: 32, on: 32, normalise: addi }
  - { w: w, bits: 32, on: 64, normalise: addiw }
  - { w: d, bits: 64, on: 64, normalise: addi }
when: xlen == on

instructions:
  cas.$w:
    operands: { rd: out early GPR, t: temp GPR, address: GPR, expected: GPR, value: GPR }
    atomic: sequential
    does: "let old = mem$bits[address]; rd = sext(old); if old == trunc(expected) { mem$bits[address] = trunc(value) }"
    expand: |
      retry:
      rd = lr.$w.aqrl(address)
      t = $normalise(expected, 0)
      bne(rd, t, end)
      t = sc.$w.rl(address, value)
      bne(t, zero, retry)
