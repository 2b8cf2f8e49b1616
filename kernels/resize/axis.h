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

// The source pixels that the window reads.
Interval SourceOf(const ResizeAxis& axis, const ResizeFilter& how);

int64_t TapsBytes(const ResizeAxis& axis, const ResizeFilter& how);

// The source pixels and weights of each result in the window. Pixel indices
// count from the start of SourceOf(). The taps point into `memory`, which has
// TapsBytes() bytes.
Taps ComputeTaps(const ResizeAxis& axis, const ResizeFilter& how,
                 std::byte* memory);

}  // namespace internal
}  // namespace headrace

#endif  // HEADRACE_KERNELS_RESIZE_AXIS_H_
