# yaml-language-server: $schema=../schema.json
# The integer instructions.

registers:
  r0..r31:
    bits: 32
    names: [$zero, $1..$27, $gp, $sp, $fp, $ra]
    aliases:
      { zero: r0, at: r1, t9: r25, k0: r26, k1: r27, gp: r28, sp: r29, fp: r30, ra: r31,
        $0: r0, $at: r1, $v0: r2, $v1: r3, $a0: r4, $a1: r5, $a2: r6, $a3: r7,
        $t0: r8, $t1: r9, $t2: r10, $t3: r11, $t4: r12, $t5: r13, $t6: r14, $t7: r15,
        $s0: r16, $s1: r17, $s2: r18, $s3: r19, $s4: r20, $s5: r21, $s6: r22, $s7: r23,
        $t8: r24, $t9: r25, $k0: r26, $k1: r27, $28: r28, $29: r29, $30: r30, $s8: r30, $31: r31 }
    constant: { r0: 0 }
    dwarf: 0
  hi, lo:      { bits: 32, names: [$hi, $lo], dwarf: 64 }
  userLocal:   { bits: 32, names: [$ulr] }
  linked:      { bits: 1,  names: [$llbit] }
  linkAddress: { bits: 32, names: [$lladdr] }

classes:
  GPR: { registers: [r2..r15, r24, r25, r16..r23, r30, r0, r1, r26..r29, r31] }

banks:
  Integer: { classes: [GPR] }

operands:
  simm16:  { bits: 16, signed: true, relocations: [R_MIPS_LO16, R_MIPS_TLS_TPREL_LO16] }
  uimm16:  { bits: 16 }
  upper16: { bits: 16, relocations: [R_MIPS_HI16, R_MIPS_TLS_TPREL_HI16] }
  uimm5:   { bits: 5 }
  width:   { bits: 6, min: 1, max: 32 }
  stype:   { bits: 5, default: 0 }
  code10:  { bits: 10, default: 0 }
  code20:  { bits: 20, default: 0 }
  near:    { bits: 18, signed: true, align: 4, relative: true, from: next, relocations: [R_MIPS_PC16] }
  far:     { bits: 28, align: 4, region: true, relocations: [R_MIPS_26] }

functions:
  ones(count): "~(-1 << count)"
  product(a, b): "concat(mulhs(a, b), a * b)"
  unsignedProduct(a, b): "concat(mulhu(a, b), a * b)"
  overflows(a, b, sum): "(a ^ sum) & (b ^ sum) <s 0"

formats:
  R:
    operands: { rd: out GPR, rs: GPR, rt: GPR }
    syntax: "{mnemonic} {rd}, {rs}, {rt}"
    encoding: "major:6 rs rt rd minor:5 funct:6"
    major: 0
    minor: 0
    itinerary: alu
  ShiftBy:  { format: R, operands: { rd: out GPR, rt: GPR, rs: GPR }, syntax: "{mnemonic} {rd}, {rt}, {rs}" }
  Move:     { format: R, operands: { rd: inout GPR, rs: GPR, rt: GPR } }
  Shift:
    operands: { rd: out GPR, rt: GPR, amount: uimm5 }
    syntax: "{mnemonic} {rd}, {rt}, {amount}"
    encoding: "000000 rotates:5 rt rd amount funct:6"
    rotates: 0
    itinerary: alu
  Shuffle:  { operands: { rd: out GPR, rt: GPR }, syntax: "{mnemonic} {rd}, {rt}", encoding: "011111 00000 rt rd minor:5 100000", itinerary: alu }
  I:
    operands: { rt: out GPR, rs: GPR, imm: simm16 }
    syntax: "{mnemonic} {rt}, {rs}, {imm}"
    encoding: "major:6 rs rt imm"
    itinerary: alu
  Logic:    { format: I, operands: { rt: out GPR, rs: GPR, imm: uimm16 } }
  Load:
    operands: { rt: out GPR, base: GPR, offset: simm16 }
    syntax: "{mnemonic} {rt}, {offset}({base})"
    encoding: "major:6 base rt offset"
    itinerary: load
  Merge:    { format: Load, operands: { rt: inout GPR, base: GPR, offset: simm16 } }
  Store:    { format: Load, operands: { rt: GPR, base: GPR, offset: simm16 }, itinerary: store }
  Wide:
    operands: { rs: GPR, rt: GPR }
    syntax: "{mnemonic} {rs}, {rt}"
    encoding: "major:6 rs rt 0000000000 funct:6"
    major: 0
    itinerary: multiply
  Divide:   { format: Wide, syntax: "{mnemonic} $zero, {rs}, {rt}", itinerary: divide }
  From:     { operands: { rd: out GPR }, syntax: "{mnemonic} {rd}", encoding: "000000 0000000000 rd 00000 funct:6", itinerary: alu }
  To:       { operands: { rs: GPR }, syntax: "{mnemonic} {rs}", encoding: "000000 rs 000000000000000 funct:6", itinerary: alu }
  Delayed:  { delaySlot: true, itinerary: branch }
  Branch:
    { format: Delayed, operands: { rs: GPR, rt: GPR, target: near }, syntax: "{mnemonic} {rs}, {rt}, {target}", encoding: "major:6 rs rt target[17:2]" }
  OnZero:
    { format: Delayed, operands: { rs: GPR, target: near }, syntax: "{mnemonic} {rs}, {target}", encoding: "major:6 rs minor:5 target[17:2]", minor: 0 }
  Always:   { format: Delayed, operands: { target: near }, syntax: "{mnemonic} {target}" }
  Jump:     { format: Delayed, operands: { target: far }, syntax: "{mnemonic} {target}", encoding: "major:6 target[27:2]" }
  Trap:     { operands: { rs: GPR, rt: GPR, code: code10 }, syntax: "{mnemonic} {rs}, {rt}, {code}", encoding: "000000 rs rt code funct:6", itinerary: system }
  # The compiler's own: an operation whose result passes through HI or LO.
  Through:  { operands: { rd: out GPR, rs: GPR, rt: GPR } }

instructions:
  addu:  { format: R, funct: 0x21, does: "rd = rs + rt" }
  subu:  { format: R, funct: 0x23, does: "rd = rs - rt" }
  and:   { format: R, funct: 0x24, does: "rd = rs & rt" }
  or:    { format: R, funct: 0x25, does: "rd = rs | rt" }
  xor:   { format: R, funct: 0x26, does: "rd = rs ^ rt" }
  nor:   { format: R, funct: 0x27, does: "rd = ~(rs | rt)" }
  slt:   { format: R, funct: 0x2a, does: "rd = zext(rs <s rt)" }
  sltu:  { format: R, funct: 0x2b, does: "rd = zext(rs <u rt)" }
  add:   { format: R, funct: 0x20, does: "if overflows(rs, rt, rs + rt) { trap() } else { rd = rs + rt }" }
  sub:   { format: R, funct: 0x22, does: "if overflows(rs, ~rt, rs - rt) { trap() } else { rd = rs - rt }" }
  movz:  { format: Move, funct: 0x0a, does: "rd = rt == 0 ? rs : rd" }
  movn:  { format: Move, funct: 0x0b, does: "rd = rt != 0 ? rs : rd" }

  addiu: { format: I,     major: 0x09, does: "rt = rs + imm" }
  slti:  { format: I,     major: 0x0a, does: "rt = zext(rs <s imm)" }
  sltiu: { format: I,     major: 0x0b, does: "rt = zext(rs <u imm)" }
  addi:  { format: I,     major: 0x08, does: "if overflows(rs, imm, rs + imm) { trap() } else { rt = rs + imm }" }
  andi:  { format: Logic, major: 0x0c, does: "rt = rs & imm" }
  ori:   { format: Logic, major: 0x0d, does: "rt = rs | imm" }
  xori:  { format: Logic, major: 0x0e, does: "rt = rs ^ imm" }
  lui:   { operands: { rt: out GPR, imm: upper16 }, syntax: "lui {rt}, {imm}", encoding: "001111 00000 rt imm", itinerary: alu, does: "rt = imm << 16" }

  sll:   { format: Shift,   funct: 0x00, does: "rd = rt << amount" }
  srl:   { format: Shift,   funct: 0x02, does: "rd = rt >>u amount" }
  sra:   { format: Shift,   funct: 0x03, does: "rd = rt >>s amount" }
  rotr:  { format: Shift,   funct: 0x02, rotates: 1, does: "rd = rotr(rt, amount)" }
  sllv:  { format: ShiftBy, funct: 0x04, does: "rd = rt << rs[4:0]" }
  srlv:  { format: ShiftBy, funct: 0x06, does: "rd = rt >>u rs[4:0]" }
  srav:  { format: ShiftBy, funct: 0x07, does: "rd = rt >>s rs[4:0]" }
  rotrv: { format: ShiftBy, funct: 0x06, minor: 1, does: "rd = rotr(rt, rs)" }

  seb:   { format: Shuffle, minor: 0x10, does: "rd = sext(rt[7:0])" }
  seh:   { format: Shuffle, minor: 0x18, does: "rd = sext(rt[15:0])" }
  wsbh:  { format: Shuffle, minor: 0x02, does: "rd = concat(bswap(rt[31:16]), bswap(rt[15:0]))" }

  # The encoding names the result twice.
  clz.fields:
    { format: R, major: 0x1c, funct: 0x20, operands: { rd: out GPR, rs: GPR, rt: GPR }, does: "rd = clz(rs)" }
  clo.fields:
    { format: R, major: 0x1c, funct: 0x21, operands: { rd: out GPR, rs: GPR, rt: GPR }, does: "rd = clz(~rs)" }
  clz: { operands: { rd: out GPR, rs: GPR }, itinerary: alu, does: "rd = clz(rs)",  expand: "rd = clz.fields(rs, rd)" }
  clo: { operands: { rd: out GPR, rs: GPR }, itinerary: alu, does: "rd = clz(~rs)", expand: "rd = clo.fields(rs, rd)" }

  # Assembly gives the size of a bit field, and the encoding its last bit.
  ext.fields:
    operands: { rt: out GPR, rs: GPR, first: uimm5, last: uimm5 }
    syntax: "{mnemonic} {rt}, {rs}, {first}, {last}"
    encoding: "011111 rs rt last first 000000"
    itinerary: alu
    does: "if first + last >u 31 { trap() } else { rt = rs >>u first & ones(last + 1) }"
  ins.fields:
    operands: { rt: inout GPR, rs: GPR, first: uimm5, last: uimm5 }
    syntax: "{mnemonic} {rt}, {rs}, {first}, {last}"
    encoding: "011111 rs rt last first 000100"
    itinerary: alu
    does: "let field = ones(last + 1) & ~ones(first); if first >u last { trap() } else { rt = rt & ~field | rs << first & field }"
  ext:
    operands: { rt: out GPR, rs: GPR, first: uimm5, size: width }
    itinerary: alu
    does: "if first + size >u 32 { trap() } else { rt = rs >>u first & ones(size) }"
    expand: "rt = ext.fields(rs, first, size - 1)"

  mul:   { format: R, major: 0x1c, funct: 0x02, itinerary: multiply, spoils: [hi, lo], does: "rd = rs * rt" }
  mult:  { format: Wide, funct: 0x18, does: "hi = mulhs(rs, rt); lo = rs * rt" }
  multu: { format: Wide, funct: 0x19, does: "hi = mulhu(rs, rt); lo = rs * rt" }
  madd:  { format: Wide, major: 0x1c, funct: 0x00, does: "let all = concat(hi, lo) + product(rs, rt); hi = high(all); lo = low(all)" }
  maddu: { format: Wide, major: 0x1c, funct: 0x01, does: "let all = concat(hi, lo) + unsignedProduct(rs, rt); hi = high(all); lo = low(all)" }
  msub:  { format: Wide, major: 0x1c, funct: 0x04, does: "let all = concat(hi, lo) - product(rs, rt); hi = high(all); lo = low(all)" }
  msubu: { format: Wide, major: 0x1c, funct: 0x05, does: "let all = concat(hi, lo) - unsignedProduct(rs, rt); hi = high(all); lo = low(all)" }
  # The architecture leaves division by zero open; this is what QEMU does.
  div:   { format: Divide, funct: 0x1a, does: "lo = rt == 0 ? rs : rs /s rt; hi = rt == 0 ? 0 : rs %s rt" }
  divu:  { format: Divide, funct: 0x1b, does: "lo = rt == 0 ? rs : rs /u rt; hi = rt == 0 ? 0 : rs %u rt" }
  mfhi:  { format: From, funct: 0x10, does: "rd = hi" }
  mflo:  { format: From, funct: 0x12, does: "rd = lo" }
  mthi:  { format: To,   funct: 0x11, does: "hi = rs" }
  mtlo:  { format: To,   funct: 0x13, does: "lo = rs" }

  mult.hi:  { format: Through, itinerary: multiply, does: "rd = mulhs(rs, rt)",           expand: "mult(rs, rt); rd = mfhi()" }
  multu.hi: { format: Through, itinerary: multiply, does: "rd = mulhu(rs, rt)",           expand: "multu(rs, rt); rd = mfhi()" }
  div.lo:   { format: Through, itinerary: divide,   does: "rd = rt == 0 ? rs : rs /s rt", expand: "div(rs, rt); rd = mflo()" }
  divu.lo:  { format: Through, itinerary: divide,   does: "rd = rt == 0 ? rs : rs /u rt", expand: "divu(rs, rt); rd = mflo()" }
  div.hi:   { format: Through, itinerary: divide,   does: "rd = rt == 0 ? 0 : rs %s rt",  expand: "div(rs, rt); rd = mfhi()" }
  divu.hi:  { format: Through, itinerary: divide,   does: "rd = rt == 0 ? 0 : rs %u rt",  expand: "divu(rs, rt); rd = mfhi()" }

  lb:  { format: Load,  major: 0x20, does: "rt = sext(mem8[base + offset])" }
  lh:  { format: Load,  major: 0x21, does: "rt = sext(mem16[base + offset])" }
  lw:  { format: Load,  major: 0x23, does: "rt = mem32[base + offset]" }
  lbu: { format: Load,  major: 0x24, does: "rt = zext(mem8[base + offset])" }
  lhu: { format: Load,  major: 0x25, does: "rt = zext(mem16[base + offset])" }
  sb:  { format: Store, major: 0x28, does: "mem8[base + offset] = rt[7:0]" }
  sh:  { format: Store, major: 0x29, does: "mem16[base + offset] = rt[15:0]" }
  sw:  { format: Store, major: 0x2b, does: "mem32[base + offset] = rt" }

  # The parts of an unaligned word: from the address to the end of its aligned word, and from the start of that up to it.
  lwl: { format: Merge, major: 0x22, does: "let a = base + offset; let n = (a & 3) << 3; rt = mem32[a & ~3] << n | rt & ones(n)" }
  lwr: { format: Merge, major: 0x26, does: "let a = base + offset; let n = (~a & 3) << 3; rt = mem32[a & ~3] >>u n | rt & ~(-1 >>u n)" }
  swl: { format: Store, major: 0x2a, does: "let a = base + offset; let n = (a & 3) << 3; mem32[a & ~3] = rt >>u n | mem32[a & ~3] & ~(-1 >>u n)" }
  swr: { format: Store, major: 0x2e, does: "let a = base + offset; let n = (~a & 3) << 3; mem32[a & ~3] = rt << n | mem32[a & ~3] & ones(n)" }

  ll:  { format: Load, major: 0x30, atomic: relaxed, does: "rt = mem32[base + offset]; linked = 1; linkAddress = base + offset" }
  sc:
    format: Merge
    major: 0x38
    atomic: relaxed
    does: "let held = linked && linkAddress == base + offset; if held { mem32[base + offset] = rt }; rt = zext(held); linked = 0"
  sync: { operands: { kind: stype }, syntax: "sync {kind}", encoding: "000000 000000000000000 kind 001111", itinerary: system, does: "if kind == 0 { fence() }" }
  pref: { format: Store, operands: { hint: uimm5, base: GPR, offset: simm16 }, syntax: "pref {hint}, {offset}({base})", encoding: "110011 base hint offset", does: "" }
  # One pseudo-instruction, so that no spill can come between the load and the store.
  cas:
    operands: { rd: out early GPR, t: temp GPR, address: GPR, expected: GPR, value: GPR }
    atomic: sequential
    does: "let old = mem32[address]; rd = old; if old == expected { mem32[address] = value }"
    expand: |
      sync()
      retry:
      rd = ll(address, 0)
      bne(rd, expected, done)
      t = or(value, zero)
      t = sc(t, address, 0)
      beqz(t, retry)
      zero = sll(zero, 0)
      done:
      sync()

  b:      { format: Always, encoding: "000100 00000 00000 target[17:2]", does: "pc = target" }
  bal:    { format: Always, encoding: "000001 00000 10001 target[17:2]", does: "ra = next; pc = target" }
  beqz:   { format: OnZero, major: 0x04, does: "if rs == 0 { pc = target }" }
  bnez:   { format: OnZero, major: 0x05, does: "if rs != 0 { pc = target }" }
  blez:   { format: OnZero, major: 0x06, does: "if rs <=s 0 { pc = target }" }
  bgtz:   { format: OnZero, major: 0x07, does: "if rs >s 0 { pc = target }" }
  bltz:   { format: OnZero, major: 0x01, does: "if rs <s 0 { pc = target }" }
  bgez:   { format: OnZero, major: 0x01, minor: 0x01, does: "if rs >=s 0 { pc = target }" }
  bltzal: { format: OnZero, major: 0x01, minor: 0x10, does: "ra = next; if rs <s 0 { pc = target }" }
  bgezal: { format: OnZero, major: 0x01, minor: 0x11, does: "ra = next; if rs >=s 0 { pc = target }" }
  beq:    { format: Branch, major: 0x04, does: "if rs == rt { pc = target }" }
  bne:    { format: Branch, major: 0x05, does: "if rs != rt { pc = target }" }
  j:      { format: Jump,   major: 0x02, does: "pc = target" }
  jal:    { format: Jump,   major: 0x03, does: "ra = next; pc = target" }
  jr:     { format: Delayed, operands: { rs: GPR }, syntax: "jr {rs}", encoding: "000000 rs 000000000000000 001000", does: "pc = rs" }
  jalr:
    { format: Delayed, operands: { rd: out early GPR, rs: GPR }, syntax: "jalr {rd}, {rs}", encoding: "000000 rs 00000 rd 00000 001001",
      does: "rd = next; pc = rs" }

  teq:     { format: Trap, funct: 0x34, does: "if rs == rt { breakpoint() }" }
  tne:     { format: Trap, funct: 0x36, does: "if rs != rt { breakpoint() }" }
  syscall: { operands: { code: code20 }, syntax: "syscall {code}", encoding: "000000 code 001100", itinerary: system, does: "syscall()" }
  break:
    { operands: { code: code10, more: code10 }, syntax: "break {code}, {more}", encoding: "000000 code more 001101", itinerary: system, does: "breakpoint()" }
  rdhwr:   { operands: { rt: out GPR }, syntax: "rdhwr {rt}, $29", encoding: "011111 00000 rt 11101 00000 111011", itinerary: system, does: "rt = userLocal" }
