# yaml-language-server: $schema=../schema.json
# Control registers (Zicsr), further fences, and the privileged instructions.

operands:
  uimm5: { bits: 5 }
  csr64:
    when: xlen == 64
    bits: 12
    numbers: true
    names: &names
      { fflags: 0x001, frm: 0x002, fcsr: 0x003, cycle: 0xc00, time: 0xc01, instret: 0xc02,
        sstatus: 0x100, sie: 0x104, stvec: 0x105, scounteren: 0x106, sscratch: 0x140, sepc: 0x141, scause: 0x142,
        stval: 0x143, sip: 0x144, satp: 0x180,
        mstatus: 0x300, misa: 0x301, medeleg: 0x302, mideleg: 0x303, mie: 0x304, mtvec: 0x305, mcounteren: 0x306,
        mcountinhibit: 0x320, mscratch: 0x340, mepc: 0x341, mcause: 0x342, mtval: 0x343, mip: 0x344,
        pmpcfg0: 0x3a0, pmpaddr0: 0x3b0, mcycle: 0xb00, minstret: 0xb02,
        mvendorid: 0xf11, marchid: 0xf12, mimpid: 0xf13, mhartid: 0xf14 }
  csr32:
    when: xlen == 32
    bits: 12
    numbers: true
    names: { <<: *names, cycleh: 0xc80, timeh: 0xc81, instreth: 0xc82, mcycleh: 0xb80, minstreth: 0xb82 }

instructions:
  # One hart that fetches what it last stored has nothing to do for these.
  fence.i:   { format: System, encoding: "000000000000 00000 001 00000 0001111", does: "" }
  fence.tso: { format: System, encoding: "1000 0011 0011 00000 000 00000 0001111", does: "" }

  # These have no meaning here, as the spec describes no privileged state.
  sret: { format: System, funct12: 0x102 }
  mret: { format: System, funct12: 0x302 }
  wfi:  { format: System, funct12: 0x105 }
  sfence.vma:
    { format: System, operands: { rs1: GPR, rs2: GPR }, syntax: "sfence.vma {rs1}, {rs2}", encoding: "0001001 rs2 rs1 000 00000 1110011" }

---
# Only the float unit's control registers exist; any other traps.
each:
  - - { op: w, funct2: 1, new: source }
    - { op: s, funct2: 2, new: old | source }
    - { op: c, funct2: 3, new: old & ~source }
  - - { i: "", immediate: 0, kind: GPR }
    - { i: i,  immediate: 1, kind: uimm5 }

instructions:
  csrr$op$i:
    operands: { rd: out GPR, number: csr$xlen, source: $kind }
    syntax: "{mnemonic} {rd}, {number}, {source}"
    encoding: "number source $immediate funct2:2 rd 1110011"
    funct2: $funct2
    itinerary: system
    does: |
      let old = number == 1 ? zext(fflags) : number == 2 ? zext(frm) : zext(fcsr)
      if number == 0 || number >u 3 { trap() } else { rd = old }
      if number == 1 { fflags = ($new)[4:0] }
      if number == 2 { frm = ($new)[2:0] }
      if number == 3 { fcsr = ($new)[7:0] }
