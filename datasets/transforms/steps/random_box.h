#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_RANDOM_BOX_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_RANDOM_BOX_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

// Fails unless `range` is [lowest, highest].
absl::Status CheckRange(std::string_view name, const SmallList<double>& range);

// An index, in proportion to its weight. None is negative, and one is positive.
size_t DrawWeighted(absl::Span<const double> weights, RandomStream& random);

// A rectangle of random area and shape, at a random place.
struct RandomBox {
  enum class Rule {
    // The ratio is width to height. A side may be from one pixel to the image's
    // whole side.
    kCrop,
    // The ratio is height to width. A side is shorter than the image's.
    kErase,
  };

  SmallList<double> scale;
  SmallList<double> ratio;

  void Declare(ParamList& list);
  absl::Status Check() const;

  // Nullopt if ten tries give no rectangle that fits.
  std::optional<Region> Draw(int64_t height, int64_t width, Rule rule,
                             RandomStream& random) const;
};

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_RANDOM_BOX_H_
