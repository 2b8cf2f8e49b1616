// The rules, on small inputs with stated results. selection_test.cc covers the
// algorithms.

#include "headrace/kernels/percentile/percentile.h"

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <numeric>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/value_parser.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using enum PercentileMethod;
using test::Make;
using test::Must;
using test::Noise;
using test::SameBits;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class T = double>
Tensor List(std::initializer_list<T> values) {
  return Make<T>({std::ssize(values)}, values);
}

template <class T = double>
Tensor Scalar(std::type_identity_t<T> value) {
  return Make<T>({}, {value});
}

absl::StatusOr<Tensor> RunText(const Operator& op, const Tensor& input,
                               std::string_view args) {
  return op.run(input, Must(ParseCalls(absl::StrCat("f(", args, ")")))[0].args);
}

#define EXPECT_GIVES(result, expected) \
  EXPECT_TRUE(SameBits(Must(result), expected))

TEST(PercentileTest, EachMethod) {
  const Tensor x = List({50., 15., 70., 35., 20., 40.});
  const struct {
    PercentileMethod method;
    double expected[3];
  } cases[] = {
      {kInvertedCdf, {20, 35, 50}},
      {kAveragedInvertedCdf, {20, 35, 50}},
      {kClosestObservation, {20, 20, 40}},
      {kInterpolatedInvertedCdf, {17.5, 26, 45}},
      {kHazen, {20, 33.5, 50}},
      {kWeibull, {18.75, 32, 55}},
      {kLinear, {23.75, 35, 47.5}},
      {kMedianUnbiased, {235. / 12, 33, 155. / 3}},
      {kNormalUnbiased, {19.6875, 33.125, 51.25}},
      {kLower, {20, 35, 40}},
      {kHigher, {35, 35, 50}},
      {kMidpoint, {27.5, 35, 45}},
      {kNearest, {20, 35, 50}},
  };
  for (const auto& [method, expected] : cases) {
    SCOPED_TRACE(NameOf(method));
    const Tensor result =
        Must(Percentile(x, {.q = {25, 40, 75}, .method = method}));
    for (int i = 0; i < 3; ++i)
      EXPECT_NEAR(result.values<double>()[i], expected[i], 1e-12);
    EXPECT_GIVES(Percentile(x, {.q = {100, 0}, .method = method}),
                 List({70., 15.}));
  }
  EXPECT_GIVES(Percentile(x, {.q = 50, .method = kAveragedInvertedCdf}),
               Scalar(37.5));
}

TEST(PercentileTest, PositionsGetNoTolerance) {
  std::vector<int32_t> values(101);
  std::iota(values.begin(), values.end(), 0);
  const Tensor x = Must(Tensor::FromValues<int32_t>({101}, values));
  EXPECT_GIVES(Percentile(x, {.q = 29, .method = kLower}), Scalar<int32_t>(28));
  EXPECT_GIVES(Percentile(x, {.q = 7, .method = kHigher}), Scalar<int32_t>(8));
}

TEST(PercentileTest, PositionsAreFloat64ForAnyQ) {
  std::vector<int32_t> values(11);
  std::iota(values.begin(), values.end(), 0);
  // float32 0.1 is a little over a tenth, so the position is just over 1.
  // Computed in float32, it would round to exactly 1.
  const QuantileLevels q = Must(QuantileLevels::From(Scalar<float>(0.1f)));
  EXPECT_GIVES(Quantile(Must(Tensor::FromValues<int32_t>({11}, values)),
                        {.q = q, .method = kHigher}),
               Scalar<int32_t>(2));
}

TEST(PercentileTest, Infinities) {
  EXPECT_GIVES(Percentile(List({2., 9., kInf}), {.q = 50}), Scalar(9));
  EXPECT_GIVES(Percentile(List({kInf, 5., 4.}), {.q = {50, 60, 90, 100}}),
               List({5., kInf, kInf, kInf}));
  EXPECT_GIVES(Percentile(List({-kInf, 5.}), {.q = {0, 10, 90, 100}}),
               List({-kInf, -kInf, -kInf, 5.}));
  EXPECT_GIVES(Percentile(List({kInf, kInf}), {.q = 30}), Scalar(kInf));
  EXPECT_GIVES(Percentile(List({-kInf, kInf}), {.q = {0, 30, 100}}),
               List({-kInf, kNan, kInf}));
  EXPECT_GIVES(
      Percentile(List({-kInf, 5.}), {.q = 70, .method = kAveragedInvertedCdf}),
      Scalar(5));
  EXPECT_GIVES(Median(List({1., kInf})), Scalar(kInf));
}

TEST(PercentileTest, DifferencesNeitherWrapNorOverflow) {
  EXPECT_GIVES(Percentile(List<int8_t>({-100, 100}), {.q = 50}), Scalar(0));
  EXPECT_GIVES(Percentile(List<int16_t>({32767, -1}), {.q = 50}),
               Scalar(16383));
  EXPECT_GIVES(Percentile(List<int32_t>({INT32_MIN, INT32_MAX}), {.q = 50}),
               Scalar(-0.5));
  EXPECT_GIVES(Percentile(List<int64_t>({INT64_MIN, INT64_MAX}), {.q = 25}),
               Scalar(-0x1p62));
  EXPECT_GIVES(Percentile(List<uint64_t>({0, UINT64_MAX}), {.q = 50}),
               Scalar(0x1p63));
  EXPECT_GIVES(Percentile(List({Float16::From(-60000), Float16::From(60000)}),
                          {.q = 50}),
               Scalar<Float16>(Float16::From(0)));
  EXPECT_GIVES(Percentile(List({-0x1p127f, 0x1p127f}), {.q = 25}),
               Scalar<float>(-0x1p126f));
  EXPECT_GIVES(Percentile(List({-0x1p1023, 0x1p1023}), {.q = 75}),
               Scalar(0x1p1022));
}

TEST(PercentileTest, LongFloat16HasAGreatestValue) {
  const Tensor x = Scalar<Float16>(Float16::From(3));
  EXPECT_GIVES(Percentile(x.View({100000}, {0}), {.q = 100}), x);
}

TEST(PercentileTest, BoolCountsAsZeroAndOne) {
  const Tensor x = List({true, false});
  EXPECT_GIVES(Percentile(x, {.q = 25}), Scalar(0.25));
  EXPECT_GIVES(Percentile(x, {.q = 25, .method = kHigher}), Scalar<bool>(true));
  for (const int64_t length : {3, 1000}) {
    const std::vector<uint8_t> bytes(length, 7);
    EXPECT_GIVES(
        Median(Must(Tensor::Wrap(bytes.data(), DType::kBool, {length}))),
        Scalar(1));
  }
}

TEST(PercentileTest, MedianIsTheMeanOfThePair) {
  const Tensor x = List({0.2, 1.9});
  EXPECT_GIVES(Median(x), Scalar(1.05));
  EXPECT_GIVES(Percentile(x, {.q = 50}), Scalar(1.0499999999999998));
  EXPECT_GIVES(Median(List<uint8_t>({255, 254})), Scalar(254.5));
  EXPECT_GIVES(NanMedian(Make<float>({1, 2}, {3e38f, NAN}), {.axis = 1}),
               List({3e38f}));
}

TEST(PercentileTest, Nan) {
  const Tensor x =
      Make<double>({3, 3}, {kNan, -kNan, kNan, 1, -kNan, 3, 6, 4, 5});
  EXPECT_GIVES(Percentile(x, {.q = 0, .axis = 1, .method = kLower}),
               List({kNan, kNan, 4.}));
  EXPECT_GIVES(NanPercentile(x, {.q = 50, .axis = 1}), List({kNan, 2., 5.}));
  EXPECT_GIVES(NanQuantile(x, {.q = 1.0}), Scalar(6));
  EXPECT_GIVES(NanMedian(x, {.axis = 0}), List({3.5, 4., 4.}));
}

TEST(PercentileTest, DTypeNeverDependsOnValues) {
  const Tensor x = Make<float>({2, 1}, {NAN, 1});
  EXPECT_GIVES(NanPercentile(x, {.q = {50}, .axis = 1}),
               Make<double>({1, 2}, {kNan, 1}));
  EXPECT_GIVES(Percentile(x, {.q = Must(QuantileLevels::From(Scalar(50)))}),
               Scalar(kNan));
}

TEST(PercentileTest, ResultDTypes) {
  using enum DType;
  const auto dtype_of = [](DType input, const QuantileParams& params) {
    return Must(Quantile(Noise(input, {5}), params)).dtype();
  };
  const QuantileLevels singles = Must(QuantileLevels::From(List({0.5f})));
  EXPECT_EQ(dtype_of(kFloat32, {.q = 0.5}), kFloat32);
  EXPECT_EQ(dtype_of(kBFloat16, {.q = 0.5}), kBFloat16);
  EXPECT_EQ(dtype_of(kFloat32, {.q = {0.5}}), kFloat64);
  EXPECT_EQ(dtype_of(kFloat16, {.q = singles}), kFloat32);
  EXPECT_EQ(dtype_of(kInt8, {.q = 0.5}), kFloat64);
  EXPECT_EQ(dtype_of(kInt8, {.q = singles}), kFloat32);
  EXPECT_EQ(dtype_of(kInt32, {.q = singles}), kFloat64);
  EXPECT_EQ(dtype_of(kInt8, {.q = {0.5}, .method = kNearest}), kInt8);
  EXPECT_EQ(dtype_of(kInt8, {.q = 1}), kInt8);
  EXPECT_EQ(dtype_of(kInt8, {.q = 1, .method = kHazen}), kFloat64);
}

TEST(PercentileTest, Shapes) {
  const Tensor x = Noise(DType::kFloat32, {2, 3, 4});
  const auto shape_of = [](const absl::StatusOr<Tensor>& result) {
    return FormatShape(Must(result).shape());
  };
  EXPECT_EQ(shape_of(Percentile(x, {.q = 5})), "[]");
  EXPECT_EQ(shape_of(Percentile(x, {.q = {5}, .axis = -1})), "[1,2,3]");
  EXPECT_EQ(
      shape_of(Percentile(x, {.q = {5, 6}, .axis = {2, 0}, .keepdims = true})),
      "[2,1,3,1]");
  EXPECT_EQ(shape_of(Percentile(x, {.q = std::vector<double>(), .axis = 0})),
            "[0,3,4]");
  EXPECT_EQ(shape_of(RunText(PercentileOperator(), x,
                             "q=[[1,2,3],[4,5,6]], axis=(0,1)")),
            "[2,3,4]");
  EXPECT_EQ(shape_of(Median(Noise(DType::kInt8, {0, 3}), {.axis = 1})), "[0]");
  EXPECT_GIVES(Median(x, {.axis = std::vector<int64_t>()}), x);
  EXPECT_GIVES(Median(Scalar(3)), Scalar(3));
}

TEST(PercentileTest, Weights) {
  const auto weighted = [](const Tensor& weights, ReducedAxes axis = {}) {
    return PercentileParams{.q = {0, 50, 100},
                            .axis = std::move(axis),
                            .method = kInvertedCdf,
                            .weights = weights};
  };
  EXPECT_GIVES(Percentile(List<int16_t>({4, 1, 3, 2, 9}),
                          weighted(List<uint8_t>({5, 0, 1, 1, 0}))),
               List<int16_t>({2, 4, 4}));
  EXPECT_GIVES(Percentile(List({1., kNan}), weighted(List({1., 0.}))),
               List({kNan, kNan, kNan}));
  EXPECT_GIVES(
      NanPercentile(List({1., kNan, 2.}), weighted(List({1., kInf, 3.}))),
      List({1., 2., 2.}));
  EXPECT_GIVES(Percentile(List<int16_t>({1, 2, 2, 2, 5, 5}),
                          weighted(List<uint8_t>({0, 2, 0, 1, 3, 1}))),
               List<int16_t>({2, 5, 5}));
  // The weights' axes are in the order given.
  const Tensor x = Make<double>({2, 1, 3}, {1, 2, 3, 4, 5, 6});
  EXPECT_GIVES(
      Percentile(x, weighted(Make<float>({3, 2}, {0, 1, 0, 0, 0, 0}), {2, 0})),
      Make<double>({3, 1}, {4, 4, 4}));

  const Tensor pair = List({1., 2.});
  EXPECT_ERROR(Percentile(pair, weighted(List({1., -2.}))), kInvalidArgument,
               "percentile: weights", "-2");
  EXPECT_ERROR(Percentile(pair, weighted(List({1., kNan}))), kInvalidArgument,
               "weights", "nan");
  EXPECT_ERROR(Percentile(pair, weighted(List({1., kInf}))), kInvalidArgument,
               "weights", "inf");
  EXPECT_ERROR(Percentile(pair, weighted(List({0., 0.}))), kInvalidArgument,
               "weights sum to 0");
  EXPECT_ERROR(Percentile(x, weighted(pair)), kInvalidArgument, "[2]",
               "no axis is given");
  EXPECT_ERROR(Percentile(x, weighted(pair, 2)), kInvalidArgument, "[2]",
               "reduced axes have [3]");
  EXPECT_ERROR(Percentile(pair, {.q = 5, .weights = pair}), kInvalidArgument,
               "'inverted_cdf', not 'linear'");
}

TEST(PercentileTest, IntoWritesAllOrNothing) {
  const Tensor x = Make<double>({2, 2}, {1, 2, 3, 5});
  const Tensor out = List({0., 0.});
  ASSERT_OK(MedianInto(x, {.axis = 1}, out));
  EXPECT_TRUE(SameBits(out, List({1.5, 4.})));
  QuantileParams params = {.q = 0.5,
                           .axis = 1,
                           .method = kInvertedCdf,
                           .weights = Make<double>({2, 2}, {1, 2, 0, 0})};
  EXPECT_ERROR(QuantileInto(x, params, out), kInvalidArgument,
               "quantile: weights");
  EXPECT_TRUE(SameBits(out, List({1.5, 4.})));
  params.weights = x;
  ASSERT_OK(QuantileInto(x, params, out));
  EXPECT_TRUE(SameBits(out, List({2., 5.})));
  EXPECT_ERROR(NanMedianInto(x, {}, out), kInvalidArgument, "nanmedian: ");
  EXPECT_ERROR(MedianInto(x, {.axis = 1}, x.Row(0)), kInvalidArgument,
               "median: ");
}

TEST(PercentileTest, ByName) {
  const Tensor x = List<int32_t>({1, 2, 3, 4});
  EXPECT_GIVES(RunText(PercentileOperator(), x, "q=50, interpolation=higher"),
               Scalar<int32_t>(3));
  EXPECT_GIVES(RunText(NanQuantileOperator(), x,
                       "q=0.5, method=inverted_cdf, weights=[0,0,0,1]"),
               Scalar<int32_t>(4));
  EXPECT_GIVES(RunText(MedianOperator(), x, "axis=None, keepdims=True"),
               List({2.5}));
  EXPECT_ERROR(RunText(PercentileOperator(), x, "q=[[1],[2,3]]"),
               kInvalidArgument, "percentile: q: ");
  EXPECT_ERROR(RunText(PercentileOperator(), x, "q=[[[1]]]"), kInvalidArgument,
               "more than two axes");
  EXPECT_ERROR(RunText(PercentileOperator(), x, "q=half"), kInvalidArgument,
               "q: expected a number");
  EXPECT_ERROR(RunText(PercentileOperator(), x, "q=1, method=cubic"),
               kInvalidArgument, "cubic", "hazen");
}

TEST(PercentileTest, Errors) {
  const Tensor x = Noise(DType::kFloat32, {2, 3});
  EXPECT_ERROR(Percentile(x, {}), kInvalidArgument,
               "percentile: q is required");
  EXPECT_ERROR(Percentile(x, {.q = {5, 100.5}}), kInvalidArgument,
               "q must be in [0, 100], not 100.5");
  EXPECT_ERROR(NanQuantile(x, {.q = 50}), kInvalidArgument,
               "nanquantile: q must be in [0, 1]");
  EXPECT_ERROR(Quantile(x, {.q = kNan}), kInvalidArgument, "not nan");
  EXPECT_ERROR(Median(x, {.axis = 2}), kInvalidArgument, "median: axis 2");
  EXPECT_ERROR(Median(x, {.axis = {1, -1}}), kInvalidArgument,
               "axis 1 is repeated in [1,-1]");
  EXPECT_ERROR(NanMedian(Noise(DType::kFloat32, {2, 0})), kInvalidArgument,
               "axis 1", "empty");
  EXPECT_ERROR(Median(Noise(DType::kComplex64, {2})), kInvalidArgument,
               "complex64");
  EXPECT_ERROR(Median(x.View({int64_t{1} << 58, 1}, {0, 0}), {.axis = 1}),
               kResourceExhausted, "median: ");
}

}  // namespace
}  // namespace headrace
