/* Jump tables, bit tests, sparse and wide switches, computed goto, and calls in tail position. */
#define CHECK(test) if (!(test)) return __LINE__
#define NOINLINE __attribute__((noinline))
static volatile int sink;
NOINLINE int dense(signed char key) {
  switch (key) {
    case -2: sink = 1; return 10;
    case -1: sink += 2; return 11;
    case 0: sink ^= 3;
    case 1: return sink = 12;
    case 3: sink -= 4; return 13;
    case 4 ... 9: sink |= 5; return 14;
    case 120: sink &= 6; return 15;
    default: return -1;
  }
}
NOINLINE int vowel(unsigned letter) {
  switch (letter) { case 'a': case 'e': case 'i': case 'o': case 'u': return sink = 1; }
  return 0;
}
NOINLINE int sparse(unsigned long long key) {
  switch (key) {
    case 5: return sink = 1;
    case 1000: return sink += 2, 2;
    case 0x80000000: return sink -= 3, 3;
    case 0x100000005: return sink ^= 4, 4;
    case -1ULL: return sink |= 5, 5;
  }
  return 0;
}
NOINLINE int interpret(const char *code) {
  static void *const labels[] = {&&add, &&swap, &&twice, &&stop};
  int a = 1, b = 100, held;
  goto *labels[*code++];
add: a += b; goto *labels[*code++];
swap: held = a, a = b, b = held; goto *labels[*code++];
twice: a *= 2; goto *labels[*code++];
stop: return a - b;
}
NOINLINE int isOdd(unsigned n);
static int (*volatile viaPointer)(unsigned) = isOdd;
NOINLINE int isEven(unsigned n) { if (n == 0) return 1; __attribute__((musttail)) return viaPointer(n - 1); }
NOINLINE int isOdd(unsigned n) { if (n == 0) return 0; __attribute__((musttail)) return isEven(n - 1); }
int main(void) {
  int total = 0;
  for (volatile int key = -128; key < 128; key++) total += dense(key) + vowel(key);
  CHECK(total == 10 + 11 + 24 + 13 + 6 * 14 + 15 - 244 + 5);
  volatile unsigned long long keys[] = {4, 5, 1000, 0x80000000, 0x100000005, -1ULL};
  for (int i = 0; i < 6; i++) CHECK(sparse(keys[i]) == i);
  CHECK(interpret("\0\1\2\0\3") == 200);
  CHECK(isEven(3000000));
  return 0;
}
