#include "headrace/kernels/reshape/reshape.h"

#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::BytesOf;
using test::Must;
using test::Noise;

Tensor Of(Dims shape) { return Noise(DType::kInt16, shape); }

Shape Reshaped(Dims from, const std::vector<int64_t>& to) {
  return Must(Reshape(Of(from), {.shape = to})).shape();
}

TEST(ReshapeTest, InfersAndCopiesSizes) {
  EXPECT_EQ(Reshaped({2, 4, 6}, {6, 8}), Shape({6, 8}));
  EXPECT_EQ(Reshaped({2, 4, 6}, {2, 3, -1, 2}), Shape({2, 3, 4, 2}));
  EXPECT_EQ(Reshaped({2, 4, 6}, {-1, 0, 3, 2}), Shape({2, 4, 3, 2}));
  EXPECT_EQ(Reshaped({}, {-1, 1}), Shape({1, 1}));
  EXPECT_EQ(Reshaped({1, 1}, {}), Shape());
}

TEST(ReshapeTest, ZeroIsLiteralForAnEmptyInput) {
  EXPECT_EQ(Reshaped({0, 2, 3}, {0, 6}), Shape({0, 6}));
  EXPECT_EQ(Reshaped({2, 0}, {0, 2}), Shape({0, 2}));
  EXPECT_EQ(Reshaped({3, 2, 0}, {0, 0}), Shape({0, 0}));
  EXPECT_EQ(Reshaped({5, 0}, {-1, 5}), Shape({0, 5}));
  EXPECT_ERROR(Reshape(Of({5, 0}), {.shape = {0, -1}}), kInvalidArgument,
               "reshape: shape [0,-1]", "inferred");
  EXPECT_ERROR(Reshape(Of({0, 2, 3}), {.shape = {2, 3}}), kInvalidArgument,
               "0 elements");
}

TEST(ReshapeTest, RefusesBadShapes) {
  const Tensor x = Of({2, 4, 6});
  EXPECT_ERROR(Reshape(x, {.shape = {-1, -1}}), kInvalidArgument,
               "reshape: shape [-1,-1]", "only one");
  EXPECT_ERROR(Reshape(x, {.shape = {-2, 24}}), kInvalidArgument,
               "-2 is below");
  EXPECT_ERROR(Reshape(x, {.shape = {5, -1}}), kInvalidArgument, "[5,-1]",
               "48 elements");
  EXPECT_ERROR(Reshape(x, {.shape = {-1, 0, 3, 2}, .allow_zero = true}),
               kInvalidArgument, "inferred");
  EXPECT_ERROR(Reshape(x, {.shape = {2, 4, 6, 0}}), kInvalidArgument,
               "copies axis 3");
  EXPECT_ERROR(Reshape(Of({}), {.shape = {0}}), kInvalidArgument,
               "copies axis 0");
  EXPECT_ERROR(Reshape(x, {.shape = {(int64_t{1} << 62) + 12, 4}}),
               kInvalidArgument, "overflows");
  EXPECT_ERROR(Reshape(Of({1}), {.shape = std::vector<int64_t>(65, 1)}),
               kInvalidArgument, "rank 65");
}

TEST(ReshapeTest, EveryDTypeGivesAView) {
  for (const DTypeInfo& info : kDTypes) {
    const Tensor x = Noise(info.value, {2, 6});
    const Tensor y = Must(Reshape(x, {.shape = {3, 4}}));
    EXPECT_EQ(y.data(), x.data());
    EXPECT_EQ(BytesOf(y), BytesOf(x));
  }
}

TEST(ReshapeTest, CopiesOnlyWhereTheStridesForbidAView) {
  const Tensor x = Of({4, 6, 8});
  const Tensor cropped = x.Slice(2, 0, 4), reversed = x.View({192}, {-2}, 382),
               repeated = x.View({4, 6, 4}, {0, 0, 2});
  const struct {
    const Tensor& input;
    std::vector<int64_t> shape;
    bool view;
  } cases[] = {
      {cropped, {24, 4}, true},  {cropped, {3, 1, 8, 2, 2, 1}, true},
      {cropped, {4, 24}, false}, {cropped, {32, 3}, false},
      {reversed, {3, 64}, true}, {repeated, {8, 3, 4}, true},
      {repeated, {96}, false},
  };
  for (const auto& [input, shape, view] : cases) {
    const Tensor y = Must(Reshape(input, {.shape = shape}));
    EXPECT_EQ(y.data() == input.data(), view) << FormatShape(shape);
    EXPECT_EQ(BytesOf(y), BytesOf(input)) << FormatShape(shape);
  }
}

TEST(ReshapeTest, WritesIntoTheCallersBuffer) {
  const Tensor x = Of({4, 6}).Slice(1, 1, 3), out = Of({2, 6});
  ASSERT_OK(ReshapeInto(x, {.shape = {2, -1}}, out));
  EXPECT_EQ(BytesOf(out), BytesOf(x));
  EXPECT_ERROR(FlattenInto(x, {}, out), kInvalidArgument,
               "flatten: out is int16 [2,6]");
}

TEST(SqueezeTest, RemovesAxesOfSizeOne) {
  const Tensor x = Of({1, 3, 2, 2}).Slice(2, 1, 1);
  EXPECT_EQ(Must(Squeeze(x)).strides(), Strides({8, 2}));
  EXPECT_EQ(Must(Squeeze(x, {.axis = {{-2}}})).shape(), Shape({1, 3, 2}));
  EXPECT_ERROR(Squeeze(x, {.axis = {{1}}}), kInvalidArgument,
               "squeeze: axis 1 has size 3");
  EXPECT_ERROR(Squeeze(x, {.axis = {{0, -4}}}), kInvalidArgument,
               "axis -4 is repeated");
}

TEST(UnsqueezeTest, CountsAxesInTheResult) {
  EXPECT_EQ(Must(Unsqueeze(Of({2, 3}), {.axis = {-1, 1}})).shape(),
            Shape({2, 1, 3, 1}));
  EXPECT_ERROR(Unsqueeze(Of({2, 3}), {.axis = {3}}), kInvalidArgument,
               "unsqueeze: axis 3");
  EXPECT_ERROR(Unsqueeze(Of(Shape(64, 1)), {.axis = {0}}), kInvalidArgument,
               "rank 65");
}

TEST(FlattenTest, MergesARun) {
  const Tensor x = Of({2, 3, 4, 5});
  EXPECT_EQ(Must(Flatten(x)).shape(), Shape({120}));
  EXPECT_EQ(Must(Flatten(x, {.start_axis = 1, .stop_axis = -2})).shape(),
            Shape({2, 12, 5}));
  EXPECT_EQ(Must(Flatten(Of({}))).shape(), Shape({1}));
  EXPECT_ERROR(Flatten(x, {.start_axis = 2, .stop_axis = 1}), kInvalidArgument,
               "flatten: start_axis 2");
  EXPECT_ERROR(Flatten(x, {.stop_axis = 4}), kInvalidArgument,
               "stop_axis: axis 4");
}

}  // namespace
}  // namespace headrace
