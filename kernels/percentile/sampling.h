// The sample from which a long slice's brackets are chosen.

#ifndef HEADRACE_KERNELS_PERCENTILE_SAMPLING_H_
#define HEADRACE_KERNELS_PERCENTILE_SAMPLING_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "absl/numeric/int128.h"
#include "absl/types/span.h"
#include "headrace/core/random.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// The ranks in the sorted sample between which a wanted value should lie. A
// rank outside the sample means no bound on that side.
struct Window {
  int64_t low, high;
};

class Sampling {
 public:
  // For slices of `length` elements, which is at least 64.
  Sampling(int64_t length, size_t quantile_count);

  int64_t size() const { return size_; }

  // The index of the `i`th sampled element. The slice is cut into size()
  // stretches, and each gives one element from a pseudo-random place, so that
  // sorted or periodic data does not bias the sample.
  int64_t Element(int64_t i) const {
    const uint64_t span = stretch_ + (i < longer_ ? 1 : 0);
    const uint64_t place =
        absl::Uint128High64(absl::uint128(MixBits(i + 1)) * span);
    return i * stretch_ + std::min(i, longer_) + static_cast<int64_t>(place);
  }

  // Calls `visit(index of the first, addresses)` on batches of the sample of
  // the slice at `start`. A batch is prefetched, so that its cache misses
  // overlap.
  template <class Visitor>
  void Draw(const std::byte* start, const Walk& elements,
            Visitor&& visit) const {
    constexpr int64_t kBatch = 128;
    const std::byte* addresses[kBatch];
    for (int64_t first = 0; first < size_; first += kBatch) {
      const int64_t count = std::min(kBatch, size_ - first);
      for (int64_t i = 0; i < count; ++i) {
        addresses[i] = start + elements.Offset(Element(first + i));
        __builtin_prefetch(addresses[i]);
      }
      visit(first, absl::Span<const std::byte* const>(addresses, count));
    }
  }

  // Ascending, disjoint windows that cover `ranks` in a sample of `count`.
  void FindWindows(absl::Span<const int64_t> ranks, int64_t count,
                   std::vector<Window>& windows) const;

  // How many of the slice's keys to make room for strictly inside a window. An
  // overflow is as unlikely as the window missing its rank.
  int64_t Capacity(Window window) const;

 private:
  int64_t length_, size_;
  // A stretch has `stretch_` elements; the first `longer_` have one more.
  int64_t stretch_, longer_;
  double deviations_;  // A window's half-width, in standard deviations.
};

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_SAMPLING_H_
