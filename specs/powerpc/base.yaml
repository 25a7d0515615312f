# yaml-language-server: $schema=../schema.json
# The integer and branch instructions. Those that record overflow, and those for strings and several words, are left out.

subRegisters:
  field0: { offset: 28, bits: 4 }
  field1: { offset: 24, bits: 4 }
  field2: { offset: 20, bits: 4 }
  field3: { offset: 16, bits: 4 }
  field4: { offset: 12, bits: 4 }
  field5: { offset: 8,  bits: 4 }
  field6: { offset: 4,  bits: 4 }
  field7: { offset: 0,  bits: 4 }
  lowest: { offset: 0,  bits: 1 }

registers:
  r0..r31:     { bits: 32, names: ["%r0..%r31"], dwarf: 0 }
  # What the number 0 means where a base is wanted.
  nothing:     { bits: 32, number: 0, names: ["0"], constant: { nothing: 0 } }
  lr:          { bits: 32, names: ["%lr"], dwarf: 65 }
  ctr:         { bits: 32, names: ["%ctr"], dwarf: 66 }
  pvr:         { bits: 32, names: ["%pvr"] }
  # From the top down, a field says: less, greater, equal, and overflowed or unordered.
  failed:      { bits: 1, names: ["%cr0so"] }
  cr0:         { bits: 4, names: ["%cr0"], parts: { lowest: [failed] } }
  cr1..cr7:    { bits: 4, names: ["%cr1..%cr7"] }
  cr:
    bits: 32
    names: ["%cr"]
    parts: { field0: [cr0], field1: [cr1], field2: [cr2], field3: [cr3], field4: [cr4], field5: [cr5], field6: [cr6], field7: [cr7] }
  # The bits of the exception register.
  ca, ov, so:  { bits: 1, names: ["%ca", "%ov", "%so"] }
  reserved:    { bits: 1, names: ["%reserved"] }
  reservation: { bits: 32, names: ["%reservation"] }

classes:
  GPR:     { registers: [r3..r11, r30..r14, r31, r0..r2, r12, r13] }
  Base:    { registers: [r3..r11, r30..r14, r31, nothing, r1, r2, r12, r13] }
  Updated: { registers: [r3..r11, r30..r14, r31, r1, r2, r12, r13] }
  CR:      { registers: [cr0, cr1, cr5..cr7, cr2..cr4] }

banks:
  Integer:    { classes: [GPR, Base] }
  Conditions: { classes: [CR] }

operands:
  simm16:  { bits: 16, signed: true, relocations: [R_PPC_ADDR16_LO, R_PPC_TPREL16_LO] }
  upper16: { bits: 16, signed: true, wraps: true, relocations: [R_PPC_ADDR16_HA, R_PPC_ADDR16_HI, R_PPC_TPREL16_HA] }
  uimm16:  { bits: 16, relocations: [R_PPC_ADDR16_LO] }
  uimm5:   { bits: 5 }
  uimm8:   { bits: 8 }
  hint:    { bits: 2, default: 0 }
  near:    { bits: 16, signed: true, align: 4, relative: true, relocations: [R_PPC_REL14] }
  far:     { bits: 26, signed: true, align: 4, relative: true, relocations: [R_PPC_REL24] }

functions:
  signed(a, b):   "concat(a <s b, a >s b, a == b, so)"
  unsigned(a, b): "concat(a <u b, a >u b, a == b, so)"
  # Bits are numbered from the top. The mask wraps around if it ends before it begins.
  mask(first, last): "(-1 >>u first ^ 0x7fff_ffff >>u last) ^ (first >u last ? -1 : 0)"
  carry(a, b, c): "(zext(a, i64) + zext(b, i64) + zext(c, i64))[32]"
  bit(n): "(cr << n)[31]"
  withBit(n, value): "cr & ~(0x8000_0000 >>u n) | zext(value) << (31 - n)"
  fields(m): "concat(sext(m[7], i4), sext(m[6], i4), sext(m[5], i4), sext(m[4], i4), sext(m[3], i4), sext(m[2], i4), sext(m[1], i4), sext(m[0], i4))"
  # Whether a general branch is taken: `bo` says what to ask of the counter, and of the bit `bi`.
  passes(bo, bi): "(bo[2] || (ctr != 1) != bo[1]) && (bo[4] || bit(bi) == bo[3])"

formats:
  Add:
    operands: { rd: out GPR, ra: GPR, imm: simm16 }
    syntax: "{mnemonic} {rd}, {ra}, {imm}"
    encoding: "major:6 rd ra imm"
    itinerary: alu
  Logic:
    operands: { ra: out GPR, rs: GPR, imm: uimm16 }
    syntax: "{mnemonic} {ra}, {rs}, {imm}"
    encoding: "major:6 rs ra imm"
    itinerary: alu
  Compare:
    operands: { cf: out CR, ra: GPR, rb: GPR }
    syntax: "{mnemonic} {cf}, {ra}, {rb}"
    encoding: "011111 cf 00 ra rb minor:10 0"
    itinerary: alu
  CompareWith: { syntax: "{mnemonic} {cf}, {ra}, {imm}", encoding: "major:6 cf 00 ra imm", itinerary: alu }
  Bits:
    operands: { d: uimm5, a: uimm5, b: uimm5 }
    syntax: "{mnemonic} {d}, {a}, {b}"
    encoding: "010011 d a b minor:10 0"
    itinerary: system
  From:    { operands: { rd: out GPR }, syntax: "{mnemonic} {rd}", encoding: "011111 rd special:5 00000 minor:10 0", minor: 339, itinerary: system }
  To:      { operands: { rs: GPR },     syntax: "{mnemonic} {rs}", encoding: "011111 rs special:5 00000 minor:10 0", minor: 467, itinerary: system }
  Indexed: { syntax: "{mnemonic} {rd}, {ra}, {rb}", encoding: "011111 rd ra rb minor:10 record:1", record: 0 }
  Cache:   { operands: { ra: Base, rb: GPR }, syntax: "{mnemonic} {ra}, {rb}", encoding: "011111 00000 ra rb minor:10 0", itinerary: store }
  Plain:   { syntax: "{mnemonic}", itinerary: branch }
  Jump:    { operands: { target: far }, syntax: "{mnemonic} {target}", encoding: "010010 target[25:2] 0 links:1", itinerary: branch }
  General:
    { operands: { bo: uimm5, bi: uimm5, target: near }, syntax: "{mnemonic} {bo}, {bi}, {target}", encoding: "010000 bo bi target[15:2] 0 links:1", itinerary: branch }
  GeneralTo:
    { operands: { bo: uimm5, bi: uimm5, bh: hint }, syntax: "{mnemonic} {bo}, {bi}, {bh}", encoding: "010011 bo bi 000 bh minor:10 links:1", itinerary: branch }
  Counted: { operands: { target: near }, syntax: "{mnemonic} {target}", encoding: "010000 bo:5 00000 target[15:2] 00", itinerary: branch }
  Shifted: { operands: { ra: out GPR, rs: GPR, n: uimm5 }, itinerary: alu }
  # The compiler's own: a comparison whose result passes through the carry.
  Carried: { operands: { rd: out GPR, a: GPR, b: GPR }, itinerary: alu }

instructions:
  addi:   { format: Add, major: 14, operands: { rd: out GPR, ra: Base, imm: simm16 },  does: "rd = ra + imm" }
  addis:  { format: Add, major: 15, operands: { rd: out GPR, ra: Base, imm: upper16 }, does: "rd = ra + (imm << 16)" }
  addic:  { format: Add, major: 12, does: "rd = ra + imm; ca = ra + imm <u ra" }
  addic.: { format: Add, major: 13, does: "rd = ra + imm; ca = ra + imm <u ra; cr0 = signed(ra + imm, 0)" }
  subfic: { format: Add, major: 8,  does: "rd = imm - ra; ca = ra <=u imm" }
  mulli:  { format: Add, major: 7,  does: "rd = ra * imm", itinerary: multiply }

  ori:    { format: Logic, major: 24, does: "ra = rs | imm" }
  oris:   { format: Logic, major: 25, does: "ra = rs | imm << 16" }
  xori:   { format: Logic, major: 26, does: "ra = rs ^ imm" }
  xoris:  { format: Logic, major: 27, does: "ra = rs ^ imm << 16" }
  andi.:  { format: Logic, major: 28, does: "ra = rs & imm; cr0 = signed(rs & imm, 0)" }
  andis.: { format: Logic, major: 29, does: "ra = rs & imm << 16; cr0 = signed(rs & imm << 16, 0)" }

  slwi:   { format: Shifted, does: "ra = rs << n",     expand: "ra = rlwinm(rs, n, 0, 31 - n)" }
  srwi:   { format: Shifted, does: "ra = rs >>u n",    expand: "ra = rlwinm(rs, -n & 31, n, 31)" }
  rotlwi: { format: Shifted, does: "ra = rotl(rs, n)", expand: "ra = rlwinm(rs, n, 0, 31)" }

  cmpw:   { format: Compare, minor: 0,  does: "cf = signed(ra, rb)" }
  cmplw:  { format: Compare, minor: 32, does: "cf = unsigned(ra, rb)" }
  cmpwi:  { format: CompareWith, major: 11, operands: { cf: out CR, ra: GPR, imm: simm16 }, does: "cf = signed(ra, imm)" }
  cmplwi: { format: CompareWith, major: 10, operands: { cf: out CR, ra: GPR, imm: uimm16 }, does: "cf = unsigned(ra, imm)" }

  below.mask: { format: Carried, does: "rd = sext(a <u b)", expand: "rd = subfc(b, a); rd = subfe(rd, rd)" }
  below.plus:
    { format: Carried, operands: { rd: out early GPR, a: GPR, b: GPR, x: GPR }, does: "rd = x + zext(a <=u b)", expand: "rd = subfc(a, b); rd = addze(x)" }
  nonzero:
    { format: Carried, operands: { rd: out early GPR, a: GPR }, does: "rd = zext(a != 0)", expand: "rd = addic(a, -1); rd = subfe(rd, a)" }

  crand:  { format: Bits, minor: 257, does: "cr = withBit(d, bit(a) && bit(b))" }
  crandc: { format: Bits, minor: 129, does: "cr = withBit(d, bit(a) && !bit(b))" }
  crnand: { format: Bits, minor: 225, does: "cr = withBit(d, !(bit(a) && bit(b)))" }
  cror:   { format: Bits, minor: 449, does: "cr = withBit(d, bit(a) || bit(b))" }
  crorc:  { format: Bits, minor: 417, does: "cr = withBit(d, bit(a) || !bit(b))" }
  crnor:  { format: Bits, minor: 33,  does: "cr = withBit(d, !(bit(a) || bit(b)))" }
  crxor:  { format: Bits, minor: 193, does: "cr = withBit(d, bit(a) != bit(b))" }
  creqv:  { format: Bits, minor: 289, does: "cr = withBit(d, bit(a) == bit(b))" }
  mcrf:
    { operands: { cf: out CR, from: CR }, syntax: "mcrf {cf}, {from}", encoding: "010011 cf 00 from 00 00000 0000000000 0", itinerary: system, does: "cf = from" }
  # A variadic callee saves its float registers only if this bit is set.
  floats.absent:  { itinerary: system, expand: "crxor(6, 6, 6)" }
  floats.present: { itinerary: system, expand: "creqv(6, 6, 6)" }

  mfcr:  { format: From, special: 0, minor: 19, does: "rd = cr" }
  mflr:  { format: From, special: 8, does: "rd = lr" }
  mfctr: { format: From, special: 9, does: "rd = ctr" }
  mfxer: { format: From, special: 1, does: "rd = zext(concat(so, ov, ca)) << 29" }
  mfpvr: { format: From, encoding: "011111 rd 11111 01000 0101010011 0", does: "rd = pvr" }
  mtlr:  { format: To,   special: 8, does: "lr = rs" }
  mtctr: { format: To,   special: 9, does: "ctr = rs" }
  mtxer: { format: To,   special: 1, does: "so = rs[31]; ov = rs[30]; ca = rs[29]" }
  mtcr:  { format: To, encoding: "011111 rs 0 11111111 0 0010010000 0", does: "cr = rs" }
  mtcrf:
    { operands: { which: uimm8, rs: GPR }, syntax: "mtcrf {which}, {rs}", encoding: "011111 rs 0 which 0 0010010000 0", itinerary: system,
      does: "cr = rs & fields(which) | cr & ~fields(which)" }

  b:     { format: Jump, links: 0, does: "pc = target" }
  bl:    { format: Jump, links: 1, does: "lr = next; pc = target" }
  blr:   { format: Plain, encoding: "010011 10100 00000 00000 0000010000 0", does: "pc = lr & ~3" }
  blrl:  { format: Plain, encoding: "010011 10100 00000 00000 0000010000 1", does: "lr = next; pc = lr & ~3" }
  bctr:  { format: Plain, encoding: "010011 10100 00000 00000 1000010000 0", does: "pc = ctr & ~3" }
  bctrl: { format: Plain, encoding: "010011 10100 00000 00000 1000010000 1", does: "lr = next; pc = ctr & ~3" }
  bdnz:  { format: Counted, bo: 16, does: "ctr = ctr - 1; if ctr != 1 { pc = target }" }
  bdz:   { format: Counted, bo: 18, does: "ctr = ctr - 1; if ctr == 1 { pc = target }" }
  bc:    { format: General, links: 0, does: "if !bo[2] { ctr = ctr - 1 }; if passes(bo, bi) { pc = target }" }
  bcl:   { format: General, links: 1, does: "if !bo[2] { ctr = ctr - 1 }; lr = next; if passes(bo, bi) { pc = target }" }
  bclr:  { format: GeneralTo, minor: 16,  links: 0, does: "if !bo[2] { ctr = ctr - 1 }; if passes(bo, bi) { pc = lr & ~3 }" }
  bcctr: { format: GeneralTo, minor: 528, links: 0, does: "if !bo[2] { trap() } else { if passes(bo, bi) { pc = ctr & ~3 } }" }
  jump.to: { operands: { address: GPR }, itinerary: branch, does: "pc = address & ~3",            expand: "mtctr(address); bctr()" }
  call.to: { operands: { address: GPR }, itinerary: branch, does: "lr = next; pc = address & ~3", expand: "mtctr(address); bctrl()" }

  lhbrx:  { format: Indexed, minor: 790, itinerary: load,  operands: { rd: out GPR, ra: Base, rb: GPR }, does: "rd = zext(bswap(mem16[ra + rb]))" }
  lwbrx:  { format: Indexed, minor: 534, itinerary: load,  operands: { rd: out GPR, ra: Base, rb: GPR }, does: "rd = bswap(mem32[ra + rb])" }
  sthbrx: { format: Indexed, minor: 918, itinerary: store, operands: { rd: GPR, ra: Base, rb: GPR },     does: "mem16[ra + rb] = bswap(rd[15:0])" }
  stwbrx: { format: Indexed, minor: 662, itinerary: store, operands: { rd: GPR, ra: Base, rb: GPR },     does: "mem32[ra + rb] = bswap(rd)" }

  lwarx:
    { format: Indexed, minor: 20, itinerary: load, atomic: relaxed, operands: { rd: out GPR, ra: Base, rb: GPR },
      does: "rd = mem32[ra + rb]; reserved = 1; reservation = ra + rb" }
  # The same, with a hint that a lock is being taken.
  lwarx.lock:
    { format: Indexed, minor: 20, record: 1, syntax: "lwarx {rd}, {ra}, {rb}, 1", itinerary: load, atomic: relaxed,
      operands: { rd: out GPR, ra: Base, rb: GPR }, does: "rd = mem32[ra + rb]; reserved = 1; reservation = ra + rb" }
  stwcx.:
    { format: Indexed, minor: 150, record: 1, itinerary: store, atomic: relaxed, operands: { rd: GPR, ra: Base, rb: GPR },
      does: "let held = reserved && reservation == ra + rb; if held { mem32[ra + rb] = rd }; cr0 = zext(concat(held, so)); reserved = 0" }
  # One pseudo-instruction, so that no spill can come between the load and the store.
  cas:
    operands: { rd: out early GPR, address: GPR, expected: GPR, value: GPR }
    atomic: sequential
    does: "let old = mem32[address]; rd = old; if old == expected { mem32[address] = value }"
    expand: |
      sync()
      retry:
      rd = lwarx(nothing, address)
      cr0 = cmpw(rd, expected)
      bne(cr0, done)
      stwcx.(value, nothing, address)
      bne(cr0, retry)
      done:
      sync()

  sync:   { format: Plain, itinerary: system, encoding: "011111 00000 00000 00000 1001010110 0", does: "fence()" }
  lwsync: { format: Plain, itinerary: system, encoding: "011111 00001 00000 00000 1001010110 0", does: "" }
  eieio:  { format: Plain, itinerary: system, encoding: "011111 00000 00000 00000 1101010110 0", does: "" }
  isync:  { format: Plain, itinerary: system, encoding: "010011 00000 00000 00000 0010010110 0", does: "" }
  sc:     { format: Plain, itinerary: system, encoding: "010001 00000 00000 00000 0000000001 0", does: "syscall()" }
  trap:   { format: Plain, itinerary: system, encoding: "011111 11111 00000 00000 0000000100 0", does: "trap()" }
  dcbt:   { format: Cache, minor: 278, does: "" }
  dcbtst: { format: Cache, minor: 246, does: "" }
  dcbst:  { format: Cache, minor: 54 }
  dcbf:   { format: Cache, minor: 86 }
  dcbz:   { format: Cache, minor: 1014 }
  icbi:   { format: Cache, minor: 982 }

---
# Each of these has a form with a dot, which also compares its result with zero.
each:
  - { dot: "", record: 0, also: "" }
  - { dot: ".", record: 1, also: "; cr0 = signed(r, 0)" }

formats:
  Three$dot:
    operands: { rd: out GPR, ra: GPR, rb: GPR }
    syntax: "{mnemonic} {rd}, {ra}, {rb}"
    encoding: "011111 rd ra rb minor:10 $record"
    itinerary: alu
  Two$dot:     { operands: { rd: out GPR, ra: GPR }, syntax: "{mnemonic} {rd}, {ra}", encoding: "011111 rd ra 00000 minor:10 $record", itinerary: alu }
  Bitwise$dot: { format: Three$dot, encoding: "011111 ra rd rb minor:10 $record" }
  Unary$dot:   { format: Two$dot,   encoding: "011111 ra rd 00000 minor:10 $record" }
  Rotate$dot:
    operands: { rd: out GPR, ra: GPR, n: uimm5, first: uimm5, last: uimm5 }
    syntax: "{mnemonic} {rd}, {ra}, {n}, {first}, {last}"
    encoding: "major:6 ra rd n first last $record"
    itinerary: alu

instructions:
  add$dot:    { format: Three$dot, minor: 266, does: "let r = ra + rb; rd = r$also" }
  subf$dot:   { format: Three$dot, minor: 40,  does: "let r = rb - ra; rd = r$also" }
  neg$dot:    { format: Two$dot,   minor: 104, does: "let r = -ra; rd = r$also" }
  addc$dot:   { format: Three$dot, minor: 10,  does: "let r = ra + rb; rd = r; ca = r <u ra$also" }
  subfc$dot:  { format: Three$dot, minor: 8,   does: "let r = rb - ra; rd = r; ca = ra <=u rb$also" }
  adde$dot:   { format: Three$dot, minor: 138, does: "let r = ra + rb + zext(ca); rd = r; ca = carry(ra, rb, ca)$also" }
  subfe$dot:  { format: Three$dot, minor: 136, does: "let r = ~ra + rb + zext(ca); rd = r; ca = carry(~ra, rb, ca)$also" }
  addze$dot:  { format: Two$dot,   minor: 202, does: "let r = ra + zext(ca); rd = r; ca = ca && ra == -1$also" }
  addme$dot:  { format: Two$dot,   minor: 234, does: "let r = ra - 1 + zext(ca); rd = r; ca = ca || ra != 0$also" }
  subfze$dot: { format: Two$dot,   minor: 200, does: "let r = ~ra + zext(ca); rd = r; ca = ca && ra == 0$also" }
  subfme$dot: { format: Two$dot,   minor: 232, does: "let r = ~ra - 1 + zext(ca); rd = r; ca = ca || ra != -1$also" }
  mullw$dot:  { format: Three$dot, minor: 235, itinerary: multiply, does: "let r = ra * rb; rd = r$also" }
  mulhw$dot:  { format: Three$dot, minor: 75,  itinerary: multiply, does: "let r = mulhs(ra, rb); rd = r$also" }
  mulhwu$dot: { format: Three$dot, minor: 11,  itinerary: multiply, does: "let r = mulhu(ra, rb); rd = r$also" }
  # The architecture leaves division by zero open; this is what QEMU does.
  divw$dot:   { format: Three$dot, minor: 491, itinerary: divide, does: "let r = rb == 0 ? ra : ra /s rb; rd = r$also" }
  divwu$dot:  { format: Three$dot, minor: 459, itinerary: divide, does: "let r = rb == 0 ? ra : ra /u rb; rd = r$also" }

  or$dot:     { format: Bitwise$dot, minor: 444, does: "let r = ra | rb; rd = r$also" }
  and$dot:    { format: Bitwise$dot, minor: 28,  does: "let r = ra & rb; rd = r$also" }
  xor$dot:    { format: Bitwise$dot, minor: 316, does: "let r = ra ^ rb; rd = r$also" }
  nor$dot:    { format: Bitwise$dot, minor: 124, does: "let r = ~(ra | rb); rd = r$also" }
  nand$dot:   { format: Bitwise$dot, minor: 476, does: "let r = ~(ra & rb); rd = r$also" }
  eqv$dot:    { format: Bitwise$dot, minor: 284, does: "let r = ~(ra ^ rb); rd = r$also" }
  andc$dot:   { format: Bitwise$dot, minor: 60,  does: "let r = ra & ~rb; rd = r$also" }
  orc$dot:    { format: Bitwise$dot, minor: 412, does: "let r = ra | ~rb; rd = r$also" }
  slw$dot:    { format: Bitwise$dot, minor: 24,  does: "let r = ra << rb[5:0]; rd = r$also" }
  srw$dot:    { format: Bitwise$dot, minor: 536, does: "let r = ra >>u rb[5:0]; rd = r$also" }
  sraw$dot:   { format: Bitwise$dot, minor: 792, does: "let r = ra >>s rb[5:0]; rd = r; ca = ra <s 0 && ra & ~(-1 << rb[5:0]) != 0$also" }
  srawi$dot:
    { format: Bitwise$dot, minor: 824, operands: { rd: out GPR, ra: GPR, rb: uimm5 },
      does: "let r = ra >>s rb; rd = r; ca = ra <s 0 && ra & ~(-1 << rb) != 0$also" }
  cntlzw$dot: { format: Unary$dot, minor: 26,  does: "let r = clz(ra); rd = r$also" }
  extsb$dot:  { format: Unary$dot, minor: 954, does: "let r = sext(ra[7:0], i32); rd = r$also" }
  extsh$dot:  { format: Unary$dot, minor: 922, does: "let r = sext(ra[15:0], i32); rd = r$also" }

  rlwinm$dot: { format: Rotate$dot, major: 21, does: "let r = rotl(ra, n) & mask(first, last); rd = r$also" }
  rlwnm$dot:
    { format: Rotate$dot, major: 23, operands: { rd: out GPR, ra: GPR, n: GPR, first: uimm5, last: uimm5 },
      does: "let r = rotl(ra, n) & mask(first, last); rd = r$also" }
  rlwimi$dot:
    { format: Rotate$dot, major: 20, operands: { rd: inout GPR, ra: GPR, n: uimm5, first: uimm5, last: uimm5 },
      does: "let m = mask(first, last); let r = rotl(ra, n) & m | rd & ~m; rd = r$also" }

---
# Branches and returns on one bit of a condition field.
each:
  - { c: lt, bo: 12, n: 0, test: "cf[3]" }
  - { c: ge, bo: 4,  n: 0, test: "!cf[3]" }
  - { c: gt, bo: 12, n: 1, test: "cf[2]" }
  - { c: le, bo: 4,  n: 1, test: "!cf[2]" }
  - { c: eq, bo: 12, n: 2, test: "cf[1]" }
  - { c: ne, bo: 4,  n: 2, test: "!cf[1]" }
  - { c: un, bo: 12, n: 3, test: "cf[0]" }
  - { c: nu, bo: 4,  n: 3, test: "!cf[0]" }

instructions:
  b$c:
    { operands: { cf: CR, target: near }, syntax: "{mnemonic} {cf}, {target}", encoding: "010000 bo:5 cf n:2 target[15:2] 00",
      bo: $bo, n: $n, itinerary: branch, does: "if $test { pc = target }" }
  b${c}lr:
    { operands: { cf: CR }, syntax: "{mnemonic} {cf}", encoding: "010011 bo:5 cf n:2 00000 0000010000 0",
      bo: $bo, n: $n, itinerary: branch, does: "if $test { pc = lr & ~3 }" }

aliases:
  - { syntax: "b$c {target}", means: "b$c(cr0, target)", print: false }
  - { syntax: "b${c}lr",      means: "b${c}lr(cr0)",     print: false }
