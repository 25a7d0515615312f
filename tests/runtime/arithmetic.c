/* Prints a hash of each operation's results on edge values and on ROUNDS seeded ones. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static uint64_t state = 0x9e3779b97f4a7c15;
static uint64_t next(void) { return state ^= state << 13, state ^= state >> 7, state ^= state << 17; }

/* Long runs of equal bits make ties and cancellation likely. */
static uint64_t pattern(void) {
  uint64_t choice = next(), run = UINT64_MAX >> (choice & 63) << (choice >> 6 & 63);
  return choice >> 12 & 1 ? next() : choice >> 13 & 1 ? run ^ (choice >> 14 & 3) : next() & run;
}

static uint32_t hashes[40];
static const char *names[40];
static int position;

__attribute__((noinline)) static void note(const char *name, uint64_t value) {
  uint32_t hash = hashes[position] ^ (uint32_t)value;
  hash = (hash << 7 | hash >> 25) + (uint32_t)(value >> 32) + 1;
  hashes[position] = hash + (hash << 3);
  names[position++] = name;
}

static void report(const char *type) {
  while (position-- > 0) printf("%s %s %08lx\n", type, names[position], (unsigned long)hashes[position]);
  memset(hashes, 0, sizeof hashes);
}

/* Which NaN an operation gives differs between machines. */
__attribute__((noinline)) static void note_double(const char *name, double value) {
  note(name, isnan(value) ? 1 : __builtin_bit_cast(uint64_t, value));
}
__attribute__((noinline)) static void note_float(const char *name, float value) {
  note(name, isnan(value) ? 1 : __builtin_bit_cast(uint32_t, value));
}

#define INTEGER(value) note(#value, (uint64_t)(value))
#define REAL(value) _Generic(value, float: note_float, default: note_double)(#value, value)

#define FLOATS(T, Other, s, Bits, fraction)                                                                \
  static void try_##T(T a, T b, T c, uint64_t n) {                                                         \
    position = 0;                                                                                          \
    REAL(a + b), REAL(a - b), REAL(a * b), REAL(a / b), REAL((Other)a), REAL(sqrt##s(a));                  \
    INTEGER(a < b), INTEGER(a <= b), INTEGER(a == b), INTEGER(__builtin_isunordered(a, b));                \
    REAL((T)n), REAL((T)(int64_t)n), REAL((T)(uint32_t)n), REAL((T)(int32_t)n);                            \
    INTEGER(fabs##s(a) < 0x1p31 ? (int32_t)a : 0), INTEGER(a > -1 && a < 0x1p32 ? (uint32_t)a : 0);        \
    INTEGER(fabs##s(a) < 0x1p63 ? (int64_t)a : 0), INTEGER(a > -1 && a < 0x1p64 ? (uint64_t)a : 0);        \
    EXACT(s)                                                                                               \
  }                                                                                                        \
  static T any_##T(void) {                                                                                 \
    Bits bits = (Bits)pattern(), one = __builtin_bit_cast(Bits, (T)1), near = (Bits)next() & 63;           \
    if (next() & 3) bits = (bits & ~(one | one << 1)) | (one + ((near - 8) << fraction));                  \
    return __builtin_bit_cast(T, bits);                                                                    \
  }                                                                                                        \
  static void test_##T(void) {                                                                             \
    const Bits unit = (Bits)1 << fraction, one = __builtin_bit_cast(Bits, (T)1), top = (one | one << 1);   \
    const Bits edges[] = {0, 1, unit - 1, unit, one - unit, one - 1, one, one + 1, one + unit / 2, top - 1, top, top + unit / 2}; \
    for (int i = 0; i < 24 * 24; i++) {                                                                    \
      T a = __builtin_bit_cast(T, edges[i % 12]), b = __builtin_bit_cast(T, edges[i / 24 % 12]);           \
      try_##T(i % 24 < 12 ? a : -a, i < 24 * 12 ? b : -b, i % 5 ? -a : b, (uint64_t)1 << i % 64);          \
    }                                                                                                      \
    for (long i = 0; i < ROUNDS; i++) {                                                                    \
      T a = any_##T(), b = any_##T(), c = any_##T();                                                       \
      try_##T(a, b, i & 1 ? c : -(a * b), pattern());                                                      \
    }                                                                                                      \
    report(#T);                                                                                            \
  }

/* With 16-bit addresses there is room for one part at a time. */
#if PART & 4
#define EXACT(s)                                                                                           \
  int twos;                                                                                                \
  REAL(fma##s(a, b, c)), REAL(fmod##s(a, b)), REAL(ldexp##s(a, (int)(n % 4400) - 2200)), REAL(frexp##s(a, &twos)); \
  REAL(floor##s(a)), REAL(ceil##s(a)), REAL(trunc##s(a)), REAL(round##s(a)), REAL(rint##s(a)), REAL(modf##s(a, &c));
#else
#define EXACT(s)
#endif

FLOATS(float, double, f, uint32_t, 23)
FLOATS(double, float, , uint64_t, 52)

#define DIVISIONS(S, U)                                                                   \
  {                                                                                       \
    U a = (U)x, b = (U)y | ((U)y == 0);                                                   \
    INTEGER((U)(1u * a * b)), INTEGER(a / b), INTEGER(a % b);                             \
    INTEGER((S)b == -1 ? 0 : (S)a / (S)b), INTEGER((S)b == -1 ? 0 : (S)a % (S)b);         \
  }

static void test_integers(void) {
  for (long i = 0; i < ROUNDS; i++) {
    uint64_t x = pattern(), y = pattern();
    position = 0;
    DIVISIONS(int16_t, uint16_t) DIVISIONS(int32_t, uint32_t) DIVISIONS(int64_t, uint64_t)
  }
  report("integer");
}

#if PART & 16
#if __LDBL_MANT_DIG__ == 113
typedef long double Quad;
#else
typedef __float128 Quad;
#endif

static Quad any_quad(void) {
  uint64_t halves[] = {pattern(), pattern()};
  if (next() & 3) halves[1] = (halves[1] & 0x8000ffffffffffff) | (0x3ff0 + (next() & 127)) << 48;
  return __builtin_bit_cast(Quad, halves);
}

static void note_quad(const char *name, Quad value) {
  uint64_t halves[2] = {1, 1};
  if (value == value) memcpy(halves, &value, 16);
  note(name, halves[0]), note(name, halves[1]);
}

static void test_quad(void) {
  for (long i = 0; i < ROUNDS; i++) {
    Quad a = any_quad(), b = any_quad();
    position = 0;
    note_quad("+", a + b), note_quad("-", a - b), note_quad("*", a * b), note_quad("/", a / b);
    note_quad("double", any_double()), note_quad("integer", (int64_t)pattern());
    REAL((double)a), REAL((float)a), INTEGER(a < b), INTEGER(a > -0x1p63 && a < 0x1p63 ? (int64_t)a : 0);
  }
  report("quad");
}
#else
static void test_quad(void) {}
#endif

int main(void) {
  if (PART & 1) test_float();
  if (PART & 2) test_double();
  if (PART & 8) test_integers();
  test_quad();
  return 0;
}
