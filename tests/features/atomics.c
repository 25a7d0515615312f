/* Every atomic update at every width, beside neighbours that must not change. */
#define CHECK(test) if (!(test)) return __LINE__
#define ORDER __ATOMIC_SEQ_CST
#define TRY(name, type)                                                                       \
  static type name##Cells[4] = {11, 12, 13, 14};                                              \
  __attribute__((noinline)) static int name(int at) {                                         \
    type *cell = &name##Cells[at], expected = 1;                                              \
    __atomic_store_n(cell, -5, __ATOMIC_RELEASE);                                             \
    CHECK(__atomic_fetch_add(cell, 7, ORDER) == -5 && __atomic_fetch_sub(cell, 5, ORDER) == 2); \
    CHECK(__atomic_fetch_max(cell, 6, ORDER) == -3 && __atomic_fetch_min(cell, -9, ORDER) == 6); \
    CHECK(__atomic_fetch_and(cell, 0x3c, ORDER) == -9 && __atomic_fetch_or(cell, 3, ORDER) == 0x34); \
    CHECK(__atomic_fetch_xor(cell, 0x11, ORDER) == 0x37 && __atomic_fetch_nand(cell, 6, ORDER) == 0x26); \
    CHECK(!__atomic_compare_exchange_n(cell, &expected, 9, 0, ORDER, ORDER) && expected == -7); \
    CHECK(__atomic_compare_exchange_n(cell, &expected, 9, 0, ORDER, ORDER));                  \
    __atomic_thread_fence(ORDER);                                                             \
    CHECK(__atomic_exchange_n(cell, 11 + at, ORDER) == 9);                                    \
    for (int i = 0; i < 4; i++) CHECK(__atomic_load_n(&name##Cells[i], __ATOMIC_ACQUIRE) == 11 + i); \
    return 0;                                                                                 \
  }
TRY(bytes, signed char)
TRY(halves, short)
TRY(words, int)
TRY(longs, long)
int main(void) {
  int failed = 0;
  for (volatile int at = 0; at < 4; at++) failed |= bytes(at) | halves(at) | words(at) | longs(at);
  return failed;
}
