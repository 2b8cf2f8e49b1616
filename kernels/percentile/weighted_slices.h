#ifndef HEADRACE_KERNELS_PERCENTILE_WEIGHTED_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_WEIGHTED_SLICES_H_

#include "headrace/core/status.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// Writes every result as the first value at which the running share of the
// weights reaches the quantile. Both sets of slices are in index order, over
// one shape. Bad weights are an error, after which results are incomplete.
template <class Key>
absl::Status ReduceWeightedSlices(const Slices& slices, const Slices& weights,
                                  const Estimator<Key>& estimator);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_WEIGHTED_SLICES_H_
