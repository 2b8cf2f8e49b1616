// timm's RandAugment. Unlike torchvision's, it applies each operation only by
// chance, may jitter the strength, and has other operations and scales.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"
#include "headrace/datasets/transforms/steps/random_box.h"

namespace headrace {
namespace {

enum class TimmOperation {
  kAutocontrast,
  kEqualize,
  kInvert,
  kRotate,
  kPosterize,
  kSolarize,
  kSolarizeAdd,
  kColor,
  kContrast,
  kBrightness,
  kSharpness,
  kShearX,
  kShearY,
  kTranslateX,
  kTranslateY,
  kDesaturate,
  kBlur,
};

constexpr int kTimmOperations = 17;

// A set of operations, by their weights in the order above.
struct TimmSet {
  std::string_view name;
  bool replaces;  // Whether one can be drawn twice.
  std::array<double, kTimmOperations> weights;
};

constexpr TimmSet kTimmSets[] = {
    {"", true, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0}},
    {"3a", true, {0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1}},
    {"3aw", false, {1, 1, 1, 3, 1, 6, 0, 1, 1, 1, 1, 2, 2, 0, 0, 6, 6}},
    {"weights",
     false,
     {5, 1, 1, 60, 1, 1, 1, 5, 1, 1, 5, 40, 40, 20, 20, 0, 0}},
};

// Such as "rand-m9-mstd0.5-inc1".
struct TimmConfig {
  absl::Status Read(std::string_view part);

  std::string text;
  double magnitude = 10, deviation = 0, most = 10, chance = 0.5, layers = 2;
  bool increasing = false;
  const TimmSet* set = kTimmSets;
};

absl::Status TimmConfig::Read(std::string_view part) {
  if (part.starts_with('t')) {
    set = std::ranges::find(kTimmSets, part.substr(1), &TimmSet::name);
    return set != std::end(kTimmSets)
               ? absl::OkStatus()
               : InvalidArgument("expected t3a, t3aw or tweights");
  }
  const std::string_view key = part.substr(0, part.find_first_of("0123456789"));
  double value = 0;
  if (!absl::SimpleAtod(part.substr(key.size()), &value) || !(value <= 1e6))
    return InvalidArgument("expected a name and a number");
  if (key == "inc") {
    increasing = value != 0;
  } else if (key == "m") {
    magnitude = value;
  } else if (key == "mstd") {
    deviation = value;
  } else if (key == "mmax") {
    most = value == 0 ? 10 : value;
  } else if (key == "p") {
    chance = value;
  } else if (key == "n" && value == std::trunc(value) && value <= 1000) {
    layers = value;
  } else {
    return InvalidArgument(
        "expected m, mstd, mmax, inc, p, t, or n up to 1000");
  }
  return absl::OkStatus();
}

}  // namespace

template <>
struct ParamTraits<TimmConfig> {
  static std::string TypeName() { return "str"; }
  static absl::StatusOr<TimmConfig> FromValue(const Value& value) {
    TimmConfig config;
    ABSL_ASSIGN_OR_RETURN(config.text,
                          ParamTraits<std::string>::FromValue(value));
    const std::vector<std::string_view> parts =
        absl::StrSplit(config.text, '-');
    if (parts[0] != "rand")
      return InvalidArgument(Quoted(config.text),
                             " does not start with 'rand'");
    for (size_t i = 1; i < parts.size(); ++i)
      ABSL_RETURN_IF_ERROR(
          WithContext(config.Read(parts[i]), Quoted(parts[i])));
    // Every named set of timm's has the increasing operations.
    config.increasing |= config.set != kTimmSets;
    const auto operations = std::ranges::count_if(
        config.set->weights, [](double weight) { return weight > 0; });
    if (!config.set->replaces &&
        config.layers > static_cast<double>(operations))
      return InvalidArgument("n is above the set's ", operations,
                             " operations");
    return config;
  }
  static Value ToValue(const TimmConfig& field) { return field.text; }
};

namespace steps {
namespace {

struct TimmRandAugment {
  static constexpr AsciiText kName = "timm_rand_augment";
  static constexpr AsciiText kSummary =
      "timm's RandAugment, from its own line of settings.";

  TimmConfig config;
  std::optional<Interpolation> interpolation;
  SmallList<double> fill = {128};
  double translate_pct = 0.45;

  void Declare(ParamList& list) {
    list.Required("config", config,
                  "As timm's --aa takes it: 'rand-m9-mstd0.5-inc1'.");
    list.Optional(
        "interpolation", interpolation,
        "The warps' filter. None draws bilinear or bicubic for each.");
    list.Optional("fill", fill,
                  "The value outside the image, or one per channel. timm's "
                  "create_transform gives "
                  "255 times the mean.");
    list.Optional("translate_pct", translate_pct,
                  "The move at magnitude 10, as a share of the side.")
        .Between(0, 1);
  }

  absl::Status Check() const {
    return Sampling{interpolation.value_or(Interpolation::kBilinear)}.Check();
  }

  // timm's magnitude, over 10.
  double DrawLevel(RandomStream& random) const {
    constexpr double kMeansUniform = 100;
    double magnitude = config.magnitude;
    if (config.deviation > kMeansUniform) {
      magnitude = random.Uniform(0, magnitude);
    } else if (config.deviation > 0) {
      magnitude += config.deviation * random.Normal();
    }
    return std::clamp(magnitude, 0.0, config.most) / 10;
  }

  absl::Status Perform(TimmOperation operation, Canvas& canvas,
                       RandomStream& random) const {
    const double level = DrawLevel(random),
                 signed_level = random.Chance(0.5) ? -level : level;
    const Sampling sampling = {
        interpolation.value_or(random.Chance(0.5) ? Interpolation::kBilinear
                                                  : Interpolation::kBicubic),
        fill};
    const double factor = config.increasing
                              ? std::max(0.1, 1 + signed_level * 0.9)
                              : level * 1.8 + 0.1;
    // Of `full`, rounded down, and counted from there if the strength
    // increases.
    const auto part = [&](int64_t full, int64_t limit) {
      const int64_t amount = std::min(
          static_cast<int64_t>(level * static_cast<double>(full)), limit);
      return config.increasing ? std::max<int64_t>(full - amount, 0) : amount;
    };
    const double shear = signed_level * 0.3,
                 move = signed_level * translate_pct;
    const double across = move * static_cast<double>(canvas.width()),
                 down = move * static_cast<double>(canvas.height());
    using enum TimmOperation;
    switch (operation) {
      case kAutocontrast:
        return plain::Autocontrast(canvas);
      case kEqualize:
        return plain::Equalize(canvas);
      case kInvert:
        return plain::Invert(canvas);
      case kRotate:
        return plain::Rotate(canvas, signed_level * 30, sampling);
      case kPosterize:
        return plain::Posterize(canvas, part(4, 8));
      case kSolarize:
        return plain::Solarize(canvas, static_cast<double>(part(256, 256)));
      case kSolarizeAdd:
        return plain::SolarizeAdd(
            canvas, std::min<int64_t>(static_cast<int64_t>(level * 110), 128));
      case kColor:
        return plain::Saturation(canvas, factor);
      case kContrast:
        return plain::Contrast(canvas, factor);
      case kBrightness:
        return plain::Brightness(canvas, factor);
      case kSharpness:
        return plain::Sharpness(canvas, factor);
      case kShearX:
        return plain::Warp(canvas, {1, shear, 0, 0, 1, 0}, sampling);
      case kShearY:
        return plain::Warp(canvas, {1, 0, 0, shear, 1, 0}, sampling);
      case kTranslateX:
        return plain::Warp(canvas, {1, 0, across, 0, 1, 0}, sampling);
      case kTranslateY:
        return plain::Warp(canvas, {1, 0, 0, 0, 1, down}, sampling);
      case kDesaturate:
        return plain::Saturation(canvas, 1 - std::min(0.5 + 0.5 * level, 1.0));
      case kBlur:
        return plain::PillowBlur(canvas, std::min(0.1 + 1.9 * level, 2.0));
    }
    return absl::OkStatus();
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    auto weights = config.set->weights;
    for (int layer = 0; layer < config.layers; ++layer) {
      const size_t chosen = DrawWeighted(weights, random);
      if (!config.set->replaces) weights[chosen] = 0;
      if (random.Chance(config.chance))
        ABSL_RETURN_IF_ERROR(
            Perform(static_cast<TimmOperation>(chosen), canvas, random));
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::vector<StepType> TimmPolicySteps() {
  return {MakeStepType<TimmRandAugment>()};
}

}  // namespace steps
}  // namespace headrace
