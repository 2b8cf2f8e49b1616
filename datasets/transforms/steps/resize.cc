#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/geometry.h"
#include "headrace/datasets/transforms/steps/random_box.h"

namespace headrace::steps {
namespace {

constexpr double kLongest = 1 << 24;
constexpr AsciiText kShorterSideHelp =
    "The shorter side, which keeps the aspect ratio, or [height, width].";

struct Filter {
  Interpolation interpolation = Interpolation::kBilinear;
  std::optional<bool> antialias = true;

  void Declare(ParamList& list) {
    list.Optional("interpolation", interpolation, "The filter.");
    list.Optional("antialias", antialias,
                  "Pillow always antialiases, so False is an error.");
  }

  absl::Status Check(const SmallList<int64_t>& size) const {
    if (antialias == false)
      return InvalidArgument(
          "antialias=False is not offered: Pillow's filters always antialias");
    return CheckSize(size);
  }
};

struct Resize {
  static constexpr AsciiText kName = "resize";
  static constexpr AsciiText kSummary =
      "Resizes a uint8 image, with Pillow's bits.";

  SmallList<int64_t> size;
  Filter filter;
  std::optional<int64_t> max_size;

  void Declare(ParamList& list) {
    list.Required("size", size, kShorterSideHelp).Between(1, kLongest);
    filter.Declare(list);
    list.Optional("max_size", max_size,
                  "A limit on the longer side, which may make the shorter one "
                  "less than size.")
        .Between(1, kLongest);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(filter.Check(size));
    if (max_size && (size.size() != 1 || *max_size <= size[0]))
      return InvalidArgument(
          "max_size needs a size that is one smaller number");
    return absl::OkStatus();
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const int64_t height = canvas.height(), width = canvas.width();
    if (size.size() == 2 || height * width == 0)
      return canvas.Resize(size.front(), size.back(), filter.interpolation);
    int64_t shorter = size[0], longer = shorter * std::max(height, width) /
                                        std::min(height, width);
    if (max_size && longer > *max_size) {
      shorter = *max_size * shorter / longer;
      longer = *max_size;
    }
    return width <= height
               ? canvas.Resize(longer, shorter, filter.interpolation)
               : canvas.Resize(shorter, longer, filter.interpolation);
  }
};

struct ResizedCrop {
  static constexpr AsciiText kName = "resized_crop";
  static constexpr AsciiText kSummary = "Keeps a rectangle, and resizes it.";

  Crop crop;
  Resize resize;

  void Declare(ParamList& list) {
    crop.Declare(list);
    list.Required("size", resize.size, kShorterSideHelp).Between(1, kLongest);
    resize.filter.Declare(list);
  }

  absl::Status Check() const { return resize.Check(); }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(crop.Apply(canvas));
    return resize.Apply(canvas);
  }
};

struct RandomResizedCrop {
  static constexpr AsciiText kName = "random_resized_crop";
  static constexpr AsciiText kSummary =
      "Keeps a rectangle of random area, shape and place, and resizes it.";

  SmallList<int64_t> size;
  RandomBox box = {.scale = {0.08, 1.0}, .ratio = {3.0 / 4, 4.0 / 3}};
  Filter filter;

  void Declare(ParamList& list) {
    list.Required("size", size, "The side of a square, or [height, width].")
        .Between(1, kLongest);
    box.Declare(list);
    filter.Declare(list);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(box.Check());
    return filter.Check(size);
  }

  // The largest central rectangle of an allowed shape.
  Region Fallback(int64_t height, int64_t width) const {
    const auto h = static_cast<double>(height), w = static_cast<double>(width);
    const int64_t rows =
        w / h < box.ratio[0]
            ? std::max<int64_t>(std::llrint(w / box.ratio[0]), 1)
            : height;
    const int64_t columns =
        w / h > box.ratio[1]
            ? std::max<int64_t>(std::llrint(h * box.ratio[1]), 1)
            : width;
    return {(height - rows) / 2, (width - columns) / 2, rows, columns};
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const int64_t height = canvas.height(), width = canvas.width();
    const Region region =
        box.Draw(height, width, RandomBox::Rule::kCrop, random)
            .value_or(Fallback(height, width));
    return canvas.Apply(
        ResizedCrop{{region}, {{size.front(), size.back()}, filter}});
  }
};

}  // namespace

std::vector<StepType> ResizeSteps() {
  return {MakeStepType<Resize>(), MakeStepType<ResizedCrop>(),
          MakeStepType<RandomResizedCrop>()};
}

}  // namespace headrace::steps
