#include "headrace/tests/reference/resize.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>
#include <vector>

namespace headrace::reference {
namespace {

uint8_t& At(const Tensor& image, int64_t y, int64_t x, int64_t c) {
  const Strides& strides = image.strides();
  return *reinterpret_cast<uint8_t*>(const_cast<std::byte*>(image.data()) +
                                     y * strides[0] + x * strides[1] +
                                     c * strides[2]);
}

template <class Value>
Tensor Generate(const Shape& shape, const Value& value) {
  const Tensor image = Tensor::Allocate(DType::kUInt8, shape).value();
  for (int64_t y = 0; y < shape[0]; ++y) {
    for (int64_t x = 0; x < shape[1]; ++x) {
      for (int64_t c = 0; c < shape[2]; ++c)
        At(image, y, x, c) =
            static_cast<uint8_t>(std::clamp<int64_t>(value(y, x, c), 0, 255));
    }
  }
  return image;
}

double Kernel(Interpolation interpolation, double x) {
  using enum Interpolation;
  constexpr double kPi = std::numbers::pi;
  if (interpolation == kBox) return x > -0.5 && x <= 0.5 ? 1 : 0;
  x = std::abs(x);
  if (x == 0) return 1;
  if (interpolation == kBilinear && x < 1) return 1 - x;
  if (interpolation == kHamming && x < 1)
    return std::sin(kPi * x) / (kPi * x) * (0.54f + 0.46f * std::cos(kPi * x));
  if (interpolation == kBicubic && x < 2)
    return x < 1 ? 1.5 * x * x * x - 2.5 * x * x + 1
                 : -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2;
  if (interpolation == kLanczos && x < 3)
    return 3 * std::sin(kPi * x) * std::sin(kPi * x / 3) / (kPi * kPi * x * x);
  return 0;
}

// For each result, the share of every source pixel.
std::vector<std::vector<double>> Shares(int64_t from, int64_t to,
                                        Interpolation interpolation,
                                        bool is_torch) {
  const double scale = static_cast<double>(from) / static_cast<double>(to),
               stretch = std::max(scale, 1.0);
  std::vector weights(to, std::vector<double>(from));
  double nearest = scale / 2;
  for (int i = 0; i < to; ++i, nearest += scale) {
    const double centre = (i + 0.5) * scale;
    std::vector<double> exact(from);
    for (int j = 0; j < from; ++j)
      exact[j] = Kernel(interpolation, (j - centre + 0.5) * (1 / stretch));
    if (interpolation == Interpolation::kBox) {
      // A pixel on the box's edge counts only if it is also within these
      // bounds, which round otherwise.
      const double first = std::floor(centre - stretch / 2 + 0.5);
      const double end = std::floor(centre + stretch / 2 + 0.5);
      for (int j = 0; j < from; ++j) {
        if (j < first || j >= end) exact[j] = 0;
      }
    }
    if (interpolation == Interpolation::kNearest) {
      std::ranges::fill(exact, 0);
      const float floored = static_cast<float>(from) / static_cast<float>(to) *
                            static_cast<float>(i);
      exact[static_cast<int>(is_torch ? floored : nearest)] = 1;
    }
    const double sum = std::accumulate(exact.begin(), exact.end(), 0.0);
    for (int j = 0; j < from && sum != 0; ++j) weights[i][j] = exact[j] / sum;
  }
  return weights;
}

Tensor ResizeAxis(const Tensor& image, int axis, int64_t size,
                  Interpolation interpolation, bool is_torch) {
  Shape shape = image.shape();
  const int64_t from = std::exchange(shape[axis], size);
  const auto shares = Shares(from, size, interpolation, is_torch);
  int bits = 22;
  for (const std::vector<double>& row : shares) {
    while (is_torch &&
           std::llround(std::ldexp(std::ranges::max(row), bits)) > INT16_MAX)
      --bits;
  }
  const double unit = 1 << bits;
  return Generate(shape, [&](int64_t y, int64_t x, int64_t c) {
    int64_t sum = 1 << (bits - 1);
    for (int64_t j = 0; j < from; ++j) {
      if (const double share = shares[axis == 0 ? y : x][j]; share != 0)
        sum += std::llround(share * unit) *
               (axis == 0 ? At(image, j, x, c) : At(image, y, j, c));
    }
    return sum >> bits;
  });
}

}  // namespace

Tensor Resize(const Tensor& hwc, int64_t height, int64_t width,
              Interpolation interpolation, Arithmetic arithmetic) {
  const bool is_torch = arithmetic == Arithmetic::kTorch;
  const Shape& shape = hwc.shape();
  if (shape[0] == height && shape[1] == width) return hwc;
  const int64_t last = shape[2] - 1;
  const bool has_alpha = (last == 1 || last == 3) && !is_torch &&
                         interpolation != Interpolation::kNearest;

  Tensor image = Generate(shape, [&](int64_t y, int64_t x, int64_t c) {
    return std::llround(At(hwc, y, x, c) * (has_alpha && c != last
                                                ? At(hwc, y, x, last) / 255.0
                                                : 1));
  });
  const bool is_tall = arithmetic == Arithmetic::kPillow13
                           ? shape[0] - height > 2 * (shape[1] - width)
                           : shape[0] > shape[1] * 100;
  if (is_tall && height < shape[0] && !is_torch)
    image = ResizeAxis(image, 0, height, interpolation, is_torch);
  image = ResizeAxis(ResizeAxis(image, 1, width, interpolation, is_torch), 0,
                     height, interpolation, is_torch);
  return Generate(image.shape(), [&](int64_t y, int64_t x, int64_t c) {
    const int alpha = has_alpha && c != last ? At(image, y, x, last) : 0;
    return alpha == 0 ? At(image, y, x, c) : At(image, y, x, c) * 255 / alpha;
  });
}

}  // namespace headrace::reference
