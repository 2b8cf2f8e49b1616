// The comparison with Pillow itself is in tests/differential.

#include "headrace/kernels/resize/resize.h"

#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/core/threads.h"
#include "headrace/kernels/resize/plan.h"
#include "headrace/tests/reference/resize.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Guard;
using test::Guarded;
using test::Must;
using test::Noise;
using test::SameBits;

HEADRACE_SIMD_SUITE(ResizeTest);

void ExpectReference(const Tensor& image, int64_t height, int64_t width,
                     Interpolation interpolation,
                     Arithmetic arithmetic = Arithmetic::kPillow12) {
  const Tensor out =
      Guarded(Noise(DType::kUInt8, {height, width, image.shape()[2]}));
  const bool alpha = image.shape()[2] % 2 == 0 && image.shape()[2] <= 4 &&
                     arithmetic != Arithmetic::kTorch;
  ASSERT_OK(ResizeInto(
      image, {{height, width}, interpolation, alpha, arithmetic}, out));
  ASSERT_TRUE(SameBits(
      out, reference::Resize(image, height, width, interpolation, arithmetic)))
      << Describe(image) << " with strides " << FormatShape(image.strides())
      << " to " << height << "x" << width << ", " << NameOf(interpolation);
}

TEST_P(ResizeTest, Antialiases) {
  EXPECT_TRUE(SameBits(
      Must(Resize(test::Make<uint8_t>({1, 4}, {0, 0, 0, 240}), {{1, 1}})),
      test::Make<uint8_t>({1, 1}, {50})));
}

TEST_P(ResizeTest, MatchesTheReference) {
  RandomStream random(1);
  const auto side = [&random] {
    return 1 + static_cast<int64_t>(random.Below(random.Chance(0.3) ? 5 : 70));
  };
  for (const auto& filter : kEnumNames<Interpolation>) {
    for (int i = 0; i < 40; ++i) {
      const Tensor image =
          Guarded(Noise(DType::kUInt8, {side(), side(), 1 + i % 5}, i),
                  i % 2 == 0 ? Guard::kBefore : Guard::kAfter);
      const int64_t height = i % 7 == 0 ? image.shape()[0] : side();
      ExpectReference(image, height, i % 3 == 0 ? image.shape()[1] : side(),
                      filter.value);
    }
    for (const int64_t height : {300, 301})
      ExpectReference(Noise(DType::kUInt8, {height, 3, 3}), 40, 7,
                      filter.value);
  }
}

TEST_P(ResizeTest, TheOtherArithmeticsMatchTheReference) {
  using enum Interpolation;
  RandomStream random(3);
  const auto side = [&random] {
    return 1 + static_cast<int64_t>(random.Below(random.Chance(0.3) ? 5 : 70));
  };
  for (const Arithmetic arithmetic :
       {Arithmetic::kPillow13, Arithmetic::kTorch}) {
    for (const Interpolation filter :
         {kNearest, kBilinear, kBicubic, kLanczos}) {
      for (int i = 0; i < 30; ++i) {
        const Tensor image =
            Guarded(Noise(DType::kUInt8, {side(), side(), 1 + i % 5}, i));
        ExpectReference(image, side(), side(), filter, arithmetic);
      }
    }
  }
}

TEST_P(ResizeTest, StrongShrinksMatchTheReference) {
  for (const auto& arithmetic : kEnumNames<Arithmetic>) {
    for (const int64_t width : {20, 31, 97, 640}) {
      const Tensor image = Guarded(Noise(DType::kUInt8, {5, width, 3}));
      for (const int64_t narrow : {1, 2, 7})
        ExpectReference(image, 3, narrow, Interpolation::kLanczos,
                        arithmetic.value);
    }
  }
}

// These are longer than the rows that are kept, and than a piece of a strip.
TEST_P(ResizeTest, LongSidesMatchTheReference) {
  const Tensor tall = Guarded(Noise(DType::kUInt8, {700, 70, 3})),
               wide = Guarded(Noise(DType::kUInt8, {9, 1500, 3}));
  for (const auto& arithmetic : kEnumNames<Arithmetic>) {
    for (const int64_t side : {2, 90}) {
      for (const int64_t other : {33, 70})
        ExpectReference(tall, side, other, Interpolation::kBicubic,
                        arithmetic.value);
      ExpectReference(wide, 4, side, Interpolation::kBilinear,
                      arithmetic.value);
    }
  }
}

TEST_P(ResizeTest, NearestPicksPixelsOrStrips) {
  for (int64_t channels = 1; channels < 6; ++channels) {
    const Tensor image = Guarded(Noise(DType::kUInt8, {40, 90, channels}));
    for (const int64_t height : {3, 33, 100}) {
      for (const int64_t width : {7, 90, 130})
        ExpectReference(image, height, width, Interpolation::kNearest);
    }
  }
}

TEST_P(ResizeTest, TakesAnyStrides) {
  const Tensor base = Guarded(Noise(DType::kUInt8, {21, 35, 4}));
  const int64_t last = base.size() - 1;
  for (const Tensor& view : {
           base.Slice(2, 1, 3),                           // RGB of ARGB.
           base.View({21, 35, 3}, {-140, -4, -1}, last),  // All reversed.
           base.View({21, 35, 3}, {35, 1, 735}),          // Planes.
           base.View({21, 35, 3}, {35, -1, -735}, 1504),  // Planes, reversed.
           base.View({35, 21, 3}, {4, 140, 1}),           // Transposed.
           base.View({21, 35, 3}, {140, 4, 0}),           // Grey as RGB.
           base.View({21, 35, 3}, {140, 0, 1}),        // One column, repeated.
           base.View({21, 35, 4}, {140, -4, 1}, 136),  // Mirrored, with alpha.
       }) {
    for (const Interpolation filter :
         {Interpolation::kNearest, Interpolation::kBicubic}) {
      ExpectReference(view, 13, 40, filter);
      ExpectReference(view, 13, view.shape()[1], filter);
      ExpectReference(view, view.shape()[0], view.shape()[1], filter);
    }
  }
}

TEST_P(ResizeTest, AWindowHasTheBitsOfTheWholeAndReadsOnlyItsSource) {
  RandomStream random(2);
  const auto axis = [&random](int64_t from) {
    const auto to = 1 + static_cast<int64_t>(random.Below(80)),
               first = static_cast<int64_t>(random.Below(to));
    return ResizeAxis{
        from, to, {first, 1 + static_cast<int64_t>(random.Below(to - first))}};
  };
  for (int i = 0; i < 120; ++i) {
    const Tensor image =
        Noise(DType::kUInt8,
              i % 5 == 0 ? Shape{404, 4, 3} : Shape{45, 50, 1 + i / 30});
    const int64_t channels = image.shape()[2];
    const ResizePlan plan = {
        channels,
        axis(image.shape()[0]),
        axis(image.shape()[1]),
        {static_cast<Interpolation>(i % 7),
         channels % 2 == 0 && (i % 7 % 2 == 1 || i % 3 != 2),
         static_cast<Arithmetic>(i % 7 % 2 == 1 ? i % 2 : i % 3)}};
    const Interval rows = plan.SourceRows(), columns = plan.SourceColumns(),
                   ys = plan.rows.window, xs = plan.columns.window;
    const Tensor source = Guarded(image.Slice(0, rows.first, rows.count)
                                      .Slice(1, columns.first, columns.count));
    const Tensor scratch =
        Guarded(Must(Tensor::Allocate(DType::kUInt8, {plan.ScratchBytes()})));
    const Tensor planes =
        Guarded(Noise(DType::kUInt8, {channels, ys.count, xs.count}));
    plan.Run({source.data(), 1, channels, rows.count, columns.count, 1,
              columns.count * channels, channels},
             scratch.mutable_data(), planes.mutable_data(), false);
    const Tensor whole = Must(Resize(image, {{plan.rows.to, plan.columns.to},
                                             plan.filter.interpolation,
                                             plan.filter.alpha,
                                             plan.filter.arithmetic}));
    ASSERT_TRUE(SameBits(
        planes.View({ys.count, xs.count, channels},
                    {xs.count, 1, ys.count * xs.count}),
        whole.Slice(0, ys.first, ys.count).Slice(1, xs.first, xs.count)))
        << i;
  }
}

TEST(Resize, ThreadsDoNotChangeTheBits) {
  const Tensor image = Noise(DType::kUInt8, {900, 1000, 3});
  const Tensor threaded =
      Must(Resize(image, {{701, 650}, Interpolation::kLanczos}));
  const SerialScope serial;
  EXPECT_TRUE(test::BytesOf(threaded) ==
              test::BytesOf(
                  Must(Resize(image, {{701, 650}, Interpolation::kLanczos}))));
}

TEST(Resize, RefusesBadCalls) {
  const Tensor image = Noise(DType::kUInt8, {4, 4, 3});
  EXPECT_ERROR(Resize(Noise(DType::kFloat64, {4, 4}), {{2, 2}}),
               kInvalidArgument, "resize: ", "not float64");
  EXPECT_ERROR(Resize(image, {{2}}), kInvalidArgument, "[height, width]");
  EXPECT_ERROR(Resize(image, {{0, 2}}), kInvalidArgument, "to 0 by 2");
  EXPECT_ERROR(Resize(image, {{1, INT64_MAX}}), kInvalidArgument, "a side has");
  EXPECT_ERROR(Resize(image.Slice(0, 0, 0), {{2, 2}}), kInvalidArgument,
               "from 0 by 4");
  EXPECT_ERROR(Resize(image.Slice(2, 0, 0), {{2, 2}}), kInvalidArgument,
               "channels");
  EXPECT_ERROR(ResizeInto(image, {{4, 4}}, image), kInvalidArgument,
               "resize: ");
}

}  // namespace
}  // namespace headrace
