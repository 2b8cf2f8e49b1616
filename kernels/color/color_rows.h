#ifndef HEADRACE_KERNELS_COLOR_COLOR_ROWS_H_
#define HEADRACE_KERNELS_COLOR_COLOR_ROWS_H_

#include <cstdint>

namespace headrace::internal {

// `rgb` is three planes, `plane` bytes apart.
struct ColorLoops {
  void (*luma)(const uint8_t* rgb, int64_t plane, int64_t count, uint8_t* out);
  int64_t (*sum)(const uint8_t* in, int64_t count);

  // base + weight * (in - base) in float32, truncated and saturated.
  void (*scale_about_level)(uint8_t base, const uint8_t* in, float weight,
                            int64_t count, uint8_t* out);
  void (*scale_about_plane)(const uint8_t* base, const uint8_t* in,
                            float weight, int64_t count, uint8_t* out);

  // Adds `shift` to each hue of 0 to 255, and wraps.
  void (*turn_hue)(const uint8_t* rgb, int64_t plane, int shift, uint8_t* out);

  // Multiply or divide by alpha / 255, as alpha.h says. divide_pixels takes
  // interleaved channels.
  void (*multiply_plane)(uint8_t* plane, const uint8_t* alpha, int64_t count);
  void (*divide_plane)(uint8_t* plane, const uint8_t* alpha, int64_t count);
  void (*divide_pixels)(uint8_t* pixels, int64_t channels, int64_t count);

  // a = a * a_weight + b * b_weight.
  void (*mix_floats)(float* a, float a_weight, const float* b, float b_weight,
                     int64_t count);
  void (*mix_doubles)(double* a, double a_weight, const double* b,
                      double b_weight, int64_t count);
};

ColorLoops GetColorLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_COLOR_COLOR_ROWS_H_
