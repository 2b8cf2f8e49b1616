// Selection in a copy of the keys. It serves slices of middling length, many
// quantiles at once, and the rare slice for which sampling (long_slices.h)
// fails.

#ifndef HEADRACE_KERNELS_PERCENTILE_COPIED_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_COPIED_SLICES_H_

#include <cstdint>

#include "absl/types/span.h"
#include "headrace/core/status.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// Reorders `keys` so that each of `ranks`, which ascend, holds the key that
// sorting would put there. O(n log n) at worst.
template <class Key>
void SelectRanks(absl::Span<Key> keys, absl::Span<const int64_t> ranks);

// Writes the results of one slice, or of all.
template <class Key>
absl::Status ReduceCopiedSlice(const Slices& slices, int64_t slice,
                               const Estimator<Key>& estimator);
template <class Key>
absl::Status ReduceCopiedSlices(const Slices& slices,
                                const Estimator<Key>& estimator);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_COPIED_SLICES_H_
