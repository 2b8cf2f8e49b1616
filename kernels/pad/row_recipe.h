#ifndef HEADRACE_KERNELS_PAD_ROW_RECIPE_H_
#define HEADRACE_KERNELS_PAD_ROW_RECIPE_H_

#include <optional>

#include "headrace/core/tensor.h"
#include "headrace/kernels/pad/pad_rows.h"
#include "headrace/kernels/pad/plan.h"

namespace headrace::internal {

// How PadRows pads `axis`, the last that grows. A row is that axis and those
// after it. Returns nullopt unless `plan.commutes` and the rows are many,
// contiguous and narrowly padded: in other cases strided copies are as fast.
std::optional<RowRecipe> PlanRows(const Tensor& input, const PadPlan& plan,
                                  int axis);

}  // namespace headrace::internal

#endif  // HEADRACE_KERNELS_PAD_ROW_RECIPE_H_
