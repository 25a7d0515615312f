#include <stdio.h>

static int steps(unsigned n) {
  int count = 0;
  for (; n != 1; count++) n = n & 1 ? 3 * n + 1 : n / 2;
  return count;
}

int main(int argc, char **argv) {
  unsigned best = 1;
  int most = 0;
  for (unsigned n = 1; n < 1000u * argc; n++) {
    int count = steps(n);
    if (count <= most) continue;
    best = n;
    most = count;
  }
  printf("%u takes %d steps\n", best, most);
  return 0;
}
