/*
 * IEEE 754 arithmetic for one format, from integer operations alone. It rounds to nearest, ties to even, keeps
 * subnormals, and raises no flags. The includer defines:
 *
 *   Float, Bits  the C type, and the unsigned integer of its width
 *   FRACTION     the bits of its fraction
 *   MODE         libgcc's name for it
 *   SUFFIX       what <math.h> adds to names
 *   Wide         if there is one, the unsigned integer of twice the width
 */
#define OWN(name) JOIN(name, _, MODE)
#define HELPER(before, after) JOIN(__##before, MODE, after)
#define MATH(name) JOIN(name, SUFFIX, )

#define EXPONENT (WIDTH(Bits) - 1 - FRACTION)
#define BIAS ((1 << (EXPONENT - 1)) - 1)
#define BIT(position) ((Bits)1 << (position))
#define SIGN BIT(WIDTH(Bits) - 1)
#define INFINITE (SIGN - BIT(FRACTION))
#define QUIET BIT(FRACTION - 1)
#define INVALID (INFINITE | QUIET)
#define ONE ((Bits)BIAS << FRACTION)
#define BITS(x) __builtin_bit_cast(Bits, x)
#define FLOAT(x) __builtin_bit_cast(Float, (Bits)(x))
#define MAGNITUDE(x) ((x) & ~SIGN)
#define IS_NAN(x) (MAGNITUDE(x) > INFINITE)
#define FIRST_NAN(a, b) ((IS_NAN(a) ? a : b) | QUIET)

/* The float nearest to significand * 2^exponent. A set lowest bit may stand for anything that was lost below it. */
__attribute__((noinline)) static Bits OWN(pack)(Bits sign, int exponent, Bits significand) {
  if (significand == 0) return sign;
  int shift = LEADING_ZEROS(significand);
  significand <<= shift;
  exponent += WIDTH(Bits) - 1 - shift + BIAS;
  if (exponent > 2 * BIAS) return sign | INFINITE;
  if (exponent < 1) {
    significand = SHIFT_STICKY(significand, 1 - exponent);
    exponent = 1;
  }
  unsigned rest = (unsigned)significand & ((1u << EXPONENT) - 1);
  /* The leading one adds to the exponent, and so may a carry from rounding. */
  Bits result = ((Bits)(exponent - 1) << FRACTION) + (significand >> EXPONENT);
  return sign | (result + (rest + ((unsigned)result & 1) > 1u << (EXPONENT - 1)));
}

/* The magnitude of a finite x is the result * 2^exponent. Unless x is zero, the result's top bit is set. */
__attribute__((noinline)) static Bits OWN(unpack)(Bits x, int *exponent) {
  int biased = (int)(MAGNITUDE(x) >> FRACTION);
  Bits significand = x << EXPONENT & ~SIGN;
  if (biased != 0) significand |= SIGN;
  else if (significand != 0) {
    int shift = LEADING_ZEROS(significand);
    significand <<= shift;
    biased = 1 - shift;
  }
  *exponent = biased - BIAS - (WIDTH(Bits) - 1);
  return significand;
}

__attribute__((noinline)) static Bits OWN(add)(Bits a, Bits b) {
  if (IS_NAN(a) || IS_NAN(b)) return FIRST_NAN(a, b);
  if (MAGNITUDE(a) < MAGNITUDE(b)) SWAP(a, b);
  if (MAGNITUDE(a) == INFINITE) return (a ^ b) == SIGN ? INVALID : a;
  if ((a ^ b) == SIGN) return 0;
  if (MAGNITUDE(b) == 0) return a;
  int exponent, lesser;
  Bits x = OWN(unpack)(a, &exponent) >> 1, y = OWN(unpack)(b, &lesser) >> 1;
  y = SHIFT_STICKY(y, exponent - lesser);
  return OWN(pack)(a & SIGN, exponent + 1, (a ^ b) & SIGN ? x - y : x + y);
}

Float HELPER(add, 3)(Float a, Float b) { return FLOAT(OWN(add)(BITS(a), BITS(b))); }
Float HELPER(sub, 3)(Float a, Float b) { return FLOAT(OWN(add)(BITS(a), BITS(b) ^ SIGN)); }

Float HELPER(mul, 3)(Float first, Float second) {
  Bits a = BITS(first), b = BITS(second), sign = (a ^ b) & SIGN;
  if (IS_NAN(a) || IS_NAN(b)) return FLOAT(FIRST_NAN(a, b));
  if (MAGNITUDE(a) == INFINITE || MAGNITUDE(b) == INFINITE)
    return FLOAT(MAGNITUDE(a) == 0 || MAGNITUDE(b) == 0 ? INVALID : sign | INFINITE);
  int exponent, other;
  Bits x = OWN(unpack)(a, &exponent), y = OWN(unpack)(b, &other);
  const int half = WIDTH(Bits) / 2;
  const Bits mask = BIT(half) - 1;
  Bits low = (x & mask) * (y & mask);
  Bits middle = (x >> half) * (y & mask) + (low >> half);
  Bits cross = (x & mask) * (y >> half) + (middle & mask);
  Bits high = (x >> half) * (y >> half) + (middle >> half) + (cross >> half);
  return FLOAT(OWN(pack)(sign, exponent + other + WIDTH(Bits), high | (((low | cross) & mask) != 0)));
}

Float HELPER(div, 3)(Float first, Float second) {
  Bits a = BITS(first), b = BITS(second), sign = (a ^ b) & SIGN;
  if (IS_NAN(a) || IS_NAN(b)) return FLOAT(FIRST_NAN(a, b));
  if (MAGNITUDE(a) == INFINITE || MAGNITUDE(b) == 0)
    return FLOAT(MAGNITUDE(a) == MAGNITUDE(b) ? INVALID : sign | INFINITE);
  if (MAGNITUDE(b) == INFINITE) return FLOAT(sign);
  int exponent, other;
  Bits x = OWN(unpack)(a, &exponent) >> 1, y = OWN(unpack)(b, &other) >> 1, quotient = 0;
  for (int step = 0; step < FRACTION + 4; step++, x += x) {
    quotient += quotient;
    if (x >= y) x -= y, quotient |= 1;
  }
  return FLOAT(OWN(pack)(sign, exponent - other - (FRACTION + 3), quotient | (x != 0)));
}

/* -1, 0 or 1; or `unordered`. */
__attribute__((noinline)) static int OWN(compare)(Bits a, Bits b, int unordered) {
  if (IS_NAN(a) || IS_NAN(b)) return unordered;
  if (a == b || MAGNITUDE(a | b) == 0) return 0;
  return ((a | b) & SIGN ? a > b : a < b) ? -1 : 1;
}

int HELPER(eq, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), 1); }
int HELPER(ne, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), 1); }
int HELPER(lt, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), 1); }
int HELPER(le, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), 1); }
int HELPER(gt, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), -1); }
int HELPER(ge, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), -1); }
int HELPER(unord, 2)(Float a, Float b) { return OWN(compare)(BITS(a), BITS(b), 2) == 2; }

/* C leaves the result open where a float is out of an integer's range. */
#define CONVERSIONS(integer, Signed, Unsigned)                                                             \
  Unsigned HELPER(fixuns, integer)(Float a) {                                                              \
    int exponent;                                                                                          \
    Bits x = OWN(unpack)(BITS(a), &exponent);                                                              \
    if (exponent <= -WIDTH(Bits) || exponent >= WIDTH(Unsigned)) return 0;                                 \
    return exponent < 0 ? (Unsigned)(x >> -exponent) : (Unsigned)x << exponent;                            \
  }                                                                                                        \
  Signed HELPER(fix, integer)(Float a) {                                                                   \
    Unsigned magnitude = HELPER(fixuns, integer)(a);                                                       \
    return BITS(a) & SIGN ? -magnitude : magnitude;                                                        \
  }                                                                                                        \
  Float JOIN(__floatun, integer, MODE)(Unsigned a) { return FLOAT(PACK_ANY(OWN(pack), Bits, 0, 0, a)); }   \
  Float JOIN(__float, integer, MODE)(Signed a) {                                                           \
    Unsigned magnitude = a < 0 ? -(Unsigned)a : (Unsigned)a;                                               \
    return FLOAT(PACK_ANY(OWN(pack), Bits, a < 0 ? SIGN : 0, 0, magnitude));                               \
  }

CONVERSIONS(si, int32_t, uint32_t)
CONVERSIONS(di, int64_t, uint64_t)
CONVERSIONS(ti, int128_t, uint128_t)

#include "float-math.h"

#undef CONVERSIONS
#undef Float
#undef Bits
#undef FRACTION
#undef MODE
#undef SUFFIX
#undef Wide
