# yaml-language-server: $schema=../schema.json
# MIPS32 release 2, big-endian, with hardware floats and static code: its CPUs, timing and calling convention.
version: 1

targets:
  mips32:
    triples: [mips]
    defaults: { cpu: mips32r2 }

byteOrder: big
pointerBits: 32

features:
  noreorder: { description: "In assembly, what follows a branch is its delay slot" }

# These change the calling convention or the instruction set.
refusedFeatures: [soft-float, single-float, fp64, nan2008, mips16, micromips, mips32r6]

cpus:
  mips32r2: { itinerary: eight-stage }

# After the 24K: one instruction a cycle, with a multiplier and a float unit that work on their own.
itineraries:
  eight-stage:
    units: [alu, multiplier, fpu, divider]
    classes:
      alu:          { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      branch:       { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      system:       { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      load:         { stages: [{ cycles: 1,  units: [alu] }],        latency: 2 }
      store:        { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      multiply:     { stages: [{ cycles: 1,  units: [multiplier] }], latency: 5 }
      divide:       { stages: [{ cycles: 34, units: [multiplier] }], latency: 34 }
      float:        { stages: [{ cycles: 1,  units: [fpu] }],        latency: 4 }
      float-move:   { stages: [{ cycles: 1,  units: [fpu] }],        latency: 2 }
      float-divide: { stages: [{ cycles: 1,  units: [fpu] }, { cycles: 29, units: [divider] }], latency: 32 }

abis:
  o32:
    stackPointer: sp
    framePointer: fp
    link: ra
    scratch: at
    # Position-independent functions, such as the C library's, work out $gp from their own address.
    callee: t9
    reserved: [k0, k1, gp, userLocal]
    preserved: [{ registers: [r16..r23, fp] }, { registers: [f20, f22, f24, f26, f28, f30] }]
    stackAlignment: 8
    linkageBytes: 16
    arguments:
      - { types: [f32, f64], registers: [f12, f14], leading: true }
      - { registers: [r4..r7], evenPairs: always }
    results:
      - { types: [f32, f64], registers: [f0, f2] }
      - { registers: [r2, r3] }
    returnsAddress: true
    variadic: contiguous
    piecesHigh: true
    assumes: { rounding: 0 }
