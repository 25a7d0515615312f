# yaml-language-server: $schema=../schema.json
# What takes several instructions of V. A label names the mode of those after it, and v0 is kept free for masks.

# Fewer lanes than a register holds are moved in the mode that has that many.
each:
  - { type: v8i8,  size: 8,  mode: e16 }
  - { type: v4i8,  size: 8,  mode: e32 }
  - { type: v2i8,  size: 8,  mode: e64 }
  - { type: v4i16, size: 16, mode: e32 }
  - { type: v2i16, size: 16, mode: e64 }
  - { type: v2i32, size: 32, mode: e64 }
patterns:
  - { match: "$type(mem[p])", emit: "$mode: vle$size.v(p)" }
  - { match: "mem[p] = a", with: { a: $type }, emit: "$mode: vse$size.v(a, p)" }

---
each: [{ size: 8, count: 16 }, { size: 16, count: 8 }, { size: 32, count: 4 }, { size: 64, count: 2 }]
patterns:
  - { match: "m ? a : b", with: { m: &type "v${count}i$size", a: *type, b: *type }, emit: "e$size: v0 = vmsne.vi(m, 0); vmerge.vvm(b, a, v0)" }
  - { match: signs(a), with: { a: *type }, emit: "e$size: let m = vmsle.vi(a, -1); e32: and(vmv.x.s(m), (1 << count) - 1)" }
  - { when: size <=u xlen, match: "a[0]", with: { a: v1i$size }, emit: "e$size: vmv.x.s(a)" }
  - { when: size <=u xlen, match: "lane(a, n)", with: { a: *type, n: uimm5 }, emit: "e$size: vmv.x.s(vslidedown.vi(a, n))" }
  - when: size <=u xlen
    match: "setlane(a, x, n)"
    with: { a: *type, x: i$size, n: simm5 }
    emit: "e$size: v0 = vmseq.vi(vid.v(), n); vmerge.vxm(a, x, v0)"

---
each:
  - [{ size: 8, type: v16i8 }, { size: 16, type: v8i16 }, { size: 32, type: v4i32 }, { size: 64, type: v2i64 }]
  - - { test: a == b,  compare: vmseq }
    - { test: a <s b,  compare: vmslt }
    - { test: a <u b,  compare: vmsltu }
    - { test: a <=s b, compare: vmsle }
    - { test: a <=u b, compare: vmsleu }
patterns:
  - { match: $test, with: { a: $type, b: $type }, emit: "e$size: v0 = $compare.vv(a, b); vmerge.vim(0, -1, v0)" }
  - { match: "$test ? x : y", with: { a: $type, b: $type, x: $type, y: $type }, emit: "e$size: v0 = $compare.vv(a, b); vmerge.vvm(y, x, v0)" }

---
each:
  - [{ size: 8, type: v16i8 }, { size: 16, type: v8i16 }, { size: 32, type: v4i32 }, { size: 64, type: v2i64 }]
  - - { op: add,  name: vredsum,  start: 0 }
    - { op: xor,  name: vredxor,  start: 0 }
    - { op: and,  name: vredand,  start: a }
    - { op: or,   name: vredor,   start: a }
    - { op: umin, name: vredminu, start: a }
    - { op: smin, name: vredmin,  start: a }
    - { op: umax, name: vredmaxu, start: a }
    - { op: smax, name: vredmax,  start: a }
patterns:
  - { when: size <=u xlen, match: reduce$op(a), with: { a: $type }, emit: "e$size: vmv.x.s($name.vs(a, $start))" }

---
each: [{ size: 32, count: 4 }, { size: 64, count: 2 }]
patterns:
  - { match: fneg(a), with: { a: &type "v${count}f$size" }, emit: "e$size: vfsgnjn.vv(a, a)" }
  - { match: fabs(a), with: { a: *type }, emit: "e$size: vfsgnjx.vv(a, a)" }
  - { match: "a[0]", with: { a: v1f$size }, emit: "e$size: vfmv.f.s(a)" }
  - { match: "lane(a, n)", with: { a: *type, n: uimm5 }, emit: "e$size: vfmv.f.s(vslidedown.vi(a, n))" }

---
each:
  - [{ size: 32, type: v4f32, mask: v4i32 }, { size: 64, type: v2f64, mask: v2i64 }]
  - [{ test: eq }, { test: lt }, { test: le }]
patterns:
  - { match: "f$test(a, b)", with: { a: $type, b: $type }, emit: "e$size: v0 = vmf$test.vv(a, b); vmerge.vim(0, -1, v0)" }
  - { match: "f$test(a, b) ? x : y", with: { a: $type, b: $type, x: $mask, y: $mask }, emit: "e$size: v0 = vmf$test.vv(a, b); vmerge.vvm(y, x, v0)" }
