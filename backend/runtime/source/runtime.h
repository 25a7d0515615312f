/*
 * What the runtime's files share. All of them must be right where int has 16 bits, for pointers of 16 to 64
 * bits, and in either byte order. Each function and variable is linked only if it is used.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef __int128 int128_t;
typedef unsigned __int128 uint128_t;

#define WIDTH(type) ((int)sizeof(type) * 8)
#define JOIN_TOKENS(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_TOKENS(a, b, c)

/* Keeps a function out of its callers, so that a program may replace it. */
#define REPLACEABLE __attribute__((weak))

/* These come from the spec's ports or system calls. */
_Noreturn void __exit(intptr_t status);
intptr_t __write(intptr_t descriptor, const char *bytes, intptr_t count);
intptr_t __read(intptr_t descriptor, char *bytes, intptr_t count);
/* Moves the end of the heap to `end` if that is allowed, and returns where it is. Null only asks. */
char *__heap_end(char *end);

/* Formatted text goes to `put`, a character at a time. */
struct sink {
  void (*put)(struct sink *, char);
  size_t count;
};
int __format(struct sink *to, const char *format, __builtin_va_list arguments);
