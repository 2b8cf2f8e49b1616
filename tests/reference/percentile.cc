#include "headrace/tests/reference/percentile.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "headrace/tests/reference/cast.h"

namespace headrace::reference {
namespace {

double FromSorted(const std::vector<double>& sorted, double fraction,
                  bool interpolate, bool is_float32) {
  if (sorted.empty()) return std::numeric_limits<double>::quiet_NaN();
  const double position = static_cast<double>(sorted.size() - 1) * fraction;
  const double a = sorted[static_cast<size_t>(std::floor(position))];
  const double b = sorted[static_cast<size_t>(std::ceil(position))];
  if (!interpolate || a == b) return a;
  const double t = position - std::floor(position);
  const double gap = is_float32 ? static_cast<float>(b - a) : b - a;
  return t < 0.5 ? a + gap * t : b - gap * (1 - t);
}

}  // namespace

Tensor Quantiles(const Tensor& input, const std::vector<int64_t>& axes,
                 const std::vector<double>& fractions, bool interpolate,
                 bool omit_nan) {
  // The reduced axes go last, so that each slice becomes a row.
  Shape shape;
  Strides strides;
  int64_t length = 1;
  for (const bool reduced : {false, true}) {
    for (int axis = 0; axis < input.rank(); ++axis) {
      if ((std::ranges::count(axes, axis) != 0) != reduced) continue;
      shape.push_back(input.shape()[axis]);
      strides.push_back(input.strides()[axis]);
      if (reduced) length *= shape.back();
    }
  }
  const Tensor rows = Cast(input.View(shape, strides), DType::kFloat64);
  const int64_t count = input.size() / length;
  Tensor result =
      Tensor::Allocate(DType::kFloat64, {std::ssize(fractions), count}).value();
  for (int64_t slice = 0; slice < count; ++slice) {
    const auto row = rows.values<double>().subspan(slice * length, length);
    std::vector<double> sorted(row.begin(), row.end());
    if (std::erase_if(sorted, [](double x) { return std::isnan(x); }) > 0 &&
        !omit_nan)
      sorted.clear();
    std::ranges::sort(sorted);
    for (size_t i = 0; i < fractions.size(); ++i) {
      result.mutable_values<double>()[i * count + slice] = FromSorted(
          sorted, fractions[i], interpolate, input.dtype() == DType::kFloat32);
    }
  }
  return result;
}

}  // namespace headrace::reference
