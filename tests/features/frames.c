// One frame of each kind, and a walk up through them.
#include <stdio.h>
#include <unwind.h>

#define FRAME __attribute__((noinline, disable_tail_calls))
int leaf(volatile char *), large(int), sized(int), early(int), main(void);

static _Unwind_Reason_Code name(struct _Unwind_Context *context, void *unused) {
  void *start = (void *)_Unwind_GetRegionStart(context);
  printf("%s", start == leaf    ? "leaf "
               : start == large ? "large "
               : start == sized ? "sized "
               : start == early ? "early "
               : start == main  ? "main\n"
                                : "");
  return start == main ? _URC_END_OF_STACK : _URC_NO_REASON;
}

FRAME int leaf(volatile char *bytes) {
#ifndef QUIET
  _Unwind_Backtrace(name, 0);
#endif
  return bytes[0];
}

FRAME int large(int n) {
  volatile char bytes[70000];
  bytes[0] = n;
  return leaf(bytes) + n;
}

FRAME int sized(int n) {
  _Alignas(64) volatile char aligned[8];
  volatile char bytes[n];
  bytes[0] = aligned[0] = n;
  return large(n) + bytes[0] + aligned[0];
}

FRAME int early(int n) {
  if (n == 0) return 0;
  int sum = sized(n);
  return sum * n + 1;
}

int main(void) {
  volatile int n = 3;
  return early(n) != 37;
}
