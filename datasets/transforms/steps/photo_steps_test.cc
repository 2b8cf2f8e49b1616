// tools/python compares these steps' bits and draws with torchvision's.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_join.h"
#include "gtest/gtest.h"
#include "headrace/datasets/transforms/transform.h"
#include "headrace/kernels/resize/resize.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Make;
using test::Must;
using test::Noise;
using test::SameBits;

Tensor Hwc(const Tensor& chw) {
  const Shape& shape = chw.shape();
  const Strides& strides = chw.strides();
  return chw.View({shape[1], shape[2], shape[0]},
                  {strides[1], strides[2], strides[0]});
}

absl::StatusOr<Tensor> Apply(std::string_view text, const Tensor& hwc,
                             int64_t index = 0) {
  ABSL_ASSIGN_OR_RETURN(const Transform transform, Transform::Parse(text));
  ABSL_ASSIGN_OR_RETURN(const Tensor chw,
                        transform.Apply(hwc, {.index = index}));
  return Hwc(chw);
}

// One image, which notes the region that is asked of it.
class Watched : public Dataset {
 public:
  Watched(Tensor hwc, Region& decoded)
      : Dataset({.size = 1,
                 .fields = {{"image",
                             Role::kImage,
                             DType::kUInt8,
                             {3, kVaries, kVaries}}},
                 .dtype = DType::kUInt8}),
        hwc_(std::move(hwc)),
        decoded_(decoded) {}

  absl::Status Read(int64_t, SampleSlot& slot) const override {
    slot.Defer(
        SampleSpec::Image(DType::kUInt8, 3, hwc_.shape()[0], hwc_.shape()[1]),
        std::make_unique<Pixels>(*this));
    return absl::OkStatus();
  }

 private:
  struct Pixels : DeferredImage {
    explicit Pixels(const Watched& owner) : owner(owner) {}
    absl::StatusOr<SampleView> Decode(const Region& r, Scratch&) override {
      owner.decoded_ = r;
      part = test::Guarded(
          owner.hwc_.Slice(0, r.top, r.height).Slice(1, r.left, r.width));
      return SampleView::Interleaved(
          SampleSpec::Image(DType::kUInt8, 3, r.height, r.width), part.data(),
          r.width * 3);
    }
    const Watched& owner;
    Tensor part;
  };

  Tensor hwc_;
  Region& decoded_;
};

TEST(PhotoSteps, ResizeKeepsTheAspectRatio) {
  const Tensor image = Noise(DType::kUInt8, {30, 50, 3});
  EXPECT_TRUE(
      SameBits(Must(Apply("resize(size=20, interpolation=bicubic)", image)),
               Must(Resize(image, {{20, 33}, Interpolation::kBicubic}))));
  EXPECT_EQ(Must(Apply("resize(size=20, max_size=25)", image)).shape(),
            Shape({15, 25, 3}));
  EXPECT_EQ(
      Must(Apply("resized_crop(top=0, left=0, height=30, width=10, size=4)",
                 image))
          .shape(),
      Shape({12, 4, 3}));
}

TEST(PhotoSteps, ACropAfterAResizeNarrowsTheDecode) {
  Region decoded;
  const Watched dataset(Noise(DType::kUInt8, {100, 200, 3}), decoded);
  ASSERT_OK(test::GetPair(
      dataset, 0,
      Must(Transform::Parse("resize(size=50) | center_crop(size=10)"))));
  EXPECT_EQ(decoded, (Region{39, 89, 22, 22}));
}

TEST(PhotoSteps, FusedStepsEqualTheStepsOneByOne) {
  const std::vector<std::string> steps = {
      "resize(size=[23,31])",
      "resize(size=40, interpolation=lanczos)",
      "resize(size=[9,14], interpolation=nearest)",
      "crop(top=2, left=3, height=11, width=8)",
      "center_crop(size=12)",
      "horizontal_flip()",
      "vertical_flip()",
      "pad(padding=[1,2,3,4], fill=9)",
      "pad(padding=2, padding_mode=reflect)",
      "adjust_contrast(contrast_factor=1.3)",
      "grayscale(num_output_channels=3)",
      "erase(top=1, left=2, height=3, width=4, value=[1,2,3])"};
  const Tensor image = Noise(DType::kUInt8, {37, 29, 3});
  Region decoded;
  const Watched dataset(image, decoded);
  RandomStream random(3);
  for (int i = 0; i < 400; ++i) {
    std::vector<std::string> chosen;
    Tensor expected = image;
    for (int n = 0; n < 2 + i % 4; ++n)
      expected = Must(Apply(
          chosen.emplace_back(steps[random.Below(steps.size())]), expected));
    const std::string text = absl::StrJoin(chosen, " | ");
    ASSERT_TRUE(SameBits(
        Hwc(Must(test::GetPair(dataset, 0, Must(Transform::Parse(text)))).data),
        expected))
        << text;
  }
}

TEST(PhotoSteps, ResolvedStepsGiveTheSameBits) {
  const std::string text =
      "random_resized_crop(size=16) | color_jitter(brightness=0.4, "
      "contrast=[0.5,2], saturation=1.5, hue=0.1) | random_grayscale(p=0.3) | "
      "to_tensor() | random_erasing(value='random')";
  const Tensor image = Noise(DType::kUInt8, {30, 41, 3});
  for (int64_t index = 0; index < 30; ++index) {
    const std::string plain = Must(
        Must(Transform::Parse(text)).Resolve(image.shape(), {.index = index}));
    ASSERT_TRUE(
        SameBits(Must(Apply(plain, image)), Must(Apply(text, image, index))))
        << plain;
  }
}

TEST(PhotoSteps, ACropThatNeverFitsIsCentral) {
  EXPECT_TRUE(
      Must(Must(Transform::Parse("random_resized_crop(size=4, scale=[0.9,1])"))
               .Resolve({3, 100, 3}))
          .starts_with("resized_crop(top=0, left=48, height=3, width=4"));
}

TEST(PhotoSteps, BadCallsNameTheStep) {
  const Tensor image = Noise(DType::kUInt8, {8, 8, 3});
  for (const auto& [text, part] :
       std::vector<std::pair<std::string, std::string>>{
           {"to_dtype(dtype=int32) | resize(size=4)", "int32"},
           {"to_tensor() | color_jitter(hue=0.1)", "before to_tensor"},
           {"resize(size=4, antialias=False)", "resize: antialias"},
           {"resize(size=4, max_size=4)", "max_size"},
           {"resize(size=[1,2,3])", "1 or 2 values"},
           {"random_resized_crop(size=4, scale=[1,0.5])",
            "scale must be [lowest, highest]"},
           {"color_jitter(hue=-0.1)", "hue must be"},
           {"color_jitter(contrast=[])", "contrast must be"},
           {"grayscale(num_output_channels=2)", "1 or 3"},
           {"erase(i=4, j=4, h=5, w=1)", "outside"},
           {"erase(i=0, j=0, h=1, w=1, v=[1,2])", "2 values for 3 channels"},
           {"erase(i=0, j=0, h=1, w=1, v=300)", "does not fit uint8"},
           {"random_erasing(p=1, value='random')", "needs a float image"},
           {"random_erasing(value='noise')", "'random'"},
       }) {
    EXPECT_ERROR(Apply(text, image), kInvalidArgument, part) << text;
  }
}

absl::Status MixBatch(std::string_view text, MixedBatch& batch,
                      int64_t index = 0) {
  return Must(Transform::Parse(text)).RunOnBatch(batch, {.index = index});
}

TEST(PhotoSteps, MixUpBlendsEachSampleWithTheOneBefore) {
  MixedBatch batch = {Make<float>({3, 1}, {1, 2, 4}),
                      Make<int64_t>({3}, {0, 1, 2}), 3};
  ASSERT_OK(MixBatch("mixup()", batch));
  const float own = batch.labels.values<float>()[0], other = 1 - own;
  ASSERT_TRUE(own > 0 && own < 1);
  EXPECT_TRUE(SameBits(
      batch.labels,
      Make<float>({3, 3}, {own, 0, other, other, own, 0, 0, other, own})));
  EXPECT_TRUE(SameBits(batch.data,
                       Make<float>({3, 1}, {own + 4 * other, 2 * own + other,
                                            4 * own + 2 * other})));
}

TEST(PhotoSteps, CutMixIsTheSameInBothLayouts) {
  for (int64_t index = 0; index < 10; ++index) {
    const auto last = [](const Tensor& nchw) {
      return test::Guarded(nchw.View({2, 9, 11, 3}, {297, 11, 1, 99}));
    };
    MixedBatch first = {Noise(DType::kUInt8, {2, 3, 9, 11}),
                        Make<int64_t>({2}, {0, 1}), 2};
    MixedBatch second = {last(first.data), first.labels, 2, true};
    ASSERT_OK(MixBatch("cutmix()", first, index));
    ASSERT_OK(MixBatch("cutmix()", second, index));
    EXPECT_TRUE(SameBits(second.data, last(first.data)));
    EXPECT_TRUE(SameBits(second.labels, first.labels));
  }
}

TEST(PhotoSteps, MixingRefusesWhatItCannotMix) {
  MixedBatch batch = {Make<float>({1, 1}, {1}), Make<int64_t>({1}, {5})};
  EXPECT_ERROR(MixBatch("mixup()", batch), kInvalidArgument,
               "mixup: needs num_classes");
  EXPECT_ERROR(MixBatch("mixup(num_classes=5)", batch), kInvalidArgument,
               "label 5");
  EXPECT_ERROR(MixBatch("cutmix(num_classes=6)", batch), kInvalidArgument,
               "batch of images");
  batch.data = Make<uint8_t>({1, 1}, {1});
  EXPECT_ERROR(MixBatch("mixup(num_classes=6)", batch), kInvalidArgument,
               "float batch");
}

}  // namespace
}  // namespace headrace
