# yaml-language-server: $schema=../schema.json
# The MSP430: 16 bits, two addresses, operands in memory, flags, shifts by one, and no multiplier.
version: 1
name: msp430
triples: [msp430]
byteOrder: little
pointerBits: 16

subRegisters:
  carry:    { offset: 0, bits: 1 }
  zero:     { offset: 1, bits: 1 }
  negative: { offset: 2, bits: 1 }
  overflow: { offset: 3, bits: 1 }
registers:
  # r0 is the program counter, r2 the status register and r3 a source of constants. The composites below use their numbers.
  r1:      { bits: 16, dwarf: 1, aliases: { sp: r1 } }
  r4..r15: { bits: 16, dwarf: 4 }
  none:    { bits: 16, constant: { none: 0 } }
  c, z, n, v: { bits: 1 }
  flags:      { bits: 4, parts: { carry: [c], zero: [z], negative: [n], overflow: [v] } }
  interrupts: { bits: 1 }
classes:
  # Writing a byte clears the upper half.
  GPR:  { registers: [r12..r15, r11..r4, sp], types: [i16, i8] }
  Base: { registers: [r12..r15, r11..r4, sp, none] }
  # The stack pointer would step by two even over a byte; `pop` is its own instruction.
  Stepped: { registers: [r12..r15, r11..r4] }

operands:
  word: { bits: 16, signed: true, relocations: [R_MSP430_16_BYTE] }
  near: { bits: 11, signed: true, align: 2, relative: true, from: next, relocations: [R_MSP430_10_PCREL] }
relocations:
  R_MSP430_32:       { number: 1, bits: 32, value: S }
  R_MSP430_10_PCREL: { number: 2, value: S - P - 2 }
  R_MSP430_16_BYTE:  { number: 5, bits: 16, value: S }
  R_MSP430_16:       { number: 3, bits: 16, value: S }
  R_MSP430_8:        { number: 9, bits: 8, value: S }

composites:
  Source:
    parts: { base: Base, offset: word }
    value: base + offset
    fields: { reg: 4, mode: 2 }
    forms:
      - { with: { base: GPR, offset: 0 }, syntax: "@{base}",          encoding: "base 10" }
      - { with: { base: GPR },            syntax: "{offset}({base})", encoding: "base 01; offset" }
      - { with: { base: none },           syntax: "&{offset}",        encoding: "0010 01; offset" }
  Destination:
    parts: { base: Base, offset: word }
    value: base + offset
    fields: { reg: 4 }
    forms:
      - { with: { base: GPR },  syntax: "{offset}({base})", encoding: "base; offset" }
      - { with: { base: none }, syntax: "&{offset}",        encoding: "0010; offset" }
  Constant:
    parts: { n: word }
    value: n
    fields: { reg: 4, mode: 2 }
    forms:
      - { with: { n: 0 },  encoding: "0011 00" }
      - { with: { n: 1 },  encoding: "0011 01" }
      - { with: { n: 2 },  encoding: "0011 10" }
      - { with: { n: -1 }, encoding: "0011 11" }
      - { with: { n: 4 },  encoding: "0010 10" }
      - { with: { n: 8 },  encoding: "0010 11" }
      - { syntax: "#{n}",  encoding: "0000 11; n" }

abis:
  eabi:
    stackPointer: sp
    framePointer: r4
    link: stack
    scratch: nothing
    preserved: [{ registers: [r4..r10] }]
    stackAlignment: 2
    arguments: [{ registers: [r12..r15], straddle: true }]
    results:   [{ registers: [r12..r15] }]
    indirectAbove: 4096
    byValue: stack
    returnsAddress: true
    variadic: stack

elf: { machine: 105 }
assembly: { comment: ";", nop: nop() }

# All memory between the peripherals and the interrupt vectors, with two ports among the peripherals.
memory:
  ram: { start: 0x200, size: 0xfdc0 }
ports: { console: 0xf0, exit: 0xf2 }

itineraries:
  cycles:
    units: [core]
    classes:
      register: { stages: [{ cycles: 1, units: [core] }], latency: 1 }
      constant: { stages: [{ cycles: 2, units: [core] }], latency: 2 }
      load:     { stages: [{ cycles: 3, units: [core] }], latency: 3 }
      store:    { stages: [{ cycles: 4, units: [core] }], latency: 4 }
      memory:   { stages: [{ cycles: 6, units: [core] }], latency: 6 }
      jump:     { stages: [{ cycles: 2, units: [core] }], latency: 2 }

examples:
  - { text: "add #4, r12",       bytes: 2c 52,             before: { r12: 0xfffd }, after: { r12: 1, c: 1, z: 0 } }
  - { text: "mov.b @r13+, r12",  bytes: 7c 4d,             before: { r13: 0x301, "mem8[0x301]": 0x80, r12: -1 }, after: { r12: 0x80, r13: 0x302 } }
  - { text: "sub #3, 2(r5)",     bytes: b5 80 03 00 02 00, before: { r5: 0x300, "mem16[0x302]": 2 }, after: { "mem16[0x302]": -1, c: 0, n: 1 } }
  - { text: "mov r2, r12",       bytes: 0c 42,             before: { c: 1, z: 0, n: 1, v: 1, interrupts: 0 }, after: { r12: 0x105 } }
  - { text: "jl $+6",            bytes: 02 38,             before: { pc: 0x400, n: 1, v: 0 }, after: { pc: 0x406 } }
