#include "headrace/kernels/pad/statistics.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>
#include <utility>

#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/pad/arithmetic.h"
#include "headrace/kernels/pad/reduce.h"
#include "headrace/kernels/pad/reduce_rows.h"
#include "headrace/kernels/percentile/percentile.h"

namespace headrace::internal {
namespace {

using Complex = std::complex<double>;

// NumPy divides by an int64 count, and so in double precision.
template <class T>
void DivideAll(const Tensor& sums, int64_t count) {
  const auto divisor = static_cast<double>(count);
  for (T& sum : sums.mutable_values<T>()) {
    if constexpr (IsComplex(kDTypeOf<T>)) {
      sum = static_cast<T>(DivideComplex(sum, divisor, DType::kFloat64));
    } else {
      sum = static_cast<T>(sum / divisor);
    }
  }
}

absl::StatusOr<Tensor> Mean(const Tensor& x, int axis) {
  ABSL_ASSIGN_OR_RETURN(Tensor sums, Reduce(x, axis, Reduction::kSum));
  const int64_t count = x.shape()[axis];
  switch (sums.dtype()) {
    case DType::kFloat32:
      DivideAll<float>(sums, count);
      break;
    case DType::kFloat64:
      DivideAll<double>(sums, count);
      break;
    case DType::kComplex64:
      DivideAll<std::complex<float>>(sums, count);
      break;
    default:
      DivideAll<Complex>(sums, count);
  }
  return sums;
}

// Reorders `lane`, whose parts came from the dtype `precision`.
Complex OrderStatistic(std::span<Complex> lane, PadMode mode, DType precision) {
  const auto is_nan = [](Complex z) {
    return std::isnan(z.real()) || std::isnan(z.imag());
  };
  const auto less = [](Complex a, Complex b) {
    return std::pair(a.real(), a.imag()) < std::pair(b.real(), b.imag());
  };
  if (const auto nan = std::find_if(lane.begin(), lane.end(), is_nan);
      nan != lane.end())
    return *nan;
  if (mode == PadMode::kMinimum)
    return *std::min_element(lane.begin(), lane.end(), less);
  if (mode == PadMode::kMaximum)
    return *std::max_element(lane.begin(), lane.end(), less);

  const auto middle = lane.begin() + lane.size() / 2;
  std::nth_element(lane.begin(), middle, lane.end(), less);
  if (lane.size() % 2 == 1) return DivideComplex(*middle, 1, DType::kFloat64);
  const Complex sum = *std::max_element(lane.begin(), middle, less) + *middle;
  return DivideComplex(
      {RoundTo(precision, sum.real()), RoundTo(precision, sum.imag())}, 2,
      DType::kFloat64);
}

absl::StatusOr<Tensor> ComplexOrderStatistic(const Tensor& x, int axis,
                                             PadMode mode) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  std::rotate(shape.begin() + axis, shape.begin() + axis + 1, shape.end());
  std::rotate(strides.begin() + axis, strides.begin() + axis + 1,
              strides.end());
  ABSL_ASSIGN_OR_RETURN(const Tensor lanes,
                        Cast(x.View(shape, strides), {DType::kComplex128}));
  shape = x.shape();
  const size_t length = std::exchange(shape[axis], 1);
  ABSL_ASSIGN_OR_RETURN(Tensor result,
                        Tensor::Allocate(DType::kComplex128, shape));
  const DType precision =
      x.dtype() == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
  Complex* lane = lanes.mutable_values<Complex>().data();
  for (Complex& value : result.mutable_values<Complex>()) {
    value = OrderStatistic({lane, length}, mode, precision);
    lane += length;
  }
  return result;
}

absl::StatusOr<Tensor> InWorkingDType(const Tensor& x, int axis, PadMode mode) {
  if (mode == PadMode::kMean) return Mean(x, axis);
  if (IsComplex(x.dtype())) return ComplexOrderStatistic(x, axis, mode);
  if (mode == PadMode::kMedian)
    return Median(x, {.axis = axis, .keepdims = true});
  return Reduce(
      x, axis,
      mode == PadMode::kMinimum ? Reduction::kMinimum : Reduction::kMaximum);
}

}  // namespace

absl::StatusOr<Tensor> Statistic(const Tensor& x, int axis, PadMode mode) {
  ABSL_ASSIGN_OR_RETURN(Tensor result, InWorkingDType(x, axis, mode));
  if (result.dtype() == x.dtype()) return result;
  if (IsInteger(x.dtype()))
    RoundAll(result.mutable_values<double>().data(), result.size());
  return Cast(result, {x.dtype()});
}

}  // namespace headrace::internal
