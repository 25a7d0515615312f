# The functions that carry out an operation when a target has no better way: libgcc's, and C's <math.h>.
# In a name, {type} and {source} stand for entries of `modes`, and {c} for an entry of `suffixes`: but `l` for
# C's `long double`, which is f80 on a target that has that type and otherwise f128.
# A comparison's `test` compares the function's result with zero. `cost` is 20 unless given.
modes:    { i16: hi, i32: si, i64: di, i128: ti, f32: sf, f64: df, f80: xf, f128: tf }
suffixes: { f32: f, f64: "", f128: f128 }

routines:
  - { op: mul,  name: "__mul{type}3" }
  - { op: udiv, name: "__udiv{type}3", cost: 60 }
  - { op: sdiv, name: "__div{type}3",  cost: 60 }
  - { op: urem, name: "__umod{type}3", cost: 60 }
  - { op: srem, name: "__mod{type}3",  cost: 60 }
  # Only for a word, on a CPU with no right shift at all.
  - { op: lshr, name: "__lshr{type}3", cost: 100 }
  - { op: ashr, name: "__ashr{type}3", cost: 100 }

  - { op: fadd, name: "__add{type}3" }
  - { op: fsub, name: "__sub{type}3" }
  - { op: fmul, name: "__mul{type}3" }
  - { op: fdiv, name: "__div{type}3" }
  - { op: feq,        name: "__eq{type}2",    test: eq }
  - { op: flt,        name: "__lt{type}2",    test: slt }
  - { op: fle,        name: "__le{type}2",    test: sle }
  - { op: funordered, name: "__unord{type}2", test: ne }
  - { op: fconvert,    name: "__extend{source}{type}2", narrowing: "__trunc{source}{type}2" }
  - { op: ftosigned,   name: "__fix{source}{type}" }
  - { op: ftounsigned, name: "__fixuns{source}{type}" }
  - { op: signedtof,   name: "__float{source}{type}" }
  - { op: unsignedtof, name: "__floatun{source}{type}" }

  - { op: fsqrt, name: "sqrt{c}", cost: 100 }
  - { op: fma,   name: "fma{c}",  cost: 100 }
  - { op: fmin,  name: "fmin{c}" }
  - { op: fmax,  name: "fmax{c}" }
