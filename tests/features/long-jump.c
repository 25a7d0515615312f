/* Locals that do not change keep their values across a long jump, even those that were spilled and seemed dead. */
#include <setjmp.h>
#define TWENTY(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15) f(16) f(17) f(18) f(19)
#define READ(n) const long kept##n = cells[n];
#define COPY(n) long moving##n = kept##n;
#define STEP(n) moving##n += cells[n];
#define WRITE(n) cells[n] = moving##n;
#define SUM(n) + kept##n
static jmp_buf place;
static volatile long cells[20] = {1, 2, 3, [19] = 4};
__attribute__((noinline)) static void jumpAt(int round) { if (round == 3) longjmp(place, 1); }
int main(void) {
  TWENTY(READ)
  if (setjmp(place)) return 0 TWENTY(SUM) != 10;
  TWENTY(COPY)
  for (int round = 0; cells[0]; round++) {
    TWENTY(STEP)
    jumpAt(round);
  }
  TWENTY(WRITE)
  return 2;
}
