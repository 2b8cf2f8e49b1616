#include "headrace/datasets/transforms/transform.h"

#include <map>

#include "absl/strings/str_join.h"
#include "headrace/datasets/arrays.h"
#include "headrace/kernels/cast/cast.h"
#include "headrace/tests/reference/image.h"
#include "headrace/tests/support/pairs.h"
#include "headrace/tests/support/simd_test.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Make;
using test::Must;
using test::SameBits;

Tensor Chw(const Tensor& hwc) { return reference::Permute(hwc, {2, 0, 1}); }

absl::StatusOr<Tensor> Apply(std::string_view text, const Tensor& hwc,
                             std::optional<DType> dtype = std::nullopt) {
  ABSL_ASSIGN_OR_RETURN(const Transform transform, Transform::Parse(text));
  return transform.Apply(hwc, {}, dtype);
}

HEADRACE_SIMD_SUITE(TransformTest);

TEST_P(TransformTest, GeometryFollowsTorchvision) {
  const Tensor x = Make<uint8_t>({2, 3}, {1, 2, 3, 4, 5, 6});
  const auto expect = [&](std::string_view text, int64_t height, int64_t width,
                          std::initializer_list<uint8_t> values) {
    EXPECT_TRUE(SameBits(Must(Apply(text, x)),
                         Make<uint8_t>({1, height, width}, values)))
        << text;
  };
  expect("", 2, 3, {1, 2, 3, 4, 5, 6});
  expect("horizontal_flip()", 2, 3, {3, 2, 1, 6, 5, 4});
  expect("random_vertical_flip(p=1)", 2, 3, {4, 5, 6, 1, 2, 3});
  expect("pad(padding=[1,0], fill=9)", 2, 5, {9, 1, 2, 3, 9, 9, 4, 5, 6, 9});
  expect("pad(padding=[0,1,2,-1], padding_mode=symmetric)", 2, 5,
         {1, 2, 3, 3, 2, 1, 2, 3, 3, 2});
  expect("pad(padding=[-1,0,1,0], padding_mode='reflect')", 2, 3,
         {2, 3, 2, 5, 6, 5});
  expect("crop(top=1, left=2, height=2, width=2)", 2, 2, {6, 0, 0, 0});
  expect("center_crop(size=[1,2])", 1, 2, {1, 2});
  expect("center_crop(size=[1,6])", 1, 6, {0, 1, 2, 3, 0, 0});
  EXPECT_TRUE(SameBits(
      Must(Apply("center_crop(size=1)", Make<uint8_t>({1, 4}, {1, 2, 3, 4}))),
      Make<uint8_t>({1, 1, 1}, {3})));
}

TEST_P(TransformTest, FloatStepsRoundAsStated) {
  const Tensor x = test::Noise(DType::kUInt8, {20, 37, 3});
  const std::vector<double> mean = {0.485, 0.456, 0.406};
  const std::vector<double> std = {0.229, 0.224, 0.225};
  const std::string normalize =
      " | normalize(mean=[0.485,0.456,0.406], std=(0.229,0.224,0.225))";
  const Tensor divided = reference::Normalize<float>(Chw(x), 1, 255, mean, std);
  EXPECT_TRUE(SameBits(Must(Apply("to_tensor()" + normalize, x)), divided));
  EXPECT_TRUE(
      SameBits(Must(Apply("to_tensor()" + normalize, x, DType::kBFloat16)),
               Must(Cast(divided, {DType::kBFloat16}))));
  EXPECT_TRUE(
      SameBits(Must(Apply("to_tensor()" + normalize, x, DType::kFloat64)),
               reference::Normalize<double>(Chw(x), 1, 255, mean, std)));
  EXPECT_TRUE(
      SameBits(Must(Apply("to_dtype(scale=true)" + normalize, x)),
               reference::Normalize<float>(Chw(x), 1.0 / 255, 1, mean, std)));
  EXPECT_EQ(Must(Apply("to_tensor() | flatten()", x)).shape(), Shape{2220});
}

TEST_P(TransformTest, FusedEqualsStepByStepAndItsResolvedText) {
  const std::vector<std::string> steps = {
      "pad(padding=3, padding_mode=reflect)",
      "pad(padding=[1,20,0,2], padding_mode=symmetric)",
      "pad(padding=[5,1], padding_mode=edge)",
      "pad(padding=2, fill=[7,8,9])",
      "crop(top=-1, left=2, height=9, width=33)",
      "center_crop(size=[6,19])",
      "random_crop(size=[8,21], padding=2, pad_if_needed=True, "
      "padding_mode=reflect)",
      "random_horizontal_flip()",
      "random_vertical_flip()",
      "horizontal_flip()",
      "to_tensor()",
      "to_dtype(dtype=float16, scale=True)",
      "to_dtype(dtype=float32)",
      "normalize(mean=[0.4,0.5,0.6], std=0.3)"};
  RandomStream random(4);
  for (int trial = 0; trial < 1000; ++trial) {
    const Tensor x = test::Guarded(
        test::Noise(DType::kUInt8, {1 + trial % 11, 1 + trial % 43, 3}, trial));
    std::vector<std::string> chosen(1 + random.Below(6));
    for (std::string& step : chosen) step = steps[random.Below(steps.size())];
    const Transform transform =
        Must(Transform::Parse(absl::StrJoin(chosen, "|")));
    const SampleKey key = {.seed = 1, .epoch = 2, .index = trial};
    const std::string plain = Must(transform.Resolve(x.shape(), key));
    ASSERT_EQ(plain.find("random"), std::string::npos);

    Tensor hwc = x;
    for (const Call& call : Must(ParseCalls(plain)))
      hwc = reference::Permute(
          Must(Apply(FormatCall(call.name, call.args), hwc)), {1, 2, 0});
    ASSERT_TRUE(SameBits(Must(transform.Apply(x, key)), Chw(hwc))) << plain;
    ASSERT_TRUE(SameBits(
        Must(Must(Transform::Parse(transform.ToString())).Apply(x, key)),
        Chw(hwc)))
        << plain;
  }
}

TEST(Transform, DrawsAreUniformAndDependOnTheKeyAlone) {
  const Transform transform =
      Must(Transform::Parse("random_crop(size=2) | random_horizontal_flip()"));
  const Transform longer = Must(Transform::Parse(
      "to_tensor() | random_crop(size=2) | random_horizontal_flip()"));
  std::map<std::string, int> counts;
  for (int i = 0; i < 900; ++i) {
    for (const SampleKey key : {SampleKey{.seed = 1u + i},
                                {.epoch = 1 + i},
                                {.index = 1 + i},
                                {.occurrence = 1 + i}}) {
      const std::string plain = Must(transform.Resolve({4, 4}, key));
      ++counts[plain];
      if (i < 10)
        EXPECT_EQ(Must(longer.Resolve({4, 4}, key)), "to_tensor() | " + plain);
    }
  }
  EXPECT_EQ(counts.size(), 18u);
  for (const auto& [plain, count] : counts)
    EXPECT_NEAR(count, 200, 55) << plain;
}

TEST(Transform, NormalizesEachFeatureOfARow) {
  const Tensor columns = Make<double>({3, 2}, {1, 10, 2, 20, 3, 30});
  const DatasetPtr table = Must(MakeArrayDataset(
      reference::Permute(columns, {1, 0}), Make<uint8_t>({2}, {4, 5})));
  const test::Pair sample = Must(test::GetPair(
      *table, 1,
      Must(Transform::Parse("normalize(mean=[0,10,20], std=[1,2,4])"))));
  EXPECT_TRUE(SameBits(sample.data, Make<float>({3}, {10, 5, 2.5})));
  EXPECT_TRUE(SameBits(sample.label, Make<int64_t>({}, {5})));
  EXPECT_ERROR(test::GetPair(*table, 2), kOutOfRange, "index 2", "2 samples");
  EXPECT_ERROR(
      test::GetPair(*table, 0, Must(Transform::Parse("center_crop(size=1)"))),
      kInvalidArgument, "center_crop: needs an image", "[3]");
}

TEST(Transform, ErrorsNameTheStepAndTheParameter) {
  const Tensor x = test::Noise(DType::kUInt8, {4, 4, 3});
  EXPECT_ERROR(Apply("to_tenser()", x), kInvalidArgument,
               "unknown step 'to_tenser'", "to_tensor");
  EXPECT_ERROR(Apply("random_crop(sise=2)", x), kInvalidArgument,
               "random_crop: ", "'sise'", "size, padding");
  EXPECT_ERROR(Apply("random_crop(size=2, size=2)", x), kInvalidArgument,
               "size is given twice");
  EXPECT_ERROR(Apply("random_crop(size=5)", x), kInvalidArgument,
               "random_crop: size [5,5] is larger");
  EXPECT_ERROR(Apply("random_horizontal_flip(p=2)", x), kInvalidArgument,
               "p must be in [0, 1]");
  EXPECT_ERROR(Apply("pad(padding=[1,2,3])", x), kInvalidArgument,
               "pad: padding");
  EXPECT_ERROR(Apply("pad(padding=1, fill=256)", x), kInvalidArgument,
               "pad: fill 256", "uint8");
  EXPECT_ERROR(Apply("pad(padding=-2)", x), kInvalidArgument, "leaves nothing");
  EXPECT_ERROR(Apply("pad(padding=1073741824)", x), kInvalidArgument,
               "too large");
  EXPECT_ERROR(Apply("pad(padding=10000000)", x), kResourceExhausted,
               "cannot allocate");
  EXPECT_ERROR(Apply("normalize(mean=[0,0], std=1)", x), kInvalidArgument,
               "normalize: mean has 2 values");
  EXPECT_ERROR(Apply("normalize(mean=0, std=0)", x), kInvalidArgument,
               "normalize: std");
  EXPECT_ERROR(Apply("to_tensor()", x, DType::kUInt8), kInvalidArgument,
               "uint8", "float32");
}

struct Invert {
  static constexpr AsciiText kName = "test_invert";
  static constexpr AsciiText kSummary = "Gives 255 - x.";

  absl::Status Apply(Canvas& canvas) const {
    return canvas.Rewrite(canvas.spec(),
                          [](const SampleView& in, std::byte* out) {
                            for (int64_t i = 0; i < in.spec.size(); ++i)
                              out[i] = ~in.data[i];
                            return absl::OkStatus();
                          });
  }
};

TEST(Transform, RunsAUsersOwnStep) {
  ASSERT_OK(Steps().Add(MakeStepType<Invert>()));
  EXPECT_TRUE(SameBits(
      Must(Apply("horizontal_flip() | test_invert() | pad(padding=[1,0,0,0])",
                 Make<uint8_t>({1, 2}, {1, 2}))),
      Make<uint8_t>({1, 1, 3}, {0, 253, 254})));
}

}  // namespace
}  // namespace headrace
