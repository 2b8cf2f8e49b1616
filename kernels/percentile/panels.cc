#include "headrace/kernels/percentile/panels.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "headrace/core/threads.h"

namespace headrace::percentile {

absl::Status TryParallelFor(int64_t count, int64_t grain,
                            absl::FunctionRef<absl::Status(Range)> body) {
  std::mutex mutex;
  absl::Status error;
  int64_t error_at = count;
  ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
    absl::Status status = body({begin, end - begin});
    if (status.ok()) return;
    const std::lock_guard lock(mutex);
    if (begin > error_at) return;
    error_at = begin;
    error = std::move(status);
  });
  return error;
}

absl::Status ShareSlices(const Slices& slices, int64_t width,
                         bool splits_slices,
                         absl::FunctionRef<absl::Status(Range)> body) {
  const int64_t panels = (slices.count() + width - 1) / width;
  const int64_t panel_size = std::min(width, slices.count()) * slices.length();
  if (panels == 1 || (splits_slices && panel_size >= 8 * kElementsPerTask &&
                      panels < int64_t{4} * ParallelWidth()))
    return body({0, slices.count()});
  return TryParallelFor(
      panels, kElementsPerTask / panel_size, [&](Range share) {
        const int64_t first = share.first * width;
        return body(
            {first, std::min(share.count * width, slices.count() - first)});
      });
}

}  // namespace headrace::percentile
