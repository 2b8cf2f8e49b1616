#include "headrace/datasets/codecs/image/external_decoder.h"

#include <optional>
#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "headrace/datasets/codecs/image/image.h"
#include "headrace/datasets/storage/bytes.h"
#include "headrace/tests/support/status_matchers.h"

namespace headrace {
namespace {

// "TOY", a digit for the orientation, and two rows of grey.
ExternalDecoder Toy() {
  using Header = ExternalDecoder::Header;
  return {"toy",
          [](std::string_view file) -> absl::StatusOr<std::optional<Header>> {
            if (!file.starts_with("TOY")) return std::nullopt;
            if (file.size() < 6) return DataLoss("the toy is broken");
            return Header{.stored = SampleSpec::Image(
                              DType::kUInt8, 1, 2, (std::ssize(file) - 4) / 2),
                          .orientation = file[3] - '0'};
          },
          [](std::string_view file, ExternalDecoder::Bands bands) {
            // It wrongly gives three bands for RGBA too.
            const int64_t width = (std::ssize(file) - 4) / 2,
                          channels =
                              bands == ExternalDecoder::Bands::kStored ? 1 : 3;
            return Tensor::Wrap(file.data() + 4, DType::kUInt8,
                                {2, width, channels}, {width, 1, 0});
          }};
}

std::string Pixels(std::string_view file, const ImageOptions& options) {
  const absl::StatusOr<Tensor> image = DecodeImage(file, options);
  return std::string(image.ok() ? AsText(*image) : image.status().message());
}

TEST(ExternalDecoderTest, ServesWhatNoBuiltInDecoderReads) {
  EXPECT_ERROR(DecodeImage("TOY1\1\2"), kDataLoss, "RegisterImageDecoder");
  ASSERT_TRUE(RegisterImageDecoder(Toy()).ok());
  EXPECT_ERROR(RegisterImageDecoder(Toy()), kInvalidArgument, "already");
  EXPECT_ERROR(RegisterImageDecoder({"none"}), kInvalidArgument, "needs");

  EXPECT_EQ(Pixels("TOY1abcd", {}), "aaabbbcccddd");
  EXPECT_EQ(Pixels("TOY6abcd", {.color = Color::kGray}), "abcd");
  EXPECT_EQ(Pixels("TOY6abcd",
                   {.exif_orientation = true, .color = Color::kUnchanged}),
            "cadb");
  EXPECT_TRUE(OpenImage("TOY1abcd")->is_gray_or_palette);
  EXPECT_ERROR(DecodeImage("TOY1abcd", {.max_pixels = 3}), kDataLoss,
               "max_pixels");
  EXPECT_ERROR(DecodeImage("TOY1abcd", {.color = Color::kRgba}), kDataLoss,
               "'toy' gave");
  EXPECT_ERROR(OpenImage("TOY", {}, "a.toy"), kDataLoss,
               "a.toy: the toy is broken");

  EXPECT_EQ(Pixels("P6 1 1 255 abc", {}), "abc");
  EXPECT_FALSE(OpenImage("P6 1 1 255 abc")->is_gray_or_palette);
  EXPECT_ERROR(DecodeImage("....ftypavif"), kDataLoss, "an AVIF image");
}

}  // namespace
}  // namespace headrace
