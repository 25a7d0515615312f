# yaml-language-server: $schema=../schema.json
# A name ends in its width and its operands, the destination first: a register, memory, an immediate, or p for `@r+`.

functions:
  status(r, carry, overflow): "concat(overflow, r <s 0, r == 0, carry)"
  sumFlags(a, b, r):  "status(r, (a & b | (a | b) & ~r) <s 0, ((a ^ r) & (b ^ r)) <s 0)"
  diffFlags(a, b, r): "sumFlags(a, ~b, r)"
  andFlags(a, b, r):  "status(r, r != 0, 0[0])"
  xorFlags(a, b, r):  "status(r, r != 0, (a & b) <s 0)"
  statusWord(f, enabled): "zext(f[3], i16) << 8 | zext(enabled, i16) << 3 | zext(f[2:0], i16)"
---
each:
  - { size: 16, dot: "", byte: 0 }
  - { size: 8, dot: .b, byte: 1 }
formats:
  Two$size: { syntax: "{mnemonic} {s}, {d}", b: $byte }
  RR$size: { format: Two$size, encoding: "op:4 s 0 b:1 00 d",               itinerary: register }
  RI$size: { format: Two$size, encoding: "op:4 s.reg 0 b:1 s.mode d",       itinerary: constant }
  RM$size: { format: RI$size,                                               itinerary: load }
  RP$size: { format: Two$size, encoding: "op:4 s 0 b:1 11 d",               itinerary: load, syntax: "{mnemonic} @{s}+, {d}" }
  MR$size: { format: Two$size, encoding: "op:4 s 1 b:1 00 d.reg",           itinerary: store }
  MI$size: { format: Two$size, encoding: "op:4 s.reg 1 b:1 s.mode d.reg",   itinerary: memory }
  MP$size: { format: RP$size, encoding: "op:4 s 1 b:1 11 d.reg",            itinerary: memory }
  M$size:   { syntax: "{mnemonic} {d}", b: $byte, encoding: "000100 op:3 b:1 d.mode d.reg", operands: { d: Source }, itinerary: store }
  One$size: { syntax: "{mnemonic} {d}", b: $byte, encoding: "000100 op:3 b:1 00 d", itinerary: register }
instructions:
  mov${size}rr: { format: RR$size, mnemonic: mov$dot, op: 4, operands: { d: out GPR i$size, s: GPR i$size }, does: "d = s" }
  mov${size}ri: { format: RI$size, mnemonic: mov$dot, op: 4, operands: { d: out GPR i$size, s: Constant },   does: "d = s" }
  mov${size}rm: { format: RM$size, mnemonic: mov$dot, op: 4, operands: { d: out GPR i$size, s: Source },     does: "d = mem[s]" }
  mov${size}mr: { format: MR$size, mnemonic: mov$dot, op: 4, operands: { s: GPR i$size, d: Destination },    does: "mem[d] = s" }
  mov${size}mi: { format: MI$size, mnemonic: mov$dot, op: 4, operands: { s: Constant, d: Destination },      does: "mem$size[d] = s" }
  mov${size}mm: { format: MI$size, mnemonic: mov$dot, op: 4, operands: { s: Source, d: Destination },        does: "mem$size[d] = mem[s]" }
  mov${size}rp: { format: RP$size, mnemonic: mov$dot, op: 4, operands: { d: out GPR i$size, s: inout Stepped }, does: "s = s + size /u 8; d = mem[s]" }
  mov${size}mp: { format: MP$size, mnemonic: mov$dot, op: 4, operands: { s: inout Stepped, d: Destination }, does: "s = s + size /u 8; mem$size[d] = mem[s]" }

  rrc$size: { format: One$size, mnemonic: rrc$dot, op: 0, operands: { d: inout GPR i$size }, does: "let r = concat(c, d[size - 1:1]); d = r; flags = status(r, d[0], 0[0])" }
  rra$size: { format: One$size, mnemonic: rra$dot, op: 2, operands: { d: inout GPR i$size }, does: "d = d >>s 1; flags = status(d >>s 1, d[0], 0[0])" }
  rrc${size}m: { format: M$size, mnemonic: rrc$dot, op: 0, does: "let a = mem$size[d]; let r = concat(c, a[size - 1:1]); mem[d] = r; flags = status(r, a[0], 0[0])" }
  rra${size}m: { format: M$size, mnemonic: rra$dot, op: 2, does: "let a = mem$size[d]; mem[d] = a >>s 1; flags = status(a >>s 1, a[0], 0[0])" }
  shiftRight$size: { operands: { d: inout GPR i$size }, expand: "clrc(); d = rrc$size(d)", does: "d = d >>u 1" }
---
each:
  - [{ size: 16, dot: "" }, { size: 8, dot: .b }]
  - - { name: add,  code: 5,  result: a + b,            sets: "flags = sumFlags(a, b, r)" }
    - { name: addc, code: 6,  result: a + b + zext(c),  sets: "flags = sumFlags(a, b, r)" }
    - { name: subc, code: 7,  result: a + ~b + zext(c), sets: "flags = diffFlags(a, b, r)" }
    - { name: sub,  code: 8,  result: a - b,            sets: "flags = diffFlags(a, b, r)" }
    - { name: bic,  code: 12, result: a & ~b,           sets: "" }
    - { name: bis,  code: 13, result: a | b,            sets: "" }
    - { name: xor,  code: 14, result: a ^ b,            sets: "flags = xorFlags(a, b, r)" }
    - { name: and,  code: 15, result: a & b,            sets: "flags = andFlags(a, b, r)" }
instructions:
  ${name}${size}rr: { format: RR$size, mnemonic: $name$dot, op: $code, operands: { d: inout GPR i$size, s: GPR i$size }, does: "let a = d; let b = s; let r = $result; d = r; $sets" }
  ${name}${size}ri: { format: RI$size, mnemonic: $name$dot, op: $code, operands: { d: inout GPR i$size, s: Constant },   does: "let a = d; let b = s; let r = $result; d = r; $sets" }
  ${name}${size}rm: { format: RM$size, mnemonic: $name$dot, op: $code, operands: { d: inout GPR i$size, s: Source },     does: "let a = d; let b = mem$size[s]; let r = $result; d = r; $sets" }
  ${name}${size}rp: { format: RP$size, mnemonic: $name$dot, op: $code, operands: { d: inout GPR i$size, s: inout Stepped }, does: "let a = d; let b = mem$size[s]; let r = $result; s = s + size /u 8; d = r; $sets" }
  ${name}${size}mr: { format: MR$size, mnemonic: $name$dot, op: $code, operands: { s: GPR i$size, d: Destination }, does: "let a = mem$size[d]; let b = s; let r = $result; mem$size[d] = r; $sets" }
  ${name}${size}mi: { format: MI$size, mnemonic: $name$dot, op: $code, operands: { s: Constant, d: Destination },   does: "let a = mem$size[d]; let b = s; let r = $result; mem$size[d] = r; $sets" }
  ${name}${size}mm: { format: MI$size, mnemonic: $name$dot, op: $code, operands: { s: Source, d: Destination },     does: "let a = mem$size[d]; let b = mem$size[s]; let r = $result; mem$size[d] = r; $sets" }
---
each:
  - [{ size: 16, dot: "" }, { size: 8, dot: .b }]
  - - { name: cmp, code: 9,  sets: "diffFlags(a, b, a - b)" }
    - { name: bit, code: 11, sets: "andFlags(a, b, a & b)" }
instructions:
  ${name}${size}rr: { format: RR$size, mnemonic: $name$dot, op: $code, operands: { d: GPR i$size, s: GPR i$size }, does: "let a = d; let b = s; flags = $sets" }
  ${name}${size}ri: { format: RI$size, mnemonic: $name$dot, op: $code, operands: { d: GPR i$size, s: Constant },   does: "let a = d; let b = s; flags = $sets" }
  ${name}${size}rm: { format: RM$size, mnemonic: $name$dot, op: $code, operands: { d: GPR i$size, s: Source },     does: "let a = d; let b = mem$size[s]; flags = $sets" }
  ${name}${size}rp: { format: RP$size, mnemonic: $name$dot, op: $code, operands: { d: GPR i$size, s: inout Stepped }, does: "let a = d; let b = mem$size[s]; s = s + size /u 8; flags = $sets" }
  ${name}${size}mr: { format: MR$size, mnemonic: $name$dot, op: $code, operands: { s: GPR i$size, d: Destination }, does: "let a = mem$size[d]; let b = s; flags = $sets" }
  ${name}${size}mi: { format: MI$size, mnemonic: $name$dot, op: $code, operands: { s: Constant, d: Destination },   does: "let a = mem$size[d]; let b = s; flags = $sets" }
  ${name}${size}mm: { format: MI$size, mnemonic: $name$dot, op: $code, operands: { s: Source, d: Destination },     does: "let a = mem$size[d]; let b = mem$size[s]; flags = $sets" }
---
each:
  - { name: jne, code: 0, test: "!z",   opposite: jeq }
  - { name: jeq, code: 1, test: z,      opposite: jne }
  - { name: jlo, code: 2, test: "!c",   opposite: jhs }
  - { name: jhs, code: 3, test: c,      opposite: jlo }
  - { name: jge, code: 5, test: n == v, opposite: jl }
  - { name: jl,  code: 6, test: n != v, opposite: jge }
instructions:
  $name: { format: Jump, test: $code, does: "if $test { pc = to }", far: "$opposite(end); br(to)" }
---
formats:
  Jump:  { operands: { to: near }, syntax: "{mnemonic} {to}", encoding: "001 test:3 to[10:1]", itinerary: jump }
  Status: { syntax: "{mnemonic} r2, {d}", encoding: "op:4 00100000 d", itinerary: register }
  Plain: { syntax: "{mnemonic}", encoding: "code:16", itinerary: register }
instructions:
  swpb: { format: One16, op: 1, operands: { d: inout GPR }, does: "d = bswap(d)" }
  sxt:  { format: One16, op: 3, operands: { d: inout GPR }, does: "let r = sext(d[7:0], i16); d = r; flags = andFlags(d, d, r)" }
  push: { format: One16, op: 4, operands: { d: GPR }, does: "mem[sp - 2] = d; sp = sp - 2", itinerary: store }
  pushi: { operands: { s: Constant }, syntax: "push {s}", encoding: "0001001000 s.mode s.reg", does: "mem[sp - 2] = s; sp = sp - 2", itinerary: store }
  pop:  { operands: { d: out GPR }, syntax: "pop {d}", encoding: "010000010011 d", does: "sp = sp + 2; d = mem[sp]", itinerary: load }

  jn:    { format: Jump, test: 4, does: "if n { pc = to }" }
  jmp:   { format: Jump, test: 7, does: "pc = to", far: "br(to)" }
  br:    { operands: { to: word }, syntax: "br #{to}",   encoding: "0100000000110000; to", does: "pc = to", itinerary: jump }
  brr:   { operands: { s: GPR },   syntax: "br {s}",     encoding: "0100 s 00000000",      does: "pc = s",  itinerary: jump }
  call:  { operands: { to: word }, syntax: "call #{to}", encoding: "0001001010110000; to", does: "mem[sp - 2] = next; sp = sp - 2; pc = to", itinerary: memory }
  callr: { operands: { s: GPR },   syntax: "call {s}",   encoding: "000100101000 s",       does: "mem[sp - 2] = next; sp = sp - 2; pc = s",  itinerary: memory }
  callm: { operands: { s: Source }, syntax: "call {s}",  encoding: "0001001010 s.mode s.reg", does: "mem[sp - 2] = next; sp = sp - 2; pc = mem[s]", itinerary: memory }
  ret:   { format: Plain, code: 0x4130, does: "pc = mem[sp]; sp = sp + 2", itinerary: load }
  reti:  { format: Plain, code: 0x1300, itinerary: memory,
           does: "let saved = mem16[sp]; flags = concat(saved[8], saved[2:0]); interrupts = saved[3]; pc = mem[sp + 2]; sp = sp + 4" }

  nop:  { format: Plain, code: 0x4303, does: "" }
  clrc: { format: Plain, code: 0xc312, does: "c = 0" }
  setc: { format: Plain, code: 0xd312, does: "c = 1" }
  movsr: { format: Status, mnemonic: mov, op: 4,  operands: { d: out GPR },   does: "d = statusWord(flags, interrupts)" }
  bicsr: { format: Status, mnemonic: bic, op: 12, operands: { d: inout GPR }, does: "d = d & ~statusWord(flags, interrupts)" }
  addIfBelow:
    { operands: { d: inout GPR, a: GPR, b: GPR }, does: "d = d + zext(a <u b)", expand: "cmp16rr(a, b); jhs(end); d = add16ri(d, 1)" }
  subIfBelow:
    { operands: { d: inout GPR, a: GPR, b: GPR }, does: "d = d - zext(a <u b)", expand: "cmp16rr(a, b); d = subc16ri(d, 0)" }
  dint: { format: Plain, code: 0xc232, does: "interrupts = 0" }
  eint: { format: Plain, code: 0xd232, does: "interrupts = 1" }
aliases:
  - { syntax: "jnz {to}", means: "jne(to)", print: false }
  - { syntax: "jz {to}",  means: "jeq(to)", print: false }
  - { syntax: "jnc {to}", means: "jlo(to)", print: false }
  - { syntax: "jc {to}",  means: "jhs(to)", print: false }
  - { syntax: "rla {d}",  means: "d = add16rr(d, d)",  print: false }
  - { syntax: "rlc {d}",  means: "d = addc16rr(d, d)", print: false }
patterns:
  - { match: s, with: { s: absolute }, emit: "mov16ri(s)" }
  - { match: a << 1, emit: "add16rr(a, a)" }
  - { match: a & 255, emit: "mov8rr(a)" }
  # These constants need no word of their own, as their negations would.
  - { match: a + c, with: { c: constant }, if: "c == -2 || c == -4 || c == -8", emit: "sub16ri(a, -c)" }
  # The carries and borrows of wide arithmetic.
  - { match: zext(a <u b),     emit: "addIfBelow(0, a, b)" }
peepholes:
  - { match: "d = and16ri(d, k); bit16rr(d, d)", into: "d = and16ri(d, k)" }
  - { match: "d = and16rr(d, s); bit16rr(d, d)", into: "d = and16rr(d, s)" }
---
# The instructions that the manual calls emulated: a constant source under another name.
each:
  - [{ size: 16, dot: "" }, { size: 8, dot: .b }]
  - - { alias: inc,  name: add,  by: 1 }
    - { alias: incd, name: add,  by: 2 }
    - { alias: dec,  name: sub,  by: 1 }
    - { alias: decd, name: sub,  by: 2 }
    - { alias: adc,  name: addc, by: 0 }
    - { alias: sbc,  name: subc, by: 0 }
    - { alias: inv,  name: xor,  by: -1 }
aliases:
  - { syntax: "$alias$dot {d}", means: "d = ${name}${size}ri(d, $by)" }
  - { syntax: "$alias$dot {d}", means: "${name}${size}mi($by, d)", with: { d: Destination } }
---
each: [{ size: 16, dot: "" }, { size: 8, dot: .b }]
aliases:
  - { syntax: "clr$dot {d}", means: "d = mov${size}ri(0)" }
  - { syntax: "clr$dot {d}", means: "mov${size}mi(0, d)", with: { d: Destination } }
  - { syntax: "tst$dot {d}", means: "cmp${size}ri(d, 0)" }
  - { syntax: "tst$dot {d}", means: "cmp${size}mi(0, d)", with: { d: Destination } }
