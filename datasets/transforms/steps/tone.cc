// Steps that map each value of a uint8 image to another.

#include <cmath>
#include <cstdint>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"
#include "headrace/kernels/color/tone.h"

namespace headrace::steps {
namespace {

// `map(in, count, out)` is called for each channel.
template <class Map>
absl::Status MapChannels(Canvas& canvas, const Map& map) {
  ABSL_RETURN_IF_ERROR(RequireColours(canvas));
  const int64_t pixels = canvas.height() * canvas.width();
  return canvas.Rewrite(
      canvas.spec(), [&](const SampleView& in, std::byte* out) {
        for (int64_t at = 0; at < in.spec.size(); at += pixels) {
          map(reinterpret_cast<const uint8_t*>(in.data) + at, pixels,
              reinterpret_cast<uint8_t*>(out) + at);
        }
        return absl::OkStatus();
      });
}

// `map(in, count, out)` treats all values alike, and each alone.
template <class Map>
absl::Status MapValues(Canvas& canvas, const Map& map) {
  ABSL_RETURN_IF_ERROR(RequireColours(canvas));
  return canvas.Recolor({[map](const ColorPlanes& image, uint8_t* out) {
                           map(image.data, image.channels * image.pixels, out);
                         },
                         /*is_lookup=*/true});
}

absl::Status ByThreshold(Canvas& canvas, const ThresholdMap& map) {
  return MapValues(canvas,
                   [map](const uint8_t* in, int64_t count, uint8_t* out) {
                     MapByThreshold(map, in, count, out);
                   });
}

struct Invert {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "invert";
  static constexpr AsciiText kSummary = "Gives 255 - x, for a uint8 image.";

  absl::Status Apply(Canvas& canvas) const {
    return ByThreshold(canvas, {.threshold = 0, .inverts = true});
  }
};

struct Solarize {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "solarize";
  static constexpr AsciiText kSummary =
      "Inverts the bright values of a uint8 image.";

  double threshold = 0;

  void Declare(ParamList& list) {
    list.Required("threshold", threshold, "The least value that is inverted.")
        .Between(0, 256);
  }

  absl::Status Apply(Canvas& canvas) const {
    return ByThreshold(
        canvas,
        {.threshold = static_cast<int>(std::ceil(threshold)), .inverts = true});
  }
};

struct SolarizeAdd {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "solarize_add";
  static constexpr AsciiText kSummary =
      "Brightens the dark values of a uint8 image, as timm does.";

  int64_t add = 0;
  int threshold = 128;

  void Declare(ParamList& list) {
    list.Required("add", add, "What each gains, up to 255.").Between(0, 255);
    list.Optional("threshold", threshold, "The least value that stays.")
        .Between(0, 256);
  }

  absl::Status Apply(Canvas& canvas) const {
    return ByThreshold(
        canvas, {.threshold = threshold, .add = static_cast<uint8_t>(add)});
  }
};

struct Posterize {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "posterize";
  static constexpr AsciiText kSummary = "Keeps the high bits of a uint8 image.";

  int64_t bits = 8;

  void Declare(ParamList& list) {
    list.Required("bits", bits, "The bits that each value keeps.")
        .Between(0, 8);
  }

  absl::Status Apply(Canvas& canvas) const {
    return ByThreshold(canvas, {.keep = static_cast<uint8_t>(0xff00 >> bits)});
  }
};

struct Autocontrast {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "autocontrast";
  static constexpr AsciiText kSummary =
      "Stretches each channel of a uint8 image from 0 to 255.";

  absl::Status Apply(Canvas& canvas) const {
    return MapChannels(canvas, StretchContrast);
  }
};

struct Equalize {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "equalize";
  static constexpr AsciiText kSummary =
      "Flattens the histogram of each channel of a uint8 image.";

  absl::Status Apply(Canvas& canvas) const {
    return MapChannels(canvas, EqualizeHistogram);
  }
};

struct Gamma {
  static constexpr bool kMovesPixels = false;
  static constexpr AsciiText kName = "adjust_gamma";
  static constexpr AsciiText kSummary =
      "Gives 255 * gain * (x / 255)^gamma, for a uint8 image.";

  double gamma = 1;
  double gain = 1;

  void Declare(ParamList& list) {
    list.Required("gamma", gamma, "Above 1 it darkens the shadows.").AtLeast(0);
    list.Optional("gain", gain, "The factor.").Between(0, 1e6);
  }

  absl::Status Apply(Canvas& canvas) const {
    const ByteTable table = GammaTable(gamma, gain);
    return MapValues(canvas,
                     [table](const uint8_t* in, int64_t count, uint8_t* out) {
                       MapBytes(table, in, count, out);
                     });
  }
};

struct RandomInvert : ByChance<Invert> {
  static constexpr AsciiText kName = "random_invert";
  static constexpr AsciiText kSummary = "Applies invert, by chance.";
};

struct RandomSolarize : ByChance<Solarize> {
  static constexpr AsciiText kName = "random_solarize";
  static constexpr AsciiText kSummary = "Applies solarize, by chance.";
};

struct RandomPosterize : ByChance<Posterize> {
  static constexpr AsciiText kName = "random_posterize";
  static constexpr AsciiText kSummary = "Applies posterize, by chance.";
};

struct RandomAutocontrast : ByChance<Autocontrast> {
  static constexpr AsciiText kName = "random_autocontrast";
  static constexpr AsciiText kSummary = "Applies autocontrast, by chance.";
};

struct RandomEqualize : ByChance<Equalize> {
  static constexpr AsciiText kName = "random_equalize";
  static constexpr AsciiText kSummary = "Applies equalize, by chance.";
};

}  // namespace

absl::Status plain::Autocontrast(Canvas& canvas) {
  return canvas.Apply(steps::Autocontrast{});
}
absl::Status plain::Equalize(Canvas& canvas) {
  return canvas.Apply(steps::Equalize{});
}
absl::Status plain::Invert(Canvas& canvas) {
  return canvas.Apply(steps::Invert{});
}
absl::Status plain::Posterize(Canvas& canvas, int64_t bits) {
  return canvas.Apply(steps::Posterize{bits});
}
absl::Status plain::Solarize(Canvas& canvas, double threshold) {
  return canvas.Apply(steps::Solarize{threshold});
}
absl::Status plain::SolarizeAdd(Canvas& canvas, int64_t add) {
  return canvas.Apply(steps::SolarizeAdd{add});
}

std::vector<StepType> ToneSteps() {
  return {MakeStepType<Invert>(),
          MakeStepType<Solarize>(),
          MakeStepType<SolarizeAdd>(),
          MakeStepType<Posterize>(),
          MakeStepType<Autocontrast>(),
          MakeStepType<Equalize>(),
          MakeStepType<Gamma>(),
          MakeStepType<RandomInvert>(),
          MakeStepType<RandomSolarize>(),
          MakeStepType<RandomPosterize>(),
          MakeStepType<RandomAutocontrast>(),
          MakeStepType<RandomEqualize>()};
}

}  // namespace headrace::steps
