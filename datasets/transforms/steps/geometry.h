// The plain steps that pad, crop and flip. Random steps resolve to these.

#ifndef HEADRACE_DATASETS_TRANSFORMS_STEPS_GEOMETRY_H_
#define HEADRACE_DATASETS_TRANSFORMS_STEPS_GEOMETRY_H_

#include <cstdint>

#include "headrace/datasets/transforms/step.h"

namespace headrace::steps {

struct Pad {
  static constexpr AsciiText kName = "pad";
  static constexpr AsciiText kSummary =
      "Adds a border. A negative width cuts that side.";

  SmallList<int64_t> padding;
  SmallList<double> fill = {0};
  Border padding_mode = Border::kConstant;

  void Declare(ParamList& list);
  absl::Status Check() const;
  absl::Status Serves(absl::Span<const FieldInfo> fields) const;
  absl::Status Apply(Canvas& canvas) const;
};

struct Crop {
  static constexpr AsciiText kName = "crop";
  static constexpr AsciiText kSummary =
      "Keeps a rectangle. What lies outside the image is zero.";

  Region region;

  void Declare(ParamList& list);
  absl::Status Apply(Canvas& canvas) const { return canvas.Crop(region); }
};

struct HorizontalFlip {
  static constexpr AsciiText kName = "horizontal_flip";
  static constexpr AsciiText kSummary = "Swaps left and right.";

  absl::Status Apply(Canvas& canvas) const { return canvas.FlipHorizontally(); }
};

struct VerticalFlip {
  static constexpr AsciiText kName = "vertical_flip";
  static constexpr AsciiText kSummary = "Swaps top and bottom.";

  absl::Status Apply(Canvas& canvas) const { return canvas.FlipVertically(); }
};

// A `size` is one number, or [height, width].
absl::Status CheckSize(const SmallList<int64_t>& size);

}  // namespace headrace::steps

#endif  // HEADRACE_DATASETS_TRANSFORMS_STEPS_GEOMETRY_H_
