// Checks a call, and works out its result's dtype and shape.

#ifndef HEADRACE_KERNELS_PERCENTILE_PLAN_H_
#define HEADRACE_KERNELS_PERCENTILE_PLAN_H_

#include <optional>

#include "absl/container/inlined_vector.h"
#include "headrace/core/dtype.h"
#include "headrace/core/shape.h"
#include "headrace/core/status.h"
#include "headrace/core/tensor.h"
#include "headrace/kernels/percentile/percentile_params.h"
#include "headrace/kernels/percentile/slices.h"

namespace headrace::percentile {

struct Plan {
  absl::InlinedVector<double, 6> fractions;
  PercentileMethod method = PercentileMethod::kLinear;
  bool is_median = false;
  DType weight_dtype = DType::kFloat64;
  AxisSet reduced;
  std::optional<Tensor> weights;  // Broadcast to the input's shape.
  DType result_dtype = DType::kFloat64;
  Shape result_shape;
};

absl::StatusOr<Plan> MakePlan(const Tensor& input,
                              const PercentileParams& params);
absl::StatusOr<Plan> MakePlan(const Tensor& input,
                              const QuantileParams& params);
absl::StatusOr<Plan> MakePlan(const Tensor& input, const MedianParams& params);

}  // namespace headrace::percentile

#endif  // HEADRACE_KERNELS_PERCENTILE_PLAN_H_
