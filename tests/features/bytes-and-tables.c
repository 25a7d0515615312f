/* What is awkward where addresses name words: bytes at odd addresses, function pointers and jump tables. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct entry {
  char tag;
  const char *name;
  signed char bias[3];
  int32_t wide;
} entries[] = {{'a', "first", {-1, 2, -3}, 100000}, {'b', "the second" + 3, {4, -5, 6}, -7}};

static int twice(int x) { return 2 * x; }
static int negate(int x) { return -x; }
static int halve(int x) { return x >> 1; }
static int (*volatile steps[])(int) = {twice, negate, halve};

__attribute__((noinline)) static int dispatch(int which, int x) {
  switch (which) {
  case 0: return x + 11;
  case 1: return x ^ 0x55;
  case 2: return steps[2](x);
  case 3: return x * 7;
  case 4: return steps[0](x) - 1;
  case 5: return x | 0x100;
  case 7: return (uint16_t)x / 10;
  default: return steps[1](x);
  }
}

static int started;
__attribute__((constructor)) static void start(void) { started = (int)strlen(entries[1].name); }

int main(void) {
  char *text = malloc(15);
  strcpy(text, "word addressed");
  for (int i = 1; text[i - 1] && text[i]; i += 2) text[i] ^= text[i] == ' ' ? 0 : 32;
  memmove(text + 1, text, 5);
  printf("%s %d\n", text, started);
  for (volatile int i = 0; i < 2; i++) {
    struct entry e = entries[i];
    printf("%c %s %d %d %d %ld\n", e.tag, e.name, e.bias[0], e.bias[1], e.bias[2], (long)e.wide);
  }
  for (volatile int which = 0; which < 9; which++) printf("%d ", dispatch(which, -77 + 40 * which));
  return 3;
}
