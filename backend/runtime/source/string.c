#include <stdlib.h>
#include <string.h>

#include "runtime.h"

typedef unsigned char Byte;
typedef uintptr_t __attribute__((may_alias)) Word;

#define ALIGNED(address) ((uintptr_t)(address) % sizeof(Word) == 0)

/* It copies upwards, which `memmove` relies on. */
static void *copy_upwards(void *to, const void *from, size_t count) {
  Byte *out = to;
  const Byte *in = from;
  if (ALIGNED(out) && ALIGNED(in))
    for (; count >= sizeof(Word); count -= sizeof(Word), out += sizeof(Word), in += sizeof(Word))
      *(Word *)out = *(const Word *)in;
  while (count--) *out++ = *in++;
  return to;
}

void *memcpy(void *to, const void *from, size_t count) { return copy_upwards(to, from, count); }

void *memmove(void *to, const void *from, size_t count) {
  if ((uintptr_t)to - (uintptr_t)from >= count) return copy_upwards(to, from, count);
  while (count--) ((Byte *)to)[count] = ((const Byte *)from)[count];
  return to;
}

void *memset(void *to, int value, size_t count) {
  Byte *out = to;
  if (value == 0 && ALIGNED(out))
    for (; count >= sizeof(Word); count -= sizeof(Word), out += sizeof(Word)) *(Word *)out = 0;
  while (count--) *out++ = (Byte)value;
  return to;
}

int memcmp(const void *first, const void *second, size_t count) {
  for (const Byte *a = first, *b = second; count--; a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

/* LLVM calls this where only equality matters. */
int bcmp(const void *first, const void *second, size_t count) { return memcmp(first, second, count); }

void *memchr(const void *bytes, int value, size_t count) {
  for (const Byte *at = bytes; count--; at++)
    if (*at == (Byte)value) return (void *)at;
  return NULL;
}

size_t strnlen(const char *text, size_t most) {
  size_t length = 0;
  while (length < most && text[length]) length++;
  return length;
}

size_t strlen(const char *text) {
  const char *end = text;
  while (*end) end++;
  return (size_t)(end - text);
}

int strncmp(const char *a, const char *b, size_t count) {
  for (; count--; a++, b++)
    if (*a != *b || *a == 0) return (Byte)*a - (Byte)*b;
  return 0;
}

int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

char *stpcpy(char *to, const char *from) {
  while ((*to = *from++)) to++;
  return to;
}

char *strcpy(char *to, const char *from) { return stpcpy(to, from), to; }
char *strcat(char *to, const char *from) { return stpcpy(to + strlen(to), from), to; }

char *strncpy(char *to, const char *from, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = *from ? *from++ : 0;
  return to;
}

char *strncat(char *to, const char *from, size_t count) {
  char *end = to + strlen(to);
  while (count-- && *from) *end++ = *from++;
  *end = 0;
  return to;
}

char *strchr(const char *text, int wanted) {
  for (; *text != (char)wanted; text++)
    if (*text == 0) return NULL;
  return (char *)text;
}

char *strrchr(const char *text, int wanted) {
  const char *last = NULL;
  do
    if (*text == (char)wanted) last = text;
  while (*text++);
  return (char *)last;
}

char *strstr(const char *text, const char *wanted) {
  for (size_t length = strlen(wanted); strncmp(text, wanted, length) != 0; text++)
    if (*text == 0) return NULL;
  return (char *)text;
}

size_t strspn(const char *text, const char *accepted) {
  size_t length = 0;
  while (text[length] && strchr(accepted, text[length])) length++;
  return length;
}

size_t strcspn(const char *text, const char *rejected) {
  size_t length = 0;
  while (!strchr(rejected, text[length])) length++;
  return length;
}

char *strpbrk(const char *text, const char *wanted) {
  text += strcspn(text, wanted);
  return *text ? (char *)text : NULL;
}

char *strtok(char *text, const char *separators) {
  static char *rest;
  if (text == NULL && (text = rest) == NULL) return NULL;
  text += strspn(text, separators);
  rest = text + strcspn(text, separators);
  if (*rest) *rest++ = 0;
  return *text ? text : NULL;
}

char *strdup(const char *text) {
  char *copy = malloc(strlen(text) + 1);
  return copy ? strcpy(copy, text) : NULL;
}
