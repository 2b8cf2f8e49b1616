#include "headrace/kernels/transpose/transpose.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/transpose/copy.h"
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

constexpr DType kOneOfEachSize[] = {DType::kUInt8, DType::kInt16, DType::kInt32,
                                    DType::kInt64, DType::kComplex128};

Tensor Swapped(const Tensor& x, int a, int b) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  std::swap(shape[a], shape[b]);
  std::swap(strides[a], strides[b]);
  return x.View(shape, strides);
}

// As x[::step] on one axis. A step of 0 repeats the first entry.
Tensor Stepped(const Tensor& x, int axis, int64_t step) {
  Shape shape = x.shape();
  Strides strides = x.strides();
  const int64_t start = step < 0 ? (shape[axis] - 1) * strides[axis] : 0;
  if (step != 0) shape[axis] = (shape[axis] - 1) / std::abs(step) + 1;
  strides[axis] *= step;
  return x.View(shape, strides, start);
}

testing::AssertionResult CopiesExactly(const Tensor& view,
                                       Guard side = Guard::kAfter,
                                       int gap = 0) {
  const Tensor out = Guarded(Noise(view.dtype(), view.shape(), 1), side, gap);
  CopyToRowMajor(view, out.mutable_data());
  if (test::BytesOf(out) == test::BytesOf(view))
    return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << Describe(view) << " with strides " << FormatShape(view.strides());
}

HEADRACE_SIMD_SUITE(CopyTest);

TEST_P(CopyTest, TransposesMatricesAroundEveryBlockSize) {
  for (const DType dtype : kOneOfEachSize) {
    for (const int64_t rows : {2, 3, 4, 5, 8, 15, 16, 17, 33, 67}) {
      for (const int64_t columns : {2, 3, 4, 7, 16, 31, 32, 65, 259}) {
        const Tensor x = Guarded(Noise(dtype, {rows, columns}));
        ASSERT_TRUE(CopiesExactly(Swapped(x, 0, 1)));
      }
    }
  }
}

TEST_P(CopyTest, MirrorsRowsAndChannels) {
  for (const DType dtype : {DType::kUInt8, DType::kInt32}) {
    for (const Guard side : {Guard::kBefore, Guard::kAfter}) {
      for (int64_t width = 1; width < 36; ++width) {
        for (int64_t channels = 1; channels < 6; ++channels) {
          const Tensor x = Guarded(Noise(dtype, {2, width, channels}), side);
          ASSERT_TRUE(CopiesExactly(Stepped(x, 1, -1), side));
          ASSERT_TRUE(CopiesExactly(Stepped(x, 2, -1), side));
        }
      }
    }
  }
}

TEST_P(CopyTest, CopiesRandomViews) {
  RandomStream random(7);
  for (int round = 0; round < 2000; ++round) {
    const int rank = 1 + random.Below(4);
    Shape shape;
    for (int64_t room = 3000; std::ssize(shape) < rank;
         room = 1 + room / shape.back())
      shape.push_back(1 + random.Below(std::min<int64_t>(
                              room, random.Chance(0.5) ? 5 : 80)));
    const Guard side = random.Chance(0.5) ? Guard::kBefore : Guard::kAfter;
    const int gap = random.Chance(0.2) ? 1 : 0;
    Tensor x = Guarded(Noise(kOneOfEachSize[random.Below(5)], shape, round),
                       side, gap);
    for (int changes = 1 + random.Below(3); changes > 0; --changes) {
      const int axis = random.Below(rank);
      switch (random.Below(3)) {
        case 0:
          x = Swapped(x, axis, random.Below(rank));
          break;
        case 1:
          x = Stepped(x, axis, static_cast<int64_t>(random.Below(6)) - 2);
          break;
        default:
          x = x.Slice(axis, 0, 1 + random.Below(x.shape()[axis]));
      }
    }
    ASSERT_TRUE(CopiesExactly(x, side, gap));
  }
}

TEST_P(CopyTest, LargeCopiesAreTheSameOnAnyThreads) {
  const int threads = NumThreads();
  for (const auto& [shape, count] : {std::pair{Shape{1040, 1550}, 1},
                                     {Shape{1031, 1538}, 3},
                                     {Shape{256, 259}, 1},
                                     {Shape{200003, 3}, 3}}) {
    ASSERT_OK(SetNumThreads(count));
    const Tensor x = Swapped(Guarded(Noise(DType::kInt32, shape)), 0, 1);
    EXPECT_TRUE(CopiesExactly(x));
    EXPECT_TRUE(CopiesExactly(Stepped(x, 0, -1), Guard::kBefore, 1));
  }
  ASSERT_OK(SetNumThreads(1));
  EXPECT_TRUE(CopiesExactly(
      Swapped(Guarded(Noise(DType::kUInt8, {2561, 2563})), 0, 1)));
  ASSERT_OK(SetNumThreads(threads));
}

TEST(ContiguousTest, CopiesOnlyWhenItMust) {
  const Tensor x = Make<int32_t>({2, 2}, {1, 2, 3, 4});
  EXPECT_EQ(Must(Contiguous(x)).data(), x.data());
  const Tensor copy = Must(Contiguous(Swapped(x, 0, 1)));
  EXPECT_TRUE(copy.is_contiguous());
  EXPECT_TRUE(SameBits(copy, Make<int32_t>({2, 2}, {1, 3, 2, 4})));
}

TEST(TransposeTest, PermutesAxes) {
  const Tensor x = Make<int16_t>({1, 2, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_TRUE(SameBits(Must(Transpose(x)),
                       Make<int16_t>({3, 2, 1}, {1, 4, 2, 5, 3, 6})));
  EXPECT_TRUE(SameBits(Must(Transpose(x, {.axes = {{-1, 0, 1}}})),
                       Make<int16_t>({3, 1, 2}, {1, 4, 2, 5, 3, 6})));
  EXPECT_NE(Must(Transpose(x, {.axes = {{0, 1, 2}}})).data(), x.data());
}

TEST(TransposeTest, TakesScalarsAndEmptyTensors) {
  EXPECT_TRUE(
      SameBits(Must(Transpose(Make<float>({}, {2}))), Make<float>({}, {2})));
  EXPECT_EQ(Must(Transpose(Make<float>({0, 3}, {}))).shape(), Shape({3, 0}));
}

TEST(TransposeTest, WritesIntoTheCallersBuffer) {
  const Tensor x = Make<uint8_t>({2, 2}, {1, 2, 3, 4});
  const Tensor out = Noise(DType::kUInt8, {2, 2});
  ASSERT_OK(TransposeInto(x, {}, out));
  EXPECT_TRUE(SameBits(out, Make<uint8_t>({2, 2}, {1, 3, 2, 4})));
  EXPECT_ERROR(TransposeInto(x, {}, x), kInvalidArgument,
               "transpose: ", "overlaps");
}

TEST(TransposeTest, RefusesWhatIsNoPermutation) {
  const Tensor x = Noise(DType::kUInt8, {2, 3});
  EXPECT_ERROR(Transpose(x, {.axes = {{0, -2}}}), kInvalidArgument,
               "transpose: axes [0,-2]", "repeated");
  EXPECT_ERROR(Transpose(x, {.axes = {{0, 2}}}), kInvalidArgument,
               "axis 2 is outside");
  EXPECT_ERROR(Transpose(x, {.axes = {{0, 1, 2}}}), kInvalidArgument,
               "has 2 axes");
}

}  // namespace
}  // namespace headrace
