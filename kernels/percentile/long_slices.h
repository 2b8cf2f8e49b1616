// Selection without a copy. A sample gives a bracket of values around each
// wanted rank. One pass counts the keys below each bracket and keeps the few
// inside, and the rank is selected among those. The counts show whether that
// worked: if a bracket misses its rank or holds too many keys, that slice is
// copied after all.

#ifndef HEADRACE_KERNELS_PERCENTILE_LONG_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_LONG_SLICES_H_

#include <cstdint>

#include "headrace/core/status.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// Whether the brackets would be few and narrow enough to beat a copy.
bool BracketsPay(int64_t length, const Question& question);

template <class Key>
absl::Status ReduceLongSlices(const Slices& slices,
                              const Estimator<Key>& estimator);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_LONG_SLICES_H_
