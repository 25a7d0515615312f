# yaml-language-server: $schema=../schema.json
# The RISC-V family: its targets, features and timing.
version: 1

targets:
  riscv32:
    parameters: { xlen: 32, shift: 5, abi: ilp32, load: lw }
    triples: [riscv32]
    defaults: { cpu: generic-rv32, features: [m] }
  riscv64:
    parameters: { xlen: 64, shift: 6, abi: lp64, load: ld }
    triples: [riscv64]
    defaults: { cpu: generic-rv64, features: [m, a, f, d] }

byteOrder: little
pointerBits: $xlen

features:
  zmmul:  { description: Integer multiplication }
  m:      { description: Integer multiplication and division, implies: [zmmul] }
  zaamo:  { description: Atomic memory operations }
  zalrsc: { description: Load-reserved and store-conditional }
  a:      { description: Atomic instructions, implies: [zaamo, zalrsc] }
  f:      { description: Single-precision floating point, implies: [zicsr] }
  d:      { description: Double-precision floating point, implies: [f] }
  c:      { description: Compressed instructions }
  v:      { description: Vectors, implies: [d] }
  zba:    { description: Address arithmetic }
  zbb:    { description: Basic bit manipulation }
  zbs:    { description: Single-bit operations }
  b:      { description: Bit manipulation, implies: [zba, zbb, zbs] }
  zicond: { description: Conditional zeroing }
  # As with LLVM, the instructions of these two assemble without them.
  zicsr:    { description: Control and status registers }
  zifencei: { description: The instruction-fetch fence }
  relax:    { description: "A linker may shorten calls" }
  pic:      { description: "In assembly, la goes through the global offset table" }

# These take registers away.
refusedFeatures: [e, reserve-x1..reserve-x31]

cpus:
  generic-rv$xlen: { itinerary: single-issue }
  rocket-rv$xlen:  { itinerary: single-issue }
  dual-issue:      { itinerary: dual-issue }

itineraries:
  single-issue:
    units: [alu, memory, multiplier, fpu]
    classes:
      alu:          { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      branch:       { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      system:       { stages: [{ cycles: 1,  units: [alu] }],        latency: 1 }
      load:         { stages: [{ cycles: 1,  units: [memory] }],     latency: 2 }
      store:        { stages: [{ cycles: 1,  units: [memory] }],     latency: 1 }
      atomic:       { stages: [{ cycles: 2,  units: [memory] }],     latency: 3 }
      multiply:     { stages: [{ cycles: 1,  units: [multiplier] }], latency: 4 }
      divide:       { stages: [{ cycles: 33, units: [multiplier] }], latency: 33 }
      float:        { stages: [{ cycles: 1,  units: [fpu] }],        latency: 4 }
      float-move:   { stages: [{ cycles: 1,  units: [fpu] }],        latency: 2 }
      float-divide: { stages: [{ cycles: 20, units: [fpu] }],        latency: 20 }
  dual-issue:
    issueWidth: 2
    units: [first, second, divider, fpu]
    classes:
      alu:          { stages: [{ cycles: 1,  units: [first, second] }], latency: 1 }
      branch:       { stages: [{ cycles: 1,  units: [second] }],        latency: 1 }
      system:       { stages: [{ cycles: 1,  units: [second] }],        latency: 1 }
      load:         { stages: [{ cycles: 1,  units: [first] }],         latency: 3 }
      store:        { stages: [{ cycles: 1,  units: [first] }],         latency: 1 }
      atomic:       { stages: [{ cycles: 2,  units: [first] }],         latency: 3 }
      multiply:     { stages: [{ cycles: 1,  units: [second] }],        latency: 3 }
      divide:       { stages: [{ cycles: 1,  units: [second] }, { cycles: 32, units: [divider] }], latency: 33 }
      float:        { stages: [{ cycles: 1,  units: [second] }],        latency: 5 }
      float-move:   { stages: [{ cycles: 1,  units: [second] }],        latency: 3 }
      float-divide: { stages: [{ cycles: 1,  units: [second] }, { cycles: 26, units: [fpu] }], latency: 27 }
