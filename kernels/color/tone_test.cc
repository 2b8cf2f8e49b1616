// The comparison with Pillow is in tests/differential.

#include "headrace/kernels/color/tone.h"

#include <algorithm>
#include <cstdint>

#include "gtest/gtest.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guarded;
using test::Noise;

HEADRACE_SIMD_SUITE(ToneTest);

constexpr int64_t kLengths[] = {0, 1, 15, 16, 17, 31, 33, 63, 64, 65, 1031};

TEST_P(ToneTest, ThresholdsMatchAPlainLoop) {
  for (const int64_t count : kLengths) {
    const Tensor in = Guarded(Noise(DType::kUInt8, {count}, count)),
                 out = Guarded(in);
    for (const int threshold : {0, 1, 128, 255, 256}) {
      for (const ThresholdMap map : {ThresholdMap{threshold, 0, true},
                                     {threshold, 200},
                                     {threshold, 0, false, 0xe0}}) {
        MapByThreshold(map, in.values<uint8_t>().data(), count,
                       out.mutable_values<uint8_t>().data());
        for (int64_t i = 0; i < count; ++i) {
          const int x = in.values<uint8_t>()[i];
          const int mapped = x < threshold ? std::min(x + map.add, 255)
                             : map.inverts ? 255 - x
                                           : x;
          ASSERT_EQ(out.values<uint8_t>()[i], mapped & map.keep)
              << count << " " << threshold;
        }
      }
    }
  }
}

TEST_P(ToneTest, StretchingFindsTheExtremesAnywhere) {
  for (const int64_t count : kLengths) {
    const Tensor in = Guarded(Noise(DType::kUInt8, {count})), out = Guarded(in);
    const absl::Span<uint8_t> values = in.mutable_values<uint8_t>();
    for (int64_t at = 1; at < count; at += 1 + count / 70) {
      std::ranges::fill(values, 100);
      values[at] = 83;
      values[at - 1] = 168;
      StretchContrast(values.data(), count,
                      out.mutable_values<uint8_t>().data());
      for (int64_t i = 0; i < count; ++i)
        ASSERT_EQ(out.values<uint8_t>()[i], (values[i] - 83) * 3);
    }
  }
}

TEST_P(ToneTest, EqualizingMapsEachValueToItsRank) {
  for (const int64_t count : kLengths) {
    const Tensor in = Guarded(Noise(DType::kUInt8, {count}, count)),
                 out = Guarded(in);
    const absl::Span<const uint8_t> values = in.values<uint8_t>();
    EqualizeHistogram(values.data(), count,
                      out.mutable_values<uint8_t>().data());
    const auto below = [&](int x) {
      return std::ranges::count_if(values, [x](int y) { return y < x; });
    };
    const int64_t step = count == 0 ? 0 : below(std::ranges::max(values)) / 255;
    for (int64_t i = 0; i < count; ++i) {
      ASSERT_EQ(out.values<uint8_t>()[i],
                step == 0 ? values[i]
                          : std::min<int64_t>(
                                (below(values[i]) + step / 2) / step, 255));
    }
  }
}

}  // namespace
}  // namespace headrace
