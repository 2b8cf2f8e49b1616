// The comparison with Pillow and torchvision is in tests/differential.

#include "headrace/kernels/blur/blur.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/kernels/blur/blur_rows.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guarded;
using test::Noise;

HEADRACE_SIMD_SUITE(BlurTest);

// Noise and room for a result, each against an unreadable page.
struct Planes {
  explicit Planes(PlaneSize given)
      : size(given),
        in(Guarded(
            Noise(DType::kUInt8, {size.height, size.width}, size.width))),
        out(Guarded(in)) {}

  const uint8_t* source() const { return in.values<uint8_t>().data(); }
  uint8_t* result() const { return out.mutable_values<uint8_t>().data(); }
  int At(int64_t y, int64_t x) const { return source()[y * size.width + x]; }

  template <class Rule>
  void Expect(const Rule& rule, double tolerance = 0) const {
    for (int64_t i = 0; i < in.size(); ++i) {
      ASSERT_NEAR(result()[i], rule(i / size.width, i % size.width), tolerance)
          << i << " of " << size.height << " by " << size.width;
    }
  }

  PlaneSize size;
  Tensor in, out;
};

std::vector<Planes> AwkwardPlanes() {
  std::vector<Planes> all;
  for (const int64_t height : {1, 2, 3, 18}) {
    for (const int64_t width : {1, 2, 3, 7, 9, 16, 31, 33, 65})
      all.emplace_back(PlaneSize{height, width});
  }
  return all;
}

TEST_P(BlurTest, SmoothMatchesAPlainLoop) {
  for (const Planes& planes : AwkwardPlanes()) {
    Smooth(planes.source(), planes.size, planes.result());
    planes.Expect([&](int64_t y, int64_t x) {
      if (y == 0 || x == 0 || y == planes.size.height - 1 ||
          x == planes.size.width - 1)
        return planes.At(y, x);
      int sum = 4 * planes.At(y, x);
      for (int i = 0; i < 9; ++i)
        sum += planes.At(y + i / 3 - 1, x + i % 3 - 1);
      return (sum + 6) / 13;
    });
  }
}

TEST_P(BlurTest, GaussianIsTheRoundedConvolution) {
  const auto reflected = [](int64_t at, int64_t size) {
    while (size > 1 && (at < 0 || at >= size))
      at = at < 0 ? -at : 2 * size - 2 - at;
    return size > 1 ? at : 0;
  };
  const GaussianBlur blur({9, 1.7}, {5, 0.8});
  for (const Planes& planes : AwkwardPlanes()) {
    const Tensor scratch =
        Guarded(Noise(DType::kUInt8, {blur.ScratchBytes(planes.size)}));
    blur.Run(planes.source(), planes.size, scratch.mutable_data(),
             planes.result());
    planes.Expect(
        [&](int64_t y, int64_t x) {
          double sum = 0, weights = 0;
          for (int dy = -2; dy <= 2; ++dy) {
            for (int dx = -4; dx <= 4; ++dx) {
              const double weight = std::exp(
                  -(std::pow(dx / 1.7, 2) + std::pow(dy / 0.8, 2)) / 2);
              sum += weight * planes.At(reflected(y + dy, planes.size.height),
                                        reflected(x + dx, planes.size.width));
              weights += weight;
            }
          }
          return sum / weights;
        },
        0.501);
  }
}

TEST_P(BlurTest, BoxesMatchAPlainLoop) {
  for (const Planes& planes : AwkwardPlanes()) {
    for (const int64_t radius : {0, 1, 40}) {
      const auto weight = static_cast<uint32_t>((1 << 24) / (2 * radius + 2));
      internal::GetBlurLoops().box_columns(
          planes.source(), planes.size.height, planes.size.width,
          {radius, weight, weight / 2}, planes.result());
      planes.Expect([&](int64_t y, int64_t x) {
        int64_t sum = 1 << 23;
        for (int64_t dy = -radius - 1; dy <= radius + 1; ++dy) {
          sum += int64_t{std::abs(dy) > radius ? weight / 2 : weight} *
                 planes.At(
                     std::clamp<int64_t>(y + dy, 0, planes.size.height - 1), x);
        }
        return static_cast<int>(sum >> 24);
      });
    }
  }
}

}  // namespace
}  // namespace headrace
