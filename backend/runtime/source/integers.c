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

/* Shifts right by moving the top bits, one at a time, in at the bottom of the result. */
#define SHIFT_HELPERS(mode, Signed, Unsigned)                                            \
  /* Keeps the optimiser from turning a test of the sign back into a shift. */           \
  static Unsigned opaque_##mode(Unsigned a) {                                            \
    __asm__ volatile("" : "+r"(a));                                                      \
    return a;                                                                            \
  }                                                                                      \
  __attribute__((noinline)) static Unsigned shift_##mode(Unsigned a, int by, Unsigned result) { \
    for (; by < WIDTH(a); by++, a += a) {                                                \
      result += result;                                                                  \
      if ((Signed)a < 0) result = opaque_##mode(result) + 1;                             \
    }                                                                                    \
    return result;                                                                       \
  }                                                                                      \
  Unsigned __lshr##mode##3(Unsigned a, int by) { return shift_##mode(a, by & (WIDTH(a) - 1), 0); } \
  Unsigned __ashr##mode##3(Unsigned a, int by) {                                         \
    if ((Signed)a < 0) return ~shift_##mode(~opaque_##mode(a), by & (WIDTH(a) - 1), 0);                 \
    return shift_##mode(a, by & (WIDTH(a) - 1), 0);                                      \
  }

/* Shifts of two words, for a CPU on which even the shift of one is a loop. */
#define WIDE_SHIFT_RIGHT(name, Wide, Half, Word)                                         \
  Wide name(Wide a, int by) {                                                            \
    Word low = (Word)a;                                                                  \
    Half high = (Half)(a >> WIDTH(low));                                                 \
    if (by & WIDTH(low)) low = (Word)high, high = high < 0 ? -1 : 0;                     \
    if (by &= WIDTH(low) - 1) low = low >> by | (Word)high << (WIDTH(low) - by), high >>= by; \
    return (Wide)high << WIDTH(low) | low;                                               \
  }
#define WIDE_SHIFT_HELPERS(mode, Wide, Signed, Word)                                     \
  WIDE_SHIFT_RIGHT(__lshr##mode##3, Wide, Word, Word)                                    \
  WIDE_SHIFT_RIGHT(__ashr##mode##3, Wide, Signed, Word)                                  \
  Wide __ashl##mode##3(Wide a, int by) {                                                 \
    Word low = (Word)a, high = (Word)(a >> WIDTH(low));                                  \
    if (by & WIDTH(low)) high = low, low = 0;                                            \
    if (by &= WIDTH(low) - 1) high = high << by | low >> (WIDTH(low) - by), low <<= by;  \
    return (Wide)high << WIDTH(low) | low;                                               \
  }

#if __SIZEOF_POINTER__ == 2
SHIFT_HELPERS(hi, int16_t, uint16_t)
WIDE_SHIFT_HELPERS(si, uint32_t, int16_t, uint16_t)
#elif __SIZEOF_POINTER__ == 4
SHIFT_HELPERS(si, int32_t, uint32_t)
WIDE_SHIFT_HELPERS(di, uint64_t, int32_t, uint32_t)
#else
SHIFT_HELPERS(di, int64_t, uint64_t)
WIDE_SHIFT_HELPERS(ti, uint128_t, int64_t, uint64_t)
#endif
