#ifndef HEADRACE_KERNELS_PERCENTILE_BYTE_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_BYTE_SLICES_H_

#include <cstdint>

#include "headrace/core/status.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

// Writes every result from a histogram of each slice, for one-byte dtypes.
absl::Status ReduceByteSlices(const Slices& slices,
                              const Estimator<int32_t>& estimator);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_BYTE_SLICES_H_
