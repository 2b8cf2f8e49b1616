#ifndef HEADRACE_KERNELS_PAD_REDUCE_H_
#define HEADRACE_KERNELS_PAD_REDUCE_H_

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/math_rows.h"

namespace headrace::internal {

// Reduces one axis of `x` to size 1. `x` is a part of a row-major array, and is
// not empty. A sum has the order in which NumPy adds such a view.
//
// The result is contiguous, and of the dtype that the work was done in: float32
// for the two halves, float64 for a sum of integers or bool, uint8 for the
// extremes of bool, and otherwise that of `x`. Only sums may be complex.
absl::StatusOr<Tensor> Reduce(const Tensor& x, int axis, Reduction reduction);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_REDUCE_H_
