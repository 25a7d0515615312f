/* Inline assembly with operands on the x87's stack. */
__attribute__((noinline)) long double root(long double x) {
  __asm__("fsqrt" : "+t"(x));
  return x;
}

__attribute__((noinline)) long double second_less_first(long double a, long double b) {
  long double result;
  __asm__("fsubrp %%st, %%st(1)" : "=t"(result) : "0"(a), "u"(b) : "st(1)");
  return result;
}

__attribute__((noinline)) long double angle(long double y, long double x) {
  __asm__("fpatan" : "+t"(x) : "u"(y) : "st(1)");
  return x;
}

int main(void) {
  if ((int)(angle(1, 1) * 4000) != 3141) return 2;
  for (int i = 0; i < 20; i++) {
    if (root(i * i) != i || second_less_first(10, i) != i - 10) return 1;
  }
  return 0;
}
