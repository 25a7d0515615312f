/* Scales a picture up and down with stb_image_resize. */
#include <stdio.h>
#include "random.h"
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include "stb_image_resize.h"

static unsigned char original[48 * 48 * 3], large[90 * 70 * 3], small[20 * 30 * 3];

int main(void) {
  unsigned sum = 0;
  for (size_t i = 0; i < sizeof original; i++) original[i] = nextRandom();
  stbir_resize_uint8(original, 48, 48, 0, large, 90, 70, 0, 3);
  stbir_resize_uint8_srgb(large, 90, 70, 0, small, 20, 30, 0, 3, STBIR_ALPHA_CHANNEL_NONE, 0);
  for (size_t i = 0; i < sizeof small; i++) sum = sum * 31 + small[i];
  printf("%u\n", sum);
}
