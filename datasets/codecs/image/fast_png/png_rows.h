#ifndef HEADRACE_DATASETS_CODECS_IMAGE_FAST_PNG_PNG_ROWS_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_FAST_PNG_PNG_ROWS_H_

#include <cstdint>

namespace headrace::internal {

enum class PngFilter : uint8_t { kNone, kSub, kUp, kAverage, kPaeth };

struct PngLoops {
  // The first `count` bytes of a row. It touches up to 8 more of each. `out`
  // may be 8 or more bytes before `in`.
  void (*unfilter)(PngFilter filter, int pixel_bytes, const uint8_t* in,
                   const uint8_t* above, int64_t count, uint8_t* out);

  // From grey, grey with alpha, or RGBA. It touches up to 32 pixels past
  // `count`.
  void (*to_rgb)(int channels, const uint8_t* in, int64_t count, uint8_t* rgb);
};

PngLoops GetPngLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_FAST_PNG_PNG_ROWS_H_
