# What clang fixes when it compiles C for a triple. `cc` runs it with `flags`, and `gen` checks the ABI of a
# spec that names one as its stand-in.
#
#   abis           those that clang knows for the real CPU, and is then told of, with the features
#   macros         a pattern for the predefined macros that name the real CPU; without it, the triple cannot stand in
#   registers      names that inline assembly may use, which stand for the spec's own
#   floatConstraint  the letter by which inline assembly asks for a float register, if that is not f
#   standInFlags   further flags, where it stands in
#   markers        attributes of arguments that only the real CPU's ABI gives a meaning, and that are dropped where it stands in
#   pairAlignment  set if clang expands va_arg itself: how it aligns an argument of two words, in bytes
#   indirectAbove  set if clang itself passes and returns wider scalars through memory
#   alwaysSigned   the types that it takes to be sign-extended across calls
frontEnds:
  msp430:
    pointerBits: 16
    byteOrder: little
    intBits: 16
    flags: []
    macros: MSP430
    registers: [r4..r15]

  riscv32:
    pointerBits: 32
    byteOrder: little
    intBits: 32
    flags: [-march=rv32i, -mabi=ilp32]
    abis: [ilp32, ilp32f, ilp32d]
    macros: ^__riscv
    registers: [x5..x31]
    pairAlignment: 8
    indirectAbove: 64

  mips:
    pointerBits: 32
    byteOrder: big
    intBits: 32
    flags: [-mno-abicalls]
    standInFlags: [-msoft-float]
    macros: mips|MIPS|_ABIO32
    registers: [$2..$25]
    markers: [inreg]
    pairAlignment: 8

  riscv64:
    pointerBits: 64
    byteOrder: little
    intBits: 32
    flags: [-march=rv64i, -mabi=lp64]
    abis: [lp64, lp64f, lp64d]
    macros: ^__riscv
    registers: [x5..x31]
    pairAlignment: 16
    indirectAbove: 128
    alwaysSigned: [i32]

  x86_64:
    floatConstraint: x
    pointerBits: 64
    byteOrder: little
    intBits: 32
    flags: [--target=x86_64-linux-gnu]

  powerpc:
    pointerBits: 32
    byteOrder: big
    intBits: 32
    flags: [--target=powerpc-linux-gnu, -fno-pic, -mlong-double-64]
