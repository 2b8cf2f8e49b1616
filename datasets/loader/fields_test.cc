#include "headrace/datasets/readers/fields/fields.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/arena.h"
#include "headrace/datasets/arrays.h"
#include "headrace/datasets/batch/sample_fields.h"
#include "headrace/datasets/labels.h"
#include "headrace/datasets/loader/loader.h"
#include "headrace/datasets/subsets.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/tests/support/loading.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;
using test::SameBits;

// Sample i is 5 + i high and has i % 3 objects.
DatasetPtr Scenes(int64_t count) {
  std::vector<Tensor> images, masks, boxes, planes;
  std::vector<std::string> captions;
  for (int64_t i = 0; i < count; ++i) {
    images.push_back(
        test::Guarded(test::Noise(DType::kUInt8, {5 + i, 9, 3}, i)));
    masks.push_back(test::Guarded(test::Noise(DType::kInt32, {5 + i, 9}, i)));
    boxes.push_back(
        test::Make<float>({2, 4}, {1, 1, 8, 5, 0, 0, 2, 2}).Slice(0, 0, i % 3));
    planes.push_back(test::Noise(DType::kUInt8, {i % 3, 5 + i, 9}, i));
    captions.push_back(absl::StrCat("scene ", i));
  }
  return Must(MakeFieldDataset(
      {{"image", Must(ImageSource(ArrayRows(images)))},
       {"mask", Must(MaskSource(ArrayRows(masks), {.fill = -1}))},
       {"boxes", Must(ArraySource(ArrayRows(boxes), {.role = Role::kBoxes}))},
       {"masks", Must(MaskSource(ArrayRows(planes)))},
       {"caption", TextSource(captions)}}));
}

TEST(FieldsTest, DataAndLabelsShareTheirFields) {
  const Tensor images = test::Noise(DType::kUInt8, {70, 4, 5, 3}),
               labels = test::Noise(DType::kUInt8, {70});
  const LoaderOptions options = {.transform = "horizontal_flip() | to_tensor()",
                                 .batch_size = 70,
                                 .shuffle = true};
  Loader named = Must(Loader::Create(
      Must(MakeFieldDataset({{"label", Must(ArraySource(ArrayRows(labels)))},
                             {"photo", Must(ImageSource(ArrayRows(images)))}})),
      options));
  Loader pair = Must(
      Loader::Create(Must(MakeArrayDataset(
                         images.View({70, 3, 4, 5}, {60, 1, 15, 3}), labels)),
                     options));
  const Batch batch = test::Pass(named)[0];
  EXPECT_EQ(batch.Find("photo")->values.data(), batch.data.data());
  EXPECT_EQ(batch.Find("label")->values.data(), batch.labels.data());
  EXPECT_EQ(test::ValidRows({batch}), test::ValidRows(test::Pass(pair)));
}

TEST(FieldsTest, FieldsInAnyOrderConcatenate) {
  const auto number = [](int64_t first) {
    return IntegerSource(2, [first](int64_t i) { return first + i; });
  };
  const auto image = [](uint8_t value) {
    return Must(
        ImageSource(ArrayRows(test::Make<uint8_t>({2, 1, 1}, {value, value}))));
  };
  const DatasetPtr first = Must(MakeFieldDataset({{"image", image(1)},
                                                  {"label", number(10)},
                                                  {"a", number(20)},
                                                  {"b", number(30)}})),
                   second = Must(MakeFieldDataset({{"b", number(32)},
                                                   {"photo", image(2)},
                                                   {"labels", number(12)},
                                                   {"a", number(22)}}));
  const DatasetPtr all =
      Must(Concatenate({first, Must(Concatenate({second, first}))}));
  Loader loader = Must(Loader::Create(all, {.batch_size = 6}));
  const Batch batch = test::Pass(loader)[0];
  EXPECT_TRUE(SameBits(batch.data,
                       test::Make<float>({6, 1, 1, 1}, {1, 1, 2, 2, 1, 1})));
  EXPECT_TRUE(SameBits(batch.labels,
                       test::Make<int64_t>({6}, {10, 11, 12, 13, 10, 11})));
  EXPECT_TRUE(SameBits(batch.Find("a")->values,
                       test::Make<int64_t>({6}, {20, 21, 22, 23, 20, 21})));
  EXPECT_TRUE(SameBits(batch.Find("b")->values,
                       test::Make<int64_t>({6}, {30, 31, 32, 33, 30, 31})));
  EXPECT_TRUE(SameBits(Must(ReadLabels(*all)), batch.labels));
  EXPECT_ERROR(Concatenate({first, Must(MakeFieldDataset({{"image", image(1)},
                                                          {"label", number(0)},
                                                          {"a", number(0)},
                                                          {"c", number(0)}}))}),
               kInvalidArgument, "other fields", "'c'");
}

TEST(FieldsTest, RowsAreTheSamplesUnderManyThreads) {
  const internal::ThreadLimitForTest limit(4);
  const DatasetPtr dataset = Scenes(40);
  const std::string steps =
      "random_zoom_out() | random_iou_crop() | sanitize_bounding_boxes() | "
      "random_horizontal_flip() | resize(size=[7,11]) | to_tensor()";
  const Transform transform = Must(Transform::Parse(steps));
  for (const Collate collate :
       {Collate::kStack, Collate::kPad, Collate::kList}) {
    Loader loader = Must(Loader::Create(dataset, {.transform = steps,
                                                  .batch_size = 6,
                                                  .threads = 4,
                                                  .collate = collate}));
    int64_t index = 0;
    for (const Batch& batch : test::Pass(loader)) {
      for (int64_t row = 0; row < batch.size(); ++row) {
        const auto ours = batch.Row(row),
                   alone =
                       Must(GetFields(*dataset, {.index = index++}, transform));
        for (size_t i = 0; i < alone.size(); ++i) {
          EXPECT_TRUE(SameBits(ours[i].tensor, alone[i].tensor))
              << alone[i].info.name;
          EXPECT_EQ(ours[i].texts, alone[i].texts);
        }
      }
    }
    EXPECT_EQ(index, 40);
  }
}

TEST(FieldsTest, AListIsValuesAndOffsets) {
  Loader loader = Must(Loader::Create(
      Scenes(4),
      {.batch_size = 4, .collate = Collate::kPad, .pad_to_multiple = 5}));
  const Batch batch = test::Pass(loader)[0];
  EXPECT_EQ(batch.data.shape(), (Shape{4, 3, 10, 10}));
  EXPECT_EQ(batch.Find("boxes")->values.shape(), (Shape{3, 4}));
  EXPECT_EQ(batch.Find("masks")->values.shape(), (Shape{3, 10, 10}));
  EXPECT_EQ(batch.Find("boxes")->offsets,
            (std::vector<int64_t>{0, 0, 1, 3, 3}));
  EXPECT_EQ(batch.Find("mask")->values.values<int32_t>().back(), -1);
  EXPECT_EQ(batch.Find("depth"), nullptr);
}

// This step does not declare that it serves only images.
struct Mirror {
  static constexpr AsciiText kName = "mirror";
  static constexpr AsciiText kSummary = "Reverses the bytes.";

  absl::Status Apply(Canvas& canvas) const {
    return canvas.Rewrite(
        canvas.spec(), [](const SampleView& in, std::byte* out) {
          std::reverse_copy(in.data, in.data + in.spec.byte_size(), out);
          return absl::OkStatus();
        });
  }
};

struct RareMirror {
  static constexpr AsciiText kName = "rare_mirror";
  static constexpr AsciiText kSummary = "Does so now and then.";
  static constexpr bool kMovesPixels = true;

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return random.Chance(1e-9) ? canvas.Apply(Mirror()) : absl::OkStatus();
  }
};

struct Blacken {
  static constexpr AsciiText kName = "blacken";
  static constexpr AsciiText kSummary = "Zeroes the values.";
  static constexpr bool kMovesPixels = false;

  absl::Status Apply(Canvas& canvas) const {
    ABSL_ASSIGN_OR_RETURN(std::byte * pixels, canvas.Edit());
    if (pixels != nullptr) std::memset(pixels, 0, canvas.spec().byte_size());
    return absl::OkStatus();
  }
};

TEST(FieldsTest, AStepsOwnKernelCannotCarryAMask) {
  ASSERT_OK(Steps().Add(MakeStepType<Mirror>()));
  ASSERT_OK(Steps().Add(MakeStepType<RareMirror>()));
  ASSERT_OK(Steps().Add(MakeStepType<Blacken>()));
  EXPECT_OK(Loader::Create(test::FakeDataset(3), {.transform = "mirror()"}));
  EXPECT_ERROR(
      Loader::Create(
          Scenes(3),
          {.transform = "random_apply(transforms=[rare_mirror()], p=1e-9)"}),
      kInvalidArgument, "random_apply: rare_mirror: ", "'mask' cannot follow");
  EXPECT_ERROR(
      Loader::Create(Scenes(3),
                     {.transform = "random_apply(transforms=[pad(padding=1, "
                                   "padding_mode=edge)], p=1e-9)"}),
      kInvalidArgument, "pad: ", "'boxes'");
  Loader undeclared = Must(Loader::Create(
      Scenes(3), {.transform = "mirror()", .on_error = OnError::kSkip}));
  EXPECT_ERROR(undeclared.Next(), kInvalidArgument,
               "mirror: ", "'mask' cannot follow", "kMovesPixels");
  const auto fields =
      Must(GetFields(*Scenes(1), {}, Must(Transform::Parse("blacken()"))));
  EXPECT_EQ(std::ranges::max(fields[0].tensor.values<float>()), 0);
  EXPECT_TRUE(SameBits(fields[1].tensor, test::Noise(DType::kInt32, {5, 9})));
}

struct OwnClamp : Blacken {
  static constexpr AsciiText kName = "clamp_bounding_boxes";
};

TEST(FieldsTest, AProgramsOwnStepHidesABuiltIn) {
  ASSERT_OK(Steps().Add(MakeStepType<OwnClamp>()));
  EXPECT_EQ(Must(Steps().Find("clamp_bounding_boxes"))->summary,
            Blacken::kSummary.view());
  EXPECT_ERROR(Steps().Add(MakeStepType<OwnClamp>()), kInvalidArgument,
               "already");
}

// Counts its decodes, and gives what it is told to.
class Counted final : public Dataset {
 public:
  explicit Counted(bool gives_mask)
      : Dataset({.size = 8,
                 .fields = {{"image", Role::kImage, DType::kUInt8, {1, 4, 4}},
                            {"mask", Role::kMask, DType::kUInt8, {4, 4}}}}),
        gives_mask_(gives_mask) {}

  absl::Status Read(int64_t /*index*/, SampleSlot& slot) const override {
    slot.field(0).Defer(SampleSpec::Image(DType::kUInt8, 1, 4, 4),
                        std::make_unique<Pixels>(decodes));
    if (gives_mask_)
      slot.field(1).Defer({DType::kUInt8, 2, {4, 4}},
                          std::make_unique<Pixels>(decodes));
    return absl::OkStatus();
  }

  mutable std::atomic<int> decodes = 0;

 private:
  struct Pixels : DeferredImage {
    explicit Pixels(std::atomic<int>& count) : count(count) {}
    absl::StatusOr<SampleView> Decode(const Region& region, Scratch&) override {
      ++count;
      return SampleView::RowMajor(
          SampleSpec::Image(DType::kUInt8, 1, region.height, region.width),
          "0123456789abcdef");
    }
    std::atomic<int>& count;
  };

  const bool gives_mask_;
};

TEST(FieldsTest, ViewsShareOneDecode) {
  const auto dataset = std::make_shared<Counted>(true);
  const std::string crop = "random_crop(size=2)";
  Loader loader = Must(Loader::Create(
      dataset, {.batch_size = 8,
                .views = NamedTexts{{"a", crop}, {"b", crop}, {"c", ""}}}));
  const Batch batch = test::Pass(loader)[0];
  EXPECT_EQ(dataset->decodes, 2 * 8);
  EXPECT_EQ(test::BytesOf(batch.Find("c.mask")->Row(7)), "0123456789abcdef");
  EXPECT_FALSE(
      SameBits(batch.Find("a.mask")->values, batch.Find("b.mask")->values));
  const auto alone = Must(GetViews(
      *dataset, {.index = 7}, Must(ParseViews({{"a", crop}, {"b", crop}}))));
  EXPECT_TRUE(SameBits(alone[3].tensor, batch.Find("b.mask")->Row(7)));
  EXPECT_ERROR(GetFields(Counted(false), {}), kInternal, "did not give 'mask'");
}

}  // namespace
}  // namespace headrace
