/* Soft floats: each format that the front end has, and the conversions between them. */
#include "runtime.h"

enum rounding { TOWARD_ZERO, DOWN, UP, TIES_AWAY, TIES_TO_EVEN };

static int leading_zeros_32(uint32_t x) { return __builtin_clzl(x) - (WIDTH(long) - 32); }
static int leading_zeros_64(uint64_t x) { return __builtin_clzll(x); }
static int leading_zeros_128(uint128_t x) {
  return x >> 64 ? leading_zeros_64((uint64_t)(x >> 64)) : 64 + leading_zeros_64((uint64_t)x);
}
#define LEADING_ZEROS(x) \
  (WIDTH(x) == 32 ? leading_zeros_32(x) : WIDTH(x) == 64 ? leading_zeros_64(x) : leading_zeros_128(x))

/* Shifts right, and sets the lowest bit if any bit that was set is lost. */
#define SHIFT_STICKY(x, by) ((by) >= WIDTH(x) ? (x) != 0 : (x) >> (by) | ((x) >> (by) << (by) != (x)))

/* Calls a format's `pack` with a significand that may be wider than its own. */
#define PACK_ANY(pack, Narrow, sign, exponent, x)                                                  \
  ({                                                                                               \
    int excess = WIDTH(x) <= WIDTH(Narrow) || x == 0 ? 0 : WIDTH(x) - WIDTH(Narrow) - LEADING_ZEROS(x); \
    if (excess < 0) excess = 0;                                                                    \
    pack(sign, exponent + excess, (Narrow)SHIFT_STICKY(x, excess));                                \
  })

#define SWAP(a, b)          \
  do {                      \
    __typeof__(a) held = a; \
    a = b;                  \
    b = held;               \
  } while (0)

#define Float float
#define Bits uint32_t
#define Wide uint64_t
#define FRACTION 23
#define MODE sf
#define SUFFIX f
#include "float-format.h"

#define Float double
#define Bits uint64_t
#define Wide uint128_t
#define FRACTION 52
#define MODE df
#define SUFFIX
#include "float-format.h"

/* A NaN keeps the top of its payload, and becomes quiet. */
#define CONVERT(name, from, From, FromBits, from_fraction, to, To, ToBits, to_fraction)                  \
  To name(From number) {                                                                                 \
    FromBits a = __builtin_bit_cast(FromBits, number);                                                   \
    ToBits sign = (ToBits)(a >> (WIDTH(a) - 1)) << (WIDTH(ToBits) - 1), result;                          \
    if (~a << 1 >> (from_fraction + 1) == 0) {                                                           \
      FromBits fraction = a << (WIDTH(a) - from_fraction);                                               \
      ToBits top = (ToBits)((uint128_t)fraction << (128 - WIDTH(a)) >> (128 - to_fraction));             \
      result = sign | (ToBits)-1 >> (to_fraction + 1) << to_fraction | top;                              \
      if (fraction != 0) result |= (ToBits)1 << (to_fraction - 1);                                       \
    } else {                                                                                             \
      int exponent;                                                                                      \
      FromBits x = unpack_##from(a, &exponent);                                                          \
      result = PACK_ANY(pack_##to, ToBits, sign, exponent, x);                                           \
    }                                                                                                    \
    return __builtin_bit_cast(To, result);                                                               \
  }
#define CONVERT_BETWEEN(...) CONVERT(__VA_ARGS__)
#define SINGLE sf, float, uint32_t, 23
#define DOUBLE df, double, uint64_t, 52
#define QUAD tf, Quad, uint128_t, 112

CONVERT_BETWEEN(__extendsfdf2, SINGLE, DOUBLE)
CONVERT_BETWEEN(__truncdfsf2, DOUBLE, SINGLE)

#if __LDBL_MANT_DIG__ == 113
#define Quad long double
#define SUFFIX l
#elif defined __FLOAT128__
#define Quad __float128
#define SUFFIX f128
#endif

#ifdef Quad
#define Float Quad
#define Bits uint128_t
#define FRACTION 112
#define MODE tf
#include "float-format.h"

CONVERT_BETWEEN(__extendsftf2, SINGLE, QUAD)
CONVERT_BETWEEN(__extenddftf2, DOUBLE, QUAD)
CONVERT_BETWEEN(__trunctfsf2, QUAD, SINGLE)
CONVERT_BETWEEN(__trunctfdf2, QUAD, DOUBLE)
#endif

/* What hardware with 80-bit floats leaves to the runtime. Their exponent is a quad's, and their leading one is stored. */
#if __LDBL_MANT_DIG__ == 64
union extended {
  long double number;
  struct {
    uint64_t significand;
    uint16_t top;
  };
};

Quad __extendxftf2(long double number) {
  union extended a = {number};
  uint128_t quiet = (uint128_t)(number != number) << 111;
  return __builtin_bit_cast(Quad, (uint128_t)a.top << 112 | (uint128_t)(a.significand << 1) << 48 | quiet);
}

long double __trunctfxf2(Quad number) {
  uint128_t bits = __builtin_bit_cast(uint128_t, number), half = (uint128_t)1 << 48;
  bits = number != number ? bits | (uint128_t)1 << 111 : bits + half - 1 + (bits >> 49 & 1);
  uint16_t top = bits >> 112;
  uint64_t leading = (uint64_t)((top & 0x7fff) != 0) << 63;
  return (union extended){.significand = leading | (uint64_t)(bits >> 48) >> 1, .top = top}.number;
}

int128_t __fixxfti(long double number) { return __fixtfti(__extendxftf2(number)); }
uint128_t __fixunsxfti(long double number) { return __fixunstfti(__extendxftf2(number)); }
/* Each half is exact, so the sum rounds once. */
long double __floattixf(int128_t x) { return (int64_t)(x >> 64) * 0x1p64L + (uint64_t)x; }
long double __floatuntixf(uint128_t x) { return (uint64_t)(x >> 64) * 0x1p64L + (uint64_t)x; }
long double fminl(long double a, long double b) { return b < a || a != a ? b : a; }
long double fmaxl(long double a, long double b) { return b > a || a != a ? b : a; }
#endif
