/* Runs a picolibc program as a RISC-V Linux process: start-up, standard streams, heap, clock and exit. */
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { READ = 63, WRITE = 64, EXIT = 93, BRK = 214 };
enum { AUX_HEADERS = 3, AUX_HEADER_COUNT = 5, SEGMENT_TLS = 7 };

#if __riscv_xlen == 32
typedef Elf32_Phdr Segment;
#else
typedef Elf64_Phdr Segment;
#endif

static long system_call(long number, long first, long second, long third) {
  register long a0 __asm__("a0") = first, a1 __asm__("a1") = second, a2 __asm__("a2") = third;
  register long a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

static char output[4096], input[4096];
static long output_length, input_length, input_read;

static int flush(FILE *file) {
  for (long done = 0, written = 1; done < output_length && written > 0; done += written)
    written = system_call(WRITE, 1, (long)output + done, output_length - done);
  return output_length = 0;
}

static int put(char byte, FILE *file) {
  output[output_length++] = byte;
  if (byte == '\n' || output_length == sizeof output) flush(file);
  return (unsigned char)byte;
}

static int put_error(char byte, FILE *file) {
  system_call(WRITE, 2, (long)&byte, 1);
  return (unsigned char)byte;
}

static int get(FILE *file) {
  if (input_read >= input_length) {
    input_read = 0;
    input_length = system_call(READ, 0, (long)input, sizeof input);
  }
  return input_read < input_length ? (unsigned char)input[input_read++] : _FDEV_EOF;
}

static FILE console = FDEV_SETUP_STREAM(put, get, flush, _FDEV_SETUP_RW);
static FILE errors = FDEV_SETUP_STREAM(put_error, NULL, NULL, _FDEV_SETUP_WRITE);
FILE *const stdin = &console, *const stdout = &console, *const stderr = &errors;

void _exit(int status) {
  flush(stdout);
  for (;;) system_call(EXIT, status, 0, 0);
}

__attribute__((weak)) int getpid(void) { return 1; }
__attribute__((weak)) int kill(int process, int signal) { _exit(128 + signal); }

__attribute__((weak)) int gettimeofday(struct timeval *now, void *zone) {
  *now = (struct timeval){0};
  return 0;
}

void *sbrk(ptrdiff_t more) {
  static long end;
  if (!end) end = system_call(BRK, 0, 0, 0);
  if (system_call(BRK, end + more, 0, 0) != end + more) return (void *)-1;
  end += more;
  return (void *)(end - more);
}

static void set_up_thread(const Segment *segment) {
  uintptr_t mask = segment->p_align - 1;
  char *block = (char *)(((uintptr_t)sbrk((segment->p_memsz + mask + 15) & -16) + mask) & ~mask);
  memcpy(block, (void *)segment->p_vaddr, segment->p_filesz);
  __asm__ volatile("mv tp, %0" : : "r"(block));
}

int main(int, char **);
void __libc_init_array(void);

__attribute__((used)) static void start(long *stack) {
  long *auxiliary = stack + stack[0] + 2, count = 0;
  while (*auxiliary++) continue;
  const Segment *segments = NULL;
  for (; auxiliary[0]; auxiliary += 2) {
    if (auxiliary[0] == AUX_HEADERS) segments = (const Segment *)auxiliary[1];
    if (auxiliary[0] == AUX_HEADER_COUNT) count = auxiliary[1];
  }
  for (long i = 0; i < count; i++)
    if (segments[i].p_type == SEGMENT_TLS) set_up_thread(&segments[i]);
  __libc_init_array();
  exit(main(stack[0], (char **)(stack + 1)));
}

__attribute__((naked)) void _start(void) {
  __asm__(".option push\n.option norelax\nlla gp, __global_pointer$\n.option pop\nmv a0, sp\ntail start");
}
