#ifndef HEADRACE_KERNELS_PERCENTILE_SHORT_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_SHORT_SLICES_H_

#include "headrace/core/status.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// Writes every result by sorting slices side by side, one to a vector lane.
template <class Key>
absl::Status ReduceShortSlices(const Slices& slices,
                               const Estimator<Key>& estimator);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_SHORT_SLICES_H_
