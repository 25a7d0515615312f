# yaml-language-server: $schema=../schema.json
# x86-64: its features and registers.
version: 1
name: x86-64
triples: [x86_64]
defaults: { cpu: x86-64 }
byteOrder: little
pointerBits: 64
unalignedAccess: true
functionAlignment: 16

features:
  popcnt: { description: Counting set bits }
  lzcnt:  { description: Counting leading zeros }
  bmi:    { description: Counting trailing zeros }
  spill-to-sse: { description: "Spilling integers into spare SSE registers, in place of the stack" }
# These change how floats and vectors cross calls, or how the code must defend itself.
refusedFeatures: [soft-float, avx, retpoline-indirect-calls, retpoline-indirect-branches]

cpus:
  x86-64:    { itinerary: out-of-order }
  x86-64-v2: { itinerary: out-of-order, features: [popcnt] }

itineraries:
  out-of-order:
    issueWidth: 4
    outOfOrder: true
    units: [alu0, alu1, alu2, alu3, load0, load1, store, divider]
    classes:
      alu:      { stages: [{ cycles: 1,  units: [alu0, alu1, alu2, alu3] }], latency: 1 }
      multiply: { stages: [{ cycles: 1,  units: [alu1] }],                   latency: 3 }
      divide:   { stages: [{ cycles: 10, units: [divider] }],                latency: 18 }
      float:    { stages: [{ cycles: 1,  units: [alu0, alu1] }],             latency: 4 }
      load:     { stages: [{ cycles: 1,  units: [load0, load1] }],           latency: 5 }
      store:    { stages: [{ cycles: 1,  units: [store] }],                  latency: 1 }

subRegisters:
  low8:   { offset: 0, bits: 8 }
  high8:  { offset: 8, bits: 8 }
  low16:  { offset: 0, bits: 16 }
  low32:  { offset: 0, bits: 32, rest: zeros }
  low128: { offset: 0, bits: 128 }
  low256: { offset: 0, bits: 256 }
  top:    { offset: 0, bits: 80 }
  second: { offset: 80, bits: 80 }
  carry:    { offset: 0, bits: 1 }
  parity:   { offset: 1, bits: 1 }
  zero:     { offset: 2, bits: 1 }
  sign:     { offset: 3, bits: 1 }
  overflow: { offset: 4, bits: 1 }

registers:
  # The byte registers numbered 4 to 7 are one set with a REX prefix and another without.
  al, cl, dl, bl:     { bits: 8, number: 0, names: ["%al", "%cl", "%dl", "%bl"] }
  spl, bpl, sil, dil: { bits: 8, number: 4, names: ["%spl", "%bpl", "%sil", "%dil"], optionalUnit: present }
  ah, ch, dh, bh:     { bits: 8, number: 4, names: ["%ah", "%ch", "%dh", "%bh"], optionalUnit: absent }
  r8b..r15b:          { bits: 8, number: 8, names: ["%r8b..%r15b"] }
  ax, cx, dx, bx:
    { bits: 16, number: 0, names: ["%ax", "%cx", "%dx", "%bx"], parts: { low8: [al, cl, dl, bl], high8: [ah, ch, dh, bh] } }
  sp, bp, si, di, r8w..r15w:
    { bits: 16, number: 4, names: ["%sp", "%bp", "%si", "%di", "%r8w..%r15w"], parts: { low8: [spl, bpl, sil, dil, r8b..r15b] } }
  eax, ecx, edx, ebx, esp, ebp, esi, edi, r8d..r15d:
    bits: 32
    number: 0
    names: ["%eax", "%ecx", "%edx", "%ebx", "%esp", "%ebp", "%esi", "%edi", "%r8d..%r15d"]
    parts: { low16: [ax, cx, dx, bx, sp, bp, si, di, r8w..r15w] }
  rax: { bits: 64, number: 0, dwarf: 0, names: ["%rax"], parts: { low32: [eax] } }
  rcx: { bits: 64, number: 1, dwarf: 2, names: ["%rcx"], parts: { low32: [ecx] } }
  rdx: { bits: 64, number: 2, dwarf: 1, names: ["%rdx"], parts: { low32: [edx] } }
  rbx: { bits: 64, number: 3, dwarf: 3, names: ["%rbx"], parts: { low32: [ebx] } }
  rsp: { bits: 64, number: 4, dwarf: 7, names: ["%rsp"], parts: { low32: [esp] } }
  rbp: { bits: 64, number: 5, dwarf: 6, names: ["%rbp"], parts: { low32: [ebp] } }
  rsi, rdi: { bits: 64, number: 6, dwarf: 4, names: ["%rsi", "%rdi"], parts: { low32: [esi, edi] } }
  r8..r15:  { bits: 64, dwarf: 8, names: ["%r8..%r15"], parts: { low32: [r8d..r15d] } }
  # In an address these add nothing: no base, no index, and the base of a displacement that counts from the next instruction.
  none: { bits: 64, constant: { none: 0 } }
  riz:  { bits: 64, constant: { riz: 0 }, number: 4, names: ["%riz"] }
  rip:  { bits: 64, constant: { rip: 0 }, dwarf: 16, names: ["%rip"] }
  # The word at %fs:0.
  thread: { bits: 64 }

  cf, pf, zf, sf, of: { bits: 1 }
  flags: { bits: 5, parts: { carry: [cf], parity: [pf], zero: [zf], sign: [sf], overflow: [of] } }
  # Nothing writes this. A flag that the architecture leaves undefined is set from it.
  open: { bits: 1 }

  xmm0..xmm15:  { bits: 128, dwarf: 17, names: ["%xmm0..%xmm15"] }
  xmm16..xmm31: { bits: 128, dwarf: 67, names: ["%xmm16..%xmm31"] }
  ymm0..ymm31:  { bits: 256, names: ["%ymm0..%ymm31"], parts: { low128: [xmm0..xmm31] } }
  zmm0..zmm31:  { bits: 512, names: ["%zmm0..%zmm31"], parts: { low256: [ymm0..ymm31] } }

  # The x87's eight registers as one, which a push shifts up.
  st0, st1: { bits: 80, dwarf: 33, names: ["%st", "%st1"] }
  stack:    { bits: 640, parts: { top: [st0], second: [st1] } }

classes:
  GR64:  { registers: [rax, rcx, rdx, rsi, rdi, r8..r11, rbx, r14, r15, r12, r13, rbp, rsp], types: [i64] }
  GR32:  { registers: [eax, ecx, edx, esi, edi, r8d..r11d, ebx, r14d, r15d, r12d, r13d, ebp, esp] }
  GR16:  { registers: [ax, cx, dx, si, di, r8w..r11w, bx, r14w, r15w, r12w, r13w, bp, sp] }
  GR8:   { registers: [al, cl, dl, sil, dil, r8b..r11b, bl, r14b, r15b, r12b, r13b, bpl, spl, ah, ch, dh, bh] }
  Base:  { registers: [rax, rcx, rdx, rsi, rdi, r8..r11, rbx, r14, r15, r12, r13, rbp, rsp, none, rip] }
  Index: { registers: [rax, rcx, rdx, rsi, rdi, r8..r11, rbx, r14, r15, r12, r13, rbp, riz] }
  A8:  { registers: [al] }
  A16: { registers: [ax] }
  A32: { registers: [eax] }
  A64: { registers: [rax] }
  D32: { registers: [edx] }
  D64: { registers: [rdx] }
  C64: { registers: [rcx] }
  # Scalar arithmetic keeps the rest of its register, while a load or a move clears it.
  FR32:  { registers: [xmm0..xmm15], types: [f32], rest: keep }
  FR64:  { registers: [xmm0..xmm15], types: [f64], rest: keep }
  VR128: { registers: [xmm0..xmm15], types: [f128, f64, f32, integer vector, float vector] }
  VR256: { registers: [ymm0..ymm31] }
  VR512: { registers: [zmm0..zmm31] }
  X87:   { registers: [st0], types: [f80], restsInMemory: true }

banks:
  Integer: { classes: [GR64],  copyCost: { Vector: 2 }, spillTo: { bank: Vector, requires: [spill-to-sse] } }
  Vector:  { classes: [VR512], copyCost: { Integer: 2 } }
  Stack:   { classes: [X87] }
