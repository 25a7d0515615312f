# Ways to carry out a generic operation with others. For each operation and type, `gen` ranks these against a
# target's own rules, against widening and against runtime calls.
#
# a, b and c are values of the type T under way, which has `width` bits; `half` is half of that.
# H and D are the integer types of half and twice the width. `on` says which types a rewrite is for:
#   integer (the default)  8 bits and more
#   register               from 8 bits to the width of a register
#   split                  wider than a register: the value is its two halves
#   float, or a list of types
#   extension              a register, extended from its low `source` bits
rewrites:
  # Arithmetic and logic from fewer operations
  - { match: a - b,   into: a + ~b + 1 }
  - { match: a + b,   into: a - (0 - b), on: register }
  - { match: a & b,   into: (a | b) - (a ^ b), on: register }
  - { match: a & b,   into: ~(~a | ~b), on: register }
  - { match: a | b,   into: a + b - (a & b), on: register }
  - { match: a ^ b,   into: (a | b) - (a & b), on: register }
  - { match: a %u b,  into: a - a /u b * b }
  - { match: a %s b,  into: a - a /s b * b }
  - { match: a /s b,  into: "let sign = (a ^ b) >>s (width - 1); (abs(a) /u abs(b) ^ sign) - sign" }
  - { match: a %s b,  into: "let sign = a >>s (width - 1); (abs(a) %u abs(b) ^ sign) - sign" }
  - { match: a >>s b, into: "let sign = (1 << (width - 1)) >>u b; ((a >>u b) ^ sign) - sign", on: register }
  - { match: a >>u b, into: "(a >>s b) & ~((1 << (width - 1)) >>s b << 1)", on: register }
  - { match: "rotl(a, b)", into: "a << (b & (width - 1)) | a >>u (-b & (width - 1))" }
  - { match: "rotr(a, b)", into: "a >>u (b & (width - 1)) | a << (-b & (width - 1))" }
  - { match: "rotl(a, b)", into: "rotr(a, -b)" }
  - { match: "rotr(a, b)", into: "rotl(a, -b)" }
  - { match: "smin(a, b)", into: "a <s b ? a : b" }
  - { match: "smax(a, b)", into: "b <s a ? a : b" }
  - { match: "umin(a, b)", into: "a <u b ? a : b" }
  - { match: "umax(a, b)", into: "b <u a ? a : b" }
  - { match: abs(a),       into: "let sign = a >>s (width - 1); (a ^ sign) - sign" }
  - { match: abs(a),       into: "smax(a, -a)", on: register }

  # The high half of a product
  - { match: "mulhu(a, b)", into: "high(zext(a, D) * zext(b, D))", on: [i8, i16, i32, i64] }
  - { match: "mulhs(a, b)", into: "high(sext(a, D) * sext(b, D))", on: [i8, i16, i32, i64] }
  - { match: "mulhs(a, b)", into: "mulhu(a, b) - (a >>s (width - 1) & b) - (b >>s (width - 1) & a)" }
  - match: mulhu(a, b)
    into: |
      let mask = -1 >>u half
      let middle = (a >>u half) * (b & mask) + ((a & mask) * (b & mask) >>u half)
      let other = (a & mask) * (b >>u half) + (middle & mask)
      (a >>u half) * (b >>u half) + (middle >>u half) + (other >>u half)

  # Counting and reordering bits
  - { match: ctz(a), into: popcount(~a & (a - 1)), on: register }
  - { match: ctz(a), into: width - clz(~a & (a - 1)), on: register }
  - match: popcount(a)
    on: register
    into: |
      let pairs = a - (a >>u 1 & -1 /u 3)
      let nibbles = (pairs & -1 /u 5) + (pairs >>u 2 & -1 /u 5)
      ((nibbles + (nibbles >>u 4)) & -1 /u 17) * (-1 /u 255) >>u (width - 8)
  - match: clz(a)
    on: register
    into: |
      let two = a | a >>u 1
      let four = two | two >>u 2
      let eight = four | four >>u 4
      let sixteen = eight | eight >>u 8
      let thirtyTwo = sixteen | sixteen >>u 16
      popcount(~(thirtyTwo | thirtyTwo >>u 32))
  - { match: bswap(a), into: a, on: [i8] }
  - { match: bswap(a), into: a << 8 | a >>u 8, on: [i16] }
  - { match: bswap(a), into: a << 24 | (a & 0xff00) << 8 | a >>u 8 & 0xff00 | a >>u 24, on: [i32] }
  - match: bswap(a)
    on: [i64]
    into: |
      let bytes = (a & 0x00ff_00ff_00ff_00ff) << 8 | a >>u 8 & 0x00ff_00ff_00ff_00ff
      let pairs = (bytes & 0x0000_ffff_0000_ffff) << 16 | bytes >>u 16 & 0x0000_ffff_0000_ffff
      pairs << 32 | pairs >>u 32
  - match: bitreverse(a)
    on: register
    into: |
      let bytes = bswap(a)
      let nibbles = (bytes & -1 /u 17) << 4 | bytes >>u 4 & -1 /u 17
      let pairs = (nibbles & -1 /u 5) << 2 | nibbles >>u 2 & -1 /u 5
      (pairs & -1 /u 3) << 1 | pairs >>u 1 & -1 /u 3

  # Comparisons
  - { match: a == b,  into: (a ^ b) <u 1, on: register }
  - { match: a != b,  into: 0 <u (a ^ b), on: register }
  - { match: a == b,  into: "!(a != b)", on: register }
  - { match: a != b,  into: "!(a == b)", on: register }
  - { match: a <=u b, into: "!(b <u a)" }
  - { match: a <=s b, into: "!(b <s a)" }
  - { match: a <u b,  into: "!(b <=u a)", on: register }
  - { match: a <s b,  into: "!(b <=s a)", on: register }
  - { match: a <u b,  into: "(a ^ 1 << (width - 1)) <s (b ^ 1 << (width - 1))", on: register }
  - { match: a <s b,  into: "(a ^ 1 << (width - 1)) <u (b ^ 1 << (width - 1))", on: register }

  # Extensions
  - { match: "zext(a[source - 1:0])", into: a & -1 >>u (width - source), on: extension }
  - { match: "sext(a[source - 1:0])", into: a << (width - source) >>s (width - source), on: extension }
  - { match: "sext(a[source - 1:0])", into: "(a & -1 >>u (width - source) ^ 1 << (source - 1)) - (1 << (source - 1))", on: extension }

  # A wide operation from its halves
  - { match: a & b,  on: split, into: "concat(high(a) & high(b), low(a) & low(b))" }
  - { match: a | b,  on: split, into: "concat(high(a) | high(b), low(a) | low(b))" }
  - { match: a ^ b,  on: split, into: "concat(high(a) ^ high(b), low(a) ^ low(b))" }
  - { match: a + b,  on: split, into: "let sum = low(a) + low(b); concat(high(a) + high(b) + zext(sum <u low(a)), sum)" }
  - { match: a - b,  on: split, into: "concat(high(a) - high(b) - zext(low(a) <u low(b)), low(a) - low(b))" }
  - { match: a * b,  on: split, into: "concat(mulhu(low(a), low(b)) + low(a) * high(b) + high(a) * low(b), low(a) * low(b))" }
  - { match: a == b, on: split, into: (high(a) ^ high(b) | low(a) ^ low(b)) == 0 }
  - { match: a != b, on: split, into: (high(a) ^ high(b) | low(a) ^ low(b)) != 0 }
  - { match: a <u b, on: split, into: "high(a) == high(b) ? low(a) <u low(b) : high(a) <u high(b)" }
  - { match: a <s b, on: split, into: "high(a) == high(b) ? low(a) <u low(b) : high(a) <s high(b)" }
  - { match: clz(a),        on: split, into: "zext(high(a) == 0 ? clz(low(a)) + half : clz(high(a)))" }
  - { match: ctz(a),        on: split, into: "zext(low(a) == 0 ? ctz(high(a)) + half : ctz(low(a)))" }
  - { match: popcount(a),   on: split, into: zext(popcount(high(a)) + popcount(low(a))) }
  - { match: bswap(a),      on: split, into: "concat(bswap(low(a)), bswap(high(a)))" }
  - { match: bitreverse(a), on: split, into: "concat(bitreverse(low(a)), bitreverse(high(a)))" }
  # Shifting the carried bits in two steps keeps each amount below the width of a half.
  - match: a << b
    on: split
    into: |
      let by = low(b) & (half - 1)
      let far = (low(b) & half) != 0
      let lower = low(a) << by
      let upper = high(a) << by | low(a) >>u 1 >>u (by ^ (half - 1))
      concat(far ? lower : upper, far ? 0 : lower)
  - match: a >>u b
    on: split
    into: |
      let by = low(b) & (half - 1)
      let far = (low(b) & half) != 0
      let upper = high(a) >>u by
      let lower = low(a) >>u by | high(a) << 1 << (by ^ (half - 1))
      concat(far ? 0 : upper, far ? upper : lower)
  - match: a >>s b
    on: split
    into: |
      let by = low(b) & (half - 1)
      let far = (low(b) & half) != 0
      let upper = high(a) >>s by
      let lower = low(a) >>u by | high(a) << 1 << (by ^ (half - 1))
      concat(far ? high(a) >>s (half - 1) : upper, far ? upper : lower)

  # Floats
  - { match: fneg(a),            on: float, into: float(bits(a) ^ 1 << (width - 1)) }
  - { match: fabs(a),            on: float, into: float(bits(a) & -1 >>u 1) }
  - { match: "copysign(a, b)",   on: float, into: float(bits(a) & -1 >>u 1 | bits(b) & 1 << (width - 1)) }
  - { match: "funordered(a, b)", on: float, into: "!(feq(a, a) && feq(b, b))" }
  - { match: "fmuladd(a, b, c)", on: float, into: "fma(a, b, c)" }
  - { match: "fmuladd(a, b, c)", on: float, into: "fadd(fmul(a, b), c)" }
