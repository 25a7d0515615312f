/*
 * Runs a program's main as often as the first argument says, with the second as its input. In place of its output,
 * prints the processor seconds that this took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int __real_main(void);
/* The variables, which each round finds as they were at first. */
extern char __data_start[], _end[];

int __wrap_main(int count, char **arguments) {
  FILE *report = stdout;
  int status = 0;
  stdout = fopen("/dev/null", "w");
  stdin = fmemopen(arguments[2], strlen(arguments[2]), "r");
  size_t size = _end - __data_start;
  char *fresh = memcpy(malloc(size), __data_start, size);
  clock_t spent = 0;
  for (int rounds = atoi(arguments[1]); rounds > 0; rounds--) {
    memcpy(__data_start, fresh, size);
    rewind(stdin);
    spent -= clock();
    status |= __real_main();
    spent += clock();
  }
  fprintf(report, "%f\n", (double)spent / CLOCKS_PER_SEC);
  return status;
}
