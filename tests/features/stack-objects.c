/* Variable-length and over-aligned objects, beside calls that pass arguments on the stack. */
#define CHECK(test) if (!(test)) return __LINE__
typedef __UINTPTR_TYPE__ address;
static volatile address seen;
__attribute__((noinline)) int sum(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j, char *k) {
  seen = (address)k;
  return a + b + c + d + e + f + g + h + i + j + *k;
}
__attribute__((noinline)) int grow(int count, int b, int c, int d, int e, int f, int g, int h, int onStack) {
  _Alignas(128) char aligned[3] = {1, 2, 3};
  volatile char far[3000];
  address first = 0;
  far[2999] = 4;
  for (int round = 0; round < 3; round++) {
    char line[count];
    line[0] = round, line[count - 1] = 9;
    CHECK(sum(1, b, c, d, e, f, g, h, onStack, 10, line) == 55 + round && line[count - 1] == 9);
    CHECK(round == 0 || seen == first);
    first = seen;
  }
  char *block = __builtin_alloca_with_align(count, 512);
  *block = 5;
  CHECK(sum(0, 0, 0, 0, 0, 0, 0, 0, 0, far[2999], block) == 9 && seen % 64 == 0);
  CHECK(sum(0, 0, 0, 0, 0, 0, 0, 0, 0, 0, aligned + 2) == 3 && seen % 128 == 2);
  return 0;
}
__attribute__((noinline)) void *caller(void) { return __builtin_return_address(0); }
__attribute__((noinline)) int below(char *outer) { return (char *)__builtin_frame_address(0) <= outer; }
/* The callee finds an over-aligned argument by rounding its address, at whatever depth the caller is. */
struct wide { _Alignas(64) int value; };
__attribute__((noinline)) int fetch(int count, ...) {
  __builtin_va_list list;
  __builtin_va_start(list, count);
  return __builtin_va_arg(list, struct wide).value;
}
__attribute__((noinline)) int pass(int value) { return fetch(1, (struct wide){value}) + 1; }
__attribute__((noinline)) int passBelow(int depth) {
  seen = (address)__builtin_alloca(depth);
  return pass(depth) - depth;
}
int main(void) {
#ifdef __x86_64__
  for (int depth = 16; depth <= 64; depth += 16) CHECK(passBelow(depth) == 1);
#endif
  volatile int count = 37;
  char local;
  CHECK(((address)__builtin_alloca(count) | (address)__builtin_alloca(count)) % 16 == 0);
  CHECK(caller() != 0 && below(&local));
  return grow(count, 2, 3, 4, 5, 6, 7, 8, 9);
}
