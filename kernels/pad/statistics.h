#ifndef HEADRACE_KERNELS_PAD_STATISTICS_H_
#define HEADRACE_KERNELS_PAD_STATISTICS_H_

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/pad_params.h"

namespace headrace::internal {

// The minimum, maximum, mean or median of `x` along `axis`, which keeps size 1,
// in the dtype of `x`. `x` is a part of a row-major array, and is not empty.
absl::StatusOr<Tensor> Statistic(const Tensor& x, int axis, PadMode mode);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_STATISTICS_H_
