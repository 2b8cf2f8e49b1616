#ifndef HEADRACE_KERNELS_BLUR_BLUR_ROWS_H_
#define HEADRACE_KERNELS_BLUR_BLUR_ROWS_H_

#include <cstdint>

namespace headrace::internal {

// A mean of 2 * radius + 1 pixels, and of a part of the next on each side. The
// weights have 24 fractional bits.
struct BoxFilter {
  int64_t radius = 0;
  uint32_t weight = 0, end_weight = 0;
};

// The floats that `weigh` may read of a row of `count`, on any target.
constexpr int64_t PaddedRow(int64_t count) { return (count + 63) / 64 * 64; }

struct BlurLoops {
  // (The 3 by 3 sum + 4 * the centre) / 13, rounded.
  void (*smooth)(const uint8_t* in, int64_t row_stride, int64_t count,
                 uint8_t* out);

  // weights[0] * rows[0] + weights[i] * (rows[-i] + rows[i]), for i from
  // `reach` down to 1. Bytes are rounded to nearest, ties to even.
  void (*weigh_to_floats)(const float* const* rows, const float* weights,
                          int64_t reach, int64_t count, float* out);
  void (*weigh_to_bytes)(const float* const* rows, const float* weights,
                         int64_t reach, int64_t count, uint8_t* out);

  // Filters down each column, whose end pixels repeat.
  void (*box_columns)(const uint8_t* in, int64_t height, int64_t width,
                      const BoxFilter& box, uint8_t* out);
};

BlurLoops GetBlurLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_BLUR_BLUR_ROWS_H_
