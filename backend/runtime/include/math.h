#pragma once

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#undef INFINITY
#define INFINITY __builtin_inff()
#undef NAN
#define NAN __builtin_nanf("")

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isnan(x) __builtin_isnan(x)
#define isinf(x) __builtin_isinf(x)
#define isfinite(x) __builtin_isfinite(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

/* These are exact or correctly rounded. */
#define __EXACT(T, s)                                                                                    \
  T fabs##s(T), sqrt##s(T), trunc##s(T), floor##s(T), ceil##s(T), round##s(T), roundeven##s(T);          \
  T rint##s(T), nearbyint##s(T), copysign##s(T, T), fmin##s(T, T), fmax##s(T, T), fmod##s(T, T);         \
  T modf##s(T, T *), frexp##s(T, int *), ldexp##s(T, int), scalbn##s(T, int);                            \
  long lround##s(T), lrint##s(T);                                                                        \
  long long llround##s(T), llrint##s(T);
__EXACT(float, f)
__EXACT(double, )
#if __LDBL_MANT_DIG__ == 113
__EXACT(long double, l)
#endif
#undef __EXACT

float fmaf(float, float, float);
double fma(double, double, double);

#define __ELEMENTARY(T, s)                                                                               \
  T exp##s(T), exp2##s(T), exp10##s(T), expm1##s(T), log##s(T), log2##s(T), log10##s(T), pow##s(T, T);   \
  T sin##s(T), cos##s(T), tan##s(T), asin##s(T), acos##s(T), atan##s(T), atan2##s(T, T);                 \
  T sinh##s(T), cosh##s(T), tanh##s(T), cbrt##s(T), hypot##s(T, T);
__ELEMENTARY(float, f)
__ELEMENTARY(double, )
#undef __ELEMENTARY
