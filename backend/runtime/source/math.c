/* The elementary functions, by range reduction and series. They are small, not fast, and not correctly rounded. */
#include <math.h>

#include "runtime.h"

/* The upper part has trailing zeros, so that its product with an exponent is exact. */
#define LN2_HIGH 0x1.62e42fee00000p-1
#define LN2_LOW 0x1.a39ef35793c76p-33

/* The sum of two doubles, which has twice their precision. */
struct pair {
  double high, low;
};

static struct pair exact_sum(double a, double b) {
  double high = a + b, part = high - a;
  return (struct pair){high, (a - (high - part)) + (b - part)};
}

static struct pair product(struct pair a, struct pair b) {
  double high = a.high * b.high;
  if (!isfinite(high)) return (struct pair){high, 0};
  return exact_sum(high, __builtin_fma(a.high, b.high, -high) + (a.high * b.low + a.low * b.high));
}

static const struct pair LN2 = {M_LN2, 0x1.abc9e3b39803fp-56}, LN10 = {M_LN10, -0x1.f48ad494ea3e9p-53};
static const struct pair LOG2E = {M_LOG2E, 0x1.777d0ffda0d24p-56}, LOG10E = {M_LOG10E, 0x1.95355baaafad3p-57};
static const struct pair HALF_PI = {M_PI_2, 0x1.1a62633145c07p-54};

/* exp(x) - 1, for x within a half of zero. */
static double exp_series(double x) {
  double sum = 0;
  for (int n = 16; n > 1; n--) sum = (1 + sum) * x / n;
  return x + x * sum;
}

static double exp_of(struct pair x) {
  if (!(fabs(x.high) < 800)) return x.high < 0 ? 0 : x.high * INFINITY;
  double twos = rint(x.high * M_LOG2E);
  return ldexp(1 + exp_series((x.high - twos * LN2_HIGH) + (x.low - twos * LN2_LOW)), (int)twos);
}

/* log(m) is 2 atanh((m - 1) / (m + 1)). */
static struct pair log_of(double x) {
  if (!(x > 0 && x < INFINITY)) return (struct pair){x == 0 ? -INFINITY : x < 0 ? NAN : x, 0};
  int twos;
  double m = frexp(x, &twos);
  if (m < M_SQRT1_2) m += m, twos--;
  struct pair below = exact_sum(m, 1);
  double s = (m - 1) / below.high, square = s * s, tail = 0;
  double s_low = (__builtin_fma(-s, below.high, m - 1) - s * below.low) / below.high;
  for (int n = 25; n > 1; n -= 2) tail = (tail + 2.0 / n) * square;
  struct pair sum = exact_sum(twos * LN2_HIGH, s + s);
  return exact_sum(sum.high, sum.low + twos * LN2_LOW + 2 * s_low * (1 + square) + s * tail);
}

double exp(double x) { return exp_of((struct pair){x, 0}); }
double exp2(double x) { return exp_of(product((struct pair){x, 0}, LN2)); }
double expm1(double x) { return fabs(x) < 0.5 ? copysign(exp_series(x), x) : exp(x) - 1; }
double log(double x) { return log_of(x).high; }
double log2(double x) { return product(log_of(x), LOG2E).high; }
double log10(double x) { return product(log_of(x), LOG10E).high; }

/* Repeated squaring gives exactly the powers that a double can hold. */
static double whole_power(double x, int power) {
  int twos;
  struct pair base = {frexp(x, &twos), 0}, result = {1, 0};
  for (int left = power < 0 ? -power : power; left != 0; left >>= 1, base = product(base, base))
    if (left & 1) result = product(result, base);
  double quotient = 1 / result.high;
  double inverse = quotient + quotient * (__builtin_fma(-quotient, result.high, 1) - quotient * result.low);
  return ldexp(power < 0 ? inverse : result.high, (int)fmax(-4000, fmin(4000, (double)twos * power)));
}

double pow(double x, double y) {
  if (y == 0 || x == 1 || (x == -1 && isinf(y))) return 1;
  int whole = y == floor(y);
  if (x < 0 && isfinite(x) && !whole) return NAN;
  if (whole && fabs(y) <= 256 && x != 0 && isfinite(x)) return whole_power(x, (int)y);
  double magnitude = exp_of(product(log_of(fabs(x)), (struct pair){y, 0}));
  return signbit(x) && fabs(fmod(y, 2)) == 1 ? -magnitude : magnitude;
}

double exp10(double x) { return x == floor(x) ? pow(10, x) : exp_of(product((struct pair){x, 0}, LN10)); }

double cbrt(double x) {
  if (x == 0 || !isfinite(x)) return x;
  double root = copysign(exp(log(fabs(x)) / 3), x);
  return root - (root - x / (root * root)) / 3;
}

double hypot(double x, double y) {
  if (isinf(x) || isinf(y)) return INFINITY;
  int twos;
  frexp(fmax(fabs(x), fabs(y)), &twos);
  x = ldexp(x, -twos), y = ldexp(y, -twos);
  return ldexp(sqrt(x * x + y * y), twos);
}

/* Halving after the first factor keeps the largest results from overflowing early. */
static double half_exp(double x) {
  double root = exp(x / 2);
  return root / 2 * root;
}

double cosh(double x) { return fabs(x) > 700 ? half_exp(fabs(x)) : (exp(x) + exp(-x)) / 2; }
double sinh(double x) { return fabs(x) > 700 ? copysign(half_exp(fabs(x)), x) : (expm1(x) - expm1(-x)) / 2; }
double tanh(double x) { return fabs(x) > 20 ? copysign(1, x) : expm1(2 * x) / (expm1(2 * x) + 2); }

/* The bits of 2 / pi, with the point after the first word. */
static const uint64_t TWO_OVER_PI[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41,
    0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7,
    0x4f463f669e5fea2d, 0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

/* Takes whole quarter turns off a positive x and counts them, by Payne and Hanek's method. */
static double reduce(double x, unsigned *quarters) {
  *quarters = 0;
  if (x <= M_PI_4) return x;
  int exponent;
  uint64_t significand = (uint64_t)ldexp(frexp(x, &exponent), 53);
  /* The bits before these add only whole turns. */
  unsigned first = (unsigned)(exponent - 53 - 2 + 64), shift = first % 64;
  uint128_t turns = 0;
  for (unsigned i = 0; i < 3; i++) {
    const uint64_t *word = TWO_OVER_PI + first / 64 + i;
    uint128_t part = (uint128_t)significand * (word[0] << shift | word[1] >> 1 >> (63 - shift));
    turns += i == 0 ? part << 64 : i == 1 ? part : part >> 64;
  }
  *quarters = (unsigned)((turns + ((uint128_t)1 << 125)) >> 126);
  int128_t rest = (int128_t)(turns << 2) >> 1;
  double high = (double)rest;
  return ldexp(product((struct pair){high, (double)(rest - (int128_t)high)}, HALF_PI).high, -127);
}

/* The sine of a positive x plus so many quarter turns. */
static double sine(double x, unsigned more) {
  if (!isfinite(x)) return NAN;
  unsigned quarters;
  x = reduce(x, &quarters);
  quarters += more;
  double square = x * x, sum = 0;
  for (int n = quarters & 1 ? 20 : 19; n > 1; n -= 2) sum = -(1 + sum) * square / (n * (n - 1));
  double result = quarters & 1 ? 1 + sum : x + x * sum;
  return quarters & 2 ? -result : result;
}

double sin(double x) { return signbit(x) ? -sine(-x, 0) : sine(x, 0); }
double cos(double x) { return sine(fabs(x), 1); }
double tan(double x) { return sin(x) / cos(x); }

/* For x within tan(pi / 8) of zero. */
static double atan_series(double x) {
  double square = x * x, sum = 0;
  for (int n = 45; n > 1; n -= 2) sum = -(sum + 1.0 / n) * square;
  return x + x * sum;
}

double atan(double x) {
  double a = fabs(x);
  if (a > M_SQRT2 + 1) a = HALF_PI.high + (HALF_PI.low - atan_series(1 / a));
  else if (a > M_SQRT2 - 1) a = HALF_PI.high / 2 + (HALF_PI.low / 2 + atan_series((a - 1) / (a + 1)));
  else a = atan_series(a);
  return copysign(a, x);
}

double atan2(double y, double x) {
  if (isnan(x) || isnan(y)) return NAN;
  double angle = y == 0 ? 0 : isinf(x) && isinf(y) ? M_PI_4 : atan(fabs(y / x));
  return copysign(signbit(x) ? M_PI - (angle - 2 * HALF_PI.low) : angle, y);
}

double asin(double x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
double acos(double x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

#define UNARY(name) \
  float name##f(float x) { return (float)name(x); }
#define BINARY(name) \
  float name##f(float x, float y) { return (float)name(x, y); }

UNARY(exp) UNARY(exp2) UNARY(exp10) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(cbrt)
UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
BINARY(pow) BINARY(atan2) BINARY(hypot)
