# yaml-language-server: $schema=../../schema.json
# A small 32-bit CPU that runs C. Change anything; every tool follows.
#
#   isaforge cc hello.c --target . -o hello     compile
#   isaforge run hello --target .               simulate
#   isaforge test --target .                    check the examples below, and the snapshots
#   isaforge verify --target .                  prove the compiler's rules
#   isaforge explain manual --target .          write the manual
version: 1
pointerBits: 32
byteOrder: little

# Clang does not know this CPU, so its front end pretends to compile for one whose C types we share.
triples: [riscv32]
standIn: true

registers:
  r0..r15:
    bits: 32
    constant: { r0: 0 }                         # reads as zero; writes are dropped
    aliases: { zero: r0, fp: r13, lr: r14, sp: r15 }

# A class lists the registers that an operand may be, in the order that the compiler takes them.
classes:
  GPR: { registers: [r1..r15, r0] }

# The kinds of number that fit in an instruction. A relative one is encoded as a distance in bytes.
operands:
  simm16:  { bits: 16, signed: true }
  uimm16:  { bits: 16, relocations: [R_LOW] }
  upper16: { bits: 16, relocations: [R_HIGH] }
  amount:  { bits: 5 }
  near:    { bits: 18, signed: true, align: 4, relative: true, relocations: [R_NEAR] }
  far:     { bits: 26, signed: true, align: 4, relative: true, relocations: [R_FAR] }

# How the linker fills in an address: S is the symbol, and P the place that refers to it.
relocations:
  R_WORD: { number: 1, bits: 32, value: S }
  R_HIGH: { number: 2, operator: "%hi", value: "S[31:16]" }
  R_LOW:  { number: 3, operator: "%lo", value: "S[15:0]" }
  R_NEAR: { number: 4, value: S - P }
  R_FAR:  { number: 5, value: S - P }

# A format holds what instructions share. An encoding runs from the top bit down; `op:8` is a field that
# each instruction fills with its key `op`.
formats:
  Register:
    operands: { rd: out GPR, a: GPR, b: GPR }
    syntax: "{mnemonic} {rd}, {a}, {b}"
    encoding: "op:8 rd a b 000000000000"
    itinerary: simple
  Immediate:
    operands: { rd: out GPR, a: GPR, n: simm16 }
    syntax: "{mnemonic} {rd}, {a}, {n}"
    encoding: "op:8 rd a n"
    itinerary: simple
  Logic: { format: Immediate, operands: { rd: out GPR, a: GPR, n: uimm16 } }
  Shift: { format: Immediate, operands: { rd: out GPR, a: GPR, n: amount }, encoding: "op:8 rd a 00000000000 n" }
  Upper: { format: Immediate, operands: { rd: out GPR, n: upper16 }, syntax: "{mnemonic} {rd}, {n}", encoding: "op:8 rd 0000 n" }
  Load:  { format: Immediate, syntax: "{mnemonic} {rd}, {n}({a})", itinerary: load }
  Store:
    operands: { value: GPR, a: GPR, n: simm16 }
    syntax: "{mnemonic} {value}, {n}({a})"
    encoding: "op:8 value a n"
    itinerary: simple
  Branch:
    operands: { a: GPR, b: GPR, to: near }
    syntax: "{mnemonic} {a}, {b}, {to}"
    encoding: "op:8 a b to[17:2]"
    itinerary: simple
  Jump:     { operands: { to: far }, syntax: "{mnemonic} {to}", encoding: "op:8 to[25:2]", itinerary: simple }
  Indirect: { operands: { a: GPR },  syntax: "{mnemonic} {a}",  encoding: "op:8 0000 a 0000000000000000", itinerary: simple }

# `does` is all that the compiler and the simulator know of an instruction. What is missing here, such as
# division and floats, comes from the runtime: add an instruction for it, and C uses that instead.
instructions:
  add:  { format: Register,  op: 0x01, does: "rd = a + b" }
  sub:  { format: Register,  op: 0x02, does: "rd = a - b" }
  and:  { format: Register,  op: 0x03, does: "rd = a & b" }
  or:   { format: Register,  op: 0x04, does: "rd = a | b" }
  xor:  { format: Register,  op: 0x05, does: "rd = a ^ b" }
  shl:  { format: Register,  op: 0x06, does: "rd = a << (b & 31)" }
  shr:  { format: Register,  op: 0x07, does: "rd = a >>u (b & 31)" }
  sar:  { format: Register,  op: 0x08, does: "rd = a >>s (b & 31)" }
  slt:  { format: Register,  op: 0x09, does: "rd = zext(a <s b)" }
  sltu: { format: Register,  op: 0x0a, does: "rd = zext(a <u b)" }
  mul:  { format: Register,  op: 0x0b, does: "rd = a * b", itinerary: multiply }

  addi: { format: Immediate, op: 0x11, does: "rd = a + n" }
  andi: { format: Logic,     op: 0x13, does: "rd = a & n" }
  ori:  { format: Logic,     op: 0x14, does: "rd = a | n" }
  xori: { format: Logic,     op: 0x15, does: "rd = a ^ n" }
  shli: { format: Shift,     op: 0x16, does: "rd = a << n" }
  shri: { format: Shift,     op: 0x17, does: "rd = a >>u n" }
  sari: { format: Shift,     op: 0x18, does: "rd = a >>s n" }
  lui:  { format: Upper,     op: 0x1f, does: "rd = n << 16" }

  ldb:  { format: Load,      op: 0x20, does: "rd = zext(mem8[a + n])" }
  ldh:  { format: Load,      op: 0x21, does: "rd = zext(mem16[a + n])" }
  ldw:  { format: Load,      op: 0x22, does: "rd = mem32[a + n]" }
  stb:  { format: Store,     op: 0x28, does: "mem8[a + n] = value[7:0]" }
  sth:  { format: Store,     op: 0x29, does: "mem16[a + n] = value[15:0]" }
  stw:  { format: Store,     op: 0x2a, does: "mem32[a + n] = value" }

  beq:  { format: Branch,    op: 0x30, does: "if a == b { pc = to }" }
  bne:  { format: Branch,    op: 0x31, does: "if a != b { pc = to }" }
  blt:  { format: Branch,    op: 0x32, does: "if a <s b { pc = to }" }
  bge:  { format: Branch,    op: 0x33, does: "if a >=s b { pc = to }" }
  bltu: { format: Branch,    op: 0x34, does: "if a <u b { pc = to }" }
  bgeu: { format: Branch,    op: 0x35, does: "if a >=u b { pc = to }" }
  jmp:  { format: Jump,      op: 0x38, does: "pc = to" }
  call: { format: Jump,      op: 0x39, does: "lr = next; pc = to" }
  jr:   { format: Indirect,  op: 0x3a, does: "pc = a" }
  callr: { format: Indirect, op: 0x3b, does: "lr = next; pc = a" }

# Other ways to write instructions in assembly.
aliases:
  - { syntax: "mov {rd}, {a}", means: "rd = add(a, zero)" }
  - { syntax: "ret",           means: "jr(lr)" }

# The compiler works out from `does` where to use each instruction. Patterns add what takes several.
patterns:
  - { match: c, with: { c: constant }, emit: "ori(lui(c[31:16]), c[15:0])" }
  - { match: s, with: { s: absolute }, emit: "ori(lui(%hi(s)), %lo(s))" }

# How functions call each other. With an ABI, `gen` insists that all of C can be compiled.
abis:
  standard:
    stackPointer: sp
    framePointer: fp
    link: lr
    scratch: r12                                # the compiler's own, for far offsets and jumps
    preserved: [{ registers: [r7..r11, fp] }]
    stackAlignment: 8
    arguments: [{ registers: [r1..r4], evenPairs: anonymous, straddle: true }]
    results:   [{ registers: [r1, r2] }]

# The machine around the CPU. A byte stored at `console` is printed; one stored at `exit` ends the program.
memory:
  ram: { start: 0, size: 0x100_0000 }
ports: { console: 0x1000_0000, exit: 0x1000_0004 }

# Timing, by the classes that `itinerary` names above.
itineraries:
  pipeline:
    units: [alu, memory]
    classes:
      simple:   { stages: [{ cycles: 1, units: [alu] }],    latency: 1 }
      multiply: { stages: [{ cycles: 3, units: [alu] }],    latency: 3 }
      load:     { stages: [{ cycles: 1, units: [memory] }], latency: 2 }

# `isaforge test` assembles and runs these.
examples:
  - { text: "add r1, r2, r3", bytes: 00 30 12 01, before: { r2: 40, r3: 2 }, after: { r1: 42 } }
  - { text: "sari r1, r1, 2", before: { r1: -12 }, after: { r1: -3 } }
  - { text: "stb r1, -1(r2)", before: { r1: 0x1234, r2: 0x101 }, after: { "mem8[0x100]": 0x34 } }
  - { text: "bltu r1, r2, .+8", before: { pc: 0x100, r1: 1, r2: -1 }, after: { pc: 0x108 } }
