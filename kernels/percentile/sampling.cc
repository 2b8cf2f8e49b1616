#include "headrace/kernels/percentile/sampling.h"

#include <algorithm>
#include <cmath>

namespace headrace::percentile {

// A sample near n^(2/3) balances its own cost with that of the keys kept (Floyd
// and Rivest, 1975). A window that misses its rank costs a copy of the slice,
// so longer slices get wider windows: 2.6 standard deviations at 4,000
// elements, and 4.1 at ten million.
Sampling::Sampling(int64_t length, size_t quantile_count) : length_(length) {
  const auto n = static_cast<double>(length);
  const double work =
      n / 2 * static_cast<double>(std::min<size_t>(quantile_count, 6));
  size_ = static_cast<int64_t>(std::cbrt(work * work));
  stretch_ = length / size_;
  longer_ = length % size_;
  deviations_ = std::clamp(0.9 + 0.2 * std::log(n), 2.5, 5.0);
}

void Sampling::FindWindows(absl::Span<const int64_t> ranks, int64_t count,
                           std::vector<Window>& windows) const {
  windows.clear();
  for (const int64_t rank : ranks) {
    // The count of samples below a value is binomial. The constant covers its
    // long tail near either end.
    const double variance = static_cast<double>(rank + 1) *
                            static_cast<double>(count - rank) /
                            static_cast<double>(count);
    const auto reach =
        static_cast<int64_t>(deviations_ * (std::sqrt(variance) + 0.5)) + 1;
    Window window = {std::max<int64_t>(rank - reach, -1),
                     std::min(rank + reach, count)};
    for (; !windows.empty() && windows.back().high >= window.low;
         windows.pop_back())
      window = {std::min(window.low, windows.back().low),
                std::max(window.high, windows.back().high)};
    windows.push_back(window);
  }
}

int64_t Sampling::Capacity(Window window) const {
  const auto gaps = static_cast<double>(window.high - window.low);
  const double share = (gaps + (deviations_ + 1) * (std::sqrt(gaps) + 2)) /
                       static_cast<double>(size_);
  return static_cast<int64_t>(std::min(share, 1.0) *
                              static_cast<double>(length_));
}

}  // namespace headrace::percentile
