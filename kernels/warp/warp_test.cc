// The comparison with Pillow is in tests/differential.

#include "headrace/kernels/warp/warp.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "gtest/gtest.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guarded;
using test::Noise;

HEADRACE_SIMD_SUITE(WarpTest);

double Cubic(std::array<double, 4> v, double t) {
  return v[1] + t * (v[2] - v[0] +
                     t * (2 * (v[0] - v[1]) + v[2] - v[3] +
                          t * (v[1] - v[0] - v[2] + v[3])));
}

// One value of the result, from a contiguous plane.
template <class T>
T Plainly(const WarpPlan& plan, const T* plane, Dims size, int64_t row,
          int64_t column, T fill) {
  const auto& m = plan.matrix;
  const double across = static_cast<double>(column) + 0.5,
               down = static_cast<double>(row) + 0.5;
  const double depth = m[6] * across + m[7] * down + 1;
  const double x = (m[0] * across + m[1] * down + m[2]) / depth,
               y = (m[3] * across + m[4] * down + m[5]) / depth;
  if (!(x >= 0 && y >= 0 && x < static_cast<double>(size[1]) &&
        y < static_cast<double>(size[0])))
    return fill;
  if (plan.interpolation == Interpolation::kNearest)
    return plane[static_cast<int64_t>(y) * size[1] + static_cast<int64_t>(x)];
  const auto blend = [&](double at, int64_t end, const auto& value) {
    const double first = std::floor(at - 0.5), t = at - 0.5 - first;
    std::array<double, 4> v;
    for (int i = 0; i < 4; ++i)
      v[i] = value(
          std::clamp<int64_t>(static_cast<int64_t>(first) + i - 1, 0, end - 1));
    return plan.interpolation == Interpolation::kBicubic
               ? Cubic(v, t)
               : v[1] + (v[2] - v[1]) * t;
  };
  const double value = blend(y, size[0], [&](int64_t line) {
    return blend(x, size[1],
                 [&](int64_t i) { return plane[line * size[1] + i]; });
  });
  if (sizeof(T) == 2)
    return static_cast<T>(
        std::clamp(std::nearbyint(static_cast<float>(value)), 0.0f, 65535.0f));
  return static_cast<T>(std::clamp(value, 0.0, 255.0));
}

template <class T>
void Compare(Interpolation interpolation) {
  // In sixteenths, so that fixed point is exact too.
  constexpr std::array<double, 8> kMatrices[] = {
      {0.75, 0.25, -2.0625, -0.375, 1.125, 1},
      {1, 0.3125, -1, 0, 1, 0},
      {1, 0, 0, 0, 1, 0.4375},
      {-0.5, 0, 9, 0, 0.3125, -1},
      {4096.5, 0.0625, -2048, 0, 1, 0},
      {1, 0.125, -1, 0, 0.875, 0, -0.03125, 0.015625}};
  for (const int64_t channels : {1, 2, 3, 4, 6}) {
    for (const int64_t width : {1, 3, 8, 9, 17, 67}) {
      const int64_t height = 1 + width % 7, size = sizeof(T);
      const Tensor in = Guarded(
                       Noise(kDTypeOf<T>, {channels, height, width}, width)),
                   fill = Noise(kDTypeOf<T>, {channels});
      const StridedImage image = {in.data(),    size,  channels,
                                  height,       width, height * width * size,
                                  width * size, size};
      for (const auto& matrix : kMatrices) {
        const WarpPlan plan = {matrix,    matrix[6] != 0, 6,
                               width + 2, interpolation,  false};
        ASSERT_TRUE(plan.Check(image).ok());
        const Tensor out = Guarded(Noise(kDTypeOf<T>,
                                         {channels, plan.height, plan.width})),
                     scratch = Guarded(
                         Noise(DType::kUInt8, {plan.ScratchBytes(image)}));
        plan.Run(image, fill.data(), scratch.mutable_data(),
                 out.mutable_data());
        for (int64_t i = 0; i < out.size(); ++i) {
          const int64_t row = i / plan.width, c = row / plan.height;
          ASSERT_EQ(out.values<T>()[i],
                    Plainly(plan, &in.values<T>()[c * height * width],
                            {height, width}, row % plan.height, i % plan.width,
                            fill.values<T>()[c]))
              << i << " of " << channels << " by " << width << ", under "
              << matrix[0];
        }
      }
    }
  }
}

TEST_P(WarpTest, NearestMatchesAPlainLoop) {
  Compare<uint8_t>(Interpolation::kNearest);
  Compare<int32_t>(Interpolation::kNearest);
}

TEST_P(WarpTest, BlendsMatchAPlainLoop) {
  Compare<uint8_t>(Interpolation::kBilinear);
  Compare<uint8_t>(Interpolation::kBicubic);
  Compare<uint16_t>(Interpolation::kBilinear);
  Compare<uint16_t>(Interpolation::kBicubic);
}

}  // namespace
}  // namespace headrace
