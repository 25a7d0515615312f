#include <instructions.h>
#include <stdio.h>

/* The compiler finds `mac` here by itself. */
__attribute__((noinline)) int dot(const int *a, const int *b, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

int main(void) {
  static const int a[] = {1, 2, 3}, b[] = {4, 5, 6};
  /* Any instruction can also be asked for by name. */
  printf("%d %d\n", dot(a, b, 3), (int)isa_mac(2, 5, 8));
  return 0;
}
