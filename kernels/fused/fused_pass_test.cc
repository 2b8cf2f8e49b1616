#include "headrace/kernels/fused/fused_pass.h"

#include <numeric>
#include <vector>

#include "headrace/core/random.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/kernels/simd/memory.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;
using test::SameBits;

HEADRACE_SIMD_SUITE(FusedPassTest);

TEST_P(FusedPassTest, EveryByteHasTheBitsOfRealDivision) {
  const Tensor bytes = Must(Tensor::Allocate(DType::kUInt8, {1, 1, 256}));
  std::iota(bytes.mutable_values<uint8_t>().begin(),
            bytes.mutable_values<uint8_t>().end(), 0);
  const Tensor out = test::Noise(DType::kFloat32, bytes.shape());
  RandomStream random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    // Some of these are too extreme for ByteFormula's division-free form.
    const double mean = trial % 7 == 0 ? 0 : random.Uniform(-1, 1);
    const double std =
        trial % 5 == 0 ? random.LogUniform(1e-44, 1e38) : random.Uniform(-1, 1);
    const double multiplier = trial % 3 == 0 ? 1.0 / 255 : 1;
    const double divisor = trial % 3 == 0   ? 1
                           : trial % 3 == 1 ? 255
                                            : random.Uniform(1, 300);
    internal::Upcoming none;
    ValueKernel({.out = DType::kFloat32,
                 .computes = true,
                 .multiplier = multiplier,
                 .divisor = divisor,
                 .mean = {mean},
                 .std = {std}})
        .Run(0, bytes.data(), 1, out.mutable_data(), 256, false, none);
    ASSERT_TRUE(SameBits(out, reference::Normalize<float>(
                                  bytes, multiplier, divisor, {mean}, {std})))
        << "trial " << trial;
  }
}

TEST_P(FusedPassTest, EqualsItsParts) {
  constexpr DType kIn[] = {DType::kUInt8, DType::kUInt8, DType::kFloat32,
                           DType::kFloat64};
  constexpr DType kOut[] = {DType::kFloat32, DType::kFloat32, DType::kFloat64,
                            DType::kFloat16, DType::kBFloat16};
  RandomStream random(3);
  const auto between = [&](int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random.Below(high - low + 1));
  };
  for (int trial = 0; trial < 1200; ++trial) {
    const int64_t channels = trial % 200 == 7 ? 3100 : between(1, 4);
    const int64_t height =
        channels > 4 ? 1 : between(1, trial % 40 == 0 ? 90 : 3);
    const int64_t width =
        channels > 4 ? 2 : between(1, trial % 40 == 1 ? 5000 : 70);
    const auto side =
        random.Chance(0.5) ? test::Guard::kBefore : test::Guard::kAfter;
    const int gap = static_cast<int>(trial % 2 * random.Below(9));
    const DType in = kIn[random.Below(std::size(kIn))];
    const Tensor image =
        random.Chance(0.5)
            ? test::Guarded(test::Noise(in, {channels, height, width}, trial),
                            side, gap)
            : reference::Permute(
                  test::Guarded(
                      test::Noise(in, {height, width, channels}, trial), side,
                      gap),
                  {2, 0, 1});
    Window window = {0, 0, height, width};
    if (random.Chance(0.6))
      window = {between(-2, 2), between(-9, 9), height, between(1, width + 9),
                static_cast<Border>(random.Below(4))};
    std::vector<double> mean(channels);
    std::vector<double> std(channels);
    for (int64_t c = 0; c < channels; ++c) {
      mean[c] = random.Uniform();
      std[c] = random.Uniform(0.1, 1);
    }
    const DType dtype = kOut[random.Below(std::size(kOut))];
    const DType work = dtype == DType::kFloat64 ? dtype : DType::kFloat32;
    const Tensor cropped = reference::Crop(image, window);
    Tensor expected =
        Must(Cast(work == DType::kFloat64
                      ? reference::Normalize<double>(cropped, 1, 255, mean, std)
                      : reference::Normalize<float>(cropped, 1, 255, mean, std),
                  {dtype}));
    const bool channels_last = random.Chance(0.3);
    if (channels_last) expected = reference::Permute(expected, {1, 2, 0});

    const Tensor out =
        test::Guarded(test::Noise(dtype, expected.shape()), side, gap);
    const ValueKernel values({in,
                              dtype,
                              true,
                              work,
                              1,
                              255,
                              {mean.begin(), mean.end()},
                              {std.begin(), std.end()}});
    RunFusedPass(reference::AsImage(image), window, values,
                 {out.mutable_data(), channels_last, random.Chance(0.5)});
    ASSERT_TRUE(SameBits(out, expected)) << "trial " << trial;
  }
}

// The last channel's last byte touches a page that cannot be read.
TEST_P(FusedPassTest, ReadsInterleavedBytesAndNoMore) {
  const ValueKernel values({.out = DType::kFloat32,
                            .computes = true,
                            .divisor = 255,
                            .mean = {0.4},
                            .std = {0.3}});
  std::vector<int64_t> widths(170);
  std::iota(widths.begin(), widths.end(), 1);
  widths.insert(widths.end(), {4096, 4097, 6145, 10'001});
  for (const int64_t width : widths) {
    for (int64_t stride = 2; stride <= 5; ++stride) {
      const Tensor pixels =
          test::Guarded(test::Noise(DType::kUInt8, {1, width, stride}, width));
      const int64_t skipped = width % 2;
      const Tensor image = reference::Permute(
          pixels.Slice(2, skipped, stride - skipped), {2, 0, 1});
      const Tensor expected =
          reference::Normalize<float>(image, 1, 255, {0.4}, {0.3});
      for (const bool stream : {false, true}) {
        const Tensor out =
            test::Guarded(test::Noise(DType::kFloat32, image.shape()));
        RunFusedPass(reference::AsImage(image), {.height = 1, .width = width},
                     values, {.data = out.mutable_data(), .stream = stream});
        ASSERT_TRUE(SameBits(out, expected)) << width << " by " << stride;
      }
    }
  }
}

}  // namespace
}  // namespace headrace
