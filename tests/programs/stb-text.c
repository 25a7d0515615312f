/* Formats source text with stb_sprintf and reads it back with stb_c_lexer. */
#include <stdio.h>
#include "random.h"
#define STB_SPRINTF_IMPLEMENTATION
#include "stb_sprintf.h"
#define STB_C_LEXER_IMPLEMENTATION
#include "stb_c_lexer.h"

static char text[1 << 18], words[256];

int main(void) {
  int length = 0;
  unsigned sum = 0;
  stb_lexer lexer;
  for (int line = 0; line < 2000; line++) {
    unsigned n = nextRandom();
    length += stbsp_snprintf(text + length, 128, "name_%-6x += f(%d, \"%10s\") << %lld; /* %.4f %g */\n", n, n >> 9,
                             "some words" + n % 8, (long long)(n >> 4), n / 977.0, n * 1e-20);
  }
  stb_c_lexer_init(&lexer, text, text + length, words, sizeof words);
  while (stb_c_lexer_get_token(&lexer)) sum = sum * 31 + lexer.token + (lexer.where_lastchar - lexer.where_firstchar);
  printf("%d %u\n", length, sum);
}
