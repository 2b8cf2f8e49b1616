// Decodes JPEG, PNG, WebP, TIFF, GIF, BMP and PNM, which it tells apart by
// their content; external_decoder.h adds other formats. By default the result
// is 8-bit RGB, with the bytes of Pillow's `convert("RGB")`: alpha is dropped,
// and no colour profile or gamma is applied. Of 16-bit grey the high byte is
// kept, where Pillow clips.
//
// A file that is cut off, corrupt, too large or of another format is kDataLoss.
// What the codec only warns of is no error, as in Pillow.

#ifndef HEADRACE_DATASETS_CODECS_IMAGE_IMAGE_H_
#define HEADRACE_DATASETS_CODECS_IMAGE_IMAGE_H_

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "headrace/core/params.h"
#include "headrace/core/tensor.h"
#include "headrace/datasets/codecs/deferred_image.h"

namespace headrace {

enum class Color {
  // As Pillow's `convert` to RGB, L and RGBA, in uint8.
  kRgb,
  kGray,
  kRgba,
  // The file's own bands and dtype. A palette gives its indices.
  kUnchanged
};

// The channels of an image that is converted to `color`, which is by default
// RGB.
constexpr int ChannelsOf(std::optional<Color> color) {
  return color == Color::kGray ? 1 : color == Color::kRgba ? 4 : 3;
}

constexpr auto EnumNames(Color) {
  return std::to_array<EnumName<Color>>({{Color::kRgb, "rgb"},
                                         {Color::kGray, "gray"},
                                         {Color::kRgba, "rgba"},
                                         {Color::kUnchanged, "unchanged"}});
}

// What is read of a TIFF that has several pages of full size.
enum class Pages { kFirst, kChannels };

constexpr auto EnumNames(Pages) {
  return std::to_array<EnumName<Pages>>(
      {{Pages::kFirst, "first"}, {Pages::kChannels, "channels"}});
}

struct ImageOptions {
  std::optional<bool> exif_orientation;
  int64_t max_pixels = 178'956'970;  // Where Pillow refuses too.
  std::optional<int64_t> draft;
  std::optional<Color> color;
  std::optional<Pages> pages;

  void Declare(ParamList& list) {
    list.Optional(
        "exif_orientation", exif_orientation,
        "Turn each image upright, as its EXIF or XMP orientation says. None "
        "does so only where the source's own library would.");
    list.Optional("max_pixels", max_pixels,
                  "An image that claims more pixels is refused, before any "
                  "memory is taken for it.")
        .Between(1, 1e12);
    list.Optional("draft", draft,
                  "Faster and inexact: decode a JPEG at 1/2, 1/4 or 1/8 of its "
                  "size if both sides keep at least this many pixels, as "
                  "Pillow's draft() does.")
        .AtLeast(1);
    list.Optional(
            "color", color,
            "The bands of an image. unchanged keeps the file's own, and "
            "its depth. None means rgb, but refuses a dataset whose first "
            "image is grey of over 8 bits.")
        .KeywordOnly();
    list.Optional("pages", pages,
                  "With color='unchanged', what is read of a TIFF that has "
                  "several pages of full size. None makes it an error.")
        .KeywordOnly();
  }
};

// [H,W,C].
absl::StatusOr<Tensor> DecodeImage(std::string_view file,
                                   const ImageOptions& options = {});

// An image whose header has been read.
struct EncodedImage {
  SampleSpec spec;
  // Decodes any region to the same bytes as a whole decode has there. Whether
  // it fails does not depend on the region.
  std::unique_ptr<DeferredImage> pixels;

  // What the file stores, whatever the options make of it. Grey may have alpha.
  bool is_gray_or_palette = false;
  DType stored_dtype = DType::kUInt8;
};

// `file` must outlive the result. Errors, now and later, start with `name`
// unless that is empty.
absl::StatusOr<EncodedImage> OpenImage(std::string_view file,
                                       const ImageOptions& options = {},
                                       std::string name = "");

namespace internal {

class EntryPointStore;

// For file `index` of a dataset. `store` must outlive the result, and may be
// null.
absl::StatusOr<EncodedImage> OpenImage(std::string_view file,
                                       const ImageOptions& options,
                                       std::string name, EntryPointStore* store,
                                       int64_t index);

// The first of the endings that HasImageExtension() knows. Saved states may be
// of a listing that took only these.
inline constexpr std::string_view kCommonImageExtensions[] = {
    ".jpg", ".jpeg", ".png", ".webp", ".bmp", ".ppm",
    ".pgm", ".pbm",  ".pnm", ".tif",  ".tiff"};
bool HasCommonImageExtension(std::string_view file_name);

}  // namespace internal

// Whether `file_name` has an image's extension, in any letter case. The list is
// fixed, so that no listing depends on which decoders are registered.
bool HasImageExtension(std::string_view file_name);

}  // namespace headrace

#endif  // HEADRACE_DATASETS_CODECS_IMAGE_IMAGE_H_
