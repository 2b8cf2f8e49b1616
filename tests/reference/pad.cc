#include "headrace/tests/reference/pad.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "headrace/tests/reference/cast.h"

namespace headrace::reference {
namespace {

// Negative for the constant.
int64_t Source(int64_t at, int64_t size, PadMode mode) {
  if (mode == PadMode::kConstant) return at < size ? at : -1;
  if (mode == PadMode::kEdge || size == 1)
    return std::clamp<int64_t>(at, 0, size - 1);
  const int64_t repeated = mode == PadMode::kSymmetric ? 1 : 0;
  while (at < 0 || at >= size) {
    if (mode == PadMode::kWrap) {
      at += at < 0 ? size : -size;
    } else {
      at = at < 0 ? -at - repeated : 2 * (size - 1) - at + repeated;
    }
  }
  return at;
}

double Statistic(std::vector<double> values, PadMode mode) {
  std::sort(values.begin(), values.end());
  const size_t count = values.size();
  if (mode == PadMode::kMinimum) return values.front();
  if (mode == PadMode::kMaximum) return values.back();
  if (mode == PadMode::kMedian)
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
  return std::accumulate(values.begin(), values.end(), 0.0) /
         static_cast<double>(count);
}

}  // namespace

Tensor PadByCopying(const Tensor& input, const Widths& widths, PadMode mode,
                    const Tensor& constant) {
  Shape shape = input.shape();
  for (int axis = 0; axis < input.rank(); ++axis)
    shape[axis] += widths[axis].first + widths[axis].second;
  Tensor out = Tensor::Allocate(input.dtype(), shape).value();
  for (int64_t i = 0; i < out.size(); ++i) {
    int64_t offset = 0, rest = i;
    bool outside = false;
    for (int axis = input.rank(); axis-- > 0; rest /= shape[axis]) {
      const int64_t source = Source(rest % shape[axis] - widths[axis].first,
                                    input.shape()[axis], mode);
      outside |= source < 0;
      offset += source * input.strides()[axis];
    }
    std::memcpy(out.mutable_data() + i * out.element_size(),
                outside ? constant.data() : input.data() + offset,
                out.element_size());
  }
  return out;
}

Tensor PadWithStatistic(const Tensor& input, const Widths& widths, PadMode mode,
                        int64_t stat_length) {
  Tensor x = input;
  for (int axis = 0; axis < input.rank(); ++axis) {
    Widths one(input.rank());
    const auto [before, after] = one[axis] = widths[axis];
    const Tensor wide =
        Cast(PadByCopying(x, one, PadMode::kEdge, {}), DType::kFloat64);
    const int64_t size = x.shape()[axis], length = std::min(size, stat_length),
                  inner = wide.strides()[axis] / 8;
    for (int64_t lane = 0; lane < x.size() / size; ++lane) {
      double* line =
          &wide.mutable_values<double>()[lane / inner * inner *
                                             (before + size + after) +
                                         lane % inner];
      const auto fill = [&](int64_t from, int64_t to, int64_t count) {
        std::vector<double> values;
        for (int64_t i = from; i < from + length; ++i)
          values.push_back(line[i * inner]);
        const double value = Statistic(values, mode);
        for (int64_t i = to; i < to + count; ++i)
          line[i * inner] =
              IsInteger(x.dtype()) ? std::nearbyint(value) : value;
      };
      fill(before, 0, before);
      fill(before + size - length, before + size, after);
    }
    x = Cast(wide, x.dtype());
  }
  return x;
}

}  // namespace headrace::reference
