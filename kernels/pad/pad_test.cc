#include "headrace/kernels/pad/pad.h"

#include <cmath>
#include <complex>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <string_view>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/random.h"
#include "headrace/core/threads.h"
#include "headrace/core/value_parser.h"
#include "headrace/tests/reference/cast.h"
#include "headrace/tests/reference/pad.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using enum PadMode;
using reference::Widths;
using test::Guard;
using test::Guarded;
using test::Make;
using test::Must;
using test::Noise;
using test::SameBits;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr PadMode kCopyingModes[] = {kConstant, kEdge, kReflect, kSymmetric,
                                     kWrap};
constexpr PadMode kStatistics[] = {kMinimum, kMaximum, kMean, kMedian};

template <class T>
Tensor Line(std::initializer_list<T> values) {
  return Make<T>({std::ssize(values)}, values);
}

absl::StatusOr<Tensor> PadText(const Tensor& x, std::string_view args) {
  return PadOperator().run(
      x, Must(ParseCalls(absl::StrCat("pad(", args, ")")))[0].args);
}

template <class T>
testing::AssertionResult Pads(std::initializer_list<T> input,
                              std::string_view args,
                              std::initializer_list<T> expected) {
  return SameBits(Must(PadText(Line(input), args)), Line(expected));
}

PadParams ParamsFor(const Widths& widths, PadMode mode) {
  std::vector<PerSide<int64_t>::Pair> pairs;
  for (const auto& [before, after] : widths) pairs.emplace_back(before, after);
  return {.pad_width = pairs, .mode = mode};
}

// Runs PadInto on arrays next to guard pages. `style` picks the side and the
// gap.
testing::AssertionResult PadsInto(const Tensor& x, const PadParams& params,
                                  const Tensor& expected, uint64_t style) {
  const Guard side = style % 2 == 0 ? Guard::kAfter : Guard::kBefore;
  const int gap = style % 5 == 4 ? 1 : 0;
  const Tensor out = Guarded(Noise(x.dtype(), expected.shape(), 99), side, gap);
  EXPECT_OK(
      PadInto(x.is_contiguous() ? Guarded(x, side, gap) : x, params, out));
  return SameBits(out, expected)
         << " from " << FormatCall(Describe(x), ParamsToArgs(params));
}

testing::AssertionResult CopiesExactly(const Tensor& x, const Widths& widths,
                                       PadMode mode, uint64_t style) {
  const Tensor constant = Noise(x.dtype(), {}, style);
  PadParams params = ParamsFor(widths, mode);
  if (mode == kConstant) params.constant_values = ToNestedLists(constant);
  return PadsInto(x, params, reference::PadByCopying(x, widths, mode, constant),
                  style);
}

HEADRACE_SIMD_SUITE(PadTest);

TEST_P(PadTest, CopyingModesMatchTheReferenceOnRandomShapes) {
  RandomStream random(3);
  for (int round = 0; round < 1500; ++round) {
    Shape shape;
    Widths widths;
    for (int rank = 1 + random.Below(3); rank > 0; --rank) {
      shape.push_back(1 + random.Below(random.Chance(0.5) ? 4 : 24));
      const int64_t most = random.Chance(0.3) ? 1 : random.Chance(0.8) ? 5 : 20;
      widths.emplace_back(random.Below(most), random.Below(most));
    }
    Tensor x = Noise(kDTypes[random.Below(kDTypes.size())].value, shape, round);
    const int axis = random.Below(x.rank());
    if (random.Chance(0.3)) x = x.Slice(axis, 0, 1 + random.Below(shape[axis]));
    ASSERT_TRUE(CopiesExactly(x, widths, kCopyingModes[random.Below(5)],
                              random.Bits()));
  }
}

TEST_P(PadTest, RowsOfPixelsAtEveryLength) {
  for (const PadMode mode : kCopyingModes) {
    for (int64_t length = 1; length < 70; ++length) {
      const Tensor x = Noise(DType::kUInt8, {17, length, 1 + length % 4});
      ASSERT_TRUE(CopiesExactly(x, {{0, 1}, {length % 7, length % 23}, {0, 0}},
                                mode, length));
    }
  }
}

TEST_P(PadTest, StatisticsMatchTheReference) {
  RandomStream random(4);
  constexpr DType kTypes[] = {DType::kUInt8,  DType::kInt8,  DType::kInt16,
                              DType::kUInt16, DType::kInt32, DType::kUInt32,
                              DType::kBool};
  for (int round = 0; round < 400; ++round) {
    const Shape shape = {
        1 + static_cast<int64_t>(random.Below(4)),
        1 + static_cast<int64_t>(random.Below(round % 2 ? 200 : 10)),
        1 + static_cast<int64_t>(random.Below(round % 2 ? 3 : 150))};
    Widths widths;
    for (int axis = 0; axis < 3; ++axis)
      widths.emplace_back(random.Below(3), random.Below(2));
    const Tensor x =
        Noise(kTypes[random.Below(std::size(kTypes))], shape, round);
    const int64_t length = random.Chance(0.5) ? 1000 : 1 + random.Below(20);
    PadParams params = ParamsFor(widths, kStatistics[random.Below(4)]);
    params.stat_length = length;
    ASSERT_TRUE(PadsInto(
        x, params, reference::PadWithStatistic(x, widths, params.mode, length),
        random.Bits()));
  }
}

TEST_P(PadTest, NanSpreadsFromEveryPlace) {
  for (const PadMode mode : kStatistics) {
    for (int64_t at = 0; at < 67; ++at) {
      const Tensor x = Noise(DType::kFloat32, {67});
      x.mutable_values<float>()[at] = NAN;
      ASSERT_TRUE(std::isnan(
          Must(Pad(x, {.pad_width = 1, .mode = mode})).values<float>()[0]))
          << NameOf(mode) << " at " << at;
    }
  }
}

TEST_P(PadTest, RoundsAsNumPyDoes) {
  EXPECT_TRUE(Pads<int32_t>({1, 2}, "pad_width=1, mode=mean", {2, 1, 2, 2}));
  EXPECT_TRUE(Pads<int32_t>({2, 3}, "pad_width=1, mode=median", {2, 2, 3, 2}));
  EXPECT_TRUE(Pads<int32_t>({-1}, "pad_width=3, mode=linear_ramp",
                            {0, -1, -1, -1, -1, -1, 0}));
  EXPECT_TRUE(
      Pads<int32_t>({5}, "pad_width=1, constant_values=-1.7", {-1, 5, -1}));
  EXPECT_TRUE(Pads<bool>({true, false, false}, "pad_width=(1, 0), mode=mean",
                         {true, true, false, false}));
}

TEST(PadModesTest, LargeInputsAreTheSameOnAnyThreads) {
  const int threads = NumThreads();
  const Tensor x = Noise(DType::kInt32, {3, 3, 250, 260});
  const Widths planes = {{0, 0}, {0, 0}, {2, 3}, {4, 1}},
               all = {{1, 0}, {0, 0}, {0, 1}, {2, 2}};
  const Tensor means = reference::PadWithStatistic(x, all, kMean, 1000);
  for (const int count : {1, 3}) {
    ASSERT_OK(SetNumThreads(count));
    EXPECT_TRUE(CopiesExactly(x, planes, kReflect, 0));
    EXPECT_TRUE(CopiesExactly(x, all, kWrap, 0));
    EXPECT_TRUE(PadsInto(x, ParamsFor(all, kMean), means, 0));
  }
  ASSERT_OK(SetNumThreads(threads));
}

TEST(PadModesTest, CornersTakeTheLaterAxis) {
  EXPECT_TRUE(SameBits(
      Must(Pad(Make<int8_t>({1, 1}, {1}),
               {.pad_width = 1, .constant_values = {{{1, 2}, {3, 4}}}})),
      Make<int8_t>({3, 3}, {3, 1, 4, 3, 1, 4, 3, 2, 4})));
}

TEST(PadModesTest, OddReflection) {
  EXPECT_TRUE(Pads<int32_t>({1, 2, 4},
                            "pad_width=(5, 6), mode=reflect, reflect_type=odd",
                            {-6, -5, -4, -2, 0, 1, 2, 4, 6, 7, 8, 10, 12, 13}));
  EXPECT_TRUE(Pads<float>({1, 2, 4},
                          "pad_width=(5, 6), mode=symmetric, reflect_type=odd",
                          {-4, -2, -2, 0, 1, 1, 2, 4, 4, 6, 7, 7, 8, 10}));
  EXPECT_TRUE(Pads<uint8_t>({1, 2, 200},
                            "pad_width=2, mode=reflect, reflect_type=odd",
                            {58, 0, 1, 2, 200, 142, 143}));
}

TEST(PadModesTest, AZeroStepChangesTheOtherLanesRamps) {
  const PadParams params = {.pad_width = {{0, 0}, {11, 0}},
                            .mode = kLinearRamp};
  EXPECT_EQ(Must(Pad(Make<int32_t>({1, 1}, {55}), params)).values<int32_t>()[3],
            15);
  EXPECT_EQ(
      Must(Pad(Make<int32_t>({2, 1}, {55, 0}), params)).values<int32_t>()[3],
      14);
}

TEST(PadModesTest, RampsAndInfinities) {
  EXPECT_TRUE(Pads<double>({kInf}, "pad_width=(2, 0), mode=linear_ramp",
                           {kNan, kInf, kInf}));
  EXPECT_TRUE(Pads<double>({kInf},
                           "pad_width=(2, 0), mode=linear_ramp, end_values=inf",
                           {kInf, kInf, kInf}));
}

TEST(PadModesTest, WideMeansSaturate) {
  EXPECT_TRUE(Pads<int64_t>({INT64_MAX}, "pad_width=(1, 0), mode=mean",
                            {INT64_MAX, INT64_MAX}));
}

TEST(PadModesTest, BFloat16RoundsItsResultsOnly) {
  // A sum computed in bfloat16 would be wrong: there 256 + 1 is 256.
  const Tensor x =
      reference::Cast(Line<float>({256, 1, 1, 2}), DType::kBFloat16);
  const auto first = [&](PadMode mode) {
    return reference::Cast(
        Must(Pad(x, {.pad_width = 3, .mode = mode})).Slice(0, 0, 3),
        DType::kFloat32);
  };
  EXPECT_TRUE(SameBits(first(kMean), Line<float>({65, 65, 65})));
  EXPECT_TRUE(SameBits(first(kLinearRamp), Line<float>({0, 85.5, 171})));
}

TEST(PadModesTest, ColumnMajorInputIsLikeItsCopy) {
  const Tensor x = Noise(DType::kFloat32, {300, 40}).View({40, 300}, {4, 160});
  const Tensor padded = Must(Pad(x, {.pad_width = 1, .mode = kMean}));
  EXPECT_TRUE(padded.is_contiguous());
  EXPECT_TRUE(
      SameBits(padded, Must(Pad(Guarded(x), {.pad_width = 1, .mode = kMean}))));
}

TEST(PadModesTest, ComplexNumbersOrderByRealPartFirst) {
  using Z = std::complex<float>;
  EXPECT_TRUE(Pads<Z>({{2, 1}, {1, 9}, {2, 3}},
                      "pad_width=(1, 0), mode=maximum",
                      {{2, 3}, {2, 1}, {1, 9}, {2, 3}}));
  EXPECT_TRUE(Pads<Z>({{2, 1}, {1, 9}, {2, 3}}, "pad_width=(1, 0), mode=median",
                      {{2, 1}, {2, 1}, {1, 9}, {2, 3}}));
}

TEST(PadModesTest, EmptyModeGivesZerosOrLeavesTheBufferAlone) {
  EXPECT_TRUE(Pads<int8_t>({5}, "pad_width=1, mode=empty", {0, 5, 0}));
  const Tensor out = Line<int8_t>({1, 2, 3});
  ASSERT_OK(PadInto(Line<int8_t>({5}), {.pad_width = 1, .mode = kEmpty}, out));
  EXPECT_TRUE(SameBits(out, Line<int8_t>({1, 5, 3})));
}

TEST(PadModesTest, ScalarsAndEmptyInputs) {
  EXPECT_TRUE(
      SameBits(Must(Pad(Make<float>({}, {3}), {.pad_width = 2, .mode = kMean})),
               Make<float>({}, {3})));
  EXPECT_TRUE(
      Pads<float>({}, "pad_width=(1, 2), constant_values=(7, 8)", {7, 8, 8}));
  const Tensor none = Make<float>({0, 2}, {});
  EXPECT_EQ(Must(PadText(none, "pad_width={1: 2}, mode=median")).shape(),
            Shape({0, 6}));
  EXPECT_ERROR(PadText(none, "pad_width=1, mode=wrap"), kInvalidArgument,
               "pad: pad_width: axis 0 is empty", "'wrap'");
}

TEST(PadParamsTest, EveryBroadcastForm) {
  const auto shape = [](std::string_view widths) {
    return Must(PadText(Noise(DType::kInt8, {1, 1}),
                        absl::StrCat("pad_width=", widths)))
        .shape();
  };
  EXPECT_EQ(shape("2"), Shape({5, 5}));
  EXPECT_EQ(shape("[[2]]"), Shape({5, 5}));
  EXPECT_EQ(shape("(1, 2)"), Shape({4, 4}));
  EXPECT_EQ(shape("[[1, 2]]"), Shape({4, 4}));
  EXPECT_EQ(shape("[[1], [2]]"), Shape({3, 5}));
  EXPECT_EQ(shape("[[1, 0], [2, 3]]"), Shape({2, 6}));
  EXPECT_EQ(shape("{-1: (1, 2)}"), Shape({1, 4}));
  EXPECT_TRUE(SameBits(Must(Pad(Line<int8_t>({1, 2}),
                                {.pad_width = {1, 2}, .constant_values = 9})),
                       Line<int8_t>({9, 1, 2, 9, 9})));
}

TEST(PadParamsTest, ConstantsAreExactOrAnError) {
  EXPECT_TRUE(Pads<int64_t>(
      {5}, "pad_width=(1, 0), constant_values=(1152921504606846979, 0.5)",
      {(int64_t{1} << 60) + 3, 5}));
  EXPECT_TRUE(
      Pads<int64_t>({5},
                    "pad_width=1, constant_values=(-9223372036854775808, "
                    "9223372036854775807)",
                    {INT64_MIN, 5, INT64_MAX}));
  EXPECT_TRUE(Pads<uint64_t>(
      {5}, "pad_width=(1, 0), constant_values=18446744073709551615",
      {UINT64_MAX, 5}));
  EXPECT_TRUE(Pads<uint8_t>({5}, "pad_width=1, constant_values=(-0.9, 255.9)",
                            {0, 5, 255}));
  for (const std::string_view value :
       {"300", "256.0", "-1", "nan", "inf", "0.0+1.0j"}) {
    EXPECT_ERROR(PadText(Line<uint8_t>({5}),
                         absl::StrCat("pad_width=1, constant_values=", value)),
                 kInvalidArgument, "pad: constant_values: ", value,
                 "range of uint8");
  }
  EXPECT_ERROR(PadText(Line<int64_t>({5}),
                       "pad_width=1, constant_values=9223372036854775808"),
               kInvalidArgument, "range of int64");
  EXPECT_ERROR(PadText(Line<uint8_t>({5}),
                       "pad_width=1, mode=linear_ramp, end_values=-0.5"),
               kInvalidArgument, "end_values: -0.5");
}

TEST(PadParamsTest, RefusesBadCalls) {
  const Tensor x = Noise(DType::kFloat32, {2, 3});
  const auto refuses = [&](std::string_view args, std::string_view message) {
    EXPECT_ERROR(PadText(x, args), kInvalidArgument, "pad: ", message);
  };
  refuses("pad_width=(1, -2)", "pad_width: -2 is negative");
  refuses("pad_width=1.5", "pad_width: expected an integer");
  refuses("pad_width=[1, 2, 3]", "pad_width: expected one value or a pair");
  refuses("pad_width=[1, [2, 3]]", "pad_width: expected an integer");
  refuses("pad_width=[[1], [2], [3]]",
          "pad_width: 3 pairs do not fit a tensor of rank 2");
  refuses("pad_width={2: 1}", "pad_width: axis 2 is outside");
  refuses("pad_width={1: 1, -1: 2}", "pad_width: axis 1 is repeated");
  refuses("pad_width=9223372036854775807", "overflows");
  refuses("pad_width=4000000000", "overflows");
  refuses("pad_width=1, mode=mirror", "mode: 'mirror' is not one of");
  refuses("pad_width=1, mode=edge, constant_values=3", "constant_values=[3");
  refuses("pad_width=1, stat_length=2", "is not an option of mode 'constant'");
  refuses("pad_width=1, mode=wrap, reflect_type=odd", "reflect_type=");
  refuses("pad_width=1, mode=reflect, reflect_type=Odd", "reflect_type: 'Odd'");
  refuses("pad_width=1, mode=mean, stat_length=0", "stat_length: 0");
  refuses("pad_width=1, constant_values=red",
          "constant_values: expected a number");
  EXPECT_ERROR(Pad(x, {.pad_width = 200'000'000}), kResourceExhausted, "pad: ");
  EXPECT_ERROR(PadInto(x, {.pad_width = 1}, Noise(DType::kFloat32, {4, 4})),
               kInvalidArgument, "pad: out is float32 [4,4]");
}

}  // namespace
}  // namespace headrace
