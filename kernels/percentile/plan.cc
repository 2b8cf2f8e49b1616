#include "headrace/kernels/percentile/plan.h"

#include <utility>

#include "headrace/core/value.h"
#include "headrace/kernels/percentile/positions.h"

namespace headrace::percentile {
namespace {

// NumPy's promotion of two real dtypes, neither of them bool.
DType Promote(DType a, DType b) {
  if (a == b) return a;
  if (KindOf(a) == KindOf(b)) {
    if (SizeOf(a) == SizeOf(b))
      return DType::kFloat32;  // The two 16-bit floats.
    return SizeOf(a) > SizeOf(b) ? a : b;
  }
  // A float holds any integer of half its size, and a signed integer any
  // unsigned one of half its size.
  if (IsFloat(b) || KindOf(a) == DTypeKind::kUnsigned) std::swap(a, b);
  if (SizeOf(a) > SizeOf(b)) return a;
  for (const DTypeInfo& wider : kDTypes) {
    if (wider.kind == KindOf(a) && wider.size == 2 * SizeOf(b))
      return wider.value;
  }
  return DType::kFloat64;
}

// The dtype in which NumPy computes positions. `dtype` is that of `q` after
// scaling to [0, 1].
DType PositionDType(PercentileMethod method, DType dtype) {
  using enum PercentileMethod;
  const bool stays_whole =
      method == kLinear || method == kAveragedInvertedCdf ||
      method == kInterpolatedInvertedCdf || method == kWeibull;
  return IsFloat(dtype) || stays_whole ? dtype : DType::kFloat64;
}

DType ResultDType(DType input, PercentileMethod method, DType position,
                  bool plain) {
  if (Selects(method) ||
      (method == PercentileMethod::kLinear && !IsFloat(position)))
    return input;
  if (input == DType::kBool) return DType::kFloat64;
  if (plain) return IsFloat(input) ? input : DType::kFloat64;
  return Promote(input, position);
}

// Sets `reduced`, and appends the axes that stay to the result's shape.
absl::Status PlanAxes(const Tensor& input, const ReducedAxes& axes,
                      bool keepdims, Plan& plan) {
  if (IsComplex(input.dtype()))
    return InvalidArgument("the input is ", NameOf(input.dtype()),
                           ", which has no order");
  if (axes.is_all()) plan.reduced.set();
  for (const int64_t given : axes.list()) {
    ABSL_ASSIGN_OR_RETURN(const int axis, ResolveAxis(given, input.rank()));
    if (plan.reduced[axis])
      return InvalidArgument("axis ", axis, " is repeated in ",
                             FormatShape(axes.list()));
    plan.reduced.set(axis);
  }
  for (int axis = 0; axis < input.rank(); ++axis) {
    const int64_t size = input.shape()[axis];
    if (plan.reduced[axis] && size == 0)
      return InvalidArgument("axis ", axis, " of ", Describe(input),
                             " is empty, so it cannot be reduced");
    if (!plan.reduced[axis] || keepdims)
      plan.result_shape.push_back(plan.reduced[axis] ? 1 : size);
  }
  return absl::OkStatus();
}

// `axes` have been checked.
absl::StatusOr<Tensor> BroadcastWeights(const Tensor& weights,
                                        const Tensor& input,
                                        const ReducedAxes& axes) {
  if (IsComplex(weights.dtype()))
    return InvalidArgument("weights must be real, not ",
                           NameOf(weights.dtype()));
  if (weights.shape() == input.shape()) return weights;
  const auto mismatch = [&](const auto&... rest) {
    return InvalidArgument("weights have shape ", FormatShape(weights.shape()),
                           ", but the input has ", FormatShape(input.shape()),
                           rest...);
  };
  if (axes.is_all()) return mismatch(" and no axis is given");
  Shape expected;
  Strides strides(input.rank(), 0);
  for (const int64_t given : axes.list()) {
    const int64_t axis = given < 0 ? given + input.rank() : given;
    if (std::ssize(expected) < weights.rank())
      strides[axis] = weights.strides()[expected.size()];
    expected.push_back(input.shape()[axis]);
  }
  if (weights.shape() != expected)
    return mismatch(" and the reduced axes have ", FormatShape(expected));
  return weights.View(input.shape(), strides);
}

// `whole` is the upper bound of `q`: 100 for percentiles, 1 for quantiles.
template <class Params>
absl::StatusOr<Plan> PlanLevels(const Tensor& input, const Params& params,
                                int whole) {
  const QuantileLevels& q = params.q;
  if (!q.is_given()) return InvalidArgument("q is required");
  if (NameOf(params.method).empty())
    return InvalidArgument("method ", static_cast<int>(params.method),
                           " is unknown");
  Plan plan;
  for (const double level : q.values()) {
    if (!(level >= 0 && level <= whole))
      return InvalidArgument("q must be in [0, ", whole, "], not ",
                             FormatValue(level));
    plan.fractions.push_back(level / whole);
  }
  plan.method = params.method;
  plan.result_shape.assign(q.shape().begin(), q.shape().end());
  ABSL_RETURN_IF_ERROR(PlanAxes(input, params.axis, params.keepdims, plan));

  if (IsFloat(q.dtype())) plan.weight_dtype = q.dtype();
  const DType position =
      PositionDType(params.method, whole == 1 ? q.dtype() : plan.weight_dtype);
  plan.result_dtype =
      ResultDType(input.dtype(), params.method, position, q.is_plain());

  if (params.weights) {
    if (params.method != PercentileMethod::kInvertedCdf)
      return InvalidArgument("weights need method 'inverted_cdf', not ",
                             Quoted(NameOf(params.method)));
    ABSL_ASSIGN_OR_RETURN(
        plan.weights, BroadcastWeights(*params.weights, input, params.axis));
  }
  return plan;
}

}  // namespace

absl::StatusOr<Plan> MakePlan(const Tensor& input,
                              const PercentileParams& params) {
  return PlanLevels(input, params, 100);
}

absl::StatusOr<Plan> MakePlan(const Tensor& input,
                              const QuantileParams& params) {
  return PlanLevels(input, params, 1);
}

absl::StatusOr<Plan> MakePlan(const Tensor& input, const MedianParams& params) {
  Plan plan = {.fractions = {0.5}, .is_median = true};
  if (IsFloat(input.dtype())) plan.result_dtype = input.dtype();
  ABSL_RETURN_IF_ERROR(PlanAxes(input, params.axis, params.keepdims, plan));
  return plan;
}

}  // namespace headrace::percentile
