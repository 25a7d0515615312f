/* Tables and search: edit distance, a knapsack, shortest paths, a sieve and queens. */
#include <stdio.h>
#include "random.h"

enum { LENGTH = 300, TOWNS = 56, LIMIT = 100000 };
static char first[LENGTH], second[LENGTH], composite[LIMIT];
static short distances[LENGTH + 1][LENGTH + 1];
static int roads[TOWNS][TOWNS], best[2001];

static int least(int a, int b) { return a < b ? a : b; }

NOINLINE int editDistance(const char *a, const char *b, int length) {
  for (int i = 0; i <= length; i++) distances[i][0] = distances[0][i] = i;
  for (int i = 1; i <= length; i++)
    for (int j = 1; j <= length; j++)
      distances[i][j] = least(least(distances[i - 1][j], distances[i][j - 1]) + 1, distances[i - 1][j - 1] + (a[i - 1] != b[j - 1]));
  return distances[length][length];
}

NOINLINE void pack(int *values, int room, int weight, int value) {
  for (int used = room; used >= weight; used--)
    if (values[used - weight] + value > values[used]) values[used] = values[used - weight] + value;
}

NOINLINE void shorten(int count) {
  for (int via = 0; via < count; via++)
    for (int from = 0; from < count; from++)
      for (int to = 0; to < count; to++) roads[from][to] = least(roads[from][to], roads[from][via] + roads[via][to]);
}

NOINLINE int primesBelow(int limit) {
  int count = 0;
  for (int n = 2; n < limit; n++) {
    if (composite[n]) continue;
    count++;
    for (int multiple = 2 * n; multiple < limit; multiple += n) composite[multiple] = 1;
  }
  return count;
}

NOINLINE int queens(int size, int row, int *columns) {
  int ways = row == size;
  for (int column = 0; column < size && row < size; column++) {
    int above = 0;
    while (above < row && columns[above] != column && __builtin_abs(columns[above] - column) != row - above) above++;
    if (above == row) columns[row] = column, ways += queens(size, row + 1, columns);
  }
  return ways;
}

int main(void) {
  int columns[8];
  volatile int towns = TOWNS, length = LENGTH;
  for (int i = 0; i < LENGTH; i++) first[i] = nextRandom() % 4, second[i] = nextRandom() % 4;
  for (int i = 0; i < TOWNS * TOWNS; i++) roads[i / TOWNS][i % TOWNS] = 1 + nextRandom() % 900;
  for (int i = 0; i < 100; i++) pack(best, 2000, 1 + nextRandom() % 90, nextRandom() % 500);
  shorten(towns);
  printf("%d %d %d ", editDistance(first, second, length), best[2000], roads[3][40]);
  printf("%d %d\n", primesBelow(LIMIT), queens(8, 0, columns));
}
