// Each algorithm against a plain sort, on every SIMD target.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/config.h"
#include "gtest/gtest.h"
#include "headrace/core/arena.h"
#include "headrace/core/buffer_pool.h"
#include "headrace/core/random.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/percentile/percentile.h"
#include "headrace/kernels/percentile/sampling.h"
#include "headrace/tests/reference/cast.h"
#include "headrace/tests/reference/percentile.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;
using test::Noise;
using test::SameBits;
using enum DType;

const std::vector<double> kFive = {0.5, 0, 0.013, 0.77, 1};

std::vector<double> Evenly(int count) {
  std::vector<double> fractions(count);
  for (int i = 0; i < count; ++i) fractions[i] = (i + 0.5) / count;
  return fractions;
}

Tensor Generate(DType dtype, Dims shape,
                const std::function<double(int64_t)>& value) {
  const Tensor wide = Must(Tensor::Allocate(kFloat64, shape));
  int64_t i = 0;
  for (double& element : wide.mutable_values<double>()) element = value(i++);
  return reference::Cast(wide, dtype);
}

void ExpectSortedResult(const Tensor& x, const std::vector<int64_t>& axes,
                        const std::vector<double>& q = kFive,
                        bool omit_nan = false) {
  SCOPED_TRACE(absl::StrCat(Describe(x), ", strides ", FormatShape(x.strides()),
                            ", axes ", FormatShape(axes), ", ", q.size(),
                            " q"));
  // The reference has neither 16-bit floats nor exact 64-bit integers.
  const bool interpolate = x.element_size() != (IsFloat(x.dtype()) ? 2 : 8);
  const QuantileParams params = {.q = q,
                                 .axis = axes,
                                 .method = interpolate
                                               ? PercentileMethod::kLinear
                                               : PercentileMethod::kLower};
  const Tensor actual = reference::Cast(
      Must(omit_nan ? NanQuantile(x, params) : Quantile(x, params)), kFloat64);
  const Tensor expected =
      reference::Quantiles(x, axes, q, interpolate, omit_nan);
  EXPECT_TRUE(
      SameBits(actual.View(expected.shape(), expected.strides()), expected));
}

HEADRACE_SIMD_SUITE(SelectionTest);

TEST_P(SelectionTest, EveryShortLength) {
  for (int64_t length = 1; length <= 140; ++length) {
    const DType dtype = length % 3 == 0 ? kFloat64 : kFloat32;
    ExpectSortedResult(Noise(dtype, {19, length}, length), {1});
    ExpectSortedResult(Noise(dtype, {length, 19}, length), {0}, {0.5});
  }
}

TEST_P(SelectionTest, EveryDTypeAtGuardPages) {
  for (const DTypeInfo& info : kDTypes) {
    if (IsComplex(info.value)) continue;
    for (const Shape& shape :
         {Shape{1, 1}, {7, 33}, {17, 257}, {3, 1025}, {2, 9001}}) {
      const Tensor x = Noise(info.value, shape);
      const Tensor columns = Noise(info.value, {shape[1], shape[0]});
      ExpectSortedResult(test::Guarded(x), {1});
      ExpectSortedResult(test::Guarded(columns), {0});
      ExpectSortedResult(test::Guarded(x, test::Guard::kBefore, 1), {0, 1},
                         {0.5});
    }
  }
}

TEST_P(SelectionTest, RandomViews) {
  RandomStream random(1);
  for (int trial = 0; trial < 300; ++trial) {
    Shape shape(1 + random.Below(4));
    int64_t room = trial % 10 == 0 ? 60000 : 3000;
    for (int64_t& size : shape) {
      size = static_cast<int64_t>(
          random.LogUniform(1, static_cast<double>(room) + 1));
      room = std::max<int64_t>(room / size, 1);
    }
    const Tensor base =
        Noise(std::array{kFloat32, kFloat64, kUInt8, kInt16}[trial % 4], shape,
              trial);
    Strides strides = base.strides();
    int64_t offset = 0;
    std::vector<int64_t> axes;
    for (size_t i = 0; i < shape.size(); ++i) {
      if (random.Chance(0.2)) {
        shape[i] = (shape[i] + 1) / 2;
        strides[i] *= 2;
      }
      if (random.Chance(0.05)) strides[i] = 0;
      if (random.Chance(0.2)) {
        offset += (shape[i] - 1) * strides[i];
        strides[i] = -strides[i];
      }
      const size_t other = random.Below(i + 1);
      std::swap(shape[i], shape[other]);
      std::swap(strides[i], strides[other]);
      if (random.Chance(0.5)) axes.push_back(static_cast<int64_t>(i));
    }
    ExpectSortedResult(base.View(shape, strides, offset), axes,
                       Evenly(1 + trial % 3));
  }
}

TEST_P(SelectionTest, PanelsOfEveryWidth) {
  for (const int64_t width : {2, 3, 4, 5, 7, 8, 12, 33}) {
    for (const DType dtype : {kInt8, kFloat32}) {
      const Tensor x = Noise(dtype, {2, 4099, width});
      ExpectSortedResult(x, {1}, {0.3});
      ExpectSortedResult(x.Slice(1, 0, 4097), {0, 1}, {0.3});
    }
  }
}

TEST_P(SelectionTest, ManyQuantiles) {
  const Tensor x = Noise(kFloat32, {150001});
  for (const int count : {2, 4, 6, 7, 13, 101})
    ExpectSortedResult(x, {0}, Evenly(count));
}

TEST_P(SelectionTest, AwkwardOrders) {
  const std::function<double(int64_t)> patterns[] = {
      [](int64_t i) { return i; },
      [](int64_t i) { return -i; },
      [](int64_t) { return 7; },
      [](int64_t i) { return static_cast<double>(i - 10000) * 0x1p-1070; },
      [](int64_t i) { return i % 2; },
      [](int64_t i) { return i % 64; },
      [](int64_t i) { return MixBits(i) % 3; },
      [](int64_t i) { return std::abs(i - 10000); },
      [](int64_t i) { return i % 1000 == 0 ? i : 0; },
      [](int64_t i) { return i % 2 == 0 ? INT32_MIN : INT32_MAX; },
  };
  for (const auto& pattern : patterns) {
    for (const DType dtype : {kInt32, kFloat64}) {
      ExpectSortedResult(Generate(dtype, {20000}, pattern), {0});
      ExpectSortedResult(Generate(dtype, {1500}, pattern), {0});
    }
  }
}

TEST_P(SelectionTest, SurvivesAMisleadingSample) {
  constexpr int64_t kLength = 30000;
  const percentile::Sampling sampling(kLength, 1);
  // The bracket is too high, too low, and so wide that it overflows.
  for (const auto& [even, odd] :
       {std::pair(1e3f, 1e3f), {-1e3f, -1e3f}, {-1e3f, 1e3f}}) {
    const Tensor x = Noise(kFloat32, {kLength});
    for (int64_t i = 0; i < sampling.size(); ++i)
      x.mutable_values<float>()[sampling.Element(i)] = i % 2 == 0 ? even : odd;
    ExpectSortedResult(x, {0}, {0.5});
  }
  const Tensor x = Noise(kFloat32, {kLength});
  for (int64_t i = 0; i < sampling.size(); ++i)
    x.mutable_values<float>()[sampling.Element(i)] = NAN;
  ExpectSortedResult(x, {0}, {0.5}, /*omit_nan=*/true);
}

TEST_P(SelectionTest, MinusZeroSortsFirst) {
  for (const int64_t length : {8, 1500, 20000}) {
    const Tensor x = Generate(kFloat32, {8, length}, [](int64_t i) {
      return i % 4 == 1 ? -0.0 : 0.0;
    });
    const Tensor result = Must(Quantile(
        x, {.q = {0.2, 0.3}, .axis = 1, .method = PercentileMethod::kLower}));
    EXPECT_TRUE(std::signbit(result.Row(0).values<float>()[0]));
    EXPECT_FALSE(std::signbit(result.Row(1).values<float>()[0]));
  }
}

TEST_P(SelectionTest, LongByteSlices) {
  constexpr int64_t kLength = 17001;
  for (const int64_t width : {1, 3, 4, 35}) {
    const Tensor x =
        test::Guarded(Noise(width % 3 == 0 ? kInt8 : kUInt8, {kLength, width}));
    ExpectSortedResult(x, {0}, {0.02, 0.98});
    ExpectSortedResult(x, {0}, {0, 0.5, 1});
  }
  ExpectSortedResult(Noise(kBool, {30, 2, 601}), {0, 2});
  ExpectSortedResult(Noise(kUInt8, {kLength}), {0}, Evenly(50));

  const percentile::Sampling sampling(kLength, 1);
  for (const uint8_t decoy : {0, 100, 200, 255}) {
    const Tensor x = Noise(kUInt8, {kLength});
    for (int64_t i = 0; i < sampling.size(); ++i)
      x.mutable_values<uint8_t>()[sampling.Element(i)] = decoy;
    ExpectSortedResult(x, {0}, {0.5});
  }
}

TEST_P(SelectionTest, NanAtEveryDensity) {
  for (const int64_t length : {5, 64, 1100, 9000}) {
    for (const DType dtype : {kFloat16, kFloat32, kFloat64}) {
      // Slices with no NaN, one, some, nearly all and all.
      const Tensor x = Generate(dtype, {7, length}, [&](int64_t i) -> double {
        const double share =
            std::array{0., 0., 0.05, 0.5, 0.999, 1., 0.}[i / length];
        RandomStream random(i);
        return random.Chance(share) || i == 2 * length - 1
                   ? (i % 2 == 0 ? NAN : -NAN)
                   : random.Normal();
      });
      for (const bool omit_nan : {false, true})
        ExpectSortedResult(x, {1}, {0.1, 0.5}, omit_nan);
    }
  }
}

TEST(ThreadsTest, DoNotChangeTheBits) {
  const internal::ThreadLimitForTest limit(8);
  const int before = NumThreads();
  for (const DType dtype : {kUInt8, kFloat32}) {
    const Tensor x = Noise(dtype, {1 << 21});
    for (const Shape& shape :
         {Shape{1 << 21, 1}, {699050, 3}, {4096, 512}, {32, 65536}}) {
      const Tensor view =
          x.View(shape, RowMajorStrides(shape, x.element_size()));
      for (const int count : {3, 40}) {
        const QuantileParams params = {.q = Evenly(count), .axis = 0};
        ASSERT_OK(SetNumThreads(1));
        const Tensor alone = Must(Quantile(view, params));
        ASSERT_OK(SetNumThreads(8));
        EXPECT_EQ(test::BytesOf(Must(Quantile(view, params))),
                  test::BytesOf(alone))
            << Describe(view);
      }
    }
  }
  ASSERT_OK(SetNumThreads(before));
}

// Freed scratch returns to the pool, so the pool's idle bytes measure it.
TEST(ScratchTest, IsUnderATenthOfALongSlice) {
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
  GTEST_SKIP() << "ASan turns off the pool, through which this sees scratch";
#endif
  const SerialScope serial;
  const Tensor noise = Noise(kFloat32, {10'000'000});
  const Tensor constant = noise.View(noise.shape(), {0});
  const int64_t limit = BufferPoolLimit();
  for (const Tensor& x : {noise, constant}) {
    SetBufferPoolLimit(0);
    SetBufferPoolLimit(limit);
    ASSERT_OK(Percentile(x, {.q = {1, 25, 50, 75, 99}}));
    EXPECT_GT(BufferPoolIdleBytes(), 0);
    EXPECT_LT(BufferPoolIdleBytes(), x.byte_size() / 10);
  }
}

}  // namespace
}  // namespace headrace
