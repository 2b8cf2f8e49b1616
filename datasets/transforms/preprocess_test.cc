#include "headrace/datasets/transforms/preprocess.h"

#include <set>
#include <string>
#include <vector>

#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;
using test::SameBits;

Tensor Ramp() {
  const Tensor ramp = Must(Tensor::Allocate(DType::kUInt8, {16, 16}));
  for (uint8_t next = 0; uint8_t& value : ramp.mutable_values<uint8_t>())
    value = next++;
  return ramp;
}

TEST(Preprocess, DrawsAfreshUntilAMemberOfTheKeyIsSet) {
  const Transform crop = Must(Transform::Parse("random_crop(size=1)"));
  const std::vector<ImageInput> inputs = {Ramp()};
  std::set<uint8_t> applied, alone, batched;
  for (int call = 0; call < 16; ++call) {
    applied.insert(Must(crop.Apply(Ramp())).values<uint8_t>()[0]);
    alone.insert(Must(Preprocess(crop, Ramp())).values<uint8_t>()[0]);
    batched.insert(
        Must(PreprocessBatch(crop, inputs)).data.values<uint8_t>()[0]);

    PreprocessOptions options;
    options.key.index = call;
    EXPECT_TRUE(SameBits(Must(Preprocess(crop, Ramp(), options)),
                         Must(crop.Apply(Ramp(), {.index = call}))));
  }
  for (const auto& draws : {applied, alone, batched})
    EXPECT_GT(draws.size(), 4);
}

TEST(PreprocessBatch, RefusesAnOutThatHoldsAnInputsBytes) {
  const Tensor memory = Must(Tensor::Allocate(DType::kUInt8, {2, 3, 4, 4}));
  constexpr std::string_view kFile = "P5 1 1 255 x";
  auto* const second = reinterpret_cast<char*>(memory.mutable_data()) + 48;
  const std::vector<ImageInput> inputs = {
      ImageBytes{{second, kFile.copy(second, kFile.size())}}};
  const Transform resize = Must(Transform::Parse("resize(size=4)"));
  EXPECT_ERROR(
      PreprocessBatch(resize, inputs, {}, {.out = memory.Slice(0, 1, 1)}),
      kInvalidArgument, "input 0: out overlaps");
  EXPECT_EQ(
      Must(PreprocessBatch(resize, inputs, {}, {.out = memory.Slice(0, 0, 1)}))
          .data.values<uint8_t>()[47],
      'x');
}

TEST(PreprocessBatch, ToleratesThatEveryInputFails) {
  const std::vector<ImageInput> inputs = {ImageBytes{"text"},
                                          absl::NotFoundError("no reply")};
  const PreprocessedBatch batch =
      Must(PreprocessBatch(Must(Transform::Parse("resize(size=[1,2])")), inputs,
                           {}, {.tolerate_failures = true}));
  EXPECT_EQ(Describe(batch.data), "uint8 [2,3,1,2]");
  EXPECT_TRUE(absl::IsDataLoss(batch.statuses[0]));
  EXPECT_ERROR(batch.statuses[1], kNotFound, "input 1: no reply");
}

}  // namespace
}  // namespace headrace
