/* Prints each elementary function's results, a line for each. */
#include <math.h>
#include <stdio.h>

static const volatile double values[] = {0,   -0.0, 1e-300, 1e-9, 0.1,    0.4,   0.5,  -0.75, 0.999, 1,       -1,        1.001,
                                         2,   -3,   M_PI,   10,   -17.25, 100.5, 709,  -740,  1e6,   1e22,    1e300,     INFINITY,
                                         -INFINITY, NAN};
#define COUNT (int)(sizeof values / sizeof *values)
#define UNARY(f) \
  for (int i = 0; i < COUNT; i++) printf(#f "(%g) %.17g\n", values[i], f(values[i]));
#define BINARY(f)                                                                                    \
  for (int i = 0; i < COUNT; i++)                                                                    \
    for (int j = 0; j < COUNT; j++) printf(#f "(%g,%g) %.17g\n", values[i], values[j], f(values[i], values[j]));

int main(void) {
  UNARY(exp) UNARY(exp2) UNARY(expm1) UNARY(log) UNARY(log2) UNARY(log10) UNARY(cbrt)
  UNARY(sin) UNARY(cos) UNARY(tan) UNARY(asin) UNARY(acos) UNARY(atan) UNARY(sinh) UNARY(cosh) UNARY(tanh)
  BINARY(pow) BINARY(atan2) BINARY(hypot)
  return 0;
}
