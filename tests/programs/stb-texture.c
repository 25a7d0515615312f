/* Makes a texture with stb_perlin and compresses it with stb_dxt. */
#include <stdio.h>
#include <string.h>
#define STB_DXT_IMPLEMENTATION
#include "stb_dxt.h"
#define STB_PERLIN_IMPLEMENTATION
#include "stb_perlin.h"

int main(void) {
  unsigned sum = 0;
  for (int tile = 0; tile < 200; tile++) {
    unsigned char pixels[64], packed[16];
    for (int i = 0; i < 64; i++) pixels[i] = 128 + 100 * stb_perlin_noise3(tile * 0.37f + i / 16 * 0.1f, i / 4 % 4 * 0.1f, i % 4 * 1.3f, 0, 0, 0);
    for (int mode = 0; mode < 4; mode++) stb_compress_dxt_block(packed, pixels, mode & 1, mode & 2);
    for (int i = 0; i < 16; i++) sum = sum * 31 + packed[i];
  }
  printf("%u\n", sum);
}
