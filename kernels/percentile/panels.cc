#include "headrace/kernels/percentile/panels.h"

#include <algorithm>

#include "headrace/core/threads.h"
#include "headrace/core/try_parallel_for.h"

namespace headrace::percentile {

absl::Status ShareSlices(const Slices& slices, int64_t width,
                         bool splits_slices,
                         absl::FunctionRef<absl::Status(Range)> body) {
  const int64_t panels = (slices.count() + width - 1) / width;
  const int64_t panel_size = std::min(width, slices.count()) * slices.length();
  if (panels == 1 || (splits_slices && panel_size >= 8 * kElementsPerTask &&
                      panels < int64_t{4} * ParallelWidth()))
    return body({0, slices.count()});
  return TryParallelFor(
      panels, kElementsPerTask / panel_size, [&](int64_t begin, int64_t end) {
        return body({begin * width,
                     std::min(end * width, slices.count()) - begin * width});
      });
}

}  // namespace headrace::percentile
