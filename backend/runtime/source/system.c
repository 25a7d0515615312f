/* Starting and ending, and the parts of a machine's console and heap that do not depend on its spec. */
#include <stdlib.h>
#include <string.h>

#include "runtime.h"

typedef void (*Hook)(void);

int main(int count, char **arguments);

/* The linker defines these. */
extern char __data_start[], __data_end[], __data_source[], __bss_start[], __bss_end[], __heap_start[];
extern Hook __init_array_start[], __init_array_end[], __fini_array_start[], __fini_array_end[];

int errno;

/* Keeps the optimiser from assuming that different symbols have different addresses. */
static void *unknown(void *address) {
  void *volatile held = address;
  return held;
}

_Noreturn static void run(int count, char **arguments) {
  for (Hook *hook = unknown(__init_array_start); hook != __init_array_end; hook++) (*hook)();
  exit(main(count, arguments));
}

/* A loader has set up memory, and left the arguments on the stack. */
_Noreturn void __start_hosted(intptr_t *stack) { run((int)stack[0], (char **)(stack + 1)); }

_Noreturn void __start_bare(void) {
  char *data = unknown(__data_start), *zeros = unknown(__bss_start), *arguments[] = {NULL};
  if (data != __data_source) memcpy(data, __data_source, (size_t)(__data_end - data));
  memset(zeros, 0, (size_t)(__bss_end - zeros));
  run(0, arguments);
}

static Hook exit_hooks[32];
static int exit_hook_count;
/* Set by `atexit`, so that a program without it has no room for hooks. */
static Hook volatile run_exit_hooks;

static void run_hooks(void) {
  while (exit_hook_count > 0) exit_hooks[--exit_hook_count]();
}

int atexit(Hook hook) {
  if (exit_hook_count == sizeof exit_hooks / sizeof *exit_hooks) return -1;
  exit_hooks[exit_hook_count++] = hook;
  run_exit_hooks = run_hooks;
  return 0;
}

void exit(int status) {
  Hook hooks = run_exit_hooks;
  if (hooks) hooks();
  for (Hook *hook = unknown(__fini_array_end); hook != __fini_array_start;) (*--hook)();
  __exit(status);
}

void _Exit(int status) { __exit(status); }

/* The status that a shell gives a process which SIGABRT ended. */
REPLACEABLE void abort(void) { __exit(134); }

void __store_port(void *port, intptr_t value);

intptr_t __write_port(void *port, const char *bytes, intptr_t count) {
  for (intptr_t i = 0; i < count; i++) __store_port(port, (unsigned char)bytes[i]);
  return count;
}

/* The port reads as all ones at the end of the input. */
intptr_t __read_port(volatile intptr_t *port, char *bytes, intptr_t count) {
  intptr_t value = count > 0 ? *port : -1;
  if (value < 0) return 0;
  *bytes = (char)value;
  return 1;
}

/* The heap grows towards the stack, and leaves it a quarter of what lay between them at first. */
char *__heap_end_below_stack(char *wanted) {
  static uintptr_t end, limit;
  char here;
  if (end == 0) {
    end = (uintptr_t)__heap_start;
    limit = (uintptr_t)&here - ((uintptr_t)&here - end) / 4;
  }
  if ((uintptr_t)wanted > end && (uintptr_t)wanted <= limit && (uintptr_t)wanted < (uintptr_t)&here - 256)
    end = (uintptr_t)wanted;
  return (char *)end;
}
