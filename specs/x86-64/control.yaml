# yaml-language-server: $schema=../schema.json
# Conditions, jumps, calls and the stack.

each:
  - { cc: o,  code: 0,  test: of }
  - { cc: no, code: 1,  test: "!of" }
  - { cc: b,  code: 2,  test: cf }
  - { cc: ae, code: 3,  test: "!cf" }
  - { cc: e,  code: 4,  test: zf }
  - { cc: ne, code: 5,  test: "!zf" }
  - { cc: be, code: 6,  test: cf || zf }
  - { cc: a,  code: 7,  test: "!cf && !zf" }
  - { cc: s,  code: 8,  test: sf }
  - { cc: ns, code: 9,  test: "!sf" }
  - { cc: p,  code: 10, test: pf }
  - { cc: np, code: 11, test: "!pf" }
  - { cc: l,  code: 12, test: sf != of }
  - { cc: ge, code: 13, test: sf == of }
  - { cc: le, code: 14, test: zf || sf != of }
  - { cc: g,  code: 15, test: "!zf && sf == of" }
instructions:
  j$cc:
    { operands: { to: rel32 }, syntax: "{mnemonic} {to}", encoding: "00001111; 1000 code:4; to", code: $code, itinerary: alu,
      does: "if $test { pc = to }" }
  set$cc:
    { operands: { d: out GR8 }, syntax: "{mnemonic} {d}", encoding: "optional 0100000 d[3]; 00001111; 1001 code:4; 11000 d[2:0]", code: $code,
      itinerary: alu, does: "d = zext($test)" }
  cmov${cc}32: { format: RRF32, mnemonic: "cmov${cc}l", op: 0x40 + code, operands: { d: inout GR32, s: GR32 }, does: "d = $test ? s : d" }
  cmov${cc}64: { format: RRF64, mnemonic: "cmov${cc}q", op: 0x40 + code, operands: { d: inout GR64, s: GR64 }, does: "d = $test ? s : d" }
shortForms:
  j$cc.short: { mnemonic: j$cc, operands: { to: rel8 }, syntax: "{mnemonic} {to}", encoding: "0111 code:4; to", code: $code, means: "j$cc(to)" }
---
formats:
  Plain:    { syntax: "{mnemonic}", itinerary: alu }
  Through:  { operands: { d: GR64 },    syntax: "{mnemonic} *{d}", encoding: "optional 0100000 d[3]; 11111111; 11 digit:3 d[2:0]", itinerary: alu }
  ThroughM: { operands: { d: Address }, syntax: "{mnemonic} *{d}", encoding: "optional 010000 d.x d.b; 11111111; d.mod digit:3 d.rm", itinerary: load }
instructions:
  jmp:   { operands: { to: rel32 }, syntax: "jmp {to}",   encoding: "11101001; to", does: "pc = to", itinerary: alu }
  call:  { operands: { to: rel32 }, syntax: "callq {to}", encoding: "11101000; to", does: "mem[rsp - 8] = next; rsp = rsp - 8; pc = to", itinerary: store }
  jmpr:  { format: Through,  mnemonic: jmpq,  digit: 4, does: "pc = d" }
  jmpm:  { format: ThroughM, mnemonic: jmpq,  digit: 4, does: "pc = mem[d]" }
  callr: { format: Through,  mnemonic: callq, digit: 2, does: "mem[rsp - 8] = next; rsp = rsp - 8; pc = d" }
  callm: { format: ThroughM, mnemonic: callq, digit: 2, does: "mem[rsp - 8] = next; rsp = rsp - 8; pc = mem[d]" }
  ret:   { format: Plain, mnemonic: retq, encoding: "11000011", does: "pc = mem[rsp]; rsp = rsp + 8" }
  push:  { operands: { s: GR64 },     syntax: "pushq {s}", encoding: "optional 0100000 s[3]; 01010 s[2:0]", does: "mem[rsp - 8] = s; rsp = rsp - 8", itinerary: store }
  pop:   { operands: { d: out GR64 }, syntax: "popq {d}",  encoding: "optional 0100000 d[3]; 01011 d[2:0]", does: "rsp = rsp + 8; d = mem[rsp]", itinerary: load }
  leave: { format: Plain, encoding: "11001001", does: "rsp = rbp + 8; rbp = mem[rbp]" }

  nop:     { format: Plain, encoding: "10010000", does: "" }
  pause:   { format: Plain, encoding: "11110011; 10010000", does: "" }
  int3:    { format: Plain, encoding: "11001100", does: "breakpoint()" }
  ud2:     { format: Plain, encoding: "00001111; 00001011", does: "trap()" }
  mfence:  { format: Plain, encoding: "00001111; 10101110; 11110000", does: "fence()" }
  # %r11 gets the whole of RFLAGS, of which only the five flags above are described.
  syscall: { format: Plain, encoding: "00001111; 00000101", does: "rcx = next; r11 = zext(open); syscall()" }

  # Floats are equal if they compare so and are ordered.
  jOrderedEqual:    { operands: { to: rel32 }, expand: "jp(end); je(to)", does: "if zf && !pf { pc = to }" }
  jUnorderedUnequal: { operands: { to: rel32 }, expand: "jne(to); jp(to)", does: "if !zf || pf { pc = to }" }
shortForms:
  jmp.short: { mnemonic: jmp, operands: { to: rel8 }, syntax: "jmp {to}", encoding: "11101011; to", means: "jmp(to)" }
aliases:
  - { syntax: "call {to}", means: "call(to)", print: false }
  - { syntax: "call *{d}", means: "callr(d)", print: false }
  - { syntax: "jmp *{d}",  means: "jmpr(d)",  print: false }
  - { syntax: "ret",       means: "ret()",    print: false }
  - { syntax: "jz {to}",   means: "je(to)",   print: false }
  - { syntax: "jnz {to}",  means: "jne(to)",  print: false }
  - { syntax: "jc {to}",   means: "jb(to)",   print: false }
  - { syntax: "jnc {to}",  means: "jae(to)",  print: false }
examples:
  - { text: "retq",          bytes: c3,       before: { rsp: 0x1000, "mem64[0x1000]": 0x2000 }, after: { pc: 0x2000, rsp: 0x1008 } }
  - { text: "callq *8(%rax)", bytes: ff 50 08, before: { pc: 0x100, rsp: 0x1000, rax: 0x2000, "mem64[0x2008]": 0x3000 }, after: { pc: 0x3000, rsp: 0xff8, "mem64[0xff8]": 0x103 } }
  - { text: "jmpq *2(%rip)", bytes: ff 25 02 00 00 00, before: { pc: 0x100, "mem64[0x108]": 0x3000 }, after: { pc: 0x3000 } }
  - { text: "leave",         bytes: c9,       before: { rbp: 0x1000, "mem64[0x1000]": 7 }, after: { rsp: 0x1008, rbp: 7 } }
