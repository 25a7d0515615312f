/* The same pseudo-random numbers on every target. */
static unsigned randomState = 2463534242u;
static unsigned nextRandom(void) {
  randomState ^= randomState << 13;
  randomState ^= randomState >> 17;
  return randomState ^= randomState << 5;
}
#define NOINLINE __attribute__((noinline))
