// The steps that make an upright RGB image of whatever a model is given.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "headrace/datasets/transforms/steps/families.h"

namespace headrace {

constexpr auto EnumNames(ExifReader) {
  return std::to_array<EnumName<ExifReader>>(
      {{ExifReader::kPillow, "pillow"},
       {ExifReader::kTorchvision, "torchvision"}});
}

namespace steps {
namespace {

struct ExifTranspose {
  static constexpr AsciiText kName = "exif_transpose";
  static constexpr AsciiText kSummary =
      "Turns an image that comes from a file upright, unless its decoder has "
      "done so. Arrays, PIL images, and samples with masks, boxes or keypoints "
      "pass unchanged.";

  ExifReader reader = ExifReader::kPillow;

  void Declare(ParamList& list) {
    list.Optional("reader", reader,
                  "pillow obeys the EXIF or XMP of any format, and torchvision "
                  "only the EXIF of a JPEG or PNG.");
  }

  absl::Status Apply(Canvas& canvas) const {
    const int code = canvas.PendingOrientation(reader);
    if (code == 3 || code == 4 || code == 6 || code == 7)
      ABSL_RETURN_IF_ERROR(canvas.FlipVertically());
    if (code == 2 || code == 3 || code == 7 || code == 8)
      ABSL_RETURN_IF_ERROR(canvas.FlipHorizontally());
    return code < 5 ? absl::OkStatus() : canvas.Transpose();
  }
};

// A value over white, to the nearest level, as Pillow and NumPy give it.
uint8_t OverWhite(int value, int alpha) {
  return static_cast<uint8_t>((value * alpha + 255 * (255 - alpha) + 127) /
                              255);
}

// The same through torchvision's casts to float32 and back, which round down.
uint8_t OverWhiteInFloats(int value, int alpha) {
  constexpr auto kToUnit = static_cast<float>(1.0 / 255),
                 kToByte = static_cast<float>(255.999);
  const float opacity = static_cast<float>(alpha) * kToUnit;
  return static_cast<uint8_t>(
      (static_cast<float>(value) * kToUnit * opacity + (1 - opacity)) *
      kToByte);
}

struct ToRgb {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "to_rgb";
  static constexpr AsciiText kSummary =
      "Repeats grey, and drops alpha. Files are decoded so already. As the "
      "first step it converts a PIL image of any mode.";

  std::optional<bool> over_white;
  std::optional<Arithmetic> arithmetic;

  void Declare(ParamList& list) {
    list.Optional("over_white", over_white,
                  "Lay a uint8 image with alpha over white, as transformers "
                  "does. None means False.")
        .OmittedIfNone();
    list.Optional("arithmetic", arithmetic,
                  "With torch, over_white rounds an array as transformers' "
                  "default backend does. Otherwise it rounds as Pillow does.")
        .OmittedIfNone();
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (over_white == true &&
        (canvas.channels() == 2 || canvas.channels() == 4)) {
      ABSL_RETURN_IF_ERROR(arithmetic == Arithmetic::kTorch
                               ? Composite<OverWhiteInFloats>(canvas)
                               : Composite<OverWhite>(canvas));
    }
    return canvas.ToRgb();
  }

  template <uint8_t (*kOverWhite)(int, int)>
  static absl::Status Composite(Canvas& canvas) {
    if (canvas.spec().dtype != DType::kUInt8)
      return InvalidArgument("over_white needs a uint8 image, not ",
                             NameOf(canvas.spec().dtype));
    const int64_t colours = canvas.channels() - 1,
                  pixels = canvas.height() * canvas.width();
    return canvas.Rewrite(SampleSpec::Image(DType::kUInt8, colours,
                                            canvas.height(), canvas.width()),
                          [=](const SampleView& image, std::byte* result) {
                            const auto* in =
                                reinterpret_cast<const uint8_t*>(image.data);
                            const uint8_t* const alpha = in + colours * pixels;
                            auto* out = reinterpret_cast<uint8_t*>(result);
                            for (; in != alpha; in += pixels, out += pixels) {
                              for (int64_t i = 0; i < pixels; ++i)
                                out[i] = kOverWhite(in[i], alpha[i]);
                            }
                            return absl::OkStatus();
                          });
  }
};

struct GrayscaleToRgb {
  static constexpr AsciiText kName = "grayscale_to_rgb";
  static constexpr AsciiText kSummary =
      "Repeats a single channel, and passes three. Any other number is an "
      "error.";

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (canvas.channels() == 1 || canvas.channels() == 3) return canvas.ToRgb();
    return InvalidArgument(
        "needs 1 or 3 channels, not ", canvas.channels(),
        ". Pass a PIL image's convert('RGB'), or begin the steps with "
        "to_rgb(over_white=True)");
  }
};

struct RgbToBgr {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "rgb_to_bgr";
  static constexpr AsciiText kSummary =
      "Swaps red and blue. A fourth channel stays the last.";

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (canvas.channels() == 4) {
      ABSL_ASSIGN_OR_RETURN(std::byte* const red, canvas.Edit());
      const int64_t plane = canvas.spec().byte_size() / 4;
      if (red != nullptr) std::swap_ranges(red, red + plane, red + 2 * plane);
      return absl::OkStatus();
    }
    if (canvas.channels() != 3)
      return InvalidArgument("needs 3 or 4 channels, not ", canvas.channels());
    ABSL_ASSIGN_OR_RETURN(SampleView view, canvas.Pixels());
    if (view.data != nullptr) view.data += 2 * view.strides[0];
    view.strides[0] = -view.strides[0];
    return canvas.Replace(view);
  }
};

}  // namespace

std::vector<StepType> InputSteps() {
  return {MakeStepType<ExifTranspose>(), MakeStepType<ToRgb>(),
          MakeStepType<GrayscaleToRgb>(), MakeStepType<RgbToBgr>()};
}

}  // namespace steps
}  // namespace headrace
