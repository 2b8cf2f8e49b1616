#include "headrace/datasets/transforms/preprocess.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "headrace/core/arena.h"
#include "headrace/datasets/transforms/presets/pretrained.h"
#include "headrace/datasets/transforms/process.h"
#include "headrace/tests/support/files.h"
#include "headrace/tests/support/images.h"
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

// Photo i is 20 + 8 * i high and 40 wide.
std::vector<std::string> Photos(int count) {
  std::vector<std::string> files;
  for (int i = 0; i < count; ++i)
    files.push_back(test::EncodeJpeg(test::Scene(20 + 8 * i, 40, 3, i)));
  return files;
}

TEST(PreprocessBatch, EachRowIsItsInputAloneWithZerosAround) {
  const internal::ThreadLimitForTest limit(4);
  const std::vector<std::string> files = Photos(9);
  std::vector<ImageInput> inputs;
  for (const std::string& file : files) inputs.emplace_back(ImageBytes{file});
  inputs[4] = ImageBytes{std::string_view(files[4]).substr(0, 30)};
  const Transform steps =
      Must(Transform::Parse("to_tensor() | normalize(mean=0.5, std=2)"));
  for (const std::optional<Tensor>& out :
       {std::optional<Tensor>(), std::optional(test::Guarded(test::Noise(
                                     DType::kFloat32, {9, 3, 80, 44})))}) {
    const PreprocessedBatch batch = Must(
        PreprocessBatch(steps, inputs, {},
                        {.out = out, .pad = true, .tolerate_failures = true}));
    const int64_t height = out ? 80 : 84, width = out ? 44 : 40;
    ASSERT_EQ(batch.data.shape(), (Shape{9, 3, height, width}));
    for (int64_t i = 0; i < 9; ++i) {
      const bool is_good = i != 4 && 20 + 8 * i <= height;
      EXPECT_EQ(batch.statuses[i].ok(), is_good) << i;
      EXPECT_EQ(batch.sizes.values<int64_t>()[2 * i], is_good ? 20 + 8 * i : 0);
      const Tensor expected =
          is_good ? Must(Preprocess(
                        Must(Transform::Parse(absl::StrCat(
                            steps.ToString(), " | pad(padding=[0,0,",
                            width - 40, ",", height - 20 - 8 * i, "])"))),
                        inputs[i]))
                  : Must(Tensor::FromValues<float>(
                        {3, height, width},
                        std::vector<float>(3 * height * width)));
      EXPECT_TRUE(SameBits(batch.data.Row(i), expected)) << i;
    }
  }
}

TEST(PreprocessBatch, TheFirstGoodInputDecidesTheShapeWhicheverIsReadyFirst) {
  const internal::ThreadLimitForTest limit(4);
  const std::string slow = test::EncodeJpeg(test::Scene(400, 400));
  std::vector<ImageInput> inputs(12, Ramp());
  inputs[0] = absl::NotFoundError("gone");
  inputs[1] = inputs[11] = ImageBytes{slow};
  const Transform none;
  const PreprocessedBatch batch =
      Must(PreprocessBatch(none, inputs, {}, {.tolerate_failures = true}));
  EXPECT_TRUE(SameBits(batch.data.Row(11), Must(Preprocess(none, inputs[11]))));
  EXPECT_TRUE(SameBits(batch.data.Row(1), batch.data.Row(11)));
  EXPECT_EQ(std::ranges::max(batch.data.Row(5).values<uint8_t>()), 0);
  EXPECT_ERROR(batch.statuses[5], kInvalidArgument,
               "input 5: its result is uint8 [1,16,16]");
  EXPECT_ERROR(PreprocessBatch(none, inputs), kNotFound, "input 0: gone",
               "input 10: ");
}

TEST(Preprocess, ServesAModelsFolder) {
  const auto folder = test::ScratchFolder();
  test::WriteBytes(
      folder / "preprocessor_config.json",
      R"({"image_processor_type": "ViTImageProcessor", "size": {"height": 2, "width": 3}})");
  test::WriteBytes(folder / "white.pgm", "P5 1 1 255 \xff");
  const Tensor pixels = Must(Preprocess(Must(TransformFromPretrained(folder)),
                                        ImagePath{folder / "white.pgm"}));
  EXPECT_TRUE(SameBits(pixels, Must(Tensor::FromValues<float>(
                                   {3, 2, 3}, std::vector<float>(18, 1)))));
  test::WriteBytes(folder / "preprocessor_config.json", R"({"size": )");
  EXPECT_ERROR(TransformFromPretrained(folder), kDataLoss,
               "preprocessor_config.json", "line 1");
}

Transform Family(std::string_view name, std::string_view keys = "") {
  return Must(TransformFromConfig(
      absl::StrCat("{", keys, R"("image_processor_type": ")", name, "\"}")));
}

TEST(Process, WritesPatchesInBlocksAndRepeatsThem) {
  const Transform patches =
      Must(Transform::Parse("patches(size=1, merge=2, repeat=2, "
                            "join=concatenate, keys={'grid': 'grid_thw'})"));
  const std::vector<ImageInput> inputs = {
      test::Make<uint8_t>({2, 4}, {1, 2, 3, 4, 5, 6, 7, 8}),
      test::Make<uint8_t>({2, 2}, {9, 8, 7, 6})};
  const ModelInputs made = Must(Process(patches, inputs));
  EXPECT_TRUE(SameBits(
      made.outputs[0].tensor,
      test::Make<uint8_t>({12, 2}, {1, 1, 2, 2, 5, 5, 6, 6, 3, 3, 4, 4,
                                    7, 7, 8, 8, 9, 9, 8, 8, 7, 7, 6, 6})));
  EXPECT_TRUE(SameBits(made.Find("grid")->tensor,
                       test::Make<int64_t>({2, 3}, {1, 2, 4, 1, 2, 2})));
}

TEST(Process, PadsImagesAndMasksThem) {
  const Transform padded =
      Must(Transform::Parse("outputs(join=pad, keys={'mask': 'pixel_mask'})"));
  const std::vector<ImageInput> inputs = {test::Make<uint8_t>({1, 2}, {1, 2}),
                                          test::Make<uint8_t>({2, 1}, {3, 4})};
  const ModelInputs made = Must(Process(padded, inputs));
  EXPECT_TRUE(
      SameBits(made.outputs[0].tensor,
               test::Make<uint8_t>({2, 1, 2, 2}, {1, 2, 0, 0, 3, 0, 4, 0})));
  EXPECT_TRUE(
      SameBits(made.Find("mask")->tensor,
               test::Make<int64_t>({2, 2, 2}, {1, 1, 0, 0, 1, 0, 1, 0})));
}

// tests/differential compares the values with the library's.
TEST(Process, EachKindGivesTheShapesThatItForetellsAndLeavesOutABadFile) {
  const std::string wide = test::EncodeJpeg(test::Scene(40, 90));
  const std::vector<ImageInput> inputs = {
      ImageBytes{"no image"}, ImageBytes{wide},
      ImageBytes{{wide.data(), wide.size() - 99}}};
  for (const std::string_view name :
       {"Qwen2VL", "Siglip2", "Gemma4", "Mllama", "LlavaNext", "Cohere2Vision",
        "Pixtral", "Swin2SR", "DINOv3ViT", "RfDetr", "PPDocLayoutV2",
        "SmolVLM"}) {
    SCOPED_TRACE(name);
    const Transform transform = Family(name);
    const ModelInputs shapes = Must(ProcessShapes(transform, 40, 90));
    const ModelInputs made =
        Must(Process(transform, inputs, {},
                     {.groups = {1, 1, 1}, .tolerate_failures = true}));
    EXPECT_TRUE(!made.statuses[0].ok() && made.statuses[1].ok() &&
                !made.statuses[2].ok());
    const ModelInputs alone = Must(Process(transform, {&inputs[1], 1}));
    ASSERT_EQ(alone.outputs.size(), shapes.outputs.size());
    for (size_t i = 0; i < shapes.outputs.size(); ++i) {
      EXPECT_EQ(alone.outputs[i].tensor.shape(), shapes.outputs[i].shape);
      if (made.outputs[i].shape == shapes.outputs[i].shape) {
        EXPECT_TRUE(SameBits(made.outputs[i].tensor, alone.outputs[i].tensor));
      }
    }
  }
}

TEST(Process, AnyShapeIsMeasuredOrRefused) {
  for (const std::string_view name : KnownProcessors()) {
    const Transform transform = Family(name, R"("apply_ocr": false, )");
    for (const int64_t height : {1, 27, 1000, 1 << 24}) {
      for (const int64_t width : {1, 640, 1 << 24}) {
        const absl::Status status =
            ProcessShapes(transform, height, width).status();
        EXPECT_TRUE(status.ok() || absl::IsInvalidArgument(status))
            << name << status;
      }
    }
  }
}

}  // namespace
}  // namespace headrace
