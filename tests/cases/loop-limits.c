// Loops that end on an order, entered with the counter before, at and beyond its limit, near each end of the range.
#include <limits.h>

static volatile int trips;
#define LOOP(name, type, head) \
  __attribute__((noinline)) static int name(type from, type to) { \
    trips = 0; \
    type i = from; \
    head trips++; \
    return trips; \
  }

LOOP(down, int, for (; i >= to; i--))
LOOP(downOpen, int, for (; i > to; i--))
LOOP(up, int, for (; i <= to; i++))
LOOP(upOpen, int, for (; i < to; i++))
LOOP(downUnsigned, unsigned, for (; i > to; i--))
LOOP(upUnsigned, unsigned, for (; i < to; i++))
LOOP(unguarded, int, for (int more = 1; more; more = i-- > to))

// The same where a pointer can take over the test. Each gives the sum of the cells that it passes.
static volatile int cells[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
#define WALK(name, type, step, test) \
  __attribute__((noinline)) static int name(volatile int *cell, type i, type to) { \
    int sum = 0; \
    do sum += *cell, cell += step; while (test); \
    return sum; \
  }
WALK(walkDown, long, -1, i-- > to)
WALK(walkUp, long, 1, ++i < to)
WALK(walkUnsigned, unsigned long, 1, i++ < to)
WALK(walkExactly, long, 1, --i != to)

static int atLeast(int least, int n) { return n < least ? least : n; }

int main(void) {
  static volatile int bases[] = {0, INT_MAX - 8, INT_MIN + 8};
  for (int b = 0; b < 3; b++) {
    for (int d = -3; d <= 3; d++) {
      int low = bases[b], high = low + d;
      if (down(high, low) != atLeast(0, d + 1) || up(low, high) != atLeast(0, d + 1)) return 1;
      if (downOpen(high, low) != atLeast(0, d) || upOpen(low, high) != atLeast(0, d)) return 2;
      if (unguarded(high, low) != atLeast(1, d + 1)) return 3;
      unsigned start = INT_MAX + (unsigned)trips, end = start + d;
      if (downUnsigned(end, start) != atLeast(0, d) || upUnsigned(start, end) != atLeast(0, d)) return 4;
      long from = b == 0 ? 0 : b == 1 ? LONG_MAX - 8 : LONG_MIN + 8;
      if (walkDown(cells + 8, from + d, from) != atLeast(1, d + 1)) return 5;
      if (walkUp(cells, from, from + d) != atLeast(1, d)) return 6;
      if (walkUnsigned(cells, from + 4UL, from + 4UL + d) != atLeast(1, d + 1)) return 7;
      if (d > 0 && walkExactly(cells, from + d, from) != d) return 8;
    }
  }
  return 0;
}
