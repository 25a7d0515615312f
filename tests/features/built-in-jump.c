/* A jump out of nested calls restores the stack, and the registers that the setter's own caller keeps. */
static void *place[5];
static volatile long cells[6] = {1, 2, 3, 4, 5, 6};
static volatile double half = 0.5;

__attribute__((noinline)) static long descend(int depth) {
  long a = cells[0], b = cells[1], c = cells[2];
  double d = half * depth;
  if (depth == 0) __builtin_longjmp(place, 1);
  return descend(depth - 1) * a + b * c + d;
}

__attribute__((noinline)) static long attempt(int size) {
  volatile char room[size];
  volatile int arrivals = 0;
  const long kept = cells[3] * cells[4];
  room[0] = 7;
  if (__builtin_setjmp(place) != (arrivals > 0)) return -1;
  if (++arrivals < 3) descend(size);
  return kept + room[0];
}

int main(void) {
  long a = cells[5], b = cells[4];
  double c = half;
  return attempt(cells[2]) != 27 || a * b + c != 30.5;
}
