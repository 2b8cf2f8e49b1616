#include "headrace/kernels/cast/cast.h"

#include <cmath>
#include <complex>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/threads.h"
#include "headrace/tests/reference/cast.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guard;
using test::Guarded;
using test::Make;
using test::Must;
using test::Noise;
using test::SameBits;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class T>
Tensor FromVector(const std::vector<T>& values) {
  return Must(Tensor::FromValues<T>({std::ssize(values)}, values));
}

// Values at and beside each power of two, and the midpoints between values of
// narrower floats.
Tensor HardValues(DType dtype) {
  if (!IsFloat(dtype) && !IsComplex(dtype)) {
    std::vector<uint64_t> values;
    for (int bit = 0; bit < 64; ++bit) {
      const uint64_t power = uint64_t{1} << bit;
      for (const uint64_t tie : {uint64_t{0}, power >> 8, power >> 11,
                                 power >> 24, 3 * (power >> 24), power >> 53}) {
        for (const int step : {-1, 0, 1})
          values.insert(values.end(),
                        {power + tie + step, -(power + tie + step)});
      }
    }
    return reference::Cast(FromVector(values), dtype);
  }
  std::vector<double> values = {0.0,   -0.0,     kInf,  -kInf, kNan,
                                -kNan, 65519.99, 65520, 1e300, 5e-324};
  for (int exponent = -151; exponent < 129; ++exponent) {
    if (exponent == -124) exponent = -27;
    if (exponent == 66) exponent = 126;
    for (const double tie :
         {0.0, 0.5, 0x1p-8, 0x3p-8, 0x1p-11, 0x3p-11, 0x1p-24}) {
      for (const double step : {-0x1p-24, -0x1p-52, 0.0, 0x1p-52, 0x1p-23}) {
        const double value = std::ldexp(1 + tie + step, exponent);
        values.insert(values.end(), {value, -value});
      }
    }
  }
  std::vector<std::complex<double>> pairs;
  for (size_t i = 0; i < values.size(); ++i)
    pairs.emplace_back(values[i], values[i % 7]);
  pairs.insert(pairs.end(), {{0.0, 1.0}, {-0.0, kNan}, {0.0, -0.0}});
  return reference::Cast(FromVector(pairs), dtype);
}

HEADRACE_SIMD_SUITE(CastTest);

TEST_P(CastTest, EveryPairMatchesTheReferenceOnHardValues) {
  for (const DTypeInfo& from : kDTypes) {
    const Tensor x = HardValues(from.value);
    for (const DTypeInfo& to : kDTypes)
      EXPECT_TRUE(
          SameBits(Must(Cast(x, {to.value})), reference::Cast(x, to.value)))
          << "from " << from.name;
  }
}

TEST_P(CastTest, SpacedElementsFollowTheSameRules) {
  for (const DTypeInfo& from : kDTypes) {
    const Tensor x = Guarded(HardValues(from.value));
    const int64_t size = from.size, last = (x.size() - 1) * size;
    for (const Tensor& view : {x.View({x.size()}, {-size}, last),
                               x.View({x.size() / 9}, {-9 * size}, last),
                               x.View({3, 1, 40}, {size, 0, 11 * size}),
                               x.View({2, 33}, {size, 0})}) {
      for (const DTypeInfo& to : kDTypes)
        EXPECT_TRUE(SameBits(Must(Cast(view, {to.value})),
                             reference::Cast(view, to.value)))
            << "from " << from.name << " by " << FormatShape(view.strides());
    }
  }
}

TEST_P(CastTest, StreamedResultsAreWholeAtAnyAlignment) {
  const Tensor x = Guarded(Noise(DType::kUInt8, {1'050'001}));
  const Tensor expected = reference::Cast(x, DType::kComplex128);
  for (const int gap : {0, 3, 16}) {
    const Tensor out = Guarded(expected, Guard::kAfter, gap);
    std::memset(out.mutable_data(), 1, out.byte_size());
    ASSERT_OK(CastInto(x, {DType::kComplex128}, out));
    ASSERT_EQ(std::memcmp(out.data(), expected.data(), out.byte_size()), 0);
  }
}

TEST_P(CastTest, EveryPairStaysInsideItsBuffers) {
  for (const DTypeInfo& from : kDTypes) {
    for (const int64_t count : {0, 1, 31, 32, 33, 1025}) {
      const Guard side = count == 32 ? Guard::kBefore : Guard::kAfter;
      const int gap = count == 1025 ? 1 : 0;
      const Tensor x = Guarded(Noise(from.value, {count}), side, gap);
      for (const DTypeInfo& to : kDTypes) {
        const Tensor out = Guarded(Noise(to.value, {count}, 1), side, gap);
        ASSERT_OK(CastInto(x, {to.value}, out));
        ASSERT_TRUE(SameBits(out, reference::Cast(x, to.value)))
            << "from " << from.name;
      }
    }
  }
}

TEST_P(CastTest, EveryHalfWidensExactlyAndComesBack) {
  std::vector<uint16_t> bits(1 << 16);
  std::iota(bits.begin(), bits.end(), 0);
  for (const DType half : {DType::kFloat16, DType::kBFloat16}) {
    const Tensor x = Must(Tensor::Wrap(bits.data(), half, {1 << 16}));
    const Tensor wide = Must(Cast(x, {DType::kFloat32}));
    EXPECT_TRUE(SameBits(wide, reference::Cast(x, DType::kFloat32)));
    EXPECT_TRUE(SameBits(Must(Cast(wide, {half})), x));
  }
}

TEST_P(CastTest, BFloat16RoundsTiesToEven) {
  const Tensor half = Must(
      Cast(Make<float>({2}, {1.00390625, 1.01171875}), {DType::kBFloat16}));
  EXPECT_TRUE(SameBits(Must(Cast(half, {DType::kFloat32})),
                       Make<float>({2}, {1, 1.015625})));
}

TEST_P(CastTest, NanWithOnlyLowBitsStaysNan) {
  const uint32_t bits[] = {0x7f800001, 0xffffffff};
  const Tensor x = Must(Tensor::Wrap(bits, DType::kFloat32, {2}));
  for (const DType half : {DType::kFloat16, DType::kBFloat16})
    EXPECT_TRUE(
        SameBits(Must(Cast(Must(Cast(x, {half})), {DType::kFloat32})), x));
}

TEST_P(CastTest, FloatsSaturateAndIntegersWrap) {
  const Tensor x = Make<double>({6}, {-1.7, 1.7, 300, kInf, -kInf, kNan});
  EXPECT_TRUE(SameBits(Must(Cast(x, {DType::kUInt8})),
                       Make<uint8_t>({6}, {0, 1, 255, 255, 0, 0})));
  EXPECT_TRUE(
      SameBits(Must(Cast(x, {DType::kInt64})),
               Make<int64_t>({6}, {-1, 1, 300, INT64_MAX, INT64_MIN, 0})));
  EXPECT_TRUE(
      SameBits(Must(Cast(Make<int32_t>({2}, {300, -1}), {DType::kUInt8})),
               Make<uint8_t>({2}, {44, 255})));
}

TEST_P(CastTest, AnyByteButZeroIsTrue) {
  const uint8_t bytes[] = {0, 1, 2, 255};
  EXPECT_TRUE(SameBits(Must(Cast(Must(Tensor::Wrap(bytes, DType::kBool, {4})),
                                 {DType::kFloat32})),
                       Make<float>({4}, {0, 1, 1, 1})));
}

TEST(CastLayoutTest, TakesLargeStridedInputsOnAnyThreads) {
  const int threads = NumThreads();
  const Tensor x = Noise(DType::kInt64, {300001, 2});
  for (const Tensor& view :
       {x, x.View({2, 300001}, {8, 16}), x.View({1, 300001}, {0, 16}),
        x.View({3, 1000, 100}, {808, 2424, 8})}) {
    const Tensor expected = reference::Cast(view, DType::kFloat32);
    for (const int count : {1, 3}) {
      ASSERT_OK(SetNumThreads(count));
      EXPECT_TRUE(SameBits(Must(Cast(view, {DType::kFloat32})), expected));
    }
  }
  ASSERT_OK(SetNumThreads(threads));
}

TEST(CastLayoutTest, RefusesBadCalls) {
  const Tensor x = Make<float>({1}, {1});
  EXPECT_ERROR(Cast(x, {static_cast<DType>(15)}), kInvalidArgument,
               "cast: ", "15");
  EXPECT_ERROR(CastInto(x, {DType::kInt8}, Noise(DType::kUInt8, {1})),
               kInvalidArgument, "cast: out is uint8");
  EXPECT_ERROR(Cast(x.View({int64_t{1} << 56}, {0}), {DType::kFloat64}),
               kResourceExhausted, "cast: ");
}

}  // namespace
}  // namespace headrace
