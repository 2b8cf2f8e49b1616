// From coefficients to RGB, in the integer arithmetic of libjpeg's defaults.
// Each loop works in whole vectors, so it may read and write up to 64 pixels,
// or three blocks, past `count`. to_rgb does so only if `count` is under 64.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PIXEL_ROWS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PIXEL_ROWS_H_

#include <cstdint>

namespace headrace::internal {

struct PixelLoops {
  // Turns `count` blocks, kBlockStride apart, into squares of `size` samples
  // side by side, and zeroes the blocks. Returns false if a value is so large
  // that implementations may differ, which happens in no real image.
  bool (*inverse_dct)(int size, int16_t* blocks, int64_t count,
                      const uint16_t* steps, uint8_t* out, int64_t row_stride);

  // Doubles `count` chroma samples, with a triangle filter that also reads one
  // on each side. `far` is the next nearest row, or null if rows are not
  // doubled.
  void (*upsample)(const uint8_t* near, const uint8_t* far, int64_t count,
                   uint8_t* out);

  // For a grey image, `cb` and `cr` are null.
  void (*to_rgb)(const uint8_t* luma, const uint8_t* cb, const uint8_t* cr,
                 int64_t count, uint8_t* rgb);
};

PixelLoops GetPixelLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_JPEG_PIXEL_ROWS_H_
