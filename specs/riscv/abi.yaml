# yaml-language-server: $schema=../schema.json
# The calling conventions: soft float, then single and double floats in registers.

abis:
  $abi:
    stackPointer: sp
    framePointer: s0
    link: ra
    scratch: t6
    reserved: [gp, tp, v0]
    preserved: [{ registers: [s0..s11] }]
    stackAlignment: 16
    arguments:
      - &words { registers: [a0..a7], evenPairs: anonymous, straddle: true }
    results:
      - &resultWords { registers: [a0, a1] }
    indirectAbove: 2 * xlen
    variadic: contiguous
    intBits: 32
    alwaysSigned: [i32]
    assumes: { frm: 0 }

  ${abi}f:
    extend: $abi
    requires: [f]
    preserved: [{ registers: [s0..s11] }, { registers: [fs0..fs11], bits: 32 }]
    arguments: [{ types: [f32], registers: [fa0..fa7] }, *words]
    results:   [{ types: [f32], registers: [fa0, fa1] }, *resultWords]

  ${abi}d:
    extend: $abi
    requires: [d]
    preserved: [{ registers: [s0..s11] }, { registers: [fs0..fs11] }]
    arguments: [{ types: [f32, f64], registers: [fa0..fa7] }, *words]
    results:   [{ types: [f32, f64], registers: [fa0, fa1] }, *resultWords]
