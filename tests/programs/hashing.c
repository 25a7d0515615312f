/* Checksums and hashes: table lookups, rotations and 64-bit arithmetic. */
#include <stdint.h>
#include <stdio.h>
#include "random.h"

static uint8_t data[1 << 16];
static uint32_t crcTable[256], rounds[64];

NOINLINE uint32_t crc(const uint8_t *bytes, size_t count) {
  uint32_t sum = ~0u;
  for (size_t i = 0; i < count; i++) sum = crcTable[(sum ^ bytes[i]) & 255] ^ sum >> 8;
  return ~sum;
}

NOINLINE uint32_t adler(const uint8_t *bytes, int count) {
  uint32_t low = 1, high = 0;
  for (int i = 0; i < count; i++) low = (low + bytes[i]) % 65521, high = (high + low) % 65521;
  return high << 16 | low;
}

NOINLINE uint64_t mix(const uint8_t *bytes, size_t count) {
  uint64_t sum = 0xcbf29ce484222325u;
  while (count--) sum = (sum ^ *bytes++) * 0x100000001b3u, sum ^= sum >> 29;
  return sum;
}

static uint32_t turn(uint32_t x, int by) { return x >> by | x << (32 - by); }

/* The compression function of SHA-256, with round constants of our own. */
NOINLINE void compress(uint32_t state[8], const uint8_t *block) {
  uint32_t w[64], a = state[0], b = state[1], c = state[2], d = state[3];
  uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
  for (int i = 0; i < 16; i++, block += 4) w[i] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
  for (int i = 16; i < 64; i++) {
    uint32_t x = w[i - 15], y = w[i - 2];
    w[i] = w[i - 16] + (turn(x, 7) ^ turn(x, 18) ^ x >> 3) + w[i - 7] + (turn(y, 17) ^ turn(y, 19) ^ y >> 10);
  }
  for (int i = 0; i < 64; i++) {
    uint32_t first = h + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g)) + rounds[i] + w[i];
    uint32_t second = (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
    h = g, g = f, f = e, e = d + first, d = c, c = b, b = a, a = first + second;
  }
  state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

int main(void) {
  uint32_t state[8] = {1, 2, 3, 4, 5, 6, 7, 8};
  for (uint32_t i = 0; i < 256; i++) {
    uint32_t entry = i;
    for (int bit = 0; bit < 8; bit++) entry = entry & 1 ? 0xedb88320u ^ entry >> 1 : entry >> 1;
    crcTable[i] = entry;
  }
  for (int i = 0; i < 64; i++) rounds[i] = nextRandom();
  for (size_t i = 0; i < sizeof data; i++) data[i] = nextRandom();
  for (size_t i = 0; i < sizeof data; i += 64) compress(state, data + i);
  printf("%lu %lu ", (unsigned long)crc(data, sizeof data), (unsigned long)adler(data, sizeof data));
  printf("%llu %lu\n", (unsigned long long)mix(data, sizeof data), (unsigned long)state[0]);
}
