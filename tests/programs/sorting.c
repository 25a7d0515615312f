/* Five sorts and a binary search. */
#include <stdio.h>
#include <string.h>
#include "random.h"

enum { COUNT = 12000 };
static int items[COUNT], spare[COUNT];

NOINLINE void quick(int *a, int low, int high) {
  while (low < high) {
    int pivot = a[low + (high - low) / 2], i = low, j = high;
    while (i <= j) {
      while (a[i] < pivot) i++;
      while (a[j] > pivot) j--;
      if (i <= j) { int held = a[i]; a[i++] = a[j]; a[j--] = held; }
    }
    quick(a, low, j);
    low = i;
  }
}

static void sift(int *a, size_t root, size_t count) {
  for (size_t child; (child = 2 * root + 1) < count; root = child) {
    if (child + 1 < count && a[child] < a[child + 1]) child++;
    if (a[root] >= a[child]) return;
    int held = a[root]; a[root] = a[child]; a[child] = held;
  }
}

NOINLINE void heap(int *a, size_t count) {
  for (size_t i = count / 2; i-- > 0;) sift(a, i, count);
  while (count-- > 1) { int held = a[0]; a[0] = a[count]; a[count] = held; sift(a, 0, count); }
}

NOINLINE void merge(int *a, int count) {
  if (count < 2) return;
  int half = count / 2, i = 0, j = half;
  merge(a, half), merge(a + half, count - half);
  for (int k = 0; k < count; k++) spare[k] = j == count || (i < half && a[i] <= a[j]) ? a[i++] : a[j++];
  memcpy(a, spare, count * sizeof *a);
}

NOINLINE void radix(unsigned *a, unsigned *b, int count) {
  for (int shift = 0; shift < 32; shift += 8) {
    int starts[257] = {0};
    for (int i = 0; i < count; i++) starts[(a[i] >> shift & 255) + 1]++;
    for (int i = 1; i < 256; i++) starts[i] += starts[i - 1];
    for (int i = 0; i < count; i++) b[starts[a[i] >> shift & 255]++] = a[i];
    unsigned *held = a; a = b; b = held;
  }
}

NOINLINE void insertion(int *a, int count) {
  for (int i = 1; i < count; i++) {
    int item = a[i], j = i;
    for (; j > 0 && a[j - 1] > item; j--) a[j] = a[j - 1];
    a[j] = item;
  }
}

NOINLINE int search(const int *a, int count, int wanted) {
  int low = 0;
  while (low < count) { int middle = (low + count) / 2; if (a[middle] < wanted) low = middle + 1; else count = middle; }
  return low;
}

int main(void) {
  for (int sort = 0; sort < 5; sort++) {
    int count = sort == 4 ? 1000 : COUNT;
    unsigned sum = 0;
    for (int i = 0; i < count; i++) items[i] = nextRandom() >> 1;
    if (sort == 0) quick(items, 0, count - 1);
    if (sort == 1) heap(items, count);
    if (sort == 2) merge(items, count);
    if (sort == 3) radix((unsigned *)items, (unsigned *)spare, count);
    if (sort == 4) insertion(items, count);
    for (int i = 0; i < 2000; i++) sum = sum * 31 + search(items, count, nextRandom() >> 1);
    printf("%u\n", sum);
  }
}
