#include "headrace/datasets/readers/fields/fields.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "gtest/gtest.h"
#include "headrace/core/arena.h"
#include "headrace/datasets/batch/sample_fields.h"
#include "headrace/datasets/loader/loader.h"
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

TEST(FieldsTest, ABatchBindsAsFourTensors) {
  Loader loader = Must(Loader::Create(test::FakeDataset(3), {.batch_size = 3}));
  Batch batch = test::Pass(loader)[0];
  const auto& [data, labels, indices, valid] = batch;
  static_assert(std::is_same_v<decltype(data), const Tensor>);
  EXPECT_EQ(&valid, &batch.valid);
  EXPECT_EQ(batch.Find("data")->values.data(), data.data());
  EXPECT_EQ(batch.Find("labels")->values.data(), labels.data());
  const std::byte* address = indices.data();
  auto [a, b, moved, c] = std::move(batch);
  EXPECT_EQ(moved.data(), address);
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

// As a program might have written it before there were masks.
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

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return random.Chance(0.1) ? canvas.Apply(Mirror()) : absl::OkStatus();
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
  for (const char* text : {"mirror()", "rare_mirror()"}) {
    EXPECT_ERROR(Loader::Create(Scenes(3), {.transform = text}),
                 kInvalidArgument, "mirror: ", "'mask' cannot follow",
                 "kMovesPixels");
  }
  const auto fields =
      Must(GetFields(*Scenes(1), {}, Must(Transform::Parse("blacken()"))));
  EXPECT_EQ(std::ranges::max(fields[0].tensor.values<float>()), 0);
  EXPECT_TRUE(SameBits(fields[1].tensor, test::Noise(DType::kInt32, {5, 9})));
}

struct OwnClamp : Blacken {
  static constexpr AsciiText kName = "clamp_bounding_boxes";
};

struct OwnCrop : Blacken {
  static constexpr AsciiText kName = "crop";
};

TEST(FieldsTest, AProgramsOwnStepHidesALaterBuiltIn) {
  ASSERT_OK(Steps().Add(MakeStepType<OwnClamp>()));
  EXPECT_EQ(Must(Steps().Find("clamp_bounding_boxes"))->summary,
            Blacken::kSummary.view());
  EXPECT_ERROR(Steps().Add(MakeStepType<OwnClamp>()), kInvalidArgument,
               "already");
  EXPECT_ERROR(Steps().Add(MakeStepType<OwnCrop>()), kInvalidArgument,
               "already");
}

// Counts its decodes, and gives what it is told to.
class Counted final : public Dataset {
 public:
  explicit Counted(bool gives_mask)
      : Dataset({.size = 8,
                 .label_shape = {0},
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
  void ReadLabel(int64_t /*index*/, std::byte* /*out*/) const override {}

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
  EXPECT_ERROR(GetFields(Counted(false), {}), kInternal, "did not give 'mask'");
}

}  // namespace
}  // namespace headrace
