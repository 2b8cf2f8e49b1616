#include "headrace/kernels/pad/statistics.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/pad/arithmetic.h"
#include "headrace/kernels/pad/math_rows.h"
#include "headrace/kernels/pad/reduce.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/kernels/transpose/transpose.h"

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

// Reorders `lane`.
template <class Z>
Z OrderStatistic(std::span<Z> lane, PadMode mode) {
  const auto less = [](Z a, Z b) {
    return a.real() < b.real() || (a.real() == b.real() && a.imag() < b.imag());
  };
  const bool least = mode == PadMode::kMinimum;
  Z extreme = lane[0];
  for (const Z& z : lane) {
    if (std::isunordered(z.real(), z.imag())) return z;
    if (least ? less(z, extreme) : less(extreme, z)) [[unlikely]]
      extreme = z;
  }
  if (mode != PadMode::kMedian) return extreme;

  const auto middle = lane.begin() + lane.size() / 2;
  std::nth_element(lane.begin(), middle, lane.end(), less);
  const bool pair = lane.size() % 2 == 0;
  const Z sum =
      pair ? *std::max_element(lane.begin(), middle, less) + *middle : *middle;
  return static_cast<Z>(DivideComplex(sum, pair ? 2 : 1, DType::kFloat64));
}

template <class Z>
absl::StatusOr<Tensor> ComplexOrderStatistic(const Tensor& x, int axis,
                                             PadMode mode) {
  std::vector<int64_t> axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + axis, axes.begin() + axis + 1, axes.end());
  ABSL_ASSIGN_OR_RETURN(const Tensor lanes, Transpose(x, {.axes = axes}));
  Shape shape = x.shape();
  const size_t length = std::exchange(shape[axis], 1);
  ABSL_ASSIGN_OR_RETURN(Tensor result, Tensor::Allocate(x.dtype(), shape));
  Z* lane = lanes.mutable_values<Z>().data();
  for (Z& value : result.mutable_values<Z>()) {
    value = OrderStatistic<Z>({lane, length}, mode);
    lane += length;
  }
  return result;
}

absl::StatusOr<Tensor> InWorkingDType(const Tensor& x, int axis, PadMode mode) {
  if (mode == PadMode::kMean) return Mean(x, axis);
  if (x.dtype() == DType::kComplex64)
    return ComplexOrderStatistic<std::complex<float>>(x, axis, mode);
  if (x.dtype() == DType::kComplex128)
    return ComplexOrderStatistic<Complex>(x, axis, mode);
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
