// The plain steps that policies resolve into, as functions. Each is defined
// beside its step.

#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_PLAIN_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_PLAIN_H_

#include <array>
#include <cstdint>
#include <optional>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

// Fails unless the image is uint8, of 1 or 3 channels.
absl::Status RequireColours(const Canvas& canvas);

// How a warp reads its image.
struct Sampling {
  Interpolation interpolation = Interpolation::kNearest;
  std::optional<SmallList<double>> fill;
  std::optional<bool> alpha;

  Interpolation filter() const {
    return interpolation == Interpolation::kNearestExact
               ? Interpolation::kNearest
               : interpolation;
  }

  void Declare(ParamList& list);
  absl::Status Check() const;
};

// Applies a plain step with this chance. Its parameters come first.
template <class Plain>
struct ByChance {
  Plain step;
  double p = 0.5;

  void Declare(ParamList& list) {
    if constexpr (requires { step.Declare(list); }) step.Declare(list);
    list.Optional("p", p, "The chance that it is applied.").Between(0, 1);
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    return random.Chance(p) ? canvas.Apply(step) : RequireColours(canvas);
  }
};

namespace plain {

absl::Status Brightness(Canvas& canvas, double factor);
absl::Status Contrast(Canvas& canvas, double factor);
absl::Status Saturation(Canvas& canvas, double factor);
absl::Status Sharpness(Canvas& canvas, double factor);
absl::Status PillowBlur(Canvas& canvas, double radius);

absl::Status Autocontrast(Canvas& canvas);
absl::Status Equalize(Canvas& canvas);
absl::Status Invert(Canvas& canvas);
absl::Status Posterize(Canvas& canvas, int64_t bits);
absl::Status Solarize(Canvas& canvas, double threshold);
absl::Status SolarizeAdd(Canvas& canvas, int64_t add);

absl::Status Rotate(Canvas& canvas, double degrees, const Sampling& sampling);
absl::Status Translate(Canvas& canvas, std::array<double, 2> pixels,
                       const Sampling& sampling);
// About the top left corner, by these slopes.
absl::Status Shear(Canvas& canvas, std::array<double, 2> slopes,
                   const Sampling& sampling);
absl::Status Warp(Canvas& canvas, const SmallList<double>& matrix,
                  const Sampling& sampling);

}  // namespace plain
}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_PLAIN_H_
