# yaml-language-server: $schema=../schema.json
# Object files: relocations, flags and attributes.

functions:
  # Whether hi20 and lo12 together make x.
  reachable(x): "xlen == 32 || x + 0x8000_0800 <u 0x1_0000_0000"

relocations:
  R_RISCV_NONE:         { number: 0 }
  R_RISCV_32:           { number: 1,  bits: 32, value: S, check: "S + 0x8000_0000 <u 0x1_8000_0000" }
  R_RISCV_64:           { number: 2,  bits: 64, value: S }
  R_RISCV_32_PCREL:     { number: 57, bits: 32, value: S - P, check: "xlen == 32 || S - P == sext(low(S - P))" }
  R_RISCV_BRANCH:       { number: 16, value: S - P }
  R_RISCV_JAL:          { number: 17, value: S - P }
  R_RISCV_RVC_BRANCH:   { number: 44, value: S - P }
  R_RISCV_RVC_JUMP:     { number: 45, value: S - P }
  R_RISCV_CALL_PLT:
    { number: 19, operator: "%call", value: hi20(S - P), check: reachable(S - P), also: [{ at: 4, operand: simm12, value: lo12(S - P) }] }
  R_RISCV_CALL:         { number: 18, check: reachable(S - P), also: [{ at: 0, operand: pcrel20, value: hi20(S - P) }, { at: 4, operand: simm12, value: lo12(S - P) }] }
  R_RISCV_HI20:         { number: 26, operator: "%hi",              value: hi20(S),     check: reachable(S) }
  R_RISCV_PCREL_HI20:   { number: 23, operator: "%pcrel_hi",        value: hi20(S - P), check: reachable(S - P) }
  R_RISCV_GOT_HI20:     { number: 20, operator: "%got_pcrel_hi",    value: hi20(S - P), check: reachable(S - P), via: got }
  R_RISCV_TLS_GOT_HI20: { number: 21, operator: "%tls_ie_pcrel_hi", value: hi20(S - P), check: reachable(S - P), via: initial-exec }
  R_RISCV_TLS_GD_HI20:  { number: 22, operator: "%tls_gd_pcrel_hi", value: hi20(S - P), check: reachable(S - P), via: dynamic-tls }
  R_RISCV_TPREL_HI20:   { number: 29, operator: "%tprel_hi",        value: hi20(S),     check: reachable(S),     via: local-exec }
  R_RISCV_LO12_I:       { number: 27, operator: "%lo",              value: lo12(S) }
  R_RISCV_LO12_S:       { number: 28, operator: "%lo",              value: lo12(S) }
  R_RISCV_PCREL_LO12_I: { number: 24, operator: "%pcrel_lo",        value: lo12(S - P), via: pair }
  R_RISCV_PCREL_LO12_S: { number: 25, operator: "%pcrel_lo",        value: lo12(S - P), via: pair }
  R_RISCV_TPREL_LO12_I: { number: 30, operator: "%tprel_lo",        value: lo12(S),     via: local-exec }
  R_RISCV_TPREL_LO12_S: { number: 31, operator: "%tprel_lo",        value: lo12(S),     via: local-exec }
  R_RISCV_TPREL_ADD:    { number: 32, operator: "%tprel_add" }
  R_RISCV_ALIGN:        { number: 43, padding: true }
  R_RISCV_RELAX:        { number: 51 }
  # Differences of labels, in code that another linker may shorten.
  R_RISCV_SET6:         { number: 53, bits: 6,  value: S }
  R_RISCV_SET8:         { number: 54, bits: 8,  value: S }
  R_RISCV_SET16:        { number: 55, bits: 16, value: S }
  R_RISCV_SET32:        { number: 56, bits: 32, value: S }
  R_RISCV_ADD8:         { number: 33, bits: 8,  value: old + S }
  R_RISCV_ADD16:        { number: 34, bits: 16, value: old + S }
  R_RISCV_ADD32:        { number: 35, bits: 32, value: old + S }
  R_RISCV_ADD64:        { number: 36, bits: 64, value: old + S }
  R_RISCV_SUB6:         { number: 52, bits: 6,  value: old - S }
  R_RISCV_SUB8:         { number: 37, bits: 8,  value: old - S }
  R_RISCV_SUB16:        { number: 38, bits: 16, value: old - S }
  R_RISCV_SUB32:        { number: 39, bits: 32, value: old - S }
  R_RISCV_SUB64:        { number: 40, bits: 64, value: old - S }

elf:
  machine: 243
  flags:
    - { value: 0x1, requires: [c] }
    - { value: 0x2, abis: ["${abi}f"] }
    - { value: 0x4, abis: ["${abi}d"] }
  symbols: { __global_pointer$: .data + 0x800 }
  dynamicTlsBias: 0x800
  relaxation: { feature: relax, marker: R_RISCV_RELAX, marks: R_RISCV_CALL_PLT }
  attributes:
    section: .riscv.attributes
    type: 0x70000003
    vendor: riscv
    tags:
      stack_align: { tag: 4, value: 16 }
      arch:
        tag: 5
        text: rv${xlen}i2p1
        features:
          { m: m2p0, a: a2p1, f: f2p2, d: d2p2, c: c2p0, v: v1p0, zicond: zicond1p0, zicsr: zicsr2p0, zifencei: zifencei2p0,
            zmmul: zmmul1p0, zaamo: zaamo1p0, zalrsc: zalrsc1p0, zba: zba1p0, zbb: zbb1p0, zbs: zbs1p0 }
        shorthands: { g: [m, a, f, d, zicsr, zifencei], b: [zba, zbb, zbs] }
      unaligned_access: { tag: 6 }
