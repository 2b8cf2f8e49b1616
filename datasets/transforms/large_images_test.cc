// Bands, threads and chains of colour steps must not change a bit.

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "headrace/core/arena.h"
#include "headrace/core/threads.h"
#include "headrace/datasets/transforms/preprocess.h"
#include "headrace/tests/support/images.h"
#include "headrace/tests/support/status_matchers.h"
#include "headrace/tests/support/tensors.h"

namespace headrace {
namespace {

using test::Must;
using test::SameBits;

absl::StatusOr<Tensor> OnThreads(int threads, const std::string& text,
                                 const ImageInput& input) {
  static const internal::ThreadLimitForTest kLimit(4);
  ABSL_RETURN_IF_ERROR(SetNumThreads(threads));
  ABSL_ASSIGN_OR_RETURN(const Transform transform, Transform::Parse(text));
  return Preprocess(transform, input, {.image = {.exif_orientation = true}});
}

std::string Resize(int height, int width, const std::string& filter,
                   const std::string& arithmetic) {
  return absl::StrCat("resize(size=[", height, ", ", width,
                      "], interpolation=", filter, ", arithmetic=", arithmetic,
                      ")");
}

TEST(Bands, GiveTheResizeOfTheWholeImageHoweverItIsTurned) {
  const Tensor scene = test::Scene(150, 203);
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string file =
        test::EncodeJpeg(scene, {.across = 1 + orientation % 2,
                                 .down = orientation % 4 == 1 ? 2 : 1,
                                 .progressive = orientation % 3 == 0,
                                 .app1 = test::ExifWith(orientation)});
    const Tensor pixels = Must(DecodeImage(file, {.exif_orientation = true}));
    for (const char* arithmetic : {"pillow12", "pillow13", "torch"}) {
      for (const char* before :
           {"", "vertical_flip() | ",
            "crop(top=17, left=9, height=120, width=131) | horizontal_flip() "
            "| "}) {
        for (const std::string& resize :
             {Resize(40, 57, "bicubic", arithmetic),
              Resize(3, 140, "bilinear", arithmetic),
              Resize(140, 3, "bilinear", arithmetic),
              Resize(33, 150, "nearest", arithmetic),
              Resize(230, 150, "bilinear", arithmetic) +
                  " | center_crop(size=100)"}) {
          const std::string text = before + resize;
          ASSERT_TRUE(SameBits(Must(OnThreads(1, text, ImageBytes{file})),
                               Must(OnThreads(1, text, pixels))))
              << text << " at orientation " << orientation;
        }
      }
    }
  }
}

TEST(Threads, GiveLibjpegsPixels) {
  const Tensor scene = test::Scene(1030, 1100);
  for (const test::JpegSettings& settings :
       {test::JpegSettings{.quality = 95},
        {.across = 2, .down = 2, .optimise_codes = true},
        {.across = 2, .down = 2, .restart_interval = 7},
        {.across = 2, .restart_interval = 5000},
        {.across = 2, .down = 2, .progressive = true}}) {
    const std::string file = test::EncodeJpeg(scene, settings);
    const Tensor pixels = test::DecodeWithLibjpeg(file);
    for (const std::string text :
         {"horizontal_flip()", "vertical_flip() | resize(size=300)",
          "crop(top=200, left=90, height=800, width=1000) | resize(size=64)"}) {
      const Tensor expected = Must(OnThreads(1, text, pixels));
      for (const int threads : {1, 2, 4})
        ASSERT_TRUE(SameBits(Must(OnThreads(threads, text, ImageBytes{file})),
                             expected))
            << text << " on " << threads;
      ASSERT_TRUE(SameBits(Must(OnThreads(3, text, pixels)), expected)) << text;
    }
  }
}

TEST(Threads, JudgeADamagedFileAsOneThreadDoes) {
  const Tensor scene = test::Scene(800, 1000);
  int decoded = 0, refused = 0;
  for (const int restart_interval : {0, 40}) {
    const std::string sound = test::EncodeJpeg(
        scene, {.across = 2, .down = 2, .restart_interval = restart_interval});
    for (size_t trial = 1; trial <= 8; ++trial) {
      std::string file = sound;
      const size_t at = file.size() * trial / 9;
      if (trial % 4 == 0) file.resize(at);
      if (trial % 4 == 1) file[at] = static_cast<char>(file[at] ^ 0x10);
      if (trial % 4 == 2) file.erase(at, 300);
      if (trial % 4 == 3) file.insert(at, "\xff\xd3");
      const absl::StatusOr<Tensor> whole = OnThreads(1, "", ImageBytes{file});
      ++(whole.ok() ? decoded : refused);
      for (const std::string text : {"", "resize(size=200)"}) {
        const absl::StatusOr<Tensor> shared =
            OnThreads(3, text, ImageBytes{file});
        ASSERT_EQ(shared.ok(), whole.ok()) << trial;
        if (!whole.ok()) continue;
        ASSERT_TRUE(SameBits(
            *shared, Must(OnThreads(1, text, Must(DecodeImage(file))))));
      }
    }
  }
  EXPECT_GT(decoded, 0);
  EXPECT_GT(refused, 0);
}

TEST(BytesForFloats, GiveTheResizeOfTheFloats) {
  const Tensor scene = test::Scene(1030, 1100);
  const std::string to_floats =
      "to_tensor() | normalize(mean=[0.1,0.2,0.3], std=0.7)";
  const Tensor chw = Must(OnThreads(1, to_floats, scene)),
               floats = chw.View({1030, 1100, 3}, {4400, 4, 1030 * 4400});
  for (const std::string resize :
       {"resize(size=50)", "resize(size=50, arithmetic=torch)",
        "resize(size=90, arithmetic=torch, antialias=False)"})
    ASSERT_TRUE(SameBits(Must(OnThreads(1, to_floats + " | " + resize, scene)),
                         Must(OnThreads(1, resize, floats))))
        << resize;
}

TEST(ColorChains, GiveTheStepsOneByOne) {
  const std::vector<std::string> steps = {
      "adjust_brightness(brightness_factor=1.2)",
      "solarize(threshold=200)",
      "posterize(bits=6)",
      "adjust_gamma(gamma=0.8)",
      "invert()",
      "adjust_saturation(saturation_factor=1.5)",
      "horizontal_flip()",
      "adjust_hue(hue_factor=0.1)",
      "center_crop(size=[290, 300])",
      "adjust_contrast(contrast_factor=0.7)",
      "pad(padding=2)",
      "adjust_brightness(brightness_factor=0.9)",
      "resize(size=100)"};
  for (const int64_t channels : {1, 3}) {
    const Tensor scene = test::Scene(310, 333, channels);
    Tensor hwc = scene;
    std::string chain;
    for (const std::string& step : steps) {
      const Tensor chw = Must(OnThreads(1, step, hwc));
      absl::StrAppend(&chain, chain.empty() ? "" : " | ", step);
      ASSERT_TRUE(SameBits(Must(OnThreads(1, chain, scene)), chw)) << chain;
      hwc = chw.View({chw.shape()[1], chw.shape()[2], channels},
                     {chw.strides()[1], chw.strides()[2], chw.strides()[0]});
    }
  }
}

}  // namespace
}  // namespace headrace
