/*
 * Runs a program's main as often as the first argument says, with the second as its input. In place of its output,
 * prints the processor seconds that this took.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

int __real_main(void);

int __wrap_main(int count, char **arguments) {
  FILE *report = stdout;
  int status = 0;
  stdout = fopen("/dev/null", "w");
  stdin = fmemopen(arguments[2], strlen(arguments[2]), "r");
  for (int rounds = atoi(arguments[1]); rounds > 0; rounds--) {
    rewind(stdin);
    status |= __real_main();
  }
  fprintf(report, "%f\n", (double)clock() / CLOCKS_PER_SEC);
  return status;
}
