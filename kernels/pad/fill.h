#ifndef HEADRACE_KERNELS_PAD_FILL_H_
#define HEADRACE_KERNELS_PAD_FILL_H_

#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/plan.h"

namespace headrace::internal {

// Fills both sides of one axis of `region` from what lies between them.
// `region` is a part of the result, and has the whole of that axis.
absl::Status FillAxis(const PadPlan& plan, const Tensor& region, int axis);

// Writes the side's constant to all of `region`, a part of a row-major array.
absl::Status FillConstant(const PadSide& side, const Tensor& region);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_FILL_H_
