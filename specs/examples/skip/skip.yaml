# The starter, with no conditional branch: an instruction can only skip the next one.
version: 1
extend: ../starter
remove: { instructions: [beq, bne, blt, bge, bltu, bgeu] }
---
each:
  - { name: eq,  code: 0x30, test: a == b,  opposite: ne }
  - { name: ne,  code: 0x31, test: a != b,  opposite: eq }
  - { name: lt,  code: 0x32, test: a <s b,  opposite: ge }
  - { name: ge,  code: 0x33, test: a >=s b, opposite: lt }
  - { name: ltu, code: 0x34, test: a <u b,  opposite: geu }
  - { name: geu, code: 0x35, test: a >=u b, opposite: ltu }
instructions:
  skip$name:
    { operands: { a: GPR, b: GPR }, syntax: "{mnemonic} {a}, {b}", encoding: "op:8 a b 0000000000000000", op: $code, itinerary: simple,
      does: "if $test { pc = next + 4 }" }
  jump$name: { operands: { a: GPR, b: GPR, to: far }, expand: "skip$opposite(a, b); jmp(to)", does: "if $test { pc = to }" }
  move$name: { operands: { rd: inout GPR, a: GPR, b: GPR, s: GPR }, expand: "skip$opposite(a, b); rd = add(s, zero)", does: "rd = $test ? s : rd" }
---
instructions:
  # A skip within an expansion.
  absolute: { operands: { rd: out early GPR, a: GPR }, expand: "rd = add(a, zero); skipge(a, zero); rd = sub(zero, a); rd = add(rd, zero)", does: "rd = abs(a)" }
