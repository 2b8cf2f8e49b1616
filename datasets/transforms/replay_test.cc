#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/datasets/transforms/preprocess.h"
#include "headrace/datasets/transforms/replay.h"
#include "headrace/tests/support/images.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace::internal {

namespace {

using test::Make;
using test::Must;
using test::SameBits;

Tensor Replayed(const ReplaySource& source, const std::vector<Call>& calls,
                Dims shape) {
  Tensor out = Must(Tensor::Allocate(DType::kUInt8, shape));
  EXPECT_OK(Replay(source, calls, out));
  return out;
}

TEST(Replay, MapsPicksSwapsAndWarps) {
  const Tensor rgb = Make<uint8_t>({3, 1, 2}, {1, 2, 3, 4, 5, 6});
  std::string table(768, 0);
  table[1] = 10, table[256 + 4] = 20, table[512 + 5] = 30;
  EXPECT_TRUE(
      SameBits(Replayed(rgb, {{"lookup", {{"table", table}}}}, {3, 1, 2}),
               Make<uint8_t>({3, 1, 2}, {10, 0, 0, 20, 30, 0})));
  EXPECT_TRUE(
      SameBits(Replayed(rgb,
                        {{"pick_channels", {{"picks", Value::List{2}}}},
                         {"swap_axes", {}},
                         {"pick_channels", {{"picks", Value::List{0, 0, 0}}}}},
                        {3, 2, 1}),
               Make<uint8_t>({3, 2, 1}, {5, 6, 5, 6, 5, 6})));
  const Args halved = {{"matrix", Value::List{0.5, 0, 0, 0, 1, 0}},
                       {"height", 1},
                       {"width", 5},
                       {"interpolation", "nearest"},
                       {"fill", 9}};
  EXPECT_TRUE(
      SameBits(Replayed(rgb.Slice(0, 0, 1), {{"warp_to", halved}}, {1, 1, 5}),
               Make<uint8_t>({1, 1, 5}, {1, 1, 2, 2, 9})));
}

TEST(Replay, WritesAFileInEitherLayout) {
  const std::string file = test::EncodeJpeg(test::Scene(40, 50));
  const Tensor expected = Must(Preprocess(
      Must(Transform::Parse("resize(size=[7, 9])")), ImageBytes{file}));
  const std::vector<Call> calls = {{"resize", {{"size", Value::List{7, 9}}}}};
  EXPECT_TRUE(
      SameBits(Replayed(FileToReplay{file}, calls, {3, 7, 9}), expected));
  const Tensor interleaved = Must(Tensor::Allocate(DType::kUInt8, {7, 9, 3}))
                                 .View({3, 7, 9}, {1, 27, 3});
  EXPECT_OK(Replay(FileToReplay{file}, calls, interleaved));
  EXPECT_TRUE(SameBits(interleaved, expected));
}

TEST(Replay, RefusesWhatWouldNotFit) {
  const Tensor rgb = test::Noise(DType::kUInt8, {3, 4, 4}),
               out = Must(Tensor::Allocate(DType::kUInt8, {3, 4, 5}));
  EXPECT_ERROR(Replay(rgb, {}, out), kInvalidArgument, "but out is");
  EXPECT_ERROR(Replay(rgb, {}, out.Slice(2, 0, 4)), kInvalidArgument, "dense");
  EXPECT_ERROR(Replay(rgb, {{"lookup", {{"table", "short"}}}}, out),
               kInvalidArgument, "256 bytes");
  EXPECT_ERROR(
      Replay(rgb, {{"pick_channels", {{"picks", Value::List{3}}}}}, out),
      kInvalidArgument, "not there");
  EXPECT_ERROR(Replay(rgb, {{"random_crop", {}}}, out), kInvalidArgument,
               "no step");
}

}  // namespace

}  // namespace headrace::internal
