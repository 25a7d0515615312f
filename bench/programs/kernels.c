/* Compute-heavy programs for timing simulators. The argument names one; each runs about a second under QEMU. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned seed = 1;
static unsigned next_random(void) { return (seed = seed * 1664525 + 1013904223) >> 8; }

static unsigned sieve(void) {
  static char composite[1 << 20];
  unsigned count = 0;
  for (int round = 0; round < 160; round++) {
    for (int i = 0; i < sizeof composite; i++) composite[i] = round & i & 1;
    for (int i = 2; i < sizeof composite; i++) {
      if (composite[i]) continue;
      count++;
      for (int j = 2 * i; j < sizeof composite; j += i) composite[j] = 1;
    }
  }
  return count;
}

static unsigned rotate(unsigned x, int by) { return x << by | x >> (32 - by); }

/* Rounds of adding, rotating and mixing, as in a stream cipher. */
static unsigned hash(void) {
  unsigned state[16];
  for (int i = 0; i < 16; i++) state[i] = next_random();
  for (int round = 0; round < 70000000; round++) {
    for (int i = 0; i < 4; i++) {
      unsigned *a = state + i, *b = state + 4 + (i + round) % 4, *c = state + 8 + i, *d = state + 12 + i;
      *d = rotate(*d ^ (*a += *b), 16);
      *b = rotate(*b ^ (*c += *d), 12);
      *d = rotate(*d ^ (*a += *b), 8);
      *b = rotate(*b ^ (*c += *d), 7);
    }
  }
  return state[0];
}

static unsigned matrix(void) {
  enum { N = 128 };
  static int a[N][N], b[N][N], c[N][N];
  for (int i = 0; i < N * N; i++) a[i / N][i % N] = next_random(), b[i / N][i % N] = next_random();
  for (int round = 0; round < 250; round++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) {
        unsigned sum = 0;
        for (int k = 0; k < N; k++) sum += (unsigned)a[i][k] * b[k][j];
        c[i][j] = sum;
      }
    memcpy(a, c, sizeof a);
    a[round % N][0]++;
  }
  return c[5][7];
}

static int ascending(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static unsigned sort(void) {
  static int items[100000];
  unsigned sum = 0;
  for (int round = 0; round < 15; round++) {
    for (int i = 0; i < 100000; i++) items[i] = next_random();
    qsort(items, 100000, sizeof *items, ascending);
    sum += items[50000];
  }
  return sum;
}

struct node {
  struct node *children[2];
  unsigned key;
};

static struct node *insert(struct node *tree, unsigned key) {
  if (!tree) (tree = calloc(1, sizeof *tree))->key = key;
  else tree->children[key > tree->key] = insert(tree->children[key > tree->key], key);
  return tree;
}

static unsigned consume(struct node *tree, unsigned depth) {
  if (!tree) return depth;
  unsigned total = consume(tree->children[0], depth + 1) + consume(tree->children[1], depth + 1);
  free(tree);
  return total;
}

static unsigned trees(void) {
  unsigned total = 0;
  for (int round = 0; round < 600; round++) {
    struct node *tree = NULL;
    for (int i = 0; i < 3000; i++) tree = insert(tree, next_random());
    total += consume(tree, 0);
  }
  return total;
}

static unsigned bodies(void) {
  enum { N = 16 };
  static double position[N][3], velocity[N][3];
  for (int i = 0; i < N * 3; i++) position[i / 3][i % 3] = next_random() % 1000 / 100.0;
  for (int step = 0; step < 45000; step++)
    for (int i = 0; i < N; i++) {
      for (int j = 0; j < N; j++) {
        double gap[3], square = 0.01;
        for (int k = 0; k < 3; k++) gap[k] = position[j][k] - position[i][k], square += gap[k] * gap[k];
        double pull = 0.001 / (square * sqrt(square));
        for (int k = 0; k < 3; k++) velocity[i][k] += gap[k] * pull;
      }
      for (int k = 0; k < 3; k++) position[i][k] += velocity[i][k] * 0.001;
    }
  return (int)(position[0][0] * 1e6);
}

int main(int count, char **arguments) {
  static const struct {
    const char *name;
    unsigned (*run)(void);
  } kernels[] = {{"sieve", sieve}, {"hash", hash},   {"matrix", matrix},
                 {"sort", sort},   {"trees", trees}, {"bodies", bodies}};
  for (int i = 0; count == 2 && i < sizeof kernels / sizeof *kernels; i++)
    if (!strcmp(arguments[1], kernels[i].name)) return printf("%u\n", kernels[i].run()) < 0;
  return 2;
}
