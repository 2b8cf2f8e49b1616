// The loops of a warp. Pillow blends in float64 and truncates, so any other
// arithmetic would change some bytes.

#ifndef HEADRACE_KERNELS_WARP_WARP_ROWS_H_
#define HEADRACE_KERNELS_WARP_WARP_ROWS_H_

#include <cstdint>

namespace headrace::internal {

// The pixels beyond each edge that a blend may read.
inline constexpr int64_t kWarpBorder = 2;

struct WarpSize {
  int32_t height, width;
};

struct WarpSource {
  // Contiguous planes, each with a border of its edge's pixels around `size`.
  // Three bytes after the last can be read.
  const uint8_t* planes;
  int64_t channels;
  WarpSize size;
  const uint8_t* fill;
  const double* matrix;  // As in WarpPlan.
  bool is_perspective;
  int64_t element_size;  // Of uint8, uint16 or float32.
};

// A point and its step for each result, with 16 fractional bits.
struct FixedLine {
  int32_t x, y, x_step, y_step;
};

struct WarpLoops {
  // Each writes y * width + x, or height * width for a point outside, in whole
  // vectors.
  void (*pick_fixed)(FixedLine line, WarpSize size, int64_t count,
                     int32_t* picks);
  void (*pick_in_perspective)(const double* matrix, WarpSize size, int64_t y,
                              int64_t count, int32_t* picks);

  // From pixels of 1 to 4 bytes, to planes. It reads four bytes of each.
  void (*gather)(const uint8_t* pixels, int channels, const int32_t* picks,
                 int64_t count, uint8_t* out, int64_t plane_bytes);

  // The whole result, as contiguous planes.
  void (*bilinear)(const WarpSource& source, int64_t height, int64_t width,
                   uint8_t* out);
  void (*bicubic)(const WarpSource& source, int64_t height, int64_t width,
                  uint8_t* out);
};

WarpLoops GetWarpLoops();

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_WARP_WARP_ROWS_H_
