/* Float kernels: a matrix product, a stencil, gravity and an escape-time fractal. */
#include <stdio.h>
#include "random.h"

enum { SIZE = 40, BODIES = 24 };
static double a[SIZE][SIZE], b[SIZE][SIZE], c[SIZE][SIZE];
static struct body { float x, y, vx, vy, mass; } bodies[BODIES];

NOINLINE void multiply(int n, const double *left, const double *right, double *out) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += left[i * n + k] * right[k * n + j];
      out[i * n + j] = sum;
    }
}

NOINLINE void smooth(double (*from)[SIZE], double (*to)[SIZE]) {
  for (int i = 1; i < SIZE - 1; i++)
    for (int j = 1; j < SIZE - 1; j++)
      to[i][j] = 0.2 * (from[i][j] + from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

NOINLINE void attract(struct body *all, int count, float step) {
  for (int i = 0; i < count; i++)
    for (int j = i + 1; j < count; j++) {
      float dx = all[j].x - all[i].x, dy = all[j].y - all[i].y, pull = step / (dx * dx + dy * dy + 0.1f);
      all[i].vx += dx * pull * all[j].mass, all[i].vy += dy * pull * all[j].mass;
      all[j].vx -= dx * pull * all[i].mass, all[j].vy -= dy * pull * all[i].mass;
    }
  for (int i = 0; i < count; i++) all[i].x += all[i].vx * step, all[i].y += all[i].vy * step;
}

NOINLINE int escape(double re, double im) {
  double x = 0, y = 0;
  int steps = 0;
  for (; steps < 60 && x * x + y * y < 4; steps++) { double next = x * x - y * y + re; y = 2 * x * y + im, x = next; }
  return steps;
}

int main(void) {
  volatile int size = SIZE;
  int steps = 0;
  for (int i = 0; i < SIZE; i++)
    for (int j = 0; j < SIZE; j++) a[i][j] = nextRandom() % 100 / 8.0, b[i][j] = nextRandom() % 100 / 16.0;
  for (int i = 0; i < BODIES; i++) bodies[i] = (struct body){nextRandom() % 64, nextRandom() % 64, 0, 0, 1 + i % 3};
  multiply(size, *a, *b, *c);
  for (int round = 0; round < 10; round++) smooth(c, a), smooth(a, c);
  for (int round = 0; round < 40; round++) attract(bodies, BODIES, 0.05f);
  for (int i = 0; i < 2500; i++) steps += escape(i % 50 / 20.0 - 2, i / 50 / 25.0 - 1);
  printf("%ld %ld %d\n", (long)(c[20][20] * 1000), (long)(bodies[3].x * 1000), steps);
}
