#ifndef HEADRACE_KERNELS_PAD_REDUCE_H_
#define HEADRACE_KERNELS_PAD_REDUCE_H_

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/math_rows.h"

namespace headrace::internal {

// Reduces one axis of `x` to size 1. `x` is a part of a row-major array, and is
// not empty. A sum adds in the same order as NumPy does for such a view.
//
// The result is contiguous, and of the dtype that the work was done in: float32
// for float16 and bfloat16, float64 for a sum of integers or bool, uint8 for
// the minimum or maximum of bool, and otherwise that of `x`. Only sums may be
// complex.
absl::StatusOr<Tensor> Reduce(const Tensor& x, int axis, Reduction reduction);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_REDUCE_H_
