#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "runtime.h"

int abs(int a) { return a < 0 ? -a : a; }
long labs(long a) { return a < 0 ? -a : a; }
long long llabs(long long a) { return a < 0 ? -a : a; }
div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }

static uint32_t seed = 1;

void srand(unsigned value) { seed = value; }

/* The generator that the C standard gives as its example. */
int rand(void) {
  seed = seed * 1103515245 + 12345;
  return (int)(seed >> 16 & RAND_MAX);
}

static unsigned digit_of(char c) {
  return isdigit(c) ? (unsigned)c - '0' : isalpha(c) ? ((unsigned)c | 32) - 'a' + 10 : 36;
}

/* Reads an integer of a type whose greatest value is `most`. */
static unsigned long long read_integer(const char *text, char **end, int base, unsigned long long most, int is_signed) {
  const char *at = text;
  while (isspace(*at)) at++;
  int negative = *at == '-', overflow = 0;
  if (negative || *at == '+') at++;
  if ((base == 0 || base == 16) && at[0] == '0' && (at[1] | 32) == 'x' && digit_of(at[2]) < 16) at += 2, base = 16;
  if (base == 0) base = *at == '0' ? 8 : 10;
  if (is_signed && negative) most++;
  unsigned long long value = 0, safe = most / (unsigned)base;
  for (unsigned digit; (digit = digit_of(*at)) < (unsigned)base; text = ++at) {
    overflow |= value > safe || value * (unsigned)base > most - digit;
    value = value * (unsigned)base + digit;
  }
  if (end) *end = (char *)text;
  if (overflow) return errno = ERANGE, most;
  return negative ? -value : value;
}

long strtol(const char *text, char **end, int base) { return (long)read_integer(text, end, base, LONG_MAX, 1); }

long long strtoll(const char *text, char **end, int base) {
  return (long long)read_integer(text, end, base, LLONG_MAX, 1);
}

unsigned long strtoul(const char *text, char **end, int base) {
  return (unsigned long)read_integer(text, end, base, ULONG_MAX, 0);
}

unsigned long long strtoull(const char *text, char **end, int base) {
  return read_integer(text, end, base, ULLONG_MAX, 0);
}

int atoi(const char *text) { return (int)strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }

typedef int (*Comparison)(const void *, const void *);

static void swap(char *a, char *b, size_t size) {
  for (char held; size--; a++, b++) held = *a, *a = *b, *b = held;
}

/* Positions count bytes. */
static void sift_down(char *items, size_t at, size_t end, size_t size, Comparison compare) {
  while (end - at > at + size) {
    size_t child = at + at + size;
    if (end - child > size && compare(items + child, items + child + size) < 0) child += size;
    if (compare(items + at, items + child) >= 0) return;
    swap(items + at, items + child, size);
    at = child;
  }
}

/* Heapsort, which needs no stack and has no slow case. */
void qsort(void *items, size_t count, size_t size, Comparison compare) {
  size_t end = count * size;
  for (size_t at = count / 2 * size; at > 0;) sift_down(items, at -= size, end, size, compare);
  while (end > size) {
    swap(items, (char *)items + (end -= size), size);
    sift_down(items, 0, end, size, compare);
  }
}

void *bsearch(const void *key, const void *items, size_t count, size_t size, Comparison compare) {
  while (count > 0) {
    const char *middle = (const char *)items + count / 2 * size;
    int order = compare(key, middle);
    if (order == 0) return (void *)middle;
    if (order > 0) items = middle + size, count--;
    count /= 2;
  }
  return NULL;
}
