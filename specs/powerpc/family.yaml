# yaml-language-server: $schema=../schema.json
# 32-bit PowerPC, big-endian, with hardware floats and static code: its CPUs, timing and calling convention.
version: 1

targets:
  ppc32:
    triples: [powerpc, ppc]
    defaults: { cpu: ppc }

byteOrder: big
pointerBits: 32
unalignedAccess: true

# These change the calling convention.
refusedFeatures: [soft-float, spe, altivec]

cpus:
  ppc: { itinerary: four-units }

# After the 750: two instructions a cycle, and branches beside them.
itineraries:
  four-units:
    issueWidth: 2
    units: [integer1, integer2, memory, fpu, branch]
    classes:
      alu:          { stages: [{ cycles: 1,  units: [integer1, integer2] }], latency: 1 }
      branch:       { stages: [{ cycles: 1,  units: [branch] }],   latency: 1 }
      system:       { stages: [{ cycles: 1,  units: [branch] }],   latency: 2 }
      load:         { stages: [{ cycles: 1,  units: [memory] }],   latency: 2 }
      store:        { stages: [{ cycles: 1,  units: [memory] }],   latency: 1 }
      multiply:     { stages: [{ cycles: 3,  units: [integer1] }], latency: 4 }
      divide:       { stages: [{ cycles: 19, units: [integer1] }], latency: 19 }
      float:        { stages: [{ cycles: 1,  units: [fpu] }],      latency: 3 }
      float-divide: { stages: [{ cycles: 31, units: [fpu] }],      latency: 31 }

passes:
  - { add: count-loops,  at: before-selection }
  - { add: remove-dead,  at: before-selection }
  - { add: update-bases, at: before-allocation }

abis:
  sysv:
    stackPointer: r1
    framePointer: r31
    link: lr
    scratch: r12
    # r0 cannot be a base, and a callee must keep cr2 to cr4.
    reserved: [r0, r2, r13, cr2..cr4]
    preserved: [{ registers: [r14..r31] }, { registers: [f14..f31] }]
    stackAlignment: 16
    linkageBytes: 8
    linkAt: 4
    backChain: true
    arguments:
      - { types: [f32, f64], registers: [f1..f8], final: true, savedBytes: 8 }
      - { registers: [r3..r10], evenPairs: always, final: true }
    results:
      - { types: [f32, f64], registers: [f1, f2] }
      - { registers: [r3, r4] }
    variadic: split
    list:
      - { type: i8,  holds: count, rule: 1 }
      - { type: i8,  holds: count, rule: 0 }
      - { type: ptr, holds: stack }
      - { type: ptr, holds: saved }
    floatSignals: [floats.absent, floats.present]
    assumes: { rounding: 0, so: 0 }
