# yaml-language-server: $schema=../schema.json
# Loads and stores. Each comes with an offset or an index, and in a form that leaves the address in its base.

each:
  - { name: lwz,  major: 32, minor: 23,  data: out GPR, kind: load,  action: "rd = mem32[a]" }
  - { name: lbz,  major: 34, minor: 87,  data: out GPR, kind: load,  action: "rd = zext(mem8[a])" }
  - { name: lhz,  major: 40, minor: 279, data: out GPR, kind: load,  action: "rd = zext(mem16[a])" }
  - { name: lha,  major: 42, minor: 343, data: out GPR, kind: load,  action: "rd = sext(mem16[a])" }
  - { name: lfs,  major: 48, minor: 535, data: out FPR, kind: load,  action: "rd = widened(mem32[a])" }
  - { name: lfd,  major: 50, minor: 599, data: out FPR, kind: load,  action: "rd = mem[a]" }
  - { name: stw,  major: 36, minor: 151, data: GPR,     kind: store, action: "mem32[a] = rd" }
  - { name: stb,  major: 38, minor: 215, data: GPR,     kind: store, action: "mem8[a] = rd[7:0]" }
  - { name: sth,  major: 44, minor: 407, data: GPR,     kind: store, action: "mem16[a] = rd[15:0]" }
  - { name: stfs, major: 52, minor: 663, data: FPR,     kind: store, action: "mem32[a] = narrowed(bits(rd))" }
  - { name: stfd, major: 54, minor: 727, data: FPR,     kind: store, action: "mem[a] = rd" }

formats:
  Offset.$name: { syntax: "{mnemonic} {rd}, {offset}({ra})", encoding: "major:6 rd ra offset", itinerary: $kind }

instructions:
  $name:
    { format: Offset.$name, major: $major, operands: { rd: $data, ra: Base, offset: simm16 }, does: "let a = ra + offset; $action" }
  ${name}x:
    { format: Indexed, minor: $minor, itinerary: $kind, operands: { rd: $data, ra: Base, rb: GPR }, does: "let a = ra + rb; $action" }
  ${name}u:
    { format: Offset.$name, major: $major + 1, operands: { rd: $data, ra: inout Updated, offset: simm16 },
      does: "let a = ra + offset; $action; ra = a" }
  ${name}ux:
    { format: Indexed, minor: $minor + 32, itinerary: $kind, operands: { rd: $data, ra: inout Updated, rb: GPR },
      does: "let a = ra + rb; $action; ra = a" }
