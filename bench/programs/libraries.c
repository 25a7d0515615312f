/* One large translation unit, to be compiled and not run: Duktape and the stb libraries. */
#include "duktape.c"

#define STBI_NO_SIMD
#define STBVOX_CONFIG_MODE 0
#define STB_C_LEXER_IMPLEMENTATION
#define STB_DS_IMPLEMENTATION
#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#define STB_VOXEL_RENDER_IMPLEMENTATION
#include "stb_c_lexer.h"
#include "stb_ds.h"
#include "stb_dxt.h"
#include "stb_image.h"
#include "stb_image_resize.h"
#include "stb_image_write.h"
#include "stb_sprintf.h"
#include "stb_truetype.h"
#include "stb_vorbis.h"
#include "stb_voxel_render.h"
