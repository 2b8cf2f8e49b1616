#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "headrace/datasets/transforms/steps/families.h"
#include "headrace/datasets/transforms/steps/filter.h"
#include "headrace/datasets/transforms/steps/geometry.h"
#include "headrace/datasets/transforms/steps/random_box.h"

namespace headrace::steps {
namespace {

constexpr double kLongest = 1 << 24;
constexpr AsciiText kShorterSideHelp =
    "The shorter side, which keeps the aspect ratio, or [height, width].";

struct Resize {
  static constexpr AsciiText kName = "resize";
  static constexpr AsciiText kSummary =
      "Resizes an image, with Pillow's bits or PyTorch's.";

  std::optional<SmallList<int64_t>> size;
  Filter filter;
  std::optional<int64_t> max_size;

  void Declare(ParamList& list) {
    list.Required("size", size, kShorterSideHelp).Between(1, kLongest);
    filter.Declare(list);
    list.Optional("max_size", max_size,
                  "A limit on the longer side, which may make the shorter one "
                  "less than size. With size=None it is the longer side.")
        .Between(1, kLongest);
    filter.DeclareVariant(list);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(filter.Check());
    if (!size)
      return max_size ? absl::OkStatus()
                      : InvalidArgument("size=None needs resize's max_size");
    ABSL_RETURN_IF_ERROR(CheckSize(*size));
    if (max_size && (size->size() != 1 || *max_size <= size->front()))
      return InvalidArgument(
          "max_size needs a size that is one smaller number");
    return absl::OkStatus();
  }

  absl::Status Apply(Canvas& canvas) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    if (size && size->size() == 2)
      return filter.Apply(canvas, size->front(), size->back());
    const int64_t height = canvas.height(), width = canvas.width();
    if (height * width == 0) return filter.Apply(canvas, 1, 1);  // An error.
    int64_t shorter = std::min(height, width), longer = std::max(height, width);
    if (size) {
      longer = size->front() * longer / shorter;
      shorter = size->front();
    }
    if (max_size && (!size || longer > *max_size)) {
      shorter = *max_size * shorter / longer;
      longer = *max_size;
    }
    return width <= height ? filter.Apply(canvas, longer, shorter)
                           : filter.Apply(canvas, shorter, longer);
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
    ABSL_RETURN_IF_ERROR(filter.Check());
    return CheckSize(size);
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
    return canvas.Apply(ResizedCrop{
        {region}, {SmallList<int64_t>{size.front(), size.back()}, filter}});
  }
};

// Resizes both sides by `factor`, rounding down.
absl::Status Rescale(Canvas& canvas, double factor, const Filter& filter) {
  const auto scaled = [factor](int64_t side) {
    return static_cast<int64_t>(
        std::clamp(static_cast<double>(side) * factor, 1.0, 2 * kLongest));
  };
  return canvas.Apply(Resize{
      SmallList<int64_t>{scaled(canvas.height()), scaled(canvas.width())},
      filter});
}

double Ratio(int64_t above, int64_t below) {
  return static_cast<double>(above) /
         static_cast<double>(std::max<int64_t>(below, 1));
}

// Each library keeps a shape by sums of its own, which can differ by a pixel.
struct RandomShortestSize {
  static constexpr AsciiText kName = "random_shortest_size";
  static constexpr AsciiText kSummary =
      "Resizes so that the shorter side is one of several sizes.";

  std::vector<int64_t> min_size;
  std::optional<int64_t> max_size;
  Filter filter;

  void Declare(ParamList& list) {
    list.Required("min_size", min_size, "The sizes to draw from.")
        .Between(1, kLongest);
    list.Optional("max_size", max_size, "A limit on the longer side.")
        .Between(1, kLongest);
    filter.Declare(list);
  }

  absl::Status Check() const {
    return min_size.empty() ? InvalidArgument("min_size is empty")
                            : filter.Check();
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const auto [shorter, longer] =
        std::minmax({canvas.height(), canvas.width()});
    const double factor =
        Ratio(min_size[random.Below(min_size.size())], shorter);
    return Rescale(
        canvas, max_size ? std::min(factor, Ratio(*max_size, longer)) : factor,
        filter);
  }
};

struct ScaleJitter {
  static constexpr AsciiText kName = "scale_jitter";
  static constexpr AsciiText kSummary =
      "Resizes to fit a target, times a random factor.";

  SmallList<int64_t> target_size;
  SmallList<double> scale_range = {0.1, 2};
  Filter filter;

  void Declare(ParamList& list) {
    list.Required(
            "target_size", target_size,
            "The side of a square, or as torchvision uses it, [width, height].")
        .Between(1, kLongest);
    list.Optional("scale_range", scale_range, "The range of the factor.")
        .Between(1e-6, 1000);
    filter.Declare(list);
  }

  absl::Status Check() const {
    ABSL_RETURN_IF_ERROR(CheckRange("scale_range", scale_range));
    ABSL_RETURN_IF_ERROR(filter.Check());
    return CheckSize(target_size);
  }

  absl::Status Resolve(Canvas& canvas, RandomStream& random) const {
    ABSL_RETURN_IF_ERROR(canvas.RequireImage());
    const double fits = std::min(Ratio(target_size.back(), canvas.height()),
                                 Ratio(target_size.front(), canvas.width()));
    return Rescale(
        canvas, fits * random.Uniform(scale_range[0], scale_range[1]), filter);
  }
};

}  // namespace

std::vector<StepType> ResizeSteps() {
  return {MakeStepType<Resize>(), MakeStepType<ResizedCrop>(),
          MakeStepType<RandomResizedCrop>(), MakeStepType<RandomShortestSize>(),
          MakeStepType<ScaleJitter>()};
}

}  // namespace headrace::steps
