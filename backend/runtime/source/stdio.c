/* The three standard streams. Each call writes all that it was given, so nothing waits to be flushed. */
#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

struct __file {
  int descriptor;
  /* What `ungetc` gave back, or EOF. */
  int returned;
  char ended, failed;
};

static FILE files[] = {{0, EOF}, {1, EOF}, {2, EOF}};
FILE *const stdin = files, *const stdout = files + 1, *const stderr = files + 2;

__attribute__((noinline)) static int write_all(FILE *file, const char *bytes, size_t count) {
  for (intptr_t written; count > 0; bytes += written, count -= (size_t)written)
    if ((written = __write(file->descriptor, bytes, (intptr_t)count)) <= 0) return file->failed = 1, EOF;
  return 0;
}

size_t fwrite(const void *items, size_t size, size_t count, FILE *file) {
  return size == 0 || write_all(file, items, size * count) == EOF ? 0 : count;
}

int fputc(int c, FILE *file) {
  char byte = (char)c;
  return write_all(file, &byte, 1) == EOF ? EOF : (unsigned char)c;
}

int putc(int c, FILE *file) { return fputc(c, file); }
int putchar(int c) { return fputc(c, stdout); }
int fputs(const char *text, FILE *file) { return write_all(file, text, strlen(text)); }
int puts(const char *text) { return fputs(text, stdout) == EOF ? EOF : putchar('\n'); }
int fflush(FILE *file) { return 0; }
int feof(FILE *file) { return file->ended; }
int ferror(FILE *file) { return file->failed; }

int fgetc(FILE *file) {
  int c = file->returned;
  file->returned = EOF;
  if (c != EOF) return c;
  char byte;
  intptr_t count = __read(file->descriptor, &byte, 1);
  if (count == 1) return (unsigned char)byte;
  if (count == 0) file->ended = 1;
  else file->failed = 1;
  return EOF;
}

int getc(FILE *file) { return fgetc(file); }
int getchar(void) { return fgetc(stdin); }

int ungetc(int c, FILE *file) {
  if (c == EOF || file->returned != EOF) return EOF;
  file->ended = 0;
  return file->returned = (unsigned char)c;
}

char *fgets(char *line, int size, FILE *file) {
  int length = 0, c = 0;
  while (length < size - 1 && c != '\n' && (c = fgetc(file)) != EOF) line[length++] = (char)c;
  if (size < 1 || (length == 0 && c == EOF)) return NULL;
  line[length] = 0;
  return line;
}

size_t fread(void *items, size_t size, size_t count, FILE *file) {
  size_t length = 0;
  for (int c; length < size * count && (c = fgetc(file)) != EOF;) ((char *)items)[length++] = (char)c;
  return size == 0 ? 0 : length / size;
}

struct file_sink {
  struct sink sink;
  FILE *file;
  size_t length;
  char bytes[64];
};

static void put_in_file(struct sink *sink, char c) {
  struct file_sink *to = (struct file_sink *)sink;
  if (to->length == sizeof to->bytes) write_all(to->file, to->bytes, to->length), to->length = 0;
  to->bytes[to->length++] = c;
}

int vfprintf(FILE *file, const char *format, va_list arguments) {
  struct file_sink to;
  to.sink = (struct sink){put_in_file, 0}, to.file = file, to.length = 0;
  int count = __format(&to.sink, format, arguments);
  return write_all(file, to.bytes, to.length) == EOF ? EOF : count;
}

struct text_sink {
  struct sink sink;
  char *next;
  size_t room;
};

static void put_in_text(struct sink *sink, char c) {
  struct text_sink *to = (struct text_sink *)sink;
  if (to->room > 1) *to->next++ = c, to->room--;
}

int vsnprintf(char *text, size_t size, const char *format, va_list arguments) {
  struct text_sink to = {{put_in_text, 0}, text, size};
  int count = __format(&to.sink, format, arguments);
  if (size > 0) *to.next = 0;
  return count;
}

int vprintf(const char *format, va_list arguments) { return vfprintf(stdout, format, arguments); }
int vsprintf(char *text, const char *format, va_list arguments) { return vsnprintf(text, SIZE_MAX, format, arguments); }

#define WITH_ARGUMENTS(call)     \
  {                              \
    va_list arguments;           \
    va_start(arguments, format); \
    int count = call;            \
    va_end(arguments);           \
    return count;                \
  }

int printf(const char *format, ...) WITH_ARGUMENTS(vfprintf(stdout, format, arguments))
int fprintf(FILE *file, const char *format, ...) WITH_ARGUMENTS(vfprintf(file, format, arguments))
int sprintf(char *text, const char *format, ...) WITH_ARGUMENTS(vsprintf(text, format, arguments))
int snprintf(char *text, size_t size, const char *format, ...) WITH_ARGUMENTS(vsnprintf(text, size, format, arguments))

void __assert_failed(const char *message) {
  fputs(message, stderr);
  abort();
}
