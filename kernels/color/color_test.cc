// The comparison with Pillow, over all colours, is in tests/differential.

#include "headrace/kernels/color/color.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/kernels/color/alpha.h"
#include "headrace/kernels/color/byte_table.h"
#include "headrace/kernels/color/mix.h"
#include "headrace/kernels/color/noise.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guarded;
using test::Noise;
using Rgb = std::array<int, 3>;

HEADRACE_SIMD_SUITE(ColorTest);

int Luma(const Rgb& p) {
  return (p[0] * 19595 + p[1] * 38470 + p[2] * 7471 + 0x8000) >> 16;
}

Rgb Blend(int base, Rgb p, double factor) {
  for (int& value : p)
    value = static_cast<int>(std::clamp(
        static_cast<float>(base) +
            static_cast<float>(factor) * static_cast<float>(value - base),
        0.0f, 255.0f));
  return p;
}

Rgb Turned(const Rgb& p, double turn) {
  const auto [least, v] = std::ranges::minmax(p);
  if (least == v) return p;
  const auto range = static_cast<float>(v - least);
  const auto gap = [&, most = v](int c) -> double {
    return static_cast<float>(most - p[c]) / range;
  };
  const auto sixths = static_cast<float>(p[0] == v   ? gap(2) - gap(1)
                                         : p[1] == v ? 2 + gap(0) - gap(2)
                                                     : 4 + gap(1) - gap(0));
  const int hue =
      (static_cast<int>(static_cast<float>(std::fmod(sixths / 6.0 + 1, 1)) *
                        255.0) +
       static_cast<int>(turn * 255)) &
      255;
  const auto s = static_cast<float>(
      static_cast<int>(range / static_cast<float>(v) * 255.0) / 255.0);
  const int sector = hue * 6 / 255;
  const auto f = static_cast<float>(hue * 6.0 / 255 - sector);
  const auto fade = [most = v](double share) {
    return static_cast<int>(std::round(most * (1 - share)));
  };
  const int low = fade(s), falling = fade(s * f), rising = fade(s * (1.0 - f));
  const Rgb sectors[] = {{v, rising, low}, {falling, v, low},
                         {low, v, rising}, {low, falling, v},
                         {rising, low, v}, {v, low, falling}};
  return sectors[sector % 6];
}

TEST_P(ColorTest, AdjustmentsMatchPlainLoops) {
  for (const int64_t channels : {1, 3}) {
    for (const int64_t pixels : {1, 3, 4, 7, 8, 9, 15, 16, 17, 63, 65, 4099}) {
      const Tensor in = Guarded(
                       Noise(DType::kUInt8, {channels, pixels}, pixels)),
                   out = Guarded(in);
      const ColorPlanes image = {in.values<uint8_t>().data(), channels, pixels};
      uint8_t* result = out.mutable_values<uint8_t>().data();
      std::vector<Rgb> colours(pixels);
      double luma_sum = 0;
      for (int64_t i = 0; i < pixels; ++i) {
        for (int c = 0; c < 3; ++c)
          colours[i][c] = image.data[c % channels * pixels + i];
        luma_sum += Luma(colours[i]);
      }
      const auto expect = [&](const char* what, int64_t planes,
                              const auto& rule) {
        for (int64_t i = 0; i < pixels; ++i) {
          const Rgb expected = rule(colours[i]);
          for (int c = 0; c < planes; ++c)
            ASSERT_EQ(result[c * pixels + i], expected[c])
                << what << " at " << i << " of " << pixels;
        }
      };

      ToGrayscale(image, result);
      expect("grayscale", 1, [](const Rgb& p) { return Rgb{Luma(p)}; });
      for (const double factor : {0.0, 0.37, 1.0, 1.9, 1e20}) {
        ScaleAbout(0, image, factor, result);
        expect("brightness", channels,
               [&](const Rgb& p) { return Blend(0, p, factor); });
        ScaleAbout(MeanLuma(image), image, factor, result);
        expect("contrast", channels, [&](const Rgb& p) {
          return Blend(static_cast<int>(
                           std::lround(luma_sum / static_cast<double>(pixels))),
                       p, factor);
        });
        AdjustSaturation(image, factor, result);
        expect("saturation", channels,
               [&](const Rgb& p) { return Blend(Luma(p), p, factor); });
      }
      for (const double turn : {-0.5, -0.1, 0.0, 0.3}) {
        AdjustHue(image, turn, result);
        expect("hue", channels, [&](const Rgb& p) { return Turned(p, turn); });
      }
    }
  }
}

TEST_P(ColorTest, AlphaWeighsEveryPairOfBytes) {
  constexpr int64_t kPixels = (1 << 16) + 3;
  for (const int64_t channels : {2, 4}) {
    // Pixel i has the colour i % 256 and the alpha i / 256.
    const auto expect = [&](bool channels_last, const auto& change,
                            const auto& rule) {
      const Tensor image = Guarded(Noise(DType::kUInt8, {channels * kPixels}));
      uint8_t* bytes = image.mutable_values<uint8_t>().data();
      std::vector<uint8_t> expected(image.size());
      for (int i = 0; i < kPixels; ++i) {
        const int value = i % 256, alpha = i / 256 % 256;
        for (int c = 0; c < channels; ++c) {
          const int64_t at = channels_last ? i * channels + c : c * kPixels + i;
          bytes[at] = c == channels - 1 ? alpha : value;
          expected[at] = c == channels - 1 ? alpha : rule(value, alpha);
        }
      }
      change(bytes);
      EXPECT_TRUE(std::equal(expected.begin(), expected.end(), bytes))
          << channels << " channels";
    };
    expect(
        false,
        [&](uint8_t* bytes) { MultiplyByAlpha(bytes, channels, kPixels); },
        [](int value, int alpha) { return (value * alpha + 127) / 255; });
    for (const bool last : {false, true}) {
      expect(
          last,
          [&](uint8_t* bytes) {
            DivideByAlpha(bytes, channels, kPixels, last);
          },
          [](int value, int alpha) {
            return alpha == 0 ? value : std::min(255 * value / alpha, 255);
          });
    }
  }
}

template <class T, class Mixed>
void ExpectMix(const Mixed& mixed) {
  for (const int64_t count : {1, 7, 17, 1030}) {
    const Tensor a = Noise(kDTypeOf<T>, {count}, 1),
                 b = Guarded(Noise(kDTypeOf<T>, {count}, 2)),
                 actual = Guarded(a), expected = Guarded(a);
    MixInto(kDTypeOf<T>, actual.mutable_data(), b.data(), 0.3, count);
    std::ranges::transform(a.values<T>(), b.values<T>(),
                           expected.mutable_values<T>().begin(), mixed);
    EXPECT_TRUE(test::SameBits(actual, expected));
  }
}

TEST_P(ColorTest, MixRoundsAfterEachOperation) {
  ExpectMix<double>([](double a, double b) { return a * 0.3 + b * (1 - 0.3); });
  ExpectMix<float>([](float a, float b) { return a * 0.3f + b * 0.7f; });
  const auto narrow = []<class T>(T a, T b) {
    return T::From(T::From(a.ToFloat() * 0.3f).ToFloat() +
                   T::From(b.ToFloat() * 0.7f).ToFloat());
  };
  ExpectMix<Float16>(narrow);
  ExpectMix<BFloat16>(narrow);
}

TEST_P(ColorTest, MapsBytesThroughATable) {
  ByteTable table;
  const Tensor entries = test::Noise(DType::kUInt8, {256}, 1);
  std::ranges::copy(entries.values<uint8_t>(), table.begin());
  for (const int64_t count : {0, 1, 15, 16, 31, 33, 64, 65, 5000}) {
    const Tensor in = test::Guarded(test::Noise(DType::kUInt8, {count})),
                 out = test::Guarded(in);
    MapBytes(table, in.values<uint8_t>().data(), count,
             out.mutable_values<uint8_t>().data());
    for (int64_t i = 0; i < count; ++i)
      ASSERT_EQ(out.values<uint8_t>()[i], table[in.values<uint8_t>()[i]]) << i;
  }
}

TEST_P(ColorTest, NoiseHasTheBitsOfSingleDraws) {
  RandomStream bulk(7), single(7);
  for (const int64_t count : {0, 1, 3, 127, 128, 129, 20001}) {
    const Tensor out = Guarded(Noise(DType::kFloat64, {count}));
    DrawNormals(bulk, count, out.mutable_values<double>().data());
    for (const double value : out.values<double>())
      ASSERT_EQ(value, single.Normal());
  }
}

}  // namespace
}  // namespace headrace
