/* Multiplication and division from shifts and additions, under libgcc's names. Division by zero gives all ones. */
#include "runtime.h"

#define INTEGER_HELPERS(mode, Signed, Unsigned)                                                  \
  Unsigned __mul##mode##3(Unsigned a, Unsigned b) {                                              \
    Unsigned product = 0;                                                                        \
    for (; b != 0; a += a, b >>= 1)                                                              \
      if (b & 1) product += a;                                                                   \
    return product;                                                                              \
  }                                                                                              \
                                                                                                 \
  /* Lines the divisor up under the dividend, so that small quotients take few steps. */         \
  __attribute__((noinline)) static Unsigned divide_##mode(Unsigned a, Unsigned b, int rest) {    \
    if (b == 0) return rest ? a : (Unsigned)-1;                                                  \
    int steps = 1;                                                                               \
    for (Unsigned half = a >> 1; b <= half; b += b) steps++;                                     \
    Unsigned quotient = 0;                                                                       \
    for (; steps > 0; steps--, b >>= 1) {                                                        \
      quotient += quotient;                                                                      \
      if (a >= b) a -= b, quotient |= 1;                                                         \
    }                                                                                            \
    return rest ? a : quotient;                                                                  \
  }                                                                                              \
                                                                                                 \
  static Unsigned magnitude_##mode(Signed a) { return a < 0 ? -(Unsigned)a : (Unsigned)a; }      \
                                                                                                 \
  Unsigned __udiv##mode##3(Unsigned a, Unsigned b) { return divide_##mode(a, b, 0); }            \
  Unsigned __umod##mode##3(Unsigned a, Unsigned b) { return divide_##mode(a, b, 1); }            \
                                                                                                 \
  Signed __div##mode##3(Signed a, Signed b) {                                                    \
    Unsigned quotient = divide_##mode(magnitude_##mode(a), magnitude_##mode(b), 0);              \
    return (a ^ b) < 0 ? -quotient : quotient;                                                   \
  }                                                                                              \
                                                                                                 \
  Signed __mod##mode##3(Signed a, Signed b) {                                                    \
    Unsigned rest = divide_##mode(magnitude_##mode(a), magnitude_##mode(b), 1);                  \
    return a < 0 ? -rest : rest;                                                                 \
  }

INTEGER_HELPERS(hi, int16_t, uint16_t)
INTEGER_HELPERS(si, int32_t, uint32_t)
INTEGER_HELPERS(di, int64_t, uint64_t)
INTEGER_HELPERS(ti, int128_t, uint128_t)
