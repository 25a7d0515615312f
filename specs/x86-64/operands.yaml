# yaml-language-server: $schema=../schema.json
# Immediates, addresses and the relocations that fill them.

operands:
  imm8:   { bits: 8,  signed: true, wraps: true }
  imm16:  { bits: 16, signed: true, wraps: true }
  imm32:  { bits: 32, signed: true, wraps: true, relocations: [R_X86_64_32] }
  imm64:  { bits: 64, signed: true, relocations: [R_X86_64_64] }
  simm8:  { bits: 8,  signed: true }
  simm32: { bits: 32, signed: true, relocations: [R_X86_64_32S, R_X86_64_TPOFF32] }
  uimm8:  { bits: 8,  wraps: true }
  uimm32: { bits: 32, wraps: true, relocations: [R_X86_64_32] }
  scale:  { bits: 2, names: { 1: 0, 2: 1, 4: 2, 8: 3 } }
  offset: { bits: 32, signed: true, relocations: [R_X86_64_32S, R_X86_64_TPOFF32, R_X86_64_GOTPCREL, R_X86_64_GOTTPOFF] }
  fromRip: { bits: 32, signed: true, relative: true, from: next, relocations: [R_X86_64_PC32, R_X86_64_GOTPCREL, R_X86_64_GOTTPOFF] }
  rel32:   { bits: 32, signed: true, relative: true, from: next, relocations: [R_X86_64_PLT32] }
  rel8:    { bits: 8,  signed: true, relative: true, from: next }

relocations:
  R_X86_64_64:    { number: 1,  bits: 64, value: S }
  R_X86_64_PC32:  { number: 2,  bits: 32, value: S - P, check: fits32(S - P) }
  R_X86_64_PLT32: { number: 4,  bits: 32, value: S - P, check: fits32(S - P) }
  R_X86_64_32:    { number: 10, bits: 32, value: S, check: "S <u 1 << 32" }
  R_X86_64_32S:   { number: 11, bits: 32, value: S, check: fits32(S) }
  R_X86_64_PC64:  { number: 24, bits: 64, value: S - P }
  R_X86_64_GOTPCREL:      { number: 9,  bits: 32, value: S - P, via: got, operator: "@GOTPCREL" }
  R_X86_64_GOTPCRELX:     { number: 41, bits: 32, value: S - P, via: got }
  R_X86_64_REX_GOTPCRELX: { number: 42, bits: 32, value: S - P, via: got }
  R_X86_64_GOTTPOFF:      { number: 22, bits: 32, value: S - P, via: initial-exec, operator: "@GOTTPOFF" }
  R_X86_64_TPOFF32:       { number: 23, bits: 32, value: S, via: local-exec, operator: "@TPOFF" }

functions:
  fits32(x): "sext(x[31:0]) == x"

classes:
  # As a base, number 4 means that a SIB byte follows, and number 5 needs a displacement.
  PlainBase: { within: GR64, registers: [rax, rcx, rdx, rbx, rsi, rdi, r8..r11, r14, r15] }
  NotFour:   { within: GR64, registers: [rax, rcx, rdx, rbx, rbp, rsi, rdi, r8..r11, r13..r15] }
  NotFive:   { within: GR64, registers: [rax, rcx, rdx, rbx, rsp, rsi, rdi, r8..r12, r14, r15] }

composites:
  # `mod` and `rm` go in the ModRM byte, and `x` and `b` in the REX prefix. The SIB byte and the displacement follow.
  Address:
    parts: { base: Base, index: Index, scale: scale, offset: offset }
    value: base + offset + (index << scale)
    fields: { mod: 2, rm: 3, x: 1, b: 1 }
    forms:
      - { with: { base: rip, index: riz, scale: 1, offset: fromRip }, syntax: "{offset}(%rip)", encoding: "00 101 0 0; offset" }
      - { with: { base: GR64, index: riz, scale: 1, offset: 0 },      syntax: "({base})" }
      - { with: { base: GR64, index: riz, scale: 1 },                 syntax: "{offset}({base})" }
      - { with: { base: GR64, scale: 1, offset: 0 },                  syntax: "({base},{index})" }
      - { with: { base: GR64, scale: 1 },                             syntax: "{offset}({base},{index})" }
      - { with: { base: GR64, offset: 0 },                            syntax: "({base},{index},{scale})" }
      - { with: { base: GR64 },                                       syntax: "{offset}({base},{index},{scale})" }
      - { with: { base: none, index: riz, scale: 1 },                 syntax: "{offset}" }
      - { with: { base: none, scale: 1, offset: 0 },                  syntax: "(,{index})" }
      - { with: { base: none, scale: 1 },                             syntax: "{offset}(,{index})" }
      - { with: { base: none, offset: 0 },                            syntax: "(,{index},{scale})" }
      - { with: { base: none },                                       syntax: "{offset}(,{index},{scale})" }
      - { with: { base: PlainBase, index: riz, scale: 1, offset: 0 },    encoding: "00 base[2:0] 0 base[3]" }
      - { with: { base: NotFive, offset: 0 },                            encoding: "00 100 index[3] base[3]; scale index[2:0] base[2:0]" }
      - { with: { base: NotFour, index: riz, scale: 1, offset: simm8 },  encoding: "01 base[2:0] 0 base[3]; offset" }
      - { with: { base: GR64, offset: simm8 },                           encoding: "01 100 index[3] base[3]; scale index[2:0] base[2:0]; offset" }
      - { with: { base: NotFour, index: riz, scale: 1, offset: simm32 }, encoding: "10 base[2:0] 0 base[3]; offset" }
      - { with: { base: GR64, offset: simm32 },                          encoding: "10 100 index[3] base[3]; scale index[2:0] base[2:0]; offset" }
      - { with: { base: none, offset: simm32 },                          encoding: "00 100 index[3] 0; scale index[2:0] 101; offset" }
  Count: { parts: { n: uimm8 }, value: n, forms: [{ syntax: "${n}", encoding: n }] }
  Imm8:  { parts: { n: imm8 },  value: n, fields: { short: 1 }, forms: [{ syntax: "${n}", encoding: "0; n" }] }
---
each: [{ size: 8, kind: imm8 }, { size: 16, kind: imm16 }, { size: 32, kind: imm32 }, { size: 64, kind: simm32 }]
composites:
  # An immediate as wide as its operation, up to 32 bits; and one that may also be a sign-extended byte.
  Full$size: { parts: { n: $kind }, value: n, forms: [{ syntax: "${n}", encoding: n }] }
  Imm$size:
    when: size != 8
    parts: { n: $kind }
    value: n
    fields: { short: 1 }
    forms:
      - { with: { n: simm8 }, encoding: "1; n" }
      - { syntax: "${n}", encoding: "0; n" }
