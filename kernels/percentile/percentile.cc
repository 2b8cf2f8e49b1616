#include "headrace/kernels/percentile/percentile.h"

#include <cstdint>
#include <cstring>
#include <string_view>

#include "headrace/kernels/percentile/byte_slices.h"
#include "headrace/kernels/percentile/copied_slices.h"
#include "headrace/kernels/percentile/estimator.h"
#include "headrace/kernels/percentile/keys.h"
#include "headrace/kernels/percentile/long_slices.h"
#include "headrace/kernels/percentile/plan.h"
#include "headrace/kernels/percentile/short_slices.h"
#include "headrace/kernels/percentile/slices.h"
#include "headrace/kernels/percentile/weighted_slices.h"
#include "headrace/kernels/simd/target.h"

namespace headrace {
namespace percentile {
namespace {

enum class Nan { kSpreads, kOmitted };

// Chooses the algorithm. The limits are where their measured times cross.
template <class Key>
absl::Status Reduce(const Slices& slices, const Estimator<Key>& estimator) {
  constexpr int64_t kShortestHistogram = 512;
  constexpr int64_t kLongestNetwork = sizeof(Key) == 4 ? 1024 : 256;
  constexpr int64_t kFewestForNetwork = 6;
  const int64_t length = slices.length();
  if (length <= kLongestNetwork && slices.count() >= kFewestForNetwork)
    return ReduceShortSlices(slices, estimator);
  if constexpr (sizeof(Key) == 4) {
    if (SizeOf(slices.dtype()) == 1 && length >= kShortestHistogram)
      return ReduceByteSlices(slices, estimator);
  }
  if (BracketsPay(length, estimator.question()))
    return ReduceLongSlices(slices, estimator);
  return ReduceCopiedSlices(slices, estimator);
}

template <class Key>
absl::Status ExecuteWithKeys(const Tensor& input, const Plan& plan, Nan nan,
                             const Tensor& out) {
  const Question question = {plan.fractions,       plan.method,
                             nan == Nan::kOmitted, plan.is_median,
                             plan.weight_dtype,    plan.result_dtype};
  const Slices::Order order =
      plan.weights ? Slices::Order::kIndex : Slices::Order::kMemory;
  const Slices slices(input, plan.reduced, order);
  const Estimator<Key> estimator(question, input.dtype(), slices.count(),
                                 out.mutable_data());
  if (!plan.weights) return Reduce(slices, estimator);
  return ReduceWeightedSlices(
      slices, Slices(*plan.weights, plan.reduced, order), estimator);
}

absl::Status Execute(const Tensor& input, const Plan& plan, Nan nan,
                     const Tensor& out) {
  ABSL_RETURN_IF_ERROR(InitSimd());
  if (out.size() == 0) return absl::OkStatus();
  return HasWideKeys(input.dtype())
             ? ExecuteWithKeys<int64_t>(input, plan, nan, out)
             : ExecuteWithKeys<int32_t>(input, plan, nan, out);
}

absl::StatusOr<Tensor> Compute(const Tensor& input, const Plan& plan, Nan nan) {
  ABSL_ASSIGN_OR_RETURN(Tensor out,
                        Tensor::Allocate(plan.result_dtype, plan.result_shape));
  ABSL_RETURN_IF_ERROR(Execute(input, plan, nan, out));
  return out;
}

absl::Status ComputeInto(const Tensor& input, const Plan& plan, Nan nan,
                         const Tensor& out) {
  ABSL_RETURN_IF_ERROR(
      CheckOutput(out, plan.result_dtype, plan.result_shape, input));
  if (!plan.weights || out.size() == 0) return Execute(input, plan, nan, out);
  // A bad weight is found only midway, and an error must leave `out` unchanged.
  ABSL_ASSIGN_OR_RETURN(const Tensor result, Compute(input, plan, nan));
  std::memcpy(out.mutable_data(), result.data(), result.byte_size());
  return absl::OkStatus();
}

absl::StatusOr<Tensor> Run(std::string_view name, const Tensor& input,
                           const absl::StatusOr<Plan>& plan, Nan nan) {
  absl::StatusOr<Tensor> result =
      plan.ok() ? Compute(input, *plan, nan) : plan.status();
  if (!result.ok()) return WithContext(result.status(), name);
  return result;
}

absl::Status RunInto(std::string_view name, const Tensor& input,
                     const absl::StatusOr<Plan>& plan, Nan nan,
                     const Tensor& out) {
  return WithContext(
      plan.ok() ? ComputeInto(input, *plan, nan, out) : plan.status(), name);
}

}  // namespace
}  // namespace percentile

using percentile::MakePlan;
using percentile::Nan;
using percentile::Run;
using percentile::RunInto;

absl::StatusOr<Tensor> Percentile(const Tensor& input,
                                  const PercentileParams& params) {
  return Run("percentile", input, MakePlan(input, params), Nan::kSpreads);
}

absl::Status PercentileInto(const Tensor& input, const PercentileParams& params,
                            const Tensor& out) {
  return RunInto("percentile", input, MakePlan(input, params), Nan::kSpreads,
                 out);
}

absl::StatusOr<Tensor> NanPercentile(const Tensor& input,
                                     const PercentileParams& params) {
  return Run("nanpercentile", input, MakePlan(input, params), Nan::kOmitted);
}

absl::Status NanPercentileInto(const Tensor& input,
                               const PercentileParams& params,
                               const Tensor& out) {
  return RunInto("nanpercentile", input, MakePlan(input, params), Nan::kOmitted,
                 out);
}

absl::StatusOr<Tensor> Quantile(const Tensor& input,
                                const QuantileParams& params) {
  return Run("quantile", input, MakePlan(input, params), Nan::kSpreads);
}

absl::Status QuantileInto(const Tensor& input, const QuantileParams& params,
                          const Tensor& out) {
  return RunInto("quantile", input, MakePlan(input, params), Nan::kSpreads,
                 out);
}

absl::StatusOr<Tensor> NanQuantile(const Tensor& input,
                                   const QuantileParams& params) {
  return Run("nanquantile", input, MakePlan(input, params), Nan::kOmitted);
}

absl::Status NanQuantileInto(const Tensor& input, const QuantileParams& params,
                             const Tensor& out) {
  return RunInto("nanquantile", input, MakePlan(input, params), Nan::kOmitted,
                 out);
}

absl::StatusOr<Tensor> Median(const Tensor& input, const MedianParams& params) {
  return Run("median", input, MakePlan(input, params), Nan::kSpreads);
}

absl::Status MedianInto(const Tensor& input, const MedianParams& params,
                        const Tensor& out) {
  return RunInto("median", input, MakePlan(input, params), Nan::kSpreads, out);
}

absl::StatusOr<Tensor> NanMedian(const Tensor& input,
                                 const MedianParams& params) {
  return Run("nanmedian", input, MakePlan(input, params), Nan::kOmitted);
}

absl::Status NanMedianInto(const Tensor& input, const MedianParams& params,
                           const Tensor& out) {
  return RunInto("nanmedian", input, MakePlan(input, params), Nan::kOmitted,
                 out);
}

}  // namespace headrace
