// One-byte dtypes are counted, not sorted. A full histogram takes a scalar step
// for each byte. So for a long slice, a sample first picks the few values that
// may hold a wanted rank, and vector code counts only the bytes above
// thresholds around them. If the counts show that the sample was misleading,
// the full histogram is made after all.

#ifndef HEADRACE_KERNELS_PERCENTILE_BYTE_SLICES_H_
#define HEADRACE_KERNELS_PERCENTILE_BYTE_SLICES_H_

#include <cstdint>

#include "headrace/core/status.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

absl::Status ReduceByteSlices(const Slices& slices,
                              const Estimator<int32_t>& estimator);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_BYTE_SLICES_H_
