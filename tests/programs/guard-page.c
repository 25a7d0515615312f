// Takes more stack than a thread has, and touches only the far end, which lies beyond the guard page.
#include <pthread.h>
#include <sys/mman.h>

enum { PAGE = 4096, HALF = 64 * PAGE };

__attribute__((noinline)) static void touch(volatile char *block) { *block = 1; }

static void *overflow(void *size) {
  char block[SIZE];
  touch(block);
  return 0;
}

int main(void) {
  char *memory = mmap(0, 2 * HALF, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory + HALF - PAGE, PAGE, PROT_NONE);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, memory + HALF, HALF);
  pthread_t thread;
  return pthread_create(&thread, &attributes, overflow, (void *)300000) || pthread_join(thread, 0);
}
