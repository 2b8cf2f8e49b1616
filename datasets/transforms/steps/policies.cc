// torchvision's policies, each a way to choose among the same operations.

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/plain.h"

namespace headrace::steps {
namespace {

// The last is only AutoAugment's.
enum class Operation {
  kIdentity,
  kShearX,
  kShearY,
  kTranslateX,
  kTranslateY,
  kRotate,
  kBrightness,
  kColor,
  kContrast,
  kSharpness,
  kPosterize,
  kSolarize,
  kAutocontrast,
  kEqualize,
  kInvert,
};

// What each operation does at the last bin.
struct Strengths {
  static Strengths Usual(const Canvas& canvas) {
    constexpr double kShare = 150.0 / 331;
    return {0.3,
            kShare * static_cast<double>(canvas.width()),
            kShare * static_cast<double>(canvas.height()),
            30,
            0.9,
            4};
  }

  double shear, across, down, degrees, factor, bits_lost;
};

struct Bin {
  // As torch.linspace gives it with AVX2: in float32, fused, and from the
  // nearer end.
  double Between(double first, double last) const {
    const auto start = static_cast<float>(first),
               end = static_cast<float>(last);
    const float step = (end - start) / static_cast<float>(count - 1);
    return index < count / 2
               ? std::fma(step, static_cast<float>(index), start)
               : std::fma(step, static_cast<float>(index + 1 - count), end);
  }

  int64_t index, count;
};

absl::Status Perform(Operation operation, Bin bin, const Strengths& most,
                     const Sampling& sampling, Canvas& canvas,
                     RandomStream& random) {
  const double sign = random.Chance(0.5) ? -1 : 1;
  const auto signed_up_to = [&](double last) {
    return sign * bin.Between(0, last);
  };
  using enum Operation;
  switch (operation) {
    case kIdentity:
      break;
    case kShearX:
      return plain::Shear(canvas, {signed_up_to(most.shear), 0}, sampling);
    case kShearY:
      return plain::Shear(canvas, {0, signed_up_to(most.shear)}, sampling);
    case kTranslateX:
      return plain::Translate(
          canvas, {std::trunc(signed_up_to(most.across)), 0}, sampling);
    case kTranslateY:
      return plain::Translate(canvas, {0, std::trunc(signed_up_to(most.down))},
                              sampling);
    case kRotate:
      return plain::Rotate(canvas, signed_up_to(most.degrees), sampling);
    case kBrightness:
      return plain::Brightness(canvas, 1 + signed_up_to(most.factor));
    case kColor:
      return plain::Saturation(canvas, 1 + signed_up_to(most.factor));
    case kContrast:
      return plain::Contrast(canvas, 1 + signed_up_to(most.factor));
    case kSharpness:
      return plain::Sharpness(canvas, 1 + signed_up_to(most.factor));
    case kPosterize: {
      const auto bins_a_bit = static_cast<float>(
          static_cast<double>(bin.count - 1) / most.bits_lost);
      return plain::Posterize(
          canvas, 8 - std::lrint(static_cast<float>(bin.index) / bins_a_bit));
    }
    case kSolarize:
      return plain::Solarize(canvas, bin.Between(255, 0));
    case kAutocontrast:
      return plain::Autocontrast(canvas);
    case kEqualize:
      return plain::Equalize(canvas);
    case kInvert:
      return plain::Invert(canvas);
  }
  return absl::OkStatus();
}

Operation DrawOperation(RandomStream& random) {
  return static_cast<Operation>(
      random.Below(static_cast<uint64_t>(Operation::kInvert)));
}

void DeclareBins(ParamList& list, int64_t& bins) {
  list.Optional("num_magnitude_bins", bins,
                "The steps from no change to the most.")
      .Between(2, 1e6);
}

struct RandAugment {
  static constexpr AsciiText kName = "rand_augment";
  static constexpr AsciiText kSummary =
      "RandAugment: a few random operations of one strength.";

  int64_t num_ops = 2;
  Bin magnitude = {9, 31};
  Sampling sampling;

  void Declare(ParamList& list) {
    list.Optional("num_ops", num_ops, "The operations to apply.")
        .Between(0, 1000);
    list.Optional("magnitude", magnitude.index, "Their bin.").AtLeast(0);
    DeclareBins(list, magnitude.count);
    sampling.Declare(list);
  }

  absl::Status Check() const {
    if (magnitude.index < magnitude.count) return sampling.Check();
    return InvalidArgument("magnitude must be below num_magnitude_bins");
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    for (int64_t i = 0; i < num_ops; ++i) {
      ABSL_RETURN_IF_ERROR(Perform(DrawOperation(random), magnitude,
                                   Strengths::Usual(canvas), sampling, canvas,
                                   random));
    }
    return absl::OkStatus();
  }
};

struct TrivialAugmentWide {
  static constexpr AsciiText kName = "trivial_augment_wide";
  static constexpr AsciiText kSummary =
      "TrivialAugment: one random operation of random strength.";

  int64_t bins = 31;
  Sampling sampling;

  void Declare(ParamList& list) {
    DeclareBins(list, bins);
    sampling.Declare(list);
  }

  absl::Status Check() const { return sampling.Check(); }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    const Operation operation = DrawOperation(random);
    const Bin bin = {static_cast<int64_t>(random.Below(bins)), bins};
    return Perform(operation, bin, {0.99, 32, 32, 135, 0.99, 6}, sampling,
                   canvas, random);
  }
};

enum class Policy { kImagenet, kCifar10, kSvhn };

constexpr auto EnumNames(Policy) {
  return std::to_array<EnumName<Policy>>({{Policy::kImagenet, "imagenet"},
                                          {Policy::kCifar10, "cifar10"},
                                          {Policy::kSvhn, "svhn"}});
}

struct Learned {
  Operation operation;
  uint8_t tenths;  // Its chance.
  uint8_t bin;     // Of ten.
};

// The pairs that Cubuk et al. found for each dataset, in "AutoAugment" (2019).
const std::array<Learned, 2>& DrawPair(Policy policy, RandomStream& random) {
  using enum Operation;
  static constexpr std::array<Learned, 2> kPairs[3][25] = {
      {{{{kPosterize, 4, 8}, {kRotate, 6, 9}}},
       {{{kSolarize, 6, 5}, {kAutocontrast, 6, 0}}},
       {{{kEqualize, 8, 0}, {kEqualize, 6, 0}}},
       {{{kPosterize, 6, 7}, {kPosterize, 6, 6}}},
       {{{kEqualize, 4, 0}, {kSolarize, 2, 4}}},
       {{{kEqualize, 4, 0}, {kRotate, 8, 8}}},
       {{{kSolarize, 6, 3}, {kEqualize, 6, 0}}},
       {{{kPosterize, 8, 5}, {kEqualize, 10, 0}}},
       {{{kRotate, 2, 3}, {kSolarize, 6, 8}}},
       {{{kEqualize, 6, 0}, {kPosterize, 4, 6}}},
       {{{kRotate, 8, 8}, {kColor, 4, 0}}},
       {{{kRotate, 4, 9}, {kEqualize, 6, 0}}},
       {{{kEqualize, 0, 0}, {kEqualize, 8, 0}}},
       {{{kInvert, 6, 0}, {kEqualize, 10, 0}}},
       {{{kColor, 6, 4}, {kContrast, 10, 8}}},
       {{{kRotate, 8, 8}, {kColor, 10, 2}}},
       {{{kColor, 8, 8}, {kSolarize, 8, 7}}},
       {{{kSharpness, 4, 7}, {kInvert, 6, 0}}},
       {{{kShearX, 6, 5}, {kEqualize, 10, 0}}},
       {{{kColor, 4, 0}, {kEqualize, 6, 0}}},
       {{{kEqualize, 4, 0}, {kSolarize, 2, 4}}},
       {{{kSolarize, 6, 5}, {kAutocontrast, 6, 0}}},
       {{{kInvert, 6, 0}, {kEqualize, 10, 0}}},
       {{{kColor, 6, 4}, {kContrast, 10, 8}}},
       {{{kEqualize, 8, 0}, {kEqualize, 6, 0}}}},
      {{{{kInvert, 1, 0}, {kContrast, 2, 6}}},
       {{{kRotate, 7, 2}, {kTranslateX, 3, 9}}},
       {{{kSharpness, 8, 1}, {kSharpness, 9, 3}}},
       {{{kShearY, 5, 8}, {kTranslateY, 7, 9}}},
       {{{kAutocontrast, 5, 0}, {kEqualize, 9, 0}}},
       {{{kShearY, 2, 7}, {kPosterize, 3, 7}}},
       {{{kColor, 4, 3}, {kBrightness, 6, 7}}},
       {{{kSharpness, 3, 9}, {kBrightness, 7, 9}}},
       {{{kEqualize, 6, 0}, {kEqualize, 5, 0}}},
       {{{kContrast, 6, 7}, {kSharpness, 6, 5}}},
       {{{kColor, 7, 7}, {kTranslateX, 5, 8}}},
       {{{kEqualize, 3, 0}, {kAutocontrast, 4, 0}}},
       {{{kTranslateY, 4, 3}, {kSharpness, 2, 6}}},
       {{{kBrightness, 9, 6}, {kColor, 2, 8}}},
       {{{kSolarize, 5, 2}, {kInvert, 0, 0}}},
       {{{kEqualize, 2, 0}, {kAutocontrast, 6, 0}}},
       {{{kEqualize, 2, 0}, {kEqualize, 6, 0}}},
       {{{kColor, 9, 9}, {kEqualize, 6, 0}}},
       {{{kAutocontrast, 8, 0}, {kSolarize, 2, 8}}},
       {{{kBrightness, 1, 3}, {kColor, 7, 0}}},
       {{{kSolarize, 4, 5}, {kAutocontrast, 9, 0}}},
       {{{kTranslateY, 9, 9}, {kTranslateY, 7, 9}}},
       {{{kAutocontrast, 9, 0}, {kSolarize, 8, 3}}},
       {{{kEqualize, 8, 0}, {kInvert, 1, 0}}},
       {{{kTranslateY, 7, 9}, {kAutocontrast, 9, 0}}}},
      {{{{kShearX, 9, 4}, {kInvert, 2, 0}}},
       {{{kShearY, 9, 8}, {kInvert, 7, 0}}},
       {{{kEqualize, 6, 0}, {kSolarize, 6, 6}}},
       {{{kInvert, 9, 0}, {kEqualize, 6, 0}}},
       {{{kEqualize, 6, 0}, {kRotate, 9, 3}}},
       {{{kShearX, 9, 4}, {kAutocontrast, 8, 0}}},
       {{{kShearY, 9, 8}, {kInvert, 4, 0}}},
       {{{kShearY, 9, 5}, {kSolarize, 2, 6}}},
       {{{kInvert, 9, 0}, {kAutocontrast, 8, 0}}},
       {{{kEqualize, 6, 0}, {kRotate, 9, 3}}},
       {{{kShearX, 9, 4}, {kSolarize, 3, 3}}},
       {{{kShearY, 8, 8}, {kInvert, 7, 0}}},
       {{{kEqualize, 9, 0}, {kTranslateY, 6, 6}}},
       {{{kInvert, 9, 0}, {kEqualize, 6, 0}}},
       {{{kContrast, 3, 3}, {kRotate, 8, 4}}},
       {{{kInvert, 8, 0}, {kTranslateY, 0, 2}}},
       {{{kShearY, 7, 6}, {kSolarize, 4, 8}}},
       {{{kInvert, 6, 0}, {kRotate, 8, 4}}},
       {{{kShearY, 3, 7}, {kTranslateX, 9, 3}}},
       {{{kShearX, 1, 6}, {kInvert, 6, 0}}},
       {{{kSolarize, 7, 2}, {kTranslateY, 6, 7}}},
       {{{kShearY, 8, 4}, {kInvert, 8, 0}}},
       {{{kShearX, 7, 9}, {kTranslateY, 8, 3}}},
       {{{kShearY, 8, 5}, {kAutocontrast, 7, 0}}},
       {{{kShearX, 7, 2}, {kInvert, 1, 0}}}}};
  return kPairs[static_cast<int>(policy)][random.Below(25)];
}

struct AutoAugment {
  static constexpr AsciiText kName = "auto_augment";
  static constexpr AsciiText kSummary =
      "AutoAugment: one of 25 learned pairs of operations.";

  Policy policy = Policy::kImagenet;
  Sampling sampling;

  void Declare(ParamList& list) {
    list.Optional("policy", policy,
                  "The dataset that the pairs were learned on.");
    sampling.Declare(list);
  }

  absl::Status Check() const { return sampling.Check(); }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(RequireColours(canvas));
    for (const auto& [operation, tenths, bin] : DrawPair(policy, random)) {
      if (random.Below(10) >= tenths) continue;
      ABSL_RETURN_IF_ERROR(Perform(operation, {bin, 10},
                                   Strengths::Usual(canvas), sampling, canvas,
                                   random));
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::vector<StepType> PolicySteps() {
  return {MakeStepType<RandAugment>(), MakeStepType<TrivialAugmentWide>(),
          MakeStepType<AutoAugment>()};
}

}  // namespace headrace::steps
