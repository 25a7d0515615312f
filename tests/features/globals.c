/* Thread-local, weak, aliased and constructed globals, and constants made of addresses. */
#define CHECK(test) if (!(test)) return __LINE__
_Thread_local int counted = 3;
static _Thread_local long long zeroed[40];
__attribute__((tls_model("initial-exec"))) _Thread_local char letter = 'x';
extern int absent __attribute__((weak));
extern void missing(void) __attribute__((weak));
int table[5000] = {[4999] = 7};
extern int other[5000] __attribute__((alias("table")));
struct link { const char *name; int *cell; } const links[] = {{"first", table + 4999}, {"second" + 3, 0}};
__attribute__((section(".data.apart"))) int apart = 8;
static volatile int started;
__attribute__((constructor(200))) static void late(void) { started = started * 10 + 2; }
__attribute__((constructor(101))) static void early(void) { started = 1; }
__attribute__((noinline)) const char *name(int n) {
  static const char *const names[] = {"zero", "one", "two", "three"};
  return names[n];
}
/* An offset from a symbol that is reached through the table of addresses. */
extern char *tzname[];
__attribute__((noinline)) char **second_zone(void) { return &tzname[1]; }

int main(void) {
  if (second_zone() != tzname + 1) return 100;
  volatile int one = 1;
  zeroed[39 * one] = ++counted;
  CHECK(zeroed[39] == 4 && zeroed[0] == 0 && letter == 'x');
  CHECK(&absent == 0 && missing == 0);
  CHECK(other[4999] == 7 && *links[one - 1].cell == 7 && links[one].name[0] == 'o' && apart == 8);
  CHECK(started == 12 && name(one + 2)[1] == 'h');
  return 0;
}
