#ifndef HEADRACE_KERNELS_FUSED_FUSED_PASS_H_
#define HEADRACE_KERNELS_FUSED_FUSED_PASS_H_

#include <cstddef>
#include <cstdint>

#include "headrace/kernels/crop/crop.h"
#include "headrace/kernels/fused/value_map.h"

namespace headrace {

struct PassOutput {
  std::byte* data = nullptr;
  bool channels_last = false;  // [H,W,C], not [C,H,W].
  bool stream = false;         // Write with stores that bypass the cache.
  // Rows of each output plane, if the window is only a band of them.
  int64_t plane_rows = 0;
  // What the caller reads next, to be brought into the cache meanwhile.
  absl::Span<const std::byte> upcoming;
};

// Crop, pad, flip, layout, scaling and cast in one pass over memory: tiles of
// the window are gathered in the first-level cache, and `values` takes them
// from there to `out`. The image's elements are of `values.map().in`, as is the
// fill. Without the tile, a narrow window's stores would not be in order, which
// costs more than the copy. A window of whole rows needs no tile if `values`
// can read the image's column stride.
void RunFusedPass(const StridedImage& image, const Window& window,
                  const ValueKernel& values, const PassOutput& out);

}  // namespace headrace

#endif  // HEADRACE_KERNELS_FUSED_FUSED_PASS_H_
