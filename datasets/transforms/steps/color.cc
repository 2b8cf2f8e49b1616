#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"
#include "headrace/datasets/transforms/steps/random_box.h"
#include "headrace/kernels/color/color.h"

namespace headrace::steps {
namespace {

ColorPlanes PlanesOf(const Canvas& canvas, const SampleView& pixels) {
  return {reinterpret_cast<const uint8_t*>(pixels.data), canvas.channels(),
          canvas.height() * canvas.width()};
}

// torchvision weighs the colours of a tensor in float32, and rounds down. Its
// v2 fuses each multiplication with its addition, and the classic class does
// not.
enum class Luma { kPillow, kClassic, kV2 };

constexpr auto EnumNames(Luma) {
  return std::to_array<EnumName<Luma>>({{Luma::kPillow, "pillow"},
                                        {Luma::kClassic, "classic"},
                                        {Luma::kV2, "v2"}});
}

// A double holds each product and sum exactly, so as `Product` it fuses them.
template <class Product>
void ToTensorGrayscale(const uint8_t* rgb, int64_t pixels, uint8_t* out) {
  const auto add = [](float sum, float weight, uint8_t value) {
    return static_cast<float>(sum + Product{weight} * value);
  };
  for (int64_t i = 0; i < pixels; ++i) {
    out[i] = static_cast<uint8_t>(
        add(add(add(0, 0.2989F, rgb[i]), 0.587F, rgb[pixels + i]), 0.114F,
            rgb[2 * pixels + i]));
  }
}

struct Grayscale {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "grayscale";
  static constexpr AsciiText kSummary = "Keeps the luma of a uint8 image.";

  int64_t num_output_channels = 1;
  std::optional<Luma> luma;

  void Declare(ParamList& list) {
    list.Optional("num_output_channels", num_output_channels,
                  "1, or 3 equal ones.");
    list.Optional("luma", luma,
                  "Whose bits it has: Pillow's, or those of torchvision's "
                  "classic or v2 class on a tensor. None means pillow.")
        .OmittedIfNone();
  }

  absl::Status Check() const {
    if (num_output_channels == 1 || num_output_channels == 3)
      return absl::OkStatus();
    return InvalidArgument("num_output_channels must be 1 or 3, not ",
                           num_output_channels);
  }

  absl::Status Apply(Canvas& canvas) const {
    // The classic class leaves a tensor of one channel as it is.
    if (luma == Luma::kClassic && canvas.channels() == 1)
      return absl::OkStatus();
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    const auto write = [*this](const ColorPlanes& image, uint8_t* out) {
      if (image.channels == 3 && luma == Luma::kClassic) {
        ToTensorGrayscale<float>(image.data, image.pixels, out);
      } else if (image.channels == 3 && luma == Luma::kV2) {
        ToTensorGrayscale<double>(image.data, image.pixels, out);
      } else {
        ToGrayscale(image, out);
      }
      for (int64_t c = 1; c < num_output_channels; ++c)
        std::copy_n(out, image.pixels, out + c * image.pixels);
    };
    if (num_output_channels == canvas.channels())
      return canvas.Recolor({write});
    return canvas.Rewrite(SampleSpec::Image(DType::kUInt8, num_output_channels,
                                            canvas.height(), canvas.width()),
                          [&](const SampleView& in, std::byte* out) {
                            write(PlanesOf(canvas, in),
                                  reinterpret_cast<uint8_t*>(out));
                            return absl::OkStatus();
                          });
  }
};

struct RandomGrayscale {
  static constexpr AsciiText kName = "random_grayscale";
  static constexpr AsciiText kSummary =
      "Sets every channel to the luma, by chance.";

  double p = 0.1;

  void Declare(ParamList& list) {
    list.Optional("p", p, "The chance of grey.").Between(0, 1);
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return random.Chance(p) ? canvas.Apply(Grayscale{canvas.channels()})
                            : RequireColours(canvas);
  }
};

template <void (*kAdjust)(const ColorPlanes&, double, uint8_t*)>
struct Adjustment {
  static constexpr bool kMovesPixels = false;

  double factor = 0;

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    return canvas.Recolor(
        {[by = factor](const ColorPlanes& image, uint8_t* out) {
          kAdjust(image, by, out);
        }});
  }
};

// Scales about black, or about the mean luma.
template <bool kAboutMean>
struct Scaling {
  static constexpr bool kMovesPixels = false;

  double factor = 0;

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    uint8_t base = 0;
    if (kAboutMean && canvas.has_pixels() && canvas.spec().size() > 0) {
      ABSL_ASSIGN_OR_RETURN(const SampleView pixels, canvas.ContiguousPixels());
      base = MeanLuma(PlanesOf(canvas, pixels));
    }
    return canvas.Recolor(
        {[base, by = factor](const ColorPlanes& image, uint8_t* out) {
           ScaleAbout(base, image, by, out);
         },
         /*is_lookup=*/true});
  }
};

struct Brightness : Scaling<false> {
  static constexpr AsciiText kName = "adjust_brightness";
  static constexpr AsciiText kSummary = "Scales the values of a uint8 image.";

  void Declare(ParamList& list) {
    list.Required("brightness_factor", factor,
                  "0 gives black, and 1 no change.")
        .AtLeast(0);
  }
};

struct Contrast : Scaling<true> {
  static constexpr AsciiText kName = "adjust_contrast";
  static constexpr AsciiText kSummary =
      "Scales a uint8 image about its mean luma.";

  void Declare(ParamList& list) {
    list.Required("contrast_factor", factor,
                  "0 gives plain grey, and 1 no change.")
        .AtLeast(0);
  }
};

struct Saturation : Adjustment<AdjustSaturation> {
  static constexpr AsciiText kName = "adjust_saturation";
  static constexpr AsciiText kSummary =
      "Scales each uint8 pixel about its luma.";

  void Declare(ParamList& list) {
    list.Required("saturation_factor", factor,
                  "0 gives shades of grey, and 1 no change.")
        .AtLeast(0);
  }
};

struct Hue : Adjustment<AdjustHue> {
  static constexpr AsciiText kName = "adjust_hue";
  static constexpr AsciiText kSummary = "Turns the hue of a uint8 image.";

  void Declare(ParamList& list) {
    list.Required("hue_factor", factor, "A share of the colour circle.")
        .Between(-0.5, 0.5);
  }
};

struct ColorJitter {
  static constexpr AsciiText kName = "color_jitter";
  static constexpr AsciiText kSummary =
      "Adjusts brightness, contrast, saturation and hue by random factors, in "
      "random order.";

  SmallList<double> brightness = {0}, contrast = {0}, saturation = {0},
                    hue = {0};

  void Declare(ParamList& list) {
    constexpr AsciiText kHelp =
        "The range of the factor. One number x means [max(0, 1 - x), 1 + x].";
    list.Optional("brightness", brightness, kHelp).Between(0, 1e6);
    list.Optional("contrast", contrast, kHelp).Between(0, 1e6);
    list.Optional("saturation", saturation, kHelp).Between(0, 1e6);
    list.Optional("hue", hue,
                  "The range of the turn. One number x means [-x, x].")
        .Between(-0.5, 0.5);
  }

  absl::Status Check() const {
    for (const auto& [name, range] : {std::pair{"brightness", &brightness},
                                      {"contrast", &contrast},
                                      {"saturation", &saturation},
                                      {"hue", &hue}}) {
      if (range->size() != 1 || range->front() < 0)
        ABSL_RETURN_IF_ERROR(CheckRange(name, *range));
    }
    return absl::OkStatus();
  }

  // Applies `Plain` with a factor drawn from `range`, or skips it if the range
  // holds only the neutral factor.
  template <class Plain>
  static absl::Status Jitter(const SmallList<double>& range, double neutral,
                             Canvas& canvas, RandomStream& random) {
    const bool spread = range.size() == 1;
    const double lowest =
        spread ? std::max(neutral - range[0], neutral == 0 ? -0.5 : 0)
               : range[0];
    const double highest = spread ? neutral + range[0] : range[1];
    if (lowest == neutral && highest == neutral) return absl::OkStatus();
    return canvas.Apply(Plain{{random.Uniform(lowest, highest)}});
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    std::array order = {0, 1, 2, 3};
    for (size_t i = order.size(); i > 1; --i)
      std::swap(order[i - 1], order[random.Below(i)]);
    for (const int which : order) {
      if (which == 0)
        ABSL_RETURN_IF_ERROR(Jitter<Brightness>(brightness, 1, canvas, random));
      if (which == 1)
        ABSL_RETURN_IF_ERROR(Jitter<Contrast>(contrast, 1, canvas, random));
      if (which == 2)
        ABSL_RETURN_IF_ERROR(Jitter<Saturation>(saturation, 1, canvas, random));
      if (which == 3) ABSL_RETURN_IF_ERROR(Jitter<Hue>(hue, 0, canvas, random));
    }
    return absl::OkStatus();
  }
};

}  // namespace

absl::Status RequireColours(const Canvas& canvas) {
  ABSL_RETURN_IF_ERROR(canvas.RequireImage());
  const SampleSpec& spec = canvas.spec();
  if (spec.dtype == DType::kUInt8 &&
      (canvas.channels() == 1 || canvas.channels() == 3))
    return absl::OkStatus();
  return InvalidArgument(
      "needs a uint8 image of 1 or 3 channels, not ",
      Describe(spec.dtype, spec.shape()),
      IsFloat(spec.dtype) ? "; put it before to_tensor" : "");
}

absl::Status plain::Brightness(Canvas& canvas, double factor) {
  return canvas.Apply(steps::Brightness{{factor}});
}

absl::Status plain::Contrast(Canvas& canvas, double factor) {
  return canvas.Apply(steps::Contrast{{factor}});
}

absl::Status plain::Saturation(Canvas& canvas, double factor) {
  return canvas.Apply(steps::Saturation{{factor}});
}

std::vector<StepType> ColorSteps() {
  return {MakeStepType<Grayscale>(),  MakeStepType<RandomGrayscale>(),
          MakeStepType<Brightness>(), MakeStepType<Contrast>(),
          MakeStepType<Saturation>(), MakeStepType<Hue>(),
          MakeStepType<ColorJitter>()};
}

}  // namespace headrace::steps
