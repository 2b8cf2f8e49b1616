// One axis of a resize: which source pixels each result reads, and with what
// weights.

#ifndef HEADRACE_KERNELS_RESIZE_AXIS_H_
#define HEADRACE_KERNELS_RESIZE_AXIS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/kernels/resize/interpolation.h"
#include "headrace/kernels/resize/resize_rows.h"

namespace headrace {

struct Interval {
  int64_t first = 0;
  int64_t count = 0;
};

struct ResizeAxis {
  static ResizeAxis Whole(int64_t from, int64_t to) {
    return {from, to, {0, to}};
  }

  int64_t from = 0;
  int64_t to = 0;
  // The results that are wanted. Their weights are those of the whole resize.
  Interval window;
};

namespace internal {

struct AxisFilter : ResizeFilter {
  // Pillow finds the nearest pixel by a running sum, but in mode I;16 by a
  // product.
  bool picks_by_product = false;
  // PyTorch has one kernel for small results and one for large, and their
  // nearest-exact differs at ties.
  bool is_large = false;
  // PyTorch weighs a float image in float32: see torch_floats.h.
  bool blends_in_float32 = false;
};

// The source pixels that the window reads.
Interval SourceOf(const ResizeAxis& axis, const AxisFilter& how);

// No result's Taps::span() is longer.
int64_t LongestSpan(const ResizeAxis& axis, const AxisFilter& how);

int64_t TapsBytes(const ResizeAxis& axis, const AxisFilter& how);

// The source pixels and weights of each result in the window. Pixel indices
// count from the start of SourceOf(). The taps point into `memory`, which has
// TapsBytes() bytes.
Taps ComputeTaps(const ResizeAxis& axis, const AxisFilter& how,
                 std::byte* memory);

// For arithmetic in float64: writes the share of each source pixel that result
// `i` of the window reads, and gives those pixels. `shares` has TapsBytes()
// bytes. The axis must change its size, and the filter must blend.
Interval ExactTaps(const ResizeAxis& axis, Interpolation interpolation,
                   int64_t i, double* shares);

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_AXIS_H_
