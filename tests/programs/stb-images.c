/* stb_image_write encodes a picture in five formats, and stb_image decodes each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_NO_STDIO
#include "stb_image.h"
/* Writing HDR is offered only together with the functions that write files. Those are never called. */
#define fopen(name, mode) NULL
#define fclose(file) 0
#include "stb_image_write.h"

enum { WIDTH = 96, HEIGHT = 64, CHANNELS = 3, SAMPLES = WIDTH * HEIGHT * CHANNELS };

static unsigned char picture[SAMPLES], file[1 << 17];
static float radiance[SAMPLES];
static int file_size;

static void append(void *context, void *data, int size) {
  memcpy(file + file_size, data, size);
  file_size += size;
}

static unsigned checksum(const unsigned char *bytes, int count) {
  unsigned sum = 2166136261u;
  while (count--) sum = (sum ^ *bytes++) * 16777619u;
  return sum;
}

/* Decodes the file, and says whether its samples are on average within `tolerance` of the picture's. */
static int decodes(const char *format, int tolerance) {
  int width, height, channels, error = 0;
  unsigned char *decoded = stbi_load_from_memory(file, file_size, &width, &height, &channels, CHANNELS);
  if (!decoded || width != WIDTH || height != HEIGHT) return 0;
  for (int i = 0; i < SAMPLES; i++) error += abs(decoded[i] - picture[i]);
  printf("%s: %d bytes, file %08x, samples %08x, error %d\n", format, file_size, checksum(file, file_size),
         checksum(decoded, SAMPLES), error);
  stbi_image_free(decoded);
  file_size = 0;
  return error <= tolerance * SAMPLES;
}

int main(void) {
  unsigned noise = 1;
  for (int i = 0; i < SAMPLES; i++) {
    int x = i / CHANNELS % WIDTH, y = i / CHANNELS / WIDTH;
    noise = noise * 1664525 + 1013904223;
    int shades[CHANNELS] = {x * 2 + (noise >> 29), (x - 40) * (x - 40) + y * y < 900 ? 220 : 30, x + y * 2};
    picture[i] = shades[i % CHANNELS];
    radiance[i] = powf(picture[i] / 255.0f, 2.2f);
  }
  int good = 1;
  good &= stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 0) && decodes("png", 0);
  good &= stbi_write_bmp_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture) && decodes("bmp", 0);
  good &= stbi_write_tga_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture) && decodes("tga", 0);
  good &= stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 95) && decodes("jpeg 95", 4);
  good &= stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 50) && decodes("jpeg 50", 8);
  good &= stbi_write_hdr_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, radiance) && decodes("hdr", 4);
  return !good;
}
