// Where each method puts a quantile among the sorted values.

#ifndef HEADRACE_KERNELS_PERCENTILE_POSITIONS_H_
#define HEADRACE_KERNELS_PERCENTILE_POSITIONS_H_

#include <cstddef>
#include <cstdint>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "headrace/kernels/percentile/percentile_params.h"

namespace headrace::percentile {

// The point `weight` of the way from the sorted value at `rank` to the next
// one. `weight` is in [0, 1). At weight 0 the next value plays no part, and
// need not exist.
struct Position {
  int64_t rank;
  double weight;

  int64_t upper_rank() const { return rank + (weight > 0 ? 1 : 0); }
};

// Whether the method always picks one of the values, and never interpolates.
bool Selects(PercentileMethod method);

// `fraction` is in [0, 1], and `count` is positive.
Position Locate(PercentileMethod method, double fraction, int64_t count);

// The positions of some quantiles, and the ranks that they need.
class Ranks {
 public:
  // `fractions` outlives this.
  Ranks(PercentileMethod method, absl::Span<const double> fractions)
      : method_(method), fractions_(fractions) {}

  // For slices of `count` values, which is positive. Cheap if it is unchanged.
  void SetCount(int64_t count);

  absl::Span<const Position> positions() const { return positions_; }

  // Ascending, each once.
  absl::Span<const int64_t> needed() const { return needed_; }
  size_t IndexOf(int64_t rank) const;

 private:
  PercentileMethod method_;
  absl::Span<const double> fractions_;
  int64_t count_ = 0;
  absl::InlinedVector<Position, 6> positions_;
  absl::InlinedVector<int64_t, 12> needed_;
};

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_POSITIONS_H_
