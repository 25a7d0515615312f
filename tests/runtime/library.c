/* Prints what the C library gives, in ways that do not depend on the widths of types. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void formats(void) {
  static const char *const integers[] = {"%d",   "%5d",   "%-5d|", "%05d", "%+d",    "% d",  "%.0d", "%8.3d",
                                         "%hhd", "%#hhx", "%#hX",  "%#ho", "%#.0ho", "%hu", "%-+6i|"};
  static const int values[] = {0, 7, -42, 255, 32767, -32768};
  for (size_t i = 0; i < sizeof integers / sizeof *integers; i++, putchar('\n'))
    for (size_t j = 0; j < 6; j++) printf(integers[i], values[j]), putchar(' ');
  printf("%ld %lu %lld %llx %zu %" PRId32 "\n", -2147483647L, 4000000000UL, LLONG_MIN, ULLONG_MAX, (size_t)9, INT32_MIN);
  printf("%c|%3c|%s|%6s|%-6s|%.2s|%*d|%-*.*d|%%\n", 'a', 'b', "text", "ab", "ab", "abc", -4, 1, 6, 3, 2);

  static const char *const floats[] = {"%f",  "%.0f", "%#.0f", "%012.3f", "%+.20f", "%e", "%.0E", "%-12.2e|",
                                       "%g", "%.1g", "%#g",   "%.17G",   "%a",     "%.1a", "%20.15A"};
  static const double numbers[] = {0,       -0.0,   0.5, 1.5,   2.5,    0.1,      -9.9996,  999999.4, 1e6,
                                   0.00001, 0.0001, 0.05, 1e22, 5e-324, 1.7e308, INFINITY, NAN};
  for (size_t i = 0; i < sizeof floats / sizeof *floats; i++, putchar('\n'))
    for (size_t j = 0; j < sizeof numbers / sizeof *numbers; j++) printf(floats[i], numbers[j]), putchar(' ');

  char text[8];
  int length = snprintf(text, sizeof text, "%s-%d", "abcde", 1234);
  printf("%d %s %d %.2Lf\n", length, text, snprintf(NULL, 0, "%5d", 1), 1.125L);
}

static void strings(void) {
  char text[32] = "one, two,,three", other[32];
  for (char *word = strtok(text, ", "); word; word = strtok(NULL, ", ")) puts(word);
  strncat(strcat(strcpy(text, "abc"), "def"), "ghijk", 2);
  memmove(text + 1, text, 6), memmove(text, text + 2, 5);
  strncpy(memset(other, 'x', sizeof other), text, 12);
  printf("%s %d %d %s %s %s\n", other, other[11], other[12], strchr(text, 'e'), strrchr(text, 'e'), strstr(text, "de"));
  printf("%d %d %d %d\n", strcmp("a", "\xff") < 0, strncmp("abc", "abd", 2), memcmp("b", "a", 1) > 0, !strstr(text, "zz"));
  int (*const tests[])(int) = {isalnum, isalpha, isblank, iscntrl, isdigit,  isgraph,
                               islower, isprint, ispunct, isspace, isupper, isxdigit};
  for (int i = 0; i < 12; i++) {
    long sum = 0;
    for (int c = EOF; c < 256; c++) sum += tests[i](c) ? toupper(c) + 2 * tolower(c) + 5 : 0;
    printf("%ld ", sum);
  }
  static const char *const numerals[] = {" -12x", "0x1F", "0x", "017", "+", "9223372036854775808", "-9223372036854775808"};
  for (int i = 0; i < 7; i++) {
    char *end;
    errno = 0;
    long long value = strtoll(numerals[i], &end, 0);
    printf("%lld '%s' %d\n", value, end, errno == ERANGE);
  }
}

static int by_value(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }

static void memory(void) {
  unsigned char *blocks[16] = {0};
  size_t sizes[16] = {0};
  uint16_t seed = 1;
  short items[101];
  int intact = 1;
  /* Far more passes through the heap than 16 bits can address. */
  for (int i = 0; i < 3000; i++) {
    seed = (uint16_t)(seed * 25173u + 13849u);
    int at = seed >> 12;
    size_t size = (seed >> 3 & 127) + 1;
    if (i % 3 == 0) free(blocks[at]), blocks[at] = calloc(size, 1), sizes[at] = 0;
    else blocks[at] = realloc(blocks[at], size);
    for (size_t j = 0; j < size && j < sizes[at]; j++) intact &= blocks[at][j] == at;
    memset(blocks[at], at, sizes[at] = size);
    items[i % 101] = (short)(seed >> 6);
  }
  qsort(items, 101, sizeof *items, by_value);
  for (int i = 0; i < 101; i++) {
    short *found = bsearch(items + i, items, 101, sizeof *items, by_value);
    printf("%d ", *found);
  }
  printf("%d %d\n", intact, calloc(SIZE_MAX / 2, 4) == NULL);
}

static void goodbye(void) { puts("at exit"); }
__attribute__((constructor)) static void before(void) { puts("constructor"); }
__attribute__((destructor)) static void after(void) { puts("destructor"); }

int main(void) {
  static _Atomic short counter = 5;
  char line[16];
  atexit(goodbye);
  if (PART & 1) formats();
  if (PART & 2) strings(), memory();
  counter += 2;
  atomic_thread_fence(memory_order_seq_cst);
  printf("%d\n", atomic_exchange(&counter, 1));
  ungetc(getchar() + 1, stdin);
  while (fgets(line, sizeof line, stdin)) printf("[%s]", line);
  return 3;
}
