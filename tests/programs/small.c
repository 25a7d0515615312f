/* A file of everyday size: a heap sort, a checksum and an edit distance. */
#include <stdio.h>
#include <string.h>

static void sift(unsigned *heap, int at, int count) {
  for (int child; (child = 2 * at + 1) < count; at = child) {
    if (child + 1 < count && heap[child + 1] > heap[child]) child++;
    if (heap[at] >= heap[child]) break;
    unsigned moved = heap[at];
    heap[at] = heap[child];
    heap[child] = moved;
  }
}

void heap_sort(unsigned *items, int count) {
  for (int at = count / 2; at-- > 0;) sift(items, at, count);
  while (count-- > 1) {
    unsigned largest = items[0];
    items[0] = items[count];
    items[count] = largest;
    sift(items, 0, count);
  }
}

unsigned crc32(const unsigned char *bytes, size_t count) {
  unsigned crc = -1;
  while (count--) {
    crc ^= *bytes++;
    for (int bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc;
}

int edit_distance(const char *from, const char *to) {
  int row[64], length = strlen(to);
  for (int j = 0; j <= length; j++) row[j] = j;
  for (; *from; from++) {
    int diagonal = row[0]++;
    for (int j = 1; j <= length; j++) {
      int best = diagonal + (*from != to[j - 1]);
      diagonal = row[j];
      if (row[j] + 1 < best) best = row[j] + 1;
      row[j] = row[j - 1] + 1 < best ? row[j - 1] + 1 : best;
    }
  }
  return row[length];
}

int main(void) {
  static unsigned items[5000];
  for (unsigned i = 0, state = 1; i < 5000; i++) items[i] = state = state * 1664525 + 1013904223;
  heap_sort(items, 5000);
  printf("%08x\n", crc32((unsigned char *)items, sizeof items));
  printf("%d\n", edit_distance("describe a processor once", "derive a compiler at once"));
}
