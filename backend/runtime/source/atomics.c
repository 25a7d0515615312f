/* Atomic operations for a CPU that has none. They are right on one core, where no interrupt uses the same data. */
#include "runtime.h"

/* The front end keeps these names for itself, so each function takes its own by a label. */
#define NAMED(result, name, parameters)       \
  result own_##name parameters __asm__(#name); \
  result own_##name parameters

NAMED(void, __sync_synchronize, (void)) {}

#define UPDATE(name, size, Type, value)                                             \
  NAMED(Type, __atomic_##name##_##size, (volatile Type * place, Type b, int order)) { \
    Type a = *place;                                                                \
    *place = value;                                                                 \
    return a;                                                                       \
  }

#define ATOMICS(size, Type)                                                                             \
  NAMED(Type, __atomic_load_##size, (volatile Type * place, int order)) { return *place; }              \
  NAMED(void, __atomic_store_##size, (volatile Type * place, Type value, int order)) { *place = value; } \
  NAMED(_Bool, __atomic_compare_exchange_##size,                                                        \
        (volatile Type * place, Type * expected, Type value, int success, int failure)) {               \
    Type old = *place;                                                                                  \
    _Bool equal = old == *expected;                                                                     \
    if (equal) *place = value;                                                                          \
    *expected = old;                                                                                    \
    return equal;                                                                                       \
  }                                                                                                     \
  UPDATE(exchange, size, Type, b)                                                                       \
  UPDATE(fetch_add, size, Type, a + b)                                                                  \
  UPDATE(fetch_sub, size, Type, a - b)                                                                  \
  UPDATE(fetch_and, size, Type, a & b)                                                                  \
  UPDATE(fetch_or, size, Type, a | b)                                                                   \
  UPDATE(fetch_xor, size, Type, a ^ b)                                                                  \
  UPDATE(fetch_nand, size, Type, ~(a & b))

ATOMICS(1, uint8_t)
ATOMICS(2, uint16_t)
ATOMICS(4, uint32_t)
ATOMICS(8, uint64_t)
ATOMICS(16, uint128_t)
