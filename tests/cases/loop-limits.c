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
    }
  }
  return 0;
}
